"""Showing what an expression needs in order to have a normal form."""

from __future__ import annotations

from functools import partial

from proofkit.language.tree import INFINITY, Bind, Call, Expr, call, num, op_of
from proofkit.search.prove import shapes
from proofkit.search.prove.calculus import integrals, limits
from proofkit.search.prove.facts import rounds
from proofkit.search.prove.facts.forms import Forms
from proofkit.search.prove.facts.rounds import Reach
from proofkit.search.prove.probability import gaussians, integrability
from proofkit.search.prove.script import Script, Split, Stuck, Tactic
from proofkit.search.prove.sums import finite, series
from proofkit.trusted.algebra.needs import Needs


def provide(script: Script, need: Needs) -> None:
    condition, cause = need.condition, need.cause
    if not (isinstance(condition, Call) and shapes.only_defines(condition)):
        script.have(condition)
        return
    term = condition.args[0]
    if not script.in_scope(term):
        raise Stuck
    ways: list[Tactic] = [partial(_by_method, term=term, cause=cause), partial(_by_facts, term=term)]
    # A bound for a mean is a guess, and guesses cost more than matches.
    for way in reversed(ways) if op_of(term) == "Expect" else ways:
        if script.attempt(way, share=0.9, splits=True):
            return
    script.have(condition, _never, essential=True)  # so that it is what is left to prove


def _never(script: Script) -> None:
    raise Stuck


def _by_facts(script: Script, term: Expr) -> None:
    """A general statement that speaks of the term says that it is defined."""
    if not script.first_time(("defined", term)):
        raise Stuck
    for tier, reach in ((0, Reach.PREMISES), (0, Reach.ALL), (1, Reach.PREMISES)):
        rounds.add_instances(script, tier, reach, about=term)
        if script.context.is_defined(term) or Forms(script.context).normal(term) is not None:
            return
    raise Stuck


def _by_method(script: Script, term: Expr, cause: Needs | None) -> None:
    match term:
        case Bind("Sum" | "Product" as op, _, _, (_, high)) if high != INFINITY:
            script.theorem(f"{op.lower()}_defined", **finite.parts(script, term))
        case Call("pow" | "binomial", (base, exponent)) if cause is not None:
            if not script.attempt(provide, cause, share=0.3):
                script.decide(call(">", base, num(0)))
                raise Split(call(">=", exponent, num(0)))
        case _ if cause is not None and script.in_scope(cause.condition):
            provide(script, cause)
        case Bind("Sum"):
            if not script.attempt(series.evaluate, term, share=0.8, splits=True):
                series.enclose(script, term)
        case Bind("Integral"):
            ways = (integrals.respell, integrals.evaluate)
            if not any(script.attempt(way, term, share=0.8, splits=True) for way in ways):
                integrals.enclose(script, term)
        case Bind("Limit"):
            limits.evaluate(script, term)
        case Bind("Normal"):
            gaussians.evaluate(script, term)
        case Call("Expect", (body,)):
            integrability.dominate(script, body)
        case _:
            raise Stuck
