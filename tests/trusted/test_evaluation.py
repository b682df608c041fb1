"""Values at a point, against closed forms and against mpmath."""

import random
from fractions import Fraction

import mpmath
import pytest
from flint import acb, arb, ctx, fmpq

from proofkit.language import parse
from proofkit.trusted.errors import CannotTell, Rejected, TooCostly, Undefined
from proofkit.trusted.evaluation.evaluator import ExactEvaluator, evaluate
from proofkit.trusted.evaluation.expansions import Scale
from proofkit.trusted.numbers import SCALAR_OPS, apply_ball, apply_number
from tests.operators import UNARY


@pytest.fixture(autouse=True)
def precision():
    with ctx.workprec(96):
        yield


def value(text, **values):
    return evaluate(parse(text, values), values)


def rows(*lines):
    return [[fmpq(x) for x in line] for line in lines]


@pytest.mark.parametrize(
    ("text", "right", "digits"),
    [
        ("Integral((1/2 - t)*step(t - 1/2), (t, 0, 1/2))", "0", 12),
        ("Integral(phi((t - 116)/3.81)/3.81, (t, 0, oo))", "Phi(116/3.81)", 12),
        ("Expect(relu(z - 1), (z, Normal(0, 1)))", "phi(1) - Phi(-1)", 12),
        ("Integral(exp(Abs(x - 0.499)), (x, 0, 1))", "exp(0.499) + exp(0.501) - 2", 12),
        ("Integral(sqrt(x), (x, 1, 4))", "14/3", 12),
        ("Integral(log(x)/sqrt(x), (x, 0, 1))", "-4", 12),
        ("Integral(log(Abs(x)), (x, 1, -1))", "2", 12),
        ("Integral(sqrt(1 - x**2), (x, -1, 1))", "pi/2", 12),
        ("Integral(1/(1 + x**2), (x, oo, -oo))", "-pi", 12),
        ("Integral(t/(1 + exp(t)), (t, 0, oo))", "pi**2/12", 12),
        ("Integral(exp(t)*cos(3*t), (t, -oo, 0))", "1/10", 12),
        ("Integral(exp(-t**4), (t, 0, oo))", "gamma(5/4)", 12),
        ("Integral(exp(-t/10**6), (t, 0, oo))", "10**6", 6),
        ("Integral(Phi(-t), (t, 0, oo))", "phi(0)", 12),
        ("Integral(Integral(x*cos(x*y), (y, 0, 1)), (x, 0, 1))", "1 - cos(1)", 10),
        ("Expect(exp(3/8*z**2), (z, Normal(0, 1)))", "2", 12),
        ("Expect(z*erf(z), (z, Normal(0, 2)))", "4/sqrt(5*pi)", 12),
        ("Expect(step(u)*step(v), ((u, v), Normal2(1, 4, -1)))", "1/6", 12),
        ("Expect(relu(u)*relu(v), ((u, v), Normal2(1, 4, 2)))", "1", 12),
        ("Expect(Min(u, v), ((u, v), Normal2(1, 1, 0.999)))", "-sqrt(0.001/pi)", 12),
        ("Expect(cos(u - v + 1), ((u, v), Normal2(1, 1, -1/2)))", "cos(1)*exp(-3/2)", 12),
        ("Expect(erf(u)*erf(v), ((u, v), Normal2(1, 1, 3/4)))", "2/pi*asin(1/2)", 8),
        ("Expect(relu(u - 1)*relu(v - 1), ((u, v), Normal2(1, 1, 0)))", "(phi(1) - Phi(-1))**2", 8),
        ("Sum(k/2**k, (k, 1, oo))", "2", 12),
        ("Sum(1/(k*(k + 1)), (k, 1, oo))", "1", 12),
        ("Sum(1/(k*(k + 1)), (k, 1, 10**9))", "1 - 1/(10**9 + 1)", 12),
        ("Sum((-1)**k/(k + 1), (k, 0, oo))", "log(2)", 12),
        ("Sum(3**k/factorial(k), (k, 0, oo))", "exp(3)", 12),
        ("Sum(1/2**Abs(k), (k, -oo, oo))", "3", 12),
        ("Product(1 - 1/k**2, (k, 2, oo))", "1/2", 12),
        ("Limit((1 + 2/n)**n, (n, oo))", "exp(2)", 20),
        ("Limit((1 + x)**(1/x), (x, 0))", "E", 20),
        ("Limit(log(cosh(b))/b, (b, -oo))", "-1", 20),
        ("Limit(x*Phi(-x)/phi(x), (x, oo))", "1", 20),
        ("Limit(factorial(n)*exp(n)/n**(n + 1/2), (n, oo))", "sqrt(2*pi)", 20),
        ("Diff(Integral(exp(-t**2), (t, 0, y + 1)), y)", "exp(-1)", 5),
        ("Diff(Expect(relu(z), (z, Normal(y + 1, 1))), y)", "Phi(1)", 12),
        ("Diff(Expect(relu(u)*relu(v), ((u, v), Normal2(1, 1, y + 1/2))), y)", "1/3", 10),
    ],
)
def test_a_ball_holds_the_closed_form_and_is_tight(text, right, digits):
    ball = arb(value(text, y=0))
    assert ball.overlaps(arb(value(right)))
    assert ball.rad() < 10.0**-digits


