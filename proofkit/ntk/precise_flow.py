"""The flow of an infinitely wide network in as many digits as its kernel's condition asks for."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeVar

import numpy as np
from flint import arb, arb_mat, ctx

from proofkit.language.errors import InputError
from proofkit.ntk import rigorous
from proofkit.ntk.activation import Activation
from proofkit.ntk.inputs import Array
from proofkit.numerics.gaussian import MAX_DIGITS, working_bits
from proofkit.numerics.piecewise.values import ball, log2, precision

# Work is counted, in about seconds of one core, so that whether it is refused does not depend on the machine.
MAX_WORK = 60.0
# A few more digits cost little here.
TOLERANCE = 1e-10

Result = TypeVar("Result")


class FlowProblem(NamedTuple):
    x: Array
    x_test: Array
    activation: Activation
    depth: int
    beta: Fraction
    weight_scale: Fraction
    ridge: Fraction
    spanning: Sequence[int]


class _Kernels(NamedTuple):
    """The middles of the balls; `noise` is their largest radius."""

    prior: arb_mat
    tangent: arb_mat
    prior_across: arb_mat
    tangent_across: arb_mat
    noise: arb


class PreciseFlow:
    """As `LinearFlow`, with the same estimate of the error. A result is None if it would cost too much."""

    def __init__(self, problem: FlowProblem, digits: int) -> None:
        self._problem, self._digits = problem, digits
        self._kernels: _Kernels | None = None

    def mean(self, y: Array, time: float) -> Array | None:
        columns = y.reshape(len(y), -1)
        targets, sizes = arb_mat(columns.tolist()), np.abs(columns).max(axis=0)

        def attempt(k: _Kernels, gain: arb_mat, reach: list[arb], largest: arb) -> Array | None:
            alpha = (gain * targets).mid()
            mean = _floats(k.tangent_across * alpha)
            stray = targets - k.tangent * alpha if self._has_zeros(time) else targets * 0
            norms = zip(_row_norms(alpha.transpose()), _row_norms(stray.transpose()), strict=True)
            error = _outer(reach, [k.noise * (size + largest * rest) for size, rest in norms])
            return mean if (error <= TOLERANCE * np.maximum(np.abs(mean), sizes)).all() else None

        mean = self._refine(attempt, time)
        return None if mean is None else mean.reshape(len(mean), *y.shape[1:])

    def covariance(self, prior_test: Array, time: float) -> Array | None:
        def attempt(k: _Kernels, gain: arb_mat, reach: list[arb], largest: arb) -> Array | None:
            weights = (k.tangent_across * gain).mid()
            mixed, left = weights * k.prior_across.transpose(), (weights * k.prior - k.prior_across).mid()
            result = prior_test + _floats(left * weights.transpose() - mixed)
            pull = _row_norms(left * gain)
            error = _outer(
                [k.noise * r for r in reach], [r + 2 * p for r, p in zip(reach, pull, strict=True)]
            )
            scale = np.sqrt(np.maximum(result.diagonal(), prior_test.diagonal().max()))
            return result if (error <= TOLERANCE * np.outer(scale, scale)).all() else None

        return self._refine(attempt, time, len(prior_test) ** 2)

    def _refine(
        self,
        attempt: Callable[[_Kernels, arb_mat, list[arb], arb], Result | None],
        time: float,
        entries: int = 0,
    ) -> Result | None:
        while self._digits <= MAX_DIGITS - 100 and self._work(time, entries) <= MAX_WORK:
            try:
                self._kernels = kernels = self._kernels or self._compute_kernels()
            except InputError:  # the balls have limits on work of their own
                return None
            with precision(2 * working_bits(self._digits)):
                if (gain := self._gain(kernels.tangent, time)) is not None:
                    largest = _norm(gain)
                    reach = [1 + norm for norm in _row_norms(kernels.tangent_across * gain)]
                    resolved = largest * kernels.noise * 100 * gain.nrows() < 1
                    if resolved and (result := attempt(kernels, gain, reach, largest)) is not None:
                        return result
            self._digits, self._kernels = self._digits * 3 // 2, None
        return None

    def _work(self, time: float, entries: int) -> float:
        p, digits = self._problem, self._digits
        count, tests = len(p.x), len(p.x_test)
        products = 6 if math.isinf(time) else 2 * (_doublings(time) + 2 * math.isqrt(working_bits(digits)))
        algebra = (
            count * (count * (count * products + 3 * tests) + entries) * 4e-8 * (1 + (digits / 60) ** 1.5)
        )
        pairs = count * (count / 2 + tests)
        return algebra + rigorous.work(p.activation, count + tests, pairs, p.depth, digits)

    def _compute_kernels(self) -> _Kernels:
        p = self._problem
        x, both = (
            [list(map(Fraction, row)) for row in rows.tolist()] for rows in (p.x, np.vstack([p.x, p.x_test]))
        )
        last = rigorous.layers(both, x, p.activation, p.depth, p.beta, p.weight_scale, self._digits)[-1]
        prior, tangent = last.nngp.mid().tolist(), last.ntk.mid().tolist()
        noise = max(entry.rad() for matrix in last[:2] for entry in matrix.entries())
        # Exact entries still meet the rounding of the algebra.
        noise += max(map(abs, last.ntk.mid().entries())) * arb(2) ** -working_bits(self._digits + 20)
        (a, c), (b, d) = ((arb_mat(rows[: len(x)]), arb_mat(rows[len(x) :])) for rows in (prior, tangent))
        return _Kernels(prior=a, tangent=b, prior_across=c, tangent_across=d, noise=noise)

    def _has_zeros(self, time: float) -> bool:
        p = self._problem
        return math.isinf(time) and not p.ridge and len(p.spanning) < len(p.x)

    def _gain(self, kernel: arb_mat, time: float) -> arb_mat | None:
        """φ(K), or None if K is singular to this precision."""
        size = kernel.nrows()
        shifted = (kernel + _identity(size) * ball(self._problem.ridge)).mid()
        if not math.isinf(time):
            return _gain_by_doubling(shifted, arb(time) / size)
        try:
            if not self._has_zeros(time):
                return _solve(shifted, _identity(size))
            # K = Cᵀ B C, where B is the kernel of the spanning inputs.
            spanning, rows = self._problem.spanning, kernel.tolist()
            block = arb_mat([[rows[i][j] for j in spanning] for i in spanning])
            shares = _solve(block, arb_mat([rows[i] for i in spanning]))
            averages = _solve(shares * shares.transpose(), shares)
            return (averages.transpose() * _solve(block, averages)).mid()
        except ZeroDivisionError:
            return None


def _gain_by_doubling(kernel: arb_mat, time: arb) -> arb_mat:
    """From a Taylor series at a short time, by φ_2t = φ_t (2 − K φ_t). It needs no inverse."""
    terms, one = math.isqrt(ctx.prec) + 1, _identity(kernel.nrows())
    doublings = max(0, log2(time * _norm(kernel)) + terms)
    step, gain = time / 2**doublings, one
    for k in range(terms + 1, 1, -1):
        gain = (one - kernel * gain * (step / k)).mid()
    gain *= step
    for _ in range(doublings):
        gain = (gain * (one * 2 - kernel * gain)).mid()
    return gain


def _doublings(time: float) -> int:
    return max(0, math.frexp(time)[1])


def _solve(matrix: arb_mat, right: arb_mat) -> arb_mat:
    return matrix.mid().solve(right, algorithm="approx").mid()


def _identity(size: int) -> arb_mat:
    return arb_mat(np.eye(size).tolist())


def _row_norms(matrix: arb_mat) -> list[arb]:
    return [sum((entry * entry for entry in row), arb(0)).abs_upper().sqrt() for row in matrix.mid().tolist()]


def _norm(matrix: arb_mat) -> arb:
    return sum(_row_norms(matrix), arb(0))


def _floats(matrix: arb_mat) -> Array:
    return np.array([[float(entry) for entry in row] for row in matrix.tolist()])


def _outer(rows: list[arb], columns: list[arb]) -> Array:
    return np.array([[float(a * b) for b in columns] for a in rows])
