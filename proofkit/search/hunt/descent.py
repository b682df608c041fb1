"""Minimising a claim's margin in floats, by many independent chains that each keep their best point."""

from __future__ import annotations

import itertools
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from proofkit.language.tree import INFINITY, INTERVALS, Bind, Call, Expr, Num, free_names, num, walk
from proofkit.numerics.floats.arrays import Matrix, Spline, Unsupported, apply_matrix, rows, squeezed
from proofkit.numerics.floats.evaluator import Entries, Floats, Formula, Law, Separable
from proofkit.search.budget import Budget
from proofkit.search.hunt.pins import Pin, gap
from proofkit.search.hunt.space import Space, literals

ROUNDING = 1e-11  # a relative margin nearer to zero than this is a tie
_CHAINS, _NUMBERS = 256, 60_000
_GRID = np.concatenate([np.logspace(-9, -2, 8), np.linspace(0.02, 0.98, 49), 1 - np.logspace(-2, -9, 8)])


def margin(at: Floats, relation: Expr, values: dict[str, Any], floor: Any = 0.0) -> Any:
    """In [-1, 1], and positive where the relation holds with room. An equality is at best 0."""
    if isinstance(relation, Bind):
        nodes = _instances(at, relation.args[0], values)
        inner = {**values, relation.names[0]: nodes}
        size = len(rows(nodes))
        found = at.under(size, lambda: margin(at, relation.body, inner, floor), values) + at.lead(
            np.zeros(size)
        )
        return (
            np.fmin.reduce(found, axis=0)
            if isinstance(nodes, Matrix)
            else np.where(np.isnan(nodes) | np.isnan(found), 1.0, found).min(axis=0)
        )
    assert isinstance(relation, Call)
    op, args = relation.op, relation.args
    if op == "independent":
        return np.float64(1)
    if op == "not":
        return -margin(at, args[0], values, floor)
    if op in ("and", "or"):
        return reduce(
            np.minimum if op == "and" else np.fmax, (margin(at, part, values, floor) for part in args)
        )
    left, right = (at.value(side, values) for side in args)
    at.work += 20
    if isinstance(left, Matrix) or isinstance(right, Matrix):
        left, right = rows(left), rows(right)
        if left.shape[-2:] != right.shape[-2:] and num(0) not in args:
            raise Unsupported
        difference = np.abs(left - right).max(axis=(-2, -1))
        scale = (np.abs(left) + np.abs(right)).max(axis=(-2, -1)) + (num(0) in args)
    else:
        difference, scale = right - left, np.abs(left) + np.abs(right)
        if any(isinstance(side, Num) and not side.value for side in args):
            scale = scale + sum(_magnitude(at, side, values) for side in args)

    # Below this scale, underflow has already eaten the digits.
    relative = np.where((scale < 1e-280) & (scale > 0), np.nan, difference / (scale + floor + 1e-300))
    return {"==": -np.abs(relative), "!=": np.abs(relative)}.get(op, relative if "<" in op else -relative)


def is_strict(relation: Expr) -> bool:
    if isinstance(relation, Call) and relation.op in ("and", "or"):
        return all(map(is_strict, relation.args))
    return isinstance(relation, Call) and relation.op in ("<", ">", "!=")


def _magnitude(at: Floats, expr: Expr, values: dict[str, Any]) -> Any:
    """The size of the terms that may cancel in a side that is compared with zero."""
    if isinstance(expr, Call) and expr.op in ("add", "neg", "lmin", "lmax"):
        return sum(np.abs(rows(at.value(part, values))).max(axis=(-2, -1)) for part in expr.args)
    return 0.0 if isinstance(expr, Num) else 1.0


