"""`lesssim` as an inequality with a constant, which is chosen before anything else in a proof."""

from __future__ import annotations

from collections.abc import Callable, Collection

from proofkit.language import parse
from proofkit.language.domains import REAL, Domain, Interval, Partial
from proofkit.language.tree import (
    INFINITY,
    ZERO,
    Bind,
    Call,
    Expr,
    Var,
    call,
    children,
    free_names,
    fresh_name,
    op_of,
    walk,
    with_children,
)
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.errors import Rejected


def has_order(relation: Expr) -> bool:
    return any(op_of(node) == "lesssim" for node in walk(relation))


def _with_constants(relation: Expr, constant: Callable[[tuple[Expr, ...]], Expr]) -> Expr:
    """`constant` is given the listed variables. The binders around it then bind those that are theirs."""
    if isinstance(relation, Call) and relation.op == "lesssim":
        low, high, *listed = relation.args
        value = constant(tuple(listed))
        return call("and", call(">", value, ZERO), call("<=", low, call("mul", value, high)))
    if op_of(relation) not in ("and", "or", "All"):
        return relation
    return with_children(relation, (_with_constants(part, constant) for part in children(relation)))


def _names(*exprs: Expr) -> set[str]:
    return free_names(*exprs).union(
        *(node.names for e in exprs for node in walk(e) if isinstance(node, Bind))
    )


def assumed(context: Context, premises: Collection[Expr], goal: Expr) -> tuple[Context, list[Expr]]:
    """Each `lesssim` among the premises gets a new constant: a function of the numbers that it lists."""
    declared: dict[str, Domain] = {}
    taken = _names(goal, *premises) if any(map(has_order, premises)) else set()

    def constant(listed: tuple[Expr, ...]) -> Expr:
        name = fresh_name("C", (*context.domains, *taken, *declared))
        declared[name] = (
            Partial("partial", (REAL,) * (len(listed) + 1)) if listed else Interval("()", (ZERO, INFINITY))
        )
        return call("apply", Var(name), *listed) if listed else Var(name)

    premises = [_with_constants(premise, constant) for premise in premises] if taken else list(premises)
    for name, domain in declared.items():
        context = context.declare(name, domain)
    context.constants = tuple(declared)
    return context, premises


def chosen(context: Context, relation: Expr, values: list[str]) -> Expr:
    """A constant may mention the variables that its `lesssim` lists, and the constants of the premises."""
    if not context.is_first or not _names(relation).isdisjoint(context.constants):
        raise Rejected("the constant of a `lesssim` is chosen before any other step")
    pending = list(values)
    found = _with_constants(
        relation, lambda listed: parse(pending.pop(0), (*free_names(*listed), *context.constants))
    )
    if pending or not values:
        raise Rejected("give one constant for each `lesssim`")
    return found
