"""The sorts that operators take and give."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from proofkit.language.sorts import (
    NUMBER,
    TRUTH,
    UNKNOWN,
    Array,
    Element,
    Family,
    FunctionSort,
    Information,
    Joint,
    LawOf,
    Set,
    Sort,
    Typed,
    Unknown,
    within,
)
from proofkit.language.tree import INFINITE, ONE, ZERO, Expr, call, joined


class TypingSite(Protocol):
    """Where an operator is being typed."""

    def require(self, condition: Expr, complaint: str) -> None:
        """The term is defined only if this holds, which the hypotheses must then show."""

    def misuse(self, message: str) -> Exception: ...

    def senseless(self, reason: str) -> Exception:
        """The error for a term that no hypothesis could give a meaning."""

    def text(self, expr: Expr) -> str: ...

    def symbolic(self, size: Expr) -> Expr:
        """A term of the claim, as a size in a sort."""


@dataclass(frozen=True)
class Signature:
    arity: int | None  # None is two or more
    result: Callable[[TypingSite, Sequence[Typed]], Sort]
    # "values" are numbers, vectors and matrices. "condition" is a relation and then anything.
    takes: Literal["values", "relations", "condition", "anything"] = "values"
    relation: bool = False  # it gives one
    entrywise: bool = False  # a function of numbers, which acts on each entry of an array

    def takes_relation(self, position: int) -> bool:
        return self.takes == "relations" or (self.takes == "condition" and position == 0)


def fit(place: TypingSite, found: Sort, wanted: Sort) -> None:
    if found == wanted or UNKNOWN in (found, wanted):
        return
    complaint = f"shapes do not fit: {described(place, found)} and {described(place, wanted)}"
    sizes: list[tuple[Expr, Expr]] = []
    parts: list[tuple[Sort, Sort]] = []
    match found, wanted:
        case Array(a, b), Array(c, d):
            sizes = [(a, c), (b, d)]
        case Family(x, a, b), Family(y, c, d) if (b in INFINITE) == (d in INFINITE):
            sizes, parts = [(a, c), (b, d)], [(x, y)]
        case FunctionSort(xs, x), FunctionSort(ys, y) if len(xs) == len(ys):
            parts = [*zip(xs, ys, strict=True), (x, y)]
        case (LawOf(x), LawOf(y)) | (Set(Array() as x), Set(Array() as y)):
            parts = [(x, y)]
        case _:
            raise place.senseless(complaint.replace("shapes", "sorts", 1))
    for left, right in sizes:
        if left != right:
            place.require(call("==", left, right), complaint)
    for part in parts:
        fit(place, *part)


def described(place: TypingSite, sort: Sort) -> str:
    match sort:
        case Array(rows, columns):
            return "a number" if sort == NUMBER else f"{place.text(rows)} x {place.text(columns)}"
        case Element(of):
            return f"a member of {place.text(of)}"
        case Family(_, first, last):
            return f"a family from {place.text(first)} to {place.text(last)}"
        case Set(point):
            return "a set" if point is None else "a convex set"
    return {FunctionSort: "a function", LawOf: "a law", Joint: "a tuple", Information: "a σ-algebra"}.get(
        type(sort), "a value"
    )


def shaped(pattern: str, entrywise: bool = False) -> Signature:
    """The signature for these sizes: "mn np -> mp" is the matrix product, and "nn -> 11" the trace."""
    *taken, _, given = pattern.split()

    def result(place: TypingSite, args: Sequence[Typed]) -> Sort:
        sizes: dict[str, Expr] = {"1": ONE}
        for letters, (_, sort, _) in zip(taken, args, strict=True):
            if isinstance(sort, Array):
                fit(place, sort, Array(*map(sizes.setdefault, letters, (sort.rows, sort.columns))))
        return Array(*map(sizes.__getitem__, given)) if sizes.keys() >= set(given) else UNKNOWN

    return Signature(len(taken), result, entrywise=entrywise)


def _alike(place: TypingSite, args: Sequence[Typed]) -> Sort:
    first = next((arg.sort for arg in args if arg.sort != UNKNOWN), UNKNOWN)
    for arg in args:
        fit(place, arg.sort, first)
    return first


def _scaled(place: TypingSite, args: Sequence[Typed]) -> Sort:
    sorts = [arg.sort for arg in args if arg.sort != NUMBER]
    arrays = [sort for sort in sorts if isinstance(sort, Array)]
    if len(sorts) < 2 or len(arrays) < len(sorts):
        return sorts[0] if len(sorts) == 1 else UNKNOWN if sorts else NUMBER
    for array in arrays[1:]:
        for size in (array.rows, array.columns):
            place.require(call("==", size, ONE), "`*` only scales; write `@`, `dot` or `hadamard`")
    # If the product is defined, all but one of these sizes are 1.
    return Array(joined("mul", [a.rows for a in arrays]), joined("mul", [a.columns for a in arrays]))


def _of_vector(place: TypingSite, args: Sequence[Typed]) -> Sort:
    if isinstance(sort := args[0].sort, Array) and ONE not in (sort.rows, sort.columns):
        thin = call("or", call("==", sort.rows, ONE), call("==", sort.columns, ONE))
        place.require(thin, "of a matrix, this could act on the entries or on the eigenvalues")
    return sort


def _power_of_matrix(place: TypingSite, args: Sequence[Typed]) -> Sort:
    shaped("nn 11 -> nn").result(place, args)
    return args[0].sort


def _entrywise(place: TypingSite, args: Sequence[Typed]) -> Sort:
    """A number stands for each entry. So does an array that turns out to be 1 × 1, so the largest counts."""
    first = _alike(place, [arg for arg in args if arg.sort != NUMBER] or args)
    shapes = [(s.rows, s.columns) for _, s, _ in args if isinstance(s, Array) and s != NUMBER]
    sizes = (joined("Max", [*dict.fromkeys(along)]) for along in zip(*shapes, strict=True))
    return Array(*sizes) if shapes else first


def _matching(place: TypingSite, args: Sequence[Typed]) -> Sort:
    """Numbers, arrays or members of a set, all of one sort. A written 0 has any shape."""
    for arg in args:
        if not isinstance(arg.sort, Element) or any(other.expr == ZERO for other in args):
            require_value(place, arg)
    return _alike(place, [arg for arg in args if arg.expr != ZERO] or args)


def _compared(place: TypingSite, args: Sequence[Typed]) -> Sort:
    if args[0].expr != args[1].expr:  # anything can be said to be defined
        _matching(place, args)
    return TRUTH


def _ordered(place: TypingSite, args: Sequence[Typed]) -> Sort:
    for _, sort, _ in args:
        for size in (sort.rows, sort.columns) if isinstance(sort, Array) else ():
            if size != ONE:
                place.require(call("==", size, ONE), "arrays have no order; write lmin(B - A) >= 0")
    return TRUTH


def _size(place: TypingSite, size: Typed) -> Expr:
    fit(place, size.sort, NUMBER)
    if size.random:
        raise place.senseless("a size is random")
    return place.symbolic(size.expr)


def _identity(place: TypingSite, args: Sequence[Typed]) -> Sort:
    return Array(size := _size(place, args[0]), size)


def require_value(place: TypingSite, term: Typed) -> None:
    if isinstance(term.sort, Family | FunctionSort):
        name, use = place.text(term.expr), "[i]" if isinstance(term.sort, Family) else "(x)"
        raise place.misuse(f"`{name}` cannot stand alone; write `{name}{use}`")
    if not isinstance(term.sort, Array | Unknown):
        found = f"`{place.text(term.expr)}` is {described(place, term.sort)}"
        raise place.senseless(f"{found}, but a number, a vector or a matrix is needed")


def _chosen(place: TypingSite, part: Sort, choices: Sequence[Typed]) -> Sort:
    if any(choice.random for choice in choices) and any(isinstance(s, Information) for s in within(part)):
        raise place.senseless("the index of a σ-algebra is random")
    return part


def _indexed(place: TypingSite, args: Sequence[Typed]) -> Sort:
    owner, *indices = args
    for index in indices:
        require_value(place, index)
        fit(place, index.sort, NUMBER)
    if isinstance(owner.sort, Family):
        if len(indices) != 1:
            advice = "; write `[i][j]` for a family of families" * isinstance(owner.sort.member, Family)
            raise place.misuse(f"`{place.text(owner.expr)}` takes one index{advice}")
        return _chosen(place, owner.sort.member, indices)
    require_value(place, owner)
    if isinstance(owner.sort, Array) and len(indices) == 1 and owner.sort.columns != ONE:
        place.require(call("==", owner.sort.columns, ONE), "a matrix takes two indices")
    return NUMBER


def _called(place: TypingSite, args: Sequence[Typed]) -> FunctionSort:
    function, *points = args
    if not isinstance(function.sort, FunctionSort):
        name = place.text(function.expr)
        raise place.misuse(f"`{name}` is not declared as a function; write `*` for a product")
    if len(points) != (count := len(function.sort.arguments)):
        raise place.misuse(f"`{place.text(function.expr)}` takes {count} argument{'s' * (count != 1)}")
    for point, wanted in zip(points, function.sort.arguments, strict=True):
        if isinstance(wanted, Array | Unknown):
            require_value(place, point)
        fit(place, point.sort, wanted)
    _chosen(place, function.sort.result, points)
    return function.sort


def _gradient(place: TypingSite, args: Sequence[Typed]) -> Sort:
    function = _called(place, args)
    fit(place, function.result, NUMBER)
    require_value(place, args[1])
    if not function.has_gradient:
        gradient = place.symbolic(call("grad", *(arg.expr for arg in args)))
        complaint = "a function need not have a gradient; give it a class, such as smooth(L)"
        place.require(call("==", gradient, gradient), complaint)
    return function.arguments[0]


def _projection(place: TypingSite, args: Sequence[Typed]) -> Sort:
    if not isinstance(owner := args[0].sort, Set) or owner.point is None:
        raise place.senseless(f"`{place.text(args[0].expr)}` is not declared as convex_set(d)")
    require_value(place, args[1])
    fit(place, args[1].sort, owner.point)
    return owner.point


def _by_base(place: TypingSite, args: Sequence[Typed]) -> Sort:
    fit(place, args[1].sort, NUMBER)
    return _of_vector(place, args)


def _order(place: TypingSite, args: Sequence[Typed]) -> Sort:
    for side in args[:2]:
        require_value(place, side)
    return _ordered(place, args[:2])


CONSTANT = shaped("-> 11", entrywise=True)
SCALAR = shaped("mn -> mn", entrywise=True)
SCALAR_OF_VECTORS = Signature(1, _of_vector, entrywise=True)
BY_NUMBER = shaped("mn 11 -> mn", entrywise=True)
ADDED = Signature(None, _alike, entrywise=True)
SCALED = Signature(None, _scaled, entrywise=True)
ENTRYWISE = Signature(None, _entrywise, entrywise=True)
POWER_OF_MATRIX = Signature(2, _power_of_matrix)
IDENTITY = Signature(1, _identity)
INDEXED = Signature(None, _indexed, takes="anything")
APPLIED = Signature(None, lambda place, args: _called(place, args).result, takes="anything")
GRADIENT = Signature(2, _gradient, takes="anything")
PROJECTION = Signature(2, _projection, takes="anything")
COLUMN = Signature(1, lambda place, args: Array(_size(place, args[0]), ONE))
BY_BASE = Signature(2, _by_base, entrywise=True)
CHOICE = Signature(3, lambda place, args: _matching(place, args[1:]), takes="condition")
COMPARED = Signature(2, _compared, takes="anything", relation=True)
GROWTH = Signature(None, _order, takes="anything", relation=True)
ORDERED = Signature(2, _ordered, relation=True)
CONNECTIVE = Signature(None, lambda place, args: TRUTH, takes="relations", relation=True)
OF_RELATION = Signature(1, lambda place, args: TRUTH, takes="relations", relation=True)
OF_EVENT = Signature(1, lambda place, args: NUMBER, takes="relations")
