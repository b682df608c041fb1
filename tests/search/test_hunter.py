"""The search's hit rate on planted false claims, how simple its points are, and its weaker verdicts."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from proofkit.language import parse, parse_claim
from proofkit.numerics.floats.evaluator import FloatEvaluator
from proofkit.search.budget import Budget
from proofkit.search.hunt.hunter import Hunter
from proofkit.search.points import find_point
from proofkit.search.settle import settle
from proofkit.search.symbolic import sympy_agrees
from proofkit.trusted.counterexample import confirm, confirm_point
from proofkit.trusted.evaluation.evaluator import evaluate

REAL, POSITIVE = {"x": "real"}, {"x": "(0, oo)"}


def cases(name, truth):
    lines = (Path(__file__).parents[1] / "cases" / f"{name}.jsonl").read_text().splitlines()
    found = [case for case in map(json.loads, lines) if case["truth"] == truth]
    return {case["id"]: parse_claim(case["claim"], case["for"], case["given"]) for case in found}


def settled(text, variables=None, given=(), seconds=0.5, seed=0):
    *_, last = settle(parse_claim(text, variables, given), seconds, seed)
    return last


@pytest.mark.parametrize(
    ("name", "seconds", "misses"),
    [
        ("claims", 2, 0),
        ("real_proofs", 5, 0),
        pytest.param("fresh_claims", 2, 4, marks=pytest.mark.thorough),
        pytest.param("fresh_real_proofs", 5, 0, marks=pytest.mark.thorough),
    ],
)
def test_false_claims_are_refuted(name, seconds, misses):
    """The fresh claims may miss four: they include kinds that evaluation is known not to reach."""
    missed = []
    for label, claim in cases(name, truth=False).items():
        *_, result = settle(claim, seconds, seed=0)
        assert not result.verdict.holds, label
        if result.verdict == "refuted":
            confirm(claim, json.loads(json.dumps(result.certificate["counterexample"])))
        else:
            missed.append(label)
    assert len(missed) <= misses, missed


@pytest.mark.parametrize(
    "name", ["claims", "real_proofs", pytest.param("fresh_real_proofs", marks=pytest.mark.thorough)]
)
def test_true_claims_raise_no_alarm(name):
    for label, claim in cases(name, truth=True).items():
        hunter = Hunter(claim, seed=1)
        hunter.sweep(Budget(0.02), 40)
        hunter.descend(Budget(0.03), 3)
        assert not (hunter.refutation or hunter.undefined or hunter.suspect), label


@pytest.mark.parametrize("seed", range(5))
def test_a_needle_is_found_at_its_simplest_point(seed):
    assert settled("(x - 1.605*2)**2 > 1e-8", REAL, seconds=2, seed=seed).witness == {"x": "321/100"}


def test_a_witness_has_the_least_size():
    result = settled("det(c*A) == c*det(A)", {"n": "int [1, oo)", "A": "matrix(n, n)", "c": "real"})
    assert result.witness["n"] == "2"


def test_the_same_seed_gives_the_same_result():
    claim = ("a*b*c <= 0.037", dict.fromkeys("abc", "(0, oo)"), ["a + b + c == 1"], 2)
    assert settled(*claim) == settled(*claim)


@pytest.mark.parametrize(
    ("text", "variables", "words"),
    [
        ("x/x == 1", REAL, "undefined at x = 0"),
        ("(x - 3.217*y)/(x - 3.217*y) == 1", {"x": "[1, oo)", "y": "[1, 2]"}, "undefined at"),
        ("(x**2 - 2)/(x**2 - 2) == 1", REAL, "undefined at"),
        ("Diff(Abs(x - 0.37), x)**2 == 1", REAL, "undefined at x = 37/100"),
        ("Integral(1/t**x, (t, 1, oo)) > 0", {"x": "(0.9, oo)"}, "diverges"),
        ("exp(x) != 2", REAL, "irrational"),
        ("Sum(sin(k), (k, 1, 10**12)) < 5", {}, "too few points"),
    ],
)
def test_what_is_neither_true_nor_refutable_is_undecided(text, variables, words):
    result = settled(text, variables, seconds=1)
    assert result.verdict == "undecided"
    assert words in result.evidence


def test_hypotheses_that_no_point_meets_are_no_pass():
    result = settled("x == 17", REAL, ["x > 2", "x**2 < 3"])
    assert result.verdict == "undecided"
    assert "no point" in result.evidence


@pytest.mark.parametrize(
    ("variables", "given"),
    [
        (POSITIVE, ["x**2 == 2"]),
        (
            {"f": "function(vector(2), convex)", "z": "vector(2)"},
            ["grad(f, z) == 0", "z != 0", "f(z) < f(2*z)"],
        ),
        ({"x": "(1, oo)", "y": "real"}, ["y == sqrt(2*log(x))", "y >= 3"]),
        (
            dict.fromkeys("abcd", "real"),
            ["a + 2*b + 3*c + d == 7", "a - b + 5*c == 3*d", "2*a + b - c + 7*d == 13"],
        ),
        ({f"x{k}": "(0, oo)" for k in range(30)}, [f"x{k}*x{k + 1} >= 3*x{k + 1}**2 + 1" for k in range(29)]),
        ({"u": "vector(3)", "v": "vector(3)"}, ["norm(u) == 1", "dot(u, v) == 0", "norm(v) > 7"]),
        (
            {"f": "function(vector(3), strongly_convex(1))", "z": "vector(3)"},
            ["norm(grad(f, z)) == 0", "z[2] > 4"],
        ),
    ],
)
def test_a_point_is_found_for_hard_premises(variables, given):
    claim = parse_claim("0 < 1", variables, given)
    confirm_point(claim, find_point(claim, Budget(2), seed=0))


def test_rounding_is_no_counterexample():
    hunter = Hunter(parse_claim("(1 - cos(x))/x**2 >= 0.4", {"x": "(0, 1]"}), seed=0)
    hunter.descend(Budget(0.2), 3)
    assert hunter.float_points > 1000
    assert not (hunter.refutation or hunter.suspect)


@pytest.mark.parametrize(
    ("text", "variables", "truth"),
    [
        ("Limit(log(cosh(b))/b, (b, oo))*x == x", REAL, True),
        ("Limit(1/(1 + n*(x**2 - 2)**2), (n, oo)) == 0", REAL, False),
        ("Limit(log(cosh(b*x))/b, (b, oo)) == x", REAL, False),
        ("Integral((1/2 - t)*step(t - 1/2), (t, 0, 1/2)) == 1/8", {}, False),
        ("Limit(x**n, (n, oo)) == 0", {"x": "(0, 1]"}, False),
        ("Sum(1, (k, 1, n)) == n", {"n": "int"}, False),
        ("x**2 > 0", REAL, False),
    ],
)
def test_sympy_is_believed_only_on_the_whole_domain(text, variables, truth):
    assert bool(sympy_agrees(parse_claim(text, variables), 5)) is truth


@pytest.mark.parametrize(
    "text",
    [
        *(
            "Expect(relu(z - x), (z, Normal(0, 2)))",
            "Expect(relu(u)*step(v - 1), ((u, v), Normal2(1, 2, x/4)))",
        ),
        *(
            "Integral(exp(Abs(t - x)), (t, 3, 0))",
            "Sum(x/k**2, (k, 1, oo))",
            "Sum((-x)**k/factorial(k), (k, 0, oo))",
        ),
        *(
            "Limit((1 + x/n)**n, (n, oo))",
            "Diff(erf(x)**2, x)",
            "Product(1 + x/k, (k, 1, 5))",
            "lmax(x*eye(3))",
        ),
    ],
)
def test_floats_agree_with_balls(text):
    expr = parse(text, ["x"])
    with np.errstate(all="ignore"):
        found = FloatEvaluator(axes=1).value(expr, {"x": np.array([1.0, 2.0])})
    assert found == pytest.approx([float(evaluate(expr, {"x": x})) for x in (1, 2)], rel=1e-5)


def test_an_easy_claim_loads_no_heavy_library():
    script = (
        "import sys; from proofkit.language import parse_claim; from proofkit.search.settle import settle\n"
        "for text in ('x**2 >= 0', 'x**2 >= x'):\n"
        "    print(list(settle(parse_claim(text, {'x': 'real'}), 2))[-1].verdict)\n"
        "print(*{'sympy', 'scipy', 'mpmath'} & sys.modules.keys())"
    )
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert output.split() == ["certified", "refuted"]


@pytest.mark.parametrize("seed", range(2))
def test_a_failure_at_the_edge_of_a_hypothesis_is_found_after_a_long_search_for_a_proof(seed):
    claim = cases("fresh_claims", truth=False)["matrix-square-monotone-false"]
    *_, result = settle(claim, 2, seed)
    assert result.verdict == "refuted"
