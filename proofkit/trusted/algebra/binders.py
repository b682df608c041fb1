"""Normal forms of sums and expectations, which are linear."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection
from functools import cache
from typing import cast

from flint import fmpq

from proofkit.language import sorts, to_text
from proofkit.language.errors import Unhandled
from proofkit.language.operators import Growth, range_of
from proofkit.language.outcomes import at_outcome, indicator, names_under_laws
from proofkit.language.sorts import NUMBER
from proofkit.language.tree import (
    INFINITE,
    Bind,
    Call,
    Expr,
    Var,
    call,
    defined,
    free_names,
    minus,
    num,
    opened,
    substitute,
)
from proofkit.trusted.algebra import arrays, derivatives
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.growth import growth_of_law, is_integrable
from proofkit.trusted.algebra.needs import Needs
from proofkit.trusted.algebra.polynomial import ONE, ZERO, Monomial, Poly
from proofkit.trusted.algebra.signs import NONNEGATIVE, NONPOSITIVE
from proofkit.trusted.algebra.terms import canonical
from proofkit.trusted.algebra.words import Value
from proofkit.trusted.errors import Rejected

OPS = ("Expect", "Var", "Prob", "Diff", "Normal", "Normal2", "Sum", "Product", "Integral", "Limit")
MAX_UNROLLED = 100


def normal(context: Context, expr: Expr) -> Value:
    match expr := canonical(expr):
        case Call("Var", (body,)):
            mean = call("Expect", body)
            return context.scalar(minus(call("Expect", call("pow", body, num(2))), call("pow", mean, num(2))))
        case Call("Prob", (event,)):
            try:
                return context.simplified(expr, lambda: context.scalar(call("Expect", indicator(event))))
            except Unhandled as reason:
                raise Rejected(str(reason)) from None
        case Call("Expect", (body,)):
            return _expectation(context, expr, body)
        case Bind("Diff" | "Normal" | "Normal2") if not _is_number(context, expr):
            raise Rejected(f"{to_text(expr)} is not evidently a number")
        case Bind("Diff"):
            return context.simplified(expr, lambda: derivatives.normal(context, expr))
        case Bind("Normal" | "Normal2"):
            return _gaussian(context, expr)
        case Bind("Sum" | "Product", _, _, ends) if not set(ends) & set(INFINITE):
            return _finite(context, expr)
        case Bind("Sum" | "Product" | "Integral" | "Limit"):
            context.need_defined(expr)
            return arrays.letter(context, expr, *_shape(context, expr))
    raise Rejected(f"no rule gives {to_text(expr)} a value here")


def _inside(context: Context, expr: Bind, known: bool) -> tuple[Context, list[str], Value]:
    """The body's normal form at a typical point. If the whole is `known` to be defined, the body is there."""
    names = []
    for _ in expr.names:
        names.append(context.fresh("k", expr))
        context = context.declare(names[-1], range_of(expr))
    return _typical(context, names, opened(expr, *map(Var, names)), known)


def _typical(context: Context, names: list[str], body: Expr, known: bool) -> tuple[Context, list[str], Value]:
    context = context.assume(defined(body)) if known else context
    return context, names, context.normal(body)


def _opaque(context: Context, expr: Expr, body: Value) -> Value:
    if isinstance(body, Poly):
        return context.atom(expr)
    return arrays.letter(context, expr, context.scalar(body.rows.expr), context.scalar(body.columns.expr))


def _shape(context: Context, binder: Bind) -> tuple[Poly, Poly]:
    """Read outside the binder, since an empty range would show any sizes to be equal."""
    body = context.typed(Bind("Limit", binder.names, binder.body, (num(0),))).sort
    if not isinstance(body, sorts.Array):
        raise Rejected(f"the shape of {to_text(binder)} is not known")
    rows, columns = (context.scalar(size) for size in (body.rows, body.columns))
    if binder.op == "Product" and not rows == ONE == columns:
        raise Rejected("a product of matrices is written with `@`")
    return rows, columns


def _body(context: Context, expr: Expr, enter: Callable[[bool], tuple]) -> tuple[Context, list[str], Value]:
    """Enter a binder. What its body needs there concerns the bound variable, so it must not leak out."""
    try:
        return enter(context.is_defined(expr))
    except Needs as cause:
        raise Needs(canonical(defined(expr)), True, cause) from None


def _linear(
    context: Context, body: Poly, names: Collection[str], of_monomial: Callable[[Poly], Poly]
) -> Poly:
    terms = []
    for monomial, weight in body.terms.items():
        moving = tuple(power for power in monomial if free_names(power[0].expr) & set(names))
        fixed = Poly({tuple(power for power in monomial if power not in moving): weight})
        # An empty range shows anything, so the coefficient must be defined outside it too.
        terms.append(context.scalar(fixed.expr) * of_monomial(Poly({moving: fmpq(1)})))
    return Poly.sum(terms)


