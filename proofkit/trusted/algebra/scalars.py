"""Normal forms of the scalar functions, in terms of a few: exp, log, sin, cos, erf, Abs and step."""

from __future__ import annotations

import math
from fractions import Fraction
from functools import reduce

from flint import fmpq

from proofkit.language.formulas import needs, template
from proofkit.language.tree import Call, Expr, call, minus, num
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.polynomial import ONE, ZERO, Atom, Exponent, Poly, fraction, raised, tidy
from proofkit.trusted.algebra.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, NULL, POSITIVE
from proofkit.trusted.errors import Rejected

OPS = (
    *("pi", "pow", "exp", "log", "Abs", "Max", "Min", "step", "floor"),
    *("sin", "cos", "asin", "atan", "erf", "gamma", "binomial"),
)
# The sine of pi times each key, and so the value of asin and, at 1, of atan.
_SINES = {(0, 1): "0", (1, 6): "1/2", (1, 4): "sqrt(2)/2", (1, 3): "sqrt(3)/2", (1, 2): "1"}
_PI = Poly.product([(Atom(call("pi")), 1)])
_MAX_UNROLLED = 200
_HALF = fmpq(1, 2)


def normal(context: Context, expr: Call) -> Poly:
    op = expr.op
    values = [context.scalar(arg) for arg in expr.args]
    match op, values:
        case "pi", []:
            return _PI
        case "pow", [base, exponent]:
            return _power(context, expr, base, exponent)
        case "exp", [u]:
            return _exp(context, u)
        case "log", [u]:
            context.need(*needs(expr))
            return _log(context, u)
        case "Abs", [u]:
            return magnitude(context, u)
        case "Max" | "Min", _:
            side = fmpq(1 if op == "Max" else -1)
            return reduce(lambda a, b: (a + b + magnitude(context, a - b).scaled(side)).scaled(_HALF), values)
        case "step", [u]:
            return _step(context, tidy(u))
        case "floor", [u]:
            whole = Poly.number(fmpq(u.offset.floor()))
            if context.is_integer(u - Poly.number(u.offset)):
                return u - Poly.number(u.offset) + whole
            return whole + context.atom(call("floor", tidy(u - whole).expr))
        case "sin" | "cos", [u]:
            return _sine_and_cosine(context, u)[op == "cos"]
        case "asin" | "atan" | "erf", [u]:
            context.need(*needs(expr))
            return _odd(context, op, tidy(u))
        case "gamma" | "binomial", _:
            simplify = _gamma if op == "gamma" else _binomial
            return context.simplified(expr, lambda: simplify(context, *values))
    raise Rejected(f"no rule gives `{op}` a value here")


def _factors(poly: Poly) -> list[tuple[Poly, Exponent]]:
    """Powers whose product has the magnitude of a polynomial, with its constant split into primes."""
    scale, factors = poly.factors
    if not scale:
        raise Rejected("a quantity that must not vanish is zero")
    for whole, side in ((abs(scale.p), 1), (scale.q, -1)):
        primes = whole.factor() if whole.bit_length() < 80 else [(whole, 1)]
        factors = [*factors, *((Poly.number(fmpq(prime)), side * int(count)) for prime, count in primes)]
    return factors


def _unsigned(context: Context, factor: Poly) -> Poly:
    signs = context.signs(factor)
    if signs <= NONNEGATIVE or signs <= NONPOSITIVE:
        return factor if signs <= NONNEGATIVE else -factor
    context.ask(call(">=", factor.expr, num(0)))
    return context.atom(call("Abs", factor.expr), (2, factor * factor))


def magnitude(context: Context, poly: Poly, exponent: Exponent = 1) -> Poly:
    """|poly| to a power, which is positive unless the polynomial is known not to vanish."""
    if poly.is_zero and exponent > 0:
        return ZERO
    if exponent == 1 and (context.signs(poly) <= NONNEGATIVE or context.signs(poly) <= NONPOSITIVE):
        return _unsigned(context, poly)
    powers = ((factor, count * exponent) for factor, count in _factors(poly))
    return math.prod((raised(f if k % 2 == 0 else _unsigned(context, f), k) for f, k in powers), start=ONE)


def _power(context: Context, expr: Call, base: Poly, exponent: Poly) -> Poly:
    if exponent.constant is None:
        return context.simplified(expr, lambda: _symbolic_power(context, expr, base, exponent))
    count = fraction(exponent.constant)
    context.need(*needs(call("pow", expr.args[0], num(count))))
    if count.denominator > 1:
        return magnitude(context, base, count)
    if count < 0:
        scale, factors = base.factors
        if not scale:
            raise Rejected("a denominator is identically zero")
        base = math.prod((raised(factor, -k) for factor, k in factors), start=Poly.number(1 / scale))
    return base ** abs(int(count))


def _symbolic_power(context: Context, expr: Call, base: Poly, exponent: Poly) -> Poly:
    (u, v), whole = expr.args, context.is_integer(exponent)
    if context.evident(call(">", u, num(0))):
        return _exp(context, exponent * _log(context, base))
    if whole and context.signs(base) <= NEGATIVE:
        odd = (Poly({monomial: fmpq(1)}) for monomial, weight in exponent.terms.items() if weight.p % 2)
        signs = (-ONE if m == ONE else context.atom(call("pow", num(-1), m.expr), (2, ONE)) for m in odd)
        return math.prod(signs, start=_exp(context, exponent * _log(context, base)))
    if context.signs(base) <= NULL and context.signs(exponent) <= POSITIVE:
        return ZERO
    if not context.evident(call(">=", v, num(0))):
        context.need(call("!=" if whole else ">", u, num(0)))
    elif not whole:
        context.need(call(">=", u, num(0)))
    context.ask(call(">", (exponent if context.signs(base) <= NULL else base).expr, num(0)))
    shift = Poly.number(exponent.offset if whole and exponent.offset > 0 else fmpq(0))
    if not context.signs(exponent - shift) <= NONNEGATIVE:
        shift = ZERO
    return context.atom(call("pow", tidy(base).expr, (exponent - shift).expr)) * base ** int(shift.offset.p)


