"""Search effort, counted as work so that a verdict does not depend on the machine or its load."""

from __future__ import annotations

import time
from contextlib import suppress

MICROSECONDS_A_STEP = 2.2


class Exhausted(Exception):
    """The budget ran out."""


class Budget:
    """`seconds` of nominal work: what steps cost on an idle machine. The runner's clock is the backstop."""

    def __init__(self, seconds: float, parent: Budget | None = None) -> None:
        self.remaining = seconds * 1e6
        self._parent = parent
        # Steps that cost far more than they declare must still end, also when no runner is watching.
        self._deadline = time.process_time() + 3 * seconds + 1
        self._earliest = time.monotonic() + 3 * seconds + 1  # this clock is far cheaper to read

    @property
    def seconds(self) -> float:
        return max(self.remaining, 0) / 1e6

    def spend(self, microseconds: float) -> None:
        self.remaining -= microseconds
        if self._parent is not None:
            self._parent.spend(microseconds)
        if self.remaining < 0 or (time.monotonic() > self._earliest and time.process_time() > self._deadline):
            raise Exhausted

    def charge(self, microseconds: float) -> None:
        """Count work that is done already. If it was too much, the next step of the search raises."""
        with suppress(Exhausted):
            self.spend(microseconds)

    def share(self, fraction: float) -> Budget:
        """A part of what is left. Its spending is charged here too."""
        return Budget(self.seconds * fraction, self)

    def at_most(self, seconds: float) -> Budget:
        """A budget of at most this much work. Its spending is charged here too."""
        return Budget(min(seconds, self.seconds), self)
