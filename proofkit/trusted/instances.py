"""Using a general statement at given values: what must be shown first, and what then follows."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache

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
from proofkit.language.domains import (
    REAL,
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
from proofkit.language.sorts import Array, Typed
from proofkit.language.tree import INFINITE, Bind, Call, Expr, Var, call, defined, filled, opened, substitute
from proofkit.trusted.algebra import arrays
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.terms import canonical
from proofkit.trusted.axioms import AXIOMS, Statement
from proofkit.trusted.errors import Rejected


def declare(context: Context, name: str, domain: Domain) -> Context:
    """Add a variable of a proof's own, once its domain is evidently defined."""
    parse_variables({name: "real"})
    for parameter in domain.parameters:
        context.scalar(parameter)
    return context.declare(name, domain)


def conditions_for(context: Context, value: Expr, domain: Domain, *statements: Expr) -> list[Expr]:
    """What remains to be shown for `value` to lie in `domain`, as a variable of these statements."""
    own = context.domains[value.name] if isinstance(value, Var) else None
    if isinstance(domain, Gaussian | Copies | Sequences | Functions):
        if not (own is not None and _lies_within(context, own, domain)):
            raise Rejected(f"{to_text(value)} was not declared as {to_text(domain)}")
        _require_same_gradient(own, domain, statements)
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
    if isinstance(own, Gaussian) and len(own.args) == 1 and isinstance(wanted, Copies):
        own = Copies("iid", (*own.args, REAL))  # its entries
    if isinstance(own, Copies) and isinstance(wanted, Copies):
        numbers = wanted.values == REAL and isinstance(own.values, Numbers)
        if numbers or isinstance(wanted.values, Anything):
            return canonical(own.args[0]) == canonical(wanted.args[0])
    return canonical(own) == canonical(wanted)


def _require_same_gradient(own: Domain, wanted: Domain, statements: Sequence[Expr]) -> None:
    """`grad` of a function of no class is its derivative, and that of another may be only a subgradient."""
    if isinstance(own, Functions) and isinstance(wanted, Functions) and not wanted.classes:
        classes = {part.op for part in own.classes}
        ops = {tree.op_of(node) for statement in statements for node in tree.walk(statement)}
        if classes and "smooth" not in classes and "grad" in ops:
            raise Rejected("`grad` of this function need not be a derivative")


def of_fact(context: Context, statement: Expr, values: Sequence[Expr]) -> tuple[list[Expr], Expr]:
    conditions = []
    for value in values:
        if not (isinstance(statement, Bind) and isinstance(domain := statement.args[0], Domain)):
            raise Rejected("there are more values than variables")
        conditions += conditions_for(context, value, domain, statement)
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


@lru_cache(maxsize=1024)
def read_lemma(variables: tuple[tuple[str, ...], ...], given: tuple[str, ...], claim: str) -> Claim:
    """A claim whose variables may also be `partial` functions."""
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
    conditions: list[Expr] = []
    for variable, domain in theorem.variables:
        if isinstance(domain, Partial):
            values[variable] = _function(context, at[variable], filled(domain, values), _has_laws(theorem))
        else:
            value = canonical(context.typed(parse_end(at[variable], context.domains)).expr)
            conditions += conditions_for(context, value, filled(domain, values), theorem.then, *theorem.given)
            values[variable] = value
    for premise in theorem.given:
        relation = instance_of(premise, values)
        # Ends of the right kinds are in order if either is infinite.
        if not (isinstance(relation, Call) and relation.op == "<" and set(relation.args) & set(INFINITE)):
            conditions.append(relation)
    for variable, domain in theorem.exists:
        context = declare(context, at[variable], filled(domain, values))
        values[variable] = Var(at[variable])
    return conditions, context.assume(instance_of(theorem.then, values))


def _has_laws(theorem: Statement) -> bool:
    parts = (*(domain for _, domain in theorem.variables), *theorem.given, theorem.then)
    return any(isinstance(node, Random) for part in parts for node in tree.walk(part))


def _function(context: Context, text: str, domain: Partial, takes_random: bool) -> Bind:
    """Read `x -> e` or `u -> v -> e`."""
    *names, formula = (part.strip() for part in text.split("->"))
    sort = domain.sort
    if len(set(names)) != len(names) or len(names) != len(sort.arguments):
        raise Rejected(f"{text} is not a function of {len(sort.arguments)} variables")
    body = parse(formula, (*context.domains, *names))
    if takes_random and names_under_laws(body) & set(names):
        raise Rejected(f"{text} has its variable inside an expectation")
    if (names_outside_laws(body) - set(names)).intersection(context.random):
        raise Rejected(f"{text} must not be random")
    hidden = {name: Var(f"{name}`") for name in names}
    arguments = {x.name: Typed(x, kind) for x, kind in zip(hidden.values(), sort.arguments, strict=True)}
    found = Scope({**context.scope.variables, **arguments}).term(substitute(body, hidden)).sort
    if isinstance(sort.result, Array):
        if not isinstance(found, Array):
            raise Rejected(f"the values of {text} are not evidently numbers or arrays")
        _fit_sorts(context, found, sort.result)
    return Bind("lambda", tuple(names), body, ())


def _fit_sorts(context: Context, found: Array, wanted: Array) -> None:
    sizes = ((found.rows, wanted.rows), (found.columns, wanted.columns))
    arrays.fit(context, *((context.scalar(own), context.scalar(other)) for own, other in sizes))


def instance_of(statement: Expr, values: Mapping[str, Expr]) -> Expr:
    return canonical(_applied(substitute(statement, values)))


def _applied(expr: Expr) -> Expr:
    match expr:
        case Call("apply", (Bind("lambda") as function, *args)):
            return opened(function, *map(_applied, args))
    return tree.with_children(expr, map(_applied, tree.children(expr)))
