"""The two routes against known values and against each other."""

import random
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import mpmath
import pytest
from flint import arb, ctx

from proofkit.language import InputError
from proofkit.numerics.gaussian import enclose, enclose_product, expect, expect_product, hermite

TANH_PRODUCT = "0.222884844049161617883531066364"
ELU = "relu(x) + exp(Min(x, 0)) - 1"


@pytest.fixture(autouse=True)
def wide_comparisons():
    with ctx.workprec(500):
        yield


def as_ball(estimate):
    return arb(estimate.value) + arb(0, arb(estimate.error))


def both(f, *args, **options):
    return enclose(f, *args, **options), as_ball(expect(f, *args, **options))


def both_products(*args, **options):
    return enclose_product(*args, **options), as_ball(expect_product(*args, **options))


def assert_all_hold(balls, value, radius=1e-30):
    for ball in balls:
        assert ball.overlaps(value)
        assert ball.rad() < radius


def test_thirty_digits_of_the_tanh_product():
    assert_all_hold(both_products("tanh(x)", "tanh(x)", 1, 2, "3/4"), arb(TANH_PRODUCT, 5e-31))


def test_a_hundred_digits_agree_with_the_arcsine_law():
    exact = 2 / arb.pi() * (arb(3) / 2 / arb(15).sqrt()).asin()
    assert_all_hold([enclose_product("erf(x)", "erf(x)", 1, 2, "3/4", digits=100)], exact, 1e-100)
    exact = (arb.pi() - (arb(3) / 4).acos()) / (2 * arb.pi())
    assert_all_hold(both_products("step(x)", "step(x)", 1, 1, "3/4", digits=100), exact, 1e-100)


def test_a_narrow_peak_far_from_zero_is_found():
    assert_all_hold(both("step(x)", "14.5161", mean=116), arb(1, 1e-200))


def test_a_shifted_kink_is_not_stepped_over():
    assert_all_hold(both("relu(x - 1)", 1), arb("0.0833154705876863", 5e-17))


def test_a_kink_beside_the_middle_of_an_interval():
    assert_all_hold(both("exp(Abs(x - 0.499))*step(x)*step(1 - x)/phi(x)", 1), arb("1.29744419012166", 5e-15))


def test_a_branch_point_beside_the_interval_is_respected():
    root = "sqrt(Abs(x))*step(x - 1)*step(4 - x)/phi(x)"
    assert_all_hold(both(root, 1), arb(14) / 3, 1e-27)


def test_a_step_at_the_end_of_an_interval_has_no_mass():
    assert_all_hold(both("(1/2 - x)*step(x - 1/2)*step(x)*step(1/2 - x)", 1), arb(0))


@pytest.mark.parametrize(("variance", "value"), [(1, "0.4644029"), (4, "0.2559504"), (25, "0.1057063")])
def test_the_squared_slope_of_tanh_does_not_drift_with_the_variance(variance, value):
    ball, estimate = both("(1 - tanh(x)**2)**2", variance)
    assert_all_hold([ball, estimate], arb(value, 5e-8))
    assert ball.overlaps(estimate)


def test_a_far_tail_keeps_its_own_digits():
    assert_all_hold(both("step(x - 12)", 1), (12 / arb(2).sqrt()).erfc() / 2, 1e-45)


def test_a_root_singularity():
    exact = arb(2) ** 0.25 * arb(0.75).gamma() / arb.pi().sqrt()
    assert_all_hold(both("sqrt(Abs(x))", 1, digits=15), exact, 1e-14)


@pytest.mark.parametrize("gap", [Fraction(1, 10), Fraction(1, 10**12), Fraction(1, 10**50), 0, 2])
def test_steps_all_the_way_to_a_singular_covariance(gap):
    with ctx.workprec(900):
        angle = (1 - arb(gap.numerator) / gap.denominator).acos()
    assert_all_hold(both_products("step(x)", "step(x)", 1, 1, 1 - gap), (arb.pi() - angle) / (2 * arb.pi()))


def test_zero_variance_takes_the_value_at_the_mean():
    assert_all_hold(both("step(x)", 0), arb(0))
    assert_all_hold(both("step(x)", 0, mean="1e-40"), arb(1))
    assert_all_hold(both_products("cos(x)", "x**2", 0, 3, 0, means=(1, 0)), 3 * arb(1).cos(), 1e-29)
    assert_all_hold(both_products("tanh(x)", "tanh(x)", 0, 0, 0), arb(0))


def test_exponential_growth_moves_the_mass():
    assert_all_hold(both("exp(x)", 25), arb(12.5).exp(), 1e-18)


