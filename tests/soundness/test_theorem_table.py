"""The counterexample search shares no reasoning with the table of theorems, so it can test each row."""

import pytest

from proofkit.language import parse_claim, parse_definitions
from proofkit.search.budget import Budget
from proofkit.search.hunt.hunter import Hunter
from proofkit.trusted.axioms import ABBREVIATIONS, AXIOMS

SCHEMATIC = ("partial", "value", "end(")
PLAIN = [
    name
    for name, row in AXIOMS.items()
    if not row.exists and not any(word in kind for kind in row.variables.values() for word in SCHEMATIC)
]


def hunted(row, conclusion):
    hunter = Hunter(parse_claim(conclusion, row.variables, row.given, parse_definitions(ABBREVIATIONS)), 0)
    hunter.sweep(Budget(0.15), 150)
    hunter.descend(Budget(0.1), 24)
    return hunter


@pytest.mark.parametrize("name", PLAIN)
def test_no_row_is_refuted_or_undefined(name):
    hunter = hunted(AXIOMS[name], AXIOMS[name].then)
    assert hunter.point and not hunter.refutation and not hunter.undefined


@pytest.mark.parametrize(("name", "old", "new"), [("weyl", "opnorm", "smin"), ("smooth_convex", "2*L", "L")])
def test_a_slip_in_a_row_would_be_found(name, old, new):
    assert hunted(AXIOMS[name], AXIOMS[name].then.replace(old, new)).refutation
