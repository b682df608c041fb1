"""Asymptotic expansions with a rigorous remainder: the one rule behind limits, tails and singular ends.

An expansion stands for a function that is defined for every t >= start and equals a sum of constants
times monomials, up to an error of at most a constant times one more monomial. A monomial is the
exponential of a combination of t**2, t*log(t), t, sqrt(t), log(t) and log(log(t)).
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import Any

from flint import acb, arb, arb_series, fmpq, fmpq_poly

from proofkit.trusted.errors import CannotTell
from proofkit.trusted.numbers import HALF, ONE, ZERO, Number, is_integer, is_zero, sign
from proofkit.trusted.numbers import apply_number as on_numbers

Monomial = fmpq_poly  # used as an exact vector: entry i multiplies the scale's exponent i
Term = tuple[Monomial, Number]
ORDER = 6
LEVELS, POWER, LOG_POWER = 6, 4, 5
UNIT, T, LOG_T = (fmpq_poly(entries) for entries in ([], [0] * POWER + [1], [0] * LOG_POWER + [1]))
_EXPONENTS = [2 * T, T + LOG_T, T, T / 2, LOG_T]  # the first five levels, as monomials themselves


class Scale:
    """The monomials on t >= start, for start >= 8. With `whole`, t takes integer values only."""

    def __init__(self, start: int, whole: bool = False) -> None:
        self.start, self.whole = start, whole
        self.work = 0  # terms handled so far
        self.meromorphic = True  # until a function is taken at a kink, a branch point or infinity
        self.exponents: list[tuple[int, Number]] = [(level, ONE) for level in range(LEVELS)]
        t = arb(start)
        self._sizes = (t * t, t * t.log(), t, t.sqrt(), t.log(), t.log().log())
        self._slopes = (2 * t, 1 + t.log(), arb(1), 1 / (2 * t.sqrt()), 1 / t, 1 / (t * t.log()))
        self._ranks: dict[str, tuple[Number, ...]] = {}
        self.t = Expansion(self, [(T, ONE)])

    def monomial(self, level: int, rate: Number) -> Monomial:
        if isinstance(rate, fmpq):
            return fmpq_poly([0] * level + [rate])
        self.exponents.append((level, rate))
        return fmpq_poly([0] * (len(self.exponents) - 1) + [1])

    def rates(self, monomial: Monomial) -> list[Number]:
        rates: list[Number] = [ZERO] * LEVELS
        for (level, rate), multiple in zip(self.exponents, monomial.coeffs(), strict=False):
            if multiple:
                rates[level] += rate * multiple
        return rates

    def rank(self, monomial: Monomial) -> tuple[Number, ...]:
        """Orders monomials by growth. It only guides which terms are kept; `peak` justifies each bound."""
        if (key := str(monomial)) not in self._ranks:
            self._ranks[key] = tuple(r.mid() if isinstance(r, arb) else r for r in self.rates(monomial))
        return self._ranks[key]

    def above(self, top: Monomial, others: Sequence[Monomial]) -> Monomial:
        """`top` with some room where its irrational rate cannot be told from that of another monomial."""
        room: list[Number] = [ZERO] * LEVELS
        # At the exponential levels, enough to outweigh a few powers of t from the start on.
        gaps = [fmpq(4, self.start**2), *[fmpq(4, self.start)] * 2, *[fmpq(1, 2**16)] * 3]
        for other in others if len(self.exponents) > LEVELS else ():
            rates = self.rates(other - top)
            first = next((rate for rate in rates if not is_zero(rate)), ONE)
            if isinstance(first, arb) and first.contains(0):
                needed = (
                    x if isinstance(x, fmpq) else x.upper().fmpq() + gap
                    for x, gap in zip(rates, gaps, strict=True)
                )
                room = list(map(max, room, needed))
        return top + fmpq_poly(room)

    def growth(self, monomial: Monomial) -> int:
        return next((side for rate in self.rates(monomial) if (side := sign(rate))), 0)

    def peak(self, monomial: Monomial) -> arb:
        """The value at the start, once the monomial is shown not to increase from there on."""
        live = [(level, arb(rate)) for level, rate in enumerate(self.rates(monomial)) if not is_zero(rate)]
        # Each level's slope shrinks against that of any earlier level, so the start is the worst case.
        slopes = [(rate if at == live[0][0] else rate.max(0)) * self._slopes[at] for at, rate in live]
        if not sum(slopes) <= 0:
            raise CannotTell("a remainder could not be bounded")
        return sum((rate * self._sizes[at] for at, rate in live), arb(0)).exp()

    def lift(self, x: Any) -> Expansion:
        if isinstance(x, acb) or (isinstance(x, Expansion) and x.scale is not self):
            raise CannotTell("an expansion meets a value of another limit process")
        return x if isinstance(x, Expansion) else Expansion(self, [(UNIT, x)])

    def within(self, bound: Number, monomial: Monomial = UNIT) -> Expansion:
        return Expansion(self, [], [(monomial, bound)])


class Expansion:
    def __init__(self, scale: Scale, terms: Iterable[Term], errors: Sequence[Term] = ()) -> None:
        merged: dict[str, Term] = {}
        for monomial, factor in terms:
            key, scale.work = str(monomial), scale.work + 1
            merged[key] = (monomial, factor + merged[key][1] if key in merged else factor)
        ranked = sorted((t for t in merged.values() if not _vanishes(t[1])), key=lambda t: scale.rank(t[0]))[
            ::-1
        ]
        self.scale, self.terms = scale, ranked[:ORDER]
        self.errors: list[Term] = []  # at most one
        if dropped := [*errors, *ranked[ORDER:]]:
            scale.work += 4 * len(dropped)
            top = max((monomial for monomial, _ in dropped), key=scale.rank)
            top = scale.above(top, [monomial for monomial, _ in dropped + self.terms])
            while self.terms and scale.rank(self.terms[-1][0]) < scale.rank(top):
                dropped.append(self.terms.pop())
            self.errors = [(top, sum(abs(factor) * scale.peak(m - top) for m, factor in dropped))]

    def __add__(self, other: Any) -> Expansion:
        other = self.scale.lift(other)
        return Expansion(self.scale, self.terms + other.terms, self.errors + other.errors)

    def __mul__(self, other: Any) -> Expansion:
        other = self.scale.lift(other)
        errors = _products(self.errors, other.terms + other.errors) + _products(self.terms, other.errors)
        return Expansion(self.scale, _products(self.terms, other.terms), errors)

    def __sub__(self, other: Any) -> Expansion:
        return self + self.scale.lift(other) * -ONE

    def bound(self) -> arb:
        """A ball that holds every value."""
        return arb(0, 1) * sum(abs(factor) * self.scale.peak(m) for m, factor in self.terms + self.errors)

    def factored(self) -> tuple[Monomial, Number, Expansion]:
        """The leading monomial m and factor c, and the s with self = c*m*(1 + s), where |s| < 1."""
        if self.terms and sign(self.terms[0][1]):
            monomial, factor = self.terms[0]
            rest = Expansion(self.scale, self.terms[1:], self.errors)
            rest *= Expansion(self.scale, [(-monomial, 1 / factor)])
            if abs(rest.bound()) < 1:
                return monomial, factor, rest
        raise CannotTell("no leading term was found")

    def piece(self) -> int | None:
        """Like `side`, for a function with a kink at 0."""
        side = self.side()
        self.scale.meromorphic &= bool(side) and self.scale.growth(self.terms[0][0]) == 0
        return side

    def side(self) -> int | None:
        """The sign, if it is shown to be constant."""
        try:
            return sign(self.factored()[1]) if self.terms or self.errors else 0
        except CannotTell:
            return None

    def split(self) -> tuple[list[Term], Number, Expansion]:
        """The growing terms, the constant, and the rest."""
        growing = [term for term in self.terms if self.scale.growth(term[0]) > 0]
        constant = sum((factor for monomial, factor in self.terms if monomial == UNIT), ZERO)
        rest = [term for term in self.terms if term[0] != UNIT and self.scale.growth(term[0]) <= 0]
        return growing, constant, Expansion(self.scale, rest, self.errors)


def _vanishes(factor: Number) -> bool:
    """On balls, `!=` is not the negation of this."""
    return factor == 0


def _products(left: Sequence[Term], right: Sequence[Term]) -> list[Term]:
    return [(m + n, a * b) for m, a in left for n, b in right]


def _taylor(coefficient: Callable[[int, Number], Number], centre: Number, step: Expansion) -> Expansion:
    """Taylor's theorem with Lagrange's remainder; `coefficient(k, x)` is the k-th derivative over k!."""
    total = step.scale.lift(coefficient(0, centre))
    if not step.terms and not step.errors:
        return total
    power = step
    for k in range(1, ORDER):
        total, power = total + power * coefficient(k, centre), power * step
    return total + power * step.scale.within(coefficient(ORDER, centre + step.bound()))


def _coefficient(op: str) -> Callable[[int, Number], Number]:
    def coefficient(k: int, x: Number) -> Number:
        if k == 0 or op == "exp":
            return on_numbers(op, [x]) / math.factorial(k)
        if op in ("sin", "cos"):
            turns = k + (op == "cos")
            return on_numbers("cos" if turns % 2 else "sin", [x]) * (-1) ** (turns // 2) / math.factorial(k)
        if op == "log":
            return on_numbers("pow", [-x, fmpq(-k)]) / -k
        series = getattr(arb_series([x, 1], prec=k + 1), op)()
        if series.prec <= k or not series[k].is_finite():
            raise CannotTell(f"{op} could not be expanded")
        return series[k].fmpq() if series[k].is_exact() else series[k]

    return coefficient


def _power(x: Expansion, y: Number) -> Expansion:
    if is_integer(y) and 0 <= y <= 16:
        return reduce(Expansion.__mul__, [x] * int(y.p), x.scale.lift(ONE))
    if not isinstance(y, fmpq):
        return _exp(_log(x) * y)

    def coefficient(k: int, at: Number) -> Number:
        return math.prod(((y - j) / (j + 1) for j in range(k)), start=ONE) * on_numbers("pow", [at, y - k])

    monomial, factor, rest = x.factored()
    x.scale.meromorphic &= is_integer(y) or monomial == UNIT
    lead = Expansion(x.scale, [(monomial * y, on_numbers("pow", [factor, y]))])
    return lead * _taylor(coefficient, ONE, rest)


def _log(x: Expansion) -> Expansion:
    monomial, factor, rest = x.factored()
    *rates, log_power = x.scale.rates(monomial)
    x.scale.meromorphic &= monomial == UNIT
    if not is_zero(log_power):
        raise CannotTell("log(log(t)) cannot be expanded")
    lead = Expansion(x.scale, [*zip(_EXPONENTS, rates, strict=True), (UNIT, on_numbers("log", [factor]))])
    return lead + _taylor(_coefficient("log"), ONE, rest)


def _exp(x: Expansion) -> Expansion:
    scale, (growing, constant, rest) = x.scale, x.split()
    tame = all(scale.growth(m) <= 0 for m, _ in x.errors)
    scale.meromorphic &= tame and not growing
    if tame and all(m in _EXPONENTS for m, _ in growing):
        monomial = sum((scale.monomial(_EXPONENTS.index(m), rate) for m, rate in growing), UNIT)
        return Expansion(scale, [(monomial, ONE)]) * _taylor(_coefficient("exp"), constant, rest)
    for level, rate in ((0, ONE), (2, ONE), (POWER, fmpq(12))):
        if (x + Expansion(scale, [(_EXPONENTS[level], rate)])).side() == -1:
            return scale.within(ONE, scale.monomial(level, -rate))
    raise CannotTell("an exponential could not be expanded")


def _unbounded(op: str, x: Expansion, c: fmpq = ONE) -> Expansion:
    """A function of x*sqrt(c), which may grow. Each series here errs by less than its next term."""
    scale, side = x.scale, x.side()
    scale.meromorphic = False
    if op in ("sin", "cos") or (op != "gamma" and not side):
        return scale.within(ONE if op in ("sin", "cos") else fmpq(2))
    if op == "atan" and side:
        return scale.lift(arb.pi() * side / 2) - apply_expansion(op, [_power(x, -ONE)])
    if op == "erfc" and side == -1:
        return scale.lift(fmpq(2)) - _unbounded(op, x * -ONE, c)
    inverse = _power(x, -ONE)
    square = inverse * inverse * (1 / c)
    if op == "erfc":
        series = (square * scale.within(fmpq(15, 8)) + fmpq(3, 4)) * square * square - square * HALF + ONE
        return _exp(x * x * -c) * inverse * series * (arb.pi() * c).rsqrt()
    stirling = ((square * scale.within(fmpq(1, 1260)) - fmpq(1, 360)) * square + fmpq(1, 12)) * inverse
    return _exp((x - HALF) * _log(x) - x + stirling) * (2 * arb.pi()).sqrt()


def apply_expansion(op: str, args: Sequence[Any]) -> Expansion:
    scale = next(arg.scale for arg in args if isinstance(arg, Expansion))
    x, *others = map(scale.lift, args)

    def of(name: str, *parts: Any) -> Expansion:
        return apply_expansion(name, parts)

    match op:
        case "add" | "mul":
            return reduce(Expansion.__add__ if op == "add" else Expansion.__mul__, others, x)
        case "neg":
            return x * -ONE
        case "div":
            return x * _power(others[0], -ONE)
        case "sqrt" | "pow" if op == "sqrt" or not isinstance(args[1], Expansion):
            return _power(x, HALF if op == "sqrt" else args[1])
        case "pow":
            y, (growing, constant, rest) = others[0], others[0].split()
            even = all(m == T and is_integer(rate / 2) for m, rate in growing) and rest.side() == 0
            if scale.whole and even and is_integer(constant) and x.side() == -1:
                return _exp(_log(x * -ONE) * y) * fmpq((-1) ** int(constant.p % 2))
            return _exp(_log(x) * y)
        case "exp" | "log":
            return _exp(x) if op == "exp" else _log(x)
        case "Abs" | "relu" | "step" | "sign":
            if (side := x.piece()) is None:
                slope = scale.within(ONE)
            else:
                slope = scale.lift(fmpq(side if op in ("Abs", "sign") else max(side, 0)))
            return x * slope if op in ("Abs", "relu") else slope
        case "Max" | "Min":
            for y in others:
                if (side := (y - x).piece()) is None:
                    x += (y - x) * scale.within(ONE)
                elif side == (1 if op == "Max" else -1):
                    x = y
            return x
        case "sinh" | "cosh":
            return (_exp(x) + _exp(x * -ONE) * (ONE if op == "cosh" else -ONE)) * HALF
        case "tanh":
            return scale.lift(ONE) - of("div", fmpq(2), _exp(x + x) + ONE)
        case "tan":
            return of("div", of("sin", x), of("cos", x))
        case "erf":
            return scale.lift(ONE) - of("erfc", x)
        case "Phi" if x.split()[0]:
            return _unbounded("erfc", x * -ONE, HALF) * HALF
        case "Phi":
            return of("erfc", x * -arb(2).rsqrt()) * HALF
        case "phi":
            return _exp(x * x * -HALF) * (2 * arb.pi()).rsqrt()
        case "factorial":
            return of("gamma", x + ONE)
        case "binomial" if others[0].side() in (0, 1) and (x - others[0]).side() in (0, 1):
            return of("div", of("factorial", x), of("factorial", others[0]) * of("factorial", x - others[0]))
        case "sin" | "cos" | "atan" | "erfc" | "gamma" | "asin" | "acos":
            growing, constant, rest = x.split()
            if not growing and all(scale.growth(m) <= 0 for m, _ in x.errors):
                return _taylor(_coefficient(op), constant, rest)
            if op not in ("asin", "acos"):
                return _unbounded(op, x)
    raise CannotTell(f"{op} could not be expanded")
