"""What a worker does for a review: it reads the paper once, and examines the steps that it is handed."""

from __future__ import annotations

import gc
import pickle
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from proofkit.review.outcomes import FALSE, StepOutcome

if TYPE_CHECKING:
    from proofkit.review.facts import Facts


class Report(NamedTuple):
    outcomes: Mapping[int, StepOutcome]  # by position
    entries: Mapping[str, Any]  # for the next run
    searches: int


def examine_batch(paper: bytes, positions: Sequence[int], barred: frozenset[int]) -> Iterator[Report]:
    """Reports before each step, so that one that hangs or crashes costs no other its result."""
    from proofkit.review.examination import examine
    from proofkit.review.prover import CachingProver

    facts, remembered = _read(paper)
    links, prover = facts.paper.links, CachingProver(remembered)
    suspects = {links[position] for position in barred}
    outcomes: dict[int, StepOutcome] = {}
    for position in positions:
        yield Report(outcomes, prover.entries, prover.searches)
        outcomes[position] = examine(facts, prover, links[position], frozenset(suspects))
        if outcomes[position].status in FALSE:
            suspects.add(links[position])
    yield Report(outcomes, prover.entries, prover.searches)


@lru_cache(maxsize=1)
def _read(paper: bytes) -> tuple[Facts, Mapping[str, Any]]:
    from proofkit.reader.paper import Paper
    from proofkit.review.facts import Facts

    manuscript, stated, remembered = pickle.loads(paper)
    # All that is built here stays, and for the collector to look it over again and again doubles the time.
    gc.unfreeze()
    gc.disable()
    try:
        return Facts(Paper(manuscript, stated.declarations), stated), remembered
    finally:
        gc.freeze()
        gc.enable()
