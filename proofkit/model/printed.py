"""A paper as it is printed: its words, formulas and numbers, as plain data for a report."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

Line = tuple[str, int]  # a file, and a line in it


@dataclass(frozen=True)
class Math:
    latex: str


@dataclass(frozen=True)
class Reference:
    label: str
    text: str  # as LaTeX prints it: "3.2", "(4)" or "Lemma 1"


Words = Sequence[str | Math | Reference]


def in_words(text: str) -> Words:
    """Text with its formulas between dollar signs."""
    parts = re.split(r"(?<!\\)\$\$?([^$]+)\$\$?(?!\d)", text)
    return tuple(Math(part) if at % 2 else part for at, part in enumerate(parts) if part)


@dataclass(frozen=True)
class Paragraph:
    words: Words
    labels: Sequence[str] = ()
    lines: Sequence[Line] = ()  # where its formulas stand in the source


@dataclass(frozen=True)
class DisplayRow:
    """One row of a display, cut at its alignment mark if it has one."""

    left: str
    right: str | None = None
    number: str = ""
    labels: Sequence[str] = ()
    lines: Sequence[Line] = ()
    steps: Sequence[str] = ()  # the ids of those whose sign stands in it


@dataclass(frozen=True)
class Display:
    rows: Sequence[DisplayRow]


@dataclass(frozen=True)
class Passage:
    """A statement, a proof, or running text, up to where another of them begins."""

    kind: str  # text, proof, remark, result, definition or hypothesis
    result: str  # the id of the statement that it is or proves, or else its own
    name: str = ""  # "Lemma 3.2"
    title: Words = ()
    section: Words = ()
    blocks: Sequence[Paragraph | Display | None] = ()  # None stands for text that is left out
    labels: Sequence[str] = ()
    place: str = ""
    position: int = 0  # grows through the paper
    section_labels: Sequence[str] = ()  # of the sections that it lies in

    @property
    def parts(self) -> Iterator[Paragraph | DisplayRow]:
        for block in filter(None, self.blocks):
            yield from block.rows if isinstance(block, Display) else [block]

    @property
    def references(self) -> Iterator[Reference]:
        for words in (self.title, *(block.words for block in self.blocks if isinstance(block, Paragraph))):
            yield from (word for word in words if isinstance(word, Reference))
