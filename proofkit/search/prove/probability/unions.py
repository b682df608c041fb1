"""A chance from those of other events, which the premises bound or give.

With `Prob(B) <= d` and `Prob(C) >= 1 - e`, the goal `Prob(A) >= 1 - d - e` is left as one about events alone:
`Prob(A) >= Prob(C) - Prob(B)`, which holds if it does at each outcome.
"""

from __future__ import annotations

from proofkit.language.operators import OPPOSITE
from proofkit.language.tree import ONE, Expr, call, minus, op_of
from proofkit.search.prove import shapes, simplifying
from proofkit.search.prove.facts import forms
from proofkit.search.prove.facts.patterns import oriented
from proofkit.search.prove.probability import events
from proofkit.search.prove.script import Script, Stuck

_MAX_EVENTS = 5


def by_premises(script: Script) -> None:
    op, low, high = oriented(script.goal.relation)
    chances = shapes.terms_of([low, high], "Prob")
    if len(chances) != 1 or chances[0] not in (low, high) or not script.first_time("unions"):
        raise Stuck
    (chance,), values = chances, dict[Expr, Expr]()
    unlikely: list[Expr] = []
    for fact in script.context.facts:
        if op_of(fact) in OPPOSITE and not shapes.only_defines(fact):
            (sign, *sides), stated = oriented(fact), fact not in script.generations
            for place, (own, other) in enumerate((sides, sides[::-1])):
                if op_of(own) == "Prob" and own != chance and not shapes.terms_of([other], "Prob"):
                    values |= {other: own} if sign == "==" else {}
                    unlikely += [minus(ONE, own) if place else own] * ("<" in sign and stated)
    if op == "==":
        lemma = call(op, *(side if side == chance else shapes.replaced(side, values) for side in (low, high)))
        if len(shapes.terms_of([lemma], "Prob")) < 2:
            raise Stuck
    elif 0 < len(unlikely) <= _MAX_EVENTS:
        lemma = call("<=", chance if chance == low else minus(ONE, chance), forms.total(unlikely))
    else:
        raise Stuck
    script.have(lemma, events.by_indicators)
    script.tried |= {"equations"}
    simplifying.from_facts_alone(script)
