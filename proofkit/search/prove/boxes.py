"""The range of an unknown, and proofs by cutting a bounded box into parts."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction

import flint
from flint import arb, fmpq

from proofkit.language.tree import INFINITY, MINUS_INFINITY, Expr, Var
from proofkit.search.prove import sampling, shapes
from proofkit.search.prove.script import Script, Stuck
from proofkit.trusted import enclosure
from proofkit.trusted.algebra.signs import NEGATIVE, NONNEGATIVE, POSITIVE
from proofkit.trusted.proof import denied

_MAX_HALVINGS = 45


def span(
    script: Script, unknown: Expr, points: Sequence[sampling.Point], among: Sequence[Expr]
) -> tuple[Expr, Expr]:
    """The tightest ends, going by the points, that facts give which only involve `among`."""
    context = script.context
    ends: dict[int, list[Expr]] = {1: [], -1: []}
    for fact in shapes.known(context):
        line = shapes.linear_in(fact, unknown) if set(shapes.unknowns(fact)) <= set(among) else None
        if line and context.signs(fact) <= NONNEGATIVE and context.signs(line[0]) in (POSITIVE, NEGATIVE):
            ends[1 if context.signs(line[0]) == POSITIVE else -1].append(shapes.root(*line))

    def tightest(side: int, default: Expr) -> Expr:
        def closeness(end: Expr) -> float:
            gaps = (float(sampling.value(end, point) - point[unknown]) * side for point in points)
            return sum(math.atan(gap) for gap in gaps) if points else side * float(sampling.value(end, {}))

        return max(ends[side], key=closeness, default=default)

    return tightest(1, MINUS_INFINITY), tightest(-1, INFINITY)


def _constant_span(script: Script, unknown: Expr) -> tuple[fmpq, fmpq]:
    ends: dict[bool, list[fmpq]] = {True: [], False: []}
    for fact in shapes.known(script.context):
        line = shapes.linear_in(fact, unknown) if shapes.unknowns(fact) == [unknown] else None
        if line and script.context.signs(fact) <= NONNEGATIVE:
            lower, end = sampling.at(line[0], {}) > 0, script.scalar(shapes.root(*line))
            outward = math.floor if lower else math.ceil
            ends[lower].append(
                end.offset
                if end.constant is not None
                else fmpq(outward(float(sampling.at(end, {})) * 1e5) + (-1 if lower else 1), 10**5)
            )
    if not (ends[True] and ends[False]):
        raise Stuck
    return max(ends[True]), min(ends[False])


def by_cover(script: Script) -> None:
    gap = script.gap
    unknowns = shapes.unknowns(gap)
    names = [unknown.name for unknown in unknowns if isinstance(unknown, Var)]
    if len(names) < len(unknowns) or not 0 < len(names) <= 4:
        raise Stuck
    box = {name: _constant_span(script, Var(name)) for name in names}
    context = denied(script.goal)
    others = (fact for fact in shapes.known(script.context) if set(shapes.unknowns(fact)) <= set(unknowns))
    plain = lambda fact: len(fact.atoms) == 1 and shapes.linear_in(fact, fact.atoms[0].expr) is not None
    polys = [
        fact for fact in (-gap, *(f for f in others if not plain(f))) if context.signs(fact) <= NONNEGATIVE
    ][:10]
    conditions = [enclosure.Condition(poly.expr, names) for poly in polys]
    cost = 20 + 22 * sum(len(poly.terms) for poly in polys) * (1 + len(names))
    marks: list[str] = []
    pending: list[tuple[enclosure.Box, int]] = [(box, 0)]
    with flint.ctx.workprec(enclosure.PRECISION):
        while pending:
            script.spend(cost)
            part, depth = pending.pop()
            excluding = next((k for k, condition in enumerate(conditions) if condition.excludes(part)), None)
            if excluding is not None:
                marks.append(str(excluding))
                continue
            centre: sampling.Point = {Var(name): arb((low + high) / 2) for name, (low, high) in part.items()}
            if depth > _MAX_HALVINGS * len(names) or all(sampling.at(poly, centre) >= 0 for poly in polys):
                raise Stuck
            marks.append(chr(ord("a") + depth % len(names)))
            pending += [
                (half, depth + 1) for half in reversed(enclosure.halves(part, names[depth % len(names)]))
            ]
    sides = [[name, str(low), str(high)] for name, (low, high) in box.items()]
    script.close("cover", box=sides, conditions=polys, parts="".join(marks))


def simple_between(low: float, high: float) -> Fraction:
    """A rational with a small denominator in the middle half of an interval."""
    middle, tolerance = (low + high) / 2, (high - low) / 4
    near = (Fraction(round(middle * 2**k), 2**k) for k in range(200))
    return next((point for point in near if abs(point - middle) <= tolerance), Fraction(middle))
