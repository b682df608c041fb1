"""Giving up at once on a goal that is false in a model of the premises."""

from __future__ import annotations

import math

from proofkit.language.domains import Outcomes
from proofkit.language.errors import Unhandled
from proofkit.language.outcomes import as_random
from proofkit.language.tree import Expr, free_names
from proofkit.search.prove import shapes
from proofkit.search.prove.script import Script
from proofkit.trusted.algebra.context import Context

_LEAST_SECONDS = 0.04  # a goal with less to spend costs little more than a look at the models


def is_false(script: Script, relation: Expr | None = None) -> bool:
    """Of the goal, or of another relation in its place."""
    ledger, context = script.ledger, script.context
    if ledger.refutes is None or ledger.start is None:
        return False
    first = ledger.start
    if relation is None:
        relation = script.goal.relation
        if not script.depth or script.budget.seconds < _LEAST_SECONDS or shapes.only_defines(relation):
            return False
        if not script.first_time(("probed", relation)):
            return False
    new = {name: domain for name, domain in context.domains.items() if name not in first.domains}
    taken = [name for name, domain in new.items() if isinstance(domain, Outcomes)]
    outcome = context.outcome_named(taken[0])[0] if taken else {}
    facts = [fact for fact in reversed(context.facts) if _says_more(script, first, fact)]
    try:
        goal, *facts = (as_random(one, outcome) if outcome else one for one in (relation, *facts))
    except Unhandled:
        return False
    variables = {name: domain for name, domain in new.items() if name not in outcome.values()}
    if taken[1:] or free_names(goal, *facts) & {*first.constants}:
        return False
    if free_names(*variables.values()) & {*outcome.values()}:
        return False
    if found := ledger.refutes(variables, facts, goal, bool(outcome), script.budget):
        ledger.failures["false", relation] = math.inf
    return found


def _says_more(script: Script, first: Context, fact: Expr) -> bool:
    """Whether a model of the premises might fail to meet it."""
    if fact in first.facts or shapes.only_defines(fact):
        return False
    return fact not in script.generations or not free_names(fact) <= first.domains.keys()
