"""The meaning of a claim at one point, by an interpreter that shares no code with proofkit.

It reads the text with Python's `ast` and computes with 60-digit mpmath numbers, so it can err only where
two sides agree to 35 digits without being equal. The claims that it is given avoid that.
"""

import ast
import itertools
import operator
import re
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

import mpmath

mp = mpmath.MPContext()
mp.dps = 60
CLOSE = mp.mpf(10) ** -35
OUTCOMES = "<outcomes>"
# Beyond these arguments the value is too close to its limit.
SATURATING = {"erf": 7, "erfc": 7, "Phi": 10, "phi": 10, "tanh": 25}


class Undefined(Exception):
    pass


class Unknown(Exception):
    """The oracle cannot decide this."""


@dataclass
class Sequence:
    first: int
    entries: list


@dataclass
class Function:
    """x -> curvature*|x|**2/2 + <tilt, x> + height + corner*|x|."""

    curvature: object
    tilt: object
    height: object
    corner: object = 0

    def __call__(self, x):
        return self.curvature * dot(x, x) / 2 + dot(self.tilt, x) + self.height + self.corner * norm(x)

    def gradient(self, x):
        require(shape(x) == shape(self.tilt))
        require(not self.corner or norm(x))
        return self.curvature * x + self.tilt + (self.corner * x / norm(x) if self.corner else 0 * x)


def number(value):
    value = Fraction(value)
    return mp.mpf(value.numerator) / value.denominator


def require(condition):
    if not condition:
        raise Undefined


def is_matrix(x):
    return isinstance(x, mp.matrix)


def shape(x):
    return (x.rows, x.cols) if is_matrix(x) else ()


def snap(x):
    """Rounding must not decide the side of a kink or of a pole."""
    require(not is_matrix(x))
    return mp.nint(x) if mp.isfinite(x) and abs(x - mp.nint(x)) < CLOSE else x


def whole(x):
    require(mp.isint(x := snap(x)))
    return int(x)


def dot(a, b):
    require(shape(a) == shape(b))
    return mp.fdot(a, b) if is_matrix(a) else a * b


def norm(x):
    return mp.sqrt(dot(x, x))


def square(a):
    require(is_matrix(a) and a.rows == a.cols)
    return a


def eigenvalues(a):
    require(norm(square(a) - a.T) < CLOSE)
    return sorted(mp.eigsy(a, eigvals_only=True))


def singular_values(a):
    a = a if is_matrix(a) else mp.matrix([[a]])
    values = eigenvalues(a.T * a if a.rows >= a.cols else a * a.T)
    return [mp.sqrt(snap(value)) for value in values]


def inverse(a):
    require(abs(determinant(a)) > CLOSE)
    return mp.inverse(a)


def determinant(a):
    def sign(order):
        return (-1) ** sum(p > q for p, q in itertools.combinations(order, 2))

    orders = itertools.permutations(range(square(a).rows))
    return mp.fsum(sign(order) * mp.fprod(a[i, j] for i, j in enumerate(order)) for order in orders)


def guarded(function, allowed):
    def apply(x):
        require(allowed(x := snap(x)))
        return function(x)

    return apply


def power(x, y):
    x, y = snap(x), snap(y)
    require(x > 0 or (x == 0 and y >= 0) or (x < 0 and mp.isint(y)))
    if abs(y) > 1e4:
        raise Unknown
    return x**y


def binomial(n, k):
    if not (mp.isint(n) and mp.isint(k) and n >= 0):
        raise Unknown
    return mp.binomial(n, k) if 0 <= k <= n else mp.zero


def arithmetic(op, a, b):
    if op is ast.Pow:
        return power(a, b)
    if op is ast.Div:
        require(snap(b))
        return a / b
    if op is ast.MatMult:
        require(is_matrix(a) and is_matrix(b) and a.cols == b.rows)
        return a * b
    if op is ast.Mult:
        require(not (is_matrix(a) and is_matrix(b)))
        return a * b
    require(shape(a) == shape(b))
    return a + b if op is ast.Add else a - b


