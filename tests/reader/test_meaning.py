"""From a paper's notation to the text of a claim."""

import pytest

from proofkit import InputError, Statement
from proofkit.language import elaborated, parse_claim
from proofkit.reader.alone import Suggestions
from proofkit.reader.claims import written
from proofkit.reader.convention import Convention
from proofkit.reader.dependence import written_out
from proofkit.reader.readings import each_reading
from proofkit.reader.typed import from_latex


@pytest.fixture
def readings(paper):
    def read(latex, before=""):
        found = paper(rf"{before} \[ {latex} \]")
        link = found.links[-1]
        terms = each_reading(
            lambda choices: found.typed(found.phrased(link, choices), link.sentence, choices)[0]
        )
        claims = [written(written_out([term], Convention())) for term in terms]
        for claim in claims:
            elaborated(parse_claim(claim.claim, claim.variables, claim.defined))
        return [claim.claim for claim in claims]

    return read


@pytest.mark.parametrize(
    ("latex", "claim"),
    [
        (r"ab \le \frac{a^2+b^2}{2}", "a*b <= (a**2 + b**2)/2"),
        (r"1 - x \le \mathrm{e}^{-x}", "1 - x <= exp(-x)"),
        (r"\sum_{k=1}^n k = n(n+1)/2", "Sum(k, (k, 1, n)) == n*(n + 1)/2"),
        (r"\sin^2 x + \cos^2(x) = 1", "sin(x)**2 + cos(x)**2 == 1"),
        (r"(n+1)! \ne \binom{n}{2}\sqrt{2\pi}", "factorial(n + 1) != binomial(n, 2)*sqrt(2*pi)"),
        (r"f(a+b) = f(a) + c", "f(a + b) == f(a) + c"),
        (
            r"\|x_{t+1}\|^2 = \langle x_t, \nabla f(x_t) \rangle",
            "norm(x[t + 1])**2 == dot(x[t], grad_f(x[t]))",
        ),
        (r"(A + \lambda I)^{-1} x = y", "inv(A + lambda*eye(dims)) @ x == y"),
        (r"\sum_{i \in [n]} a_i + b_i \le 1", "Sum(a[i] + b[i], (i, 1, n)) <= 1"),
        (r"\sum_{i=1}^n a_i + b \le 1", "Sum(a[i], (i, 1, n)) + b <= 1"),
        (r"\Pr(|X| \ge t) \le \mathbb{E} X^2 / t^2", "Prob(Abs(X) >= t) <= Expect(X**2/t**2)"),
        (r"\mathbb{1}\{a < b\} \le \max_{1 \le i \le n} c_i", "Indicator(a < b) <= Max(c[i], (i, 1, n))"),
        (r"\int_0^1 t^2 \, dt = \tfrac13", "Integral(t**2, (t, 0, 1)) == 1/3"),
        (r"a = O(1/n)", "lesssim(Abs(a), 1/n)"),
        (r"O(n) - O(n) = 0", "O_n - O_n_2 == 0"),
        (r"a \otimes b = b \otimes a", "otimes(a, b) == otimes(b, a)"),
        (r"\beta^0 \le \beta^1", "beta[0] <= beta[1]"),
    ],
)
def test_notation_with_one_reading(readings, latex, claim):
    assert readings(latex) == [claim]


@pytest.mark.parametrize(
    ("latex", "sides"),
    [
        (r"a/bc \le 1", ["(a/b)*c", "a/(b*c)"]),
        (r"\log xy \le 1", ["log(x)*y", "log(x*y)"]),
        (r"\log(x)^2 \le 1", ["log(x)**2", "log(x**2)"]),
        (r"\|A\| \le 1", ["opnorm(A)", "fronorm(A)"]),
    ],
)
def test_notation_with_two(readings, latex, sides):
    assert readings(latex) == [f"{side} <= 1" for side in sides]


def test_a_macro_is_one_argument_of_a_fraction(readings):
    assert readings(r"\frac1\size \le 1", r"\def\size{2n}") == ["1/(2*n) <= 1"]


@pytest.mark.parametrize(
    ("latex", "declared", "claim"),
    [
        (r"$0 \le x_0^2 \le x_0$", {"x_0": "[0, 1]"}, "0 <= x_0**2 and x_0**2 <= x_0"),
        (r"\mathbb{E}[X]^2 \le \mathbb{E}[X^2]", {"X": "random([0, 1])"}, "Expect(X)**2 <= Expect(X**2)"),
        (
            r"(A + I)x = \nabla f(x)",
            {"A": "psd(n)", "f": "function(vector(n))"},
            "(A + eye(n)) @ x == grad(f, x)",
        ),
        (r"\sum_{i=1}^n x_i^2 = \|x\|^2", {"x": "vector(n)"}, "Sum(x[i]**2, (i, 1, n)) == norm(x)**2"),
    ],
)
def test_a_claim_may_be_typed_in_latex(latex, declared, claim):
    assert from_latex(Statement(latex, declared)).claim == claim


@pytest.mark.parametrize(
    ("latex", "complaint"),
    [
        (r"1/2x \le 1", r"`\(1/2\)\*x <= 1` or `1/\(2\*x\) <= 1`"),
        (r"\mathbb{E}[X] \le 1", "say whether it is random"),
        (r"a \oplus b = 1", "oplus"),
        (r"\frac{a}{b}", "needs a relation"),
    ],
)
def test_a_doubtful_claim_is_refused(latex, complaint):
    with pytest.raises(InputError, match=complaint):
        from_latex(Statement(latex))


@pytest.mark.parametrize(
    ("latex", "claim"),
    [(r"\|x\|^2 \ge 0", "norm(x)**2 >= 0"), (r"1/2x \le 1", None), (r"2x \approx 1", None)],
)
def test_import_suggests_only_what_has_one_reading(paper, latex, claim):
    manuscript = paper(rf"\[ {latex} \]").manuscript
    suggestion = Suggestions(manuscript)(manuscript.sentences[0].formulas[0].tokens)
    assert (suggestion and suggestion[0]) == claim
