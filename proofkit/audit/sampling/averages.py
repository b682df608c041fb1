"""Terms that only a grid or a sample can estimate: integrals, means, suprema and upper limits."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, cast

import numpy as np

from proofkit.audit.sampling import draws
from proofkit.audit.sampling.terms import Terms
from proofkit.audit.sampling.trends import sizes
from proofkit.audit.sampling.values import NAN, OUTCOME, Unreadable, Values, folded, single, weighted_sum
from proofkit.language.domains import Distributed, Numbers
from proofkit.language.tree import Bind, Call, Expr, call
from proofkit.numerics.floats.arrays import rows

OUTCOMES, _OUTCOMES_SINGLY = 8192, 32
_NODES, _GRID, _GRID_SINGLY = 12, 129, 5
_GAUSSIAN_NODES, _GAUSSIAN_REACH = 48, 7.0


class Averages(Terms):
    def outcomes(self, count: int) -> np.ndarray:
        """The same within a run, so that two means in one comparison share their noise."""
        return self.axis(np.arange(count) + OUTCOMES * (1.0 + self.run + 16 * self.depth))

    def read_Expect(self, expr: Call, values: Values) -> Any:
        return self._mean(expr, lambda outcome: self.value(expr.args[0], values | {OUTCOME: outcome}))

    def read_Prob(self, expr: Call, values: Values) -> Any:
        return self.value(call("Expect", call("Indicator", *expr.args)), values)

    def read_Mean(self, expr: Bind, values: Values) -> Any:
        law = cast(Distributed, expr.args[0]).term
        body = self.body(expr, values)
        return self._mean(
            expr, lambda outcome: body(self.drawn(law, draws.mixed(draws.KEY, outcome), values))
        )

    def drawn(self, law: Expr, key: Any, values: Values) -> Any:
        if not (isinstance(law, Call) and law.op in draws.QUANTILES):
            raise Unreadable("only a law that is named can be drawn from")
        return draws.QUANTILES[law.op](draws.uniform(key), *(self.value(arg, values) for arg in law.args))

    def _mean(self, place: Expr, at: Callable[[Any], Any]) -> Any:
        self.approximated(1e-3)
        stack = self.over(place, at, self.outcomes(OUTCOMES), most=_OUTCOMES_SINGLY)
        return folded(stack, lambda data: data.mean(axis=0))

    def _gaussian_grid(self, stride: float = 0.618) -> tuple[np.ndarray, np.ndarray]:
        self.approximated(1e-6)
        shift = stride * (1 + self.run) % 1
        nodes = _GAUSSIAN_REACH * (2 * (np.arange(_GAUSSIAN_NODES) + shift) / _GAUSSIAN_NODES - 1)
        weights = np.exp(-nodes * nodes / 2)
        return nodes, weights / weights.sum()

    def read_Normal(self, expr: Bind, values: Values) -> Any:
        mean, variance = (self.value(arg, values) for arg in expr.args)
        nodes, weights = self._gaussian_grid()
        points = mean + np.sqrt(variance) * self.axis(nodes)
        return _gaussian_mean(self.over(expr, self.body(expr, values), points), weights)

    def read_Normal2(self, expr: Bind, values: Values) -> Any:
        p, q, c = (self.value(arg, values) for arg in expr.args)
        (nodes, weights), (others, their_weights) = self._gaussian_grid(), self._gaussian_grid(0.414)
        first, second = map(self.axis, np.meshgrid(nodes, others, indexing="ij"))
        shared = np.where(p > 0, c / np.sqrt(p), 0.0)
        own = np.where(c * c <= p * q * (1 + 1e-9), np.sqrt(np.maximum(q - shared * shared, 0)), NAN)
        stack = self.over(expr, self.body(expr, values), np.sqrt(p) * first, shared * first + own * second)
        return _gaussian_mean(stack, np.outer(weights, their_weights).ravel())

    def read_Integral(self, expr: Bind, values: Values) -> Any:
        low, high = (self.value(end, values) for end in expr.args)
        if np.any(np.isinf(low)) or np.any(np.isinf(high)):
            raise Unreadable("an integral over an infinite range cannot be sampled")
        self.approximated(1e-6)
        self.left_open = True  # an integrand may be undefined at a node
        nodes, weights = np.polynomial.legendre.leggauss(_NODES + 7 * self.run)
        stack = self.over(expr, self.body(expr, values), low + (high - low) * self.axis((nodes + 1) / 2))
        return self.applied("mul", weighted_sum(stack, weights / 2), high - low)

    read_Lebesgue = read_Integral

    def read_Sup(self, expr: Bind, values: Values) -> Any:
        if not isinstance(domain := expr.args[0], Numbers):
            raise Unreadable(f"`{expr.op}` can be sampled only over a range of numbers")
        low, high = self.ends(domain, values)
        if np.any(np.isinf(low)) or np.any(np.isinf(high)):
            raise Unreadable(f"`{expr.op}` over an infinite range cannot be sampled")
        points = self.counted(low, high) if domain.whole else self._grid(domain.op, low, high)
        if not len(points):
            return NAN
        stack = self.over(expr, self.body(expr, values), points, most=None if domain.whole else _GRID_SINGLY)
        return np.where(low <= high, stack.max(axis=0) if expr.op == "Sup" else stack.min(axis=0), NAN)

    read_Inf = read_Sup

    def _grid(self, brackets: str, low: Any, high: Any) -> np.ndarray:
        """The ends come first, and any first few points are spread over the whole range."""
        self.approximated(1e-3)
        inner = (0.5 + 0.618034 * np.arange(_GRID * self.run, _GRID * (self.run + 1))) % 1
        near = 10.0 ** -(4 + self.run)
        shares = self.axis([near * (brackets[0] == "("), 1 - near * (brackets[1] == ")"), *inner])
        return (1 - shares) * low + shares * high

    def read_Limsup(self, expr: Call, values: Values) -> Any:
        term, count, later = (self.value(arg, values) for arg in expr.args)
        self.approximated(1e-3)
        # Two sizes in a row, for a term that swings. A further run goes further out.
        return np.maximum(*(term(sizes(2 ** (5 + self.run) + odd, single(count), later)) for odd in (0, 1)))


def _gaussian_mean(stack: Any, weights: np.ndarray) -> Any:
    sizes = folded(stack, np.abs)
    outermost = weighted_sum(sizes, weights * (weights < 1e-9 * weights.max()))
    if np.any(rows(outermost) > 1e-6 * (1 + rows(weighted_sum(sizes, weights)))):
        raise Unreadable("a Gaussian mean lies too far out in the tails")
    return weighted_sum(stack, weights)
