"""Bounding one product of powers by another, with facts that compare such products.

From `l**2/n <= c*s**2` and `Abs(a) <= c/sqrt(l)` follows `a**2/s**2 <= c**3*n/l**3`. In logarithms this is
linear, so a linear program finds the power to which each fact must be raised, however high or fractional.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import NamedTuple

from proofkit.language.tree import Expr, call, free_names, num
from proofkit.search.prove import shapes, simplifying
from proofkit.search.prove.algebra import lemmas, programs
from proofkit.search.prove.script import Script, Stuck
from proofkit.trusted.algebra.polynomial import ONE, Poly, fraction
from proofkit.trusted.algebra.signs import NONNEGATIVE, NULL

_MAX_TERMS, _MAX_FACTS = 12, 40
_MAX_DENOMINATOR = 60
_PROGRAM_COST = 600
_EACH_FACT = 1e-3  # what it costs to use one, beside the logarithm of its constant


class _Order(NamedTuple):
    """`0 <= low <= high`, for two single terms."""

    low: Poly
    high: Poly


class _Bound(NamedTuple):
    """`term <= factor*target`, by these orders raised to these powers."""

    term: Poly
    factor: Poly
    target: Poly
    powers: list[tuple[_Order, Fraction]]


def constant_for(script: Script, low: Expr, high: Expr, allowed: set[str]) -> Expr:
    """A constant in the allowed variables, for which each term of one side is below a term of the other."""
    targets = _terms(script.scalar(high))
    bounds = _bounds(script, _sizes(script, script.scalar(low)), targets, lambda x: free_names(x) <= allowed)
    return Poly.sum([ONE, *(bound.factor for bound in bounds)]).expr


def by_exponents(script: Script) -> None:
    """Each term that counts against the goal is paid for by one that counts for it."""
    gap = script.gap
    kinks = [
        atom.expr
        for atom in gap.atoms
        if atom.op == "Abs" and len(script.scalar(shapes.argument(atom)).terms) > 1
    ]
    for kink in kinks:
        if (line := shapes.linear_in_term(gap, kink)) and script.context.signs(-line[0]) <= NONNEGATIVE:
            gap = line[1] + line[0] * _by_triangles(script, script.scalar(kink.args[0]))  # type: ignore[union-attr]
    above, below = shapes.sides(gap)
    if not all(script.context.signs(term) <= NONNEGATIVE for term in _terms(above) + _terms(below)):
        raise Stuck
    bounds = _bounds(script, _terms(below), _terms(above), lambda x: not free_names(x))
    rest = above - Poly.sum(bound.factor * bound.target for bound in bounds)
    if not any(bound.powers for bound in bounds) or not script.context.signs(rest) <= NONNEGATIVE:
        raise Stuck
    for bound in bounds:
        _show(script, bound)
    simplifying.from_facts_alone(script)


def _terms(poly: Poly) -> list[Poly]:
    if len(poly.terms) > _MAX_TERMS:
        raise Stuck
    return [Poly({monomial: weight}) for monomial, weight in poly.terms.items()]


def _sizes(script: Script, poly: Poly) -> list[Poly]:
    """Terms whose sum is at least this polynomial."""
    sizes = []
    for term in _terms(poly):
        kinks = [atom for atom in term.atoms if atom.op == "Abs"]
        sums = [
            (atom, inner) for atom in kinks if len((inner := script.scalar(shapes.argument(atom))).terms) > 1
        ]
        if sums and (line := shapes.linear_in_term(term, sums[0][0].expr)):
            sizes += _sizes(script, line[0] * sums[0][1])
        else:
            sizes.append(script.scalar(call("Abs", term.expr)))
    return sizes


def _by_triangles(script: Script, poly: Poly) -> Poly:
    """The sum of the magnitudes of its terms, and as facts that this bounds its own."""
    rest = poly
    for term in _terms(poly)[:-1]:
        rest -= term
        script.theorem("magnitude_of_two", u=term, v=rest)
    return Poly.sum(script.scalar(call("Abs", term.expr)) for term in _terms(poly))


def _orders(script: Script, polys: list[Poly]) -> Iterator[_Order]:
    context = script.context
    for fact in shapes.related(context, *polys)[:_MAX_FACTS]:
        for poly in (
            (fact, -fact)[: 1 + (context.signs(fact) == NULL)] if context.signs(fact) <= NONNEGATIVE else ()
        ):
            above, below = shapes.sides(poly)
            lows = [Poly({monomial: weight}) for monomial, weight in below.terms.items()]
            if len(above.terms) == 1 and all(context.signs(low) <= NONNEGATIVE for low in lows):
                yield from (_Order(low, above) for low in lows)
    # A logarithm or a factorial is often only said to be of something large.
    for atom in dict.fromkeys(
        atom for poly in polys for atom in poly.atoms if atom.op in ("log", "exp", "gamma")
    ):
        for floor in (ONE, Poly.number(Fraction(1, 2))) if free_names(atom.expr) else ():
            if script.attempt(Script.have, call(">=", atom.expr, floor.expr), share=0.2):
                yield _Order(floor, shapes.of_atom(atom))
                break


def _bounds(
    script: Script, terms: list[Poly], targets: list[Poly], is_constant: Callable[[Expr], bool]
) -> list[_Bound]:
    orders, bounds = list(_orders(script, [*terms, *targets])), []
    for term in terms:
        found = filter(None, (_bound(script, term, target, orders, is_constant) for target in targets))
        if (best := min(found, key=lambda bound: abs(bound.factor.lead), default=None)) is None:
            raise Stuck
        bounds.append(best)
    return bounds


def _exponents(*sides: Poly) -> dict[Expr, Fraction]:
    """Of the first over the second. A number and its magnitude count as one."""
    found: dict[Expr, Fraction] = {}
    for side, sign in zip(sides, (1, -1), strict=True):
        for atom, power in next(iter(side.terms)):
            base = shapes.argument(atom) if atom.op == "Abs" else atom.expr
            found[base] = found.get(base, Fraction(0)) + sign * power
    return {base: power for base, power in found.items() if power}


def _bound(
    script: Script, term: Poly, target: Poly, orders: list[_Order], is_constant: Callable[[Expr], bool]
) -> _Bound | None:
    wanted, columns = _exponents(term, target), [_exponents(*order) for order in orders]
    rows = [x for x in dict.fromkeys(x for own in (wanted, *columns) for x in own) if not is_constant(x)]
    if any(all(x not in column for column in columns) for x in wanted if x in rows):
        return None
    weights = [Fraction(0)] * len(orders)
    if any(x in rows for x in wanted):
        script.spend(_PROGRAM_COST)
        costs = [_EACH_FACT + math.log(order.high.lead / order.low.lead) for order in orders]
        cells = [{k: float(column[x]) for k, x in enumerate(rows) if x in column} for column in columns]
        total = [float(wanted.get(x, 0)) for x in rows]
        if not (solved := programs.least(cells, total, costs, [False] * len(cells))):
            return None
        weights = [Fraction(weight).limit_denominator(_MAX_DENOMINATOR) for weight in solved]
    powers = [(order, weight) for order, weight in zip(orders, weights, strict=True) if weight]
    left: dict[Expr, Fraction] = dict(wanted)
    factors: list[Expr] = [num(fraction(term.lead / target.lead))]
    for order, weight in powers:
        factors.append(call("pow", num(fraction(order.high.lead / order.low.lead)), num(weight)))
        left |= {x: left.get(x, Fraction(0)) - weight * power for x, power in _exponents(*order).items()}
    if any(left.get(x) for x in rows):
        return None
    factors += [call("pow", call("Abs", x), num(power)) for x, power in left.items() if power]
    factor = script.context.scalar_if_defined(call("mul", num(1), *factors))
    return None if factor is None else _Bound(term, factor, target, powers)


def _show(script: Script, bound: _Bound) -> None:
    """Multiply the raised orders together, one after another."""
    low, high = ONE, ONE
    for order, power in bound.powers:
        script.have(call("<=", order.low.expr, order.high.expr), lemmas.at_once)
        if power != 1:
            script.theorem("power_monotone", u=order.low, v=order.high, p=num(power))
        less, more = (script.scalar(call("pow", side.expr, num(power))) for side in order)
        if low != ONE or high != ONE:
            script.theorem("product_monotone", u=low, v=high, w=less, z=more)
        low, high = low * less, high * more
    script.have(call("<=", bound.term.expr, (bound.factor * bound.target).expr), simplifying.from_facts_alone)
