"""The share of each file's true claims that the search proves, by counted work and so on any machine."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from proofkit.language import parse_claim
from proofkit.language.tree import conjuncts
from proofkit.search.budget import Budget
from proofkit.search.prove import prove

CASES = Path(__file__).parents[1] / "cases"
LEAST = {"claims": 28, "held_out_claims": 28, "fresh_claims": 32}


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.thorough] * (name != "claims")) for name in LEAST]
)
def test_the_rate_does_not_fall(name):
    missed, lines = [], (CASES / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    true = [case for case in map(json.loads, lines) if case["truth"] is True]
    for case in true:
        claim, budget = parse_claim(case["claim"], case["for"], case["given"]), Budget(1)
        if not all(prove(replace(claim, relation=link), budget) for link in conjuncts(claim.relation)):
            missed.append(case["id"])
    assert len(true) - len(missed) >= LEAST[name], missed
