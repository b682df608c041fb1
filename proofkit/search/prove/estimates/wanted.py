"""The terms of the other side of a goal, at which an estimate may stop."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from proofkit.language.operators import is_scalar
from proofkit.language.tree import Bind, Expr, Var, children, free_names, op_of, substitute, walk
from proofkit.search.prove import shapes
from proofkit.search.prove.facts.forms import EVEN, Forms
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.polynomial import Poly

_INDEX = Var("#")


@dataclass(frozen=True)
class Wanted:
    forms: Forms
    present: frozenset[Poly] = frozenset()
    names: frozenset[str] = frozenset()  # of its variables
    random: Mapping[str, Expr] = field(default_factory=dict)  # for each name of a value at an outcome

    @classmethod
    def of(cls, context: Context, side: Expr) -> Wanted:
        nothing = cls(Forms(context))
        # A term whose sum is known, such as a weight, is taken care of by that sum.
        totals = (node for fact in context.facts if _gives_total(fact) for node in walk(fact))
        summed = (total.body for total in totals if isinstance(total, Bind) and total.op == "Sum")
        plain = None if context.is_random(side) else context.scalar_if_defined(side)
        terms = {*walk(side), *summed, *(walk(plain.expr) if plain else ())}
        return replace(
            nothing, present=frozenset(map(nothing._shape, terms)), names=frozenset(free_names(side))
        )

    def at(self, outcomes: Mapping[str, str]) -> Wanted:
        return replace(self, random={**self.random, **{own: Var(name) for name, own in outcomes.items()}})

    def _shape(self, term: Expr) -> Poly:
        """The same for all indices, and all orders of sums and products."""
        inner = free_names(term) - self.forms.context.domains.keys()
        return self.forms.formal(substitute(term, {name: self.random.get(name, _INDEX) for name in inner}))

    def __contains__(self, term: Expr) -> bool:
        """Plain numbers count too, since the methods for them do better with the premises as they are."""
        plain = all(isinstance(x, Var) and x.name not in self.random for x in shapes.written_unknowns(term))
        inner = free_names(term) - self.forms.context.domains.keys()
        plain &= not (inner and shapes.terms_of([term], "Min", "Max"))
        return plain or self._shape(term) in self.present

    def missing(self, term: Expr) -> Iterator[Expr]:
        """The parts of a term that the other side does not have."""
        if term in self:
            return
        if isinstance(term, Bind):
            yield from self.missing(term.body)
        elif op_of(term) == "Expect" or (is_scalar(term) and op_of(term) not in EVEN):
            yield from (found for part in children(term) for found in self.missing(part))
        else:
            yield term


def _gives_total(fact: Expr) -> bool:
    while isinstance(fact, Bind):
        fact = fact.body
    return op_of(fact) in ("==", "<=") and op_of(children(fact)[0]) == "Sum" and not shapes.only_defines(fact)
