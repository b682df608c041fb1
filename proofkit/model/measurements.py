"""What a check written in Python yields. The engine compares the two sides; the check never does.

Each reads as a sentence: a label, what was found, a relation, and what was expected. A side may be an
array, which is compared entry by entry after broadcasting. Where there is uncertainty, `==`, `<=` and
`>=` pass unless the data exclude them, while `<`, `>` and `!=` pass only if the data show them.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

Relation = Literal["==", "!=", "<", "<=", ">", ">="]


@dataclass(frozen=True)
class Identity:
    """Two SymPy expressions or matrices that are equal for all values. Gives `symbolic`."""

    label: str
    found: Any
    expected: Any


@dataclass(frozen=True)
class Exact:
    """Integers or rationals, never floats. Gives `enclosed`."""

    label: str
    found: Any
    relation: Relation
    expected: Any


@dataclass(frozen=True)
class Balls:
    """Arb balls or rationals that agree to `digits`, or whose order is certain. Gives `enclosed`.

    `==` is rejected if the balls are disjoint. The relation `~` asks only for agreement to `digits`, as of an
    asymptotic formula. One side may hold mpmath numbers, which are read as good to `digits`.
    """

    label: str
    found: Any
    relation: Relation | Literal["~"]
    expected: Any
    digits: int = 30


@dataclass(frozen=True)
class Floats:
    """Floating-point values, with the solver's estimate of the error in their difference. Gives `tested`.

    An allowance for rounding is added to `error`.
    """

    label: str
    found: Any
    relation: Relation
    expected: Any
    error: Any = 0.0


@dataclass(frozen=True)
class Mean:
    """The expectation behind independent samples, which lie along the first axis. Gives `tested`.

    With `within`, a range that holds every possible sample, the false-alarm rate is a theorem. Without it
    the rate is asymptotic, and needs light tails: test heavy ones with `Law`.
    """

    label: str
    samples: Any
    relation: Relation
    expected: Any
    within: tuple[float, float] | None = None


@dataclass(frozen=True)
class Proportion:
    """The probability behind `hits` in independent `trials`, by exact binomial intervals. Gives `tested`."""

    label: str
    hits: Any
    trials: Any
    relation: Relation
    expected: Any


@dataclass(frozen=True)
class Law:
    """Independent samples against a continuous distribution function, or a second sample. Gives `tested`."""

    label: str
    samples: Any
    expected: Any


@dataclass(frozen=True)
class Slope:
    """The exponent of a power law: `samples[k]` holds independent positive values at `sizes[k]`.

    Gives `tested`. The false-alarm rate assumes that the sizes are large enough for the law to have set in.
    """

    label: str
    sizes: Sequence[float]
    samples: Any
    relation: Relation
    expected: Any


Statistical = Mean | Proportion | Law | Slope
Measurement = Identity | Exact | Balls | Floats | Statistical
