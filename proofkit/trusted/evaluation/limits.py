"""Limits, and the tails of integrals and series, read off expansions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from flint import acb, arb, ctx, fmpq

from proofkit.trusted.errors import CannotTell, TooCostly, Undefined
from proofkit.trusted.evaluation.expansions import POWER, Expansion, Monomial, Scale, T
from proofkit.trusted.numbers import ONE, ZERO, Number, is_zero, sign

Scalar = Any  # a Number, an Expansion, or the tree of a value that is not yet known
Function = Callable[[Scalar], Scalar]
Apply = Callable[..., Scalar]
_FAR = 2**80
_DIRECT = 10_000  # a sum of fewer terms is added up if its tail is not tight


def tolerance() -> arb:
    """The accuracy that is aimed at. It decides how tight a ball is, never whether it is right."""
    return arb(2) ** -(ctx.prec // 2)


def limit_at_infinity(f: Function, scale: Scale | None = None) -> Number:
    scale = scale or Scale(_FAR)
    expansion = scale.lift(f(scale.t))
    growing, constant, rest = expansion.split()
    if growing and expansion.side():
        raise Undefined("a limit is infinite")
    if growing or any(scale.growth(monomial) >= 0 for monomial, _ in rest.terms + rest.errors):
        raise CannotTell("a limit could not be shown to exist")
    return constant


def limit(apply: Apply, f: Function, point: Number) -> Number:
    """Two-sided. Overlapping balls do not show that the sides agree, but for a meromorphic f they must."""
    scale = Scale(_FAR)

    def from_side(side: fmpq) -> Number:
        return limit_at_infinity(lambda t: f(apply("add", point, apply("div", side, t))), scale)

    left, right = from_side(-ONE), from_side(ONE)
    if left != right:
        raise Undefined("the limits from the two sides differ")
    if not (scale.meromorphic or left == right):
        raise CannotTell("the limits from the two sides could not be shown to agree")
    return left


def _integral(scale: Scale, monomial: Monomial) -> arb:
    """The integral of a monomial from the start to infinity."""
    *faster, p, q = scale.rates(monomial)
    if not all(map(is_zero, faster)):
        return arb(0).union(scale.peak(monomial + 2 * T) / scale.start)
    if not p < -1:
        raise CannotTell("a tail could not be shown to converge")
    decay = arb(-1 - p)
    return (decay * arb(scale.start).log()).gamma_upper(arb(q + 1)) / decay ** arb(q + 1)


def _pure_power(scale: Scale, monomial: Monomial) -> Number | None:
    rates = scale.rates(monomial)
    return rates[POWER] if all(is_zero(rate) for level, rate in enumerate(rates) if level != POWER) else None


def _series(scale: Scale, monomial: Monomial, stop: fmpq | None) -> arb:
    """The sum of a monomial from the start up to `stop`, which is left out, or to infinity."""
    p = _pure_power(scale, monomial)
    if p is not None and stop is not None and p == -1:
        return arb(stop).digamma() - arb(scale.start).digamma()
    if p is not None and (stop is not None or p < -1):
        beyond = 0 if stop is None else acb(-p).zeta(acb(stop))
        return (acb(-p).zeta(acb(scale.start)) - beyond).real
    whole = _integral(scale, monomial) + arb(0).union(scale.peak(monomial))
    return whole if stop is None else whole.union(0)


def tail(
    f: Function,
    starts: Sequence[int],
    whole: bool = False,
    stop: fmpq | None = None,
    floor: arb | None = None,
) -> tuple[int, arb]:
    """One of the starts, and the integral of f from there on, or with `whole` its sum up to `stop`."""
    best, failure = None, CannotTell("a tail could not be bounded")
    for start in starts:
        scale = Scale(start, whole)
        try:
            value = _tail(expansion := scale.lift(f(scale.t)), stop)
        except TooCostly:
            raise
        except CannotTell as reason:
            failure = reason
            continue
        if value.is_finite() and (best is None or value.rad() < best[1].rad()):
            best = start, value
            # With no terms, f may oscillate, and then a long range before the tail costs too much.
            enough = tolerance() if floor is None else floor.max(tolerance() * value.abs_lower())
            if value.rad() < enough or (not expansion.terms and start > 1000 and value.rad() < 0.01):
                break
    if best is None:
        raise failure
    return best


def _tail(expansion: Expansion, stop: fmpq | None) -> arb:
    scale = expansion.scale
    if stop is None and expansion.side() and scale.growth(expansion.terms[0][0] + T) >= 0:
        raise Undefined(f"{'a series' if scale.whole else 'an integral'} diverges")
    errors = [(monomial, arb(0, 1) * bound) for monomial, bound in expansion.errors]
    total = arb(0)
    for monomial, factor in expansion.terms + errors:
        total += factor * (_series(scale, monomial, stop) if scale.whole else _integral(scale, monomial))
    return total


def series(apply: Apply, f: Function, first: int, last: int | None) -> Scalar:
    """The sum from `first` to `last`, or to infinity: the early terms one by one, the rest as a tail."""

    def early(stop: int) -> Scalar:
        total = ZERO
        for k in range(first, stop):
            total = apply("add", total, f(fmpq(k)))
        return total

    def pair(j: Scalar) -> Scalar:
        even = apply("mul", fmpq(2), j)
        return apply("add", f(even), f(apply("add", even, ONE)))

    starts = [max(first, 0) + count for count in (32, 256, 2048, 16384) if count <= 64 * ctx.prec]
    if last is not None:
        starts = [start for start in starts if 8 * start < last and last - first > 1000]
    try:
        start, rest = tail(f, starts, True, None if last is None else fmpq(last + 1))
    except TooCostly:
        raise
    except CannotTell:
        if last is not None:
            return early(last + 1)
        # Alternating terms are summed in pairs, which is right if they tend to zero.
        scale = Scale(_FAR, whole=True)
        even = scale.lift(f(scale.t * fmpq(2)))
        if any(scale.growth(monomial) >= 0 for monomial, _ in even.terms + even.errors):
            raise
        start, rest = tail(pair, starts, True)
        start *= 2
    if last is not None and last - first < _DIRECT and not rest.rad() < tolerance() * (1 + abs(rest)):
        return early(last + 1)
    return apply("add", early(start), rest)


def side_of(x: Scalar) -> int:
    side = x.side() if isinstance(x, Expansion) else sign(x)
    if side is None:
        raise CannotTell("a sign could not be found")
    return side
