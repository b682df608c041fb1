"""Sets of ancestors, kept as bits so that a long chain of nodes does not need a long list at each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Any

_BITS = bytes.maketrans(b"01", b"\0\1")


class Ancestors(Sequence[str]):
    """The ids whose positions are set in `mask`, in dependency order. Equal to a list of them."""

    __slots__ = ("ids", "mask", "routine")

    def __init__(self, ids: Sequence[str], mask: int, routine: int = 0) -> None:
        """`routine` marks those that a shortened list leaves out first."""
        self.ids, self.mask, self.routine = ids, mask, routine

    def __len__(self) -> int:
        return self.mask.bit_count()

    def __iter__(self) -> Iterator[str]:
        if len(self) * 32 < self.mask.bit_length():
            return iter(self[:])
        return compress(self.ids, f"{self.mask:b}"[::-1].encode().translate(_BITS))

    def __getitem__(self, index: Any) -> Any:
        wanted = range(len(self))[index]
        if isinstance(wanted, int):
            return self.ids[self._position(wanted)]
        return [self.ids[self._position(rank)] for rank in wanted]

    def _position(self, rank: int) -> int:
        """Where the set bit of this rank is."""
        bits, position = self.mask, 0
        while bits > 1:
            half = bits.bit_length() // 2
            low = bits & ((1 << half) - 1)
            if rank < (count := low.bit_count()):
                bits = low
            else:
                bits, rank, position = bits >> half, rank - count, position + half
        return position

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ancestors | list | tuple) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(list(self))


def foremost(ids: Sequence[str], most: int) -> list[str]:
    if not isinstance(ids, Ancestors) or len(ids) <= most:
        return list(ids[:most])
    weighty, routine = (Ancestors(ids.ids, ids.mask & part)[:most] for part in (~ids.routine, ids.routine))
    return [*weighty, *routine][:most]


def some_of(ids: Sequence[str], most: int = 8) -> str:
    """'a, b and 40 more'."""
    rest = len(ids) - most
    return ", ".join(foremost(ids, most)) + (f" and {rest} more" if rest > 0 else "")


def given_phrase(rests_on: Sequence[str], refuted: Sequence[str]) -> str:
    """What stands beside a verdict: 'given H, F2 (REFUTED: F2)', or nothing."""
    if not rests_on:
        return ""
    return f"given {some_of(rests_on)}" + (f" (REFUTED: {some_of(refuted)})" if refuted else "")
