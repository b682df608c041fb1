"""Looks for a few facts from which the checker certifies a step."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from proofkit.model.verdict import Verdict
from proofkit.reader.claims import shown
from proofkit.reader.naming import LEVELS
from proofkit.reader.terms import Term, atoms, key, stems, walk
from proofkit.review import sampling
from proofkit.review.attempts import AS_PRINTED, Attempt, Plan, is_too_tangled, prepared
from proofkit.review.conditions import conditions_of
from proofkit.review.plans import plans_along
from proofkit.review.prover import CachingProver
from proofkit.review.routes import Route, connected, constraints, everything, routes, seems_loose, seems_true
from proofkit.review.setting import ASSUMED, DECLARED, NONE, StepSetting

# Nominal seconds of search: for a step that holds at sample points, and for one that may not.
LIKELY, UNLIKELY = 0.2, 0.1
PATIENT = 1.0  # once for a step, if it comes near to failing at sample points and never does
GLANCE = 0.05  # for a claim that has much room to spare, or has been proved with more hypotheses
MAX_WASTED = 0.29  # on the searches for one step that end with no verdict
MAX_PROMISING = 3
MAX_DROPPED = 10


def is_certified(attempt: Attempt | None) -> bool:
    return bool(attempt and attempt.result and attempt.result.verdict is Verdict.CERTIFIED)


def is_refuted(attempt: Attempt | None) -> bool:
    return bool(attempt and attempt.result and attempt.result.verdict is Verdict.REFUTED)


def _bounds_a_known_sum(relation: Term) -> bool:
    """Whether it has a sum, and no symbol but the ends of its sums."""
    ends = sampling.wholes_in([relation])
    return bool(ends) and stems(relation) == ends


class RouteSearch:
    def __init__(self, setting: StepSetting, prover: CachingProver, is_for_a_condition: bool = False) -> None:
        self.setting, self.prover, self._is_for_a_condition = setting, prover, is_for_a_condition
        self._wasted = 0.0
        self.tried: list[Route] = []
        self.promising: list[Route] = []  # those on which the step holds at sample points
        self.is_plausible = False  # the checker found no fault with one of those
        self._is_false = False
        self._nearest: tuple[Attempt, Route] | None = None  # the claim that deserves a longer search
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
                seems = seems_true(setting, route.rest, (), route.lone) or (
                    route.rest.name != "=="
                    and (conditions := constraints(setting, route))
                    and seems_true(setting, route.rest, conditions, route.lone)
                )
            if seems and not any(
                set(earlier.moves) <= set(route.moves) and earlier.moves for earlier in self.promising
            ):
                self.promising.append(route)
                self._is_false = False
                found = self.along(setting.relation, route)
                self.is_plausible |= not self._is_false
                if found and (proof := self.with_conditions(self._leaner(found, route))):
                    return proof
                if len(self.promising) == MAX_PROMISING - (not self.promising[0].moves):
                    break
        if self._nearest and not (self.conditional or self._is_for_a_condition):
            attempt, route = self._nearest
            patient = attempt.with_result(self.prover.prove(attempt.statement, PATIENT))
            if is_certified(patient) and (proof := self.with_conditions(self._leaner(patient, route))):
                return proof
        found = None if self.conditional or self._wasted >= MAX_WASTED else self._from_everything()
        return found and self.with_conditions(found)

    def with_conditions(self, found: Attempt) -> Attempt | None:
        """None unless all that its facts ask for holds here."""
        used = [move for move in found.plan.moves if move.premise.fact in found.facts]
        asked = conditions_of(self.setting, used)
        supports, unmet = [], asked.unmet
        for comparison in dict.fromkeys(asked.comparisons):
            search = RouteSearch(self.setting.about(comparison), self.prover, is_for_a_condition=True)
            if not (unmet or self._is_for_a_condition) and (support := search.proof()):
                supports.append(support)
            else:
                unmet.append(shown(comparison))
        found = replace(
            found, supports=supports, unmet=list(dict.fromkeys(unmet)), unread_statements=asked.in_words
        )
        if unmet and found.plan.relation is self.setting.relation:
            self.conditional = self.conditional or found
        return None if unmet else found

    def along(self, relation: Term, route: Route) -> Attempt | None:
        """`route.rest` is what is left of this relation."""
        attempts: dict[tuple[str, ...], Attempt] = {}  # plans often come to the same claim
        for plan in plans_along(self.setting, relation, route):
            if not is_too_tangled(attempt := prepared(self.setting, plan)):
                attempts.setdefault((attempt.statement.claim, *attempt.statement.given), attempt)
        # The sample sums are short, so a bound that is sharp for long ones looks loose.
        is_loose = not _bounds_a_known_sum(relation) and seems_loose(self.setting, route.rest)
        has_events = any(part.op == "indicator" for part in walk(route.rest))
        for at, attempt in enumerate(attempts.values()):
            if at and self._wasted >= MAX_WASTED:
                break
            seconds = (GLANCE if has_events else UNLIKELY) if is_loose or self._wasted else LIKELY
            plan, result = attempt.plan, self.prover.prove(attempt.statement, seconds)
            if result.verdict is Verdict.CERTIFIED:
                return attempt.with_result(result)
            if result.verdict is not Verdict.REFUTED:
                self._wasted += LIKELY if is_loose else seconds
                if not (self._nearest or is_loose or (has_events and relation.name != "==")):
                    self._nearest = attempt, route
            elif plan.level >= self._finest(relation) and not plan.named:
                self._is_false = True
                break
            is_in_the_papers_terms = not (plan.moves or attempt.written.stands_for)
            if result.residue and not result.residue.whole and is_in_the_papers_terms:
                self.residue = self.residue or result.residue.claim * bool(
                    re.search("[a-zA-Z]", result.residue.claim)
                )
        return None

    def patiently_along(self, relation: Term, route: Route) -> Attempt | None:
        """The first claim that comes near to failing, and never does, also gets the longer search."""
        is_first = self._nearest is None
        found = self.along(relation, route)
        if found or not (is_first and self._nearest):
            return found
        attempt = self._nearest[0]
        patient = attempt.with_result(self.prover.prove(attempt.statement, PATIENT))
        return patient if is_certified(patient) else None

    def _finest(self, relation: Term) -> int:
        """From this level on, no name hides anything of it."""
        ops = {part.op for part in walk(relation) if part.op != "symbol"}
        has_calls = any(part.is_called for part in walk(relation))
        return next((at for at, named in enumerate(LEVELS) if not (has_calls or ops & {*named})), AS_PRINTED)

    def _leaner(self, found: Attempt, route: Route) -> Attempt:
        """Without the constraints, the intervals and the provisos on signs, if it does not need them."""
        for moves, choices in ((route.moves, (NONE, ASSUMED)), (None, (NONE, DECLARED))):
            kept = found.plan.moves if moves is None else moves
            for plan in [replace(found.plan, moves=kept, spans=spans) for spans in choices]:
                attempt = prepared(self.setting, plan)
                if plan.spans > found.plan.spans:
                    continue
                if attempt.statement == found.statement:
                    if plan.spans < found.plan.spans and found.result:
                        found = attempt.with_result(found.result)  # the intervals were hidden under names
                    continue
                if is_certified(leaner := attempt.with_result(self.prover.prove(attempt.statement, GLANCE))):
                    found = leaner
                    break
        return found

    def _from_everything(self) -> Attempt | None:
        for plan in self._last_plans():
            attempt = prepared(self.setting, plan)
            if not is_too_tangled(attempt) and is_certified(found := self.attempt(plan, UNLIKELY)):
                for move in plan.moves[::-1][:MAX_DROPPED]:
                    fewer = replace(
                        found.plan, moves=tuple(other for other in found.plan.moves if other is not move)
                    )
                    found = leaner if is_certified(leaner := self.attempt(fewer, GLANCE * 2)) else found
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
                yield Plan(relation, (*chosen, *constraints(self.setting, Route(chosen, relation))), 0)
