"""Where the numbers lie in a CSV file: its delimiter, and the titles, header and labels around them."""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from proofkit.formats.tables import doubts
from proofkit.formats.tables.cells import MISSING, Row, count_numbers
from proofkit.language.errors import InputError

# The layout is judged from this many rows.
OPENING_ROWS = 100
# On a tie the first wins: in "1,5;2,5" the commas are decimal.
DELIMITERS = ("\t", ";", "|", ",", " ")

# What a spreadsheet shows in place of a number that is too wide, or that it could not compute.
_FAILED_CELL = re.compile(r"#{3,}|#[A-Z/.]+")
_DRESSED_NUMBER = re.compile(r"[($€£+-]*[\d.,．' ]*\d[)%$€£ -]*")
# In a single column, this is how an empty cell differs from an empty line.
_EMPTY_CELL = '""'
_SUMMARY = re.compile(r"(?i)(?:grand )?totals?|sum|mean|average")


@dataclass(frozen=True)
class TableOptions:
    """What the user has said of a file. None leaves it to the contents."""

    header: bool | None = None
    row_labels: bool | None = None
    decimal_mark: str | None = None


class TableLayout:
    def __init__(self, lines: list[str], stated: TableOptions) -> None:
        self._lines = lines
        self.delimiter = _delimiter(lines, stated)
        opening = list(islice(_rows(lines, self.delimiter), OPENING_ROWS))
        self._start = _first_record(opening, stated, lines)
        records = opening[self._start :]
        heading_line, heading = opening[self._start - 1] if self._start else (0, [])
        self._heading = heading
        records = [record for record in records if not self._repeats_heading(record[1])]
        if not records:
            raise InputError("there are no rows of numbers below its last heading")
        width = Counter(len(cells) for _, cells in records).most_common(1)[0][0]
        # A spreadsheet pads a title to the width of its table.
        padded = bool(heading) and len(self._with_empty_cells(heading_line)) >= width > len(heading)
        if stated.decimal_mark is None and not padded and self.delimiter in ", ":
            doubts.about_commas(heading, records, lines, self.delimiter)
        if stated.header is None and len(heading) < width:
            doubts.about_header(records, lines)
        self.columns = slice(_first_column([] if padded else heading, records, width, stated), width)
        self._has_labels = any(any(cells[: self.columns.start]) for _, cells in records)
        if width == 1 and _EMPTY_CELL in lines[heading_line:]:
            raise InputError(f"line {lines.index(_EMPTY_CELL, heading_line) + 1}: the value is missing")
        if width < len(heading) <= len(self._with_empty_cells(records[0][0])):
            # Dropping it would change the dimension, and with it every entry of a kernel.
            raise InputError(f"the column {heading[width]!r} has no values: fill it in, or delete it")

    def records(self) -> Iterator[Row]:
        columns = self.columns
        for line, cells in islice(_rows(self._lines, self.delimiter), self._start, None):
            if self._repeats_heading(cells):
                continue
            if len(cells) != columns.stop or (not self._has_labels and any(cells[: columns.start])):
                count = len(cells[columns.start :])
                raise InputError(
                    f"ragged rows: line {line} has {count} value{'s' * (count != 1)} where the others have "
                    f"{columns.stop - columns.start}; it reads {self._lines[line - 1].strip()[:60]!r}"
                )
            if columns.start and _SUMMARY.fullmatch(label := cells[columns.start - 1]):
                raise InputError(f"line {line}: the row {label!r} may be no input; delete it, or rename it")
            yield line, cells[columns]

    def _repeats_heading(self, cells: list[str]) -> bool:
        return cells == self._heading and count_numbers(cells) < len(cells)

    def _with_empty_cells(self, line: int) -> list[str]:
        text = self._lines[line - 1].strip(" ")
        return next(csv.reader([text], delimiter=self.delimiter, skipinitialspace=True))


def _rows(lines: list[str], delimiter: str) -> Iterator[Row]:
    """The rows of cells, without empty rows, comments, and empty cells at the end."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    for raw in reader:
        cells = [cell.strip() for cell in raw]
        while cells and not cells[-1]:
            cells.pop()
        if cells and not (cells[0].startswith(("#", "```", "sep=")) and _is_comment(cells)):
            yield reader.line_num, cells


def _is_comment(cells: list[str]) -> bool:
    failed = _FAILED_CELL.fullmatch(cells[0]) and count_numbers(cells) == len(cells) - 1 > 0
    return not (failed or MISSING.fullmatch(cells[0]))


def _delimiter(lines: list[str], stated: TableOptions) -> str:
    if lines and (declared := re.fullmatch(r'"?sep=([\t;|,])"?', lines[0])):
        return declared[1]
    # Decimal commas can stand between commas only in quotes.
    no_comma = stated.decimal_mark == "," and not any(re.search(r'"[^"]*\d,\d', line) for line in lines)
    return max((d for d in DELIMITERS if not (no_comma and d == ",")), key=lambda d: _fit(lines, d))


def _fit(lines: list[str], delimiter: str) -> int:
    """How well this delimiter splits the opening rows into numbers."""
    try:
        return sum(min(count_numbers(cells), 2) for _, cells in islice(_rows(lines, delimiter), OPENING_ROWS))
    except csv.Error:
        return -1


def _first_record(opening: list[Row], stated: TableOptions, lines: list[str]) -> int:
    """Where the titles and the header end. A record with a bad cell must not pass for one of them."""
    widths = Counter(len(cells) for _, cells in opening if count_numbers(cells))
    if not widths:
        raise InputError("there are no rows of numbers in it")
    width, start, named = max(widths, key=lambda width: (widths[width], width)), 0, False
    for index, (line, cells) in enumerate(opening):
        numbers, words = count_numbers(cells), sum(not MISSING.fullmatch(cell) for cell in cells)
        units = index == start > 0 and set(cells) == {"-"}
        if len(cells) == width and not units:
            if not named and stated.header is not False and _numbers_the_columns(cells, opening[index + 1 :]):
                start, named = index + 1, True
                break
            if numbers == words:
                break
            if all(map(_DRESSED_NUMBER.fullmatch, cells)) and (named or not stated.header):
                if named or numbers or stated.header is False:
                    break
                raise doubts.unsure_of_header(line, lines)
        # Only a header can show that numbers above it were part of a title.
        if units or (not numbers and words and (index == start or len(cells) == width)):
            start, named = index + 1, named or len(cells) == width
    if stated.header and not named:
        full = (index for index in range(start, len(opening)) if len(opening[index][1]) == width)
        start = next(full, start - 1) + 1
    return start


def _numbers_the_columns(cells: list[str], later: list[Row]) -> bool:
    """Whether this is the header that pandas writes beside its row labels, for columns with no names."""
    return cells == ["", *map(str, range(len(cells) - 1))] and bool(later) and all(row[0] for _, row in later)


def _first_column(heading: list[str], records: list[Row], width: int, stated: TableOptions) -> int:
    """Leave out empty columns on the left, and a column of row labels."""
    first = min(next(index for index, cell in enumerate(cells) if cell) for _, cells in records)
    if stated.row_labels and width <= first + 1:
        raise InputError("it has no column of numbers beside its row labels")
    if stated.row_labels is not None or width <= first + 1:
        return first + bool(stated.row_labels)
    if len(heading) == width and not heading[first]:
        labels = [cells[first] for _, cells in records if len(cells) > first]
        if len(set(labels)) == len(labels) and all(
            label.isdigit() or not count_numbers([label]) for label in labels
        ):
            return first + 1
    doubts.about_row_labels(heading, records, first, width)
    return first
