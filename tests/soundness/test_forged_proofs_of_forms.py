"""Proofs that misuse a map, a formula, a conditional mean or the constant of an order."""

import pytest

from proofkit import Document, Statement, fact, step, verify
from proofkit.trusted.counterexample import confirm
from proofkit.trusted.errors import Rejected
from proofkit.trusted.proof import check_proof
from tests.soundness.claims import written

EVIDENT, OUTCOME = {"rule": "evident"}, {"rule": "outcome"}


def lemma(claim, given, **variables):
    variables = [*map(list, variables.items())]
    return {
        "rule": "lemma",
        "name": "l",
        "variables": variables,
        "given": given,
        "claim": claim,
        "proof": [EVIDENT],
    }


def theorem(name, **at):
    return {"rule": "theorem", "name": name, "at": at}


def constants(*values):
    return {"rule": "constants", "values": list(values)}


ALL_LAWS = "All(defined(Integral(c*sin(t)/t, (t, 1, oo)) + Expect(0, (h, Q))), (c, 'real'), (Q, 'law(real)'))"
FORGED = {
    "a map for its restriction": (
        "2 <= 1",
        [
            lemma("x <= 1", ["defined(f(x))"], f="map([0, 1], real)", x="real"),
            theorem("l", f="Map(0, (t, 'real'))", x="2"),
        ],
        "just these arguments",
    ),
    "a formula for a symmetric matrix": (
        "A.T == A | A: matrix(2, 2)",
        [
            lemma("F(0).T == F(0)", ["defined(F(0))"], F="partial(real, symmetric(2))"),
            theorem("l", F="x -> A"),
        ]
        + [EVIDENT] * 2,
        "no formula is known",
    ),
    "an empty set": ("1 == 2", [theorem("inhabited", H="int [1, 0]", u="u"), EVIDENT], "is not evident"),
    "a supremum that is infinite": ("defined(Sup(x, (x, 'real')))", [EVIDENT], "was not shown"),
    "a maximum of nothing": ("defined(Max(k, (k, 1, n - 1))) | n: int [1, oo)", [EVIDENT], "was not shown"),
    "a factor that is not known": (
        "Expect(X*Y, given=G) == Y*Expect(X, given=G) | X: random([0, 1]); Y: random([-1, 1]);"
        " G: random(real) | known(Y**2, G)",
        [OUTCOME, EVIDENT],
        "is not evident",
    ),
    "knowledge of the future": (
        "known(X, F[t]) | F: filtration; t: int [0, oo); X: random(real) | known(X, F[t + 1])",
        [EVIDENT],
        "is not evident",
    ),
    "a random function at a random point": (
        "known(V[1](U), (V[1], U)) | V: seq(1, 1, map(real, random(real))); U: random(real)",
        [EVIDENT],
        "is not evident",
    ),
    "pairs for the whole": (
        "independent(X, (Y, W)) | X: random(real); Y: random(real); W: random(real)"
        " | independent(X, Y); independent(X, W)",
        [EVIDENT],
        "is not evident",
    ),
    "a copy at a random index": (
        "independent(X[J], X[1]) | X: iid(3, real); J: random(int [2, 3])",
        [EVIDENT],
        "is not evident",
    ),
    "uncountably many versions": (
        "Sup(Expect(step(X - c), given=Y), (c, '[0, 1]')) <= 1 | X: random(real); Y: random(real)",
        [OUTCOME, EVIDENT],
        "under this binder",
    ),
    "a mean inside an event that is false anyway": (
        "defined(Expect(X)) | X: random(real) | Prob(0 > 1 and Expect(X, given=X) > 0, given=X) == 0",
        [EVIDENT],
        "was not shown",
    ),
    "a covariance of a vector": ("defined(Cov(v, 1)) | v: vector(2)", [EVIDENT], "was not shown"),
    "a divergence between sizes": ("KL(ones(2)/2, ones(3)/3) > 0", [{"rule": "evaluate"}], "was not shown"),
    "a constant that moves": ("lesssim(x, 1) | x: (0, oo)", [constants("x")], "not declared"),
    "a constant for each case": (
        "lesssim(x, y) | x: real; y: real | x == 2*y or x == y/2",
        [{"rule": "cases", "on": "y > 0"}, constants("2")],
        "before any other step",
    ),
    "the constant of a premise, at another point": (
        "lesssim(x, 1) | x: (0, oo) | lesssim(x, 1, x)",
        [constants("C_1(x)")],
        "not declared",
    ),
    "an integral that becomes Lebesgue's": (
        "1 == 2 | f: map(real, real) | All(Integral(c*sin(t)/t, (t, 0, oo)) == c*pi/2, (c, 'real'))",
        [
            {
                "rule": "instance",
                "fact": "All(Integral(c*sin(t)/t, (t, 0, oo)) == c*pi/2, (c, 'real'))",
                "at": ["f(0)"],
            }
        ],
        "Lebesgue",
    ),
    "the entropy of a vector with one entry": (
        "1 == 2",
        [
            lemma("Sum(v[i], (i, 1, dim(v))) == 1", ["defined(entropy(v))"], n="int [1, oo)", v="vector(n)"),
            theorem("l", n="1", v="2*ones(1)"),
        ],
        "the entropy of a vector",
    ),
    "a variable of another law": (
        "1 == 2 | X: random(Bernoulli(1/3))",
        [theorem("mean_by_law", H="int [0, 1]", Q="Bernoulli(1/2)", X="X", f="h -> h"), *[EVIDENT] * 9],
        "is not evident|was not shown",
    ),
    "an entropy that becomes that of a law, beside one that is copied": (
        "entropy((X,)) == 0 | X: random(Bernoulli(1/2)); p: simplex(2)",
        [
            theorem(
                "law_by_mean",
                H="int [0, 1]",
                Q="Bernoulli(1/2)",
                X="X",
                f="x -> entropy(x) + 0*Var(entropy(p), (h, Rademacher))",
            ),
            *[EVIDENT] * 5,
            *[OUTCOME, EVIDENT] * 3,
            *[EVIDENT] * 2,
        ],
        "inside an expectation",
    ),
    "an integral that becomes Lebesgue's, beside one that is copied": (
        f"1 == 2 | f: map(real, real) | {ALL_LAWS}; Integral(1, (t, 0, 1)) == 1",
        [{"rule": "instance", "fact": ALL_LAWS, "at": ["f(0)", "Uniform(0, Integral(1, (t, 0, 1)))"]}],
        "Lebesgue",
    ),
    **{
        f"ever more bounded entries, in {place}": (
            f"defined({term}) | {variable}",
            [EVIDENT],
            "was not shown",
        )
        for place, term, variable in (
            ("a supremum", "Sup(norm(sin(ones(k))), (k, 'int [1, oo)'))", ""),
            ("a mean", "Expect(norm(step(ones(k))), (k, Q))", "Q: law(int [1, oo))"),
            ("an index", "Sup(a[floor(norm(step(ones(k))))**2], (k, 'int [1, oo)'))", "a: seq(0, oo, real)"),
        )
    },
    "a gradient in the branch that is not chosen": (
        "x != 0 | x: real; v: vector(2); f: function(vector(2)) | If(x != 0, grad(f, v/x), v) == v",
        [EVIDENT],
        "is not evident",
    ),
    "a size in the branch that is not chosen": (
        "x != 0 | x: real; v: vector(2) | If(x == 0, v, v*dot(v, ones(floor(1/x)))) == v",
        [EVIDENT],
        "is not evident",
    ),
    "the owner of no members": (
        "n >= 1 | n: int [0, oo); a: seq(1, n, seq(1, n, real)); f: map(seq(1, n, real), real)"
        " | Sup(f(Family(a[1][k], (k, 1, n))) + t, (t, '[0, 1]')) >= 0",
        [EVIDENT],
        "is not evident",
    ),
    "an inner derivative at a vector": (
        "Diff(Diff(x, (z, ones(2))), (x, 1)) == 0",
        [EVIDENT],
        "was not shown",
    ),
    "an empty sum of no size": ("dim(Sum(ones(x), (k, 1, 0))) == x | x: real", [EVIDENT], "was not shown"),
    "a product of one vector": ("Product(v, (k, 1, 1)) == v | v: vector(2)", [EVIDENT], "not a number"),
    "an integral between vectors": ("Lebesgue(0, (t, v, v)) == 0 | v: vector(2)", [EVIDENT], "not a number"),
}


