"""Checks on the arguments that the functions of this package share."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from proofkit.language.errors import InputError

Array = NDArray[np.float64]
Number = int | float | str | Fraction


def finite_array(values: ArrayLike, name: str) -> Array:
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InputError(f"{name} is ragged: its rows differ in length") from error
    if array.dtype.kind not in "biufOU":
        raise InputError(f"{name} must hold real numbers, but holds {array.dtype}")
    try:
        array = np.asarray(array, dtype=float, order="C")
    except (ValueError, TypeError, OverflowError) as error:
        raise InputError(f"{name} must hold real numbers: {error}") from error
    if not np.isfinite(array).all():
        place = np.argwhere(~np.isfinite(np.atleast_1d(array)))[0].tolist()
        cause = "NaN" if np.isnan(np.atleast_1d(array)[tuple(place)]) else "infinite"
        raise InputError(f"{name}{place} is {cause}")
    return array


def points(values: ArrayLike, name: str = "x", columns: int | None = None) -> Array:
    """A matrix with one input in each row."""
    array = finite_array(values, name)
    if array.ndim != 2 or array.size == 0:
        raise InputError(f"{name} must be a matrix with one input in each row, but has shape {array.shape}")
    if columns is not None and array.shape[1] != columns:
        raise InputError(f"mismatched shapes: {name} has {array.shape[1]} columns where {columns} are needed")
    return array


def targets(values: ArrayLike, count: int, name: str = "y") -> Array:
    array = finite_array(values, name)
    if array.ndim not in (1, 2) or len(array) != count:
        raise InputError(f"mismatched shapes: {name} has shape {array.shape}, but there are {count} inputs")
    return array


def exact(value: Any, name: str) -> Fraction:
    """The exact value of a decimal string, a fraction, an integer or a float."""
    try:
        # float() first, so that an absurd exponent is refused before Fraction expands it.
        if isinstance(value, str) and "/" not in value and not 1e-300 < abs(float(value)) < 1e300:
            if float(value.lower().partition("e")[0]) == 0:
                return Fraction(0)
            raise ValueError
        return Fraction(value.item() if isinstance(value, np.generic) else value)
    except (ValueError, TypeError, OverflowError, ZeroDivisionError) as error:
        raise InputError(f"{name} must be a finite number in the range of float64, not {value!r}") from error


def nonnegative(value: Number, name: str) -> float:
    return float(exact_nonnegative(value, name))


def exact_nonnegative(value: Number, name: str) -> Fraction:
    number = exact(value, name)
    if not 0 <= number < 1e100:
        raise InputError(f"{name} must be at least 0 and below 1e100, not {value}")
    return number


def whole(value: int, name: str, most: float = math.inf) -> int:
    try:
        number = operator.index(value)
    except TypeError as error:
        raise InputError(f"{name} must be a whole number, not {value!r}") from error
    if number < 1:
        raise InputError(f"{name} must be at least 1, not {number}")
    if number > most:
        raise InputError(f"{name} must be at most {most:,}, not {number:,}")
    return number


def layer_widths(widths: Sequence[int]) -> tuple[int, ...]:
    if len(widths) < 2:
        raise InputError(f"widths must run from the input's to the output's, as in (3, 64, 1), not {widths}")
    return tuple(whole(width, "each width") for width in widths)
