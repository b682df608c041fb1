"""The shapes that each operation admits, and a network that narrows those of a formula until all fit."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

from proofkit.reader.blocks import block_shapes
from proofkit.reader.terms import MATRIX, ROW, SCALAR, SEALED, VECTOR, ZERO, Head, Term, is_opaque, key, walk

OF_MATRICES = ("trace", "det", "lmax", "lmin", "smax", "smin")
FLIPPED = {VECTOR: ROW, ROW: VECTOR}
ALL_SHAPES = (SCALAR, VECTOR, ROW, MATRIX)
_OF_A_SYMBOL = frozenset((SCALAR, VECTOR, MATRIX))
_TIMES = {
    **{(SCALAR, shape): shape for shape in ALL_SHAPES},
    **{(shape, SCALAR): shape for shape in ALL_SHAPES},
    (ROW, VECTOR): SCALAR,
    (VECTOR, ROW): MATRIX,
    (MATRIX, VECTOR): VECTOR,
    (ROW, MATRIX): ROW,
    (MATRIX, MATRIX): MATRIX,
}
_LOOSE_TIMES = {**_TIMES, (VECTOR, VECTOR): SCALAR}
_OPERATIONS = re.compile(
    r"[_^]|\\(?:o?dot|otimes|circ|oplus|mathrm\{(?:entry|tuple|(?:lim|arg|ess)(?:min|max|sup|inf)?)\})"
)
Shapeset = frozenset[str]


def head_of(term: Term) -> Head:
    """All symbols with one head have one shape. Each use of an unknown operation has its own."""
    if term.op == "eye":
        return term.args[0].head
    if term.form == SEALED:
        return term.name.partition("<")[0], term.form
    return key(term) if _OPERATIONS.match(term.name) else term.name, term.form.lstrip("@")


def chained(shapes: Iterable[str]) -> str:
    """The shape of a product, or "" if it has none."""
    result = SCALAR
    for shape in shapes:
        result = _LOOSE_TIMES.get((result, shape), "")
    return result


def is_leaf(term: Term) -> bool:
    return term.op in ("symbol", "bound", "eye")


@cache
def _signatures(op: str, name: str, loose: bool) -> list[tuple[tuple[str, ...], str]]:
    """The shapes that two operands may have, each with the result. `loose` admits rarer uses."""
    same = ALL_SHAPES if loose else (SCALAR,)
    if op == "mul":
        return list((_LOOSE_TIMES if loose and not name else _TIMES).items())
    if op == "add":
        return [((shape, shape), shape) for shape in ALL_SHAPES]
    if op == "relation":
        shapes = (
            ALL_SHAPES
            if name in ("==", "!=") or name[0] == "\\"
            else (MATRIX,)
            if name == "preceq"
            else (SCALAR,)
        )
        return [((shape, shape), SCALAR) for shape in shapes]
    if op in ("div", "pow"):
        return [
            ((shape, SCALAR), shape) for shape in (ALL_SHAPES if op == "div" or loose else (SCALAR, MATRIX))
        ]
    if op == "inner":
        return [((shape, shape), SCALAR) for shape in (VECTOR, MATRIX)]
    if op == "spread":
        return [((SCALAR, SCALAR), SCALAR), ((VECTOR, VECTOR), MATRIX)]
    if op == "norm":
        return [((shape,), SCALAR) for shape in ((MATRIX,) if name in ("F", "op") else ALL_SHAPES[1:])]
    if op == "transpose":
        return [
            ((shape,), FLIPPED.get(shape, shape))
            for shape in (ALL_SHAPES if name == "T" and loose else ALL_SHAPES[1:])
        ]
    if op == "call" and name in OF_MATRICES:
        return [((shape,), SCALAR) for shape in (MATRIX, *[SCALAR] * loose)]
    if op == "call" and name == "Abs":
        return [((shape,), SCALAR) for shape in same]
    if op in ("neg", "mean", "sum", "integral") or (op == "product" and loose):
        return [((shape,), shape) for shape in ALL_SHAPES]
    return [((shape,), shape) for shape in (same if op == "call" else (SCALAR,))]


@lru_cache(maxsize=2**14)
def _fitting(
    op: str, name: str, loose: bool, operands: tuple[Shapeset, ...], results: Shapeset
) -> tuple[Shapeset, ...]:
    """What is left of each operand's shapes, and last of the result's."""
    fits = [
        (*shapes, result)
        for shapes, result in _signatures(op, name, loose)
        if result in results
        and all(shape in allowed for shape, allowed in zip(shapes, operands, strict=True))
    ]
    return tuple(map(frozenset, zip(*fits, strict=True))) if fits else ()


def _has_a_row(term: Term) -> bool:
    """Whether it is a product in which something follows a transpose."""
    return term.op == "mul" and any(arg.op == "transpose" and arg.form != "T" for arg in term.args[:-1])


class ShapeNetwork:
    """A cell for each head and each inner node, and a rule for each operation between cells."""

    def __init__(self, terms: Sequence[Term]) -> None:
        self.cells: list[Shapeset] = []
        self.heads: dict[Head, int] = {}
        self.leaves: dict[Head, Term] = {}
        self._rules: list[tuple[str, str, tuple[int, ...]]] = []
        self._watchers: list[list[int]] = []
        # Where inner products are written with a transpose, two vectors side by side are not one.
        self._products = "transposing" * any(_has_a_row(part) for part in walk(*terms))
        for term in terms:
            self._cell_of(term)

    def _new(self, shapes: Iterable[str]) -> int:
        self.cells.append(frozenset(shapes))
        self._watchers.append([])
        return len(self.cells) - 1

    def _rule(self, op: str, name: str, *operands: int) -> int:
        cells = (*operands, self._new(ALL_SHAPES))
        for cell in cells:
            self._watchers[cell].append(len(self._rules))
        self._rules.append((op, name, cells))
        return cells[-1]

    def _cell_of(self, term: Term) -> int:
        args = [self._cell_of(arg) for arg in term.args] if term.op != "eye" else []
        if is_leaf(term):
            if (head := head_of(term)) not in self.heads:
                self.heads[head], self.leaves[head] = self._new(block_shapes(term) or _OF_A_SYMBOL), term
                if is_opaque(term) and term.args[0].form.startswith("lim"):
                    self._rule("add", "", self.heads[head], args[0])  # a limit has the shape of its body
            return self.heads[head]
        if term.op == "number":
            return self._new(ALL_SHAPES if term == ZERO else (SCALAR,))
        if term.op in ("add", "mul"):
            result = args[0]
            for arg in args[1:]:
                result = self._rule(term.op, self._products, result, arg)
            return result
        if term.op in ("relation", "div", "pow", "inner", "spread"):
            return self._rule(term.op, term.name, *args)
        for other in args[1:] if len(args) == 3 or term.op == "call" else ():
            self._rule("number", "", other)
        if term.op == "limit" and term.form.startswith("lim"):
            return args[0]
        return self._rule(term.op, term.form if term.op == "transpose" else term.name, args[0])

    def narrowed(
        self, cells: Sequence[Shapeset], loose: bool, changed: int | None = None
    ) -> list[Shapeset] | None:
        """None if nothing fits."""
        left = list(cells)
        pending = set(range(len(self._rules)) if changed is None else self._watchers[changed])
        while pending:
            op, name, members = self._rules[pending.pop()]
            if not (
                fits := _fitting(
                    op, name, loose, tuple(left[cell] for cell in members[:-1]), left[members[-1]]
                )
            ):
                return None
            for cell, shapes in zip(members, fits, strict=True):
                if not left[cell] <= shapes:
                    left[cell] &= shapes
                    pending.update(self._watchers[cell])
        return left
