"""The domains of numbers, arrays, sets, families and maps.

Samples favour ends, zeros, kinks, low rank and the values of other variables: claims fail there.
"""

import math
from dataclasses import dataclass
from itertools import product

from gmpy2 import mpq

from tests.soundness.oracle import arrays
from tests.soundness.oracle.analysis import is_infinite
from tests.soundness.oracle.members import (
    Family,
    Random,
    Sequence,
    Table,
    Token,
    Written,
    key,
    leading,
    sources_of,
    together,
)
from tests.soundness.oracle.scalars import (
    ONE,
    ZERO,
    floor,
    greatest,
    inverse,
    is_exact,
    is_number,
    is_whole,
    of_number,
    sign,
)
from tests.soundness.oracle.truths import Undefined, Unknown, require

SIMPLE = [*map(mpq, (0, 1, -1, 2, 0, 1, "1/2", -2, "-1/2", 3, "1/4", "3/2", -3, 4, "1/3"))]
SIMPLE += map(mpq, ("1/10", "-1/10", "1/100", 10, -10))
NEAR = mpq(1, 1000)
CLOSE_LOOK = 50  # with so many probes, some lie far out and very near the ends
MAX_LISTED, MAX_SAMPLED_SIZE, MAX_LENGTH, MAX_CELLS = 60, 4, 12, 40


def simple(draw):
    return draw.choice(SIMPLE[: draw.choice([4, 9, 15, 20])])


