"""Choosing theorems about eigenvalues, and the vectors at which to use them."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain, combinations, product

from proofkit.language.tree import Bind, Call, Expr, Var, call, children, free_names, minus, num, op_of
from proofkit.search.prove import shapes
from proofkit.search.prove.algebra import combination
from proofkit.search.prove.matrices import determinants, operands
from proofkit.search.prove.matrices.operands import MAX_TERMS, is_symmetric, mentioned, offer_square, shape
from proofkit.search.prove.script import Script
from proofkit.trusted.algebra.polynomial import Poly

_EIGENVECTORS = {"lmin": "least_eigenvector", "lmax": "greatest_eigenvector"}


def add_facts(script: Script) -> bool:
    if "spectrum" in script.tried:
        return False
    count, names = len(script.context.facts), free_names(script.gap.expr)
    for term in mentioned(script, "det"):
        determinants.add_facts(script, term.args[0])
    script.tried |= {"spectrum"}
    definite = [
        Var(n) for n, domain in script.context.domains.items() if n in names and domain.op in ("psd", "pd")
    ]
    extremes = [*operands.under(script, "lmin"), *operands.under(script, "lmax")]
    symmetric = list(dict.fromkeys([*extremes, *definite]))
    vectors = _vectors(mentioned(script, "dot")) + _eigenvectors(script)
    if extremes and mentioned(script, "smin", "opnorm", "smax"):
        for term, theorem in product(mentioned(script, "matmul"), ("gram_spectrum", "gram_least")):
            script.offer(theorem, **shape(script, term.args[1]), A=term.args[1])
    for term in script.terms("opnorm") if symmetric else ():
        matrix, v = term.args[0], script.fresh("v")
        if is_symmetric(script, matrix):
            symmetric.append(matrix)
            if operands.is_bounded_above(script, term) and offer_square(
                script, "extreme_eigenvector", matrix, v=v.name
            ):
                vectors.append(v)
    _add_quadratic_forms(script, symmetric, list(dict.fromkeys(vectors))[:MAX_TERMS])
    if definite and _needs_root(script.gap):
        # A matrix whose eigenvalues the goal speaks of is better kept whole.
        spoken_of = [term.args[0] for term in script.terms("opnorm", *_EIGENVECTORS)]
        _take_root(script, min(definite, key=spoken_of.count), symmetric)
    return len(script.context.facts) > count


def _vectors(dots: Iterable[Call | Bind]) -> list[Expr]:
    return [vector for dot in dots for vector in _suffixes(dot.args[1])]


def _suffixes(word: Expr) -> list[Expr]:
    """For A @ B @ v, these are itself, B @ v and v."""
    match word:
        case Call("matmul", (Call("matmul", (_, middle)), last)):
            return [word, *_suffixes(call("matmul", middle, last))]
        case Call("matmul", (_, last)):
            return [word, *_suffixes(last)]
    return [word]


def _eigenvectors(script: Script) -> list[Expr]:
    """Name a vector for each extreme eigenvalue in the gap. The result has the images that it brings."""
    found = []
    for term in script.terms(*_EIGENVECTORS):
        matrix, v = term.args[0], script.fresh("v")
        if op_of(matrix) == "hadamard":
            offer_square(script, "schur_product", children(matrix)[0], B=children(matrix)[1])
        if offer_square(script, _EIGENVECTORS[term.op], matrix, v=v.name):
            form = script.scalar(call("dot", v, call("matmul", matrix, v)))
            found += _vectors(shapes.terms_of([form.expr], "dot"))
    return found


def _add_quadratic_forms(script: Script, matrices: list[Expr], vectors: list[Expr]) -> None:
    if mentioned(script, "inv"):
        # With an inverse, the vector that completes the square is a sum or a difference.
        pairs = [(u, v) for u, v in combinations(vectors, 2) if shape(script, u) == shape(script, v)]
        vectors = vectors + [both for u, v in pairs[:6] for both in (minus(u, v), call("add", u, v))]
    for matrix in matrices:
        for vector in vectors:
            if shape(script, vector)["m"] == shape(script, matrix)["n"]:
                offer_square(script, "rayleigh", matrix, p=num(1), V=vector)
        if mentioned(script, "trace", "opnorm"):
            offer_square(script, "spectrum", matrix)
        if mentioned(script, "trace") and script.evident(call(">=", call("lmin", matrix), num(0))):
            script.attempt(
                Script.have,
                call("<=", call("lmax", matrix), call("trace", matrix)),
                combination.nonlinear,
                share=0.1,
            )


def _needs_root(gap: Poly) -> bool:
    """Whether the gap has the trace of a product, or the square of a bilinear form."""
    traces = shapes.terms_of(shapes.unknowns(gap), "trace")
    squared = (atom.expr for monomial in gap.terms for atom, k in monomial if atom.op == "dot" and k == 2)
    return bool(shapes.terms_of(chain(traces, squared), "matmul"))


def _take_root(script: Script, matrix: Expr, others: list[Expr]) -> None:
    """Read a matrix as R @ R, which makes the trace of its product with another a quadratic form."""
    root = script.fresh("R")
    if offer_square(script, "square_root", matrix, R=root.name):
        for other in others:
            offer_square(script, "rayleigh", other, p=shape(script, root)["n"], V=root)
        script.replace(matrix, call("matmul", root, root))
