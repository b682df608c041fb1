"""The coefficients of an activation, and which of them vanish."""

from __future__ import annotations

import numpy as np
from flint import arb

from proofkit import (
    Balls,
    Evaluator,
    Floats,
    Formula,
    Identity,
    Measurements,
    Note,
    Plot,
    Run,
    Series,
    Slip,
    Statement,
    erratum,
    learning,
    measured,
    step,
)

from .harmonics import COUNT, NOT_SEEN, OURS, Q, hermite, orthonormal


@measured(
    r"For $\sigma = \sin$ in dimension 5, the series to degree 32 gives back the activation.",
    activation=Formula("sin(sqrt(d)*v)", {"d": COUNT, "v": "[-1, 1]"}),
)
def series_recovers_activation(run: Run, activation: Evaluator) -> Measurements:
    sigma = learning.gegenbauer_coefficients("sin", dimension=5, degree=32, digits=40).balls
    points = [arb(k) / 4 for k in (-4, -1, 2, 3)]
    series = [sum(c * Q(5, degree)(v) for degree, c in enumerate(sigma)) for v in points]
    # The terms past degree 32 are below 10⁻²⁷, so the sum is compared as a rounded number.
    yield Balls(
        "At four points", [float(total) for total in series], "==", activation.ball(5, points), digits=15
    )


@measured(
    r"For ReLU in dimension 3, closed forms and rigorous integration both give this $\sigma_{2k}$, up to "
    r"degree 12.",
    even=Formula("(-1)**(k + 1)*sqrt(3*(4*k + 1))*binomial(2*k - 2, k - 1)/(2*4**k*k*(k + 1))", {"k": COUNT}),
)
def relu_coefficients(run: Run, even: Evaluator) -> Measurements:
    relu = learning.gegenbauer_coefficients("relu", dimension=3, degree=12)
    yield Balls("By integration", relu.balls[2::2], "==", even.ball(range(1, 7)), digits=25)
    yield Identity("In closed form", list(relu.exact or ())[2::2], even.symbolic(range(1, 7)))
    spectra = {
        name: np.abs(learning.gegenbauer_coefficients(name, dimension=3, degree=12).values)
        for name in ("relu", "relu(x - 1/2)", "tanh")
    }
    yield Plot(
        "The coefficient spectrum",
        "degree ℓ",
        r"$|\sigma_\ell|$",
        [
            Series(name, np.flatnonzero(size).tolist(), size[size > 0].tolist(), "points")
            for name, size in spectra.items()
        ],
        log_y=True,
        caption="In dimension 3. A missing point is a coefficient that vanishes: ReLU's odd ones from "
        "degree 3, "
        "and tanh's even ones. With the bias, none is missing.",
    )


coefficients = step(
    "coefficients",
    r"""On the sphere, $\sigma(\sqrt{d}\,v) = \sum_\ell \sigma_\ell Q_\ell(v)$ with
    $\sigma_\ell = \mathbb{E}\,\sigma(\sqrt{d}\,v) Q_\ell(v)$. In dimension 3, $v$ is uniform on $[-1, 1]$ and
    $Q_\ell = \sqrt{2\ell + 1}\,P_\ell$ with Legendre's $P_\ell$. These are $\sigma_0$, $\sigma_1$ and
    $\sigma_2$ for ReLU.""",
    "Integral(sqrt(3)*v, (v, 0, 1))/2 == sqrt(3)/4",
    "Integral(sqrt(3)*v*sqrt(3)*v, (v, 0, 1))/2 == 1/2",
    "Integral(sqrt(3)*v*sqrt(5)*P2(v), (v, 0, 1))/2 == sqrt(15)/16",
    relu_coefficients,
    series_recovers_activation,
    title="The coefficients of an activation",
    unchecked="The claims give three coefficients. The expansion is only computed for two activations.",
    uses=[orthonormal],
    constrains=[],
    slips=[Slip("the unit sphere", {"activation": "sin(v)"})],
)


@measured(
    r"The distance from the first five Gegenbauer coefficients to the Hermite ones falls as this power of "
    r"$d$.",
    exponent="-1",
)
def coefficients_converge(run: Run, exponent: Evaluator) -> Measurements:
    for name in ("relu", "tanh"):
        limit = learning.hermite_coefficients(name, degree=4).values
        gaps = [
            np.linalg.norm(learning.gegenbauer_coefficients(name, dimension=d, degree=4).values - limit)
            for d in (10**3, 10**4, 10**5)
        ]
        rough, fine = np.diff(np.log10(gaps))
        yield Floats(f"{name}, from d = 10⁴ to 10⁵", fine, "==", exponent(), error=abs(fine - rough))


large_dimension = step(
    "large-dimension",
    r"""As $d \to \infty$, $\sigma_\ell$ tends to the Hermite coefficient
    $\mathbb{E}\,\sigma(Z) \mathrm{He}_\ell(Z)/\sqrt{\ell!}$.""",
    coefficients_converge,
    title="Their Hermite limit",
    uses=[coefficients, hermite],
    unchecked="The limit is measured for two activations and five degrees.",
    constrains=[],
    slips=[Slip("the rate 1/√d", {"exponent": "-1/2"})],
)


@measured("With the bias 1/2, no coefficient of ReLU up to degree 12 vanishes, in dimensions 2, 3 and 10.")
def bias_fills_spectrum(run: Run) -> Measurements:
    for d in (2, 3, 10):
        yield Balls(
            f"d = {d}",
            learning.gegenbauer_coefficients("relu(x - 1/2)", dimension=d, degree=12).balls,
            "!=",
            0,
        )


vanishing = erratum(
    "vanishing-coefficients",
    r"""The notes are reported to say that an activation that is not a polynomial has all $\sigma_\ell \ne 0$.
    For ReLU in dimension 3, $\sigma_3$ is a multiple of the integral below, which is 0.
    What is true for $d \ge 2$ is
    that infinitely many are non-zero, unless $\sigma$ is a polynomial on $[-\sqrt{d}, \sqrt{d}]$. A bias
    repairs ReLU: with the kink at $v = t$, each coefficient vanishes at only finitely many $t$ in
    $(-1, 1)$.""",
    Statement("Integral((v - t)*P3(v), (v, t, 1)) == t*(1 - t**2)**2/8", {"t": "(-1, 1)"}),
    printed=Statement("Integral(v*P3(v), (v, 0, 1)) != 0", about=NOT_SEEN),
    title="Coefficients can vanish",
    uses=[coefficients],
    unchecked="The repair is certified for degree 3 in dimension 3; the general statements are not checked.",
    constrains=[],
    provenance=OURS,
    notes=[Note("One bias serves for many degrees at once.", [bias_fills_spectrum])],
)

NODES = [coefficients, large_dimension, vanishing]
