"""Finite models and curves: what the checker accepts, and one forgery for each thing that it checks."""

from fractions import Fraction

import pytest

from proofkit.language import parse, to_text
from proofkit.model.tables import table_lines, witness_tables
from proofkit.trusted.counterexample import confirm, confirm_point
from proofkit.trusted.errors import Rejected
from proofkit.trusted.quantifiers import chosen
from tests.soundness.claims import written

TWO = {"points": "2"}
EVIDENT = [{"rule": "fix", "name": "x"}, {"rule": "evident"}]


def law(*values, chances=(), label="values"):
    return {
        label: list(values),
        "probabilities": list(chances) or [str(Fraction(1, len(values)))] * len(values),
    }


def table(*values, **more):
    return {"at": [[str(k)] for k in range(1, len(values) + 1)], "values": list(values), **more}


def confirmed(line, point, **advice):
    return confirm(written(line).parsed(), {"point": point, **advice})


PAIRS = [["1", "1"], ["1", "-1"], ["-1", "1"], ["-1", "-1"]]


@pytest.mark.parametrize(
    ("domain", "inside", "outside"),
    [
        ("set", TWO, {"points": "0"}),
        ("H", "2", "3"),
        ("convex_set(1)", {"box": [["1"], ["0"]]}, {"ball": [["0"], ["1"]]}),
        ("convex_set(2)", {"segment": [["0", "0"], ["1", "1"]]}, {"segment": [["0", "0"], ["0", "0"]]}),
        ("C", ["1/2", "1/2"], ["1", "0"]),
        ("simplex(2)", ["1", "0"], ["2", "-1"]),
        ("seq(1, 1, simplex(2))", [["1", "0"]], [["1", "1"]]),
        ("seq(1, 1, seq(1, 1, [0, 1]))", [["1"]], [["2"]]),
        ("seq(1, oo, vector(1))", {"entry t": ["1"]}, {"entry t": ["1/(t - 20)"]}),
        ("seq(1, oo, [0, 1])", table("1", elsewhere="0"), table("1", elsewhere="2")),
        ("map(H, [0, 1])", table("0", "1"), table("0", "2")),
        ("map(H, [0, 1])", table("0", elsewhere="1"), table("0")),
        ("map(H, real)", table("0", "1"), {"at": [["1"], ["1"]], "values": ["0", "1"]}),
        ("map([0, 1], real)", table("0", elsewhere="1"), table("0", "1", elsewhere="1")),
        ("map(H, simplex(2))", table(elsewhere=["1", "0"]), table(elsewhere=["1", "1"])),
        ("map(H, [0, 1])", {"formula": "1/x"}, {"formula": "x"}),
        ("map(real, real)", {"formula": "1"}, {"formula": "1/(x - 7)"}),
        ("map(vector(2), real)", {"formula": "1"}, {"formula": "x"}),
        ("law([0, 1])", law("0", "1"), law("0", "2")),
        ("law(H)", law("1", "2"), law("1", "2", chances=("1", "0"))),
        ("random(Rademacher)", law("1", "-1"), law("1", "-1", chances=("1/3", "2/3"))),
        ("random(Bernoulli(1))", law("1"), law("0", "1")),
        ("random(Normal(0, 1))", "independent draws", law("1", "-1")),
        ("random([0, 1])", law("0"), "independent draws"),
        (
            "iid(2, Rademacher)",
            law(*PAIRS, label="joint values"),
            law(PAIRS[0], PAIRS[3], label="joint values"),
        ),
        ("iid(2, [0, 1])", law(["1", "1"], label="joint values"), law(["1", "2"], label="joint values")),
        ("iid(2, Rademacher)", law("1", "-1"), law("1", "0")),
        ("seq(1, 2, random([0, 1]))", law(["0", "1"], ["1", "1"]), law(["0", "1"], ["1", "2"])),
        ("seq(1, 2, random(Rademacher))", law(PAIRS[0], PAIRS[3]), law(PAIRS[0], PAIRS[1])),
        ("seq(1, 1, gaussian(1))", "independent draws", law([["1"]], [["-1"]])),
        ("gaussian(1, 2)", "standard Gaussian", law([["1", "1"]], [["-1", "-1"]])),
        ("map(H, random([0, 1]))", law(table("0", "1")), law(table("0", "2"))),
        ("filtration", law(["a"], ["b"]), law(["a"], [0])),
    ],
)
def test_a_value_must_lie_in_its_domain(domain, inside, outside):
    claim = written(f"0 > 1 | H: set; C: convex_set(2); v: {domain}").parsed()
    others = {"H": TWO, "C": {"segment": [["0", "0"], ["1", "1"]]}}
    confirm_point(claim, {"point": others | {"v": inside}})
    with pytest.raises(Rejected):
        confirm_point(claim, {"point": others | {"v": outside}})