FUNCTIONS = {
    **{
        name: getattr(mp, name)
        for name in ("sin", "cos", "atan", "tanh", "erf", "erfc", "sinh", "cosh", "exp")
    },
    "tan": lambda x: arithmetic(ast.Div, mp.sin(x), mp.cos(x)),
    "log": guarded(mp.log, lambda x: x > 0),
    "sqrt": guarded(mp.sqrt, lambda x: x >= 0),
    "asin": guarded(mp.asin, lambda x: abs(x) <= 1),
    "acos": guarded(mp.acos, lambda x: abs(x) <= 1),
    "gamma": guarded(mp.gamma, lambda x: x > 0 or not mp.isint(x)),
    "factorial": guarded(mp.factorial, lambda x: x >= 0 or not mp.isint(x)),
    "Abs": lambda x: abs(snap(x)),
    "floor": lambda x: mp.floor(snap(x)),
    "sign": lambda x: mp.sign(snap(x)),
    "step": lambda x: mp.mpf(snap(x) > 0),
    "relu": lambda x: max(x, mp.zero),
    "Max": max,
    "Min": min,
    "Phi": mp.ncdf,
    "phi": mp.npdf,
    "binomial": binomial,
    "dot": dot,
    "norm": norm,
    "fronorm": norm,
    "trace": lambda a: mp.fsum(a[k, k] for k in range(square(a).rows)),
    "det": determinant,
    "inv": inverse,
    "eye": lambda n: mp.eye(whole(n)),
    "lmin": lambda a: eigenvalues(a)[0],
    "lmax": lambda a: eigenvalues(a)[-1],
    "smin": lambda a: singular_values(a)[0],
    "smax": lambda a: singular_values(a)[-1],
    "opnorm": lambda a: singular_values(a)[-1],
    "hadamard": lambda a, b: mp.matrix([[a[i, j] * b[i, j] for j in range(a.cols)] for i in range(a.rows)]),
    "grad": lambda f, x: f.gradient(x),
}
COMPARISONS = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}


def compare(op, a, b):
    b = 0 * a if not is_matrix(b) and b == 0 else b
    require(shape(a) == shape(b) and (not is_matrix(a) or op in (ast.Eq, ast.NotEq)))
    gap = norm(a - b) if is_matrix(a) else a - b
    size = max(norm(a), norm(b))
    if size and not 1e-20 < size < 1e20 and abs(gap) < CLOSE * max(1, size) and size > CLOSE**1.5:
        raise Unknown
    return COMPARISONS[op](gap if abs(gap) > CLOSE * max(1, size) else 0, 0)


@cache
def read(text):
    return ast.parse(text.strip(), mode="eval").body


def value(node, point):
    match node:
        case ast.Constant(constant):
            return number(str(constant))
        case ast.Name(name):
            return point[name] if name in point else +{"pi": mp.pi, "E": mp.e, "oo": mp.inf}[name]
        case ast.UnaryOp(op, operand):
            return not value(operand, point) if isinstance(op, ast.Not) else -value(operand, point)
        case ast.BinOp(left, op, right):
            return arithmetic(type(op), value(left, point), value(right, point))
        case ast.BoolOp(op, parts):
            return connective(isinstance(op, ast.Or), ((part, point) for part in parts))
        case ast.Compare(left, ops, rest):
            sides = [value(side, point) for side in (left, *rest)]
            return all(map(compare, map(type, ops), sides, sides[1:]))
        case ast.Attribute(matrix, "T"):
            return value(matrix, point).T
        case ast.Subscript(base, index):
            return entry(
                value(base, point), [whole(value(k, point)) for k in getattr(index, "elts", [index])]
            )
        case ast.Call(ast.Name(name), args) if name in FORMS:
            return FORMS[name](point, *args)
        case ast.Call(ast.Name(name), args):
            values = [value(arg, point) for arg in args]
            if any(not is_matrix(v) and not callable(v) and abs(v) > 1e30 for v in values):
                raise Unknown
            if name in SATURATING and abs(values[0]) > SATURATING[name]:
                raise Unknown
            return (point.get(name) or FUNCTIONS[name])(*values)
    raise Unknown


def connective(decisive, parts):
    """One decisive part settles it, even if another is undefined."""
    failure = None
    for part, point in parts:
        try:
            if value(part, point) == decisive:
                return decisive
        except (Undefined, Unknown) as error:
            failure = error if not isinstance(failure, Unknown) else failure
    if failure:
        raise failure
    return not decisive


def entry(base, indices):
    if isinstance(base, Sequence):
        require(0 <= indices[0] - base.first < len(base.entries))
        return base.entries[indices[0] - base.first]
    require(is_matrix(base))
    i, j = [*indices, 1][:2]
    require(1 <= i <= base.rows and 1 <= j <= base.cols)
    return base[i - 1, j - 1]


def terms(point, body, limits):
    name, low, high = limits.elts[0].id, *(value(end, point) for end in limits.elts[1:])
    if high - low > 2000:
        raise Unknown
    return [value(body, {**point, name: mp.mpf(k)}) for k in range(whole(low), whole(high) + 1)]


def outcomes(point):
    return [(probability, {**point, **values}) for probability, values in point[OUTCOMES] if probability]


def expectation(point, body, law=None):
    if law is not None:
        return gaussian(point, body, *law.elts)
    first, *rest = (probability * value(body, outcome) for probability, outcome in outcomes(point))
    return sum(rest, first)


def variance(point, body):
    mean = expectation(point, body)
    return mp.fsum(p * (value(body, outcome) - mean) ** 2 for p, outcome in outcomes(point))


