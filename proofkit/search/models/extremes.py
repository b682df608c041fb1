"""Where a term seems to be greatest on a domain that cannot be listed."""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from flint import fmpq

from proofkit.language.domains import Domain
from proofkit.search.models.layouts import NumberSlot
from proofkit.search.models.members import Draw
from proofkit.search.models.numbers import PALETTES, size
from proofkit.trusted.errors import CannotTell, Rejected, TooCostly, Undefined
from proofkit.trusted.evaluation.evaluator import ExactEvaluator
from proofkit.trusted.interpretation.values import Values

_SPOTS = [fmpq(text) for text in ["0", "1", "-1", "1/2", "2", "-2", "-1/2", "5", "-5"]]
_STEPS = [fmpq(1, 4**k) for k in range(8)]
_FAR = [fmpq(10**k) for k in (4, 8, 12)]
_MAX_CELLS = 12
UNBOUNDED = "a supremum or an infimum seems to be infinite"


class Climb:
    """Moves one number at a time. `height` gives None at a point that is left out."""

    def __init__(
        self, at: ExactEvaluator, domain: Domain, values: Values, height: Callable[[Any], Any]
    ) -> None:
        if domain.random:
            raise CannotTell("a supremum over random variables cannot be evaluated")
        at.spend(30)
        draw = Draw(at, random.Random(0), dict(values), PALETTES[2], 2)
        draw.tabled = False
        self.at, self.layout, self.height = at, draw.member(domain), height
        self.ranges = {cell: draw.range(cell.span, cell.whole) for cell in draw.cells}
        if len(self.ranges) > _MAX_CELLS:
            raise TooCostly("a supremum is taken over too many numbers")
        self.best: Any = None
        self.exact = True  # no small step still gains

    def run(self, nearby: Sequence[fmpq]) -> list[Any]:
        """The best point, if there is any."""
        self._try({})
        for cell in self.ranges:
            self._try({other: fmpq(int(other is cell)) for other in self.ranges})
        self._try(dict.fromkeys(self.ranges, fmpq(0)))
        for turn in range(4):
            gains = [self._improve(cell, [*_SPOTS, *nearby] if turn < 2 else []) for cell in self.ranges]
            if not any(gains) or len(gains) == 1:
                break
        for cell in self.ranges if self.best is not None else ():
            self._look_far(cell)
            self._refine(cell)
        return [] if self.best is None else [self.layout.value()]

    def _at(self, changes: dict[NumberSlot, fmpq]) -> Any:
        if not all(self.ranges[cell].admits(x) for cell, x in changes.items()):
            return None
        self.at.spend(4)
        before = {cell: cell.number for cell in changes}
        try:
            for cell, x in changes.items():
                cell.number = x
            try:
                point = self.layout.value()
            except TooCostly:
                raise
            except Rejected:
                return None
            return self.height(point)
        except TooCostly:
            raise
        except CannotTell:
            return None
        finally:
            for cell, x in before.items():
                cell.number = x

    def _try(self, changes: dict[NumberSlot, fmpq]) -> bool:
        found = self._at(changes)
        if found is None or not (self.best is None or found > self.best):
            return False
        self.best = found
        for cell, x in changes.items():
            cell.number = x
        return True

    def _improve(self, cell: NumberSlot, spots: Sequence[fmpq]) -> bool:
        span, step = self.ranges[cell], fmpq(1) if cell.whole else fmpq(1, 16)
        gained = [
            self._try({cell: x}) for x in dict.fromkeys(span.choices(spots)) if spots and x != cell.number
        ]
        sides = [self._at({cell: cell.number + k * step}) for k in (-1, 1)]
        if all(isinstance(x, fmpq) for x in (*sides, self.best)) and (bend := 2 * self.best - sum(sides)) > 0:
            top = cell.number + step * (sides[1] - sides[0]) / (2 * bend)  # of the parabola through the three
            gained.append(
                top.height_bits() < 40 and self._try({cell: fmpq(top.round()) if cell.whole else top})
            )
        return any(gained)

    def _look_far(self, cell: NumberSlot) -> None:
        span = self.ranges[cell]
        for side, end, bracket in ((1, span.high, span.brackets[1]), (-1, span.low, span.brackets[0])):
            if bracket in "[]" or not (end is None or isinstance(end, fmpq)):
                continue
            points = [side * far if end is None else end - side / far for far in _FAR]
            with suppress(TypeError):
                first, second, third = (size(self._at({cell: x})) for x in points)
                if third > size(self.best) and (
                    third == 1e300 or third - second >= 0.9 * (second - first) > 1e-3
                ):
                    raise Undefined(UNBOUNDED)
                self.exact &= not self._try({cell: points[-1]})

    def _refine(self, cell: NumberSlot) -> None:
        def stepped(step: fmpq) -> bool:
            return self._try({cell: cell.number + step}) or self._try({cell: cell.number - step})

        if not stepped(fmpq(1) if cell.whole else _STEPS[-1]):
            return
        self.exact = False
        for step in [fmpq(16), fmpq(4), *_STEPS]:
            for _ in range(4):
                if not stepped(step):
                    break
        self.exact = not stepped(fmpq(1) if cell.whole else _STEPS[-1] / 64)
