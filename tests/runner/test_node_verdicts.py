"""A node's verdict comes from the claims that state it."""

import pytest

import proofkit
from proofkit import Document, Floats, axiom, fact, measured, step
from proofkit.report.overview import Overview


def cross_check(expected):
    @measured("A float agrees.")
    def check(run):
        yield Floats("two", 1.0 + 1.0, "==", expected)

    return check


@pytest.mark.parametrize(
    ("node", "verdict"),
    [
        (fact("a", "", "1 + 1 == 2", cross_check(2.0)), "certified"),
        (fact("a", "", "1 + 1 == 2", cross_check(3.0)), "undecided"),
        (fact("a", "", "1 + 1 == 2", cross_check(2.0), unchecked="The rest is only measured."), "tested"),
        (fact("a", "", cross_check(2.0)), "tested"),
        (axiom("a", "", "1 + 1 == 2", cross_check(2.0)), "tested"),
    ],
)
def test_a_cross_check_can_fail_a_node_but_does_not_cap_it(node, verdict, tmp_path):
    results = proofkit.verify(Document("", [node, step("b", "", "1 < 2", uses=["a"])]), out=tmp_path, jobs=1)
    assert results["a"].verdict == proofkit.recheck(tmp_path / "certificate.json")["a"].verdict == verdict
    assert list(results["b"].rests_on) == ["a"] * (verdict != "certified")
    assert node.kind != "axiom" or [trusted.id for trusted in Overview(results).trusted] == ["a"]


def test_a_certified_claim_lists_its_axioms():
    assert proofkit.check("floor(x) <= x", {"x": "real"}).axioms == ["floor"]


def test_the_audit_refutes_a_false_closed_assumption():
    false = axiom("false", "", "x**2 >= x", variables={"x": "real"})
    true = axiom("true", "", "x**2 >= 0", variables={"x": "real"})
    findings = proofkit.audit(Document("", [false, true])).findings
    assert [finding.node for finding in findings if finding.kind == "false-assumption"] == ["false"]
