"""Proving a comparison for any value of the large terms that it only carries along.

In `sqrt(A + x**2) <= B + Abs(x)`, given `sqrt(A) <= B`, it does not matter what A and B are. A normal form
would take them apart, and the methods for numbers would then look into each piece.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

from proofkit.language.domains import REAL, Domain, Interval
from proofkit.language.operators import OPERATORS, OPPOSITE
from proofkit.language.sorts import NUMBER
from proofkit.language.tree import INFINITY, ZERO, Bind, Call, Expr, Var, call, free_names, op_of
from proofkit.search.prove import sampling, shapes
from proofkit.search.prove.algebra import lemmas
from proofkit.search.prove.facts import forms
from proofkit.search.prove.script import Script, Stuck
from proofkit.trusted.algebra.signs import NONNEGATIVE, POSITIVE

_LARGE = 12  # nodes, of a term that is worth a name
_INTRICATE = 5  # the same, if it is no polynomial


def by_shared_terms(script: Script) -> None:
    """For those that stand on both sides."""
    left, right = script.comparison.args
    shared = set(shapes.outside_binders(right))
    names = _named(script, [left], lambda term: term in shared and shapes.size(term) >= _LARGE)
    if not names or not script.first_time("naming"):
        raise Stuck
    lemma = shapes.replaced(script.goal.relation, names)
    for term, name in reversed(names.items()):
        lemma = Bind("All", (name.name,), lemma, (_range(script, term),))
    script.have(lemma)
    script.instance(lemma, *names)
    script.close("evident")


def by_stated_terms(script: Script) -> None:
    """For those that the premises have too, which are then read with the same names."""
    relation = script.goal.relation
    stated = [fact for fact in script.premises if op_of(fact) in OPPOSITE and not shapes.only_defines(fact)]
    counts = Counter(node for one in (relation, *stated) for node in shapes.outside_binders(one))

    def is_worth_a_name(term: Expr) -> bool:
        size = _LARGE if shapes.is_polynomial(term) else _INTRICATE
        return counts[term] > 1 and shapes.size(term) >= size and bool(free_names(term))

    names = _named(script, list(script.comparison.args), is_worth_a_name)
    premises = [new for fact in stated if (new := shapes.replaced(fact, names)) != fact]
    goal = shapes.replaced(relation, names)
    plain = not any(op_of(term) for one in (goal, *premises) for term in shapes.written_unknowns(one))
    if not premises or not plain or not script.first_time("stated terms"):
        raise Stuck
    domains = {name: _range(script, term) for term, name in names.items()}
    lemma = lemmas.have_for_all(script, domains, premises, goal, _if_plausible)
    script.instance(lemma, *names)
    script.close("evident")


def _if_plausible(script: Script) -> None:
    if not sampling.plausible(script):
        raise Stuck
    script.finish()


def _named(script: Script, sides: list[Expr], is_chosen: Callable[[Expr], bool]) -> dict[Expr, Var]:
    """A fresh name for each of the outermost numbers that are chosen."""
    names: dict[Expr, Var] = {}

    def gather(expr: Expr) -> None:
        if is_chosen(expr) and script.context.typed(expr).sort == NUMBER:
            names.setdefault(expr, script.fresh("w", *names.values()))
        elif isinstance(expr, Call) and not OPERATORS[expr.op].averages:
            for part in expr.args:
                gather(part)

    for side in sides:
        gather(side)
    return names


def _range(script: Script, term: Expr) -> Domain:
    script.scalar(term)
    if not script.context.signs_of(term) <= NONNEGATIVE and not forms.is_arithmetic(term):
        script.can_have(call(">", term, ZERO))
    found = script.context.signs_of(term)
    return Interval("()" if found <= POSITIVE else "[)", (ZERO, INFINITY)) if found <= NONNEGATIVE else REAL
