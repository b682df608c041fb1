"""The functions of numbers, on NumPy arrays."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np


def _special(name: str) -> Callable[..., Any]:
    def function(*args: Any) -> Any:
        from scipy import special

        return getattr(special, name)(*args)

    return function


FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in ("exp", "sqrt", "floor", "sign", "sin", "cos", "tan", "log")},
    **{name: getattr(np, name) for name in ("asin", "acos", "atan", "sinh", "cosh", "tanh")},
    **{name: _special(name) for name in ("erf", "erfc", "gamma")},
    "add": lambda *terms: reduce(np.add, terms),
    "mul": lambda *factors: reduce(np.multiply, factors),
    "Max": lambda *parts: reduce(np.maximum, parts),
    "Min": lambda *parts: reduce(np.minimum, parts),
    "pi": lambda: np.float64(math.pi),
    "E": lambda: np.float64(math.e),
    "oo": lambda: np.float64(math.inf),
    "neg": np.negative,
    "div": np.divide,
    "pow": np.power,
    "Abs": np.abs,
    "relu": lambda x: np.maximum(x, 0.0),
    "step": lambda x: np.heaviside(x, 0.0),
    "Phi": _special("ndtr"),
    "phi": lambda x: np.exp(-0.5 * x * x) / math.sqrt(2 * math.pi),
    "factorial": lambda x: _special("gamma")(x + 1),
    "binomial": _special("binom"),
}
