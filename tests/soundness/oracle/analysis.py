"""Limits, derivatives, series, integrals and Gaussian means, of functions of the oracle's numbers.

These are numerical. Each is worked out at least twice, and the disagreement, much enlarged, is its error.
"""

import math
from contextlib import suppress
from functools import cache, lru_cache, partial, reduce
from itertools import pairwise, product

import numpy as np
from gmpy2 import mpq
from scipy.integrate import quad

from tests.soundness.oracle import arrays
from tests.soundness.oracle.scalars import (
    FUNCTIONS,
    ZERO,
    ball,
    estimate,
    floor,
    greatest,
    is_exact,
    largest,
    least,
    may_be_zero,
    of_number,
    sign,
    widened,
)
from tests.soundness.oracle.truths import Undefined, Unknown, require

GENERIC = mpq(1009, 1013)  # keeps samples off the simple numbers, where kinks and poles lie
QUADRATURE_ERROR = 1e-6
_density = lru_cache(maxsize=4096)(FUNCTIONS["phi"])
LIKELY_POLES = [mpq(k, 2) for k in range(-4, 5)]


def is_infinite(x):
    return isinstance(x, float)


def by_entries(process, function, somewhere):
    """A process on functions to numbers, applied to one whose values may be arrays."""
    function = cache(function)
    rows, columns = arrays.shape(function(somewhere))

    if rows == columns == 1:
        return process(lambda x: of_number(function(x)))

    def entry(i, j, x):
        require(arrays.shape(value := function(x)) == (rows, columns))
        return arrays.grid(value)[i, j]

    return arrays.matrix([[process(partial(entry, i, j)) for j in range(columns)] for i in range(rows)])


def approach(point, side, bits):
    """A point near this one. `side` is 1 from above and -1 from below."""
    return -side * GENERIC * 2**bits if is_infinite(point) else point + side * GENERIC / 2**bits


def one_sided_limit(function, point, side):
    """A number, or an infinity."""
    values = [of_number(function(approach(point, side, bits))) for bits in (8, 16, 24)]
    for bits in (32, 40):
        try:
            values.append(function(approach(point, side, bits)))
        except Unknown:
            break
    changes = [later - earlier for earlier, later in pairwise(values)]
    if all(is_exact(change) and not change for change in changes):
        return values[-1]
    shrinking = all(may_be_zero(b) or 8 * least(b) <= largest(a) for a, b in pairwise(changes))
    if shrinking and largest(changes[-1]) < 1e-3:
        return widened(values[-1], largest(changes[-1]))
    if len(set(map(sign, changes))) == 1 and all(least(b) > 0.99 * largest(a) for a, b in pairwise(changes)):
        return sign(changes[0]) * math.inf
    raise Unknown


def _common(values):
    """What several estimates agree on. If they differ, there is no limit."""
    require(not any(map(is_infinite, values)) and may_be_zero(values[0] - values[-1]))
    return values[0] if values[0] == values[-1] else widened(values[0], largest(values[0] - values[-1]))


def limit(function, point):
    sides = [-1 if point > 0 else 1] if is_infinite(point) else [1, -1]

    def of_numbers(entry):
        return _common([one_sided_limit(entry, point, side) for side in sides])

    return by_entries(of_numbers, function, approach(point, sides[0], 8))


def derivative(function, point, depth):
    """`depth` counts the limit processes around this one, whose steps must dwarf its own."""
    if depth > 2:
        raise Unknown
    step, centre = GENERIC / 2 ** (36 + 44 * depth), function(point)
    if arrays.is_array(centre):
        raise Unknown  # the docs leave this open

    def slope(h):
        near, middle, far = (of_number(function(point + k * h)) - centre for k in (1, 2, 4))
        fine, coarse = (4 * near - middle) * (1 / (2 * h)), (4 * middle - far) * (1 / (4 * h))
        if is_exact(fine) and fine == coarse:
            return fine
        if largest(fine - coarse) < 1e-6 * (1 + least(fine)):
            return widened(fine, 100 * largest(fine - coarse))
        require(least(fine) < 1e4 or least(fine) < 1.2 * largest(coarse))  # else it has no bound
        raise Unknown

    return _common([slope(step), slope(-step)])