@pytest.mark.parametrize(
    ("text", "right"),
    [
        ("Expect(Diff(tanh(z), z)**2, (z, Normal(0, 1)))", 0.4644029),
        ("Expect(Diff(tanh(z), z)**2, (z, Normal(0, 4)))", 0.2559504),
        ("Expect(Diff(tanh(z), z)**2, (z, Normal(0, 25)))", 0.1057063),
        ("Expect(tanh(u)*tanh(v), ((u, v), Normal2(1, 2, 3/4)))", 0.2228848),
    ],
)
def test_tanh_moments_do_not_drift_with_the_variance(text, right):
    assert abs(value(text) - right) < 5e-8


@pytest.mark.parametrize(
    ("text", "right"),
    [
        ("sqrt(4) + exp(0) + log(1) + 8**(2/3) + 0**0 + binomial(3, 5)", 8),
        ("sqrt(2)**2 + norm(v)**2 + fronorm(A)**2", 17),
        ("lmin(A) + opnorm(A) + smin(A)**2 + det(inv(A))*3", 6),
        ("Expect(z**4, (z, Normal(1, 2)))", 25),
        ("Expect(step(z), (z, Normal(0, 0)))", 0),
        ("Expect(u**2*w**2, ((u, w), Normal2(1, 2, 1)))", 4),
        ("Sum(1/0, (k, 1, 0)) + Product(k, (k, 1, 4))", 24),
        ("2*Limit((1 - cos(x))/x**2, (x, 0))", 1),
        ("Diff(y*Abs(y), y) + Diff(Diff(log(1 + y**2), y), y)", 2),
    ],
)
def test_rational_values_are_exact(text, right):
    found = value(text, y=0, v=rows([1], [2]), A=rows([2, 1], [1, 2]))
    assert isinstance(found, fmpq)
    assert found == right


@pytest.mark.parametrize(
    "text",
    [
        *("y/y", "0*(1/y)", "log(y)", "sqrt(y - 1)**2", "y**-1", "(y - 8)**(1/3)", "asin(2)", "gamma(y)"),
        *("factorial(-1)", "Diff(Abs(y), y)", "Diff(Max(y, 0), y)", "Limit(Abs(x)/x, (x, 0))"),
        *(
            "Limit(x, (x, oo))",
            "Integral(1/x, (x, 0, 1))",
            "Integral(1/x, (x, -1, 1))",
            "Sum(1/k, (k, 1, oo))",
        ),
        *("Expect(exp(z**2), (z, Normal(0, 1)))", "Expect(z, (z, Normal(0, -1)))"),
        *("Expect(u*w, ((u, w), Normal2(1, 1, 2)))", "A @ v.T", "A + v", "inv(A - A)", "lmin(B)", "v[0]"),
        *("v[3]", "v[3/2]", "A[1]", "norm(A)", "dot(A, A)", "trace(v)", "A*A", "1/A", "eye(0)"),
    ],
)
def test_what_has_no_value_is_undefined(text):
    with pytest.raises(Undefined):
        value(text, y=0, v=rows([1], [2]), A=rows([2, 1], [1, 2]), B=rows([2, 1], [0, 2]))


@pytest.mark.parametrize(
    "text",
    [
        *("Limit(sin(x), (x, oo))", "Limit(sin(1/x), (x, 0))", "Limit(sqrt(x), (x, 0))", "Diff(y**(3/2), y)"),
        *("Limit(pi + sign(x)/10**60, (x, 0))", "Diff(floor(y), y)", "Sum((-1)**k, (k, 0, oo))"),
        *("Limit((-1)**(2*n), (n, oo))", "Integral(sin(t), (t, 0, oo))", "Integral(1/(x - 1/3), (x, 0, 1))"),
        *("Integral(sqrt(x), (x, -1, 1))", "Integral(log(x - 1/2), (x, 0, 1))", "tan(pi/2)", "1/sin(pi)"),
        "Expect(Diff(Abs(u - w), u), ((u, w), Normal2(1, 1, 1)))",
        "Expect(Diff(Abs(z), z), (z, Normal(0, 0)))",
    ],
)
def test_what_has_no_value_never_gets_one(text):
    with pytest.raises(Rejected):
        value(text, y=0)


