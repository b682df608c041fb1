"""Steps that go through a sum over a family, or the law of a sample. Each has a slip that is false."""

import pytest

from proofkit.search.budget import Budget
from proofkit.search.prove import prove
from proofkit.search.settle import settle
from tests.soundness.claims import written
from tests.thorough import sampled

_DESCENT = (
    "T: int [1, oo); c: (0, oo); g: seq(1, T, [0, oo)); a: seq(0, T, [0, oo)) "
    "| All(a[t] <= a[t - 1] - c*g[t], (t, 'int [1, T]'))"
)
_SAMPLE = "H: set; Z: set; D: law(Z); n: int [1, oo); f: map(H, Z, [0, 1]); X: iid(n, D)"
_POINTS = "n: int [1, oo); d: int [1, oo); x: seq(0, n, vector(d))"
# The claim, and the change that makes it false.
STEPS = {
    "least term": (f"Min(g[t], (t, 1, T)) <= a[0]/(c*T) | {_DESCENT}", "Min", "Max"),
    "some term": (f"Exists(g[t] <= a[0]/(c*T), (t, 'int [1, T]')) | {_DESCENT}", "Exists", "All"),
    "union bound": (
        "Prob(Max(X[i], (i, 1, n)) > 1) <= n*p | n: int [1, oo); X: seq(1, n, random(real)); p: real "
        "| All(Prob(X[i] > 1) <= p, (i, 'int [1, n]'))",
        "n*p",
        "p",
    ),
    "range of a map": (
        "s >= (f(x) - B)/n | n: int [1, oo); B: (0, oo); s: real; Z: set; f: map(Z, [0, B]); x: Z; y: Z "
        "| s >= (f(x) - f(y))/n",
        "- B)",
        "- B/2)",
    ),
    "mean of a supremum": (
        "Expect(Sup(Sum(f(h, X[i]), (i, 1, n))/n, (h, 'H'))) "
        f">= Sup(Expect(f(h, z), (z, D)), (h, 'H')) | {_SAMPLE}",
        ">=",
        "<=",
    ),
    "risk at the first copy": (
        "Expect(Sup(Sum(f(h, X[i]), (i, 1, n))/n - Expect(f(h, X[1])), (h, 'H'))) "
        f"<= 2*Expect(Sup(Sum(s[i]*f(h, X[i]), (i, 1, n))/n, (h, 'H'))) | {_SAMPLE}; s: iid(n, Rademacher) "
        "| independent(X, s)",
        "<= 2*",
        "<= 0*",
    ),
    "path": (
        f"norm(x[n] - x[0]) <= n*r | {_POINTS}; r: (0, oo) "
        "| All(norm(x[t + 1] - x[t]) <= r, (t, 'int [0, n - 1]'))",
        "n*r",
        "sqrt(n)*r",
    ),
    "importance weight": (
        "Expect(B*c/p, given=F[0]) == c "
        "| F: filtration; B: random(int [0, 1]); c: random([0, 1]); p: random([1/10, 1]) "
        "| known(c, F[0]); known(p, F[0]); Expect(B, given=F[0]) == p",
        "B*c/p",
        "B*c",
    ),
}


def verdict(line):
    return list(settle(written(line).parsed(), 5))[-1].verdict


@pytest.mark.parametrize("name", sampled(list(STEPS), 3))
def test_the_step_is_certified(name):
    assert verdict(STEPS[name][0]) == "certified"


@pytest.mark.parametrize("name", sampled(list(STEPS), 4))
def test_its_slip_is_refuted_and_has_no_proof(name):
    line, old, new = STEPS[name]
    slip = line.replace(old, new, 1)
    assert verdict(slip) == "refuted"
    assert prove(written(slip).parsed(), Budget(0.5)) is None
