"""Integrals, by Arb's rigorous quadrature between ends whose neighbourhoods are left to expansions."""

from __future__ import annotations

from typing import Any

from flint import acb, arb, ctx, fmpq

from proofkit.trusted.errors import CannotTell, Rejected, TooCostly
from proofkit.trusted.evaluation.limits import Apply, Function, Scalar, tail, tolerance
from proofkit.trusted.numbers import NAN, ONE, ZERO, Number, sign

_STARTS = (12, 64, 1024, 2**16, 2**32, 2**64)
COARSE_PRECISIONS = (24, 72)  # at these, a finite range is only cut into as many cells as there are bits
_TINY_FROM = 256  # from this precision on, an integral is sought to relative accuracy however small it is


def quadrature(f: Function, low: Number, high: Number, floor: arb | None = None) -> acb:
    """The integral of a bounded function, which this shows to be defined along the whole real range.

    Errors below `floor` are not worth reducing.
    """
    stopped: list[BaseException] = []

    def integrand(z: acb, analytic: bool) -> acb:
        # Off the real line every function checks that it is analytic, which is what the flag asks for.
        try:
            return acb(NAN if stopped else f(z if analytic else z.real))
        except BaseException as reason:  # python-flint would turn it into a SystemError
            if isinstance(reason, TooCostly) or not isinstance(reason, Rejected):
                stopped.append(reason)
            return acb(NAN)

    goal = tolerance()
    value = acb.integral(
        integrand,
        arb(low),
        arb(high),
        rel_tol=goal,
        abs_tol=goal if floor is None else floor,
        use_heap=floor is not None,
        eval_limit=200 * ctx.prec,
    )
    if stopped:
        raise stopped[0]
    if not value.is_finite():
        raise CannotTell("an integrand could not be enclosed on the whole range")
    return value


def _is_regular(f: Function, point: Number) -> bool:
    try:
        f(arb(point) + arb(0, 1) * tolerance() * (1 + abs(point)))
    except TooCostly:
        raise
    except Rejected:
        return False
    return True


def _to_infinity(f: Function, low: Number, floor: arb | None) -> acb:
    start, rest = tail(f, [start for start in _STARTS if start > low], floor=floor)
    return quadrature(f, low, fmpq(start), floor) + rest


def _from_end(apply: Apply, f: Function, end: Number, inside: Number, floor: arb | None) -> acb:
    """The integral from `end` to `inside`. At a singular end, x = end + width/t makes it a tail."""
    if _is_regular(f, end):
        return quadrature(f, end, inside, floor)
    width = inside - end

    def stretched(t: Scalar) -> Scalar:
        step = apply("div", width, t)
        return apply("div", apply("mul", f(apply("add", end, step)), step), t)

    start, rest = tail(stretched, _STARTS, floor=floor)
    return quadrature(f, end + width / start, inside, floor) + rest


def _between(apply: Apply, f: Function, low: Any, high: Any, floor: arb | None) -> acb:
    """Infinite ends are floats."""

    def part(start: Any, end: Any) -> acb:
        return _between(apply, f, start, end, floor)

    if isinstance(high, float):
        if high < 0:
            return -_between(apply, lambda t: f(apply("neg", t)), -low, -high, floor)
        if isinstance(low, float):
            return part(ZERO, high) - part(ZERO, low)
        inside = ONE if low < 0 else low + 1
        return part(low, inside) + _to_infinity(f, inside, floor)
    if isinstance(low, float):
        return -part(high, low)
    if low * high < 0 and not _is_regular(f, ZERO):
        return part(low, ZERO) + part(ZERO, high)
    if _is_regular(f, low) and _is_regular(f, high):
        return quadrature(f, low, high, floor)
    middle = (low + high) / 2
    return _from_end(apply, f, low, middle, floor) - _from_end(apply, f, high, middle, floor)


def integral(apply: Apply, f: Function, low: Any, high: Any) -> Number:
    if isinstance(low, float) and isinstance(high, float) and low == high:
        raise CannotTell("an integral runs from an infinite end to itself")
    if isinstance(low, fmpq) and isinstance(high, fmpq) and low == high:
        return ZERO
    value = _between(apply, f, low, high, None).real
    if (
        ctx.prec >= _TINY_FROM
        and 0 < value.abs_upper() < tolerance().sqrt()
        and value.rel_accuracy_bits() < ctx.prec // 4
    ):
        return _between(apply, f, low, high, tolerance() ** 32).real
    return value


def rough_integral(f: Function, low: Any, high: Any, cells: int = 8) -> Number:
    """A coarse bound, for a wide ball of parameters. If they are complex, it shows analyticity in them."""
    if isinstance(low, float) or isinstance(high, float):
        raise CannotTell("an infinite integral lies inside another integral or a derivative")
    width = (high - low) / cells
    return sum(f(low + width * arb(k + 0.5, 0.5)) for k in range(cells)) * width


def gaussian_mean(apply: Apply, f: Function, mean: Number, variance: Number) -> Number:
    if sign(variance) == 0:
        return f(mean)
    deviation = apply("sqrt", variance)

    def weighted(x: Scalar) -> Scalar:
        return apply("mul", f(apply("add", mean, apply("mul", deviation, x))), apply("phi", x))

    return integral(apply, weighted, float("-inf"), float("inf"))
