"""Training on kernels whose small eigenvalues float64 cannot hold, against spectra in 150 digits."""

import mpmath
import numpy as np
import pytest

from proofkit import ntk
from proofkit.language import InputError

LINE = np.linspace(-1, 1, 40)[:, None]
ERF = {"activation": "erf", "depth": 2, "beta": 0.1}


def labels(x):
    return np.sign(np.sin(5 * x[:, 0] + 1))


def erf_kernels(x, beta):
    first = x @ x.T / x.shape[1] + mpmath.mpf(beta) ** 2
    product = np.outer(1 + 2 * first.diagonal(), 1 + 2 * first.diagonal())
    sqrt, asin = np.vectorize(mpmath.sqrt), np.vectorize(mpmath.asin)
    nngp = asin(2 * first / sqrt(product)) * (2 / mpmath.pi) + mpmath.mpf(beta) ** 2
    return nngp, first * (4 / mpmath.pi) / sqrt(product - 4 * first**2) + nngp


def gain(kernel, time, ridge=0):
    """(I − exp(−tK/N)) K⁻¹, without the eigenvalues that are 0 to 130 digits."""
    values, vectors = mpmath.eigsy(mpmath.matrix(kernel.tolist()))
    rates = [
        -mpmath.expm1(-time * (value + ridge) / len(kernel)) / (value + ridge) if value > 1e-130 else 0
        for value in values
    ]
    return np.array((vectors * mpmath.diag(rates) * vectors.T).tolist())


def test_forty_points_on_a_line_are_interpolated():
    found = ntk.predict(LINE, labels(LINE), LINE, **ERF)
    assert np.abs(found.mean - labels(LINE)).max() < 1e-9
    assert (found.covariance.diagonal() >= 0).all() and np.abs(found.covariance).max() < 1e-9


@pytest.mark.parametrize(
    ("x", "beta"),
    [
        (LINE[::2], 0.1),
        (LINE[[*range(0, 40, 2), 0, 0, 6]], 0.1),
        (np.array([[1, 0.5], [1, 0.5 + 2**-52], [0, 1]]), 0.1),
        (np.arange(-12, 16)[:, None] / 32, 0),
    ],
    ids=["smooth", "repeated", "nearly-repeated", "opposite"],
)
@pytest.mark.parametrize(("time", "ridge"), [(np.inf, 0), (np.inf, 1e-13), (1e5, 0), (1e16, 0)])
def test_the_mean_and_the_covariance_have_six_digits(x, beta, time, ridge):
    y = np.random.default_rng(0).normal(size=(len(x), 2))
    x_test = np.vstack([x[:2], x[2] + 0.01, x[0] - 0.5])
    found = ntk.predict(x, y, x_test, activation="erf", depth=2, beta=beta, time=time, ridge=ridge)
    with mpmath.workdps(150):
        prior, tangent = erf_kernels(np.vectorize(mpmath.mpf)(np.vstack([x, x_test])), beta)
        weights = tangent[len(x) :, : len(x)] @ gain(tangent[: len(x), : len(x)], time, ridge)
        of_prior = np.hstack([-weights, np.eye(len(x_test))])
        mean, covariance = (weights @ y).astype(float), (of_prior @ prior @ of_prior.T).astype(float)
    assert (np.abs(found.mean - mean) <= 1e-6 * np.maximum(np.abs(mean), np.abs(y).max())).all()
    scale = np.sqrt(np.maximum(covariance.diagonal(), float(prior.diagonal()[len(x) :].max())))
    assert (np.abs(found.covariance - covariance) <= 1e-6 * np.outer(scale, scale)).all()


@pytest.mark.parametrize(("activation", "count"), [("gelu", 40), ("sin", 40), ("softplus", 14)])
def test_other_activations_interpolate(activation, count):
    x = np.linspace(-1, 1, count)[:, None]
    found = ntk.predict(x, labels(x), x[::4], **ERF | {"activation": activation})
    assert np.abs(found.mean - labels(x)[::4]).max() < 1e-6


