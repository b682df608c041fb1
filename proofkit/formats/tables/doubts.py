"""The layouts that a file's contents do not settle. Each function raises with the cause and the option."""

from __future__ import annotations

import re
from itertools import pairwise

from proofkit.formats.tables.cells import Row, count_numbers, is_one_number
from proofkit.language.errors import InputError

_WHOLE = re.compile(r"\d{1,18}")
_YEAR = re.compile(r"(?:19|20)\d\d")
_IDENTIFIER = re.compile(r"(?i)(?:.*[\W_])?(?:id|idx|index|row|no|nr)\.?|unnamed.*|(?-i:.*[a-z]I[dD])")
_WHOLE_FIELDS = re.compile(r"[+-]?\d+(?:,[+-]?\d+)*")
# No program would write these as two numbers: 1,05 and -0,5 and 1 234,5.
_SPLIT_NUMBER = re.compile(r".*,0\d+|-0,\d+|.*\d[' ]\d{3},\d+")


def about_commas(heading: list[str], records: list[Row], lines: list[str], delimiter: str) -> None:
    """The delimiter may lie within the numbers. `heading` is the last row of text above them."""
    texts = {line: lines[line - 1].strip() for line, _ in records}
    line, cells = max(records, key=lambda record: len(record[1]))
    if len(cells) <= max(len(heading), 1):
        return
    if len(heading) == 1 and all(map(is_one_number, texts.values())):
        raise InputError(
            f"one heading stands over {texts[line]!r} on line {line}, which may be {len(cells)} numbers, or "
            "one with a decimal comma or grouped digits. If it is one, give --decimal comma or remove the "
            "grouping; if not, give --decimal point"
        )
    paired = len(cells) <= 2 * len(heading) and all(map(_WHOLE_FIELDS.fullmatch, texts.values()))
    split = all(map(is_one_number, texts.values())) and any(map(_SPLIT_NUMBER.fullmatch, texts.values()))
    if delimiter == "," and ((paired and len(heading) > 1) or split):
        raise InputError(
            f"line {line}: the commas in {texts[line][:60]!r} may be decimal commas. If they are, give "
            "--decimal comma, with semicolons between any columns; if not, give --decimal point"
        )


def about_header(records: list[Row], lines: list[str]) -> None:
    """No row of text names the columns, so the first row of numbers may."""
    (line, first), later = records[0], records[1:]
    first = first[next(index for index, cell in enumerate(first) if cell) :]
    if not later:
        return
    quoted = ['"' in lines[number - 1] for number, _ in records]
    numbers = [int(cell) for cell in first if _WHOLE.fullmatch(cell)]
    rising = len(numbers) == len(first) > 1 and all(a < b for a, b in pairwise(numbers))
    below = [cell for _, cells in later for cell in cells]
    if (
        first == [str(index) for index in range(len(first))]  # as pandas names columns
        or (rising and len(later) > 1 and not any(cell.lstrip("+-").isdigit() for cell in below))
        or (rising and all(map(_YEAR.fullmatch, first)) and not any(map(_YEAR.fullmatch, below)))
        or (quoted[0] and not any(quoted[1:]) and "," not in "".join(first))
    ):
        raise unsure_of_header(line, lines)


def unsure_of_header(line: int, lines: list[str]) -> InputError:
    return InputError(
        f"line {line}: {lines[line - 1].strip()[:60]!r} may be a header or an input; "
        "give --header or --no-header"
    )


def about_row_labels(heading: list[str], records: list[Row], first: int, width: int) -> None:
    """Column `first` may number the rows. Taken for an input, it would change every entry of a kernel."""
    labels = [cells[first] for _, cells in records if len(cells) > first]
    numbers = [int(label) for label in labels if _WHOLE.fullmatch(label)]
    name = heading[first] if len(heading) == width else None
    if name == "":
        cause = "has no heading"
    elif len(labels) > 1 and all(label[:1].isalpha() and not count_numbers([label]) for label in labels):
        raise InputError(
            f"the first column holds text such as {labels[0][:40]!r}; for row labels, give --row-labels"
        )
    elif len(set(numbers)) < len(labels):
        return
    elif name and _IDENTIFIER.fullmatch(name):
        cause = f"is headed {name!r}"
    elif len(heading) == width - 1 > 1:
        cause = "is one more than the header names"
    elif _counts(numbers, records, first) and not (name and _begins_a_series(name, heading[first + 1])):
        cause = f"counts from {labels[0]}"
    else:
        return
    raise InputError(
        f"the first column {cause}, so it may hold row labels or inputs; give --row-labels or --no-row-labels"
    )


def _counts(numbers: list[int], records: list[Row], first: int) -> bool:
    """Two rows are too few to tell, unless no other cell is a whole number."""
    if len(numbers) < 2 or numbers[0] > 1 or any(b != a + 1 for a, b in pairwise(numbers)):
        return False
    others = (cell for _, cells in records for cell in cells[first + 1 :])
    return len(numbers) > 2 or not any(cell.lstrip("+-").isdigit() for cell in others)


def _begins_a_series(name: str, following: str) -> bool:
    """Whether the headings go on from the first, as x, y and V1, V2 do. Then it heads no row labels."""
    name, following = name.lower(), following.lower()
    return name[:-1] == following[:-1] and name[-1:] + following[-1:] in ("xy", "ab", "01", "12")
