"""The meaning of terms and relations at a point, which maps each name to its value.

A new form is one function and one entry: in `TERMS` if it has a value, and in `RELATIONS` if it has a truth.
A plain function of values goes in `scalars.FUNCTIONS` or `arrays.FUNCTIONS`.
"""

import ast
import math
import random
from collections import Counter
from functools import partial, reduce
from itertools import product

from gmpy2 import mpq

from tests.soundness.oracle import analysis, arrays, domains, scalars, syntax
from tests.soundness.oracle.analysis import GENERIC, is_infinite
from tests.soundness.oracle.members import Function, Random, Sequence, sources_of, throws
from tests.soundness.oracle.scalars import ONE, ZERO, is_exact, is_number, may_be_zero, of_number, sign, whole
from tests.soundness.oracle.syntax import free_names, head, items, names_outside_laws, spelling
from tests.soundness.oracle.truths import (
    FALSE,
    SEEMS_TRUE,
    TRUE,
    UNDEFINED,
    UNKNOWN,
    Truth,
    Undefined,
    Unknown,
    every,
    require,
    some,
)

OUTCOME, DEPTH = "<outcome>", "<depth>"  # keys of a point that no name can take
CONSTANTS = {"pi": scalars.PI, "E": scalars.E, "oo": math.inf}
ALIASES = {"abs": "Abs", "max": "Max", "min": "Min"}
OPERATORS = {
    ast.Add: arrays.add,
    ast.Sub: lambda a, b: arrays.add(a, -b),
    ast.Mult: arrays.scale,
    ast.Div: lambda a, b: arrays.scale(a, scalars.inverse(of_number(b))),
    ast.Pow: arrays.power,
    ast.MatMult: arrays.matmul,
}
SIGNS = {ast.Eq: {0}, ast.NotEq: {-1, 1}, ast.Lt: {-1}, ast.LtE: {-1, 0}, ast.Gt: {1}, ast.GtE: {0, 1}}
# Those with a kink or a jump, and those that look like a jump from afar.
ROUGH = ("Abs", "floor", "sign", "step", "relu", "Max", "Min", "erf", "erfc", "Phi", "phi", "tanh")
MAX_TERMS = 500


class _Vacuous(Unknown):
    """A comparison with this term says nothing, and so is true."""


