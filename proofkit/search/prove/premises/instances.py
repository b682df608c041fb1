"""Using a quantified premise or a cited fact at the points that are likely to help."""

from __future__ import annotations

from itertools import islice, product

from proofkit.language.domains import Interval
from proofkit.language.tree import Bind, Expr, free_names
from proofkit.search.prove import shapes
from proofkit.search.prove.premises import guesses, matching
from proofkit.search.prove.premises.matching import Match, Premise
from proofkit.search.prove.script import Script
from proofkit.trusted.algebra.polynomial import Poly

MAX_INSTANCES = 12
_MAX_HINTED = 30


def universals(script: Script) -> list[Bind]:
    facts = script.context.facts
    return [
        fact
        for fact in facts
        if isinstance(fact, Bind) and fact.op == "All" and not shapes.only_defines(fact)
    ]


def add_matching(script: Script) -> bool:
    """Use each premise where its sequences and functions match the goal's, and at the hints."""
    return _instantiate(script, guessing=False)


def add_guessed(script: Script) -> bool:
    """Also where any of its terms match, and at likely points."""
    return _instantiate(script, guessing=True)


def _instantiate(script: Script, guessing: bool) -> bool:
    if not (facts := universals(script)):
        return False
    stated = set(script.stated().values())
    near = _nodes(script, [poly for poly in script.related if stated & {poly, -poly}])
    far = _nodes(script, script.related)
    added = False
    for fact in facts:
        premise = Premise.of(fact)
        # A premise with one term brings in no new terms, so it may follow those that others brought in.
        present = far if len(shapes.terms_of([premise.body], *matching.ANCHORS)) == 1 else near
        script.spend(100 + 10 * len(present))
        found: list[Match] = []
        if script.thorough or len(premise.domains) == 1:
            found += _hinted(script, premise) + premise.matches(script.context, present, loosely=guessing)
        if guessing:
            found += guesses.likely_points(script, premise, present)
        points = dict.fromkeys(filter(None, (premise.completed(script.context, match) for match in found)))
        for values in islice(points, MAX_INSTANCES):
            if script.first_time(("instance", fact, values)):
                added |= script.attempt_easily(Script.instance, fact, *values)
    return added


def _nodes(script: Script, facts: list[Poly]) -> list[Expr]:
    exprs = (script.goal.relation, script.gap.expr, *(fact.expr for fact in facts))
    return list(dict.fromkeys(node for expr in exprs for node in matching.nodes(expr)))


def _hinted(script: Script, premise: Premise) -> list[Match]:
    """Bound names are lost in the checker, so a hint is offered to every variable that it may fit."""
    sizes = free_names(*(domain for domain in premise.domains.values() if not isinstance(domain, Interval)))
    names = [name for name in premise.domains if name not in sizes]
    choices = product((value for _, value in script.hints), repeat=len(names))
    return [dict(zip(names, choice, strict=True)) for choice in islice(choices, _MAX_HINTED)]
