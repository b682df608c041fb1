"""The two documents that are certified from their hypotheses to their theorems."""

from dataclasses import replace
from functools import cache

import pytest

import proofkit
import theorem
from proofkit.runner.advice import advice_for
from proofkit.runner.graph import in_order
from proofkit.search.settle import settle
from proofkit.trusted.premises import Argument
from tests.thorough import sampled

HYPOTHESES = {"rademacher": ["signs", "finite"], "sgd": ["start", "update", "unbiased", "variance"]}
SLIPS = [
    (name, node, slip) for name in HYPOTHESES for node in theorem.load(name).nodes for slip in node.slips
]


@cache
def verified(name):
    return proofkit.verify(name, jobs=1)


@pytest.mark.thorough
@pytest.mark.parametrize("name", HYPOTHESES)
def test_all_but_the_hypotheses_is_certified(name):
    assert [node.id for node in verified(name).nodes if node.verdict != "certified"] == HYPOTHESES[name]
    assert not any(node.unchecked for node in theorem.load(name).nodes)


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("name", "result", "hypotheses"),
    [
        ("sgd", "convergence", HYPOTHESES["sgd"]),
        ("rademacher", "bound", ["signs"]),
        ("rademacher", "finite-bound", ["signs", "finite"]),
    ],
)
def test_a_theorem_rests_on_its_hypotheses_alone(name, result, hypotheses):
    assert verified(name)[result].rests_on == hypotheses


@pytest.mark.thorough
@pytest.mark.parametrize("name", HYPOTHESES)
def test_the_certificate_is_accepted(name, tmp_path):
    proofkit.write_report(verified(name), tmp_path)
    assert not proofkit.recheck(tmp_path / "certificate.json", name).rejected


def verdict(document, node_id, claim):
    """Of one claim in the place of a node's own, without checking the nodes before it."""
    nodes = [replace(node, claims=[claim]) if node.id == node_id else node for node in document.nodes]
    argument = Argument(in_order(replace(document, nodes=nodes)))
    obligation = argument.obligation(node_id, argument.links[node_id].claims[0])
    *_, last = settle(obligation.claim, 3, advice=advice_for(argument, obligation))
    return last.verdict


@pytest.mark.parametrize("case", sampled(SLIPS, len(SLIPS)), ids=lambda case: case[2].name)
def test_a_named_slip_loses_the_certificate(case):
    name, node, slip = case
    (claim,), ((old, new),) = node.claims, slip.replace.items()
    assert verdict(theorem.load(name), node.id, claim) == "certified"
    assert verdict(theorem.load(name), node.id, claim.replace(old, new)) in ("refuted", "undecided")


@pytest.mark.parametrize("name", HYPOTHESES)
def test_the_last_theorem_follows_from_the_steps_before_it(name):
    last = (document := theorem.load(name)).nodes[-1]
    assert verdict(document, last.id, last.claims[0]) == "certified"
