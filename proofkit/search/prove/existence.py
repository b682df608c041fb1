"""Naming what a fact says to exist, and finding what a goal asks to exist."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from proofkit.language.domains import Domain, Integers, Interval, Numbers
from proofkit.language.operators import OPPOSITE
from proofkit.language.tree import (
    INFINITY,
    Bind,
    Expr,
    Var,
    children,
    conjuncts,
    free_names,
    minus,
    num,
    op_of,
    opened,
    substitute,
    walk,
)
from proofkit.search.inverses import isolated
from proofkit.search.prove import shapes
from proofkit.search.prove.facts import rounds, statements
from proofkit.search.prove.facts.patterns import oriented
from proofkit.search.prove.facts.rules import FALLBACK
from proofkit.search.prove.script import Function, Script, Stuck
from proofkit.search.prove.sums import induction

_MAX_CANDIDATES = 6
_CONSTANTS = (1, 4, 100)
_SHRINKINGS = (2, 100, 10_000)
_WHOLE = ("floor(x) + 1", "floor(x)", "floor(Abs(x)) + 1")


def obtain_all(script: Script) -> None:
    while fact := next(
        (f for f in script.context.facts if op_of(f) == "Exists" and script.first_time(("obtain", f))), None
    ):
        script.use("obtain", fact=fact, name=script.fresh("c").name)


def add_choices(script: Script) -> bool:
    """What a premise says to exist for every point, for the latest point of the goal."""
    domains, count = script.context.domains, len(script.context.domains)
    for fact in rounds.universals(script):
        points = [name for name in free_names(script.goal.relation) if domains[name] == fact.args[0]]
        for name in sorted(points, key=[*domains].index)[-1:] if op_of(fact.body) == "Exists" else ():
            if script.first_time(("choice", fact, name)):
                script.instance(fact, Var(name))
                obtain_all(script)
    return len(script.context.domains) > count


def by_witness(script: Script, statement: Bind) -> None:
    if not any(script.attempt(one.use, share=0.3) for one in statements.concluding(script)[:1]):
        rounds.add_instances(script, FALLBACK)
    obtain_all(script)
    candidates = list(dict.fromkeys(_candidates(script, statement)))[:_MAX_CANDIDATES]
    spare = 0.15 if op_of(statement.args[0]) == "int" and shapes.terms_of([statement.body], "index") else 1
    for position, value in enumerate(candidates):
        if script.attempt(_at, value, share=spare * 2 / (len(candidates) - position + 1)):
            return
    if not (speaks_of_sums(script) and script.attempt(_by_average, statement, share=0.5)):
        _at_best_index(script, statement)


def speaks_of_sums(script: Script) -> bool:
    """Whether the premises could bound a sum: they have one, or a recurrence that telescopes."""
    return any(map(induction.is_recurrence, rounds.universals(script))) or any(
        shapes.terms_of([fact], "Sum") for fact in script.stated()
    )


def _by_average(script: Script, statement: Bind) -> None:
    """If the margins add up to no less than 0, one of them is no less."""
    margin, ends = _margin(script, statement)
    script.theorem("some_term_nonnegative", f=margin, **ends)
    _at_obtained(script)


def _at_best_index(script: Script, statement: Bind) -> None:
    """If any of finitely many will do, then so will the one with the widest margin."""
    margin, ends = _margin(script, statement)
    script.theorem("maximum_among", f=margin, **ends)
    _at_obtained(script)


def _margin(script: Script, statement: Bind) -> tuple[Function, dict[str, Expr]]:
    """By how much a comparison holds at each of finitely many indices, and the ends of their range."""
    (domain,), k = statement.args, script.fresh("k", statement)
    relation = opened(statement, k)
    if not (isinstance(domain, Integers) and len(domain.parameters) == 2 and op_of(relation) in OPPOSITE):
        raise Stuck
    _, low, high = oriented(relation)
    return Function((k.name,), minus(high, low)), dict(zip("ab", domain.span.args, strict=True))


def _at_obtained(script: Script) -> None:
    obtain_all(script)
    _at(script, Var(next(reversed(script.context.domains))))


def _at(script: Script, value: Expr) -> None:
    script.close("witness", value=value)


def balanced(script: Script, binder: Bind, body: Expr) -> Iterator[Expr]:
    """Where `a*x**p + b/x**q` is least, as when a step size is tuned."""
    if not isinstance(domain := binder.args[0], Interval):
        return
    x = script.fresh("x", binder)
    inner = script.context.declare(x.name, domain)
    poly = inner.scalar_if_defined(substitute(body, {binder.names[0]: x}))
    groups = shapes.grouped(poly, shapes.moving_with(x.name)) if poly else {}
    powers = {m[0][1]: weight for m, weight in groups.items() if len(m) == 1 and m[0][0].expr == x}
    if len(powers) == len([m for m in groups if m]) == 2 and (q := min(powers)) < 0 < (p := max(powers)):
        a, b = powers[p].expr, powers[q].expr
        yield shapes.formula("(-q*b/(p*a))**(1/(p - q))", a=a, b=b, p=num(p), q=num(q))


def _edge(script: Script, link: Expr, unknown: Var) -> Expr | None:
    """Where a comparison turns, if the unknown stands in it once, under functions that can be undone."""
    if [*walk(link)].count(unknown) == 1:
        for term, value in isolated(*children(link)):
            if term == unknown and script.context.scalar_if_defined(value):
                return value
    return None


def _candidates(script: Script, statement: Bind) -> Iterator[Expr]:
    """Hints, values at which a comparison is sharp, the latest variables, and the ends of the range."""
    (domain,), context = statement.args, script.context
    yield from (value for _, value in script.hints if script.in_scope(value))
    if isinstance(domain, Numbers):
        unknown = script.fresh("u")
        back = {unknown.name: Var(statement.names[0])}
        beyond: list[Expr] = []
        body = opened(statement, unknown)
        if op_of(body) == ">" and op_of(chosen := children(body)[0]) == "Indicator":  # as `where` is put
            (body,) = children(chosen)
        if isinstance(body, Bind) and body.op == "All" and isinstance(later := body.args[0], Numbers):
            # What holds from some point on holds at that point.
            body = opened(body, start) if unknown.name in free_names(start := later.span.args[0]) else body
        for link in conjuncts(body):
            if op_of(link) == "!=" and unknown in children(link) and domain.whole:  # the first, or the next
                other = children(link)[children(link)[0] == unknown]
                yield shapes.formula("a + Indicator(i == a)", a=domain.span.args[0], i=other)
            if op_of(link) in OPPOSITE and not context.is_random(link):
                edge = shapes.other_side(context, minus(*children(link)), unknown)
                if edge is None:
                    yield from balanced(script, statement, substitute(minus(*children(link)), back))
                    edge = _edge(script, link, unknown)
                if edge is not None and domain.whole and not context.is_integer(script.scalar(edge)):
                    yield from (shapes.formula(text, x=edge) for text in _WHOLE)
                elif edge is not None and op_of(link) in ("<", ">", "!="):
                    beyond.append(edge)
                elif edge is not None:
                    yield edge
        yield from (shapes.formula("(a + b)/2", a=a, b=b) for a, b in pairwise(beyond))
        yield from (shapes.plus(edge, side) for edge in beyond[:1] for side in (1, -1))
    if isinstance(domain, Domain):
        yield from (Var(name) for name in reversed(context.domains) if context.domains[name] == domain)
    if isinstance(domain, Numbers):
        span = domain.span
        yield from (end for end, bracket in zip(span.args, span.op, strict=True) if bracket in "[]")
        if op_of(statement.body) == "All" and span.args[1] == INFINITY:  # it asks for a constant
            yield from map(num, _CONSTANTS)
        elif op_of(statement.body) == "All" and span.args[0] == num(0):  # or for one that is small enough
            yield from (shapes.formula(f"b/{size}", b=span.args[1]) for size in _SHRINKINGS)
    if isinstance(domain, Domain):
        yield from (shapes.formula("0*ones(d)", d=size) for size in domain.args if domain.op == "vector")
        yield from (
            Var(name) for name in reversed(context.domains) if context.domains[name].sort == domain.sort
        )
