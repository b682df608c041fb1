"""Using a general statement at given values: what must be shown first, and what then follows."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import cast

from proofkit.language import (
    Claim,
    elaborated,
    parse,
    parse_domain,
    parse_relation,
    parse_variables,
    to_text,
    tree,
)
from proofkit.language.domains import REAL, Anything, Domain, Ends, Named, Partial, Random, Sets
from proofkit.language.elaboration import SortCondition
from proofkit.language.operators import names_outside_laws
from proofkit.language.outcomes import names_under_laws
from proofkit.language.parser import parse_end
from proofkit.language.sorts import Array, holds_values, names_in
from proofkit.language.tree import INFINITE, Bind, Call, Expr, Var, call, filled, op_of, opened, substitute
from proofkit.trusted.algebra import arrays, readings
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.terms import canonical
from proofkit.trusted.axioms import AXIOMS, Statement
from proofkit.trusted.errors import Rejected
from proofkit.trusted.membership import conditions_for


def declare(context: Context, name: str, domain: Domain) -> Context:
    """Add a variable of a proof's own, once its domain is evidently defined."""
    parse_variables({name: "real"})
    for parameter in (domain := _same_domain(context, domain)).parameters:
        context.scalar(parameter)
    return context.declare(name, domain)


def value_for(context: Context, text: str, domain: Domain, *statements: Expr) -> tuple[Expr, list[Expr]]:
    """A value for a variable of these statements, and what it takes for that to lie in the domain."""
    if isinstance(domain, Sets):  # any domain of plain values will do
        found = context.scope.domain(parse_domain(text, context.domains))
        if found.random or not holds_values(found.sort):
            raise Rejected(f"{text} is no set of plain values")
        for parameter in found.parameters:
            context.scalar(parameter)
        return found, list(found.inhabited_if())
    value = canonical(context.typed(parse_end(text, context.domains)).expr)
    return value, conditions_for(context, value, _same_domain(context, domain), *statements)


def require_same_meaning(context: Context, *relations: Expr) -> None:
    readings.require_same_readings(relations, map(context.statement, relations))


def _same_domain(context: Context, domain: Domain) -> Domain:
    readings.require_same_readings([domain], [typed := context.scope.domain(domain)])
    return typed


def body_at(context: Context, statement: Bind, text: str) -> tuple[list[Expr], Expr]:
    """What it takes for a value to lie in the domain of a quantifier, and the body at that value."""
    value, conditions = value_for(context, text, cast(Domain, statement.args[0]), statement)
    readings.require_same_shapes(context, opened(statement, readings.as_number(value)))
    return conditions, opened(statement, value)


def of_fact(context: Context, statement: Expr, texts: Sequence[str]) -> tuple[list[Expr], Expr]:
    conditions = []
    for text in texts:
        if not (isinstance(statement, Bind) and statement.op == "All"):
            raise Rejected("there are more values than variables")
        own, statement = body_at(context, statement, text)
        conditions += own
    require_same_meaning(context, statement)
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


@lru_cache(maxsize=1024)
def read_lemma(variables: tuple[tuple[str, ...], ...], given: tuple[str, ...], claim: str) -> Claim:
    """A claim whose variables may also be `partial` functions, and `information`."""
    declared: dict[str, Domain] = {}
    for name, text in variables:
        domain = parse_domain(text, declared, for_axiom=True)
        if name in declared or any(isinstance(part, Anything | Ends) for part in tree.walk(domain)):
            raise Rejected(f"a lemma cannot have {name} in {text}")
        declared[name] = domain
    *premises, relation = (parse_relation(text, declared) for text in (*given, claim))
    return elaborated(Claim(relation, tuple(declared.items()), tuple(premises)))


def statement_of(context: Context, name: str) -> Statement:
    if name in AXIOMS:
        return AXIOMS[name].read()
    lemma = context.lemmas[name]
    return Statement(lemma.variables, lemma.given, (), lemma.relation)


