"""Who reads which of a few independent coins, so that `known` and `independent` hold by construction.

A feature is a set of coins, as a mask. One coin shows its face, and several fair ones show their parity. So
features are independent if they are linearly so, and one is known from others if it lies in their span.
"""

from __future__ import annotations

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

Address = tuple  # a random variable's name, and the indices of one of its parts


@dataclass(eq=False)
class CoinReader:
    """A part of a random variable, or one time of a filtration."""

    address: Address
    features: list[int] = field(default_factory=list)
    free: bool = True  # no law says what it must read
    time: int | None = None  # its last index
    lasting: bool = False  # later times of its filtration read it too


Block = Sequence[CoinReader]


def rank(features: Iterable[int]) -> int:
    basis: list[int] = []
    for feature in features:
        for other in basis:
            feature = min(feature, feature ^ other)
        basis += [feature] * bool(feature)
    return len(basis)


def _features(block: Block) -> list[int]:
    return [feature for reader in block for feature in reader.features]


def deal(
    rng: random.Random, readers: Sequence[CoinReader], count: int, fair: Sequence[int], pairwise: bool
) -> None:
    """Give each free reader some features: one, some, most, or all the coins up to its time.

    Where several independences are stated, what they leave out is likeliest to show with one feature each.
    """
    style = rng.choice(("timed", "most", "some", "some", "one", *["one"] * 4 * pairwise))
    coins, shift = [1 << k for k in range(count)], rng.choice((0, 0, 1))
    parities = [a | b for a in fair for b in fair if a < b] if rng.random() < 0.3 + 0.3 * pairwise else []
    unused = [*coins, *parities] * (rng.random() < 0.5)
    for reader in (reader for reader in readers if reader.free):
        if style == "timed" and reader.time is not None and rng.random() < 0.85:
            reader.features = coins[: max(reader.time + shift, 0)]
        elif style == "one":
            late = reader.lasting and reader.time and rng.random() < 0.6
            reader.features = [rng.choice(unused or [*coins, *parities])] if coins and not late else []
            unused = [feature for feature in unused if feature not in reader.features]
        else:
            share = (0.5 if style == "some" else 0.85) * (0.5 if reader.lasting else 1)
            reader.features = [coin for coin in coins if rng.random() < share]


def settle(
    rng: random.Random, known: Sequence[tuple[Block, Block]], apart: Sequence[Sequence[Block]]
) -> bool:
    """Change the free readers until each term is known from its block, and each list is independent."""
    for _ in range(12):
        changed = [_reveal(rng, *pair) for pair in known] + [_separate(rng, blocks) for blocks in apart]
        if not any(changed):
            return True
    return False


def _reveal(rng: random.Random, term: Block, given: Block) -> bool:
    seen = _features(given)
    hidden = [feature for feature in _features(term) if rank([*seen, feature]) > rank(seen)]
    growing = [reader for reader in given if reader.free]
    if hidden and growing and (rng.random() < 0.5 or not all(reader.free for reader in term)):
        growing[-1].features = [*growing[-1].features, *hidden]
    elif hidden:
        for reader in (reader for reader in term if reader.free):
            reader.features = [feature for feature in dict.fromkeys(seen) if rng.random() < 0.8]
    return bool(hidden)


def _separate(rng: random.Random, blocks: Sequence[Block]) -> bool:
    changed = False
    while rank(f for block in blocks for f in _features(block)) < sum(
        rank(_features(block)) for block in blocks
    ):
        shared = [
            (block, feature)
            for block in blocks
            for others in [[f for other in blocks if other is not block for f in _features(other)]]
            for feature in _features([reader for reader in block if reader.free])
            if rank([*others, feature]) == rank(others)
        ] or [(block, f) for block in blocks for f in _features([reader for reader in block if reader.free])]
        if not shared:
            return True
        (block, feature), changed = rng.choice(shared), True
        for reader in (reader for reader in block if reader.free):
            reader.features = [other for other in reader.features if other != feature]
    return changed
