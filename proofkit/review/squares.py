"""A matrix that the paper declares symmetric or positive has that domain in the claim."""

from __future__ import annotations

import re
from dataclasses import replace

from proofkit.reader.claims import Written
from proofkit.reader.terms import MATRIX

KINDS = ("symmetric", "psd", "pd")
_VALUES = re.compile(r"matrix\((\w+), (\w+)\)(?=\)*$)")  # of a variable, or of the members of a family


def with_kinds(written: Written) -> Written:
    for name, term in written.spelt.items():
        found = _VALUES.search(written.variables.get(name, ""))
        if found and term.shape == MATRIX and term.span in KINDS:
            domain = _VALUES.sub(f"{term.span}({found[1]})", found.string)
            written = _merged(
                replace(written, variables={**written.variables, name: domain}), *found.groups()
            )
    return written


def _merged(written: Written, rows: str, columns: str) -> Written:
    """With one name for the two sizes, since the matrix is square."""
    if rows == columns:
        return written

    def renamed(text: str) -> str:
        return re.sub(rf"\b{columns}\b", rows, text)

    sizes = {rows: written.variables[rows]}  # a size is declared before its first use
    return replace(
        written,
        claim=renamed(written.claim),
        variables=sizes
        | {name: renamed(text) for name, text in written.variables.items() if name != columns},
        given=[*map(renamed, written.given)],
        defined={renamed(condition): term for condition, term in written.defined.items()},
    )
