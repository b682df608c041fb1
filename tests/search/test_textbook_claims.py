"""The search finds the standard proofs of each family, and nothing for their false twins."""

import json

import pytest

from proofkit.search.budget import Budget
from proofkit.search.prove import prove
from proofkit.trusted.proof import check_proof
from tests.search.textbook import CASES

each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.family}: {case.text}")


@each_case
def test_a_true_claim_gets_a_proof_that_survives_json(case):
    proof = prove(case.true(), Budget(3))
    assert proof is not None
    check_proof(case.true(), json.loads(json.dumps(proof)))


@each_case
def test_its_false_twin_gets_none(case):
    assert prove(case.false(), Budget(0.3)) is None
