"""The functions of numbers that SymPy has. The others go by their definitions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import sympy as sp

_SAME = (
    "exp log sqrt Abs floor sign sin cos tan asin acos atan sinh cosh tanh erf erfc gamma factorial binomial"
)
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(sp, name) for name in (*_SAME.split(), "Max", "Min")},
    "pi": lambda: sp.pi,
    "E": lambda: sp.E,
    "pow": sp.Pow,
    # SymPy integrates Heaviside wrongly at an end of the range.
    "step": lambda x: sp.Piecewise((1, x > 0), (0, True)),
    "relu": lambda x: sp.Piecewise((x, x > 0), (0, True)),
}
