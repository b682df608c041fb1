"""However many shares replay a forged certificate, one of them rejects it."""

import json

import pytest

import proofkit
from proofkit.trusted.certificate import decode, encode
from proofkit.trusted.recheck import recheck
from tests.soundness.test_forged_proofs import EVIDENT, lemma, step

TRUE, FALSE = "0 < 1", "1 < 0"
A, B = (step("theorem", name=name, at={}) for name in "ab")


def closed(name, claim, *steps, given=()):
    return lemma(claim, *steps, EVIDENT, name=name, variables=(), given=given)


# A sound proof of a true claim, and then a proof of a false one. Both end with `evident`.
FORGERIES = {
    "the proof of another claim": ([], []),
    "the name and proof of a true lemma": ([closed("a", TRUE)], [closed("a", FALSE), A]),
    "a true lemma without its premise": ([closed("a", FALSE, given=[FALSE])], [closed("a", FALSE), A]),
    "a lemma on another earlier lemma": (
        [closed("a", TRUE), closed("b", TRUE, A)],
        [closed("a", TRUE), closed("b", FALSE, A), B],
    ),
    "a lemma after the opening": ([], [step("have", lemma=TRUE), EVIDENT, closed("a", FALSE), A]),
    "a lemma inside a lemma": ([], [closed("a", FALSE, closed("b", FALSE), B), A]),
    "a lemma that brings its own lemmas": ([], [closed("a", FALSE, B) | {"known": {"b": FALSE}}, A]),
}


@pytest.fixture(scope="module")
def text():
    steps = [proofkit.step(f"s{k}", "", f"x**2 + {k} > 0") for k in (1, 2)]
    return encode(proofkit.verify(proofkit.Document("Squares", steps, {"x": "real"}), jobs=1))


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize("proofs", FORGERIES.values(), ids=FORGERIES)
def test_some_share_rejects_the_false_claim(text, proofs, count):
    data = json.loads(text)
    for node, proof in zip(data["nodes"], proofs, strict=True):
        node["claims"][0]["evidence"]["proof"] = [*proof, EVIDENT]
    last = data["nodes"][-1]
    last["states"][0]["claim"] = last["claims"][0]["claim"] = "x**2 < 0"
    shares = [recheck(decode(json.dumps(data)), share=(turn, count)) for turn in range(count)]
    faults = [fault for share in shares for fault in share.rejected]
    assert faults
    assert all(fault.startswith("node s2") and "it shows" not in fault for fault in faults)
