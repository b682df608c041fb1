"""Numbers: exact rationals where that is possible, and otherwise 256 bits with a bound on the error."""

import math

import gmpy2
from gmpy2 import mpfr, mpq

from tests.soundness.oracle.truths import Undefined, Unknown, require

WIDE = gmpy2.context(precision=256)
ROUNDING = mpfr(2) ** -250
ZERO, ONE = mpq(0), mpq(1)
MAX_EXACT_BITS = 4000
MAX_EXPONENT = 10**8  # of a value, in bits; beyond 2**30 the library would round to 0 or to infinity


class Ball:
    __slots__ = ("mid", "radius")

    def __init__(self, mid, radius=0):
        if not gmpy2.is_finite(mid) or abs(gmpy2.get_exp(mid)) > MAX_EXPONENT:
            raise Unknown
        self.mid, self.radius = mid, radius + abs(mid) * ROUNDING

    def __add__(self, other):
        if not is_number(other):
            return NotImplemented
        other = ball(other)
        return Ball(WIDE.add(self.mid, other.mid), self.radius + other.radius)

    def __mul__(self, other):
        if not is_number(other):
            return NotImplemented
        if is_exact(other) and not other:
            return ZERO
        other = ball(other)
        radius = abs(self.mid) * other.radius + (abs(other.mid) + other.radius) * self.radius
        return Ball(WIDE.mul(self.mid, other.mid), radius)

    def __neg__(self):
        return Ball(WIDE.minus(self.mid), self.radius)

    def __abs__(self):
        return Ball(WIDE.abs(self.mid), self.radius)

    def __sub__(self, other):
        return self + -other

    def __rsub__(self, other):
        return -self + other

    def __float__(self):
        return float(self.mid)

    def __repr__(self):
        return f"{self.mid:.12g}"

    __radd__, __rmul__ = __add__, __mul__


def is_exact(x):
    return isinstance(x, (mpq, int))


def is_number(x):
    return isinstance(x, (mpq, Ball, int))


def ball(x):
    return x if isinstance(x, Ball) else Ball(mpfr(x, 256))


def estimate(value, error):
    return Ball(mpfr(value, 256), mpfr(error))


def widened(x, error):
    return Ball(ball(x).mid, ball(x).radius + error)


def largest(x):
    """A bound on the magnitude."""
    return abs(x.mid) + x.radius if isinstance(x, Ball) else abs(mpfr(x))


def least(x):
    return abs(x.mid) - x.radius if isinstance(x, Ball) else abs(mpfr(x))


def may_be_zero(x):
    return not x if is_exact(x) else abs(x.mid) <= 2 * x.radius


def sign(x):
    if is_exact(x):
        return gmpy2.sign(x)
    if may_be_zero(x):
        raise Unknown
    return gmpy2.sign(x.mid)


def floor(x):
    if largest(x) > 1e60:
        raise Unknown
    if is_exact(x):
        return mpq(math.floor(x))
    below = mpq(math.floor(mpq(x.mid)))
    if may_be_zero(x - below) or may_be_zero(x - below - 1):
        raise Unknown
    return below


def is_whole(x):
    return x.denominator == 1 if is_exact(x) else not sign(x - floor(x))


def whole(x):
    require(is_number(x) and is_whole(x))
    return int(x)


def smooth(function, rational_at=(None, None), steepest=lambda x, value: 1):
    """A function of balls. Twice `steepest` bounds its slope near the argument."""

    def apply(x):
        if is_exact(x) and x == rational_at[0]:
            return mpq(rational_at[1])
        x = ball(x)
        if x.radius > 1e-3:
            raise Unknown
        value = function(x.mid)
        if not value and x.mid != rational_at[0]:
            raise Unknown  # too small to be represented
        return Ball(value, 2 * x.radius * steepest(x.mid, value))

    return apply


def inverse(x):
    require(sign(x))
    return ONE / x if is_exact(x) else Ball(WIDE.div(1, x.mid), 2 * x.radius / x.mid**2)


_exp = smooth(WIDE.exp, (0, 1), lambda x, value: value)
sin, cos = smooth(WIDE.sin, (0, 0)), smooth(WIDE.cos, (0, 1))
atan, erf = smooth(WIDE.atan, (0, 0)), smooth(WIDE.erf, (0, 0))
erfc = smooth(WIDE.erfc, (0, 1), lambda x, value: value * (2 + 2 * abs(x)))
PI, E = Ball(WIDE.const_pi()), _exp(ONE)