@pytest.mark.parametrize(("line", "proof", "reason"), FORGED.values(), ids=FORGED)
def test_the_checker_rejects(line, proof, reason):
    with pytest.raises(Rejected, match=reason):
        check_proof(written(line).parsed(), proof)


def test_a_need_at_an_outcome_is_a_need_about_laws():
    claim = written("X != 0 | X: random(int [0, 2]) | entropy((1/X,)) <= 1").parsed()
    check_proof(claim, [EVIDENT])


def test_an_integrand_may_have_a_kink_under_its_derivative():
    for claim in (
        "Integral(Diff(Abs(x - 1/3), x), (x, 0, 1))",
        "Expect(Diff(relu(x - 1/3), x), (x, Normal(0, 1)))",
    ):
        check_proof(written(f"{claim} > 0.33").parsed(), [{"rule": "evaluate"}])
        with pytest.raises(Rejected, match="is false"):
            check_proof(written(f"{claim} > 0.37").parsed(), [{"rule": "evaluate"}])


def test_an_identity_of_size_one_takes_one_index():
    line = "(v - eye(n))[1] == v[1] - 1 | n: int [1, oo); v: vector(n) | n == 1; (v - eye(n))[1] >= 0"
    check_proof(written(line).parsed(), [EVIDENT])