class Judge:
    """`breadth` is the number of values tried for an `All` that cannot be listed, and `steps` limits work."""

    def __init__(self, draw=None, breadth=8, steps=20_000):
        self.draw, self.breadth, self.steps = draw or random.Random(0), breadth, steps
        self.kinks = 0  # uses of a function that is not smooth
        self.was_vacuous = False  # whether an empty range, or the like, has been met

    def claim(self, text, point):
        return self.about_laws(syntax.read(text), point)

    def term(self, text, point):
        return self.value(syntax.read(text), point)

    def domain(self, text, point, kinds=domains.KINDS):
        return domains.read(text, partial(self.term, point=point), kinds)

    def about_laws(self, node, point):
        """Each largest part without a quantifier holds almost surely as a whole."""
        if not syntax.is_quantified(node):
            return self.surely([node], point)
        if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.Or):
            plain = [part for part in node.values if not syntax.is_quantified(part)]
            rest = (self.about_laws(part, point) for part in node.values if part not in plain)
            return TRUE if (found := self.surely(plain, point)).holds else found | some(rest)
        return self._truth(node, point, self.about_laws)

    def surely(self, alternatives, point):
        """Whether almost every outcome meets one of these."""
        sources = self.sources(alternatives, point)
        normals = [source for source in sources if not source.chances]
        typical = [
            {source: GENERIC * mpq(self.draw.gauss(0, 2)) for source in normals}
            for _ in range(self.breadth if normals else 1)
        ]
        try:
            places = [{**point, OUTCOME: dice | rest} for _, dice in throws(sources) for rest in typical]
        except Unknown:
            return UNKNOWN
        found = every(some(self.at_outcome(part, place) for part in alternatives) for place in places)
        return found & SEEMS_TRUE if normals else found

    def at_outcome(self, node, point):
        return self._truth(node, point, self.at_outcome)

    def _truth(self, node, point, of_part):
        try:
            match node:
                case ast.Compare(left, ops, rest):
                    return every(map(partial(self._compared, point), ops, [left, *rest], rest))
                case ast.BoolOp(op, parts):
                    return (some if isinstance(op, ast.Or) else every)(of_part(part, point) for part in parts)
                case ast.UnaryOp(ast.Not(), operand):
                    return ~of_part(operand, point)
            if head(node) in QUANTIFIERS:
                return QUANTIFIERS[head(node)](self, point, of_part, *node.args)
            return RELATIONS.get(head(node), _unknown)(self, point, *node.args)
        except Undefined:
            return UNDEFINED
        except Unknown:
            return UNKNOWN

    def _compared(self, point, op, left, right):
        try:
            a = self.value(left, point)
            b = a if spelling(left) == spelling(right) else self.value(right, point)
            return compare(SIGNS[type(op)], a, b, "0" in (spelling(left), spelling(right)))
        except _Vacuous:
            self.was_vacuous = True
            return SEEMS_TRUE
        except Undefined:
            return UNDEFINED
        except Unknown:
            return UNKNOWN

    def sources(self, nodes, point):
        names = sorted(frozenset().union(*map(names_outside_laws, nodes)))
        return sources_of(point.get(name) for name in names)

    def value(self, node, point):
        self.steps -= 1
        if self.steps < 0:
            raise Unknown
        match node:
            case ast.Name(name):
                if not isinstance(found := point[name] if name in point else CONSTANTS[name], Random):
                    return found
                require(OUTCOME in point)
                return found.at(point[OUTCOME])
            case ast.Constant():
                return node.exact
            case ast.BinOp(left, op, right):
                return OPERATORS[type(op)](self.array(left, point), self.array(right, point))
            case ast.Call(ast.Name(name), args) if name in point:
                require(callable(point[name]))
                self.kinks += isinstance(point[name], Function)
                return point[name](*(self.array(arg, point) for arg in args))
            case ast.Call(args=args):
                if (name := ALIASES.get(head(node), head(node))) in arrays.FUNCTIONS:
                    self.kinks += name in ROUGH
                    return arrays.FUNCTIONS[name](*(self.array(arg, point) for arg in args))
                return TERMS.get(name, _unknown)(self, point, *args)
            case ast.UnaryOp(ast.USub(), operand):
                return -self.end(operand, point, arrays.shape)
            case ast.Attribute(ast.Name("builtin"), name):
                return CONSTANTS[name]
            case ast.Attribute(owner, "T"):
                return arrays.transpose(self.value(owner, point))
            case ast.Subscript(owner, index):
                found, indices = self.value(owner, point), [self.value(k, point) for k in items(index)]
                if not isinstance(found, Sequence):
                    return arrays.entry(found, indices)
                require(len(indices) == 1)
                return found.at(*indices)
        raise Unknown

    def array(self, node, point):
        """A number, a vector or a matrix."""
        arrays.shape(found := self.value(node, point))
        return found

    def end(self, node, point, check=of_number):
        """An infinity, or a value that passes the check."""
        if not is_infinite(found := self.value(node, point)):
            check(found)
        return found

    def function(self, body, name, point):
        """The body of a limit process, as a function of its variable."""
        inner = {**point, DEPTH: point.get(DEPTH, 0) + 1}
        return lambda x: self.array(body, {**inner, name.id: x})


