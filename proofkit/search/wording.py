"""Points and values as a reader would write them."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from flint import arb, fmpq

_LONGEST = 300


def _clipped(text: str) -> str:
    return text if len(text) <= _LONGEST else text[:_LONGEST] + " ..."


def point_text(witness: dict[str, Any]) -> str:
    return ", ".join(_clipped(_variable(name, value)) for name, value in witness.items())


def _variable(name: str, value: Any) -> str:
    if not isinstance(value, dict):
        return f"{name} = {_listed(value)}"
    if "entry t" in value:
        return f"{name}[t] = {value['entry t']}"
    if "values" in value:
        if len(value["values"]) == 1:
            return f"{name} = {_listed(value['values'][0])} always"
        return f"{name} = {_listed(value['values'])} with probabilities {_listed(value['probabilities'])}"
    terms = [(Fraction(value["constant"]), "")]
    for k, spline in enumerate(value["coordinates"], 1):
        x = f"x[{k}]" if len(value["coordinates"]) > 1 else "x"
        terms += [(Fraction(spline["slope"]), x), (Fraction(spline["curvature"]) / 2, f"{x}**2")]
        for knot in spline["knots"]:
            past = f"relu({_combination([(Fraction(1), x), (-Fraction(knot['at']), '')])})"
            terms += [(Fraction(knot["jump"]), past), (Fraction(knot["bend"]) / 2, f"{past}**2")]
    return f"{name}(x) = {_combination(terms)}"


def _combination(terms: list[tuple[Fraction, str]]) -> str:
    parts = [
        (part if factor == 1 else f"-{part}" if factor == -1 else f"{factor}*{part}") if part else str(factor)
        for factor, part in terms
        if factor
    ]
    return " + ".join(parts).replace("+ -", "- ") or "0"


def _listed(value: Any) -> str:
    return f"[{', '.join(map(_listed, value))}]" if isinstance(value, list) else str(value)


def sides_text(left: Any, right: Any) -> str:
    """Both sides, with enough digits to tell them apart."""
    digits = next((k for k in range(6, 60, 3) if _value(left, k, 0) != _value(right, k, 0)), 6)
    return f"the left side is {_clipped(_value(left, digits))} and the right side is {_clipped(_value(right, digits))}"


def _value(value: Any, digits: int, longest: int = 16) -> str:
    if isinstance(value, list):
        return f"[{', '.join(_value(part, digits, longest) for part in value)}]"
    if isinstance(value, fmpq) and value.height_bits() < 64 and len(str(value)) <= longest:
        return str(value)
    return ("about " if longest else "") + arb(value).mid().str(digits, radius=False)
