"""Certificates that lean on a common point for a step whose premises have no model, or are not its own."""

import msgspec
import pytest

from proofkit import Document, Statement, axiom, hypothesis, step
from proofkit.model.document import ASSUMED_KINDS
from proofkit.model.results import ClaimResult, CommonPoint, Results
from proofkit.model.standing import Standing
from proofkit.model.verdict import Verdict
from proofkit.trusted.certificate import Certificate, encode
from proofkit.trusted.premises import Argument
from proofkit.trusted.recheck import recheck

SHARED = {"x": "real", "y": "[0, x]"}
ABOVE, BELOW = hypothesis("above", "", "x >= 1"), hypothesis("below", "", "x <= 0")
EVIDENCE = {"proof": [{"rule": "evident"}], "common_point": True}


def faults(nodes, premises, meets, **point):
    """Of a certificate in which each step is evident from `premises`, beside a point that `meets` these."""
    document = Document("", nodes, SHARED)
    argument = Argument(document)
    standing, found = Standing(argument.ids, argument.ancestors), []
    for node in nodes:
        assumed = node.kind in ASSUMED_KINDS
        [link] = argument.links[node.id].claims
        obligation = argument.obligation(node.id, link, () if assumed else premises)
        result = ClaimResult("", Verdict.CERTIFIED, certificate=EVIDENCE, needs=obligation.needs(None))
        found.append(
            standing.add(node, [obligation.described(ClaimResult("", Verdict.CITED) if assumed else result)])
        )
    common = CommonPoint(meets, {"point": {"x": "1", "y": "0", **point}})
    results = Results("", found, variables=SHARED, document=document, common_point=common)
    return recheck(msgspec.json.decode(encode(results), type=Certificate)).rejected


def after_above(claim, *uses):
    return step("s", "", claim, uses=["above", *uses])


def test_an_honest_certificate_is_accepted():
    assert (
        faults([ABOVE, BELOW, after_above(Statement("x + t > 0", {"t": "[0, 1]"}))], ["above"], ["above"])
        == []
    )


UNSERVED, MISSED, FOREIGN = (
    "not shown to meet all its premises",
    "is false at the point",
    "not among its premises",
)
JOINED = [ABOVE, BELOW, after_above("x > 0", "below")]
INHERITED = [ABOVE, BELOW, axiom("f", "", "x >= -1", uses=["below"]), after_above("x > 0", "f")]
CITED = [ABOVE, axiom("f", "", "x <= 0"), after_above("x > 0", "f")]
FORGED = {
    "two branches, one left out": (JOINED, ["above"], ["above"], UNSERVED),
    "two branches, both listed": (JOINED, ["above"], ["above", "below"], MISSED),
    "a node listed twice for the bit of the next": (INHERITED, ["above"], ["above", "above", "f"], UNSERVED),
    "a branch behind an axiom": (INHERITED, ["above"], ["above", "f"], UNSERVED),
    "an axiom left out": (CITED, ["above"], ["above"], UNSERVED),
    "an axiom that is missed": (CITED, ["above"], ["above", "f"], MISSED),
    "a hypothesis of another branch": ([ABOVE, BELOW, after_above("x <= 0")], ["below"], ["above"], FOREIGN),
    "a hypothesis that the point meets": ([ABOVE, step("s", "", "x >= 1")], ["above"], ["above"], FOREIGN),
    "the step itself": ([ABOVE, after_above("x <= 1")], ["s"], ["above", "s"], FOREIGN),
    "a local name for a shared one": (
        [ABOVE, after_above(Statement("x >= 1", {"x": "real"}))],
        ["above"],
        ["above"],
        "is not evident",
    ),
    **{
        name: ([ABOVE, after_above(claim)], ["above"], ["above"], UNSERVED)
        for name, claim in {
            "a hypothesis of its own": Statement("x <= 0", given=["x <= 0"]),
            "a range that the hypothesis empties": Statement("t <= 0", {"t": "[x, 0]"}),
            "a range that another empties": Statement("u <= 0", {"t": "[1, 2]", "u": "[t, 0]"}),
            "an empty range under a shared name": Statement("y <= 0", {"y": "[x, 0]"}),
            "no whole number": Statement("k > 0", {"k": "int (0, 1)"}),
            "no such law": Statement("x > 0", {"X": "random(Normal(0, -x))"}),
            "no such function": Statement("x > 0", {"f": "function(real, concave, strongly_convex(x))"}),
        }.items()
    },
}


@pytest.mark.parametrize(("nodes", "premises", "meets", "reason"), FORGED.values(), ids=FORGED)
def test_the_replay_rejects(nodes, premises, meets, reason):
    found = faults(nodes, premises, meets)
    assert any(reason in fault for fault in found), found


def test_the_point_must_lie_in_the_domain_of_a_variable_that_no_premise_mentions():
    nodes = [hypothesis("h", "", "x <= -1"), step("s", "", "y >= 0", uses=["h"])]
    assert any(UNSERVED in fault for fault in faults(nodes, [], ["h"], x="-1"))