def of_theorem(context: Context, name: str, at: Mapping[str, str]) -> tuple[list[Expr], Context]:
    theorem = statement_of(context, name)
    values: dict[str, Expr] = {}
    numbers: dict[str, Expr] = {}
    conditions: list[Expr] = []
    for variable, domain in theorem.variables:
        for parameter in domain.parameters:
            readings.require_same_shapes(context, substitute(parameter, numbers))
        if isinstance(domain := filled(domain, values), Partial):
            values[variable] = _function(context, at[variable], domain, _takes_random(theorem, variable))
        else:
            values[variable], own = value_for(context, at[variable], domain, theorem.then, *theorem.given)
            conditions += own
        numbers[variable] = readings.as_number(values[variable])
    for premise in theorem.given:
        relation = instance_of(premise, values)
        # Ends of the right kinds are in order if either is infinite.
        if not (isinstance(relation, Call) and relation.op == "<" and set(relation.args) & set(INFINITE)):
            conditions.append(relation)
            readings.require_same_shapes(context, applied(substitute(premise, numbers), readings.as_number))
    for variable, domain in theorem.exists:
        context = declare(context, at[variable], filled(domain, values))
        values[variable] = Var(at[variable])
    require_same_meaning(context, *conditions, conclusion := instance_of(theorem.then, values))
    return conditions, context.assume(conclusion)


def _takes_random(theorem: Statement, function: str) -> bool:
    """Whether the statement may apply this function to something random."""
    nodes = [node for part in (*theorem.given, theorem.then) for node in tree.walk(part)]
    random = {name for name, domain in (*theorem.variables, *theorem.exists) if domain.random}
    for node in nodes:
        if isinstance(node, Bind) and any(isinstance(arg, Domain) and arg.random for arg in node.args):
            random.update(node.names)
    uses = (node.args for node in nodes if isinstance(node, Call) and node.op in ("apply", "grad"))
    return any(args[0] == Var(function) and tree.free_names(*args[1:]) & random for args in uses)


def _function(context: Context, text: str, domain: Partial, takes_random: bool) -> Bind:
    """Read `x -> e` or `u -> v -> e`. It is elaborated here, so that it has one meaning at every value."""
    *names, formula = (part.strip() for part in text.split("->"))
    *arguments, result = cast(tuple[Domain, ...], _same_domain(context, domain).args)
    if len(set(names)) != len(names) or len(names) != len(arguments):
        raise Rejected(f"{text} is not a function of {len(arguments)} variables")
    body = parse(formula, (*context.domains, *names))
    if not result.random and (names_outside_laws(body) - set(names)).intersection(context.random):
        raise Rejected(f"{text} must not be random")
    hidden, scope = tuple(f"{name}`" for name in names), context.scope
    for name, argument in zip(hidden, arguments, strict=True):
        scope = scope.declare(name, argument)
    needed: list[SortCondition] = []
    typed = scope.term(canonical(substitute(body, dict(zip(names, map(Var, hidden), strict=True)))), needed)
    if takes_random and names_under_laws(typed.expr) & set(hidden):
        raise Rejected(f"{text} has its variable inside an expectation")
    # An empty sum of its values has their shape, though it has none of them.
    if tree.free_names(*(sizes := readings.sizes_to_fit(needed))).intersection(hidden):
        raise Rejected(f"whether the sizes in {text} fit depends on its variable")
    readings.need_sizes(context, sizes)
    if has_one_shape := isinstance(typed.sort, Array) and names_in(typed.sort).isdisjoint(hidden):
        own = arrays.shape(context, typed.sort)
    values = result.args[0] if type(result) is Random else result
    if values == REAL or op_of(values) in ("vector", "matrix"):
        if not has_one_shape:
            raise Rejected(f"the values of {text} are not evidently numbers or arrays of one shape")
        wanted = cast(Array, result.sort)
        arrays.fit(context, *zip(own, map(context.scalar, (wanted.rows, wanted.columns)), strict=True))
    elif not isinstance(values, Anything):
        raise Rejected(f"no formula is known to have its values in {to_text(result)}")
    return Bind("lambda", hidden, typed.expr, ())


def instance_of(statement: Expr, values: Mapping[str, Expr]) -> Expr:
    return canonical(applied(substitute(statement, values)))


def applied(expr: Expr, spelled: Callable[[Expr], Expr] = lambda value: value) -> Expr:
    """With each formula read at its arguments. Those and its value are `spelled`."""
    match expr:
        case Call("apply", (Bind("lambda") as function, *args)):
            return spelled(opened(function, *(spelled(applied(arg, spelled)) for arg in args)))
        case Named(_, (Domain() as domain,)):
            return domain
    return tree.with_children(expr, (applied(part, spelled) for part in tree.children(expr)))
