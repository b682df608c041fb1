"""Evidence that an earlier run left, for the claims that have not changed. It is replayed, never believed."""

from __future__ import annotations

import json
from collections.abc import Hashable, Iterable
from concurrent.futures import Future

from proofkit.language import Claim
from proofkit.model.document import Document, domains
from proofkit.model.results import ClaimResult
from proofkit.model.verdict import Verdict
from proofkit.runner import tasks
from proofkit.runner.executor import Executor
from proofkit.trusted.certificate import (
    VERSION,
    Certificate,
    Checked,
    checked,
    claims_of,
    document_of,
    record,
)
from proofkit.trusted.premises import Obligation
from proofkit.workers.processes import Outcome

_BATCH = 16  # claims in one task, since most take less time to replay than to hand out
_SECONDS_A_CLAIM = 2.0


class Stored:
    def __init__(self, certificates: Iterable[Certificate] = (), document: Document | None = None) -> None:
        self._evidence: dict[Hashable, dict] = {}
        self._unchanged: set[str] = set()
        self._replays: dict[Claim, tuple[Future[Outcome], int]] = {}
        for certificate in (one for one in certificates if one.version == VERSION):
            settled = (c for c in claims_of(certificate) if c.verdict in (Verdict.CERTIFIED, Verdict.REFUTED))
            self._evidence |= {_key(claim): claim.evidence for claim in settled}
            self._unchanged = _unchanged(certificate, document) if document else set()

    def start(self, executor: Executor, obligations: Iterable[Obligation]) -> None:
        found = []
        for obligation in obligations if self._evidence else ():
            key = _key(checked(obligation.described(ClaimResult("", Verdict.UNDECIDED))))
            found += [(obligation, json.dumps(self._evidence[key]))] if key in self._evidence else []
        for first in range(0, len(found), _BATCH):
            batch = found[first : first + _BATCH]
            claims = [(obligation.claim, evidence) for obligation, evidence in batch]
            future = executor.submit(
                tasks.replay_claims, claims, limit=_SECONDS_A_CLAIM * (4 + len(batch)), pure=True
            )
            self._replays |= {
                obligation.claim: (future, position) for position, (obligation, _) in enumerate(batch)
            }

    def result(self, obligation: Obligation) -> ClaimResult | None:
        """Waits for the replay, if there is one. None if there is not, or the checker rejects it."""
        future, position = self._replays.get(obligation.claim, (None, 0))
        return results[position] if future and (results := future.result().value) else None

    def is_unchanged(self, nodes: Iterable[str]) -> bool:
        return self._unchanged.issuperset(nodes)


def _unchanged(certificate: Certificate, document: Document) -> set[str]:
    earlier = document_of(certificate)
    if (earlier.variables, earlier.define) != (domains(document.variables), dict(document.define)):
        return set()
    records = {node.id: record(node) for node in earlier.nodes}
    return {node.id for node in document.nodes if records.get(node.id) == record(node)}


def _key(claim: Checked) -> Hashable:
    return claim.claim, frozenset(claim.variables.items()), tuple(claim.given), tuple(claim.premises)
