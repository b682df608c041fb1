"""Whatever is proved must survive an independent search for a point where it fails."""

import random

import pytest

from proofkit.search.budget import Budget
from proofkit.search.prove import prove
from proofkit.trusted.errors import Rejected
from proofkit.trusted.proof import check_proof
from tests.soundness.claims import TRUE, random_claim, readable_mutants
from tests.soundness.sampling import failure
from tests.thorough import sampled


@pytest.mark.parametrize("claim", sampled(TRUE, 3), ids=lambda claim: claim.text)
def test_a_proof_does_not_carry_over_to_a_false_twin(claim):
    draw, proof = random.Random(0), prove(claim.parsed(), Budget(2))
    assert proof is not None
    for twin in readable_mutants(claim):
        try:
            check_proof(twin.parsed(), proof)
        except Rejected:
            continue
        assert failure(twin, draw, 15) is None, twin


@pytest.mark.parametrize("seed", range(3))
def test_random_claims_that_are_proved_hold(seed):
    draw = random.Random(seed)
    claims = [random_claim(draw) for _ in range(60)]
    proved = [claim for claim in claims if prove(claim.parsed(), Budget(0.03)) is not None]
    assert len(proved) > 15, "too little was tested"
    for claim in proved:
        assert failure(claim, draw, 25) is None, claim


def test_the_oracle_finds_most_false_twins():
    draw = random.Random(0)
    twins = [twin for claim in TRUE[::9] for twin in readable_mutants(claim)]
    assert sum(failure(twin, draw, 15) is not None for twin in twins) > len(twins) / 2
