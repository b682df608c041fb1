"""One forgery for each side condition of the checker, with the reason for which it must be rejected."""

import re

import pytest

from proofkit.language.tree import INFINITY
from proofkit.trusted.counterexample import confirm
from proofkit.trusted.errors import Rejected
from proofkit.trusted.evaluation.evaluator import ExactEvaluator
from proofkit.trusted.evaluation.expansions import Scale
from proofkit.trusted.interpretation.values import Listed
from proofkit.trusted.interpretation.witness_layout import GAUSSIAN
from proofkit.trusted.proof import check_proof
from tests.soundness.claims import written
from tests.soundness.test_forged_proofs import EVIDENT, step

SIGN = {"values": ["1", "-1"], "probabilities": ["1/2", "1/2"]}


def theorem(name, **at):
    return step("theorem", name=name, at=at)


def cover(name, condition, parts):
    return step("cover", box=[[name, "0", "1"]], conditions=[condition], parts=parts)


def from_above(body, limit):
    """Steps that lead to the goal that `body` tends to `limit` as x falls to 0, and try to close it."""
    same = theorem("same_limit", f=f"x -> {body}", g=f"x -> {body}", a="0", b="1", L=limit)
    return [same, EVIDENT, EVIDENT, step("limit")]


def equal_to_itself(body):
    return f"1 > 0 || All({body} == {body}, (x, '(0, 1)'))"


def at(**point):
    return {"point": point}


def bent(*jumps):
    knots = [{"at": place, "jump": jump, "bend": "0"} for place, jump in jumps]
    return {"constant": "0", "coordinates": [{"slope": "0", "curvature": "0", "knots": knots}]}


def is_defined(line):
    expression, bar, variables = line.partition(" | ")
    return f"{expression} == {expression}{bar}{variables}"