def _instances(at: Floats, domain: Any, values: dict[str, Any]) -> Any:
    """Sample values for the variable of an `All`, along a new axis; NaN fills unused places."""
    if domain.op == "vector":
        size = int(np.max(at.plain(domain.args[0], values)))
        samples = (
            np.random.default_rng(0).standard_normal((96, size, 1)) * np.logspace(-2, 2, 96)[:, None, None]
        )
        return squeezed(samples.reshape(96, *(1,) * at.axes, size, 1))
    span = domain.args[0] if domain.op == "int" else domain
    if span.op not in INTERVALS:
        raise Unsupported
    low, high = (at.plain(end, values) for end in span.args)
    below, above = np.all(np.isinf(low)), np.all(np.isinf(high))
    if domain.op == "int":
        steps = at.lead(np.concatenate([np.arange(41.0), [50, 70, 100, 300, 1000]]))
        nodes = (steps - 20 if above else np.floor(high) - steps) if below else np.ceil(low) + steps
    else:
        share = at.lead(np.concatenate([[0.0], _GRID, [1.0]]))
        if below and above:
            nodes = np.tan(np.pi * (share - 0.5))
        else:
            far = share / (1 - share)
            nodes = high - far if below else low + far if above else low + (high - low) * share
    inside = (nodes >= low if span.op[0] == "[" else nodes > low) & (
        nodes <= high if span.op[1] == "]" else nodes < high
    )
    return np.where(inside & (np.abs(nodes) < 1e15), nodes, np.nan)


def sure_margin(at: Floats, relation: Expr, values: dict[str, Any], floor: Any = 0.0) -> Any:
    """The margin at the worst outcome of the random variables that stand bare in the relation."""
    if not any(isinstance(value, Law) for value in values.values()) or not (
        found := at.draw(relation, values)
    ):
        return margin(at, relation, values, floor)
    drawn, weights = found
    return (
        at.under(len(weights), lambda: margin(at, relation, dict(drawn), floor), values) + 0 * weights
    ).min(axis=0)


@dataclass
class Batch:
    genes: np.ndarray  # gene by chain
    low: np.ndarray
    high: np.ndarray
    score: np.ndarray  # the margin where the premises are met, above 2 where not, and inf where it is NaN


