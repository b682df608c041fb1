"""Sharpening strict inequalities between whole numbers."""

from __future__ import annotations

from functools import partial

from proofkit.language.domains import Integers, declared_domain
from proofkit.language.tree import Expr, Num, call, num
from proofkit.search.prove import shapes
from proofkit.search.prove.algebra import combination
from proofkit.search.prove.script import Script, Stuck
from proofkit.trusted.algebra.polynomial import Poly
from proofkit.trusted.algebra.signs import POSITIVE

_FEW = 3


def add_rounded_facts(script: Script) -> bool:
    """A whole number that exceeds a constant is at least the next whole number."""
    found = False
    for fact in shapes.known(script.context):
        if script.context.signs(fact) != POSITIVE:
            continue
        scaled = fact.scaled(1 / abs(fact.lead))
        moving, below = scaled - Poly.number(scaled.offset), int((-scaled.offset).floor())
        if script.context.is_integer(moving) and not script.evident(call(">=", moving.expr, num(below + 1))):
            found |= script.offer("whole_numbers", m=num(below), n=moving.expr)
    return found


def by_few_values(script: Script) -> None:
    """Go through the two or three values of a whole number that stands in a comparison."""
    steps = (unknown for step in script.nearby_terms("step") for unknown in shapes.written_unknowns(step))
    for unknown in dict.fromkeys(steps):
        if isinstance(domain := declared_domain(unknown, script.context.domains), Integers):
            match domain.span.args:
                case (Num(low), Num(high)) if high - low < _FEW and script.first_time(("values", unknown)):
                    _from_value(script, unknown, int(low), int(high))
                    return
    raise Stuck


def _from_value(script: Script, unknown: Expr, value: int, last: int) -> None:
    if value < last:
        script.theorem("next_value", a=num(value), i=unknown)
        at_it, beyond = script.apply("split", fact=next(reversed(script.context.facts)))
        script.settle(at_it, partial(_from_value, unknown=unknown, value=value, last=value))
        script.settle(beyond, partial(_from_value, unknown=unknown, value=value + 1, last=last))
    elif script.context.contradictory:
        script.close("evident")
    else:
        script.replace(unknown, num(value))
        script.finish()


def by_rounding(script: Script) -> None:
    """A whole number above -1 is not negative."""
    gap = script.gap
    if script.strict or not script.context.is_integer(gap) or not script.first_time("rounding"):
        raise Stuck
    script.use("theorem", combination.linear, name="whole_numbers", at={"m": num(-1), "n": gap})
    script.close("evident")
