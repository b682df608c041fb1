"""What was seen of an assumed claim at examples."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any


class SightingKind(Enum):
    HOLDS = auto()
    FAILS = auto()
    MISSES = auto()  # the example was not seen to meet the premises
    UNCLEAR = auto()


@dataclass(frozen=True)
class Sighting:
    status: SightingKind
    values: str  # of the variables that took them from the stock
    detail: str = ""
    number: int | None = None  # its place among the examples that the node names, from 1


@dataclass(frozen=True)
class Tally:
    """Of the stock examples that exact evaluation has tried."""

    tried: int = 0
    decided: int = 0  # those at which the checker confirmed the premises and the claim
    witness: dict[str, Any] | None = None  # the one that refutes the claim
