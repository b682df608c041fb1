"""The risk of minimum-norm least squares with standard normal features: the double-descent curve."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from proofkit.language import InputError
from proofkit.learning.arguments import whole

Array = NDArray[np.float64]


@dataclass(frozen=True)
class RiskLaw:
    """The law of the test risk when `features` features are fitted to `samples` samples.

    `fitted` is the squared norm of the coefficients of those features. `floor` is the variance of the
    noise plus the squared norm of the coefficients left out.
    """

    samples: int
    features: int
    fitted: float
    floor: float

    @property
    def _freedom(self) -> tuple[int, int]:
        """The noise adds `floor` times a ratio of two chi-squares with these degrees of freedom."""
        return min(self.samples, self.features), abs(self.samples - self.features) + 1

    @property
    def _missed_shape(self) -> tuple[float, float] | None:
        """The Beta parameters of the share of `fitted` outside the span of the samples, if there is any."""
        excess = self.features - self.samples
        return (excess / 2, self.samples / 2) if excess > 0 and self.fitted > 0 else None

    @property
    def _is_noisy(self) -> bool:
        return self.floor > 0 and self.features > 0

    @property
    def mean(self) -> float:
        top, bottom = self._freedom
        ratio = 0.0 if not self._is_noisy else top / (bottom - 2) if bottom > 2 else math.inf
        missed = max(0.0, 1 - self.samples / self.features) if self.features else 0.0
        return self.floor * (1 + ratio) + self.fitted * missed

    @property
    def variance(self) -> float:
        top, bottom = self._freedom
        total = 0.0
        if self._is_noisy:
            if bottom <= 4:
                return math.inf
            total += self.floor**2 * 2 * top * (top + bottom - 2) / ((bottom - 2) ** 2 * (bottom - 4))
        if shape := self._missed_shape:
            a, b = shape
            total += self.fitted**2 * a * b / ((a + b) ** 2 * (a + b + 1))
        return total

    def sample(self, draws: int, seed: int | np.random.Generator = 0) -> Array:
        """Independent draws from the law. Nothing is fitted."""
        rng = np.random.default_rng(seed)
        risks = np.full(whole("draws", draws, 1), self.floor)
        if self._is_noisy:
            top, bottom = self._freedom
            risks += self.floor * rng.chisquare(top, draws) / rng.chisquare(bottom, draws)
        if shape := self._missed_shape:
            risks += self.fitted * rng.beta(*shape, draws)
        return risks

    def cdf(self, risk: ArrayLike) -> Array:
        """The probability that the risk is at most `risk`."""
        from scipy.integrate import quad_vec
        from scipy.special import betainc, betaincinv

        level = np.asarray(risk, dtype=float)
        if np.isnan(level).any():
            raise InputError("risk must not be NaN")
        excess = np.clip(level - self.floor, 0, np.finfo(float).max)
        top, bottom = self._freedom

        def noise_below(amount: Array) -> Array:
            amount = np.maximum(amount, 0)
            return betainc(top / 2, bottom / 2, amount / (amount + self.floor))

        shape = self._missed_shape
        if shape is None:
            return noise_below(excess) if self._is_noisy else np.asarray(level >= self.floor, dtype=float)
        reach = betainc(*shape, np.minimum(excess, self.fitted) / self.fitted)
        if not self._is_noisy or not level.size:
            return reach

        # Integrating over the Beta factor's quantiles leaves no narrow peak to miss, however large n is.
        # The substitution flattens the root singularities at both ends.
        def integrand(t: float) -> Array:
            quantile = t**3 * (10 - 15 * t + 6 * t**2)
            missed = self.fitted * betaincinv(*shape, np.minimum(quantile * reach, 1))
            return 30 * (t * (1 - t)) ** 2 * noise_below(excess - missed)

        return np.minimum(reach * quad_vec(integrand, 0, 1, epsabs=1e-10, epsrel=0, norm="max")[0], 1)


def _model(coefficients: ArrayLike, noise_variance: float) -> tuple[Array, Array, Array]:
    """The coefficients, and `fitted` and `floor` for every number of features from 0."""
    try:
        b = np.asarray(coefficients, dtype=float)
        noise = float(noise_variance)
    except (TypeError, ValueError) as error:
        raise InputError(f"coefficients and noise_variance must be numbers: {error}") from None
    if b.ndim != 1 or not np.isfinite(b).all():
        raise InputError("coefficients must be a flat list of finite numbers")
    if not 0 <= noise < math.inf:
        raise InputError(f"noise_variance must be finite and at least 0, not {noise_variance!r}")
    # The tail is summed from the far end: subtracting from the total would lose a small one.
    left_out = np.append(np.cumsum(b[::-1] ** 2)[::-1], 0.0)
    return b, np.append(0.0, np.cumsum(b**2)), noise + left_out


def risk_law(coefficients: ArrayLike, *, noise_variance: float, samples: int, features: int) -> RiskLaw:
    """The exact law of the test risk of minimum-norm least squares on the first `features` features.

    Features are independent standard normals, and y = coefficients · x + Gaussian noise. Features
    past the end of `coefficients` have coefficient 0.
    """
    b, fitted, floor = _model(coefficients, noise_variance)
    features = whole("features", features, 0)
    last = min(features, len(b))
    return RiskLaw(whole("samples", samples, 1), features, float(fitted[last]), float(floor[last]))


def risk_curve(coefficients: ArrayLike, *, noise_variance: float, samples: int) -> Array:
    """Entry p is the mean test risk with the first p features; `inf` within 1 of p = samples."""
    _, fitted, floor = _model(coefficients, noise_variance)
    samples = whole("samples", samples, 1)
    parts = zip(fitted.tolist(), floor.tolist(), strict=True)
    return np.array([RiskLaw(samples, p, *part).mean for p, part in enumerate(parts)])


def simulate_risk(
    coefficients: ArrayLike,
    *,
    noise_variance: float,
    samples: int,
    features: int,
    draws: int,
    seed: int | np.random.Generator = 0,
) -> Array:
    """The test risks of `draws` fits to fresh data. It makes no use of the law."""
    b, _, _ = _model(coefficients, noise_variance)
    samples, features = whole("samples", samples, 1), whole("features", features, 0)
    b = np.pad(b, (0, max(0, features - len(b))))
    rng = np.random.default_rng(seed)
    risks = np.empty(whole("draws", draws, 1))
    batch = max(1, 2**20 // (samples * max(1, len(b))))
    for start in range(0, draws, batch):
        x = rng.standard_normal((min(batch, draws - start), samples, len(b)))
        y = x @ b + math.sqrt(noise_variance) * rng.standard_normal(x.shape[:2])
        error = _least_squares(x[..., :features], y) - b[:features]
        risks[start : start + batch] = (error**2).sum(axis=1)
    return risks + float(noise_variance) + b[features:] @ b[features:]


def _least_squares(x: Array, y: Array) -> Array:
    """Minimum-norm solutions for a stack of designs of full rank."""
    if x.shape[1] >= x.shape[2]:
        q, r = np.linalg.qr(x)
        return np.linalg.solve(r, q.mT @ y[..., None])[..., 0]
    q, r = np.linalg.qr(x.mT)
    return (q @ np.linalg.solve(r.mT, y[..., None]))[..., 0]
