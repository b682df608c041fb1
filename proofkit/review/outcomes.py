"""What a worker reports of one step: plain data, with no term or link in it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from proofkit.model.document import Statement
from proofkit.model.results import ClaimResult
from proofkit.model.review import Status, Use

FALSE = (Status.SUSPECT, Status.REFUTED)


class Settled(NamedTuple):
    statement: Statement
    result: ClaimResult


class SymbolUse(NamedTuple):
    """What the notation file would say of one symbol of a step."""

    head: tuple[str, str]
    latex: str
    domain: str
    definition: str


@dataclass(frozen=True)
class StepOutcome:
    status: Status
    said: Mapping[str, Any] = field(default_factory=dict)  # further fields of its `Step`
    uses: Mapping[Use, int] = field(default_factory=dict)  # each with the position of its link
    lines: frozenset[int] = frozenset()  # the positions of all links that its status or its repair rests on
    proofs: Sequence[Settled] = ()  # if it is certified, one for each reading and each condition
    failures: Sequence[tuple[Settled, Settled | None]] = ()  # for each reading, with the repair
    symbols: Sequence[SymbolUse] = ()
