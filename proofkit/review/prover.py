"""The checker, with a memory of earlier runs. A remembered verdict is replayed before it counts."""

from __future__ import annotations

import hashlib
import json
import threading
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import replace
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from proofkit.language import Claim, InputError
from proofkit.model.document import Document, Node, Statement
from proofkit.model.links import Link
from proofkit.model.results import ClaimResult
from proofkit.model.verdict import Verdict
from proofkit.runner.checker import Checker
from proofkit.trusted.premises import Argument

REPLAY_SECONDS = 20.0
FORMAT = 1


class Prover:
    def __init__(self, checker: Checker, remembered: str = "") -> None:
        self.checker = checker
        self.searches = 0
        self._earlier = _entries(remembered)
        self._now: dict[str, Future[ClaimResult]] = {}
        self._lock = threading.Lock()

    def settle(self, statement: Statement, seconds: float) -> ClaimResult:
        """A statement that the language refuses is `undecided`."""
        text = json.dumps([statement.claim, statement.variables, statement.given, seconds, self.checker.seed])
        digest = hashlib.sha256(text.encode()).hexdigest()[:24]
        with self._lock:
            is_new = digest not in self._now
            future = self._now.setdefault(digest, Future())
        if is_new:
            try:
                future.set_result(self._settle(statement, seconds, self._earlier.get(digest)))
            except BaseException as error:
                future.set_exception(error)
        return future.result()

    def _settle(self, statement: Statement, seconds: float, earlier: Any) -> ClaimResult:
        if earlier == {}:
            return ClaimResult(statement.claim, Verdict.UNDECIDED)
        try:
            argument = Argument(Document("", [Node("", "step", claims=[statement])]))
            (link,) = (link for link in argument.links[""].claims if isinstance(link, Link))
            obligation = argument.obligation("", link)
        except InputError as error:
            return ClaimResult(statement.claim, Verdict.UNDECIDED, str(error))
        if earlier:
            task = self.checker.executor.submit(
                _replayed, obligation.claim, earlier, limit=REPLAY_SECONDS, pure=True
            )
            if result := task.result().value:
                return obligation.described(result)
        with self._lock:
            self.searches += 1
        return self.checker.start(argument, obligation, seconds)()

    def memory(self, keep_earlier: bool = False) -> str:
        """For the next run."""
        settled = {
            digest: future.result()
            for digest, future in self._now.items()
            if future.done() and not future.exception()
        }
        entries = {
            digest: found.certificate or {}
            for digest, found in settled.items()
            if found.verdict is not Verdict.ERROR
        }
        kept = {**self._earlier, **entries} if keep_earlier else entries
        return json.dumps({"format": FORMAT, "checker": _fingerprint(), "claims": dict(sorted(kept.items()))})


def _entries(text: str) -> Mapping[str, Any]:
    """Another search may settle what this one could not, so only its evidence is worth keeping."""
    try:
        data = json.loads(text)
        entries = dict(data["claims"]) if data["format"] == FORMAT else {}
    except (ValueError, KeyError, TypeError, RecursionError):
        return {}
    return (
        entries
        if data.get("checker") == _fingerprint()
        else {key: entry for key, entry in entries.items() if entry}
    )


@cache
def _fingerprint() -> str:
    package = Path(str(files("proofkit")))
    sources = sorted(
        path
        for part in ("language", "trusted", "search", "library")
        for path in (package / part).rglob("*.*")
        if path.suffix in (".py", ".toml")
    )
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:16]


def _replayed(claim: Claim, evidence: Any) -> ClaimResult:
    """Runs in a worker, and raises unless the checker accepts the evidence."""
    from proofkit.trusted.counterexample import confirm, confirm_point, witness_of
    from proofkit.trusted.proof import axioms_of, check_proof

    result = ClaimResult("", Verdict.REFUTED, certificate=evidence)
    if "counterexample" in evidence:
        confirm(claim, evidence["counterexample"])
        return replace(result, witness=witness_of(evidence["counterexample"]))
    check_proof(claim, evidence["proof"])
    confirm_point(claim, evidence["point"])
    return replace(result, verdict=Verdict.CERTIFIED, axioms=axioms_of(evidence["proof"]))
