"""`tested`, `symbolic` and `enclosed` say only what was seen."""

import json
from pathlib import Path

import pytest

from proofkit.language import parse_claim
from proofkit.search.budget import Budget
from proofkit.search.hunt.hunter import Hunter
from proofkit.search.settle import settle
from tests.soundness.claims import written

FAULTS = [
    json.loads(line) for line in (Path(__file__).parents[1] / "cases/faults.jsonl").read_text().splitlines()
]


def settled(line, seconds=2):
    return list(settle(written(line).parsed(), seconds))[-1]


@pytest.mark.parametrize("case", FAULTS, ids=lambda case: case["id"])
def test_a_claim_that_once_got_a_wrong_verdict(case):
    *_, result = settle(parse_claim(case["claim"], case["for"], case["given"]), 2)
    assert result.verdict in case["allowed"], case["why"]


@pytest.mark.parametrize(
    "line",
    [
        "Expect(X*Y*W) == 0 | X: random([-1, 1]); Y: random([-1, 1]); W: random([-1, 1]) "
        "| independent(X, Y); independent(X, W); independent(Y, W); Expect(X) == 0",
        "Expect(X*W) == Expect(X)*Expect(W) | X: random([0, 1]); Y: random([0, 1]); W: random([0, 1]) "
        "| independent(X, Y); independent(Y, W)",
        "Expect(X[1]*Y) == Expect(X[1])*Expect(Y) | n: int [1, oo); X: iid(n, [0, 1]); Y: random([0, 1])",
        "Expect(dot(Z, W)) >= 0 | d: int [1, oo); Z: gaussian(d); W: gaussian(d)",
        "Prob(dot(w, Z) >= t) <= 50*exp(-t**2) | Z: gaussian(3); w: vector(3); t: (0, oo) | norm(w) == 1",
        "Expect(norm(Z)) <= 7 | d: int [1, oo); Z: gaussian(d)",
        "Sum(v[i], (i, 1, n)) <= 9*norm(v) | n: int [1, oo); v: vector(n)",
        "trace(A) <= 50*lmax(A) | n: int [1, oo); A: psd(n)",
        "Sum(a[t]**2, (t, 1, T)) <= 5000 | T: int [1, oo); a: seq(1, T, [-1, 1])",
        "Integral(exp(-x), (x, 500, oo)) <= 0",
    ],
)
def test_the_search_reaches_couplings_sizes_and_tails(line):
    assert settled(line, 3).verdict == "refuted"


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("fronorm(A) <= 1000*opnorm(A) | n: int [1, oo); A: matrix(n, n)", "shrinks steadily with n"),
        ("Expect(X)**2 <= Expect(X**2) | X: random(real) | Expect(Abs(X)) <= 1", "heavy enough tail"),
        ("Expect(exp(Z[1]**2 + Abs(Z[2]))) > 0 | Z: gaussian(2)", "could not be evaluated"),
        ("Integral(1/Abs(x - a), (x, 0, 1)) > 0 | a: real | a != 0; a != 1", "could not be evaluated"),
    ],
)
def test_a_region_that_was_not_evaluated_is_named(line, reason):
    result = settled(line)
    assert result.verdict == "undecided" and reason in result.evidence


def test_the_evidence_gives_sizes_couplings_and_tails():
    variables = "n: int [1, oo); X: iid(n, [0, 1]); Y: iid(n, [0, 1])"
    result = settled(f"Expect(gamma(2 - X[1]*Y[1])) >= gamma(2 - Expect(X[1]*Y[1])) | {variables}")
    assert result.verdict == "tested"
    assert all(part in result.evidence for part in ("n up to", "both coupled and not", "finite laws"))


def test_a_zero_is_enclosed_against_the_terms_that_cancel():
    result = settled("Integral(sin(x)**3*exp(cos(x))*gamma(2 + x**2), (x, -1, 1)) == 0")
    assert result.verdict == "enclosed" and "significant digits" in result.evidence


def test_only_digits_that_the_ball_fixes_are_printed():
    evidence = settled("Integral((sin(t)/t)**2, (t, 0, oo)) < 1").evidence
    digits = evidence.split("left side is about ")[1].split()[0]
    assert digits == f"{1.5707963:.{len(digits) - 2}f}"


_UNCORRELATED = (
    "n: int [1, oo); Y: seq(1, n, random(real)); mu: real; M: real; s: (0, oo) "
    "| All(Expect(Y[a]) == mu and Expect(Y[a]**2) <= M, (a, 'int [1, n]')); "
    "All(All(Expect(Y[a]*Y[b]) == mu**2, (b, 'int [1, a - 1]')), (a, 'int [1, n]'))"
)


@pytest.mark.parametrize(
    "line",
    [
        f"Prob(Abs(Sum(Y[a], (a, 1, n))/n - mu) > s) <= M/(n**2*s**2) | {_UNCORRELATED}",
        f"Var(Sum(Y[a], (a, 1, n))) <= 2*M | {_UNCORRELATED}",
        "Expect((X - Y)**2) <= Var(X) | X: random(real); Y: random(real) "
        "| Expect(X) == Expect(Y); Expect(X**2) == Expect(Y**2); Expect(X**3) == Expect(Y**3); "
        "Expect(X**4) == Expect(Y**4)",
    ],
)
def test_equations_between_means_are_met_by_laws_that_vary(line):
    hunter = Hunter(written(line).parsed(), seed=0)
    hunter.models.run(Budget(2), 2000)
    assert hunter.models.record.refutation


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (
            "Prob(X == 0) == 1 | X: random([-1, 1]) | Expect(sin(9*X)**2*exp(X)) == 0",
            "X constant",
        ),
        (
            "Prob(X[1]*X[2] == 0) == 1 | X: seq(1, 2, random([-1, 1])) "
            "| Expect(sin(9*X[2])**2*exp(X[2])) == 0",
            "all but one member of X constant",
        ),
    ],
)
def test_constants_alone_do_not_test_a_claim(line, reason):
    """Each fails where X may be pi/9, which no search finds."""
    result = settled(line, 0.5)
    assert result.verdict == "undecided" and reason in result.evidence
