"""The float64 limit kernel against routes that share no code with it."""

import json
import threading
from pathlib import Path

import mpmath
import numpy as np
import pytest

from proofkit import ntk
from proofkit.language import InputError

CASES = json.loads((Path(__file__).parent / "ntk_values.json").read_text(encoding="utf-8"))
AWKWARD = np.array(
    [
        [1, 0.5],
        [1, 0.5],
        [1, 0.5 + 2**-30],
        [1, 0.5 + 2**-12],
        [-1, -0.5],
        [-1, -0.5 + 2**-24],
        [2, 1],
        [0, 0],
        [1e-6, 2e-6],
        [-1e-6, -2e-6],
        [-0.75, 1.25],
    ]
)


def assert_close(kernels, nngp, tangent):
    for found, wanted in ((kernels.nngp, nngp), (kernels.ntk, tangent)):
        wanted = np.array(wanted, dtype=float)
        assert np.abs(found - wanted).max() <= 1e-12 * np.abs(wanted).max()


def two_slopes(left, right):
    def moments(p, q, c):
        angle = mpmath.acos(max(-1, min(1, c / mpmath.sqrt(p * q)))) if p * q else 0
        same, mixed = (left**2 + right**2) * (mpmath.pi - angle), 2 * left * right * angle
        slopes = (same + mixed) / (2 * mpmath.pi)
        return c * slopes + (right - left) ** 2 * mpmath.sqrt(p * q) * mpmath.sin(angle) / (
            2 * mpmath.pi
        ), slopes

    return moments


def erf(p, q, c):
    product = (1 + 2 * p) * (1 + 2 * q)
    return 2 / mpmath.pi * mpmath.asin(2 * c / mpmath.sqrt(product)), 4 / mpmath.pi / mpmath.sqrt(
        product - 4 * c**2
    )


def gelu(p, q, c):
    root = mpmath.sqrt((1 + p) * (1 + q) - c**2)
    angle = mpmath.atan2(root, -c)
    values = c * angle + (c**2 + p * q * root**2) / ((1 + p) * (1 + q) * root)
    slopes = angle + c / root * (1 / (1 + p) + 1 / (1 + q) + 1 / root**2)
    return values / (2 * mpmath.pi), slopes / (2 * mpmath.pi)


def sine(p, q, c):
    return mpmath.exp(-(p + q) / 2) * mpmath.sinh(c), mpmath.exp(-(p + q) / 2) * mpmath.cosh(c)


def recurse(moments, x, depth, beta, weight_scale):
    with mpmath.workdps(80):
        x = np.vectorize(mpmath.mpf)(x)
        bias, gain = mpmath.mpf(beta) ** 2, mpmath.mpf(weight_scale) ** 2
        nngp = tangent = gain * (x @ x.T) / x.shape[1] + bias
        for _ in range(depth - 1):
            variances = nngp.diagonal()
            values, slopes = np.frompyfunc(moments, 3, 2)(variances[:, None], variances, nngp)
            nngp = gain * values + bias
            tangent = gain * tangent * slopes + nngp
        return nngp, tangent


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['activation']}-{case['kind']}")
def test_known_values(case):
    found = ntk.limit(case["x"], activation=case["activation"], depth=case["depth"], beta=case["beta"])
    assert_close(found, case["nngp"], case["ntk"])


@pytest.mark.parametrize(
    ("activation", "moments"),
    [
        ("relu", two_slopes(0, 1)),
        ("abs", two_slopes(-1, 1)),
        ("Max(x, x/8)", two_slopes(0.125, 1)),
        ("identity", two_slopes(1, 1)),
        ("erf", erf),
        ("gelu", gelu),
        ("sin", sine),
    ],
)
@pytest.mark.parametrize(
    ("size", "depth", "beta", "weight_scale"),
    [(1, 3, 0, 1), (1, 100, 0.25, 1), (1, 20, 0, 1.75), (300, 3, 0.5, 1)],
)
def test_closed_forms(activation, moments, size, depth, beta, weight_scale):
    x = size * AWKWARD
    found = ntk.limit(x, activation=activation, depth=depth, beta=beta, weight_scale=weight_scale)
    assert_close(found, *recurse(moments, x, depth, beta, weight_scale))


@pytest.mark.parametrize(
    ("activation", "moments"),
    [
        ("Max(0, Min(x, 10**9))", two_slopes(0, 1)),
        ("relu(x) + relu(x - 10**6)*exp(-x)", two_slopes(0, 1)),
        ("-erf(x)", erf),
        ("-x*Phi(x)", gelu),
    ],
    ids=["piecewise-linear", "curved-kink", "odd", "smooth"],
)
@pytest.mark.parametrize(
    ("size", "depth", "beta", "weight_scale"), [(1, 3, 0, 1), (1, 6, 0.25, 2), (100, 3, 0.5, 1)]
)
def test_general_methods_on_disguised_closed_forms(activation, moments, size, depth, beta, weight_scale):
    x = size * AWKWARD
    found = ntk.limit(x, activation=activation, depth=depth, beta=beta, weight_scale=weight_scale)
    assert_close(found, *recurse(moments, x, depth, beta, weight_scale))


