"""What the rules for operators, symbols and ranges may ask of the phraser that calls them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from proofkit.reader.syntax.parser import Notation
from proofkit.reader.terms import Term
from proofkit.reader.usage import Usage


class Chooser(Protocol):
    def __call__(self, question: str, answers: int = 2) -> int: ...


class PhrasingContext(Protocol):
    """`phrasing.Phraser` is the one implementation, and documents each method."""

    usage: Usage
    has_differentials: bool
    reaching: list[tuple[Notation, set[str]]]

    @property
    def choose(self) -> Chooser: ...

    def fresh(self, name: str) -> Term: ...

    def prime_transposes(self) -> bool: ...

    def value(self, node: Notation | None) -> Term: ...

    def arguments(self, node: Notation | None) -> tuple[str, list[Term]]: ...

    def event(self, node: Notation | None) -> Term: ...

    def product(self, items: Sequence[Notation]) -> Term: ...

    def run_end(self, items: Sequence[Notation], at: int) -> int: ...

    def unit(self, items: Sequence[Notation], at: int) -> tuple[Term, int]: ...

    def decorate(
        self, term: Term, scripts: Sequence[tuple[str, Notation | None]], item: Notation
    ) -> Term: ...
