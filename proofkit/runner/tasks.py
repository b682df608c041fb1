"""What workers run. The searches are imported there, never in the process that hands out the work."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from importlib import import_module

from proofkit.language import Claim, Domain
from proofkit.model.advice import Advice
from proofkit.model.checks import Check
from proofkit.model.results import ClaimResult, CommonPoint
from proofkit.model.verdict import Verdict
from proofkit.trusted.premises import Premise
from proofkit.workers.worker import keeps_its_terms


def load_checker() -> None:
    import_module("proofkit.search.findings")


def settle_claim(
    claim: Claim, seconds: float, seed: int, advice: Advice, clearly: bool = False, cited: Sequence[int] = ()
) -> Iterator[ClaimResult]:
    """A proof is first sought from the premises at the positions `cited`, if there are any."""
    from proofkit.search.settle import settle

    if cited:
        from proofkit.runner.shortcut import certified_from

        if found := certified_from(claim, cited, seconds, seed, advice):
            yield found
            return
    for result in settle(claim, seconds, seed, advice):
        yield result
        if clearly and result.verdict is Verdict.REFUTED:
            from proofkit.runner.widening import widened

            yield widened(claim, result, seconds, seed)


def find_common_point(
    variables: Mapping[str, Domain],
    stated: Mapping[str, Sequence[Premise]],
    assumed: Sequence[str],
    seconds: float,
    seed: int,
) -> CommonPoint | None:
    from proofkit.search.common_point import common_point

    return common_point(variables, stated, assumed, seconds, seed)


def prove_late_step(claim: Claim, seconds: float, advice: Advice, stored: str | None) -> ClaimResult | None:
    from proofkit.runner.shortcut import certified_at_common_point

    return certified_at_common_point(claim, seconds, advice, stored)


@keeps_its_terms
def replay_claims(stored: Sequence[tuple[Claim, str]]) -> list[ClaimResult | None]:
    from proofkit.search.findings import replayed

    return [replayed(*pair) for pair in stored]


def contradict(claim: Claim, seconds: float) -> bool:
    """Whether the claim, whose relation is false, can be proved: then nothing meets its premises."""
    from proofkit.search.budget import Budget
    from proofkit.search.prove import prove

    return prove(claim, Budget(seconds)) is not None


def residue_of(claim: Claim, seconds: float, advice: Advice) -> str | None:
    """What the search leaves to be proved, or None if it finds a proof."""
    from proofkit.search.budget import Budget
    from proofkit.search.prove import Search

    search = Search(claim, advice)
    return None if search.steps(Budget(seconds)) is not None else f"{search.residue!s:.300}"


def measure(checks: Sequence[Check], seed: int, false_alarm: float) -> Iterator[list[ClaimResult]]:
    """The checks of one node run in one process, where they can share simulations."""
    from proofkit.runner.measure import run_check

    results = []
    for check in checks:
        results.append(run_check(check, seed, false_alarm).result)
        yield results
