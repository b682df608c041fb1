"""Every relation sign of a paper with its two sides, its place, and what the words around it make of it."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from proofkit.formats.latex.files import Place
from proofkit.formats.latex.manuscript import Part, Sentence
from proofkit.reader.moods import Mood
from proofkit.reader.syntax.parser import Notation, Unread, parse
from proofkit.reader.syntax.signs import Lexeme, printed


@dataclass(eq=False)
class Side:
    lexemes: Sequence[Lexeme]

    @cached_property
    def _parsed(self) -> Notation | Unread:
        try:
            return parse(self.lexemes)
        except Unread as error:
            return error

    @property
    def tree(self) -> Notation | None:
        return None if isinstance(self._parsed, Unread) else self._parsed

    @property
    def unread(self) -> str:
        return str(self._parsed) if isinstance(self._parsed, Unread) else ""

    @cached_property
    def tex(self) -> str:
        return printed(self.lexemes)


@dataclass(eq=False)
class Link:
    sentence: Sentence
    place: Place
    sign: str
    left: Side
    right: Side
    mood: Mood
    index: int = 0  # of its formula, among those of the sentence
    position: int = 0  # among all the links of the paper
    displayed: bool = False  # and no remark beside a display
    previous: Link | None = None  # in its chain
    following: Link | None = None
    premise: Link | None = None  # what an arrow says that it follows from
    both_ways: bool = False
    is_antecedent: bool = False  # it stands before an arrow, and nothing shows it to hold
    beside: Link | None = None  # the step that it is a remark on
    references: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    cites: bool = False
    expires: float = math.inf  # the position at which its case ends
    case: int = 0  # among those of its sentence
    restriction: str = ""  # words that say when it holds

    @property
    def part(self) -> Part:
        return self.sentence.part

    @property
    def tex(self) -> str:
        return f"{self.left.tex} {self.sign} {self.right.tex}".strip()

    @property
    def gives_a_number(self) -> bool:
        is_a_number = all(lexeme.kind in ("NUMBER", "SIGN") for lexeme in self.right.lexemes)
        return self.sign == "=" and len(self.left.lexemes) == 1 and is_a_number

    def chain(self) -> Iterator[Link]:
        """This link and those before it, backwards."""
        link: Link | None = self
        while link:
            yield link
            link = link.previous


@dataclass(eq=False)
class Mention:
    """A formula with no relation, such as the x of "a vector $x$"."""

    sentence: Sentence
    index: int  # among the formulas of the sentence
    side: Side
    mood: Mood
    position: int
    expires: float = math.inf
