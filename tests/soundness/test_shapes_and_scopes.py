"""Evidence that confuses a shape or a scope, or loses a place where a term is undefined."""

import json

import pytest

import proofkit
from proofkit import Document, Statement, fact
from proofkit.trusted.counterexample import confirm
from proofkit.trusted.errors import Rejected
from proofkit.trusted.proof import check_proof
from tests.soundness.claims import written

EVIDENT, FIX = {"rule": "evident"}, {"rule": "fix", "name": "w"}
POWERS = "All(exp(u)**(-1) > 0, (u, 'real'))"


@pytest.mark.parametrize(
    ("claim", "value"), [("1 == 2", "eye(2 - 1)"), ("1 == 2 | n: int [1, 1]; A: matrix(n, n) | n == 1", "A")]
)
def test_a_power_keeps_its_meaning_at_a_matrix_with_one_entry(claim, value):
    proof = [{"rule": "have", "lemma": POWERS}, FIX, EVIDENT]
    proof += [{"rule": "replace", "term": "n", "by": "1"}, EVIDENT, EVIDENT] * (value == "A")
    proof += [{"rule": "instance", "fact": POWERS, "at": [value]}, EVIDENT]
    with pytest.raises(Rejected, match="1 == 2 is not evident"):
        check_proof(written(claim).parsed(), proof)


def test_an_empty_sum_does_not_take_its_shape_from_inside_its_range():
    body = "log(x)*eye(1 + step(-x))"
    claim = written(f"floor(Sum({body}, (k, 1, 0))) <= Sum({body}, (k, 1, 0)) | x: real").parsed()
    proof = [{"rule": "theorem", "name": "sum_defined", "at": {"f": f"k -> {body}", "a": "1", "b": "0"}}]
    proof += [FIX, EVIDENT, {"rule": "theorem", "name": "floor", "at": {"u": f"Sum({body}, (k, 1, 0))"}}]
    with pytest.raises(Rejected, match=r"shape|sizes"):
        check_proof(claim, [*proof, EVIDENT])


@pytest.mark.parametrize(
    "line",
    [
        "v[2] >= 0 | v: vector(2) | All(sqrt(t*v)[1] >= 0, (t, '(0, 1]'))",
        "A[1, 2] <= 1 | A: matrix(2, 2) | All(trace(asin(t*A)) >= -10, (t, '[0, 1]'))",
        "A[1, 2] <= 1 | A: matrix(2, 2) | All(trace(asin(t*A)**0) >= -10, (t, '[0, 1]'))",
        "norm(exp(Integral(v, (t, 0, T))))**2 >= 2 | v: vector(2); T: [0, 1] | v[1] >= 0; v[2] >= 0",
        "norm(Prob(v != -v and a*g[1] >= 0)) <= 1 | v: vector(2); a: real; g: gaussian(2)",
        "x > 0 | x: real; v: vector(2) | Product(v, (k, 1, 0)) == 1",
    ],
)
def test_a_true_claim_is_not_refuted(line):
    assert proofkit.check(*written(line), timeout=0.3).verdict not in ("refuted", "error")


@pytest.mark.parametrize(
    "claim",
    [
        "Var(V) == 0",
        "Product(v, (k, 1, 0)) == 2",
        "Diff(t*v, (t, 0)) == 0",
        "Var(z*v, (z, Normal(0, 1))) == 0",
    ],
)
def test_a_claim_whose_shapes_do_not_fit_has_no_counterexample(claim):
    point = {"v": ["1", "1"], "V": {"values": [["0", "0"], ["1", "1"]], "probabilities": ["1/2", "1/2"]}}
    with pytest.raises(Rejected, match="shapes do not fit"):
        confirm(written(f"{claim} | v: vector(2); V: random(vector(2))").parsed(), {"point": point})


def test_a_mean_is_not_handed_to_a_proof_as_an_integral_that_may_converge_conditionally():
    claim = written("Expect(exp(norm(g)**2/2)*cos(norm(g))/norm(g)**2) == 5 | g: gaussian(2)").parsed()
    with pytest.raises(Rejected, match="absolutely"):
        confirm(claim, {"point": {"g": "standard Gaussian"}, "proofs": {"0": [EVIDENT]}})