@pytest.mark.parametrize("text", ["pi < 4*atan(1)", "not (pi < 4*atan(1))", "pi != 4*atan(1)"])
def test_overlapping_balls_settle_nothing(text):
    with pytest.raises(CannotTell):
        evaluate(parse(text))


def test_logic_is_kleenes():
    assert evaluate(parse("1/0 > 1 or 2 > 1"))
    assert not evaluate(parse("1/0 > 1 and 2 < 1"))
    with pytest.raises(Undefined):
        evaluate(parse("1/0 > 1 or 2 < 1"))


@pytest.mark.parametrize(
    ("span", "truth"), [("[0, 3]", False), ("[1, 3]", True), ("(0, 4)", True), ("[1/2, 4]", False)]
)
def test_an_all_over_integers_is_listed_with_its_ends(span, truth):
    assert evaluate(parse(f"All(0 < k < 4, (k, 'int {span}'))")) is truth


def test_huge_numbers_stay_balls_and_huge_loops_stop():
    assert value("factorial(10**9)") > 10**1000
    assert value("x**x**x", x=9) > 10**1000
    with pytest.raises(TooCostly):
        ExactEvaluator(max_steps=5000).value(parse("Product(sin(k), (k, 1, 10**12))"), {})


def test_an_interrupt_passes_through_the_integrator():
    class Interrupted(ExactEvaluator):
        def spend(self, steps):
            self.steps += steps
            if self.steps > 20:
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Interrupted().value(parse("Integral(exp(Abs(x - 1/3)), (x, 0, 1))"), {})


REFERENCE = {
    "Abs": abs,
    "Phi": mpmath.ncdf,
    "phi": mpmath.npdf,
    "relu": lambda x: max(x, 0),
    "step": lambda x: int(x > 0),
    "pow": mpmath.power,
    "div": mpmath.fdiv,
    "Max": max,
    "Min": min,
}


@pytest.mark.parametrize(
    "op", [*sorted(SCALAR_OPS.intersection(UNARY)), "pow", "div", "Max", "Min", "binomial"]
)
def test_a_ball_holds_the_value_at_every_point_inside(op):
    rng, finite = random.Random(op), 0
    for _ in range(150):
        centres = [rng.choice((rng.randint(-3, 6), rng.uniform(-1, 1), rng.uniform(0, 9))) for _ in range(2)]
        spans = [(c, rng.choice((0, 0, 2**-30, 1 / 8, 2))) for c in centres[: 1 if op in UNARY else 2]]
        with ctx.workprec(rng.choice((30, 64, 200))):
            ball = apply_ball(op, [arb(*span) for span in spans])
        if ball.is_finite():
            finite += 1
            with mpmath.workdps(90), ctx.workprec(400):
                point = [
                    mpmath.mpf(c) + mpmath.mpf(r) * rng.choice((-1, 1, 0, rng.uniform(-1, 1)))
                    for c, r in spans
                ]
                right = mpmath.mpmathify((REFERENCE.get(op) or getattr(mpmath, op))(*point))
                assert right.imag == 0
                assert ball.overlaps(arb(mpmath.nstr(right, 90)) * arb(1, 1e-80))
                assert any(r for _, r in spans) or ball.rad() <= 1e-5 * (1 + abs(ball))
    assert finite > 20


@pytest.mark.parametrize(
    "text",
    [
        *("log(1 + exp(t))/t", "erfc(t)*exp(t**2)", "gamma(t + 1/2)/gamma(t)", "atan(t)*t", "tanh(t/9)"),
        *("sqrt(t**2 + 3*t) - t", "(1 + 1/t)**t", "t*sin(2/t) + cos(t)", "Phi(t/4)", "asin(1/2 + 1/t)"),
        *(
            "binomial(2*t, t)/4**t",
            "1/(2 + sin(t))",
            "Max(t, 20) + Abs(t - 30)",
            "erf(1 + 3/t)",
            "exp(-t**3)",
        ),
    ],
)
def test_an_expansion_holds_from_its_start_on(text):
    scale = Scale(16)
    expansion = value(text, t=scale.t)
    for start in (16, 17, 25, 100, 5000):
        t = arb(start)
        sizes = (t * t, t * t.log(), t, t.sqrt(), t.log(), t.log().log())
        terms = [*expansion.terms, *((m, arb(0, 1) * bound) for m, bound in expansion.errors)]
        total = sum(c * sum(map(arb.__mul__, sizes, scale.rates(m))).exp() for m, c in terms)
        assert total.overlaps(arb(value(text, t=Fraction(start))))


def test_a_complex_argument_needs_analyticity():
    across_zero = acb(arb(0, 1), arb(0, 1))
    for op in ("sqrt", "log", "Abs", "relu", "step", "sign", "floor", "asin", "acos", "atan"):
        with pytest.raises(CannotTell):
            apply_number(op, [across_zero * 2])
