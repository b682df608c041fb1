"""What the review of a paper found, as plain data. Its reports are made from this alone."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from proofkit.model.printed import Passage
from proofkit.model.results import ClaimResult


class Status(StrEnum):
    """In the order in which a referee needs them."""

    REFUTED = "refuted"
    SUSPECT = "suspect"
    OPEN = "open"
    UNREAD = "unread"
    CITED = "cited"
    CERTIFIED = "certified"
    ASSUMED = "assumed"

    def __repr__(self) -> str:
        return repr(self.value)


@dataclass(frozen=True)
class Use:
    """A fact of the paper that a step was checked from."""

    file: str
    line: int
    kind: str  # definition, assumption, result or line
    tex: str
    is_open: bool = False  # a line that is not itself certified


@dataclass(frozen=True)
class Step:
    """One relation sign in a display, with its two sides."""

    id: str
    result: str  # the id of the result that it helps to prove, or of the running text that it stands in
    file: str
    line: int
    tex: str
    status: Status
    claim: str = ""  # as it was read, and checked
    variables: Mapping[str, str] = field(default_factory=dict)
    given: Sequence[str] = ()
    names: Mapping[str, str] = field(default_factory=dict)  # the term that a variable stands for
    uses: Sequence[Use] = ()
    provided: Sequence[str] = ()
    needs: str = ""  # of an open step: what a reader still has to believe
    repair: str = ""
    witness: Mapping[str, Any] = field(default_factory=dict)
    remark: str = ""  # one sentence: why it has this status
    sides: tuple[str, str, str] | None = None  # in LaTeX, with the sign between them
    symbols: Mapping[str, str] = field(default_factory=dict)  # the paper's LaTeX for names in `claim`
    checked: ClaimResult | None = field(default=None, compare=False)  # with its proof or its point

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def rests_on_open(self) -> list[Use]:
        return [use for use in self.uses if use.is_open]

    def __repr__(self) -> str:
        return f"{self.place}: {self.status}: {self.tex}"


@dataclass(frozen=True)
class Review:
    title: str
    steps: Sequence[Step]  # in the paper's order
    results: Mapping[str, str] = field(default_factory=dict)  # the title of each result that has steps
    warnings: Sequence[str] = ()
    searches: int = 0  # claims that were settled in this run, and not taken from an earlier one
    passages: Sequence[Passage] = ()  # the paper as printed, in its order
    only: str = ""

    @property
    def counts(self) -> dict[Status, int]:
        found = Counter(step.status for step in self.steps)
        return {status: found[status] for status in Status if found[status]}

    def having(self, *statuses: Status) -> list[Step]:
        return [step for step in self.steps if step.status in statuses]

    def __iter__(self) -> Iterator[Step]:
        return iter(self.steps)

    def __getitem__(self, step_id: str) -> Step:
        return {step.id: step for step in self.steps}[step_id]

    def __repr__(self) -> str:
        return f"{self.title}: " + ", ".join(f"{count} {status}" for status, count in self.counts.items())
