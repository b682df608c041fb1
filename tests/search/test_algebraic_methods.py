"""One claim for each method of the algebra, with a false twin. The claims and labels are model-labelled."""

# A row is easier to read on one line.
# ruff: noqa: E501

import json

import pytest

from proofkit.language import parse_claim
from proofkit.search.budget import Budget
from proofkit.search.points import find_point
from proofkit.search.prove import prove
from proofkit.search.prove.calculus import computer_algebra
from proofkit.trusted.counterexample import confirm_point
from proofkit.trusted.proof import check_proof
from tests.search.textbook import Case


def positive(names):
    return dict.fromkeys(names, "(0, oo)")


ABC = positive("abc")
STRONG = {
    "n": "int [1, oo)",
    "L": "(0, oo)",
    "m": "(0, L)",
    "h": "[1/L, 1/m]",
    "f": "function(vector(n), strongly_convex(m), smooth(L))",
    **dict.fromkeys("sxy", "vector(n)"),
}
LEAST = "grad(f, s) == 0"

# fmt: off
CASES = [
    Case("ordering", "(a*b + b*c + c*a)*(1/(a + b)**2 + 1/(b + c)**2 + 1/(c + a)**2) >= 9/4", ("9/4", "2.26"), ABC, []),
    Case("cyclic order", "27*(a**2*b + b**2*c + c**2*a + a*b*c) <= 4*(a + b + c)**3", ("27", "28"), ABC, []),
    Case("homogenising", "1/(1 + a*b) + 1/(1 + b*c) + 1/(1 + c*a) >= 3/2", ("3/2", "1.51"), ABC, ["a**2 + b**2 + c**2 == 3"]),
    Case("a multiple of a constraint", "a*b + b*c + c*a <= a + b + c", ("== 4", "== 5"), ABC, ["a*b + b*c + c*a + a*b*c == 4"]),
    # IMO 1995, problem 2.
    Case("roots of a product", "1/(a**3*(b + c)) + 1/(b**3*(c + a)) + 1/(c**3*(a + b)) >= 3/2", ("3/2", "1.51"), ABC, ["a*b*c == 1"]),
    Case("tangent line", "sqrt(4*a + 5) + sqrt(4*b + 5) + sqrt(4*c + 5) + sqrt(4*d + 5) <= 12", ("12", "11.9"), positive("abcd"), ["a + b + c + d == 4"]),
    Case("several roots", "a/sqrt(a**2 + 15*b*c) + b/sqrt(b**2 + 15*c*a) + c/sqrt(c**2 + 15*a*b) >= 3/4", ("3/4", "0.76"), ABC, []),
    Case("a constant root", "a + b + c >= sqrt(3)", ("sqrt(3)", "sqrt(3.1)"), ABC, ["a*b + b*c + c*a == 1"]),
    Case("ratio", "(a - b)*log(a/b) >= 4*(sqrt(a) - sqrt(b))**2", ("4*", "4.1*"), positive("ab"), []),
    Case("high powers", "(a + b)**9 < (a + c + 1)**11", ("+ 1)", "- 1)"), ABC, ["b < c"]),
    Case("tolerance", "Abs(cos(sin(x)) - (1 - x**2/2 + 5*x**4/24 - 37*x**6/720)) <= 1.72e-7", ("1.72", "1.70"), {"x": "[-1/4, 1/4]"}, []),
    Case("shifted logarithm", "Integral(x**2*log(2 + x), (x, 0, a)) == (a**3 + 8)/3*log(2 + a) - 8/3*log(2) - a**3/9 + a**2/3 - 4*a/3", ("/9", "/8"), positive("a"), []),
    # The rates are those of the examples in PEPit.
    Case("line search", "f(y) - f(s) <= ((L - m)/(L + m))**2*(f(x) - f(s))", ("(L + m))**2", "(L + m))**3"), STRONG, [LEAST, "dot(grad(f, y), grad(f, x)) == 0", "dot(grad(f, y), y - x) == 0"]),
    Case("Polyak step", "norm(y - s)**2 <= (h*L - 1)*(1 - h*m)/(h*(L + m) - 1)*norm(x - s)**2", ("<= ", "<= 0.99*"), STRONG, [LEAST, "y == x - h*grad(f, x)", "h*norm(grad(f, x))**2 == 2*(f(x) - f(s))"]),
]
# fmt: on
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case.family)


@each_case
def test_a_true_claim_gets_a_proof_that_survives_json(case):
    proof = prove(case.true(), Budget(1.5))
    assert proof is not None
    check_proof(case.true(), json.loads(json.dumps(proof)))


@each_case
def test_its_false_twin_gets_none(case):
    assert prove(case.false(), Budget(0.15)) is None


def test_sympy_is_stopped_after_a_number_of_calls(monkeypatch):
    claim = parse_claim("Integral(sin(x)*exp(cos(x)), (x, 0, a)) == E - exp(cos(a))", positive("a"))
    assert prove(claim, Budget(0.5)) is not None
    monkeypatch.setattr(computer_algebra, "_MAX_CALLS", 100)
    assert prove(claim, Budget(0.5)) is None


@pytest.mark.parametrize(
    ("variables", "given"),
    [
        (positive("xy"), ["sqrt(x*y)*(x - y) == x + y"]),
        (positive("xy"), ["x**3 + y**3 == 5"]),
        ({"x": "real", "y": "real"}, ["exp(x) == 2 + y**2"]),
        ({"x": "(0, 3)"}, ["sin(x) == 1/2"]),
        ({**STRONG, "r": "(0, 1)"}, ["r == 1 - sqrt(m/L)", "y == x - r/L*grad(f, x)", LEAST]),
    ],
)
def test_a_point_is_found_on_an_equation(variables, given):
    claim = parse_claim("1 > 0", variables, given)
    confirm_point(claim, find_point(claim, Budget(1)))


def test_none_is_found_on_an_equation_without_solutions():
    assert find_point(parse_claim("1 > 0", positive("xy"), ["exp(x*y) == 1/2"]), Budget(0.1)) is None