# Each of these is undefined at some point, so a proof that it equals itself must fail.
UNDEFINED = {
    "A + B | A: matrix(2, 2); B: matrix(2, 3)": "the sizes 2 and 3 were not shown equal",
    "A @ A | A: matrix(2, 3)": "the sizes 3 and 2 were not shown equal",
    "A*A | A: matrix(2, 2)": "`*` only scales",
    "dot(A, A) | A: matrix(2, 2)": "the sizes 2 and 1 were not shown equal",
    "trace(A) | A: matrix(2, 3)": "the sizes 2 and 3 were not shown equal",
    "inv(A) | A: matrix(2, 2)": "it was not shown that det(A) != 0",
    "lmin(A) | A: matrix(2, 2)": "it was not shown that A.T == A",
    "eye(n) | n: int [0, oo)": "it was not shown that n >= 1",
    "eye(n) | n: [1, oo)": "the size n is not evidently whole",
    "1 + v | n: int [1, 1]; v: vector(n)": "a vector or matrix is mixed with a number",
    "f(v) | f: function(real); v: vector(2)": "the sizes 2 and 1 were not shown equal",
    "A[1] | A: matrix(2, 2)": "A does not take 1 indices",
    "v[x] | v: vector(2); x: [1, 2]": "the index x is not evidently whole",
    "v[n] | v: vector(2); n: int [0, 2]": "it was not shown that n >= 1",
    "v[n] | v: vector(2); n: int [1, 3]": "it was not shown that n <= 2",
    "exp(A) | A: matrix(2, 2)": "has no single reading",
    "Integral(1/t, (t, 0, 1))": "not shown that Integral",
    "Product(A, (k, 1, n)) | A: matrix(2, 2); n: int [2, oo)": "a product of matrices is written with `@`",
    "Sum(k, (k, 1, x)) | x: [1, oo)": "are not evidently whole",
    "Expect(z, (z, Normal(0, q))) | q: real": "it was not shown that q >= 0",
    "Expect(u, ((u, v), Normal2(1, 1, c))) | c: real": "it was not shown that 1*1 >= c**2",
    "Expect(exp(z**2), (z, Normal(0, 1)))": "not shown that Expect",
    "Expect(z*v, (z, Normal(0, 1))) | v: vector(2)": "is not evidently a number",
    "Expect(X) | X: random(real)": "it was not shown that Expect(X) == Expect(X)",
    "Expect(X) | X: random(vector(2))": "it was not shown that Expect(X) == Expect(X)",
    "Expect(Sum(Expect(Abs(X - k)), (k, X, X))) | X: random(int [0, 1])": "an inner expectation",
    "Diff(1, v) | v: vector(2)": "v is not a number",
    "Diff(A, x) | A: matrix(2, 2); x: real": "is not evidently a number",
    "Diff(Expect(g), x) | n: int [1, oo); g: gaussian(n + 1); x: real": "is not evidently a number",
    "Diff(Abs(x), x) | x: real": "not shown that Diff",
    "Diff(floor(x), x) | x: real": "not shown that Diff",
    "Diff(f(x), x) | f: function(real); x: real": "it was not shown that Diff(f",
    "log(x) | x: [0, oo)": "it was not shown that x > 0",
    "asin(x) | x: [-2, 1]": "it was not shown that x >= -1",
    "asin(x) | x: [-1, 2]": "it was not shown that x <= 1",
    "sqrt(x) | x: real": "it was not shown that x >= 0",
    "1/x | x: real": "it was not shown that x != 0",
    "x**y | x: [0, oo); y: real": "it was not shown that x**y == x**y",
    "x**y | x: real; y: [0, oo)": "it was not shown that x**y == x**y",
    "gamma(x) | x: [0, oo)": "it was not shown that gamma(x) == gamma(x)",
    "binomial(n, k) | n: int [0, oo); k: int": "it was not shown that binomial(n, k) ==",
    "binomial(x, y) | x: real; y: [0, oo)": "it was not shown that binomial(x, y) ==",
}
PROOFS = [
    ("1 == 1", {}, "a proof is a list of steps"),
    (
        "1 > 0 | f: function(real)",
        [step("have", lemma="f == 0"), EVIDENT],
        "`f` cannot stand alone",
    ),
    (
        "1 > 0 | x: real",
        [step("have", lemma="grad(x, 1) == 0"), EVIDENT],
        "`x` is not declared as a function",
    ),
    (
        "1 > 0 || det(0*eye(2)) != 0",
        [step("cases", on="trace(inv(0*eye(2))) > 0")],
        "the zero matrix has no inverse",
    ),
    (
        "1 > 0 | x: real | x - x != 0",
        [step("cases", on="1/(x - x) > 0")],
        "a denominator is identically zero",
    ),
    ("1 > 0 | x: real | x - x > 0", [step("cases", on="log(x - x) > 0")], "must not vanish is zero"),
    (equal_to_itself("log(0)"), from_above("log(0)", "0"), "it was not shown that 0 > 0"),
    ("1 == 1", [EVIDENT, EVIDENT], "step 2 comes after the end of the proof"),
    ("1 == 2", [], "the proof ends with 1 of its goals open"),
    ("x > 0 | x: real", [EVIDENT], "x > 0 is not evident"),
    ("X >= 0 | X: random([0, 1])", [EVIDENT], "X >= 0 is not evident"),
    (
        "x > 0 | x: real",
        [step("split", fact="x > 0 or x > 1"), EVIDENT, EVIDENT],
        "x > 0 or x > 1 is not a fact here",
    ),
    ("1 > 0 and 0 > 1", [step("pick", part=0), EVIDENT], "the rule needs a relation of the form or"),
    ("x != 0 | x: real", [step("cases", on="1/x > 0"), EVIDENT, EVIDENT], "it was not shown that x != 0"),
    ("x > 0 | x: real", [step("positive", terms=[["0"]])], "the sum of products is not evidently positive"),
    ("x > 0 | x: real", [step("positive", terms=[["1"]])], "the sum of products is not identically zero"),
    (
        "x > 0 | x: [0, 1]",
        [cover("x", "-1", "0"), EVIDENT, EVIDENT],
        "a condition of the cover is not evident",
    ),
    (
        "x > 0 | x: [0, 1]",
        [cover("x", "1", "0"), EVIDENT, EVIDENT],
        "the part {'x': (0, 1)} of the box was not",
    ),
    ("x > 0 | x: [0, 1]", [cover("x", "1", ""), EVIDENT, EVIDENT], "the cover leaves out {'x': (0, 1)}"),
    ("1 > 0 | v: vector(2)", [cover("v", "-1", "0")], "v is not a number"),
    (
        "All(k > 0, (k, 'int [1/2, 3]'))",
        [step("induction", name="k")],
        "the range does not evidently start at a whole",
    ),
    (
        "All(x > 0, (x, 'real')) | y: (0, oo)",
        [step("fix", name="y"), EVIDENT],
        "the name y is already in use",
    ),
    (
        "All(y == y, (y, '[0, 1/x]')) | x: real",
        [step("fix", name="y"), EVIDENT],
        "it was not shown that x != 0",
    ),
    (
        "1 > 0 | X: random([0, 1])",
        [step("replace", term="X", by="X")],
        "a random variable cannot be replaced",
    ),
    ("1 > 0 | X: random([0, 1]); y: [0, X]", [EVIDENT], "the domain of y is random"),
    (
        "A == A | n: int [1, oo); A: matrix(n, n)",
        [step("entries"), EVIDENT],
        "only small matrices of fixed size are expanded",
    ),
    (
        "1 > 0 | x: real | All(k**2 >= k, (k, 'int'))",
        [step("instance", fact="All(k**2 >= k, (k, 'int'))", at=["x"])],
        "x is not evidently whole",
    ),
    (
        "1 > 0 | x: real | x > 0",
        [step("instance", fact="x > 0", at=["1"])],
        "there are more values than variables",
    ),
    ("1 > 0 | v: vector(2)", [theorem("floor", u="v")], "the sizes 2 and 1 were not shown equal"),
    ("1 > 0 | X: random([0, 1])", [theorem("floor", u="X")], "X must not be random"),
    (
        "1 > 0 | f: function(real)",
        [theorem("convex", d="1", f="f", x="0", y="1")],
        "f was not declared as function(vector(1),",
    ),
    (
        "1 > 0 | f: function(real, convex); v: vector(2)",
        [theorem("convex", d="2", f="f", x="v", y="v")],
        "the sizes 1 and 2 were not shown equal",
    ),
    (
        "1 > 0 | X: random([0, 1]); v: vector(2)",
        [theorem("expectation_of_trace", m="2", n="1", U="X", W="v")],
        "the sizes 1 and 2 were not shown equal",
    ),
    (
        "1 > 0 | X: iid(2, [0, 1])",
        [theorem("same_law", f="x -> x", n="3", X="X", i="3")],
        "X was not declared as iid(3, value)",
    ),
    (
        "1 > 0 | X: iid(2, [0, 1])",
        [theorem("same_law", f="x -> Var(x)", n="2", X="X", i="2")],
        "x -> Var(x) has its variable inside an",
    ),
    ("1 > 0", [theorem("rising", f="x -> x", a="oo", b="oo", L="0")], "no rule gives `oo` a value here"),
    (
        "1 > 0",
        [theorem("rising", f="x -> y -> x", a="0", b="1", L="0")],
        "x -> y -> x is not a function of 1 variables",
    ),
    (equal_to_itself("1/x**2"), from_above("1/x**2", "0"), "does not follow from the limits of its parts"),
    (equal_to_itself("x**-1"), from_above("x**-1", "0"), "the limit is oo, not 0"),
    (equal_to_itself("x + log(0)"), from_above("x + log(0)", "0"), "it was not shown that 0 > 0"),
    (
        equal_to_itself("tan(x + pi/2)"),
        from_above("tan(x + pi/2)", "0"),
        "it was not shown that cos(0 + pi/2) != 0",
    ),
]
# None of these has a value that can be enclosed, so none can be shown to differ from 12345.
VALUELESS = {
    "1/0": "division by zero",
    "1/(sqrt(2)*sqrt(3) - sqrt(6))": "div could not be enclosed: it is too large, or",
    "eye(1/2)": "1/2 is not a size",
    "eye(sqrt(2))": "a size is not known exactly",
    "eye(2) + eye(3)": "shapes do not fit in add: 2 x 2 and 3 x 3",
    "trace(eye(2)*eye(2))": "shapes do not fit in mul: 2 x 2 and 2 x 2",
    "trace(eye(2) @ eye(3))": "shapes do not fit in @: 2 x 2 and 3 x 3",
    "dot(eye(2), eye(2))": "shapes do not fit in dot: 2 x 2 and 2 x 2",
    "norm(eye(2))": "shapes do not fit in norm: 2 x 2",
    "trace(inv(0*eye(2)))": "a singular matrix is inverted",
    "eye(2)": "shapes do not fit in ==: ",
    "eye(2)[3/2, 1]": "3/2 stands where an integer is needed",
    "eye(2)[sqrt(2), 1]": "an index is not known exactly",
    "Sum(1, (k, 1, 3/2))": "an end of a Sum is not an integer",
    "Sum(1/k**2, (k, oo, 1))": "a Sum runs backwards from an infinite end",
    "Sum(1/k, (k, 1, oo))": "a series diverges",
    "Sum(sin(k)/k, (k, 1, oo))": "a tail could not be shown to converge",
    "Integral(eye(2), (t, 0, 1))": "a number is needed here",
    "Integral(1, (t, oo, oo))": "an integral runs from an infinite end to itself",
    "Integral(1/(t - 1/3), (t, 0, 1))": "an integrand could not be enclosed",
    "Limit(x, (x, oo))": "a limit is infinite",
    "Limit(Integral(1, (t, 0, x)), (x, oo))": "one limit process lies inside another",
    "Prob(eye(2) == 1)": "a matrix is compared with a number",
    "Limit(sin(x), (x, oo))": "a limit could not be shown to exist",
    "Limit(sign(x), (x, 0))": "the limits from the two sides differ",
    "Limit(pi + sign(x)*exp(-1000), (x, 0))": "the limits from the two sides could not be",
    "Limit(log(log(log(x))), (x, oo))": "log(log(t)) cannot be expanded",
    "Limit(Limit(x/(x + y), (y, oo)), (x, oo))": "one limit process lies inside another",
    "Limit(Sum(1/(x + k)**2, (k, 1, oo)), (x, oo))": "one limit process lies inside another",
    "Limit(Diff(gamma(x), x), (x, oo))": "one limit process lies inside another",
    "Limit(Expect(tanh(z + x), (z, Normal(0, 1))), (x, oo))": "one limit process lies inside another",
    "Limit(Expect(tanh(u + x), ((u, v), Normal2(1, 1, 0))), (x, oo))": "one limit process",
    "Limit(Expect(z**2, (z, Normal(0, sin(x)))), (x, oo))": "a sign could not be found",
    "Limit(det(x*eye(2)), (x, 0))": "a determinant, inverse or eigenvalue lies",
    "Sum(exp(-k/10**30), (k, 1, oo))": "a remainder could not be bounded",
    "Limit(asin(1 - x**2), (x, 0))": "asin could not be expanded",
    "Expect(z, (z, Normal(0, -1)))": "a variance is negative",
    "Expect(u*v, ((u, v), Normal2(1, 1, 2)))": "a covariance matrix is not positive semidefinite",
    "Expect(tanh(u*v + u), ((u, v), Normal2(1, 1, 0)))": "in two variables",
}
POINTS = [
    ("x > 0 | x: real", [], "a counterexample is an object with a `point`"),
    (
        "x > 0 | x: real",
        {"point": {"x": "0"}, "proofs": []},
        "the `proofs` of a counterexample are an object",
    ),
    ("Diff(Integral(exp(-x*t), (t, 0, oo)), x) > 0 | x: real", at(x="1"), "an infinite integral lies inside"),
    ("x > 0 | x: real", at(x="1"), "`x > 0` is true at the point"),
    ("x > 0 | x: real", at(x="0", y="0"), "the point does not give one value to each"),
    ("x > 0 | x: real", at(x=0), "a number is written as a string"),
    ("x > 0 | x: (0, 1)", at(x="0"), "`x > 0` is false at the point"),
    ("n**2 >= n | n: int", at(n="1/2"), "it is not an integer"),
    ("n**2 >= n | n: int", at(n="0.5"), "an exact rational is needed"),
    ("norm(v) < 0 | v: vector(2)", at(v=["1"]), "a list has the wrong length"),
    ("trace(A) < 0 | A: symmetric(2)", at(A=[["1", "2"], ["3", "4"]]), "it is not symmetric"),
    ("det(A) > 0 | A: pd(2)", at(A=[["1", "1"], ["1", "1"]]), "it is not pd"),
    ("lmin(A) > 9 | A: matrix(2, 2)", at(A=[["1", "2"], ["3", "4"]]), "a matrix is not symmetric"),
    ("lmin(A) > 9 | A: matrix(1, 2)", at(A=[["1", "2"]]), "shapes do not fit in an eigenvalue: 1 x 2"),
    ("trace(A) > 9 | A: matrix(1, 2)", at(A=[["1", "2"]]), "shapes do not fit in trace: 1 x 2"),
    ("det(A) > 9 | A: matrix(1, 2)", at(A=[["1", "2"]]), "shapes do not fit in det: 1 x 2"),
    ("eye(2) == eye(3)", at(), "shapes do not fit in ==: 2 x 2 and 3 x 3"),
    ("eye(2) < 0*eye(2)", at(), "matrices have no order; write lmin(B - A) >= 0"),
    ("1/0 > 0 or 0 > 1", at(), "division by zero"),
    ("0 > 1 || All(x > 0, (x, '[1, 2]'))", at(), "an All over a range that cannot be listed needs"),
    ("0 > 1 || All(k > 0, (k, 'int [1, oo)'))", at(), "cannot be listed needs a proof"),
    (
        "Expect(X) > 0 | X: random([1, 2])",
        at(X={"values": ["1", "2"], "probabilities": ["2", "-1"]}),
        "probabilities must be positive and sum to 1",
    ),
    (
        "Expect(X*Y) > 9 | X: random(real); Y: random(real)",
        at(X=SIGN, Y={"values": ["1"], "probabilities": ["1"]}),
        "the random variables do not share one table of",
    ),
    ("Expect(X[1]) > 9 | X: iid(0, real)", at(X=SIGN), "there must be 1 to 100,000 copies"),
    ("not independent(X, sqrt(2)*X) | X: random(real)", at(X=SIGN), "only if they are exact"),
    ("Expect(g[1]) > 0 | g: gaussian(2)", at(g="another law"), "it must be 'standard Gaussian'"),
    ("g[1] > 0 | g: gaussian(2)", at(g=GAUSSIAN), "g is random, and stands outside Expect, Var and"),
    (
        "Expect(tanh(g[1]*g[2])) > 9 | g: gaussian(2)",
        at(g=GAUSSIAN),
        "a Gaussian expectation in several variables is",
    ),
    (
        "Limit(Expect(tanh(x + g[1])), (x, oo)) > 9 | g: gaussian(1)",
        at(g=GAUSSIAN),
        "one limit process lies inside another",
    ),
    ("a[0] > 9 | a: seq(0, oo, real)", at(a={"entry t": 1}), "a formula is written as a string"),
    ("a[1] > 9 | a: seq(0, oo, real)", at(a={"entry t": "1/t"}), "division by zero"),
    (
        "f(1) + f(-1) >= 2*f(0) | f: function(real, convex)",
        at(f=bent(("0", "-1"))),
        "the function is outside its class",
    ),
    ("f(1) > 9 | f: function(real, convex)", at(f=bent(("1", "1"), ("0", "1"))), "knots must increase"),
    ("grad(f, 0) > 9 | f: function(real, convex)", at(f=bent(("0", "1"))), "a gradient is taken at a kink"),
    (
        "f(v) > 9 | f: function(real, convex); v: vector(2)",
        at(f=bent(), v=["1", "2"]),
        "shapes do not fit in a function's argument: 2 x",
    ),
    ("0 > 1 || eye(2) <= eye(2)", {"point": {}, "proofs": {"0": []}}, "shapes do not fit in <=: "),
    (
        "0 > 1 | x: real | Prob(log(x) == log(x)) == 1",
        {"point": {"x": "-pi"}, "proofs": {"0": [EVIDENT]}},
        "an event depends on a value that is not known",
    ),
    (
        "0 > 1 | a: seq(0, oo, real) | All(a[t] > 0, (t, '[0, 1]'))",
        {"point": {"a": {"entry t": "1"}}, "proofs": {"0": [step("fix", name="k"), EVIDENT], "1": []}},
        "an index could not be shown to be an integer",
    ),
]


