"""Maurey's argument: sampling neurons from the measure."""

from __future__ import annotations

from functools import cache
from itertools import product

import numpy as np

from proofkit import (
    Evaluator,
    Floats,
    Formula,
    Measurements,
    Note,
    Run,
    Slip,
    Statement,
    fact,
    measured,
    theorem,
)

from .harmonics import COUNT, setting

SIZE, POSITIVE = "[0, oo)", "(0, oo)"

variance = fact(
    "variance",
    r"At one input, the mean of $m$ independent neurons errs by the variance of one, divided by $m$.",
    Statement(
        "Var(Sum(X[i], (i, 1, m))/m) == Var(X[1])/m", {"m": COUNT, "M": POSITIVE, "X": "iid(m, [-M, M])"}
    ),
    Statement("Var(X) <= Expect(X**2)", {"M": POSITIVE, "X": "random([-M, M])"}),
    title="The variance of a sample mean",
)

# Signed measures on unit vectors in a plane: the angles, and the mass at each. The second represents 0.
MEASURES = (((0.0, 1.0, 2.5), (1.5, -0.5, 1.0)), ((0.3, 0.3), (0.15, -0.15)))


@cache
def sampling_error(angles: tuple[float, ...], masses: tuple[float, ...], m: int) -> tuple[float, float]:
    """The squared L² error of m sampled ReLU neurons, averaged over every draw, and ‖f‖²."""
    between = np.abs(np.subtract.outer(angles, angles))
    gram = (np.sin(between) + (np.pi - between) * np.cos(between)) / (2 * np.pi)
    mu, total = np.array(masses), np.abs(masses).sum()
    error = 0.0
    for draw in product(range(len(mu)), repeat=m):
        gap = total * np.sign(mu) * np.bincount(draw, minlength=len(mu)) / m - mu
        error += np.prod(np.abs(mu[list(draw)]) / total) * (gap @ gram @ gap)
    return error, mu @ gram @ mu


@measured(
    r"For two measures of mass $\mu$ on ReLU neurons, each of squared norm $C = 1/2$, the error averaged "
    r"over "
    r"every draw of up to 5 neurons is the first formula, with $F = \|f\|^2$, and is within the second.",
    error=Formula("(mu**2*C - F)/m", {"mu": SIZE, "C": SIZE, "m": COUNT, "F": SIZE}),
    rate=Formula("mu**2*C/m", {"mu": SIZE, "C": SIZE, "m": COUNT}, role="upper"),
)
def error_over_every_draw(run: Run, error: Evaluator, rate: Evaluator) -> Measurements:
    counts = range(1, 6)
    for angles, masses in MEASURES:
        errors, squared_norms = zip(*(sampling_error(angles, masses, m) for m in counts), strict=True)
        mu = np.abs(masses).sum()
        yield Floats(f"Mass {mu:g}, the error", errors, "==", error(mu, 1 / 2, counts, squared_norms))
        yield Floats(f"Mass {mu:g}, its bound", errors, "<=", rate(mu, 1 / 2, counts))


maurey = theorem(
    "maurey",
    r"""Draw $m$ neurons from $|\mu|$, normalised, and give each the weight $\pm|\mu|/m$. The squared $L^2$
    error is on average at most $\|f\|_\sigma^2\, C/m$, where
    $C = \sup_w \|\sigma(\langle w, \cdot \rangle)\|^2$.""",
    error_over_every_draw,
    title="Maurey's rate",
    uses=[setting, variance],
    unchecked="Averaging over inputs, and passing to the infimum over measures, are not checked.",
    constrains=[],
    slips=[
        Slip("the rate 1/m²", {"rate": "mu**2*C/m**2"}),
        Slip("the norm for its square", {"rate": "mu*C/m"}),
    ],
    notes=[
        Note(
            r"""The notes say that $f$ is represented by about $\|f\|_\sigma^2$ neurons. It is only
            approximated: to within $\varepsilon$, by about $\|f\|_\sigma^2/\varepsilon^2$ of them. For
            example $f = c\,|x_1|/2$ has norm at most $c$, however small, and $f(x) = f(-x) = c/2$ at
            $x_1 = 1$. One ReLU neuron, with preactivation $u$ there, misses one of the two values by all of
            it.""",
            [
                Statement(
                    "Max(Abs(a*relu(u) - c/2), Abs(a*relu(-u) - c/2)) >= c/2",
                    {"a": "real", "u": "real", "c": POSITIVE},
                ),
                Statement(
                    "mu**2*C/m <= eps**2",
                    {"mu": SIZE, "C": SIZE, "eps": POSITIVE, "m": COUNT},
                    ["m >= mu**2*C/eps**2"],
                ),
            ],
        )
    ],
)

NODES = [variance, maurey]
