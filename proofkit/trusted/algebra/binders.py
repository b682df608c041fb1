"""Normal forms of sums, products, integrals, suprema and families."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import cast

from proofkit.language import sorts, to_text
from proofkit.language.domains import Domain, Integers, Sequences, Subset, declared_domain
from proofkit.language.operators import GrowthClass, range_of
from proofkit.language.sorts import NUMBER
from proofkit.language.tree import (
    INFINITE,
    Bind,
    Call,
    Expr,
    Num,
    Var,
    call,
    defined,
    free_names,
    num,
    op_of,
    opened,
    with_children,
)
from proofkit.trusted.algebra import arrays, choices, derivatives, linearity, readings
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.growth import growth
from proofkit.trusted.algebra.linearity import Linear
from proofkit.trusted.algebra.needs import Needs
from proofkit.trusted.algebra.polynomial import ONE, ZERO, Poly, tidy
from proofkit.trusted.algebra.signs import NONNEGATIVE, NONPOSITIVE, POSITIVE
from proofkit.trusted.algebra.terms import canonical
from proofkit.trusted.algebra.words import Array, Value
from proofkit.trusted.errors import Rejected

OPS = ("Diff", "Sum", "Product", "Integral", "Limit", "Limsup", "Sup", "Inf", "Family", "Map")
MAX_UNROLLED = 100
Entered = tuple[Context, list[str], Value]


def normal(context: Context, expr: Expr) -> Value:
    match expr := canonical(expr):
        case Bind("Diff") if not is_number(context, expr):
            raise Rejected(f"{to_text(expr)} is not evidently a number")
        case Bind("Diff"):
            if op_of(expr.body) == "apply" and context.is_defined(expr):
                # Where it has a slope, it has a value.
                context.normal(readings.body_at(context, expr, *expr.args))
            plain = derivatives.with_parts_read(context, expr)
            return context.simplified(plain, lambda: derivatives.normal(context, plain))
        case Bind("Sum" | "Product", _, _, ends) if not set(ends) & set(INFINITE):
            return _finite(context, expr)
        case Bind("Sum" | "Product" | "Integral" | "Limit"):
            plain = Bind(expr.op, expr.names, expr.body, plain_ends(context, expr))
            readings.unchanged(context, plain)
            context.need_defined(expr if context.is_defined(expr) else plain)
            return arrays.letter(context, plain, *shape(context, expr))
        case Call("Limsup", (term, count, sizes)):
            same = call("Limsup", term, context.scalar(count).expr, arrays.plain(context, sizes))
            context.need_defined(expr if context.is_defined(expr) else same)
            return context.atom(same)
        case Bind("Sup" | "Inf"):
            return _extreme(context, expr)
        case Bind("Family" | "Map"):
            return _whole(context, expr)
    raise Rejected(f"no rule gives {to_text(expr)} a value here")


def plain_ends(context: Context, expr: Bind) -> tuple[Expr, ...]:
    return tuple(end if end in INFINITE else context.scalar(end).expr for end in expr.args)


def plain_domain(context: Context, domain: Expr) -> Expr:
    """The domain with each parameter in normal form, which shows it to be defined."""
    if isinstance(domain, Domain):
        return with_children(domain, (plain_domain(context, part) for part in domain.args))
    return domain if domain in INFINITE else tidy(context.scalar(domain)).expr


def inside(context: Context, expr: Bind, known: bool) -> Entered:
    """The body's normal form at a typical point. If the whole is `known` to be defined, the body is there."""
    names: list[str] = []
    for position in range(len(expr.names)):
        names.append(context.fresh("k", expr))
        domain = range_of(expr, position)
        context = context.declare(names[-1], domain.base if isinstance(domain, Subset) else domain)
        if isinstance(domain, Subset):
            context = context.supposing(domain.condition(Var(names[-1])))
    return typical(context, names, opened(expr, *map(Var, names)), known)


def typical(context: Context, names: list[str], body: Expr, known: bool) -> Entered:
    context = context.supposing(defined(body)) if known else context
    return context, names, context.normal(body)


def entered(context: Context, expr: Expr, enter: Callable[[bool], Entered]) -> Entered:
    """Enter a binder. What its body needs there concerns the bound variable, so it must not leak out."""
    try:
        return enter(context.is_defined(expr))
    except Needs as cause:
        raise Needs(canonical(defined(expr)), True, cause) from None


def mentions(names: Collection[str]) -> Callable[[Expr], bool]:
    return lambda expr: not free_names(expr).isdisjoint(names)


def shape(context: Context, term: Expr) -> tuple[Poly, Poly]:
    """Read outside the binder, since an empty range would show any sizes to be equal."""
    if isinstance(term, Bind) and term.op == "Product":
        if not is_number(context, term):
            raise Rejected("a product of matrices is written with `@`")
    elif isinstance(sort := readings.sort_of(context, term), sorts.Array):
        return arrays.shape(context, sort)
    else:
        raise Rejected(f"the shape of {to_text(term)} is not known")
    return ONE, ONE


def is_number(context: Context, binder: Bind) -> bool:
    """Whether the body is a number, whatever the sizes are."""
    return readings.sort_of(context, Bind("Limit", binder.names, binder.body, (num(0),))) == NUMBER


