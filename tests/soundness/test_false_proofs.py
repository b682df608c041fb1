"""Documents and certificates that were once passed, though they are false or undefined."""

from pathlib import Path

import pytest

import proofkit
from proofkit import Document, axiom, theorem
from tests.soundness.claims import written

FAULTS = Path(__file__).parent / "faults"


@pytest.mark.parametrize("name", ["zero-is-one", "no-atoms", "sum-of-shapes"])
def test_a_false_certificate_is_rejected(name):
    [fault] = proofkit.recheck(FAULTS / f"cert-{name}.json").rejected
    assert fault.startswith("node wrong")


@pytest.mark.parametrize("name", ["below-mean", "dropped-local"])
def test_a_false_theorem_does_not_follow_from_a_true_fact(name):
    assert not proofkit.verify(FAULTS / f"{name}.toml", timeout=1)["wrong"].verdict.holds


@pytest.mark.parametrize(
    ("domain", "claim"),
    [
        ("function(real, smooth(G))", "G >= 0"),
        ("vector(G)", "G >= 1"),
        ("gaussian(G)", "G >= 1"),
        ("iid(G, real)", "G >= 1"),
        ("[log(G), oo)", "G > 0"),
        ("random([sqrt(G), oo))", "G >= 0"),
        ("[1, 0]", "G >= 0"),
        ("int (0, 1)", "G >= 0"),
    ],
)
def test_a_cited_claim_says_nothing_where_a_local_domain_is_empty(domain, claim):
    cited = axiom("cited", "", claim, variables={"unused": domain})
    document = Document("", [cited, theorem("wrong", "", "Abs(G) == G", uses=[cited])], {"G": "int"})
    assert proofkit.verify(document, timeout=0.5)["wrong"].verdict != "certified"


@pytest.mark.parametrize(
    "line",
    [
        "Diff(Diff(x + a[y], x), (y, 1)) == 0 | a: seq(0, 5, real); x: real",
        "Diff(Diff(x + Expect(exp(y*X)), x), (y, 0)) == 0 | X: random([0, oo)); x: real",
        "Diff(Diff(x + f(y), x), (y, 0)) == 0 | f: function(real); x: real",
        "grad(f, x) - grad(f, x) == 0 | f: function(real); x: real",
    ],
)
def test_an_undefined_claim_is_not_certified(line):
    assert proofkit.check(*written(line), timeout=0.5).verdict != "certified"


def test_the_text_shown_is_the_text_checked():
    claims = proofkit.verify(FAULTS / "shown-builtin.toml")["shown"].claims
    assert [claim.claim for claim in claims] == ["2 < builtin.E", "builtin.E < 3"]
