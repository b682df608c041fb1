"""A new value for a letter also changes each symbol that it defines, and so ends the lines about those."""

from __future__ import annotations

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from proofkit.formats.latex.manuscript import Part
from proofkit.reader import qualifiers
from proofkit.reader.links import Link
from proofkit.reader.moods import Mood
from proofkit.reader.terms import stems
from proofkit.review.statements import LAID_DOWN, Statements
from proofkit.review.steps import defines, subject

MAX_DEPTH = 3  # of definitions within definitions


class _Tenure(NamedTuple):
    """The positions between which a letter had one value."""

    letter: str
    start: int
    end: int


class Revaluations:
    def __init__(self, statements: Statements) -> None:
        self._statements, self._paper = statements, statements.paper
        # By the result whose own definitions they are, or by None.
        self._made_of: dict[tuple[Part | None, str], set[str]] = defaultdict(set)
        for link in self._paper.links:
            symbol, term = subject(self._paper, link), self._paper.term(link)
            if symbol and term and defines(self._paper, link):
                owner = link.part.result if link.part.kind in ("proof", "result") else None
                self._made_of[owner, symbol.name] |= stems(term) - stems(symbol)
        self._tenures = cache(self._find_tenures)

    def has_ended(self, line: Link, step: Link) -> bool:
        """Whether, since this line, a letter behind one of its symbols has got another value."""
        if not (term := self._paper.term(line)):
            return False
        changed = {
            tenure.letter
            for tenure in self._tenures(line.part)
            if tenure.start <= line.position < tenure.end <= step.position
        }
        return bool(changed) and not changed.isdisjoint(self._behind(stems(term), line.part.result))

    def _behind(self, letters: frozenset[str], result: Part) -> set[str]:
        found: set[str] = set()
        for _ in range(MAX_DEPTH):
            for letter in letters | found:
                found |= self._made_of.get((result, letter)) or self._made_of.get((None, letter), set())
        return found

    def _find_tenures(self, part: Part) -> list[_Tenure]:
        found: list[_Tenure] = []
        values: dict[str, Link] = {}
        for link in self._statements.links[part]:
            if len(link.left.lexemes) != 1 or link.previous or link.mood not in LAID_DOWN:
                continue
            is_a_value = link.sign in ("=", ":=") and (link.mood is Mood.DEFINED or link.gives_a_number)
            if not (is_a_value or qualifiers.frees(link.sentence, link.index)):
                continue
            old = values.get(link.left.tex)
            if old and old.tex == link.tex:
                continue
            if old:
                found.append(_Tenure(link.left.tex, old.position, link.position))
            values.pop(link.left.tex, None)
            values |= {link.left.tex: link} if is_a_value else {}
        return found
