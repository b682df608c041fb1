"""Using a general statement at given values: what must be shown first, and what then follows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache

from proofkit.language import (
    parse,
    parse_definitions,
    parse_domain,
    parse_relation,
    parse_variables,
    to_text,
    tree,
)
from proofkit.language.tree import INFINITY, MINUS_INFINITY, Bind, Call, Domain, Expr, Var, call, substitute
from proofkit.trusted.algebra import arrays
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.terms import (
    INFINITE,
    at_outcome,
    bare_names,
    canonical,
    defined,
    inner_domain,
    membership,
    names_under_laws,
)
from proofkit.trusted.errors import Rejected
from proofkit.trusted.theorems import ABBREVIATIONS, THEOREMS

_ENDS = {"lower end": [MINUS_INFINITY], "upper end": [INFINITY], "extended": [INFINITY, MINUS_INFINITY]}
_HEADS = {"f(x)": ("x",), "f(u, v)": ("u", "v")}


def declare(context: Context, name: str, domain: Domain) -> Context:
    """Add a variable of a proof's own, once its domain is evidently defined."""
    parse_variables({name: "real"})
    pending = [domain]
    while pending:
        for part in pending.pop().args:
            if isinstance(part, Call) and part.op in (*tree.INTERVALS, *tree.ARRAYS, *tree.CLASSES, "int"):
                pending.append(part)
            elif part not in INFINITE:
                context.scalar(part)
    return context.declare(name, domain)


def conditions_for(context: Context, value: Expr, domain: Domain) -> list[Expr]:
    """What remains to be shown for `value` to lie in `domain`."""
    if domain.op == "random":
        inner, names = context.outcome()
        conditions_for(inner, at_outcome(value, names), inner_domain(domain))
        return [defined(value), *membership(value, inner_domain(domain))]
    if domain.op in ("function", "seq", *tree.RANDOM):
        own = context.domains[value.name] if isinstance(value, Var) else call("")
        if own.op == domain.op == "function":
            has, wants = (arrays.shape(context, inner_domain(either, 0))[0] for either in (own, domain))
            arrays.fit(context, (has, wants))
            if set(map(canonical, domain.args[1:])) <= set(map(canonical, own.args[1:])):
                return []
        if canonical(own) != canonical(domain):
            raise Rejected(f"{to_text(value)} was not declared as {to_text(domain)}")
        return []
    found, (rows, columns) = arrays.as_array(context, context.normal(value)), arrays.shape(context, domain)
    arrays.fit(context, (found.rows, rows), (found.columns, columns))
    if domain.op == "int" and not context.is_integer(context.scalar(value)):
        raise Rejected(f"{to_text(value)} is not evidently whole")
    return membership(value, domain)


def of_fact(context: Context, statement: Expr, values: Sequence[Expr]) -> tuple[list[Expr], Expr]:
    conditions = []
    for value in values:
        if not (
            isinstance(statement, Bind) and statement.op == "All" and isinstance(statement.args[0], Call)
        ):
            raise Rejected("there are more values than variables")
        conditions += conditions_for(context, value, statement.args[0])
        statement = substitute(statement.body, {statement.names[0]: value})
    if isinstance(statement, Call) and statement.op == "or":
        denied = [part.args[0] for part in statement.args[:-1] if isinstance(part, Call) and part.op == "not"]
        if len(denied) == len(statement.args) - 1:
            return conditions + denied, statement.args[-1]
    return conditions, statement


def of_theorem(context: Context, name: str, at: Mapping[str, str]) -> tuple[list[Expr], Context]:
    theorem = THEOREMS[name]
    values: dict[str, Expr] = {"INFINITY": INFINITY}
    conditions: list[Expr] = []
    for variable, kind in theorem.variables.items():
        value = _value(context, at[variable], kind)
        if not kind.startswith(("random", "gaussian", "copies")) and bare_names(value, context.random):
            raise Rejected(f"{variable} must not be random")
        if kind in _ENDS and value not in _ENDS[kind]:
            context.scalar(value)
        elif kind == "copies of n":
            law = context.domains[value.name].args[-1] if isinstance(value, Var) else value
            conditions_for(context, value, call("iid", values["n"], law))
        elif kind not in (*_ENDS, *_HEADS, "random"):
            conditions += conditions_for(context, value, _domain(name, kind, values))
        values[variable] = value
    for premise in theorem.given:
        relation = _filled(_statement(name, premise), values)
        # Ends of the right kinds are in order if either is infinite.
        if not (isinstance(relation, Call) and relation.op == "<" and set(relation.args) & set(INFINITE)):
            conditions.append(relation)
    for variable, kind in theorem.exists.items():
        context = declare(context, at[variable], _domain(name, kind, values))
        values[variable] = Var(at[variable])
    return conditions, context.assume(_filled(_statement(name, theorem.then), values))


def _value(context: Context, text: str, kind: str) -> Expr:
    if kind in _HEADS:
        *names, body = (part.strip() for part in text.split("->"))
        if len(set(names)) != len(names) or len(names) != len(_HEADS[kind]):
            raise Rejected(f"{text} is not a function of {len(_HEADS[kind])} variables")
        function = parse(body, (*context.domains, *names))
        if names_under_laws(function) & set(names):
            raise Rejected(f"{text} has its variable inside an expectation")
        sizes = (node for node in tree.walk(function) if isinstance(node, Call) and node.op == "eye")
        if tree.free_names(*sizes) & set(names):
            raise Rejected(f"the shape of {text} depends on its variable")
        return Bind("lambda", tuple(names), function, ())
    if text in ("oo", "-oo"):
        return INFINITY if text == "oo" else MINUS_INFINITY
    return canonical(parse(text, context.domains))


def _names(theorem: str) -> tuple[str, ...]:
    return (*THEOREMS[theorem].variables, *THEOREMS[theorem].exists, "INFINITY", "FromAbove")


@cache
def _statement(theorem: str, text: str) -> Expr:
    return parse_relation(text, _names(theorem), parse_definitions(ABBREVIATIONS))


_template = cache(lambda theorem, text: parse_domain(text, _names(theorem)))


def _domain(theorem: str, text: str, values: Mapping[str, Expr]) -> Domain:
    return Call(
        _template(theorem, text).op, tuple(substitute(arg, values) for arg in _template(theorem, text).args)
    )


def _filled(statement: Expr, values: Mapping[str, Expr]) -> Expr:
    return canonical(_applied(substitute(_marked(statement), values)))


def _marked(expr: Expr) -> Expr:
    expr = tree.with_children(expr, map(_marked, tree.children(expr)))
    match expr:
        case Call("apply", (Var("FromAbove"), Bind("Limit", names, body, args))):
            return Bind("FromAbove", names, body, args)
    return expr


def _applied(expr: Expr) -> Expr:
    match expr:
        case Call("apply" | "index", (Bind("lambda", names, body), *args)):
            return substitute(body, dict(zip(names, map(_applied, args), strict=True)))
    return tree.with_children(expr, map(_applied, tree.children(expr)))