class Descent:
    """One run in one space. `floor` is added to the scale of the margin: 0 is relative, 1 nearly absolute."""

    def __init__(self, space: Space, rng: np.random.Generator, budget: Budget, floor: float) -> None:
        self.space, self.rng, self.budget, self.floor = space, rng, budget, floor
        self.domains = dict(space.claim.variables)
        self.constants = np.array([float(value) for value in literals(space.claim)])
        self.moving = any(free_names(gene.span) - space.sizes.keys() for gene in space.genes)
        self.sampled = any(domain.op == "gaussian" for domain in self.domains.values())
        self.approximate = self.sampled or any(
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

    def _read(self, at: Floats, domain: Any, template: Any, values: dict[str, Any]) -> Any:
        def number(leaf: Expr) -> Any:
            return at.value(leaf, values)

        op, args = domain.op, domain.args
        if op in (*INTERVALS, "int"):
            return number(template)
        if op == "gaussian":
            return Law((), (), gaussian=self.space.size(args[0]))
        if op in ("random", "iid"):
            table = [self._read(at, args[-1], part, values) for part in template["values"]]
            copies = self.space.size(args[0]) if op == "iid" else 0
            return Law(table, [number(p) for p in template["probabilities"]], copies)
        if op == "seq" and args[1] == INFINITY:
            genes = {name: values[name] for name in free_names(template["entry t"]) - {"t"}}
            return Formula(self.space.size(args[0]), template["entry t"], genes)
        if op == "seq":
            return Entries(
                self.space.size(args[0]), [self._read(at, args[2], part, values) for part in template]
            )
        if op == "function":
            splines = [
                Spline(
                    number(g["slope"]),
                    number(g["curvature"]),
                    [(number(k["at"]), number(k["jump"]), number(k["bend"])) for k in g["knots"]],
                )
                for g in template["coordinates"]
            ]
            return Separable(number(template["constant"]), splines)
        leaves = template if op == "vector" else list(itertools.chain(*template))
        at.work += 10 + 2 * len(leaves)
        flat = np.stack(np.broadcast_arrays(*map(number, leaves), values["@0"])[:-1], axis=-1)
        at.largest = max(at.largest, flat.size)
        return squeezed(flat.reshape(len(flat), len(template), -1))

    def _values(
        self, at: Floats, genes: np.ndarray, ends: np.ndarray | None = None, fresh: Any = None
    ) -> dict:
        """The variables' values. With `ends`, genes are first brought into their ranges, noted there."""
        values: dict[str, Any] = {f"@{number}": row for number, row in enumerate(genes)}
        for name, owned in self.space.owned.items():
            for (span, integer), group in itertools.groupby(owned if ends is not None else (), self._kind):
                numbers = list(group)
                part = slice(numbers[0], numbers[-1] + 1)
                assert ends is not None
                low, high = ends[0, part], ends[1, part] = [at.plain(end, values) for end in span.args]
                if fresh is not None:
                    genes[part] = self._sample(ends[0, part], ends[1, part], fresh)
                genes[part] = _clipped(genes[part], low, high, span.op, integer)
                at.work += 25
            values[name] = self._read(at, self.domains[name], self.space.templates[name], values)
        return values

    def _kind(self, number: int) -> tuple[Call, bool]:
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
        self, at: Floats, pin: Pin, genes: np.ndarray, ends: np.ndarray, values: dict[str, Any], tight: Any
    ) -> bool:
        missed = tight | (margin(at, pin.relation, values) < -1e-14)
        if not np.any(missed):
            return False
        number, gene = pin.genes[0], self.space.genes[pin.genes[0]]

        def refresh() -> None:
            for owner in {self.space.genes[k].owner for k in pin.genes}:
                values[owner] = self._read(at, self.domains[owner], self.space.templates[owner], values)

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
        at, space = Floats(), self.space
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
                room = sure_margin(at, premise, values, 1e-6 * self.floor)
                missing += np.maximum(-room - ROUNDING, 0) + ROUNDING * (is_strict(premise) & (room <= 0))
            found = sure_margin(at, space.claim.relation, values, self.floor) + np.zeros(count)
        finally:
            self._largest = at.largest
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

    def _solve_jointly(self, at: Floats, genes: np.ndarray, ends: np.ndarray) -> dict[str, Any]:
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
        best, at = self.best, Floats()
        genes, score = best.genes[:, [chain]], best.score[chain]
        room = np.minimum(genes - best.low[:, [chain]], best.high[:, [chain]] - genes)
        if abs(score) > ROUNDING or len(genes) > 20 or np.any((room > 0) & (room < 1e-3)):
            return False
        values = self._values(at, genes)
        if any(np.any(sure_margin(at, p, values, 1.0) < 1e-4) for p in self.space.premises if is_strict(p)):
            return False
        moves = np.diag(
            np.minimum(np.abs(genes), room)[:, 0] / 20 * [not gene.integer for gene in self.space.genes]
        )
        sides = [self._batch(genes + side * moves, len(genes)).score for side in (-1, 1)]
        return bool(np.any((np.minimum(*sides) > 1e-6) & (np.maximum(*sides) <= 1)))

    def _try_pin(self, at: Floats, pin: Pin, *state: Any) -> bool:
        try:
            return self._pin(at, pin, *state)
        except (Unsupported, TypeError):  # a matrix equation, or a bare random variable: left to the penalty
            return False

    def noise(self, genes: np.ndarray, score: np.ndarray, runs: int) -> np.ndarray:
        """How far the margin moves when roundings, grids and samples change."""
        at = Floats(self.rng)
        values = self._values(at, genes)
        found = [sure_margin(at, self.space.claim.relation, values, self.floor) - score for _ in range(runs)]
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
