from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy
from flint import arb
from scipy.special import ndtr

from proofkit.model.checks import Experiment, Formula, measured
from proofkit.model.measurements import Balls, Exact, Floats, Identity, Law, Mean, Proportion, Slope
from proofkit.model.results import Plot
from proofkit.numerics.measured.comparison import compare
from proofkit.numerics.measured.formula import Evaluator
from proofkit.runner.measure import Run, run_check, run_experiment

x, y = sympy.symbols("x y", real=True)
positive = sympy.Symbol("p", positive=True)
f = sympy.Function("f")
NORMAL = np.random.default_rng(0).standard_normal((4000, 3))
SIZES = [10, 100, 1000]
INVERSE = [np.exp(NORMAL[:200, k] / 4) / size for k, size in enumerate(SIZES)]
with mpmath.workdps(40):
    ROOT_2, NEARLY_ROOT_2 = mpmath.sqrt(2), mpmath.sqrt(2) + mpmath.mpf(10) ** -27

CASES = [
    (lambda: Identity("", (x + y) ** 2, x**2 + 2 * x * y + y**2), "passed", "symbolic"),
    (lambda: Identity("", f(x**2).diff(x), 2 * x * f(y).diff(y).subs(y, x**2)), "passed", "symbolic"),
    (lambda: Identity("", sympy.sqrt(positive**2), positive), "passed", "symbolic"),
    (lambda: Identity("", sympy.Matrix([x, f(x)]), sympy.Matrix([x, f(y)])), "rejected", "undecided"),
    (lambda: Identity("", x + sympy.Rational(1, 10**60), x), "rejected", "undecided"),
    (lambda: Identity("", sympy.nan, sympy.nan), "inconclusive", "undecided"),
    (lambda: Identity("", 0.5 * x, x / 2), "crashed", "error"),
    (lambda: Exact("", [Fraction(1, 3), 2], "<=", 2), "passed", "enclosed"),
    (lambda: Exact("", [Fraction(1, 3), 2], "<", 2), "rejected", "undecided"),
    (lambda: Exact("", [], "==", []), "inconclusive", "undecided"),
    (lambda: Exact("", 0.5, "==", Fraction(1, 2)), "crashed", "error"),
    (lambda: Exact("", 1, "=", 1), "crashed", "error"),
    (lambda: Balls("", arb(2).sqrt() ** 2, "==", 2), "passed", "enclosed"),
    (lambda: Balls("", arb.pi().sin(), "==", 0), "passed", "enclosed"),
    (lambda: Balls("", ROOT_2, "==", arb(2).sqrt()), "passed", "enclosed"),
    (lambda: Balls("", NEARLY_ROOT_2, "==", arb(2).sqrt()), "rejected", "undecided"),
    (lambda: Balls("", arb(1) / 10**40, "==", arb(2) / 10**40), "rejected", "undecided"),
    (lambda: Balls("", arb.pi(), "~", Fraction(355, 113), digits=6), "passed", "enclosed"),
    (lambda: Balls("", arb.pi(), "==", Fraction(355, 113), digits=6), "rejected", "undecided"),
    (lambda: Balls("", arb.pi(), "~", Fraction(355, 113), digits=8), "rejected", "undecided"),
    (lambda: Balls("", arb(1, 1e-10), "==", 1), "inconclusive", "undecided"),
    (lambda: Balls("", arb(1, 1e-40), "<=", 1), "inconclusive", "undecided"),
    (lambda: Balls("", arb.pi(), "<", 3), "rejected", "undecided"),
    (lambda: Balls("", arb(-1).log(), "==", 0), "inconclusive", "undecided"),
    (lambda: Balls("", ROOT_2, "==", ROOT_2), "crashed", "error"),
    (lambda: Floats("", 0.1 + 0.2, "==", 0.3), "passed", "tested"),
    (lambda: Floats("", 1 + 1e-9, "==", 1), "rejected", "undecided"),
    (lambda: Floats("", 1 + 1e-9, "<=", 1, error=1e-8), "passed", "tested"),
    (lambda: Floats("", 1 - 1e-9, "<", 1, error=1e-8), "inconclusive", "undecided"),
    (lambda: Floats("", 1.0, "==", 2.0, error=5), "inconclusive", "undecided"),
    (lambda: Floats("", 3.0, "<=", 2.0, error=5), "inconclusive", "undecided"),
    (lambda: Floats("", -9.0, "<=", 2.0, error=5), "passed", "tested"),
    (lambda: Floats("", [1.0, np.nan], "<=", 2), "inconclusive", "undecided"),
    (lambda: Floats("", 1.0, "<=", np.inf), "inconclusive", "undecided"),
    (lambda: Mean("", NORMAL**2, "==", 1), "passed", "tested"),
    (lambda: Mean("", NORMAL**2, "==", [1, 1, 1.5]), "rejected", "undecided"),
    (lambda: Mean("", NORMAL**2, ">", 0.5), "passed", "tested"),
    (lambda: Mean("", NORMAL[:3], "==", 0), "inconclusive", "undecided"),
    (lambda: Mean("", np.zeros(5000), "==", 1e-4, within=(0, 1)), "inconclusive", "undecided"),
    (lambda: Mean("", np.sign(NORMAL), "==", 0, within=(-1, 1)), "passed", "tested"),
    (lambda: Mean("", NORMAL, "==", 0, within=(-1, 1)), "crashed", "error"),
    (lambda: Proportion("", [0, 490], 1000, "==", [0.001, 0.5]), "passed", "tested"),
    (lambda: Proportion("", 300, 1000, ">=", 0.5), "rejected", "undecided"),
    (lambda: Proportion("", 0, 0, "<=", 0.5), "inconclusive", "undecided"),
    (lambda: Law("", NORMAL[:, 0], ndtr), "passed", "tested"),
    (lambda: Law("", NORMAL[:, 0] + 0.3, ndtr), "rejected", "undecided"),
    (lambda: Law("", NORMAL[:, 0], NORMAL[:, 1]), "passed", "tested"),
    (lambda: Law("", NORMAL[:, 0], 2 * NORMAL[:, 1]), "rejected", "undecided"),
    (lambda: Law("", NORMAL[:10, 0], ndtr), "inconclusive", "undecided"),
    (lambda: Law("", NORMAL[:, 0], lambda t: t * np.nan), "inconclusive", "undecided"),
    (lambda: Slope("", SIZES, INVERSE, "==", -1), "passed", "tested"),
    (lambda: Slope("", SIZES, INVERSE, "==", -0.9), "rejected", "undecided"),
    (lambda: Slope("", SIZES, [0 * row for row in INVERSE], "<", 0), "inconclusive", "undecided"),
    (lambda: None, "inconclusive", "undecided"),
    (lambda: Plot("", "", "", []), "inconclusive", "undecided"),
    (lambda: True, "crashed", "error"),
    (lambda: 1 / 0, "crashed", "error"),
]


