"""Relations inside terms: `If` and `Indicator`, and when a relation is either true or false."""

from __future__ import annotations

from contextlib import suppress
from typing import cast

from proofkit.language import sorts, to_text
from proofkit.language.domains import Domain
from proofkit.language.operators import OPPOSITE
from proofkit.language.outcomes import indicator, opposite
from proofkit.language.tree import ZERO as WRITTEN_ZERO
from proofkit.language.tree import Bind, Call, Expr, Var, call, defined, free_names, minus, opened
from proofkit.trusted.algebra import arrays, readings
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.needs import Needs
from proofkit.trusted.algebra.polynomial import ONE, ZERO, Poly
from proofkit.trusted.algebra.terms import canonical
from proofkit.trusted.algebra.words import Array, Value
from proofkit.trusted.errors import Rejected

OPS = ("If", "Indicator")


def normal(context: Context, expr: Call) -> Value:
    condition = canonical(opposite(opposite(expr.args[0])))
    if expr.op == "Indicator":
        return _indicator(context, expr, condition)
    if context.typed(expr).sort != sorts.NUMBER or context.typed(expr.args[2]).sort != sorts.NUMBER:
        context.need_shapes(call("If", call("==", WRITTEN_ZERO, WRITTEN_ZERO), *expr.args[1:]))
    chosen = _indicator(context, call("Indicator", expr.args[0]), condition)
    if chosen.constant is not None:
        return _branch(context, expr, expr.args[1 if chosen == ONE else 2])
    context.ask(condition)
    sort = context.typed(expr).sort
    if isinstance(sort, sorts.Array):
        with suppress(Needs):
            first, second = (_branch(context, expr, branch) for branch in expr.args[1:])
            if isinstance(first, Poly) and isinstance(second, Poly):
                return chosen * first + (ONE - chosen) * second
    if not context.is_defined(expr):
        try:
            for case, branch in zip((condition, opposite(condition)), expr.args[1:], strict=True):
                _branch(context.supposing(case), expr, branch)
        except Needs as cause:
            raise Needs(canonical(defined(expr)), True, cause) from None
    if isinstance(sort, sorts.Array):
        return arrays.letter(context, expr, *arrays.shape(context, readings.sort_of(context, expr)))
    return context.atom(_oriented(context, expr, condition))


def _oriented(context: Context, choice: Call, condition: Expr) -> Expr:
    """One spelling for `k == i`, `i == k` and `k != i`. The side with the latest variable comes first."""
    if not (isinstance(condition, Call) and condition.op in ("==", "!=")):
        return choice
    order = [*context.domains]
    sides = sorted(condition.args, key=lambda side: -max(map(order.index, free_names(side)), default=-1))
    return call("If", call("==", *sides), *choice.args[1:][:: 1 if condition.op == "==" else -1])


def _branch(context: Context, choice: Call, branch: Expr) -> Value:
    """The normal form of a branch. It must have the shape of the whole, which a written 0 takes."""
    if not isinstance(sort := context.typed(choice).sort, sorts.Array):
        return context.normal(branch)
    rows, columns = arrays.shape(context, sort)
    if branch == WRITTEN_ZERO:
        return ZERO if rows == ONE == columns else Array(rows, columns, {})
    found = arrays.as_array(context, value := context.normal(branch))
    arrays.fit(context, (found.rows, rows), (found.columns, columns))
    return value


def _indicator(context: Context, expr: Call, condition: Expr) -> Poly:
    if holds(context, condition):
        return ONE
    if not context.is_defined(expr) or (isinstance(condition, Call) and condition.op in OPPOSITE):
        require_decided(context, condition, expr)
    if holds(context, opposite(condition)):
        return ZERO
    if _compares_numbers(context, condition):
        with suppress(Needs):
            return context.scalar(indicator(condition))
    context.ask(condition)
    return context.atom(expr)


def _compares_numbers(context: Context, relation: Expr) -> bool:
    if isinstance(relation, Call) and relation.op in ("and", "or"):
        return all(_compares_numbers(context, part) for part in relation.args)
    equation = isinstance(relation, Call) and relation.op in ("==", "!=")
    return isinstance(relation, Call) and not (
        equation and any(context.typed(side).sort != sorts.NUMBER for side in relation.args)
    )


def holds(context: Context, relation: Expr) -> bool:
    with suppress(Needs):
        return context.evident(canonical(relation))
    return False


def require_decided(context: Context, relation: Expr, event: Expr | None = None) -> None:
    """Stop unless a relation without `not` is defined, so that it or its `opposite` holds."""
    if isinstance(relation, Call) and relation.op in OPPOSITE:
        (context.normal if relation.op in ("==", "!=") else context.scalar)(minus(*relation.args))
        return
    event = event or call("Indicator", relation)
    try:
        match relation:
            case Call("and" | "or" as op, parts):
                for part in parts:  # each need be defined only where the earlier ones leave the whole open
                    require_decided(context, part)
                    context = context.supposing(part if op == "and" else opposite(part))
            case Bind("All" | "Exists"):
                require_decided(*at_any_point(context, relation))
            case _:
                raise Rejected(f"{to_text(relation)} is not evidently true or false")
    except Needs as cause:
        if not context.is_defined(event):
            raise Needs(canonical(defined(event)), True, cause) from None


def at_any_point(context: Context, quantifier: Bind) -> tuple[Context, Expr]:
    domain, name = cast(Domain, quantifier.args[0]), context.fresh("k", quantifier)
    for parameter in domain.parameters:
        context.scalar(parameter)
    return context.declare(name, domain), canonical(opened(quantifier, Var(name)))


def is_evident(context: Context, relation: Call | Bind) -> bool:
    """Whether a relation that is built from others evidently holds."""
    if isinstance(relation, Bind):
        return relation.op == "All" and holds(*at_any_point(context, relation))
    return (all if relation.op == "and" else any)(holds(context, part) for part in relation.args)
