"""The meaning of terms and relations at a point, which maps each name to its value.

A new form is one function and one entry: in a `TERMS` if it has a value, and in a `RELATIONS` if it has a
truth. A plain function of values goes in the `FUNCTIONS` of `scalars`, `arrays` or `laws`.
"""

import ast
import math
import random
from functools import partial

from gmpy2 import mpq

from tests.soundness.oracle import (
    arrays,
    binders,
    classes,
    domains,
    kinds,
    laws,
    limits,
    probability,
    scalars,
    syntax,
)
from tests.soundness.oracle.analysis import GENERIC, is_infinite
from tests.soundness.oracle.members import (
    OUTCOME,
    Family,
    Function,
    Random,
    Sequence,
    Token,
    atoms,
    sources_of,
    throws,
)
from tests.soundness.oracle.scalars import ZERO, is_exact, is_number, may_be_zero, of_number, sign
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
    Vacuous,
    every,
    require,
    some,
)

CONSTANTS = {"pi": scalars.PI, "E": scalars.E, "oo": math.inf, "Rademacher": laws.RADEMACHER}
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
ROUGH = ("Abs", "floor", "ceil", "sign", "step", "relu", "Max", "Min", "erf", "erfc", "Phi", "phi", "tanh")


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

    def domain(self, text, point):
        return kinds.read(text, partial(self.term, point=point))

    def about_laws(self, node, point):
        """Each largest part without a quantifier holds almost surely as a whole."""
        if not syntax.is_quantified(node):
            return self.surely([node], point)
        if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.Or):
            plain = [part for part in node.values if not syntax.is_quantified(part)]
            rest = (self.about_laws(part, point) for part in node.values if part not in plain)
            return TRUE if (found := self.surely(plain, point)).holds else found | some(rest)
        return self._truth(node, point, self.about_laws)

    def typical(self, nodes, point):
        """The point at outcomes that stand for almost all, and how surely they do."""
        sources = self.sources(nodes, point)
        normals = [source for source in sources if not source.chances]
        drawn = [
            {source: GENERIC * mpq(self.draw.gauss(0, 2)) for source in normals}
            for _ in range(self.breadth if normals else 1)
        ]
        places = [{**point, OUTCOME: dice | rest} for _, dice in throws(sources) for rest in drawn]
        return places, SEEMS_TRUE if normals else TRUE

    def surely(self, alternatives, point):
        """Whether almost every outcome meets one of these."""
        try:
            places, complete = self.typical(alternatives, point)
        except Unknown:
            return UNKNOWN
        return every(some(self.at_outcome(part, at) for part in alternatives) for at in places) & complete

    def at_outcome(self, node, point):
        return self._truth(node, point, self.at_outcome)

    def decided(self, event, point):
        """Whether an event holds at this outcome."""
        self.kinks += 1
        require((truth := self.at_outcome(event, point)) != UNDEFINED)
        if truth not in (TRUE, FALSE):
            raise Unknown
        return truth.holds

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
            return RELATIONS.get(head(node), _unknown)(self, point, *getattr(node, "args", ()))
        except Undefined:
            return UNDEFINED
        except Unknown:
            return UNKNOWN

    def _compared(self, point, op, left, right):
        try:
            a = self.value(left, point)
            b = a if spelling(left) == spelling(right) else self.value(right, point)
            return compare(SIGNS[type(op)], a, b, "0" in (spelling(left), spelling(right)))
        except Vacuous:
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
            case ast.Call(callee, args) if head(node) is None or getattr(callee, "id", None) in point:
                require(hasattr(function := self.value(callee, point), "apply"))
                return function.apply(self, *(self.value(arg, point) for arg in args))
            case ast.Call(args=args, keywords=keywords):
                name = ALIASES.get(head(node), head(node))
                if name in FUNCTIONS and not syntax.bound_names(node):
                    self.kinks += name in ROUGH
                    return FUNCTIONS[name](*(self.end(arg, point, arrays.shape) for arg in args))
                return TERMS.get(name, _unknown)(self, point, *args, **{k.arg: k.value for k in keywords})
            case ast.UnaryOp(ast.USub(), operand):
                return -self.end(operand, point, arrays.shape)
            case ast.Attribute(ast.Name("builtin"), name):
                return CONSTANTS[name]
            case ast.Attribute(owner, "T"):
                return arrays.transpose(self.value(owner, point))
            case ast.Tuple(parts):
                return tuple(self.value(part, point) for part in parts)
            case ast.Subscript(ast.Name("E")) if "E" not in point:
                raise Unknown  # people's way to type a mean, and no entry of the constant
            case ast.Subscript(owner, ast.Slice(first, last)):
                return binders.family(
                    self, point, lambda k: _part(self.value(owner, point), [k]), first, last
                )
            case ast.Subscript(owner, index):
                return _part(self.value(owner, point), [self.value(k, point) for k in items(index)])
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


