"""Minimising a claim's margin in floats, by many independent chains that each keep their best point."""

from __future__ import annotations

import contextlib
import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np

from proofkit.language.domains import Interval
from proofkit.language.operators import COMPARISONS
from proofkit.language.tree import INFINITY, Bind, Expr, children, free_names, op_of, walk
from proofkit.numerics.floats.arrays import Matrix, Unsupported, apply_matrix, rows
from proofkit.numerics.floats.evaluator import FloatEvaluator
from proofkit.search.budget import Budget
from proofkit.search.hunt.margins import is_strict, margin
from proofkit.search.hunt.pins import Pin, PinnedSpace, gap
from proofkit.search.hunt.space import literals
from proofkit.trusted.errors import Rejected
from proofkit.trusted.interpretation.values import Endless, Values
from proofkit.trusted.interpretation.witness_layout import WitnessReader

ROUNDING = 1e-11  # a relative margin nearer to zero than this is a tie
_STEADY = 1e-3  # the share of itself by which a value may move with the grid
_CHAINS, _NUMBERS = 256, 60_000


@dataclass
class Batch:
    genes: np.ndarray  # gene by chain
    low: np.ndarray
    high: np.ndarray
    score: np.ndarray  # the margin where the premises are met, above 2 where not, and inf where it is NaN


class _Templates(WitnessReader):
    """Reads a witness that has formulas in the genes for its numbers."""

    def __init__(self, at: FloatEvaluator, space: PinnedSpace) -> None:
        super().__init__(at, dict(space.claim.variables), space.templates)
        self.space = space

    def real(self, data: Any, values: Values) -> Any:
        return self.at.value(data, values)

    def whole(self, expr: Expr, values: Values) -> int:
        return self.space.size(expr)

    def endless(self, first: int, formula: Any, values: Values) -> Endless:
        return Endless(first, formula, {name: values[name] for name in free_names(formula) - {"t"}})


def floats_reach(space: PinnedSpace, genes: list[float], met: bool) -> bool:
    """Whether floats give the claim a steady value here; or, if not `met`, show a premise to fail."""
    runs = [FloatEvaluator(jitter) for jitter in (None, *map(np.random.default_rng, range(2)))]

    def point(at: FloatEvaluator) -> Values:
        values: Values = {f"@{number}": np.array([gene]) for number, gene in enumerate(genes)}
        for name in space.owned:
            values[name] = _Templates(at, space).variable(name, values)
        return values

    def margins(relation: Expr) -> np.ndarray:
        return np.array([np.min(margin(at, relation, point(at), 1e-6)) for at in runs])

    with contextlib.suppress(Unsupported, Rejected, np.linalg.LinAlgError), np.errstate(all="ignore"):
        if not met:
            return any(np.all(margins(premise) < -ROUNDING) for premise in space.premises)
        if op_of(relation := space.claim.relation) not in COMPARISONS:
            return bool(np.ptp(margins(relation)) < _STEADY)
        sides = [np.array([rows(at.value(side, point(at))) for at in runs]) for side in children(relation)]
        allowed = 100 * _STEADY if runs[0].sampled else _STEADY
        return all(np.all(np.ptp(side, axis=0) <= allowed * np.abs(side).max() + 1e-9) for side in sides)
    return False


