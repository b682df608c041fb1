"""Outcomes of mutants in the formulas of Python checks, and the document's own experiments."""

import os
from fractions import Fraction

import pytest

import proofkit
from proofkit import Document, Exact, Experiment, Formula, Slip, fact, measured


def squares_at(*points, role="value"):
    @measured("Squares", square=Formula("x**2", {"x": "real"}, role))
    def check(run, square):
        if square.text == "7":
            os._exit(3)
        for x in map(Fraction, points):
            yield Exact(f"at {x}", x * x, "<=" if role == "upper" else "==", square.exact(x))

    return check


SLIPS = {
    "kills the worker": "7",
    "cube": "x**3",
    "the same": "x*x",
    "undefined": "1/(x - 3)",
    "garbled": "x +",
}


@pytest.fixture(scope="module")
def results():
    slips = [Slip(name, {"square": text}) for name, text in SLIPS.items()]
    nodes = [
        fact("strong", "", squares_at(3, -2), slips=[*slips, Slip("misspelt", {"sqare": "x"})]),
        fact("weak", "", squares_at(0, 1)),
        fact("bound", "", squares_at(3, "1/2", role="upper")),
        fact("failing", "", measured("Wrong", two="2")(lambda run, two: Exact("1", 1, "==", two.exact()))),
    ]
    experiments = [
        Experiment("strong", "smoothness", "breaks this proof", squares_at(2)),
        Experiment("strong", "finiteness", "breaks the conclusion", nodes[-1].claims[0]),
    ]
    return proofkit.audit(Document("Squares", nodes, experiments=experiments), jobs=1)


def outcomes(node):
    return {mutant.change: mutant.outcome for mutant in node.mutants}


@pytest.mark.parametrize(
    ("slip", "outcome"),
    [
        ("cube", "killed"),
        ("the same", "holds"),
        *((name, "inconclusive") for name in ("kills the worker", "undefined", "garbled", "misspelt")),
    ],
)
def test_named_slips(results, slip, outcome):
    assert outcomes(results["strong"])[f"slip: {slip}"] == outcome


def test_a_check_at_symmetric_points_is_reported_as_weak(results):
    assert outcomes(results["weak"])["exponent: square = x**3"] == "survived"
    assert outcomes(results["strong"])["exponent: square = x**3"] == "killed"
    assert {finding.node for finding in results.findings if finding.kind == "weak-check"} == {"weak"}


def test_a_weaker_bound_holds(results):
    assert outcomes(results["bound"])["constant: square = 2*x**2"] == "holds"


def test_a_check_that_already_fails_kills_nothing(results):
    assert not results["failing"].mutants


def test_an_experiment_counts_only_if_its_check_passes(results):
    found = {necessity.hypothesis: necessity.outcome for necessity in results.necessities}
    assert found == {"smoothness": "breaks this proof", "finiteness": "unknown"}
