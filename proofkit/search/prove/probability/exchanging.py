"""Means that are equal by symmetry: of samples from one law, and over two laws in either order."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, permutations
from typing import NamedTuple, cast

from proofkit.language.domains import Copies, Domain, Random
from proofkit.language.operators import range_of
from proofkit.language.tree import (
    Bind,
    Expr,
    Var,
    call,
    children,
    free_names,
    op_of,
    opened,
    substitute,
    walk,
)
from proofkit.search.prove import shapes
from proofkit.search.prove.facts import forms
from proofkit.search.prove.magnitudes import Magnitudes
from proofkit.search.prove.script import Function, Script, Stuck

_MAX_MEANS = 4


class _Way(NamedTuple):
    lemma: str
    formula: Function
    domains: list[Domain]  # of the formula's variables
    at: dict[str, Expr]  # the lemma's other variables


def add_facts(script: Script) -> bool:
    relation, domains = script.goal.relation, script.context.domains
    samples = [name for name in free_names(relation) if isinstance(domains[name], Copies)]
    if len(samples) < 2 and len({mean.args for mean in shapes.binders_of([relation], "Mean")}) < 2:
        return False
    ways = [*_renamings(script), *_orders(script)]
    fresh = [way for way in ways if script.first_time((way.lemma, way.formula))]
    return sum(script.attempt(_use, way, share=0.5) for way in fresh) > 0


def _renamings(script: Script) -> Iterator[_Way]:
    """Where one mean of the goal is another, once a sample has taken the place of a second."""
    context = script.context
    samples = [
        (Var(name), domain)
        for name, domain in context.domains.items()
        if isinstance(domain, Copies) and domain.law is not None and name in free_names(script.gap.expr)
    ]
    means = shapes.terms_of(shapes.unknowns(script.gap), "Expect")[:_MAX_MEANS]
    for (x, domain), (y, own) in permutations(samples, 2):
        for mean, other in combinations(means, 2) if domain == own else ():
            body, rest = mean.args[0], [name for name in script.random_in(mean.args[0]) if name != x.name]
            swapped = substitute(body, {x.name: y, y.name: x})
            form = context.scalar_if_defined(call("Expect", swapped))
            if (
                x.name not in free_names(body)
                or len(rest) > 1
                or not form
                or shapes.unknowns(form) != [other]
            ):
                continue
            a, z = script.fresh("a", mean), script.fresh("x", mean)
            formula = substitute(body, {x.name: z} | dict.fromkeys(rest, a))
            at = {"n": domain.args[0], "Z": domain.values, "D": cast(Expr, domain.law), "X": x, "Y": y}
            if not rest:
                yield _Way("samples_alike", Function((z.name,), formula), [domain.outcomes], at)
            elif rest == [y.name]:
                yield _Way("samples_swapped", Function((z.name, a.name), formula), [domain.outcomes] * 2, at)
            elif isinstance(beside := context.domains[rest[0]], Random):
                at |= {"A": beside.outcomes, "V": Var(rest[0])}
                yield _Way(
                    "sample_replaced",
                    Function((a.name, z.name), formula),
                    [beside.outcomes, domain.outcomes],
                    at,
                )


def _orders(script: Script) -> Iterator[_Way]:
    """Where the inner law of a double mean is the outer one of another."""
    means = shapes.binders_of([script.gap.expr], "Mean")[:_MAX_MEANS]
    for mean in means:
        x = script.fresh("x", mean)
        factors = forms.factors(opened(mean, x))
        for inner in (one for one in factors if isinstance(one, Bind) and op_of(one) == "Mean"):
            if inner.args != mean.args and any(other.args == inner.args for other in means):
                z = script.fresh("z", mean, x)
                body = forms.product([opened(one, z) if one is inner else one for one in factors])
                at = dict(zip("PADZ", (*children(mean.args[0]), *children(inner.args[0])), strict=True))
                yield _Way(
                    "laws_exchanged",
                    Function((x.name, z.name), body),
                    [range_of(mean), range_of(inner)],
                    at,
                )
                return


def _use(script: Script, way: _Way) -> None:
    """Each of the lemmas asks for a bound on the formula."""
    lemma, f, domains, at = way
    context = script.context
    for name, domain in zip(f.names, domains, strict=True):
        context = context.declare(name, domain)
    sizes = Magnitudes(script, context, frozenset(f.names))
    bound = sizes.of(f.body)
    if sizes.moves(bound.value):
        raise Stuck

    def show(inner: Script) -> None:
        goal = inner.goal.relation
        if op_of(goal) == "All" and not {*map(op_of, walk(goal))}.isdisjoint(("Abs", "Map")):
            for name in f.names:
                inner.use("fix", name=name)
            bound.add(inner)
            if lemma == "laws_exchanged":
                inner.theorem("below_magnitude", u=f.body)
        inner.finish_lightly()

    values: dict[str, Expr | Function] = {"f": f, "c": bound.value}
    if lemma == "laws_exchanged":  # it is about maps, whose means are evidently defined
        values = {
            "f": Bind("Map", f.names, f.body, tuple(domains)),
            "u": call("neg", bound.value),
            "v": bound.value,
        }
    script.use("theorem", show, name=lemma, at={**at, **values})
