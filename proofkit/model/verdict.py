"""The one vocabulary of verdicts."""

from __future__ import annotations

from collections.abc import Iterable
from enum import StrEnum


class Verdict(StrEnum):
    """Strongest first."""

    CERTIFIED = "certified"
    SYMBOLIC = "symbolic"
    ENCLOSED = "enclosed"
    TESTED = "tested"
    CITED = "cited"
    REFUTED = "refuted"
    UNDECIDED = "undecided"
    ERROR = "error"

    @property
    def rank(self) -> int:
        return list(Verdict).index(self)

    @property
    def holds(self) -> bool:
        """Nothing failed. A `cited` node holds in this sense, although nothing was run."""
        return self.rank <= Verdict.CITED.rank

    def __repr__(self) -> str:
        return repr(self.value)


def weakest(verdicts: Iterable[Verdict]) -> Verdict:
    """The verdict of a whole from those of its parts: `refuted` overrides, and no parts give `cited`."""
    found = set(verdicts)
    if Verdict.REFUTED in found:
        return Verdict.REFUTED
    return max(found, key=lambda verdict: verdict.rank, default=Verdict.CITED)
