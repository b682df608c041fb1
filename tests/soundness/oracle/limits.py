"""Iterated limits along sizes, continuity and null sets. All are numerical, so a relation only seems to hold.

They are worked out by other means than the formulas that define them in the language.
"""

import ast
import math

from gmpy2 import mpq

from tests.soundness.oracle import analysis, kinds, probability, scalars
from tests.soundness.oracle.analysis import GENERIC, is_infinite
from tests.soundness.oracle.domains import SIMPLE
from tests.soundness.oracle.members import Family, Sequence, somewhere
from tests.soundness.oracle.scalars import ONE, is_exact, largest, least, may_be_zero, of_number, whole
from tests.soundness.oracle.syntax import free_names
from tests.soundness.oracle.truths import FALSE, SEEMS_TRUE, Unknown, require

# Two scales for each size, from the one that grows last. Each dwarfs any small power of the one before.
SCALE_BITS = [(20, 32), (150, 220)]
SIZES = kinds.read("sizes", lambda text: math.inf if text == "oo" else mpq(text))
SMALL_SIZES = [Sequence(1, [*map(mpq, entries)], True) for entries in ([1], [2, 1, 3], [1, 2], [3])]


def _period(value):
    """After so many steps, every sequence in a value repeats."""
    if not isinstance(value := somewhere(value), Sequence):
        return 1
    return math.lcm(len(value.entries) if value.endless else 1, *map(_period, value.entries))


def _settled(near, far):
    """What values at two scales tend to, which may be infinite."""
    if is_infinite(near) or is_infinite(far):
        if not (is_infinite(near) and is_infinite(far) and near == far):
            raise Unknown
        return far
    if is_exact(change := far - near) and not change:
        return far
    if largest(change) < 1e-4:
        return scalars.widened(far, 10 * largest(change))
    if least(far) > 1e3 and least(far) > 30 * largest(near):
        return scalars.sign(far) * math.inf
    raise Unknown


def _greatest(values):
    finite = [x for x in values if not is_infinite(x)]
    infinite = [x for x in values if is_infinite(x)]
    return max(infinite) if not finite or math.inf in infinite else scalars.greatest(*finite)


def _iterated(point, body, name, count, later, height):
    """The lim sup of `height`, a function of the point, over the first `count` sizes."""
    if name not in free_names(body):
        return height(point)
    if count > len(SCALE_BITS):
        raise Unknown
    period = math.lcm(2, *(_period(point[other]) for other in free_names(body) & point.keys() - {name}))

    def over(chosen):
        if len(chosen) == count:
            sizes = Family(1, math.inf, lambda k: chosen[-int(k)] if k <= count else later.at(k))
            return height({**point, name: sizes})
        starts = (2**bits for bits in SCALE_BITS[len(chosen)])
        return _settled(*(_greatest([over([*chosen, mpq(s + k)]) for k in range(period)]) for s in starts))

    return over([])


def _count(judge, point, node):
    require(not judge.sources([node], point))
    require((count := whole(judge.value(node, point))) >= 0)
    return count


def _limsup(judge, point, body, clause):
    name, count, later = clause.elts[0].id, _count(judge, point, clause.elts[1]), clause.elts[2]
    require(isinstance(later := judge.value(later, point), Sequence | Family))
    require((later.first, later.last) == (1, math.inf))
    require(all(SIZES.values.has(later.at(mpq(k))) for k in range(1, 6)))
    require(not judge.sources([body], {**point, name: None}))

    def height(at):
        return of_number(judge.array(body, at))

    for sizes in SMALL_SIZES:
        height({**point, name: sizes})
    require(not is_infinite(found := _iterated(point, body, name, count, later, height)))
    return found


def _mean_sizes(judge, point, body, clause, size):
    """The iterated lim sup of the mean of `size(Abs(body))`, at a few choices of the later sizes."""
    name, count = clause.elts[0].id, _count(judge, point, clause.elts[1])
    for sizes in SMALL_SIZES:
        require(not judge.surely([ast.Compare(body, [ast.LtE()], [body])], {**point, name: sizes}).fails)

    def mean(at):
        judge.kinks += 1
        return probability.over_outcomes(
            judge, at, body, lambda x: size(abs(of_number(judge.array(body, x))))
        )

    return (_iterated(point, body, name, count, later, mean) for later in SMALL_SIZES[:2])


def _vanishes(judge, point, body, clause):
    means = _mean_sizes(judge, point, body, clause, lambda x: -scalars.greatest(-x, -ONE))
    return SEEMS_TRUE if all(map(may_be_zero, means)) else FALSE


def _tight(judge, point, body, clause):
    """With finitely many outcomes, that is a bound on the mean."""
    if not all(source.chances for source in judge.sources([body], point)):
        raise Unknown
    return FALSE if any(map(is_infinite, _mean_sizes(judge, point, body, clause, abs))) else SEEMS_TRUE


def _of_numbers(judge, point, node):
    require(hasattr(function := judge.value(node, point), "apply"))
    return lambda x: of_number(function.apply(judge, x))


def _continuous(judge, point, node):
    function = _of_numbers(judge, point, node)
    for x in dict.fromkeys(SIMPLE):
        here = function(x)
        leaps = (function(analysis.approach(x, side, 80)) - here for side in (1, -1))
        if any(least(leap) > 1e-3 * (1 + largest(here)) for leap in leaps):
            return FALSE
    return SEEMS_TRUE


def _null(judge, point, node):
    """The oracle's functions are continuous off the simple numbers."""
    function = _of_numbers(judge, point, node)
    values = [function(x + GENERIC / 50) for x in dict.fromkeys(SIMPLE)]
    return SEEMS_TRUE if all(map(may_be_zero, values)) else FALSE


TERMS = {"Limsup": _limsup}
RELATIONS = {"Vanishes": _vanishes, "Tight": _tight, "continuous": _continuous, "null": _null}