def compare(allowed, a, b, with_written_zero=False):
    if is_infinite(a) or is_infinite(b):
        return TRUE if (float(a) > float(b)) - (float(a) < float(b)) in allowed else FALSE
    if arrays.shape(a) != arrays.shape(b) and not with_written_zero:
        if any(is_number(side) and may_be_zero(side) for side in (a, b)):
            raise Unknown  # the docs allow `v == 0`, and leave other ways to write 0 open
        raise Undefined
    if arrays.is_array(a) or arrays.is_array(b):
        require(allowed in ({0}, {-1, 1}))
        equal = TRUE if a is b else every(_sign_in({0}, gap) for gap in (a - b).flat)
        return equal if 0 in allowed else ~equal
    return _sign_in(allowed, ZERO if a is b else a - b)


def _sign_in(allowed, gap):
    if is_exact(gap) or not may_be_zero(gap):
        return TRUE if sign(gap) in allowed else FALSE
    return UNKNOWN if gap.radius > 1e-2 else Truth(0, 2, 2 * (0 in allowed))


def _unknown(*_):
    raise Unknown


def _for_all(judge, point, of_part, body, clause):
    try:
        name, domain = clause.elts[0].id, judge.domain(clause.elts[1].value, point)
    except Undefined:
        raise Unknown from None  # the docs do not say whether such a domain is empty
    if of_part == judge.at_outcome and any(kind in clause.elts[1].value for kind in domains.RANDOM):
        raise Unknown  # one outcome does not fix the values of all random variables
    if domain.is_empty:
        judge.was_vacuous = True
        return TRUE
    if name not in free_names(body):
        return of_part(body, point)
    if judge.steps < 0:
        raise Unknown
    listed = domain.listed()
    members = listed or domain.probes(judge.draw, point, judge.breadth)
    found = every(of_part(body, {**point, name: member}) for member in members)
    return found if listed else found & SEEMS_TRUE


def _indexed(judge, point, body, clause):
    """The term at each index, the first index, and the last."""
    name, low, high = clause.elts[0].id, *(judge.end(end, point) for end in clause.elts[1:])
    if is_infinite(low) or high == -math.inf:
        raise Unknown
    low, high = whole(low), high if is_infinite(high) else whole(high)
    if MAX_TERMS < high - low < math.inf:
        raise Unknown
    judge.was_vacuous |= high < low
    return lambda k: judge.array(body, {**point, name: mpq(k)}), low, high


def _sum(judge, point, body, clause):
    term, low, high = _indexed(judge, point, body, clause)
    if is_infinite(high):
        return analysis.series(term, low)
    if high >= low:
        return reduce(arrays.add, map(term, range(low, high + 1)))
    names = free_names(body)
    if "eye" not in names and all(is_number(point.get(name, ZERO)) for name in names):
        return ZERO
    # An empty sum has the shape of its terms, if any of them has a value.
    for index in (low, high, 1):
        try:
            return ZERO * term(index)
        except Undefined:
            continue
    raise Unknown


def _product(judge, point, body, clause):
    term, low, high = _indexed(judge, point, body, clause)
    if is_infinite(high):
        raise Unknown
    factors = [term(k) for k in range(low, high + 1)]
    if not all(map(is_number, factors)):
        raise Unknown  # the docs leave this open
    return math.prod(factors, start=ONE)


def _integral(judge, point, body, clause):
    name, *ends = clause.elts
    return analysis.integral(judge.function(body, name, point), *(judge.end(end, point) for end in ends))


def _limit(judge, point, body, clause):
    return analysis.limit(judge.function(body, clause.elts[0], point), judge.end(clause.elts[1], point))


def _from_above(judge, point, body, clause):
    """For axioms. A statement about it says nothing where the body is undefined."""
    name, place = clause.elts
    try:
        return analysis.one_sided_limit(judge.function(body, name, point), judge.end(place, point), 1)
    except Undefined:
        raise _Vacuous from None


def _diff(judge, point, body, clause):
    name, place = items(clause)[0], of_number(judge.value(items(clause)[-1], point))
    return analysis.derivative(judge.function(body, name, point), place, point.get(DEPTH, 0))


