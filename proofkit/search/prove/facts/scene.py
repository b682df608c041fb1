"""The terms that a goal and its facts speak of, and which way each needs to be bounded."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from proofkit.language.operators import OPPOSITE
from proofkit.language.tree import Call, Expr, Var, call, children, defined, free_names, op_of, walk
from proofkit.search.prove import shapes
from proofkit.search.prove.facts.forms import Forms, is_arithmetic
from proofkit.search.prove.facts.sides import EITHER, LARGE, SMALL, terms_with_sides
from proofkit.search.prove.script import Script
from proofkit.trusted.algebra.polynomial import Poly
from proofkit.trusted.algebra.signs import NONNEGATIVE, NONPOSITIVE

Wants = dict[int, int]  # for a side, the generation from which on the goal would gain by a term being so
_TERM_COST = 12


class Scene:
    """A term's generation counts the uses of general statements that it took to bring it in."""

    def __init__(self, script: Script, about: Expr | None = None) -> None:
        self.script, self.context, self.forms = script, script.context, Forms(script.context)
        self.terms: dict[str, dict[Expr, Wants]] = defaultdict(dict)  # by their operator
        self.unknowns: set[Expr] = set()
        self.arithmetic: list[Expr] = []
        self._alive: set[Expr] = set()
        self._first: dict[object, Expr] = {}  # one spelling for each value
        self.defining = about is not None
        self.goal = goal = script.goal.relation if about is None else defined(about)
        gap = self.forms.normal(script.difference) if op_of(goal) in OPPOSITE and about is None else None
        self._add(goal, gap if isinstance(gap, Poly) else None, 0, is_goal=True)
        for fact, poly, generation in (
            () if self.defining else self._facts(gap if isinstance(gap, Poly) else None)
        ):
            self._add(fact, poly, generation, is_goal=False)
        for term in self.context.values:
            if op_of(term) in ("apply", "grad"):  # an equation has taken it out of the goal
                self._note(term, EITHER, 0, is_goal=True)
        nodes = (node for terms in self.terms.values() for term in terms for node in walk(term))
        self.ops = {op_of(node) for node in nodes}
        script.spend(100 + _TERM_COST * sum(map(len, self.terms.values())) + 10 * len(self.context.facts))

    def _facts(self, gap: Poly | None) -> Iterator[tuple[Expr, Poly | None, int]]:
        """Those that share an unknown with the goal, however indirectly, and then those that share a name."""
        facts = {
            fact: poly
            for fact, poly in self.context.facts.items()
            if op_of(fact) in OPPOSITE and not shapes.only_defines(fact) and (poly is None or poly.atoms)
        }
        related = (
            shapes.related(self.context, gap) if gap is not None and gap.atoms else shapes.known(self.context)
        )
        place: dict[Poly | None, int] = {
            poly: k for k, known in enumerate(related) for poly in (known, -known)
        }
        generations = self.script.generations
        names = free_names(self.script.goal.relation, *(poly.expr for poly in related))
        stated = sorted(
            (fact for fact in facts if fact not in generations), key=lambda f: place.get(facts[f], len(place))
        )
        for fact in (*stated, *(fact for fact in facts if fact in generations)):
            if facts[fact] in place:
                yield fact, facts[fact], generations.get(fact, 0)
            elif not names.isdisjoint(free_names(fact)):
                functions = shapes.terms_of([fact], "apply", "grad")
                yield (
                    fact,
                    facts[fact],
                    generations.get(fact, 0) + (facts[fact] is not None and not functions),
                )

    def _add(self, relation: Expr, poly: Poly | None, generation: int, is_goal: bool) -> None:
        """The terms as the relation writes them, and as its normal form does."""
        op, listed = op_of(relation), []
        if poly is not None:
            side = EITHER if op in ("==", "!=") else LARGE if is_goal or ">" in op else SMALL
            listed = list(terms_with_sides(poly.expr, self.sign, side))
            self._alive.update(term for term, _ in listed)
            self.unknowns.update(shapes.plain_unknowns(poly))
        if relation not in self.script.generations:
            self.arithmetic += filter(is_arithmetic, shapes.outside_binders(relation))
        for term, side in [*terms_with_sides(relation, self.sign), *listed]:
            form = self.forms.normal(term)
            # The square of a norm, say, has no norm in its normal form.
            gone = (
                isinstance(form, Poly)
                and poly is not None
                and self._alive.isdisjoint(a.expr for a in form.atoms)
            )
            if not (gone and isinstance(term, Var)):
                self._note(term, side, generation + gone, is_goal)

    def _note(self, term: Expr, side: int, generation: int, is_goal: bool) -> None:
        form = self.forms.normal(term)
        if isinstance(form, Poly) and form.as_atom and op_of(term) not in ("Prob", ""):
            term = self._first.setdefault((op_of(term), form), term)
        wants = self.terms[op_of(term)].setdefault(term, {})
        if not is_goal and side in wants:
            return  # the fact gives the bound that was wanted
        for wanted in (LARGE, SMALL) if side == EITHER else (side if is_goal else -side,):
            wants[wanted] = min(wants.get(wanted, generation), generation)
        if isinstance(term, Call) and term.op == "grad":
            self._note(call("apply", *children(term)), EITHER, generation, is_goal=True)

    def sign(self, term: Expr) -> int:
        form = None if self.context.is_random(term) else self.forms.normal(term)
        if not isinstance(form, Poly):
            return 0
        found = self.context.signs(form)
        return 1 if found <= NONNEGATIVE else -1 if found <= NONPOSITIVE else 0
