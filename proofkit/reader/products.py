"""Gives every node of a term its shape, and so tells a product of numbers from one of matrices.

An operation that does not fit its operands is not guessed at: it becomes an unknown function of them.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from proofkit.reader.shape_rules import FLIPPED, OF_MATRICES, chained, head_of
from proofkit.reader.syntax.parser import Unread
from proofkit.reader.terms import (
    BINDERS,
    INFINITY,
    MATRIX,
    NOT_NEGATIVE,
    ONE,
    ROW,
    SCALAR,
    TWO,
    VECTOR,
    ZERO,
    Head,
    Term,
    joined,
    key,
    negated,
    value_of,
)


class Misfit(Exception):
    """The two sides of a relation, or the terms of a sum, have different shapes."""


class Typer:
    """`matrix_norm` says which norm a matrix has where the paper writes none."""

    def __init__(self, known: Mapping[Head, str], matrix_norm: Callable[[], str] = lambda: "op") -> None:
        self.known, self.matrix_norm = known, matrix_norm

    def typed(self, term: Term) -> Term:
        op = term.op
        if op == "number":
            return unknown(r"\infty", (), SCALAR) if term == INFINITY else term
        if op in BINDERS:
            ends = [end if INFINITY in (end, negated(end)) else self.typed(end) for end in term.args[1:]]
            return self._binder(term.with_args((self.typed(term.args[0]), *ends)))
        if op == "eye":
            is_identity = self.known.get(head_of(term)) == MATRIX
            return Term("eye", name=term.name, shape=MATRIX) if is_identity else self.typed(term.args[0])
        if op == "relation" and term.name.startswith("\\"):  # it is only approximate
            raise Unread(term.name)
        if op in ("add", "mul", "div") and {INFINITY, negated(INFINITY)} & {*term.args}:
            raise Misfit("infinity and a number")
        args = tuple(map(self.typed, term.args))
        if op in ("symbol", "bound"):
            return term.with_args(args).shaped(self.known.get(head_of(term), SCALAR))
        term = term.with_args(args)
        if op in ("add", "relation"):
            return self._alike(term)
        if op == "mul":
            return product(args)
        rule = getattr(self, f"_{op}", None)
        if rule:
            return rule(term)
        if op in ("neg", "mean"):
            return term.shaped(args[0].shape)
        if args[0].shape != SCALAR:
            raise Misfit(op)
        return term.shaped(SCALAR)

    def _alike(self, term: Term) -> Term:
        shapes = {arg.shape for arg in term.args if arg != ZERO} or {SCALAR}
        if len(shapes) > 1:
            raise Misfit(" and ".join(f"a {shape}" for shape in sorted(shapes)))
        (shape,) = shapes
        if term.op == "add":
            return joined("add", [arg for arg in term.args if arg != ZERO or shape == SCALAR])
        if term.name == "preceq" and shape == MATRIX:
            left, right = term.args
            gap = (
                right
                if left == ZERO
                else negated(left)
                if right == ZERO
                else joined("add", (right, negated(left)))
            )
            return Term("relation", (ZERO, Term("call", (gap,), "lmin", shape=SCALAR)), "<=", shape=SCALAR)
        if shape != SCALAR and term.name not in ("==", "!="):
            raise Misfit(f"an order between two of the shape {shape}")
        return Term("relation", term.args, term.name.replace("preceq", "<="), shape=SCALAR)

    def _div(self, term: Term) -> Term:
        above, below = term.args
        return term.shaped(above.shape) if below.shape == SCALAR else unknown("/", term.args, above.shape)

    def _pow(self, term: Term) -> Term:
        base, exponent = term.args
        value = value_of(exponent)
        if base.shape == exponent.shape == SCALAR:
            return term.shaped(SCALAR)
        if base.shape == MATRIX and value is not None and value.denominator == 1 and 0 < abs(value) <= 4:
            factor = Term("call", (base,), "inv", shape=MATRIX) if value < 0 else base
            return product([factor] * abs(int(value)))
        return unknown(r"\mathrm{power}", term.args, base.shape)

    def _transpose(self, term: Term) -> Term:
        (base,) = term.args
        if base.shape != SCALAR:
            return transposed(base)
        if term.form == "T":
            return Term("pow", (base, Term("symbol", name="T", shape=SCALAR)), shape=SCALAR)
        return base if base.op == "inner" else unknown(r"\top", term.args, SCALAR)

    def _norm(self, term: Term) -> Term:
        (operand,), which = term.args, term.name
        operand = transposed(operand) if operand.shape == ROW else operand
        if operand.shape == VECTOR and which != "op":
            return Term("norm", (operand,), which if which in ("1", "oo") else "2", shape=SCALAR)
        if operand.shape == MATRIX and which not in ("1", "oo"):
            return Term(
                "norm", (operand,), {"": "", "2": "op"}.get(which, which) or self.matrix_norm(), shape=SCALAR
            )
        return unknown(rf"\mathrm{{norm{which}}}", term.args, SCALAR, NOT_NEGATIVE)

    def _inner(self, term: Term) -> Term:
        left, right = term.args
        if left.shape == right.shape == MATRIX:
            return Term("call", (product([transposed(left), right]),), "trace", shape=SCALAR)
        fits = left.shape == right.shape == VECTOR
        return term.shaped(SCALAR) if fits else unknown(r"\mathrm{inner}", term.args, SCALAR)

    def _spread(self, term: Term) -> Term:
        left, right = term.args
        if left.shape == right.shape == VECTOR:
            return product([left, transposed(right)])
        if left.shape == right.shape == SCALAR:
            return Term("pow", (left, TWO), shape=SCALAR) if left == right else product(term.args)
        return unknown(r"\mathrm{spread}", term.args, left.shape)

    def _call(self, term: Term) -> Term:
        shapes = {arg.shape for arg in term.args}
        # The language has eigenvalues only for symmetric matrices, and "defined" must not assume that of AB.
        is_lopsided = term.name in ("lmax", "lmin") and not _may_be_symmetric(term.args[0])
        if shapes == {MATRIX if term.name in OF_MATRICES else SCALAR} and not is_lopsided:
            return term.shaped(SCALAR)
        if term.name == "trace" and term.args[0].op == "inner":
            return term.args[0]
        is_number = term.name in OF_MATRICES or term.name == "Abs"
        span = NOT_NEGATIVE if term.name == "Abs" and shapes == {VECTOR} else ""
        return unknown(
            rf"\mathrm{{{term.name}}}", term.args, SCALAR if is_number else term.args[0].shape, span
        )

    def _binder(self, term: Term) -> Term:
        shape = term.args[0].shape
        if shape != SCALAR and term.op not in ("sum", "integral") and not term.form:
            raise Misfit(f"a {term.op} over an index, of a {shape}")
        return term.shaped(shape)


def _may_be_symmetric(matrix: Term) -> bool:
    factors = [key(part.args[0] if part.op == "transpose" else part) for part in matrix.args]
    return matrix.op != "matmul" or factors == factors[::-1]


def unknown(name: str, args: Sequence[Term], shape: str, span: str = "") -> Term:
    return Term("symbol", tuple(args), name, f"({','.join('#' * len(args))})" * bool(args), shape, span)


def transposed(term: Term) -> Term:
    if term.op == "transpose":
        return term.args[0]
    return Term("transpose", (term,), shape=FLIPPED.get(term.shape, term.shape))


def product(factors: Sequence[Term]) -> Term:
    """`mul` holds numbers and at most one array; `matmul` keeps the order of arrays."""
    scalars = [factor for factor in factors if factor.shape == SCALAR]
    arrays: list[Term] = []
    if [factor.shape for factor in factors if factor.shape != SCALAR] == [VECTOR] * 3:
        raise Misfit("three vectors in one product")
    for factor in (factor for factor in factors if factor.shape != SCALAR):
        arrays.append(factor)
        start = next((at for at in reversed(range(len(arrays) - 1)) if arrays[at].shape != MATRIX), None)
        if factor.shape == VECTOR and start is not None and (arrays[start].shape == ROW or len(arrays) == 2):
            if arrays[start].shape == VECTOR and factor.name == r"\mathbb{1}":
                raise Misfit("a vector with the vector of ones")  # products are then taken entry by entry
            left = transposed(arrays[start]) if arrays[start].shape == ROW else arrays[start]
            scalars.append(Term("inner", (left, _in_order(arrays[start + 1 :])), shape=SCALAR))
            del arrays[start:]
    if not chained(array.shape for array in arrays):
        raise Misfit("a product of " + " and ".join(f"a {array.shape}" for array in arrays))
    return joined("mul", [*scalars, *([_in_order(arrays)] if arrays else [])]) if scalars or arrays else ONE


def _in_order(arrays: Sequence[Term]) -> Term:
    shape = chained(array.shape for array in arrays)
    if shape in ("", SCALAR):
        raise Misfit("a product of " + " and ".join(f"a {array.shape}" for array in arrays))
    return arrays[0] if len(arrays) == 1 else Term("matmul", tuple(arrays), shape=shape)
