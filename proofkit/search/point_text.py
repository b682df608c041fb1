"""Points and values as a reader would write them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from flint import arb, fmpq

from proofkit.model.phrases import variable_text

_LONGEST = 300


def _clipped(text: str) -> str:
    return text if len(text) <= _LONGEST else text[:_LONGEST] + " ..."


def point_text(witness: Mapping[str, Any]) -> str:
    return ", ".join(_clipped(variable_text(name, value)) for name, value in witness.items())


def sides_text(left: Any, right: Any) -> str:
    """Both sides, with enough digits to tell them apart."""
    digits = next((k for k in range(6, 60, 3) if _value(left, k, 0) != _value(right, k, 0)), 6)
    shown = [_clipped(_value(side, digits)) for side in (left, right)]
    if shown[0] == shown[1]:
        return f"both sides are {shown[0]}"
    return f"the left side is {shown[0]} and the right side is {shown[1]}"


def _value(value: Any, digits: int, longest: int = 16) -> str:
    if isinstance(value, list):
        return f"[{', '.join(_value(part, digits, longest) for part in value)}]"
    if isinstance(value, fmpq) and value.height_bits() < 64 and len(str(value)) <= longest:
        return str(value)
    ball = arb(value)
    for count in range(digits, 0, -1):
        low, high = (end.mid().str(count, radius=False) for end in (ball.lower(), ball.upper()))
        if low == high:  # only digits that the ball fixes
            return ("about " if longest else "") + low
    room = ball.rad() / 20  # more than rounding to these digits moves an end
    places = 3 + max(0, int(float((abs(ball.mid()) / room + 1).log()) / 2.3))
    low, high = (end.mid().str(places, radius=False) for end in (ball.lower() - room, ball.upper() + room))
    return f"between {low} and {high}"
