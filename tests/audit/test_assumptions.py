"""False assumptions with nested quantifiers are refuted at an example, and true ones never are."""

from dataclasses import replace

import pytest

import proofkit
from proofkit import Document, Statement, axiom
from proofkit.audit.counterstrategy import try_examples
from proofkit.trusted.premises import Argument
from theorem.ntk_limit import gaussian
from theorem.ntk_limit.notation import NONNEGATIVE, POSITIVE

WHOLE = "int [0, oo)"
EPS = {"eps": POSITIVE}
CONTINUOUS = "Exists(All(Abs(y - x) > d or Abs(g(y) - g(x)) <= eps, (y, 'real')), (d, '(0, oo)'))"
CAUCHY = f"Exists(All(m < N or Abs(a[m] - a[N]) <= eps, (m, '{WHOLE}')), (N, '{WHOLE}'))"
SEQUENCE = {"a": "seq(0, oo, [-1, 1])", **EPS}


def uniformly(term):
    change = f"Abs({term.replace('_', 'y')} - {term.replace('_', 'x')})"
    return f"Exists(All(All(Abs(y - x) > d or {change} <= eps, (y, 'real')), (x, 'real')), (d, '(0, oo)'))"


def tried(statement, seconds=5):
    argument = Argument(Document("", [axiom("a", "", statement)]))
    claim = argument.obligation("a", argument.links["a"].claims[0], ()).claim
    last = list(try_examples(claim, seconds))[-1]
    return last.tried, last.witness


@pytest.mark.parametrize(
    ("statement", "part"),
    [
        (Statement(CONTINUOUS, {"g": "map(real, [0, 1])", "x": "real", **EPS}), {"x": "0"}),
        (Statement(CAUCHY, SEQUENCE), {"a": {"entry t": "(-1)**t"}}),
        (Statement(uniformly("_**2"), EPS), {"eps": "1/10"}),
    ],
)
def test_a_false_statement_fails_at_a_stock_example(statement, part):
    assert part.items() <= tried(statement)[1].items()


@pytest.mark.parametrize(
    "statement",
    [
        Statement(CONTINUOUS, {"g": "function(real, lipschitz(2))", "x": "real", **EPS}),
        # These seem false at every value of d or N that is sampled, so only the want of a proof saves them.
        Statement(uniformly("10**9*_"), EPS),
        Statement(f"Exists(All(m < N or 10**9/(m + 1) <= eps, (m, '{WHOLE}')), (N, '{WHOLE}'))", EPS),
    ],
)
def test_a_true_statement_is_tried_and_stands(statement):
    count, witness = tried(statement, seconds=1)
    assert count > 0 and witness is None


def test_an_example_that_only_seems_to_meet_the_hypotheses_refutes_nothing():
    settles = f"All(t < 10**6 or a[t] == a[t + 1], (t, '{WHOLE}'))"
    _, witness = tried(Statement(CAUCHY, SEQUENCE, [settles]), seconds=1)
    assert witness is None


def test_the_printed_fact_on_gaussian_means_is_refuted_and_the_repaired_one_is_not():
    repaired = replace(gaussian.F4.claims[1], given=gaussian.F4.given)
    printed = replace(repaired, variables={**gaussian.BOUNDED, **gaussian.at_a_covariance(NONNEGATIVE)})
    assert {"g": {"formula": "step(x)"}, "p": "0"}.items() <= tried(printed)[1].items()
    count, witness = tried(repaired, seconds=1)
    assert count > 0 and witness is None


@pytest.mark.thorough
def test_the_audit_says_how_it_tried_what_it_could_not_refute():
    node = axiom("a", "", CONTINUOUS, variables={"g": "function(real, convex)", "x": "real", **EPS})
    results = proofkit.audit(Document("", [node]))
    assert results["a"].verdict == "cited" and "seen by sampling at" in results["a"].claims[0].evidence
    assert "false-assumption" not in [finding.kind for finding in results.findings]
