"""The share of each file's true claims that the search proves, by counted work and so on any machine."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from proofkit.language import parse_claim
from proofkit.language.tree import conjuncts
from proofkit.search.budget import Budget
from proofkit.search.prove import prove
from tests.thorough import sampled

CASES = Path(__file__).parents[1] / "cases"
# A file, one in how many of its true claims is tried, and how many of those must be proved.
RATES = [
    ("claims", 6, 5),
    ("form_pairs", 23, 3),
    pytest.param("claims", 1, 28, marks=pytest.mark.thorough),
    pytest.param("form_pairs", 1, 70, marks=pytest.mark.thorough),
    pytest.param("held_out_claims", 1, 29, marks=pytest.mark.thorough),
    pytest.param("fresh_claims", 1, 39, marks=pytest.mark.thorough),
]


def cases(name):
    return [*map(json.loads, (CASES / f"{name}.jsonl").read_text(encoding="utf-8").splitlines())]


def is_proved(case):
    claim, budget = parse_claim(case["claim"], case["for"], case["given"]), Budget(1)
    return all(prove(replace(claim, relation=link), budget) for link in conjuncts(claim.relation))


@pytest.mark.parametrize(("name", "one_in", "least"), RATES)
def test_the_rate_does_not_fall(name, one_in, least):
    true = [case for case in cases(name) if case["truth"] is True][::one_in]
    missed = [case["id"] for case in true if not is_proved(case)]
    assert len(true) - len(missed) >= least, missed


@pytest.mark.parametrize("case", sampled(cases("form_traps"), 6), ids=lambda case: case["id"])
def test_no_trap_is_proved(case):
    assert not is_proved(case)