def test_a_chosen_value_must_be_a_number():
    claim = written("Exists(All(Abs(x) == x or Abs(x) == -x, (x, 'real')), (c, 'real'))").parsed()
    goal = "All(not All(Abs(v1) == v1 or Abs(v1) == -v1, (v1, 'real')), (v0, 'real'))"
    with pytest.raises(Rejected):
        confirm(claim, {"point": {}, "choices": {goal: "2*eye(2) - ones(2) @ ones(2).T"}})


def test_a_cited_hypothesis_holds_where_the_other_branch_is_undefined():
    cited = fact("a", claims=[Statement("y >= 0", given=["If(x != 0, 1/x, 0) == 0"])])
    citing = step("b", uses=["a"], claims=[Statement("y >= 0", given=["x == 0"])])
    results = verify(
        Document("", [cited, citing], variables={"x": "real", "y": "real"}), only="b", timeout=0.5
    )
    assert results["b"].verdict != "refuted"


def test_a_local_variable_with_a_law_says_that_its_weights_are_one():
    cited = fact("a", claims=[Statement("v[1] >= 0", {"X": "random(v)"})])
    citing = step("b", uses=["a"], claims=["Abs(v[1]) == v[1]"])
    results = verify(Document("", [cited, citing], variables={"v": "vector(2)"}), only="b", timeout=0.3)
    assert results["b"].verdict != "certified"


def test_an_entropy_in_a_domain_keeps_its_meaning_at_size_one():
    variables = {"n": "int [1, oo)", "v": "vector(n)", "x": "(-oo, entropy(v)]"}
    use = {"rule": "theorem", "name": "l", "at": {"n": "1", "v": "2*ones(1)", "x": "0"}}
    proof = [lemma("Sum(v[i], (i, 1, dim(v))) == 1", [], **variables), use, *[EVIDENT] * 3]
    with pytest.raises(Rejected, match="entropy of a vector"):
        check_proof(written("Sum((2*ones(1))[i], (i, 1, dim(2*ones(1)))) == 1").parsed(), proof)


def test_nothing_is_divided_by_a_vector():
    with pytest.raises(Rejected, match="not a number"):
        check_proof(written("1/ones(2) == ones(2)**-1").parsed(), [EVIDENT])


def test_a_conditional_mean_with_nothing_random_is_rejected():
    use = {"rule": "theorem", "name": "l", "at": {"U": "Expect(3, given=x)"}}
    with pytest.raises(Rejected, match="cannot be read"):
        check_proof(written("x >= 1 | x: real").parsed(), [lemma("1 <= 2", [], U="random(real)"), use])
