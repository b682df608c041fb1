"""Proofs by cutting a bounded box into parts."""

from __future__ import annotations

import flint
from flint import arb, fmpq

from proofkit.language.tree import Expr, Var
from proofkit.search.prove import sampling, shapes
from proofkit.search.prove.calculus import lines
from proofkit.search.prove.sampling import Point
from proofkit.search.prove.script import Script, Stuck
from proofkit.trusted import enclosure
from proofkit.trusted.algebra.polynomial import Poly
from proofkit.trusted.algebra.signs import NONNEGATIVE
from proofkit.trusted.proof import denied

_MAX_SIDES = 4
_MAX_CONDITIONS = 10  # the `cover` rule names each by one digit
_MAX_HALVINGS = 45  # of each side
_END_GRID = 10**5  # an irrational end is moved outward to a multiple of its reciprocal


def by_cover(script: Script) -> None:
    gap = script.gap
    unknowns = shapes.unknowns(gap)
    names = [unknown.name for unknown in unknowns if isinstance(unknown, Var)]
    if len(names) < len(unknowns) or not 0 < len(names) <= _MAX_SIDES:
        raise Stuck
    box = {name: _side(script, Var(name)) for name in names}
    context = denied(script.goal)
    others = [
        fact for fact in script.related if set(shapes.unknowns(fact)) <= set(unknowns) and not _is_end(fact)
    ]
    polys = [fact for fact in (-gap, *others) if context.signs(fact) <= NONNEGATIVE][:_MAX_CONDITIONS]
    with flint.ctx.workprec(enclosure.PRECISION):
        parts = _cover(script, box, polys)
    sides = [[name, str(low), str(high)] for name, (low, high) in box.items()]
    script.close("cover", box=sides, conditions=polys, parts=parts)


def _is_end(fact: Poly) -> bool:
    return len(fact.atoms) == 1 and shapes.linear_in(fact, fact.atoms[0].expr) is not None


def _side(script: Script, unknown: Expr) -> tuple[fmpq, fmpq]:
    lows, highs = lines.ends(script.context, unknown, among=[unknown])
    if not (lows and highs):
        raise Stuck
    return max(_outward(script, end, -1) for end in lows), min(_outward(script, end, 1) for end in highs)


def _outward(script: Script, end: Expr, side: int) -> fmpq:
    exact = script.scalar(end).constant
    if exact is not None:
        return exact
    return fmpq(round(float(sampling.value(end, {})) * _END_GRID) + 2 * side, _END_GRID)


def _cover(script: Script, box: enclosure.Box, polys: list[Poly]) -> str:
    """The walk that the `cover` rule reads, which halves the sides in turn."""
    names = list(box)
    conditions = [enclosure.Condition(poly.expr, names) for poly in polys]
    cost = 20 + 22 * sum(len(poly.terms) for poly in polys) * (1 + len(names))
    marks, pending = [], [(box, 0)]
    while pending:
        script.spend(cost)
        part, depth = pending.pop()
        excluding = next((k for k, condition in enumerate(conditions) if condition.excludes(part)), None)
        if excluding is not None:
            marks.append(str(excluding))
            continue
        centre: Point = {Var(name): arb((low + high) / 2) for name, (low, high) in part.items()}
        if depth > _MAX_HALVINGS * len(names) or all(sampling.at(poly, centre) >= 0 for poly in polys):
            raise Stuck
        side = depth % len(names)
        marks.append(chr(ord("a") + side))
        pending += [(half, depth + 1) for half in reversed(enclosure.halves(part, names[side]))]
    return "".join(marks)
