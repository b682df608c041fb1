"""The context that proofs work in: it knows the normal form of each operator, and reads signs off it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from proofkit.language.errors import Unhandled
from proofkit.language.formulas import needs, unfolded
from proofkit.language.operators import OPERATORS, is_scalar
from proofkit.language.tree import Bind, Call, Expr, Num, Var
from proofkit.trusted.algebra import (
    arrays,
    binders,
    choices,
    dependence,
    entrywise,
    evident_signs,
    means,
    members,
    scalars,
)
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.polynomial import Poly
from proofkit.trusted.algebra.signs import Signs
from proofkit.trusted.algebra.words import Value
from proofkit.trusted.errors import Rejected

RULES: dict[str, Callable[[Context, Any], Value]] = {
    op: subject.normal
    for subject in (scalars, arrays, entrywise, members, choices, binders, means, dependence)
    for op in subject.OPS
}


class Algebra(Context):
    def normal_form(self, expr: Expr) -> Value:
        if isinstance(expr, Num):
            return Poly.number(expr.value)
        if isinstance(expr, Var):
            return members.normal(self, expr)
        if isinstance(expr, Call) and entrywise.acts_on_array(self, expr):
            return entrywise.of_function(self, expr)
        if expr.op in RULES:
            try:
                return RULES[expr.op](self, expr)
            except Unhandled as reason:
                raise Rejected(str(reason)) from None
        if isinstance(expr, Call) and (simpler := unfolded(expr)) is not None:
            if is_scalar(expr):
                return self.normal(simpler)
            self.need_shapes(expr)
            if expr.op == "KL_of_laws":  # which is what shows its densities to be defined
                self.need_defined(expr)
            self.need(*(map(self.statement, needs(expr)) if OPERATORS[expr.op].needs else ()))
            return self.normal(self.typed(simpler).expr)
        raise Rejected(f"no rule gives `{expr.op}` a value here")

    def is_evident_whole(self, relation: Expr) -> bool:
        if isinstance(relation, Call) and relation.op in dependence.RELATIONS:
            return dependence.is_evident(self, relation)
        compound = isinstance(relation, Bind) or (isinstance(relation, Call) and relation.op in ("and", "or"))
        return isinstance(relation, Call | Bind) and compound and choices.is_evident(self, relation)

    def read_signs(self, poly: Poly) -> Signs:
        return evident_signs.of_poly(self, poly)

    def signs_of(self, expr: Expr, allowed: Signs = frozenset()) -> Signs:
        return evident_signs.of_expr(self, expr, allowed)
