"""Comparing and rearranging terms modulo arithmetic, also where they are random or have bound variables."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress
from typing import cast

from proofkit.language.errors import InputError
from proofkit.language.operators import REVERSED, is_relation
from proofkit.language.outcomes import at_outcome
from proofkit.language.sorts import Sort
from proofkit.language.tree import (
    Call,
    Expr,
    Num,
    Var,
    call,
    children,
    free_names,
    joined,
    num,
    op_of,
    walk,
)
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.polynomial import ONE, Atom, Poly
from proofkit.trusted.algebra.terms import canonical
from proofkit.trusted.algebra.words import Array, Value
from proofkit.trusted.errors import Rejected

EVEN = ("Abs", "norm", "fronorm", "opnorm", "smax", "smin")
_MAX_EXPANDED = 60  # the most terms to which a product is multiplied out


def is_arithmetic(expr: Expr) -> bool:
    if isinstance(expr, Call) and expr.op == "pow":
        return isinstance(expr.args[1], Num) and expr.args[1].value.denominator == 1
    return op_of(expr) in ("add", "neg", "mul", "div")


def negated(expr: Expr) -> Expr:
    if op_of(expr) == "add":
        return Call("add", tuple(map(negated, children(expr))))
    return canonical(call("neg", expr))


def summands(expr: Expr) -> list[Expr]:
    """As they are written: a sum in brackets stays whole."""
    if op_of(expr) == "neg":
        return [canonical(call("neg", part)) for part in summands(children(expr)[0])]
    return list(children(expr)) if op_of(expr) == "add" else [] if expr == num(0) else [expr]


def factors(expr: Expr) -> list[Expr]:
    match expr:
        case Call("mul", parts):
            return [factor for part in parts for factor in factors(part)]
        case Call("div", (above, below)):
            return [*factors(above), *(call("div", num(1), factor) for factor in factors(below))]
        case Call("neg", (inner,)):
            return [num(-1), *factors(inner)]
    return [] if expr == num(1) else [expr]


def total(parts: list[Expr]) -> Expr:
    return joined("add", parts) if parts else num(0)


def product(parts: list[Expr]) -> Expr:
    return joined("mul", parts) if parts else num(1)


class Forms:
    def __init__(self, context: Context, earlier: Forms | None = None) -> None:
        self.context = context
        self._formal: dict[Expr, Poly] = earlier._formal if earlier else {}
        self._names: dict[Poly, int] = earlier._names if earlier else {}
        self._transposed: dict[Expr, Expr] = {}
        self._sorts: dict[Expr, Sort | None] = {}
        self._normal: dict[Expr, Value | None] = {}

    def formal(self, expr: Expr) -> Poly:
        """A polynomial in the terms that are not arithmetic. It ignores where they are defined."""
        if expr not in self._formal:
            self._formal[expr] = self._expanded(expr)
        return self._formal[expr]

    def _expanded(self, expr: Expr) -> Poly:
        if isinstance(expr, Num):
            return Poly.number(expr.value)
        if not is_arithmetic(expr):
            return self._atom(expr)
        first, *others = parts = [self.formal(part) for part in children(expr)]
        match op_of(expr):
            case "add":
                return Poly.sum(parts)
            case "neg":
                return -first
            case "div":
                parts = [first, _inverse(others[0])]
            case "pow":
                count = int(cast(Num, children(expr)[1]).value)
                parts = [first if count > 0 else _inverse(first)] * min(abs(count), _MAX_EXPANDED + 1)
        small = len(parts) <= _MAX_EXPANDED and math.prod(len(p.terms) for p in parts) <= _MAX_EXPANDED
        return math.prod(parts, start=ONE) if small else self._atom(expr)

    def _atom(self, expr: Expr) -> Poly:
        """Terms that differ only by arithmetic inside them get one name, and each keeps its spelling."""
        plain = canonical(expr)
        if op_of(plain) in (">", ">="):
            plain = Call(REVERSED[op_of(plain)], children(plain)[::-1])
        parts = [self._name(part, op_of(expr) in EVEN) for part in children(plain)]
        if op_of(expr) in ("dot", "Max", "Min", "hadamard", "==", "!="):
            parts.sort()
        atom = Atom(Var(f"{op_of(plain)}({','.join(parts)})") if parts else plain)
        atom.expr = expr
        return Poly.product([(atom, 1)])

    def _name(self, expr: Expr, up_to_sign: bool) -> str:
        poly = self.formal(expr)
        poly = -poly if up_to_sign and poly.terms and poly.lead < 0 else poly
        return str(self._names.setdefault(poly, len(self._names)))

    def normal(self, expr: Expr) -> Value | None:
        """The checker's normal form, if the term evidently has one. A random term is read at an outcome."""
        if expr not in self._normal:
            self._normal[expr], context = None, self.context
            if free_names(expr) <= context.domains.keys() and not is_relation(expr):
                with suppress(Rejected, InputError):
                    plain = context.typed(expr).expr if _is_unsettled(expr) else expr
                    inner, names = context.outcome() if context.is_random(expr) else (context, {})
                    self._normal[expr] = inner.normal(at_outcome(plain, names) if names else plain)
        return self._normal[expr]

    def same(self, left: Expr, right: Expr) -> bool:
        if left == right or self.formal(left) == self.formal(right):
            return True
        return (form := self.normal(left)) is not None and form == self.normal(right)

    def uncommon(
        self, left: Expr, right: Expr, split: Callable[[Expr], list[Expr]]
    ) -> tuple[list[Expr], list[Expr]]:
        """The summands or the factors of each term that the other does not have."""
        lefts, rights = [], split(right)
        for part in split(left):
            alike = (other for other in rights if free_names(other) == free_names(part))
            twin = next((other for other in alike if self.same(part, other)), None)
            if twin is None:
                lefts.append(part)
            else:
                rights.remove(twin)
        return lefts, rights

    def cancelled(self, comparison: Expr) -> Expr:
        left, right = children(comparison)
        lefts, rights = self.uncommon(left, right, summands)
        unchanged = len(lefts) == len(summands(left))
        return comparison if unchanged else call(op_of(comparison), total(lefts), total(rights))

    def less(self, whole: Expr, part: Expr) -> Expr:
        """The difference, as it is written if the part is one of the summands."""
        parts = summands(whole)
        found = next((k for k, other in enumerate(parts) if self.formal(other) == self.formal(part)), None)
        if found is None:
            return (self.formal(whole) - self.formal(part)).expr
        return total(parts[:found] + parts[found + 1 :])

    def over(self, whole: Expr, part: Expr) -> Expr:
        """The quotient. A sum or a zero has no inverse here, and cancels only where it is a factor."""
        divisor = self.formal(part)
        if len(divisor.terms) != 1:
            rest, left = self.uncommon(whole, part, factors)
            if not left:
                return product(rest)
        return (self.formal(whole) * _inverse(divisor)).expr

    def transposed(self, letter: Expr) -> Expr:
        if op_of(letter) == "transpose":
            return children(letter)[0]
        if letter not in self._transposed:
            self._transposed[letter] = letter if self.is_symmetric(letter) else call("transpose", letter)
        return self._transposed[letter]

    def is_symmetric(self, matrix: Expr) -> bool:
        form = self.normal(matrix)
        return isinstance(form, Poly) or (isinstance(form, Array) and form == form.flipped)

    def sort(self, expr: Expr) -> Sort | None:
        if expr not in self._sorts:
            self._sorts[expr] = None
            with suppress(InputError, KeyError):
                self._sorts[expr] = self.context.scope.term(expr).sort
        return self._sorts[expr]


def _is_unsettled(expr: Expr) -> bool:
    """Whether only elaboration can tell what a part of it means, as in an instance of an axiom."""
    return any(op_of(node) in ("named", "KL", "entropy") for node in walk(expr))


def _inverse(poly: Poly) -> Poly:
    if len(poly.terms) != 1:
        return Poly.product([(Atom(poly.expr), -1)])
    ((monomial, weight),) = poly.terms.items()
    return Poly.product((atom, -k) for atom, k in monomial).scaled(1 / weight)
