"""Tries a step at random points, to choose what is worth the checker's time. It is never believed.

An unknown function takes a value drawn from its name and its arguments, so equal arguments give equal values.
"""

from __future__ import annotations

import math
import random
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import lru_cache, reduce
from typing import Any

import numpy as np

from proofkit.reader.dependence import LAW, SLACK
from proofkit.reader.terms import BINDERS, INFINITY, MATRIX, SCALAR, VECTOR, ZERO, Term, loose, walk

DIMENSION = 3
TOLERANCE = 1e-9
POINTS = 32  # at which an inequality must hold
_NEAR = 0.1
_WEIGHTS = (0.2, 0.3, 0.5)
_GAUSS = ((0.5 - 0.15**0.5, 5 / 18), (0.5, 8 / 18), (0.5 + 0.15**0.5, 5 / 18))  # exact up to degree 5
_REACHES = (1.0, 0.5, 1.5, 1.0, 3.0, 7.0, 2.0, 7.0)  # the logarithms of the largest numbers, by seed
_MAX_TERMS = 12
_PUSHED_REACH, _MAX_PUSHED = 10.0, 5
_UNDEFINED = (ArithmeticError, ValueError, TypeError, np.linalg.LinAlgError)
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{
        name: getattr(math, name)
        for name in [
            "exp",
            "log",
            "sqrt",
            "sin",
            "cos",
            "tan",
            "asin",
            "acos",
            "atan",
            "sinh",
            "cosh",
            "tanh",
            "erf",
            "floor",
            "ceil",
        ]
    },
    "Abs": abs,
    "Max": max,
    "Min": min,
    "sign": np.sign,
    "factorial": lambda x: math.gamma(x + 1),
    "binomial": lambda n, k: math.gamma(n + 1) / math.gamma(k + 1) / math.gamma(n - k + 1),
    "trace": np.trace,
    "det": np.linalg.det,
    "inv": np.linalg.inv,
    "lmin": lambda a: np.linalg.eigvalsh((a + a.T) / 2)[0],
    "lmax": lambda a: np.linalg.eigvalsh((a + a.T) / 2)[-1],
    "smin": lambda a: np.linalg.norm(a, -2),
    "smax": lambda a: np.linalg.norm(a, 2),
}
_ORDERS = {"2": None, "F": None, "op": 2, "1": 1, "oo": np.inf}


def is_inexact(term: Term) -> bool:
    """Whether sampling cannot be trusted to see that it holds."""
    return any(
        part.op in ("integral", "limit") or part == INFINITY or part.name in ("lesssim", "finite")
        for part in walk(term)
    )


@lru_cache(maxsize=2**14)
def cost(term: Term) -> int:
    """About how many values it takes to find its own at one point."""
    repeats = len(_WEIGHTS) if term.op in BINDERS or term.op == "mean" else 1
    return 1 + repeats * sum(map(cost, term.args))


