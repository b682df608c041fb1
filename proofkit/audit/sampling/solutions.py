"""The value of a variable that equations give: by recursion, or by integrating a flow."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np
from scipy.integrate import RK45

from proofkit.audit.sampling.equations import Equation
from proofkit.audit.sampling.quantifiers import Sampler
from proofkit.audit.sampling.relations import TRUE
from proofkit.audit.sampling.trends import DRAWS
from proofkit.audit.sampling.values import (
    NAN,
    OUTCOME,
    Lazy,
    Unreadable,
    Values,
    between,
    chosen,
    entry,
    everywhere,
    single,
)
from proofkit.language.domains import Arrays, Domain, Indexed, Integers
from proofkit.language.tree import ZERO, Call, Num, Var, free_names
from proofkit.numerics.floats.arrays import squeezed

_TOLERANCE, _FIRST_STEP, _MOST_STEPS = 1e-4, 0.5, 2000


class Solution:
    """Where no equation speaks, the variable is as `default`. `values` holds the other variables."""

    def __init__(
        self, at: Sampler, equations: Sequence[Equation], domain: Domain, values: Values, default: Any
    ) -> None:
        self.at, self.domain, self.values, self.default = at, domain, values, default
        self.explicit = [equation for equation in equations if equation.time is None]
        self.motion = next((equation for equation in equations if equation.time is not None), None)
        self.count = len(equations[0].places)
        self._known: dict[Hashable, Any] = {}
        self._flows: dict[Hashable, _Flow] = {}

    @property
    def variable(self) -> Lazy:
        def at(outcome: Any) -> Any:
            default = self.default.at(outcome) if isinstance(self.default, Lazy) else self.default
            return self._part(self.domain.outcomes, outcome, (), lambda: default)

        return Lazy(at)

    def _part(self, domain: Domain, outcome: Any, places: tuple[Any, ...], default: Callable[[], Any]) -> Any:
        if len(places) == self.count:
            return (
                self._moved(outcome, places, default)
                if self.motion
                else self.stated(outcome, places, default)
            )
        if isinstance(domain, Indexed):
            return lambda *more: self._part(
                domain.values, outcome, (*places, *more), lambda: default()(*more)
            )
        sort, at = cast(Arrays, domain).sort, self.at
        height, width = (single(at.value(size, self.values)) for size in (sort.rows, sort.columns))
        grid = np.indices((int(height), int(width))) + 1.0

        def at_indices(*indices: Any) -> Any:
            return self._part(domain, outcome, (*places, *indices[: self.count - len(places)]), lambda: NAN)

        stack = at.over((self, len(places)), at_indices, *map(at.axis, grid))
        return squeezed(np.moveaxis(stack, 0, -1).reshape(*stack.shape[1:], *grid.shape[1:]))

    def stated(self, outcome: Any, places: Sequence[Any], default: Callable[[], Any]) -> Any:
        """The value at these places, by the equations that have no derivative."""
        # A recursion that uses a value twice would otherwise take exponential time.
        plain = all(isinstance(x, np.float64) for x in (outcome, *places))
        if (key := (self.at.run, outcome, *places) if plain else None) in self._known:
            found, blur = self._known[key]
            self.at.approximated(blur)
            return found
        for equation in self.explicit:
            if (values := self._matched(equation, outcome, places)) is not None:
                found = self.at.value(equation.term, values)
                if isinstance(found, np.ndarray | float) and np.any(np.isnan(found)):
                    self.at.left_open = True
                if plain and np.size(found) == 1:
                    self._known[key] = found, self.at.blur
                return found
        return default()

    def _matched(self, equation: Equation, outcome: Any, places: Sequence[Any]) -> Values | None:
        values = self.values | {OUTCOME: outcome}
        for pattern, x in zip(equation.places, places, strict=True):
            match pattern:
                case Num(number) if not single(x == float(number)):
                    return None
                case Call(_, (Var(name), Num(step))):
                    values[name] = x - float(step)
                case Var(name):
                    values[name] = x
        applies = all(
            single(self.at.admits(domain, values[name], values)) for name, domain in equation.part.bound
        )
        applies = applies and all(
            single(self.at.truth(guard, values) == TRUE) for guard in equation.part.guards
        )
        return values if applies else None

    def _moved(self, outcome: Any, places: Sequence[Any], default: Callable[[], Any]) -> Any:
        """The last places, if they are finite ranges, list the state. Any others pick out one flow."""
        motion = cast(Equation, self.motion)
        time, domains = cast(int, motion.time), dict(motion.part.bound)
        listed = len(places)
        while listed - 1 > time and isinstance(
            domains.get(getattr(motion.places[listed - 1], "name", "")), Integers
        ):
            listed -= 1
        fixed = [x if callable(x) else single(x) for x in places[:listed]]
        if not self.domain.random or outcome.size > DRAWS:  # a few outcomes are integrated side by side
            outcome = single(outcome if self.domain.random else self.values[OUTCOME])
        if (
            key := (self.at.run, outcome.shape, outcome.tobytes(), *fixed[:time], *fixed[time + 1 :])
        ) not in self._flows:
            self._flows[key] = _Flow(self, motion, outcome, fixed)
        self.at.approximated(10 * _TOLERANCE)
        return self._flows[key].entry(float(fixed[time]), places[listed:], default)

    def default_at(self, outcome: Any, places: Sequence[Any]) -> Any:
        found, domain, rest = self.default, self.domain.outcomes, list(places)
        found = found.at(outcome) if isinstance(found, Lazy) else found
        while rest and isinstance(domain, Indexed):
            count = len(domain.arguments)
            found, domain, rest = found(*rest[:count]), domain.values, rest[count:]
        return entry(found, *rest) if rest else found


class _Block(NamedTuple):
    """Entries of the state whose last indices fill a box."""

    firsts: tuple[float, ...]
    shape: tuple[int, ...]
    offset: int


class _Flow:
    """One solution of a differential equation, integrated as far as it is read."""

    def __init__(self, owner: Solution, motion: Equation, outcome: Any, fixed: Sequence[Any]) -> None:
        if motion.part.guards or not all(isinstance(place, Var) for place in motion.places):
            raise Unreadable("a differential equation holds only in part")
        self.owner, self.at, self.motion, self.outcome, self.fixed = owner, owner.at, motion, outcome, fixed
        names = [cast(Var, place).name for place in motion.places]
        self.time, self.indices = names[cast(int, motion.time)], names[len(fixed) :]
        self.values = owner.values | {OUTCOME: outcome} | dict(zip(names, fixed, strict=False))
        start = owner.explicit[0].places[cast(int, motion.time)] if owner.explicit else ZERO
        self.start = float(cast(Num, start).value)
        self.blocks: dict[tuple[float, ...], _Block] = {}
        self.size = 0
        for outer, firsts, shape in self._boxes((), self.values):
            self.blocks[outer] = _Block(firsts, shape, self.size)
            self.size += math.prod(shape)
        self._draws = np.arange(outcome.size).reshape(outcome.shape)
        self._states: dict[float, np.ndarray] = {}
        self._solvers: dict[float, tuple[RK45, list[Any]]] = {}
        self._stage: tuple[float, np.ndarray] | None = None

    def _boxes(self, outer: tuple[float, ...], values: Values) -> Iterator[tuple[Any, Any, Any]]:
        names = self.indices[len(outer) :]
        domains = [cast(Integers, dict(self.motion.part.bound)[name]) for name in names]
        if free_names(*domains).isdisjoint(names):
            ranges = [self.at.counted(*self.at.ends(domain, values)).ravel() for domain in domains]
            if all(map(len, ranges)):
                yield outer, tuple(x[0] for x in ranges), tuple(map(len, ranges))
            return
        for index in self.at.counted(*self.at.ends(domains[0], values)).ravel():
            yield from self._boxes((*outer, index), values | {names[0]: index})

    def entry(self, time: float, indices: Sequence[Any], default: Callable[[], Any]) -> Any:
        looped = len(next(iter(self.blocks), ()))
        if (block := self.blocks.get(tuple(map(single, indices[:looped])))) is None:
            return default()
        inside, place = True, np.float64(0)
        for index, first, count in zip(indices[looped:], block.firsts, block.shape, strict=True):
            inside, place = inside & between(index, first, first + count - 1), place * count + index - first
        place = block.offset + np.where(inside, place, 0).astype(int)
        found = self._state(time)[place * self._draws.size + self._draws]
        return found if everywhere(inside) else chosen(inside, found, default())

    def _filled(self, term: Callable[..., Any]) -> np.ndarray:
        """A state, from a function of its indices."""
        with self.at.apart(self.outcome):
            state = np.concatenate([self._box(term, *pair) for pair in self.blocks.items()])
        if not np.all(np.isfinite(state)):
            raise Unreadable("a differential equation could not be solved")
        return state

    def _box(self, term: Callable[..., Any], outer: tuple[Any, ...], block: _Block) -> np.ndarray:
        grid = (
            self.at.axis(first + x) for first, x in zip(block.firsts, np.indices(block.shape), strict=True)
        )
        found = term(*outer) if not block.shape else self.at.over(self.motion, partial(term, *outer), *grid)
        if not isinstance(found, np.ndarray | float):
            raise Unreadable("a differential equation must be stated for numbers")
        return np.broadcast_to(found, (math.prod(block.shape), *self.outcome.shape)).ravel()

    def _first(self, *indices: Any) -> Any:
        places = [*self.fixed, *indices]
        places[cast(int, self.motion.time)] = np.float64(self.start)
        return self.owner.stated(self.outcome, places, lambda: self.owner.default_at(self.outcome, places))

    def _velocity(self, time: float, state: np.ndarray) -> np.ndarray:
        values = self.values | {self.time: np.float64(time)}
        self._stage = time, state
        try:
            return self._filled(
                lambda *indices: self.at.value(
                    self.motion.term, values | dict(zip(self.indices, indices, strict=True))
                )
            )
        finally:
            self._stage = None

    def _state(self, time: float) -> np.ndarray:
        if self._stage is not None:
            if time == self._stage[0]:
                return self._stage[1]
            if time != self.start:
                raise Unreadable("a differential equation looks at another time")
        if time not in self._states:
            self._states[time] = self._filled(self._first) if time == self.start else self._integrated(time)
        return self._states[time]

    def _integrated(self, time: float) -> np.ndarray:
        if not np.isfinite(time):
            raise Unreadable("a flow is read at no time")
        if (way := float(np.sign(time - self.start))) not in self._solvers:
            tolerance = _TOLERANCE / 4**self.at.run
            first = self._state(self.start)
            solver = RK45(
                self._velocity,
                self.start,
                first,
                way * np.inf,
                first_step=_FIRST_STEP,
                rtol=tolerance,
                atol=tolerance,
            )
            self._solvers[way] = solver, []
        solver, pieces = self._solvers[way]
        while way * (time - solver.t) > 0:
            if solver.status != "running" or solver.step() or len(pieces) > _MOST_STEPS:
                raise Unreadable("a differential equation could not be solved")
            pieces.append(solver.dense_output())
        return next(piece for piece in pieces if way * (time - piece.t) <= 0)(time)
