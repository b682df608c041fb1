"""The scalar functions on rationals, real balls and complex balls.

One contract throughout: a finite result shows that the function is defined on the whole of its
arguments, and holds every value that it takes there. Balls use the precision of `flint.ctx`.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

from flint import acb, arb, ctx, fmpq, fmpz

from proofkit.language.operators import OPERATORS, Trend
from proofkit.trusted.errors import CannotTell, Undefined

Number = Any  # fmpq, arb or acb, whose mixed arithmetic python-flint's stubs do not describe
NAN = arb.nan()
ZERO, HALF, ONE = fmpq(0), fmpq(1, 2), fmpq(1)
EXACT_BITS_PER_BIT = 256  # a rational this many times longer than the precision becomes a ball

ARITHMETIC: dict[str, Callable[..., Number]] = {
    "add": lambda *terms: reduce(operator.add, terms),
    "mul": lambda *factors: reduce(operator.mul, factors),
    "neg": operator.neg,
    "div": operator.truediv,
}
MEROMORPHIC: dict[str, Callable[..., Number]] = {
    **{name: operator.methodcaller(name) for name in ("exp", "sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{name: operator.methodcaller(name) for name in ("erf", "erfc", "gamma")},
    "factorial": lambda x: (x + 1).gamma(),
    "Phi": lambda x: (-x / arb(2).sqrt()).erfc() / 2,
    "phi": lambda x: (-x * x / 2).exp() / (2 * arb.pi()).sqrt(),
}
BRANCHED = ("log", "sqrt", "asin", "acos", "atan")
PIECEWISE = ("Abs", "relu", "step", "sign", "floor", "Max", "Min")
SCALAR_OPS = frozenset((*ARITHMETIC, *MEROMORPHIC, *BRANCHED, *PIECEWISE, "pow", "binomial"))


def is_integer(x: Any) -> bool:
    return isinstance(x, fmpq) and x.q == 1


def is_zero(x: Any) -> bool:
    return isinstance(x, fmpq) and not x


def sign(x: Any) -> int:
    """The sign of a real number, if it is certain."""
    if isinstance(x, fmpq | arb):
        if x > 0:
            return 1
        if x < 0:
            return -1
        if x == 0:
            return 0
    raise CannotTell("two values are too close to tell apart")


def apply_number(op: str, args: Sequence[Number]) -> Number:
    """The value, rational where that is known. Raises Undefined or CannotTell rather than return NaN."""
    kinds = set(map(type, args))
    if acb in kinds:
        value = _apply_complex(op, args)
    else:
        if op not in ("add", "mul", "neg") and _surely_undefined(op, *args):
            raise Undefined("division by zero" if op == "div" else f"{op} at {', '.join(map(str, args))}")
        if op == "mul" and arb in kinds and any(map(is_zero, args)):
            return ZERO
        value = _apply_exact(op, *args) if arb not in kinds else None
        if value is None:
            value = apply_ball(op, [arb(x) for x in args])
        elif value.height_bits() <= EXACT_BITS_PER_BIT * ctx.prec:
            return value
        else:
            return arb(value)
    if not value.is_finite():
        raise CannotTell(f"{op} could not be enclosed: it is too large, or too near a singular point")
    return value


def _surely_undefined(op: str, x: Number, y: Number = None, *_: Number) -> bool:
    match op:
        case "div":
            return y == 0
        case "log":
            return x <= 0
        case "sqrt":
            return x < 0
        case "asin" | "acos":
            return abs(x) > 1
        case "gamma" | "factorial":
            return is_integer(x) and x < int(op == "gamma")
        case "pow":
            fractional = y.q != 1 if isinstance(y, fmpq) else not y.contains_integer()
            return (x == 0 and y < 0) or (x < 0 and fractional)
    return False


def _apply_exact(op: str, *args: fmpq) -> fmpq | None:
    if op in ARITHMETIC:
        return ARITHMETIC[op](*args)
    x, room = args[0], EXACT_BITS_PER_BIT * ctx.prec
    match op:
        case "Abs" | "Max" | "Min":
            return abs(x) if op == "Abs" else max(args) if op == "Max" else min(args)
        case "relu":
            return max(x, ZERO)
        case "step" | "sign" | "floor":
            return fmpq(int(x > 0) if op == "step" else sign(x) if op == "sign" else x.floor())
        case "sqrt" | "pow":
            y = HALF if op == "sqrt" else args[1]
            if x == 1 or x == 0:
                return ONE if y == 0 else x
            if y.q <= 64 and abs(y.p) * x.height_bits() <= room:
                root = x if y.q == 1 else fmpq(x.p.root(int(y.q)), x.q.root(int(y.q)))
                return root ** int(y.p) if root ** int(y.q) == x else None
        case "gamma" | "factorial" if is_integer(x) and x * x.height_bits() <= room:
            return fmpq(fmpz.fac_ui(x.p - int(op == "gamma")))
        case "binomial" if is_integer(x) and is_integer(k := args[1]) and x >= 0:
            if k < 0 or k > x:
                return ZERO
            if x.height_bits() < 63 and min(x, min(k, x - k) * x.height_bits()) <= room:
                return fmpq(fmpz.bin_uiui(int(x.p), int(k.p)))
    known = OPERATORS[op].rational_at
    return fmpq(known[1]) if known and x == int(known[0]) else None


def apply_ball(op: str, args: Sequence[arb]) -> arb:
    """Enclose a scalar operation over whole balls. Not finite unless it is defined throughout them."""
    if not all(x.is_finite() for x in args):
        return NAN
    if op in ("pi", "E"):
        return arb.pi() if op == "pi" else arb.const_e()
    if op in ARITHMETIC:
        return ARITHMETIC[op](*args)
    x = args[0] if args else NAN
    if op in ("Max", "Min"):
        return reduce(arb.max if op == "Max" else arb.min, args)
    if op == "pow":
        return _power(x, args[1])
    if op == "binomial":
        n, k = args
        if n.is_integer() and k.is_integer() and n >= 0 and (k < 0 or k > n):
            return arb(0)
        # Conventions differ outside this range.
        return (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma() if k >= 0 and n >= k else NAN
    if op not in SCALAR_OPS:
        return NAN
    if (trend := OPERATORS[op].trend) in (Trend.RISING, Trend.FALLING):
        return _hull(op, (x,) if x.is_exact() else (x.lower(), x.upper()))
    return _hull(op, (x.abs_lower(), x.abs_upper())) if trend else MEROMORPHIC[op](x)


def _hull(op: str, points: Sequence[arb]) -> arb:
    """Arb's own bounds are loose on wide balls, so monotone functions are taken at the ends."""
    if op in MEROMORPHIC:
        values = map(MEROMORPHIC[op], points)
    elif op in BRANCHED or op == "floor":
        values = map(operator.methodcaller(op), points)
    else:
        values = map(_apply_piece, [op] * len(points), points, map(sign, points))
    return reduce(arb.union, map(arb, values))


