"""The domains, read from text. A new kind is one class, and one entry in `KINDS`.

Samples favour ends, zeros, kinks, low rank and the values of other variables: claims fail there.
"""

import math
import re
from dataclasses import dataclass
from functools import cache, partial

from gmpy2 import mpq

from tests.soundness.oracle import arrays
from tests.soundness.oracle.analysis import is_infinite
from tests.soundness.oracle.members import Function, Random, Sequence, Source, Spline, sources_of, throws
from tests.soundness.oracle.scalars import (
    HALF,
    ONE,
    ZERO,
    floor,
    is_exact,
    is_number,
    is_whole,
    of_number,
    sign,
)
from tests.soundness.oracle.truths import Unknown

SIMPLE = [*map(mpq, (0, 1, -1, 2, 0, 1, "1/2", -2, "-1/2", 3, "1/4", "3/2", -3, 4, "1/3"))]
SIMPLE += map(mpq, ("1/10", "-1/10", "1/100", 10, -10))
DICE = [("1/2", "1/2"), ("1/2", "1/2"), ("1/4", "3/4"), ("99/100", "1/100"), ("1/2", "1/3", "1/6")]
RANDOM = ("random", "iid", "gaussian")
MAX_LISTED, MAX_SAMPLED_SIZE, MAX_LENGTH = 60, 4, 12


def simple(draw):
    return draw.choice(SIMPLE[: draw.choice([4, 9, 15, 20])])


class Domain:
    is_empty = False

    def listed(self):
        """All the members, if there are few."""
        return [] if self.is_empty else None

    def sample(self, draw, point):
        """A member of a domain that is not empty. It may be tied to the values in `point`."""
        raise NotImplementedError

    def probes(self, draw, point, count):
        """The members at which to try a statement about all of them."""
        return [self.sample(draw, point) for _ in range(count)]

    def __contains__(self, value):
        """True only if it surely is a member."""
        return False


def _side(a, b):
    """The sign of b - a."""
    if is_infinite(a) or is_infinite(b):
        return (float(b) > float(a)) - (float(b) < float(a))
    return 0 if a is b else sign(b - a)


