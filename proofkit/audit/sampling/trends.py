"""Whether a random term falls, stays or grows as sizes grow: all that a sample can show of a limit."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from proofkit.audit.sampling.values import chosen
from proofkit.numerics.measured.statistics import ConfidenceInterval, slope_interval

ZERO = 1e-9  # what is smaller may be rounding
FLAT = 0.25  # a power of the size that is nearer to 0 than this is taken for none
DRAWS, _MOST_DRAWS = 8, 256
_ALPHA = 1e-3
_STAGGER = 4


def sizes(size: float, count: float, later: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """The last of `count` sizes is `size`. Each earlier one is far larger, since its limit is taken first."""
    factor = max(size, _STAGGER)
    return lambda k: chosen(k > count, later(k), size * factor ** np.maximum(count - k, 0))


@dataclass(frozen=True)
class SampledTrend:
    """Of the absolute value of a term. `power` is None if the draws at the largest size were all zero."""

    sizes: Sequence[int]
    draws: Sequence[np.ndarray]
    power: ConfidenceInterval | None

    @property
    def vanishes(self) -> bool | None:
        if self.power is None or (self.power.high < 0 and self.power.estimate < -FLAT):
            return True
        return False if self.power.low > -FLAT and self.power.high > -FLAT / 5 else None

    @property
    def tight(self) -> bool | None:
        if self.power is None or self.power.high < FLAT:
            return True
        return False if self.power.low > 0 and self.power.estimate > FLAT else None

    def __str__(self) -> str:
        first, last = (f"{np.median(self.draws[k]):.2g} at size {self.sizes[k]}" for k in (0, -1))
        return f"the median of {len(self.draws[0])} draws goes from {first} to {last}"


def followed(
    draw: Callable[[int, int], np.ndarray],
    ladder: Sequence[int],
    verdict: Callable[[SampledTrend], bool | None],
) -> SampledTrend:
    """Doubles the draws at each size until they give a verdict. `draw` takes a size and their number."""
    draws = [draw(size, DRAWS) for size in ladder]
    while verdict(trend := _trend(ladder, draws)) is None and len(draws[0]) < _MOST_DRAWS:
        draws = [np.append(old, draw(size, len(old))) for size, old in zip(ladder, draws, strict=True)]
    return trend


def _trend(ladder: Sequence[int], draws: Sequence[np.ndarray]) -> SampledTrend:
    if np.all(draws[-1] <= ZERO):
        return SampledTrend(ladder, draws, None)
    return SampledTrend(ladder, draws, slope_interval(ladder, [np.maximum(x, ZERO) for x in draws], _ALPHA))
