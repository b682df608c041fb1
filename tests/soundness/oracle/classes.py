"""The classes of functions: members to sample, and a test of whether a function is one."""

import math
from dataclasses import dataclass
from itertools import combinations

from gmpy2 import mpq

from tests.soundness.oracle import analysis, arrays
from tests.soundness.oracle.analysis import is_infinite
from tests.soundness.oracle.domains import SIMPLE, Convex, Domain, Interval, simple, small
from tests.soundness.oracle.members import Function, Spline
from tests.soundness.oracle.scalars import HALF, ONE, ZERO, is_exact, may_be_zero, of_number, sign
from tests.soundness.oracle.truths import FALSE, SEEMS_TRUE, Undefined, Unknown


@dataclass
class Class:
    least: object = -math.inf  # curvature
    most: object = math.inf
    steepest: object = math.inf
    trends: frozenset = frozenset()  # 1 if it is increasing, and -1 if decreasing
    differentiable: bool = False


CLASSES = {
    "convex": ("", lambda: Class(least=ZERO)),
    "concave": ("", lambda: Class(most=ZERO)),
    "increasing": ("", lambda: Class(trends=frozenset([1]))),
    "decreasing": ("", lambda: Class(trends=frozenset([-1]))),
    "differentiable": ("", lambda: Class(differentiable=True)),
    "strongly_convex": ("n", lambda mu: Class(least=mu)),
    "smooth": ("n", lambda bound: Class(-bound, bound, differentiable=True)),
    "lipschitz": ("n", lambda bound: Class(steepest=bound)),
}


class Functions(Domain):
    def __init__(self, argument, *classes):
        self.argument, self.has_gradient = argument, any(not kind.trends for kind in classes)
        self.everywhere = not isinstance(argument, Convex) and not getattr(argument, "ends", ())
        classes = (Class(), *classes)
        if not all(is_exact(x) or is_infinite(x) for c in classes for x in (c.least, c.most, c.steepest)):
            raise Unknown
        self.least, self.most = max(c.least for c in classes), min(c.most for c in classes)
        self.steepest = min(c.steepest for c in classes)
        self.trends = frozenset().union(*(c.trends for c in classes))
        self.differentiable = any(c.differentiable for c in classes)

    @property
    def is_straight(self):
        """Whether its samples are piecewise linear, which keeps their slopes within bounds."""
        return bool(self.trends) or not is_infinite(self.steepest)

    @property
    def is_empty(self):
        clash = self.least > self.most or self.steepest < 0 or (self.least > 0 and self.is_straight)
        if not self.everywhere and (clash or self.argument.is_empty):
            raise Unknown  # on a small domain there may be room for both
        return self.argument.is_empty or clash

    def sample(self, draw, point):
        size = small(getattr(self.argument, "rows", 1))
        if self.is_straight:
            shares = [ONE] if size == 1 else [mpq(3, 5), mpq(4, 5), ZERO, ZERO][:size]
            steepest = mpq(2) if is_infinite(self.steepest) else self.steepest
            splines = [self._straight(steepest * share, draw) for share in shares]
        else:
            splines = [self._curved(draw) for _ in range(size)]
        at_kink = draw.choice([ZERO, HALF, ONE]) if self.has_gradient else None
        if self.everywhere:
            return Function(simple(draw), splines, at_kink)
        side = is_infinite(self.most) - is_infinite(self.least)
        may_leap = isinstance(self.argument, Interval) and not (self.is_straight or self.differentiable)
        return Function(
            simple(draw), splines, at_kink, self.argument, mpq(side * may_leap * draw.randint(0, 1))
        )

    def _jump(self, jump):
        """A change of slope that the classes allow."""
        allowed = is_infinite(self.most if jump > 0 else self.least) and not self.differentiable
        return jump if allowed else ZERO

    def _curved(self, draw):
        low = (
            self.least
            if not is_infinite(self.least)
            else mpq(-2)
            if is_infinite(self.most)
            else self.most - 4
        )
        high = low + 4 if is_infinite(self.most) else self.most
        before, after = (low + (high - low) * draw.choice([0, 0, 1, 2, 4, 4]) / 4 for _ in range(2))
        jump = self._jump(change := simple(draw)) or self._jump(-change)
        leap = ZERO if self.has_gradient else draw.choice([ZERO, ZERO, ONE])
        return Spline(simple(draw), before, draw.choice(SIMPLE[:3]), jump, after - before, leap)

    def _straight(self, steepest, draw):
        slopes = [s for s in (-1, -1, -HALF, 0, HALF, 1, 1) if all(s * trend >= 0 for trend in self.trends)]
        before, after = (steepest * draw.choice(slopes) for _ in range(2))
        leap = ZERO if self.has_gradient else mpq(sum(self.trends) * draw.randint(0, 1))
        return Spline(before, knot=draw.choice(SIMPLE[:3]), jump=self._jump(after - before), leap=leap)


def _is_negative(x):
    return not may_be_zero(x) and sign(x) < 0


def _margins(domain, value, x, y):
    """What the classes need not to be negative, between two points."""
    rise, square = value(y) - value(x), arrays.dot(y - x, y - x)
    sag = 4 * (value(x) + value(y)) - 8 * value((x + y) * HALF)
    if not is_infinite(domain.least):
        yield sag - domain.least * square
    if not is_infinite(domain.most):
        yield domain.most * square - sag
    if not is_infinite(domain.steepest):
        yield domain.steepest**2 * square - rise * rise
    yield from (trend * rise * (y - x) for trend in domain.trends)


def belongs(judge, function, domain):
    def value(x):
        return of_number(function.apply(judge, x))

    points = domain.argument.probes(judge.draw, {}, judge.breadth)
    if any(_is_negative(m) for pair in combinations(points, 2) for m in _margins(domain, value, *pair)):
        return FALSE
    if domain.differentiable and isinstance(domain.argument, Interval):
        try:
            for x in filter(domain.argument.surrounds, points):
                analysis.derivative(value, x, 0)
        except Undefined:
            return FALSE
    return SEEMS_TRUE
