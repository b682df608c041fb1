"""By how much a relation holds or fails, in floats."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from proofkit.language.domains import Numbers
from proofkit.language.operators import COMPARISONS
from proofkit.language.outcomes import at_outcome
from proofkit.language.tree import Bind, Call, Expr, Num, num
from proofkit.numerics.floats.arrays import Matrix, Unsupported, rows, squeezed
from proofkit.numerics.floats.evaluator import FloatEvaluator
from proofkit.trusted.interpretation.gaussian_vectors import Vectors
from proofkit.trusted.interpretation.traversal import laws_in
from proofkit.trusted.interpretation.values import Normal, Table, Values

_GRID = np.concatenate([np.logspace(-9, -2, 8), np.linspace(0.02, 0.98, 49), 1 - np.logspace(-2, -9, 8)])


def margin(at: FloatEvaluator, relation: Expr, values: dict[str, Any], floor: Any = 0.0) -> Any:
    """In [-1, 1], and positive where the relation holds with room. An equality is at best 0."""
    if isinstance(relation, Bind) and relation.op == "All":
        nodes = _instances(at, relation.args[0], values)
        inner = {**values, relation.names[0]: nodes}
        size = len(rows(nodes))
        found = at.under(size, lambda: margin(at, relation.body, inner, floor), values) + at.lead(
            np.zeros(size)
        )
        return (
            np.fmin.reduce(found, axis=0)
            if isinstance(nodes, Matrix)
            else np.where(np.isnan(nodes) | np.isnan(found), 1.0, found).min(axis=0)
        )
    if not isinstance(relation, Call):
        raise Unsupported
    op, args = relation.op, relation.args
    if op == "surely":
        return _at_worst_outcome(at, args[0], values, floor)
    if op == "independent":
        return np.float64(1)
    if op == "not":
        return -margin(at, args[0], values, floor)
    if op in ("and", "or"):
        return reduce(
            np.minimum if op == "and" else np.fmax, (margin(at, part, values, floor) for part in args)
        )
    if op not in COMPARISONS:
        raise Unsupported
    left, right = (at.value(side, values) for side in args)
    at.work += 20
    if isinstance(left, Matrix) or isinstance(right, Matrix):
        left, right = rows(left), rows(right)
        if left.shape[-2:] != right.shape[-2:] and num(0) not in args:
            raise Unsupported
        difference = np.abs(left - right).max(axis=(-2, -1))
        scale = (np.abs(left) + np.abs(right)).max(axis=(-2, -1)) + (num(0) in args)
    else:
        difference, scale = right - left, np.abs(left) + np.abs(right)
        if any(isinstance(side, Num) and not side.value for side in args):
            scale = scale + sum(_magnitude(at, side, values) for side in args)

    # Below this scale, underflow has already eaten the digits.
    relative = np.where((scale < 1e-280) & (scale > 0), np.nan, difference / (scale + floor + 1e-300))
    return {"==": -np.abs(relative), "!=": np.abs(relative)}.get(op, relative if "<" in op else -relative)


def is_strict(relation: Expr) -> bool:
    if isinstance(relation, Call) and relation.op in ("and", "or"):
        return all(map(is_strict, relation.args))
    return isinstance(relation, Call) and relation.op in ("<", ">", "!=")


def _magnitude(at: FloatEvaluator, expr: Expr, values: dict[str, Any]) -> Any:
    """The size of the terms that may cancel in a side that is compared with zero."""
    if isinstance(expr, Call) and expr.op in ("add", "neg", "lmin", "lmax"):
        return sum(np.abs(rows(at.value(part, values))).max(axis=(-2, -1)) for part in expr.args)
    return 0.0 if isinstance(expr, Num) else 1.0


def _instances(at: FloatEvaluator, domain: Any, values: dict[str, Any]) -> Any:
    """Sample values for the variable of an `All`, along a new axis; NaN fills unused places."""
    if domain.op == "vector":
        size = int(np.max(at.whole_value(domain.args[0], values)))
        samples = (
            np.random.default_rng(0).standard_normal((96, size, 1)) * np.logspace(-2, 2, 96)[:, None, None]
        )
        return squeezed(samples.reshape(96, *(1,) * at.axes, size, 1))
    if not isinstance(domain, Numbers):
        raise Unsupported
    span = domain.span
    low, high = (at.whole_value(end, values) for end in span.args)
    below, above = np.all(np.isinf(low)), np.all(np.isinf(high))
    if domain.op == "int":
        steps = at.lead(np.concatenate([np.arange(41.0), [50, 70, 100, 300, 1000]]))
        nodes = (steps - 20 if above else np.floor(high) - steps) if below else np.ceil(low) + steps
    else:
        share = at.lead(np.concatenate([[0.0], _GRID, [1.0]]))
        if below and above:
            nodes = np.tan(np.pi * (share - 0.5))
        else:
            far = share / (1 - share)
            nodes = high - far if below else low + far if above else low + (high - low) * share
    inside = (nodes >= low if span.op[0] == "[" else nodes > low) & (
        nodes <= high if span.op[1] == "]" else nodes < high
    )
    return np.where(inside & (np.abs(nodes) < 1e15), nodes, np.nan)


def _at_worst_outcome(at: FloatEvaluator, event: Expr, values: dict[str, Any], floor: Any) -> Any:
    laws = laws_in(values, event)
    normals = {name: law for name, law in laws.items() if isinstance(law, Normal)}
    tables = {name: law for name, law in laws.items() if isinstance(law, Table)}
    if {law.source for law in normals.values()} & {law.source for law in tables.values()}:
        raise Unsupported

    def worst(drawn: Values, weights: Any, inner: Callable[[Values], Any]) -> Any:
        return (at.under(len(weights), lambda: inner(drawn), values) + 0 * weights).min(axis=0)

    def over_normals(drawn: Values) -> Any:
        if not normals:
            return margin(at, event, drawn, floor)
        plain = at_outcome(event, {name: f"{name}#" for name in normals})
        placed, weights, _ = at.samples(
            Vectors(at, {f"{name}#": law for name, law in normals.items()}, drawn)
        )
        return worst(placed, weights, lambda point: margin(at, plain, point, floor))

    return worst(*at.outcomes(tables, values), over_normals)
