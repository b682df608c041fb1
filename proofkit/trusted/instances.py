"""Using a general statement at given values: what must be shown first, and what then follows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import cast

from proofkit.language import parse, parse_variables, to_text, tree
from proofkit.language.domains import (
    Anything,
    Arrays,
    Copies,
    Domain,
    Ends,
    Functions,
    Gaussian,
    Numbers,
    Partial,
    Random,
    Sequences,
)
from proofkit.language.elaboration import Scope
from proofkit.language.operators import names_outside_laws
from proofkit.language.outcomes import at_outcome, names_under_laws
from proofkit.language.parser import parse_end
from proofkit.language.sorts import NUMBER, Array, Typed
from proofkit.language.tree import INFINITE, Bind, Call, Expr, Var, call, defined, filled, opened, substitute
from proofkit.trusted.algebra import arrays
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.polynomial import ONE
from proofkit.trusted.algebra.terms import canonical
from proofkit.trusted.axioms import AXIOMS
from proofkit.trusted.errors import Rejected


def declare(context: Context, name: str, domain: Domain) -> Context:
    """Add a variable of a proof's own, once its domain is evidently defined."""
    parse_variables({name: "real"})
    for parameter in domain.parameters:
        context.scalar(parameter)
    return context.declare(name, domain)


def conditions_for(context: Context, value: Expr, domain: Domain) -> list[Expr]:
    """What remains to be shown for `value` to lie in `domain`."""
    own = context.domains[value.name] if isinstance(value, Var) else None
    if isinstance(domain, Gaussian | Copies | Sequences | Functions):
        if not (own is not None and _lies_within(context, own, domain)):
            raise Rejected(f"{to_text(value)} was not declared as {to_text(domain)}")
        return []
    if isinstance(domain, Random):
        if isinstance(domain.outcomes, Anything):
            return []
        inner, names = context.outcome()
        conditions_for(inner, at_outcome(value, names), domain.outcomes)
        return [defined(value), *domain.outcomes.membership(value)]
    if context.is_random(value):
        raise Rejected(f"{to_text(value)} must not be random")
    if isinstance(domain, Ends):
        if value not in domain.args:
            context.scalar(value)
        return []
    if not isinstance(domain, Numbers | Arrays):
        raise Rejected(f"nothing is known to lie in {to_text(domain)}")
    found, (rows, columns) = arrays.as_array(context, context.normal(value)), arrays.shape(context, domain)
    arrays.fit(context, (found.rows, rows), (found.columns, columns))
    if domain.whole and not context.is_integer(context.scalar(value)):
        raise Rejected(f"{to_text(value)} is not evidently whole")
    return domain.membership(value)


def _lies_within(context: Context, own: Domain, wanted: Domain) -> bool:
    if isinstance(own, Functions) and isinstance(wanted, Functions):
        arrays.fit(
            context, (arrays.shape(context, own.argument)[0], arrays.shape(context, wanted.argument)[0])
        )
        return set(map(canonical, wanted.classes)) <= set(map(canonical, own.classes))
    if isinstance(own, Copies) and isinstance(wanted, Copies) and isinstance(wanted.values, Anything):
        return canonical(own.args[0]) == canonical(wanted.args[0])
    return canonical(own) == canonical(wanted)


def _require_same_gradient(context: Context, value: Expr, wanted: Domain, *statements: Expr) -> None:
    """`grad` of a function of no class is its derivative, and that of another may be only a subgradient."""
    if isinstance(wanted, Functions) and not wanted.classes and isinstance(value, Var):
        classes = {part.op for part in cast(Functions, context.domains[value.name]).classes}
        ops = {tree.op_of(node) for statement in statements for node in tree.walk(statement)}
        if classes and "smooth" not in classes and "grad" in ops:
            raise Rejected(f"`grad` of {value.name} need not be a derivative")


def of_fact(context: Context, statement: Expr, values: Sequence[Expr]) -> tuple[list[Expr], Expr]:
    conditions = []
    for value in values:
        if not (isinstance(statement, Bind) and isinstance(domain := statement.args[0], Domain)):
            raise Rejected("there are more values than variables")
        conditions += conditions_for(context, value, domain)
        _require_same_gradient(context, value, domain, statement)
        statement = opened(statement, value)
    # If an implication and its hypotheses each hold almost surely, so does its conclusion.
    implication = statement.args[0] if isinstance(statement, Call) and statement.op == "surely" else statement
    if isinstance(implication, Call) and implication.op == "or":
        *others, conclusion = implication.args
        denied = [part.args[0] for part in others if isinstance(part, Call) and part.op == "not"]
        if len(denied) == len(others):
            surely = implication is not statement
            *premises, conclusion = (call("surely", p) if surely else p for p in (*denied, conclusion))
            return conditions + premises, conclusion
    return conditions, statement


def of_axiom(context: Context, name: str, at: Mapping[str, str]) -> tuple[list[Expr], Context]:
    axiom = AXIOMS[name].read()
    values: dict[str, Expr] = {}
    conditions: list[Expr] = []
    for variable, domain in axiom.variables:
        if isinstance(domain, Partial):
            values[variable] = _function(context, at[variable], domain)
        else:
            value = canonical(context.typed(parse_end(at[variable], context.domains)).expr)
            conditions += conditions_for(context, value, filled(domain, values))
            _require_same_gradient(context, value, domain, axiom.then, *axiom.given)
            values[variable] = value
    for premise in axiom.given:
        relation = _instance(premise, values)
        # Ends of the right kinds are in order if either is infinite.
        if not (isinstance(relation, Call) and relation.op == "<" and set(relation.args) & set(INFINITE)):
            conditions.append(relation)
    for variable, domain in axiom.exists:
        context = declare(context, at[variable], filled(domain, values))
        values[variable] = Var(at[variable])
    return conditions, context.assume(_instance(axiom.then, values))


def _function(context: Context, text: str, domain: Partial) -> Bind:
    """Read `x -> e` or `u -> v -> e`."""
    *names, formula = (part.strip() for part in text.split("->"))
    sort = domain.sort
    if len(set(names)) != len(names) or len(names) != len(sort.arguments):
        raise Rejected(f"{text} is not a function of {len(sort.arguments)} variables")
    body = parse(formula, (*context.domains, *names))
    if names_under_laws(body) & set(names):
        raise Rejected(f"{text} has its variable inside an expectation")
    if (names_outside_laws(body) - set(names)).intersection(context.random):
        raise Rejected(f"{text} must not be random")
    hidden = {name: Var(f"{name}`") for name in names}
    arguments = {x.name: Typed(x, kind) for x, kind in zip(hidden.values(), sort.arguments, strict=True)}
    found = Scope({**context.scope.variables, **arguments}).term(substitute(body, hidden)).sort
    if sort.result == NUMBER and isinstance(found, Array):
        arrays.fit(context, *((context.scalar(size), ONE) for size in (found.rows, found.columns)))
    return Bind("lambda", tuple(names), body, ())


def _instance(statement: Expr, values: Mapping[str, Expr]) -> Expr:
    return canonical(_applied(substitute(statement, values)))


def _applied(expr: Expr) -> Expr:
    match expr:
        case Call("apply", (Bind("lambda") as function, *args)):
            return opened(function, *map(_applied, args))
    return tree.with_children(expr, map(_applied, tree.children(expr)))