@pytest.mark.parametrize(("measure", "status", "verdict"), CASES)
def test_the_engine_compares(measure, status, verdict):
    outcome = run_check(measured("a check")(lambda run: measure()))
    assert (outcome.status, outcome.result.verdict) == (status, verdict), outcome.result.evidence


@pytest.mark.parametrize(
    "measure",
    [
        lambda rng: Mean("", rng.standard_normal(300) ** 2, "==", 1),
        lambda rng: Mean("", rng.random(300), "==", 0.5, within=(0, 1)),
        lambda rng: Proportion("", rng.binomial(50, 0.3, size=4), 50, "==", 0.3),
        lambda rng: Law("", rng.standard_normal(100), ndtr),
        lambda rng: Slope("", SIZES, [rng.chisquare(3, 12) / size for size in SIZES], "==", -1),
    ],
)
def test_true_statements_are_rejected_no_more_often_than_stated(measure):
    rng = np.random.default_rng(1)
    alarms = sum(compare(measure(rng), 0.05).status == "rejected" for _ in range(600))
    assert compare(Proportion("", alarms, 600, "<=", 0.05), 1e-3).status == "passed"


def test_a_formula_has_one_value_in_every_arithmetic():
    variables = {"n": "int [1, oo)", "g": "function(real)", "v": "vector(n)", "a": "seq(0, n, real)"}
    formula = Evaluator(
        Formula("Sum(g(v[k])*a[k - 1], (k, 1, n))/sqrt(n + 2) + Max(dot(v, v), 1)", variables)
    )
    args = (2, lambda u: u * u, [1, 2], [Fraction(1, 3), 5, 7])
    expected = Fraction(91, 6)
    assert formula.exact(*args) == formula.symbolic(*args) == expected
    assert formula(*args) == pytest.approx(float(expected))
    assert (formula.ball(*args) * 6).contains(91)


