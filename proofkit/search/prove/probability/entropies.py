"""Shannon's inequalities, and what dependence adds to them, for the variables whose entropies occur."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, combinations_with_replacement

from proofkit.language.tree import Call, Expr, call, children, free_names, num
from proofkit.search.prove import shapes
from proofkit.search.prove.script import Script
from proofkit.trusted.algebra import dependence
from proofkit.trusted.algebra.terms import speaks_of_outcomes

_MAX_VARIABLES = 4


def add_facts(script: Script) -> bool:
    context = script.context
    terms = shapes.terms_of([*script.nearby_terms("joint_entropy"), *context.values], "joint_entropy")
    variables = list(dict.fromkeys(part for term in terms for part in children(term.args[0])))
    if not 0 < len(variables) <= _MAX_VARIABLES or not script.first_time("entropies"):
        return False
    for one in variables:
        for others in _subsets([x for x in variables if x != one]):
            if others and (dependence.is_known(context, one, others) or _is_given(script, one, others)):
                script.offer("entropy_of_known", U=one, V=_joint(others))
            elif others and dependence.are_independent(context, [one], others):
                script.offer("entropy_of_independent", U=one, V=_joint(others))
    for first, second in combinations_with_replacement(variables, 2):
        rest = [x for x in variables if x not in (first, second)]
        for given in _subsets(rest) if first != second else [rest]:
            script.offer("shannon", U=first, V=second, W=_joint(given))
    return True


def _is_given(script: Script, one: Expr, others: Sequence[Expr]) -> bool:
    """Whether a premise makes it a function of the others."""
    for fact in filter(speaks_of_outcomes, script.premises):
        if free_names(one) & free_names(fact) and {*script.random_in(fact)} <= free_names(one, *others):
            return script.can_have(call("known", one, _joint(others)))
    return False


def _subsets(items: Sequence[Expr]) -> Iterator[Sequence[Expr]]:
    return (subset for count in range(len(items) + 1) for subset in combinations(items, count))


def _joint(parts: Sequence[Expr]) -> Expr:
    return Call("tuple", tuple(parts)) if len(parts) > 1 else parts[0] if parts else num(0)
