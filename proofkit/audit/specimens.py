"""The examples on which a mathematician would first try a statement: ends of ranges, a jump, a kink."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count
from typing import Any

from flint import fmpq

from proofkit.language.domains import Domain, Integers, Interval, Maps, Numbers, Sequences
from proofkit.language.tree import INFINITY, Var, free_names
from proofkit.search.budget import MICROSECONDS_A_STEP, Budget
from proofkit.search.models.guesses import Guessing
from proofkit.search.models.members import Draw
from proofkit.search.models.numbers import PALETTES, NumberRange
from proofkit.search.models.writing import Writer
from proofkit.trusted.errors import Rejected
from proofkit.trusted.evaluation.evaluator import ExactEvaluator
from proofkit.trusted.evaluation.witnesses import RULE, ExactReader, bounds
from proofkit.trusted.interpretation.values import Values
from proofkit.trusted.interpretation.witness_layout import FORMULA

_NUMBERS = [fmpq(text) for text in ("0", "1/10", "1", "-1", "2")]
MAPS = (
    *("step(x)", "x", "Abs(x)", "x**2", "sign(x)", "sin(x)", "sqrt(Abs(x))", "exp(-x**2)", "1/x"),
    *("Indicator(x == 0)", "floor(x)", "1", "0"),
)
MAPS_OF_TWO = ("x*y", "step(x - y)", "Indicator(x == y)", "y/(1 + Abs(x))", "y**x", "x + y", "1", "0")
SEQUENCES = ("(-1)**t", "1/(t + 1)", "t", "1", "t/(t + 1)", "(-1)**t/(t + 1)", "1/2**t", "sqrt(t)", "0")
_DRAWS, _STEPS_A_LIST = 8, 50_000

Witness = dict[str, Any]


def specimens(variables: Sequence[tuple[str, Domain]], budget: Budget) -> Iterator[tuple[Witness, Values]]:
    """Points of the domains. Each variable has a short list, and the sum of the places in them grows."""
    lists: dict[str, list[tuple[Any, Any]]] = {}
    parameters = free_names(*(domain for _, domain in variables))

    def points(position: int, places: int, witness: Witness, values: Values) -> Iterator[Any]:
        budget.spend(10)
        if position == len(variables):
            yield (witness, values) if places == 0 else None
            return
        name, domain = variables[position]
        if (key := f"{name} {[witness[other] for other in sorted(free_names(domain))]}") not in lists:
            lists[key] = _members(name, domain, values, budget)
            if name in parameters:  # a bound of 0 would leave only dull members to the domain that uses it
                lists[key].sort(key=lambda member: member[0] != "1")
        for place, (data, value) in enumerate(lists[key][: places + 1]):
            yield from points(position + 1, places - place, witness | {name: data}, values | {name: value})

    for places in count():
        yield from filter(None, points(0, places, {}, {}))
        if places >= len(variables) * max(map(len, lists.values()), default=0):
            return


def _members(name: str, domain: Domain, values: Values, budget: Budget) -> list[tuple[Any, Any]]:
    """Each as a witness writes it, and as its value."""
    found: list[tuple[Any, Any]] = []
    at = Guessing(_STEPS_A_LIST)
    with suppress(Rejected):
        for data in _candidates(at, domain, values):
            with suppress(Rejected):
                value = ExactReader(at, {name: domain}, {name: data}).variable(name, values)
                if not any(_fails(at, bound, values | {name: value}) for bound in bounds(Var(name), domain)):
                    found += [(data, value)] * all(data != other for other, _ in found)
    budget.spend(at.steps * MICROSECONDS_A_STEP)
    return found


def _fails(at: ExactEvaluator, bound: Any, values: Values) -> bool:
    """What evaluation cannot tell is left to the proof that the point meets the premises."""
    with suppress(Rejected):
        return not at.holds(bound, values)
    return False


def _candidates(at: ExactEvaluator, domain: Domain, values: Values) -> Iterator[Any]:
    match domain:
        case Interval() | Integers():
            span = NumberRange.of(at, domain.span, domain.whole, values)
            numbers = sorted(span.choices(_NUMBERS), key=lambda x: x not in (span.low, span.high))
            yield from map(str, numbers[: len(_NUMBERS)])
        case Maps() if all(isinstance(part, Numbers) for part in domain.args):
            yield from ({RULE: text} for text in (MAPS_OF_TWO if domain.arguments[1:] else MAPS))
        case Sequences() if domain.args[1] == INFINITY and isinstance(domain.values, Numbers):
            yield from ({FORMULA: text} for text in SEQUENCES)
        case _ if not domain.random:
            for turn in range(_DRAWS):
                with suppress(Rejected):
                    draw = Draw(at, random.Random(turn), dict(values), PALETTES[turn], 2)
                    yield Writer().data(draw.member(domain).value(), domain)
