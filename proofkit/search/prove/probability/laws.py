"""Between the mean of a function of a variable whose law is stated, and a mean over that law."""

from __future__ import annotations

from collections.abc import Iterator

from proofkit.language.domains import Copies, Integers, Random
from proofkit.language.tree import (
    ONE,
    ZERO,
    Bind,
    Expr,
    call,
    children,
    defined,
    op_of,
    opened,
    walk,
    with_children,
)
from proofkit.search.prove import shapes, simplifying
from proofkit.search.prove.facts import rounds
from proofkit.search.prove.facts.patterns import abstracted
from proofkit.search.prove.facts.values import declared
from proofkit.search.prove.matrices import operands
from proofkit.search.prove.script import Function, Script, Stuck, Tactic

_MAX_MEANS = 6
_AROUND = ("Expect", "Sup", "Inf")


def add_facts(script: Script) -> bool:
    added = False
    for mean in script.nearby_terms("Expect", "At")[:_MAX_MEANS] if script.context.random else ():
        body, *given = children(mean.args[0]) if mean.op == "At" else mean.args
        x, y = script.fresh("z", mean), script.fresh("u", mean)
        variables = dict(_variables(script, body))
        for term, domain in variables.items():
            law, others = {"H": domain.values, "Q": domain.law}, [one for one in variables if one != term]
            formula = abstracted(body, {term: x} | dict.fromkeys(others[:1], y))
            if domain.law is None or script.context.is_random(formula) or len(others) != len(given):
                continue
            if given:
                known = {"A": variables[others[0]].values, "Z": others[0], "G": given[0]}
                added |= script.offer(
                    "frozen_law", **law, **known, U=term, f=Function((y.name, x.name), formula)
                )
            else:
                added |= script.offer("law_by_mean", **law, X=term, f=Function((x.name,), formula))
    return added


def add_values(script: Script) -> bool:
    """A mean of a function of one random index is a sum, where the chances of its values are spoken of."""
    added, spoken = False, (script.goal.relation, *rounds.universals(script))
    means = shapes.terms_of([script.goal.relation], "Expect")
    means += [] if operands.is_array(script, script.difference) else script.terms("Expect")
    for mean in list(dict.fromkeys(means))[:_MAX_MEANS]:
        variables, k = list(dict(_variables(script, mean)).items()), script.fresh("k", mean)
        for index, domain in variables if len(variables) == 1 else ():
            if not isinstance(values := domain.values, Integers) or len(values.parameters) != 2:
                continue
            at = {"I": index, "f": Function((k.name,), abstracted(mean.args[0], {index: k}))}
            at |= dict(zip("ab", values.span.args, strict=True))
            for relation in (one for one in spoken if any(_is_chance(node, index) for node in walk(one))):
                sides = children(opened(relation, k)) if isinstance(relation, Bind) else ()
                size = operands.shape(script, mean)["m"]
                if len(sides) != 2 or not _is_chance(sides[0], index):
                    added |= size == ONE and script.offer("mean_by_values", **at)
                elif size == ONE:
                    added |= script.offer("mean_by_chances", **at, g=Function((k.name,), sides[1]))
                else:
                    added |= script.offer("vector_by_chances", **at, g=Function((k.name,), sides[1]), n=size)
    return added


def add_chances(script: Script) -> bool:
    """The chance that an index which is drawn from a point of the simplex has a value that the goal names."""
    added = False
    for event in (
        node for node in walk(script.goal.relation) if op_of(node) == "==" and script.in_scope(node)
    ):
        for index, value in (children(event), children(event)[::-1]):
            law = domain.law if isinstance(domain := declared(script.context, index), Random) else None
            if law and op_of(law) == "Categorical" and not script.context.is_random(value):
                (p,) = children(law)
                added |= script.offer(
                    "chance_of_value", n=operands.shape(script, p)["m"], p=p, I=index, i=value
                )
    return added


def _is_chance(term: Expr, index: Expr) -> bool:
    return op_of(term) == "Prob" and op_of(event := children(term)[0]) == "==" and index in children(event)


def _variables(script: Script, body: Expr) -> Iterator[tuple[Expr, Random]]:
    for term in (node for node in walk(body) if op_of(node) in ("", "index") and script.in_scope(node)):
        if isinstance(domain := declared(script.context, term), Random) and not isinstance(domain, Copies):
            yield term, domain


def by_stated_laws(script: Script, congruence: Tactic) -> None:
    """Write a mean under a supremum, as in `Sup(Expect(loss(h, X[1])) - ...)`, over the law, as lemmas do."""
    relation = script.goal.relation
    outer = [term for term in shapes.outside_binders(relation) if op_of(term) in _AROUND]
    spelled = {term: other for term in outer if (other := _over_laws(script, term, False)) != term}
    if not spelled or not script.first_time("stated laws"):
        raise Stuck
    script.have(shapes.replaced(relation, spelled))
    for term, other in spelled.items():
        script.have(call("==", other, term), congruence)
    script.tried |= {"equations"}
    simplifying.from_facts_alone(script)


def _over_laws(script: Script, expr: Expr, enclosed: bool) -> Expr:
    if enclosed and op_of(expr) == "Expect" and len(variables := dict(_variables(script, expr))) == 1:
        ((term, domain),), z = variables.items(), script.fresh("z", expr)
        body = abstracted(children(expr)[0], {term: z})
        if domain.law is not None and not script.context.is_random(body):
            return Bind("Mean", (z.name,), body, domain.args[-1:])
    enclosed |= op_of(expr) in ("Sup", "Inf")
    return with_children(expr, (_over_laws(script, part, enclosed) for part in children(expr)))


def by_a_copy(script: Script, congruence: Tactic) -> None:
    """Equate two means of means through a variable with their law: the inner ones exist almost surely."""
    means = sorted(
        shapes.binders_of(script.comparison.args, "Mean"), key=script.context.is_defined, reverse=True
    )
    if len(means) != 2 or means[0].args != means[1].args or not shapes.terms_of([means[0].body], "Mean"):
        raise Stuck
    (law, support), copies, x = children(means[0].args[0]), script.fresh("X"), script.fresh("h")
    drawn = {"H": support, "Q": law, "X": call("index", copies, ONE)}
    known, other = (opened(mean, drawn["X"]) for mean in means)

    def at_the_outcome(inner: Script) -> None:
        inner.use("outcome")
        congruence(inner)

    script.theorem("copies_exist", H=support, Q=law, n=ONE, G=ZERO, X=copies.name)
    script.theorem("mean_by_law", **drawn, f=Function((x.name,), opened(means[0], x)))
    script.have(defined(known))
    script.have(call("==", known, other), at_the_outcome)
    script.theorem("same_mean", U=known, V=other)
    script.theorem("law_by_mean", **drawn, f=Function((x.name,), opened(means[1], x)))
    script.finish_lightly()
