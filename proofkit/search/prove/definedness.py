"""Showing what an expression needs in order to have a normal form."""

from __future__ import annotations

from functools import partial
from typing import cast

from proofkit.language.sorts import NUMBER, Array
from proofkit.language.tree import (
    INFINITY,
    ONE,
    Bind,
    Call,
    Expr,
    call,
    children,
    num,
    op_of,
    walk,
)
from proofkit.search.prove import estimates, extremes, shapes, unfolding
from proofkit.search.prove.calculus import end_values, integrals, integrands, slopes, squeezing
from proofkit.search.prove.facts import forms, instances, rounds, rules
from proofkit.search.prove.facts.forms import Forms
from proofkit.search.prove.facts.rounds import Reach
from proofkit.search.prove.facts.scene import Scene
from proofkit.search.prove.probability import drawing, gaussians, integrability
from proofkit.search.prove.script import Script, Split, Stuck, Tactic
from proofkit.search.prove.sums import finite, primitives, series, series_algebra
from proofkit.trusted.algebra.choices import holds
from proofkit.trusted.algebra.needs import Needs
from proofkit.trusted.instances import instance_of

_AVERAGES = ("Expect", "Mean", "Sup", "Inf")
_BOUNDS = ("dominated", "mean_dominated")
_MAX_CHAINED = 5
_MAX_WAYS = 3  # of fitting one lemma


def provide(script: Script, need: Needs) -> None:
    condition, cause = need.condition, need.cause
    if not script.in_scope(condition):
        raise Stuck
    if not (isinstance(condition, Call) and shapes.only_defines(condition)):
        script.have(condition)
        return
    term = condition.args[0]
    if script.first_time("terms of premises"):
        script.attempt(_by_sums_in_premises, share=0.3)
    postponed: list[instances.Instance] = []
    method, parts = partial(_by_method, term=term, cause=cause), partial(integrability.by_parts, term=term)
    facts, dearer = (partial(way, term=term, postponed=postponed) for way in (_by_facts, _by_postponed))
    ways: list[tuple[Tactic, float]] = [(method, 0.9), (facts, 0.9), (dearer, 0.9), (parts, 0.9)]
    if op_of(term) in ("Sum", "Product") and INFINITY not in children(term):
        del ways[2:]
    elif extremes.is_finite(term):
        ways = [(partial(_by_lemma, term=term), 0.6), *ways]
    elif op_of(term) in _AVERAGES:  # a bound is a guess, and guesses cost more than matches
        lemma = partial(_by_lemma, term=term)
        # What the premises say of its parts serves every way.
        if script.first_time(("premises", term)):
            rounds.add_instances(script, 0, Reach.PREMISES, postponed, about=term)
        events = (children(fact)[0] for fact in script.context.facts if op_of(fact) == "surely")
        equated = any(op_of(event) == "==" and children(term)[0] == children(event)[0] for event in events)
        if equated:
            ways = [(facts, 0.5), (lemma, 0.6), (parts, 0.6), (dearer, 0.6), (method, 0.9)]
        elif cause is not None and script.in_scope(cause.condition):
            ways = [(facts, 0.5), (method, 0.8), (dearer, 0.5), (parts, 0.6), (lemma, 0.9)]
        else:
            ways = [
                (facts, 0.5),
                (partial(lemma, at_once=True), 0.3),
                (parts, 0.6),
                (dearer, 0.6),
                (lemma, 0.6),
                (method, 0.9),
            ]
    ways[:0] = [(partial(way, term=term), 0.6) for way in (_by_summands, integrability.by_multiple)]
    # The terms of a sum are better shown defined as they are, since other sums may share them.
    ways.insert(len(ways) if op_of(term) == "Sum" else 0, (partial(unfolding.define, term=term), 0.6))
    if any(script.attempt(way, share=share, splits=True) for way, share in ways):
        return
    script.have(condition, _never, essential=True)  # so that it is what is left to prove


def _never(script: Script) -> None:
    raise Stuck


def _by_sums_in_premises(script: Script) -> None:
    """A premise says of each mean in its sums that it exists."""
    stated = (script.context.facts.get(fact) for fact in script.premises)
    for total in finite.occurring(*filter(None, stated)):
        if op_of(total.body) == "Expect":
            means = finite.parts(script, Bind("Sum", total.names, children(total.body)[0], total.args))
            script.offer("means_defined", U=means.pop("f"), **means, v=total)


def _by_summands(script: Script, term: Expr) -> None:
    """For the mean of a sum, or of multiples of sums beside other terms, as it is written."""
    parts = forms.summands(children(term)[0]) if op_of(term) == "Expect" else []
    random = ([*filter(script.context.is_random, forms.factors(part))] for part in parts)
    sums = [one for one, *others in filter(None, random) if not others and op_of(one) == "Sum"]
    sums = [one for one in sums if INFINITY not in children(one)]
    if not sums or not script.first_time(("summands", term)):
        raise Stuck
    for total in shapes.binders_of(sums, "Sum"):
        if (sort := cast(Array, script.context.typed(total).sort)) == NUMBER:
            script.theorem("mean_of_sum", **finite.parts(script, total))
        else:
            script.theorem(
                "mean_of_sum_of_arrays", **finite.parts(script, total), m=sort.rows, n=sort.columns
            )
    if not _is_defined(script, term):
        raise Stuck