def _part(owner, indices):
    if not isinstance(owner, Sequence | Family):
        return arrays.entry(owner, indices)
    require(len(indices) == 1)
    return owner.at(*indices)


def compare(allowed, a, b, with_written_zero=False):
    if is_infinite(a) or is_infinite(b):
        return TRUE if (float(a) > float(b)) - (float(a) < float(b)) in allowed else FALSE
    if not is_number(a) and not arrays.is_array(a):
        require(allowed in ({0}, {-1, 1}) and (a is b or (isinstance(a, Token) and isinstance(b, Token))))
        atoms(a)
        return TRUE if (a is b or a == b) == (0 in allowed) else FALSE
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


def _unknown(*_, **__):
    raise Unknown


def _for_all(judge, point, of_part, body, clause, side=lambda truth: truth):
    try:
        name, domain = clause.elts[0].id, judge.domain(clause.elts[1].value, point)
    except Undefined:
        raise Unknown from None  # the docs do not say whether such a domain is empty
    if of_part == judge.at_outcome and kinds.is_random(clause.elts[1].value):
        raise Unknown  # one outcome does not fix the values of all random variables
    if domain.is_empty:
        judge.was_vacuous = True
        return TRUE
    if name not in free_names(body):
        return side(of_part(body, point))
    if judge.steps < 0:
        raise Unknown
    listed = domain.listed()
    members = listed or domain.probes(judge.draw, point, judge.breadth)
    before, vacuous = judge.was_vacuous, []

    def at(member):
        judge.was_vacuous = False
        truth = side(of_part(body, {**point, name: member}))
        vacuous.append(judge.was_vacuous)
        return truth

    if listed or side is not Truth.__invert__:
        found = every(map(at, members))
    else:  # one likely witness is enough, and three quantifiers would otherwise take too long
        found = TRUE
        for member in members:
            if (found := found & at(member)).seen == 0:
                break
    judge.was_vacuous = before or all(vacuous)  # in a triangle of indices, the first row is always empty
    return found if listed else found & SEEMS_TRUE


def _exists(*args):
    return ~_for_all(*args, side=Truth.__invert__)


def _lesssim(judge, point, small, large, *_):
    """All that one point can show: whether some constant serves there, at every outcome."""
    least, most = ZERO, math.inf
    for at in judge.typical([small, large], point)[0]:
        a, b = (of_number(judge.value(side, at)) for side in (small, large))
        if sign(b) > 0:
            least = scalars.greatest(least, a * scalars.inverse(b))
        elif sign(a) > 0 or (sign(b) and not sign(a)):
            return FALSE
        elif sign(b):
            most = min(most, float(a * scalars.inverse(b)))
    return FALSE if float(least) > 1.001 * most else SEEMS_TRUE


def _belongs(judge, point, function, text):
    return classes.belongs(judge, judge.value(function, point), judge.domain(text.value, point))


def _gradient(judge, point, function, place):
    require(isinstance(found := judge.value(function, point), Function))
    judge.kinks += 1
    return found.gradient(judge.value(place, point))


def _projection(judge, point, owner, place):
    require(isinstance(found := judge.value(owner, point), domains.Convex))
    judge.kinks += 1
    return found.nearest(judge.array(place, point))


FUNCTIONS = {**arrays.FUNCTIONS, **laws.FUNCTIONS}
TERMS = {**binders.TERMS, **probability.TERMS, **limits.TERMS, "grad": _gradient, "proj": _projection}
RELATIONS = {
    **probability.RELATIONS,
    **limits.RELATIONS,
    "defined": lambda judge, point, term: judge._compared(point, ast.Eq(), term, term),
    "lesssim": _lesssim,
    "belongs": _belongs,
}
QUANTIFIERS = {"All": _for_all, "Exists": _exists}
