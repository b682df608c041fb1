"""Going down through what the two sides of a goal share, to the part in which they differ.

For `c + 2*exp(Sum(a[k]**2, ...)) <= c + 2*exp(Sum(a[k], ...))`, the term c and the factor 2 cancel. A lemma
that compares two exponentials and one that compares two sums then leave `a[k]**2 <= a[k]`. This module knows
no such lemma: any whose conclusion compares two terms of one form will do.
"""

from __future__ import annotations

from dataclasses import replace
from typing import cast

from proofkit.language.operators import OPERATORS, OPPOSITE, is_scalar
from proofkit.language.outcomes import negation
from proofkit.language.tree import (
    INFINITY,
    Bind,
    Call,
    Expr,
    Var,
    call,
    children,
    free_names,
    minus,
    num,
    op_of,
    opened,
    walk,
)
from proofkit.search.budget import Budget
from proofkit.search.prove import sampling, shapes, simplifying
from proofkit.search.prove.algebra import multiples
from proofkit.search.prove.calculus import integrands
from proofkit.search.prove.facts import forms, instances, rounds, rules
from proofkit.search.prove.facts.forms import Forms
from proofkit.search.prove.facts.patterns import oriented
from proofkit.search.prove.facts.scene import Scene, operators_about
from proofkit.search.prove.probability import events, laws
from proofkit.search.prove.script import Function, Script, Stuck
from proofkit.trusted.algebra.choices import holds
from proofkit.trusted.algebra.terms import canonical
from proofkit.trusted.instances import instance_of

_NESTING = ("Sum", "Expect", "Mean", "Sup", "Inf", "Lebesgue")
_MAX_PAIRS = 4
_MAX_RULES = 3


def by_descent(script: Script) -> None:
    op, low, high = oriented(script.goal.relation)
    if op == "!=" or not script.first_time(("descent", script.goal.relation)):
        raise Stuck
    known, noted = Forms(script.context), script.ledger.open
    lows, highs = known.uncommon(low, high, forms.summands)
    if not 0 < len(lows) == len(highs) <= _MAX_PAIRS or (len(lows) > 1 and op == "<"):
        raise Stuck
    terms: list[list[Expr]] = []
    try:
        for pair in paired(lows, highs):
            less, more, factor = _without_common_factors(script, known, *pair)
            _descend(script, op, less, more, alone=len(lows) == 1)
            terms.append([factor, minus(more, less)])
    except Stuck:
        if script.ledger.open is not noted and not _may_hold(script.ledger.open):
            script.ledger.open = noted
        raise
    if op == "<=" and script.attempt(_as_sum, terms, share=0.5):
        return
    if not script.attempt(multiples.by_scaled_fact, share=0.5):
        script.finish_lightly()


def by_common_length(script: Script) -> None:
    """For a norm that is a factor of both sides. Its zero then needs no case of its own."""
    op, low, high = oriented(script.goal.relation)
    shared = {*forms.factors(low)} & {*forms.factors(high)}
    if op != "<=" or not any(op_of(factor) in shapes.LENGTHS for factor in shared):
        raise Stuck
    less, more, factor = _without_common_factors(script, Forms(script.context), low, high)
    script.have(call(op, less, more))
    _as_sum(script, [[factor, minus(more, less)]])


def _as_sum(script: Script, terms: list[list[Expr]]) -> None:
    script.close("positive", terms=[[call("neg", script.difference)], *terms])


def by_arguments(script: Script) -> None:
    """For one function of two terms. What shows them equal may be all that shows one to be defined."""
    low, high = script.comparison.args
    if not (script.comparison.op == "==" and op_of(low) == op_of(high) and is_scalar(low)):
        raise Stuck
    if forms.is_arithmetic(low) or not script.first_time(("arguments", script.goal.relation)):
        raise Stuck
    inside(script)


def has_binders_alike(script: Script) -> bool:
    """Whether each side is a multiple of one sum, mean or extreme, and they are of one kind."""
    sides = (forms.factors(side) for side in script.comparison.args)
    left, right = ([op_of(factor) for factor in side if op_of(factor) in _NESTING] for side in sides)
    return len(left) == 1 and left == right


