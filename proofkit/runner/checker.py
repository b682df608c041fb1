"""Settles obligations on an executor, and holds each answer to the rules on premises."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import lru_cache

from proofkit.language import Claim, InputError, to_text
from proofkit.model.advice import NO_ADVICE, Advice
from proofkit.model.ancestors import some_of
from proofkit.model.document import ASSUMED_KINDS
from proofkit.model.links import Link
from proofkit.model.paths import without_paths
from proofkit.model.results import ClaimResult
from proofkit.model.standing import Standing
from proofkit.model.verdict import Verdict
from proofkit.runner import tasks
from proofkit.runner.advice import advice_for
from proofkit.runner.executor import Executor
from proofkit.runner.stored import Stored
from proofkit.trusted.examples import Examples
from proofkit.trusted.premises import Argument, Obligation
from proofkit.workers.processes import TaskEnd, require_timeout

DEFAULT_SECONDS = 5.0
BACKSTOP_SECONDS = 60.0  # by default the budget alone should end a search, even on a busy machine
GRACE_SECONDS = 0.5  # lets a search that has just spent its budget report, and keep its worker
MOST_CITATIONS_TRIED = 32
MANY_INHERITED = 12  # premises, from which on a step is first tried without them

Pending = Callable[[], ClaimResult]
examples_of = lru_cache(maxsize=4)(Examples)


class Checker:
    """`start` hands the work out and returns at once; calling what it returns waits for the result."""

    def __init__(self, executor: Executor, seed: int = 0, timeout: float | None = None) -> None:
        if timeout is not None:
            require_timeout(timeout)
        if not isinstance(seed, int) or seed < 0:
            raise InputError(f"a seed is a whole number from 0 up, not {seed!r}")
        self.executor, self.seed, self.timeout = executor, seed, timeout
        self.seconds = timeout or DEFAULT_SECONDS
        self._started: dict[tuple[Claim, float, Advice, tuple[int, ...]], Future[TaskEnd]] = {}
        self.stored = Stored()
        self._contradictory: dict[Claim, bool] = {}

    def start(
        self, argument: Argument, obligation: Obligation, seconds: float | None = None, clearly: bool = False
    ) -> Pending:
        """With `clearly`, a counterexample is meant for a reader, and so should be no tie."""
        seconds = seconds or self.seconds
        stored, example = self.stored.result(obligation), examples_of(argument).covering(obligation)
        if stored and not _has_its_model(stored, example):
            stored = None
        advice = replace(advice_for(argument, obligation), example=example or "")
        own = () if example or advice.outline else _own_citations(argument, obligation)
        main = (lambda: stored) if stored else self._search(obligation.claim, seconds, advice, clearly, own)
        # The earlier run has already looked for a contradiction among these premises.
        known = (
            stored and stored.verdict is Verdict.CERTIFIED and self.stored.is_unchanged(obligation.premises)
        )
        groups = () if known or example else obligation.aside
        aside = [(claim, self._search(claim, seconds)) for claim in groups]
        cited = obligation.premises if obligation.claim.facts else ()
        closed = () if known else _closed(argument, cited) + _cited(argument, obligation, example)
        assumed = [(used, self._search(claim, seconds / 5)) for used, claim in closed]

        def finish() -> ClaimResult:
            result = main()
            for used, pending in assumed:
                if result.verdict.holds and (found := pending()).verdict is Verdict.REFUTED:
                    result = _undecided(result, f"no point meets the premises: {used} is {found.evidence}")
            if result.verdict is Verdict.REFUTED and example and obligation.aside:
                aside.extend((claim, self._search(claim, seconds)) for claim in obligation.aside)
            for claim, pending in aside:
                result = self._with_aside(result, obligation, claim, pending())
            if result.verdict is Verdict.REFUTED and obligation.blockers:
                reason = (
                    f"but {some_of(obligation.blockers)} may exclude that point, not being wholly a "
                    "claim: state it as one, or say which variables it `constrains`"
                )
                result = _undecided(result, f"{_failure(result)}; {reason}")
            if result.verdict is Verdict.CERTIFIED:
                result = replace(result, needs=obligation.needs(result.certificate.get("from")))
            return obligation.described(result)

        return finish

    def false_assumptions(self, argument: Argument, nodes: Sequence[str]) -> set[str]:
        """Those of these nodes that assume a claim which has no shared variable, and is refuted."""
        started = [(used, self._search(claim, self.seconds / 5)) for used, claim in _closed(argument, nodes)]
        return {used for used, pending in started if pending().verdict is Verdict.REFUTED}

    def with_model(
        self, argument: Argument, obligation: Obligation, result: ClaimResult, standing: Standing
    ) -> ClaimResult:
        """An example stands for a point only once all that it relies on is certified."""
        if result.verdict is not Verdict.CERTIFIED or "example" not in result.certificate:
            return result
        if not (doubtful := standing.unproved(examples_of(argument).relied_on(obligation))):
            return result
        reason = f"it follows from its premises, but they may contradict each other until {some_of(doubtful)}"
        return _undecided(replace(result, needs=()), f"{reason} can be certified")

    def with_missing_citation(
        self, argument: Argument, obligation: Obligation, result: ClaimResult
    ) -> ClaimResult:
        """If an assumption that the step does not cite would repair it, say so and do not call it false."""
        if result.verdict not in (Verdict.REFUTED, Verdict.UNDECIDED) or not obligation.shared:
            return result
        replayed = result.verdict is Verdict.REFUTED and self.stored.result(obligation)
        if replayed and self.stored.is_unchanged((*argument.assumptions, *obligation.premises)):
            return result  # the earlier run has tried them
        if examples_of(argument).covering(obligation):  # no point could be found with more premises either
            return result
        cited = set(obligation.premises)
        uncited = [used for used in argument.assumptions if used not in cited]

        def adding(extra: Sequence[str]) -> Obligation:
            return argument.obligation(obligation.node, obligation.link, [*obligation.premises, *extra])

        reach = adding(uncited).shared
        related = [used for used in uncited if any(p.names & reach for p in argument.exports[used])]
        if not related or (together := self.start(argument, adding(related))()).verdict is Verdict.REFUTED:
            return result
        near = [used for used in related if any(p.names & obligation.shared for p in argument.exports[used])]
        singles = [(used, self.start(argument, adding([used]))) for used in near[:MOST_CITATIONS_TRIED]]
        missing = next(([used] for used, pending in singles if pending().verdict.holds), None)
        if missing is None and together.verdict.holds:
            missing = related
            for used in related[:MOST_CITATIONS_TRIED]:
                fewer = [other for other in missing if other != used]
                missing = fewer if self.start(argument, adding(fewer))().verdict.holds else missing
        if not missing:
            return result
        reason = f"it does not follow as cited, but holds with {some_of(missing)}: add that to `uses`"
        return replace(_undecided(result, reason), missing=missing)

    def limit(self, seconds: float) -> float:
        """When the clock stops a search that has this budget."""
        return max(BACKSTOP_SECONDS, 4 * seconds) if self.timeout is None else seconds + GRACE_SECONDS

    def _search(
        self,
        claim: Claim,
        seconds: float,
        advice: Advice = NO_ADVICE,
        clearly: bool = False,
        cited: tuple[int, ...] = (),
    ) -> Pending:
        limit = self.limit(seconds)
        if (key := (claim, seconds, advice, cited)) not in self._started:
            future = self.executor.submit(
                tasks.settle_claim, claim, seconds, self.seed, advice, clearly, cited, limit=limit, pure=True
            )
            self._started[key] = future
        future = self._started[key]
        return lambda: _best_so_far(future.result(), limit)

    def _with_aside(
        self, result: ClaimResult, obligation: Obligation, premises: Claim, found: ClaimResult
    ) -> ClaimResult:
        """Take in a group of premises that has no variable in common with the claim."""
        met = found.verdict is Verdict.REFUTED
        group = "; ".join(map(to_text, premises.given)) if not met else ""
        if result.verdict is Verdict.REFUTED and obligation.shared:
            if not met:
                return _undecided(
                    result, f"{_failure(result)}; but no point was found that also meets {group}"
                )
            points = [*result.certificate.get("aside", ()), found.certificate["counterexample"]]
            witness = {**result.witness, **found.witness}
            return replace(result, witness=witness, certificate={**result.certificate, "aside": points})
        if met or not result.verdict.holds:
            return result
        if premises not in self._contradictory:
            future = self.executor.submit(
                tasks.contradict, premises, self.seconds, limit=BACKSTOP_SECONDS, pure=True
            )
            self._contradictory[premises] = bool(future.result().value)
        if self._contradictory[premises]:
            return _undecided(result, f"no point meets the premises {group}, so anything would follow")
        remark = f"it does not need the premises {group}, for which no point was found"
        return replace(result, evidence=f"{result.evidence}; {remark}")


def _own_citations(argument: Argument, obligation: Obligation) -> tuple[int, ...]:
    """The positions of the premises that the step does not merely inherit. Empty if it inherits few."""
    direct = {"", *argument.nodes[obligation.node].uses}
    own = tuple(position for position, node in enumerate(obligation.sources) if node in direct)
    return own if len(obligation.sources) - len(own) >= MANY_INHERITED else ()


def _has_its_model(stored: ClaimResult, example: str | None) -> bool:
    """A stored proof that names an example in place of a point holds only while that example covers it."""
    return "example" not in stored.certificate or bool(example and stored.certificate["example"] == example)


def _closed(argument: Argument, nodes: Sequence[str]) -> list[tuple[str, Claim]]:
    """The assumptions of these nodes that have no shared variable. If one is false, no point meets it."""
    return [
        (used, alone.claim)
        for used in nodes
        if argument.nodes[used].kind in ASSUMED_KINDS
        for link in argument.links[used].claims
        if isinstance(link, Link) and not (alone := argument.obligation(used, link.bare, ())).shared
    ]


def _cited(argument: Argument, obligation: Obligation, example: str | None) -> list[tuple[str, Claim]]:
    """Beside an example, an axiom on defined variables is taken as a theorem, so it must not fail either."""
    axioms = (used for used in obligation.premises if example and argument.nodes[used].kind == "axiom")
    return [
        (used, under_premises.claim)
        for used in axioms
        for link in argument.links[used].claims
        if isinstance(link, Link) and (under_premises := argument.obligation(used, link)).shared
    ]


def _best_so_far(outcome: TaskEnd, limit: float) -> ClaimResult:
    if outcome.crash:
        return ClaimResult("", Verdict.ERROR, f"the check crashed: {without_paths(outcome.crash)}")
    result: ClaimResult = outcome.value or ClaimResult("", Verdict.UNDECIDED)
    if outcome.timed_out:
        return replace(
            result, evidence=f"{result.evidence}; stopped at the time limit of {limit:g} s".removeprefix("; ")
        )
    return result


def _failure(result: ClaimResult) -> str:
    """The evidence of a counterexample, without calling the claim false."""
    return result.evidence.replace("false", "it fails", 1)


def _undecided(result: ClaimResult, reason: str) -> ClaimResult:
    return replace(result, verdict=Verdict.UNDECIDED, evidence=reason, certificate=None, axioms=(), lemmas=())