def _towards(function, end, side, whole):
    """What a function tends to at one end of its range. It is -oo if the function gives None there."""

    def at(x):
        if (value := function(floor(x) if whole else x)) is None:
            raise Unknown
        return value

    near = approach(end, side, 24)
    return -math.inf if function(floor(near) if whole else near) is None else one_sided_limit(at, end, side)


def supremum(function, interval):
    """From a grid, the places near its best, and the ends. The function gives None to leave a point out."""
    whole, ends = interval.whole, (interval.low, interval.high)
    if not all(is_exact(end) or is_infinite(end) for end in ends) or 24 < ends[1] - ends[0] < math.inf:
        raise Unknown
    open_ends = [
        (end, side) for end, side in zip(ends, (1, -1), strict=True) if is_infinite(end) or not whole
    ]
    limits = [_towards(function, *pair, whole) for pair in open_ends]
    require(math.inf not in limits)
    low, high = max(ends[0], min(ends[1], ZERO) - 24), min(ends[1], max(ends[0], ZERO) + 24)
    step, values = mpq(1) if whole else (high - low) / 48, {}

    def best_with(places):
        found = ((x, function(x)) for x in places if interval.has(x))
        values.update((x, value) for x, value in found if value is not None)
        if not values:
            raise Unknown
        return max(values, key=lambda x: float(values[x]))

    coarse = best = best_with([*(low + k * step for k in range(int((high - low) / step) + 1)), *LIKELY_POLES])
    for halvings in range(0 if whole else 24):
        coarse, best = best, best_with([best - step / 2**halvings, best + step / 2**halvings])
    found = greatest(values[best], *(x for x in limits if not is_infinite(x)))
    if largest(found) > 1e5 or (not low <= best <= high and float(found) == float(values[best])):
        raise Unknown
    return widened(found, 10 * largest(values[best] - values[coarse]) + 1e-5 * (1 + largest(found)))


def _keeps_size(values):
    """Whether these have one sign, and do not shrink."""
    if any(map(may_be_zero, values)) or len(set(map(sign, values))) > 1:
        return False
    return all(least(later) > 0.999 * largest(earlier) for earlier, later in pairwise(values))


def series(term, first):
    return by_entries(partial(_series, first=first), term, mpq(first))