def _apply_piece(op: str, x: Number, side: int) -> Number:
    slope = side if op in ("Abs", "sign") else max(side, 0)
    return x * slope if op in ("Abs", "relu") else arb(slope)


def _power(x: arb, y: arb) -> arb:
    if y.is_integer() and abs(y) < 2**64:
        n = y.fmpq().p
        if n < 0 and x.contains(0):
            return NAN
        low, high = (x.abs_lower(), x.abs_upper()) if n % 2 == 0 else (x.lower(), x.upper())
        return (low**n).union(high**n)
    if x > 0:
        return (x.lower() ** y).union(x.upper() ** y)
    return (x.upper() ** y).union(0) if x >= 0 and y > 0 else NAN


def _apply_complex(op: str, args: Sequence[Number]) -> Number:
    """The analytic continuation of the real function: not finite unless it is analytic on the balls."""
    if op in ARITHMETIC:
        return ARITHMETIC[op](*args)
    z = acb(args[0])
    if op in MEROMORPHIC:
        return MEROMORPHIC[op](z)
    if op in ("Max", "Min"):
        choose = acb.real_max if op == "Max" else acb.real_min
        return reduce(lambda a, b: choose(a, acb(b), analytic=True), args[1:], z)
    if op == "pow" and is_integer(args[1]):
        return z ** args[1].p
    if op in ("pow", "log", "sqrt"):
        logarithm = z.log(analytic=True)
        return logarithm if op == "log" else (logarithm * (HALF if op == "sqrt" else args[1])).exp()
    if op == "floor":
        return z.real_floor(analytic=True)
    if op in PIECEWISE and not z.real.contains(0):
        return _apply_piece(op, z, sign(z.real))
    if op in ("asin", "acos") and abs(z.real) < 1:
        return getattr(z, op)()
    if op == "atan" and (abs(z.imag) < 1 or not z.real.contains(0)):
        return z.atan()
    return NAN
