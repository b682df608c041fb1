"""Steps on events, recurrences, extremes and orders of growth. Each has a slip that is false."""

import pytest

from proofkit.language import elaborated
from proofkit.search.budget import Budget
from proofkit.search.models.probes import Probes
from proofkit.search.prove import prove
from proofkit.search.settle import settle
from tests.soundness.claims import written
from tests.thorough import sampled

_THREE = "X: random(real); Y: random(real); Z: random(real)"
_MANY = "n: int [1, oo); X: seq(1, n, random(real)); p: real"
_PATH = "T: int [1, oo); d: int [1, oo); x: seq(0, T, vector(d))"
_PAIR = "d: int [1, oo); x: vector(d); y: vector(d)"
# The claim, and the change that makes it false.
STEPS = {
    "three events": (
        f"Prob(X > 0 and Y > 0 and Z > 0) >= 1 - Prob(X <= 0) - Prob(Y <= 0) - Prob(Z <= 0) | {_THREE}",
        " - Prob(Z <= 0)",
        "",
    ),
    "all are good": (
        f"Prob(All(X[i] <= 1, (i, 'int [1, n]'))) >= 1 - n*p | {_MANY} "
        "| All(Prob(X[i] > 1) <= p, (i, 'int [1, n]'))",
        "n*p",
        "p",
    ),
    "union over pairs": (
        "Prob(Max(Max(A[i, j], (j, 1, n)), (i, 1, n)) >= 1) "
        "<= Sum(Sum(Prob(A[i, j] >= 1), (j, 1, n)), (i, 1, n)) | n: int [1, oo); A: random(matrix(n, n))",
        "<= Sum",
        ">= Sum",
    ),
    "potential": (
        f"Sum(norm(grad(f, x[t]))**2, (t, 0, T - 1)) <= 2*(f(x[0]) - f(x[T])) | {_PATH}; "
        "f: function(vector(d), smooth(1)) | All(x[t + 1] == x[t] - grad(f, x[t]), (t, 'int [0, T - 1]'))",
        "<= 2*",
        "<= 1*",
    ),
    "unrolled vectors": (
        f"x[T] == x[0] + Sum(g[t], (t, 0, T - 1)) | {_PATH}; g: seq(0, T, vector(d)) "
        "| All(x[t + 1] == x[t] + g[t], (t, 'int [0, T - 1]'))",
        "(t, 0, T - 1)",
        "(t, 1, T)",
    ),
    "ratio of any sign": (
        "a[T] == r**T*a[0] | T: int [1, oo); r: real; a: seq(0, T, real) "
        "| All(a[t] == r*a[t - 1], (t, 'int [1, T]'))",
        "r**T",
        "r**(T - 1)",
    ),
    "weight that may be 0": (
        "Sup(c*f(h), (h, 'H')) == c*Sup(f(h), (h, 'H')) | H: set; f: map(H, [0, 1]); c: [0, oo)",
        "[0, oo)",
        "real",
    ),
    "tuned step": (
        "Exists(a/s + b*s <= 2*sqrt(a*b), (s, '(0, oo)')) | a: (0, oo); b: (0, oo)",
        "2*",
        "3/2*",
    ),
    "constant near an end": (
        "lesssim(Sum(q**t, (t, 0, T)), 1, q) | T: int [1, oo); q: (0, 1)",
        "1, q)",
        "q**T, q)",
    ),
    "p-norm": (f"norm(x + y, p) <= norm(x, p) + norm(y, p) | {_PAIR}; p: [1, oo)", "+ norm(y", "- norm(y"),
    "linear class": (
        "Expect(Sup(Sum(s[i]*dot(w, x[i]), (i, 1, n)), (w, 'vector(d)'), where=norm(w) <= 1)) "
        "<= sqrt(Sum(norm(x[i])**2, (i, 1, n))) "
        "| n: int [1, oo); d: int [1, oo); x: seq(1, n, vector(d)); s: iid(n, Rademacher)",
        "<= sqrt",
        "<= 1/2*sqrt",
    ),
    "one term differs": (
        "Sum(f(z[i]), (i, 1, n)) <= Sum(f(w[i]), (i, 1, n)) + 1 | Z: set; f: map(Z, [0, 1]); "
        "n: int [1, oo); j: int [1, n]; z: seq(1, n, Z); w: seq(1, n, Z) "
        "| All(i == j or z[i] == w[i], (i, 'int [1, n]'))",
        "+ 1",
        "+ 1/2",
    ),
    "off the diagonal": (
        "Sum(Sum(a[i]*a[j], (j, 1, n), where=j != i), (i, 1, n)) "
        "== Sum(a[i], (i, 1, n))**2 - Sum(a[i]**2, (i, 1, n)) | n: int [1, oo); a: seq(1, n, real)",
        "**2 - ",
        "**2 + ",
    ),
    "matrix power": (
        f"norm(A**k @ x) <= opnorm(A)**k*norm(x) | {_PAIR}; A: matrix(d, d); k: int [0, oo)",
        "opnorm(A)**k",
        "opnorm(A)",
    ),
    "ramp": (f"norm(relu(x) - relu(y)) <= norm(x - y) | {_PAIR}", "<=", ">="),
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


@pytest.mark.parametrize(
    ("guess", "facts", "refuted"),
    [("a[1] <= b[1]", [], True), ("a[1] <= n", [], False), ("a[1] <= b[1]", ["a[1] <= b[1]/2"], False)],
)
def test_models_refute_only_a_guess_that_is_false(guess, facts, refuted):
    setting = "n: int [1, oo); a: seq(1, n, [0, 1]); b: seq(1, n, [0, 1])"
    claim = written(f"a[1] <= 1 | {setting} | Sum(a[i], (i, 1, n)) <= Sum(b[i], (i, 1, n))").parsed()
    goal, *facts = (elaborated(written(f"{text} | {setting}").parsed()).relation for text in (guess, *facts))
    assert Probes(claim).refute({}, facts, goal, False, Budget(1)) is refuted
