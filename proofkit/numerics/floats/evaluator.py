"""Float evaluation of the claim language at many points at once. Fast, and never believed.

A number is an array over the points. Each binder puts one more axis in front, and sums it away.
What is undefined comes out as NaN.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from typing import Any

import numpy as np

from proofkit.language.calculus import NoDerivative, derivative
from proofkit.language.tree import (
    STATISTICS,
    Bind,
    Call,
    Expr,
    Num,
    Var,
    call,
    free_names,
    names_outside_laws,
    num,
    walk,
)
from proofkit.numerics.floats import rules
from proofkit.numerics.floats.arrays import Matrix, Spline, Unsupported, apply_matrix, gather, rows, squeezed

Values = Mapping[str, Any]
MAX_SIZE = 3_000_000
_KINKED = ("Abs", "relu", "step", "sign", "Max", "Min")
_CONSTANTS = {"pi": math.pi, "E": math.e, "oo": math.inf}


def _special(name: str) -> Callable[..., Any]:
    def function(*args: Any) -> Any:
        from scipy import special

        return getattr(special, name)(*args)

    return function


FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in ("exp", "sqrt", "floor", "sign", "sin", "cos", "tan", "log")},
    **{name: getattr(np, name) for name in ("asin", "acos", "atan", "sinh", "cosh", "tanh")},
    **{name: _special(name) for name in ("erf", "erfc", "gamma")},
    "add": lambda *terms: reduce(np.add, terms),
    "mul": lambda *factors: reduce(np.multiply, factors),
    "Max": lambda *parts: reduce(np.maximum, parts),
    "Min": lambda *parts: reduce(np.minimum, parts),
    "neg": np.negative,
    "div": np.divide,
    "pow": np.power,
    "Abs": np.abs,
    "relu": lambda x: np.maximum(x, 0.0),
    "step": lambda x: np.heaviside(x, 0.0),
    "Phi": _special("ndtr"),
    "phi": lambda x: np.exp(-0.5 * x * x) / math.sqrt(2 * math.pi),
    "factorial": lambda x: _special("gamma")(x + 1),
    "binomial": _special("binom"),
}
_COST = {**dict.fromkeys(("add", "mul", "neg", "div", "Abs", "relu"), 0.002), "binomial": 0.1}
_EXACT = ("neg", "Abs", "relu", "step", "sign", "floor", "Max", "Min")


@dataclass(frozen=True)
class Entries:
    first: int
    items: Sequence[Any]


@dataclass(frozen=True)
class Formula:
    first: int
    entry: Expr  # in `t` and the parameters
    parameters: Values


@dataclass(frozen=True)
class Law:
    values: Sequence[Any]
    probabilities: Sequence[Any]
    copies: int = 0
    gaussian: int = 0  # the size of a standard Gaussian vector, which has no table


@dataclass(frozen=True)
class Drawn:
    law: Law
    value: Any


@dataclass(frozen=True)
class Separable:
    constant: Any
    splines: Sequence[Spline]


@lru_cache(maxsize=256)
def _slope(expr: Bind) -> Expr | None:
    try:
        return derivative(expr.body, expr.names[0])
    except NoDerivative:
        return None


@lru_cache(maxsize=256)
def _kinks(body: Expr, name: str) -> tuple[Expr, ...]:
    found = [node for node in walk(body) if isinstance(node, Call) and node.op in _KINKED]
    gaps = [call("add", n.args[0], call("neg", n.args[1])) if n.args[1:] else n.args[0] for n in found]
    return tuple(dict.fromkeys(gap for gap in gaps if name in free_names(gap)))[:4]


class Floats:
    """With `jitter`, each result moves by a rounding error and each grid shifts, which shows the noise."""

    def __init__(self, jitter: np.random.Generator | None = None, axes: int = 1) -> None:
        self.jitter, self.axes = jitter, axes
        self.work = 0.0  # nominal microseconds
        self.largest = 1  # the most numbers in one array

    def value(self, expr: Expr, values: Values) -> Any:
        if isinstance(expr, Var):
            found = values[expr.name]
            if isinstance(found, Law):
                raise Unsupported
            return found.value if isinstance(found, Drawn) else found
        if isinstance(expr, Num):
            huge = abs(expr.value) > 1e308
            return np.float64((math.inf if expr.value > 0 else -math.inf) if huge else expr.value)
        if isinstance(expr, Bind):
            return self._binder(expr, values)
        op, args = expr.op, expr.args
        if not args:
            return np.float64(_CONSTANTS[op])
        if op in STATISTICS:
            return self._statistic(op, args[0], values)
        if op in ("index", "pow"):
            first, rest = self.value(args[0], values), [self.plain(arg, values) for arg in args[1:]]
            return self._entry(first, *rest) if op == "index" else self.apply(op, first, *rest)
        if op in ("apply", "grad"):
            return self._member(op, self.value(args[0], values), self.value(args[1], values))
        evaluate = self.plain if op in ("floor", "binomial", "eye") else self.value
        return self.apply(op, *(evaluate(arg, values) for arg in args))

    def plain(self, expr: Expr, values: Values) -> Any:
        """The value without jitter, for a place where an integer must stay one."""
        jitter, self.jitter = self.jitter, None
        try:
            return self.value(expr, values)
        finally:
            self.jitter = jitter

    def apply(self, op: str, *args: Any) -> Any:
        if op in FUNCTIONS and not any(isinstance(arg, Matrix) for arg in args):
            result = data = FUNCTIONS[op](*args)
            self.work += 3 + len(args) + data.size * _COST.get(op, 0.012) * len(args)
        else:
            result = apply_matrix(op, args)
            data, slow = rows(result), op in ("lmin", "lmax", "smin", "smax", "opnorm", "inv", "det")
            self.work += 25 + rows(args[0]).size * (0.5 if slow else 0.03)
        self.largest = max(self.largest, data.size)
        if self.jitter is None or op in _EXACT:
            return result
        self.work += 8 + 0.008 * data.size
        noise = 1 + 4e-15 * (self.jitter.random(data.shape) - 0.5)
        return squeezed(data * noise) if data is not result else data * noise

    def _entry(self, array: Any, index: Any, column: Any = None) -> Any:
        self.work += 25
        if isinstance(array, Formula):
            return np.where(
                index >= array.first, self.value(array.entry, {**array.parameters, "t": index}), np.nan
            )
        if isinstance(array, Entries):
            self.work += 0.01 * np.size(index) + 0.01 * sum(rows(item).size for item in array.items) * (
                np.ndim(index) > 0
            )
            return gather(array.items, index - array.first)
        data = rows(array)
        height, width = data.shape[-2:]
        if column is None and width > 1:
            raise Unsupported
        column = 1.0 if column is None else np.where((column >= 1) & (column <= width), column, np.nan)
        flat = np.moveaxis(data.reshape(*data.shape[:-2], height * width), -1, 0)
        return gather(list(flat), (index - 1) * width + column - 1)

    def _member(self, op: str, f: Separable, x: Any) -> Any:
        data = rows(x)
        if data.shape[-2:] != (len(f.splines), 1):
            raise Unsupported
        parts = [g.at(op == "grad", data[..., k, 0]) for k, g in enumerate(f.splines)]
        self.work += (30 + 0.02 * parts[0].size) * len(parts)
        if op == "grad":
            return squeezed(np.stack(np.broadcast_arrays(*parts), axis=-1)[..., None])
        return self.apply("add", f.constant, *parts)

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

    def _binder(self, expr: Bind, values: Values) -> Any:
        name, op = expr.names[0], expr.op
        args = [(self.plain if op in ("Sum", "Product") else self.value)(arg, values) for arg in expr.args]
        if any(isinstance(arg, Matrix) for arg in args):
            raise Unsupported

        def f(x: Any) -> Any:
            return self.value(expr.body, {**values, name: x})

        if op in ("Sum", "Product"):
            return self._series(op, f, args[0], args[1], values)
        if op == "Diff" and (formula := _slope(expr)) is not None:
            return self.value(formula, {**values, name: args[0]})
        if op == "Diff":
            return rules.slope(lambda x: _number(f(x)), args[0], self._shift())
        if op == "Limit":
            return rules.limit(lambda x: _number(f(x)), args[0], self._shift())
        if op == "Integral":
            return self._integral(
                f, args[0], args[1], self._roots(expr.body, name, lambda x: {**values, name: x}), values
            )
        if op == "Normal":
            return self._normal(expr.body, name, lambda x: {**values, name: args[0] + np.sqrt(args[1]) * x})
        a, b, c = args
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
                first, second = (_number(self.plain(gap, at(np.float64(x)))) for x in (0, 1))
                roots.append(np.nan_to_num(first / (first - second), posinf=0, neginf=0))
        return roots

    def _normal(self, body: Expr, name: str, at: Callable[[Any], Values]) -> Any:
        return self._gaussian(
            lambda x: self.value(body, at(x)), self._roots(body, name, at), at(np.float64(0))
        )

    def _gaussian(self, f: Callable[[Any], Any], roots: list[Any], values: Values) -> Any:
        def weighted(x: Any) -> Any:
            return np.where(np.abs(x) < 26, _number(f(x)) * FUNCTIONS["phi"](x), 0.0)

        return self._integral(weighted, -np.inf, np.inf, [np.clip(root, -9, 9) for root in roots], values)

    def _integral(
        self, f: Callable[[Any], Any], low: Any, high: Any, roots: list[Any], values: Values
    ) -> Any:
        total = np.float64(0)
        for nodes, weights, outer in rules.pieces(low, high, roots, self._shift(), self.lead):

            def bounded(x: Any, outer: Any = outer) -> Any:
                terms = _number(f(x))
                return np.where(outer & ~np.isfinite(terms), 0.0, terms)

            self.work += 60
            total = total + self._total(bounded, nodes, weights, values)
        return total

    def _series(self, op: str, f: Callable[[Any], Any], low: Any, high: Any, values: Values) -> Any:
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

    def draw(self, expr: Expr, values: Values) -> tuple[Values, Any] | None:
        """Every outcome of the random variables in `expr` along a new axis, with the probabilities."""
        found = {name: values.get(name) for name in sorted(names_outside_laws(expr))}
        plain = {name: x.law if isinstance(x, Drawn) else x for name, x in found.items()}
        laws = {name: law for name, law in plain.items() if isinstance(law, Law)}
        if not laws:
            return None
        joint = [law for law in laws.values() if not law.copies and not law.gaussian][:1]
        tables = joint + [law for law in laws.values() for _ in range(law.copies)]
        size = sum(law.gaussian for law in laws.values())
        samples, weights = rules.gaussian_samples(size, self.jitter)
        counts = [len(weights), *(len(law.values) for law in tables)]
        if len(counts) > 16 or math.prod(counts) > 20_000:
            raise Unsupported
        sample, *choices = (self.lead(axis) for axis in np.indices(counts).reshape(len(counts), -1))
        chances = [gather(law.probabilities, choice) for law, choice in zip(tables, choices, strict=True)]
        drawn, rest, columns = dict(values), iter(choices[len(joint) :]), itertools.count()
        for name, law in laws.items():
            if law.gaussian:
                value = squeezed(samples[:, [next(columns) for _ in range(law.gaussian)], None][sample])
            elif law.copies:
                value = Entries(1, [gather(law.values, next(rest)) for _ in range(law.copies)])
            else:
                value = gather(law.values, choices[0])
            drawn[name] = Drawn(law, value)
        self.work += 0.05 * samples.size + sum(60 + 0.06 * chance.size for chance in chances) + 40 * len(laws)
        return drawn, reduce(np.multiply, chances, weights[sample])

    def _statistic(self, op: str, body: Expr, values: Values) -> Any:
        if op == "Var":
            body = call("pow", call("add", body, call("neg", call("Expect", body))), num(2))
        drawn, weights = self.draw(body, values) or (values, self.lead([1.0]))
        evaluate = self._indicator if op == "Prob" else self.value
        return self._total(lambda _: evaluate(body, drawn), weights, weights, values)

    def _indicator(self, relation: Expr, values: Values) -> Any:
        match relation:
            case Call("not", (part,)):
                return 1 - self._indicator(part, values)
            case Call("and" | "or", parts):
                found = (self._indicator(part, values) for part in parts)
                return reduce(np.minimum if relation.op == "and" else np.maximum, found)
            case Call(op, (left, right)) if op in rules.COMPARE:
                gap = _number(self.value(left, values)) - _number(self.value(right, values))
                return np.where(np.isnan(gap), np.nan, rules.COMPARE[op](gap, 0))
        raise Unsupported


def _number(value: Any) -> Any:
    if not isinstance(value, np.ndarray | np.floating | float):
        raise Unsupported
    return value
