"""Finite fully connected networks in the NTK parametrisation."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from proofkit.language.errors import InputError
from proofkit.ntk import inputs
from proofkit.ntk.activation import Activation
from proofkit.ntk.activation import activation as read_activation
from proofkit.ntk.inputs import Array, Number
from proofkit.ntk.memory import require_memory

Factors = list[tuple[Array, Array]]
"""For each layer, rows z and δ: its weights get Σ δ zᵀ · weight_scale/√n, and its biases β Σ δ."""


class Network:
    """Layers U = weight_scale · W z / √n + β b and z = σ(U), with a linear output.

    `widths` runs from the input's to the output's. Every parameter starts standard normal.
    `parameters` is the flat vector W⁰, b⁰, W¹, b¹, …, and `weights` and `biases` are views of it.

    >>> Network(widths=(2, 16, 1), activation="tanh", beta=0.1, seed=0).ntk([[1, 0], [0, 1]]).shape
    (2, 2)
    """

    def __init__(
        self,
        widths: Sequence[int],
        activation: str | Activation,
        beta: Number,
        seed: int | np.random.Generator | None = 0,
        weight_scale: Number = 1,
    ) -> None:
        self.widths = inputs.layer_widths(widths)
        self.activation = read_activation(activation)
        self.beta = inputs.nonnegative(beta, "beta")
        self.weight_scale = inputs.nonnegative(weight_scale, "weight_scale")
        self._scales = [self.weight_scale / math.sqrt(width) for width in self.widths[:-1]]
        count = sum((fan_in + 1) * fan_out for fan_in, fan_out in pairwise(self.widths))
        require_memory(count, f"a network of {count:,} parameters")
        self.parameters = np.random.default_rng(seed).standard_normal(count)
        self.weights, self.biases = self._split(self.parameters)

    def __repr__(self) -> str:
        return (
            f"Network(widths={self.widths}, activation={self.activation.name or self.activation.text!r}, "
            f"beta={self.beta}, weight_scale={self.weight_scale})"
        )

    def with_parameters(self, parameters: ArrayLike) -> Network:
        other = copy.copy(self)
        other.parameters = np.asarray(parameters, dtype=float)
        if other.parameters.shape != self.parameters.shape:
            raise InputError(f"parameters have shape {other.parameters.shape}, not {self.parameters.shape}")
        other.weights, other.biases = self._split(other.parameters)
        return other

    def __call__(self, x: ArrayLike) -> Array:
        """The outputs, of shape (N, output width)."""
        return self.preactivations(x)[-1]

    def preactivations(self, x: ArrayLike) -> list[Array]:
        """U¹ to U^L, each with a row for every input."""
        return self._forward(x)[1]

    def nngp(self, x: ArrayLike, x2: ArrayLike | None = None) -> Array:
        """The covariance of one output, given every layer but the last."""
        left = self._forward(x)[0][-1]
        right = left if x2 is None else self._forward(x2, "x2")[0][-1]
        return self._scales[-1] ** 2 * (left @ right.T) + self.beta**2

    def ntk(self, x: ArrayLike, x2: ArrayLike | None = None) -> Array:
        """J(x) J(x2)ᵀ without forming J: shape (N, M) for one output, (N, k, M, k) for k of them."""
        left = self._factors(x)
        right = left if x2 is None else self._factors(x2, "x2")
        rows, columns, outputs = len(left[0][0]), len(right[0][0]), self.widths[-1]
        require_memory(3 * rows * columns * outputs**2, f"a {rows:,} × {columns:,} kernel")
        kernel = np.zeros((rows, outputs, columns, outputs))
        for scale, (z, delta), (z2, delta2) in zip(self._scales, left, right, strict=True):
            forward = scale**2 * (z @ z2.T) + self.beta**2
            kernel += forward[:, None, :, None] * (delta @ delta2.T).reshape(kernel.shape)
        return kernel[:, 0, :, 0] if outputs == 1 else kernel

    def jacobian(self, x: ArrayLike) -> Array:
        """∂f/∂θ, with a row for each output of each input in turn, and a column for each parameter."""
        factors = self._factors(x)
        rows = len(factors[0][1])
        require_memory(2 * rows * self.parameters.size, "the Jacobian")
        blocks = []
        for scale, (z, delta) in zip(self._scales, factors, strict=True):
            z = np.repeat(z, self.widths[-1], axis=0)
            blocks += [(scale * delta[:, :, None] * z[:, None, :]).reshape(rows, -1), self.beta * delta]
        return np.hstack(blocks)

    def gradient(self, x: ArrayLike, direction: ArrayLike) -> Array:
        """Jᵀd by one backward pass, for d shaped like the outputs."""
        return self.expand(self.gradient_factors(x, lambda outputs: direction))

    def gradient_factors(
        self, x: ArrayLike, direction: Callable[[Array], ArrayLike], pending: Factors | None = None
    ) -> Factors:
        """Jᵀd with d = `direction(outputs)`, as if `expand(pending)` had been added to the parameters."""
        features, preactivations = self._forward(x, pending=pending)
        seeds = np.reshape(direction(preactivations[-1]), (len(features[0]), 1, -1))
        return list(zip(features, self._backward(preactivations, seeds, pending), strict=True))

    def expand(self, factors: Factors) -> Array:
        """The flat vector that these factors stand for."""
        flat = np.empty_like(self.parameters)
        for scale, (z, delta), weight, bias in zip(self._scales, factors, *self._split(flat), strict=True):
            np.matmul(scale * delta.T, z, out=weight)
            bias[:] = self.beta * delta.sum(axis=0)
        return flat

    def _split(self, flat: Array) -> tuple[list[Array], list[Array]]:
        weights, biases = [], []
        for fan_in, fan_out in pairwise(self.widths):
            size = fan_out * fan_in
            weights.append(flat[:size].reshape(fan_out, fan_in))
            biases.append(flat[size : size + fan_out])
            flat = flat[size + fan_out :]
        return weights, biases

    def _forward(
        self, x: ArrayLike, name: str = "x", pending: Factors | None = None
    ) -> tuple[list[Array], list[Array]]:
        """What enters each affine layer, and what leaves it."""
        features = [inputs.points(x, name, self.widths[0])]
        require_memory(4 * len(features[0]) * sum(self.widths), "the preactivations")
        preactivations: list[Array] = []
        for scale, weight, bias in zip(self._scales, self.weights, self.biases, strict=True):
            if preactivations:
                features.append(self.activation(preactivations[-1]))
            u = scale * (features[-1] @ weight.T) + self.beta * bias
            if pending:
                z, delta = pending[len(preactivations)]
                u += (scale**2 * (features[-1] @ z.T) + self.beta**2) @ delta
            preactivations.append(u)
        return features, preactivations

    def _backward(
        self, preactivations: list[Array], seeds: Array, pending: Factors | None = None
    ) -> list[Array]:
        """The derivatives of seed · f by each layer's U, a row for each seed of each input."""
        count, per_input, outputs = seeds.shape
        deltas = [seeds.reshape(-1, outputs)]
        for layer in range(len(self.weights) - 1, 0, -1):
            delta = deltas[0] @ self.weights[layer]
            if pending:
                z, earlier = pending[layer]
                delta += self._scales[layer] * (deltas[0] @ earlier.T) @ z
            delta = delta.reshape(count, per_input, -1)
            delta *= self._scales[layer] * self.activation.slope(preactivations[layer - 1])[:, None, :]
            deltas.insert(0, delta.reshape(count * per_input, -1))
        return deltas

    def _factors(self, x: ArrayLike, name: str = "x") -> Factors:
        """The Jacobian: the gradient of each output at each input."""
        features, preactivations = self._forward(x, name)
        seeds = np.tile(np.eye(self.widths[-1]), (len(features[0]), 1, 1))
        return list(zip(features, self._backward(preactivations, seeds), strict=True))
