"""Evaluation of a smooth core formula on Arb's real balls, complex balls and power series."""

from __future__ import annotations

import operator
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any

from flint import acb, arb, arb_series, ctx, fmpq

from proofkit.language.tree import Call, Expr, Num
from proofkit.numerics.piecewise.algebra import exponent_of, stabilise

_PRECISION_LOCK = threading.RLock()


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Set flint's precision, which all threads share, and keep our other threads out meanwhile."""
    with _PRECISION_LOCK, ctx.workprec(bits):
        yield


def ball(value: Fraction | float) -> arb:
    return arb(value) if isinstance(value, float) else arb(fmpq(value.numerator, value.denominator))


def midpoint(value: arb) -> Fraction:
    mantissa, exponent = value.mid().man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)


def fold(core: Expr, x: Any, constant: Callable[[Fraction], Any], operate: Callable[..., Any]) -> Any:
    """Evaluate from the leaves up, each distinct part once; `operate` takes a node and its operands."""
    return _folded(core, {}, x, constant, operate)


def _folded(
    node: Expr, known: dict[Expr, Any], x: Any, constant: Callable[..., Any], operate: Callable[..., Any]
) -> Any:
    """No closure: one that calls itself would keep large arrays until the next collection."""
    if not isinstance(node, Call):
        return constant(node.value) if isinstance(node, Num) else x
    if node not in known:
        args = node.args[:1] if node.op == "pow" else node.args
        known[node] = operate(node, *[_folded(arg, known, x, constant, operate) for arg in args])
    return known[node]


def _on_branch_cut(op: str, z: acb) -> bool:
    if op == "atan":
        return z.real.contains(0) and not abs(z.imag) < 1
    if op == "asin":
        return z.imag.contains(0) and not abs(z.real) < 1
    return op in ("log", "pow") and z.imag.contains(0) and not z.real > 0


def _operate(node: Call, *args: Any) -> Any:
    op = node.op
    if op in ("add", "mul"):
        return reduce(operator.add if op == "add" else operator.mul, args)
    if op == "pi":
        return arb.pi()
    (arg,) = args
    if op == "pow" and (exponent := exponent_of(node)).denominator == 1:
        return _whole_power(arg if exponent >= 0 else 1 / arg, abs(int(exponent)))
    if isinstance(arg, acb) and _on_branch_cut(op, arg):
        return acb(arb.nan(), arb.nan())
    if op == "pow":
        return (arg.log() * ball(exponent_of(node))).exp()
    if op == "tanh" and isinstance(arg, arb_series):
        side = 1 if arg[0].mid() > 0 else -1
        return side * (2 / ((-2 * side * arg).exp() + 1) - 1)
    return getattr(arg, op)()


def _whole_power(base: Any, exponent: int) -> Any:
    # The library's power of a series goes through its logarithm, which fails at 0 and below.
    if exponent < 2:
        return base if exponent else arb(1)
    half = _whole_power(base, exponent // 2)
    return half * half * base if exponent % 2 else half * half


def value_at(smooth: Expr, x: arb) -> arb:
    return fold(smooth, x, ball, _operate)


def analytic_value(smooth: Expr, z: acb) -> acb:
    """The formula on a complex box. The ball is finite only if the formula is analytic on all of the box."""
    broken = False

    def operate(node: Call, *args: Any) -> Any:
        nonlocal broken
        result = _operate(node, *args)
        broken = broken or not result.is_finite()
        return result

    value = acb(fold(smooth, z, ball, operate))
    return acb(arb.nan(), arb.nan()) if broken else value


def taylor(smooth: Expr, centre: arb, terms: int, step: arb | int = 1) -> list[arb]:
    """The first coefficients of t -> f(centre + step*t); not finite where f may be singular."""
    with _PRECISION_LOCK:
        cap, ctx.cap = ctx.cap, terms
        try:
            series = fold(smooth, arb_series([centre, step], prec=terms), ball, _operate)
        except (ValueError, ZeroDivisionError):
            return [arb.nan()] * terms
        finally:
            ctx.cap = cap
    if isinstance(series, arb):
        return [series] + [arb(0)] * (terms - 1)
    return [series[k] if k < series.prec else arb.nan() for k in range(terms)]


@lru_cache(maxsize=4096)
def stable_near(smooth: Expr, point: Fraction | float) -> Expr:
    return stabilise(smooth, lambda exponent: float(value_at(exponent, ball(point))))


def log2(value: arb) -> int:
    """The whole part of the binary logarithm of the ball's largest magnitude; very negative for 0."""
    mantissa, exponent = value.abs_upper().man_exp()
    return int(exponent) + int(mantissa).bit_length() - 1 if mantissa else -(10**9)
