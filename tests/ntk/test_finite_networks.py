"""Finite networks against finite differences, and draws of K₀ against explicit networks."""

import numpy as np
import pytest
from scipy import stats

from proofkit import ntk
from proofkit.language import InputError

X = np.array([[1.0, 0.5], [-0.75, 1.25], [0.25, -2.0]])


@pytest.fixture(params=[(2, 5, 4, 1), (2, 3, 2), (2, 1)], ids=str)
def network(request):
    return ntk.Network(request.param, "gelu", beta=2 / 3, seed=1, weight_scale=1.5)


def test_forward_pass_follows_the_definition():
    network = ntk.Network((2, 9, 1), "tanh", beta=0.25, weight_scale=2)
    (w0, w1), (b0, b1) = network.weights, network.biases
    hidden = np.tanh(2 * X @ w0.T / np.sqrt(2) + b0 / 4)
    np.testing.assert_allclose(network(X), 2 * hidden @ w1.T / 3 + b1 / 4, rtol=1e-13)
    np.testing.assert_allclose(network.nngp(X), 4 * hidden @ hidden.T / 9 + 1 / 16, rtol=1e-13)


def test_jacobian_is_the_derivative(network):
    def outputs(shift):
        return network.with_parameters(network.parameters + shift)(X).ravel()

    steps = 1e-5 * np.eye(network.parameters.size)
    quotients = [(outputs(step) - outputs(-step)) / 2e-5 for step in steps]
    np.testing.assert_allclose(network.jacobian(X), np.transpose(quotients), atol=1e-8)


def test_kernel_and_gradient_equal_products_with_the_jacobian(network):
    jacobian, other = network.jacobian(X), network.jacobian(X[:2] + 1)
    np.testing.assert_allclose(network.ntk(X, X[:2] + 1).ravel(), (jacobian @ other.T).ravel(), atol=1e-13)
    direction = np.arange(len(jacobian)) - 1.0
    np.testing.assert_allclose(network.gradient(X, direction), direction @ jacobian, atol=1e-13)


@pytest.mark.parametrize(("widths", "activation"), [((2, 2, 3, 1), "tanh"), ((2, 5, 4, 6, 1), "elu")])
def test_draws_have_the_law_of_explicit_networks(widths, activation):
    """Narrow layers, where the dependence between the forward and backward passes is strongest."""

    def statistics(kernel, covariance, outputs):
        return kernel[0, 0], kernel[0, 1], covariance[1, 2], outputs[0], kernel[1, 1] / (1 + outputs[1] ** 2)

    settings = {"widths": widths, "activation": activation, "beta": 0.2, "weight_scale": 1.5}
    networks = (ntk.Network(seed=seed, **settings) for seed in range(2500))
    explicit = [statistics(network.ntk(X), network.nngp(X), network(X)[:, 0]) for network in networks]
    draws = ntk.draw_initial(X, draws=10_000, **settings)
    drawn = list(map(statistics, draws.ntk, draws.covariances[:, -1], draws.outputs))
    assert stats.ks_2samp(np.array(explicit), np.array(drawn)).pvalue.min() > 1e-4


def test_draws_keep_the_dependence_between_the_two_passes():
    """In a linear network on one input, E K₀ f₀² has a closed form that independent passes would miss."""
    draws = ntk.draw_initial([[1.0]], widths=(1, 2, 2, 1), activation="identity", beta=0, draws=200_000)
    samples = draws.ntk[:, 0, 0] * draws.outputs[:, 0] ** 2
    # Each of the three layers gives (1 + 2/n)² with n = 2.
    assert abs(samples.mean() - 12) < 5 * stats.sem(samples) < 2


def test_wide_draws_are_near_the_limit_and_keep_duplicates():
    x, settings = X[[0, 0, 1]], {"activation": "relu", "beta": 0.1}
    kernel = ntk.draw_initial(x, widths=(2, 10**6, 10**6, 1), **settings).ntk[0]
    np.testing.assert_allclose(kernel, ntk.limit(x, depth=3, **settings).ntk, atol=0.01)
    np.testing.assert_allclose(kernel[0], kernel[1], rtol=1e-10)


@pytest.mark.parametrize(
    ("job", "message"),
    [
        (lambda: ntk.Network((2, 10**6, 10**6, 1), "relu", 0), "too large for memory"),
        (lambda: ntk.Network((2, 0, 1), "relu", 0), "at least 1"),
        (lambda: ntk.Network((3, 4, 1), "relu", 0)(X), "mismatched shapes"),
        (lambda: ntk.draw_initial(X, widths=(2, 4, 2), activation="relu", beta=0), "last width"),
    ],
)
def test_bad_networks_name_the_cause(job, message):
    with pytest.raises(InputError, match=message):
        job()
