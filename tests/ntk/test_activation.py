import math
import pickle
import random
from fractions import Fraction

import numpy as np
import pytest
from flint import arb

from proofkit.language import InputError, parse
from proofkit.ntk.activation import NAMES, activation
from proofkit.numerics.piecewise.algebra import lower, simplify
from proofkit.numerics.piecewise.ranges import growth, range_on
from proofkit.numerics.piecewise.values import ball, precision, stable_near, value_at


@pytest.mark.parametrize(
    ("text", "kinks"),
    [
        ("tanh", []),
        ("hardtanh", [-1, 1]),
        ("Max(x - 1/2, 0)", [0.5]),
        ("Min(x**2, 2)", [-math.sqrt(2), math.sqrt(2)]),
        ("Min(exp(x), 3)", [math.log(3)]),
        ("Max(tanh(x), x)", [0]),
        ("Abs(Abs(x) - pi)", [-math.pi, 0, math.pi]),
        ("sqrt(x**2)", [0]),
        ("relu(x - 5000)", [5000]),
        ("Max(atan(x/1000), 1)", [1000 * math.tan(1)]),
    ],
)
def test_kinks(text, kinks):
    found = activation(text)
    assert found.kinks == pytest.approx(kinks, rel=1e-15, abs=0)
    assert len(found.pieces) == len(found.slopes) == len(kinks) + 1
    assert found.reach == math.inf


def test_a_formula_may_call_the_named_activations():
    assert activation("gelu(x)").name == "gelu"
    assert activation("x*sigmoid(2*x)")(1.5) == pytest.approx(1.5 / (1 + math.exp(-3)), rel=1e-15)
    assert activation("hardtanh(x/2) + elu(x - 1)").kinks == (-2, 1, 2)


def test_endless_kinks_are_listed_as_far_as_asked():
    wave = activation("Abs(sin(x))")
    assert wave.reach == 64
    assert np.array(wave.within(100).kinks) / math.pi == pytest.approx(range(-40, 41))


@pytest.mark.parametrize("text", [*NAMES, "x*tanh(log(1 + exp(x)))", "log(cosh(x))", "Min(exp(x), 1)"])
def test_slopes_match_differences_and_nothing_overflows(text):
    f, u = activation(text), np.array([-1e6, -800, -2.3, -0.4, 0.7, 3.1, 800, 1e6])
    assert f.slope(u) == pytest.approx((f(u + 2**-14) - f(u - 2**-14)) * 2**13, abs=1e-5)
    assert np.abs(f.slope(u)).max() <= f.lipschitz < 1.2


def test_large_and_small_arguments_keep_their_digits():
    assert activation("softplus")([-700, 1e6]) == pytest.approx([math.exp(-700), 1e6], rel=1e-14, abs=0)
    assert activation("elu")(-1e-20) == -1e-20
    assert activation("exp(x)/sqrt(1 + exp(2*x))")(400.0) == 1


def test_formulas_that_cancel_at_zero_keep_their_digits():
    u = np.array([-1e-12, 0, 1e-9])
    assert activation("log(1 + exp(x)) - log(2)")(u) == pytest.approx(u / 2 + u * u / 8, rel=1e-15, abs=0)
    assert activation("1/(1 + exp(-x)) - 1/2")(1e-30) == pytest.approx(2.5e-31, rel=1e-15, abs=0)
    assert activation("x - tanh(x)")(u) == pytest.approx(u**3 / 3, rel=1e-15, abs=0)
    assert activation("x - tanh(x)").slope(u) == pytest.approx(u**2, rel=1e-15, abs=0)


def test_names_and_polynomial_pieces():
    assert activation(" ReLU ") is activation("relu")
    assert activation("x*Phi(x)").name == "gelu"
    assert activation("Max(x, x/8)").polynomials == ((0, 0.125), (0, 1))
    assert [activation(name).slope_jumps for name in ("relu", "elu", "tanh")] == [True, False, False]
    assert pickle.loads(pickle.dumps(activation("elu")))(2.0) == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x**2", "slope grows without bound as x goes to oo"),
        ("exp(-x)", "slope grows without bound as x goes to -oo"),
        ("sin(x**2)", "slope grows without bound"),
        ("x*log(1 + x**2)", "slope grows without bound"),
        ("x*Abs(sin(x))", "slope grows without bound"),
        ("sqrt(Abs(x))", "slope is unbounded near x = 0"),
        ("step(x)", "jumps from 0 to 1 at x = 0"),
        ("x + step(x - sqrt(2))/10**20", "jumps .* at x = 1.41421"),
        ("sign(x)**2", "jumps from 1 to 0 at x = 0"),
        ("sin(x)/x", "undefined at x = 0"),
        ("step(x)*log(x)", "undefined at x = -1"),
        ("rleu", "did you mean relu"),
        ("x > 0", "cannot be used"),
        ("2*y", "y"),
        (math.tanh, "as text"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        activation(text)


def random_formula(draw, depth):
    if not depth:
        return draw.choice(["x", "x", "(1 - x)", "(x/3)", "2"])
    a, b = random_formula(draw, depth - 1), random_formula(draw, depth - 1)
    forms = ["({} + {})", "({} - {})", "({}*{})", "({}/(1 + ({})**2))", "log(1 + exp({}))", "exp(-{})"]
    forms += ["tanh({})", "sin({})", "atan({})", "erfc({})", "sqrt(1 + ({})**2)", "(1/(1 + exp({})))"]
    return draw.choice(forms).format(a, b)


@pytest.mark.parametrize("seed", range(5))
def test_ranges_growth_and_rewriting_hold_the_values(seed):
    draw = random.Random(seed)
    with precision(128):
        for _ in range(40):
            core = lower(parse(random_formula(draw, draw.randint(1, 3)), ["x"]))
            start = Fraction(draw.randint(1, 5))
            rate, power, factor = growth(simplify(core), start)
            for point in (start, start + Fraction(draw.randint(1, 99), 50), 3 * start):
                x = ball(point)
                value = value_at(core, x)
                low, high = range_on(core, start, 3 * start)
                assert not (value < low or value > high)
                scaled = value / (ball(rate) * x + ball(power) * x.log()).exp()
                assert not (scaled < factor.low or scaled > factor.high)
                assert arb(value_at(stable_near(simplify(core), point), x)).overlaps(value)