@pytest.mark.parametrize("text", ["1/(t - 1)", "sqrt(2*t)", "exp(t)", "v[t - 1]", "v[t/2]"])
def test_a_formula_without_a_value_is_inconclusive(text):
    @measured("a check", value=Formula(text, {"t": "real", "v": "vector(2)"}))
    def check(run, value):
        yield Exact("value", 1, "==", value.exact(1, [1, 1]))

    assert run_check(check).status == "inconclusive"


def test_a_mutant_reuses_the_simulation_and_is_rejected():
    calls = []

    def draw(rng, count):
        calls.append(count)
        return rng.standard_normal(count)

    @measured("the fourth moment", moment="3")
    def check(run, moment):
        yield Mean("fourth moment", run.shared(draw, 50_000) ** 4, "==", moment())

    assert run_check(check).result.verdict == "tested"
    mutant = run_check(check.replacing({"moment": "2", "elsewhere": "0"}))
    assert mutant.status == "rejected"
    assert "expected 2" in mutant.result.evidence
    assert calls == [50_000]
    assert Run(0).shared(draw, 10)[0] != Run(1).shared(draw, 10)[0]


def test_a_crash_names_its_line_and_is_not_hidden_by_earlier_passes():
    @measured("a check")
    def check(run):
        yield Exact("fine", 1, "==", 1)
        raise KeyError("lost")

    result = run_check(check).result
    assert result.verdict == "error"
    assert "KeyError" in result.evidence and "(in check, line " in result.evidence


def test_an_experiment_whose_check_fails_shows_nothing():
    def experiment(value):
        check = measured("it is one")(lambda run: Exact("value", value, "==", 1))
        return run_experiment(Experiment("T", "H", "breaks the conclusion", check)).outcome

    assert [experiment(1), experiment(2)] == ["breaks the conclusion", "unknown"]


def test_a_weaker_bound_is_implied():
    assert Formula("1/n", {"n": "int [1, oo)"}, "upper").implies("2/n") == "(2/n) >= (1/n)"
    assert not Formula("relu(x)", {"x": "real"}, "input").mutable


def test_expectations_in_a_formula_agree_by_every_route():
    variables = {"g": "function(real)", "c": "real", "beta": "real"}
    text = "Expect(beta*g(u)*g(v) + (u - v)**2/beta, ((u, v), Normal2(1, 2, c)))"
    formula, args = Evaluator(Formula(text, variables)), ("tanh(x)", Fraction(3, 4), 3)
    expected = 3 * Fraction("0.222884844049161617883531066364") + Fraction(1, 2)

    @measured("a check")
    def check(run):
        yield Balls("balls", formula.ball(*args), "~", expected, digits=29)
        yield Balls("mpmath", formula.quadrature(*args), "==", formula.ball(*args))
        yield Floats("floats", formula(*args), "==", float(expected))

    assert run_check(check).status == "passed"


def test_an_expectation_that_does_not_separate_is_inconclusive():
    @measured("a check", value="Expect(tanh(u*v), ((u, v), Normal2(1, 1, 0)))")
    def check(run, value):
        yield Balls("value", value.ball(), "==", 0)

    assert run_check(check).status == "inconclusive"


def test_a_vector_is_a_column():
    def value(text):
        return Evaluator(Formula(text, {"u": "vector(2)", "A": "matrix(2, 2)"}))(
            [1, 2], [[1, 2], [3, 4]]
        ).tolist()

    assert value("u @ u.T") == [[1, 2], [2, 4]]
    assert value("u.T @ A @ u") == [27]
    assert value("(u.T @ A).T + u") == [8, 12]
    with pytest.raises(ArithmeticError, match="no value"):
        value("u @ A")
