"""Read a claim-language expression as a polynomial with rational coefficients."""

from __future__ import annotations

from fractions import Fraction

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from proofkit.language import InputError
from proofkit.language.tree import Call, Expr, Num, Var

MAX_DEGREE = 64
MAX_TERMS = 20_000


def rational(value: Fraction | int) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def as_polynomial(expr: Expr, ring: fmpq_mpoly_ctx) -> fmpq_mpoly | None:
    """The expression as a member of the ring, or None if it is no such polynomial."""
    if isinstance(expr, Num):
        return ring.constant(rational(expr.value))
    if isinstance(expr, Var):
        return ring.gen(ring.variable_to_index(expr.name))
    if not isinstance(expr, Call) or expr.op not in ("add", "mul", "neg", "div", "pow"):
        return None
    parts = [part for arg in expr.args if (part := as_polynomial(arg, ring)) is not None]
    if len(parts) < len(expr.args):
        return None
    first, *rest = parts
    if expr.op == "neg":
        return -first
    if expr.op == "add":
        return sum(rest, first)
    if expr.op == "mul":
        return _product(parts)
    if not rest[0].is_constant():
        return None
    second = rest[0].leading_coefficient()
    if expr.op == "div":
        return first / second if second else None
    if second.q != 1 or second < 0:
        return None
    if second > MAX_DEGREE:
        raise InputError(f"the exponent {second} is above the limit of {MAX_DEGREE}")
    return _product([ring.constant(1), *[first] * int(second)])


def _product(factors: list[fmpq_mpoly]) -> fmpq_mpoly:
    result = factors[0]
    for factor in factors[1:]:
        result = result * factor
        if len(result) > MAX_TERMS or result.total_degree() > MAX_DEGREE:
            raise InputError(f"the limits on a polynomial are degree {MAX_DEGREE} and {MAX_TERMS:,} terms")
    return result
