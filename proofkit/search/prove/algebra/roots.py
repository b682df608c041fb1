"""Removing roots and norms by comparing the squares of the two sides."""

from __future__ import annotations

from proofkit.language.tree import call, num
from proofkit.search.prove import shapes
from proofkit.search.prove.algebra import factoring
from proofkit.search.prove.script import Script, Stuck, Tactic
from proofkit.trusted.algebra.polynomial import Atom, Exponent, Monomial, Poly

_MAX_SQUARINGS = 2


def by_squaring(script: Script, tactic: Tactic | None = None) -> None:
    """With a tactic for the difference of the squares, the root of a constant is worth removing too."""
    gap = script.gap
    rooted = _rooted(gap)
    if tactic and not rooted.terms:
        rooted = Poly({m: weight for m, weight in gap.terms.items() if root_part(m)})
    if not rooted.terms or script.strict or script.times("squaring") >= _MAX_SQUARINGS:
        raise Stuck
    script.tried |= {("squaring", gap)}
    kinds = {(root_part(m), weight > 0) for m, weight in rooted.terms.items()}
    if (len(rooted.terms) == 1 or (tactic and len(kinds) == 1)) and rooted != gap:
        larger = rooted if rooted.lead > 0 else gap - rooted
    else:
        larger, _ = shapes.sides(gap)
    smaller = larger - gap
    difference = larger * larger - smaller * smaller
    if len(_rooted(difference).terms) >= len(rooted.terms):
        raise Stuck
    script.bound(larger, ">=")
    if not script.evident(relation := call(">=", difference.expr, num(0))):
        script.have(relation, tactic)
    script.close("positive", terms=[[-gap, -gap], [num(2), larger, -gap], [difference]])


def by_squaring_a_constant(script: Script) -> None:
    """A bound such as 2/(3*sqrt(3)) is touched at a surd, which the squares have as a double root."""
    parts = {root_part(monomial) for monomial in script.gap.terms} - {()}
    if len(parts) != 1 or not all(atom.reduces and shapes.is_constant(atom) for atom, _ in parts.pop()):
        raise Stuck
    by_squaring(script, factoring.by_factors)


def root_part(monomial: Monomial) -> Monomial:
    """What is left of a monomial without its whole powers."""
    return tuple((atom, k % 1) for atom, k in monomial if k % 1)


def _rooted(poly: Poly) -> Poly:
    """The terms that hold a root of some unknown."""
    return Poly({m: weight for m, weight in poly.terms.items() if any(_is_root(*power) for power in m)})


def _is_root(atom: Atom, exponent: Exponent) -> bool:
    return (
        (atom.op in shapes.LENGTHS or exponent % 1 != 0) and atom.op != "exp" and not shapes.is_constant(atom)
    )
