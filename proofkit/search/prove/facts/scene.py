"""The terms that a goal and its facts speak of, and which way each needs to be bounded."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from proofkit.language.operators import OPPOSITE, averages
from proofkit.language.tree import ZERO, Expr, Var, call, children, defined, free_names, op_of, walk
from proofkit.search.prove import shapes
from proofkit.search.prove.facts.forms import EVEN, Forms, is_arithmetic
from proofkit.search.prove.facts.rules import FALLBACK, OPAQUE
from proofkit.search.prove.facts.sides import EITHER, LARGE, SMALL, terms_with_sides
from proofkit.search.prove.script import Script
from proofkit.trusted.algebra.polynomial import Atom, Monomial, Poly
from proofkit.trusted.algebra.signs import NONNEGATIVE, NONPOSITIVE
from proofkit.trusted.algebra.words import Array, Letter

Wants = dict[int, int]  # for a side, the generation from which on the goal would gain by a term being so
PRESENT = 0  # in place of a side: from which generation on the term is there at all
_TERM_COST = 60


@dataclass
class Memory:
    """What was worked out at one place of a proof, for the later rounds there."""

    matches: dict[Hashable, list[dict[str, Expr]]] = field(default_factory=dict)
    completions: dict[Hashable, list[dict[str, Expr]]] = field(default_factory=dict)


class Scene:
    """A term's generation counts the uses of general statements that it took to bring it in."""

    def __init__(self, script: Script, about: Expr | None = None) -> None:
        self.script, self.context, memories = script, script.context, script.ledger.memories
        self.forms = memories["forms"] = Forms(script.context, memories.get("forms"))
        self.memory: Memory = memories.setdefault(script.setting, Memory())
        self.terms: dict[str, dict[Expr, Wants]] = defaultdict(dict)  # by their operator
        self.atoms: set[Atom] = set()
        self.products: set[Monomial] = {()}
        self.unknowns: set[Expr] = set()
        self.arithmetic: dict[Expr, int] = {}  # with their generations
        self._alive: set[Expr] = set()
        self._by_form: dict[Poly, dict[Expr, Wants]] = defaultdict(dict)
        self._first: dict[object, Expr] = {}  # one spelling for each value
        self.defining = about is not None
        self.goal = goal = script.goal.relation if about is None else defined(about)
        self.core = self.forms.cancelled(goal) if op_of(goal) in OPPOSITE and about is None else goal
        gap = self.forms.normal(script.difference) if op_of(goal) in OPPOSITE and about is None else None
        self._add(goal, gap if isinstance(gap, Poly) else None, 0, is_goal=True)
        for fact, poly, generation in (
            () if self.defining else self._facts(gap if isinstance(gap, Poly) else None)
        ):
            # A side condition is not worth following the terms of the hypotheses for.
            if script.thorough or (fact in script.generations and not generation):
                self._add(fact, poly, generation, is_goal=False)
            elif poly is not None:
                self.unknowns.update(shapes.plain_unknowns(poly))
        for letter in (letter for word in gap.terms for letter in word) if isinstance(gap, Array) else ():
            if isinstance(letter, Letter) and op_of(letter.source) == "Expect":
                self._note(letter.source, _both(EITHER), 0)
        if about is not None:
            for term, _ in terms_with_sides(script.goal.relation, self.sign):
                if about in walk(term) and self.forms.normal(term) is None:
                    self._note(term, _both(EITHER), 0)
        if any(op_of(fact) == "All" and self._is_about_laws(fact) for fact in self.context.facts):
            for term in _members(goal, *([gap.expr] if isinstance(gap, Poly) else [])):
                if script.in_scope(term):
                    self._note(term, _both(EITHER), 0)
        for term, value in self.context.values.items():
            # An equation has taken it out of the goal. A sum that is 0 may still say much of its terms.
            if op_of(term) in ("apply", "grad") or (op_of(term) == "Sum" and value == ZERO):
                self._note(term, _both(EITHER), 0)
        script.spend(100 + _TERM_COST * sum(map(len, self.terms.values())) + 10 * len(self.context.facts))

    def _is_about_laws(self, fact: Expr) -> bool:
        return not free_names(fact).isdisjoint(self.context.random)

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
            self.atoms.update(poly.atoms)
            self.products.update(poly.terms)
            self.unknowns.update(shapes.plain_unknowns(poly))
        # Besides the sums and products as they are written, the powers in the normal form.
        parts = () if relation in self.script.generations else shapes.outside_binders(relation)
        powers = shapes.terms_of([poly.expr], "pow") if poly is not None else ()
        self.arithmetic = (
            dict.fromkeys(filter(is_arithmetic, (*parts, *powers)), generation) | self.arithmetic
        )
        derived = poly is not None and relation in self.script.generations
        written = (
            terms_with_sides(relation, self.sign)
            if not derived or shapes.terms_of([relation], "Prob")
            else ()
        )
        placed = [(self._spelled(term), side) for term, side in (*written, *listed)]
        outer = {
            *map(self._spelled, shapes.written_unknowns(relation)),
            *(shapes.plain_unknowns(poly) if poly else ()),
        }
        outer |= {term for term, _ in placed if op_of(term) == "Prob"}
        # A fact that bounds no term as the goal needs it bounded asks nothing of its other terms.
        serves = is_goal or any(self._is_wanted(term, side) for term, side in placed if term in outer)
        fresh = [
            (term, side)
            for term, side in placed
            if is_goal or side == EITHER or not self._is_wanted(term, side)
        ]
        for term, side in fresh:
            form = self.forms.normal(term)
            # The square of a norm, say, has no norm in its normal form.
            gone = (
                isinstance(form, Poly)
                and poly is not None
                and self._alive.isdisjoint(a.expr for a in form.atoms)
            )
            if not (gone and isinstance(term, Var)):
                self._note(
                    term, _both(side if is_goal else -side) if serves else (), generation + FALLBACK * gone
                )

    def _is_wanted(self, term: Expr, side: int) -> bool:
        return not self.terms[op_of(term)].get(term, {}).keys().isdisjoint(_both(side))

    def _spelled(self, term: Expr) -> Expr:
        """One spelling for equal terms, unless its brackets show how a sum was meant to be split."""
        form = self.forms.normal(term)
        if not (
            isinstance(form, Poly)
            and form.as_atom
            and op_of(term) in (*EVEN, *shapes.INNER_PRODUCTS, *OPAQUE)
        ):
            return term
        first = self._first.setdefault((op_of(term), form), term)
        return term if term != form.expr and any(op_of(part) == "add" for part in children(term)) else first

    def _note(self, term: Expr, sides: tuple[int, ...], generation: int) -> None:
        wants = self.terms[op_of(term)].setdefault(term, {})
        if isinstance(form := self.forms.normal(term), Poly):
            self._by_form[form][term] = wants
        for side in (PRESENT, *sides):
            wants[side] = min(wants.get(side, generation), generation)
        if op_of(term) == "grad":
            self._note(self._spelled(call("apply", *children(term))), _both(EITHER), generation)

    def find(self, term: Expr) -> dict[Expr, Wants] | None:
        """The terms that equal this one, if it has a normal form to tell by."""
        return self._by_form.get(form, {}) if isinstance(form := self.forms.normal(term), Poly) else None

    def sign(self, term: Expr) -> int:
        form = None if self.context.is_random(term) else self.forms.normal(term)
        if not isinstance(form, Poly):
            return 0
        found = self.context.signs(form)
        return 1 if found <= NONNEGATIVE else -1 if found <= NONPOSITIVE else 0


