"""Choosing by values what an induction should carry, and from where: the first few steps may well fail."""

from __future__ import annotations

from fractions import Fraction
from itertools import accumulate
from operator import add, mul
from typing import NamedTuple

from flint import arb

from proofkit.language.tree import Bind, Expr, Var, call, free_names, minus, num, opened
from proofkit.search.prove import sampling, shapes
from proofkit.search.prove.script import Script
from proofkit.search.prove.sums import finite

_LATEST_START = 24
_SEEN = 40  # values of n


class Invariant(NamedTuple):
    start: int
    slack: Expr  # which the gap exceeds from the start on


def find(script: Script, n: Var, first: int) -> Invariant | None:
    """For a gap in n alone, that is linear in one sum or product up to n."""
    gap, terms = script.gap, finite.occurring(script.gap, ops=("Sum", "Product"))
    if len(terms) != 1 or free_names(gap.expr) != {n.name} or (term := terms[0]).args[1] != n:
        return None
    line, low = shapes.linear_in(gap, term), script.scalar(term.args[0]).constant
    if line is None or low is None or free_names(line[0].expr, term.body) & {n.name} or low > first + 1:
        return None
    places = range(first, first + _SEEN)
    script.spend(3 * _SEEN * shapes.size(gap.expr))
    lasts = {k: sampling.value(opened(term, num(k)), {}) for k in range(int(low), places.stop)}
    operation, empty = (add, arb(0)) if term.op == "Sum" else (mul, arb(1))
    totals = list(accumulate(lasts.values(), operation, initial=empty))[-_SEEN:]
    points: list[sampling.Point] = [{n: arb(k), term: total} for k, total in zip(places, totals, strict=True)]
    for slack in _slacks(term, n, *(part.expr for part in line)):
        script.spend(2 * _SEEN * shapes.size(slack))
        left = [sampling.at(gap, point) - sampling.value(slack, point) for point in points]
        weights = [lasts[k] if term.op == "Product" else arb(1) for k in places[1:]]
        failing = [k + 1 for k, weight in enumerate(weights) if left[k + 1] < weight * left[k]]
        starts = range(max(failing, default=0), _LATEST_START)
        start = next((k for k in starts if left[k] > 0 or (left[k].is_zero() and not script.strict)), None)
        if start is not None:
            return Invariant(first + start, slack)
    return None


def _slacks(term: Bind, n: Var, weight: Expr, rest: Expr) -> list[Expr]:
    """None, or multiples of what the last term has changed."""
    last = opened(term, n)
    scale, change = (weight, last) if term.op == "Sum" else (rest, minus(last, num(1)))
    factors = (num(Fraction(1, 2)), num(1), num(2), n)
    return [num(0), *(call("mul", factor, call("Abs", scale), call("Abs", change)) for factor in factors)]
