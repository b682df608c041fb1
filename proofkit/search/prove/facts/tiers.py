"""Closing a goal with instances of general statements, which are added tier by tier."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial

from proofkit.language.operators import OPPOSITE
from proofkit.language.outcomes import negation
from proofkit.language.tree import Bind, Expr, children, op_of
from proofkit.search.prove import shapes, simplifying
from proofkit.search.prove.facts import instances, rounds
from proofkit.search.prove.facts.instances import Instance
from proofkit.search.prove.facts.rounds import Reach
from proofkit.search.prove.facts.scene import Scene, operators
from proofkit.search.prove.script import Script, Stuck, Tactic
from proofkit.trusted.algebra.choices import holds
from proofkit.trusted.instances import instance_of

_MAX_ROUNDS, _LIGHT_ROUNDS = 12, 3
_MAX_NESTED_CONDITIONS = 2
_MAX_POSTPONED = 4
_MAX_CASES = 3


def is_settled(
    script: Script, tier: int, reach: Reach = Reach.ALL, postponed: list[Instance] | None = None
) -> bool:
    """Add instances up to some cost, round by round, until the goal is a sum of facts."""
    if script.times("condition") > _MAX_NESTED_CONDITIONS:
        return False
    for _ in range(_MAX_ROUNDS if script.thorough else _LIGHT_ROUNDS):
        if not rounds.add_instances(script, tier, reach, postponed):
            break
        if simplifying.is_settled(script):
            return True
    return False


def by_instances(
    script: Script, tiers: Iterable[int], fruitful: set[int], waiting: Sequence[Instance] = ()
) -> None:
    """After each tier that adds facts, try their products, and note it in `fruitful`."""
    postponed = list(waiting)
    for tier in tiers:
        count = len(script.context.facts)
        try:
            if is_settled(script, tier, postponed=postponed):
                return
        finally:
            fruitful.update([tier] * (len(script.context.facts) > count))
        if tier in fruitful and script.attempt(simplifying.by_products, share=0.4):
            return
    if not any(script.attempt(_backwards, one, share=0.6) for one in postponed[:_MAX_POSTPONED]):
        raise Stuck


def add_prompted(script: Script) -> bool:
    """A hypothesis in the very form that a lemma asks for is there to be used, whatever else that takes."""
    candidates = rounds.rules_for(script, Reach.ALL) if rounds.universals(script) else ()
    prompted = [rule for rule in candidates if rule.is_prompted_by_premise]
    found = [one for rule in prompted for one in instances.suggested(Scene(script), rule, 0)[:1]]
    return sum(script.first_time(one.tag) and script.attempt(one.use, share=0.5) for one in found) > 0


def add_values(script: Script, waiting: Sequence[Instance]) -> bool:
    """A lemma that works out the mean of a whole sum is worth real effort on its conditions."""
    means = [mean for mean in script.terms("Expect") if shapes.terms_of(mean.args, "Sum")]
    giving = [one for one in waiting if one.rule.triggers and one.rule.is_basic and not one.rule.cited]
    giving = [one for one in giving if "Sum" in operators(one.rule.then)]
    added = False
    for one in giving[:_MAX_POSTPONED] if means else ():
        lefts = (instance_of(children(link)[0], one.values) for link in one.rule.links)
        forms = filter(None, map(script.context.scalar_if_defined, lefts))
        fits = not set(means).isdisjoint(shapes.unknowns(*forms))
        added |= fits and script.first_time(("value", one.tag)) and script.attempt(one.use, share=0.6)
    return added


def add_last_alternatives(script: Script) -> bool:
    """Of an `or` whose other parts evidently fail."""
    added = False
    for fact in [fact for fact in script.context.facts if op_of(fact) == "or"]:
        fails = [op_of(part) in OPPOSITE and holds(script.context, negation(part)) for part in children(fact)]
        left = [part for part, failing in zip(children(fact), fails, strict=True) if not failing]
        if len(left) == 1 and left[0] not in script.context.facts:
            added |= script.attempt_easily(Script.have, left[0], partial(_split, fact=fact))
    return added


def _excludes_alternatives(script: Script) -> bool:
    """An alternative about plain numbers is how one writes a condition, and may take products to deny."""
    choices = (fact for fact in script.generations if op_of(fact) == "or" and fact in script.context.facts)
    parts = (part for choice in choices for part in children(choice) if op_of(part) in OPPOSITE)
    plain = [part for part in parts if shapes.is_polynomial(part)][:_MAX_POSTPONED]
    return sum(script.can_have(negation(part)) for part in plain) > 0


def _split(script: Script, fact: Expr) -> None:
    script.close("split", fact=fact)


def by_cases(script: Script, postponed: list[Instance]) -> None:
    """On the alternatives that a premise has given, or on what one is waiting for."""
    facts = script.context.facts
    if _excludes_alternatives(script) and add_last_alternatives(script) and simplifying.is_settled(script):
        return
    for fact in script.generations if script.times("split") < _MAX_CASES else ():
        open_choice = (
            op_of(fact) == "or" and fact in facts and not any(part in facts for part in children(fact))
        )
        if open_choice and script.first_time(("split", fact)):
            script.close("split", fact=fact)
            return
    for one in postponed:
        if (
            isinstance(one.rule.source, Bind)
            and len(one.rule.given) == 1
            and script.times("split") < _MAX_CASES
        ):
            question = instance_of(one.rule.given[0], one.values)
            plain = op_of(question) in OPPOSITE and not shapes.only_defines(question)
            if plain and script.first_time(("split", question)):
                script.forget("instance")
                script.close("cases", on=question)
                return
    raise Stuck


def finishing(script: Script, last: int, finish: Tactic) -> None:
    """With the instances of every tier up to this one."""
    if not any(is_settled(script, tier) for tier in range(last + 1)):
        finish(script)


def _backwards(script: Script, instance: Instance) -> None:
    """If an instance would settle the goal, its conditions are worth all the effort."""
    if instance.rule.exists:
        raise Stuck
    if not script.branch(script.goal.assuming(instance.conclusion)).attempt_easily(
        simplifying.from_facts_alone
    ):
        raise Stuck
    instance.use(script, essential=instance.rule.cited)
    simplifying.from_facts_alone(script)
