"""Hand-made proofs of claims that are false or undefined somewhere."""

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
# Each of these was once accepted.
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


def lemma(claim, *proof, name="mine", variables=(("u", "real"),), given=()):
    return step(
        "lemma", name=name, variables=[*map(list, variables)], given=[*given], claim=claim, proof=[*proof]
    )


USE = step("theorem", name="mine", at={"u": "x"})
SOME = "Exists(u > 0, (u, 'real'))"
OBTAIN = step("obtain", fact=SOME, name="x")


def series(term, total="0"):
    return step("theorem", name="series", at={"f": f"k -> {term}", "a": "0", "L": total})


SLOPE = step("theorem", name="directional_derivative", at={"d": "1", "f": "f", "x": "0", "y": "1", "t": "0"})
HAS_SLOPE = "Diff(f(0 + s*1), (s, 0)) == dot(grad(f, 0 + 0*1), 1)"
NEVER = step("cases", on="x**2 < 0")
# Each has the claim, its proof, and the words of the rejection.
MISUSES = {
    "a lemma with no proof": ("x > 0 | x: real", [lemma("u > 0"), USE, EVIDENT], "goals open"),
    "a lemma proved from the goal's facts": (
        "y > 0 | x: real; y: real | x > 0",
        [
            lemma("x > 0", EVIDENT, variables=[("x", "real")]),
            step("theorem", name="mine", at={"x": "y"}),
            EVIDENT,
        ],
        "not evident",
    ),
    "a lemma proved from itself": (
        "x > 0 | x: real",
        [lemma("u > 0", step("theorem", name="mine", at={"u": "u"}), EVIDENT), USE, EVIDENT],
        "in the lemma mine",
    ),
    "a lemma named as an axiom": (
        "0 < 1",
        [lemma("u == u", EVIDENT, name="floor"), EVIDENT],
        "already in use",
    ),
    "a lemma named twice": ("0 < 1", [*[lemma("u == u", EVIDENT)] * 2, EVIDENT], "already in use"),
    "a lemma used without its premise": (
        "x > 0 | x: real",
        [lemma("u > 0", EVIDENT, given=["u > 0"]), USE, EVIDENT, EVIDENT],
        "not evident",
    ),
    "a lemma used outside its domain": (
        "x > 0 | x: real",
        [lemma("u > 0", EVIDENT, variables=[("u", "(0, 1)")]), USE, *[EVIDENT] * 3],
        "not evident",
    ),
    "a false comparison evaluated": ("Sum(k, (k, 1, 4)) < 10", [step("evaluate")], "is false"),
    "a variable evaluated": ("x >= 0 | x: real", [step("evaluate")], "without variables"),
    "a pole evaluated": ("1/Sum(k, (k, -1, 1)) >= 0", [step("evaluate")], "step 1"),
    "a witness outside the domain": (
        "Exists(u > 1, (u, '[0, 1]'))",
        [step("witness", value="2"), *[EVIDENT] * 3],
        "not evident",
    ),
    "a witness that is not whole": (
        "Exists(2*u == 1, (u, 'int'))",
        [step("witness", value="1/2"), EVIDENT],
        "whole",
    ),
    "a random witness": (
        "Exists(X == u, (u, 'real')) | X: random([0, 1])",
        [step("witness", value="X"), step("outcome"), EVIDENT],
        "step 1",
    ),
    "a witness for an All": ("All(u > 0, (u, 'real'))", [step("witness", value="1"), EVIDENT], "Exists"),
    "obtained under a name in use": (f"x > 0 | x: real | {SOME}", [OBTAIN, EVIDENT], "already in use"),
    "obtained from no fact": ("0 > 1", [OBTAIN, EVIDENT], "not a fact"),
    "obtained from an All": (
        "0 > 1 | y: real | All(u < y, (u, '(y, y)'))",
        [step("obtain", fact="All(u < y, (u, '(y, y)'))", name="x"), EVIDENT],
        "Exists",
    ),
    "a contradiction from another case": ("x > 0 | x: real", [NEVER, EVIDENT, EVIDENT], "step 3"),
    "a contradiction from a denied goal": (
        "x**2 >= 0 and x > 0 | x: real",
        [step("parts"), step("positive", terms=[]), EVIDENT],
        "step 3",
    ),
    "a lemma proved from the goal's contradiction": (
        "x > 0 | x: real",
        [NEVER, lemma("u > 0", EVIDENT)],
        "in the lemma mine",
    ),
    "a malformed sum of products": ("x > 0 | x: real", [step("positive", terms=7)], "malformed"),
    "a number with the hash of another": ("x > -1 | x: real | x > -2", [EVIDENT], "not evident"),
    "a series with an undefined term": ("0 > 1", [series("0/k"), EVIDENT], "step 2"),
    "a series that diverges": ("0 > 1", [series("(-1)**k"), EVIDENT, EVIDENT], "step 3"),
    "a series with an infinite sum": ("0 > 1", [series("1", total="oo")], "step 1"),
    "a series of random terms": ("0 > 1 | X: random([0, 1])", [series("X")], "must not be random"),
    "a slope at a kink": (
        f"{HAS_SLOPE} | f: function(real, convex, lipschitz(1))",
        [SLOPE, EVIDENT, EVIDENT],
        "not declared",
    ),
    "a slope at the end of a function's domain": (
        f"{HAS_SLOPE} | f: function([0, 1], differentiable)",
        [SLOPE, EVIDENT, EVIDENT],
        "not declared",
    ),
}


@pytest.mark.parametrize(("line", "proof", "reason"), MISUSES.values(), ids=MISUSES)
def test_a_misused_rule_is_rejected(line, proof, reason):
    with pytest.raises(Rejected, match=reason):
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
