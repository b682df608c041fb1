"""Removing roots and norms by comparing the squares of the two sides."""

from __future__ import annotations

from proofkit.language.tree import Expr, call, minus, num
from proofkit.search.prove import shapes
from proofkit.search.prove.script import Script, Stuck
from proofkit.trusted.algebra.polynomial import Atom, Exponent, Poly

_MAX_SQUARINGS = 2


def by_squaring(script: Script) -> None:
    gap = script.gap
    rooted = _rooted(gap)
    if not rooted.terms or script.strict or script.times("squaring") >= _MAX_SQUARINGS:
        raise Stuck
    script.tried |= {("squaring", gap)}
    if len(rooted.terms) == 1 < len(gap.terms):
        larger = rooted if rooted.lead > 0 else gap - rooted
    else:
        larger, _ = shapes.sides(gap)
    smaller = larger - gap
    difference = larger * larger - smaller * smaller
    if len(_rooted(difference).terms) >= len(rooted.terms):
        raise Stuck
    script.bound(larger, ">=")
    script.bound(difference, ">=")
    script.close("positive", terms=[[-gap, -gap], [num(2), larger, -gap], [difference]])


def square_both_sides(script: Script, smaller: Expr, larger: Expr) -> None:
    """For a fact `smaller <= larger` between sides that are evidently not negative."""

    def by_difference_of_squares(trial: Script) -> None:
        trial.close("positive", terms=[[-trial.gap], [minus(larger, smaller), call("add", larger, smaller)]])

    script.have(
        call("<=", call("pow", smaller, num(2)), call("pow", larger, num(2))), by_difference_of_squares
    )


def _rooted(poly: Poly) -> Poly:
    """The terms that hold a root of some unknown."""
    return Poly({m: weight for m, weight in poly.terms.items() if any(_is_root(*power) for power in m)})


def _is_root(atom: Atom, exponent: Exponent) -> bool:
    return (
        (atom.op in shapes.LENGTHS or exponent % 1 != 0) and atom.op != "exp" and not shapes.is_constant(atom)
    )