def independent(point, *parts):
    def key(part, outcome):
        return mp.nstr(value(part, outcome), 30)

    table = [(p, [key(part, outcome) for part in parts]) for p, outcome in outcomes(point)]
    for values in itertools.product(*({row[k] for _, row in table} for k in range(len(parts)))):
        marginals = (mp.fsum(p for p, row in table if row[k] == v) for k, v in enumerate(values))
        if abs(mp.fsum(p for p, row in table if tuple(row) == values) - mp.fprod(marginals)) > CLOSE:
            return False
    return True


def gaussian(point, body, name, law):
    """Only polynomials of low degree, for which five Hermite nodes are exact."""
    parameters = [value(arg, point) for arg in law.args]
    text = ast.unparse(body)
    if law.func.id != "Normal" or re.search(r"[a-zA-Z]\(|/|\*\* (?![0-4]\b)", text):
        raise Unknown
    require(snap(parameters[1]) >= 0)
    nodes = [0, *(side * mp.sqrt(5 + s * mp.sqrt(10)) for side in (1, -1) for s in (1, -1))]
    deviation = mp.sqrt(snap(parameters[1]))
    return mp.fsum(
        value(body, {**point, name.id: parameters[0] + deviation * z}) * 24 / 5 / (z**4 - 6 * z**2 + 3) ** 2
        for z in map(mp.mpf, nodes)
    )


def difference(point, body, name):
    """The two one-sided quotients, which must agree."""
    if "Diff" in ast.unparse(body):
        raise Unknown
    step = mp.mpf(10) ** -30
    with mp.workdps(200):
        at = [value(body, {**point, name.id: point[name.id] + k * step}) for k in (-2, -1, 0, 1, 2)]
        left, right = (3 * at[2] - 4 * at[1] + at[0]) / step / 2, (4 * at[3] - 3 * at[2] - at[4]) / step / 2
    require(abs(left - right) < 1e-20 * (1 + abs(left)) and abs(left) < 1e12)
    if abs(left - right) > CLOSE:
        raise Unknown
    return +left


def integral(point, body, limits):
    """Only polynomials of low degree, by Gauss-Legendre."""
    if re.search(r"[a-zA-Z]\(|/|\*\* (?![0-4]\b)", ast.unparse(body)):
        raise Unknown
    name, low, high = limits.elts[0].id, *(value(end, point) for end in limits.elts[1:])
    if not mp.isfinite(high - low):
        raise Unknown
    return mp.quad(
        lambda t: value(body, {**point, name: t}), [low, high], method="gauss-legendre", maxdegree=2
    )


def for_all(point, body, binding):
    """Exact over integers. Over an interval it can only find a failure."""
    name, domain = binding.elts[0].id, binding.elts[1].value
    span = interval(domain, point)
    if span is None or not mp.isfinite(span.high - span.low) or (span.whole and span.high - span.low > 500):
        raise Unknown
    if span.whole:
        candidates = map(mp.mpf, range(int(mp.floor(span.low)), int(mp.ceil(span.high)) + 1))
    else:
        candidates = mp.linspace(span.low, span.high, 25)
    result = connective(False, ((body, {**point, name: x}) for x in candidates if x in span))
    if result and not span.whole:
        raise Unknown
    return result


def unknown(*_):
    raise Unknown


FORMS = {
    "Sum": lambda *args: mp.fsum(terms(*args)),
    "Product": lambda *args: mp.fprod(terms(*args)),
    "Expect": expectation,
    "Var": variance,
    "Prob": lambda point, event: mp.fsum(p for p, outcome in outcomes(point) if value(event, outcome)),
    "independent": independent,
    "Diff": difference,
    "Integral": integral,
    "Limit": unknown,
    "All": for_all,
}


@dataclass
class Interval:
    low: object
    high: object
    brackets: str
    whole: bool

    def __contains__(self, x):
        def before(a, b, closed):
            return not mp.isfinite(a - b) or compare(ast.LtE if closed else ast.Lt, a, b)

        inside = before(self.low, x, self.brackets[0] == "[") and before(
            x, self.high, self.brackets[1] == "]"
        )
        return inside and (not self.whole or mp.isint(x))


def interval(domain, point):
    domain = {"real": "(-oo, oo)", "int": "int (-oo, oo)"}.get(domain, domain)
    if not (match := re.fullmatch(r"(int )?([\[(])(.*)([\])])", domain)):
        return None
    low, high = (value(end, point) for end in read(match[3]).elts)
    return Interval(low, high, match[2] + match[4], bool(match[1]))


def truth(text, point):
    """True, False, "undefined" or "unknown". A relation of random variables must hold at each outcome."""
    try:
        places = [outcome for _, outcome in outcomes(point)] if OUTCOMES in point else [point]
        return connective(False, ((read(text), place) for place in places))
    except Undefined:
        return "undefined"
    except (Unknown, OverflowError, MemoryError):
        return "unknown"