def left_side(claim, values):
    ExactEvaluator(max_steps=200).value(claim.relation.args[0], values)


def infinity(claim, values):
    ExactEvaluator().value(INFINITY, values)


# Guards behind the parser's own checks, which only a caller of the evaluator can reach.
EVALUATIONS = [
    (left_side, "x + 1 > 0 | x: real", {"x": Listed(0, ())}, "a sequence or a function stands where"),
    (left_side, "x + y > 0 | x: real; y: real", {"x": Scale(8).t, "y": Scale(9).t}, "another limit process"),
    (left_side, "Integral(exp(Abs(t - 1/3)), (t, 0, 1)) > 0", {}, "too many steps"),
    (infinity, "1 > 0", {}, "oo is not a number"),
]
CASES = [
    *EVALUATIONS,
    *((check_proof, is_defined(line), [EVIDENT], reason) for line, reason in UNDEFINED.items()),
    *((check_proof, *case) for case in PROOFS),
    *((confirm, f"{text} == 12345", at(), reason) for text, reason in VALUELESS.items()),
    *((confirm, *case) for case in POINTS),
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[1])
def test_the_checker_rejects(case):
    check, line, evidence, reason = case
    with pytest.raises(Rejected, match=re.escape(reason)):
        check(written(line).parsed(), evidence)


def test_a_factor_comes_out_of_a_power_of_a_matrix_only_where_a_power_is_left():
    def proved(claim, first):
        check_proof(
            written(f"{claim} | A: matrix(2, 2); k: int [{first}, oo)").parsed(), [{"rule": "evident"}]
        )

    proved("A**(k + 2) == A @ A @ A**k", 0)
    proved("defined(A**(k + 1))", -1)
    with pytest.raises(Rejected, match="not shown that k >= 0"):
        proved("A**(k + 1) == A @ A**k", -1)
