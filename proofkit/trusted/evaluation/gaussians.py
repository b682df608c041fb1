"""Gaussian expectations: exact for polynomials, and otherwise reduced to one-dimensional integrals."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from typing import Any

from flint import acb, arb, ctx, fmpq, fmpq_mat

from proofkit.language.tree import Bind, Call, Expr, Var, call, free_names, num
from proofkit.trusted.errors import CannotTell, TooCostly, Undefined
from proofkit.trusted.evaluation.arithmetic import ExactArithmetic
from proofkit.trusted.evaluation.derivatives import formal
from proofkit.trusted.evaluation.integrals import gaussian_mean, quadrature
from proofkit.trusted.evaluation.limits import Apply, Function, Scalar, side_of, tail
from proofkit.trusted.interpretation.dependence import (
    MAX_DEGREE,
    degree,
    known_rational,
    linear_forms,
    replaced,
)
from proofkit.trusted.interpretation.gaussian_vectors import Vectors
from proofkit.trusted.interpretation.values import Normal, Values
from proofkit.trusted.numbers import ONE, ZERO, Number, is_zero

_MAX_TERMS = 64
_FEW_NODES = 300


@cache
def _interpolation(size: int) -> fmpq_mat:
    return fmpq_mat([[node**k for node in range(size)] for k in range(size)]).inv()


def mean_by_moments(apply: Apply, f: Function, bound: float, moment: Callable[[int], Scalar]) -> Scalar:
    """The mean of a polynomial, from signed weights that match enough moments."""
    if bound > MAX_DEGREE:
        raise CannotTell("a Gaussian expectation in several variables is not of a known kind")
    size, terms = int(bound) + 1, []
    moments = {k: found for k in range(size) if not is_zero(found := moment(k))}
    for node in range(size):
        parts = (apply("mul", _interpolation(size)[node, k], found) for k, found in moments.items())
        terms.append(apply("mul", apply("add", *parts), f(fmpq(node))))
    return apply("add", *terms)


def polynomial_mean(apply: Apply, f: Function, bound: float, variance: Scalar) -> Scalar:
    """Under N(0, variance)."""

    def moment(k: int) -> Scalar:
        return (
            ZERO
            if k % 2
            else apply("mul", fmpq(math.prod(range(1, k, 2))), apply("pow", variance, fmpq(k // 2)))
        )

    return mean_by_moments(apply, f, bound, moment)


def normal(
    at: ExactArithmetic, body: Expr, name: str, values: Values, mean: Scalar, variance: Scalar
) -> Scalar:
    if (side := side_of(variance)) < 0:
        raise Undefined("a variance is negative")
    if side == 0:
        return at.value(body, {**values, name: mean})
    body, values = at.fold(
        formal(body, frozenset((name,))), {name}, {key: x for key, x in values.items() if key != name}
    )

    def f(z: Scalar) -> Scalar:
        return at.value(body, {**values, name: z})

    if (bound := degree(body, {name}, values)) <= MAX_DEGREE:
        return polynomial_mean(at.apply, lambda z: f(at.apply("add", mean, z)), bound, variance)
    at.require_real(body, values, mean, variance)
    return gaussian_mean(at.apply, lambda z: at.scalar(f(z)), mean, variance)


def over_vectors(at: ExactArithmetic, body: Expr, normals: Mapping[str, Normal], values: Values) -> Any:
    """Moments keep the mean of a polynomial rational, so they come first where they are cheap."""
    if uniform := {name: law for name, law in normals.items() if law.uniform}:
        return _over_uniform(at, body, Vectors(at, uniform, values), normals.keys() - uniform.keys(), normals)
    vectors, bound = Vectors(at, normals, values), degree(body, normals, values)

    def given(known: Sequence[Any]) -> Any:
        if len(known) < vectors.size:
            return polynomial_mean(at.apply, lambda z: given([*known, z]), bound, ONE)
        return at.value(body, vectors.placed(known))

    if vectors.size * math.log(bound + 1) > math.log(_FEW_NODES):
        if (found := vectors.by_formula(body)) is not None:
            return found
        if isinstance(body, Call) and body.op in ("add", "neg"):
            try:
                return at.apply(body.op, *(over_vectors(at, part, normals, values) for part in body.args))
            except Undefined as reason:  # infinite parts may cancel
                raise CannotTell(str(reason)) from None
    return given([])


def _over_uniform(
    at: ExactArithmetic, body: Expr, vectors: Vectors, rest: set[str], laws: Mapping[str, Normal]
) -> Any:
    bound = degree(body, vectors.normals, vectors.values)
    if bound > MAX_DEGREE and (vectors.size > 1 or rest):
        raise CannotTell("a mean over several continuous variables is not of a known kind")

    def given(known: Sequence[Any]) -> Any:
        if len(known) < vectors.size:
            return at.over_unit_interval(body, vectors.values, bound, lambda x: given([*known, x]))
        return over_vectors(at, body, {name: laws[name] for name in sorted(rest)}, vectors.placed(known))

    return given([])


def normal2(at: ExactArithmetic, expr: Bind, values: Values, a: Scalar, b: Scalar, c: Scalar) -> Scalar:
    """V is slope*U plus an independent Gaussian of variance `spare`."""
    apply, (u, v) = at.apply, expr.names
    determinant = apply("add", apply("mul", a, b), apply("neg", apply("mul", c, c)))
    if min(side_of(a), side_of(b), side_of(determinant)) < 0:
        raise Undefined("a covariance matrix is not positive semidefinite")
    if side_of(a) == 0:
        return normal(at, expr.body, v, {**values, u: ZERO}, ZERO, b)
    if side_of(b) == 0:
        return normal(at, expr.body, u, {**values, v: ZERO}, ZERO, a)
    slope, spare = apply("div", c, a), apply("div", determinant, a)
    outer = {name: value for name, value in values.items() if name not in (u, v)}
    body, values = at.fold(
        formal(expr.body, frozenset((u, v))) if side_of(determinant) > 0 else expr.body, {u, v}, outer
    )

    def f(term: Expr, x: Scalar, y: Scalar) -> Scalar:
        return at.value(term, {**values, u: x, v: apply("add", apply("mul", slope, x), y)})

    if (bound := degree(body, {u, v}, values)) <= MAX_DEGREE:
        return polynomial_mean(
            apply, lambda x: polynomial_mean(apply, lambda y: f(body, x, y), bound, spare), bound, a
        )
    at.require_real(body, values, a, b, c)

    def part(factors: Sequence[Expr]) -> Number:
        term = call("mul", num(1), *factors)
        if len(forms := set(linear_forms(term, {u, v}, values))) <= 1:
            form = forms.pop() if forms else Var(u)
            mean, *others = (at.scalar(f(form, *point)) for point in ((ZERO, ZERO), (ONE, ZERO), (ZERO, ONE)))
            variance = (others[0] - mean) ** 2 * a + (others[1] - mean) ** 2 * spare
            return normal(at, replaced(term, form, Var(u)), u, values, mean, variance)
        if is_zero(spare):
            return gaussian_mean(apply, lambda x: at.scalar(f(term, x, ZERO)), ZERO, a)
        if (order := _homogeneity(term, {u, v}, values)) is not None and order >= 0:
            x, y = apply("sqrt", a), apply("sqrt", spare)
            circle = quadrature(lambda t: at.scalar(f(term, x * t.cos(), y * t.sin())), ZERO, 2 * arb.pi())
            return circle.real * arb(2) ** arb(order / 2) * arb(1 + order / 2).gamma() / (2 * arb.pi())
        if any({u, v} <= free_names(factor) for factor in factors):
            raise CannotTell("a Gaussian expectation in two variables is not of a known kind")
        first = call("mul", num(1), *(factor for factor in factors if v not in free_names(factor)))
        second = call("mul", num(1), *(factor for factor in factors if v in free_names(factor)))
        sides = ((first, u, apply("sqrt", a)), (second, v, apply("sqrt", b)))
        return _mehler(apply, [_scaled(at, values, *side) for side in sides], arb(c) / arb(a * b).sqrt())

    return apply("add", *map(part, _products(body, values)))


def _scaled(at: ExactArithmetic, values: Values, expr: Expr, name: str, deviation: Number) -> Function:
    return lambda x: at.scalar(at.value(expr, {**values, name: at.apply("mul", deviation, x)}))


def _homogeneity(expr: Expr, names: set[str], values: Values) -> fmpq | None:
    """The d for which scaling `names` by r > 0 scales the value by r**d."""
    if not free_names(expr) & names or not isinstance(expr, Call):
        return ZERO if not free_names(expr) & names else ONE if isinstance(expr, Var) else None
    found = [_homogeneity(arg, names, values) for arg in expr.args]
    orders = [order for order in found if order is not None]
    if len(orders) < len(found):
        return None
    if expr.op in ("add", "neg", "Abs", "relu", "Max", "Min"):
        kept = {
            k for arg, k in zip(expr.args, orders, strict=True) if not is_zero(known_rational(arg, values))
        }
        return kept.pop() if len(kept) == 1 else None
    if expr.op in ("mul", "div", "sqrt"):
        return (
            sum(orders, ZERO) if expr.op == "mul" else orders[0] - orders[1] if orders[1:] else orders[0] / 2
        )
    if expr.op == "pow" and not free_names(expr.args[1]) & names:
        return None if (power := known_rational(expr.args[1], values)) is None else orders[0] * power
    return ZERO if expr.op in ("step", "sign") or not any(orders) else None


def _products(expr: Expr, values: Values) -> list[list[Expr]]:
    """The expression as a sum of products, multiplied out where a factor holds both variables."""
    if not isinstance(expr, Call) or len({name for name in free_names(expr) if name[0] != "#"}) < 2:
        return [[expr]]
    args = expr.args
    if expr.op == "add":
        return [term for arg in args for term in _products(arg, values)]
    if expr.op in ("Max", "Min") and len(args) == 2:
        excess = call("relu", call("add", args[0], call("neg", args[1])))
        side = 1 if expr.op == "Max" else -1
        return [*_products(args[side > 0], values), [num(side), excess]]
    if expr.op == "neg":
        args = (num(-1), *args)
    elif expr.op == "div":
        args = (args[0], call("pow", args[1], num(-1)))
    elif expr.op == "pow" and (power := known_rational(args[1], values) or ZERO) in (2, 3, 4):
        args = (args[0],) * int(power.p)
    elif expr.op != "mul":
        return [[expr]]
    terms: list[list[Expr]] = [[]]
    for arg in args:
        terms = [term + more for more in _products(arg, values) for term in terms]
        if len(terms) > _MAX_TERMS:
            raise TooCostly("a Gaussian expectation has too many terms")
    return terms


def _mehler(apply: Apply, functions: Sequence[Function], rho: arb) -> arb:
    """E f(X) g(Y) is the sum of a_k b_k rho**k, and Parseval's identity bounds what is left out."""
    (first, f_rest), (second, g_rest) = (_hermite(apply, f) for f in functions)
    total, k = arb(0), 0
    while True:
        error = abs(rho) ** k * (f_rest * g_rest).abs_upper().sqrt()
        if error < 2.0 ** -(ctx.prec // 3) or k > ctx.prec // 2:
            return total + arb(0, 1) * error
        a, b = first(k), second(k)
        total, f_rest, g_rest, k = total + a * b * rho**k, f_rest - a * a, g_rest - b * b, k + 1


def _hermite(apply: Apply, f: Function) -> tuple[Function, arb]:
    """The normalised Hermite coefficients of f, and E f**2. Cauchy-Schwarz bounds their tails."""
    known: dict[str, Number] = {}

    def energy(x: Scalar) -> Scalar:
        return apply("mul", apply("pow", f(x), fmpq(2)), apply("phi", x))

    reach, outside = tail(lambda t: apply("add", energy(t), energy(apply("neg", t))), (12, 16, 32, 64))

    def coefficient(k: int) -> arb:
        def integrand(x: Number) -> Number:
            if (key := x.repr()) not in known:
                known[key] = apply("mul", f(x), apply("phi", x))
            return known[key] * (acb(x) / root).hermite_h(k) * norm

        root, norm = arb(2).sqrt(), arb(2**k * math.factorial(k)).rsqrt()
        return quadrature(integrand, -reach, reach).real + arb(0, 1) * outside.abs_upper().sqrt()

    return coefficient, quadrature(energy, -reach, reach).real + outside
