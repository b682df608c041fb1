"""The limit recursion in float64: one cache-sized block at a time, through all the layers."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from functools import lru_cache, partial

import numpy as np

from proofkit.language.errors import InputError
from proofkit.ntk import closed_forms
from proofkit.ntk.activation import Activation
from proofkit.ntk.chaos import STRETCH, ClosePairs
from proofkit.ntk.first_layer import FirstLayer
from proofkit.numerics.gaussian.floats.general import General
from proofkit.numerics.gaussian.floats.mesh import KinkedFunction
from proofkit.numerics.gaussian.floats.pairs import (
    Angles,
    Array,
    Expectations,
    PairBlock,
    inverse,
    outer,
    scale,
)
from proofkit.numerics.gaussian.floats.tables import Tables

MAX_VARIANCE = 1e75
# The square of a smaller deviation is near the end of float64.
SMALLEST = 1e-150
# Angles are carried in place of covariances up to the last layer that magnifies rounding by more than this.
MAX_MAGNIFICATION = 32


class _Layer:
    """The step from one layer's preactivations to the next one's."""

    def __init__(self, expectations: Expectations, beta: float, weight_scale: float) -> None:
        self.expectations, self.beta, self.weight_scale = expectations, beta, weight_scale
        self.deviations = np.hypot(weight_scale * expectations.norms, beta)

    def advance(self, block: PairBlock, with_angles: bool) -> tuple[PairBlock, Array]:
        """The next block, and Σ̇."""
        rows, columns, gain = block.rows, block.columns, self.weight_scale**2
        if with_angles:
            features, slopes = self.expectations.angles(block)
            angles = self._add_bias(features, rows, columns)
            covariance = scale(1 - angles.below, self.deviations[rows], self.deviations[columns])
        else:
            angles, (covariance, slopes) = None, self.expectations.moments(block)
            if gain != 1:
                covariance *= gain
            covariance += self.beta**2
        if gain != 1:
            slopes *= gain
        return PairBlock(rows, columns, covariance, angles), slopes

    def _add_bias(self, features: Angles, rows: slice, columns: slice) -> Angles:
        """The bias tilts by angles a and b: 1 ∓ ρ becomes cos a cos b (1 ∓ ρ) + 1 − cos(a ∓ b)."""
        if self.beta == 0:
            return features
        norms = self.expectations.norms
        cos_a, cos_b = (self.weight_scale * norms[part] / self.deviations[part] for part in (rows, columns))
        sin_a, sin_b = (self.beta / self.deviations[part] for part in (rows, columns))
        root_a, root_b = np.sqrt(1 + cos_a), np.sqrt((1 + cos_b) / 2)

        def tilt(gaps: Array, sign: int) -> Array:
            # 1 − cos(a − b) = 2 sin²((a − b)/2), and that sine is a matrix of rank 2.
            extra = np.array([sin_a / root_a, root_a]).T @ np.array([root_b, -sign * sin_b / (2 * root_b)])
            gaps *= outer(cos_a, cos_b)
            gaps += np.square(extra, out=extra)
            return gaps

        return Angles(tilt(features.below, 1), None if features.above is None else tilt(features.above, -1))


class Recursion:
    """All that the blocks share: each input's variance at each layer, and the method for each layer."""

    def __init__(
        self,
        sets: list[Array],
        activation: Activation,
        depth: int,
        beta: float,
        weight_scale: float,
        blocks: int,
    ) -> None:
        self._first = FirstLayer(sets, beta, weight_scale)
        self._layers: list[_Layer] = []
        self.stop = threading.Event()
        method, deviations = _method(activation, blocks, self.stop), self._first.deviations
        growth = []
        for number in range(1, depth + 1):
            if not deviations.max() < MAX_VARIANCE**0.5:
                raise InputError(
                    f"the variance passes {MAX_VARIANCE:g} at layer {number}: rescale the inputs or weights"
                )
            if number < depth:
                layer = _Layer(method(deviations), beta, weight_scale)
                stretch = (
                    weight_scale * layer.expectations.slope_norms * deviations * inverse(layer.deviations)
                )
                growth.append(float(stretch.max()) ** 2)
                self._layers.append(layer)
                deviations = layer.deviations
        self._deviations = [self._first.deviations, *(layer.deviations for layer in self._layers)]
        self.loses_slopes = False
        self._refuse_underflow(sets, activation, beta, weight_scale)
        self._watch_close_pairs(sets, activation, beta, growth)
        self._with_angles, magnification = 0, 0.0
        for number in reversed(range(1, depth)):
            sensitivity = self._layers[number - 1].expectations.sensitivity
            magnification = max(sensitivity, growth[number - 1] * max(magnification, 1))
            if magnification > MAX_MAGNIFICATION:
                self._with_angles = number
                break

    def _watch_close_pairs(
        self, sets: list[Array], activation: Activation, beta: float, growth: list[float]
    ) -> None:
        self._stretches = [1.0] * len(self._deviations)
        for index in reversed(range(len(growth))):
            self._stretches[index] = min(max(growth[index] ** 0.5 * self._stretches[index + 1], 1), 1e30)
        self.close_pairs = None
        if max(self._stretches) > STRETCH:
            self._sensitivity = max(layer.expectations.sensitivity for layer in self._layers)
            parity = _function(activation).parity(max(part.max() for part in self._deviations[:-1]))
            self.close_pairs = ClosePairs(sets, bool(parity), bool(parity and not beta))

    def _refuse_underflow(
        self, sets: list[Array], activation: Activation, beta: float, weight_scale: float
    ) -> None:
        """A variance that underflows is as good as 0, unless later layers can bring it back."""
        if beta > SMALLEST or not weight_scale or activation(0.0):
            return
        moving = np.concatenate(sets).any(axis=1) | bool(beta)
        for number, deviations in enumerate(self._deviations[:-1], 1):
            if (deviations[moving] < SMALLEST).any():
                growth = weight_scale * np.abs(activation.slope([-SMALLEST, SMALLEST])).max()
                bound = SMALLEST * growth ** (len(self._deviations) - number)
                if bound > max(10 * SMALLEST, 1e-13 * self._deviations[-1].max()):
                    raise InputError(
                        f"a variance falls below {SMALLEST**2:.0e} at layer {number}, where float64 "
                        "loses it, and later layers may magnify it: rescale the inputs, or give digits"
                    )
                # Σ̇ of so small a variable is not small, and at a kink it depends on the lost direction.
                self.loses_slopes = (
                    0 in activation.kinks and activation.slope_jumps and not activation.is_homogeneous
                )
                return

    def run(self, rows: slice, columns: slice) -> Iterator[tuple[Array, Array | float, Array]]:
        """Σ, Σ̇ and Θ of each layer. The next step overwrites Θ."""
        block = self._first.block(rows, columns, self._with_angles >= 1)
        tangent = block.covariance.copy()
        yield block.covariance, 1.0, tangent
        for number, layer in enumerate(self._layers, 2):
            if self.close_pairs and (stretch := self._stretches[number - 2]) > STRETCH:
                self.close_pairs.watch(block, self._deviations[number - 2], stretch, self._sensitivity)
            block, slopes = layer.advance(block, self._with_angles >= number)
            tangent *= slopes
            tangent += block.covariance
            yield block.covariance, slopes, tangent


def _method(activation: Activation, blocks: int, stop: threading.Event) -> Callable[[Array], Expectations]:
    function = _function(activation)
    if function.lines is not None and activation.is_homogeneous:
        return partial(closed_forms.Homogeneous, function.lines[0, 1], function.lines[-1, 1])
    method = closed_forms.BY_NAME.get(activation.name, General)
    return partial(method, function, tables=Tables(function, blocks, stop))


@lru_cache(maxsize=32)
def _function(activation: Activation) -> KinkedFunction:
    def kinks(radius: float) -> Array:
        return np.array(activation.within(radius).kinks, dtype=float)

    return KinkedFunction(
        activation,
        activation.slope,
        kinks,
        activation.narrow_cells,
        activation.broad_slope,
        activation.slope_jumps,
        activation.lines,
    )
