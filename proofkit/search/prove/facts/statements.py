"""A goal that is the conclusion of a rule, in other words. Its conditions are then worth real effort."""

from __future__ import annotations

from collections.abc import Iterator

from proofkit.language.operators import OPPOSITE
from proofkit.language.tree import Expr, call, conjuncts, op_of
from proofkit.search.prove import shapes, simplifying
from proofkit.search.prove.algebra import multiples
from proofkit.search.prove.facts import forms, instances, rounds, spellings
from proofkit.search.prove.facts.instances import Instance
from proofkit.search.prove.facts.patterns import oriented
from proofkit.search.prove.facts.rounds import Reach
from proofkit.search.prove.facts.scene import Scene
from proofkit.search.prove.script import Script, Stuck
from proofkit.trusted.instances import instance_of

_MAX_TRIED = 3
_MAX_NESTED = 8
_MAX_SUMMANDS = 8


def by_statement(script: Script) -> None:
    relation, unstated = script.goal.relation, script.ledger.unstated
    if script.times("statement") >= _MAX_NESTED or not script.first_time(("statement", relation)):
        raise Stuck
    if script.times("split") and relation in unstated:
        raise Stuck
    # Once a goal about numbers is split into cases, the methods for numbers serve it better.
    if not any(map(op_of, shapes.written_unknowns(relation))):
        unstated.add(relation)
    if not (found := concluding(script)[:_MAX_TRIED]):
        unstated.add(relation)
    if not any(
        script.attempt(_through, one, share=0.6 if later else 1)
        for one, later in zip(found, [*found[1:], None], strict=False)
    ):
        raise Stuck


def by_premise(script: Script) -> None:
    """The goal is a premise at some values. A large one is dear to match against the whole library."""
    found = concluding(script, Reach.PREMISES)[:1] if rounds.universals(script) else []
    if not found or not script.first_time(("premise", script.goal.relation)):
        raise Stuck
    _through(script, found[0])


def concluding(script: Script, reach: Reach = Reach.ALL) -> list[Instance]:
    """Those with the fewest conditions that are not yet facts come first, and then the closest fits."""
    scene, found = Scene(script), {}
    goals, is_order = dict(_cores(scene)), op_of(scene.core) in ("<", "<=", ">", ">=")
    for rule in rounds.rules_for(script, reach):
        if is_order and op_of(rule.then) == "==" and not (rule.has_terms or rule.cited):
            continue  # an equation between bare variables fits any two sides, in many ways
        # A conclusion without terms of its own would take what both sides share into its variables.
        cores = [core for core in goals if rule.has_terms or core == scene.core or core != scene.goal]
        for goal, one in ((core, one) for core in cores for one in instances.concluding(scene, rule, core)):
            # A value that is larger than the goal was solved for, and not found there.
            sizes = [*map(shapes.size, one.values.values())]
            if (missing := _missing(scene, one)) and max(sizes) > shapes.size(scene.core):
                continue
            # Any goal fits a conclusion that has no terms of its own, so the premises must be there.
            if not missing or (goals[goal] and rule.has_terms and not (rule.descends or rule.bounded)):
                found[one.tag] = (missing, sum(sizes)), one
    return [one for _, one in sorted(found.values(), key=lambda pair: pair[0])]


def _cores(scene: Scene) -> Iterator[tuple[Expr, bool]]:
    """The goal, less what both sides share, and less one summand that can only help; and if it may hold."""
    yield from _parts(scene, scene.goal, scene.core)
    # A statement about random variables holds at the outcome too.
    if (core := scene.script.about_laws(scene.core)) != scene.core:
        yield from _parts(scene, scene.script.about_laws(scene.goal), core)


def _parts(scene: Scene, goal: Expr, core: Expr) -> Iterator[tuple[Expr, bool]]:
    yield from ((goal, True), (core, True))
    if op_of(core) in ("<", "<=", ">", ">="):
        op, low, high = oriented(core)
        for part in (parts := forms.summands(high)):
            if 1 < len(parts) <= _MAX_SUMMANDS and scene.sign(part) > 0:
                yield call(op, low, scene.forms.less(high, part)), True
            elif len(parts) == 1 and scene.sign(part) > 0 and op_of(low) != "":
                yield call(op, low, forms.total([])), False


def _missing(scene: Scene, instance: Instance) -> int:
    links = (
        link for premise in instance.rule.given for link in conjuncts(instance_of(premise, instance.values))
    )
    return sum(not instances.is_fact(scene, link) for link in links)


def _through(script: Script, instance: Instance) -> None:
    instance.use(script, essential=instance.rule.cited)
    if script.context.states(script.goal.relation) or op_of(script.goal.relation) not in OPPOSITE:
        script.close("evident")
        return
    script.deriving(spellings.add_facts, 0)
    script.normal(script.difference)  # what this needs is shown once, and not in each attempt
    if not script.attempt(multiples.by_slack, share=0.6):
        simplifying.from_facts_alone(script)