class Domain:
    is_empty = False

    @property
    def outcomes(self):
        """Where a member lies at one outcome."""
        return self

    def listed(self):
        """All the members, if there are few."""
        return [] if self.is_empty else None

    def sample(self, draw, point):
        """A member of a domain that is not empty. It may be tied to the values in `point`."""
        raise NotImplementedError

    def probes(self, draw, point, count):
        """The members at which to try a statement about all of them."""
        return [self.sample(draw, point) for _ in range(count)]

    def has(self, value):
        """Raises Unknown if it cannot tell."""
        raise Unknown

    def as_path(self):
        """An interval, and a function that takes it onto this domain."""
        raise Unknown

    def __contains__(self, value):
        """True only if it surely is a member."""
        try:
            return self.has(value)
        except (Undefined, Unknown):
            return False

    def cell(self, value, cuts):
        """One of finitely many parts. A number goes by whether it is below, at or above each cut."""
        return key(value) if self.listed() else sum(1 + sign(leading(value) - cut) for cut in cuts)

    def cells(self, cuts):
        return map(key, listed) if (listed := self.listed()) else range(2 * len(cuts) + 1)

    def parts(self):
        """As a value, a set has no part that could be undefined."""
        return []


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
    whole = False

    @property
    def is_empty(self):
        return _side(self.low, self.high) < (self.brackets != "[]")

    def listed(self):
        return [] if self.is_empty else None if _side(self.low, self.high) else [self.low]

    def has(self, x):
        if not is_number(x):
            return False
        return _side(self.low, x) >= (self.brackets[0] == "(") and _side(x, self.high) >= (
            self.brackets[1] == ")"
        )

    def as_path(self):
        return self, lambda x: x

    def surrounds(self, x):
        return _side(self.low, x) > 0 and _side(x, self.high) > 0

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
        near = [end + shift for end in self.ends for shift in (ZERO, NEAR, -NEAR)]
        if count >= CLOSE_LOOK:
            near += [end + side * NEAR**2 for end in self.ends for side in (1, -1)]
            near += [side * mpq(x) for x in (30, 400, "1/4") for side in (1, -1)]
        landmarks = [x for x in dict.fromkeys([*near, *SIMPLE]) if x in self][: count * 2 // 3]
        return landmarks + super().probes(draw, point, count - len(landmarks))


LINE = Interval(-math.inf, math.inf, "()")


class Integers(Interval):
    whole = True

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

    def has(self, x):
        return super().has(x) and is_whole(x)

    def _candidate(self, draw, point):
        return floor(super()._candidate(draw, point))


def is_size(n):
    return is_whole(of_number(n)) and n >= 1


def small(n):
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
        return not (is_size(self.rows) and is_size(self.columns))

    def has(self, x):
        return (arrays.is_array(x) or is_number(x)) and arrays.shape(x) == (self.rows, self.columns)

    def as_path(self):
        return (LINE if self.rows == self.columns == 1 else super()).as_path()

    def sample(self, draw, point):
        others = [value for value in point.values() if arrays.is_array(value) and value in self]
        if others and draw.random() < 0.15:
            return draw.choice(others)
        return _filled(small(self.rows), small(self.columns), draw)

    def probes(self, draw, point, count):
        """Some lie far out, and some next to another value."""
        if count >= CLOSE_LOOK and self.rows == self.columns == 1:
            return LINE.probes(draw, point, count)
        centres = [x for x in point.values() if x in self]
        found = super().probes(draw, point, count)
        for k in range(2, count, 3):
            found[k] = found[k] * 30
        for k in range(4, count if centres else 0, 3):
            found[k] = centres[k // 6 % len(centres)] + found[k] * NEAR * (-1) ** k
        return found


@dataclass
class Symmetric(Domain):
    size: object
    least_sign: int = -1  # of an eigenvalue

    @property
    def is_empty(self):
        return not is_size(self.size)

    def has(self, x):
        if not Matrices(self.size, self.size).has(x) or key(x) != key(arrays.transpose(x)):
            return False
        return sign(arrays.extreme_eigenvalues(x)[0]) >= self.least_sign

    def sample(self, draw, point):
        n = small(self.size)
        if self.least_sign < 0:
            return (a := _filled(n, n, draw)) + arrays.transpose(a)
        a = _filled(n, draw.randint(1, n), draw)
        return arrays.matmul(a, arrays.transpose(a)) + arrays.eye(n) * mpq(
            self.least_sign, draw.choice([1, 16])
        )


@dataclass
class Simplex(Domain):
    rows: object

    @property
    def is_empty(self):
        return not is_size(self.rows)

    def has(self, x):
        if not Matrices(self.rows).has(x):
            return False
        return all(sign(entry) >= 0 for entry in arrays.entries(x)) and not sign(sum(arrays.entries(x)) - 1)

    def as_path(self):
        if self.rows > 2:
            raise Unknown
        return Interval(ZERO, ONE, "[]"), lambda t: arrays.matrix([[t], [1 - t]]) if self.rows == 2 else ONE

    def sample(self, draw, point):
        choices = draw.choice([(0, 1), (0, 1, 2), (1, 2, 3), (1, 2, 3), (1, 1, 50)])
        weights = [mpq(draw.choice(choices)) for _ in range(small(self.rows))]
        weights[draw.randrange(len(weights))] += not any(weights)
        return arrays.matrix([[weight / sum(weights)] for weight in weights])


@dataclass
class Points(Domain):
    """A finite set, of which every subset is measurable."""

    members: list

    def listed(self):
        return self.members

    def has(self, x):
        return isinstance(x, Token) and x in self.members

    def sample(self, draw, point):
        return draw.choice(self.members)


class Sets(Domain):
    def sample(self, draw, point):
        if draw.random() < 0.12:
            return draw.choice([Interval(ZERO, ONE, "()"), Integers(ONE, math.inf, "[)")])
        return Points([*map(Token, range(draw.choice([1, 2, 2, 2, 3, 3])))])


class Convex(Domain):
    """A closed convex set that is not empty."""

    def nearest(self, x):
        raise NotImplementedError

    def has(self, x):
        return Matrices(self.rows).has(x) and not any(map(sign, arrays.entries(self.nearest(x) - x)))

    def sample(self, draw, point):
        return self.nearest(Matrices(self.rows).sample(draw, point))


@dataclass
class Box(Convex):
    sides: list  # closed intervals

    @property
    def rows(self):
        return len(self.sides)

    def _pairs(self, x):
        require(Matrices(self.rows).has(x))
        return zip(self.sides, arrays.entries(x), strict=True)

    def nearest(self, x):
        def clipped(side, entry):
            entry = entry if is_infinite(side.low) else greatest(entry, side.low)
            return entry if is_infinite(side.high) else -greatest(-entry, -side.high)

        return arrays.matrix([[clipped(*pair)] for pair in self._pairs(x)])

    def surrounds(self, x):
        return all(side.surrounds(entry) for side, entry in self._pairs(x))


@dataclass
class Slab(Convex):
    """The points whose inner product with `normal` lies in an interval."""

    normal: object
    heights: Box

    @property
    def rows(self):
        return arrays.shape(self.normal)[0]

    def nearest(self, x):
        height = arrays.dot(self.normal, x)
        return x + self.normal * (
            (self.heights.nearest(height) - height) * inverse(arrays.dot(*[self.normal] * 2))
        )

    def surrounds(self, x):
        return self.heights.surrounds(arrays.dot(self.normal, x))


@dataclass
class ConvexSets(Domain):
    size: object

    @property
    def is_empty(self):
        return not is_size(self.size)

    def sample(self, draw, point):
        def side():
            low, high = sorted(draw.choice(SIMPLE[:9]) for _ in range(2))
            return Interval(draw.choice([low, low, -math.inf]), draw.choice([high, high, math.inf]), "[]")

        if draw.random() < 0.5:
            return Box([side() for _ in range(small(self.size))])
        return Slab(
            arrays.matrix([[mpq(draw.choice([1, -1, 2]))] for _ in range(small(self.size))]), Box([side()])
        )


def _parts(values, count, draw, point):
    """Members of a domain, each of which may be tied to those before it."""
    found = {}
    for position in range(count):
        found[position] = values.sample(draw, point | found)
    return [*found.values()]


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

    def has(self, x):
        if isinstance(x, Random) and self.values.outcomes is not self.values:
            return type(self.values)(Sequences(self.first, self.last, self.values.outcomes)).has(x)
        if not isinstance(x, Sequence | Family):
            raise Unknown
        return (x.first, x.last) == (self.first, self.last) and all(map(self.values.has, x.parts()))

    def probes(self, draw, point, count):
        """A close look at endless sequences of numbers starts with constant ones."""
        of_numbers = count >= CLOSE_LOOK and is_infinite(self.last) and isinstance(self.values, Interval)
        numbers = self.values.probes(draw, point, CLOSE_LOOK)[:12] if of_numbers else ()
        constant = [Sequence(int(self.first), [x], True) for x in numbers]
        return constant + super().probes(draw, point, count - len(constant))

    def sample(self, draw, point):
        endless = is_infinite(self.last)
        count = draw.randint(1, 5) if endless else int(self.last - self.first) + 1
        if count > MAX_LENGTH:
            raise Unknown
        entries = _parts(self.values, count, draw, point)
        # Gaussians that repeat could never be independent.
        cut = endless and not all(source.chances for source in sources_of(entries))
        return together(entries, lambda parts: Sequence(int(self.first), parts, endless, cut=cut))


class Maps(Domain):
    def __init__(self, *parts):
        self.arguments, self.values = parts[:-1], parts[-1]

    @property
    def is_empty(self):
        return self.values.is_empty and not any(argument.is_empty for argument in self.arguments)

    def has(self, x):
        if not isinstance(x, Table) or x.arguments != self.arguments or x.slope:
            raise Unknown
        return all(map(self.values.has, x.values.values()))

    def probes(self, draw, point, count):
        """On the line, the first marks the null set where the oracle's functions have their gaps."""
        marks = Written(self.arguments, lambda x: mpq(int(is_exact(x) and is_whole(2 * x))))
        on_line = (*self.arguments, self.values) == (LINE, LINE)
        return [*[marks] * on_line, *super().probes(draw, point, count - on_line)]

    def sample(self, draw, point):
        cuts = tuple(sorted({draw.choice(SIMPLE[:9]) for _ in range(2)}))
        cells = [*product(*(() if part.is_empty else part.cells(cuts) for part in self.arguments))]
        if len(cells) > MAX_CELLS:
            raise Unknown
        is_line = type(self.values) is Interval and not self.values.ends
        slope = simple(draw) if is_line and draw.random() < 0.5 else ZERO
        values = _parts(self.values, len(cells), draw, point)
        if (*self.arguments, self.values) == (LINE, LINE) and draw.random() < 0.15:  # 0 but at the cuts
            slope, values = ZERO, [x * (cell % 2) for (cell,), x in zip(cells, values, strict=True)]
        return together(
            values,
            lambda parts: Table(self.arguments, cuts, dict(zip(cells, parts, strict=True)), slope),
        )
