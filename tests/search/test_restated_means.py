"""Steps that put an event or a mean in new words. A review has a fifth of a second for each."""

import pytest

from proofkit.review.proving import PATIENT
from proofkit.search.budget import Budget
from proofkit.search.prove import prove
from tests.soundness.claims import written

_TAIL = "X: random(real); m: real; t: (0, oo); s: (0, oo)"
# The claim, and the change that makes it false.
STEPS = {
    "exponentiated": (
        f"Prob(X - m >= t) == Prob(exp(s*(X - m)) >= exp(s*t)) | {_TAIL}",
        "exp(s*t)",
        "exp(t)",
    ),
    "squared": (f"Prob(Abs(X) >= t) == Prob(X**2 >= t**2) | {_TAIL}", "Abs(X)", "X"),
    "one-sided": (f"Prob(X >= t) <= Prob(X**2 >= t**2) | {_TAIL}", "<=", ">="),
    "lower tail of a sum": (
        "Prob(Sum(X[i], (i, 1, n)) <= k) == Prob(exp(-s*Sum(X[i], (i, 1, n))) >= exp(-s*k)) "
        "| n: int [1, oo); X: seq(1, n, random(real)); k: real; s: (0, oo)",
        ">=",
        ">",
    ),
    "root of a sum": (
        "Expect(sqrt(Sum(Y[i], (i, 1, n)))) <= sqrt(Sum(Expect(Y[i]), (i, 1, n))) "
        "| n: int [1, oo); Y: seq(1, n, random([0, oo))) "
        "| defined(Expect(sqrt(Sum(Y[i], (i, 1, n))))); All(defined(Expect(Y[i])), (i, 'int [1, n]'))",
        "<=",
        ">=",
    ),
}


@pytest.mark.parametrize("name", STEPS)
def test_the_step_is_proved(name):
    assert prove(written(STEPS[name][0]).parsed(), Budget(PATIENT))


@pytest.mark.parametrize("name", STEPS)
def test_its_slip_has_no_proof(name):
    line, old, new = STEPS[name]
    assert prove(written(line.replace(old, new, 1)).parsed(), Budget(0.2)) is None


def test_two_means_of_suprema_are_compared_at_one_outcome():
    low = "Sup(Sum(s[i]*dot(w(h), x[i]), (i, 1, n))/n, (h, 'H'))"
    high = "Sup(dot(w(h), Sum(s[i]*x[i], (i, 1, n))), (h, 'H'))"
    variables = (
        "H: set; d: int [1, oo); n: int [1, oo); s: seq(1, n, random(real)); x: seq(1, n, vector(d)); "
        "w: map(H, vector(d))"
    )
    given = "; ".join(f"defined({term}); defined(Expect({term}))" for term in (low, high))
    for factor, holds in (("1/n", True), ("1", False)):
        claim = written(f"Expect({low}) == {factor}*Expect({high}) | {variables} | {given}").parsed()
        assert bool(prove(claim, Budget(PATIENT))) == holds
