"""The values of terms.

A number is an array with one axis for each enclosing binder, and is NaN where it is undefined. A family or a
map is a Python function, so an infinite one costs only what is read of it.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from proofkit.numerics.floats.arrays import Matrix, rows, squeezed

Values = dict[str, Any]
OUTCOME = "@"  # among the values, the number of the outcome at which random variables are read
NAN = np.float64("nan")


class Unreadable(Exception):
    """Sampling cannot evaluate this. The message says why."""


class Varies(Exception):
    """One number was needed, so the binder that made it an array must take its points one at a time."""

    def __init__(self, array: np.ndarray) -> None:
        self.array = array

    def along(self, depth: int) -> bool:
        axis = self.array.ndim - depth - 1
        return axis >= 0 and not _same(self.array, self.array.take([0], axis))


@dataclass(frozen=True)
class Lazy:
    """A variable whose value is found when it is read, from the outcome."""

    at: Callable[[Any], Any]


def everywhere(truth: Any) -> bool:
    """As `np.all`, which is slow on one value."""
    return bool(truth.all() if isinstance(truth, np.ndarray) else truth)


def _same(first: Any, second: Any) -> bool:
    return everywhere((first == second) | ((first != first) & (second != second)))


def single(value: Any) -> np.float64:
    """The number, which must be the same at every point."""
    if isinstance(value, np.float64):
        return value
    if callable(value) or isinstance(value, Matrix):
        raise Unreadable("a number is needed")
    array = np.asarray(value)
    if array.size > 1 and not _same(array, array.flat[0]):
        raise Varies(array)
    return np.float64(array.flat[0])


def chosen(where: Any, value: Any, otherwise: Any = NAN) -> Any:
    """`value` at the points `where`, and `otherwise` at the rest."""
    if everywhere(where):
        return value
    if callable(value):
        return lambda *args: chosen(where, value(*args), otherwise(*args) if callable(otherwise) else NAN)
    if isinstance(value, Matrix):
        return Matrix(np.where(np.asarray(where)[..., None, None], value.data, rows(otherwise)))
    return np.where(where, value, otherwise)


def between(index: Any, first: Any, last: Any) -> Any:
    if isinstance(index, float) and isinstance(first, float) and isinstance(last, float):
        return first <= index <= last and index.is_integer()
    return (index >= first) & (index <= last) & (index == np.floor(index))


def entry(array: Any, *indices: Any) -> Any:
    data = rows(array)
    height, width = data.shape[-2:]
    row, column = indices if len(indices) == 2 else (1.0, *indices) if height == 1 else (*indices, 1.0)
    inside = between(row, 1, height) & between(column, 1, width)
    place = np.where(inside, (row - 1) * width + column - 1, 0).astype(int)[..., None]
    flat = data.reshape(*data.shape[:-2], -1)
    axes = max(flat.ndim, place.ndim)
    return chosen(inside, np.take_along_axis(padded(flat, axes), padded(place, axes), -1)[..., 0])


def padded(array: Any, axes: int) -> np.ndarray:
    return np.reshape(array, (1,) * (axes - np.ndim(array)) + np.shape(array))


def folded(stack: Any, fold: Callable[[np.ndarray], np.ndarray]) -> Any:
    """Applies to the array of a number or of a matrix."""
    return squeezed(fold(stack.data)) if isinstance(stack, Matrix) else fold(stack)


def weighted_sum(stack: Any, weights: np.ndarray) -> Any:
    """Over the first axis."""
    return folded(stack, lambda data: np.tensordot(weights, data, 1))
