"""Normal forms of means: over the outcome, over a law, and given a σ-algebra. They are linear."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from typing import NamedTuple, cast

from flint import fmpq

from proofkit.language import to_text
from proofkit.language.domains import REAL
from proofkit.language.formulas import unfolded
from proofkit.language.operators import GrowthClass, range_of
from proofkit.language.outcomes import OUTCOME, as_random, at_outcome
from proofkit.language.tree import (
    Bind,
    Call,
    Expr,
    Var,
    call,
    children,
    defined,
    free_names,
    minus,
    num,
    op_of,
    opened,
)
from proofkit.trusted.algebra import arrays, binders, dependence, linearity
from proofkit.trusted.algebra.binders import MAX_UNROLLED, entered, inside, mentions, typical
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.evident_signs import ordered_range
from proofkit.trusted.algebra.growth import is_integrable, levels_at
from proofkit.trusted.algebra.linearity import Linear
from proofkit.trusted.algebra.needs import Needs
from proofkit.trusted.algebra.polynomial import ONE, ZERO, Poly
from proofkit.trusted.algebra.signs import NONZERO
from proofkit.trusted.algebra.terms import canonical
from proofkit.trusted.algebra.words import Array, Value
from proofkit.trusted.errors import Rejected

OPS = ("Expect", "Expect_given", "Var", "Prob", "At", "Normal", "Normal2", "Mean", "Lebesgue")


def normal(context: Context, expr: Expr) -> Value:
    match expr := canonical(expr):
        case Call("Var", (body,)):
            mean = call("Expect", body)
            return context.scalar(minus(call("Expect", call("pow", body, num(2))), call("pow", mean, num(2))))
        case Call("Prob", (event,)):
            return context.simplified(expr, lambda: context.scalar(call("Expect", call("Indicator", event))))
        case Call("Expect", (body,)):
            return _expectation(context, expr, body)
        case Call("Expect_given", (body, given)) if not dependence.blocks(context, given):
            return context.normal(call("Expect", body))
        case Call("At", (Call("Expect_given", (body, given)), Var(outcome))):
            return _conditional(context, expr, body, given, outcome)
        case Call("At", (Call() as mean, outcome)) if simpler := unfolded(mean):
            context.need_shapes(mean)
            return context.normal(call("At", context.typed(simpler).expr, outcome))
        case Bind("Normal" | "Normal2") if binders.is_number(context, expr):
            return _gaussian(context, expr)
        case Bind("Normal" | "Normal2"):
            raise Rejected(f"{to_text(expr)} is not evidently a number")
        case Bind("Mean" | "Lebesgue"):
            return _integral(context, expr)
    raise Rejected(f"no rule gives {to_text(expr)} a value here")


class _Averaged(NamedTuple):
    """A mean, with its body at a typical point."""

    expr: Expr
    inner: Context
    written: Expr
    body: Value
    levels: Mapping[str, GrowthClass]  # of the names that move
    of: Callable[[Expr], Expr]  # the same mean of another term at that point
    split: Callable[[Poly], list[Poly]] = lambda term: [term]  # into factors whose means multiply
    mass: Poly | None = ONE  # of the measure, if it is known to be finite


def _averaged(context: Context, mean: _Averaged) -> Value:
    """By the terms of the normal form, or else by the terms as they are written, or else whole."""
    try:
        return _by_normal_form(context, mean)
    except Needs as need:
        if isinstance(need, _Implied):
            raise
        cause = need
    context.ask(cause.condition)
    if simpler := _by_written_terms(mean):
        with suppress(Needs):
            return context.normal(simpler)
    bounded = mean.mass is not None and is_integrable(mean.inner, mean.written, mean.levels)
    plain = mean.of(arrays.value_expr(mean.inner, mean.body, mean.written))
    if not (bounded and isinstance(mean.body, Array)):
        if not context.is_defined(mean.expr) and not context.is_defined(plain):
            raise Needs(canonical(defined(mean.expr)), True, cause)
        context.need_defined(plain)
    return arrays.letter(context, plain, *binders.shape(context, mean.expr))


class _Implied(Needs):
    """It follows from the mean's being defined."""


