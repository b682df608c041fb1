"""Choosing theorems about the determinant of a matrix, by the way it is written."""

from __future__ import annotations

from proofkit.language.tree import Call, Expr, call, num
from proofkit.search.prove.matrices.operands import is_array, is_symmetric, offer_square, shape
from proofkit.search.prove.script import Script


def add_facts(script: Script, matrix: Expr) -> None:
    match matrix:
        case Call("matmul", (left, right)) if shape(script, left) == shape(script, matrix):
            offer_square(script, "determinant_of_product", left, B=right)
            add_facts(script, left)
            add_facts(script, right)
        case Call("transpose" | "inv" as op, (inner,)):
            offer_square(script, "determinant_of_product", inner, B=matrix if op == "inv" else inner)
            offer_square(script, "determinant_of_multiple", inner, c=num(1))
        case Call("mul" | "div" | "neg" as op, parts):
            inner = next((part for part in parts if is_array(script, part)), matrix)
            scale = Call(op, tuple(num(1) if part == inner else part for part in parts))
            offer_square(script, "determinant_of_multiple", inner, c=scale)
        case Call(
            "add", (Call("eye"), Call("matmul", (left, right))) | (Call("matmul", (left, right)), Call("eye"))
        ):
            script.offer("sylvester", **shape(script, left), A=left, B=right)
    if is_symmetric(script, matrix) and script.first_time(("definite", matrix)):
        bounds = (call(op, call("lmin", matrix), num(0)) for op in (">", ">="))
        if any(script.attempt(Script.have, bound, share=0.3) for bound in bounds):
            offer_square(script, "definite_determinant", matrix)
