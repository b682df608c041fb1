"""Bumps that fall between the nodes of any fixed rule, against closed forms and against balls."""

import mpmath
import numpy as np
import pytest

from proofkit import ntk
from proofkit.language import InputError
from proofkit.ntk import gaussian

BUMPY = "x + exp(-((x - 0.7)*1000)**2)/10"


def bumps(p, q, c, centres, width):
    """E g(U) g(V) and E g′(U) g′(V) for g = Σ exp(−((x − centre)/width)²): Gaussian integrals."""
    p, q, values, slopes = p + width**2 / 2, q + width**2 / 2, 0, 0
    determinant = p * q - c * c
    for a in centres:
        for b in centres:
            u, v = (q * a - c * b) / determinant, (p * b - c * a) / determinant
            value = width**2 / 2 / mpmath.sqrt(determinant) * mpmath.exp(-(a * u + b * v) / 2)
            values, slopes = values + value, slopes + value * (u * v + c / determinant)
    return values, slopes


def assert_kernel_of_bumps(x, centres, width, shown):
    formula = " + ".join(f"exp(-((x - {centre})/{width})**2)" for centre in centres)
    found = ntk.limit(x, activation=formula, depth=2, beta=0)
    with mpmath.workdps(50):
        exact = np.vectorize(mpmath.mpf)(x[shown])
        first = exact @ exact.T / x.shape[1]
        moments = np.frompyfunc(lambda *a: bumps(*a, list(map(mpmath.mpf, centres)), mpmath.mpf(width)), 3, 2)
        values, slopes = moments(first.diagonal()[:, None], first.diagonal(), first)
    for matrix, wanted in ((found.nngp, values), (found.ntk, first * slopes + values)):
        wanted = wanted.astype(float)
        assert np.abs(matrix[np.ix_(shown, shown)] - wanted).max() <= 1e-12 * matrix.max()


@pytest.mark.parametrize(
    ("centres", "width", "size"),
    [(["0.7"], "0.001", 1), (["-1.3", "2.6"], "0.002", 1), (["300"], "0.5", 200), (["12"], "0.01", 1)],
)
def test_kernels_of_bumps(centres, width, size):
    x = size * np.array([[1, 0.5], [1.001, 0.5], [-2, -1], [-0.75, 1.25]])
    assert_kernel_of_bumps(x, centres, width, range(4))


def test_tables_miss_no_ratio_at_which_two_bumps_meet():
    x = np.linspace(0.5, 1.5, 21)[:, None]
    assert_kernel_of_bumps(x, ["0.7", "1.4"], "0.002", range(21))


@pytest.mark.parametrize(
    "activation",
    [
        BUMPY,
        "tanh(x) + exp(-(x*10**9)**2)/10**4",
        "relu(x) + exp(-(x*10**6)**2)/1000",
        "sqrt((x - 1)**2 + 1e-20)",
    ],
)
def test_floats_agree_with_balls(activation):
    settings = {"activation": activation, "depth": 2, "beta": 0.5}
    wanted = float(ntk.limit([[1, 0.5]], digits=15, **settings).ntk[0, 0])
    assert ntk.limit([[1, 0.5]], **settings).ntk[0, 0] == pytest.approx(wanted, rel=1e-12)


def test_a_bump_breaks_the_symmetry_of_an_odd_function():
    k = ntk.limit([[1], [-1]], activation="tanh(x) + exp(-((x - 0.7)*3000)**2)", depth=2, beta=0).ntk
    assert abs(k[0, 1]) < 2 < 100 < k[0, 0]


@pytest.mark.parametrize("scale", ["10**9", "10**20"])
def test_what_float64_cannot_resolve_is_refused(scale):
    with pytest.raises(InputError, match=r"of x = 0\.7, which is too narrow for float64"):
        ntk.limit([[1]], activation=f"x + exp(-((x - 0.7)*{scale})**2)", depth=2, beta=0.5)


def test_the_largest_slope_is_that_of_the_bump():
    assert ntk.activation(BUMPY).lipschitz == pytest.approx(1 + 100 * (2 / np.e) ** 0.5, rel=1e-3)


@pytest.mark.parametrize("scale", ["1000", "10**12"])
def test_quadrature_in_mpmath_finds_the_bump(scale):
    formula = f"x + exp(-((x - 0.7)*{scale})**2)"
    found, wanted = gaussian.expect(formula, 1), gaussian.enclose(formula, 1)
    assert float(found.value) == pytest.approx(float(wanted), rel=1e-14, abs=0)


def test_a_product_in_mpmath_finds_the_bump():
    arguments = BUMPY, "tanh(x)", 1, 1, "1/2", (0, 1)
    found, wanted = (
        route(*arguments, digits=12) for route in (gaussian.expect_product, gaussian.enclose_product)
    )
    assert float(found.value) == pytest.approx(float(wanted), rel=1e-12)


def test_a_neuron_in_training_is_stopped_by_a_bump():
    """Its preactivation rises until it meets the falling side of the bump, and stays where the slope is 0."""
    network = ntk.Network((1, 1, 1), "x + exp(-((x - 0.7)*1000)**2)/200", beta=0).with_parameters(
        [0.1, 0, 1, 0]
    )
    flow = ntk.train(network, [[1]], direction=[-1], times=[0.6])
    assert flow.parameters[0, 0] == pytest.approx(0.7001, abs=1e-5)


def test_a_jump_too_small_for_floats_is_still_a_jump():
    with pytest.raises(InputError, match=r"jumps by 1\.00e-200 at x = 1"):
        ntk.activation("x + step(x - 1)/10**200")
