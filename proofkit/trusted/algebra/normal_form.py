"""The context that proofs work in: it knows the normal form of each operator, and reads signs off it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from proofkit.language.formulas import unfolded
from proofkit.language.tree import Call, Expr, Num, Var
from proofkit.trusted.algebra import arrays, binders, evidence, scalars
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.polynomial import Poly
from proofkit.trusted.algebra.signs import Signs
from proofkit.trusted.algebra.words import Value
from proofkit.trusted.errors import Rejected

RULES: dict[str, Callable[[Context, Any], Value]] = {
    op: subject.normal for subject in (scalars, arrays, binders) for op in subject.OPS
}


class Algebra(Context):
    def normal_form(self, expr: Expr) -> Value:
        if isinstance(expr, Num):
            return Poly.number(expr.value)
        if isinstance(expr, Var):
            return arrays.element(self, expr, self.domains[expr.name])
        if expr.op in RULES:
            return RULES[expr.op](self, expr)
        if isinstance(expr, Call) and (simpler := unfolded(expr)) is not None:
            return self.normal(simpler)
        raise Rejected(f"no rule gives `{expr.op}` a value here")

    def read_signs(self, poly: Poly) -> Signs:
        return evidence.of_poly(self, poly)

    def signs_of(self, expr: Expr, allowed: Signs = frozenset()) -> Signs:
        return evidence.of_expr(self, expr, allowed)
