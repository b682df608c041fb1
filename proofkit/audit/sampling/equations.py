"""Finds the premises that give a variable its value, so that an example need not spell that value out.

One equation may give it, or a first value and a step, or a first value and a derivative in time.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import cast

from proofkit.language.domains import Domain
from proofkit.language.tree import (
    ONE,
    Bind,
    Call,
    Expr,
    Num,
    Var,
    call,
    conjuncts,
    defined,
    free_names,
    op_of,
    opened,
)


@dataclass(frozen=True)
class Conjunct:
    """A premise without its `and`: for all `bound`, where the `guards` hold, so does the `relation`."""

    relation: Expr
    bound: tuple[tuple[str, Domain], ...] = ()
    guards: tuple[Expr, ...] = ()


@dataclass(frozen=True)
class Equation:
    """The part of the variable at `places`, or its derivative in the place `time`, is `term`."""

    name: str
    places: tuple[Expr, ...]
    term: Expr
    part: Conjunct
    time: int | None = None

    @property
    def starts(self) -> list[int]:
        return [k for k, place in enumerate(self.places) if isinstance(place, Num)]

    @property
    def steps(self) -> list[int]:
        """The places in which this leads on from another value."""
        later = [k for k, place in enumerate(self.places) if isinstance(place, Call)]
        return later if self.time is None else [self.time]


def split(
    premises: Sequence[Expr], unknowns: Collection[str]
) -> tuple[dict[str, list[Equation]], list[Expr]]:
    """The equations of each unknown that has some, and the premises that they do not make true."""
    equations: dict[str, list[Equation]] = defaultdict(list)
    rest = []
    for premise in (link for whole in premises for link in conjuncts(whole)):
        solved = True
        for part in _parts(Conjunct(premise)):
            found = next((e for e in _equations(part, unknowns) if _joins(e, equations)), None)
            if found:
                equations[found.name].append(found)
            solved = solved and found is not None
        rest += [premise] * (not solved)
    return {name: found for name, found in equations.items() if found}, rest


def is_complete(equations: Sequence[Equation]) -> bool:
    """Whether they leave no first value, and no later one, to be chosen."""
    return len(equations) == 2 or not (equations[0].starts or equations[0].steps)


def _parts(part: Conjunct) -> Iterator[Conjunct]:
    match part.relation:
        case Bind("All", (name,), body, (domain,)):
            yield from _parts(Conjunct(body, (*part.bound, (name, cast(Domain, domain))), part.guards))
        case Call("surely", (event,)) | Call("==", (Call("Prob", (event,)), Num(ONE.value))):
            yield from _parts(Conjunct(event, part.bound, part.guards))
        case Call("and", links):
            yield from (found for link in links for found in _parts(Conjunct(link, part.bound, part.guards)))
        case Call("or", (*denials, last)) if all(op_of(denial) == "not" for denial in denials):
            guards = (cast(Call, denial).args[0] for denial in denials)
            yield from _parts(Conjunct(last, part.bound, (*part.guards, *guards)))
        case _:
            yield part


def _equations(part: Conjunct, unknowns: Collection[str]) -> Iterator[Equation]:
    if op_of(part.relation) != "==":
        return
    left, right = cast(Call, part.relation).args
    bound = dict(part.bound)
    for side, term in ((left, right), (right, left)):
        time = None
        if isinstance(side, Bind) and side.op == "Diff":
            if side is not left:
                continue
            time, side = side.args[0], opened(side, side.args[0])
        name, places = _head(side)
        names = [_variable_of(place) for place in places if not isinstance(place, Num)]
        if name not in unknowns or name in bound or sorted(names) != sorted(bound):
            continue
        guards = tuple(guard for guard in part.guards if guard != defined(term))
        if name not in free_names(*guards, *bound.values()) and (time is None or time in places):
            position = None if time is None else places.index(time)
            yield Equation(name, places, term, Conjunct(part.relation, part.bound, guards), position)


def _head(term: Expr) -> tuple[str, tuple[Expr, ...]]:
    if isinstance(term, Call) and term.op in ("apply", "index"):
        name, places = _head(term.args[0])
        return name, (*places, *term.args[1:])
    return (term.name if isinstance(term, Var) else ""), ()


def _variable_of(place: Expr) -> str:
    match place:
        case Var(name) | Call("add", (Var(name), Num())):
            return name
    return ""


def _joins(new: Equation, equations: dict[str, list[Equation]]) -> bool:
    """Whether it speaks of other places than the variable's earlier equation, and makes no circle."""
    if len(new.steps) > 1 or (not new.steps and new.name in _reached(new.term, equations)):
        return False
    if not (earlier := equations[new.name]):
        return True
    first, later = sorted((earlier[0], new), key=lambda equation: len(equation.steps))
    if earlier[1:] or first.steps or len(first.places) != len(later.places) or not later.steps:
        return False
    return first.starts == later.steps and not later.starts and _begins_after(first, later)


def _begins_after(first: Equation, later: Equation) -> bool:
    if later.time is not None:
        return True
    (position,) = later.steps
    index, step = cast(Call, later.places[position]).args
    least = getattr(dict(later.part.bound)[cast(Var, index).name], "span", call("none", index)).args[0]
    start = cast(Num, first.places[position])
    return isinstance(least, Num) and least.value + cast(Num, step).value > start.value


def _reached(term: Expr, equations: dict[str, list[Equation]]) -> set[str]:
    found, pending = set(), list(free_names(term))
    while pending:
        if (name := pending.pop()) not in found:
            found.add(name)
            for equation in equations.get(name, ()):
                pending += free_names(equation.term) - dict(equation.part.bound).keys()
    return found
