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
from proofkit.language.tree import INFINITY, ZERO, Bind, Call, Expr, Var, call, free_names, num, op_of
from proofkit.search.prove import sampling, shapes, simplifying
from proofkit.search.prove.algebra import lemmas
from proofkit.search.prove.script import Script, Stuck
from proofkit.trusted.algebra.signs import NONNEGATIVE, POSITIVE
from proofkit.trusted.algebra.words import Value

_LARGE = 12  # nodes, of a term that is worth a name
_MAX_NAMES = 12
_SAMPLES = 16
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

    _through(script, _named(script, list(script.comparison.args), is_worth_a_name), stated)


def by_opaque_terms(script: Script) -> None:
    """For every norm, mean and the like. The square of a norm of a sum then stays one term."""
    related = set(script.related)
    facts = [
        fact for fact, poly in script.context.facts.items() if poly is not None and related & {poly, -poly}
    ]
    terms = dict.fromkeys(
        term for one in (script.goal.relation, *facts) for term in shapes.written_unknowns(one)
    )
    letters: dict[Value, Var] = {}
    names = {
        term: letters.setdefault(script.normal(term), script.fresh("w", *letters.values()))
        for term in terms
        if op_of(term) and script.context.typed(term).sort == NUMBER
    }
    expanded = (script.scalar(call("pow", term, num(2))) for term in names if op_of(term) in shapes.LENGTHS)
    if len(letters) > _MAX_NAMES or not any(len(square.terms) > 1 for square in expanded):
        raise Stuck
    _through(script, names, facts)


def _through(script: Script, names: dict[Expr, Var], facts: list[Expr]) -> None:
    premises = [new for fact in facts if (new := shapes.replaced(fact, names)) != fact]
    goal, terms = shapes.replaced(script.goal.relation, names), {name: term for term, name in names.items()}
    plain = not any(op_of(term) for one in (goal, *premises) for term in shapes.written_unknowns(one))
    if not premises or not plain or not script.first_time(("named", *names)):
        raise Stuck
    domains = {name: _range(script, term) for name, term in terms.items()}
    lemma = lemmas.have_for_all(script, domains, premises, goal, _if_plausible)
    script.instance(lemma, *terms.values())
    script.close("evident")


def _if_plausible(script: Script) -> None:
    # The facts about the named terms themselves are still there, and say nothing of their names.
    plain = [fact for fact in script.related if not any(map(op_of, shapes.unknowns(fact)))]
    if -1 in sampling.signs_at(script, script.gap, sampling.meeting(script, [script.gap], plain, _SAMPLES)):
        raise Stuck
    if not script.attempt(simplifying.from_facts_alone, share=0.3):
        script.tried |= {"numbers"}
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
    if not script.context.signs_of(term) <= NONNEGATIVE and op_of(term) == "log":
        script.can_have(call(">", term, ZERO))
    found = script.context.signs_of(term)
    return Interval("()" if found <= POSITIVE else "[)", (ZERO, INFINITY)) if found <= NONNEGATIVE else REAL
