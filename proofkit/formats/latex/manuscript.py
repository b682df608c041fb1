"""All of a paper in reading order: its sentences, each with its formulas and the part that it stands in."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from proofkit.formats.latex import markers
from proofkit.formats.latex.closings import close_blocks
from proofkit.formats.latex.displays import read_math
from proofkit.formats.latex.expander import Expander
from proofkit.formats.latex.expansion import expand_paper
from proofkit.formats.latex.files import Place
from proofkit.formats.latex.formulas import SILENT
from proofkit.formats.latex.outline import (
    HEADINGS,
    REFERENCES,
    Block,
    BlockReader,
    labels_in,
    proved_by_title,
)
from proofkit.formats.latex.paper import kind_of, unlabelled_id
from proofkit.formats.latex.prose import prose
from proofkit.formats.latex.tokens import PARAGRAPH, Stream, Token, is_command, spell, tokenize
from proofkit.language.errors import InputError

FORMULA = "$"  # stands for each formula in the words of a sentence
_ABBREVIATION = re.compile(
    r"(?i)(?:\b(?:[a-z]|eqs?|eqn|cf|resp|thm|lem|prop|def|sec|fig|al|vs|wrt|iid|st|app|alg|cor|pp?))$"
)
_RUN_IN = re.compile(
    r"(?i)(?:(?P<proof>(?:sketch of )?proof(?: sketch)?(?: of [^.:$]{0,60})?)"
    r"|(?P<name>theorem|lemma|proposition|corollary|claim|definition|assumption)"
    r"(?P<number> [A-Z]?[\d.]*\d)?(?: \([^()]*\))?) ?[.:]?"
)
_OTHER_PROOFS = re.compile(r"(?i)proof|^(?:pf|prf|preuve|beweis|solution)\*?$")
_END_OF_PROOF = frozenset(
    (r"\qed", r"\blacksquare", r"\square", r"\Box", r"\BlackBox", r"\endproof", "∎", "□")
)
_NOT_READ = re.compile(r"tikz|picture|thebibliography|abstract|tabular|longtable|axis")
_OPENS_A_CASE = re.compile(r"(?:Case|Suppose|Assume|If|When|Otherwise|Conversely)\b")
_BETWEEN_ROWS = (r"\intertext", r"\shortintertext")
_STRESSES = re.compile(r"\\(?:text(?:bf|it|sc)|emph|underline|bf|bfseries|it|em)")
_STARTS_A_LINE = re.compile(r"(?i)\\(?:item|state|require|ensure|for|while|if|else|return|kwin|caption)")


@dataclass(eq=False)
class Part:
    """A statement, a proof, or the running text under one heading."""

    kind: str  # text, proof, remark, result, definition or hypothesis
    place: Place
    id: str = ""
    title: str = ""
    parent: Part | None = None
    proves: Part | None = None  # for a proof, its statement; for a restatement, the original

    @property
    def result(self) -> Part:
        """The statement that this part proves, or else the part itself."""
        seen, part = {self}, self
        while (outer := part.proves or (part.parent if part.kind == "proof" else None)) and outer not in seen:
            if outer.kind == "text":
                break
            seen.add(part := outer)
        return part


@dataclass(eq=False)
class PrintedFormula:
    tokens: Sequence[Token]
    displayed: bool
    place: Place


@dataclass(eq=False)
class Sentence:
    part: Part
    section: int
    paragraph: int
    words: str = ""
    formulas: list[PrintedFormula] = field(default_factory=list)
    references: list[str] = field(default_factory=list)
    cites: bool = False
    is_item: bool = False
    in_algorithm: bool = False
    in_doubt: bool = False  # an undecided condition bears on it
    is_headed: bool = False  # it is a heading, also one that is only set in bold, or the first after one
    algorithm_labels: tuple[str, ...] = ()  # those of the algorithm that it is a line of


@dataclass(frozen=True)
class PrintLayout:
    """What it takes to print the paper again."""

    expander: Expander
    blocks: Sequence[Block]
    turns: Sequence[tuple[Token, Part]]  # each token at which another part begins, or goes on


@dataclass(frozen=True)
class Manuscript:
    title: str
    sentences: Sequence[Sentence]
    labelled: dict[str, Part]
    warnings: Sequence[str]
    expand: Callable[[str], list[Token]]  # more LaTeX, with the paper's macros
    layout: PrintLayout | None = None


def read_manuscript(path: Path, root: Path | None = None) -> Manuscript:
    expander = expand_paper(path, root, lenient=True)
    close_blocks(expander)
    # Every sign gets a place object of its own, by which the report finds the row that a step stands in.
    expander.output = [
        token if token.text[0].isalnum() or token.text in " {}" else Token(token.text, Place(*token.place))
        for token in expander.output
    ]
    outline = BlockReader(expander)
    walk = _Walk(outline.blocks, expander.output)
    return Manuscript(
        " ".join(prose(outline.title).split()) or expander.files.main.stem,
        [sentence for sentence in walk.sentences if sentence.words.strip()],
        walk.labelled,
        list(dict.fromkeys([*expander.warnings, *outline.warnings, *_repeated_labels(outline.blocks)])),
        lambda text: expander.expanded(list(tokenize(text, "the notation file"))),
        PrintLayout(expander, outline.blocks, walk.turns),
    )


def _repeated_labels(blocks: Sequence[Block]) -> Iterator[str]:
    first: dict[str, Block] = {}
    for block in blocks:
        if block.name and not block.branches and first.setdefault(block.name, block) is not block:
            earlier = first[block.name].place
            yield f"{block.place}: the label {block.name} already names the result at {earlier}"


class _Walk:
    def __init__(self, blocks: Sequence[Block], tokens: Sequence[Token]) -> None:
        self.sentences: list[Sentence] = []
        self.labelled: dict[str, Part] = {}
        self._stream = Stream(tokens)
        self._opened_by = {id(block.opening): block for block in blocks}
        self._closers = {id(block.closing) for block in blocks}
        self._parts: dict[Block, Part] = {}
        self._named: dict[Part, list[str]] = {}  # the labels that a part says it proves or restates
        self._ids: Counter[str] = Counter()
        self._part = Part("text", tokens[0].place if tokens else Place("", 1), "text")
        self._latest: Part | None = None  # the nearest statement
        self._informal: set[Part] = set()  # parts that no environment encloses
        self._proof_level = len(HEADINGS)
        self._section = self._paragraph = self._algorithms = self._forks = 0
        self._algorithm_start, self._algorithm_labels = 0, list[str]()
        self._begin_sentence()
        self.turns: list[tuple[Token, Part]] = []
        for token in self._stream:
            before = self._part
            self._read(token)
            if self._part is not before:
                self.turns.append((token, self._part))
        for part, labels in self._named.items():
            named = (self.labelled[label] for label in labels if label in self.labelled)
            part.proves = next((other for other in named if other is not part), part.proves)

    def _read(self, token: Token) -> None:
        text = token.text
        if id(token) in self._opened_by:
            self._begin_block(self._opened_by[id(token)])
        elif id(token) in self._closers:
            self._end_informal()
            self._enter(self._part.parent or self._part)
        elif math := self._math(token):
            self._formula(*math, token.place)
        elif is_command(text):
            self._command(token)
        elif text in _END_OF_PROOF:
            self._end_informal()
        elif text not in "{}":
            self._words(" " if text == "~" else text, token.place)

    def _math(self, token: Token) -> tuple[list[Token], bool] | None:
        """A formula that was left open stops at the edge of a statement or a proof."""
        math = read_math(self._stream, token)
        for at, inner in enumerate(math[0] if math else ()):
            if math and (id(inner) in self._opened_by or id(inner) in self._closers):
                self._stream.push(math[0][at:])
                return [], False
        return math

    def _formula(self, tokens: list[Token], displayed: bool, place: Place) -> None:
        shown = [token.text for token in tokens if token.text not in (" ", "{", "}", r"\hfill")]
        if len(shown) == 1 and shown[0] in _END_OF_PROOF:
            self._end_informal()
        if not shown or shown[0] in _END_OF_PROOF:
            return
        stream = Stream(tokens)
        rows: list[Token] = []
        for token in stream:
            if token.text in _BETWEEN_ROWS:
                words = stream.argument()
                self._add_formula(rows, displayed, place)
                self._read_within(words)
                rows, place = [], token.place
            else:
                rows.append(token)
        self._add_formula(rows, displayed, place)

    def _add_formula(self, tokens: list[Token], displayed: bool, place: Place) -> None:
        shown = [token.text for token in tokens if token.text[0] not in " \\{}&"]
        if (
            displayed
            and not shown
            and all(token.text.startswith((" ", "\\\\", r"\end", r"\begin")) for token in tokens)
        ):
            return
        self._sentence.formulas.append(PrintedFormula(tokens, displayed, place))
        self._sentence.words += FORMULA
        if re.search(
            r"\.\s*(?:\\(?:label|tag\*?)\s*\{[^{}]*\}|\\end\{\w+\}|\\[a-z]*(?:qed|no)\w*|\\\\|[\s}])*$",
            spell(tokens[-24:]),
        ) and not _ends_in_a_delimiter(tokens):
            self._begin_sentence()

    def _read_within(self, tokens: Sequence[Token]) -> None:
        outer, self._stream = self._stream, Stream(tokens)
        for token in self._stream:
            self._read(token)
        self._stream = outer

    def _words(self, text: str, place: Place) -> None:
        before = self._sentence.words
        if text in ".:" and self._run_in_heading(before, place):
            return
        if _OPENS_A_CASE.match(text) and self._follows_a_display():
            self._begin_sentence()  # the display lacks its full stop
        if text in ".?!" and not _ABBREVIATION.search(before[-6:]) and not self._digit_follows():
            self._begin_sentence()
        elif not (text == " " and before[-1:] in ("", " ")):
            self._sentence.words += text

    def _follows_a_display(self) -> bool:
        words, formulas = self._sentence.words, self._sentence.formulas
        return words.rstrip().endswith(FORMULA) and any(last.displayed for last in formulas[-1:])

    def _digit_follows(self) -> bool:
        following = self._stream.next()
        self._stream.push([following] if following else [])
        return bool(following and following.text[0].isdigit())

    def _command(self, token: Token) -> None:
        text, stream = token.text, self._stream
        if _STRESSES.fullmatch(text) and not self._sentence.words.strip() and self._starts_a_paragraph():
            self._sentence.is_headed = True
        if (
            text == PARAGRAPH
            or _STARTS_A_LINE.fullmatch(text)
            or (self._algorithms and text in (r"\;", "\\\\"))
        ):
            self._begin_paragraph(is_item=text == r"\item")
        elif text in HEADINGS:
            self._heading(HEADINGS.index(text), token.place)
        elif text in (*REFERENCES, r"\label", r"\uses"):
            stream.take("*")
            names = [
                label.name for label in labels_in(r"\ref" if text == r"\label" else text, stream.argument())
            ]
            if text == r"\label":
                for name in names:
                    self.labelled.setdefault(name, self._part)
                self._algorithm_labels += names
            else:
                self._sentence.references += names
                self._sentence.words += "§"
        elif text.startswith(r"\cite") or text in (r"\textcite", r"\parencite", r"\autocite"):
            self._skip("soom")
            self._sentence.cites = True
        elif text.startswith((r"\begin{", r"\end{")):
            self._environment(text, token.place)
        elif text in _END_OF_PROOF:
            self._end_informal()
        elif markers.shown(text):
            self._forks += markers.opens(text) - (text == markers.END)
            self._sentence.in_doubt = True
        elif text in (r"\footnote", r"\title"):
            self._skip("om")
        elif text in SILENT:
            self._skip(SILENT[text])
        elif (block := self._restated(text)) is not None:
            self._latest = block
        else:
            self._words(" ", token.place)

    def _starts_a_paragraph(self) -> bool:
        return len(self.sentences) < 2 or self.sentences[-2].paragraph != self._paragraph

    def _restated(self, command: str) -> Part | None:
        return self.labelled.get(command)

    def _skip(self, arguments: str) -> None:
        try:
            self._stream.skip(arguments)
        except InputError:  # a bracket that only looked like an optional argument
            self._begin_sentence()

    def _environment(self, text: str, place: Place) -> None:
        command, _, name = text[:-1].partition("{")
        begins = command == r"\begin"
        if begins and _NOT_READ.search(name):
            passed = []
            for token in self._stream:
                if token.text == rf"\end{{{name}}}":
                    return
                passed.append(token)
                if id(token) in self._opened_by or id(token) in self._closers:
                    break
            self._stream.push(passed)
        elif name.lower().startswith("algo"):
            self._algorithm(begins)
        elif _OTHER_PROOFS.search(name):
            self._end_informal()
            if begins:
                self._begin_informal("proof", place)

    def _algorithm(self, begins: bool) -> None:
        if begins and not self._algorithms:
            self._algorithm_start, self._algorithm_labels = len(self.sentences), []
        elif not begins and self._algorithms == 1:
            labels = tuple(self._algorithm_labels)
            for line in self.sentences[self._algorithm_start :]:
                line.algorithm_labels = labels
        self._algorithms = max(self._algorithms + (1 if begins else -1), 0)
        self._begin_paragraph()

    def _heading(self, level: int, place: Place) -> None:
        self._skip("so")
        title = self._stream.argument()
        words = " ".join(prose(title).split())
        is_proof = bool(
            re.search(r"(?i)\bproof\b", words) and (proved_by_title(title) or _RUN_IN.fullmatch(words))
        )
        within_proof = self._part.kind == "proof" and (
            self._part not in self._informal or level > self._proof_level
        )
        if (within_proof and not is_proof) or (
            self._part.kind != "text" and self._part not in self._informal
        ):
            self._begin_paragraph()
            self._sentence.is_headed = True
            self._read_within(title)
            self._begin_sentence()
            return
        self._end_informal()
        if level < HEADINGS.index(r"\paragraph") and self._part.kind == "text":
            self._section += 1
            self._enter(Part("text", place, self._new_id(f"text@{place}"), words))
        if is_proof:
            self._begin_informal("proof", place, proved_by_title(title))
            self._proof_level = level
        self._begin_paragraph()
        self._sentence.is_headed = not is_proof

    def _run_in_heading(self, words: str, place: Place) -> bool:
        """`Proof.` or `Lemma 2.` at the start of a paragraph, with no environment."""
        starts = self._starts_a_paragraph()
        free = self._part.kind == "text" or self._part in self._informal
        if not (starts and free and len(words) < 100 and (found := _RUN_IN.fullmatch(words.strip()))):
            return False
        if self._digit_follows():
            return False
        references, self._sentence.words = self._sentence.references, ""
        self._end_informal()
        self._begin_informal(
            "proof" if found["proof"] else _kind(found["name"]), place, references, words.strip()
        )
        return True

    def _begin_informal(self, kind: str, place: Place, labels: Sequence[str] = (), title: str = "") -> None:
        part = Part(kind, place, self._new_id(f"{kind}@{place}"), title or "Proof", self._part)
        if kind == "proof":
            part.proves, self._named[part] = self._latest, list(labels)
        else:
            self._latest = part
        self._informal.add(part)
        self._proof_level = len(HEADINGS)
        self._enter(part)

    def _end_informal(self) -> None:
        if self._part in self._informal:
            self._enter(self._part.parent or self._part)

    def _begin_block(self, block: Block) -> None:
        in_passage = self._part in self._informal and self._proof_level < len(HEADINGS)
        if not in_passage:
            self._end_informal()
        kind = "proof" if block.is_proof else "remark" if block.is_remark else _kind(block.printed_name)
        title = " ".join(prose(block.title).split())
        name = block.printed_name or "Proof"
        part = self._parts[block] = Part(
            kind,
            block.place,
            self._new_id(block.name or unlabelled_id(block)),
            title if block.is_proof and title else f"{name} ({title})" if title else name,
            self._part,
            self._parts.get(block.follows) if block.follows else None,
        )
        self._named[part] = [*(label.name for label in block.proves), *block.titled_for]
        self.labelled.update({label.name: part for label in block.labels})
        self._skip("o")
        if block.environment.startswith("restatable"):
            self._stream.argument()
            self.labelled["\\" + self._stream.word()] = part
        if kind not in ("proof", "remark"):
            self._latest = part
        self._enter(part)
        self._sentence.cites = r"\cite" in spell(block.title)

    def _new_id(self, wanted: str) -> str:
        self._ids[wanted] += 1
        return wanted + "'" * (self._ids[wanted] - 1)

    def _enter(self, part: Part) -> None:
        self._part = part
        self._paragraph += 1
        self._begin_sentence()

    def _begin_paragraph(self, is_item: bool = False) -> None:
        last = self._sentence.formulas[-1] if self._sentence.formulas else None
        # Authors leave blank lines around a display in the middle of a sentence.
        if (
            not is_item
            and not self._algorithms
            and self._sentence.words.strip()
            and (
                self._display_follows()
                or (
                    last
                    and last.displayed
                    and self._sentence.words.rstrip().endswith(FORMULA)
                    and self._lower_case_follows()
                )
            )
        ):
            return
        said = any(sentence.words.strip() for sentence in self.sentences[-2:] if sentence.part is self._part)
        if self._part in self._informal and self._part.kind != "proof" and said and not is_item:
            self._end_informal()
        self._paragraph += 1
        self._begin_sentence()
        self._sentence.is_item = is_item

    def _peek(self) -> str:
        ahead = [token for token in (self._stream.next(), self._stream.next()) if token]
        self._stream.push(ahead)
        return "".join(token.text for token in ahead).strip()

    def _display_follows(self) -> bool:
        return bool(re.match(r"\$\$|\\\[|\\begin\{(?:align|eq|gather|multline)", self._peek()))

    def _lower_case_follows(self) -> bool:
        return self._peek()[:1].islower()

    def _begin_sentence(self) -> None:
        last = self.sentences[-1] if self.sentences else None
        is_headed = bool(last and last.is_headed and last.part is self._part and not last.words.strip())
        self._sentence = Sentence(
            self._part,
            self._section,
            self._paragraph,
            in_algorithm=self._algorithms > 0,
            in_doubt=self._forks > 0,
            is_headed=is_headed,
        )
        self.sentences.append(self._sentence)


def _kind(printed_name: str) -> str:
    kind = kind_of(printed_name)
    if re.search(r"(?i)ex[ae]mple|exercise|problem|conjecture|question|^eg$", printed_name):
        return "remark"
    return kind if kind in ("definition", "hypothesis") else "hypothesis" if kind == "axiom" else "result"


def _ends_in_a_delimiter(tokens: Sequence[Token]) -> bool:
    r"""The dot of `\right.` is no full stop."""
    return bool(re.search(r"\\right\s*\.[^.]*$", spell(tokens[-24:])))
