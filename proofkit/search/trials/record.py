"""What the searches for a counterexample have seen."""

from __future__ import annotations

from dataclasses import dataclass, field

from proofkit.search.trials.coverage import Coverage
from proofkit.search.trials.trial import Trial


@dataclass
class HuntRecord:
    refutation: Trial | None = None
    point: Trial | None = None  # one that meets the premises
    undefined: Trial | None = None
    suspect: Trial | None = None  # floats fail here, and rigorous evaluation could not say
    unreached: Trial | None = None  # an ordinary point that nothing could evaluate
    coverage: Coverage = field(default_factory=Coverage)
    doubt: str = ""  # why the last inconclusive try was so
    exact_points: int = 0
