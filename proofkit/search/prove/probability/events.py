"""Probabilities against sums of probabilities, as indicators against sums of indicators at one outcome."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from proofkit.language.domains import Integers
from proofkit.language.outcomes import opposite
from proofkit.language.tree import (
    INFINITY,
    Bind,
    Expr,
    Var,
    call,
    children,
    conjuncts,
    free_names,
    minus,
    op_of,
    opened,
    walk,
    with_children,
)
from proofkit.search.prove import existence, shapes, simplifying
from proofkit.search.prove.facts import forms
from proofkit.search.prove.facts.patterns import oriented
from proofkit.search.prove.script import Script, Stuck
from proofkit.search.prove.sums import finite

_MEANS = ("Prob", "Expect")


def by_outcomes(script: Script) -> None:
    op, *sides = oriented(script.goal.relation)
    sums = [term for term in shapes.binders_of(sides, "Sum") if _has_mean(term)]
    mixed = (sums or "folded" in script.tried) and shapes.terms_of(sides, "Prob")
    if not mixed or op not in ("<=", "==") or not script.first_time("outcomes"):
        raise Stuck
    low, high = map(_random, sides)

    def pointwise(inner: Script) -> None:
        inner.theorem("expectation_congruent" if op == "==" else "expectation_monotone", U=low, V=high)
        inner.close("evident")

    script.have(call(op, call("Expect", low), call("Expect", high)), pointwise)
    for term in sums:
        script.theorem(
            "mean_of_sum", **finite.parts(script, Bind("Sum", term.names, _random(term.body), term.args))
        )
    script.tried |= {"equations"}
    simplifying.from_facts_alone(script)


def by_folding(script: Script) -> None:
    """Put probabilities for the numbers that hypotheses compare them with, as `1 - Prob(A)` for a delta."""
    relation, values = script.goal.relation, dict[Expr, Expr]()
    written = set(shapes.outside_binders(relation))
    for fact in script.stated():
        for mean, other in (fact.args, fact.args[::-1]):
            if op_of(mean) == "Prob" or (
                op_of(mean) == "Expect" and fact.op == "==" and isinstance(other, Var)
            ):
                values |= {term: value for term, value in _solved(other, mean) if term in written}
    folded = shapes.replaced(relation, values)
    new = set(shapes.terms_of([folded], "Prob")) - written
    if not (new and shapes.terms_of([folded], "Expect") and script.first_time("folded")):
        raise Stuck
    script.have(folded, by_outcomes)
    script.tried |= {"equations"}
    simplifying.from_facts_alone(script)


def _solved(side: Expr, mean: Expr) -> Iterator[tuple[Expr, Expr]]:
    """The side, or its one summand that is no number, with what it is if the side equals the mean."""
    parts = forms.summands(side)
    for part in [part for part in parts if free_names(part) and not _has_mean(part)][:1]:
        rest = minus(mean, forms.total([other for other in parts if other is not part]))
        yield (children(part)[0], call("neg", rest)) if op_of(part) == "neg" else (part, rest)


def _has_mean(expr: Expr) -> bool:
    return any(op_of(node) in _MEANS for node in walk(expr))


def _random(expr: Expr) -> Expr:
    """A term whose mean this one is."""
    parts, op = children(expr), op_of(expr)
    if op in _MEANS:
        return call("Indicator", *parts) if op == "Prob" else parts[0]
    single = [k for k, part in enumerate(parts) if _has_mean(part)]
    linear = (
        op in ("add", "neg") or (op == "mul" and len(single) == 1) or (op in ("div", "Sum") and single == [0])
    )
    if single and not (linear and INFINITY not in parts):
        raise Stuck
    return with_children(expr, map(_random, parts)) if single else expr


def by_cases(script: Script) -> None:
    """Decide the event below a sum of indicators whole. Its normal form would have a kink for each link."""
    op, low, high = oriented(script.goal.relation)
    sums = [one for one in shapes.binders_of([high], "Sum") if _events(one.body) and INFINITY not in one.args]
    if op != "<=" or not sums or len(events := _events(low)) != 1 or not script.first_time("events"):
        raise Stuck
    script.use("cases", partial(_outside, sums=sums), on=opposite(events[0]))
    existence.obtain_all(script)
    for term in sums:
        for point in _picked(script, term)[:1]:
            script.attempt(_single_term, term, point, share=0.8)
    script.finish()


def _events(expr: Expr) -> list[Expr]:
    return [term.args[0] for term in shapes.terms_of([expr], "Indicator")]


def _outside(script: Script, sums: list[Bind]) -> None:
    for term in sums:
        script.use("theorem", _by_indicators, name="sum_nonnegative", at=finite.parts(script, term))
    script.finish_lightly()


def _picked(script: Script, term: Bind) -> list[Expr]:
    """The indices that an equation in the summand names, and the latest variable with the sum's range."""
    k, domains = script.fresh("k", term), script.context.domains
    equations = (node for node in walk(opened(term, k)) if op_of(node) == "==" and k in children(node))
    named = [side for equation in equations for side in children(equation) if script.in_scope(side)]
    return named + [Var(name) for name in domains if domains[name] == Integers.between(*term.args)][-1:]


def _single_term(script: Script, term: Bind, point: Expr) -> None:
    for event in _events(opened(term, point)):
        for link in conjuncts(event):
            script.have(link)
    script.use(
        "theorem", _by_indicators, name="term_below_sum", at={**finite.parts(script, term), "i": point}
    )


def _by_indicators(script: Script) -> None:
    if op_of(script.goal.relation) == "All":
        script.use("fix", name=script.fresh("k").name)
        for event in _events(script.goal.relation):
            script.use("cases", Script.finish_lightly, on=opposite(event))
    script.finish()
