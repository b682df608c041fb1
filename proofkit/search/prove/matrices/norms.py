"""Choosing theorems about norms and singular values."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations, permutations

from proofkit.language.tree import Bind, Call, Expr, call, joined, minus, num
from proofkit.search.prove import shapes
from proofkit.search.prove.algebra import roots
from proofkit.search.prove.matrices import operands
from proofkit.search.prove.matrices.operands import MAX_TERMS, is_array, mentioned, offer_pair, shape
from proofkit.search.prove.script import Script

_NORMS = ("fronorm", "norm", "opnorm", "smax")


def add_facts(script: Script) -> bool:
    # Entry by entry, the norm of a product is a polynomial too large to be of use.
    if script.context.by_entries or not script.first_time("norms"):
        return False
    count = len(script.context.facts)
    # Squares of norms are inner products in the normal form, and are left to sums of squares.
    unsquared = {atom.op for poly in (script.gap, *script.related) for atom in poly.atoms} & {*_NORMS, "smin"}
    if unsquared:
        _relate_norms(script)
    _bound_products_of_inner_products(script)
    if unsquared & {"opnorm", "smin"}:
        _relate_stretches(script)
    return len(script.context.facts) > count


def _relate_norms(script: Script) -> None:
    arrays, dots = operands.under(script, *_NORMS), mentioned(script, "dot")
    for array in arrays:
        _take_apart(script, array, depth=2)
        _change_one_factor_at_a_time(script, array)
        if shape(script, array)["n"] != num(1):
            for either in (array, call("transpose", array)):
                script.offer("norms_compared", **shape(script, either), A=either)
    lengths = {script.scalar(call("fronorm", array)) for array in arrays}
    inner_products = dots or mentioned(script, "trace")
    for left, right in combinations(arrays, 2):
        if shape(script, left) != shape(script, right):
            continue
        if inner_products:
            offer_pair(script, "cauchy_schwarz", left, right)
        for other in (right, call("neg", right)):
            if script.scalar(call("fronorm", call("add", left, other))) in lengths:
                offer_pair(script, "triangle", left, other)
    for trace in script.terms("trace")[:MAX_TERMS]:
        offer_pair(script, "cauchy_schwarz", *_sides(script, trace))
    for dot in dots[:MAX_TERMS]:
        offer_pair(script, "cauchy_schwarz", *dot.args)
        for side in dot.args:
            _take_apart(script, side, depth=1)


def _bound_products_of_inner_products(script: Script) -> None:
    products = [
        m for m in script.gap.terms if sum(k for atom, k in m if atom.op in shapes.INNER_PRODUCTS) > 1
    ]
    for term in shapes.terms_of((shapes.unit(m).expr for m in products), *shapes.INNER_PRODUCTS)[:MAX_TERMS]:
        offer_pair(script, "cauchy_schwarz_squared", *_sides(script, term))


def _sides(script: Script, term: Call | Bind) -> Sequence[Expr]:
    """The two arrays of which a `dot` or `trace` is the inner product."""
    match term:
        case Call("trace", (Call("matmul", (left, right)),)):
            return call("transpose", left), right
        case Call("trace", (matrix,)):
            return call("eye", shape(script, matrix)["n"]), matrix
    return term.args


def _relate_stretches(script: Script) -> None:
    least = operands.under(script, "smin")
    for left, right in permutations(least, 2):
        offer_pair(script, "weyl", left, right)
    for array in least:
        script.offer("norms_compared", **shape(script, array), A=array)
    for term in mentioned(script, "matmul"):
        _take_apart(script, term, depth=1)
        if least and shape(script, term)["n"] == num(1):
            matrix, vector = term.args
            if script.offer("least_stretch", **shape(script, matrix), A=matrix, v=vector):
                lower = call("mul", call("smin", matrix), call("norm", vector))
                script.attempt_easily(roots.square_both_sides, lower, call("norm", term))


def _take_apart(script: Script, array: Expr, depth: int) -> None:
    """Bound the norm of a sum or product by those of its parts."""
    match array:
        case Call("add", (first, *others)):
            parts: Sequence[Expr] = (first, joined("add", others))
            offer_pair(script, "triangle", *parts)
        case Call("matmul", (left, right) as parts):
            script.offer(
                "submultiplicative", **shape(script, left), p=shape(script, right)["n"], A=left, B=right
            )
        case Call("neg" | "mul" | "div", parts):
            pass
        case _:
            return
    for part in parts:
        if depth and is_array(script, part):
            _take_apart(script, part, depth - 1)


def _change_one_factor_at_a_time(script: Script, array: Expr) -> None:
    """A @ B - C @ D is A @ (B - D) + (A - C) @ D."""
    match array:
        case Call("add", (Call("matmul", (a, b)), Call("neg", (Call("matmul", (c, d)),)))):
            changes: list[Expr] = [call("matmul", a, minus(b, d))] if b != d else []
            changes += [call("matmul", minus(a, c), d)] if a != c else []
            if changes and shape(script, a) == shape(script, c):
                _take_apart(script, joined("add", changes), depth=1)
