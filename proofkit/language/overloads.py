"""One word may stand for several operators. The sorts of its arguments say which."""

from __future__ import annotations

from typing import Protocol

from proofkit.language.domains import Domain
from proofkit.language.operators.signatures import TypingSite
from proofkit.language.sorts import NUMBER, Array, Joint, LawOf, Typed
from proofkit.language.tree import ONE, Call, Expr, call, children, op_of


class OverloadSite(TypingSite, Protocol):
    def typed(self, expr: Expr) -> Typed: ...

    def declared(self, term: Expr) -> Domain | None:
        """Where a term lies by its declaration, in the symbols of sorts."""

    def visible(self, symbolic: Expr) -> Expr:
        """The reverse of `symbolic`."""


def _is_matrix(term: Typed) -> bool:
    return isinstance(sort := term.sort, Array) and ONE not in (sort.rows, sort.columns)


def as_law(place: OverloadSite, term: Typed) -> Typed:
    """A point of the simplex is a law on its indices."""
    return place.typed(call("Categorical", term.expr)) if isinstance(term.sort, Array) else term


def resolved(place: OverloadSite, op: str, args: list[Typed]) -> tuple[str, list[Typed]]:
    match op:
        case "pow" if _is_matrix(args[0]):
            return "matpow", args
        case "bars":
            if isinstance(args[0].sort, Array) and args[0].sort != NUMBER:
                x = place.text(args[0].expr)
                other = f"det({x})" if _is_matrix(args[0]) else f"norm({x})"
                raise place.misuse(f"`|{x}|` has two readings; write `{other}`, or `Abs({x})` for each entry")
            return "Abs", args
        case "double_bars":
            if isinstance(sort := args[0].sort, Array) and sort.columns != ONE:
                x = place.text(args[0].expr)
                raise place.misuse(
                    f"`||{x}||` has two readings for a matrix; write `opnorm({x})` or `fronorm({x})`"
                )
            return "norm", args
        case "KL" | "KL_of_laws":
            of_laws = op == "KL_of_laws" or any(isinstance(arg.sort, LawOf) for arg in args)
            return ("KL_of_laws", [as_law(place, arg) for arg in args]) if of_laws else (op, args)
        case "density":
            return op, [as_law(place, args[0]), as_law(place, args[1]), args[2]]
        case "entropy":
            return _entropy(place, args[0])
        case "tuple":
            return op, [part for arg in args for part in _flattened(place, arg)]
    return op, args


def _flattened(place: OverloadSite, term: Typed) -> list[Typed]:
    return [*map(place.typed, children(term.expr))] if op_of(term.expr) == "tuple" else [term]


def _entropy(place: OverloadSite, term: Typed) -> tuple[str, list[Typed]]:
    if isinstance(term.sort, LawOf):
        return "entropy_of_law", [term]
    declared = place.declared(term.expr)
    in_simplex = declared is not None and declared.op == "simplex"
    if not in_simplex and (not isinstance(term.sort, Array) or term.sort == NUMBER):
        parts = _flattened(place, term)
        joint = Call("tuple", tuple(part.expr for part in parts))
        return "joint_entropy", [Typed(joint, Joint(tuple(part.sort for part in parts)), term.random)]
    if term.random and declared is not None and not in_simplex:
        x = place.text(term.expr)
        raise place.senseless(
            f"this has two readings; write `entropy(({x},))` for its law, or declare it in the simplex"
        )
    return "entropy", [term]
