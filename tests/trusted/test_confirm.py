"""A point refutes only if it lies in the domains and really meets every premise."""

import pytest
from flint import fmpq

from proofkit.language import parse_claim
from proofkit.search.budget import Budget
from proofkit.search.prove import prove
from proofkit.trusted.counterexample import conditions, confirm, confirm_point, residual
from proofkit.trusted.errors import Rejected


def law(values, probabilities=("1/2", "1/2")):
    return {"values": list(values), "probabilities": list(probabilities)}


def member(slope="0", curvature="0", *knots, copies=1):
    listed = [dict(zip(("at", "jump", "bend"), knot, strict=True)) for knot in knots]
    return {
        "constant": "0",
        "coordinates": [{"slope": slope, "curvature": curvature, "knots": listed}] * copies,
    }


ABS = member("-1", "0", ("0", "2", "0"))
HUBER = member("-1", "0", ("-1", "0", "1"), ("1", "0", "-1"))


@pytest.mark.parametrize(
    ("domain", "inside", "outside"),
    [
        ("(0, 1]", "1", "0"),
        ("[0, 1)", "0", "1"),
        ("[0, pi]", "pi", "355/113"),
        ("real", "1/3", 0.5),
        ("real", "1/3", "1/0"),
        ("real", "sqrt(2)", "eye(2)"),
        ("int [1, oo)", "1", "3/2"),
        ("int [1, oo)", "1", "0"),
        ("vector(2)", ["1", "2"], ["1"]),
        ("matrix(1, 2)", [["1", "2"]], [["1"], ["2"]]),
        ("symmetric(2)", [["1", "2"], ["2", "1"]], [["1", "2"], ["3", "1"]]),
        ("psd(2)", [["1", "1"], ["1", "1"]], [["0", "0"], ["0", "-1/1000000000000000000000000000000000"]]),
        ("pd(2)", [["2", "1"], ["1", "1"]], [["1", "1"], ["1", "1"]]),
        ("random([0, 1])", law("01"), law("02")),
        ("random([0, 1])", law("01"), law("01", ("1/2", "1/3"))),
        ("random([0, 1])", law("01"), law("01", ("3/2", "-1/2"))),
        ("random([0, 1])", law("01"), law("01", ("1", "0"))),
        ("iid(30, [0, 1])", law("01"), law("02")),
        ("gaussian(2)", "standard Gaussian", ["0", "0"]),
        ("seq(0, 1, [0, 1])", ["0", "1"], ["0", "2"]),
        ("seq(0, 1, [0, 1])", ["0", "1"], ["0"]),
        ("function(real, convex)", ABS, member("0", "-1")),
        ("function(real, convex)", ABS, member("1", "0", ("0", "-2", "0"))),
        ("function(real, convex)", HUBER, member("0", "1", ("5", "0", "-2"))),
        ("function(real, convex)", HUBER, member("0", "0", ("1", "0", "1"), ("-1", "0", "-1"))),
        ("function(real, convex, smooth(1))", HUBER, ABS),
        ("function(real, smooth(1))", member("0", "-1"), member("0", "-2")),
        ("function(real, strongly_convex(1))", member("0", "1"), HUBER),
        ("function(real, convex, lipschitz(1))", HUBER, member("0", "1/100")),
        ("function(real, convex, lipschitz(1))", ABS, member("-1", "0", ("0", "3", "0"))),
        (
            "function(real, lipschitz(1))",
            HUBER,
            member("0", "0", ("0", "0", "1"), ("2", "0", "-2"), ("4", "0", "1")),
        ),
        ("function(real, lipschitz(1))", ABS, member("1", "0", ("0", "-3", "0"))),
        ("function(real, differentiable)", HUBER, ABS),
        ("function([0, oo), concave)", member("1", "0", ("1", "-1", "-1")), ABS),
        ("function(real, increasing)", member("0", "0", ("0", "1", "1")), member("1", "1")),
        ("function(real, decreasing)", member("-1", "0"), member("-1", "0", ("0", "0", "1"))),
        ("function(vector(2), lipschitz(1))", member("7/10", copies=2), member("3/4", copies=2)),
    ],
)
def test_a_value_must_lie_in_its_domain(domain, inside, outside):
    claim = parse_claim("0 > 1", {"x": domain})
    confirm(claim, {"point": {"x": inside}})
    with pytest.raises(Rejected):
        confirm(claim, {"point": {"x": outside}})


@pytest.mark.parametrize(
    "certificate",
    [
        None,
        [],
        {},
        {"point": []},
        {"point": {}},
        {"point": {"x": "0", "y": "0"}},
        {"point": {"x": "0"}, "proofs": 1},
    ],
)
def test_a_malformed_certificate_is_rejected(certificate):
    with pytest.raises(Rejected):
        confirm(parse_claim("x > 0", {"x": "real"}), certificate)


def test_the_sides_are_returned_and_a_strict_claim_fails_at_equality():
    assert confirm(parse_claim("sqrt(x) < 2", {"x": "real"}), {"point": {"x": "4"}}) == (fmpq(2), fmpq(2))


