"""Turns a random term into its value at one outcome, and back."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from proofkit.language.errors import Unhandled
from proofkit.language.operators import OPPOSITE, averages, is_conditional
from proofkit.language.tree import (
    ONE,
    Bind,
    Call,
    Expr,
    Var,
    call,
    children,
    free_names,
    minus,
    op_of,
    opened,
    substitute,
    walk,
    with_children,
)

OUTCOME = "@"  # among the names of values at an outcome, the key of the name of that outcome itself


def at_outcome(
    expr: Expr, outcomes: Mapping[str, str], conditional: Callable[[Expr], Expr] | None = None
) -> Expr:
    """Put the fresh name of its outcome for each random variable that stands outside every statistic.

    A conditional mean is a further random variable, and has a value only `At` an outcome that is named.
    """
    if isinstance(expr, Var):
        return Var(outcomes.get(expr.name, expr.name))
    if averages(expr):
        return expr
    if is_conditional(expr):
        if conditional is None and OUTCOME not in outcomes:
            raise Unhandled("a conditional mean is random, and has no name at this outcome")
        return conditional(expr) if conditional else call("At", expr, Var(outcomes[OUTCOME]))
    if isinstance(expr, Bind):
        # No text can hold these names, so they neither capture nor hide anything.
        names = tuple(f"{name}`" for name in expr.names)
        expr = Bind(expr.op, names, opened(expr, *map(Var, names)), expr.args)
    return with_children(expr, (at_outcome(part, outcomes, conditional) for part in children(expr)))


def as_random(expr: Expr, outcomes: Mapping[str, str]) -> Expr:
    """The reverse of `at_outcome`."""
    here = Var(outcomes.get(OUTCOME, OUTCOME))

    def bare(term: Expr) -> Expr:
        if isinstance(term, Call) and term.op == "At" and term.args[1] == here:
            return term.args[0]
        return with_children(term, map(bare, children(term))) if here.name in free_names(term) else term

    if names_under_laws(expr := bare(expr)).intersection(outcomes.values()):
        raise Unhandled("a random quantity stands in the range of an inner expectation")
    return substitute(expr, {value: Var(name) for name, value in outcomes.items()})


def names_under_laws(expr: Expr) -> set[str]:
    """The names inside a statement about a law, which would capture a random value put for them."""
    return free_names(*(node for node in walk(expr) if averages(node) or is_conditional(node)))


def negation(relation: Expr) -> Expr:
    """What holds where `relation` is defined and false, with `not` moved one level in."""
    if isinstance(relation, Call) and relation.op in OPPOSITE:
        return Call(OPPOSITE[relation.op], relation.args)
    if isinstance(relation, Call) and relation.op in ("and", "or"):
        return Call("or" if relation.op == "and" else "and", tuple(call("not", p) for p in relation.args))
    return relation.args[0] if isinstance(relation, Call) and relation.op == "not" else call("not", relation)


def opposite(relation: Expr) -> Expr:
    """The same, with no `not` left outside the relations about laws."""
    if isinstance(relation, Bind):
        return Bind(
            "All" if relation.op == "Exists" else "Exists",
            relation.names,
            opposite(relation.body),
            relation.args,
        )
    match relation:
        case Call("and" | "or" as op, parts):
            return Call("or" if op == "and" else "and", tuple(map(opposite, parts)))
        case Call("not", (Call("not", (inner,)),)):
            return opposite(inner)
        case Call("not", (inner,)) if op_of(inner) in ("and", "or", "All", "Exists"):
            return opposite(opposite(inner))
    return negation(relation)


def indicator(event: Expr) -> Expr:
    """1 where a relation between numbers holds and 0 where it does not, if all its parts are defined."""
    match event:
        case Call(">" | "<" as op, (left, right)):
            return call("step", minus(left, right) if op == ">" else minus(right, left))
        case Call("!=", sides):
            return call("add", indicator(Call(">", sides)), indicator(Call("<", sides)))
        case Call("and", parts):
            return Call("mul", tuple(map(indicator, parts)))
        case Call(">=" | "<=" | "==" | "or" | "not"):
            return minus(ONE, indicator(negation(event)))
    raise Unhandled("this event has no indicator")