def _finite(context: Context, expr: Bind) -> Value:
    low, high = map(context.scalar, expr.args)
    if not (context.is_integer(low) and context.is_integer(high)):
        raise Rejected(f"the ends of {to_text(expr)} are not evidently whole")
    count, op = high - low + ONE, "add" if expr.op == "Sum" else "mul"
    if count.constant is not None and 0 < count.constant <= MAX_UNROLLED:
        points = ((low + Poly.number(k)).expr for k in range(int(count.constant.p)))
        return context.normal(Call(op, tuple(substitute(expr.body, {expr.names[0]: k}) for k in points)))
    shape = _shape(context, expr)
    if context.signs(count) <= NONPOSITIVE and shape == (ONE, ONE):
        return ZERO if op == "add" else ONE
    inner, names, body = _body(context, expr, lambda known: _inside(context, expr, known=known))

    def rebuilt(term: Expr) -> Expr:
        return Bind(expr.op, tuple(names), term, (low.expr, high.expr))

    def of_monomial(term: Poly) -> Poly:
        return (
            count if term == ONE and context.signs(count) <= NONNEGATIVE else context.atom(rebuilt(term.expr))
        )

    if op == "add" and isinstance(body, Poly) and shape == (ONE, ONE):
        return context.simplified(expr, lambda: _linear(context, body, names, of_monomial))
    original = substitute(expr.body, {expr.names[0]: Var(names[0])})
    if isinstance(body, Poly) != (shape == (ONE, ONE)):
        raise Rejected(f"the terms of {to_text(expr)} have not evidently its shape")
    return arrays.letter(context, rebuilt(arrays.value_expr(inner, body, original)), *shape)


def _is_number(context: Context, binder: Bind) -> bool:
    """Whether the body is a number, whatever the sizes are."""
    return context.typed(Bind("Limit", binder.names, binder.body, (num(0),))).sort == NUMBER


def _gaussian(context: Context, expr: Bind) -> Value:
    single = expr.op == "Normal"
    moments = [context.scalar(arg) for arg in expr.args]
    for variance in expr.args[1:] if single else expr.args[:2]:
        context.need(call(">=", variance, num(0)))
    if not single:
        context.need(call(">=", call("mul", *expr.args[:2]), call("pow", expr.args[2], num(2))))
    mean, first, second, covariance = (*moments, ZERO, ZERO) if single else (ZERO, *moments)

    @cache
    def moment(i: int, j: int) -> Poly:
        """E u^i v^j by Stein's lemma."""
        if min(i, j) < 0 or i == j == 0:
            return ONE if i == j == 0 else ZERO
        if i == 0:
            return second * moment(0, j - 2).scaled(fmpq(j - 1))
        rest = first * moment(i - 2, j).scaled(fmpq(i - 1)) + covariance * moment(i - 1, j - 1).scaled(
            fmpq(j)
        )
        return mean * moment(i - 1, j) + rest

    def expand() -> Poly:
        inner, names, body = _inside(context, expr, known=False)

        def of_monomial(term: Poly) -> Poly:
            powers = {atom.expr: k for atom, k in next(iter(term.terms))}
            degrees = [powers.pop(Var(name), 0) for name in names]
            if not powers and all(isinstance(k, int) and 0 <= k <= MAX_UNROLLED for k in degrees):
                return moment(int(degrees[0]), 0 if single else int(degrees[1]))
            whole = Bind(expr.op, tuple(names), term.expr, tuple(arg.expr for arg in moments))
            if not is_integrable(inner, term.expr, dict.fromkeys(names, Growth.LINEAR)):
                context.need_defined(whole)
            return context.atom(whole)

        return _linear(context, cast(Poly, body), names, of_monomial)

    return context.simplified(expr, expand)


def _expectation(context: Context, expr: Expr, body: Expr) -> Value:
    outer, outcomes = context.outcome()
    at_one = at_outcome(body, outcomes)
    inner, names, value = _body(
        context, expr, lambda known: _typical(outer, [*outcomes.values()], at_one, known)
    )
    laws: dict[str, Expr] = {outcome: Var(name) for name, outcome in outcomes.items()}
    levels = {outcome: growth_of_law(context.domains[name]) for name, outcome in outcomes.items()}

    def of_part(term: Poly) -> Poly:
        if names_under_laws(term.expr) & laws.keys():
            raise Rejected(f"{to_text(expr)} has a random quantity in the range of an inner expectation")
        whole = call("Expect", substitute(term.expr, laws))
        if not is_integrable(inner, term.expr, levels):
            context.need_defined(whole)
        return ONE if term == ONE else context.atom(whole)

    def of_monomial(term: Poly) -> Poly:
        parts = _independent_parts(context, next(iter(term.terms)), laws)
        return math.prod((of_part(Poly({part: fmpq(1)})) for part in parts), start=ONE)

    if isinstance(value, Poly):
        return context.simplified(expr, lambda: _linear(context, value, names, of_monomial))
    if not is_integrable(inner, at_one, levels):
        context.need_defined(expr)
    return _opaque(context, expr, value)


def _independent_parts(context: Context, monomial: Monomial, laws: dict[str, Expr]) -> list[Monomial]:
    """Split a product into factors that are functions of mutually independent variables."""
    sources = [frozenset(laws[name] for name in free_names(atom.expr) & laws.keys()) for atom, _ in monomial]
    for fact in context.facts:
        listed = fact.args if isinstance(fact, Call) and fact.op == "independent" else ()
        if all(len(source) == 1 and source <= set(listed) for source in sources):
            groups = dict.fromkeys(sources)
            return [
                tuple(p for p, s in zip(monomial, sources, strict=True) if s == group) for group in groups
            ]
    return [monomial]