def _exp(context: Context, exponent: Poly) -> Poly:
    result = ONE
    for monomial, weight in min(exponent, tidy(exponent), key=lambda form: len(form.atoms)).terms.items():
        unit = Poly({monomial: fmpq(1)}).expr
        base = (
            context.scalar_if_defined(unit.args[0]) if isinstance(unit, Call) and unit.op == "log" else None
        )
        result *= magnitude(context, base or context.atom(call("exp", unit)), fraction(weight))
    return result


def _log(context: Context, poly: Poly) -> Poly:
    """The logarithm of the magnitude of a polynomial that does not vanish."""
    terms = []
    for factor, count in _factors(poly):
        inner = _unsigned(context, factor).expr
        exact = (
            context.scalar_if_defined(inner.args[0])
            if isinstance(inner, Call) and inner.op == "exp"
            else None
        )
        terms.append((exact or context.atom(call("log", inner))) * Poly.number(count))
    return Poly.sum(terms)


def _step(context: Context, u: Poly) -> Poly:
    signs = context.signs(u)
    if signs <= POSITIVE or signs <= NONPOSITIVE:
        return ONE if signs <= POSITIVE else ZERO
    context.ask(call(">", u.expr, num(0)))
    if signs <= NONZERO and u.lead < 0:
        return ONE - _step(context, -u)
    return context.atom(call("step", u.scaled(1 / abs(u.lead)).expr))


def _odd(context: Context, op: str, u: Poly) -> Poly:
    if not u.terms or u.lead < 0:
        return -_odd(context, op, -u) if u.terms else ZERO
    if op == "atan" and u == ONE:
        return _PI.scaled(fmpq(1, 4))
    angles = (angle for angle, sine in _SINES.items() if op == "asin" and context.scalar(template(sine)) == u)
    return next((_PI.scaled(fmpq(*angle)) for angle in angles), None) or context.atom(call(op, u.expr))


def _sine_and_cosine(context: Context, angle: Poly) -> tuple[Poly, Poly]:
    """The sine and cosine, by the addition formulas: term by term and through small multiples."""
    sine, cosine = ZERO, ONE
    for monomial, weight in angle.terms.items():
        count = abs(int(weight.p)) if abs(weight.p) <= 12 else 1
        s, c = _unit_angle(context, Poly({monomial: abs(weight) / count}))
        s = s if weight > 0 else -s
        for _ in range(count):
            sine, cosine = sine * c + cosine * s, cosine * c - sine * s
    return sine, cosine


def _unit_angle(context: Context, angle: Poly) -> tuple[Poly, Poly]:
    if angle == _PI:
        return ZERO, -ONE
    for ratio in _SINES:
        if angle == _PI.scaled(fmpq(*ratio)):
            rest = Fraction(1, 2) - Fraction(*ratio)
            return context.scalar(template(_SINES[ratio])), context.scalar(
                template(_SINES[rest.as_integer_ratio()])
            )
    expr = angle.expr
    if isinstance(expr, Call) and expr.op == "asin" and (u := context.scalar_if_defined(expr.args[0])):
        return u, magnitude(context, ONE - u * u, Fraction(1, 2))
    cosine = context.atom(call("cos", expr))
    return context.atom(call("sin", expr), (2, ONE - cosine * cosine)), cosine


def _gamma(context: Context, u: Poly) -> Poly:
    """Moved by gamma(u + 1) = u gamma(u) towards an offset in (0, 1], while the argument stays positive."""
    context.need(call(">", u.expr, num(0)))
    result = ONE
    while 1 < u.offset <= _MAX_UNROLLED and context.signs(u - ONE) <= POSITIVE:
        u -= ONE
        result *= u
    while -_MAX_UNROLLED <= u.offset <= 0:
        result *= magnitude(context, u, -1)
        u += ONE
    if u.constant in (1, _HALF):
        return result if u == ONE else result * raised(_PI, Fraction(1, 2))
    return result * context.atom(call("gamma", u.expr))


def _binomial(context: Context, n: Poly, k: Poly) -> Poly:
    context.need(call(">=", k.expr, num(0)))
    whole = context.is_integer(n) and context.is_integer(k)
    context.need(call(">=", n.expr, num(0) if whole else k.expr))
    if k.constant is not None and k.constant.q == 1 and k.constant <= _MAX_UNROLLED:
        falling = (n - Poly.number(step) for step in range(int(k.constant.p)))
        return math.prod(falling, start=ONE).scaled(fmpq(1, math.factorial(int(k.constant.p))))
    if context.signs(n - k) <= NEGATIVE:
        return ZERO
    parts: list[Expr] = [call("factorial", part) for part in (n.expr, k.expr, minus(n.expr, k.expr))]
    if context.signs(n - k) <= NONNEGATIVE:
        return context.scalar(call("div", parts[0], call("mul", *parts[1:])))
    context.ask(call(">=", n.expr, k.expr))
    return context.atom(call("binomial", n.expr, k.expr))
