"""Runs the checker on a certificate in a worker, since a short certificate can ask for endless work."""

from __future__ import annotations

import pickle
from functools import partial

from proofkit.language.errors import InputError
from proofkit.model.document import Document, domains
from proofkit.model.results import Recheck
from proofkit.trusted.certificate import FORMAT, VERSION, Certificate, document_of, record
from proofkit.workers.processes import Crew, require_timeout
from proofkit.workers.worker import checkpoint

CLAIM_SECONDS = 10.0  # a search has 5 s to find its evidence and to replay it
READING_SECONDS_PER_MB = 5.0


def replay(certificate: Certificate, original: Document | None, timeout: float | None = None) -> Recheck:
    seconds = CLAIM_SECONDS if timeout is None else timeout
    require_timeout(seconds)
    task = pickle.dumps(
        (_in_worker, (certificate, None if original is None else _as_text(original), seconds))
    )
    crew = Crew()
    try:
        outcome = crew.run(task, seconds + READING_SECONDS_PER_MB * len(task) / 2**20, pure=True)
    finally:
        crew.stop()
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


def _in_worker(certificate: Certificate, original: Certificate | None, seconds: float) -> Recheck:
    from proofkit.migration import upgraded
    from proofkit.trusted.recheck import recheck

    starting = partial(checkpoint, seconds)
    return recheck(
        upgraded(certificate, starting), None if original is None else document_of(original), starting
    )
