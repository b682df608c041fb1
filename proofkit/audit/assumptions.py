"""Attacks on what a document assumes outright. Only claims with no shared variable are tried."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from proofkit.audit.probe import Haul, Probe, at_point, shown_true
from proofkit.language import Claim
from proofkit.model.document import ASSUMED_KINDS
from proofkit.model.links import Link
from proofkit.model.results import ClaimResult, Finding
from proofkit.model.verdict import Verdict
from proofkit.trusted.premises import Obligation


def attacks(probe: Probe) -> Iterator[Callable[[], Haul]]:
    """Closed statements share no symbol, so they contradict each other only if one of them is false."""
    claims = probe.argument.links[probe.node.id].claims if probe.node.kind in ASSUMED_KINDS else ()
    for position, link in enumerate(claims):
        if isinstance(link, Link) and not (alone := probe.obligation(link, ())).shared:
            yield partial(_against, probe, position, alone)


def _against(probe: Probe, position: int, alone: Obligation) -> Haul:
    result = probe.settle(alone, share=1)
    if result.verdict is Verdict.REFUTED:
        return _refuted(probe, result, probe.check_command(alone))
    if shown_true(result):
        return Haul(remarks={position: f"the audit found it {result.verdict}"})
    checker = probe.run.checker
    task = checker.executor.submit(
        _try_examples, alone.claim, checker.seconds, limit=checker.limit(checker.seconds), pure=True
    )
    count, witness = task.result().value or (0, None)
    if witness is not None:
        return _refuted(probe, replace(result, witness=witness), probe.command())
    if count:
        remark = f"the audit tried {count} example{'s' * (count != 1)} and refuted none"
    elif result.verdict.holds:
        remark = f"the audit found it {result.verdict}"
    else:
        remark = "the audit could evaluate it at no example"
    return Haul(remarks={position: remark})


def _try_examples(claim: Claim, seconds: float) -> Iterator[tuple[int, dict[str, Any] | None]]:
    """Runs on a worker, and only there is the search loaded."""
    from proofkit.audit.counterstrategy import try_examples

    yield from try_examples(claim, seconds)


def _refuted(probe: Probe, result: ClaimResult, command: str) -> Haul:
    message = (
        f"`{result.claim}` is assumed, but is false{at_point(result)}, so anything would follow from it."
    )
    return Haul(findings=[Finding("false-assumption", probe.node.id, None, message, command)])
