"""The search, with a memory of earlier runs. A remembered verdict is replayed before it counts."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Mapping
from typing import Any

from proofkit.language import Claim, InputError
from proofkit.model.document import Document, Node, Statement
from proofkit.model.links import Link
from proofkit.model.results import ClaimResult
from proofkit.model.verdict import Verdict
from proofkit.review import tasks
from proofkit.search.findings import replayed
from proofkit.trusted.premises import Argument

SEED = 0
Task = Callable[[Claim, float, int], ClaimResult]


class CachingProver:
    def __init__(self, remembered: Mapping[str, Any] = {}) -> None:
        self.searches = 0
        self.entries: dict[str, Any] = {}  # the evidence for each claim, or nothing where none was found
        self._earlier = remembered
        self._now: dict[str, ClaimResult] = {}

    def prove(self, statement: Statement, seconds: float) -> ClaimResult:
        """A statement that the language refuses is `undecided`."""
        return self._settle(tasks.prove, statement, seconds)

    def refute(self, statement: Statement, seconds: float) -> ClaimResult:
        return self._settle(tasks.refute, statement, seconds)

    def _settle(self, task: Task, statement: Statement, seconds: float) -> ClaimResult:
        text = json.dumps([statement.claim, statement.variables, statement.given, task.__name__, seconds])
        digest = _digest(text)
        if digest not in self._now:
            self._now[digest] = self._result(task, statement, seconds, self._earlier.get(digest))
            self.entries[digest] = self._now[digest].certificate or {}
        return self._now[digest]

    def _result(self, task: Task, statement: Statement, seconds: float, earlier: Any) -> ClaimResult:
        if earlier == {}:
            return ClaimResult(statement.claim, Verdict.UNDECIDED)
        try:
            argument = Argument(Document("", [Node("", "step", claims=[statement])]))
            (link,) = (link for link in argument.links[""].claims if isinstance(link, Link))
            obligation = argument.obligation("", link)
        except InputError as error:
            return ClaimResult(statement.claim, Verdict.UNDECIDED, str(error))
        if earlier and (result := replayed(obligation.claim, json.dumps(earlier))):
            return obligation.described(result)
        self.searches += 1
        return obligation.described(task(obligation.claim, seconds, SEED))

    def noted_open(self, situation: str) -> Any:
        """What an earlier run noted of a step that it could not settle from these very facts, or None."""
        if (name := "step " + _digest(situation)) in self._earlier:
            self.entries[name] = self._earlier[name]
        return self.entries.get(name)

    def note_open(self, situation: str, note: Any) -> None:
        self.entries["step " + _digest(situation)] = note


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]
