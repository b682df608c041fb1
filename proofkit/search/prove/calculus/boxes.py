"""Proofs by cutting a bounded box into parts."""

from __future__ import annotations

from functools import partial
from itertools import islice, product

import flint
from flint import arb, fmpq

from proofkit.language.outcomes import negation
from proofkit.language.tree import Call, Expr, Var, call, children, free_names, minus, num, with_children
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
_MARGIN, _MAX_PROBES = 1e-4, 64
_NODE_COST = 5  # of one enclosure, for each distinct term
_TAYLOR_ENCLOSURES = 5  # what a Taylor model costs, counted in plain enclosures


def by_cover(script: Script) -> None:
    gap, box, context = script.gap, _box(script), denied(script.goal)
    unknowns = set(shapes.unknowns(gap))
    others = [fact for fact in script.related if set(shapes.unknowns(fact)) <= unknowns and not _is_end(fact)]
    polys = [fact for fact in (-gap, *others) if context.signs(fact) <= NONNEGATIVE][:_MAX_CONDITIONS]
    _close(script, box, [poly.expr for poly in polys])


def by_tolerance(script: Script) -> None:
    """For an error that must stay within a constant: cover each side of it as it is written.

    The normal form would expand multiple angles and nested polynomials, whose enclosures are far wider.
    """
    smaller, larger = script.comparison.args[:: 1 if script.comparison.op in ("<", "<=") else -1]
    if not (isinstance(smaller, Call) and smaller.op == "Abs") or free_names(larger):
        raise Stuck
    box, (error,) = _box(script), smaller.args
    if free_names(error) != box.keys() or shapes.terms_of([error], "Abs", "Max", "Min"):
        raise Stuck
    cases = script.apply("cases", on=call(">=", error, num(0)))
    for goal, side in zip(cases, (error, call("neg", error)), strict=True):
        script.settle(goal, partial(_close, box=box, conditions=[_folded(script, minus(side, larger))]))


def by_margin(script: Script) -> None:
    """For sides that stay well apart on a box: cover it with the goal as it is written, kinks and all."""
    if not script.first_time("margin"):
        raise Stuck
    box = _box(script)
    if free_names(script.goal.relation) != box.keys():
        raise Stuck
    gap = _folded(script, script.difference)
    # The ends, the middle and 0 are where two sides tend to touch.
    places = [{low, high, (low + high) / 2, min(max(fmpq(0), low), high)} for low, high in box.values()]
    for place in islice(product(*map(sorted, places)), _MAX_PROBES):
        script.spend(_NODE_COST * shapes.size(gap))
        if not sampling.value(gap, {Var(name): arb(x) for name, x in zip(box, place, strict=True)}) > _MARGIN:
            raise Stuck
    _close(script, box, [call("neg", gap)])


def _folded(script: Script, expr: Expr) -> Expr:
    """With each rational constant worked out once."""
    if not free_names(expr) and (value := script.scalar(expr)).constant is not None:
        return value.expr
    return with_children(expr, (_folded(script, part) for part in children(expr)))


def _box(script: Script) -> enclosure.Box:
    unknowns = shapes.unknowns(script.gap)
    names = [unknown.name for unknown in unknowns if isinstance(unknown, Var)]
    if len(names) < len(unknowns) or not 0 < len(names) <= _MAX_SIDES:
        raise Stuck
    return {name: _side(script, Var(name)) for name in names}


def _close(script: Script, box: enclosure.Box, conditions: list[Expr]) -> None:
    if denied(script.goal).contradictory:  # where no condition need be evident
        script.use("cases", on=negation(script.goal.relation))
        script.close("evident")
        return
    with flint.ctx.workprec(enclosure.PRECISION):
        parts = _cover(script, box, conditions)
    sides = [[name, str(low), str(high)] for name, (low, high) in box.items()]
    script.close("cover", box=sides, conditions=conditions, parts=parts)


def _is_end(fact: Poly) -> bool:
    return len(fact.atoms) == 1 and shapes.linear_in(fact, fact.atoms[0].expr) is not None


def _side(script: Script, unknown: Expr) -> tuple[fmpq, fmpq]:
    lows, highs = lines.ends(script.context, unknown, among=[unknown])
    for fact in (fact for fact in shapes.known(script.context) if script.context.signs(fact) <= NONNEGATIVE):
        line = shapes.linear_in_term(fact, call("Abs", unknown))
        if line and (line[0].constant or 0) < 0 and not free_names(line[1].expr):
            lows, highs = [*lows, call("neg", shapes.root(*line))], [*highs, shapes.root(*line)]
    if not (lows and highs):
        raise Stuck
    return max(_outward(script, end, -1) for end in lows), min(_outward(script, end, 1) for end in highs)


def _outward(script: Script, end: Expr, side: int) -> fmpq:
    exact = script.scalar(end).constant
    if exact is not None:
        return exact
    return fmpq(round(float(sampling.value(end, {})) * _END_GRID) + 2 * side, _END_GRID)


def _cover(script: Script, box: enclosure.Box, exprs: list[Expr]) -> str:
    """The walk that the `cover` rule reads, which halves the sides in turn."""
    names = list(box)
    conditions = [enclosure.Condition(expr, names) for expr in exprs]
    costs = [_NODE_COST * len(set(shapes.outside_binders(expr))) for expr in exprs]
    # What has a kink gets neither slopes nor a Taylor model.
    smooth = any(condition.slopes is not None for condition in conditions)
    enclosures = 1 + smooth * (len(names) + _TAYLOR_ENCLOSURES * (len(names) == 1))
    marks, pending = [], [(box, 0)]
    while pending:
        part, depth = pending.pop()
        centre: Point = {Var(name): arb((low + high) / 2) for name, (low, high) in part.items()}
        # A condition that holds at the centre cannot exclude the part.
        failing = [k for k, expr in enumerate(exprs) if not sampling.value(expr, centre) >= 0]
        script.spend(20 + sum(costs) / 2 + enclosures * sum(costs[k] for k in failing))
        if (excluding := next((k for k in failing if conditions[k].excludes(part)), None)) is not None:
            marks.append(str(excluding))
            continue
        if depth > _MAX_HALVINGS * len(names) or not failing:
            raise Stuck
        side = depth % len(names)
        marks.append(chr(ord("a") + side))
        pending += [(half, depth + 1) for half in reversed(enclosure.halves(part, names[side]))]
    return "".join(marks)
