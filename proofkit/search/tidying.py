"""Formulas in a witness, as plain as a reader would write them."""

from __future__ import annotations

from contextlib import suppress

from proofkit.language.tree import Call, Expr, Num, children, num, op_of, with_children
from proofkit.trusted.errors import Rejected
from proofkit.trusted.evaluation.evaluator import evaluate
from proofkit.trusted.evaluation.residuals import tree_of


def tidied(expr: Expr) -> Expr:
    """The formula without the terms and factors that do nothing."""
    parts = tuple(map(tidied, children(expr)))
    if op_of(expr) in ("add", "neg", "mul", "div") and all(isinstance(part, Num) for part in parts):
        with suppress(Rejected):
            return tree_of(evaluate(with_children(expr, parts)))
    if op_of(expr) in ("add", "mul"):
        op = op_of(expr)
        if op == "mul" and num(0) in parts:
            return num(0)
        parts = tuple(part for part in parts if part != num(int(op == "mul"))) or parts[:1]
        return parts[0] if len(parts) == 1 else Call(op, parts)
    return parts[0] if op_of(expr) in ("div", "pow") and parts[1] == num(1) else with_children(expr, parts)
