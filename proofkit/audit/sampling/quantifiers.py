"""`All` and `Exists`. A finite range is gone through, and any other is sampled.

A sample can break an `All`, and can answer an `Exists`. That no sampled value answers an `Exists` shows
nothing, unless the statement leaves no choice: a null set is missed by every arbitrary point, and independent
variables with stated laws have only one joint law.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, cast

import numpy as np

from proofkit.audit.sampling.members import LANDMARKS, SCALE, DrawnMember, Stock, scattered
from proofkit.audit.sampling.relations import FALSE, TRUE, UNDEFINED, UNKNOWN, Relations
from proofkit.audit.sampling.values import Values, single
from proofkit.language.domains import Domain, Indexed, Integers, Interval, Numbers, Random, Sequences
from proofkit.language.tree import (
    INFINITY,
    Bind,
    Call,
    Expr,
    Var,
    call,
    conjuncts,
    free_names,
    joined,
    op_of,
    ops_in,
    walk,
)

_NULL, _LISTS = "#null", "#lists"  # among the values: the name of a null set, and the lists chosen so far
_POINTS, _OUTER_POINTS, _POINTS_SINGLY, _MOST_LISTED = 96, 12, 8, 10_000
_STEPS = (0, 1, 2, 3, 6)
_LENGTHS = (0, 1, 4, 4000)  # a sum over very many short pieces is what tells a rough function
_CHOICES = (1.0, 0.1, 0.01, 0.001, 0.0001, 0.0, 2.0, 10.0, 100.0, 1000.0, -1.0, -10.0)


class Sampler(Relations):
    def judge_All(self, binder: Bind, values: Values, wanted: bool) -> Any:
        domain = cast(Domain, binder.args[0])
        if (points := self._listed(domain, values)) is not None:
            return self._at_points([binder], [points], True, values, wanted, most=None)
        if isinstance(domain, Integers):
            found = self._over_integers(binder, domain, values, wanted)
        elif isinstance(domain, Interval):
            found = self._over_reals(binder, values, wanted)
        else:
            found = self._over_members(binder, values, wanted)
        if wanted or np.all(found != TRUE):
            return found
        return np.minimum(found, self.unknown(f"no value of {binder.names[0]} that was tried serves"))

    def judge_Exists(self, binder: Bind, values: Values, wanted: bool) -> Any:
        (name,), domain, parts = binder.names, cast(Domain, binder.args[0]), conjuncts(binder.body)
        if not wanted or self._listed(domain, values) is not None:
            denial = Bind("All", binder.names, call("not", binder.body), binder.args)
            return self.truth(call("not", denial), values, wanted)
        if (null := call("null", Var(name))) in parts and parts[1:]:
            rest = joined("and", [part for part in parts if part != null])
            return self.truth(rest, values | {name: np.zeros_like, _NULL: name})
        found: Any = FALSE
        for choice, inside in self._choices(name, domain, values):
            truth = self.truth(binder.body, values | choice)
            if np.all((found := np.maximum(found, np.where(inside, truth, FALSE))) == TRUE):
                return found
            if _has_one_law(binder):  # which is that of the first stock member
                return found
        return np.maximum(found, self.unknown(f"no value of {name} that was tried serves"))

    def _choices(self, name: str, domain: Domain, values: Values) -> Iterator[tuple[Values, Any]]:
        if not isinstance(domain, Numbers):
            yield from (({name: member.value}, True) for member in self.members(name, domain, values))
            return
        at_hand = [x for x in values.values() if isinstance(x, np.ndarray | np.float64)]
        for x in (*map(np.float64, _CHOICES), *self.ends(domain, values), *at_hand[::-1]):
            if np.any(inside := self.admits(domain, x, values) & np.isfinite(x)):
                yield {name: x, SCALE: np.abs(x)}, inside

    def members(self, name: str, domain: Domain, values: Values) -> Iterator[DrawnMember]:
        """The stock members that are seen to lie in the domain."""
        stock = Stock(self, name, values)
        found: Iterator[DrawnMember] = stock.of(domain)
        if _LISTS in values and _is_list(domain):
            others = [member for owner, member in values[_LISTS] if owner == domain]
            found = chain(stock.beside(cast(Sequences, domain), others), found)
        lenient, tests, seen = self.lenient, self.tests, self.seen
        for member in found:
            self.lenient = False
            try:
                fits = self.contains(domain, member.value, values, laws=False)
            finally:
                self.lenient, self.tests, self.seen = lenient, tests, seen
            if fits == TRUE:
                yield member
            tests, seen = self.tests, self.seen

    def contains(self, domain: Domain, value: Any, values: Values, laws: bool = True) -> int:
        """Whether the value lies in the domain. Without `laws`, a random member's law is ignored."""
        member = Var("#member")
        if domain.random and not laws:
            conditions: list[Expr] = [call("surely", part) for part in domain.outcomes.membership(member)]
        else:
            conditions = domain.membership(member)
        if isinstance(domain, Numbers) or (isinstance(domain, Indexed) and _is_plain(domain)):
            conditions = [*domain.totality(member), *conditions]
        plain = {name: x for name, x in values.items() if name not in (SCALE, _LISTS, _NULL)}
        return int(np.min(self.truth(Call("and", tuple(conditions)), plain | {member.name: value})))

    def _listed(self, domain: Domain, values: Values) -> np.ndarray | None:
        if not isinstance(domain, Integers):
            return None
        first, last = map(single, self.ends(domain, values))
        return self.counted(first, last) if last - first < _MOST_LISTED else None

    def _over_members(self, binder: Bind, values: Values, wanted: bool) -> Any:
        (name,), domain = binder.names, cast(Domain, binder.args[0])
        values = {_LISTS: (), **values}
        found: Any = None
        for member in self.members(name, domain, values):
            lists = (*values[_LISTS], (domain, member.value))
            truth = self.truth(binder.body, values | {name: member.value, _LISTS: lists}, wanted)
            found = truth if found is None else np.minimum(found, truth)
            if np.all(found <= UNDEFINED):
                self._note(f"{name} = {member.text}")
                break
        return self.unknown(f"no stock value of {name} lies in its domain") if found is None else found

    def _over_integers(self, binder: Bind, domain: Integers, values: Values, wanted: bool) -> Any:
        first, last = map(single, self.ends(domain, values))
        start = first if np.isfinite(first) else min(last, 3) - 6
        lists = (node for node in walk(binder.body) if isinstance(node, Sequences))
        if any(binder.names[0] in free_names(node.indices) for node in lists):
            points = [start + step for step in _LENGTHS]
        else:  # from the start, and from a threshold that an `Exists` chose
            origins = dict.fromkeys((start, np.ceil(single(values.get(SCALE, start)))))
            points = [origin + step for step in _STEPS for origin in origins]
        inside = [x for x in dict.fromkeys(points) if first <= x <= last]
        return self._at_points([binder], [self.axis(inside)], True, values, wanted)

    def _over_reals(self, binder: Bind, values: Values, wanted: bool) -> Any:
        """Neighbouring binders share one axis, so that the cost does not multiply."""
        binders = [binder]
        while (
            isinstance(inner := binders[-1].body, Bind)
            and inner.op == "All"
            and isinstance(inner.args[0], Interval)
        ):
            binders.append(inner)
        count = _OUTER_POINTS if "Exists" in ops_in(binder.body) else _POINTS
        points, inside, known = [], True, dict(values)
        for each in binders:
            domain = cast(Interval, each.args[0])
            points.append(x := self._reals(each, domain, count, known, len(binders)))
            inside = inside & self.admits(domain, x, known)
            known[each.names[0]] = x
        return self._at_points(binders, points, inside, values, wanted)

    def _reals(self, binder: Bind, domain: Interval, count: int, values: Values, sharing: int) -> np.ndarray:
        """In turn a landmark, an arbitrary point, and two beside the number that the body measures from."""
        (name,), (low, high) = binder.names, self.ends(domain, values)
        # A tolerance that came out tiny would defeat every delta that can be tried.
        least = 0.05 if count == _OUTER_POINTS else 0.0
        arbitrary = scattered(False, low, high, self.axis(self.rng.uniform(least, 1, count)))
        if _NULL in values and call("apply", Var(values[_NULL]), Var(name)) in walk(binder.body):
            return np.where(low < high, arbitrary, np.nan)
        marks = [x for x in (0.0, 0.1, low, high, *LANDMARKS) if np.any(self.admits(domain, x, values))]
        turn = np.arange(count)
        picks = self.axis(turn // 4 if sharing == 1 else self.rng.integers(len(marks) or 1, size=count))
        special = arbitrary
        for k, mark in enumerate(marks):
            special = np.where(picks % len(marks) == k, mark, special)
        near = arbitrary
        for centre in _centres(binder, values):
            offsets = self.axis(self.rng.uniform(-1, 1, count) / np.where(turn % 4 == 2, 1, sharing))
            middle = self.value(centre, values)
            near = middle + offsets * values.get(SCALE, 0.1)
            near = np.where(self.admits(domain, near, values), near, middle)
        kind = self.axis(turn % 4)
        points = np.where(kind == 0, special, np.where(kind == 1, arbitrary, near))
        return np.where(self.admits(domain, points, values), points, arbitrary)

    def _at_points(
        self,
        binders: Sequence[Bind],
        points: Sequence[np.ndarray],
        inside: Any,
        values: Values,
        wanted: bool,
        most: int | None = _POINTS_SINGLY,
    ) -> Any:
        if not (len(points[0]) and np.any(inside)):
            return TRUE
        names, body = [binder.names[0] for binder in binders], binders[-1].body

        def at(*point: Any) -> Any:
            return self.truth(body, values | dict(zip(names, point, strict=True)), wanted)

        stack = self.over(binders[0], at, *points, most=most)
        stack = np.where(
            np.broadcast_to(inside, np.broadcast(inside, points[0]).shape)[: len(stack)], stack, TRUE
        )
        if np.min(stack) <= UNDEFINED:
            place = np.unravel_index(np.argmin(stack), stack.shape)
            for name, x in reversed(list(zip(names, points, strict=True))):
                self._note(f"{name} = {x[tuple(np.minimum(place, np.array(x.shape) - 1))]:.4g}")
        elif SCALE in values and op_of(body) == "or" and isinstance(binders[0].args[0], Interval):
            return np.minimum(stack.min(axis=0), self._reaches(binders, points, values, most))
        return stack.min(axis=0)

    def _reaches(
        self, binders: Sequence[Bind], points: Sequence[Any], values: Values, most: int | None
    ) -> Any:
        """A delta so small that every sample is excused by the earlier parts of an `or` has shown nothing."""
        excuse = joined("or", list(cast(Call, binders[-1].body).args[:-1]))

        def at(*point: Any) -> Any:
            return self.truth(excuse, values | {b.names[0]: x for b, x in zip(binders, point, strict=True)})

        excused = self.over(excuse, at, *points, most=most).min(axis=0) == TRUE
        return np.where(excused, UNKNOWN, TRUE)

    def _note(self, place: str) -> None:
        self.place = [place, *self.place][:4]


def _centres(binder: Bind, values: Values) -> list[Expr]:
    """The term from which the body measures the distance to the bound variable, if there is one."""
    own = Var(binder.names[0])
    for node in walk(binder.body):
        match node:
            case Call("Abs", (Call("add", (left, Call("neg", (right,)))),)) if own in (left, right):
                other = right if left == own else left
                if own.name not in (names := free_names(other)) and names <= values.keys():
                    return [other]
    return []


def _has_one_law(binder: Bind) -> bool:
    domain = binder.args[0]
    while isinstance(domain, Sequences):
        domain = domain.values
    is_independent = call("independent_members", Var(binder.names[0])) in conjuncts(binder.body)
    return is_independent and isinstance(domain, Random) and domain.law is not None


def _is_list(domain: Domain) -> bool:
    return (
        isinstance(domain, Sequences) and domain.args[1] != INFINITY and isinstance(domain.values, Interval)
    )


def _is_plain(domain: Indexed) -> bool:
    return all(isinstance(part, Numbers) for part in (*domain.arguments, domain.values))