def _by_written_terms(mean: _Averaged) -> Expr | None:
    moves = mentions(mean.levels)
    match mean.written:
        case Call("add" | "neg" as op, parts):
            return Call(op, tuple(map(mean.of, parts)))
        case Call("mul" | "div" as op, parts) if sum(map(moves, parts)) == 1 and (
            op == "mul" or moves(parts[0])
        ):
            return Call(op, tuple(mean.of(part) if moves(part) else part for part in parts))
    return None


def _by_normal_form(context: Context, mean: _Averaged) -> Value:
    def integrable(term: Expr) -> Expr:
        whole = mean.of(term)
        if not (mean.mass is not None and is_integrable(mean.inner, term, mean.levels)):
            context.need_defined(whole)
        return whole

    def of_part(term: Poly) -> Poly:
        return mean.mass if term == ONE and mean.mass is not None else context.atom(integrable(term.expr))

    def of_number(term: Poly) -> Poly:
        try:
            return math.prod(map(of_part, mean.split(term)), start=ONE)
        except Needs as need:
            if not context.is_defined(mean.of(term.expr)):
                raise
            context.ask(need.condition)
            return of_part(term)

    def of_array(term: Expr) -> Value:
        whole = integrable(term)
        return arrays.letter(context, whole, *binders.shape(context, whole))

    def is_known(term: Poly) -> bool:
        with suppress(Needs):
            return bool(of_number(term))
        return False

    linear, body = Linear(mentions(mean.levels), of_number, of_array), mean.body
    if isinstance(body, Poly):
        # If a sum has a mean, and so have all its terms but one, then that one has too.
        parts = linearity.by_moving_part(body, linear.moves) if context.is_defined(mean.expr) else []
        unknown = [pair for pair in parts if not is_known(pair[0])]
        for term, weight in unknown if len(unknown) == 1 else ():
            if context.signs(context.scalar(weight.expr)) <= NONZERO and not context.is_defined(
                mean.of(term.expr)
            ):
                raise _Implied(canonical(defined(mean.of(term.expr))), True)
        return linearity.of_poly(context, body, linear)
    size = context.scalar(body.rows.expr), context.scalar(body.columns.expr)
    if context.by_entries:
        return of_array(mean.written)
    return linearity.of_array(context, body, linear, *size)


def _expectation(context: Context, expr: Expr, body: Expr) -> Value:
    outer, outcomes = context.outcome()
    written = at_outcome(body, outcomes)
    try:
        inner, _, value = entered(context, expr, lambda _: typical(outer, [], written, known=False))
    except Needs:
        if not context.is_defined(expr):
            raise
        context.need(context.statement(defined(body)))
        inner, _, value = entered(context, expr, lambda _: typical(outer, [], written, known=True))

    def of(term: Expr) -> Expr:
        return call("Expect", as_random(term, outcomes))

    def split(term: Poly) -> list[Poly]:
        return dependence.independent_factors(context, term, outcomes)

    return _averaged(context, _Averaged(expr, inner, written, value, levels_at(context, outcomes), of, split))


def _integral(context: Context, expr: Bind) -> Value:
    of_law = expr.op == "Mean"
    args = (binders.plain_domain(context, expr.args[0]),) if of_law else binders.plain_ends(context, expr)
    domain, mass = (range_of(expr), ONE) if of_law else ordered_range(context, *args) or (REAL, None)
    name = context.fresh("k", expr)
    # What has such an integral is defined at almost every point.
    others = (
        fact.args[0] for fact in context.facts if isinstance(fact, Call) and fact == defined(fact.args[0])
    )
    alike = [e for e in others if isinstance(e, Bind) and (e.op, e.args) == (expr.op, expr.args)]
    alike = [
        e for e in alike if _depth(e) <= _depth(expr)
    ]  # or reading one would enter it again, without end
    inner = context.declare(name, domain).supposing(*(defined(opened(e, Var(name))) for e in alike))
    _, _, value = entered(context, expr, lambda _: typical(inner, [], opened(expr, Var(name)), known=False))

    def of(term: Expr) -> Expr:
        return Bind(expr.op, (name,), term, args)

    written, levels = opened(expr, Var(name)), {name: GrowthClass.UNKNOWN}
    return _averaged(context, _Averaged(expr, inner, written, value, levels, of, mass=mass))


