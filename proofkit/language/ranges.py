"""Elaborating a domain: its parameters get their meaning, and a name in it turns out to be a set or a law."""

from __future__ import annotations

from typing import cast

from proofkit.language import sorts
from proofkit.language.domains import (
    REAL,
    Arrays,
    ConvexMembers,
    Distributed,
    Domain,
    Functions,
    Integers,
    Interval,
    Laws,
    Members,
    Named,
    Random,
    Sequences,
)
from proofkit.language.operators.signatures import described, fit, require_value
from proofkit.language.overloads import OverloadSite, as_law
from proofkit.language.sorts import NUMBER, Sort, Typed
from proofkit.language.tree import INFINITE, ONE, ZERO, Call, Expr, Num


class Ranges:
    def __init__(self, place: OverloadSite) -> None:
        self.place = place
        self.random: frozenset[str] = frozenset()  # what the parameters that were met are random in

    def domain(self, domain: Domain, of_values: bool = True) -> Domain:
        """Unless it is `of_values`, the domain stands where a law may."""
        if isinstance(domain, Named):
            return self._named(domain.term, of_values)
        parts = tuple(
            self.domain(part, not isinstance(domain, Random))
            if isinstance(part, Domain)
            else self._number(part)
            for part in domain.args
        )
        found = domain if parts == domain.args else type(domain)(domain.op, parts)
        if isinstance(found, Functions):
            self._check_classes(found)
        return found

    def _term(self, expr: Expr) -> Typed:
        term = self.place.typed(expr)
        self.random |= term.random
        return term

    def _number(self, expr: Expr) -> Expr:
        if isinstance(expr, Num) or expr in INFINITE:
            return expr
        require_value(self.place, term := self._term(expr))
        fit(self.place, term.sort, NUMBER)
        return term.expr

    def _named(self, expr: Expr, of_values: bool) -> Domain:
        if isinstance(expr, Domain):  # it was put for a set
            return self.domain(expr, of_values)
        term = self._term(expr)
        if isinstance(term.sort, sorts.Set):
            if term.sort.point is None:
                return Members("members", (term.expr,))
            return ConvexMembers("convex members", (term.expr, self.place.visible(term.sort.point.rows)))
        simplex = (own := self.place.declared(term.expr)) is not None and own.op == "simplex"
        if not of_values and (simplex or term.sort != NUMBER):
            term = as_law(self.place, term)
        if of_values or not isinstance(term.sort, sorts.LawOf):
            found = f"`{self.place.text(expr)}` is {described(self.place, term.sort)}"
            raise self.place.misuse(f"{found}, but {'a set' if of_values else 'a law'} is needed")
        return Distributed("distributed", (term.expr, self._support(term.expr, term.sort.value)))

    def _support(self, law: Expr, value: Sort) -> Domain:
        match law:
            case Call("Bernoulli"):
                return Integers.between(ZERO, ONE)
            case Call("Rademacher"):
                return Integers.between(Call("neg", (ONE,)), ONE)
            case Call("Uniform", ends):
                return Interval("[]", ends)
            case Call("Categorical", (weights,)) if isinstance(
                sort := self.place.typed(weights).sort, sorts.Array
            ):
                return Integers.between(ONE, self.place.visible(sort.rows))
        declared = self.place.declared(law)
        return cast(
            Domain, self.place.visible(declared.values if isinstance(declared, Laws) else self._all(value))
        )

    def _all(self, sort: Sort) -> Domain:
        """Every value of a sort."""
        match sort:
            case sorts.Array(rows, columns):
                shape = ("vector", (rows,)) if columns == ONE else ("matrix", (rows, columns))
                return REAL if sort == NUMBER else Arrays(*shape)
            case sorts.Element(of):
                return Members("members", (of,))
            case sorts.Family(member, first, last):
                return Sequences("seq", (first, last, self._all(member)))
        raise self.place.senseless("it is not known where the values of this law lie")

    def _check_classes(self, domain: Functions) -> None:
        argument, listed = domain.argument, {kind.op for kind in domain.classes}
        if not isinstance(argument, Interval | ConvexMembers) and argument.op != "vector":
            raise self.place.misuse(
                f"a function of a plain set has no class; write map({self.place.text(argument)}, real)"
            )
        if "smooth" in listed and not domain.everywhere:
            raise self.place.misuse(
                "`smooth` has two readings on a part of the space; declare the function on all of it"
            )
        if any(kind.monotone for kind in domain.classes) and not isinstance(argument, Interval):
            raise self.place.misuse("only a function of a number is `increasing` or `decreasing`")