def test_a_variable_under_a_sum_is_found_in_a_mean_over_a_pair():
    claim = "Expect(relu(v)*Sum(Abs(v), (k, 1, 2)), ((u, v), Normal2(1, 1, 0))) == 5"
    assert proofkit.check(claim).verdict == "refuted"


def test_a_hidden_name_in_a_shared_domain_is_not_the_local_one():
    node = fact("F", "", "n >= 1", variables={"m": "int [1, oo)", "v": "vector(n)"})
    document = Document("", [node], {"m": "int", "n": "int [m, oo)"})
    assert proofkit.verify(document, timeout=0.3)["F"].verdict != "refuted"


@pytest.mark.parametrize(
    "ordered",
    [
        lambda table: Document("", [fact("F", "", "x <= 3")], table),
        lambda table: Document("", [fact("F", "", "x <= 3", variables=table)]),
    ],
    ids=["shared", "local"],
)
def test_an_order_of_variables_that_changes_a_domain_is_another_document(ordered, tmp_path):
    assert proofkit.verify(ordered({"x": "[0, E]", "E": "(0, oo)"}), out=tmp_path)["F"].verdict == "certified"
    assert not proofkit.recheck(
        tmp_path / "certificate.json", ordered({"E": "(0, oo)", "x": "[0, E]"})
    ).accepted


def test_a_built_in_is_shown_as_one_where_its_name_would_mislead():
    document = Document("", [fact("F", "", "2.7 < builtin.E < 3")], define={"E": "10"})
    assert proofkit.verify(document)["F"].claims[1].claim == "builtin.E < 3"
    assert proofkit.check("2 < builtin.E[1] < 3", timeout=0.3).links[0].claim == "2 < builtin.E[1]"


def test_an_older_version_number_does_not_excuse_a_wrong_list_of_axioms(tmp_path):
    proofkit.verify(Document("", [fact("F", "", Statement("floor(x) <= x", {"x": "real"}))]), out=tmp_path)
    data = json.loads((path := tmp_path / "certificate.json").read_text(encoding="utf-8"))
    data["nodes"][0]["claims"][0]["axioms"] = ["stein"]
    path.write_text(json.dumps(data | {"version": 1}))
    assert not proofkit.recheck(path).accepted


def test_a_subgradient_does_not_stand_for_a_derivative():
    general = "All(not (grad(h, 0) == 0) or Diff(h(x), (x, 0)) == 0, (h, 'function(real)'))"
    claim = written(f"Diff(f(x), (x, 0)) == 0 | f: function(real, convex) | grad(f, 0) == 0; {general}")
    with pytest.raises(Rejected, match="need not be a derivative"):
        check_proof(claim.parsed(), [{"rule": "instance", "fact": general, "at": ["f"]}, EVIDENT, EVIDENT])


def test_a_power_of_a_matrix_that_may_be_a_number_says_nothing_of_its_exponent():
    claim = written("k >= 0 | n: int [1, oo); A: matrix(n, n); k: int | A**k == A**k").parsed()
    with pytest.raises(Rejected, match="not evident"):
        check_proof(claim, [EVIDENT])


@pytest.mark.parametrize(
    "line",
    [
        "Diff(Diff(1, (z, 1/0)), x) == 0 | x: real",
        "Diff(Diff(x, (z, log(x))), x) == 0 | x: real",
        "Diff(Diff(z, (z, sqrt(x))), x) == 0 | x: [0, oo)",
        "Diff(Diff(z, (z, a[x])), (x, 1)) == 0 | a: seq(0, 3, real)",
    ],
)
def test_the_point_of_an_inner_derivative_must_be_defined_nearby(line):
    with pytest.raises(Rejected):
        check_proof(written(line).parsed(), [EVIDENT])


def test_a_denied_hypothesis_about_a_mean_is_read():
    check_proof(written("Expect(X) <= 1/2 | X: random([0, 1]) | not Expect(X) > 1/2").parsed(), [EVIDENT])
