"""Following a margin that shrinks with a size, through large points that have a simple structure."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise
from typing import Any

from flint import arb, ctx

from proofkit.language import parse
from proofkit.language.domains import Arrays, Domain, Functions, Numbers, Sequences
from proofkit.language.tree import INFINITY, Call, Expr, Var, free_names
from proofkit.search.budget import Budget, Exhausted
from proofkit.search.hunt.hunter import Hunter
from proofkit.search.hunt.space import size_names
from proofkit.search.trials.fractions import fraction
from proofkit.search.trials.trial import Trial, TrialOutcome, metered, try_point
from proofkit.trusted.counterexample import PRECISIONS, WitnessPoint
from proofkit.trusted.errors import CannotTell, Rejected
from proofkit.trusted.evaluation.evaluator import ExactEvaluator
from proofkit.trusted.evaluation.matrices import MAX_SIZE, size_of
from proofkit.trusted.interpretation.witness_layout import EVERY

Witness = dict[str, Any]
# The entry in row i and column j, from 0. A vector or a sequence has j = i.
PATTERNS: dict[str, Callable[[int, int], Fraction | int]] = {
    "an identity or a constant": lambda i, j: int(i == j),
    "all ones": lambda i, j: 1,
    "one entry": lambda i, j: int(i == j == 0),
    "alternating signs": lambda i, j: (-1) ** i * (i == j),
    "a harmonic decay": lambda i, j: Fraction(int(i == j), i + 1),
}
_LONGEST, _LISTED = 2**17, 2_000
_DOUBLINGS, _MOST_SIZES, _LEAP_SECONDS = (2, 4, 8, 16, 32), 14, 1.0
_LEVELLING = 0.6
_STEADY = 0.9  # a ratio whose rise keeps this share of itself at each doubling is not levelling off


def follow(hunter: Hunter, budget: Budget) -> None:
    """Record in `hunter` a failure at a large size, or that one seems to lie beyond the largest."""
    claim, relation = hunter.claim, hunter.claim.relation
    sizes = [
        name for name, domain in claim.variables if name in size_names(claim)[0] and INFINITY in _ends(domain)
    ]
    if hunter.done or not (
        sizes and hunter.point and isinstance(relation, Call) and relation.op in ("<", "<=", ">", ">=")
    ):
        return
    bases = [hunter.point.witness, *([hunter.nearest[1]] if hunter.nearest else [])]
    groups = [sizes, *([name] for name in sizes if sizes[1:])]
    with suppress(Exhausted):
        for base in bases:
            for pattern in PATTERNS.values():
                for growing in groups:
                    _Ladder(hunter, relation, base, pattern, growing, budget).climb()
                    if hunter.refutation:
                        return


def _ends(domain: Domain) -> tuple[Expr, ...]:
    return domain.span.args if isinstance(domain, Numbers) else ()


class _Ladder:
    def __init__(
        self,
        hunter: Hunter,
        relation: Call,
        base: Witness,
        pattern: Callable[[int, int], Any],
        growing: list[str],
        budget: Budget,
    ) -> None:
        self.hunter, self.base, self.pattern, self.growing, self.budget = (
            hunter,
            base,
            pattern,
            growing,
            budget,
        )
        self.sides = relation.args if relation.op[0] == "<" else relation.args[::-1]

    def climb(self) -> None:
        """Double the size while that is cheap. If the ratio keeps rising, leap to where it should pass 1."""
        seen: list[tuple[int, float]] = []
        for size in _DOUBLINGS:
            if (ratio := self._ratio(size)) is None:
                continue
            if ratio > 1:
                self._confirm(size)
                return
            seen.append((size, ratio))
            if len(seen) > 2 and not _rising(seen, _LEVELLING):
                return
        if len(seen) > 2 and _rising(seen, _STEADY) and not self.hunter.unreached:
            self.budget = Budget(_LEAP_SECONDS)
            self._leap(seen)

    def _leap(self, seen: list[tuple[int, float]]) -> None:
        largest = next(size for size in (_LONGEST, _LISTED, MAX_SIZE, seen[-1][0]) if self._point(size))
        with suppress(Exhausted):
            while (size := min(_crossing(*seen[-2:]), largest)) > seen[-1][0] and len(seen) < _MOST_SIZES:
                if (ratio := self._ratio(size)) is None:
                    break
                if ratio > 1:
                    self._confirm(size)
                    return
                seen.append((size, ratio))
                if not _rising(seen, _LEVELLING):
                    return
        names, last = " and ".join(self.growing), seen[-1][0]
        reason = f"the margin shrinks steadily with {names} up to {last:,}, and no larger size was evaluated"
        self.hunter.unreached = Trial({}, TrialOutcome.UNKNOWN, reason=reason)

    def _ratio(self, size: int) -> float | None:
        """Above 1 where the claim fails. None if the point is not one of the claim's, or has no value."""
        if (witness := self._point(size)) is None:
            return None
        with suppress(Rejected, TypeError), metered(self.budget, 0.9) as at, ctx.workprec(PRECISIONS[0]):
            at.spend(len(str(witness)) // 4)
            point = WitnessPoint(self.hunter.claim, witness, at)
            claim = self.hunter.claim
            sizes = [
                bound for name in self.growing for bound in dict(claim.variables)[name].bounds(Var(name))
            ]
            if all(point.truth(given, PRECISIONS[:1]) for given in (*sizes, *claim.given)):
                small, large = (arb(at.value(side, point.values())) for side in self.sides)
                self.hunter.coverage.saw(dict.fromkeys(self.growing, size))
                if small > 0 and large > 0:
                    return float(small / large)
                return 2.0 if small > large else -float(large - small)
        return None

    def _confirm(self, size: int) -> None:
        trial = try_point(self.hunter.claim, self._point(size) or {}, Budget(3), hard=True)
        if trial.outcome is TrialOutcome.FAILS:
            self.hunter.refutation = trial
        elif trial.plausible:
            self.hunter.suspect = self.hunter.suspect or trial

    def _point(self, size: int) -> Witness | None:
        witness = self.base | dict.fromkeys(self.growing, str(size))
        at, numbers = ExactEvaluator(), {}
        try:
            for name, domain in self.hunter.claim.variables:
                if isinstance(domain, Numbers):
                    numbers[name] = at.value(parse(witness[name]), {})
                elif free_names(domain).intersection(self.growing) or isinstance(domain, Arrays | Sequences):
                    witness[name] = self._value(domain, witness[name], at, numbers)
        except (Rejected, KeyError, TypeError):
            return None
        return witness

    def _value(self, domain: Domain, old: Any, at: ExactEvaluator, numbers: dict[str, Any]) -> Any:
        def whole(expr: Expr) -> int:
            return at.whole(at.value(expr, numbers))

        if isinstance(domain, Arrays):
            height, width = (
                size_of(at.value(domain.sort.rows, numbers)),
                size_of(at.value(domain.sort.columns, numbers)),
            )
            if domain.op == "simplex":
                weights = [abs(Fraction(self.pattern(i, i))) for i in range(height)]
                return [str(weight / total) for total in [sum(weights)] for weight in weights]
            if domain.op == "vector":
                return [str(self.pattern(i, i)) for i in range(height)]
            return [[str(self.pattern(i, j)) for j in range(width)] for i in range(height)]
        if isinstance(domain, Sequences) and domain.args[1] != INFINITY:
            count = whole(domain.args[1]) - whole(domain.args[0]) + 1
            entry = self._entry(domain.values, at, numbers)
            if count <= _LISTED:
                return [entry(k) for k in range(count)]
            if entry(0) != entry(1):
                raise CannotTell("a long sequence is written down only if it is constant")
            return {EVERY: entry(0)}
        if isinstance(domain, Functions) and isinstance(domain.argument, Arrays):
            parts = old["coordinates"][:1] * size_of(at.value(domain.argument.args[0], numbers))
            return {"constant": old["constant"], "coordinates": parts}
        if isinstance(old, dict) and "values" in old and isinstance(values := domain.args[-1], Arrays):
            vector = self._value(values, None, at, numbers)
            return {**old, "values": [_scaled(vector, (-1) ** k) for k in range(len(old["values"]))]}
        return old

    def _entry(self, values: Domain, at: ExactEvaluator, numbers: dict[str, Any]) -> Callable[[int], Any]:
        if not isinstance(values, Numbers | Arrays):
            raise CannotTell("a sequence of this kind has no pattern")
        if isinstance(values, Arrays):
            ones = self._value(values, None, at, numbers)
            return lambda k: _scaled(ones, self.pattern(k, k))
        low, high = (at.end(end, numbers) for end in values.span.args)
        low, high = (end if isinstance(end, float) else fraction(end) for end in (low, high))
        # An open end is approached, and a pattern's 1 is the top of a bounded range.
        room = (high - low) / 1000 if math.isfinite(high - low) else Fraction(1, 1000)
        low, high = low + room * (values.span.op[0] == "("), high - room * (values.span.op[1] == ")")
        top = high if math.isfinite(high) else max(1, low)
        return lambda k: str(min(max(top * self.pattern(k, k), low), high))


def _scaled(array: Any, factor: Fraction | int) -> Any:
    return (
        [_scaled(part, factor) for part in array]
        if isinstance(array, list)
        else str(Fraction(array) * factor)
    )


def _rising(seen: list[tuple[int, float]], share: float) -> bool:
    """Whether the ratio's last rise, for each doubling, is at least this share of the one before."""
    before, last = ((b - a) / math.log(n / m) for (m, a), (n, b) in pairwise(seen[-3:]))
    return last > 1e-12 and last >= share * before


def _crossing(first: tuple[int, float], second: tuple[int, float]) -> int:
    """The size just past which a power law through these ratios reaches 1."""
    (m, a), (n, b) = first, second
    if min(a, b) <= 0:
        return 4 * n
    doublings = math.log2(n / m) * math.log(1 / b) / math.log(b / a)
    return max(math.floor(n * 2 ** min(doublings, 30) + 1e-6) + 1, n + 1 + n // 50)
