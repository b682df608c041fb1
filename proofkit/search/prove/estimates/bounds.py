"""What a comparison says of the terms in it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from proofkit.language.tree import ONE, Expr, call, children, minus, num, op_of
from proofkit.search.prove.estimates.steps import ABOVE
from proofkit.search.prove.facts import forms
from proofkit.search.prove.facts.patterns import oriented

_ORDERS = ("<", "<=", ">", ">=")


class Solved(NamedTuple):
    """`term**exponent` is bounded by `bound`, if the divisor that made this bound is positive."""

    term: Expr
    bound: Expr
    divisor: Expr = ONE
    exponent: Expr = ONE


def of_sides(link: Expr, side: int) -> Iterator[Solved]:
    """The side that it bounds from this side, or what stands in the magnitude there."""
    if op_of(link) in _ORDERS:
        _, low, high = oriented(link)
        yield Solved(low, high) if side == ABOVE else Solved(high, low)
        if op_of(low) == "Abs":
            yield Solved(children(low)[0], high if side == ABOVE else call("neg", high))


def of_parts(link: Expr, side: int) -> Iterator[Solved]:
    """The factors of that side's summands, and the bases of their powers."""
    own, other = oriented(link)[1:][::side] if op_of(link) in _ORDERS else (ONE, ONE)
    for place, summand in enumerate(summands := forms.summands(own)):
        rest = [*summands[:place], *summands[place + 1 :]]
        room = minus(other, forms.total(rest)) if rest else other
        for position, factor in enumerate(factors := forms.factors(summand)):
            divisor = forms.product([*factors[:position], *factors[position + 1 :]])
            bound = room if divisor == ONE else call("div", room, divisor)
            if factor != own:
                yield Solved(factor, bound, divisor)
            if op_of(factor) in ("pow", "sqrt"):
                base, *exponent = children(factor)
                yield Solved(base, bound, divisor, *(exponent or [call("div", ONE, num(2))]))
