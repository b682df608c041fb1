import re
from dataclasses import replace

import pytest

import proofkit
import theorem
from proofkit import Check, Document, Statement
from proofkit.runner.measure import false_alarm_share, run_experiment
from tests.thorough import sampled

DOCUMENT = theorem.load("ntk-limit")
NODES = {node.id: node for node in DOCUMENT.nodes}
FACTS = [f"F{number}" for number in range(1, 10)]
PRINTED_EDGES = {
    "1.1": "A1 F1 F2 F5 F8 F9",
    "2.1": "F1 F2 F3 F4 1.1",
    "2.2": "F1 F5 1.1",
    "3.1": "F2 F3 2.1 2.2",
    "4.1": "F5 F6 F7 3.1",
}
CHECKED = [*FACTS, *PRINTED_EDGES]
SLIPS = {f"{node.id}-{k}": (node, slip) for node in DOCUMENT.nodes for k, slip in enumerate(node.slips, 1)}


@pytest.fixture(scope="module")
def results():
    return proofkit.verify("ntk-limit", jobs=1)


def planted(entry, slip):
    if isinstance(entry, Check):
        return entry.replacing(slip.replace)
    if isinstance(entry, Statement):
        return replace(entry, claim=planted(entry.claim, slip))
    return slip.replace.get(entry, entry)


@pytest.fixture(scope="module")
def slipped():
    """One node for each slip, holding the claims that the slip changes."""
    nodes = []
    for name, (node, slip) in SLIPS.items():
        changed = [planted(entry, slip) for entry in node.claims if planted(entry, slip) != entry]
        nodes.append(replace(node, id=name, claims=changed, uses=(), notes=(), slips=()))
    return proofkit.verify(Document("Slips", nodes), jobs=1)


def test_the_graph_is_the_printed_one():
    for name in ["A1", *CHECKED]:
        assert list(NODES[name].uses) == PRINTED_EDGES.get(name, "").split()


def test_every_fact_and_step_passes_a_check(results):
    failed = [
        (node.id, claim.evidence)
        for node in results.nodes
        for claim in node.claims
        if not claim.verdict.holds
    ]
    assert failed == []
    assert results["A1"].verdict == "cited"
    assert all(results[name].verdict in ("certified", "symbolic", "enclosed", "tested") for name in CHECKED)


def test_the_theorem_comes_last_and_is_only_tested(results):
    last = results.nodes[-1]
    assert (last.kind, last.verdict) == ("theorem", "tested")
    assert {"A1", "F6", "F9"} <= set(last.rests_on)


def test_every_claim_in_the_language_is_certified(results):
    claims = [claim for node in results.nodes for claim in node.claims if claim.latex]
    assert [claim.claim for claim in claims if claim.verdict != "certified"] == []
    for name in ("F3", "F8", "1.1", "2.1", "3.1", "4.1"):
        assert any(claim.verdict == "certified" for claim in results[name].claims)


def test_the_erratum_is_refuted_as_printed_and_certified_as_corrected(results):
    errata = [node for node in results.nodes if node.kind == "erratum"]
    assert [(node.printed.verdict, node.verdict) for node in errata] == [("refuted", "certified")]
    assert results["F4-erratum"].printed.witness == {"q": "0"}


def test_the_evidence_for_the_notes_holds(results):
    evidence = [claim for node in results.nodes for note in node.notes for claim in note.evidence]
    assert len(evidence) == 4
    assert all(claim.verdict.holds for claim in evidence)


def test_the_plots_reach_the_results(results):
    assert {node.id for node in results.nodes for claim in node.claims if claim.plots} == {
        "F4",
        "F6",
        "3.1",
        "theorem",
    }


def test_every_fact_and_step_names_a_slip():
    assert all(NODES[name].slips for name in CHECKED)


@pytest.mark.parametrize("name", SLIPS, ids=[f"{node.id}: {slip.name}" for node, slip in SLIPS.values()])
def test_a_planted_slip_stops_its_node_passing(slipped, name):
    node = slipped[name]
    rejected = any(re.search(r"found .*, expected|sides differ", claim.evidence) for claim in node.claims)
    assert node.verdict == "refuted" or (node.verdict == "undecided" and rejected), node.claims


@pytest.mark.parametrize(
    "experiment", sampled(DOCUMENT.experiments, 4), ids=lambda experiment: experiment.hypothesis
)
def test_dropping_a_hypothesis_has_the_stated_effect(experiment):
    necessity = run_experiment(experiment, 0, false_alarm_share(DOCUMENT))
    assert necessity.outcome == experiment.outcome, necessity.evidence