class FloatPoint:
    """The seed says how far from 1 the numbers lie. With `tight`, all are positive and no fact has slack.

    At a `flat` point all vectors lie on one axis and nothing is random, so textbook bounds are sharp.
    """

    def __init__(
        self,
        seed: int,
        wholes: frozenset[str],
        tight: bool = False,
        flat: bool = False,
        pushed: tuple[str, float] | None = None,
    ) -> None:
        """`pushed` has the stem of a symbol, and how far along its range its values lie."""
        self._pushed = pushed
        self._seed, self._wholes, self._positive, self._flat = seed, wholes, tight, flat
        self._slack = 0.0 if tight else (1e-3, 1.0, 40.0)[seed % 3]
        self.is_extreme = _REACHES[seed % len(_REACHES)] == max(_REACHES)
        self._values: dict[object, Any] = {}

    def gap(self, relation: Term) -> float | None:
        """By how much it fails, relative to its sides: 0 if they are equal. None where undefined."""
        try:
            with np.errstate(all="raise"):
                left, right = (self.value(side, {}, 0) for side in relation.args)
                scale = (
                    float(np.max(np.abs(left)) + np.max(np.abs(right)))
                    if relation.args[0].shape != SCALAR or relation.args[1].shape != SCALAR
                    else abs(left) + abs(right)
                )
                difference = left - right
        except _UNDEFINED:
            return None
        if isinstance(difference, np.ndarray):
            difference = float(np.max(np.abs(difference)))
        if not math.isfinite(scale) or 0 < scale < 1e-200:
            return None
        has_zero = any(side.op == "number" for side in relation.args)
        if abs(difference) <= TOLERANCE * (scale + has_zero):
            return 0.0
        signed = {
            "<": difference,
            "<=": difference,
            "lesssim": difference,
            ">": -difference,
            ">=": -difference,
        }
        return float(
            signed.get(relation.name, -abs(difference) if relation.name == "!=" else abs(difference)) / scale
        )

    def value(self, term: Term, bound: Mapping[str, float], outcome: int) -> Any:
        if term.op == "number":
            return self._slack if term is SLACK else _number(term.name)
        names, is_random = _inputs(term)
        place = (term, outcome * is_random, *[bound[name] for name in names]) if names or is_random else term
        if (value := self._values.get(place)) is None:
            value = self._values[place] = self._compute(term, bound, outcome)
        return value

    def _compute(self, term: Term, bound: Mapping[str, float], outcome: int) -> Any:
        op = term.op
        if op in ("bound", "outcome"):
            return bound[term.name] if op == "bound" else outcome * (not self._flat)
        if op == "mean":
            return sum(weight * self.value(term.args[0], bound, at) for at, weight in enumerate(_WEIGHTS))
        if op == "conditional":
            told = zlib.crc32(term.args[1].name.encode()) % len(
                _WEIGHTS
            )  # the one outcome that is told apart
            alike = {at: weight for at, weight in enumerate(_WEIGHTS) if (at == told) == (outcome == told)}
            total = sum(weight * self.value(term.args[0], bound, at) for at, weight in alike.items())
            return total / sum(alike.values())
        if op in BINDERS:
            return self._binder(term, bound, outcome)
        args = [self.value(arg, bound, outcome) for arg in term.args]
        match op:
            case "symbol":
                return self._draw(term, args)
            case "add":
                return sum(args[1:], args[0])
            case "neg":
                return -args[0]
            case "mul":
                return math.prod(args)
            case "matmul":
                return reduce(np.matmul, args)
            case "div":
                return args[0] / args[1]
            case "pow":
                return math.pow(*args)
            case "call":
                return _FUNCTIONS[term.name](*args)
            case "inner":
                return float(np.vdot(*args))
            case "norm":
                return float(
                    np.linalg.norm(
                        args[0] if term.args[0].shape == MATRIX else args[0].ravel(), _ORDERS[term.name]
                    )
                )
            case "transpose":
                return args[0].T
            case "eye":
                return np.eye(DIMENSION)
            case "relation":
                left, right = args
                is_equal = bool(np.all(np.abs(left - right) <= TOLERANCE * (np.abs(left) + np.abs(right))))
                if (
                    term.name in ("==", "!=")
                    and not is_equal
                    and not float(np.sum(left - right)).is_integer()
                ):
                    # Two real numbers that are drawn are never equal, but the paper's are at times.
                    is_equal = int(1e4 * abs(float(np.sum(left - right)))) % 2 == 0
                return (
                    {"==": is_equal, "!=": not is_equal}.get(term.name)
                    if term.name in ("==", "!=")
                    else ("=" in term.name if is_equal else (left < right) == ("<" in term.name))
                )
            case "indicator":
                return float(args[0])
        return all(args) if op == "and" else any(args) if op == "or" else not args[0]

    def _binder(self, term: Term, bound: Mapping[str, float], outcome: int) -> Any:
        ends = [self.value(end, bound, outcome) for end in term.args[1:]]
        points: Sequence[float] = (1, 2, 3)
        if len(ends) == 2 and term.op == "integral":
            width = 9 if math.isinf(ends[1]) else ends[1] - ends[0]
            return width * sum(
                weight * self.value(term.args[0], {**bound, term.name: ends[0] + share * width}, outcome)
                for share, weight in _GAUSS
            )
        if len(ends) == 2:
            low, high = round(ends[0]), round(ends[1] if math.isfinite(ends[1]) else ends[0] + 3)
            if high - low > _MAX_TERMS:
                raise OverflowError
            points = range(low, high + 1)
        values = [self.value(term.args[0], {**bound, term.name: point}, outcome) for point in points]
        if not values and term.shape != SCALAR:
            raise ValueError  # an empty sum has no shape here
        if term.op == "average":
            weights = [ends[0], (1 - ends[0]) / 3, 2 * (1 - ends[0]) / 3]
            return sum(weight * value for weight, value in zip(weights, values, strict=True))
        return {"product": math.prod, "sup": max, "inf": min, "all": all}.get(term.op, sum)(values)  # type: ignore[operator]

    def _draw(self, symbol: Term, args: Sequence[Any]) -> Any:
        digests = (
            f"{float(np.vdot(arg, _digest(arg.shape))) if isinstance(arg, np.ndarray) else arg + 0.0:.7e}"
            for arg in args
        )
        seed = zlib.crc32(f"{self._seed} {symbol.name} {symbol.form} {' '.join(digests)}".encode())
        pushed = self._pushed[1] if self._pushed and self._pushed[0] == symbol.name else None
        if symbol.shape in (VECTOR, MATRIX):
            array = _array(seed, symbol.shape, symbol.span, min(_REACHES[self._seed % len(_REACHES)], 4))
            array = array if pushed is None else array * math.exp(_PUSHED_REACH * (pushed - 0.5))
            return array[0, 0] * np.eye(*array.shape) if self._flat else array
        share = (seed * 2654435761 % 2**32 ^ seed >> 15) * 2246822519 % 2**32 / 2**32
        if symbol.shape == LAW:
            return 0.1 + 0.8 * share
        reach = _REACHES[self._seed % len(_REACHES)]
        if pushed is not None:
            share, reach = pushed + share / 1000, _PUSHED_REACH
        if symbol.span.startswith("int [1, oo") and symbol.name not in self._wholes:
            return int(math.exp(reach * share)) + (reach < 2)
        if symbol.span.startswith("int") or symbol.name in self._wholes:
            return 1 + int(4 * share) if symbol.args else 2 + int(3 * share)
        low, high = _ends(symbol.span or ("(0, oo)" if self._positive else ""))
        if math.isfinite(low):
            return (
                low + (high - low) * share if math.isfinite(high) else low + math.exp(reach * (2 * share - 1))
            )
        return (
            math.copysign(math.exp(reach * (4 * (share % 0.5) - 1)), share - 0.5)
            if math.isinf(high)
            else high - share
        )


