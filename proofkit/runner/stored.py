"""Evidence that an earlier run left, for the claims that have not changed. It is replayed, never believed."""

from __future__ import annotations

import json
from collections.abc import Hashable, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import replace

from proofkit.language import Claim
from proofkit.model.document import Document, domains
from proofkit.model.results import ClaimResult
from proofkit.model.verdict import Verdict
from proofkit.runner import tasks
from proofkit.runner.executor import Executor
from proofkit.trusted.certificate import (
    VERSION,
    Certificate,
    ClaimRecord,
    checked,
    claims_of,
    document_of,
    record,
)
from proofkit.trusted.premises import Obligation
from proofkit.workers.processes import TaskEnd

# Most claims take less time to replay than to hand out. But a long last task would leave workers idle.
_BATCH_CLAIMS, _BATCH_CHARACTERS = 16, 60_000
_BATCH_SECONDS = 40.0


class Stored:
    def __init__(self, certificates: Iterable[Certificate] = (), document: Document | None = None) -> None:
        self._evidence: dict[Hashable, dict] = {}
        self._unchanged: set[str] = set()
        self._replays: dict[Claim, tuple[Future[TaskEnd], int]] = {}
        self._described: dict[Claim, ClaimResult] = {}
        for certificate in (one for one in certificates if one.version == VERSION):
            settled = (c for c in claims_of(certificate) if c.verdict in (Verdict.CERTIFIED, Verdict.REFUTED))
            self._evidence |= {_key(claim): claim.evidence for claim in settled}
            self._unchanged = _unchanged(certificate, document) if document else set()

    def start(self, executor: Executor, obligations: Iterable[Obligation]) -> None:
        for batch in _batches(self._with_evidence(obligations) if self._evidence else ()):
            future = executor.submit(tasks.replay_claims, batch, limit=_BATCH_SECONDS, pure=True)
            self._replays |= {claim: (future, position) for position, (claim, _) in enumerate(batch)}

    @property
    def is_replaying(self) -> bool:
        return bool(self._replays)

    def _with_evidence(self, obligations: Iterable[Obligation]) -> Iterator[tuple[Claim, str]]:
        for obligation in obligations:
            if evidence := self.evidence(obligation):
                self._described[obligation.claim] = _described(obligation)
                yield obligation.claim, evidence

    def evidence(self, obligation: Obligation) -> str | None:
        """What was stored for this very claim, as JSON."""
        found = self._evidence and self._evidence.get(_key(checked(_described(obligation))))
        return json.dumps(found) if found else None

    def result(self, obligation: Obligation) -> ClaimResult | None:
        """Waits for the replay, if there is one. None if there is not, or the checker rejects it."""
        return self._replayed(obligation.claim)

    def accepted(self) -> Iterator[ClaimResult]:
        """Each claim as its replay ends, with the evidence. It has no verdict yet."""
        for claim, described in self._described.items():
            if found := self._replayed(claim):
                yield replace(described, certificate=found.certificate)

    def _replayed(self, claim: Claim) -> ClaimResult | None:
        future, position = self._replays.get(claim, (None, 0))
        return results[position] if future and (results := future.result().value) else None

    def is_unchanged(self, nodes: Iterable[str]) -> bool:
        return self._unchanged.issuperset(nodes)


def _described(obligation: Obligation) -> ClaimResult:
    return obligation.described(ClaimResult("", Verdict.UNDECIDED))


def _batches(claims: Iterable[tuple[Claim, str]]) -> Iterator[list[tuple[Claim, str]]]:
    batch: list[tuple[Claim, str]] = []
    for claim in claims:
        batch.append(claim)
        if len(batch) == _BATCH_CLAIMS or sum(len(evidence) for _, evidence in batch) >= _BATCH_CHARACTERS:
            yield batch
            batch = []
    if batch:
        yield batch


def _unchanged(certificate: Certificate, document: Document) -> set[str]:
    earlier = document_of(certificate)
    if (earlier.variables, earlier.define) != (domains(document.variables), dict(document.define)):
        return set()
    records = {node.id: record(node) for node in earlier.nodes}
    return {node.id for node in document.nodes if records.get(node.id) == record(node)}


def _key(claim: ClaimRecord) -> Hashable:
    return claim.claim, frozenset(claim.variables.items()), tuple(claim.given), tuple(claim.premises)