def test_what_would_take_too_long_is_refused_with_a_ridge_that_works():
    x = np.linspace(-1, 1, 500)[:, None]
    with pytest.raises(InputError, match="too nearly singular") as refusal:
        ntk.predict(x, labels(x), x, **ERF)
    ridge = str(refusal.value).partition("ridge=")[2].split()[0]
    assert float(ridge) <= 1e-6
    assert np.abs(ntk.predict(x, labels(x), x, ridge=ridge, **ERF).mean - labels(x)).mean() < 0.3


RANDOM = np.random.default_rng(1).normal(size=(600, 3))
CUBE = np.array(np.meshgrid(*[[-1.0, 1.0]] * 9)).reshape(9, -1).T


@pytest.mark.parametrize(
    ("x", "activation", "depth", "beta"),
    [
        (np.column_stack([RANDOM, RANDOM[:, 0], np.ones(600)]), "identity", 3, 0.5),
        (RANDOM, "tanh", 1, 0),
        (RANDOM[:, :1], "relu", 3, 0),
        (np.vstack([RANDOM[:300], RANDOM[:300]]), "relu", 3, 0.5),
        (np.vstack([CUBE, np.zeros(9)]), "tanh", 3, 0),
        (CUBE, "relu", 2, 0),
    ],
    ids=["linear", "shallow", "rays", "repeated", "odd", "linear-odd-part"],
)
def test_exact_zeros_need_no_more_digits(x, activation, depth, beta):
    """These are too large for more digits, and their other eigenvalues are far from 0."""
    settings = {"activation": activation, "depth": depth, "beta": beta}
    y, kernel = np.random.default_rng(2).normal(size=len(x)), ntk.limit(x, **settings).ntk
    wanted = kernel @ np.linalg.pinv(kernel, 1e-12, hermitian=True) @ y
    np.testing.assert_allclose(ntk.predict(x, y, x, **settings).mean, wanted, atol=1e-7)


def test_the_linearised_flow_learns_what_its_kernel_rounds_away():
    x, network = LINE[::3], ntk.Network((1, 40, 1), "tanh", beta=0.5)
    x_test = x[:3] + 0.01
    flow = ntk.train_linearised(network, x, labels(x), times=[1e4, 1e12, np.inf], x_test=x_test)
    with mpmath.workdps(150):
        jacobian, tests = (np.vectorize(mpmath.mpf)(network.jacobian(points)) for points in (x, x_test))
        residual = labels(x) - network(x)[:, 0]
        shifts = np.array([jacobian.T @ gain(jacobian @ jacobian.T, time) @ residual for time in flow.times])
        outputs, tested = (shifts @ jacobian.T).astype(float), (shifts @ tests.T).astype(float)
    assert np.abs(flow.outputs - network(x).T - outputs).max() <= flow.error.outputs < 1e-5
    assert np.abs(flow.test_outputs - network(x_test).T - tested).max() <= flow.error.test_outputs
    assert (
        np.linalg.norm(flow.parameters - network.parameters - shifts.astype(float)) <= flow.error.parameters
    )


def test_the_linearised_flow_refuses_what_its_jacobian_rounds_away():
    network = ntk.Network((1, 100, 1), "tanh", beta=0.1)
    with pytest.raises(InputError, match="too nearly singular"):
        ntk.train_linearised(network, LINE, labels(LINE), times=[np.inf])


@pytest.mark.parametrize(
    "model",
    [
        ntk.Network((1, 5, 1), "relu", beta=0.5),
        ntk.Network((1, 1), "tanh", beta=0.5),
        ntk.Model(lambda theta, x: x[:, 0] * theta.sum(), lambda theta, x: x * np.ones(3), np.ones(3)),
    ],
)
def test_a_model_of_low_rank_ends_at_least_squares(model):
    flow = ntk.train_linearised(model, LINE, labels(LINE), times=[np.inf])
    shift = np.linalg.lstsq(model.jacobian(LINE), labels(LINE) - model(LINE)[:, 0], rcond=1e-10)[0]
    np.testing.assert_allclose(flow.parameters[0], model.parameters + shift, atol=1e-8)
