"""Counts and witnesses in words, for findings and reports."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

_SPELLED_OUT = 8  # a longer list with a plain structure is described instead


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def witness_text(witness: Mapping[str, Any]) -> str:
    return ", ".join(variable_text(name, value) for name, value in witness.items())


def variable_text(name: str, value: Any) -> str:
    """One variable of a witness: a number, an array, a sequence, a finite law or a function."""
    if not isinstance(value, dict):
        return f"{name} = {_listed(value)}"
    if "equals" in value:
        return f"{name} = {value['equals']}"
    if "every entry" in value:
        return f"{name}[t] = {_listed(value['every entry'])}"
    if "by the sign of" in value:
        first, second = map(_listed, value["values"])
        return f"{name} = {first} if {value['by the sign of']}[1] > 0 and {second} if not"
    if "entry t" in value:
        return f"{name}[t] = {value['entry t']}"
    if "values" in value:
        if len(value["values"]) == 1:
            return f"{name} = {_listed(value['values'][0])} always"
        if "tied to" in value:
            return f"{name} = {_listed(value['values'])} at the outcomes listed for {value['tied to']}"
        return f"{name} = {_listed(value['values'])} with probabilities {_listed(value['probabilities'])}"
    terms = [(Fraction(value["constant"]), "")]
    for k, spline in enumerate(value["coordinates"], 1):
        x = "y" if "mirror" in value else "x"
        x += f"[{k}]" * (len(value["coordinates"]) > 1)
        terms += [(Fraction(spline["slope"]), x), (Fraction(spline["curvature"]) / 2, f"{x}**2")]
        for knot in spline["knots"]:
            past = f"relu({_combination([(Fraction(1), x), (-Fraction(knot['at']), '')])})"
            terms += [(Fraction(knot["jump"]), past), (Fraction(knot["bend"]) / 2, f"{past}**2")]
    where = (
        f" for y = x - 2*u*dot(u, x)/dot(u, u) and u = {_listed(value['mirror'])}"
        if "mirror" in value
        else ""
    )
    return f"{name}(x) = {_combination(terms)}{where}"


def _combination(terms: list[tuple[Fraction, str]]) -> str:
    parts = [
        (part if factor == 1 else f"-{part}" if factor == -1 else f"{factor}*{part}") if part else str(factor)
        for factor, part in terms
        if factor
    ]
    return " + ".join(parts).replace("+ -", "- ") or "0"


def _listed(value: Any) -> str:
    if isinstance(value, list) and (size := len(value)) > _SPELLED_OUT:
        if all(row == [str(int(i == j)) for j in range(size)] for i, row in enumerate(value)):
            return f"eye({size})"
        if value.count(value[0]) == size:
            return f"[{_listed(value[0])}, ..., {_listed(value[0])}]"
    return f"[{', '.join(map(_listed, value))}]" if isinstance(value, list) else str(value)
