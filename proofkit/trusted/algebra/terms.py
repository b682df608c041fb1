"""Purely syntactic operations on terms and relations."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import lru_cache

from proofkit.language import tree
from proofkit.language.domains import Domain
from proofkit.language.operators import REVERSED, averages
from proofkit.language.outcomes import at_outcome
from proofkit.language.tree import Bind, Call, Expr, Num, PlainNode, Var

# Not `and` or `or`, whose parts guard later ones.
_SYMMETRIC = ("add", "mul", "dot", "Max", "Min", "==", "!=")


@lru_cache(maxsize=50_000)
def canonical(expr: Expr) -> Expr:
    """One tree for all that differ only in bound names and in how numbers and conjunctions are written."""
    if isinstance(expr, Bind):
        taken = tree.free_names(expr.body) - set(expr.names)
        names: list[str] = []
        for _ in expr.names:
            names.append(tree.fresh_name("j", (*taken, *names)))
        body = tree.opened(expr, *map(Var, names))
        return Bind(expr.op, tuple(names), canonical(body), tuple(map(canonical, expr.args)))
    if not isinstance(expr, PlainNode):
        return expr
    args = tuple(map(canonical, tree.conjuncts(expr) if expr.op == "and" else expr.args))
    match expr.op, args:
        case "neg", (Num(value),):
            return Num(-value)
        case "neg", (Call("neg", (inner,)),):
            return inner
        case "div", (Num(above), Num(below)) if below:
            return Num(above / below)
    return type(expr)(expr.op, args)


@lru_cache(maxsize=50_000)
def unordered(expr: Expr) -> Expr:
    """One tree for all canonical ones that differ only in the order of terms, factors and sides."""
    parts = [unordered(part) for part in tree.children(expr)]
    if not isinstance(expr, Call):
        return tree.with_children(expr, parts)
    if expr.op in (">", ">="):
        return Call(REVERSED[expr.op], tuple(reversed(parts)))
    if expr.op in ("add", "mul"):
        parts = [
            x for part in parts for x in (tree.children(part) if tree.op_of(part) == expr.op else [part])
        ]
    return Call(expr.op, tuple(sorted(parts, key=repr) if expr.op in _SYMMETRIC else parts))


def is_weak(fact: Expr) -> bool:
    """Whether a fact may mean less than it says: a citation has `not P` also where P is undefined."""
    return "not" in tree.ops_in(fact)


def speaks_of_outcomes(fact: Expr) -> bool:
    return "surely" in tree.ops_in(fact)


@lru_cache(maxsize=50_000)
def has_mean(fact: Expr) -> bool:
    return any(map(averages, tree.walk(fact)))


def conditioned(event: Expr) -> Iterator[Expr]:
    """The bodies of the conditional means without which a relation is undefined."""
    if (
        isinstance(event, Call)
        and event.op not in ("or", "not", "If", "Indicator", "Prob_given")
        and not averages(event)
    ):
        yield from event.args[:1] * (event.op == "Expect_given")
        for part in event.args:
            yield from conditioned(part)


def at_typical_outcome(fact: Expr, outcomes: Mapping[str, str]) -> Expr:
    """What a statement about laws says of almost every outcome.

    Only countably many null sets make a null set, so any other `All` stays a statement about laws.
    """
    match fact:
        case Call("surely", (event,)):
            return at_outcome(event, outcomes)
        case Call("and" | "or" as op, parts):
            return Call(op, tuple(at_typical_outcome(part, outcomes) for part in parts))
        case Bind("All", (name,), body, (Domain(countable=True) as domain,)):
            hidden = f"{name}`"  # which neither captures an outcome nor hides a random variable
            return Bind(
                "All",
                (hidden,),
                at_typical_outcome(tree.substitute(body, {name: Var(hidden)}), outcomes),
                (domain,),
            )
    return fact
