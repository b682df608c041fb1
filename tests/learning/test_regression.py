import math

import numpy as np
import pytest
from scipy import integrate, stats

from proofkit import learning
from proofkit.language import InputError

B = [1.0, -2.0, 0.5, 0.5, 1.0]


def law(samples, features, noise=0.25):
    return learning.risk_law(B, noise_variance=noise, samples=samples, features=features)


@pytest.mark.parametrize(("samples", "features"), [(8, 2), (4, 3), (4, 4), (4, 5), (1, 2), (3, 12)])
def test_fits_and_draws_follow_the_law(samples, features):
    fits = learning.simulate_risk(B, noise_variance=0.25, samples=samples, features=features, draws=1000)
    for risks in (fits, law(samples, features).sample(1000)):
        assert stats.kstest(risks, law(samples, features).cdf).pvalue > 1e-6


@pytest.mark.parametrize(("samples", "features"), [(12, 3), (3, 12), (50, 200)])
def test_moments_are_those_of_the_distribution_function(samples, features):
    found = law(samples, features)
    grid = np.append(0, found.mean * np.geomspace(1e-2, 1e3, 2001))
    above = 1 - found.cdf(grid)
    assert integrate.simpson(above, x=grid) == pytest.approx(found.mean, rel=1e-3)
    assert integrate.simpson(2 * grid * above, x=grid) == pytest.approx(
        found.variance + found.mean**2, rel=1e-3
    )


def test_moments_are_infinite_near_the_threshold():
    assert [p for p in range(20) if math.isinf(law(10, p).mean)] == [9, 10, 11]
    assert [p for p in range(20) if math.isinf(law(10, p).variance)] == list(range(7, 14))


def test_without_noise_there_is_no_peak():
    assert law(5, 5, noise=0).mean == 0
    assert law(5, 6, noise=0).mean == pytest.approx(6.5 / 6)
    assert law(5, 6, noise=0).cdf([0, 6.5 / 2, 7]) == pytest.approx([0, stats.beta.cdf(0.5, 0.5, 2.5), 1])
    assert law(1, 0).mean == 6.75
    assert law(1, 0).cdf([6, 7]).tolist() == [0, 1]


def test_the_curve():
    curve = learning.risk_curve(B, noise_variance=0.25, samples=3)
    assert curve == pytest.approx([6.75, 5.75 * 2, math.inf, math.inf, math.inf, 6.5 * 2 / 5 + 0.25 * 4])


def test_a_small_tail_survives_beside_a_large_coefficient():
    assert learning.risk_curve([1e10, 1e-3], noise_variance=0, samples=4)[1] == pytest.approx(1.5e-6)


@pytest.mark.parametrize(
    "change",
    [
        {"coefficients": [[1.0]]},
        {"coefficients": [math.nan]},
        {"coefficients": "b"},
        {"noise_variance": -1},
        {"samples": 0},
        {"features": 1.5},
    ],
)
def test_bad_input(change):
    with pytest.raises(InputError, match=next(iter(change))):
        learning.risk_law(**{"coefficients": B, "noise_variance": 1, "samples": 3, "features": 2, **change})