def test_chaos_magnifies_no_more_than_the_last_bits_of_the_inputs():
    """This network multiplies a small 1 − ρ by about 10⁷, and would do the same to a rounding error in ρ."""
    x = AWKWARD[[0, 1, 2, 3, 4, 10]]
    nudged = x.copy()
    nudged[3, 1] += 4 * np.finfo(float).eps
    wanted, moved = (recurse(erf, points, 40, 0.25, 2)[1].astype(float) for points in (x, nudged))
    errors = np.abs(ntk.limit(x, activation="-erf(x)", depth=40, beta=0.25, weight_scale=2).ntk - wanted)
    assert (errors <= 1e-12 * wanted.max() + np.abs(moved - wanted)).all()


@pytest.mark.parametrize(("activation", "moments"), [("erf", erf), ("sin", sine)])
@pytest.mark.parametrize("gap", [1e-5, 1e-9, 1e-15])
@pytest.mark.parametrize("beta", [0, 0.25])
def test_nearly_equal_inputs_of_a_chaotic_network(activation, moments, gap, beta):
    x = np.array([[1, 0.5], [1, 0.5 + gap], [-1, -0.5], [-1, -0.5 - gap], [1, 0.5]])
    settings = {"activation": activation, "depth": 50, "beta": beta, "weight_scale": 3}
    nngp, tangent = recurse(moments, x, 50, beta, 3)
    assert_close(ntk.limit(x, **settings), nngp, tangent)
    assert_close(ntk.limit(x[:2], x, layers=True, **settings).layers[-1], nngp[:2], tangent[:2])


def test_chaos_that_cannot_be_mended_is_refused_but_equal_and_opposite_inputs_are_not():
    settings = {"activation": "-erf(x)", "depth": 25, "beta": 0, "weight_scale": 8}
    with pytest.raises(InputError, match=r"chaotic, and its inputs number 1 and 2.*give digits"):
        ntk.limit([[0, 1], [1, 0.5], [1, 0.5 + 1e-9]], **settings)
    x = AWKWARD[[0, 1, 4]]
    assert_close(ntk.limit(x, **settings), *recurse(erf, x, 25, 0, 8))


def test_a_variance_that_underflows_is_refused_only_if_it_can_come_back():
    x = 1e-170 * AWKWARD[[0, 10]]
    with pytest.raises(InputError, match="falls below 1e-300 at layer 1"):
        ntk.limit(x, activation="tanh", depth=4, beta=0, weight_scale=1e18)
    with pytest.raises(InputError, match="loses Σ̇"):
        ntk.limit(x, activation="Max(tanh(x), x/4)", depth=3, beta=0, layers=True)
    tiny, usual = (ntk.limit(v, activation="relu", depth=3, beta=0, layers=True) for v in (x, 1e170 * x))
    assert not tiny.ntk.any()
    np.testing.assert_allclose(tiny.layers[-1].dot, usual.layers[-1].dot, rtol=1e-14)


@pytest.mark.parametrize(
    ("activation", "weight_scale"),
    [
        ("relu", 1),
        ("tanh", 1),
        ("tanh", 4),
        ("elu", 1),
        ("hardtanh", 1),
        ("Abs(x - 1/2)", 1),
        ("relu(tanh(x))", 1),
    ],
)
def test_an_entry_does_not_depend_on_the_other_inputs(activation, weight_scale):
    """Many inputs are interpolated and cut into blocks; a few are integrated one pair at a time."""
    random = np.random.default_rng(1)
    centres = random.normal(size=(2, 3))[random.integers(2, size=150)]
    x = centres * random.choice([1, -1, 0.7], (150, 1))
    x += random.normal(size=x.shape) * 10.0 ** random.uniform(-9, -1, (150, 1))
    settings = {"activation": activation, "depth": 3, "beta": 0.05, "weight_scale": weight_scale}
    many, few = ntk.limit(x, **settings), np.arange(5, 150, 20)
    assert np.array_equal(many.ntk, many.ntk.T)
    assert_close(ntk.limit(x[few], **settings), many.nngp[np.ix_(few, few)], many.ntk[np.ix_(few, few)])


def test_tables_for_curved_pieces_with_a_kink_away_from_zero():
    x = 1 + np.random.default_rng(2).normal(size=(60, 40)) / 2
    settings = {"activation": "Max(tanh(x), 1/4)", "depth": 2, "beta": 0.1}
    many = ntk.limit(x, **settings)
    assert_close(ntk.limit(x[:5], **settings), many.nngp[:5, :5], many.ntk[:5, :5])


