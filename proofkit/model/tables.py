"""A finite model as tables: one of the outcomes, and one for the maps on each list of arguments."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from proofkit.model.phrases import value_text

Table = list[list[str]]  # the first row is the heading
_MOST_ROWS, _WIDEST = 32, 60


def witness_tables(witness: Mapping[str, Any], domains: Mapping[str, str]) -> list[Table]:
    """Tables for the values that a line would not show well. `domains` holds each domain as text."""
    tables = [_outcomes(witness, domains), *_maps(witness, domains)]
    return [
        table
        for table in tables
        if 2 < len(table) <= _MOST_ROWS + 1 and all(len(cell) <= _WIDEST for row in table for cell in row)
    ]


def table_lines(table: Table) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in table]


def _outcomes(witness: Mapping[str, Any], domains: Mapping[str, str]) -> Table:
    shared = {
        name: value for name, value in witness.items() if _is_on_common_table(value, domains.get(name, ""))
    }
    chances = {tuple(value["probabilities"]) for value in shared.values()}
    if len(chances) != 1 or (len(shared) == 1 and domains[next(iter(shared))].startswith("random")):
        return []
    columns = [["probability", *chances.pop()]]
    for name, value in shared.items():
        if domains[name] == "filtration":
            columns += _tree(name, value["values"])
        else:
            columns.append([name, *map(value_text, value.get("values") or value["joint values"])])
    return [list(row) for row in zip(*columns, strict=True)]


def _is_on_common_table(value: Any, domain: str) -> bool:
    if not isinstance(value, dict) or "probabilities" not in value or "tied to" in value:
        return False
    return "joint values" in value or not (domain.startswith(("iid", "law")) or not domain)


def _tree(name: str, paths: Sequence[Sequence[str]]) -> list[list[str]]:
    """A filtration as one row for each time. Outcomes with the same entry cannot be told apart then."""
    depth = max(1, *map(len, paths))
    headings = [f"{name}[{time}]" + " on" * (time == depth - 1) for time in range(depth)]
    return [
        [heading, *("".join(path[: time + 1]) for path in paths)] for time, heading in enumerate(headings)
    ]


def _maps(witness: Mapping[str, Any], domains: Mapping[str, str]) -> Iterator[Table]:
    groups: dict[str, Table] = {}
    for name, value in witness.items():
        if isinstance(value, dict) and "at" in value:
            points = [
                *(", ".join(map(value_text, point)) for point in value["at"]),
                *["elsewhere"] * ("elsewhere" in value),
            ]
            entries = [*value["values"], *([value["elsewhere"]] if "elsewhere" in value else [])]
            arguments = domains.get(name, name).split(",")[0]
            table = groups.setdefault(f"{arguments}{points}", [["at"], *([point] for point in points)])
            for row, entry in zip(table, (name, *entries), strict=True):
                row.append(value_text(entry))
    return iter(groups.values())