def _finite(context: Context, expr: Bind) -> Value:
    low, high = map(context.scalar, expr.args)
    if not (context.is_integer(low) and context.is_integer(high)):
        raise Rejected(f"the ends of {to_text(expr)} are not evidently whole")
    count, op = high - low + ONE, "add" if expr.op == "Sum" else "mul"
    if count.constant is not None and 0 < count.constant <= MAX_UNROLLED:
        points = ((low + Poly.number(k)).expr for k in range(int(count.constant.p)))
        terms = Call(op, tuple(readings.body_at(context, expr, k) for k in points))
        return context.normal(terms) if op == "add" else context.scalar(terms)
    size = shape(context, expr)
    if context.signs(count) <= NONPOSITIVE:
        return Array(*size, {}) if size != (ONE, ONE) else ZERO if op == "add" else ONE
    inner, names, body = entered(context, expr, lambda known: inside(context, expr, known))

    def rebuilt(term: Expr) -> Expr:
        return Bind(expr.op, tuple(names), term, (low.expr, high.expr))

    def of_number(term: Poly) -> Poly:
        return (
            count if term == ONE and context.signs(count) <= NONNEGATIVE else context.atom(rebuilt(term.expr))
        )

    def of_array(term: Expr) -> Value:
        return arrays.letter(context, rebuilt(term), *shape(context, rebuilt(term)))

    if isinstance(body, Poly) != (size == (ONE, ONE)):
        raise Rejected(f"the terms of {to_text(expr)} have not evidently its shape")
    linear = Linear(mentions(names), of_number, of_array)
    if op == "add" and isinstance(body, Poly):
        return context.simplified(expr, lambda: linearity.of_poly(context, body, linear))
    if isinstance(body, Array) and not context.by_entries:
        try:
            return linearity.of_array(context, body, linear, *size)
        except Needs as need:
            context.ask(need.condition)
    return of_array(arrays.value_expr(inner, body, opened(expr, Var(names[0]))))


def _extreme(context: Context, expr: Bind) -> Poly:
    domain, known = cast(Domain, expr.args[0]), context.is_defined(expr)
    base = cast(Domain, plain_domain(context, domain.base if isinstance(domain, Subset) else domain))
    if base.random:
        raise Rejected(f"no rule gives {to_text(expr)} a value here")
    if isinstance(domain, Subset):
        (name,), clause = domain.clause.names, domain.clause.body
        match clause:
            case Call(">", (Call("Indicator", (event,)), Num(0))):  # as the axioms have it
                clause = event
        if choices.holds(context, Bind("All", (name,), clause, (base,))):
            return context.scalar(Bind(expr.op, expr.names, expr.body, (domain.base,)))
        base = Subset.of(base, name, clause)
    if isinstance(base, Integers) and base.span.op == "[]":
        context.need(call("<=", *base.span.args))
    inner, names, body = entered(context, expr, lambda known: inside(context, expr, known))
    if not isinstance(body, Poly):
        raise Rejected(f"{to_text(expr)} is not evidently a number")
    offset, scale, body = _standardised(context, tidy(body), names)
    plain = Bind(expr.op, tuple(names), body.expr, (base,))
    bounded = growth(inner, plain.body, {names[0]: GrowthClass.UNKNOWN}) == GrowthClass.BOUNDED
    if not (bounded and not isinstance(base, Subset) and _is_inhabited(context, base)):
        if not known and not context.is_defined(plain):
            raise Needs(canonical(defined(expr)), True)
        context.need_defined(plain)
    return offset + scale * context.atom(plain) if body.terms else offset


def _standardised(context: Context, body: Poly, names: list[str]) -> tuple[Poly, Poly, Poly]:
    """The body as a fixed offset, and a fixed positive multiple of the part that moves."""
    parts = dict(linearity.by_moving_part(body, mentions(names)))
    offset = parts.pop(ONE, ZERO)
    weights = {weight.scaled(1 / weight.lead) for weight in parts.values()}
    if len(weights) == 1 and context.signs(common := context.scalar(weights.pop().expr)) <= POSITIVE:
        size = abs(parts[min(parts, key=lambda term: repr(term.expr))].lead)
        moving = Poly.sum(term.scaled(weight.lead / size) for term, weight in parts.items())
        return context.scalar(offset.expr), common.scaled(size), moving
    return context.scalar(offset.expr), ONE, body - offset


def _is_inhabited(context: Context, domain: Domain) -> bool:
    return all(choices.holds(context, context.statement(need)) for need in domain.inhabited_if())


def _whole(context: Context, expr: Bind) -> Poly:
    """A family or a map as one thing, which is defined if all its parts are."""
    args = tuple(plain_domain(context, arg) for arg in expr.args)
    if expr.op == "Family" and not all(map(context.is_whole_end, args)):
        raise Rejected(f"the ends of {to_text(expr)} are not evidently whole")
    inner, names, body = entered(context, expr, lambda known: inside(context, expr, known))
    written = opened(expr, *map(Var, names))
    part = arrays.value_expr(inner, body, written)
    match expr.op, part:
        case "Family", Call("index", (owner, Var(k))) if [k] == names and k not in free_names(owner):
            own = declared_domain(owner, context.domains)
            all_members = isinstance(own, Sequences) and own.args[:2] == args
            # Where there is no member, their owner need not be defined.
            if all_members and (whole := context.scalar_if_defined(owner)) is not None:
                return whole
    return context.atom(Bind(expr.op, tuple(names), part, args))
