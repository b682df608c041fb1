"""A piecewise formula as a function of float64 arrays, safe from overflow and from cancellation at 0."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
from flint import arb
from numpy.polynomial.polynomial import polyval
from numpy.typing import ArrayLike, NDArray

from proofkit.language.tree import Call, Expr, Num, call, with_children
from proofkit.numerics.piecewise import algebra
from proofkit.numerics.piecewise.pieces import split
from proofkit.numerics.piecewise.values import ball, fold, precision, stable_near, taylor, value_at

Array = NDArray[np.float64]
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "add": lambda *terms: reduce(operator.add, terms),
    "mul": lambda *factors: reduce(operator.mul, factors),
    "pi": lambda: np.pi,
    "Abs": np.abs,
    "Max": np.maximum,
    "Min": np.minimum,
    "step": lambda a: np.greater(a, 0).astype(np.float64),
}


def _operate(node: Call, *args: Any) -> Any:
    if node.op == "pow":
        exponent = algebra.exponent_of(node)
        if exponent in (-2, 3, 4):
            square = args[0] * args[0]
            return 1 / square if exponent == -2 else square * (args[0] if exponent == 3 else square)
        return args[0] ** float(exponent)
    if node.op in ("erf", "erfc", "gamma"):
        from scipy import special

        return getattr(special, node.op)(*args)
    return (_FUNCTIONS.get(node.op) or getattr(np, node.op))(*args)


def _accurate(core: Expr) -> Expr:
    """Use expm1 and log1p, so that small values keep their digits."""
    if not isinstance(core, Call):
        return core
    terms = list(algebra.operands("add", core.args[0] if core.op == "log" else core))
    if core.op == "log" and algebra.ONE in terms:
        return call("log1p", _accurate(algebra.subtract(core.args[0], algebra.ONE)))
    for term in terms if core.op == "add" else ():
        scale, rest = algebra.split_coefficient(term)
        if isinstance(rest, Call) and rest.op == "exp" and Num(-scale) in terms:
            others = [_accurate(other) for other in terms if other not in (term, Num(-scale))]
            return algebra.add(algebra.multiply(Num(scale), call("expm1", _accurate(rest.args[0]))), *others)
    return with_children(core, map(_accurate, core.args))


def _plain(core: Expr, u: Array) -> Array:
    with np.errstate(over="raise", invalid="raise", divide="raise", under="ignore"):
        value = fold(core, u, np.float64, _operate)
    if value is u or np.shape(value) != u.shape or not u.shape:
        return np.array(np.broadcast_to(value, u.shape))
    return value


def _guarded(smooth: Expr, u: Array) -> Array:
    """Evaluate in the form that suits the middle of `u`, and halve the range if that overflows too."""
    low, high = float(u.min()), float(u.max())
    middle = 0.0 if low < 0 < high else low / 2 + high / 2
    with precision(128):
        stable = stable_near(smooth, middle)
        try:
            return _plain(_accurate(stable), u)
        except FloatingPointError:
            if not low < middle < high:
                points, places = np.unique(u, return_inverse=True)
                return np.array([float(value_at(stable, ball(float(point)))) for point in points])[places]
    result, left = np.empty_like(u), u < middle
    result[left], result[~left] = _guarded(smooth, u[left]), _guarded(smooth, u[~left])
    return result


def _overflow_safe(expr: Expr, whole: Expr, u: Array) -> Array:
    try:
        return _plain(whole, u)
    except FloatingPointError:
        result, pending = np.full(u.shape, np.nan), np.isfinite(u)
    reach = 2 ** int(np.log2(np.abs(u[pending]).max(initial=32.0)) + 1)
    for piece in split(expr, reach=reach):
        here = pending & (u <= float(piece.high))
        if here.any():
            result[here] = _guarded(piece.formula, u[here])
            pending = pending & ~here
    return result


def _series_at_zero(expr: Expr, whole: Expr, side: int) -> tuple[float, Array] | None:
    """If the formula cancels on this side of 0, as x - tanh(x) does: how far its series serves, and that."""
    probes = side * 2.0 ** -np.array([20.3, 24.6, 30.9])
    piece = next((piece for piece in split(expr) if piece.low < probes[0] < piece.high), None)
    if piece is None or algebra.degree(piece.formula) == 0:
        return None

    def exact(points: Array) -> Array:
        return np.array([float(value_at(piece.formula, ball(float(point)))) for point in points])

    with precision(512):
        if np.allclose(_overflow_safe(expr, whole, probes), exact(probes), rtol=1e-13, atol=0):
            return None
        series = np.array([0.0 if c.contains(0) else float(c) for c in taylor(piece.formula, arb(0), 24)])
        for end in side * 2.0 ** -np.arange(20):
            points = end * np.array([0.7, 1.0])
            close = np.allclose(polyval(points, series), exact(points), rtol=1e-15, atol=0)
            if close and piece.low < end < piece.high:
                return end, series
    return None


def array_function(expr: Expr) -> Callable[[ArrayLike], Array]:
    whole = _accurate(algebra.simplify(algebra.lower(expr)))
    repairs = [repair for side in (1, -1) if (repair := _series_at_zero(expr, whole, side))]

    def evaluate(values: ArrayLike) -> Array:
        u = np.asarray(values, dtype=np.float64)
        result = _overflow_safe(expr, whole, u)
        for end, series in repairs:
            near = (min(end, 0) <= u) & (u <= max(end, 0))
            result[near] = polyval(u[near], series)
        return result

    return evaluate
