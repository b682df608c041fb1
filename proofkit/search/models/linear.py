"""Exact solutions of a linear system that has many."""

from __future__ import annotations

import random
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import TypeVar

from flint import fmpq, fmpq_mat

Unknown = TypeVar("Unknown", bound=Hashable)


def solutions(
    rng: random.Random, columns: Mapping[Unknown, Sequence[fmpq]], misses: Sequence[fmpq]
) -> Iterator[dict[Unknown, fmpq]]:
    """Shifts that cancel the misses: a few that move as few unknowns as will do, and then the shortest."""
    unknowns = list(columns)
    for _ in range(min(3, len(unknowns))):
        if (found := _solved([columns[x] for x in unknowns], misses)) is None:
            return
        yield {x: shift for x, shift in zip(unknowns, found, strict=True) if shift}
        rng.shuffle(unknowns)
    if len(unknowns) > 1:
        slopes = fmpq_mat([list(columns[x]) for x in unknowns])
        if (weights := _solved((slopes.transpose() * slopes).tolist(), misses)) is not None:
            yield dict(zip(unknowns, (slopes * fmpq_mat([[w] for w in weights])).entries(), strict=True))


def _solved(columns: Sequence[Sequence[fmpq]], misses: Sequence[fmpq]) -> list[fmpq] | None:
    reduced, rank = fmpq_mat([*map(list, columns), [-x for x in misses]]).transpose().rref()
    found = [fmpq(0)] * len(columns)
    for row in reduced.tolist()[:rank]:
        if (pivot := next(k for k, x in enumerate(row) if x)) == len(columns):
            return None
        found[pivot] = row[-1]
    return found
