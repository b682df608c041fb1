"""Looks for a few facts from which the checker certifies a step."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from proofkit.model.verdict import Verdict
from proofkit.reader.claims import shown
from proofkit.reader.dependence import written_out
from proofkit.reader.naming import LEVELS, Names
from proofkit.reader.terms import Term, atoms, key
from proofkit.review import sampling
from proofkit.review.attempts import AS_PRINTED, Attempt, Plan, has_structure, prepared
from proofkit.review.conditions import conditions_of
from proofkit.review.prover import Prover
from proofkit.review.routes import Route, connected, constraints, everything, routes, seems_true
from proofkit.review.setting import DECLARED, NONE, Setting

# Nominal seconds of search: for a step that holds at sample points, and for one that may not.
LIKELY, UNLIKELY = 0.3, 0.15
MAX_WASTED = 0.7  # on the searches for one step that end with no verdict
MAX_PROMISING = 3
MAX_DROPPED = 10


def is_certified(attempt: Attempt | None) -> bool:
    return bool(attempt and attempt.result and attempt.result.verdict is Verdict.CERTIFIED)


def is_refuted(attempt: Attempt | None) -> bool:
    return bool(attempt and attempt.result and attempt.result.verdict is Verdict.REFUTED)


class Search:
    def __init__(self, setting: Setting, prover: Prover, is_for_a_condition: bool = False) -> None:
        self.setting, self.prover, self._is_for_a_condition = setting, prover, is_for_a_condition
        self._wasted = 0.0
        self.tried: list[Route] = []
        self.promising: list[Route] = []  # those on which the step holds at sample points
        self.conditional: Attempt | None = None  # a proof from a fact whose condition was not shown
        self.residue = ""  # what the checker was left with, where it got anywhere

    def attempt(self, plan: Plan, seconds: float) -> Attempt:
        attempt = prepared(self.setting, plan)
        return attempt.with_result(self.prover.prove(attempt.statement, seconds))

    def proof(self) -> Attempt | None:
        setting = self.setting
        for route in routes(setting):
            self.tried.append(route)
            with setting.spans():
                seems = seems_true(setting, route.rest) or (
                    route.rest.name != "=="
                    and (conditions := constraints(setting, route))
                    and seems_true(setting, route.rest, conditions)
                )
            if seems and not any(
                set(earlier.moves) <= set(route.moves) and earlier.moves for earlier in self.promising
            ):
                self.promising.append(route)
                found = self.along(setting.relation, route)
                if found and (proof := self._with_conditions(self._leaner(found, route))):
                    return proof
                if len(self.promising) == MAX_PROMISING:
                    break
        found = None if self.conditional else self._from_everything()
        return found and self._with_conditions(found)

    def _with_conditions(self, found: Attempt) -> Attempt | None:
        """None unless all that its facts ask for holds here."""
        used = [move for move in found.plan.moves if move.premise.fact in found.facts]
        asked = conditions_of(self.setting, used)
        supports, unmet = [], asked.unmet
        for comparison in dict.fromkeys(asked.comparisons):
            search = Search(self.setting.about(comparison), self.prover, is_for_a_condition=True)
            if not (unmet or self._is_for_a_condition) and (support := search.proof()):
                supports.append(support)
            else:
                unmet.append(shown(comparison))
        found = replace(found, supports=supports, unmet=list(dict.fromkeys(unmet)), unread_statements=asked.in_words)
        self.conditional = self.conditional or (found if unmet else None)
        return None if unmet else found

    def along(self, relation: Term, route: Route) -> Attempt | None:
        """`route.rest` is what is left of this relation."""
        moves = (*route.moves, *constraints(self.setting, route))
        first, *finer = (Plan(relation, moves, level) for level in self._levels(route.rest))
        plainest = replace(first, unfolds_all=True)
        plans = (
            [(first, UNLIKELY), (replace(plainest, names_shared=True), UNLIKELY)]
            if first.level < AS_PRINTED
            else []
        )
        plans += [(plan, UNLIKELY if self.promising[1:] else LIKELY) for plan in (plainest, *finer)]
        plans += [(replace(plainest, moves=route.moves), UNLIKELY)] * (
            len(moves) > len(route.moves)
        )  # those may clash
        hopeless = set()
        for plan, seconds in plans:
            attempt = prepared(self.setting, plan)
            if (
                text := (attempt.statement.claim, *attempt.statement.given)
            ) not in hopeless and self._wasted < MAX_WASTED:
                attempt = attempt.with_result(self.prover.prove(attempt.statement, seconds))
                if is_certified(attempt):
                    return attempt
                if (left := attempt.settled.result.residue) and not (left.whole or attempt.written.stands_for or plan.moves):
                    self.residue = self.residue or left.claim * bool(re.search("[a-zA-Z]", left.claim))
                self._wasted += seconds * (not is_refuted(attempt))
                hopeless.update([text] * (is_refuted(attempt) or seconds == LIKELY))
        return None

    def _levels(self, rest: Term) -> list[int]:
        """The coarsest naming under which it still seems true, and the finest."""
        with self.setting.spans():
            lowered = written_out([rest], self.setting)
        named = [Names(lowered, ops).terms[0] for ops in LEVELS]
        true = [
            level
            for level, term in enumerate(named)
            if (not level or term != named[level - 1]) and sampling.holds(term)
        ]
        if true:
            return list(dict.fromkeys((true[0], true[-1])))
        return (
            [len(LEVELS) - 1, AS_PRINTED]
            if sampling.holds(lowered[0])
            else list(dict.fromkeys([0, (len(LEVELS) - 1) * has_structure(rest)]))
        )

    def _leaner(self, found: Attempt, route: Route) -> Attempt:
        """Without the constraints, the intervals and the provisos on signs, if it does not need them."""
        for changes in (
            [{"moves": route.moves, "spans": NONE}, {"moves": route.moves}],
            [{"spans": NONE}, {"spans": DECLARED}],
        ):
            for plan in (replace(found.plan, **change) for change in changes):
                attempt = prepared(self.setting, plan)
                if plan.spans > found.plan.spans or attempt.statement == found.statement:
                    continue
                if is_certified(leaner := attempt.with_result(self.prover.prove(attempt.statement, UNLIKELY))):
                    found = leaner
                    break
        return found

    def _from_everything(self) -> Attempt | None:
        for plan in self._last_plans():
            if is_certified(found := self.attempt(plan, UNLIKELY)):
                for move in plan.moves[::-1][:MAX_DROPPED]:
                    fewer = replace(
                        found.plan, moves=tuple(other for other in found.plan.moves if other is not move)
                    )
                    found = leaner if is_certified(leaner := self.attempt(fewer, UNLIKELY)) else found
                return self._leaner(found, Route(found.plan.moves, plan.relation))
        return None

    def _last_plans(self) -> Iterator[Plan]:
        """Sampling misses what needs several facts with room to spare, and what needs analysis."""
        relation = self.setting.relation
        start = Route((), relation)
        if sampling.is_inexact(relation):
            yield Plan(relation, tuple(constraints(self.setting, start)), len(LEVELS) - 1)
        moves = everything(self.setting, start)
        left, right = ({key(atom) for atom in atoms(side)} for side in relation.args)
        for chosen in dict.fromkeys(
            (connected(relation, [move for move in moves if not move.unfolds]), moves)
        ):
            untied = (left ^ right) - {key(atom) for move in chosen for atom in atoms(move.relation)}
            if chosen and len(untied) <= 1:
                yield Plan(
                    relation, (*chosen, *constraints(self.setting, Route(chosen, relation))), 0
                )
