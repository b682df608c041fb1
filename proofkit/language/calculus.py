"""Formal derivatives, and the conditions under which they are the true ones."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from itertools import combinations

from proofkit.language.errors import InputError
from proofkit.language.formulas import formula, literal, template, unfolded
from proofkit.language.operators import OPERATORS
from proofkit.language.tree import (
    ONE,
    ZERO,
    Bind,
    Call,
    Expr,
    Num,
    Var,
    call,
    free_names,
    joined,
    substitute,
    walk,
)


class NoDerivative(InputError):
    """The language cannot write this derivative, or cannot tell where it exists."""


def derivative(expr: Expr, name: str) -> Expr:
    """The derivative of a scalar expression, where the expression is smooth."""
    if isinstance(expr, Num | Var):
        return ONE if expr == Var(name) else ZERO
    if name not in free_names(expr):
        return ZERO
    if isinstance(expr, Bind) and expr.op == "Diff":
        return derivative(
            substitute(derivative(expr.body, expr.names[0]), {expr.names[0]: expr.args[0]}), name
        )
    slopes = OPERATORS[expr.op].slopes
    if not slopes or not isinstance(expr, Call):
        if isinstance(expr, Call) and (simpler := unfolded(expr)) is not None:
            return derivative(simpler, name)
        raise NoDerivative(f"cannot differentiate `{expr.op}`")
    args, terms = expr.args, []
    if len(args) > len(slopes) == 2:
        args = (args[0], Call(expr.op, args[1:]))
    for k, arg in enumerate(args):
        if (inner := derivative(arg, name)) == ZERO:
            continue
        if len(slopes) == len(args):
            outer = _filled(template(slopes[k]), dict(zip("uv", args, strict=False)))
        else:
            outer = _symmetric_slope(expr, k)
        terms.append(_times(outer, inner))
    return _plus(*terms)


def _symmetric_slope(expr: Call, k: int) -> Expr:
    slope = template(OPERATORS[expr.op].slopes[0])
    if not free_names(slope):
        return slope
    return _filled(slope, {"u": expr.args[k], "v": joined(expr.op, [*expr.args[:k], *expr.args[k + 1 :]])})


def _filled(slope: Expr, values: dict[str, Expr]) -> Expr:
    """Substitute, without the terms and factors that then do nothing."""
    if not isinstance(slope, Call):
        return substitute(slope, values)
    args = tuple(_filled(arg, values) for arg in slope.args)
    match slope.op, args:
        case "neg", (Num(value),):
            return Num(-value)
        case "add", (Num(left), Num(right)):
            return Num(left + right)
        case "pow", (base, Num(0 | 1 as exponent)):
            return base if exponent else ONE
    return _times(*args) if slope.op == "mul" else Call(slope.op, args)


def _plus(*terms: Expr) -> Expr:
    return joined("add", [term for term in terms if term != ZERO] or [ZERO])


def _times(*factors: Expr) -> Expr:
    flat = [part for f in factors for part in (f.args if isinstance(f, Call) and f.op == "mul" else (f,))]
    return ZERO if ZERO in flat else joined("mul", [factor for factor in flat if factor != ONE] or [ONE])


def is_whole_literal(expr: Expr) -> bool:
    return (found := literal(expr)) is not None and found.value.denominator == 1


def kinks_of(expr: Call, is_whole: Callable[[Expr], bool] = is_whole_literal) -> list[Expr] | None:
    """Terms at whose zeros this call may be rough in its arguments. None if that could be anywhere."""
    kinks = OPERATORS[expr.op].kinks
    if kinks is None:
        if not (definition := OPERATORS[expr.op].definition):
            return None
        try:
            inner = list(_kinks_within(template(definition), "uv", is_whole_literal))
        except NoDerivative:
            return None
        return [substitute(kink, dict(zip("uv", expr.args, strict=False))) for kink in inner]
    if not kinks or (expr.op == "pow" and is_whole(expr.args[1])):
        return []
    groups = combinations(expr.args, 2) if len(expr.args) > 2 else [expr.args]
    return [formula(kink, *group) for group in groups for kink in kinks]


def _kinks_within(expr: Expr, moving: Collection[str], is_whole: Callable[[Expr], bool]) -> Iterator[Expr]:
    if isinstance(expr, Num | Var) or free_names(expr).isdisjoint(moving):
        return
    if isinstance(expr, Call) and expr.op == "pow" and not free_names(expr.args[1]).isdisjoint(moving):
        yield call("relu", expr.args[0])  # a negative number has a power only at isolated exponents
    elif isinstance(expr, Call) and (found := kinks_of(expr, is_whole)) is not None:
        yield from found
    else:
        raise NoDerivative(f"`{expr.op}` is not known to be smooth")
    for arg in expr.args:
        yield from _kinks_within(arg, moving, is_whole)


def carried_out(
    expr: Expr, is_whole: Callable[[Expr], bool] = is_whole_literal, moving: frozenset[str] = frozenset()
) -> tuple[Expr, list[Expr], list[Expr]]:
    """The expression with each `Diff` carried out, terms that must be defined, and terms that must not be 0.

    Where they are so, it is the expression's value. `is_whole` may know more exponents to be whole.
    """
    if isinstance(expr, Bind) and expr.op == "Diff" and not (moving and moving.isdisjoint(free_names(expr))):
        point, bodies, kinks = carried_out(expr.args[0], is_whole, moving)
        (name,) = expr.names

        def whole_inside(exponent: Expr) -> bool:
            return name not in free_names(exponent) and is_whole(exponent)

        body, inner_bodies, inner_kinks = carried_out(expr.body, whole_inside, moving | {name})
        # The body must be smooth in the outer variables too, even where its derivative has lost them.
        inner_kinks += _kinks_within(body, moving | {name}, whole_inside)

        def at_point(term: Expr) -> Expr:
            return substitute(term, {name: point})

        # The point counts even where neither the body nor its derivative mentions it.
        kinks += _kinks_within(point, moving, is_whole)
        bodies += [point, *map(at_point, (body, *inner_bodies))]
        return at_point(derivative(body, name)), bodies, [*kinks, *map(at_point, inner_kinks)]
    if not isinstance(expr, Call) or free_names(expr).isdisjoint(moving):
        return expr, [], []
    parts = [carried_out(arg, is_whole, moving) for arg in expr.args]
    bodies, kinks = [term for part in parts for term in part[1]], [term for part in parts for term in part[2]]
    return Call(expr.op, tuple(part[0] for part in parts)), bodies, kinks


def rough_places(expr: Expr, name: str) -> list[Expr]:
    """Terms at whose zeros some part of `expr` may have a kink or a jump. A guide for searches."""
    moving = (node for node in walk(expr) if isinstance(node, Call) and name in free_names(node))
    return list(dict.fromkeys(kink for node in moving for kink in kinks_of(node) or ()))
