"""Attacks on what a document assumes outright. No point meets a closed statement, but one can refute it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from proofkit.audit.probe import Haul, Probe, at_point
from proofkit.model.document import ASSUMED_KINDS
from proofkit.model.links import Link
from proofkit.model.results import Finding
from proofkit.model.verdict import Verdict
from proofkit.trusted.premises import Obligation


def attacks(probe: Probe) -> Iterator[Callable[[], Haul]]:
    """Closed statements share no symbol, so they contradict each other only if one of them is false."""
    for link in probe.argument.links[probe.node.id].claims if probe.node.kind in ASSUMED_KINDS else ():
        if isinstance(link, Link) and not (alone := probe.obligation(link, ())).shared:
            yield partial(_against, probe, alone)


def _against(probe: Probe, alone: Obligation) -> Haul:
    if (result := probe.settle(alone, share=1)).verdict is not Verdict.REFUTED:
        return Haul()
    message = (
        f"`{result.claim}` is assumed, but is false{at_point(result)}, so anything would follow from it."
    )
    return Haul(
        findings=[Finding("false-assumption", probe.node.id, None, message, probe.check_command(alone))]
    )
