"""The NTK theorem's assumed facts hold at their examples, and misstatements of them are seen to fail."""

from dataclasses import replace

import pytest

import proofkit
from proofkit import Statement
from proofkit.audit.assumptions import SECONDS_A_NAMED, in_its_setting
from proofkit.audit.named_examples import read_examples
from proofkit.audit.sampling.trials import at_named
from proofkit.audit.sightings import SightingKind
from proofkit.runner.checker import DEFAULT_SECONDS
from proofkit.runner.graph import in_order
from proofkit.trusted.premises import Argument
from theorem import load
from theorem.ntk_limit import document, training

DERIVATIVE = "defined(Diff(g(u), (u, y)))"
thorough = pytest.mark.thorough


def rewritten(old, new):
    return lambda s: replace(s, claim=s.claim.replace(old, new), given=[g.replace(old, new) for g in s.given])


def without(premise):
    return lambda s: replace(s, given=[given for given in s.given if premise not in given])


def status(node_id, number, slip=None):
    """At the node's example of this number, or at the stock one if that is 0."""
    nodes = []
    for node in document.nodes:
        if node.id == node_id:
            stated = node.claims[0] if isinstance(node.claims[0], Statement) else Statement(node.claims[0])
            nodes.append(replace(node, claims=[slip(stated) if slip else stated]))
        elif node_id == "F6" and node.kind in ("hypothesis", "definition"):
            nodes.append(replace(node, uses=[used for used in node.uses if used != "example"]))
    argument = Argument(in_order(replace(document, nodes=nodes)))
    claim = in_its_setting(argument, node_id, argument.links[node_id].claims[0]).claim
    example = [{}, *read_examples(argument, node_id)][number]
    return at_named(claim, example, SECONDS_A_NAMED * DEFAULT_SECONDS, 0).status


@pytest.mark.parametrize(
    ("node_id", "number"),
    [("A1", 0), ("F9", 1), ("F9", 2), *(pytest.param("F6", k, marks=thorough) for k in (1, 2))],
)
def test_the_fact_holds_at_its_example(node_id, number):
    assert status(node_id, number) is SightingKind.HOLDS


@pytest.mark.parametrize(
    ("node_id", "number"), [("F9", 3), ("F6", 3), *(pytest.param("F6", k, marks=thorough) for k in (4, 5))]
)
def test_an_example_that_misses_a_hypothesis_does_not_count(node_id, number):
    assert status(node_id, number) is SightingKind.MISSES


def slips(node_id, table, marks=()):
    return [pytest.param(node_id, *row, id=f"{node_id}, {name}", marks=marks) for name, row in table.items()]


def also(part):
    return rewritten("independent(W) and", f"independent(W) and {part} and")


ARRAY = {
    "two equal entries": (0, also("W[1][1][0] == W[2][1][0]")),
    "another variance": (0, also("Expect(W[1][1][0]**2) == 2")),
    "a row independent of itself": (0, rewritten("independent(W[r])", "independent(W[r], W[1])")),
}
LEBESGUE = {
    "no null set": (1, lambda s: replace(s, claim=f"All({DERIVATIVE}, (y, '[a, b]'))")),
    "one sign": (1, rewritten(DERIVATIVE, "Diff(g(u), (u, y)) >= 0")),
    "the whole line": (2, rewritten("(y, '[a, b]')", "(y, 'real')")),
    "no hypothesis": (3, without("delta")),
    "continuity": (3, lambda s: replace(s, given=["continuous(Map(g(u), (u, 'real')))"])),
    "uniform continuity": (3, rewritten("(count, 'int [1, oo)')", "(count, 'int [1, 1]')")),
}
STABILITY = {
    "no origin": (1, rewritten(" - NTK(W, n)", "")),
    "twice the origin": (1, rewritten("- NTK(W, n)", "- 2*NTK(W, n)")),
    "a rate": (1, rewritten("opnorm(", "n[1]*opnorm(")),
    "no limit taken": (1, lambda s: replace(s, claim=s.claim.replace("L - 1", "L - 2"))),
    "a faster flow": (2, rewritten("-Sum(J(", "-sqrt(n[1])*Sum(J(")),
    "any effort": (3, without("Tight")),
    "any start": (4, without(training.START)),
    "any path": (5, without(training.FLOW)),
}


@pytest.mark.parametrize(
    ("node_id", "number", "slip"),
    [*slips("A1", ARRAY), *slips("F9", LEBESGUE), *slips("F6", STABILITY, thorough)],
)
def test_a_misstatement_is_seen_to_fail(node_id, number, slip):
    assert status(node_id, number, slip) is SightingKind.FAILS


@thorough
@pytest.mark.parametrize("node_id", [node.id for node in document.nodes if node.kind == "axiom"])
def test_the_audit_tries_each_axiom_and_finds_nothing_false(node_id):
    results = proofkit.audit(document, only=node_id)
    stated = [claim for claim in results[node_id].claims if claim.verdict == "cited"]
    assert stated and all("seen by sampling at" in claim.evidence for claim in stated)
    assert not [f for f in results.findings if f.kind in ("false-assumption", "doubted-assumption")]


@thorough
def test_a_hypothesis_of_lazy_training_is_met_by_its_example():
    results = proofkit.audit(load("lazy-training"), only="flow")
    assert "the certified node example proves" in results["flow"].claims[0].evidence
