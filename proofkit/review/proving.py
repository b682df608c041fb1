"""Looks for a few facts from which the checker certifies a step."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from proofkit.model.verdict import Verdict
from proofkit.reader.dependence import written_out
from proofkit.reader.naming import LEVELS, Names
from proofkit.reader.terms import Term, atoms, key
from proofkit.review import sampling
from proofkit.review.attempts import AS_PRINTED, Attempt, Plan, has_structure, prepared
from proofkit.review.prover import Prover
from proofkit.review.routes import Route, connected, constraints, everything, routes, seems_true
from proofkit.review.setting import Setting

# Nominal seconds of search: for a step that holds at sample points, and for one that may not.
LIKELY, UNLIKELY = 1.2, 0.4
MAX_WASTED = 3.0  # on the searches for one step that end with no verdict
MAX_PROMISING = 3
MAX_DROPPED = 10


def is_certified(attempt: Attempt | None) -> bool:
    return bool(attempt and attempt.result and attempt.result.verdict is Verdict.CERTIFIED)


def is_refuted(attempt: Attempt | None) -> bool:
    return bool(attempt and attempt.result and attempt.result.verdict is Verdict.REFUTED)


class Search:
    def __init__(self, setting: Setting, prover: Prover) -> None:
        self.setting, self.prover = setting, prover
        self._wasted = 0.0
        self.tried: list[Route] = []
        self.promising: list[Route] = []  # those on which the step holds at sample points

    def attempt(self, plan: Plan, seconds: float) -> Attempt:
        attempt = prepared(self.setting, plan)
        return attempt.with_result(self.prover.settle(attempt.statement, seconds))

    def proof(self) -> Attempt | None:
        setting = self.setting
        for route in routes(setting):
            self.tried.append(route)
            with setting.signs(True):
                seems = seems_true(setting, route.rest) or (
                    route.rest.name != "=="
                    and (conditions := constraints(setting, route))
                    and seems_true(setting, route.rest, conditions)
                )
            if seems and not any(
                set(earlier.moves) <= set(route.moves) and earlier.moves for earlier in self.promising
            ):
                self.promising.append(route)
                if found := self.along(setting.relation, route):
                    return self._leaner(found, route)
                if len(self.promising) == MAX_PROMISING:
                    break
        return self._from_everything()

    def along(self, relation: Term, route: Route) -> Attempt | None:
        """`route.rest` is what is left of this relation."""
        moves = (*route.moves, *constraints(self.setting, route))
        first, *finer = (Plan(relation, moves, level, signs=True) for level in self._levels(route.rest))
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
                attempt = attempt.with_result(self.prover.settle(attempt.statement, seconds))
                if is_certified(attempt):
                    return attempt
                self._wasted += seconds * (not is_refuted(attempt))
                hopeless.update([text] * (is_refuted(attempt) or seconds == LIKELY))
        return None

    def _levels(self, rest: Term) -> list[int]:
        """The coarsest naming under which it still seems true, and the finest."""
        with self.setting.signs(True):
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
        """Without the constraints and the provisos on signs, if it does not need them."""
        for change in ({"moves": route.moves}, {"signs": False}):
            plan = replace(found.plan, **change)
            if prepared(self.setting, plan).statement != found.statement and is_certified(
                leaner := self.attempt(plan, UNLIKELY)
            ):
                found = leaner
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
            yield Plan(relation, tuple(constraints(self.setting, start)), len(LEVELS) - 1, signs=True)
        moves = everything(self.setting, start)
        left, right = ({key(atom) for atom in atoms(side)} for side in relation.args)
        for chosen in dict.fromkeys(
            (connected(relation, [move for move in moves if not move.unfolds]), moves)
        ):
            untied = (left ^ right) - {key(atom) for move in chosen for atom in atoms(move.relation)}
            if chosen and len(untied) <= 1:
                yield Plan(
                    relation, (*chosen, *constraints(self.setting, Route(chosen, relation))), 0, signs=True
                )
