"""Matrices of scalars. A vector is a column, and a 1 x 1 matrix is the same as a number."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from flint import arb, arb_mat, fmpq, fmpq_mat

from proofkit.language.operators import OPERATORS
from proofkit.trusted.errors import CannotTell, TooCostly, Undefined
from proofkit.trusted.evaluation.limits import Apply, Scalar
from proofkit.trusted.numbers import ONE, ZERO, Number, is_integer, sign

Rows = list[list[Scalar]]
MAX_SIZE = 200
ROOTS = ("norm", "fronorm", "opnorm", "smax", "smin")  # square roots of something that is often rational
MATRIX_OPS = (
    *ROOTS,
    "matmul",
    "matpow",
    "dot",
    "hadamard",
    "transpose",
    "eye",
    "ones",
    "diag",
    "dim",
    "trace",
    "det",
    "inv",
    "lmin",
    "lmax",
)
_MAX_POWER = 10_000


def rows_of(value: Any) -> Rows:
    return value if isinstance(value, list) else [[value]]


def from_rows(rows: Rows) -> Any:
    return rows[0][0] if shape(rows) == (1, 1) else rows


def shape(value: Any) -> tuple[int, int]:
    return (len(value), len(value[0])) if isinstance(value, list) else (1, 1)


def entries(value: Any) -> list[Scalar]:
    return [entry for row in rows_of(value) for entry in row]


def size_of(value: Any) -> int:
    if not isinstance(value, fmpq):
        raise CannotTell("a size is not known exactly")
    if not is_integer(value) or value < 1:
        raise Undefined(f"{value} is not a size")
    if value > MAX_SIZE:
        raise TooCostly(f"a matrix has more than {MAX_SIZE} rows or columns")
    return int(value.p)


def require(condition: bool, op: str, *args: Any) -> None:
    if not condition:
        raise Undefined(
            f"shapes do not fit in {op}: {' and '.join('{} x {}'.format(*shape(a)) for a in args)}"
        )


def _transposed(value: Any) -> Rows:
    return [list(column) for column in zip(*rows_of(value), strict=True)]


def _product(apply: Apply, left: Rows, right: Rows) -> Rows:
    if all(isinstance(entry, fmpq) for entry in entries(left) + entries(right)):
        return (fmpq_mat(left) * fmpq_mat(right)).tolist()

    def dot(row: Sequence[Scalar], column: Sequence[Scalar]) -> Scalar:
        return apply("add", *(apply("mul", x, y) for x, y in zip(row, column, strict=True)))

    columns = _transposed(right)
    return [[dot(row, column) for column in columns] for row in left]


def _numeric(rows: Rows) -> Any:
    kinds = set(map(type, entries(rows)))
    if not kinds <= {fmpq, arb}:
        raise CannotTell("a determinant, inverse or eigenvalue lies inside a limit process")
    return arb_mat([[arb(x) for x in row] for row in rows]) if arb in kinds else fmpq_mat(rows)


def eigenvalue(symmetric: Rows, side: int) -> Number:
    """The largest (side 1) or least (side -1) eigenvalue. Weyl's inequality covers the entries' radii."""
    matrix, size = _numeric(symmetric), len(symmetric)
    if isinstance(matrix, arb_mat):
        if not all(x.mid() == 0 or abs(abs(x.mid()).log()) < 5000 for x in matrix.entries()):
            raise TooCostly("a matrix has entries of too extreme a size")
        centre = [[matrix[min(i, j), max(i, j)].mid().fmpq() for j in range(size)] for i in range(size)]
        return eigenvalue(centre, side) + arb(0, 1) * size * max(entry.rad() for entry in matrix.entries())
    roots: list[Number] = []
    for factor, _ in matrix.charpoly().factor()[1]:
        linear = factor.degree() == 1
        roots += [-factor[0] / factor[1]] if linear else [root.real for root, _ in factor.complex_roots()]
    best = roots[0]
    for root in roots[1:]:
        best = root if sign(root - best) == side else best
    return best


def require_symmetric(value: Any) -> Rows:
    rows = rows_of(value)
    require(len(rows) == len(rows[0]), "an eigenvalue", value)
    _numeric(rows)
    if any(sign(rows[i][j] - rows[j][i]) for i in range(len(rows)) for j in range(i)):
        raise Undefined("a matrix is not symmetric")
    return rows


def square_of(apply: Apply, op: str, value: Any) -> Scalar:
    """The square of one of `ROOTS`."""
    height, width = shape(value)
    require(op != "norm" or width == 1, op, value)
    if op in ("norm", "fronorm") or 1 in (height, width):
        return apply("add", *(apply("pow", entry, fmpq(2)) for entry in entries(value)))
    pair = (value, _transposed(value)) if height < width else (_transposed(value), value)
    return eigenvalue(_product(apply, *pair), -1 if op == "smin" else 1)


def apply_matrix(apply: Apply, op: str, args: Sequence[Any]) -> Any:
    first, last, rows = args[0], args[-1], rows_of(args[0])
    height, width = shape(first)
    arrays = [arg for arg in args if isinstance(arg, list)]
    match op:
        case "add" | "neg" | "hadamard":
            require(len(set(map(shape, args))) == 1, op, *args)
            name, lines = "mul" if op == "hadamard" else op, zip(*map(rows_of, args), strict=True)
            return from_rows([[apply(name, *parts) for parts in zip(*line, strict=True)] for line in lines])
        case "mul" | "div":
            require(len(arrays) == 1 and (op == "mul" or not isinstance(last, list)), op, *args)
            return [
                [apply(op, *(x if a is arrays[0] else a for a in args)) for x in row] for row in arrays[0]
            ]
        case "matmul":
            require(width == shape(last)[0], "@", first, last)
            return from_rows(_product(apply, rows, rows_of(last)))
        case "matpow" if 1 in (height, width):
            return apply("pow", *args)
        case "matpow":
            require(height == width and not isinstance(last, list), "**", *args)
            return _power(apply, first, last)
        case "dot":
            require(shape(first) == shape(last) and width == 1, op, *args)
            return _product(apply, _transposed(first), rows_of(last))[0][0]
        case "transpose":
            return from_rows(_transposed(first))
        case "eye":
            size = size_of(first)
            return from_rows([[ONE if i == j else ZERO for j in range(size)] for i in range(size)])
        case "ones":
            return from_rows([[ONE] for _ in range(size_of(first))])
        case "diag" | "dim":
            require(width == 1, op, first)
            if op == "dim":
                return fmpq(height)
            return from_rows([[x if i == j else ZERO for j in range(height)] for i, (x,) in enumerate(rows)])
        case "trace":
            require(height == width, op, first)
            return apply("add", *(rows[i][i] for i in range(height)))
        case "det" | "inv" | "lmin" | "lmax" if not arrays:
            return apply("div", ONE, first) if op == "inv" else first
        case "det" | "inv":
            require(height == width, op, first)
            determinant = (matrix := _numeric(rows)).det()
            if op == "inv" and sign(determinant) == 0:
                raise Undefined("a singular matrix is inverted")
            try:
                return determinant if op == "det" else matrix.inv().tolist()
            except ZeroDivisionError:
                raise CannotTell("a matrix is too near a singular one") from None
        case "lmin" | "lmax":
            return eigenvalue(require_symmetric(first), 1 if op == "lmax" else -1)
        case _ if op in ROOTS:
            return apply("sqrt", square_of(apply, op, first)) if arrays else apply("Abs", first)
    if not OPERATORS[op].signature.entrywise:
        raise CannotTell(f"{op} is taken of a matrix")
    # A function of numbers acts on each entry, and a number stands for each entry.
    if op in ("exp", "log", "sqrt", "pow"):
        require(1 in (height, width) and not isinstance(args[-1] if args[1:] else None, list), op, *args)
    require(len(set(map(shape, arrays))) == 1, op, *args)
    return [
        [apply(op, *(arg[i][j] if isinstance(arg, list) else arg for arg in args)) for j in range(len(row))]
        for i, row in enumerate(arrays[0])
    ]


def _power(apply: Apply, matrix: Any, count: Scalar) -> Any:
    if not isinstance(count, fmpq) or count > _MAX_POWER:
        raise CannotTell("the exponent of a matrix is too large, or not known exactly")
    if count < 0 or not is_integer(count):
        raise Undefined(f"a matrix has no power {count}")
    if count < 2:
        return matrix if count else apply("eye", fmpq(shape(matrix)[0]))
    half = _power(apply, matrix, fmpq(count.p // 2))
    square = apply("matmul", half, half)
    return apply("matmul", square, matrix) if count.p % 2 else square