def _by_facts(script: Script, term: Expr, postponed: list[instances.Instance]) -> None:
    """A general statement that speaks of the term says that it is defined."""
    if not script.first_time(("defined", term)):
        raise Stuck
    for tier, reach in ((0, Reach.PREMISES), (0, Reach.ALL), (1, Reach.PREMISES)):
        rounds.add_instances(script, tier, reach, postponed, about=term)
        if _is_defined(script, term) or series.respell(script, term):
            return
    raise Stuck


def _by_postponed(script: Script, term: Expr, postponed: list[instances.Instance]) -> None:
    """The same, by one whose conditions take some effort."""
    script.tried |= {("defined", term)}
    for instance in (one for one in postponed if one.rule.triggers and not one.rule.cited):
        if script.attempt(instance.use, share=0.8) and _is_defined(script, term):
            return
    raise Stuck


def _is_defined(script: Script, term: Expr) -> bool:
    return script.context.is_defined(term) or Forms(script.context).normal(term) is not None


def _by_lemma(script: Script, term: Expr, at_once: bool = False) -> None:
    """One that says just that such a term is defined. Its conditions are about smaller terms, or evident."""
    if script.times("defining") >= _MAX_CHAINED or not script.first_time(("defining", term)):
        raise Stuck
    scene = Scene(script, term)
    for rule in rules.of_library(set(map(op_of, walk(term))), script.context.lemmas):
        # One that asks for a bound has a method of its own, which chooses the bound.
        if (
            shapes.only_defines(rule.then)
            and op_of(children(rule.then)[0]) == op_of(term)
            and rule.source not in _BOUNDS
        ):
            for instance in filter(_is_simpler, instances.defining(scene, rule, term)[:_MAX_WAYS]):
                if script.attempt(_through, instance, term, at_once, share=0.4):
                    return
    raise Stuck


def _is_simpler(instance: instances.Instance) -> bool:
    """An inner product fits a lemma on matrices too, which would ask the same again of a row."""
    return not any(
        op_of(value) == "transpose" and instance.values.get("?m") == ONE for value in instance.values.values()
    )


def _through(script: Script, instance: instances.Instance, term: Expr, at_once: bool) -> None:
    """It may ask for a higher moment of the very same body once, unless that is a fact."""
    premises = [instance_of(premise, instance.values) for premise in instance.rule.given]
    missing = [one for one in premises if shapes.only_defines(one) and not holds(script.context, one)]
    higher = op_of(term) == "Expect" and any(children(term)[0] in walk(premise) for premise in missing)
    plain = op_of(children(term)[0]) in ("", "index", "grad", "matmul")
    plain &= not any(op_of(node) == "Abs" for premise in missing for node in walk(premise))
    if at_once and not all(holds(script.context, premise) for premise in premises):
        raise Stuck
    if higher and not (plain and script.first_time("higher moment")):
        raise Stuck
    instance.use(script)


def _by_method(script: Script, term: Expr, cause: Needs | None) -> None:
    match term:
        case Bind("Sum" | "Product" as op, _, _, (_, high)) if high != INFINITY:
            script.theorem(f"{op.lower()}_defined", **finite.parts(script, term))
        case Call("pow" | "binomial", (base, exponent)) if cause is not None:
            if not script.attempt(provide, cause, share=0.3):
                script.decide(call(">", base, num(0)))
                raise Split(call(">=", exponent, num(0)))
        case Call("If", (condition, _, _)):
            rounds.choose(script, condition)
        case Bind("Lebesgue") if script.attempt(integrands.define, term, share=0.7):
            pass
        case Bind("Diff") if script.attempt(slopes.differentiate, term, share=0.7):
            pass
        case _ if cause is not None and script.in_scope(cause.condition):
            provide(script, cause)
        case Bind("Sum"):
            if not (
                script.attempt(series_algebra.define, term, share=0.5)
                or script.attempt(series.as_geometric, term, share=0.4)
                or script.attempt(series.dominate, term, share=0.6)
                or script.attempt(series.evaluate, term, share=0.8, splits=True)
                or script.attempt(series.enclose, term, share=0.7, splits=True)
            ):
                primitives.enclose(script, term)
        case Bind("Integral"):
            ways = (integrals.respell, integrals.along_a_line, integrals.evaluate)
            if not any(script.attempt(way, term, share=0.8, splits=True) for way in ways):
                integrals.enclose(script, term)
        case Bind("Limit"):
            if not script.attempt(squeezing.by_estimate, term, share=0.6, splits=True):
                end_values.evaluate(script, term)
        case Bind("Normal"):
            gaussians.evaluate(script, term)
        case Bind("Sup" | "Inf") if script.attempt(extremes.define, term, share=0.6):
            pass
        case Bind("Sup" | "Inf") if script.attempt(estimates.define, term, share=0.5):
            pass
        case Bind("Mean"):
            if not script.attempt(integrability.dominate, term, share=0.5):
                drawing.define(script, term)
        case Call("Expect") | Bind("Sup" | "Inf"):
            integrability.dominate(script, term)
        case _:
            raise Stuck
