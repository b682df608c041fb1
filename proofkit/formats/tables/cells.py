"""The numbers in the cells of a CSV file, with either decimal mark and any grouping."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable

import numpy as np

from proofkit.language.errors import InputError

NUMBER = re.compile(
    r"[+-]?(?:(?:\d(?:[\d.,' ]*[\d.])?|[.,]\d+)(?:e[+-]?\d+)?|nan|inf|infinity)", re.IGNORECASE
)
MISSING = re.compile(r"|#?n/?a|null|none|\?|-|#\S*[!?]", re.IGNORECASE)
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,' ])\d{3}(?:\1\d{3})*")

Row = tuple[int, list[str]]
"""The number of a line, and its cells."""


def count_numbers(cells: Iterable[str]) -> int:
    return sum(bool(NUMBER.fullmatch(cell)) for cell in cells)


def is_one_number(text: str) -> bool:
    """Whether some decimal mark makes the cell a single number."""
    return any(_is_float(_ungrouped(text, mark)) for mark in ".,")


def decimal_mark(records: Iterable[Row], point_may_group: bool) -> str:
    """The first number that can be read in only one way decides for the file."""
    doubt = None
    for line, cells in records:
        for cell in cells:
            marks = [character for character in cell if character in ".,"]
            if not marks or not NUMBER.fullmatch(cell):
                continue
            if _EITHER_WAY.fullmatch(cell):
                doubt = doubt or ((line, cell) if point_may_group or "," in cell else None)
            elif marks.count(marks[-1]) == 1:
                return marks[-1]
            else:
                return "," if marks[-1] == "." else "."
    if doubt:
        line, cell = doubt
        raise InputError(
            f"line {line}: the {'comma' if ',' in cell else 'point'} in {cell!r} may mark decimals or "
            "thousands; say which mark is the decimal one, with --decimal comma or --decimal point"
        )
    return "."


def floats(cells: list[str]) -> np.ndarray | None:
    """The cells as numbers, or None unless all are plain and finite."""
    try:
        values = np.array(cells, dtype=float)
    except ValueError:
        return None
    return values if np.isfinite(values).all() else None


def plain(cell: str, mark: str, line: int, column: int) -> str:
    """The number with a decimal point and no grouping."""
    place = f"line {line}, column {column}"
    if MISSING.fullmatch(cell):
        raise InputError(f"{place}: the value is missing" + (f" ({cell!r})" if cell else ""))
    text = _ungrouped(cell, mark)
    if not text and NUMBER.fullmatch(cell):
        raise InputError(f"{place}: {cell!r} has a decimal point, but the file has decimal commas")
    if not _is_float(text):
        raise InputError(f"{place}: {cell[:40]!r} is not a number")
    if not math.isfinite(value := float(text)):
        raise InputError(f"{place}: the value is {'NaN' if math.isnan(value) else 'infinite in float64'}")
    return text


def _ungrouped(cell: str, mark: str) -> str:
    """Empty if it has a point that is neither its decimal mark nor a grouping."""
    whole, found, fraction = cell.partition(mark)
    if grouped := _GROUPED.fullmatch(whole):
        whole = whole.replace(grouped[1], "")
    elif mark == "," and "." in cell:
        return ""
    return f"{whole}.{fraction}" if found else whole


def _is_float(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True
