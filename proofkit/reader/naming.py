"""Names each subterm whose inside a step does not touch. What holds for any value holds for its own.

Under a binder the name is a family: in a sum over i, `f(x_i)` and `f(x_{i+1})` are members i and i + 1.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from fractions import Fraction

from proofkit.reader.dependence import OUTCOME
from proofkit.reader.matching import match, offset, shifted, tidied
from proofkit.reader.terms import (
    BINDERS,
    MEANS,
    NOT_NEGATIVE,
    ROW,
    SCALAR,
    SEALED,
    UNIT,
    Term,
    atoms,
    is_opaque,
    key,
    loose,
    size,
    substituted,
    value_of,
    walk,
)

NAMED = "named"  # the form of a name; its `name` is the key of what it stands for
# What is named at each level, besides the author's own functions. The first is the cheapest to check.
_RARE = ("average", "conditional", "sup", "inf", "limit", "indicator")
_MOVED_WHOLE = (
    "add",
    "div",
    "pow",
    "norm",
    "inner",
    "call",
    "sum",
    "product",
    "matmul",
    "sup",
    "inf",
    "average",
)
LEVELS: tuple[tuple[str, ...], ...] = (
    ("sum", "product", "integral", "mean", *_RARE),
    ("mean", *_RARE),
    _RARE,
    (),
)


def is_random(term: Term) -> bool:
    return term == OUTCOME or (term.op != "mean" and any(map(is_random, term.args)))


def is_not_negative(term: Term) -> bool:
    """By its form alone."""
    if term.op == "symbol":
        return (
            bool(term.span)
            and not term.span.removeprefix("int ").startswith(("(-", "[-"))
            and term.span != "int"
        )
    if term.op == "pow":
        return (value_of(term.args[1]) or 1) % 2 == 0 or is_not_negative(term.args[0])
    if term.op in ("add", "mul", "div"):
        return all(map(is_not_negative, term.args))
    if term.op in ("mean", "average", "conditional", "sum", "product", "sup", "inf", "limit"):
        return is_not_negative(term.args[0])
    return term.op in ("number", "norm", "indicator") or (
        term.op == "call" and term.name in ("Abs", "exp", "sqrt")
    )


def is_whole_index(term: Term) -> bool:
    """`t`, `n - 1` or `0`, by the letters that count."""
    base, constant = offset(term)
    counts = base is None or base.op == "bound" or (base.is_plain and base.name in "ijklmnrstdJKMNT")
    return counts and constant.denominator == 1


def shared_parts(terms: Sequence[Term]) -> list[Term]:
    """The compound terms that stand in several sides of a step and its facts, largest first."""
    sides = [side for term in terms for side in _relation_in(term).args]
    counts = Counter(name for side in sides for name in {key(part) for part in walk(side)})
    shared = {
        key(part): part
        for part in walk(*sides)
        if counts[key(part)] > 1 and part.op in _MOVED_WHOLE and part.shape != ROW and atoms(part)
    }
    return sorted(shared.values(), key=size, reverse=True)


def _relation_in(term: Term) -> Term:
    return _relation_in(term.args[0]) if term.op == "all" else term


class Names:
    """`stands_for` gives the term behind each name, with a `bound` for each of its indices."""

    def __init__(
        self, terms: Sequence[Term], ops: Collection[str] | None, shared: Collection[str] = ()
    ) -> None:
        """`shared` holds the keys of further terms to name. With no `ops`, only opaque terms are named."""
        self.stands_for: dict[str, tuple[Term, list[Term]]] = {}
        self._ops, self._shared = ops, shared
        self._families: list[tuple[str, Term, list[Term]]] = []
        found = [atom for term in terms for atom in self._atoms(term)]
        for atom in sorted(found, key=lambda atom: -len(loose(atom))):
            if loose(atom):
                self._name(atom)
        self.terms = [self._named(term) for term in terms]
        if ops is not None and not any(part.op in ("mean", "conditional") for part in walk(*self.terms)):
            # What holds for all values holds almost surely.
            self.terms = [_without_outcome(term) for term in self.terms]

    def _is_atom(self, term: Term) -> bool:
        if self._ops is None:
            return is_opaque(term)
        is_other_norm = term.op == "norm" and term.name in ("1", "oo") and "indicator" in self._ops
        return (
            (term.op == "symbol" and bool(term.args))
            or term.op in self._ops
            or is_other_norm
            or key(term) in self._shared
        )

    def _atoms(self, term: Term) -> list[Term]:
        return [term] if self._is_atom(term) else [atom for arg in term.args for atom in self._atoms(arg)]

    def _named(self, term: Term) -> Term:
        return self._name(term) if self._is_atom(term) else term.with_args(map(self._named, term.args))

    def _name(self, atom: Term) -> Term:
        name, indices = self._member(atom) or self._new(atom)
        is_chance = atom.op == "indicator" or (atom.op in MEANS and atom.args[0].op == "indicator")
        span = atom.span or (
            UNIT if is_chance else NOT_NEGATIVE * (atom.shape == SCALAR and is_not_negative(atom))
        )
        return Term("symbol", (*indices, *[OUTCOME] * is_random(atom)), name, NAMED, atom.shape, span)

    def _member(self, atom: Term) -> tuple[str, list[Term]] | None:
        for name, pattern, holes in self._families:
            if (values := match(pattern, atom, holes)) and all(map(is_whole_index, values.values())):
                indices = [values[hole] for hole in holes]
                if frozenset().union(*map(loose, indices)) == loose(atom):
                    return name, indices
        return None

    def _new(self, atom: Term) -> tuple[str, list[Term]]:
        free = loose(atom)
        variables = list(
            dict.fromkeys(part for part in walk(atom) if part.op == "bound" and part.name in free)
        )
        starts = [_least_offset(atom, variable) for variable in variables]
        holes = [Term("bound", name=f"#{at}", shape=SCALAR) for at in range(len(variables))]
        pattern = tidied(
            substituted(
                atom,
                {v: shifted(hole, -start) for v, hole, start in zip(variables, holes, starts, strict=True)},
            )
        )
        name = key(pattern) + atom.shape
        if name not in self.stands_for:
            self.stands_for[name] = pattern, holes
            if holes:
                self._families.append((name, pattern, holes))
        return name, [shifted(variable, start) for variable, start in zip(variables, starts, strict=True)]


def _without_outcome(term: Term) -> Term:
    return term.with_args(_without_outcome(arg) for arg in term.args if arg != OUTCOME)


def _least_offset(atom: Term, variable: Term) -> Fraction:
    """0 unless the variable only stands in indices."""
    indices = [
        offset(arg) for part in walk(atom) if part.op == "symbol" and part.form != SEALED for arg in part.args
    ]
    found = [constant for base, constant in indices if base == variable]
    is_hidden = any(part.op in BINDERS and part.name == variable.name for part in walk(atom))
    in_indices = len(found) == sum(part == variable for part in walk(atom)) and not is_hidden
    return min(found) if in_indices and all(constant.denominator == 1 for constant in found) else Fraction(0)