@lru_cache(maxsize=512)
def point_at(seed: int, wholes: frozenset[str], tight: bool = False, flat: bool = False) -> FloatPoint:
    """The routes and the edits of a step share most of their terms, and so the values at a point."""
    return FloatPoint(seed, wholes, tight, flat)


@lru_cache(maxsize=2**14)
def _inputs(term: Term) -> tuple[tuple[str, ...], bool]:
    """The bound variables that its value depends on, and whether it depends on the outcome."""
    is_random = term.op == "outcome" or (term.op != "mean" and any(_inputs(arg)[1] for arg in term.args))
    return tuple(sorted(loose(term))), is_random


@lru_cache(maxsize=4096)
def _number(text: str) -> float:
    above, _, below = text.partition("/")
    return {"pi": math.pi, "oo": math.inf}.get(text) or float(above) / float(below or 1)


@lru_cache(maxsize=256)
def _ends(span: str) -> tuple[float, float]:
    try:
        low, high = (
            -_number(end[1:]) if end[0] == "-" else _number(end)
            for end in span[1:-1].replace(" ", "").split(",")
        )
    except (ValueError, IndexError):
        return -math.inf, math.inf
    return low, high


@lru_cache(maxsize=16)
def _digest(shape: tuple[int, ...]) -> Any:
    return np.sqrt(np.arange(2, 2 + math.prod(shape))).reshape(shape)


@lru_cache(maxsize=4096)
def _array(seed: int, shape: str, span: str, reach: float) -> Any:
    draw = random.Random(seed)
    columns = 1 if shape == VECTOR else DIMENSION
    entries = np.array([draw.gauss(0, 1) for _ in range(DIMENSION * columns)]).reshape(DIMENSION, columns)
    entries *= math.exp(draw.uniform(-reach, reach))
    return entries + entries.T if span == "symmetric" else entries @ entries.T if span else entries


def wholes_in(terms: Sequence[Term]) -> frozenset[str]:
    ends = (
        end
        for part in walk(*terms)
        if part.op in ("sum", "product", "sup", "inf", "all")
        for end in part.args[1:]
    )
    return frozenset(part.name for part in walk(*ends) if part.op == "symbol")


def gaps(relation: Term, conditions: Sequence[Term] = (), tries: int = 160) -> Iterator[float]:
    """Its gap at each point where it is defined and the conditions hold."""
    wholes = wholes_in([relation, *conditions])
    found = 0
    for seed in range(tries):
        if seed == tries // 4 and found < 2:
            return
        point = point_at(seed, wholes)
        is_allowed = all((gap := point.gap(condition)) is not None and gap <= 0 for condition in conditions)
        if is_allowed and (gap := point.gap(relation)) is not None:
            found += 1
            yield gap


def holds(relation: Term, conditions: Sequence[Term] = ()) -> bool:
    """Whether it seems to. An equation needs few points, and an inequality more.

    So does an equation between events, since two different ones often agree at a point.
    """
    few = POINTS if any(part.op == "indicator" for part in walk(relation)) else 4
    seen = equal = 0
    for gap in gaps(relation, conditions):
        if gap > (1e-6 if seen > 3 else 0):
            return False
        seen, equal = seen + 1, equal + (gap == 0)
        if seen >= (few if equal == seen else POINTS):
            break
    return seen >= (4 if equal == seen else 12)


def breaks_when_pushed(relation: Term, conditions: Sequence[Term], letters: Collection[str]) -> bool:
    """Whether it fails once one of these letters is very large, or very small.

    An inequality between unrelated terms often holds at every point that is drawn.
    """
    wholes = wholes_in([relation, *conditions])
    for letter in sorted(letters)[:_MAX_PUSHED]:
        for seed, share in enumerate((0.998, 0.001, 0.498)):
            point = FloatPoint(3 * seed, wholes, pushed=(letter, share))
            is_allowed = all((gap := point.gap(each)) is not None and gap <= 0 for each in conditions)
            if is_allowed and (point.gap(relation) or 0) > _NEAR:
                return True
    return False


def is_loose(relation: Term) -> bool:
    """Whether no point comes near to breaking it. It is then plain, or true only at the points tried."""
    if relation.name == "==" or ZERO in relation.args:
        return False
    wholes, small = wholes_in([relation]), relation.with_args((relation.args[">" in relation.name], ZERO))
    points = (point_at(seed, wholes) for seed in range(POINTS))
    # Events are so rare that both sides are often 0.
    return all(
        (gap := point.gap(relation)) is None or gap < -_NEAR or not point.gap(small) for point in points
    )
