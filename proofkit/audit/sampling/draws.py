"""Random values that depend on a key alone, so that an infinite array is read in any order and never kept."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any

import numpy as np
from scipy.special import ndtri

KEY = np.uint64(0x9E3779B97F4A7C15)
_STANDARD_ERRORS = 6.5  # chance goes this far in one of 10**10 statistics
QUANTILES: dict[str, Callable[..., Any]] = {
    "normal_law": lambda u, mean, variance: mean + np.sqrt(variance) * ndtri(u),
    "Uniform": lambda u, low, high: low + (high - low) * u,
    "Bernoulli": lambda u, chance: 1.0 * (u < chance),
    "Rademacher": lambda u: np.sign(u - 0.5),
}


def key_of(text: str) -> Any:
    return mixed(KEY, zlib.crc32(text.encode()))


def mixed(key: Any, index: Any) -> Any:
    """A new key for each whole number, by the finaliser of SplitMix64."""
    whole = np.asarray(index).astype(np.int64).astype(np.uint64)
    with np.errstate(over="ignore"):
        x = key + (whole + np.uint64(1)) * KEY
        x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))


def uniform(key: Any) -> Any:
    return ((key >> np.uint64(12)) + 0.5) / 2**52


def seem_independent(blocks: Sequence[np.ndarray]) -> bool:
    """Each block has one row of draws for each of its numbers. Pairs and triples of blocks are compared."""
    marks = [_marks(block) for block in blocks]
    products = [first @ second.T for first, second in combinations(marks, 2)]
    products += [(a[:, None] * b[None, :4]) @ c[:4].T for a, b, c in combinations(marks, 3)]
    return all(np.all(np.abs(p) < _STANDARD_ERRORS * np.sqrt(blocks[0].shape[1])) for p in products)


def _marks(block: np.ndarray) -> np.ndarray:
    """Whether each number is high, and whether it is far out, with mean 0 and variance 1."""
    middle = np.median(block, axis=1, keepdims=True)
    distance = np.abs(block - middle)
    far = distance > np.median(distance, axis=1, keepdims=True)
    events = np.concatenate([block > block.mean(axis=1, keepdims=True), far]).astype(float)
    events -= events.mean(axis=1, keepdims=True)
    spread = events.std(axis=1, keepdims=True)
    # The mean of a product of rare events is far from normal, so these are left out.
    return np.where(spread > 0.2, events / np.maximum(spread, 0.2), 0.0)
