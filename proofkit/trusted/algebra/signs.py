"""The signs that a value may have, as far as they are evident without search."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache, reduce
from typing import TYPE_CHECKING

import flint

from proofkit.language.tree import Call, Expr, Num, free_names
from proofkit.trusted.algebra.polynomial import ONE, Atom, Exponent, Poly
from proofkit.trusted.enclosure import enclose

if TYPE_CHECKING:
    from proofkit.trusted.algebra.context import Context

Signs = frozenset[int]
ANY = frozenset((-1, 0, 1))
NEGATIVE, NULL, POSITIVE = (frozenset((sign,)) for sign in (-1, 0, 1))
NONNEGATIVE, NONPOSITIVE, NONZERO = ANY - NEGATIVE, ANY - POSITIVE, ANY - NULL
OF_RELATION = {"==": NULL, "!=": NONZERO, "<": NEGATIVE, "<=": NONPOSITIVE, ">": POSITIVE, ">=": NONNEGATIVE}
_ALWAYS_POSITIVE = ("pi", "exp")
_NEVER_NEGATIVE = ("step", "opnorm", "smin", "norm", "fronorm", "Abs")
_SIGN_PRESERVING = ("erf", "atan", "asin")


def of_number(value: flint.fmpq) -> Signs:
    return POSITIVE if value > 0 else NEGATIVE if value < 0 else NULL


@cache
def plus(left: Signs, right: Signs) -> Signs:
    return (
        ANY if any(a * b < 0 for a in left for b in right) else frozenset(a or b for a in left for b in right)
    )


@cache
def times(left: Signs, right: Signs) -> Signs:
    return frozenset(a * b for a in left for b in right)


def product(factors: Iterable[Signs]) -> Signs:
    return reduce(times, factors, POSITIVE)


def power(base: Signs, exponent: Exponent) -> Signs:
    """For a power that is defined."""
    if exponent == 0:
        return POSITIVE
    signs = base if exponent % 2 == 1 else frozenset(map(abs, base))
    return signs - NULL if exponent < 0 else signs


def split_offset(poly: Poly) -> tuple[Poly, flint.fmpq, Signs]:
    """Write a non-constant polynomial as `scale * (core + offset)`; give the sign of the scale."""
    lead = poly.lead
    core = Poly({monomial: weight / lead for monomial, weight in poly.terms.items() if monomial})
    return core, poly.offset / lead, of_number(lead)


def recorded(context: Context, poly: Poly) -> Signs:
    """What follows from facts that differ from this polynomial by a constant factor and term."""
    core, offset, scale = split_offset(poly)
    found = (plus(signs, of_number(offset - known)) for known, signs in context.bounds.get(core, ()))
    return times(scale, ANY.intersection(*found))


def of_poly(context: Context, poly: Poly) -> Signs:
    if poly.constant is not None:
        return of_number(poly.constant)
    if (atom := poly.as_atom) is not None:
        return _of_atom(context, atom) & recorded(context, poly) & _of_constant(poly)
    termwise = NULL
    for monomial, weight in poly.terms.items():
        factors = (power(context.signs(Poly.product([(a, 1)])), k) for a, k in monomial)
        termwise = plus(termwise, times(of_number(weight), product(factors)))
        if termwise == ANY:
            break
    signs = termwise & recorded(context, poly)
    if len(signs) > 1:
        signs &= _of_constant(poly)
    if len(signs) > 1 and len(poly.terms) > 1:
        scale, factors_found = poly.factors
        if len(factors_found) != 1 or factors_found[0][1] != 1 or poly.cleared[0]:
            parts = (power(context.signs(part), exponent) for part, exponent in factors_found)
            signs &= times(of_number(scale), product(parts))
    return signs


def _of_constant(poly: Poly) -> Signs:
    if any(free_names(atom.expr) for atom in poly.atoms):
        return ANY
    with flint.ctx.workprec(512):
        ball = enclose(poly.expr, {})
    return POSITIVE if ball > 0 else NEGATIVE if ball < 0 else ANY


def _of_atom(context: Context, atom: Atom) -> Signs:
    args = atom.expr.args if isinstance(atom.expr, Call) else ()
    if atom.op in _ALWAYS_POSITIVE:
        return POSITIVE
    if atom.op in _NEVER_NEGATIVE or (atom.op == "dot" and args[0] == args[1]):
        return NONNEGATIVE
    inner = context.scalar_if_defined(args[0]) if atom.op in (*_SIGN_PRESERVING, "log", "gamma") else None
    if inner is None:
        return ANY
    if atom.op == "gamma":
        return POSITIVE if context.signs(inner) <= POSITIVE else ANY
    return context.signs(inner - ONE if atom.op == "log" else inner)


def of_expr(context: Context, expr: Expr, allowed: Signs) -> Signs:
    """The signs of a scalar expression. Its written shape is consulted unless they are already `allowed`."""
    signs = context.signs(context.scalar(expr))
    if signs <= allowed or not isinstance(expr, Call):
        return signs
    parts = (of_expr(context, arg, frozenset()) for arg in expr.args)
    match expr.op, expr.args:
        case "add", _:
            return signs & reduce(plus, parts)
        case "mul" | "div", _:
            return signs & product(parts)
        case "neg", _:
            return signs & times(NEGATIVE, next(parts))
        case "pow", (_, Num(exponent)):
            return signs & power(next(parts), exponent)
        case "dot", (left, right) if left == right:
            return signs & NONNEGATIVE
    return signs
