"""Runs the checker on a certificate in workers, since a short certificate can ask for endless work."""

from __future__ import annotations

import pickle
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from proofkit.language.errors import InputError
from proofkit.model.document import Document, domains
from proofkit.model.results import Recheck
from proofkit.trusted.certificate import FORMAT, VERSION, Certificate, claims_of, document_of, record
from proofkit.workers.processes import Crew, TaskEnd, require_timeout, usable_cores
from proofkit.workers.worker import checkpoint, keeps_its_terms

CLAIM_SECONDS = 10.0  # a search has 5 s to find its evidence and to replay it
READING_SECONDS_PER_MB = 5.0
BYTES_PER_WORKER = 100_000  # fewer are replayed in the time that a worker takes to start
MAX_WORKERS = 8
LEAST_SHARE_OF_PROOFS = 0.2


def replay(certificate: Certificate, original: Document | None, timeout: float | None = None) -> Recheck:
    seconds = CLAIM_SECONDS if timeout is None else timeout
    require_timeout(seconds)
    inputs = pickle.dumps((certificate, None if original is None else _as_text(original)))
    workers = _useful_workers(certificate, len(inputs))
    shares = _in_shares(inputs, seconds, workers)
    if workers > 1 and not all(share.accepted for share in shares):
        shares = _in_shares(inputs, seconds, 1)  # only the whole shows what rests on a fault
    return shares[0]


def _useful_workers(certificate: Certificate, size: int) -> int:
    """Only proofs are shared out. Every worker repeats the rest, so many short proofs are left to one."""
    proofs = len(pickle.dumps([claim.evidence.get("proof") for claim in claims_of(certificate)]))
    if proofs < LEAST_SHARE_OF_PROOFS * size:
        return 1
    return min(usable_cores(), MAX_WORKERS, 1 + size // BYTES_PER_WORKER)


def _in_shares(inputs: bytes, seconds: float, workers: int) -> list[Recheck]:
    crew, limit = Crew(), seconds + READING_SECONDS_PER_MB * len(inputs) / 2**20

    def run(turn: int) -> Recheck:
        task = pickle.dumps((_in_worker, (inputs, seconds, (turn, workers))))
        return _finished(crew.run(task, limit, pure=True), seconds)

    try:
        with ThreadPoolExecutor(workers) as pool:
            try:
                return list(pool.map(run, range(workers)))
            finally:
                crew.stop()
    finally:
        crew.stop()


def _finished(outcome: TaskEnd, seconds: float) -> Recheck:
    stage = f"replaying {outcome.value}" if isinstance(outcome.value, str) else "reading its claims"
    if outcome.timed_out:
        raise InputError(
            f"{stage} passed the limit of {seconds:g} s, so the certificate is neither accepted nor "
            "rejected; to wait longer, give --timeout"
        )
    if outcome.crash:
        raise InputError(f"{stage} failed: {outcome.crash}")
    return outcome.value


def _as_text(document: Document) -> Certificate:
    """What the document states, without the code of its Python checks."""
    nodes = [record(node) for node in document.nodes]
    variables, define = domains(document.variables), dict(document.define)
    return Certificate(FORMAT, VERSION, document.title, nodes, variables=variables, define=define)


@keeps_its_terms
def _in_worker(inputs: bytes, seconds: float, share: tuple[int, int]) -> Recheck:
    from proofkit.migration import upgraded
    from proofkit.trusted.recheck import recheck

    certificate, original = pickle.loads(inputs)
    starting = partial(checkpoint, seconds)
    return recheck(
        upgraded(certificate, starting), None if original is None else document_of(original), starting, share
    )
