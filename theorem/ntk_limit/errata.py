"""Faults of the printed text. The theorem stands."""

from fractions import Fraction

import numpy as np

from proofkit import Evaluator, Mean, Measurements, Note, Proportion, Run, Statement, erratum, measured, ntk

from .notation import COUNT, DERIVED_HERE, NONNEGATIVE, POSITIVE

HALF_THE_MASS = "Expect(step(u)**2, (u, Normal(0, q))) == 1/2"

ZERO_VARIANCE = erratum(
    "F4-erratum",
    r"""As printed, F4 claims continuity for every bounded Borel feature, at every singular limit. But
    $\mathbb{E}\, \mathrm{step}(U)^2$ is $1/2$ at each positive variance, so continuity would make it $1/2$ at
    variance 0, where it is 0. The limiting variances must be positive. Since $\beta > 0$ makes them so, step
    2.1 uses the fact soundly.""",
    Statement(HALF_THE_MASS, {"q": POSITIVE}),
    printed=Statement(
        HALF_THE_MASS, {"q": NONNEGATIVE}, about="What the printed F4 implies for this feature."
    ),
    title="F4 fails at variance 0",
    provenance=DERIVED_HERE,
)


@measured(
    r"""With one neuron, $x = 1$ and $\beta = 1$, the sample variance $U^2$ is below $\beta^2$ with this
    probability.""",
    chance="erf(1/2)",
)
def below_the_floor(run: Run, chance: Evaluator) -> Measurements:
    u = ntk.Network((1, 100_000, 1), "identity", 1, seed=run.rng).preactivations([[1]])[0]
    yield Proportion("P(U² < 1)", (u**2 < 1).sum(), u.size, "==", chance())


WHICH_COVARIANCE = Note(
    r"""A point of wording. The step calls $C_n$ a conditional empirical covariance. Its next clause gives the
    sound reading: the covariance given the layer $z$ before, whose diagonal $z \cdot z/n + \beta^2$ is at
    least $\beta^2$. The sample covariance over the neurons, which the name suggests, has no such floor.""",
    [
        Statement("dot(z, z)/n + beta**2 >= beta**2", {"n": COUNT, "z": "vector(n)", "beta": POSITIVE}),
        below_the_floor,
    ],
)


@measured(r"In networks with $n_1 = 256$, the variance of $K_0$ is still far from 0.")
def random_inner_limit(run: Run) -> Measurements:
    kernels = ntk.draw_initial(
        [[1, 0]], widths=(2, 256, 2, 1), activation="identity", beta=Fraction(1, 2), draws=6000, seed=run.rng
    ).ntk.ravel()
    yield Mean("Var K₀", np.subtract(*kernels.reshape(2, -1)) ** 2 / 2, ">", 1)


WHAT_F3_STATES = Note(
    r"""This step cites F3 for a conditional form of Chebyshev's bound, or for $\mathbb{E} W^4 = 3$. The
    printed F3 states neither: it gives the weak law, and says that the moment is finite. Both are certified
    here: the moment in F3, and the conditional bound by freezing the earlier layers, in 2.1j and 3.1k."""
)

NOTES = {
    "2.1": [WHAT_F3_STATES, WHICH_COVARIANCE],
    "3.1": [
        WHAT_F3_STATES,
        Note(
            """Putting the limit of the previous block in its place needs Slutsky's lemma. The independence of
            the weights is F1, and the base case is step 1.1. None of the three is cited. Here they come
            through 3.1b, 3.1k and 2.2."""
        ),
    ],
    "4.1": [
        Note(
            r"""Recovering $f_t$ from $\dot f_t$ needs $f_t$ to be absolutely continuous, for which nothing is
            cited. Here it is the fundamental theorem for a derivative that exists everywhere and is
            integrable."""
        ),
        Note("F6 carries the whole training result. This step adds only inequalities to it."),
    ],
    "theorem": [
        Note(
            r"""The iterated limit is not spelled out, and the inner limits are random. Take the identity for
            $\sigma$, $L = 3$, $n_2 = 2$, $\beta = 1/2$ and $\Sigma^1 = 3/4$. As $n_1 \to \infty$, $K_0 - 1/4$
            tends in law to a sum of two independent copies of $u^2/2 + 7w^2/8$, with $u$ and $w$ standard
            normal, so $\operatorname{Var} K_0 \to 65/16$. Read the claim as an iterated $\limsup$ of
            $P(\|K_0 - K_\infty\| > \varepsilon)$.""",
            [
                "2*Expect((u**2/2 + 7*w**2/8 - 11/8)**2, ((u, w), Normal2(1, 1, 0))) == 65/16",
                random_inner_limit,
            ],
        ),
        Note(
            r"""Four letters have two meanings each: $s$ is the derivative of $\sigma$ and a time; $d$ the
            direction and a neuron; $L$ the depth and, with a subscript, the Lipschitz constant; $E$ the
            expectation and a null set."""
        ),
    ],
}