def _depth(expr: Expr) -> int:
    """How many integrals stand inside each other."""
    return (op_of(expr) in ("Mean", "Lebesgue")) + max(map(_depth, children(expr)), default=0)


def _conditional(context: Context, expr: Expr, body: Expr, given: Expr, outcome: str) -> Value:
    """What is known comes out, even if it has no mean itself, and what is independent has its plain mean."""
    here, earlier = context.outcome_named(outcome)
    # A typical outcome avoids only countably many null sets.
    if not all(context.domains[name].countable for name in free_names(body, given) - earlier):
        raise Rejected(f"{to_text(expr)} depends on something that was chosen after its outcome")
    context.need(defined(call("Expect", body)))
    blocks = dependence.blocks(context, given)
    given = blocks[0] if len(blocks) == 1 else Call("tuple", blocks) if blocks else num(0)
    outer, outcomes = context.outcome()
    _, _, value = entered(context, expr, lambda _: typical(outer, [], at_outcome(body, outcomes), True))

    def moves(term: Expr) -> bool:
        return not dependence.is_known(context, as_random(term, outcomes), blocks)

    def outside(term: Expr) -> Expr:
        return at_outcome(as_random(term, outcomes), here)

    def of_array(term: Expr) -> Value:
        plain = context.normal(mean := call("Expect", term := as_random(term, outcomes)))
        if dependence.are_independent(context, (term,), blocks):
            return plain
        whole = call("At", call("Expect_given", term, given), Var(outcome))
        return arrays.letter(context, whole, *binders.shape(context, mean))

    def of_number(term: Poly) -> Poly:
        if (atom := term.as_atom) is not None and op_of(atom.expr) == "dot":
            for known, other in (sides := cast(Call, atom.expr).args, sides[::-1]):
                with suppress(Needs):
                    if not moves(known):
                        inner = call(
                            "At", call("Expect_given", as_random(other, outcomes), given), Var(outcome)
                        )
                        return context.scalar(call("dot", outside(known), inner))
                context.ask(canonical(defined(call("Expect", as_random(other, outcomes)))))
        return ONE if term == ONE else cast(Poly, of_array(term.expr))

    linear = Linear(moves, of_number, of_array, outside)
    size = binders.shape(context, call("Expect", body))
    try:
        if isinstance(value, Poly):
            return linearity.of_poly(context, value, linear)
        if isinstance(value, Array) and not context.by_entries:
            return linearity.of_array(context, value, linear, *size)
    except Needs as need:
        context.ask(need.condition)
    return arrays.letter(context, call("At", call("Expect_given", body, given), Var(here[OUTCOME])), *size)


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
        inner, names, body = inside(context, expr, known=False)

        def of_monomial(term: Poly) -> Poly:
            powers = {atom.expr: k for atom, k in next(iter(term.terms))}
            degrees = [powers.pop(Var(name), 0) for name in names]
            if not powers and all(isinstance(k, int) and 0 <= k <= MAX_UNROLLED for k in degrees):
                return moment(int(degrees[0]), 0 if single else int(degrees[1]))
            whole = Bind(expr.op, tuple(names), term.expr, tuple(arg.expr for arg in moments))
            if not is_integrable(inner, term.expr, dict.fromkeys(names, GrowthClass.LINEAR)):
                context.need_defined(whole)
            return context.atom(whole)

        return linearity.of_poly(
            context, cast(Poly, body), Linear(mentions(names), of_monomial, context.normal)
        )

    return context.simplified(expr, expand)
