"""The instances of a relation in one model: an `All` at each of its values, and an event at each outcome."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from proofkit.language.domains import Domain
from proofkit.language.operators import range_of
from proofkit.language.outcomes import negation
from proofkit.language.tree import Bind, Call, Expr, call
from proofkit.trusted.interpretation.values import Values


class GroundInstance(NamedTuple):
    relation: Expr
    bound: Values
    outcome: int | None = None


Points = Callable[[Domain, GroundInstance], Iterable[Any]]


def instances(
    whole: GroundInstance,
    points: Points,
    outcomes: Callable[[Expr], Iterable[int] | None],
    settled: Callable[[Expr, GroundInstance], bool | None],
) -> Iterator[GroundInstance]:
    """Parts that must all hold.

    `outcomes` gives None for an event that stays whole, and `settled` the truth of what no move can change.
    """
    relation, parts = whole.relation, None
    match relation:
        case Call("and", links):
            parts = [whole._replace(relation=link) for link in links]
        case Call("or", options):
            truths = [settled(option, whole) for option in options]
            left = [option for option, truth in zip(options, truths, strict=True) if truth is None]
            parts = [] if any(truths) else [whole._replace(relation=left[0])] if len(left) == 1 else None
        case Call("not", (Bind("Exists", names, body, domain),)):
            parts = [whole._replace(relation=Bind("All", names, call("not", body), domain))]
        case Call("not", (inner,)) if negation(inner) != relation:
            parts = [whole._replace(relation=negation(inner))]
        case Call("surely", (event,)) if (listed := outcomes(event)) is not None:
            parts = [GroundInstance(event, whole.bound, k) for k in listed]
        case Bind("All", (name,), body):
            parts = [
                GroundInstance(body, {**whole.bound, name: x}, whole.outcome)
                for x in points(range_of(relation), whole)
            ]
    if parts is None:
        yield whole
    for part in parts or ():
        yield from instances(part, points, outcomes, settled)
