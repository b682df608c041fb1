"""Comparisons, connectives, and the relations about laws, limits and classes of functions."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import numpy as np

from proofkit.audit.sampling import draws, trends
from proofkit.audit.sampling.averages import Averages
from proofkit.audit.sampling.members import LANDMARKS
from proofkit.audit.sampling.terms import TooLarge
from proofkit.audit.sampling.values import NAN, OUTCOME, Unreadable, Values, Varies, chosen, single
from proofkit.language import parse_relation
from proofkit.language.domains import Functions, Numbers
from proofkit.language.errors import Unhandled
from proofkit.language.operators import COMPARISONS, OPERATORS
from proofkit.language.tree import ONE, Bind, Call, Expr, Var, op_of, substitute
from proofkit.numerics.floats.arrays import rows
from proofkit.search.budget import Budget

# In this order, `and` is the least of its parts, and `or` the greatest.
FALSE, UNDEFINED, UNKNOWN, TRUE = range(4)
_DENIED = np.array([TRUE, UNDEFINED, UNKNOWN, FALSE])
_ROUNDING, _RUNS, _DEVIATIONS = 1e-9, 6, 6
_MICROSECONDS_A_RELATION = 45
_SURE_OUTCOMES, _SURE_OUTCOMES_SINGLY, _PAIRED_OUTCOMES = 64, 2, 2048
_CORNER = 3  # members of a family that stand for it in a test of independence
# For one limit, and for several. They are odd, and the smaller size is even, for a term that swings.
_SIZES, _STAGGERED_SIZES = (15, 31, 63, 127, 511, 2047, 16383), (5, 7, 11, 15, 31, 127)
_SHARE_A_BATCH = 0.025  # of the budget
_CLASSES = {
    "lipschitz": "Abs(f(x) - f(y)) <= c*Abs(x - y)",
    "convex": "2*f((x + y)/2) <= f(x) + f(y)",
    "concave": "2*f((x + y)/2) >= f(x) + f(y)",
    "strongly_convex": "2*f((x + y)/2) + c*(x - y)**2/4 <= f(x) + f(y)",
    "increasing": "(f(x) - f(y))*(x - y) >= 0",
    "decreasing": "(f(x) - f(y))*(x - y) <= 0",
    "differentiable": "defined(Diff(f(u), (u, x)))",
    "smooth": "Abs(Diff(f(u), (u, x)) - Diff(f(u), (u, y))) <= c*Abs(x - y)",
}


class Relations(Averages):
    """A relation `op` is judged by a method `judge_op`. `wanted` is false under an odd number of `not`."""

    def __init__(self, budget: Budget, seed: int) -> None:
        super().__init__(budget, seed)
        self.lenient = False  # whether a near tie goes the way that is wanted, or is an equality
        self.tests = 0  # how many relations without parts were evaluated
        self.doubt = ""  # why the latest UNKNOWN is one
        self.seen = ""  # what the latest failure looked like
        self.place: list[str] = []  # the bound variables there

    def truth(self, relation: Expr, values: Values, wanted: bool = True) -> Any:
        op = op_of(relation)
        self.budget.spend(_MICROSECONDS_A_RELATION)
        try:
            if not (judge := getattr(self, "_compare" if op in COMPARISONS else f"judge_{op}", None)):
                raise Unreadable(f"`{OPERATORS[op].word}` cannot be sampled")
            return judge(relation, values, wanted)
        except (Unreadable, Unhandled, RecursionError) as reason:
            return self.unknown(str(reason) if isinstance(reason, Unreadable) else "it cannot be evaluated")

    def unknown(self, reason: str) -> int:
        self.doubt = reason
        return UNKNOWN

    def judge_not(self, relation: Call, values: Values, wanted: bool) -> Any:
        inner = self.truth(relation.args[0], values, not wanted)
        # `not defined(e) or ...` is how a hypothesis says that it speaks only of where e has a value.
        return (
            np.where(inner == TRUE, FALSE, TRUE)
            if _is_definedness(relation.args[0]) and np.all(inner != UNKNOWN)
            else _DENIED[inner]
        )

    def judge_and(self, relation: Call, values: Values, wanted: bool) -> Any:
        join, settled = (np.minimum, FALSE) if relation.op == "and" else (np.maximum, TRUE)
        found: Any = TRUE - settled
        for part in relation.args:
            if np.all((found := join(found, self.truth(part, values, wanted))) == settled):
                break
        return found

    judge_or = judge_and

    def read_Indicator(self, expr: Call, values: Values) -> Any:
        event = expr.args[0]
        if isinstance(event, Call) and event.op in COMPARISONS and not _is_definedness(event):
            gap, size = self._gap(event, values)
            signs = np.where(np.abs(gap) <= _ROUNDING * size, 0.0, np.sign(gap))
            return chosen(gap == gap, 1.0 * _among(signs, event.op))
        lenient, self.lenient = self.lenient, False
        try:
            truth = self.truth(event, values)
        finally:
            self.lenient = lenient
        if np.any(truth == UNKNOWN):
            raise Unreadable(self.doubt)
        return chosen(truth != UNDEFINED, 1.0 * np.equal(truth, TRUE))

    def read_If(self, expr: Call, values: Values) -> Any:
        holds = self.read_Indicator(expr, values)
        if np.all(holds == 1) or np.all(holds == 0):
            return self.value(expr.args[1 if np.all(holds == 1) else 2], values)
        return chosen(holds == holds, chosen(holds == 1, *(self.value(arg, values) for arg in expr.args[1:])))

    # Comparisons.

    def _gap(self, relation: Call, values: Values) -> tuple[Any, Any]:
        """The left side less the right, at the entry where that is largest, and the size of the sides."""
        left = self.value(relation.args[0], values)
        right = left if _is_definedness(relation) else self.value(relation.args[1], values)
        if callable(left) or callable(right):
            raise Unreadable("families and maps cannot be compared")
        if isinstance(left, np.ndarray | float) and isinstance(right, np.ndarray | float):
            return left - right, np.abs(left) + np.abs(right)
        gaps = rows(left) - rows(right)
        high, low = gaps.max(axis=(-2, -1)), gaps.min(axis=(-2, -1))
        return np.where(high >= -low, high, low), (np.abs(rows(left)) + np.abs(rows(right))).max(
            axis=(-2, -1)
        )

    def _compare(self, relation: Call, values: Values, wanted: bool) -> Any:
        if relation.op == "==" and op_of(relation.args[0]) == "Prob" and relation.args[1] == ONE:
            return self.judge_surely(relation.args[0], values, wanted)  # type: ignore[arg-type]
        self.tests += 1
        outer, self.blur = self.blur, 0.0
        try:
            gap, size = self._gap(relation, values)
            room = _ROUNDING * size + self.blur * (1 + size) + 1e-13
            good = _among(np.where(np.abs(gap) <= room, 0, np.sign(gap)), relation.op) == wanted
            settled = np.all(good & (self.lenient | (np.abs(gap) <= room))) or _is_definedness(relation)
            if self.blur and not self.run and not settled:
                gaps = np.stack(np.broadcast_arrays(gap, *self._further_gaps(relation, values)))
                gap, room = gaps.mean(axis=0), room + _DEVIATIONS * gaps.std(axis=0, ddof=1)
            tie, blurred = np.abs(gap) <= room, self.blur > 0
        finally:
            self.blur = max(outer, self.blur)
        holds = _among(np.where(tie, 0, np.sign(gap)), relation.op)
        if self.lenient and not _is_definedness(relation):
            holds = np.where(tie & (blurred | (gap != 0)), wanted, holds)
        if np.any(
            vague := np.isinf(size) | (tie & (room > (1 + size) / 4)) | (np.isnan(gap) & self.left_open)
        ):
            self.doubt = "a value could not be computed closely enough"
        return np.where(vague, UNKNOWN, np.where(np.isnan(gap), UNDEFINED, TRUE * holds))

    def _further_gaps(self, relation: Call, values: Values) -> list[Any]:
        gaps = []
        try:
            for self.run in range(1, _RUNS):
                gaps.append(self._gap(relation, values)[0])
        finally:
            self.run = 0
        return gaps

    # Laws.

    def judge_surely(self, relation: Call, values: Values, wanted: bool) -> Any:
        def at(outcome: Any) -> Any:
            return self.truth(relation.args[0], values | {OUTCOME: outcome}, wanted)

        return self.over(relation, at, self.outcomes(_SURE_OUTCOMES), most=_SURE_OUTCOMES_SINGLY).min(axis=0)

    def judge_independent(self, relation: Call, values: Values, wanted: bool) -> Any:
        self.tests += 1
        outcomes = self.outcomes(_PAIRED_OUTCOMES)
        with self.inside(_PAIRED_OUTCOMES):
            try:
                parts = [self.value(arg, values | {OUTCOME: outcomes}) for arg in relation.args]
                parts = list(_first_members(parts[0])) if relation.op == "independent_members" else parts
                blocks = [[x + 0 * outcomes for x in _numbers_in(part)] for part in parts]
            except Varies as varies:
                if varies.along(self.depth - 1):
                    raise Unreadable("too few outcomes can be drawn to test independence") from None
                raise
        if wide := [x for block in blocks for x in block if x.size > _PAIRED_OUTCOMES]:
            single(wide[0][0])  # an outer binder must take its points singly
        flat = [np.array([x.reshape(len(x), -1)[:, 0] for x in block]) for block in blocks if block]
        if len(flat) < 2 or draws.seem_independent(flat):
            return TRUE
        self.seen = f"{_PAIRED_OUTCOMES} draws show a dependence"
        return FALSE

    judge_independent_members = judge_independent

    def read_tuple(self, expr: Call, values: Values) -> Any:
        parts = [self.value(arg, values) for arg in expr.args]
        return lambda k: parts[int(k) - 1] if 1 <= k <= len(parts) else NAN

    # Limits in probability.

    def judge_Vanishes(self, relation: Call, values: Values, wanted: bool) -> Any:
        self.tests += 1
        count = single(self.value(relation.args[1], values))
        draw = partial(self._draws, relation, values, count)
        verdict: Callable[[trends.SampledTrend], bool | None] = (
            (lambda trend: trend.vanishes) if relation.op == "Vanishes" else (lambda trend: trend.tight)
        )
        try:
            trend = trends.followed(draw, self._ladder(draw, count), verdict)
        except _NoValue:
            return self.unknown("a value could not be computed") if self.left_open else UNDEFINED
        # Between sizes that are close, a term may rise before it falls.
        if (holds := verdict(trend)) is None or (not holds and trend.sizes[-1] < 8 * trend.sizes[0]):
            return self.unknown(f"the trend is unclear: {trend}")
        self.seen = self.seen if holds else str(trend)
        return TRUE * holds

    judge_Tight = judge_Vanishes

    def _draws(self, relation: Call, values: Values, count: float, size: int, number: int) -> np.ndarray:
        """Samples of the term's absolute value at this size. The sizes that do not grow are 1."""
        n = trends.sizes(size, count, lambda k: np.ones_like(k))
        outcomes = self.axis(self.rng.integers(2**40, size=number).astype(float))

        def at(outcome: Any) -> Any:
            return self.value(relation.args[0], values | {OUTCOME: outcome})(n)

        stack = np.concatenate(
            [self.over(relation, at, part) for part in np.split(outcomes, max(number // trends.DRAWS, 1))]
        )
        found = np.abs([single(x) for x in stack])
        if not np.all(np.isfinite(found)):
            raise _NoValue
        return found

    def _ladder(self, draw: Callable[[int, int], np.ndarray], count: float) -> list[int]:
        """Two sizes far apart, of which the larger is as large as its cost allows."""
        largest, *larger = _SIZES if count <= 1 else _STAGGERED_SIZES
        for size in larger:
            before = self.budget.seconds
            try:
                draw(size, trends.DRAWS)
            except TooLarge:
                break
            largest = size
            if self.budget.seconds < before * (1 - _SHARE_A_BATCH):
                break
        return [max(largest // 128 * 2, 2 if largest < 60 else 4), largest]

    # Functions.

    def judge_null(self, relation: Call, values: Values, wanted: bool) -> Any:
        self.tests += 1
        points = self.axis(self.rng.standard_normal(256) * np.tile([0.1, 1, 1, 10], 64))
        found = self.over(relation, self.value(relation.args[0], values), points)
        return TRUE * np.all(found == 0, axis=0)

    def judge_continuous(self, relation: Call, values: Values, wanted: bool) -> Any:
        self.tests += 1
        function = self.value(relation.args[0], values)

        def jump(x: Any) -> Any:
            near = np.maximum(*(np.abs(function(x + side * 1e-12) - function(x)) for side in (1, -1)))
            return near / (1 + np.abs(function(x)))

        points = self.axis([*LANDMARKS, *self.rng.standard_normal(16)])
        return TRUE * np.all(self.over(relation, jump, points) < 1e-3, axis=0)

    def judge_belongs(self, relation: Call, values: Values, wanted: bool) -> Any:
        function, domain = relation.args
        if not (isinstance(domain, Functions) and isinstance(domain.argument, Numbers)):
            raise Unreadable("a class of functions of a vector cannot be sampled")
        found: Any = TRUE
        for kind in domain.classes:
            terms = {"f": function, "c": kind.args[0] if kind.args else ONE, "x": Var("#x"), "y": Var("#y")}
            law: Expr = substitute(_law_of(kind.op), terms)
            for name in ("#y", "#x"):
                law = Bind("All", (name,), law, (domain.argument,))
            found = np.minimum(found, self.truth(law, values, wanted))
        return found


class _NoValue(Exception):
    """A draw under a limit is undefined."""


@cache
def _law_of(kind: str) -> Expr:
    return parse_relation(_CLASSES[kind], set("fcxy"))


def _is_definedness(relation: Expr) -> bool:
    return isinstance(relation, Call) and relation.op == "==" and relation.args[0] == relation.args[1]


def _among(signs: Any, op: str) -> Any:
    """Whether the comparison holds, at these signs of the left side less the right."""
    return (signs == COMPARISONS[op][0]) | (signs == COMPARISONS[op][-1])


def _first_members(family: Callable[[Any], Any]) -> Iterator[Any]:
    return (family(np.float64(k)) for k in range(_CORNER + 1))


def _numbers_in(value: Any) -> Iterator[Any]:
    """The defined numbers among the first entries or members of the value."""
    if callable(value):
        for member in _first_members(value):
            yield from _numbers_in(member)
        return
    data = rows(value)[..., :_CORNER, :_CORNER]
    entries = (data[..., i, j] for i, j in np.ndindex(data.shape[-2:]))
    yield from (x for x in entries if not np.any(np.isnan(x)))
