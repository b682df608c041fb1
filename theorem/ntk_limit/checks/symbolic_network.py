"""The network in SymPy. That is slow to import, so checks load it only when they run."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import sympy

from .exact_network import ExactNetwork, parameter_count


class Sigma(sympy.Function):
    """An activation of which SymPy knows only that its derivative is called s."""

    def fdiff(self, argindex: int = 1) -> sympy.Expr:
        return sympy.Function("s")(*self.args)


def symbolic_network(widths: Sequence[int], beta: Any) -> ExactNetwork:
    return ExactNetwork(widths, np.array(sympy.symbols(f"theta:{parameter_count(widths)}")), beta, sympy.sqrt)
