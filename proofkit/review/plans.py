"""The claims that a route could be put to the checker as, likeliest first. Trials in floats choose them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from proofkit.reader.dependence import Dependence, written_out
from proofkit.reader.naming import LEVELS, Names, shared_parts
from proofkit.reader.terms import Term, atoms, key, size, walk
from proofkit.review import sampling
from proofkit.review.attempts import AS_PRINTED, Plan, claim_and_hypotheses, has_structure
from proofkit.review.moves import Move
from proofkit.review.routes import Route, constraints, seems_true
from proofkit.review.setting import StepSetting

MAX_NAMES_TRIED = 12
SHORTEST_NAMED = 6  # nodes, of a term in constants alone
SMALL = 30  # nodes, of a step that is first tried as it is printed


def plans_along(setting: StepSetting, relation: Term, route: Route) -> list[Plan]:
    """`route.rest` is what is left of this relation."""
    offered = constraints(setting, route)
    with setting.spans():
        needed = _needed(setting, route.rest, offered)
        rest, *conditions = written_out([route.rest, *(move.relation for move in needed)], setting)
        first, *finer = (
            Plan(relation, (*route.moves, *needed), level) for level in _levels(rest, conditions)
        )
        plainest = replace(first, unfolds_all=True)
        general = _most_general(setting, plainest, route.rest, needed)
    plans = [first, general] if size(relation) <= SMALL else [general, first]
    return [*plans, plainest, *finer, replace(plainest, moves=(*route.moves, *offered))]


def _needed(setting: StepSetting, rest: Term, offered: Sequence[Move]) -> list[Move]:
    """Each constraint that it can do without would only slow the checker."""
    if not offered or seems_true(setting, rest):
        return []
    needed = list(offered)
    for move in offered[::-1]:
        fewer = [other for other in needed if other is not move]
        needed = fewer if fewer and seems_true(setting, rest, fewer) else needed
    return needed


def _holds_named(terms: Sequence[Term], level: int, named: frozenset[str] = frozenset()) -> bool:
    relation, *conditions = Names(terms, LEVELS[level], named).terms
    return sampling.holds(relation, conditions)


def _levels(rest: Term, conditions: Sequence[Term]) -> list[int]:
    """The coarsest naming under which it still seems true, and the finest."""
    named = [Names([rest], ops).terms[0] for ops in LEVELS]
    true = [
        level
        for level, term in enumerate(named)
        if (not level or term != named[level - 1]) and _holds_named([rest, *conditions], level)
    ]
    if true:
        return list(dict.fromkeys((true[0], true[-1])))
    if sampling.holds(rest, conditions):
        return [len(LEVELS) - 1, AS_PRINTED]
    return list(dict.fromkeys([0, (len(LEVELS) - 1) * has_structure(rest)]))


def _most_general(setting: StepSetting, plan: Plan, rest: Term, needed: Sequence[Move]) -> Plan:
    """With a name for each shared term whose inside does not seem to matter."""
    terms, _ = claim_and_hypotheses(plan)
    dependence = Dependence(terms, setting)
    trial = [dependence.write(term) for term in (rest, *(move.relation for move in needed))]
    named: frozenset[str] = frozenset()
    lowered = [dependence.write(term) for term in terms]
    # With a name for a whole side, the claim would show a reader nothing.
    sides = {key(side) for side in lowered[0].args}
    covered: set[Term] = set()
    tries = 0
    for part in (part for part in shared_parts(lowered) if key(part) not in sides):
        is_short = size(part) < SHORTEST_NAMED and all(map(setting.is_parameter, atoms(part)))
        if part not in covered and not is_short and tries < MAX_NAMES_TRIED:
            tries += 1
            if _holds_named(trial, plan.level, named | {key(part)}):
                named |= {key(part)}
                covered.update(walk(part))
    return replace(plan, named=named)