SETTING = (
    "H: set; f: map(H, real); P: law(H); Q: law(H); F: filtration; X: random(real); J: random(int [1, 2])"
)
MODEL = {
    **{"H": TWO, "f": table("3", "-1"), "P": law("1", "2"), "Q": law("1")},
    **{"F": law(["a", "a"], ["a", "b"], ["b", "a"], ["b", "a"]), "X": law("1", "3", "0", "8")},
    "J": law("1", "2", "1", "2"),
}


@pytest.mark.parametrize(
    ("term", "value"),
    [
        ("Sup(f(h), (h, 'H')) - Inf(f(h), (h, 'H'), where=f(h) > 0)", 0),
        ("Expect(f(h), (h, P)) + Var(f(h), (h, P)) + Prob(f(h) > 0, (h, Q))", 6),
        ("Expect(density(Q, P, h)**2, (h, P))", 2),
        ("Expect(Expect(X, given=F[0])**2)", 10),
        ("Expect(Expect(X, given=F[7])**2)", Fraction(21, 2)),
        ("Expect(Var(X, given=(F[0], J)))", 0),
        ("Expect(Max(i*Expect(X), (i, 1, J)))", Fraction(9, 2)),
        ("Expect(Sum(Prob(J == i), (i, 1, J)))", Fraction(3, 4)),
        ("Cov(X, J)", Fraction(5, 4)),
        ("Indicator(known(J, F[1])) + 2*Indicator(independent(J, F[0]))", 2),
        ("norm(Sum(ones(2), (i, 1, 2), where=i > 2), oo) + ceil(norm(3*ones(2), 1)/4)", 2),
        ("Expect(z**2, (z, Uniform(0, 3))) + KL(Normal(2, 1), Normal(0, 1))", 5),
        ("Family(1/k, (k, 0, 3))[2] + Map(a*b, (a, 'int'), (b, 'real'))(3, 1/2)", 2),
    ],
)
def test_a_term_has_the_value_that_is_worked_out_by_hand(term, value):
    left, _ = confirmed(f"{term} > 99 | {SETTING}", MODEL)
    assert str(left) == str(value)


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ("KL(P, Q) > 99", "not absolutely continuous"),
        ("Sup(density(Q, Q, h), (h, 'H')) > 99", "null set"),
        ("Expect(log(X), given=J) > 99", "log at 0"),
        ("Sup(f(h), (h, 'H'), where=log(f(h)) > 0) > 99", "log at -1"),
        ("Max(i, (i, 2, 1)) > 99", "over nothing"),
        ("Family(k, (k, 1, 2))[3] > 99", "outside its domain"),
        ("Sup(-x**2, (x, 'real')) > 99", "no point was found"),
        ("Exists(x > 0, (x, 'real'))", "needs a proof"),
    ],
)
def test_what_has_no_sure_value_refutes_nothing(claim, reason):
    with pytest.raises(Rejected, match=reason):
        confirmed(f"{claim} | {SETTING}", MODEL)


def test_copies_under_an_inner_mean_are_not_exchangeable():
    line = "Expect(Sum(X[i]*Expect(X[i]*Y), (i, 1, 2))) > 9 | Y: random(real); X: iid(2, real)"
    left, _ = confirmed(line, {"Y": law("0", "1"), "X": {**law("0", "1"), "tied to": "Y"}})
    assert str(left) == "3/8"


def test_a_supremum_needs_a_point_in_its_range_and_a_proof_that_none_is_higher():
    line, goal = "Sup(x, (x, '[0, 1]')) < 1/2", "All(v0 <= 1, (v0, '[0, 1]'))"
    assert confirmed(line, {}, instances={"x": ["1"]}, proofs={goal: EVIDENT})[0] == 1
    for forged in (
        {"instances": {"x": ["1"]}},
        {"instances": {"x": ["2"]}, "proofs": {goal.replace("<= 1", "<= 2"): EVIDENT}},
        {"instances": {"x": ["3/4"]}, "proofs": {goal.replace("<= 1", "<= 0.75"): EVIDENT}},
        {"instances": {"x": ["0"]}, "bounds": ["1"], "proofs": {goal: EVIDENT}},
    ):
        with pytest.raises(Rejected):
            confirmed(line, {}, **forged)


