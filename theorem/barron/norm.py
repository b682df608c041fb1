"""The spectral bound on the Barron norm, and when the norm is finite."""

from __future__ import annotations

from functools import cache

import numpy as np
from scipy.special import roots_legendre

from proofkit import (
    Evaluator,
    Floats,
    Formula,
    Identity,
    Measurements,
    Note,
    Run,
    Slip,
    Statement,
    erratum,
    fact,
    learning,
    measured,
    step,
    theorem,
)

from .harmonics import COUNT, NOT_SEEN, OURS, addition
from .spectrum import coefficients, vanishing

POSITIVE = "(0, oo)"
TARGET = "1/2 + x3 - x1*x2 + x1**2*x3 + x2**4/3"
KINK = 1 / 2
BIASED = "relu(x - 1/2)"

mass = fact(
    "mass",
    r"A measure with density $a$ against the uniform law has mass $\mathbb{E}|a|$, at most the norm of $a$ "
    r"in $L^2$.",
    "Expect(Abs(a))**2 <= Expect(a**2)",
    title="Mass is below the root mean square",
    variables={"M": POSITIVE, "a": "random(real)"},
    given=["Expect(a**2) <= M"],
)


def cap_rule(pole: np.ndarray, lowest: float) -> tuple[np.ndarray, np.ndarray]:
    """Unit vectors w with ⟨w, pole⟩ ≥ lowest, and weights for the uniform law, exact up to degree 9."""
    nodes, weights = roots_legendre(5)
    heights = np.repeat(lowest + (1 - lowest) * (nodes + 1) / 2, 10)
    angles = np.tile(np.arange(10) * np.pi / 5, 5)
    ring = np.sqrt(1 - heights**2) * [np.cos(angles), np.sin(angles)]
    return np.outer(heights, pole) + ring.T @ np.linalg.svd([pole])[2][1:], np.repeat(weights, 10) * (
        1 - lowest
    ) / 40


@cache
def built() -> learning.BarronBound:
    return learning.barron_bound(TARGET, BIASED, dimension=3)


def network_outputs(rng: np.random.Generator) -> tuple[np.ndarray, list[float]]:
    """Random inputs, and at each the integral of a(w) σ(⟨w, x⟩) over the cap where the neuron is active."""
    poles = rng.standard_normal((6, 3))
    inputs = np.sqrt(3) * poles / np.linalg.norm(poles, axis=1)[:, None]
    rules = [cap_rule(x / np.sqrt(3), KINK / np.sqrt(3)) for x in inputs]
    return inputs, [
        weights @ (built().density(w) * (w @ x - KINK)) for x, (w, weights) in zip(inputs, rules, strict=True)
    ]


@measured(
    r"In dimension 3, with $\sigma(u) = \mathrm{relu}(u - 1/2)$, the measure built for this $f$ gives $f$ "
    r"back.",
    target=Formula(TARGET, dict.fromkeys(("x1", "x2", "x3"), "real")),
)
def measure_recovers_function(run: Run, target: Evaluator) -> Measurements:
    inputs, outputs = run.shared(network_outputs)
    rounding = 50 * np.finfo(float).eps * built().bound
    yield Floats("At six random inputs", outputs, "==", target(*inputs.T), rounding)


measure = step(
    "measure",
    r"""By the addition formula, averaging $\sigma(\langle w, x \rangle)$ against a harmonic of degree $\ell$
    in $w$ gives the same harmonic in $x$, times $\sigma_\ell/\sqrt{D(\ell)}$. So the density
    $a(w) = \sum_\ell \sqrt{D(\ell)}\,P_\ell f(\sqrt{d}\,w)/\sigma_\ell$ represents $f$, where $P_\ell$ now
    projects on degree $\ell$.""",
    measure_recovers_function,
    title="Building the measure",
    uses=[addition, coefficients],
    constrains=[],
)


@measured(
    r"For that $f$, quadrature of $a^2$ over the sphere gives this sum, where $N_\ell = \|P_\ell f\|^2$.",
    squared=Formula(
        "Sum(D[l]*N[l]/sigma[l]**2, (l, 0, k))",
        {"k": COUNT, "D": "seq(0, k, [1, oo))", "N": "seq(0, k, [0, oo))", "sigma": "seq(0, k, real)"},
    ),
)
def density_has_spectral_norm(run: Run, squared: Evaluator) -> Measurements:
    w, weights = cap_rule(np.array([0.0, 0.0, 1.0]), -1)
    sigma = learning.gegenbauer_coefficients(BIASED, dimension=3, degree=4).values
    counts = [learning.harmonic_dimension(3, degree) for degree in range(5)]
    expected = squared(4, counts, built().energies, sigma)
    yield Floats("The mean of a²", weights @ built().density(w) ** 2, "==", expected)


@measured(
    r"For $f = \mathrm{relu}(x_1)$ in dimension 3, the sum cut off at degree $2k$ is this.",
    partial=Formula("2*k**2 + 3*k + 4", {"k": COUNT}),
)
def one_neuron_has_no_bound(run: Run, partial: Evaluator) -> Measurements:
    sums = [
        learning.barron_bound("relu(x1)", "relu", dimension=3, degree=2 * k).bound ** 2 for k in (1, 2, 4, 8)
    ]
    yield Floats("At degrees 2, 4, 8 and 16", sums, "==", partial([1, 2, 4, 8]))


