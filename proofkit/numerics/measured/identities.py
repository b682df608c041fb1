"""Whether a difference of SymPy expressions is 0: by SymPy's algebra, and by trying points."""

from __future__ import annotations

import random
from collections.abc import Iterable
from typing import Any

import sympy
from sympy.core.evalf import PrecisionExhausted
from sympy.core.function import AppliedUndef

_POINTS = 3


def differences(pairs: Iterable[tuple[Any, Any]]) -> list[sympy.Expr]:
    sides = [[sympy.sympify(side, strict=True) for side in pair] for pair in pairs]
    if any(side.has(sympy.Float) for pair in sides for side in pair):
        raise TypeError("an Identity cannot hold floats: use rationals")
    return [left - right for left, right in sides]


def is_undefined(difference: sympy.Expr) -> bool:
    return bool(difference.has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo))


def vanishes(difference: sympy.Expr) -> bool:
    steps = (sympy.expand, sympy.cancel, lambda expr: sympy.simplify(expr.doit()))
    return difference == 0 or any(step(difference) == 0 for step in steps)


def numeric_gap(difference: sympy.Expr) -> str:
    """The value and the place of a point where the difference is certainly not 0, or an empty string."""
    rng = random.Random(0)
    unknowns = sorted({call.func for call in difference.atoms(AppliedUndef)}, key=str)
    for _ in range(_POINTS if difference != 0 else 0):
        concrete = difference
        for unknown in unknowns:
            concrete = concrete.replace(unknown, _example_function(rng))
        point = {symbol: _example_value(symbol, rng) for symbol in sorted(concrete.free_symbols, key=str)}
        if None in point.values():
            continue
        # Sums need their ends before they are worked out, and derivatives need their variables until then.
        concrete = concrete.xreplace({symbol: at for symbol, at in point.items() if symbol.is_integer}).doit()
        try:
            value = concrete.xreplace(point).evalf(15, strict=True)
        except PrecisionExhausted:  # the digits cancel, as they do at a zero
            continue
        if value.is_Float and value != 0:
            place = ", ".join(f"{symbol} = {number}" for symbol, number in point.items())
            return f"{value:.6g}" + (
                f" at {place}" if 0 < len(point) <= 6 else " at a rational point" * bool(point)
            )
    return ""


def _example_function(rng: random.Random) -> Any:
    shift = sympy.Rational(rng.randint(1, 30), 7)
    return lambda *args: 1 / (1 + (shift + sum(k * arg for k, arg in enumerate(args, 1))) ** 2)


def _example_value(symbol: sympy.Symbol, rng: random.Random) -> sympy.Rational | None:
    """A rational that meets every assumption on the symbol."""
    for _ in range(50):
        value = sympy.Rational(rng.randint(-12, 12), 1 if symbol.is_integer else rng.choice((5, 7, 11)))
        if value and all(
            getattr(value, f"is_{fact}") == truth for fact, truth in symbol.assumptions0.items()
        ):
            return value
    return None
