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
    """One variable of a witness."""
    if not isinstance(value, dict):
        return f"{name} = {value_text(value)}"
    if "equals" in value:
        return f"{name} = {value['equals']}"
    if "every entry" in value:
        return f"{name}[t] = {value_text(value['every entry'])}"
    if "by the sign of" in value:
        first, second = map(value_text, value["values"])
        return f"{name} = {first} if {value['by the sign of']}[1] > 0 and {second} if not"
    if "entry t" in value:
        return f"{name}[t] = {value_text(value['entry t'])}"
    if "probabilities" in value:
        values = value.get("values") or value["joint values"]
        if len(values) == 1:
            return f"{name} = {value_text(values[0])} always"
        if "tied to" in value:
            return f"{name} = {value_text(values)} at the outcomes listed for {value['tied to']}"
        return f"{name} = {value_text(values)} with probabilities {value_text(value['probabilities'])}"
    return f"{name}(x) = {_function(value)}" if "coordinates" in value else f"{name} = {_part(value)}"


def _part(value: dict[str, Any]) -> str:
    """A set, a map, a law or a function, which may stand inside another value."""
    match value:
        case {"points": count}:
            return (
                "{"
                + (", ".join(map(str, range(1, int(count) + 1))) if int(count) < 5 else f"1, ..., {count}")
                + "}"
            )
        case {"box": [start, end]} | {"segment": [start, end]}:
            return f"the {next(iter(value))} from {value_text(start)} to {value_text(end)}"
        case {"times the identity": factor}:
            return f"{factor} times the identity"
        case {"formula": formula}:
            return f"{value_text(formula)} at each argument"
        case {"entry t": formula} | {"every entry": formula}:
            return f"{value_text(formula)} at each t"
        case {"at": points, "values": values}:
            cases = [
                f"{', '.join(map(value_text, x))} ↦ {value_text(y)}"
                for x, y in zip(points, values, strict=True)
            ]
            rest = (
                [f"{'else' if cases else 'always'} {value_text(value['elsewhere'])}"]
                if "elsewhere" in value
                else []
            )
            return "{" + "; ".join([*cases, *rest]) + "}"
        case {"values": values, "probabilities": chances}:
            return f"({value_text(values)} with probabilities {value_text(chances)})"
    return f"x ↦ {_function(value)}"


def _function(value: dict[str, Any]) -> str:
    terms = [(Fraction(value["constant"]), "")]
    for k, spline in enumerate(value["coordinates"], 1):
        x = "y" if "mirror" in value else "x"
        x += f"[{k}]" * (len(value["coordinates"]) > 1)
        terms += [(Fraction(spline["slope"]), x), (Fraction(spline["curvature"]) / 2, f"{x}**2")]
        for knot in spline["knots"]:
            past = f"relu({_combination([(Fraction(1), x), (-Fraction(knot['at']), '')])})"
            terms += [(Fraction(knot["jump"]), past), (Fraction(knot["bend"]) / 2, f"{past}**2")]
    where = (
        f" for y = x - 2*u*dot(u, x)/dot(u, u) and u = {value_text(value['mirror'])}"
        if "mirror" in value
        else ""
    )
    return f"{_combination(terms)}{where}"


def _combination(terms: list[tuple[Fraction, str]]) -> str:
    parts = [
        (part if factor == 1 else f"-{part}" if factor == -1 else f"{factor}*{part}") if part else str(factor)
        for factor, part in terms
        if factor
    ]
    return " + ".join(parts).replace("+ -", "- ") or "0"


def value_text(value: Any) -> str:
    if isinstance(value, list) and (size := len(value)) > _SPELLED_OUT:
        if all(row == [str(int(i == j)) for j in range(size)] for i, row in enumerate(value)):
            return f"eye({size})"
        if value.count(value[0]) == size:
            return f"[{value_text(value[0])}, ..., {value_text(value[0])}]"
    if isinstance(value, dict):
        return _part(value)
    return f"[{', '.join(map(value_text, value))}]" if isinstance(value, list) else str(value)