bound = theorem(
    "bound",
    r"""$$\|f\|_\sigma^2 \le \sum_\ell \frac{D(\ell)}{\sigma_\ell^2} \|P_\ell f\|^2,$$ since the right side is
    the mean of $a^2$.""",
    density_has_spectral_norm,
    title="The spectral bound",
    uses=[measure, mass],
    unchecked="The measure is built for one polynomial in dimension 3; convergence of infinite sums is not "
    "checked.",
    constrains=[],
    slips=[Slip("D(ℓ) forgotten", {"squared": "Sum(N[l]/sigma[l]**2, (l, 0, k))"})],
    notes=[
        Note(
            r"""The notes announce a characterisation of the norm. The sum is only an upper bound, and can be
            infinitely far off: one neuron has norm at most 1, yet each of its degrees adds $D(\ell)$ to the
            sum.""",
            [one_neuron_has_no_bound],
        )
    ],
)


@cache
def cut_off(degree: int) -> learning.BarronBound:
    return learning.barron_bound("Abs(x1)", BIASED, dimension=3, degree=degree)


@measured(
    r"Cut off at degrees 0, 2, 6 and 12, $|x_1|$ has a finite bound, and what is left out falls. At degree "
    r"0 it is this.",
    first="1/4",
)
def truncations_have_finite_bounds(run: Run, first: Evaluator) -> Measurements:
    cuts = [cut_off(degree) for degree in (0, 2, 6, 12)]
    left_out = [cut.left_out for cut in cuts]
    yield Floats("The reciprocals of the bounds", [1 / cut.bound for cut in cuts], ">", 0)
    yield Floats("Left out at degree 0", left_out[0], "==", first())
    yield Floats("Left out at each next degree", left_out[1:], "<", left_out[:-1])


dense = step(
    "dense",
    r"""If no $\sigma_\ell$ vanishes, the sum is finite for every polynomial. So the norm is finite on a dense
    subset of $L^2$.""",
    truncations_have_finite_bounds,
    title="Finite on a dense set",
    uses=[bound, vanishing],
    unchecked="That polynomials are dense is the Stone-Weierstrass theorem, and is not checked.",
    constrains=[],
)


@measured(r"For $\sigma(u) = u$, only $\sigma_1$ is not 0, and the bound for $x_1 x_2$ is infinite.")
def identity_has_one_coefficient(run: Run) -> Measurements:
    for d in (2, 3, 10):
        sigma = learning.gegenbauer_coefficients("identity", dimension=d, degree=6).exact
        yield Identity(f"d = {d}", list(sigma or ()), [0, 1, 0, 0, 0, 0, 0])
    yield Floats("Its reciprocal", 1 / learning.barron_bound("x1*x2", "identity", dimension=3).bound, "==", 0)


linear = step(
    "linear",
    r"""With $\sigma(u) = u$, a combination of neurons is one linear function. So every function that is not
    linear has infinite norm.""",
    Statement(
        "a*dot(w, x) + b*dot(u, x) == dot(a*w + b*u, x)",
        {"d": COUNT, "a": "real", "b": "real", **dict.fromkeys("wux", "vector(d)")},
    ),
    identity_has_one_coefficient,
    title="The linear activation",
    unchecked="The claim combines two neurons. The infinite norm is only computed for one function.",
    uses=[coefficients],
    constrains=[],
)


@measured(
    r"The ReLU norm of the constant 1 is $1/\sigma_0$: these values in dimensions 2 and 3.",
    circle="pi/sqrt(2)",
    sphere="4/sqrt(3)",
)
def norm_of_constant(run: Run, circle: Evaluator, sphere: Evaluator) -> Measurements:
    for d, value in ((2, circle), (3, sphere)):
        (mean,) = learning.gegenbauer_coefficients("relu", dimension=d, degree=0).exact or ()
        yield Identity(f"d = {d}", 1 / mean, value.symbolic())


FRAME = {"d": COUNT, "k": COUNT, "U": "matrix(d, k)"}

projection = erratum(
    "projection",
    r"""The notes are reported to say that $\|\varphi(U^\top \cdot)\|_\sigma = \|\varphi\|_\sigma$ for $U$
    with $k$ orthonormal columns. On spheres of radius $\sqrt{d}$ and $\sqrt{k}$ this fails. The ReLU norm of
    the constant 1 is $1/\sigma_0$, by averaging over inputs and by the uniform measure, and the two sides
    here are its values for $d = 1$ and $d = 3$. It is true when both functions live on balls of one radius: a
    neuron $u$ of $\varphi$ lifts to $Uu$, and a neuron $w$ restricts to $U^\top w$, and neither becomes
    longer.""",
    Statement("dot(U @ u, x) == dot(u, U.T @ x)", {**FRAME, "u": "vector(k)", "x": "vector(d)"}),
    Statement("norm(U @ u) <= norm(u)", {**FRAME, "u": "vector(k)"}, ["opnorm(U) <= 1"]),
    Statement("norm(U.T @ w) <= norm(w)", {**FRAME, "w": "vector(d)"}, ["opnorm(U) <= 1"]),
    printed=Statement("2/(relu(1) + relu(-1)) == 2/Integral(sqrt(3)*v, (v, 0, 1))", about=NOT_SEEN),
    title="Projection changes the sphere",
    uses=[coefficients],
    unchecked="Carrying a whole measure along these two maps is not checked.",
    constrains=[],
    provenance=OURS,
    notes=[Note("The norm of the constant depends on the dimension.", [norm_of_constant])],
)

NODES = [mass, measure, bound, dense, linear, projection]
