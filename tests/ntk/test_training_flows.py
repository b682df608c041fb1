"""Training flows and predictions against closed forms and plain gradient descent."""

import gc

import numpy as np
import pytest
from scipy.linalg import expm

from proofkit import ntk
from proofkit.language import InputError

X = np.array([[1.0, 0.5], [-0.75, 1.25], [0.25, -2.0]])
Y = np.array([1.0, -0.5, 0.25])
X_TEST = np.array([[0.5, 0.5], [2.0, -1.0]])
LIMIT = {"activation": "erf", "depth": 3, "beta": 0.3}


def test_a_solvable_flow_is_within_the_error_estimate():
    """For f = θ²/2 and y = 1, the output solves the logistic equation ḟ = 2f(1 − f)."""
    model = ntk.Model(lambda theta, x: theta**2 / 2, lambda theta, x: theta, np.array([0.5]))
    flow = ntk.train(model, [[0]], [1], times=[0, 0.5, 1, 4])
    exact = 1 / (1 + 7 * np.exp(-2 * flow.times))
    assert np.abs(flow.outputs[:, 0] - exact).max() <= flow.error.outputs < 1e-5
    assert np.abs(flow.kernels[:, 0, 0] - 2 * exact).max() <= flow.error.kernels
    assert np.abs(flow.parameters[:, 0] - np.sqrt(2 * exact)).max() <= flow.error.parameters


@pytest.mark.parametrize("widths", [(2, 6, 5, 1), (2, 120, 130, 1)])
@pytest.mark.parametrize("activation", ["tanh", "relu"])
def test_the_flow_is_the_limit_of_gradient_descent(activation, widths):
    start = network = ntk.Network(widths, activation, beta=0.3)
    flow = ntk.train(network, X, Y, times=[0.5], x_test=X_TEST)
    for _ in range(500):
        step = network.gradient(X, network(X)[:, 0] - Y) / (1000 * len(X))
        network = network.with_parameters(network.parameters - step)
    np.testing.assert_allclose(flow.outputs[0], network(X)[:, 0], atol=1e-3)
    np.testing.assert_allclose(flow.test_outputs[0], network(X_TEST)[:, 0], atol=1e-3)
    np.testing.assert_allclose(flow.network(0).parameters, network.parameters, atol=1e-3)
    assert flow.distances[0] == pytest.approx(np.linalg.norm(network.parameters - start.parameters), rel=3e-3)


def test_outputs_move_by_the_kernel_along_a_given_direction():
    network = ntk.Network((2, 8, 8, 1), "tanh", beta=0.3)
    flow = ntk.train(network, X, direction=lambda t, f: np.cos(t) * Y + np.sin(f), times=[0.999, 1, 1.001])
    speed = (flow.outputs[2] - flow.outputs[0]) / 0.002
    np.testing.assert_allclose(speed, -flow.kernels[1] @ flow.directions[1] / len(X), atol=1e-5)


def test_a_linear_network_follows_its_linearisation():
    network, targets = ntk.Network((2, 2), "tanh", beta=0.3), np.column_stack([Y, Y**2])
    flows = [
        train(network, X, targets, times=[0, 1, 9], x_test=X_TEST)
        for train in (ntk.train, ntk.train_linearised)
    ]
    for name in ("outputs", "test_outputs", "distances", "parameters", "kernels"):
        allowed = sum(getattr(flow.error, name) for flow in flows)
        assert np.abs(getattr(flows[0], name) - getattr(flows[1], name)).max() <= allowed < 1e-5


def test_the_linearised_flow_ends_at_the_nearest_interpolant():
    network = ntk.Network((2, 16, 1), "tanh", beta=0.3)
    flow = ntk.train_linearised(network, X, Y, times=[np.inf])
    shift = np.linalg.pinv(network.jacobian(X)) @ (Y - network(X)[:, 0])
    np.testing.assert_allclose(flow.parameters[0], network.parameters + shift, atol=1e-11)


@pytest.mark.parametrize("ridge", [0, 0.5])
def test_prediction_solves_the_linear_equation(ridge):
    k = ntk.limit(np.vstack([X, X_TEST]), **LIMIT)
    square = k.ntk[:3, :3] + ridge * np.eye(3)
    found = ntk.predict(X, Y, X_TEST, time=[2, np.inf], ridge=ridge, **LIMIT)
    for index, decay in enumerate([expm(-2 * square / 3), 0]):
        gain = k.ntk[3:, :3] @ np.linalg.solve(square, np.eye(3) - decay)
        of_prior = np.hstack([-gain, np.eye(2)])
        np.testing.assert_allclose(found.mean[index], gain @ Y, atol=1e-12)
        np.testing.assert_allclose(found.covariance[index], of_prior @ k.nngp @ of_prior.T, atol=1e-12)


def test_repeated_inputs_get_the_average_of_their_targets():
    assert ntk.predict(X[[0, 0, 1]], [1, 3, 5], X[:2], **LIMIT).mean == pytest.approx([2, 5])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y": Y[:2], "times": [1]}, "mismatched shapes"),
        ({"times": [1]}, "either the targets"),
        ({"y": Y, "times": [2, 1]}, "increasing"),
        ({"y": Y, "times": [np.inf]}, "finite"),
    ],
)
def test_bad_training_names_the_cause(arguments, message):
    with pytest.raises(InputError, match=message):
        ntk.train(ntk.Network((2, 3, 1), "tanh", beta=0.1), X, **arguments)


def test_training_leaves_no_array_to_the_collector():
    network = ntk.Network((2, 16, 1), "tanh", 0.3)
    ntk.train(network, X, Y, times=[0, 1])
    gc.collect()
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        ntk.train(network, X, Y, times=[0, 1])
        gc.collect()
        assert not [held for held in gc.get_referents(*gc.garbage) if isinstance(held, np.ndarray)]
    finally:
        gc.set_debug(0)
        gc.garbage.clear()
