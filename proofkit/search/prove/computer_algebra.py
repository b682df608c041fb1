"""Asking SymPy for an antiderivative or a telescoping sum. Its answer is only a candidate."""

from __future__ import annotations

from collections.abc import Mapping

import sympy
from sympy.concrete.gosper import gosper_term
from sympy.integrals.manualintegrate import manualintegrate

from proofkit.language.tree import Call, Expr, Num, Var
from proofkit.search.prove.script import Stuck

_OPS = {"add": sympy.Add, "mul": sympy.Mul, "pow": sympy.Pow, "pi": lambda: sympy.pi}


def closed_form(expr: Expr, name: str, signs: Mapping[str, frozenset[int]], summing: bool) -> str:
    """`expr` is a normal form, so it holds only operators that SymPy knows by the same names."""
    symbols = {
        n: sympy.Symbol(n, real=True, **({"positive": True} if s == {1} else {})) for n, s in signs.items()
    }

    def converted(node: Expr) -> sympy.Expr:
        if isinstance(node, Num | Var):
            return sympy.Rational(node.value) if isinstance(node, Num) else symbols[node.name]
        if not isinstance(node, Call) or not (node.op in _OPS or hasattr(sympy, node.op)):
            raise Stuck
        return (_OPS.get(node.op) or getattr(sympy, node.op))(*map(converted, node.args))

    term, x = converted(expr), symbols.get(name, sympy.Symbol(name))
    try:
        if summing:
            term = sympy.factor(term)
            found = gosper_term(term, x) * term
        elif term.is_rational_function(x) or term.has(sympy.sin, sympy.cos):
            found = sympy.integrate(term, x, conds="none", meijerg=False)
        else:
            found = manualintegrate(sympy.factor(term), x)
    except Exception:  # SymPy fails in many ways, and each only means that it has no candidate
        raise Stuck from None
    return str(found.replace(sympy.log, lambda u: sympy.log(sympy.Abs(u))))
