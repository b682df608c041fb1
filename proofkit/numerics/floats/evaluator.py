"""Float evaluation of the claim language at many points at once. Fast, and never believed.

A number is an array over the points. Each binder puts one more axis in front, and sums it away.
What is undefined comes out as NaN.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any

import numpy as np

from proofkit.language.calculus import NoDerivative, carried_out, rough_places
from proofkit.language.errors import Unhandled
from proofkit.language.outcomes import indicator
from proofkit.language.text import finite_range, restricted
from proofkit.language.tree import ZERO, Bind, Call, Expr, call, free_names
from proofkit.numerics.floats import rules
from proofkit.numerics.floats.arrays import (
    MATRIX_OPS,
    Matrix,
    Unsupported,
    apply_matrix,
    gather,
    rows,
    squeezed,
)
from proofkit.numerics.floats.functions import FUNCTIONS
from proofkit.trusted.interpretation.dependence import degree
from proofkit.trusted.interpretation.gaussian_vectors import Vectors
from proofkit.trusted.interpretation.traversal import Structures, sources
from proofkit.trusted.interpretation.values import Listed, Normal, Table, Values

MAX_SIZE = 3_000_000
_MAX_DRAWS, _MAX_OUTCOMES = 15, 20_000
_COST = {**dict.fromkeys(("add", "mul", "neg", "div", "Abs", "relu"), 0.002), "binomial": 0.1}
_EXACT = ("neg", "Abs", "relu", "step", "sign", "floor", "Max", "Min", "pi", "E", "oo", "dim")
_WHOLE_FROM = {
    "floor": 0,
    "binomial": 0,
    "eye": 0,
    "ones": 0,
    "pow": 1,
    "matpow": 1,
}  # arguments that jitter would spoil
_DECOMPOSED = ("lmin", "lmax", "smin", "opnorm", "inv", "det")
_REACH = 26  # standard deviations; beyond it the density's square underflows


@lru_cache(maxsize=256)
def _slope(expr: Bind) -> Expr | None:
    try:
        slope, bodies, _ = carried_out(expr)
    except NoDerivative:
        return None
    return call("add", slope, call("mul", ZERO, *bodies))  # which is NaN where they are undefined


@lru_cache(maxsize=256)
def _kinks(body: Expr, name: str) -> tuple[Expr, ...]:
    """The affine ones first, since only their places are found exactly."""
    places = (gap for gap in rough_places(body, name) if name in free_names(gap))
    return tuple(sorted(places, key=lambda gap: degree(gap, {name}, {}) > 1))[:4]


class FloatEvaluator(Structures):
    """With `jitter`, each result moves by a rounding error and each grid shifts, which shows the noise."""

    operations = frozenset((*FUNCTIONS, *MATRIX_OPS))

    def __init__(self, jitter: np.random.Generator | None = None, axes: int = 1) -> None:
        self.jitter, self.axes = jitter, axes
        self.work = 0.0  # nominal microseconds
        self.largest = 1  # the most numbers in one array
        self.sampled = False  # whether some mean over Gaussian vectors had no formula

    def refusal(self, reason: str) -> Exception:
        return Unsupported(reason)

    def number(self, value: Fraction) -> Any:
        return np.float64((math.inf if value > 0 else -math.inf) if abs(value) > 1e308 else value)

    def is_number(self, value: Any) -> bool:
        return not isinstance(value, Matrix)

    def whole_value(self, expr: Expr, values: Values) -> Any:
        jitter, self.jitter = self.jitter, None
        try:
            return self.value(expr, values)
        finally:
            self.jitter = jitter

    def operation(self, expr: Any, values: Values) -> Any:
        if self.jitter is None or (first := _WHOLE_FROM.get(expr.op)) is None:
            return super().operation(expr, values)
        args = (
            (self.value if k < first else self.whole_value)(arg, values) for k, arg in enumerate(expr.args)
        )
        return self.apply(expr.op, *args)

    def operate(self, op: str, *args: Any) -> Any:
        if op in FUNCTIONS and not any(isinstance(arg, Matrix) for arg in args):
            result = data = FUNCTIONS[op](*args)
            self.work += 3 + len(args) + data.size * _COST.get(op, 0.012) * len(args)
        elif op in (*MATRIX_OPS, "add", "mul", "div", "neg"):
            result = apply_matrix(op, args)
            data = rows(result)
            self.work += 25 + rows(args[0]).size * (0.5 if op in _DECOMPOSED else 0.03)
        else:
            return Matrix(self.apply(op, *map(rows, args)))
        self.largest = max(self.largest, data.size)
        if self.jitter is None or op in _EXACT:
            return result
        self.work += 8 + 0.008 * data.size
        noise = 1 + 4e-15 * (self.jitter.random(data.shape) - 0.5)
        return squeezed(data * noise) if data is not result else data * noise

    def positive(self, value: Any, otherwise: str) -> Any:
        return np.where(value > 0, value, np.nan)

    def matrix(self, entries: Sequence[Sequence[Any]]) -> Any:
        flat = np.stack(np.broadcast_arrays(*(entry for row in entries for entry in row)), axis=-1)
        self.work += 10 + 2 * flat.shape[-1]
        self.largest = max(self.largest, flat.size)
        return squeezed(flat.reshape(*flat.shape[:-1], len(entries), -1))

    def coordinates(self, vector: Any, size: int) -> Sequence[Any]:
        if (data := rows(vector)).shape[-2:] != (size, 1):
            raise Unsupported
        return [data[..., k, 0] for k in range(size)]

    def from_first(self, first: int, index: Any) -> Any:
        self.work += 25
        return np.where(index >= first, index, np.nan)

    def item(self, sequence: Listed, index: Any) -> Any:
        table = sum(rows(item).size for item in sequence.items) if np.ndim(index) else 0
        self.work += 25 + 0.01 * (np.size(index) + table)
        return gather(sequence.items, index - sequence.first)

    def entry(self, array: Any, *indices: Any) -> Any:
        self.work += 25
        data = rows(array)
        height, width = data.shape[-2:]
        if len(indices) == 1 and width > 1:
            raise Unsupported
        row, column = (*indices, 1.0)[:2]
        column = np.where((column >= 1) & (column <= width), column, np.nan)[()]
        flat = np.moveaxis(data.reshape(*data.shape[:-2], height * width), -1, 0)
        return gather(list(flat), (row - 1) * width + column - 1)

    def lead(self, nodes: Any) -> Any:
        """A list of numbers as a new axis in front."""
        return np.reshape(nodes, (-1,) + (1,) * self.axes)

    def under(self, size: int, inner: Callable[[], Any], values: Values) -> Any:
        """Evaluate with one more axis in use."""
        widest = max((x.size for x in values.values() if isinstance(x, np.ndarray)), default=1)
        if size * widest > MAX_SIZE:
            raise Unsupported
        self.largest = max(self.largest, size * widest)
        self.work += 15 + 0.004 * size * widest
        self.axes += 1
        try:
            return inner()
        finally:
            self.axes -= 1

    def _total(self, f: Callable[[Any], Any], nodes: Any, weights: Any, values: Values) -> Any:
        terms = self.under(len(nodes), lambda: f(nodes), values)
        if isinstance(terms, Matrix):
            weights = weights[..., None, None]
            return squeezed(np.where(weights == 0, 0.0, terms.data * weights).sum(axis=0))
        return np.where(weights == 0, 0.0, terms * weights).sum(axis=0)

    def _shift(self) -> float:
        return 0.0 if self.jitter is None else self.jitter.random()

    def _arguments(self, binder: Bind, values: Values) -> list[Any]:
        evaluate = self.whole_value if binder.op in ("Sum", "Product") else self.value
        return [_number(evaluate(arg, values)) for arg in binder.args]

    def slope(self, expr: Bind, values: Values) -> Any:
        if (formula := _slope(expr)) is not None:
            return self.value(formula, values)
        f, (point,) = self.body(expr, values), self._arguments(expr, values)
        return rules.slope(lambda x: _number(f(x)), point, self._shift())

    def limit(self, expr: Bind, values: Values) -> Any:
        f, (point,) = self.body(expr, values), self._arguments(expr, values)
        return rules.limit(lambda x: _number(f(x)), point, self._shift())

    def integral(self, expr: Bind, values: Values) -> Any:
        (name,), (low, high) = expr.names, self._arguments(expr, values)
        roots = self._roots(expr.body, name, lambda x: {**values, name: x})
        return self._integral(self.body(expr, values), low, high, roots, values)

    def normal(self, expr: Bind, values: Values) -> Any:
        (name,), (mean, variance) = expr.names, self._arguments(expr, values)
        return self._normal(expr.body, name, lambda x: {**values, name: mean + np.sqrt(variance) * x})

    def normal_pair(self, expr: Bind, values: Values) -> Any:
        name, (a, b, c) = expr.names[0], self._arguments(expr, values)
        slope = np.where(a > 0, c / np.sqrt(a), np.where(c == 0, 0.0, np.nan))
        spare = np.sqrt(np.where(np.abs(b - slope**2) < 1e-14 * b, 0.0, b - slope**2))

        def pair(x: Any, y: Any) -> Values:
            return {**values, name: np.sqrt(a) * x, expr.names[1]: slope * x + spare * y}

        def inner(x: Any) -> Any:
            return self._normal(expr.body, expr.names[1], lambda y: pair(x, y))

        roots = [r for n in expr.names for r in self._roots(expr.body, n, lambda x: pair(x, 0.0))]
        return self._gaussian(inner, roots, values)

    def _roots(self, body: Expr, name: str, at: Callable[[Any], Values]) -> list[Any]:
        """Where each kink lies if it is affine. Splitting a range anywhere else does no harm."""
        roots = []
        for gap in _kinks(body, name):
            if free_names(gap) <= at(0.0).keys():
                first, second = (_number(self.whole_value(gap, at(np.float64(x)))) for x in (0, 1))
                roots.append(np.nan_to_num(first / (first - second), posinf=0, neginf=0))
        return roots

    def _normal(self, body: Expr, name: str, at: Callable[[Any], Values]) -> Any:
        return self._gaussian(
            lambda x: self.value(body, at(x)), self._roots(body, name, at), at(np.float64(0))
        )

    def _gaussian(self, f: Callable[[Any], Any], roots: list[Any], values: Values) -> Any:
        def weighted(x: Any) -> Any:
            return _each(
                f(x), lambda terms, z: np.where(np.abs(z) < _REACH, terms * FUNCTIONS["phi"](z), 0.0), x
            )

        # Past a far kink the mass is still near 0, so the range is cut there too.
        far = any(np.any(np.abs(root) > 4) for root in roots)
        cuts = [*(np.clip(root, 1 - _REACH, _REACH - 1) for root in roots), *[0.0] * far]
        return self._integral(weighted, -np.inf, np.inf, cuts, values)

    def _integral(
        self, f: Callable[[Any], Any], low: Any, high: Any, roots: list[Any], values: Values
    ) -> Any:
        parts = []
        for nodes, weights, outer in rules.pieces(low, high, roots, self._shift(), self.lead):

            def bounded(x: Any, outer: Any = outer) -> Any:
                return _each(f(x), lambda terms, far: np.where(far & ~np.isfinite(terms), 0.0, terms), outer)

            self.work += 60
            parts.append(self._total(bounded, nodes, weights, values))
        return squeezed(reduce(np.add, map(rows, parts), np.zeros((1, 1))))

    def series(self, expr: Bind, values: Values) -> Any:
        op, f, (low, high) = expr.op, self.body(expr, values), self._arguments(expr, values)
        if np.any(np.isinf(low)):
            raise Unsupported
        if np.any(np.isinf(high)):
            term = (lambda k: _number(f(k))) if op == "Sum" else lambda k: np.log(_number(f(k)))
            steps, weights, nodes, rest = rules.endless(self._shift(), self.lead)
            early = self._total(
                lambda k: rules.overflow_to_zero(term(k), steps), low + steps, weights, values
            )
            late = self._total(lambda k: rules.overflow_to_zero(term(k), nodes), low + nodes, rest, values)
            return early + late if op == "Sum" else np.exp(early + late)
        count = np.max(np.nan_to_num(high - low)) + 1
        if count > MAX_SIZE:
            raise Unsupported
        nodes = low + self.lead(np.arange(max(count, 1)))
        if op == "Sum":
            return self._total(f, nodes, 1.0 * (nodes <= high), values)
        return np.where(nodes <= high, _number(self.under(len(nodes), lambda: f(nodes), values)), 1.0).prod(
            axis=0
        )

    def _truth(self, relation: Expr, values: Values) -> Any:
        """1 or 0, as a weight."""
        try:
            return _number(self.whole_value(indicator(relation), values))
        except Unhandled:
            raise Unsupported from None

    def choice(self, expr: Call, values: Values) -> Any:
        met, first, second = (
            self._truth(expr.args[0], values),
            *(self.value(x, values) for x in expr.args[1:]),
        )
        self.work += 15
        chosen = np.where(rows(met) == 1, rows(first), np.where(rows(met) == 0, rows(second), np.nan))
        return squeezed(chosen)

    def extreme(self, expr: Bind, values: Values) -> Any:
        (plain, where), side = restricted(expr), 1 if expr.op == "Sup" else -1
        if not (ends := finite_range(plain)):
            raise Unsupported
        low, high = (_number(self.whole_value(end, values)) for end in ends)
        if not (count := np.max(np.nan_to_num(high - low)) + 1) <= MAX_SIZE:
            raise Unsupported
        nodes = np.ceil(low) + self.lead(np.arange(max(count, 1)))

        def heights() -> Any:
            inner = {**values, plain.names[0]: nodes}
            kept = (nodes <= high) * (1 if where is None else self._truth(where, inner))
            return np.where(kept == 0, -np.inf, side * _number(self.value(plain.body, inner)) * kept)

        found = self.under(len(nodes), heights, values).max(axis=0)
        return side * np.where(np.isneginf(found), np.nan, found)

    def outcomes(self, tables: Mapping[str, Table], values: Values) -> tuple[Values, Any]:
        """Every joint outcome of the tables along a new axis, with the probabilities."""
        draws = [
            (source, law) for source, (law, count) in sources(tables.values()).items() for _ in range(count)
        ]
        counts = [len(probabilities) for _, probabilities in draws]
        if len(counts) > _MAX_DRAWS or math.prod(counts) > _MAX_OUTCOMES:
            raise Unsupported
        positions: dict[str, list[Any]] = {}
        weights = self.lead([1.0])
        for (source, probabilities), axis in zip(
            draws, np.indices(counts).reshape(len(counts), math.prod(counts)), strict=True
        ):
            positions.setdefault(source, []).append(self.lead(axis))
            weights = weights * gather(probabilities, self.lead(axis))
            self.work += 35 + 0.05 * weights.size
        return values | self.drawn(tables, positions), weights

    def average(
        self, body: Expr, tables: Mapping[str, Table], values: Values, at: Callable[[Values], Any]
    ) -> Any:
        drawn, weights = self.outcomes(tables, values)
        return self._total(lambda _: at(drawn), weights, weights, values)

    def samples(self, vectors: Vectors) -> tuple[Values, Any, Any]:
        """The vectors at sample points along a new axis, the weights, and which points lie farthest out."""
        points, weights, outermost = rules.gaussian_samples(vectors.size, self.jitter)
        self.work += 0.05 * points.size
        self.sampled = True
        return vectors.placed([*map(self.lead, points.T)]), self.lead(weights), self.lead(outermost)

    def over_normals(self, body: Expr, normals: Mapping[str, Normal], values: Values) -> Any:
        vectors = Vectors(self, normals, values)
        if (found := vectors.by_formula(body)) is not None:
            return found
        if isinstance(body, Call) and body.op in ("add", "neg"):
            return self.apply(body.op, *(self.over_normals(part, normals, values) for part in body.args))
        placed, weights, outermost = self.samples(vectors)
        terms = self.under(len(weights), lambda: self.value(body, placed), values)
        if isinstance(terms, Matrix) or degree(body, normals, values) < math.inf:
            return self._total(lambda _: terms, weights, weights, values)
        # If the farthest points carry the mean, then it lies beyond them, if it exists at all.
        mass = np.abs(terms) * weights
        reached = (mass * outermost).sum(axis=0) <= 1e-3 * mass.sum(axis=0)
        return np.where(reached, (terms * weights).sum(axis=0), np.nan)


def _each(value: Any, change: Callable[[Any, Any], Any], by: Any) -> Any:
    """Change a number, or each entry of a matrix, with the help of one number for each point."""
    return Matrix(change(value.data, rows(by))) if isinstance(value, Matrix) else change(_number(value), by)


def _number(value: Any) -> Any:
    if not isinstance(value, np.ndarray | np.floating | float):
        raise Unsupported
    return value
