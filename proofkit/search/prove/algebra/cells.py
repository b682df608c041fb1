"""Coordinates in which a region lies in the positive orthant, and ways to cut it in two.

For 0 < a <= b < 1 the coordinates may be a, b - a and 1 - b. A polynomial whose coefficients in them are
all positive is positive there. Cutting along u >= v puts u + v for u, which only ever helps.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from functools import partial

from flint import fmpq

from proofkit.language.tree import Expr, call, num
from proofkit.search.prove.algebra import lemmas, rings
from proofkit.search.prove.algebra.rings import Fast
from proofkit.search.prove.algebra.systems import MAX_TERMS, Fact, System, is_homogeneous, is_termwise
from proofkit.search.prove.script import Script, Stuck, Tactic
from proofkit.trusted.algebra.polynomial import ONE, ZERO, Poly
from proofkit.trusted.algebra.signs import ANY, NONNEGATIVE, NULL, POSITIVE, Signs

_MAX_EXPANSION = 100_000  # terms that one substitution may produce before they are collected


@dataclass(frozen=True)
class Cell:
    """The first fact is the denied goal. Each variable of the ring stands for one of `values`."""

    facts: tuple[Fact, ...]
    values: tuple[Poly, ...]
    signs: tuple[Signs, ...]

    @property
    def gap(self) -> Fast:
        return -self.facts[0].poly

    def halves(self, script: Script, i: int, j: int) -> tuple[Expr, Cell, Cell]:
        """A comparison of two coordinates, with the cell where it holds and the cell where it fails."""
        if self.signs[i] == POSITIVE != self.signs[j]:
            i, j = j, i  # so that neither half forgets that a coordinate is positive
        question = call(">=", (self.values[i] - self.values[j]).expr, num(0))
        return question, self._above(script, i, j, NONNEGATIVE), self._above(script, j, i, POSITIVE)

    def by_sign(self, script: Script, i: int) -> tuple[Expr, Cell, Cell]:
        """The same for a coordinate that is yet unbounded."""
        x = self.gap.context().gen(i)
        below = self._moved(script, i, -x).with_coordinate(i, -self.values[i], POSITIVE)
        return (
            call(">=", self.values[i].expr, num(0)),
            self.with_coordinate(i, self.values[i], NONNEGATIVE),
            below,
        )

    def _above(self, script: Script, i: int, j: int, found: Signs) -> Cell:
        x = self.gap.context().gens()
        return self._moved(script, i, x[i] + x[j]).with_coordinate(i, self.values[i] - self.values[j], found)

    def _moved(self, script: Script, i: int, value: Fast) -> Cell:
        return self.substituted(script, i, value, value**0, num(1))

    def substituted(self, script: Script, i: int, above: Fast, below: Fast, written: Expr) -> Cell:
        """With a fraction put for one variable. Its denominator is positive, and `written` is its value."""
        facts, width = [], max(len(above), len(below))
        for fact in self.facts:
            degree = max(int(fact.poly.degrees()[i]), 0)
            if (expansion := len(fact.poly) * math.comb(degree + width - 1, degree)) > _MAX_EXPANSION:
                raise Stuck
            script.spend(15 + 6 * degree + expansion / 8)
            poly, count = rings.at_fraction(fact.poly, i, above, below)
            extra = (call("pow", written, num(count)),) if count and below != 1 else ()
            facts.append(Fact(poly, fact.signs, (*fact.factors, *extra)))
        if len(facts[0].poly) > MAX_TERMS:
            raise Stuck
        return replace(self, facts=tuple(facts))

    def with_coordinate(self, i: int, value: Poly, found: Signs) -> Cell:
        values, signs = list(self.values), list(self.signs)
        values[i], signs[i] = value, found
        return replace(self, values=tuple(values), signs=tuple(signs))


@dataclass(frozen=True)
class LinearBound:
    """A fact `slope * x + rest`, or `rest - slope * x`, with a positive slope."""

    fact: Fact
    slope: Fast
    rest: Fast


def chart(script: Script, system: System, facts: list[Fact], apart: Tactic | None = None) -> Cell:
    """Each variable is measured from one bound; or from both, given a tactic to show that they lie apart."""
    ring, count = system.ring, len(system.ring.atoms)
    cell = Cell(tuple(facts), (*ring.values, *[ZERO] * count, ONE), (*[ANY] * 2 * count, POSITIVE))
    pending, pool = list(system.order), [fact for fact in facts[1:] if fact.signs != NULL]
    while pending:
        script.spend(10 * len(pending) * len(pool))
        ends = {i: _bounds(script, system, pool, i) for i in (pending[-1:] if apart else pending)}
        # If upper bounds are ignored, the variables that have none go first, so that no fact is lost.
        i = max(reversed(ends), key=lambda k: (ends[k][0] is not None, ends[k][1] is None))
        (low, high), p, q = ends[i], ring.variables[i], ring.variables[count + i]
        pending.remove(i)
        pool = [fact for fact in pool if i not in rings.used(fact.poly)]
        occurs = i in rings.used(cell.gap)
        room = _room(script, system, low, high, apart if occurs else None) if low and high and apart else None
        pool += [room] if room else []
        if apart and not occurs:
            continue
        if low and high and room:
            above, below = high.rest * p - low.rest * q, low.slope * q + high.slope * p
            cell = cell.substituted(script, i, above, below, room.factors[0])
            cell = cell.with_coordinate(count + i, _shown(script, system, high.fact), high.fact.signs)
        elif low:
            cell = cell.substituted(script, i, p - low.rest, low.slope, ring.expr(low.slope))
        elif high:
            cell = cell.substituted(script, i, high.rest - p, high.slope, ring.expr(high.slope))
        if end := low or high:
            cell = cell.with_coordinate(i, _shown(script, system, end.fact), end.fact.signs)
    return cell


def _shown(script: Script, system: System, fact: Fact) -> Poly:
    """The checker knows the fact as it was stated, which may be with denominators."""
    poly = script.scalar(system.ring.expr(fact.poly))
    if not script.evident(relation := call(">" if fact.signs == POSITIVE else ">=", poly.expr, num(0))):
        script.have(relation, partial(lemmas.by_product, factors=fact.factors))
    return poly


def _bounds(
    script: Script, system: System, pool: list[Fact], i: int
) -> tuple[LinearBound | None, LinearBound | None]:
    found: dict[int, list[LinearBound]] = {1: [], -1: []}
    for fact in (fact for fact in pool if fact.poly.degrees()[i] == 1):
        rest, slope = rings.coefficients(fact.poly, i)
        side = 1 if slope.leading_coefficient() > 0 else -1
        if slope.is_constant() or script.evident(call(">", system.ring.expr(side * slope), num(0))):
            found[side].append(LinearBound(fact, side * slope, rest))

    def merit(bound: LinearBound) -> tuple[bool, bool, int, fmpq]:
        """A bound that cuts into the orthant, is linear, and ties the variable to others; or the tightest."""
        cuts, others = not is_termwise(bound.fact.poly), len(rings.used(bound.fact.poly)) - 1
        tightness = fmpq(0) if others else -(bound.rest / bound.slope).leading_coefficient()
        return cuts, bound.fact.poly.total_degree() == 1, min(others, 1) if cuts else -others, tightness

    low, high = (max(reversed(found[side]), key=merit, default=None) for side in (1, -1))
    return low, high


def _room(
    script: Script, system: System, low: LinearBound, high: LinearBound, tactic: Tactic | None
) -> Fact | None:
    """That the two bounds lie apart."""
    room = low.slope * high.rest + high.slope * low.rest
    written = system.ring.expr(room)
    relation = call(">", written, num(0))
    parts = [[system.ring.expr(a.slope), *b.fact.factors] for a, b in ((low, high), (high, low))]

    def by_adding(inner: Script) -> None:
        inner.close("positive", terms=[[-inner.gap], *parts])

    if POSITIVE in (low.fact.signs, high.fact.signs) and not script.evident(relation):
        script.have(relation, by_adding)
    if tactic and not script.evident(relation) and script.first_time(("room", relation)):
        script.attempt(Script.have, relation, tactic)
    return Fact(room, POSITIVE, (written,)) if script.evident(relation) else None


def with_unit(script: Script, cell: Cell, unit: fmpq) -> Cell:
    """With a constant as the last coordinate, which makes every fact homogeneous and can be compared."""
    if all(is_homogeneous(fact.poly) for fact in cell.facts):
        return cell
    one, facts = cell.gap.context().gens()[-1] / unit, []
    for fact in cell.facts:
        script.spend(20 + 6 * len(fact.poly))
        parts = rings.by_total_degree(fact.poly)
        total = sum((part * one ** (max(parts) - degree) for degree, part in parts.items()), 0 * one)
        facts.append(fact._replace(poly=total))
    return replace(cell, facts=tuple(facts)).with_coordinate(
        len(cell.values) - 1, Poly.number(unit), POSITIVE
    )
