"""Points offered as counterexamples. The checker may accept one only if the oracle agrees."""

import random

import pytest

from proofkit.trusted.counterexample import confirm
from proofkit.trusted.errors import Rejected
from tests.soundness import oracle
from tests.soundness.claims import TRUE, random_claim, readable_mutants, written
from tests.soundness.sampling import admissible, sample, witness


def accepts(claim, certificate):
    try:
        confirm(claim.parsed(), certificate)
    except Rejected:
        return False
    return True


@pytest.mark.parametrize("seed", range(4))
def test_a_point_is_accepted_only_where_the_claim_is_defined_and_false(seed):
    draw, false, accepted = random.Random(seed), 0, 0
    for _ in range(150):
        claim = random_claim(draw)
        for _ in range(4):
            point = sample(claim.variables, draw)
            truths = [oracle.truth(text, point) for text in (*claim.given, claim.text)]
            if "unknown" in truths:
                continue
            is_counterexample = truths == [*[True] * len(claim.given), False]
            is_accepted = accepts(claim, {"point": witness(claim.variables, point)})
            assert is_counterexample or not is_accepted, (claim, point, truths)
            false, accepted = false + is_counterexample, accepted + is_accepted
    assert false > 20 and accepted > 0.8 * false, "too little was tested"


@pytest.mark.parametrize("claim", TRUE, ids=lambda claim: claim.text)
def test_points_of_a_weaker_hypothesis_do_not_refute_a_true_claim(claim):
    draw = random.Random(0)
    weaker = [twin for twin in readable_mutants(claim) if twin.text == claim.text]
    for twin in [claim, *weaker]:
        for point in admissible(twin, draw, 8):
            assert not accepts(claim, {"point": witness(twin.variables, point)}), point


FORGERIES = {
    "the square of a root hides its domain": (
        "x >= 0 | x: real | sqrt(x)**2 == x",
        {"point": {"x": "-pi"}, "proofs": {"0": [{"rule": "evident"}]}},
    ),
    "an event compares an undefined value with itself": (
        "x > 0 | x: real | Prob(log(x) == log(x)) == 1",
        {"point": {"x": "-pi"}, "proofs": {"0": [{"rule": "evident"}]}},
    ),
    **{
        f"{what} is undefined at one of many points": (
            f"x < 0 | x: [-1, 1] | All(defined({term}), (t, '[0, 1]'))",
            {"point": {"x": "1/2"}},
        )
        for what, term in (("a family", "Family(1/(t - x), (k, 1, 2))"), ("a law", "Normal(1/(t - x), 1)"))
    },
}


@pytest.mark.parametrize(("line", "certificate"), FORGERIES.values(), ids=FORGERIES)
def test_a_forged_counterexample_is_rejected(line, certificate):
    assert not accepts(written(line), certificate)