@pytest.mark.parametrize(
    ("text", "given", "x"),
    [("x >= 0", [], "0"), ("x/x == 2", [], "0"), ("x > 1", ["x > 0"], "0"), ("x > 1", ["1/x > 0"], "0")],
)
def test_a_true_or_undefined_claim_or_a_missed_premise_is_no_counterexample(text, given, x):
    with pytest.raises(Rejected):
        confirm(parse_claim(text, {"x": "real"}, given), {"point": {"x": x}})


def test_a_point_can_be_confirmed_to_meet_the_premises_alone():
    claim = parse_claim("y > 0", {"x": "real", "y": "real"}, ["y == exp(x)"])
    confirm_point(claim, {"point": {"x": "1", "y": "exp(1)"}})
    with pytest.raises(Rejected):
        confirm_point(claim, {"point": {"x": "1", "y": "exp(1) + 1/10**400"}})


def test_an_all_that_holds_at_sampled_points_is_not_met():
    claim = parse_claim("p <= 0", {"p": "real"}, ["All(p <= (u - 0.123456789)**2, (u, '[0, 1]'))"])
    with pytest.raises(Rejected, match="needs a proof"):
        confirm(claim, {"point": {"p": "1/1000000000000"}})


def test_a_proof_for_one_point_does_not_serve_another():
    claim = parse_claim("p < 0", {"p": "real"}, ["All(p <= (u - 1/3)**2, (u, '[0, 1]'))"])
    proofs = {"0": prove(residual(claim, {"p": "0"}, *conditions(claim)[0]), Budget(1))}
    confirm(claim, {"point": {"p": "0"}, "proofs": proofs})
    with pytest.raises(Rejected):
        confirm(claim, {"point": {"p": "1/1000000000000"}, "proofs": proofs})


def test_an_infinite_sequence_needs_a_proof_that_it_stays_in_its_domain():
    claim = parse_claim("a[0] < 0", {"a": "seq(0, oo, [0, oo))"})
    with pytest.raises(Rejected):
        confirm(claim, {"point": {"a": {"entry t": "1000 - t"}}})


def test_an_index_of_an_infinite_sequence_must_be_in_range():
    claim = parse_claim("a[0] < 0", {"a": "seq(0, oo, real)"}, ["All(a[t - 1] >= 0, (t, 'int [0, oo)'))"])
    with pytest.raises(Rejected, match="range"):
        residual(claim, {"a": {"entry t": "1"}}, claim.given[0], True)


def test_pairwise_independence_is_not_independence():
    signs = dict.fromkeys("XYZ", "random([0, 1])")
    point = {
        name: law(values, ["1/4"] * 4) for name, values in zip("XYZ", ("0011", "0101", "0110"), strict=True)
    }
    pairs = ["independent(X, Y)", "independent(X, Z)", "independent(Y, Z)"]
    text = "Expect(X*Y*Z) == Expect(X)*Expect(Y)*Expect(Z)"
    confirm(parse_claim(text, signs, pairs), {"point": point})
    with pytest.raises(Rejected):
        confirm(parse_claim(text, signs, ["independent(X, Y, Z)"]), {"point": point})


def test_uncorrelated_is_not_independent():
    claim = parse_claim("Expect(Y) < 0", dict.fromkeys("XY", "random(real)"), ["independent(X, Y)"])
    point = {"X": law(("-1", "0", "1"), ["1/3"] * 3), "Y": law("101", ["1/3"] * 3)}
    with pytest.raises(Rejected, match="independent"):
        confirm(claim, {"point": point})


def test_random_variables_share_one_table():
    claim = parse_claim("Expect(X*Y) < 0", dict.fromkeys("XY", "random(real)"))
    with pytest.raises(Rejected, match="one table"):
        confirm(claim, {"point": {"X": law("01"), "Y": law("01", ("1/3", "2/3"))}})


@pytest.mark.parametrize(
    ("statistic", "right"),
    [
        ("Var(Sum(X[i], (i, 1, 4)))", "1"),
        ("Var(Sum(i*X[i], (i, 1, 4)))", "15/2"),
        ("Var(Sum(X[i], (i, 1, 3)))", "3/4"),
        ("Expect(X[1]*Sum(X[i], (i, 1, 4)))", "5/4"),
        ("Prob(X[1] > X[3])", "1/4"),
    ],
)
def test_copies_are_listed_by_counts_only_where_their_order_is_immaterial(statistic, right):
    claim = parse_claim(f"{statistic} < 0", {"X": "iid(4, [0, 1])"})
    assert confirm(claim, {"point": {"X": law("01")}})[0] == fmpq(right)


def test_a_gradient_at_a_kink_refutes_nothing():
    claim = parse_claim("grad(f, x) > 5", {"f": "function(real, convex)", "x": "real"})
    assert confirm(claim, {"point": {"f": ABS, "x": "1"}})[0] == 1
    with pytest.raises(Rejected, match="kink"):
        confirm(claim, {"point": {"f": ABS, "x": "0"}})
