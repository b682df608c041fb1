"""Matching the terms of a quantified statement against those of a goal."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations

from proofkit.language.domains import Arrays
from proofkit.language.operators import OPPOSITE, averages, is_relation
from proofkit.language.tree import Bind, Call, Expr, Var, children, free_names, minus, op_of, opened
from proofkit.trusted.algebra.arrays import as_array
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.terms import canonical
from proofkit.trusted.errors import Rejected

Match = dict[str, Expr]
ANCHORS = ("index", "apply", "grad")  # terms about which nothing is known but what premises say
_ARITHMETIC = (
    "add",
    "mul",
    "neg",
    "div",
    "pow",
)
_MAX_PARTIAL = 30


def nodes(expr: Expr) -> Iterator[Expr]:
    """Those outside every binder and statistic."""
    yield expr
    if isinstance(expr, Call) and (expr.op == "surely" or not averages(expr)):
        for arg in expr.args:
            yield from nodes(arg)


@dataclass(frozen=True)
class Premise:
    """The domains of the leading variables, under names that no text can hold, and what is said of them."""

    domains: dict[str, Expr]
    body: Expr

    @staticmethod
    def of(fact: Expr) -> Premise:
        domains: dict[str, Expr] = {}
        while isinstance(fact, Bind) and fact.op == "All":
            name = f"?{len(domains)}"
            domains[name], fact = fact.args[0], opened(fact, Var(name))
        return Premise(domains, fact)

    def matches(self, context: Context, present: list[Expr], loosely: bool) -> list[Match]:
        """Values for some of the variables, from matching one term or two."""
        terms = [node for node in nodes(self.body) if op_of(node) and free_names(node) & self.domains.keys()]
        sides = [side for term in terms if op_of(term) in OPPOSITE for side in children(term)]
        triggers = [
            term
            for term in terms
            if op_of(term) in ANCHORS
            or (loosely and (term in sides or not (op_of(term) in _ARITHMETIC or is_relation(term))))
        ]
        found = (self._match(context, trigger, node, {}) for trigger in triggers for node in present)
        single = list({frozenset(match.items()): match for match in found if match}.values())[:_MAX_PARTIAL]
        return single + [
            a | b
            for a, b in permutations(single, 2)
            if a.keys() != b.keys() and all(a[name] == b[name] for name in a.keys() & b.keys())
        ]

    def _match(self, context: Context, pattern: Expr, term: Expr, found: Match) -> Match | None:
        if not free_names(pattern) & self.domains.keys():
            return found if canonical(pattern) == canonical(term) else None
        match pattern:
            case Var(name):
                return {**found, name: term} if found.get(name, term) == term else None
            case Call("add", (moving, shift)) if not free_names(shift) & self.domains.keys():
                shifted = context.scalar_if_defined(minus(term, shift))
                return None if shifted is None else self._match(context, moving, shifted.expr, found)
        if op_of(pattern) != op_of(term) or len(children(pattern)) != len(children(term)):
            return None
        for part, other in zip(children(pattern), children(term), strict=True):
            if (extended := self._match(context, part, other, found)) is None:
                return None
            found = extended
        return found

    def completed(self, context: Context, match: Match) -> tuple[Expr, ...] | None:
        """The values of all the variables, with the sizes and constants that the matched ones determine."""
        for name, domain in reversed(self.domains.items()):
            value = match.get(name)
            if isinstance(value, Var) and value.name in context.domains:
                match = self._match(context, domain, context.domains[value.name], match) or match
            if value is not None and isinstance(domain, Arrays):
                try:
                    array = as_array(context, context.normal(value))
                except Rejected:
                    return None
                sizes = zip(children(domain), (array.rows, array.columns), strict=False)
                match = {size.name: found.expr for size, found in sizes if isinstance(size, Var)} | match
        return tuple(match[name] for name in self.domains) if match.keys() >= self.domains.keys() else None
