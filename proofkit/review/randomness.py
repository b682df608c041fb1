"""What a paper shows of which symbols are random, beyond the choice of their letters."""

from __future__ import annotations

from functools import cached_property

from proofkit.reader.convention import Convention
from proofkit.reader.links import Link
from proofkit.reader.paper import Paper
from proofkit.reader.ranges import INDEX_LETTERS
from proofkit.reader.terms import (
    SCALAR,
    Term,
    atoms,
    key,
    walk,
)


class Randomness(Convention):
    def __init__(self, paper: Paper, step: Link) -> None:
        self.paper, self.step = paper, step
        self._random: dict[object, bool] = {}

    def looks_random(self, symbol: Term, mean: Term) -> bool:
        if (asked := (symbol, mean.form, mean.args[1])) not in self._random:
            self._random[asked] = self._looks_random(symbol, mean)
        return self._random[asked]

    def _looks_random(self, symbol: Term, mean: Term) -> bool:
        if mean.form:
            return (
                Convention.looks_random(self, symbol, mean)
                or (key(symbol), key(mean.args[1])) in self._averaged_alone
            )
        stated = self.paper.stated.get(symbol.head)
        if stated:
            return stated.kind.is_random
        parts = [
            part
            for part in walk(symbol)
            if part.op == "symbol" and "*" not in part.name and part.name not in INDEX_LETTERS
        ]
        by_use = any(
            self._count(part, "random") > 3
            if self.is_parameter(part)
            else self._count(part, "random", "averaged")
            for part in parts
        )
        return by_use or any(Convention.looks_random(self, part, mean) for part in parts)

    def _count(self, symbol: Term, *roles: str) -> int:
        return sum(self.paper.count((symbol.name, ""), role, self.step.sentence) for role in roles)

    @cached_property
    def _averaged_alone(self) -> set[tuple[str, str]]:
        """Each symbol that is all that can vary under some mean nearby, with the law of that mean."""
        at = self.step.position
        terms = (
            self.paper.term(link)
            for link in self.paper.links[max(at - 30, 0) : at + 30]
            if link.part is self.step.part
        )
        found = set()
        for mean in (part for part in walk(*filter(None, terms)) if part.op == "mean"):
            varying = [
                atom
                for atom in atoms(mean)
                if "*" not in atom.name and not self.is_parameter(atom.shaped(SCALAR))
            ]
            if len(varying) == 1:
                found.add((key(varying[0]), key(mean.args[1])))
        return found
