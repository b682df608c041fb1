"""A matrix of numbers, from a `.npy` file or from CSV as people and spreadsheets save it."""

from __future__ import annotations

import csv
import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from proofkit.formats.files import read_text
from proofkit.language.errors import InputError

MAX_CSV_BYTES = 2**30
# Titles and the header are looked for, and the delimiter is chosen, in this many rows.
OPENING_ROWS = 100
# On a tie the first wins: in "1,5;2,5" the commas are decimal.
DELIMITERS = ("\t", ";", "|", ",", " ")

_NUMBER = re.compile(
    r"[+-]?(?:(?:\d(?:[\d.,' ]*[\d.])?|[.,]\d+)(?:e[+-]?\d+)?|nan|inf|infinity)", re.IGNORECASE
)
_MISSING = re.compile(r"|#?n/?a|null|none|\?|-|#.*[!?]", re.IGNORECASE)
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,' ])\d{3}(?:\1\d{3})*")
_TYPOGRAPHY = str.maketrans({"\u2212": "-", "\u2013": "-", "\u00a0": " ", "\u202f": " ", "\u2019": "'"})

Row = tuple[int, list[str]]
"""The number of a line, and its cells."""


def read_table(path: Path, exact: bool = False) -> np.ndarray:
    """One row for each record. With `exact`, the entries of a CSV file stay decimal strings."""
    if path.suffix.lower() == ".npy":
        return _read_npy(path)
    if path.suffix.lower() in (".npz", ".xlsx", ".xls", ".ods", ".mat", ".parquet"):
        raise InputError(f"{path}: {path.suffix} files are not read; save the matrix as .npy or CSV")
    text = read_text(path, MAX_CSV_BYTES)
    try:
        return _read_csv((text if text.isascii() else text.translate(_TYPOGRAPHY)).splitlines(), exact)
    except (InputError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from None


def _read_npy(path: Path) -> np.ndarray:
    try:
        array = np.lib.format.open_memmap(path, mode="r")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except ValueError as error:
        raise InputError(f"{path} is not a complete .npy file of numbers: {error}") from None
    return array[:, None] if array.ndim == 1 else array


def _read_csv(lines: list[str], exact: bool) -> np.ndarray:
    delimiter = max(DELIMITERS, key=lambda candidate: _fit(lines, candidate))
    opening = list(islice(_rows(lines, delimiter), OPENING_ROWS))
    start = _first_record(opening)
    header = opening[start - 1][1] if start else []
    columns = _columns(opening[start:], header)
    first_line = lines[opening[start][0] - 1].strip(" ")
    with_empty_cells = next(csv.reader([first_line], delimiter=delimiter, skipinitialspace=True))
    if columns.stop < len(header) <= len(with_empty_cells):
        # Dropping it would change the dimension, and with it every entry of a kernel.
        raise InputError(f"the column {header[columns.stop]!r} has no values: fill it in, or delete it")

    def records() -> Iterator[Row]:
        for line, cells in islice(_rows(lines, delimiter), start, None):
            if cells == header:
                continue
            if len(cells) != columns.stop or (not header and any(cells[: columns.start])):
                raise InputError(
                    f"ragged rows: line {line} has {_count(cells[columns.start :])} where the others have "
                    f"{columns.stop - columns.start}; it reads {lines[line - 1].strip()[:60]!r}"
                )
            yield line, cells[columns]

    commas_in_cells = any(("," in line if delimiter != "," else '"' in line) for line in lines)
    mark = _decimal_mark(records()) if commas_in_cells else "."
    table = []
    for line, cells in records():
        values = _floats(cells) if mark == "." else None
        if values is None:
            cells = [_plain(cell, mark, line, column) for column, cell in enumerate(cells, columns.start + 1)]
            values = np.array(cells, dtype=float)
        table.append(np.array(cells, dtype=object) if exact else values)
    return np.array(table)


def _count(cells: list[str]) -> str:
    return "1 value" if len(cells) == 1 else f"{len(cells)} values"


def _rows(lines: list[str], delimiter: str) -> Iterator[Row]:
    """Without empty rows, comments, and empty cells at the end."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    for raw in reader:
        cells = [cell.strip() for cell in raw]
        while cells and not cells[-1]:
            cells.pop()
        if cells and not (cells[0].startswith(("#", "```")) and not _MISSING.fullmatch(cells[0])):
            yield reader.line_num, cells


def _numbers(cells: list[str]) -> int:
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)


def _fit(lines: list[str], delimiter: str) -> int:
    """How well this delimiter splits the opening rows into numbers."""
    try:
        return sum(min(_numbers(cells), 2) for _, cells in islice(_rows(lines, delimiter), OPENING_ROWS))
    except csv.Error:
        return -1


def _first_record(opening: list[Row]) -> int:
    """Where the titles and the header end. A record with a bad cell must not pass for one of them."""
    widths = Counter(len(cells) for _, cells in opening if _numbers(cells))
    if not widths:
        raise InputError("there are no rows of numbers in it")
    width, start = max(widths, key=lambda width: (widths[width], width)), 0
    for index, (_, cells) in enumerate(opening):
        numbers, words = _numbers(cells), sum(not _MISSING.fullmatch(cell) for cell in cells)
        if _numbers_the_columns(cells, opening[index + 1 :]):
            return index + 1
        units = index == start > 0 and set(cells) == {"-"}
        if len(cells) == width and numbers == words and not units:
            break
        # Only a header can show that numbers above it were part of a title.
        if units or (not numbers and words and (index == start or len(cells) == width)):
            start = index + 1
    if start == len(opening):
        raise InputError("there are no rows of numbers below its last heading")
    return start


def _numbers_the_columns(cells: list[str], later: list[Row]) -> bool:
    """Whether this is the header that pandas writes for columns with no names."""
    labels = [str(index) for index in range(len(cells))]
    if cells == ["", *labels[:-1]]:
        return bool(later) and all(row[0] for _, row in later)
    if cells == labels and len(cells) > 2 and later and not any(c.isdigit() for _, row in later for c in row):
        raise InputError(
            "the row 0, 1, 2, … may be a header or an input: delete it, or write it 0.0, 1.0, 2.0, …"
        )
    return False


def _columns(records: list[Row], header: list[str]) -> slice:
    """Leave out empty columns on the left, and a first column of row labels that the header does not name."""
    width = Counter(len(cells) for _, cells in records).most_common(1)[0][0]
    first = min(next(index for index, cell in enumerate(cells) if cell) for _, cells in records)
    if len(header) == width > first + 1 and not header[first]:
        labels = [cells[first] for _, cells in records if len(cells) > first]
        if len(set(labels)) == len(labels) and all(
            label.isdigit() or not _numbers([label]) for label in labels
        ):
            first += 1
    return slice(first, width)


def _decimal_mark(records: Iterator[Row]) -> str:
    """The first number that can be read in only one way decides for the file."""
    doubt = None
    for line, cells in records:
        for cell in cells:
            marks = [character for character in cell if character in ".,"]
            if not marks or not _NUMBER.fullmatch(cell):
                continue
            if _EITHER_WAY.fullmatch(cell):
                doubt = doubt or ((line, cell) if "," in cell else None)
            elif marks.count(marks[-1]) == 1:
                return marks[-1]
            else:
                return "," if marks[-1] == "." else "."
    if doubt:
        raise InputError(
            f"line {doubt[0]}: the comma in {doubt[1]!r} may mark decimals or thousands; "
            "save the numbers with a decimal point and no grouping"
        )
    return "."


def _floats(cells: list[str]) -> np.ndarray | None:
    try:
        values = np.array(cells, dtype=float)
    except ValueError:
        return None
    return values if np.isfinite(values).all() else None


def _plain(cell: str, mark: str, line: int, column: int) -> str:
    """The number with a decimal point and no grouping."""
    place = f"line {line}, column {column}"
    if _MISSING.fullmatch(cell):
        raise InputError(f"{place}: the value is missing" + (f" ({cell!r})" if cell else ""))
    whole, found, fraction = cell.partition(mark)
    if grouped := _GROUPED.fullmatch(whole):
        whole = whole.replace(grouped[1], "")
    elif mark == "," and "." in cell and _NUMBER.fullmatch(cell):
        raise InputError(f"{place}: {cell!r} has a decimal point, but other numbers have a decimal comma")
    plain = f"{whole}.{fraction}" if found else whole
    try:
        value = float(plain)
    except ValueError:
        raise InputError(f"{place}: {cell[:40]!r} is not a number") from None
    if not math.isfinite(value):
        raise InputError(f"{place}: the value is {'NaN' if math.isnan(value) else 'infinite in float64'}")
    return plain