def _members(*exprs: Expr) -> list[Expr]:
    """The members of families inside statements about laws, where premises may say what is known of them."""
    inside = (node for expr in exprs for law in walk(expr) if averages(law) for node in walk(law))
    return [node for node in dict.fromkeys(inside) if op_of(node) in ("index", "apply")]


def _both(side: int) -> tuple[int, ...]:
    return (LARGE, SMALL) if side == EITHER else (side,)


def operators_about(script: Script) -> set[str]:
    """Those in the goal and in the facts that share a name with it, as written and in their normal forms."""
    goal, context = script.goal.relation, script.context
    gap = (
        context.scalar_if_defined(script.difference)
        if op_of(goal) in OPPOSITE and not context.is_random(goal)
        else None
    )
    exprs, names = [goal, *([gap.expr] if gap else [])], free_names(goal)
    facts = [(fact, poly) for fact, poly in context.facts.items() if not shapes.only_defines(fact)]
    for _ in range(2):
        names = names.union(
            *(free_names(fact) for fact, _ in facts if not names.isdisjoint(free_names(fact)))
        )
    for fact, poly in facts:
        if not names.isdisjoint(free_names(fact)):
            exprs += [fact, *([poly.expr] if poly else [])]
    script.spend(10 * len(facts))
    return set().union(*map(operators, exprs))


@lru_cache(maxsize=10_000)
def operators(expr: Expr) -> frozenset[str]:
    return frozenset(map(op_of, walk(expr)))
