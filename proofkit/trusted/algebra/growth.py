"""How fast an expression can grow in Gaussian and bounded variables. Any known growth is integrable."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from proofkit.language import tree
from proofkit.language.domains import (
    Domain,
    Functions,
    Gaussian,
    Integers,
    Numbers,
    Random,
    Sequences,
    Subset,
    declared_domain,
)
from proofkit.language.operators import OPERATORS, GrowthClass, averages, is_conditional, range_of
from proofkit.language.sorts import names_in
from proofkit.language.tree import INFINITE, Bind, Call, Expr, Num, Var, free_names, op_of
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.polynomial import Poly
from proofkit.trusted.algebra.signs import NONNEGATIVE, NONPOSITIVE


def levels_at(context: Context, outcomes: Mapping[str, str]) -> dict[str, GrowthClass]:
    gaussian = {name for name in context.random if _is_gaussian(context.domains[name])}
    return {
        new: GrowthClass.LINEAR if name in gaussian else GrowthClass.UNKNOWN for name, new in outcomes.items()
    }


def _is_gaussian(domain: Domain) -> bool:
    if isinstance(domain, Sequences):
        return domain.args[1] not in INFINITE and _is_gaussian(domain.values)
    law = domain.law if isinstance(domain, Random) else None
    return isinstance(domain, Gaussian) or (law is not None and op_of(law) == "normal_law")


def takes_finitely_many_values(context: Context, expr: Expr, moving: Collection[str]) -> bool:
    """Wherever it is defined, as these names move."""
    if all(_is_finite(context.domains.get(name)) for name in free_names(expr).intersection(moving)):
        return True
    if _is_finite(declared_domain(expr, context.domains)):
        return True
    if op_of(expr) in ("step", "Indicator") and _keeps_shape(context, expr, moving):
        return True
    # A mean of a term with two values can have any value between them.
    plain = isinstance(expr, Call) and not averages(expr) and not is_conditional(expr)
    return plain and all(takes_finitely_many_values(context, part, moving) for part in tree.children(expr))


def _keeps_shape(context: Context, expr: Expr, moving: Collection[str]) -> bool:
    """Bounded entries bound an array only if there is a bound on their number."""
    return names_in(context.typed(expr).sort).isdisjoint(moving)


def _is_finite(domain: Domain | None) -> bool:
    if isinstance(domain, Sequences):
        return domain.args[1] not in INFINITE and _is_finite(domain.values)
    return isinstance(domain, Integers) and len(domain.parameters) == 2


def _is_bounded(domain: Domain | None) -> bool:
    if isinstance(domain, Sequences | Random):
        return _is_bounded(domain.values) and not isinstance(domain, Gaussian)
    return domain is not None and (
        len(domain.parameters) == 2 if isinstance(domain, Numbers) else domain.op == "simplex"
    )


def is_integrable(context: Context, expr: Expr, levels: Mapping[str, GrowthClass]) -> bool:
    if (
        isinstance(expr, Call)
        and expr.op == "At"
        and levels.keys() & free_names(expr) == free_names(expr.args[1])
    ):
        return True
    return growth(context, expr, levels) != GrowthClass.UNKNOWN


def growth(context: Context, expr: Expr, levels: Mapping[str, GrowthClass]) -> GrowthClass:
    """Of a term that is defined. Every name that it leaves free is in the context."""
    moving = free_names(expr) & levels.keys()
    bounded_entries = isinstance(expr, Call) and OPERATORS[expr.op].growth == GrowthClass.BOUNDED
    if (
        all(_is_finite(context.domains[name]) for name in moving)
        or (bounded_entries and _keeps_shape(context, expr, moving))
        or _is_bounded(declared_domain(expr, context.domains))
    ):
        return GrowthClass.BOUNDED
    if isinstance(expr, Var):
        return levels[expr.name]
    if isinstance(expr, Bind):
        return _of_binder(context, expr, levels)
    if op_of(expr) in ("At", "Expect", "Expect_given"):
        everything = {**levels, **dict.fromkeys(context.random, GrowthClass.UNKNOWN)}
        bounded = growth(context, tree.children(expr)[0], everything) == GrowthClass.BOUNDED
        return GrowthClass.BOUNDED if bounded else GrowthClass.UNKNOWN
    if op_of(expr) == "If":
        return max(growth(context, part, levels) for part in tree.children(expr)[1:])
    parts = [growth(context, part, levels) for part in tree.children(expr)]
    worst = max(parts)
    compounded = worst if worst == GrowthClass.BOUNDED else max(worst, GrowthClass.EXPONENTIAL)
    match expr:
        case Call(op) if OPERATORS[op].growth == GrowthClass.LINEAR:
            return worst
        case Call("index", (_, *indices)) if all(
            takes_finitely_many_values(context, index, levels) for index in indices
        ):
            return parts[0]
        case Call("hadamard") if worst == GrowthClass.BOUNDED:
            return worst
        case Call("pow", (_, power)) if worst == GrowthClass.BOUNDED and _is_fixed_power(
            context, power, levels
        ):
            return worst
        case Call("mul" | "dot" | "matmul"):
            return worst if sorted(parts)[-2] == GrowthClass.BOUNDED else compounded
        case Call("div", (_, below)) if not free_names(below) & levels.keys():
            return worst
        case Call("pow", (_, Num(exponent))) if exponent >= 0:
            return worst if exponent <= 1 else compounded
        case Call("pow", (base, Num())) if _away_from_zero(context, base):
            return GrowthClass.BOUNDED
        case Call("log", (base,)) if _away_from_zero(context, base):
            return GrowthClass.LINEAR if worst == GrowthClass.EXPONENTIAL else worst
        case Call("exp", (exponent,)):
            value = context.scalar_if_defined(exponent)
            if value is not None and context.signs(value) <= NONPOSITIVE:
                return GrowthClass.BOUNDED
            return compounded if worst <= GrowthClass.LINEAR else GrowthClass.UNKNOWN
        case Call("apply" | "grad" as op, (function, _)) if not free_names(function) & levels.keys():
            # On a whole space, these are bounded on bounded sets. Most have a bounded gradient there too.
            domain = declared_domain(function, context.domains)
            classes = domain.classes if isinstance(domain, Functions) else ()
            if op == "apply" and any(kind.op == "lipschitz" for kind in classes):
                return worst
            if isinstance(domain, Functions) and domain.everywhere and worst == GrowthClass.BOUNDED:
                rough = () if op == "apply" else ("differentiable", "increasing", "decreasing")
                return worst if any(kind.op not in rough for kind in domain.classes) else GrowthClass.UNKNOWN
    return GrowthClass.UNKNOWN


def _of_binder(context: Context, expr: Bind, levels: Mapping[str, GrowthClass]) -> GrowthClass:
    if expr.op not in ("Sum", "Product", "Sup", "Inf", "Mean") or set(expr.args) & set(INFINITE):
        return GrowthClass.UNKNOWN
    domain = range_of(expr)
    domain = domain.base if isinstance(domain, Subset) else domain
    if free_names(domain) & levels.keys():
        return GrowthClass.UNKNOWN
    name = context.fresh("k", expr)
    inner = {**levels, name: GrowthClass.UNKNOWN} if not _is_finite(domain) else levels
    found = growth(context.declare(name, domain), tree.opened(expr, Var(name)), inner)
    return (
        found if expr.op != "Product" or found == GrowthClass.BOUNDED else max(found, GrowthClass.EXPONENTIAL)
    )


def _is_fixed_power(context: Context, exponent: Expr, levels: Mapping[str, GrowthClass]) -> bool:
    value = None if free_names(exponent) & levels.keys() else context.scalar_if_defined(exponent)
    return value is not None and context.signs(value) <= NONNEGATIVE


def _away_from_zero(context: Context, expr: Expr) -> bool:
    value = context.scalar_if_defined(expr)
    if value is None or not value.offset:
        return False
    return context.signs(value.scaled(1 / value.offset) - Poly.number(1)) <= NONNEGATIVE
