"""The statements and proofs in an expanded paper, each with its labels and references."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from proofkit.formats.latex import markers
from proofkit.formats.latex.expander import Expander
from proofkit.formats.latex.files import Place
from proofkit.formats.latex.tokens import Stream, Token, key_values, spell
from proofkit.language.errors import InputError

REFERENCES = (r"\ref", r"\cref", r"\Cref", r"\autoref", r"\eqref")
_PROOFS = ("proof", "proof*", "IEEEproof")
HEADINGS = (r"\chapter", r"\section", r"\subsection", r"\subsubsection", r"\paragraph")
# A blueprint's notes on the state of its formalisation, with their arguments.
_MARKS = {r"\lean": "m", r"\discussion": "m", r"\leanok": "", r"\mathlibok": "", r"\notready": ""}
_PLAIN_CLASSES = re.compile(r"(ext|scr)?(article|artcl|report|reprt|book)|ams(art|book|proc)|memoir")
_USUAL_THEOREMS = (
    *("theorem", "lemma", "proposition", "corollary", "definition", "remark"),
    *("example", "conjecture", "claim", "axiom", "assumption"),
)
_REMARK = re.compile(r"(?i)remar[kq]|^(rem|rmk|rmq|rk)s?\*?$|bemerkung")
_PROOF_OF = re.compile(
    r"(?is)(?:\bproofs?\b.*?\b|^\W*)of\b(.*?)(?:\b(?:using|via|by|from|assuming|given)\b|$)"
)
_RESTATED = re.compile(r"(?i)\brestat")


class Label(NamedTuple):
    name: str
    place: Place


@dataclass(frozen=True, eq=False)
class Branch:
    """One branch of a condition that could not be decided."""

    opening: Token
    before: Block | None  # the nearest statement before the condition
    in_others: Block | None  # and after the branch before this one


@dataclass(eq=False)
class Block:
    """A statement or a proof. What is in a block nested in it is not repeated here."""

    environment: str
    place: Place
    parent: Block | None
    printed_name: str = ""  # "Lemma"; empty for a proof
    title: list[Token] = field(default_factory=list)
    body: list[Token] = field(default_factory=list)
    name: str = ""  # the first label that is its own
    labels: list[Label] = field(default_factory=list)
    uses: list[Label] = field(default_factory=list)
    references: list[Label] = field(default_factory=list)
    proves: list[Label] = field(default_factory=list)
    titled_for: list[str] = field(default_factory=list)  # from "Proof of ..." or "Restatement of ..."
    follows: Block | None = None  # the statement that a proof comes after
    branches: tuple[Branch, ...] = ()  # those in which all of it lies
    opening: Token | None = None  # its own \begin and \end in the expanded paper
    closing: Token | None = None

    @property
    def is_proof(self) -> bool:
        return not self.printed_name

    @property
    def marked_body(self) -> list[Token]:
        """Its body, between markers if LaTeX may not print it."""
        return markers.side_by_side(self.branches[0].opening, [self.body, []]) if self.branches else self.body

    @property
    def is_remark(self) -> bool:
        return bool(_REMARK.search(self.printed_name) or _REMARK.search(self.environment))


def labels_in(command: str, argument: Sequence[Token]) -> list[Label]:
    """The labels that a command names. Only some commands take a list."""
    if not argument:
        return []
    if command not in REFERENCES and (opening := next((t for t in argument if markers.opens(t.text)), None)):
        raise markers.Undecidable(opening, "a label")
    text = " ".join(spell(argument).replace(r"\par ", " ").split())
    names = text.split(",") if command in (r"\uses", r"\proves", r"\cref", r"\Cref") else [text]
    return [Label(name.strip(), argument[0].place) for name in names if name.strip()]


def _references_in(text: str) -> list[str]:
    found = re.findall(
        r"\\(?:ref|[cC]ref|autoref|nameref|eqref)[ *]*\{([^{}]*)\}|\\hyperref\[([^]]*)\]", text
    )
    return [name.strip() for pair in found for name in "".join(pair).split(",")]


def proved_by_title(title: Sequence[Token]) -> list[str]:
    match = _PROOF_OF.search(spell(title[:200]))
    return _references_in(match[1]) if match else []


class BlockReader:
    """Reads the blocks of a paper in the order in which they begin."""

    def __init__(self, expander: Expander) -> None:
        self.blocks: list[Block] = []
        # The running text under each heading "Proof of ...", with the labels in that heading.
        self.passages: list[tuple[list[str], list[Token]]] = []
        self.title: list[Token] = []
        self.warnings: list[str] = []
        self.outside = Block("", Place("", 0), None)  # gathers what lies in no statement or proof
        self._theorems = _theorem_names(expander)
        self._stream = Stream(expander.output)
        self._block = self.outside
        self._nested: dict[Block, list[str]] = {self.outside: []}  # what else is open within each open block
        self._latest: Block | None = None  # the nearest statement that is no remark
        self._heading_proves: list[str] = []
        self._passage_level = 0
        self._restatable: dict[str, Block] = {}
        self._undeclared: set[str] = set()
        self._branches: list[Branch] = []
        for token in self._stream:
            self._read(token)
        if self._block is not self.outside:
            raise self._never_ended()

    def _read(self, token: Token) -> None:
        text, block, stream = token.text, self._block, self._stream
        if text[0] != "\\":
            block.body.append(token)
        elif text.startswith(r"\begin{"):
            self._begin(text[7:-1], token)
        elif text.startswith(r"\end{"):
            self._end(text[5:-1], token)
        elif text == r"\label":
            stream.optional()
            self._label(labels_in(text, stream.argument()))
        elif text in (r"\uses", r"\proves"):
            if block is not self.outside and len(self._branches) > len(block.branches):
                raise markers.Undecidable(self._branches[-1].opening, f"the {text} at {token.place}")
            (block.uses if text == r"\uses" else block.proves).extend(labels_in(text, stream.argument()))
        elif text in REFERENCES:
            stream.take("*")
            argument = stream.argument()
            block.references += labels_in(text, argument)
            block.body += [token, Token("{", token.place), *argument, Token("}", token.place)]
        elif markers.shown(text):
            self._marker(token)
        elif text in _MARKS:
            stream.skip(_MARKS[text])
        elif text == r"\title":
            stream.optional()
            self.title = stream.argument()
        elif text in HEADINGS and block is self.outside:
            self._heading(HEADINGS.index(text))
        elif text in self._restatable:
            stream.take("*")
            self._note_statement(self._restatable[text])
        else:
            if text == r"\[" and text not in self._nested[block]:
                self._nested[block].append(text)
            elif text == r"\]":
                self._leave(r"\[")
            block.body.append(token)

    def _marker(self, token: Token) -> None:
        self._block.body.append(token)
        if markers.opens(token.text):
            self._branches.append(Branch(token, self._latest, self._latest))
            if self._block is not self.outside:
                self._warn_of(token)
        elif token.text in (markers.OR, markers.END) and self._branches:
            ended = self._branches.pop()
            if token.text == markers.OR:
                self._branches.append(Branch(ended.opening, ended.before, self._latest))
                self._latest = ended.before
            elif self._latest is ended.before:
                self._latest = ended.in_others

    def _warn_of(self, opening: Token) -> None:
        self.warnings.append(f"{markers.doubt_of(opening)}, so each branch is shown. {markers.ADVICE}")

    def _heading(self, level: int) -> None:
        self._stream.skip("so")
        proved = proved_by_title(self._stream.argument())
        if proved or level <= self._passage_level:
            self._heading_proves, self._passage_level = proved, level
            self.outside.body = []
        if proved:
            self.passages.append((proved, self.outside.body))

    def _label(self, labels: list[Label]) -> None:
        block = self._block
        block.labels += labels
        if labels and not (block.is_proof or block.name or self._nested[block] or _in_display(block.body)):
            block.name = labels[0].name

    def _begin(self, environment: str, token: Token) -> None:
        restatable = environment in ("restatable", "restatable*")
        if not (restatable or environment in _PROOFS or environment in self._theorems):
            self._warn_if_undeclared(environment, token.place)
            self._nested[self._block].append(environment)
            self._block.body.append(token)
            return
        block = Block(environment, token.place, None if self._block is self.outside else self._block)
        block.branches, block.opening = tuple(self._branches), token
        for branch in block.branches:
            self._warn_of(branch.opening)
        title = self._stream.optional() or []
        if restatable:
            kind = self._stream.word()
            block.printed_name = self._theorems.get(kind, kind.capitalize() or "Theorem")
            self._restatable["\\" + self._stream.word()] = block
        elif environment not in _PROOFS:
            block.printed_name = self._theorems[environment]
        self.blocks.append(block)
        self._block, self._nested[block] = block, []
        self._read_title(title)
        if block.is_proof:
            self._place_proof(block)
        else:
            self._note_statement(block)

    def _read_title(self, title: list[Token]) -> None:
        block = self._block
        options = key_values(title)
        if not block.is_proof and options.keys() & {"name", "label", "restate", "note"}:
            self._label(labels_in("", [part for part in options.get("label", []) if part.text not in "{}"]))
            if "restate" in options:
                self._restatable["\\" + spell(options["restate"]).strip("{} ")] = block
            title = options.get("name") or options.get("note", [])
        outer, self._stream = self._stream, Stream(title)
        for token in self._stream:
            self._read(token)
        self._stream = outer
        block.title, block.body = block.body, []
        if not block.is_proof and _RESTATED.search(spell(title)):
            block.titled_for = _references_in(spell(title))

    def _place_proof(self, proof: Block) -> None:
        proof.titled_for = proved_by_title(proof.title)
        if proof.parent is None:
            proof.titled_for += self._heading_proves
        # Within a proof, only a statement of that same proof can be the one that is being proved.
        if proof.parent is None or not proof.parent.is_proof or _lies_in(self._latest, proof.parent):
            proof.follows = self._latest

    def _note_statement(self, statement: Block) -> None:
        if not statement.is_remark:
            self._latest = statement
            self._heading_proves = []

    def _end(self, environment: str, token: Token) -> None:
        block = self._block
        if environment == block.environment and block is not self.outside:
            del self._nested[block]
            block.closing = token
            self._block = block.parent or self.outside
            if not block.is_proof:
                self._note_statement(block)
        elif environment in _PROOFS or environment in self._theorems:
            if block is self.outside:
                raise InputError(rf"{token.place}: {token.text} has no \begin{{{environment}}}")
            raise self._never_ended()
        else:
            self._leave(environment)
            block.body.append(token)

    def _leave(self, environment: str) -> None:
        nested = self._nested[self._block]
        while environment in nested and nested.pop() != environment:
            pass

    def _never_ended(self) -> InputError:
        name = self._block.environment
        return InputError(rf"{self._block.place}: \begin{{{name}}} is never closed by \end{{{name}}}")

    def _warn_if_undeclared(self, environment: str, place: Place) -> None:
        if environment in _USUAL_THEOREMS and environment not in self._undeclared:
            self._undeclared.add(environment)
            self.warnings.append(rf"{place}: no \newtheorem declares {environment}, so it gives no nodes")


def _theorem_names(expander: Expander) -> dict[str, str]:
    """A journal's class declares the usual theorems itself, and is seldom among the paper's files."""
    plain = _PLAIN_CLASSES.fullmatch(expander.document_class) and "jmlr2e" not in expander.packages
    if plain and expander.theorems:
        return expander.theorems
    return {name: name.capitalize() for name in _USUAL_THEOREMS} | expander.theorems


def block_environments(expander: Expander) -> set[str]:
    """Those that hold a statement or a proof."""
    return {*_theorem_names(expander), *_PROOFS, "restatable", "restatable*"}


def _in_display(body: Sequence[Token]) -> bool:
    """Whether the text so far leaves a formula between dollar signs open."""
    signs = "".join("$" if token.text == "$" else "." for token in body)
    return "$" in re.sub(r"\$\$.+?\$\$|\$[^$]+\$", "", signs)


def _lies_in(block: Block | None, outer: Block) -> bool:
    while block is not None and block is not outer:
        block = block.parent
    return block is outer
