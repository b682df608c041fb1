"""The variables of a claim: which symbols are one, their dimensions, and which indices are whole."""

from __future__ import annotations

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import count, pairwise

from proofkit.reader.dependence import OUTCOME
from proofkit.reader.matching import offset, shifted
from proofkit.reader.naming import NAMED, is_whole_index
from proofkit.reader.terms import (
    BINDERS,
    INFINITY,
    MATRIX,
    ONE,
    ROW,
    SCALAR,
    SEALED,
    SQUARE,
    VECTOR,
    Term,
    base_letter,
    value_of,
    walk,
)

Size = tuple[int, int] | None  # of an array: its rows and columns as classes of equal dimensions; 0 is 1
Bound = Mapping[str, Term | None]  # the last value of each bound name, if it is whole


@dataclass
class ClaimVariable:
    term: Term
    size: Size
    slots: list[tuple[str, Size]]  # "int", "real" or "random" for a number
    whole: bool = False
    least: int = 0
    reach: list[list[tuple[Term | None, Fraction]]] = field(
        default_factory=list
    )  # of each index: its last values


class VariableTable:
    """Dimensions are equal only where the formulas force them to be."""

    def __init__(self, terms: Sequence[Term]) -> None:
        # A time up to which an integral runs is no whole number, though it is also a subscript.
        self._times = {end for end in _ends(terms, "integral") if end.name in "stT"} - _ends(terms, "sum")
        self._variables: dict[Hashable, ClaimVariable] = {}
        self._identities: dict[Term, Hashable] = {}
        self._eyes: dict[Term, int] = {}
        self._parent: dict[int, int] = {}
        self._dimensions = count(1)

    def _root(self, dimension: int) -> int:
        while dimension in self._parent:
            dimension = self._parent[dimension]
        return dimension

    def _unify(self, first: int, second: int) -> None:
        low, high = sorted((self._root(first), self._root(second)))
        if low != high and low:
            self._parent[high] = low

    def _same(self, sizes: Sequence[Size]) -> Size:
        known = [size for size in sizes if size]
        for size in known[1:]:
            self._unify(size[0], known[0][0])
            self._unify(size[1], known[0][1])
        return known[0] if known else None

    def _fresh(self, shape: str) -> Size:
        if shape not in (VECTOR, ROW, MATRIX):
            return None
        return (
            next(self._dimensions) if shape != ROW else 0,
            next(self._dimensions) if shape != VECTOR else 0,
        )

    def measure(self, term: Term, bound: Bound) -> Size:
        """Declares the variables in a term."""
        if term.op == "symbol":
            return self._declare(term, bound)
        if term.op == "bound":
            return self._fresh(term.shape)
        if term.op == "eye":
            side = self._eyes.setdefault(term, next(self._dimensions))
            return side, side
        if term.op in BINDERS:
            is_whole = len(term.args) == 3 and term.op != "integral"
            for end in term.args[1:]:
                self.measure(end, bound)
                if is_whole:
                    self._make_whole(end, least=int(end is term.args[2] and term.op in ("sup", "inf")))
            return self.measure(
                term.args[0], {**bound, term.name: _last(term.args[2], bound) if is_whole else None}
            )
        sizes = [self.measure(arg, bound) for arg in term.args]
        first = sizes[0] if sizes else None
        if term.op == "matmul":
            for left, right in pairwise(sizes):
                self._unify(left[1], right[0])  # type: ignore[index]
            return first[0], sizes[-1][1]  # type: ignore[index]
        if term.op == "transpose" and first:
            return first[1], first[0]
        if term.op == "call" and first and term.name not in ("smax", "smin"):
            self._unify(*first)
        size = self._same(sizes)
        return None if term.shape == SCALAR else size

    def _declare(self, term: Term, bound: Bound) -> Size:
        args = self._printed_args(term)
        sizes = [self.measure(arg, bound) for arg in args]
        kinds = [self._slot(term, at, arg, bound) for at, arg in enumerate(args)]
        is_hidden_random = OUTCOME in term.args
        identity = (term.name, term.form, term.shape, is_hidden_random, *kinds, *(arg.shape for arg in args))
        if term.form == SEALED and not args:
            identity += (term.args,)
        self._identities[term] = identity
        if identity not in self._variables:
            self._variables[identity] = ClaimVariable(
                term, self._fresh(term.shape), [*zip(kinds, sizes, strict=True)], reach=[[] for _ in args]
            )
        variable = self._variables[identity]
        if variable.term.span != term.span:  # one member's interval is not the family's
            variable.term = Term("symbol", variable.term.args, term.name, term.form, term.shape)
        if term.shape == MATRIX and term.span in SQUARE and variable.size:
            self._unify(*variable.size)
        for arg, size, (kind, slot), reach in zip(args, sizes, variable.slots, variable.reach, strict=True):
            reach.append(offset(_last(arg, bound)))
            self._same([slot, size])
            if kind == "int":
                self._make_whole(arg, least=max(0, -int(offset(arg)[1])))
        return variable.size

    def _printed_args(self, term: Term) -> list[Term]:
        if term.form.startswith(SEALED):  # its letters only tell it from others
            fixed = all(arg.is_plain or arg == ONE for arg in term.args)
            return [] if fixed else [arg for arg in term.args if arg != OUTCOME]
        return [arg for arg in term.args if arg != OUTCOME]

    def _slot(self, term: Term, at: int, arg: Term, bound: Bound) -> str:
        base = offset(arg)[0]
        if base is not None and base.op == "bound":
            return "int" if bound[base.name] and is_whole_index(arg) else "real"
        if base in self._times:
            return "real"
        is_index = term.form == NAMED or at < term.form.partition("(")[0].count("#")
        counts = is_whole_index(arg) and (value_of(arg) or 0) >= 0 and arg.shape == SCALAR
        may_be_whole = base is None or not base.span or base.span.startswith("int") or term.form == NAMED
        return "int" if is_index and counts and may_be_whole else "real"

    def _make_whole(self, term: Term, least: int = 0) -> None:
        for part in term.args if term.op in ("add", "neg", "mul") else ():
            if term.op == "mul" and part.op == "symbol" and not _may_count(part):
                continue  # αn is whole, and α is a share
            self._make_whole(part, least if term.op == "add" and part.op == "symbol" else 0)
        if term.op == "symbol":
            variable = self._variables[self._identities[term]]
            variable.whole, variable.least = True, max(variable.least, least)


def _ends(terms: Sequence[Term], op: str) -> set[Term]:
    ends = (end for part in walk(*terms) if part.op == op for end in part.args[1:])
    return {part for part in walk(*ends) if part.is_plain}


def _may_count(symbol: Term) -> bool:
    is_a_letter_for_it = re.fullmatch(r"[dh-nr-tA-BD-Z]|\\(?:ell|tau)", base_letter(symbol.name))
    return symbol.span.startswith("int") or bool(
        is_a_letter_for_it and not symbol.span.endswith(("1)", "1]"))
    )


def _last(index: Term, bound: Bound) -> Term:
    """The greatest value of an index, as its binder runs."""
    base, constant = offset(index)
    return shifted(bound.get(base.name) or INFINITY, constant) if base and base.op == "bound" else index
