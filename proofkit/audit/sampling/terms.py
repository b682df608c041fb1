"""Terms at many points at once: arithmetic, families, maps, sums and derivatives."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np

from proofkit.audit.sampling.values import (
    NAN,
    OUTCOME,
    Lazy,
    Unreadable,
    Values,
    Varies,
    between,
    chosen,
    entry,
    folded,
    padded,
    single,
)
from proofkit.language.domains import Domain, Numbers
from proofkit.language.formulas import unfolded
from proofkit.language.operators import OPERATORS
from proofkit.language.tree import Bind, Call, Expr, Num, PlainNode, Var
from proofkit.numerics.floats.arrays import MATRIX_OPS, Matrix, apply_matrix, rows, squeezed
from proofkit.numerics.floats.functions import FUNCTIONS
from proofkit.search.budget import Budget

MOST_POINTS, _MOST_AXES = 4_000_000, 28
_MICROSECONDS_A_NODE, _MICROSECONDS_AN_ENTRY, _MICROSECONDS_A_FUNCTION = 6.0, 0.0015, 0.015
_QUICK = ("add", "mul", "neg", "div", "Abs")
_EDGES = {"sqrt": 0, "asin": 1, "acos": 1}
_TERMS_OF_A_SERIES = 48
_STEP, _FINE_STEP = 1e-5, 1e-8
_ERRORS = {1: 1e-7, 2: 1e-4}  # of a first and a second derivative
_definition = cache(unfolded)


class TooLarge(Unreadable):
    """The points of the binders in reach would not fit in memory."""


class Terms:
    """A subclass reads a further operator `op` by a method named `read_op`."""

    def __init__(self, budget: Budget, seed: int) -> None:
        self.budget, self.seed, self.rng = budget, seed, np.random.default_rng(seed)
        self.run = 0  # a further run moves every grid, and so shows the error of an approximation
        self.blur = 0.0  # the least error that must be allowed to the approximations made so far
        self.left_open = False  # whether a NaN may be an overflow, or a value that nothing fixes
        self.depth, self._points, self._derivatives = 0, 1, 0
        self._looped: set[Hashable] = set()

    def value(self, expr: Expr, values: Values) -> Any:
        if isinstance(expr, Num):
            return np.float64(expr.value.numerator / expr.value.denominator)
        if isinstance(expr, Var):
            found = values[expr.name]
            return found.at(values[OUTCOME]) if isinstance(found, Lazy) else found
        found = getattr(self, f"read_{expr.op}", self._operate)(expr, values)
        self.budget.spend(_MICROSECONDS_A_NODE)
        return found

    def _operate(self, expr: PlainNode | Bind, values: Values) -> Any:
        if isinstance(expr, Call) and (expr.op in FUNCTIONS or expr.op in MATRIX_OPS):
            return self.applied(expr.op, *(self.value(arg, values) for arg in expr.args))
        if isinstance(expr, Call) and (definition := _definition(expr)):
            return self.value(definition, values)
        raise Unreadable(f"`{OPERATORS[expr.op].word}` cannot be sampled")

    def applied(self, op: str, *args: Any) -> Any:
        has_matrix = any(isinstance(arg, Matrix) for arg in args)
        if op in ("eye", "ones"):
            return apply_matrix(op, [single(args[0])])
        if op == "matpow" and not has_matrix:
            op = "pow"
        if op in MATRIX_OPS or (has_matrix and op in ("add", "mul", "div", "neg")):
            return apply_matrix(op, args)
        found = FUNCTIONS[op](*(map(rows, args) if has_matrix else args))
        self.budget.spend(found.size * (_MICROSECONDS_AN_ENTRY if op in _QUICK else _MICROSECONDS_A_FUNCTION))
        if (
            op in _EDGES
            and not has_matrix
            and np.any(np.isnan(found) & (np.abs(args[0]) < _EDGES[op] + 1e-12))
        ):
            self.left_open = True  # rounding may have pushed it out of its domain
        if op in ("div", "log", "pow"):  # at a pole, floats give an infinity
            pole = args[op == "div"]
            found = chosen(np.isfinite(found) | ((rows(pole) if has_matrix else pole) != 0), found)
        return squeezed(found) if has_matrix else found

    def approximated(self, blur: float) -> None:
        self.blur = max(self.blur, blur)

    # Binders.

    def axis(self, points: Any) -> np.ndarray:
        """The points, along the axis of the next binder."""
        return np.reshape(points, (-1,) + (1,) * self.depth)

    @contextmanager
    def inside(self, count: int) -> Iterator[None]:
        """Enter the scope of a binder with this many points, or raise TooLarge."""
        if self._points * count > MOST_POINTS or self.depth >= _MOST_AXES:
            raise TooLarge("it is too large to evaluate")
        self.depth, self._points = self.depth + 1, self._points * count
        try:
            yield
        finally:
            self.depth, self._points = self.depth - 1, self._points // count

    @contextmanager
    def apart(self, outcomes: Any) -> Iterator[None]:
        """Leave every enclosing binder but that of these outcomes, for work that needs no other."""
        outer = self.depth, self._points, self._derivatives
        self.depth, self._points, self._derivatives = np.ndim(outcomes), np.size(outcomes), 0
        try:
            yield
        finally:
            self.depth, self._points, self._derivatives = outer

    def over(self, place: Hashable, body: Callable[..., Any], *points: Any, most: int | None = None) -> Any:
        """The body at each point, along a first axis. If they must go singly, only `most` are taken."""
        count, axes = len(points[0]), self.depth + 1
        if place not in self._looped:
            try:
                with self.inside(count):
                    found = _numeric(body(*points))
            except Varies as varies:
                if not varies.along(self.depth):
                    raise
                self._looped.add(place)
            except TooLarge:
                if most is None:
                    raise
            else:
                data = padded(found.data, axes + 2) if isinstance(found, Matrix) else padded(found, axes)
                data = np.broadcast_to(data, (count, *data.shape[1:]))
                return Matrix(data) if isinstance(found, Matrix) else data
        each = [_numeric(body(*(part[k] for part in points))) for k in range(min(count, most or count))]
        if any(isinstance(found, Matrix) for found in each):
            return Matrix(np.stack(np.broadcast_arrays(*(padded(rows(x), axes + 1) for x in each))))
        return np.stack(np.broadcast_arrays(*(padded(x, axes - 1) for x in each)))

    def body(self, binder: Bind, values: Values) -> Callable[..., Any]:
        return lambda *point: self.value(binder.body, values | dict(zip(binder.names, point, strict=True)))

    def ends(self, domain: Numbers, values: Values) -> tuple[Any, Any]:
        """The ends of the domain. For whole numbers, they are its first and last members."""
        low, high = (self.value(end, values) for end in domain.span.args)
        if domain.whole:
            low = np.ceil(low) if domain.span.op[0] == "[" else np.floor(low) + 1
            high = np.floor(high) if domain.span.op[1] == "]" else np.ceil(high) - 1
        return low, high

    def admits(self, domain: Domain, x: Any, values: Values) -> Any:
        """Whether x lies in a domain of numbers. Any other domain admits everything."""
        if not isinstance(domain, Numbers):
            return True
        low, high = self.ends(domain, values)
        if domain.whole:
            return between(x, low, high)
        return (x >= low if domain.op[0] == "[" else x > low) & (
            x <= high if domain.op[1] == "]" else x < high
        )

    def counted(self, first: Any, last: Any) -> np.ndarray:
        first, last = single(first), single(last)
        if not last - first < MOST_POINTS:
            raise TooLarge("it is too large to evaluate")
        return self.axis(np.arange(first, last + 1))

    def read_Family(self, expr: Bind, values: Values) -> Any:
        first, last = (self.value(end, values) for end in expr.args)
        member = self.body(expr, values)
        return lambda index: chosen(between(index, first, last), member(index))

    def read_Map(self, expr: Bind, values: Values) -> Any:
        domains: Any = expr.args

        def function(*args: Any) -> Any:
            found = self.body(expr, values)(*args)
            for domain, x in zip(domains, args, strict=True):
                found = chosen(self.admits(domain, x, values), found)
            return found

        return function

    def read_apply(self, expr: Call, values: Values) -> Any:
        owner, *args = (self.value(arg, values) for arg in expr.args)
        return owner(*args) if callable(owner) else entry(owner, *args) if expr.op == "index" else NAN

    read_index = read_apply

    def read_Sum(self, expr: Bind, values: Values) -> Any:
        first, last = (single(self.value(end, values)) for end in expr.args)
        fold, neutral = (np.sum, 0.0) if expr.op == "Sum" else (np.prod, 1.0)
        if math.isnan(first + last):
            return NAN
        if last < first:
            return np.float64(neutral)
        endless = math.isinf(last)
        indices = self.counted(first, first + _TERMS_OF_A_SERIES if endless else last)
        terms = self.over(expr, self.body(expr, values), indices)
        if endless and np.any(np.abs(rows(terms)[-8:] - neutral) > 1e-11):
            raise Unreadable("a series converges too slowly to be summed")
        return folded(terms, lambda data: fold(data, axis=0))

    read_Product = read_Sum

    def read_Diff(self, expr: Bind, values: Values) -> Any:
        return self._slope(self.body(expr, values), self.value(expr.args[0], values))

    def read_grad(self, expr: Call, values: Values) -> Any:
        function, x = (self.value(arg, values) for arg in expr.args)
        if isinstance(x, Matrix):
            raise Unreadable("`grad` of a vector cannot be sampled")
        self.left_open = True  # at a kink it has a value, but none in particular
        return self._slope(function, x)

    def _slope(self, function: Callable[[Any], Any], x: Any) -> Any:
        """NaN where the quotients from the two sides neither agree nor draw together as the step shrinks."""
        if self._derivatives >= len(_ERRORS):
            raise Unreadable("a third derivative is lost in rounding")

        def quotients(step: float) -> tuple[Any, Any]:
            left, right = (middle - function(x - step)) / step, (function(x + step) - middle) / step
            return (left + right) / 2, np.abs(right - left)

        self._derivatives += 1
        try:
            self.approximated(_ERRORS[self._derivatives])
            middle = function(x)
            slope, gap = quotients(_STEP * (1 + self.run))
            size = 1 + np.abs(slope)
            if np.all(plain := (gap <= 1e-3 * size) & (size < 30)):
                return slope
            finer, narrower = quotients(_FINE_STEP)
        finally:
            self._derivatives -= 1
        self.left_open |= self.blur >= _ERRORS[2]  # so fine a step magnifies the error of the term
        return chosen(
            plain | (narrower <= gap / 10 + 1e-3 * size) & (np.abs(finer - slope) <= size / 10), slope
        )


def _numeric(value: Any) -> Any:
    if callable(value):
        raise Unreadable("a family or a map stands where a number is needed")
    return value
