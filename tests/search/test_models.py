"""The search among finite models and curves, on model-labelled pairs and traps for each form."""

import json
from pathlib import Path

import pytest

from proofkit.language import parse_claim
from proofkit.search.budget import Budget
from proofkit.search.hunt.hunter import Hunter
from proofkit.search.hunt.orders import Orders
from proofkit.search.models import seeker
from proofkit.search.settle import settle
from proofkit.trusted.counterexample import confirm
from proofkit.trusted.errors import Rejected


def cases(name):
    lines = (Path(__file__).parents[1] / "cases" / f"{name}.jsonl").read_text().splitlines()
    return {record["id"]: record for record in map(json.loads, lines)}


PAIRS, TRAPS = cases("form_pairs"), cases("form_traps")
RARE = ("endless-differences", "product-of-means")  # their models take seconds to come by


def claim_of(record):
    return parse_claim(record["claim"], record["for"], record["given"])


@pytest.fixture(autouse=True)
def unpolished(monkeypatch):
    monkeypatch.setattr(seeker, "_POLISH_SECONDS", 0)


@pytest.mark.parametrize(
    "name", [key[:-6] for key in PAIRS if key.endswith("false") and key[:-6] not in RARE]
)
def test_a_false_twin_is_refuted_by_what_leaves_the_true_one_standing(name):
    false, true = (claim_of(PAIRS[f"{name}-{side}"]) for side in ("false", "true"))
    hunter = Hunter(false, 0)
    hunter.sweep(Budget(0.05), 12)
    Orders(hunter, false).follow(Budget(1))
    hunter.sweep(Budget(1.5), 400)
    hunter.descend(Budget(1), 20)
    certificate = json.loads(json.dumps(hunter.refutation.certificate, sort_keys=True))
    confirm(false, certificate)
    with pytest.raises(Rejected):
        confirm(true, certificate)


@pytest.mark.parametrize("name", TRAPS)
def test_a_trap_is_refuted_or_undecided_for_its_reason(name):
    record = TRAPS[name]
    *_, result = settle(claim_of(record), 3 if record["truth"] is False else 0.1)
    assert result.verdict == ("refuted" if record["truth"] is False else "undecided")
    assert record.get("says", "false") in result.evidence


def test_a_weak_verdict_says_what_was_tried():
    *_, result = settle(claim_of(PAIRS["max-min-true"]), 0.2)
    assert result.verdict in ("tested", "certified")
    assert result.verdict == "certified" or "the points of A up to" in result.evidence
