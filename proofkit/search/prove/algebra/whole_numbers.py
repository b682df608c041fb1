"""Sharpening strict inequalities between whole numbers."""

from __future__ import annotations

from proofkit.language.tree import call, num
from proofkit.search.prove import shapes
from proofkit.search.prove.algebra import combination
from proofkit.search.prove.script import Script, Stuck
from proofkit.trusted.algebra.polynomial import Poly
from proofkit.trusted.algebra.signs import POSITIVE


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


def by_rounding(script: Script) -> None:
    """A whole number above -1 is not negative."""
    gap = script.gap
    if script.strict or not script.context.is_integer(gap) or not script.first_time("rounding"):
        raise Stuck
    script.use("theorem", combination.linear, name="whole_numbers", at={"m": num(-1), "n": gap})
    script.close("evident")
