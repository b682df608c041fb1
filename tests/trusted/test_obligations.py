"""The statements that the premise rules produce, where a verdict alone would not show a lapse."""

import pytest

from proofkit import Document, InputError, hypothesis, step
from proofkit.language import to_text
from proofkit.trusted.premises import Argument


def obligation(*nodes, **variables):
    argument = Argument(Document("", nodes, variables))
    return argument.obligation(nodes[-1].id, argument.links[nodes[-1].id].claims[0])


def passed_on(node, **variables):
    [premise] = Argument(Document("", [node], variables)).exports[node.id]
    return to_text(premise.relation)


@pytest.mark.parametrize(
    ("given", "conditions"),
    [
        ("1/x > 1", ["x != 0", "1/x > 1"]),
        ("x/2 > 1", ["x/2 > 1"]),
        ("asin(x) > 1", ["Abs(x) <= 1", "asin(x) > 1"]),
        ("log(x) > 0 or x < 0", ["log(x) > 0 or x < 0"]),
        ("X >= x", ["Prob(X >= x) == 1"]),
        ("Expect(X) >= x", ["Expect(X) >= x"]),
    ],
)
def test_the_conditions_under_which_a_claim_is_passed_on(given, conditions):
    text = passed_on(step("A", "", "x < 5", given=given), x="real", X="random(real)")
    assert text == " or ".join([*(f"not ({condition})" for condition in conditions), "x < 5"])


def test_an_unused_local_variable_is_kept_only_if_its_domain_may_be_empty():
    node = step("A", "", "x > 0", variables={"t": "(0, x)", "u": "[x, oo)"})
    assert passed_on(node, x="real") == "All(x > 0, (t, '(0, x)'))"


@pytest.mark.parametrize(
    ("others", "shared"),
    [
        ({"y": "(-oo, n]"}, {"n"}),
        ({"y": "(-oo, n]", "t": "(0, y)"}, {"n", "y", "t"}),
        ({"f": "function(real, smooth(1), strongly_convex(n))"}, {"n", "f"}),
    ],
)
def test_variables_that_exist_only_for_some_values_come_along(others, shared):
    assert obligation(step("S", "", "n > 0"), n="real", **others).shared == shared


def test_prose_about_a_variable_is_also_about_its_domain():
    nodes = hypothesis("P", "Prose.", constrains=["y"]), step("S", "", "n < 5", uses="P")
    assert obligation(*nodes, n="real", y="[n, oo)").blockers == ("P",)


def test_a_node_cannot_come_back_as_its_own_premise():
    with pytest.raises(InputError, match="repeated"):
        obligation(hypothesis("S", "", "x > 0"), step("S", "", "x > 0", uses="S"), x="real")