FUNCTIONS = [
    "step(x - 1/3)",
    "Max(-1, Min(x, 1))",
    "Max(x**2 - 2, pi/4)",
    "sign(x)*x**2",
    "x*exp(-Abs(x - 1))",
    ELU,
]


@pytest.mark.parametrize("seed", range(12))
def test_the_routes_agree_on_random_laws(seed):
    draw = random.Random(seed)
    f, g = draw.choice([*FUNCTIONS, "x/(1 + Abs(x))", "atan(x)", "floor(x)"]), draw.choice(FUNCTIONS)
    s, t = (Fraction(draw.randint(1, 24), 8) for _ in range(2))
    rho = draw.choice([-1, 1]) * (1 - draw.choice([0, Fraction(1, 10**9), Fraction(1, 50), Fraction(2, 3)]))
    means = (draw.choice([0, Fraction(1, 3), -1]), draw.choice([0, 1, Fraction(1, 3)]))
    ball, estimate = both_products(f, g, s * s, t * t, rho * s * t, means=means, digits=20)
    assert ball.overlaps(estimate)
    assert max(ball.rad(), estimate.rad()) < 1e-18


@pytest.mark.parametrize(("f", "g"), [("log(1 + exp(x))", "sin(x)"), ("x/(1 + Abs(x))", "Max(tanh(x), x/2)")])
def test_the_routes_agree_without_a_closed_form(f, g):
    ball, estimate = both_products(f, g, 4, 1, "-1.999", means=(1, 0), digits=12)
    assert ball.overlaps(estimate)
    assert max(ball.rad(), estimate.rad()) < 1e-11


@pytest.mark.parametrize("f", ["step(x - 1/3)", ELU, "erf(x)"])
@pytest.mark.parametrize("cov", [0.5, 1 - 2**-40, -1 + 2**-40])
def test_a_ball_of_covariances_holds_each_of_its_points(f, cov):
    radius = Fraction(1, 2**40)
    wide = enclose_product(f, f, arb(1, 2**-40), arb(1, 2**-40), arb(cov, 2**-40), digits=15)
    # The bound is loose by a constant, and beside rho = 1 by the square root that a step really has.
    assert wide.rad() < 1e6 * (2**-20 if abs(cov) > 0.9 else 2**-40)
    for a, b, shift in [(1, 1, 1), (1, 1, -1), (0, 0, 1), (0, 0, -1), (-1, 1, -1), (-1, -1, 0), (1, -1, 1)]:
        law = 1 + a * radius, 1 + b * radius, Fraction(cov) + shift * radius
        if law[2] ** 2 <= law[0] * law[1]:
            assert wide.contains(enclose_product(f, f, *law, digits=20))


def test_a_variance_ball_that_reaches_zero():
    ball = enclose("step(x) + cos(x)", arb(0, 1e-20))
    assert ball.contains(1) and ball.contains(1.5)


def test_work_past_the_limit_is_refused():
    with pytest.raises(InputError, match="limit on work"):
        enclose_product("Abs(x)**0.1", "Abs(x)**0.1", 1, 1, "0.999999", digits=20)


def test_hermite_coefficients_of_relu():
    peak = 1 / (2 * arb.pi()).sqrt()
    exact = [peak, arb(0.5), peak / arb(2).sqrt(), arb(0), -peak / arb(24).sqrt()]
    for ball, value in zip(hermite("relu(x)", 5), exact, strict=True):
        assert_all_hold([ball], value)


def test_global_precisions_are_left_alone_and_threads_do_not_disturb_each_other():
    before = ctx.prec, ctx.cap, mpmath.mp.prec
    with ThreadPoolExecutor(4) as pool:
        balls = list(pool.map(lambda digits: enclose(ELU, 2, digits=digits), [5, 60, 5, 60] * 2))
    expect("relu(x)", 1)
    assert all(ball.rad() < 1e-60 for ball in balls[1::2])
    assert (ctx.prec, ctx.cap, mpmath.mp.prec) == before


@pytest.mark.parametrize("route", [enclose_product, expect_product])
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("x", "x", 1, 1, 2), "covariance 2 is impossible"),
        (("x", "x", -1, 1, 0), "cannot be negative"),
        (("x", "x", float("nan"), 1, 0), "finite number"),
        (("log(x)", "x", 1, 1, 0), "undefined at x = -1"),
        (("1/x", "x", 0, 1, 0), "no finite value at x = 0"),
        (("exp(x**2)", "x", 1, 1, 0), "grow"),
        (("1/x**2", "x", 1, 1, 0), "unbounded|does not converge"),
    ],
)
def test_bad_input_names_its_cause(route, arguments, cause):
    with pytest.raises(InputError, match=cause):
        route(*arguments, digits=8)
