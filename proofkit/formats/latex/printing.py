"""A stretch of a paper as it is printed: paragraphs and displays, with numbers in place of labels."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from proofkit.formats.latex.displays import read_math
from proofkit.formats.latex.expander import Expander
from proofkit.formats.latex.files import Place
from proofkit.formats.latex.formulas import SILENT, formula
from proofkit.formats.latex.numbers import Numbers
from proofkit.formats.latex.outline import HEADINGS, Block
from proofkit.formats.latex.prose import prose
from proofkit.formats.latex.rows import SourceRow
from proofkit.formats.latex.tokens import Stream, Token, commands, tokenize
from proofkit.language.errors import InputError
from proofkit.model.printed import Display, DisplayRow, Line, Math, Paragraph, Passage, Reference, Words

_NAMED = commands("cref Cref autoref vref nameref thmref")
_REFERENCES = _NAMED | commands("ref eqref labelcref pageref subref")
# Commands that print nothing, or only their last argument, with those that come before it.
_UNSEEN = {
    **dict.fromkeys(commands("uses proves lean discussion tikzset bibliography bibliographystyle"), "m"),
    **dict.fromkeys(commands("marginnote sidenote nomenclature glsadd linespread hypertarget"), "om"),
    **dict.fromkeys(commands("hyperlink parbox rotatebox foreignlanguage captionof phantom"), "om"),
    **dict.fromkeys(commands("title author date"), "om"),
    **dict.fromkeys(commands("multicolumn multirow fontsize rule"), "omm"),
    **dict.fromkeys(commands("leanok mathlibok notready hline toprule midrule bottomrule"), ""),
    **dict.fromkeys(
        commands("break footnotemark maketitle appendix selectfont raggedright raggedleft qed endproof"), ""
    ),
    **dict.fromkeys(commands("bgroup egroup cleardoublepage minitoc sffamily FloatBarrier SetAlgoLined"), ""),
    **dict.fromkeys(commands("textwidth linewidth columnwidth singlespacing onehalfspacing"), ""),
    r"\addcontentsline": "mmm",
}
_UNSEEN_IN_MATH = {
    **dict.fromkeys(commands("hiderel footnotemark MoveEqLeft rlap llap @ enskip"), ""),
    r"\label": "om",
    r"\rule": "omm",
}
_RESPELT = {
    r"\condition": r"\quad\text",
    r"\cancelto": r"\overset",
    r"\centernot": r"\not",
    r"\makebox": r"\mbox",
}
_GAPS = commands("vskip hskip kern vglue looseness leftskip rightskip")
_NOT_SHOWN = re.compile(r"\\begin\{(\w*(?:tikz|picture|longtable|tabular|thebibliography)\w*\*?)\}")
# What `prose` cannot hold is set aside, and stands in the text as its number between these two.
_ASIDE = re.compile("\ue000(\\d+)\ue001")
_COMMAND = re.compile(r"\\(?:([A-Za-z@]+)|(.))")

Printed = Paragraph | Display


class Printer:
    def __init__(self, expander: Expander, blocks: Sequence[Block]) -> None:
        self.numbers = Numbers(expander, blocks)
        self.tokens = expander.output
        self._sections = [heading for heading in self.numbers.headings if heading.level < 2]
        self._titles: dict[int, Words] = {}

    def statement(self, block: Block, body: Sequence[Token], result: str, labels: Sequence[str]) -> Passage:
        position = self.numbers.position.get(id(block.opening), 0)
        return Passage(
            "result",
            result,
            self.numbers.name_of(block),
            self.words(block.title),
            self.section_at(position),
            self.blocks(body),
            labels,
            str(block.place),
            position=position,
            section_labels=self.section_labels(position),
        )

    def section_at(self, position: int) -> Words:
        at = bisect_right(self._sections, position, key=lambda heading: heading.position) - 1
        if at >= 0 and at not in self._titles:
            heading = self._sections[at]
            self._titles[at] = (
                *[f"{heading.number}\u2002"] * bool(heading.number),
                *self.words(heading.title),
            )
        return self._titles.get(at, ())

    def section_labels(self, position: int) -> list[str]:
        headings = self.numbers.headings
        labels, level = [], len(HEADINGS)
        for at in reversed(range(bisect_right(headings, position, key=lambda heading: heading.position))):
            if headings[at].level < level:
                labels += headings[at].labels
                level = headings[at].level
            if not level:
                break
        return labels

    def words(self, tokens: Sequence[Token]) -> Words:
        paragraphs = (block.words for block in self.blocks(tokens) if isinstance(block, Paragraph))
        return tuple(word for at, words in enumerate(paragraphs) for word in (*[" "] * bool(at), *words))

    def blocks(self, tokens: Sequence[Token], steps: Mapping[int, Sequence[str]] = {}) -> list[Printed]:
        """`steps` holds the ids of steps, by the identity of the place of their sign."""
        return _Stretch(self, tokens, steps).blocks()

    def references(self, command: str, stream: Stream) -> Iterator[str | Reference]:
        stream.take("*")
        names = " ".join(stream.word().split())
        for at, label in enumerate(map(str.strip, names.split(",") if command in _NAMED else [names])):
            kind, number = self.numbers.labels.get(label, ("", ""))
            text = number or (kind if command not in _NAMED else "") or label.replace("\\", "")
            if command == r"\eqref" or (command in _NAMED and not kind):
                text = f"({text})"
            elif command in _NAMED:
                text = f"{kind} {number}".strip()
            yield from [", "] * bool(at)
            yield Reference(label, text)

    def latex(self, tokens: Sequence[Token]) -> str:
        stream, kept = Stream(tokens), []
        with suppress(InputError):
            for token in stream:
                if token.text in _REFERENCES:
                    found = self.references(token.text, stream)
                    text = "".join(part if isinstance(part, str) else part.text for part in found)
                    letters = re.findall(r"[^\W_]+|[^\\{}$%]", text)
                    kept += [Token(part, token.place) for part in (r"\text", "{", *letters, "}")]
                elif token.text in _UNSEEN_IN_MATH:
                    stream.skip(_UNSEEN_IN_MATH[token.text])
                elif token.text == r"\ensuremath" and len(inside := stream.argument()) == 1:
                    stream.push(inside)  # a lone accent takes what follows
                elif token.text == r"\ensuremath":
                    kept.append(token)
                    stream.push([Token("{", token.place), *inside, Token("}", token.place)])
                elif token.text in _RESPELT:
                    stream.push([*tokenize(_RESPELT[token.text], token.place.file)][:-1])
                else:
                    kept.append(token)
            tokens = kept
        return " ".join(formula(tokens).split())


class _Stretch:
    def __init__(self, printer: Printer, tokens: Sequence[Token], steps: Mapping[int, Sequence[str]]) -> None:
        self._printer, self._steps, self._stream = printer, steps, Stream(tokens)
        self._text: list[Token] = []
        self._aside: list[tuple[Math | Reference | Display | str, Sequence[Line]]] = []

    def blocks(self) -> list[Printed]:
        for token in self._stream:
            with suppress(InputError):  # a bracket that only looked like an optional argument
                self._read(token)
        text = _COMMAND.sub(lambda found: found[1] or found[2], prose(self._text))
        blocks: list[Printed] = []
        labels: list[str] = []
        for paragraph in text.split("\n\n"):
            words: list[str | Math | Reference] = []
            lines: list[Line] = []
            for at, piece in enumerate([*_ASIDE.split(paragraph), None]):
                item, places = self._aside[int(piece)] if piece and at % 2 else (None, ())
                lines += places
                if isinstance(item, str):
                    labels.append(item)
                elif isinstance(item, Math | Reference):
                    words.append(item)
                elif piece is not None and item is None:
                    words += [piece] * bool(piece)
                else:
                    if any(not isinstance(word, str) or word.strip() for word in words):
                        blocks.append(Paragraph(tuple(words), labels, list(dict.fromkeys(lines))))
                        labels = []
                    blocks += filter(None, [item])
                    words, lines = [], []
        return blocks

    def _set_aside(self, item: Math | Reference | Display | str, place: Place, *lines: Line) -> None:
        self._text.append(Token(f"\ue000{len(self._aside)}\ue001", place))
        self._aside.append((item, lines))

    def _read(self, token: Token) -> None:
        text, place, stream, printer = token.text, token.place, self._stream, self._printer
        if text[0] not in "\\$":
            self._text += [token] * (text not in "\ue000\ue001")
        elif math := read_math(stream, token):
            if math[1]:
                self._display(printer.numbers.rows.get(id(token)) or [SourceRow([math[0]])], place)
            elif latex := printer.latex(math[0]):
                self._set_aside(Math(latex), place, *_lines(math[0]))
        elif text in _REFERENCES:
            for part in printer.references(text, stream):
                if isinstance(part, str):
                    self._text.append(Token(part, place))
                else:
                    self._set_aside(part, place)
        elif text == r"\label":
            stream.optional()
            self._set_aside(" ".join(stream.word().split()), place)
        elif target := printer.numbers.labels.get(text):  # a restatement
            stream.take("*")
            self._set_aside(Reference(text, f"{target.kind} {target.number}".strip()), place)
            self._text.append(Token(", restated.", place))
        else:
            self._command(token)

    def _command(self, token: Token) -> None:
        text, stream = token.text, self._stream
        if text in HEADINGS:
            stream.skip("so")
            stream.push([*stream.argument(), Token(" " if text == r"\paragraph" else r"\par", token.place)])
            self._text.append(Token(r"\par", token.place))
        elif text in _UNSEEN or text in SILENT:
            stream.skip(_UNSEEN.get(text) or SILENT.get(text, ""))
        elif text in _GAPS:
            stream.take(" ")
            while (following := stream.next()) and re.fullmatch(
                r"[-=.\d ]*(?:pt|e[mx]|[cm]m|in)?", following.text
            ):
                pass
            stream.push([following] if following else [])
        elif found := _NOT_SHOWN.fullmatch(text):
            next((inner for inner in stream if inner.text == rf"\end{{{found[1]}}}"), None)
            self._text.append(Token(f" [{'table' if 'tab' in text else 'figure'} not shown] ", token.place))
        elif re.match(r"\\(?:begin|end)\{(?:algo|figure|table)", text):
            stream.skip("o" * text.startswith(r"\begin"))
            self._text.append(Token(r"\par", token.place))
        elif text.lower() in (r"\state", r"\statex", r"\endfor", r"\endif", r"\endwhile"):
            self._text.append(Token(r"\par", token.place))
        elif text[1:].isalpha() and _is_unknown(token) and (brace := stream.take("{")):
            stream.push([brace])  # a command of some package, which is taken to print its argument
        else:
            self._text.append(token)

    def _display(self, sources: Sequence[SourceRow], place: Place) -> None:
        rows: list[DisplayRow] = []
        for source in sources:
            if source.before:
                self._end_display(rows, place)
                outer, self._stream, rows = self._stream, Stream(source.before), []
                for token in self._stream:
                    self._read(token)
                self._stream = outer
            if not source.is_blank:
                rows.append(self._row(source))
            elif rows:
                rows[-1] = replace(rows[-1], labels=[*rows[-1].labels, *source.labels])
        self._end_display(rows, place)

    def _end_display(self, rows: Sequence[DisplayRow], place: Place) -> None:
        if rows:
            self._set_aside(Display(rows), place)

    def _row(self, source: SourceRow) -> DisplayRow:
        left, *cells = map(self._printer.latex, source.cells)
        right = "".join(r" \quad " * (at % 2) + cell + " " for at, cell in enumerate(cells)).strip()
        tokens = [token for cell in source.cells for token in cell]
        number = f"({source.number})" * bool(source.number)
        if source.tag:
            tag = "".join(map(_as_text, self._printer.words(source.tag)))
            number = tag if source.bare_tag else f"({tag})"
        steps = (step for token in tokens for step in self._steps.get(id(token.place), ()))
        return DisplayRow(
            left, right if cells else None, number, source.labels, _lines(tokens), [*dict.fromkeys(steps)]
        )


def _as_text(word: str | Math | Reference) -> str:
    return word if isinstance(word, str) else word.text if isinstance(word, Reference) else f"${word.latex}$"


def _lines(tokens: Sequence[Token]) -> list[Line]:
    return [(file, line) for file, line in dict.fromkeys(t.place for t in tokens if t.text != " ")]


def _is_unknown(token: Token) -> bool:
    return prose([token]) == token.text
