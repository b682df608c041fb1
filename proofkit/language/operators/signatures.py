"""The sorts that operators take and give."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from proofkit.language.sorts import NUMBER, TRUTH, UNKNOWN, Array, Family, Function, Sort, Typed
from proofkit.language.tree import ONE, ZERO, Expr, call, joined


class Place(Protocol):
    """Where an operator is being typed."""

    def require(self, condition: Expr, complaint: str) -> None:
        """The term is defined only if this holds, which the hypotheses must then show."""

    def misuse(self, message: str) -> Exception: ...

    def text(self, expr: Expr) -> str: ...

    def symbolic(self, size: Expr) -> Expr:
        """A term of the claim, as a size in a sort."""


@dataclass(frozen=True)
class Signature:
    arity: int | None  # None is two or more
    result: Callable[[Place, Sequence[Typed]], Sort]
    takes: Literal["values", "relations", "anything"] = "values"
    relation: bool = False  # it gives one
    entrywise: bool = False  # a function of numbers, which acts on each entry of an array


def fit(place: Place, found: Sort, wanted: Sort) -> None:
    if found == wanted or not (isinstance(found, Array) and isinstance(wanted, Array)):
        return
    complaint = f"shapes do not fit: {_described(place, found)} and {_described(place, wanted)}"
    for left, right in ((found.rows, wanted.rows), (found.columns, wanted.columns)):
        if left != right:
            place.require(call("==", left, right), complaint)


def _described(place: Place, array: Array) -> str:
    return "a number" if array == NUMBER else f"{place.text(array.rows)} x {place.text(array.columns)}"


def shaped(pattern: str, entrywise: bool = False) -> Signature:
    """From sizes: "mn np -> mp" is the matrix product, and "nn -> 11" the trace."""
    *taken, _, given = pattern.split()

    def result(place: Place, args: Sequence[Typed]) -> Sort:
        sizes: dict[str, Expr] = {"1": ONE}
        for letters, (_, sort, _) in zip(taken, args, strict=True):
            if isinstance(sort, Array):
                fit(place, sort, Array(*map(sizes.setdefault, letters, (sort.rows, sort.columns))))
        return Array(*map(sizes.__getitem__, given)) if sizes.keys() >= set(given) else UNKNOWN

    return Signature(len(taken), result, entrywise=entrywise)


def _alike(place: Place, args: Sequence[Typed]) -> Sort:
    first = next((arg.sort for arg in args if arg.sort != UNKNOWN), UNKNOWN)
    for arg in args:
        fit(place, arg.sort, first)
    return first


def _scaled(place: Place, args: Sequence[Typed]) -> Sort:
    sorts = [arg.sort for arg in args if arg.sort != NUMBER]
    arrays = [sort for sort in sorts if isinstance(sort, Array)]
    if len(sorts) < 2 or len(arrays) < len(sorts):
        return sorts[0] if len(sorts) == 1 else UNKNOWN if sorts else NUMBER
    for array in arrays[1:]:
        for size in (array.rows, array.columns):
            place.require(call("==", size, ONE), "`*` only scales; write `@`, `dot` or `hadamard`")
    # If the product is defined, all but one of these sizes are 1.
    return Array(joined("mul", [a.rows for a in arrays]), joined("mul", [a.columns for a in arrays]))


def _of_vector(place: Place, args: Sequence[Typed]) -> Sort:
    if isinstance(sort := args[0].sort, Array) and ONE not in (sort.rows, sort.columns):
        thin = call("or", call("==", sort.rows, ONE), call("==", sort.columns, ONE))
        place.require(thin, "of a matrix, this could act on the entries or on the eigenvalues")
    return sort


def _power_of_matrix(place: Place, args: Sequence[Typed]) -> Sort:
    shaped("nn 11 -> nn").result(place, args)
    return args[0].sort


def _entrywise(place: Place, args: Sequence[Typed]) -> Sort:
    """A number stands for each entry."""
    return _alike(place, [arg for arg in args if arg.sort != NUMBER] or args)


def _compared(place: Place, args: Sequence[Typed]) -> Sort:
    _alike(place, [arg for arg in args if arg.expr != ZERO])  # a written 0 has any shape
    return TRUTH


def _ordered(place: Place, args: Sequence[Typed]) -> Sort:
    for _, sort, _ in args:
        for size in (sort.rows, sort.columns) if isinstance(sort, Array) else ():
            if size != ONE:
                place.require(call("==", size, ONE), "arrays have no order; write lmin(B - A) >= 0")
    return TRUTH


def _identity(place: Place, args: Sequence[Typed]) -> Sort:
    fit(place, args[0].sort, NUMBER)
    size = place.symbolic(args[0].expr)
    return Array(size, size)


def require_value(place: Place, term: Typed) -> None:
    if isinstance(term.sort, Family | Function):
        name, use = place.text(term.expr), "[i]" if isinstance(term.sort, Family) else "(x)"
        raise place.misuse(f"`{name}` cannot stand alone; write `{name}{use}`")


def _indexed(place: Place, args: Sequence[Typed]) -> Sort:
    owner, *indices = args
    for index in indices:
        require_value(place, index)
        fit(place, index.sort, NUMBER)
    if isinstance(owner.sort, Family):
        if len(indices) != 1:
            raise place.misuse(f"`{place.text(owner.expr)}` takes one index")
        return owner.sort.member
    require_value(place, owner)
    if isinstance(owner.sort, Array) and len(indices) == 1 and owner.sort.columns != ONE:
        place.require(call("==", owner.sort.columns, ONE), "a matrix takes two indices")
    return NUMBER


def _called(place: Place, args: Sequence[Typed]) -> Function:
    function, *points = args
    if not isinstance(function.sort, Function):
        name = place.text(function.expr)
        raise place.misuse(f"`{name}` is not declared as a function; write `*` for a product")
    if len(points) != (count := len(function.sort.arguments)):
        raise place.misuse(f"`{place.text(function.expr)}` takes {count} argument{'s' * (count != 1)}")
    for point, wanted in zip(points, function.sort.arguments, strict=True):
        require_value(place, point)
        fit(place, point.sort, wanted)
    return function.sort


def _gradient(place: Place, args: Sequence[Typed]) -> Sort:
    if not (function := _called(place, args)).has_gradient:
        gradient = place.symbolic(call("grad", *(arg.expr for arg in args)))
        complaint = "a function need not have a gradient; give it a class, such as smooth(L)"
        place.require(call("==", gradient, gradient), complaint)
    return function.arguments[0]


def _blocks(place: Place, args: Sequence[Typed]) -> Sort:
    for arg in args:
        if not isinstance(arg.sort, Family):
            require_value(place, arg)
    return TRUTH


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
COMPARED = Signature(2, _compared, relation=True)
ORDERED = Signature(2, _ordered, relation=True)
BLOCKS = Signature(None, _blocks, takes="anything", relation=True)
CONNECTIVE = Signature(None, lambda place, args: TRUTH, takes="relations", relation=True)
OF_RELATION = Signature(1, lambda place, args: TRUTH, takes="relations", relation=True)
OF_EVENT = Signature(1, lambda place, args: NUMBER, takes="relations")