def by_terms(script: Script) -> None:
    """For sides that are made of sums over one range, and of multiples of them."""
    op, *sides = oriented(script.goal.relation)
    parts = Forms(script.context).uncommon(sides[0], sides[1], forms.summands)
    k, ranges = script.fresh("k"), set[tuple[Expr, ...]]()

    def term(expr: Expr) -> Expr:
        if isinstance(expr, Bind) and expr.op == "Sum" and INFINITY not in expr.args:
            ranges.add(expr.args)
            return opened(expr, k)
        if op_of(expr) == "add":
            return forms.total([*map(term, children(expr))])
        factors = forms.factors(expr)
        sums = [factor for factor in factors if shapes.terms_of([factor], "Sum")]
        if len(sums) != 1 or sums[0] is expr or op_of(sums[0]) not in ("Sum", "add"):
            raise Stuck
        return forms.product([term(factor) if factor is sums[0] else factor for factor in factors])

    low, high = (forms.total([*map(term, side)]) for side in parts)
    if (
        len(ranges) != 1
        or not all(parts)
        or op not in ("<=", "==")
        or not script.first_time(("terms", script.goal.relation))
    ):
        raise Stuck
    (ends,) = ranges
    script.have(
        call(op, *(Bind("Sum", (k.name,), side, ends) for side in (low, high))), inside, essential=True
    )
    script.finish_lightly()


def by_exchange(script: Script) -> None:
    """Bring the inner range of a double sum outside, where another sum of the goal has that range."""
    relation = script.goal.relation
    sums = shapes.binders_of([relation], "Sum")
    for term in (term for term in sums if isinstance(term.body, Bind) and term.body.op == "Sum"):
        i = script.fresh("i", term)
        j, inner = script.fresh("j", term, i), cast(Bind, opened(term, i))
        others = {other.args for other in sums if other != term}
        if (
            others == {inner.args} != {term.args}
            and INFINITY not in inner.args
            and script.first_time("exchange")
        ):
            body = opened(inner, j)
            ends = dict(zip("abcd", (*term.args, *inner.args), strict=True))
            exchanged = Bind("Sum", (j.name,), Bind("Sum", (i.name,), body, term.args), inner.args)
            script.have(shapes.replaced(relation, {term: exchanged}), essential=True)
            script.theorem("sums_exchanged", g=Function((i.name, j.name), body), **ends)
            simplifying.from_facts_alone(script)
            return
    raise Stuck


def paired(lows: list[Expr], highs: list[Expr]) -> list[tuple[Expr, Expr]]:
    """Each term with the one that is most like it."""
    pairs, left = [], list(highs)
    for low in lows:
        nodes = {*walk(low), *map(op_of, walk(low))}
        left.sort(key=lambda high, nodes=nodes: len(nodes ^ {*walk(high), *map(op_of, walk(high))}))  # type: ignore[misc]
        pairs.append((low, left.pop(0)))
    return pairs


def _without_common_factors(script: Script, known: Forms, low: Expr, high: Expr) -> tuple[Expr, ...]:
    """The lesser, the greater, and the size of what they are multiplied by."""
    lows, highs = known.uncommon(low, high, forms.factors)
    common = forms.product(known.uncommon(low, forms.product(lows), forms.factors)[0])
    sides = forms.product(lows), forms.product(highs)
    if common == num(1):
        return low, high, common
    if script.comparison.op == "==" and lows and highs:
        return *sides, common
    for sign, ordered in ((">=", sides), ("<=", sides[::-1])) if lows and highs else ():
        if script.can_have(call(sign, common, num(0))):
            return *ordered, common if sign == ">=" else call("neg", common)
    return low, high, num(1)


