"""The numbers that LaTeX gives a paper's sections, results and equations, and so what each label prints."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from proofkit.formats.latex.counters import Counters
from proofkit.formats.latex.displays import read_math
from proofkit.formats.latex.expander import Expander
from proofkit.formats.latex.outline import HEADINGS, REFERENCES, Block
from proofkit.formats.latex.rows import SourceRow, rows_of
from proofkit.formats.latex.tokens import Stream, Token, spell
from proofkit.language.errors import InputError

_EACH_ROW = re.compile(r"\\begin\{(?:(?:fl)?align(?:at)?|gather|(?:IEEE)?eqnarray)\}")
_ONCE = re.compile(r"\\begin\{(?:equation|multline|dmath)\}")
_FLOATS = re.compile(r"(?:wrap|sideways)?(figure|table|algorithm)")
_SECTIONS = ("Chapter", "Section", "Appendix")
_APPENDIX = (r"\appendix", r"\appendices", r"\begin{appendices}", r"\begin{appendix}")
# These classes declare their theorems themselves, and all but `example` share one counter.
_ONE_COUNTER = re.compile(r"jmlr\w*|(?:colt|alt|l4dc|midl)\d*")


class Target(NamedTuple):
    kind: str  # "Lemma"; empty for an equation
    number: str


class Heading(NamedTuple):
    position: int
    level: int
    number: str
    title: Sequence[Token]
    labels: list[str]


class Numbers:
    def __init__(self, expander: Expander, blocks: Sequence[Block]) -> None:
        tokens = expander.output
        self.labels: dict[str, Target] = {}
        self.headings: list[Heading] = []
        self.position = {id(token): at for at, token in enumerate(tokens) if token.text[0] in "\\$"}
        self.rows: dict[int, list[SourceRow]] = {}  # by the identity of the token that opens the display
        self._of_block: dict[Block, str] = {}
        self._expander, self._counters, self._stream = expander, Counters(), Stream(tokens)
        self._opened_by = {id(block.opening): block for block in blocks}
        self._formats = expander.number_formats[::-1]
        self._current = Target("", "")
        self._open: list[tuple[str, Target]] = []  # each environment, with what a label meant outside it
        self._items: list[int] = []
        self._levels = HEADINGS[not any(token.text == r"\chapter" for token in tokens) :][:3]
        self._in_appendix = False
        self._in_main_matter = not any(token.text == r"\mainmatter" for token in tokens)
        self._referenced = _referenced(expander)
        self._declare()
        for token in self._stream:
            if token.text[0] in "\\$":
                with suppress(InputError):  # a bracket that only looked like an optional argument
                    self._read(token)

    def name_of(self, block: Block) -> str:
        return f"{block.printed_name} {self._of_block.get(block, '')}".strip()

    def _declare(self) -> None:
        names = [heading[1:] for heading in self._levels]
        for parent, counter in zip(names, [*names[1:], ""], strict=True):
            self._counters.within(counter, parent)
        for counter in ("equation", "figure", "table") if "chapter" in names else ():
            self._counters.within(counter, "chapter")
        for counter, parent in self._expander.theorem_counters.values():
            if parent:
                self._counters.within(counter, parent)

    def _read(self, token: Token) -> None:
        text, stream, counters = token.text, self._stream, self._counters
        while self._formats and self._formats[-1][0] <= self.position.get(id(token), -1):
            counters.reformat(*self._formats.pop()[1:])
        if math := read_math(stream, token):
            if math[1]:
                self._display(token, math[0])
        elif text == r"\label":
            stream.optional()
            self.labels[label := " ".join(stream.word().split())] = self._current
            if self.headings and self._current.kind in _SECTIONS:
                self.headings[-1].labels.append(label)
        elif text in HEADINGS:
            self._heading(token)
        elif text in _APPENDIX:
            top = self._levels[0][1:]
            self._in_appendix, counters.values[top], counters.formats[top] = True, 0, rf"\Alph{{{top}}}"
        elif text.startswith(r"\begin{"):
            self._begin(text[7:-1], token)
        elif text.startswith(r"\end{"):
            self._end(text[5:-1])
        elif text == r"\item" and self._open and "enum" in self._open[-1][0]:
            self._items[-1] += (own := stream.optional()) is None
            number = str(self._items[-1]) if own is None else counters.filled(spell(own))
            self._current = Target("item", number)
        elif text == r"\caption" and self._open and (kind := _FLOATS.match(self._open[-1][0])):
            self._current = Target(kind[1].capitalize(), counters.step(kind[1]))
        elif text in (r"\frontmatter", r"\mainmatter", r"\backmatter"):
            self._in_main_matter = text == r"\mainmatter"
        else:
            self._count(text)

    def _count(self, command: str) -> None:
        stream, counters = self._stream, self._counters
        if command in (r"\numberwithin", r"\counterwithin", r"\@addtoreset"):
            shown = not stream.take("*") and command != r"\@addtoreset"
            stream.optional()
            counters.within(stream.word(), stream.word(), shown)
        elif command == r"\counterwithout":
            counters.without(stream.word(), stream.word())
        elif command in (r"\stepcounter", r"\refstepcounter"):
            number = counters.step(stream.word())
            self._current = Target("", number) if command == r"\refstepcounter" else self._current
        elif command in (r"\setcounter", r"\addtocounter"):
            counter, value = stream.word(), stream.word()
            if found := re.fullmatch(r"-?\d{1,6}|\\value\{(\w+)\}", value):
                amount = counters.values[found[1]] if found[1] else int(value)
                counters.values[counter] = amount + counters.values[counter] * (command != r"\setcounter")

    def _heading(self, token: Token) -> None:
        stream = self._stream
        is_numbered = not stream.take("*") and token.text in self._levels and self._in_main_matter
        stream.optional()
        title = stream.argument()
        number = self._counters.step(token.text[1:]) if is_numbered else ""
        if number:
            kind = "Appendix" if self._in_appendix else "Chapter" if token.text == r"\chapter" else "Section"
            self._current = Target(kind, number)
        if token.text in self._levels:
            level = self._levels.index(token.text)
            self.headings.append(Heading(self.position.get(id(token), 0), level, number, title, []))
        stream.push(title)

    def _begin(self, environment: str, token: Token) -> None:
        self._open.append((environment, self._current))
        self._items += [0] * ("enum" in environment)
        if environment == "subequations":
            self._current = Target("", self._counters.step("equation"))
            self._counters.values["subequation"] = 0
            self._counters.formats["subequation"] = r"\theequation\alph{subequation}"
        if (block := self._opened_by.get(id(token))) is None or block.is_proof:
            return
        command = ""
        if environment.startswith("restatable"):
            self._stream.optional()
            environment, command = self._stream.word(), "\\" + self._stream.word()
        if counter := self._counter_of(environment):
            self._of_block[block] = self._counters.step(counter)
        self._current = Target(block.printed_name, self._of_block.get(block, ""))
        self.labels |= dict.fromkeys(filter(None, (block.name, command)), self._current)

    def _counter_of(self, environment: str) -> str:
        expander = self._expander
        if environment not in expander.theorem_counters:
            shares = any(map(_ONE_COUNTER.fullmatch, (expander.document_class, *expander.packages)))
            return "theorem" if shares and environment not in ("example", "assumption") else environment
        counter = expander.theorem_counters[environment][0]
        return expander.theorem_counters.get(counter, (counter, ""))[0]

    def _end(self, environment: str) -> None:
        while any(name == environment for name, _ in self._open):
            name, self._current = self._open.pop()
            del self._items[len(self._items) - ("enum" in name) :]
            if name == environment:
                break

    def _display(self, opening: Token, tokens: Sequence[Token]) -> None:
        rows = self.rows[id(opening)] = rows_of(tokens)
        each = bool(_EACH_ROW.fullmatch(opening.text))
        for group in [[row] for row in rows] if each else [rows]:
            labels = [label for row in group for label in row.labels]
            tagged = next((row for row in group if row.tag is not None), None)
            is_counted = (each or _ONCE.fullmatch(opening.text)) and not any(r.unnumbered for r in group)
            if self._referenced is not None:
                is_counted = is_counted and not self._referenced.isdisjoint(labels)
            number = ""
            if tagged is None and is_counted:
                nested = any(name == "subequations" for name, _ in self._open)
                number = self._counters.step("subequation" if nested else "equation")
            elif tagged and r"\theequation" in spell(tagged.tag or ()):
                number, tagged.tag = self._by_hand(group, spell(tagged.tag or ())), None
            elif tagged:
                number = self._counters.filled(spell(tagged.tag or ())) or "∗"
            shown = next((row for row in reversed(group) if not row.is_blank), group[-1])
            shown.number = "" if tagged and tagged.tag else number
            target = Target("", number) if number else self._current
            self.labels |= dict.fromkeys(labels, target)

    def _by_hand(self, group: Sequence[SourceRow], tag: str) -> str:
        r"""The idiom `\stepcounter{equation}\tag{\theequation}` numbers one row of a starred display."""
        source = "".join(spell(cell) for row in group for cell in row.cells)
        if re.search(r"\\(?:addto|step|refstep)counter\{equation\}", source):
            self._counters.step("equation")
        return self._counters.filled(tag)


def _referenced(expander: Expander) -> set[str] | None:
    """The labels that are referred to, if the paper numbers no other equations."""
    tokens = expander.output
    asks = (token.text.startswith("showonlyrefs") and "false" not in spell(tokens[at : at + 3])
            for at, token in enumerate(tokens))  # fmt: skip
    given = expander.options.given.get("mathtools", ())
    if not ("autonum" in expander.packages or "showonlyrefs" in given or any(asks)):
        return None
    found = (spell(tokens[at + 2 : at + 40]) for at, token in enumerate(tokens) if token.text in REFERENCES)
    return {name.strip() for text in found for name in text.partition("}")[0].split(",")}
