"""Hand-made proofs of claims that are false or undefined somewhere. Each was once accepted."""

import pytest

import proofkit
from proofkit.language import InputError, to_text
from proofkit.trusted.errors import Rejected
from proofkit.trusted.premises import Argument
from proofkit.trusted.proof import check_proof
from tests.soundness.claims import written


def step(rule, **arguments):
    return {"rule": rule, **arguments}


EVIDENT = step("evident")
INSIDE_A_LAW = {"f": "x -> Expect(x*X[1])", "n": "2", "X": "X", "i": "2"}
FORGERIES = {
    "a size that is 1 only by a fact": ("1 + v == 2 | d: int [1, oo); v: vector(d) | d == 1", [EVIDENT]),
    "a size that is 1 only by its domain": (
        "det(eye(1) + A) == 2 | n: int [1, 1]; A: matrix(n, n)",
        [EVIDENT],
    ),
    "a function's argument inside an expectation": (
        "Expect(Expect(X[2]*X[1])) == Expect(Expect(X[1]*X[1])) | X: iid(2, [0, 1])",
        [step("theorem", name="same_law", at=INSIDE_A_LAW), *[EVIDENT] * 5],
    ),
    "a zero matrix read as the number 0": (
        "exp(A - A) == 1 | A: matrix(2, 2)",
        [step("replace", term="A - A", by="0"), EVIDENT, EVIDENT],
    ),
    "the derivative of a matrix read as a number": (
        "Diff(A, x) + 1 == 1 | A: matrix(2, 2); x: real",
        [EVIDENT],
    ),
    "a bound that is itself random": (
        "Expect(Y) == Expect(Y) | X: random([0, oo)); Y: random([0, X])",
        [EVIDENT],
    ),
}


@pytest.mark.parametrize(("line", "proof"), FORGERIES.values(), ids=FORGERIES)
def test_a_forged_proof_is_rejected(line, proof):
    with pytest.raises((Rejected, InputError)):
        check_proof(written(line).parsed(), proof)


def test_two_cited_cases_do_not_cover_a_point_where_their_condition_is_undefined():
    above = proofkit.step("above", "", "x > 0", given=["1/x > 0"])
    below = proofkit.step("below", "", "x < 0", given=["not (1/x > 0)"])
    both = proofkit.step("both", "", "x != 0", uses=[above, below])
    argument = Argument(proofkit.Document("Cases", [above, below, both], {"x": "real"}))
    claim = argument.obligation("both", argument.links["both"].claims[0]).claim
    proof = [*(step("split", fact=to_text(given)) for given in claim.given), *[EVIDENT] * 3]
    with pytest.raises(Rejected):
        check_proof(claim, proof)