@pytest.mark.parametrize(
    "activation",
    ["Abs(x - 1)", "x/(1 + Abs(x))", "x*Max(0, Min(x + 3, 6))/6", "relu(x) + 2*(exp(Min(x, 0)) - 1)"],
)
def test_floats_agree_with_rigorous_balls(activation):
    x, settings = AWKWARD[[0, 2, 4, 7]], {"activation": activation, "depth": 3, "beta": "0.2"}
    balls = ntk.limit(x, x[:2], digits=15, **settings)
    assert_close(ntk.limit(x, x[:2], **settings), balls.nngp, balls.ntk)


def test_two_sets_give_a_corner_of_the_square_kernel():
    x = np.random.default_rng(0).normal(size=(900, 5))
    whole = ntk.limit(x, activation="relu", depth=3, beta=0.1)
    corner = ntk.limit(x[300:], x[:500], activation="relu", depth=3, beta=0.1)
    assert_close(corner, whole.nngp[300:, :500], whole.ntk[300:, :500])


def test_every_layer_is_the_kernel_of_that_depth():
    settings = {"activation": "silu", "beta": 0.3, "weight_scale": 1.2}
    layers = ntk.limit(AWKWARD, depth=4, layers=True, **settings).layers
    assert len(layers) == 4
    previous = 0
    for depth, layer in enumerate(layers, 1):
        assert_close(
            ntk.limit(AWKWARD, depth=depth, **settings), layer.nngp, previous * layer.dot + layer.nngp
        )
        previous = layer.ntk


@pytest.mark.parametrize(("variance", "wanted"), [(1, 0.4644029), (4, 0.2559504), (25, 0.1057063)])
def test_tanh_slope_does_not_drift_with_the_variance(variance, wanted):
    layers = ntk.limit([[variance**0.5]], activation="tanh", depth=2, beta=0, layers=True).layers
    assert layers[1].dot[0, 0] == pytest.approx(wanted, abs=5e-8)


def test_zero_inputs_without_bias_give_zero():
    assert not ntk.limit(np.zeros((2, 3)), activation="tanh", depth=3, beta=0).ntk.any()


@pytest.mark.parametrize(("activation", "level"), [("Max(x - 1/2, 0)", 0), ("Max(x, 1/2)", 0.25)])
def test_inputs_that_never_reach_the_kink_see_a_constant(activation, level):
    found = ntk.limit(AWKWARD / 1000, activation=activation, depth=2, beta=0)
    assert_close(found, level, level)


def test_a_formula_that_cancels_at_zero_keeps_its_digits():
    found = ntk.limit(AWKWARD, activation="1/(1 + exp(-x)) - 1/2", depth=40, beta=0)
    wanted = ntk.limit(AWKWARD, activation="tanh(x/2)/2", depth=40, beta=0)
    assert_close(found, wanted.nngp, wanted.ntk)


def test_an_interruption_leaves_no_thread_running():
    def interrupt(done, total):
        raise KeyboardInterrupt

    before = threading.active_count()
    with pytest.raises(KeyboardInterrupt):
        ntk.limit(np.eye(1000, 3), activation="relu", depth=9, beta=1, progress=interrupt)
    assert threading.active_count() == before


def test_progress_reaches_the_total():
    calls = []
    ntk.limit(np.eye(400, 3), activation="erf", depth=2, beta=1, progress=lambda *call: calls.append(call))
    assert calls == [(done, len(calls)) for done in range(1, len(calls) + 1)]
    assert len(calls) > 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"x": [[1, np.nan]]}, r"x\[0, 1\] is NaN"),
        ({"x": [[1, 2], [3]]}, "ragged"),
        ({"x": [1, 2]}, "one input in each row"),
        ({"x": [[1j, 2]]}, "real numbers"),
        ({"x2": [[1, 2, 3]]}, "mismatched shapes"),
        ({"x": [[1e200, 0]]}, "variance passes"),
        ({"x": np.ones((10**6, 1))}, "too large for memory"),
        ({"depth": 0}, "depth must be at least 1"),
        ({"depth": 2.5}, "whole number"),
        ({"beta": -1}, "beta must be at least 0"),
        ({"beta": "1e999999999"}, "finite number"),
        ({"activation": "x**2"}, "Lipschitz"),
        ({"activation": "sin", "weight_scale": 1e30, "depth": 9}, "overflows"),
    ],
)
def test_bad_input_names_its_cause(change, message):
    with pytest.raises(InputError, match=message):
        ntk.limit(**{"x": [[1, 2]], "activation": "relu", "depth": 2, "beta": 0.1} | change)