class Descent:
    """One run in one space. `floor` is added to the scale of the margin: 0 is relative, 1 nearly absolute."""

    def __init__(self, space: PinnedSpace, rng: np.random.Generator, budget: Budget, floor: float) -> None:
        self.space, self.rng, self.budget, self.floor = space, rng, budget, floor
        self.domains = dict(space.claim.variables)
        self.constants = np.array([float(value) for value in literals(space.claim)])
        self.moving = any(free_names(gene.span) - space.sizes.keys() for gene in space.genes)
        self.sampled = False  # whether a mean over Gaussian vectors was taken from samples
        self.approximate = any(domain.op == "gaussian" for domain in self.domains.values()) or any(
            isinstance(node, Bind) and (node.op not in ("Sum", "Product") or INFINITY in node.args)
            for node in walk(space.claim.relation)
        )
        self.evaluated = 0  # points that met the premises and had a margin
        self.chains = 1
        self._largest = 1
        self.best = self._batch(None, 2)
        self.chains = int(np.clip(_NUMBERS * 2 // max(self._largest, len(space.genes), 1), 4, _CHAINS))
        self.chains = self.chains if space.genes else 1
        self.best = self._batch(None, self.chains)
        self.steps = 10 ** rng.uniform(-2, 0, self.chains)

    def _values(
        self, at: FloatEvaluator, genes: np.ndarray, ends: np.ndarray | None = None, fresh: Any = None
    ) -> dict:
        """The variables' values. With `ends`, genes are first brought into their ranges, noted there."""
        values: dict[str, Any] = {f"@{number}": row for number, row in enumerate(genes)}
        for name, owned in self.space.owned.items():
            for (span, integer), group in itertools.groupby(owned if ends is not None else (), self._kind):
                numbers = list(group)
                part = slice(numbers[0], numbers[-1] + 1)
                assert ends is not None
                low, high = ends[0, part], ends[1, part] = [at.whole_value(end, values) for end in span.args]
                if fresh is not None:
                    genes[part] = self._sample(ends[0, part], ends[1, part], fresh)
                genes[part] = _clipped(genes[part], low, high, span.op, integer)
                at.work += 25
            values[name] = _Templates(at, self.space).variable(name, values)
        return values

    def _kind(self, number: int) -> tuple[Interval, bool]:
        return self.space.genes[number].span, self.space.genes[number].integer

    def _sample(self, low: np.ndarray, high: np.ndarray, spread: np.ndarray) -> np.ndarray:
        """Each chain has a spread: the number of decades over which its genes are scattered."""
        rng, shape = self.rng, low.shape
        self.budget.spend(90 + 0.12 * low.size)
        size = np.abs(rng.standard_normal(shape)) * 10 ** (spread * rng.standard_normal(shape))
        size *= np.where(spread == 0.1, 10 ** (3 * np.cos(np.arange(shape[1]) * 7.0)), 1)
        kind, upward = rng.random(shape), rng.random(shape) < 0.5
        size = np.where(kind < 0.06, 0, np.where(kind < 0.12, np.round(size), size))
        share = np.where(spread < 0.4, rng.random(shape), size / (1 + size)) * (kind >= 0.06)
        between = np.where(upward, low + (high - low) * share, high - (high - low) * share)
        free = np.where(upward, size, -size)
        found = np.where(
            np.isinf(low),
            np.where(np.isinf(high), free, high - size),
            np.where(np.isinf(high), low + size, between),
        )
        found = np.where((kind > 0.9) & (free > low) & (free < high), free, found)
        return np.where(kind > 0.98, rng.choice(self.constants, shape) * (1 + 1e-3 * free), found)

    def _pin(
        self,
        at: FloatEvaluator,
        pin: Pin,
        genes: np.ndarray,
        ends: np.ndarray,
        values: dict[str, Any],
        tight: Any,
    ) -> bool:
        missed = tight | (margin(at, pin.relation, values) < -1e-14)
        if not np.any(missed):
            return False
        number, gene = pin.genes[0], self.space.genes[pin.genes[0]]

        def refresh() -> None:
            for owner in {self.space.genes[k].owner for k in pin.genes}:
                values[owner] = _Templates(at, self.space).variable(owner, values)

        if len(pin.genes) > 1:
            length, radius = (at.value(side, values) for side in pin.relation.args)
            genes[list(pin.genes)] *= np.where(missed & (length > 0), radius / length, 1)
        else:
            start, first = genes[number].copy(), at.value(gap(pin.relation), values)
            step = np.abs(start) * 1e-4 + 1e-9 * (start == 0)
            genes[number] += step
            refresh()
            slope = (at.value(gap(pin.relation), values) - first) / step
            if isinstance(first, Matrix):
                raise Unsupported
            root = start - first / slope
            inward = {"<": -1, ">": 1, "=": 0}[pin.relation.op[0]] * np.sign(slope)
            root = root + inward * 1e-9 * np.abs(root - start)
            root = np.where(inward > 0, np.ceil(root), np.floor(root)) if gene.integer else root
            moved = _clipped(root, ends[0, number], ends[1, number], gene.span.op, gene.integer)
            genes[number] = np.where(missed & np.isfinite(root), moved, start)
        refresh()
        at.work += 60
        return True

    def _batch(self, genes: np.ndarray | None, count: int) -> Batch:
        at, space = FloatEvaluator(), self.space
        fresh = self.rng.choice((0.0, 0.0, 0.1, 0.3, 0.5, 1.0, 2.0, 5.0), count) if genes is None else None
        genes = np.zeros((len(space.genes), count)) if genes is None else genes
        ends = np.zeros((2, *genes.shape))
        try:
            values = self._values(at, genes, ends, fresh)
            pins = space.pins
            # Extreme cases meet their premises with equality, so some chains are pushed there.
            chance = self.rng.choice((0, 0, 0, 0, 0, 0.3, 1), count) if pins else 0
            for turn in range(4 if any(pin.relation.op == "==" for pin in pins) else 2):
                tight = (self.rng.random((len(pins), count)) < chance) & (turn == 0)
                if not [
                    pin
                    for pin, row in zip(pins, tight, strict=True)
                    if self._try_pin(at, pin, genes, ends, values, row)
                ]:
                    break
                if self.moving:
                    values = self._values(at, genes, ends)
            if len(space.coupled) > 1:
                values = self._solve_jointly(at, genes, ends)
            missing = np.zeros(count) + np.any(ends[0] > ends[1], axis=0)
            for premise in space.premises:
                room = margin(at, premise, values, 1e-6 * self.floor)
                missing += np.maximum(-room - ROUNDING, 0) + ROUNDING * (is_strict(premise) & (room <= 0))
            found = margin(at, space.claim.relation, values, self.floor) + np.zeros(count)
        finally:
            self._largest, self.sampled = at.largest, self.sampled or at.sampled
            self.budget.spend(at.work + 80)
        score = np.nan_to_num(np.where(missing == 0, found, 2 + missing), nan=np.inf)
        met = (score <= 1) & (score > (-1e-2 if self.sampled else -1e-7))
        if not self.approximate:
            self.evaluated += int(np.sum(met))
        elif np.any(met) and (fresh is not None or self.evaluated < 300):
            # A rule's error can hide a failure, so a point counts only if that error is seen to be small.
            noise = self.noise(genes[:, met], score[met], 2)
            self.evaluated += int(np.sum(noise < np.maximum(score[met] / 8, 1e-2 if self.sampled else 1e-7)))
        if np.any(failing := score < -ROUNDING):
            doubtful = np.flatnonzero(failing)
            noise = self.noise(genes[:, doubtful], score[doubtful], 2)
            score[doubtful] = np.where(-score[doubtful] > 8 * noise, score[doubtful], np.fmin(noise, 1))
        return Batch(genes, ends[0], ends[1], score)

    def _solve_jointly(self, at: FloatEvaluator, genes: np.ndarray, ends: np.ndarray) -> dict[str, Any]:
        """Newton's method, for equalities that disturb each other."""
        numbers = [pin.genes[0] for pin in self.space.coupled]

        def misses(moved: np.ndarray) -> np.ndarray:
            values = self._values(at, moved)
            found = [rows(at.value(gap(pin.relation), values))[..., 0, 0] for pin in self.space.coupled]
            return np.stack(np.broadcast_arrays(*found, genes[0]), axis=-1)[:, :-1]

        for _ in range(3):
            first, slopes = misses(genes), []
            for number in numbers:
                moved, step = genes.copy(), 1e-6 * np.abs(genes[number]) + 1e-9
                moved[number] += step
                slopes.append((misses(moved) - first) / step[:, None])
            inverse = apply_matrix("inv", [Matrix(np.stack(slopes, axis=-1))])
            genes[numbers] -= np.nan_to_num(inverse.data @ first[..., None])[..., 0].T
            at.work += 200
        return self._values(at, genes, ends)

    def touches(self, chain: int) -> bool:
        """Whether the margin drops to a tie here and rises on both sides, away from every open boundary."""
        best, at = self.best, FloatEvaluator()
        genes, score = best.genes[:, [chain]], best.score[chain]
        room = np.minimum(genes - best.low[:, [chain]], best.high[:, [chain]] - genes)
        if abs(score) > ROUNDING or len(genes) > 20 or np.any((room > 0) & (room < 1e-3)):
            return False
        values = self._values(at, genes)
        if any(np.any(margin(at, p, values, 1.0) < 1e-4) for p in self.space.premises if is_strict(p)):
            return False
        moves = np.diag(
            np.minimum(np.abs(genes), room)[:, 0] / 20 * [not gene.integer for gene in self.space.genes]
        )
        sides = [self._batch(genes + side * moves, len(genes)).score for side in (-1, 1)]
        return bool(np.any((np.minimum(*sides) > 1e-6) & (np.maximum(*sides) <= 1)))

    def _try_pin(self, at: FloatEvaluator, pin: Pin, *state: Any) -> bool:
        try:
            return self._pin(at, pin, *state)
        except (Unsupported, TypeError):  # a matrix equation, or a bare random variable: left to the penalty
            return False

    def noise(self, genes: np.ndarray, score: np.ndarray, runs: int) -> np.ndarray:
        """How far the margin moves when roundings, grids and samples change."""
        at = FloatEvaluator(self.rng)
        values = self._values(at, genes)
        found = [margin(at, self.space.claim.relation, values, self.floor) - score for _ in range(runs)]
        self.budget.spend(at.work + 50)
        return np.nan_to_num(np.abs(found).max(axis=0), nan=np.inf)

    def advance(self, turn: int) -> None:
        best, rng = self.best, self.rng
        shape, genes = best.genes.shape, best.genes
        if turn % 12 == 11:  # the worse half of the chains leaves for a point of the better ones
            order = np.argsort(best.score)
            losers = order[(self.chains + 1) // 2 :]
            winners = order[(rng.random(len(losers)) ** 2 * self.chains / 2).astype(int)]
            for array in (genes, best.low, best.high, best.score, self.steps):
                array[..., losers] = array[..., winners]
        self.budget.spend(160 + 0.1 * genes.size)
        kind, noise = rng.random(self.chains), rng.standard_normal(shape)
        some = rng.random(shape) < np.where(rng.random(self.chains) < 0.5, 1, 1.5 / shape[0])
        step = self.steps * 10 ** rng.uniform(-1, 0.7, self.chains)
        room = np.minimum(genes - best.low, best.high - genes)
        local = np.where(np.isfinite(room), room, np.abs(genes))
        wide = np.minimum(np.abs(genes).mean(axis=0) + 1e-3 * (local == 0), best.high - best.low)
        moves = np.where(kind < 0.3, local * noise, wide * noise) * step * some
        others = rng.integers(self.chains, size=(2, self.chains))
        moves = np.where(
            kind > 0.6, (genes[:, others[0]] - genes[:, others[1]]) * rng.random(self.chains), moves
        )
        anchor = np.where(
            genes - best.low < best.high - genes, best.low, np.where(np.isinf(best.high), 0, best.high)
        )
        moves = np.where(
            kind > 0.72, (genes - anchor) * np.expm1(noise[0] * np.minimum(10 * step, 2)) * some, moves
        )
        trial = genes + moves
        one = (np.arange(shape[0])[:, None] == rng.integers(shape[0], size=self.chains)) & (kind > 0.84)
        copied = genes[rng.integers(shape[0], size=self.chains), np.arange(self.chains)]
        redrawn = (
            self._sample(best.low, best.high, rng.choice((0.0, 0.5, 2.0), self.chains))
            if turn % 2
            else anchor
        )
        trial = np.where(kind > 0.84, np.where(one, np.where(kind > 0.95, copied, redrawn), genes), trial)
        new = self._batch(np.nan_to_num(np.clip(trial, -1e60, 1e60)), self.chains)
        better = new.score < best.score
        self.steps = np.clip(self.steps * np.where(better, 1.5, np.where(kind < 0.6, 0.85, 1)), 1e-9, 2)
        for old, fresh in zip(vars(best).values(), vars(new).values(), strict=True):
            old[..., better] = fresh[..., better]

    def leaders(self, count: int) -> list[int]:
        """The chains to try exactly: failures at moderate points first, and else the nearest to failing."""
        score, genes = self.best.score, self.best.genes
        oddness = np.abs(np.log10(np.where(genes == 0, 1, np.abs(genes)))).sum(axis=0)
        order = np.argsort(
            np.where(
                score < -ROUNDING,
                -1 / (1 + oddness - np.log10(np.abs(score))),
                np.maximum(score, 0) + 1e-13 * oddness,
            )
        )
        return [int(chain) for chain in order[:count] if score[chain] <= 1]


def _clipped(x: np.ndarray, low: Any, high: Any, brackets: str, integer: bool) -> np.ndarray:
    if integer:
        low = np.ceil(low) if brackets[0] == "[" else np.floor(low) + 1
        return np.clip(np.round(x), low, np.floor(high) if brackets[1] == "]" else np.ceil(high) - 1)
    # What falls on or past an open end comes back by a small part of its distance.
    if brackets[0] == "(" and np.all(np.isfinite(low)):
        x = np.where(x > low, x, low + np.minimum((low - x) / 8 + 1e-9 * (1 + np.abs(low)), (high - low) / 2))
    if brackets[1] == ")" and np.all(np.isfinite(high)):
        x = np.where(
            x < high, x, high - np.minimum((x - high) / 8 + 1e-9 * (1 + np.abs(high)), (high - low) / 2)
        )
    return np.clip(x, low, high)
