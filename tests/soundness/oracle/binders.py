"""The terms that bind a name or choose a branch. Each takes the judge, the point, and syntax."""

import ast
import math
from functools import partial, reduce

from gmpy2 import mpq

from tests.soundness.oracle import analysis, arrays, domains, kinds, scalars
from tests.soundness.oracle.analysis import is_infinite
from tests.soundness.oracle.members import DEPTH, Family, Written, atoms, somewhere
from tests.soundness.oracle.scalars import ONE, ZERO, is_number, of_number, whole
from tests.soundness.oracle.syntax import free_names, items, spelling
from tests.soundness.oracle.truths import Undefined, Unknown, Vacuous, require

MAX_TERMS = 500
MAKES_ARRAYS = frozenset(("eye", "ones", "diag", "grad", "proj"))


def _indices(judge, point, clause):
    low, high = (judge.end(end, point) for end in clause.elts[1:])
    if is_infinite(low) or high == -math.inf:
        raise Unknown
    low, high = whole(low), high if is_infinite(high) else whole(high)
    if MAX_TERMS < high - low < math.inf:
        raise Unknown
    judge.was_vacuous |= high < low
    return low, high


def _places(judge, point, clause, indices, where):
    """The point with the bound name at each of these that meets the condition."""
    places = ({**point, clause.elts[0].id: x} for x in indices)
    return [at for at in places if where is None or judge.decided(where, at)]


def _holds_numbers(value):
    return bool(found := atoms(somewhere(value))) and not any(map(arrays.is_array, found))


def _zero_like(judge, point, body, places):
    """The 0 that stands for a term which is left out. It has that term's shape."""
    for at in places:
        try:
            return ZERO * judge.array(body, at)
        except Undefined:
            continue
    names = free_names(body)
    values = (point[name] for name in names if name in point and not isinstance(point[name], domains.Domain))
    if names & MAKES_ARRAYS or not all(map(_holds_numbers, values)):
        raise Unknown
    return ZERO


def _sum(judge, point, body, clause, where=None):
    (low, high), name = _indices(judge, point, clause), clause.elts[0].id
    if is_infinite(high):
        term = body if where is None else ast.Call(ast.Name("If"), [where, body, _WRITTEN_ZERO], [])
        return analysis.series(lambda k: judge.array(term, {**point, name: k}), low)
    if places := _places(judge, point, clause, map(mpq, range(low, high + 1)), where):
        return reduce(arrays.add, (judge.array(body, at) for at in places))
    return _zero_like(judge, point, body, _places(judge, point, clause, map(mpq, (low, high, 1)), None))


def _product(judge, point, body, clause, where=None):
    low, high = _indices(judge, point, clause)
    if is_infinite(high):
        raise Unknown
    places = _places(judge, point, clause, map(mpq, range(low, high + 1)), where)
    if not all(map(is_number, factors := [judge.array(body, at) for at in places])):
        raise Unknown  # the docs leave this open
    return math.prod(factors, start=ONE)


def _extreme(side, judge, point, body, clause, where=None):
    """A supremum or a maximum if `side` is 1, and an infimum or a minimum if it is -1."""
    name, *rest = clause.elts
    if len(rest) == 2:
        domain = domains.Integers(*(of_number(judge.value(end, point)) for end in rest), "[]")
    elif kinds.is_random(rest[0].value):
        raise Unknown  # one outcome does not fix the values of all random variables
    else:
        domain = judge.domain(rest[0].value, point)
    require(not domain.is_empty)
    judge.kinks += 1

    def height(x):
        at = {**point, name.id: x}
        return side * of_number(judge.array(body, at)) if where is None or judge.decided(where, at) else None

    listed = domain.listed()
    if listed is None and where is None and name.id not in free_names(body):
        return of_number(judge.array(body, point))
    heights = [*map(height, listed or domain.probes(judge.draw, point, judge.breadth))]
    if listed:
        require(heights := [x for x in heights if x is not None])
        return side * scalars.greatest(*heights)
    interval, member = domain.as_path()
    return side * analysis.supremum(lambda t: height(member(t)), interval)


def _function(judge, point, body, name):
    """The body of a limit process, as a function of its variable."""
    inner = {**point, DEPTH: point.get(DEPTH, 0) + 1}
    return lambda x: judge.array(body, {**inner, name.id: x})


def _integral(judge, point, body, clause):
    """Quadrature settles only what converges absolutely, so this is Lebesgue's too."""
    name, *ends = clause.elts
    return analysis.integral(_function(judge, point, body, name), *(judge.end(end, point) for end in ends))


def _limit(judge, point, body, clause):
    name, place = clause.elts
    return analysis.limit(_function(judge, point, body, name), judge.end(place, point))


def _from_above(judge, point, body, clause):
    """For axioms. A statement about it says nothing where the body is undefined."""
    name, place = clause.elts
    try:
        return analysis.one_sided_limit(_function(judge, point, body, name), judge.end(place, point), 1)
    except Undefined:
        raise Vacuous from None


def _diff(judge, point, body, clause):
    name, place = items(clause)[0], of_number(judge.value(items(clause)[-1], point))
    return analysis.derivative(_function(judge, point, body, name), place, point.get(DEPTH, 0))


def family(judge, point, member, first, last):
    last = judge.end(last, point)
    return Family(whole(judge.value(first, point)), last if is_infinite(last) else whole(last), member)


def _family(judge, point, body, clause):
    name, *ends = clause.elts
    return family(judge, point, lambda k: judge.value(body, {**point, name.id: k}), *ends)


def _map(judge, point, body, *clauses):
    names = [clause.elts[0].id for clause in clauses]
    arguments = tuple(judge.domain(clause.elts[1].value, point) for clause in clauses)
    return Written(arguments, lambda *args: judge.value(body, point | dict(zip(names, args, strict=True))))


def _if(judge, point, condition, *branches):
    chosen, other = branches if judge.decided(condition, point) else reversed(branches)
    return _zero_like(judge, point, other, [point]) if spelling(chosen) == "0" else judge.value(chosen, point)


_WRITTEN_ZERO = ast.Constant(0)
_WRITTEN_ZERO.exact = ZERO
TERMS = {
    "Sum": _sum,
    "Product": _product,
    **dict.fromkeys(("Sup", "Max"), partial(_extreme, 1)),
    **dict.fromkeys(("Inf", "Min"), partial(_extreme, -1)),
    **dict.fromkeys(("Integral", "Lebesgue"), _integral),
    "Limit": _limit,
    "FromAbove": _from_above,
    "Diff": _diff,
    "Family": _family,
    "Map": _map,
    "If": _if,
    "Indicator": lambda judge, point, event: mpq(int(judge.decided(event, point))),
}
