"""What the searches for a counterexample have seen."""

from __future__ import annotations

from dataclasses import dataclass, field

from proofkit.search.hunt.reach import Reach
from proofkit.search.hunt.trial import Trial


@dataclass
class Findings:
    refutation: Trial | None = None
    point: Trial | None = None  # one that meets the premises
    undefined: Trial | None = None
    suspect: Trial | None = None  # floats fail here, and rigorous evaluation could not say
    unreached: Trial | None = None  # an ordinary point that nothing could evaluate
    reach: Reach = field(default_factory=Reach)
    doubt: str = ""  # why the last inconclusive try was so
    exact_points: int = 0