def test_a_choice_must_lie_in_the_range_of_its_quantifier():
    goal = parse("All(not All(y <= c, (y, '[0, 1]')), (c, '[0, 2]'))")
    assert to_text(chosen(goal, "c + 1").body) == "c + 1 == c + 1 and c + 1 >= 0 and c + 1 <= 1 and c + 1 > c"
    denied = parse("not All(not All(y <= c, (y, '[0, 1]')), (c, 'real')) or 0 > 1")
    assert chosen(denied, "2") == denied


SQUARE = "lesssim(x**2, x{}) | x: {}; p: [0, oo){}"


def test_a_curve_refutes_an_order():
    assert confirmed(SQUARE.format("", "[0, oo)", ""), {"x": "s", "p": "1"}, ratio="s/2", **{"from": 8}) == ()


@pytest.mark.parametrize(
    ("line", "point", "ratio"),
    [
        (SQUARE.format(", x", "[0, oo)", ""), {"x": "s", "p": "1"}, "s/2"),
        (SQUARE.format("", "[0, 10**30]", ""), {"x": "s", "p": "1"}, "s/2"),
        (SQUARE.format("", "int [0, oo)", ""), {"x": "s/2", "p": "1"}, "s/4"),
        (SQUARE.format(", p", "[0, oo)", " | x <= p"), {"x": "s", "p": "s"}, "s/2"),
        (SQUARE.format("", "[0, oo)", " | x <= p"), {"x": "s", "p": "sqrt(s)"}, "s/2"),
        (SQUARE.format("", "[0, oo)", " | lesssim(x, 1)"), {"x": "s", "p": "1", "C_1": "s"}, "s/2"),
        (SQUARE.format("", "[0, oo)", ""), {"x": "s", "p": "sqrt(-s)"}, "s/2"),
        (SQUARE.format("", "[0, 1]", ""), {"x": "1", "p": "1"}, "1 - 1/s"),
        (SQUARE.format("", "[0, 1]", ""), {"x": "1", "p": "1"}, "-s"),
        (SQUARE.format("", "[0, 1]", ""), {"x": "0", "p": "1"}, "s"),
        ("lesssim(Sum(1/k**2, (k, 1, n)), 1) | n: int [1, oo)", {"n": "s"}, "sqrt(log(s))/100"),
        ("lesssim(Sum(1/k, (k, 1, n)), log(n)) | n: int [2, oo)", {"n": "s"}, "sqrt(log(s))/100"),
        (
            "lesssim(norm(x), norm(x, 1)) | d: int [1, oo); x: vector(d)",
            {"d": "s", "x": {"every entry": "1"}},
            "log(s)",
        ),
        (
            "lesssim(a[n + 1], 1) | n: int [1, oo); a: seq(1, n, real)",
            {"n": "s", "a": {"entry t": "t"}},
            "s/2",
        ),
        ("lesssim(Expect(X), 1) | X: random([0, 1])", {"X": law("1", "0", chances=("s", "1 - s"))}, "s/2"),
        ("x <= 1 | x: [0, 1]", {"x": "1"}, "s"),
    ],
)
def test_a_forged_curve_is_rejected(line, point, ratio):
    with pytest.raises(Rejected):
        confirmed(line, point, ratio=ratio, **{"from": 8})


def test_an_order_fails_at_a_point_only_if_no_constant_serves():
    line = "lesssim(a, b) | a: real; b: real"
    confirmed(line, {"a": "1", "b": "0"})
    for a, b in (("9", "1"), ("-1", "-2"), ("0", "0")):
        with pytest.raises(Rejected):
            confirmed(line, {"a": a, "b": b})


def test_a_model_is_shown_as_tables():
    outcomes, maps = witness_tables(MODEL, written(f"0 > 1 | {SETTING}").variables)
    assert table_lines(outcomes)[:3] == [
        "probability  F[0]  F[1] on  X  J",
        "1/4          a     aa       1  1",
        "1/4          a     ab       3  2",
    ]
    assert maps == [["at", "f"], ["1", "3"], ["2", "-1"]]