def exp(x):
    if largest(x) > MAX_EXPONENT / 2 and sign(x) < 0:
        return estimate(0, mpfr(2) ** -(MAX_EXPONENT // 4))
    return _exp(x)


def log(x):
    require(sign(x) > 0)
    return ZERO if x == 1 else Ball(WIDE.log(ball(x).mid), 2 * ball(x).radius / ball(x).mid)


def _whole_power(x, count):
    if is_exact(x) and count * (x.numerator.bit_length() + x.denominator.bit_length()) < MAX_EXACT_BITS:
        return mpq(x) ** count
    if count > 2**60:
        raise Unknown
    if count < 2:
        return x if count else ONE
    half = _whole_power(ball(x), count // 2)
    return half * half * x if count % 2 else half * half


def power(x, y):
    if is_exact(y) and y.denominator == 1:
        count = int(y) % 2 if is_exact(x) and abs(x) == 1 else abs(int(y))
        return _whole_power(x if y >= 0 else inverse(x), count)
    if not sign(x):
        require(sign(y) > 0)
        return ZERO
    if sign(x) < 0:
        require(is_whole(y))
    if is_exact(x) and is_exact(y) and y.denominator < 100:
        roots = [gmpy2.iroot(part, y.denominator) for part in (x.numerator, x.denominator)]
        if all(is_root for _, is_root in roots):
            return power(mpq(roots[0][0], roots[1][0]), mpq(y.numerator))
    return exp(y * log(x))


def sqrt(x):
    return power(x, mpq(1, 2))


def root_of_square(x):
    """The root of what is known not to be negative."""
    return estimate(0, gmpy2.sqrt(largest(x))) if not is_exact(x) and may_be_zero(x) else sqrt(x)


def asin(x):
    require(sign(1 - x * x) >= 0)
    return 2 * atan(x * inverse(1 + sqrt(1 - x * x)))


def gamma(x):
    if largest(x) > 500:
        raise Unknown
    if is_whole(x):
        require(x > 0)
        return mpq(math.factorial(int(x) - 1))
    return smooth(WIDE.gamma, steepest=lambda x, value: abs(value) * (1 + abs(WIDE.digamma(x))))(x)


def binomial(n, k):
    if sign(k) < 0 or sign(n) < 0:
        raise Unknown  # the docs leave this open
    if sign(n - k) >= 0:
        return gamma(n + 1) * inverse(gamma(k + 1) * gamma(n - k + 1))
    if is_whole(n) and is_whole(k):
        return ZERO
    raise Unknown


def greatest(*values):
    best = values[0]
    for x in values[1:]:
        if is_exact(x - best) or not may_be_zero(x - best):
            best = x if sign(x - best) > 0 else best
        else:
            best = widened(best, largest(x - best))
    return best


def _periodic(function):
    def apply(x):
        if largest(x) > 1e40:
            raise Unknown
        return function(x)

    return apply


def _tanh(x):
    decay = exp(-2 * abs(x))
    return ZERO if not sign(x) else sign(x) * (1 - decay) * inverse(1 + decay)


def of_number(x):
    if not is_number(x):
        raise Undefined
    return x


HALF = mpq(1, 2)
_ROOT_HALF, _PEAK = sqrt(HALF), inverse(sqrt(2 * PI))
FUNCTIONS = {
    "exp": exp,
    "log": lambda x, *base: log(x) * inverse(log(*base)) if base else log(x),
    "sqrt": sqrt,
    "sin": _periodic(sin),
    "cos": _periodic(cos),
    "tan": _periodic(lambda x: sin(x) * inverse(cos(x))),
    "asin": asin,
    "acos": lambda x: ZERO if x == 1 else PI * HALF - asin(x),
    "atan": atan,
    "sinh": lambda x: (exp(x) - exp(-x)) * HALF,
    "cosh": lambda x: (exp(x) + exp(-x)) * HALF,
    "tanh": _tanh,
    "erf": erf,
    "erfc": erfc,
    "Phi": lambda x: erfc(-x * _ROOT_HALF) * HALF,
    "phi": lambda x: exp(-x * x * HALF) * _PEAK,
    "gamma": gamma,
    "factorial": lambda x: gamma(x + 1),
    "binomial": binomial,
    "Abs": abs,
    "floor": floor,
    "ceil": lambda x: -floor(-x),
    "sign": lambda x: mpq(sign(x)),
    "step": lambda x: mpq(int(sign(x) > 0)),
    "relu": lambda x: greatest(x, ZERO),
    "Max": greatest,
    "Min": lambda *values: -greatest(*(-x for x in values)),
}