def _descend(script: Script, op: str, low: Expr, high: Expr, alone: bool) -> None:
    """Add that `low op high`."""
    relation = call(op, low, high)
    if op_of(low) == op_of(high) != "" and op_of(low) != "add":
        script.have(relation, inside, essential=True)
    elif not alone or ((op, low, high) != oriented(script.goal.relation) and _is_deep(relation)):
        script.have(relation, essential=True)
    else:
        raise Stuck


def _is_deep(relation: Expr) -> bool:
    """Whether it is more than the arithmetic that a normal form takes care of."""
    return not all(isinstance(term, Var) for term in shapes.written_unknowns(relation))


def inside(script: Script) -> None:
    """For two terms with one operator."""
    low, high = script.comparison.args
    if op_of(low) == "If" and Forms(script.context).same(children(low)[0], children(high)[0]):
        for goal in script.apply("cases", on=children(low)[0]):
            script.reduce(goal)
        return
    if op_of(low) == "Prob" and script.attempt(events.by_implication, share=0.7):
        return
    if script.comparison.op == "==" and isinstance(low, Call) and not OPERATORS[low.op].averages:
        known = Forms(script.context)
        for mine, other in zip(low.args, children(high), strict=True):
            if not known.same(mine, other):
                script.have(call("==", mine, other), essential=True)
                script.replace(mine, other)
        script.close("evident")
        return
    if (
        script.comparison.op == "=="
        and op_of(low) == "Mean"
        and script.attempt(laws.by_a_copy, inside, share=0.7)
    ):
        return
    if op_of(low) == "Lebesgue":
        integrands.by_integrands(script)
        return
    scene = Scene(script)
    descending = [
        rule for rule in rules.of_library(operators_about(script), script.context.lemmas) if rule.descends
    ]
    found = [one for rule in descending for one in instances.concluding(scene, rule, scene.goal)]

    def distance(one: instances.Instance) -> tuple[bool, bool]:
        """Any comparison fits that of two products, and a stronger one asks more of the parts."""
        op, side, _ = oriented(one.rule.then)
        return op_of(side) != op_of(low), op != oriented(script.goal.relation)[0]

    found = [one for one in found if distance(one) == min(map(distance, found))]
    found = [one for one in found if not _asks_the_impossible(scene, one)]
    if script.comparison.op == "==":  # its sides may change places, which matters only for what is defined
        first = {one.rule: one for one in reversed(found)}
        found = [
            one for one in found if one is first[one.rule] or any(map(shapes.only_defines, one.rule.given))
        ]
    # A lemma on arrays asks of numbers just what the one on numbers does.
    by_premises = {
        tuple(canonical(instance_of(p, one.values)) for p in one.rule.given[-1:]): one
        for one in reversed(found)
    }
    found = [one for one in found if one in by_premises.values() or script.comparison.op != "=="][:_MAX_RULES]
    if not any(script.attempt(_through, one, share=1 if one is found[-1] else 0.6) for one in found):
        raise Stuck


def _asks_the_impossible(scene: Scene, instance: instances.Instance) -> bool:
    """Such as that a factor of -1 is not negative."""
    conditions = (instance_of(link, instance.values) for link in instance.rule.conditions)
    return any(not free_names(link) and holds(scene.context, negation(link)) for link in conditions)


def _through(script: Script, instance: instances.Instance) -> None:
    instance.use(script, essential=True)
    script.finish_lightly()


def _may_hold(script: Script | None) -> bool:
    """False if the goal fails at a point, and speaks of nothing that other facts could tell about."""
    if script is not None and ("false", script.goal.relation) in script.ledger.failures:
        return False
    if (
        script is None
        or op_of(script.goal.relation) not in OPPOSITE
        or script.context.is_random(script.goal.relation)
    ):
        return False
    trial = replace(script, budget=Budget(0.02), steps=[])
    return not trial.attempt(_fails_at_a_point)


def _fails_at_a_point(script: Script) -> None:
    while rounds.add_instances(script, 0) and script.times("instance") < 10:
        pass
    if any(op_of(term) not in ("", "index") for term in shapes.unknowns(script.gap)) or sampling.plausible(
        script
    ):
        raise Stuck
