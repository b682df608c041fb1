"""Draws of a network's kernel at initialisation, with its exact law and no weight matrices.

Let the N inputs of a layer be the columns of Z = QR. The forward pass sees W only through G = WQ, which is
standard normal and has at most N columns. The backward pass needs Wᵀδ = Q Gᵀδ + (I − QQᵀ) W′ᵀδ with W′
independent of all else, and W′ᵀδ has independent rows of covariance δᵀδ. So a layer costs O(nN²).
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from proofkit.language.errors import InputError
from proofkit.ntk import inputs
from proofkit.ntk.activation import Activation
from proofkit.ntk.activation import activation as read_activation
from proofkit.ntk.inputs import Array, Number
from proofkit.ntk.memory import require_memory

BATCH_FLOATS = 2**18


@dataclass(frozen=True, eq=False)
class Draws:
    """Independent networks at initialisation; the first axis counts them."""

    ntk: Array
    """K₀, of shape (draws, N, N)."""
    covariances: Array
    """The covariance of each of U¹ to U^L given the layer before it, of shape (draws, L, N, N)."""
    outputs: Array
    """f₀, of shape (draws, N)."""


def draw_initial(
    x: ArrayLike,
    *,
    widths: Sequence[int],
    activation: str | Activation,
    beta: Number,
    weight_scale: Number = 1,
    draws: int = 1,
    seed: int | np.random.Generator | None = 0,
) -> Draws:
    """Draw K₀, f₀ and each layer's covariance, jointly distributed as those of `Network(widths, …)`.

    >>> draw_initial([[1, 0], [0, 1]], widths=(2, 10**4, 1), activation="relu", beta=0.1, draws=5).ntk.shape
    (5, 2, 2)
    """
    widths = inputs.layer_widths(widths)
    if widths[-1] != 1:
        raise InputError(f"the last width must be 1, not {widths[-1]}")
    x = inputs.points(x, columns=widths[0])
    draws, count = inputs.whole(draws, "draws"), len(x)
    held = count * (3 * sum(widths) + 4 * max(widths))
    require_memory(held + draws * len(widths) * count**2, f"{draws:,} draws on {count:,} inputs")
    settings = (
        read_activation(activation),
        inputs.nonnegative(beta, "beta"),
        inputs.nonnegative(weight_scale, "weight_scale"),
        np.random.default_rng(seed),
    )
    result = Draws(
        np.zeros((draws, count, count)),
        np.empty((draws, len(widths) - 1, count, count)),
        np.empty((draws, count)),
    )
    size = max(1, BATCH_FLOATS // (count * max(widths)))
    for start in range(0, draws, size):
        part = slice(start, start + size)
        _fill(Draws(result.ntk[part], result.covariances[part], result.outputs[part]), x, widths, *settings)
    return result


def _fill(
    batch: Draws,
    x: Array,
    widths: tuple[int, ...],
    activation: Activation,
    beta: float,
    weight_scale: float,
    random: np.random.Generator,
) -> None:
    """Arrays here have the shape (draw, input, neuron)."""
    size = len(batch.ntk)
    scales = [weight_scale / math.sqrt(width) for width in widths[:-1]]
    z, slope, kept = x[None], x[None], []
    for layer, scale in enumerate(scales):
        basis, factor = np.linalg.qr(z.mT)
        batch.covariances[:, layer] = scale**2 * (factor.mT @ factor) + beta**2
        seen = random.standard_normal((size, factor.shape[1], widths[layer + 1]))
        u = (scale * factor.mT) @ seen
        u += beta * random.standard_normal((size, 1, widths[layer + 1]))
        kept.append((basis, seen, slope))
        if layer + 1 < len(scales):
            z, slope = activation(u), activation.slope(u)
    batch.outputs[:] = u[:, :, 0]

    delta = np.ones_like(u)
    for layer in reversed(range(len(scales))):
        batch.ntk[:] += batch.covariances[:, layer] * (delta @ delta.mT)
        basis, seen, slope = kept.pop()
        if layer > 0:
            root = np.asarray(np.linalg.qr(delta.mT, mode="r"))
            fresh = root.mT @ random.standard_normal((size, root.shape[1], widths[layer]))
            fresh += (delta @ seen.mT - fresh @ basis) @ basis.mT
            delta = scales[layer] * slope * fresh
