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
    if isinstance(value, arb) and value.contains(0):
        return "about 0"
    return ("about " if longest else "") + arb(value).mid().str(digits, radius=False)
