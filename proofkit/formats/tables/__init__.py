"""A matrix of numbers, from a `.npy` file or from CSV as people and spreadsheets save it."""

from __future__ import annotations

import csv
import re
from pathlib import Path

import numpy as np

from proofkit.formats.files import decoded, read_bytes
from proofkit.formats.tables import cells
from proofkit.formats.tables.layout import TableLayout, TableOptions
from proofkit.language.errors import InputError

MAX_CSV_BYTES = 2**30

_TYPOGRAPHY = str.maketrans({"\u2212": "-", "\u2013": "-", "\u00a0": " ", "\u202f": " ", "\u2019": "'"})
# A no-break space between digits groups them, and must not become a delimiter.
_GROUPING_SPACE = re.compile(r"(?<=\d)[\u00a0\u202f](?=\d{3}(?!\d))")


def read_table(path: Path, exact: bool = False, stated: TableOptions | None = None) -> np.ndarray:
    """One row for each record. With `exact`, the entries of a CSV file stay decimal strings."""
    if path.suffix.lower() == ".npy":
        return _read_npy(path)
    if path.suffix.lower() in (".npz", ".xlsx", ".xls", ".ods", ".mat", ".parquet"):
        raise InputError(f"{path}: {path.suffix} files are not read; save the matrix as .npy or CSV")
    text = decoded(read_bytes(path, MAX_CSV_BYTES))
    if "\0" in text:
        raise InputError(f"{path}: this is not text in a known encoding; save it as CSV in UTF-8")
    if not text.isascii():
        text = _GROUPING_SPACE.sub("'", text).translate(_TYPOGRAPHY)
    try:
        return _read_csv(text.splitlines(), exact, stated or TableOptions())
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


def _read_csv(lines: list[str], exact: bool, stated: TableOptions) -> np.ndarray:
    layout = TableLayout(lines, stated)
    # Semicolons are the sign of a country in which a point may group thousands.
    semicolons = layout.delimiter == ";" and any(";" in line for line in lines)
    in_doubt = semicolons or any(('"' if layout.delimiter == "," else ",") in line for line in lines)
    mark = stated.decimal_mark or (cells.decimal_mark(layout.records(), semicolons) if in_doubt else ".")
    table = []
    for line, texts in layout.records():
        values = cells.floats(texts) if mark == "." else None
        if values is None:
            numbered = enumerate(texts, layout.columns.start + 1)
            texts = [cells.plain(text, mark, line, column) for column, text in numbered]
            values = np.array(texts, dtype=float)
        table.append(np.array(texts, dtype=object) if exact else values)
    return np.array(table)