@dataclass
class Interval(Domain):
    low: object
    high: object
    brackets: str

    @property
    def is_empty(self):
        return _side(self.low, self.high) < (self.brackets != "[]")

    def listed(self):
        return [] if self.is_empty else None if _side(self.low, self.high) else [self.low]

    def __contains__(self, x):
        if not is_number(x):
            return False
        try:
            return _side(self.low, x) >= (self.brackets[0] == "(") and _side(x, self.high) >= (
                self.brackets[1] == ")"
            )
        except Unknown:
            return False

    @property
    def ends(self):
        return [end for end in (self.low, self.high) if not is_infinite(end)]

    def _candidate(self, draw, point):
        ends, chance = self.ends, draw.random()
        others = [value for value in point.values() if is_exact(value)]
        if chance < 0.15 and others:
            return draw.choice(others)
        if chance < 0.45 and ends:
            return draw.choice(ends) if draw.random() < 0.5 else draw.choice(ends) + simple(draw)
        if chance < 0.65 and len(ends) == 2:
            return ends[0] + (ends[1] - ends[0]) * mpq(draw.randint(1, 11), 12)
        return simple(draw) if chance < 0.92 else mpq(draw.randint(-400, 400), 100)

    def sample(self, draw, point):
        for _ in range(40):
            if (x := self._candidate(draw, point)) in self:
                return x
        raise Unknown

    def probes(self, draw, point, count):
        near = [end + shift for end in self.ends for shift in (ZERO, mpq(1, 1000), mpq(-1, 1000))]
        landmarks = [x for x in dict.fromkeys([*near, *SIMPLE]) if x in self][: count * 2 // 3]
        return landmarks + super().probes(draw, point, count - len(landmarks))


class Integers(Interval):
    def __init__(self, low, high, brackets):
        if not is_infinite(low):
            low = -floor(-low) if brackets[0] == "[" else floor(low) + 1
        if not is_infinite(high):
            high = floor(high) if brackets[1] == "]" else -floor(-high) - 1
        super().__init__(low, high, "[]")

    def listed(self):
        if len(self.ends) < 2 or self.high - self.low > MAX_LISTED:
            return None
        return [*map(mpq, range(int(self.low), int(self.high) + 1))]

    def __contains__(self, x):
        return is_exact(x) and is_whole(x) and super().__contains__(x)

    def _candidate(self, draw, point):
        return floor(super()._candidate(draw, point))


def _is_size(n):
    return is_whole(of_number(n)) and n >= 1


def _small(n):
    if n > MAX_SAMPLED_SIZE:
        raise Unknown
    return int(n)


def _filled(rows, columns, draw):
    choices = draw.choice([SIMPLE[:1], *[SIMPLE[:5]] * 4, *[SIMPLE[:15]] * 7])
    return arrays.matrix([[draw.choice(choices) for _ in range(columns)] for _ in range(rows)])


@dataclass
class Matrices(Domain):
    rows: object
    columns: object = ONE

    @property
    def is_empty(self):
        return not (_is_size(self.rows) and _is_size(self.columns))

    def __contains__(self, x):
        return (arrays.is_array(x) or is_number(x)) and arrays.shape(x) == (self.rows, self.columns)

    def sample(self, draw, point):
        others = [value for value in point.values() if arrays.is_array(value) and value in self]
        if others and draw.random() < 0.15:
            return draw.choice(others)
        return _filled(_small(self.rows), _small(self.columns), draw)


@dataclass
class Symmetric(Domain):
    size: object
    least_sign: int = -1  # of an eigenvalue

    @property
    def is_empty(self):
        return not _is_size(self.size)

    def sample(self, draw, point):
        n = _small(self.size)
        if self.least_sign < 0:
            return (a := _filled(n, n, draw)) + arrays.transpose(a)
        a = _filled(n, draw.randint(1, n), draw)
        return arrays.matmul(a, arrays.transpose(a)) + arrays.eye(n) * mpq(
            self.least_sign, draw.choice([1, 16])
        )


@dataclass
class Sequences(Domain):
    first: object
    last: object
    values: Domain

    @property
    def is_empty(self):
        if not all(is_whole(end) for end in (self.first, self.last) if not is_infinite(end)):
            return True
        return self.last >= self.first and self.values.is_empty

    def sample(self, draw, point):
        endless = is_infinite(self.last)
        count = draw.randint(1, 5) if endless else int(self.last - self.first) + 1
        if count > MAX_LENGTH:
            raise Unknown
        return Sequence(int(self.first), [self.values.sample(draw, point) for _ in range(count)], endless)


def _die(draw):
    return Source(tuple(map(mpq, draw.choice(DICE))))


@dataclass
class RandomVariables(Domain):
    values: Domain

    @property
    def is_empty(self):
        return self.values.is_empty

    def __contains__(self, x):
        if not isinstance(x, Random) or not all(source.chances for source in x.sources):
            return False
        return all(x.at(outcome) in self.values for _, outcome in throws(x.sources))

    def sample(self, draw, point):
        if draw.random() < 0.2 and (same := [value for value in point.values() if value in self]):
            return draw.choice(same)
        shared = [source for source in sources_of(point.values()) if source.chances]
        dice = draw.sample(shared, 1) if shared and draw.random() < 0.6 else []
        dice += [_die(draw)] * (not dice or draw.random() < 0.25)
        table = {tuple(outcome.values()): self.values.sample(draw, point) for _, outcome in throws(dice)}
        return Random(tuple(dice), lambda outcome: table[tuple(outcome[die] for die in dice)])


@dataclass
class Copies(Domain):
    count: object
    values: Domain

    @property
    def is_empty(self):
        return not _is_size(self.count) or self.values.is_empty

    def sample(self, draw, point):
        chances = _die(draw).chances
        dice = tuple(Source(chances) for _ in range(_small(self.count)))
        faces = [self.values.sample(draw, point) for _ in chances]
        return Random(dice, lambda outcome: Sequence(1, [faces[outcome[die]] for die in dice]))


@dataclass
class Gaussians(Domain):
    size: object

    @property
    def is_empty(self):
        return not _is_size(self.size)

    def sample(self, draw, point):
        shared = [source for source in sources_of(point.values()) if not source.chances] * draw.randint(0, 1)
        sources = tuple([*shared, *(Source() for _ in range(_small(self.size)))][: int(self.size)])
        side = draw.choice([1, -1])
        return Random(sources, lambda outcome: arrays.matrix([[side * outcome[s]] for s in sources]))


class Functions(Domain):
    def __init__(self, argument, *classes):
        """Each class is a bound on the least curvature, on the greatest, and on the slope."""
        self.argument, self.has_class = argument, bool(classes)
        floors, ceilings, slopes = zip((-math.inf, math.inf, math.inf), *classes, strict=True)
        if not all(is_exact(x) or is_infinite(x) for x in (*floors, *ceilings, *slopes)):
            raise Unknown
        self.least, self.most, self.steepest = max(floors), min(ceilings), min(slopes)

    @property
    def is_empty(self):
        too_steep = self.steepest < 0 or (self.least > 0 and not is_infinite(self.steepest))
        return self.argument.is_empty or self.least > self.most or too_steep

    def sample(self, draw, point):
        size = _small(getattr(self.argument, "rows", 1))
        if is_infinite(self.steepest):
            splines = [self._curved(draw) for _ in range(size)]
        else:
            shares = [ONE] if size == 1 else [mpq(3, 5), mpq(4, 5), ZERO, ZERO][:size]
            splines = [self._straight(self.steepest * share, draw) for share in shares]
        return Function(simple(draw), splines, draw.choice([ZERO, HALF, ONE]) if self.has_class else None)

    def _curved(self, draw):
        low = mpq(-2) if is_infinite(self.least) else self.least
        high = low + 4 if is_infinite(self.most) else self.most
        before, after = (low + (high - low) * draw.choice([0, 0, 1, 2, 4, 4]) / 4 for _ in range(2))
        jump = abs(simple(draw)) * is_infinite(self.most) if self.has_class else simple(draw)
        leap = ZERO if self.has_class else draw.choice([ZERO, ZERO, ONE])
        return Spline(simple(draw), before, draw.choice(SIMPLE[:3]), jump, after - before, leap)

    def _straight(self, steepest, draw):
        before, after = (steepest * draw.choice([-1, -1, 0, HALF, 1, 1]) for _ in range(2))
        if not is_infinite(self.most) or (after < before and not is_infinite(self.least)):
            after = before
        return Spline(before, knot=draw.choice(SIMPLE[:3]), jump=after - before)


# Each name with the kinds of its arguments, where n is a number and D a domain, and what builds it.
KINDS = {
    "vector": ("n", Matrices),
    "matrix": ("nn", Matrices),
    "symmetric": ("n", Symmetric),
    "psd": ("n", partial(Symmetric, least_sign=0)),
    "pd": ("n", partial(Symmetric, least_sign=1)),
    "seq": ("nnD", Sequences),
    "random": ("D", RandomVariables),
    "iid": ("nD", Copies),
    "gaussian": ("n", Gaussians),
    "function": ("DDDDD", Functions),
    "convex": ("", lambda: (ZERO, math.inf, math.inf)),
    "strongly_convex": ("n", lambda mu: (mu, math.inf, math.inf)),
    "smooth": ("n", lambda bound: (-bound, bound, math.inf)),
    "lipschitz": ("n", lambda bound: (-math.inf, math.inf, bound)),
}


@cache
def split(text):
    """The leading word, the brackets and the texts between their commas. Brackets need not match."""
    text = {"real": "(-oo, oo)", "int": "int (-oo, oo)"}.get(text.strip(), text.strip())
    name, inside = re.fullmatch(r"(\w*)\s*(.*)", text).groups()
    parts, depth = [""], 0
    for char in inside[1:-1]:
        depth += (char in "([") - (char in ")]")
        parts = [*parts, ""] if char == "," and not depth else [*parts[:-1], parts[-1] + char]
    return name, inside[:1] + inside[-1:], tuple(part.strip() for part in parts if part)


def read(text, value_of, kinds=KINDS):
    """`value_of` gives the value of a term's text. Raises Undefined if an end or a size has none."""

    def number(part):
        return value if is_infinite(value := value_of(part)) else of_number(value)

    name, brackets, parts = split(text)
    if name in ("", "int"):
        return (Integers if name else Interval)(*map(number, parts), brackets)
    if name not in kinds:
        raise Unknown
    letters, build = kinds[name]
    return build(
        *(number(p) if k == "n" else read(p, value_of, kinds) for k, p in zip(letters, parts, strict=False))
    )
