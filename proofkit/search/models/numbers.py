"""Small numbers that lie in a range."""

from __future__ import annotations

import random
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

from flint import arb, fmpq

from proofkit.language.domains import Interval
from proofkit.search.trials.fractions import fraction, simplest
from proofkit.trusted.errors import CannotTell
from proofkit.trusted.evaluation.arithmetic import ExactArithmetic, rational
from proofkit.trusted.interpretation.values import Values

_PALETTES = (
    "0 1",
    "-1 1",
    "0 1 -1",
    "0 1 2 1/2",
    "1 2 1/2 1/4",
    "0 1 -1 2 -2 1/2 -1/2",
    "1 1 1 0 2",
    "0 1 -1 2 -2 3 4 1/2 1/4 3/4 3/2 -1/2",
    "0 1 -1 5 -5 10 -10 1/10 9/10 1/2 2",
    "0 1 -1 100 -100 1/100 99/100 1/1000 1000 10 1/10",
)
PALETTES = [[fmpq(text) for text in palette.split()] for palette in _PALETTES]
ORDINARY = PALETTES[7]


class NumberRange(NamedTuple):
    low: Any  # None if there is no such end
    high: Any
    brackets: str
    whole: bool

    @staticmethod
    def of(at: ExactArithmetic, span: Interval, whole: bool, values: Values) -> NumberRange:
        low, high = (None if isinstance(end := at.end(x, values), float) else end for x in span.args)
        return NumberRange(low, high, span.op, whole)

    def admits(self, x: Any) -> bool:
        if self.whole and not (isinstance(x, fmpq) and x.q == 1):
            return False
        above = self.low is None or (x >= self.low if self.brackets[0] == "[" else x > self.low)
        return bool(
            above and (self.high is None or (x <= self.high if self.brackets[1] == "]" else x < self.high))
        )

    def choices(self, palette: Sequence[fmpq]) -> list[fmpq]:
        """The palette's numbers that fit, with the closed ends. If few do, it is moved into the range."""
        low, high = (end if end is None else near(end) for end in (self.low, self.high))
        found = [x for x in palette if self.admits(x)]
        found += [end for end in (low, high) if end is not None and end not in found and self.admits(end)]
        if len(set(found)) < 2:
            moved = [end + x for end in (low, high) if end is not None for x in (*palette, fmpq(1), fmpq(-1))]
            if low is not None and high is not None and not self.whole:
                moved += [low + (high - low) * fmpq(k, 4) for k in (1, 2, 2, 3)]
            found += filter(self.admits, (fmpq(x.floor()) if self.whole else x for x in moved))
        return found

    def pick(self, rng: random.Random, palette: Sequence[fmpq]) -> fmpq:
        if not (found := self.choices(palette)):
            raise CannotTell("no number was found in a range")
        return rng.choice(found)


def near(x: Any) -> fmpq:
    """The number itself, or a short fraction close to a ball."""
    if isinstance(x, fmpq):
        return x
    middle = fraction(x)
    return rational(simplest(middle - abs(middle) / 10**6, middle + abs(middle) / 10**6))


def beside(x: Any, side: int, room: Fraction) -> fmpq:
    """A simple number on one side of x, within this share of its size."""
    middle = fraction(x)
    reach = side * room * (abs(middle) or 1)
    return rational(simplest(*sorted((middle + reach / 16, middle + reach))))


def size(x: Any) -> float:
    """The number as a float, cut off at ±1e300."""
    with suppress(OverflowError):
        return max(-1e300, min(1e300, float(x.mid() if isinstance(x, arb) else x)))
    return 1e300 if x > 0 else -1e300
