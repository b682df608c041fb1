"""Products of averages, double sums, means over laws and samples. Each claim has a slip that is false."""

import pytest

from proofkit.search.budget import Budget
from proofkit.search.prove import prove
from proofkit.search.settle import settle
from tests.soundness.claims import written
from tests.thorough import sampled

_N = "n: int [1, oo)"
_PAIR = "X: random([-1, 1]); Y: random([-1, 1])"
_PAST = f"F: filtration; {_PAIR}"
_LAWS = f"{_N}; p: simplex(n); q: simplex(n) | All(q[i] > 0, (i, 'int [1, n]'))"
_LOSS = "H: set; Z: set; D: law(Z); f: map(H, Z, [0, 1])"
_SAMPLES = f"{_LOSS}; {_N}; X: iid(n, D); Y: iid(n, D)"
_MAPS = "H: set; Q: law(H); f: map(H, [0, 1]); g: map(H, [0, 1])"
_SMOOTH = "d: int [1, oo); L: (0, oo); f: function(vector(d), smooth(L)); x: vector(d); y: vector(d)"
# The claim, and the change that makes it false.
CLAIMS = {
    "covariance": (f"Cov(X, Y)**2 <= Var(X)*Var(Y) | {_PAIR}", "*Var(Y)", "*Var(Y)/2"),
    "product of conditional means": (
        f"Expect(X*Y, given=F[0])**2 <= Expect(X**2, given=F[0])*Expect(Y**2, given=F[0]) | {_PAST}",
        "Y**2, given=F[0]",
        "Y**2",
    ),
    "product of means over a law": (
        f"Expect(f(h)*g(h), (h, Q))**2 <= Expect(f(h)**2, (h, Q))*Expect(g(h)**2, (h, Q)) | {_MAPS}",
        "g(h)**2",
        "g(h)**3",
    ),
    "weights as a third factor": (
        f"norm(p - q, 1)**2 <= Sum((p[i] - q[i])**2/q[i], (i, 1, n)) | {_LAWS}",
        "**2/q[i]",
        "**2",
    ),
    "drawn from a law": (
        f"Expect(exp(s*f(h)), (h, Q)) <= exp(s*Expect(f(h), (h, Q)) + s**2/8) | {_MAPS}; s: real",
        "/8",
        "/9",
    ),
    "bounded vector under a law": (
        "norm(Expect(g(z), (z, D))) <= G | d: int [1, oo); Z: set; D: law(Z); g: map(Z, vector(d)); "
        "G: (0, oo) | All(norm(g(z)) <= G, (z, 'Z'))",
        "<= G |",
        "<= G/2 |",
    ),
    "premises on means over a law": (
        "Expect(f(u, z), (z, D)) <= Inf(Expect(f(h, z), (z, D)), (h, 'H')) + 2*e "
        f"| {_LOSS}; {_N}; x: seq(1, n, Z); u: H; e: (0, oo) "
        "| All(Abs(Expect(f(h, z), (z, D)) - Sum(f(h, x[i]), (i, 1, n))/n) <= e, (h, 'H')); "
        "All(Sum(f(u, x[i]), (i, 1, n)) <= Sum(f(h, x[i]), (i, 1, n)), (h, 'H'))",
        "2*e",
        "e",
    ),
    "laws in either order": (
        "Expect(Expect(f(h, z)**2, (h, Q)), (z, D)) == Expect(Expect(f(h, z)**2, (z, D)), (h, Q)) "
        f"| {_LOSS}; Q: law(H)",
        "Expect(f(h, z)**2, (z, D))",
        "Expect(f(h, z), (z, D))**2",
    ),
    "samples swapped": (
        "Expect(Sup(Sum(f(h, Y[i]) - f(h, X[i]), (i, 1, n)), (h, 'H'))) "
        f"== Expect(Sup(Sum(f(h, X[i]) - f(h, Y[i]), (i, 1, n)), (h, 'H'))) | {_SAMPLES} | independent(X, Y)",
        " | independent(X, Y)",
        "",
    ),
    "sample replaced": (
        "Expect(Sup(Sum(s[i]*f(h, X[i]), (i, 1, n)), (h, 'H'))) "
        f"== Expect(Sup(Sum(s[i]*f(h, Y[i]), (i, 1, n)), (h, 'H'))) | {_SAMPLES}; s: iid(n, Rademacher) "
        "| independent(s, X); independent(s, Y)",
        "; independent(s, Y)",
        "",
    ),
    "random index": (
        f"Expect(a[I]**2) == Sum(a[i]**2, (i, 1, n))/n | {_N}; a: seq(1, n, real); I: random(int [1, n]) "
        "| All(Prob(I == i) == 1/n, (i, 'int [1, n]'))",
        "Expect(a[I]**2)",
        "Expect(a[I])**2",
    ),
    "rows of a channel": (
        "Sum(Abs(Sum(v[i]*W[i][j], (i, 1, n))), (j, 1, m)) <= Sum(Abs(v[i]), (i, 1, n)) "
        f"| {_N}; m: int [1, oo); v: seq(1, n, real); W: seq(1, n, simplex(m))",
        "Sum(Abs(v[i]), (i, 1, n))",
        "Abs(Sum(v[i], (i, 1, n)))",
    ),
    "one row of weights": (
        f"Sum(P[k][j]*v[j], (j, 1, n)) <= Max(v[j], (j, 1, n)) | {_N}; k: int [1, n]; "
        "P: seq(1, n, simplex(n)); v: seq(1, n, real)",
        "Max",
        "Min",
    ),
    "Gram form": (
        "Sum(Sum(a[i]*a[j]*dot(x[i], x[j]), (j, 1, n)), (i, 1, n)) >= 0 "
        f"| {_N}; d: int [1, oo); a: seq(1, n, real); x: seq(1, n, vector(d))",
        "a[i]*a[j]",
        "a[i]",
    ),
    "simpler terms": (
        f"Sum(Prob(X[t] > 1), (t, 1, n)) <= 2*c | {_N}; c: (0, oo); X: seq(1, n, random(real)) "
        "| All(Prob(X[t] > 1) <= c/t**2, (t, 'int [1, n]'))",
        "2*c",
        "3*c/2",
    ),
    "bounded factors": (
        f"Expect(Sum(g**t*R[t], (t, 0, n))) <= 1/(1 - g) | {_N}; g: (0, 1); R: seq(0, n, random([0, 1]))",
        "1/(1 - g)",
        "g/(1 - g)",
    ),
    "discounted series": (
        f"Abs(Sum(g**t*r[t], (t, n, oo))) <= g**n*R/(1 - g) | {_N}; g: (0, 1); R: (0, oo); "
        "r: seq(0, oo, [-R, R])",
        "R/(1 - g)",
        "R",
    ),
    "bounded entries": (
        f"Abs(dot(v, w)) <= n*c | {_N}; v: vector(n); w: vector(n); c: (0, oo) "
        "| All(0 <= v[j] <= 1, (j, 'int [1, n]')); All(Abs(w[j]) <= c, (j, 'int [1, n]'))",
        "n*c",
        "sqrt(n)*c",
    ),
    "function of a supremum": (
        f"exp(2*Sup(f(h), (h, 'H'))) <= Sup(exp(2*f(h)), (h, 'H')) | {_MAPS}",
        "Sup(e",
        "Inf(e",
    ),
    "supremum of a maximum": (
        f"Sup(Max(f(h), g(h)), (h, 'H')) == Max(Sup(f(h), (h, 'H')), Sup(g(h), (h, 'H'))) | {_MAPS}",
        "Sup(Max",
        "Sup(Min",
    ),
    "gradient along a line": (
        f"Abs(Integral(dot(grad(f, x + t*y) - grad(f, x), y), (t, 0, 1))) <= L/2*norm(y)**2 | {_SMOOTH}",
        "L/2",
        "L/3",
    ),
    "densities": (
        "Integral(p(x)*log(q(x)/p(x)), (x, 0, 1)) <= 0 | p: map(real, (0, oo)); q: map(real, (0, oo)) "
        "| Integral(p(x), (x, 0, 1)) == 1; Integral(q(x), (x, 0, 1)) == 1; "
        "defined(Integral(p(x)*log(q(x)/p(x)), (x, 0, 1)))",
        "Integral(q(x), (x, 0, 1)) == 1",
        "Integral(q(x), (x, 0, 1)) == 2",
    ),
    "length of a signed sum": (
        f"Expect(norm(Sum(s[k]*x[k], (k, 1, n)))) <= R*sqrt(n) | {_N}; d: int [1, oo); R: (0, oo); "
        "x: seq(1, n, vector(d)); s: iid(n, Rademacher) | All(norm(x[i]) <= R, (i, 'int [1, n]'))",
        "R*sqrt(n)",
        "R",
    ),
    "constant near an open end": (
        f"lesssim(Sum(1/t**p, (t, 1, n)), 1, p) | {_N}; p: (1, oo)",
        ", 1, p)",
        ", 1)",
    ),
}


@pytest.mark.parametrize("name", sampled(list(CLAIMS), 2))
def test_the_claim_is_certified(name):
    assert list(settle(written(CLAIMS[name][0]).parsed(), 5))[-1].verdict == "certified"


@pytest.mark.parametrize("name", sampled(list(CLAIMS), 4))
def test_its_slip_has_no_proof(name):
    line, old, new = CLAIMS[name]
    assert old in line
    assert prove(written(line.replace(old, new, 1)).parsed(), Budget(1)) is None
