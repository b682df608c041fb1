"""A mean of what is not random draws a warning, and keeps its verdict."""

import pytest

import proofkit
from proofkit import Document, fact


@pytest.mark.parametrize(
    ("claim", "variables", "warned"),
    [
        ("Var(X) <= 0", {"X": "[0, 1]"}, True),
        ("Prob(X > 2) == 0", {"X": "[0, 1]"}, True),
        ("Expect(X) <= 1", {"X": "random([0, 1])"}, False),
        ("Expect(X[1]) <= 1", {"X": "seq(1, 2, random([0, 1]))"}, False),
        ("Expect(X + c) == Expect(X) + Expect(c)", {"X": "random([0, 1])", "c": "real"}, False),
        ("Expect(c*z, (z, Normal(0, 1))) == 0", {"c": "real"}, False),
        ("All(Expect(c*X) <= c, (X, 'random([0, 1])'))", {"c": "[0, 1]"}, False),
    ],
)
def test_only_a_claim_with_nothing_random_is_warned_of(claim, variables, warned):
    result = proofkit.check(claim, variables)
    assert result.verdict.holds
    assert ("`random([0, 1])`" in result.evidence) == warned


def test_a_document_has_the_warning_on_its_node():
    node = proofkit.verify(Document("", [fact("F", "", "0 <= Var(X) <= 0")], {"X": "[0, 1]"}), jobs=1)["F"]
    assert node.verdict == "certified"
    assert ["`X` is a constant" in warning for warning in node.warnings] == [True]
