"""Methods for limits, logarithms, Gaussian means and sums, each beside a false twin."""

import pytest

from proofkit.search.budget import Budget
from proofkit.search.prove import prove
from tests.soundness.claims import written

N = "n: int [1, oo)"
# A true claim, and the change that makes it false.
CASES = {
    "an even function has one limit from both sides": (
        "Limit((1 - cos(3*b*t))/t**2, (t, 0)) == 9*b**2/2 | b: real",
        "9*b",
        "3*b",
    ),
    "an even gap with a wave inside": ("Abs(sin(y)) <= Abs(y) | y: real", "<= Abs(y)", "<= 0.99*Abs(y)"),
    "logarithms that share a weight": (
        "a*log(a/b) + c*log(c/d) <= a**2/b + c**2/d - a - c | a: (0, 1); b: (0, 1); c: (0, 1); d: (0, 1)",
        "- a - c",
        "- a - 2*c",
    ),
    "a Lipschitz constant from the slope": (
        "Abs(atan(3*a) - atan(3*b)) <= 3*Abs(b - a) | a: real; b: real",
        "<= 3",
        "<= 2.9",
    ),
    "an induction that starts late and carries a margin": (
        f"Product(1 + 1/3**k, (k, 1, n)) < 1.6 | {N}",
        "1.6",
        "1.56",
    ),
    "a tilted Gaussian moment": (
        "Expect(z*exp(s*z), (z, Normal(m, q))) == (m + s*q)*exp(s*m + s**2*q/2)"
        " | s: real; m: real; q: [0, oo)",
        "(m + s*q)",
        "(m - s*q)",
    ),
    "a tilted Gaussian pair": (
        "Expect(exp(u - v), ((u, v), Normal2(1, 1, c))) == exp(1 - c) | c: [-1, 1]",
        "1 - c",
        "1 + c",
    ),
    "a touching point that is a surd": (
        "2*sqrt(2) + 2 <= (x**2 + 1)/(x - 1) | x: (1, oo)",
        "+ 2 <=",
        "+ 2.001 <=",
    ),
    "a Gaussian mean below a parabola": (
        "Expect(log(1 + exp(2*z)), (z, Normal(0, q))) <= log(2) + q/2 | q: [0, oo)",
        "q/2",
        "q/3",
    ),
    "a Gaussian mean above its tangent in the square": (
        "Expect(1/(2 + z**2), (z, Normal(0, q))) >= 1/(2 + q) | q: (0, oo)",
        "2 + q",
        "2 + q/2",
    ),
    "the larger of two Gaussians": (
        "Expect(Max(u, 2*v), ((u, v), Normal2(1, 1, c))) == sqrt((5 - 4*c)/(2*pi)) | c: (-1, 1)",
        "- 4*c",
        "+ 4*c",
    ),
    "a kink whose place is a parameter": (
        "Expect(z*relu(z), (z, Normal(m, 1))) == (1 + m**2)*Phi(m) + m*phi(m) | m: real",
        "+ m*phi",
        "- m*phi",
    ),
    "exponents that agree over one denominator": (
        "exp(x/(1 + q))*exp(q*x/(1 + q)) == exp(x) | x: real; q: (0, oo)",
        "== exp(x)",
        "== exp(q*x)",
    ),
    "an error function by parts": (
        "Integral(t*erf(t)*exp(-t**2), (t, 0, oo)) == sqrt(2)/4",
        "/4",
        "/2",
    ),
    "a rational function of an exponential": (
        "Integral(1/(1 + cosh(t)), (t, 0, oo)) == 1",
        "== 1",
        "== 2",
    ),
    "a sum between two moving ends": (f"Sum(1/k, (k, n + 1, 3*n)) <= log(3) | {N}", "log(3)", "1.09"),
    "a sum of rising terms": (
        f"Sum(k**p, (k, 1, n)) >= n**(p + 1)/(p + 1) | {N}; p: (0, oo)",
        "/(p + 1)",
        "",
    ),
    "a series below its primitive": (
        "Sum(exp(-k**2/s), (k, 1, oo)) <= sqrt(pi*s)/2 | s: (0, oo)",
        ")/2",
        ")/3",
    ),
    "kinks on a box that a magnitude gives": (
        "Abs(atan(x)) <= Abs(x)*exp(-x**2/4) + 1/20 | x: real | Abs(x) <= 1",
        "+ 1/20",
        "- 1/20",
    ),
    "a bound that is a surd": ("Abs(Diff(1/cosh(x)**2, x)) <= 4/sqrt(27) | x: real", "27", "28"),
    "a Gaussian mean by symmetry": (
        "Expect(3/(1 + exp(2*z)), (z, Normal(0, q))) == 3/2 | q: (0, oo)",
        "Normal(0",
        "Normal(1",
    ),
    "a Gaussian mean with an odd part, bounded whole": (
        "Expect(tanh(2*z)**2, (z, Normal(0, q))) <= 4*q | q: (0, oo)",
        "4*q",
        "3*q",
    ),
    "a step times its argument": (
        "Expect(u*step(u)*relu(v), ((u, v), Normal2(1, 1, 0))) == 1/(2*pi)",
        "1/(2*pi)",
        "1/pi",
    ),
    "the exponential of a parabola": (
        "Expect(exp(z - z**2/2), (z, Normal(m, 1))) == exp((1 + 2*m - m**2)/4)/sqrt(2) | m: real",
        "+ 2*m",
        "- 2*m",
    ),
    "a root of a product": ("Integral(1/sqrt(4 - t**2), (t, 0, 2)) == pi/2", "pi/2", "pi/4"),
    "a rate with a case for each end of the spectrum": (
        "norm(x - y - h*(grad(f, x) - grad(f, y)))**2 <= Max((1 - h)**2, (1 - 3*h)**2)*norm(x - y)**2"
        " | d: int [1, oo); h: (0, oo); f: function(vector(d), strongly_convex(1), smooth(3))"
        "; x: vector(d); y: vector(d)",
        "Max",
        "Min",
    ),
    "high powers of sums": ("(x + y)**6 < (x + y + 1)**9 | x: (0, oo); y: (0, oo)", "+ 1)", "+ 1/1000)"),
    "a logarithm of an exponential and more": ("log(2 + y**2 + exp(y)) > y | y: real", "> y", "> 2*y"),
    "an exponential below one": (
        "(a + b)*exp(-t) < 2 + b | a: (-oo, 2); b: [0, oo); t: [0, oo)",
        "2 + b",
        "1 + b",
    ),
    "a condition that is written as an alternative": (
        "f(a) < f(c*b) | f: function(real); a: (0, oo); b: (a, oo); c: (1, oo)"
        " | All(x >= y or f(x) < f(y), (x, 'real'), (y, 'real'))",
        "c*b",
        "b/c",
    ),
    "an inverse near the identity": (
        f"opnorm(inv(eye(n) - B)) <= 2 | {N}; B: matrix(n, n) | opnorm(B) <= 1/2",
        "<= 2 ",
        "<= 1.9 ",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_the_claim_is_proved_and_its_twin_is_not(name):
    line, old, new = CASES[name]
    assert prove(written(line).parsed(), Budget(1))
    assert not prove(written(line.replace(old, new)).parsed(), Budget(0.3))
