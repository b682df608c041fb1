"""A counterexample that a reader can confirm by hand: one at which the sides are clearly apart."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any

from flint import arb, fmpq

from proofkit.language import Call, Claim, Expr, InputError, elaborated
from proofkit.language.tree import call, num
from proofkit.model.results import ClaimResult
from proofkit.search.budget import Budget, Exhausted
from proofkit.search.findings import refutation, result_of
from proofkit.search.hunt.hunter import Hunter
from proofkit.trusted.counterexample import confirm
from proofkit.trusted.errors import Rejected

MARGIN = Fraction(1, 100)  # of the sizes of the two sides
_SHORT = 12  # characters. Two such fractions are told apart at sight, and a wider gap is dear to seek.
_SMALLER = {"<": 0, "<=": 0, ">": 1, ">=": 1}


def widened(claim: Claim, result: ClaimResult, seconds: float, seed: int) -> ClaimResult:
    """The refutation, at another point if this one is a tie or nearly so and the search finds a better."""
    relation = claim.relation
    if not (isinstance(relation, Call) and relation.op in _SMALLER and claim.variables):
        return result
    with suppress(Rejected, InputError, Exhausted):
        sides = confirm(claim, result.certificate["counterexample"])
        if not sides or not _are_close(*sides):
            return result
        small, large = relation.args[_SMALLER[relation.op]], relation.args[1 - _SMALLER[relation.op]]
        room = call("mul", num(MARGIN), call("add", call("Abs", small), call("Abs", large)))
        goals: list[Expr] = [call("add", large, room), *[large] * bool(sides[0] == sides[1])]
        for bound in goals:
            weaker = replace(claim, relation=call("<=", small, bound))
            elaborated(weaker)
            hunter, budget = Hunter(weaker, seed), Budget(seconds / 16)
            hunter.sweep(budget.share(0.6), 150)
            hunter.descend(budget, 12)
            if hunter.refutation:
                return result_of(claim, refutation(claim, hunter.refutation.certificate))
    return result


def _are_close(left: Any, right: Any) -> bool:
    if not all(isinstance(side, fmpq | arb | int) for side in (left, right)):
        return False
    if left != right and all(
        not isinstance(side, arb) and len(str(side)) <= _SHORT for side in (left, right)
    ):
        return False
    first, second = arb(left), arb(right)
    return not abs(first - second) * MARGIN.denominator > abs(first) + abs(second)
