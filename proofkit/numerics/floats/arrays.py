"""Matrices and tables of floats, with leading axes that run over many points."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate
from typing import Any

import numpy as np

from proofkit.language.errors import Unhandled

MATRIX_OPS = (
    *("matmul", "matpow", "dot", "hadamard", "transpose", "eye", "ones"),
    *("diag", "dim", "trace", "det", "inv"),
    *("norm", "fronorm", "opnorm", "smin", "lmin", "lmax"),
)
_MAX_POWER = 64


class Unsupported(Unhandled):
    """Floats cannot evaluate this: the shapes do not fit, or it is too large."""


@dataclass(frozen=True)
class Matrix:
    data: np.ndarray  # the last two axes are the rows and columns


def rows(value: Any) -> np.ndarray:
    if not isinstance(value, Matrix | np.ndarray | np.floating | float):
        raise Unsupported
    return value.data if isinstance(value, Matrix) else np.asarray(value)[..., None, None]


def squeezed(data: np.ndarray) -> Any:
    return data[..., 0, 0] if data.shape[-2:] == (1, 1) else Matrix(data)


def gather(items: Sequence[Any], index: Any) -> Any:
    """items[index] at each point, and NaN where there is no such item."""
    if np.ndim(index) == 0 and index in range(len(items)):
        return items[int(index)]
    if not items:
        return np.float64("nan")
    valid = (index >= 0) & (index < len(items)) & (index == np.floor(index))
    table = np.stack(np.broadcast_arrays(*map(rows, items)), axis=-1)
    places = np.where(valid, index, 0).astype(int)[..., None, None, None]
    axes = max(table.ndim, places.ndim)
    table, places = (np.reshape(x, (1,) * (axes - x.ndim) + x.shape) for x in (table, places))
    chosen = np.take_along_axis(table, places, axis=-1)[..., 0]
    return squeezed(np.where(np.asarray(valid)[..., None, None], chosen, np.nan))


def _need(condition: bool) -> None:
    if not condition:
        raise Unsupported


def apply_matrix(op: str, args: Sequence[Any]) -> Any:
    first, *others = arrays = [rows(arg) for arg in args]
    height, width = first.shape[-2:]
    match op:
        case "add" | "hadamard" | "dot":
            _need(
                all(other.shape[-2:] == (height, width) for other in others) and (op != "dot" or width == 1)
            )
            combined = reduce(np.add if op == "add" else np.multiply, arrays)
            return combined.sum(axis=(-2, -1)) if op == "dot" else squeezed(combined)
        case "mul" | "div":
            _need(sum(isinstance(arg, Matrix) for arg in args) == 1)
            return squeezed(reduce(np.multiply if op == "mul" else np.divide, arrays))
        case "neg" | "transpose":
            return squeezed(-first if op == "neg" else first.swapaxes(-1, -2))
        case "matmul":
            _need(width == others[0].shape[-2])
            return squeezed(first @ others[0])
        case "matpow":
            _need(height == width and not isinstance(args[1], Matrix))
            highest = int(min(np.max(np.nan_to_num(args[1])), _MAX_POWER))
            powers = accumulate([first] * highest, np.matmul, initial=np.eye(height))
            return gather([*map(squeezed, powers)], args[1])
        case "eye":
            _need(1 <= first.flat[0] <= 200)
            return squeezed(np.eye(int(first.flat[0])))
        case "ones":
            _need(1 <= first.flat[0] <= 200)
            return squeezed(np.ones((int(first.flat[0]), 1)))
        case "diag" | "dim":
            _need(width == 1)
            return squeezed(first * np.eye(height)) if op == "diag" else np.float64(height)
        case "norm" | "fronorm":
            _need(op == "fronorm" or width == 1)
            return np.sqrt((first * first).sum(axis=(-2, -1)))
        case "trace":
            _need(height == width)
            return np.trace(first, axis1=-2, axis2=-1)
    return _decomposed(op, first)


def _decomposed(op: str, data: np.ndarray) -> Any:
    """LAPACK refuses a whole batch for one bad matrix, so those are replaced, and give NaN."""
    height, width = data.shape[-2:]
    _need(op in ("opnorm", "smin") or (op in ("det", "inv", "lmin", "lmax") and height == width))
    size = np.abs(data).max(axis=(-2, -1))
    good = size < 1e100
    if op in ("lmin", "lmax"):
        good &= np.abs(data - data.swapaxes(-1, -2)).max(axis=(-2, -1)) <= 1e-8 * size
    if op == "inv":
        good &= np.abs(np.linalg.det(data)) > 0
    safe = np.where(good[..., None, None], data, np.eye(height, width))
    if op == "inv":
        return squeezed(np.where(good[..., None, None], np.linalg.inv(safe), np.nan))
    if op == "det":
        return np.where(good, np.linalg.det(safe), np.nan)
    ascending = np.linalg.eigvalsh(safe) if op[0] == "l" else np.linalg.svdvals(safe)[..., ::-1]
    return np.where(good, ascending[..., 0 if op.endswith("min") else -1], np.nan)
