import math

import numpy as np
import pytest

from proofkit import learning, ntk
from proofkit.language import InputError

X = math.sqrt(3) * np.eye(3)


def condition(widths, activation="tanh", offset=0.5, x=X):
    network = ntk.Network(widths, activation, beta=0.1, seed=1)
    return learning.lazy_condition(network, x, network(x) + offset)


def test_the_condition_comes_to_hold_with_width():
    assert [condition((3, width, 1)).status for width in (4, 8192)] == ["not met", "met"]


def test_a_met_condition_keeps_the_flow_in_its_ball():
    network = ntk.Network((3, 512, 1), "gelu", beta=0.1, seed=2)
    y = network(X)[:, 0] + 0.1
    found = learning.lazy_condition(network, X, y)
    assert found.status == "met"
    assert found.smin == pytest.approx(np.linalg.svd(network.jacobian(X), compute_uv=False)[-1])
    assert found.radius / 4 < ntk.train(network, X, y, times=[100]).distances[0] <= found.radius


def test_sampling_alone_never_says_met():
    found = condition((3, 64, 64, 1), offset=1e-3)
    assert found.lipschitz[0] < found.allowed
    assert (found.status, found.lipschitz[1]) == ("unknown", math.inf)


def test_a_jumping_slope_has_no_upper_bound():
    found = condition((3, 8192, 1), "relu")
    assert (found.status, found.lipschitz[1]) == ("not met", math.inf)


def test_degenerate_cases():
    assert condition((3, 1)).status == "met"
    assert condition((3, 8, 1), "relu", offset=0).status == "met"
    assert condition((3, 64, 1), x=X[[0, 1, 0]]).status == "not met"
    assert condition((1, 1), x=[[1], [2], [3]]).status == "not met"
    assert condition((3, 64, 1), x=[[1, 0, 0], [1, 1e-12, 0]]).status == "unknown"


@pytest.mark.parametrize("activation", ["tanh", "gelu", "elu", "softplus", "sin", "identity", "sin(5*x)"])
@pytest.mark.parametrize("seed", range(4))
def test_the_upper_bound_is_above_every_quotient_found(activation, seed):
    rng = np.random.default_rng(seed)
    d, width, outputs, count = rng.integers(1, 4, 4).tolist()
    network = ntk.Network((d, width, outputs), activation, rng.random(), rng, weight_scale=2 * rng.random())
    x, radius = 2 * rng.standard_normal((count, d)), 10 ** rng.uniform(-2, 1)
    assert (
        0
        <= learning.lipschitz_below(network, x, radius)
        <= learning.lipschitz_above(network, x, radius)
        < math.inf
    )


def test_both_bounds_are_tight_for_a_bilinear_network():
    network = ntk.Network((3, 16, 1), "identity", beta=0, seed=0)
    assert learning.lipschitz_above(network, X, 1) == pytest.approx(1 / 4)
    assert learning.lipschitz_below(network, X, 1) == pytest.approx(1 / 4, rel=0.05)


def test_the_answer_is_not_a_boolean():
    with pytest.raises(TypeError, match="unknown"):
        bool(condition((3, 1)))


def test_mismatched_targets():
    with pytest.raises(InputError, match="mismatched"):
        learning.lazy_condition(ntk.Network((3, 4, 2), "tanh", 0.1), X, [1, 2, 3])
