"""Probability laws: on finitely many values, normal, or uniform on an interval."""

import math
from dataclasses import dataclass
from functools import reduce

from gmpy2 import mpq

from tests.soundness.oracle import analysis, arrays, scalars
from tests.soundness.oracle.members import Token, key
from tests.soundness.oracle.scalars import HALF, ONE, ZERO, inverse, is_number, log, of_number, sign
from tests.soundness.oracle.truths import Unknown, require

OFF_SUPPORT = mpq(7, 3)  # where a density may be anything, it is this


class Law:
    def mean(self, function, judge):
        raise NotImplementedError

    def density(self, other, x):
        """Of this law with respect to the other."""
        raise NotImplementedError


@dataclass
class Finite(Law):
    rows: list  # a chance and a value; no chance is 0

    def mean(self, function, judge):
        return reduce(arrays.add, (chance * function(x) for chance, x in self.rows))

    def chance(self, x):
        return sum((chance for chance, other in self.rows if key(other) == key(x)), ZERO)

    def density(self, other, x):
        require(isinstance(other, Finite) and all(sign(other.chance(y)) for _, y in self.rows))
        return self.chance(x) * inverse(below) if sign(below := other.chance(x)) else OFF_SUPPORT

    def parts(self):
        return [Token(frozenset((key(x), key(self.chance(x))) for _, x in self.rows))]


class Continuous(Law):
    def density(self, other, x):
        require(isinstance(other, Continuous) and other.covers(self))
        return self.height(x) * inverse(below) if sign(below := other.height(x)) else OFF_SUPPORT

    def parts(self):
        return [*vars(self).values()]


@dataclass
class Normal(Continuous):
    centre: object
    deviation: object

    def from_gaussian(self, z):
        return self.centre + self.deviation * z

    def mean(self, function, judge):
        return analysis.gaussian_mean(lambda z: function(self.from_gaussian(*z)), 1, lambda: judge.kinks)

    def height(self, x):
        scale = inverse(self.deviation)
        return scalars.FUNCTIONS["phi"]((of_number(x) - self.centre) * scale) * scale

    def covers(self, other):
        return True


@dataclass
class Uniform(Continuous):
    low: object
    high: object

    def from_gaussian(self, z):
        return self.low + (self.high - self.low) * scalars.FUNCTIONS["Phi"](z)

    def mean(self, function, judge):
        return analysis.integral(function, self.low, self.high) * inverse(self.high - self.low)

    def height(self, x):
        inside = sign(of_number(x) - self.low) > 0 and sign(self.high - x) > 0
        return inverse(self.high - self.low) if inside else ZERO

    def covers(self, other):
        return (
            isinstance(other, Uniform) and min(sign(other.low - self.low), sign(self.high - other.high)) >= 0
        )


def finite(chances, values):
    require(all(sign(chance) >= 0 for chance in chances) and not sign(sum(chances) - 1))
    return Finite([row for row in zip(chances, values, strict=True) if sign(row[0])])


def normal(mean, variance):
    deviation = scalars.sqrt(of_number(variance))
    return Normal(of_number(mean), deviation) if sign(variance) else finite([ONE], [of_number(mean)])


def uniform(low, high):
    require(sign(of_number(high) - of_number(low)) > 0)
    return Uniform(low, high)


def categorical(vector):
    chances = arrays.entries(arrays.column(vector))
    return finite(chances, [mpq(k + 1) for k in range(len(chances))])


def as_law(value):
    return value if isinstance(value, Law) else categorical(value)


def normal_pair(first, second, covariance):
    """A count of standard Gaussians, the pair as a function of them, and any rays of kinks."""
    spread = scalars.sqrt(first)
    require(sign(second) >= 0 and sign(first * second - covariance * covariance) >= 0)
    if not sign(first):
        return (1, lambda z: [ZERO, scalars.sqrt(second) * z]) if sign(second) else (0, lambda: [ZERO, ZERO])
    along = covariance * inverse(spread)
    across = scalars.sqrt(second - covariance * covariance * inverse(first))
    if not sign(across):
        return 1, lambda z: [spread * z, along * z]
    rays = math.pi / 2, math.atan2(-float(along), float(across))
    return 2, lambda z, w: [spread * z, along * z + across * w], rays


def divergence(first, second, judge):
    if not isinstance(first, Law) and not isinstance(second, Law):
        require(arrays.shape(first) == arrays.shape(second))
    first, second = as_law(first), as_law(second)
    if isinstance(first, Continuous):  # a mean would take a missing density for a null set
        require(isinstance(second, Continuous) and second.covers(first))
    return first.mean(lambda x: log(first.density(second, x)), judge)


def entropy(law):
    require(isinstance(law, Finite))
    return -sum((chance * log(law.chance(x)) for chance, x in law.rows), ZERO)


def _bernoulli(chance):
    if not is_number(chance):
        raise Unknown
    return finite([1 - chance, chance], [ZERO, ONE])


RADEMACHER = finite([HALF, HALF], [-ONE, ONE])
FUNCTIONS = {"Normal": normal, "Bernoulli": _bernoulli, "Uniform": uniform, "Categorical": categorical}