def _series(term, first):
    terms, sums = [], []
    for count in (16, 32, 64, 128, 256):
        terms += [term(mpq(first + k)) for k in range(len(terms), count)]
        sums.append(sum(terms))
        if count > 32 and (tail := sum(map(largest, terms[count // 2 :]))) < 1e-12:
            return widened(sums[-1], 10 * tail + 1e-12)
    require(not _keeps_size([k * term(mpq(k)) for k in (10**4, 10**5, 10**6, 10**6 + 1)]))
    for order in (1, 2, 3):  # Richardson's extrapolation in 1/count
        sums = [(2**order * later - earlier) * mpq(1, 2**order - 1) for earlier, later in pairwise(sums)]
    if (error := largest(sums[1] - sums[0])) > 1e-4:
        raise Unknown
    return widened(sums[1], 10 * error + 1e-9)


def _require_no_pole(function, low, high):
    """Where the distance to a point times the value does not shrink, the integral diverges."""
    for point in (low, *(x for x in LIKELY_POLES if float(low) < x < float(high)), high):
        if not is_infinite(point) and _has_value(function, point):
            continue
        for side in [1] * (point is not high) + [-1] * (point is not low):
            near = [approach(point, side, bits) for bits in (12, 15, 18, 21, 24)]
            require(not _keeps_size([function(x) * (x if is_infinite(point) else x - point) for x in near]))


def _has_value(function, x):
    try:
        function(x)
    except (Undefined, Unknown):
        return False
    return True


def _quadrature(function, low, high):
    _require_no_pole(function, low, high)
    noise = [0.0]

    def as_float(x):
        try:
            value = ball(function(mpq(x)))
        except Undefined:  # which it may be at finitely many points
            value = ball(function(mpq(x) + GENERIC / 2**60))
        if largest(value) > 1e100:
            raise Unknown
        noise.append(float(value.radius))
        return float(value)

    def between(a, b):
        value, error, _, *trouble = quad(as_float, a, b, epsabs=1e-8, epsrel=1e-8, limit=40, full_output=1)
        if trouble:
            raise Unknown
        return np.array([value, error])

    a, b = float(low), float(high)
    inside = [max(a, min(b, 0) - 2), min(b, max(a, 0) + 2)]
    cuts = [inside[0] + (inside[1] - inside[0]) * share for share in (0.3819, 0.5)]
    (one, error), (other, _) = (between(a, cut) + between(cut, b) for cut in cuts)
    error += abs(one - other) + max(noise) * min(b - a, 100)
    return estimate(float(one), float(10 * error + QUADRATURE_ERROR * (1 + abs(one))))


def integral(function, low, high):
    if is_infinite(low) and low == high:
        raise Unknown
    direction = (
        np.sign(float(high) - float(low)) if is_infinite(low) or is_infinite(high) else sign(high - low)
    )
    if direction < 0:
        return -integral(function, high, low)
    if not direction:
        if not _has_value(function, low):
            raise Unknown
        return ZERO * function(low)
    start = -1 if is_infinite(low) else mpq(float(low))
    start = min(start, mpq(float(high)) - 1) if is_infinite(low) and not is_infinite(high) else start
    somewhere = start + GENERIC * mpq(min(float(high) - float(start), 1)) / 2
    return by_entries(partial(_quadrature, low=low, high=high), function, somewhere)


@cache
def _hermite(order, dimension):
    nodes, weights = np.polynomial.hermite_e.hermegauss(order)
    choices = product(zip(nodes, weights / weights.sum(), strict=True), repeat=dimension)
    return [([node for node, _ in chosen], math.prod(weight for _, weight in chosen)) for chosen in choices]


def _polar(order, rays):
    """A rule in the plane for functions that are smooth between these rays."""
    cuts = sorted({ray % math.pi + half for ray in rays for half in (0, math.pi)})
    around, outwards = (np.transpose(np.polynomial.legendre.leggauss(n)) for n in (order, 2 * order))
    for start, end in pairwise([*cuts, cuts[0] + 2 * math.pi]):
        for (s, s_weight), (r, r_weight) in product(around, outwards):
            angle, radius = start + (end - start) * (s + 1) / 2, 4 * (r + 1)
            weight = s_weight * r_weight * (end - start) * radius * math.exp(-(radius**2) / 2) / math.pi
            yield [radius * math.cos(angle), radius * math.sin(angle)], weight


def _by_rules(function, rules, agreement):
    try:
        one, other = (
            reduce(arrays.add, (mpq(float(w)) * function([mpq(float(z)) for z in node]) for node, w in rule))
            for rule in rules
        )
    except Undefined:  # perhaps only on a null set
        raise Unknown from None
    size = 1 + max(map(largest, arrays.entries(other)))
    if (gap := max(0, *map(least, arrays.entries(one - other)))) > agreement * size:
        raise Unknown
    return arrays.entrywise(lambda x: widened(x, 10 * gap + agreement * size), other)


def gaussian_mean(function, dimension, count_kinks, rays=(0, math.pi / 2)):
    """The mean over a list of independent standard Gaussians. A rough function raises `count_kinks()`."""
    if not dimension:
        return function([])
    if dimension > 3:
        raise Unknown
    kinks = count_kinks()
    for axis, side in product(range(dimension), (1, -1)):
        masses = []
        for z in (12 * GENERIC, 40 * GENERIC, 400 * GENERIC):
            node = [side * z if k == axis else GENERIC / (k + 2) for k in range(dimension)]
            masses.append(sum(map(abs, arrays.entries(function(node)))) * _density(z))
        require(dimension > 1 or not _keeps_size(masses))
        if max(map(largest, masses)) > 1e-10:
            raise Unknown
    # Few nodes can all miss the region beyond a kink.
    for orders in [(4, 7), (20, 27)][: 1 + (dimension == 1)] if count_kinks() == kinks else ():
        with suppress(Unknown):
            return _by_rules(function, [_hermite(order, dimension) for order in orders], 1e-9)
    if dimension == 1:
        return integral(lambda z: function([z]) * _density(z), mpq(-12), mpq(12))
    if dimension == 2:
        return _by_rules(function, [_polar(order, rays) for order in (9, 12)], 1e-4)
    raise Unknown
