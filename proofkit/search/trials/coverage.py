"""How much of a claim's domain a search has evaluated. `tested` says no more than this."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from proofkit.search.trials.spreads import Spreads


@dataclass
class Coverage:
    offered: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))  # the sizes of arrays
    evaluated: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))
    coupled: bool = False  # some point tied random variables that are not said to be independent
    sampled: bool = False  # some mean over Gaussian vectors had no formula
    guessed: bool = False  # some binder over an infinite domain was tried only at a few points
    spreads: Spreads = field(default_factory=Spreads)
    curves: int = 0  # along which the ratio of a `lesssim` was followed

    def saw(self, sizes: Mapping[str, int], coupled: bool = False) -> None:
        self.coupled |= coupled
        for name, size in sizes.items():
            self.evaluated[name].add(size)

    def stuck(self) -> str | None:
        """What all evaluated points share, though the domain has others: a least size, or a constant."""
        for name, sizes in self.offered.items():
            if len(sizes) > 1 and self.evaluated[name] == {min(sizes)}:
                return f"{name} = {min(sizes)}"
        return self.spreads.degenerate()
