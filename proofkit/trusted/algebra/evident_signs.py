"""The signs that a value may have, as far as they are evident without search."""

from __future__ import annotations

from functools import reduce
from typing import cast

import flint

from proofkit.language import operators
from proofkit.language.domains import REAL, Interval, Numbers, declared_domain
from proofkit.language.operators import range_of
from proofkit.language.outcomes import at_outcome
from proofkit.language.tree import (
    INFINITE,
    INFINITY,
    MINUS_INFINITY,
    Bind,
    Call,
    Expr,
    Num,
    Var,
    defined,
    free_names,
    minus,
    num,
    op_of,
    opened,
)
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.polynomial import ONE, Atom, Poly
from proofkit.trusted.algebra.signs import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NULL,
    POSITIVE,
    Signs,
    of_number,
    plus,
    power,
    product,
    split_offset,
    times,
)
from proofkit.trusted.enclosure import Balls

_MAX_TERMS = 4
_UNIT = Interval("[]", (num(0), num(1)))


def recorded(context: Context, poly: Poly) -> Signs:
    """What follows from facts that differ from this polynomial by a constant factor and term."""
    core, offset, scale = split_offset(poly)
    found = (plus(signs, of_number(offset - known)) for known, signs in context.bounds.get(core, ()))
    return times(scale, ANY.intersection(*found))


def of_poly(context: Context, poly: Poly) -> Signs:
    if poly.constant is not None:
        return of_number(poly.constant)
    if (atom := poly.as_atom) is not None:
        signs = _of_atom(context, atom) & recorded(context, poly) & _of_constant(poly)
        return signs & _by_ranges(context, poly) if len(signs) > 1 else signs
    termwise = NULL
    for monomial, weight in poly.terms.items():
        factors = (power(context.signs(a.poly), k) for a, k in monomial)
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
    return signs & _by_ranges(context, poly) if len(signs) > 1 and len(poly.terms) <= _MAX_TERMS else signs


def _by_ranges(context: Context, poly: Poly) -> Signs:
    """Put an end of its declared range for an index, or for a member of a family or a value of a map."""
    found = ANY
    for monomial, weight in poly.terms.items():
        atom, power_of_atom = next(iter(monomial)) if len(monomial) == 1 else (None, 0)
        if atom is None or power_of_atom != 1 or (span := _range(context, atom.expr)) is None:
            continue
        for end, bracket, side in zip(span.args, span.op, (POSITIVE, NEGATIVE), strict=True):
            value = None if end in INFINITE else context.scalar_if_defined(end)
            if value is not None and free_names(value.expr) <= free_names(end):
                slack = times(of_number(weight), side | NULL if bracket in "[]" else side)
                found &= plus(slack, context.signs(poly.replacing(monomial, value)))
    return found


def _range(context: Context, expr: Expr) -> Interval | None:
    if isinstance(domain := declared_domain(expr, context.domains), Numbers):
        return domain.span if domain.whole or not isinstance(expr, Var) else None
    owner = declared_domain(expr.args[0], context.domains) if isinstance(expr, Call) and expr.args else None
    return _UNIT if op_of(expr) == "index" and owner is not None and owner.op == "simplex" else None


def _of_constant(poly: Poly) -> Signs:
    if any(free_names(atom.expr) for atom in poly.atoms):
        return ANY
    with flint.ctx.workprec(512):
        ball = Balls({}).of(poly.expr)
    return POSITIVE if ball > 0 else NEGATIVE if ball < 0 else ANY


def _of_atom(context: Context, atom: Atom) -> Signs:
    if isinstance(atom.expr, Bind) or atom.op == "Expect":
        return _of_average(context, cast(Call | Bind, atom.expr))
    args = atom.expr.args if isinstance(atom.expr, Call) else ()
    stated = operators.OPERATORS[atom.op].signs if atom.op else None
    if stated is operators.Signs.POSITIVE:
        return POSITIVE
    if stated is operators.Signs.NOT_NEGATIVE or (atom.op == "dot" and args[0] == args[1]):
        return NONNEGATIVE
    follows = stated is operators.Signs.OF_ARGUMENT or atom.op in ("log", "gamma", "pow")
    inner = context.scalar_if_defined(args[0]) if follows else None
    if inner is None:
        return ANY
    if atom.op in ("gamma", "pow"):
        return next((kept for kept in (POSITIVE, NONNEGATIVE) if context.signs(inner) <= kept), ANY)
    return context.signs(inner - ONE if atom.op == "log" else inner)


def _of_average(context: Context, term: Call | Bind) -> Signs:
    """What averages terms that are not negative is not negative, and a mean of positive ones is positive."""
    if isinstance(term, Call):
        inner, outcomes = context.outcome()
        body = at_outcome(term.args[0], outcomes)
    elif term.op == "Sum" and _has_either_sign(context, term.body, frozenset(term.names)):
        return ANY
    elif term.op in ("Sum", "Product", "Mean", "Sup", "Inf") and (domain := range_of(term)).op != "subset":
        name = context.fresh("k", term)
        inner, body = context.declare(name, domain), opened(term, Var(name))
    elif term.op == "Lebesgue" and (ordered := ordered_range(context, *term.args)):
        name = context.fresh("k", term)
        inner, body = context.declare(name, ordered[0]), opened(term, Var(name))
    else:
        return ANY
    if (form := inner.scalar_if_defined(body)) is None:
        form = (inner := inner.supposing(defined(body))).scalar_if_defined(body)
    if form is None or not (found := inner.signs(form)) <= NONNEGATIVE:
        return ANY
    if term.op == "Sum" and INFINITY not in term.args and MINUS_INFINITY not in term.args:
        strict = context.signs(context.scalar(minus(term.args[1], term.args[0]))) <= NONNEGATIVE
    else:
        strict = term.op in ("Expect", "Mean", "Sup", "Lebesgue")
    return POSITIVE if strict and found <= POSITIVE else NONNEGATIVE


def ordered_range(context: Context, low: Expr, high: Expr) -> tuple[Interval, Poly | None] | None:
    """The open range of an integral and its length, if that is finite. None unless the ends are in order."""
    if low == INFINITY or high == MINUS_INFINITY:
        return None
    if low == MINUS_INFINITY or high == INFINITY:
        return Interval("()", (low, high)), None
    length = context.scalar(minus(high, low))
    return (Interval("()", (low, high)), length) if context.signs(length) <= POSITIVE else None


def _has_either_sign(context: Context, body: Expr, bound: frozenset[str]) -> bool:
    """Whether it has an unknown real factor that moves. This only saves entering sum after sum."""
    if isinstance(body, Bind) and body.op == "Sum":
        return _has_either_sign(context, body.body, bound.union(body.names))
    if isinstance(body, Call) and body.op == "mul" and len(set(body.args)) == len(body.args):
        return any(_has_either_sign(context, part, bound) for part in body.args)
    return declared_domain(body, context.domains) == REAL and not bound.isdisjoint(free_names(body))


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
