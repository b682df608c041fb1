"""Purely syntactic operations on terms and relations."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import cast

from proofkit.language import tree
from proofkit.language.tree import INFINITY, MINUS_INFINITY, Bind, Call, Domain, Expr, Num, Var, call, num

INFINITE = (INFINITY, MINUS_INFINITY)
OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


def defined(expr: Expr) -> Call:
    """Relations hold only where they are defined, so this one says just that `expr` is."""
    return call("==", expr, expr)


def minus(left: Expr, right: Expr) -> Expr:
    return left if right == num(0) else call("add", left, call("neg", right))


@lru_cache(maxsize=50_000)
def canonical(expr: Expr) -> Expr:
    """One tree for all that differ only in bound names and in how numbers and conjunctions are written."""
    if isinstance(expr, Bind):
        taken = tree.free_names(expr.body) - set(expr.names)
        names: list[str] = []
        for _ in expr.names:
            names.append(tree.fresh_name("j", (*taken, *names)))
        body = tree.substitute(expr.body, dict(zip(expr.names, map(Var, names), strict=True)))
        return Bind(expr.op, tuple(names), canonical(body), tuple(map(canonical, expr.args)))
    if not isinstance(expr, Call):
        return expr
    args = tuple(map(canonical, tree.conjuncts(expr) if expr.op == "and" else expr.args))
    match expr.op, args:
        case "neg", (Num(value),):
            return Num(-value)
        case "neg", (Call("neg", (inner,)),):
            return inner
        case "div", (Num(above), Num(below)) if below:
            return Num(above / below)
        case op, (low, high) if op in tree.INTERVALS:
            return Call(("(" if low in INFINITE else op[0]) + (")" if high in INFINITE else op[1]), args)
    return Call(expr.op, args)


def negation(relation: Expr) -> Expr:
    """What holds where `relation` is defined and false, with `not` moved one level in."""
    if isinstance(relation, Call) and relation.op in OPPOSITE:
        return Call(OPPOSITE[relation.op], relation.args)
    if isinstance(relation, Call) and relation.op in ("and", "or"):
        return Call("or" if relation.op == "and" else "and", tuple(call("not", p) for p in relation.args))
    return relation.args[0] if isinstance(relation, Call) and relation.op == "not" else call("not", relation)


def is_weak(fact: Expr) -> bool:
    """Whether a fact may mean less than it says: a citation has `not P` also where P is undefined."""
    return any(isinstance(node, Call) and node.op == "not" for node in tree.walk(fact))


def names_under_laws(expr: Expr) -> set[str]:
    """The names inside a statement about a law, which would capture a random value put for them."""
    return tree.free_names(*(node for node in tree.walk(expr) if getattr(node, "op", "") in tree.ABOUT_LAWS))


def membership(value: Expr, domain: Domain) -> list[Expr]:
    """The relations that put a value of the right shape and integrality in a domain."""
    args = domain.args
    if domain.op in tree.INTERVALS:
        lower = call(">=" if domain.op[0] == "[" else ">", value, args[0])
        upper = call("<=" if domain.op[1] == "]" else "<", value, args[1])
        return [bound for bound, end in ((lower, MINUS_INFINITY), (upper, INFINITY)) if bound.args[1] != end]
    if domain.op == "int":
        return membership(value, inner_domain(domain))
    if domain.op == "seq":
        index = tree.fresh_name("j", tree.free_names(value, domain))
        indices = call("int", call("[]", *args[:2]))
        facts = membership(call("index", value, Var(index)), inner_domain(domain))
        return [Bind("All", (index,), fact, (indices,)) for fact in facts]
    symmetry: list[Expr] = [call("==", call("transpose", value), value)]
    if domain.op in ("psd", "pd"):
        return [*symmetry, call(">=" if domain.op == "psd" else ">", call("lmin", value), num(0))]
    return symmetry if domain.op == "symmetric" else []


def inner_domain(domain: Domain, position: int = -1) -> Domain:
    return cast(Domain, domain.args[position])


def outcome_domain(domain: Domain) -> Domain:
    """Where one outcome of a random variable lies."""
    if domain.op == "gaussian":
        return Call("vector", domain.args)
    return call("seq", num(1), *domain.args) if domain.op == "iid" else inner_domain(domain)


def bare_names(expr: Expr, random: Collection[str]) -> set[str]:
    """The random variables that occur outside every statement about their law."""
    return tree.names_outside_laws(expr).intersection(random) if random else set()


def passes_quantifiers(relation: Expr, random: Collection[str]) -> bool:
    """Whether "almost surely" may be moved in front of each `All`: only countably many null sets are null."""
    if isinstance(relation, Bind) and relation.op == "All":
        domain = cast(Domain, relation.args[0])
        if domain.op != "int" and bare_names(relation, random):
            return False
        return passes_quantifiers(relation.body, set(random) - set(relation.names))
    parts = relation.args if isinstance(relation, Call) and relation.op in ("and", "or", "not") else ()
    return all(passes_quantifiers(part, random) for part in parts)


def at_outcome(expr: Expr, outcomes: Mapping[str, str]) -> Expr:
    """Put the fresh name of its outcome for each bare random variable."""
    if isinstance(expr, Var):
        return Var(outcomes.get(expr.name, expr.name))
    if isinstance(expr, Call) and expr.op in tree.ABOUT_LAWS:
        return expr
    if isinstance(expr, Bind):
        # No text can hold these names, so they neither capture nor hide anything.
        names = tuple(f"{name}'" for name in expr.names)
        body = tree.substitute(expr.body, dict(zip(expr.names, map(Var, names), strict=True)))
        expr = Bind(expr.op, names, body, expr.args)
    return tree.with_children(expr, (at_outcome(part, outcomes) for part in tree.children(expr)))