def _mean(judge, point, node, quantity):
    """The mean of a quantity that depends on the outcome only as `node` does."""
    sources = judge.sources([node], point)
    normals = [source for source in sources if not source.chances]

    def given_normals(values):
        rest = dict(zip(normals, values, strict=True))
        return reduce(
            arrays.add, (p * quantity({**point, OUTCOME: dice | rest}) for p, dice in throws(sources))
        )

    return analysis.gaussian_mean(given_normals, len(normals), lambda: judge.kinks)


def _expect(judge, point, body, clause=None):
    if clause is None:
        return _mean(judge, point, body, partial(judge.array, body))
    names, law = [name.id for name in items(clause.elts[0])], clause.elts[1]
    moments = [of_number(judge.value(arg, point)) for arg in law.args]
    dimension, values_at, *rays = LAWS[head(law)](*moments)

    def at(normals):
        return judge.array(body, {**point, **dict(zip(names, values_at(*normals), strict=True))})

    return analysis.gaussian_mean(at, dimension, lambda: judge.kinks, *rays)


def _normal(mean, variance):
    deviation = scalars.sqrt(variance)
    return (1, lambda z: [mean + deviation * z]) if sign(variance) else (0, lambda: [mean])


def _normal_pair(first, second, covariance):
    spread = scalars.sqrt(first)
    require(sign(second) >= 0 and sign(first * second - covariance * covariance) >= 0)
    if not sign(first):
        dimension, at = _normal(ZERO, second)
        return dimension, lambda *z: [ZERO, *at(*z)]
    along = covariance * scalars.inverse(spread)
    across = scalars.sqrt(second - covariance * covariance * scalars.inverse(first))
    if not sign(across):
        return 1, lambda z: [spread * z, along * z]
    rays = math.pi / 2, math.atan2(-float(along), float(across))
    return 2, lambda z, w: [spread * z, along * z + across * w], rays


def _variance(judge, point, body):
    if arrays.is_array(mean := _expect(judge, point, body)):
        raise Unknown  # the docs leave this open
    return _mean(judge, point, body, lambda place: scalars.power(judge.array(body, place) - mean, 2))


def _probability(judge, point, event):
    def indicator(place):
        judge.kinks += 1
        require((truth := judge.at_outcome(event, place)) != UNDEFINED)
        if truth not in (TRUE, FALSE):
            raise Unknown
        return mpq(int(truth.holds))

    return _mean(judge, point, event, indicator)


def _key(value):
    if isinstance(value, Sequence):
        return tuple(map(_key, value.entries))
    if not all(map(is_exact, arrays.entries(value))):
        raise Unknown
    return tuple(arrays.entries(value))


def _independent(judge, point, *parts):
    sources = judge.sources(parts, point)
    if not all(source.chances for source in sources):
        apart = sum(len(judge.sources([part], point)) for part in parts) == len(sources)
        return TRUE if apart and all(isinstance(part, ast.Name) for part in parts) else UNKNOWN
    joint, marginals = Counter(), [Counter() for _ in parts]
    for chance, outcome in throws(sources):
        keys = tuple(_key(judge.value(part, {**point, OUTCOME: outcome})) for part in parts)
        joint[keys] += chance
        for marginal, key in zip(marginals, keys, strict=True):
            marginal[key] += chance
    rows = product(*marginals)
    return TRUE if all(joint[r] == math.prod(map(Counter.get, marginals, r)) for r in rows) else FALSE


def _gradient(judge, point, function, place):
    require(isinstance(found := judge.value(function, point), Function))
    judge.kinks += 1
    return found.gradient(judge.value(place, point))


TERMS = {
    "Sum": _sum,
    "Product": _product,
    "Integral": _integral,
    "Limit": _limit,
    "FromAbove": _from_above,
    "Diff": _diff,
    "Expect": _expect,
    "Var": _variance,
    "Prob": _probability,
    "grad": _gradient,
}
RELATIONS = {"independent": _independent}
QUANTIFIERS = {"All": _for_all}
# Each gives a count of standard Gaussians, the variables as a function of them, and any rays of kinks.
LAWS = {"Normal": _normal, "Normal2": _normal_pair}
