"""Inequalities between numbers, once every useful fact is in the context."""

from __future__ import annotations

from functools import partial
from itertools import combinations

from proofkit.language.tree import Call, Expr, call, free_names, num
from proofkit.search.prove import boxes, combination, lemmas, monotone, sampling, shapes
from proofkit.search.prove.script import Script, Split, Stuck, Tactic
from proofkit.search.prove.squares import by_squares
from proofkit.trusted.algebra.signs import NONNEGATIVE, NONPOSITIVE, NONZERO
from proofkit.trusted.algebra.terms import minus, negation


def open_question(script: Script) -> Expr | None:
    """A comparison that would remove a kink from the goal, or from a fact that bears on it."""
    context, gap = script.context, script.gap
    related = set(shapes.related(context, gap))
    exprs = [
        minus(*f.args)
        for f, poly in context.facts.items()
        if poly is not None and isinstance(f, Call) and (poly in related or -poly in related)
    ]
    live = shapes.terms_of((poly.expr for poly in (gap, *related)), "Abs", "step", "pow", "binomial")
    if not any(term.op != "pow" or free_names(term.args[1]) for term in live):
        return None
    questions = (q for expr in (script.difference, *exprs) for q in context.questions(expr))
    return next(
        (
            q
            for q in questions
            if free_names(q) <= context.domains.keys() and ("split", q) not in script.tried
        ),
        None,
    )


def inequality(script: Script) -> None:
    if (question := open_question(script)) is not None:
        if (
            len(
                shapes.terms_of(
                    [script.gap.expr, *(f.expr for f in shapes.related(script.context, script.gap))], "Abs"
                )
            )
            > 2
        ):
            if script.attempt(lambda s: (lemmas.add_magnitudes(s), combination.nonlinear(s)), 0.2):
                return
        if script.attempt(lemmas.by_magnitudes_as_variables, 0.6):
            return
        raise Split(question)
    gap = script.gap
    related = shapes.related(script.context, gap)
    special = any(map(shapes.is_transcendental, gap.atoms))
    alone = len(shapes.unknowns(gap)) == 1
    if gap.constant is not None and script.thorough:
        _by_contradiction(script)
        return
    if script.attempt(lemmas.by_rounding):
        return
    if not sampling.plausible(script):
        raise Stuck
    if script.attempt(by_factors, 0.95, splits=True):
        return
    calculus: list[tuple[Tactic, float]] = [(monotone.by_calculus, 0.9)]
    algebra: list[tuple[Tactic, float]] = [(combination.nonlinear, 0.3)]
    if script.thorough:
        algebra[0] = (_by_products_or_squaring, 0.6)
        algebra += [
            (by_squares, 0.6),
            (combination.with_many_products, 0.5),
            (partial(by_squares, extra_degree=2), 0.5),
        ]
    tangents: list[tuple[Tactic, float]] = (
        [(_with_tangents, 0.3)]
        if special or any(shapes.is_transcendental(a) for f in related for a in f.atoms)
        else []
    )
    if not script.thorough:
        tactics = algebra + (calculus if alone else [])
    elif alone:
        tactics = [(lemmas.by_squaring, 0.3), *calculus, (boxes.by_cover, 0.5), *tangents, *algebra]
    elif special:
        tactics = [
            (combination.nonlinear, 0.08),
            (lemmas.by_logarithms, 0.4),
            (monotone.by_calculus, 0.7),
            *tangents,
            (boxes.by_cover, 0.4),
            *algebra[1:],
        ]
    else:
        tactics = [
            *algebra[:1],
            *tangents,
            *algebra[1:2],
            (monotone.by_calculus, 0.4),
            *algebra[2:],
            (boxes.by_cover, 0.5),
            (_by_ordering, 0.9),
        ]
    for tactic, share in tactics:
        if script.attempt(tactic, share, splits=tactic is monotone.by_calculus):
            return
    raise Stuck


def _by_contradiction(script: Script) -> None:
    """The goal is plainly false, so some fact must contradict the others."""
    polys = shapes.known(script.context)
    has_gram = shapes.terms_of(shapes.unknowns(*polys), "dot", "trace")
    if not script.first_time("contradiction") or (not has_gram and sampling.samples(script, *polys, count=1)):
        raise Stuck
    facts = [
        fact
        for fact, poly in script.context.facts.items()
        if poly is not None and isinstance(fact, Call) and fact.args[0] != fact.args[1]
    ]
    if script.attempt(combination.nonlinear, 0.3):
        return
    for fact in reversed(facts[-4:]):
        if script.attempt(lambda s, f=fact: (s.have(negation(f)), s.close("evident")), 0.4):  # type: ignore[misc]
            return
    raise Stuck


def _by_products_or_squaring(script: Script) -> None:
    if not script.attempt(combination.nonlinear, 0.3):
        lemmas.by_squaring(script)


def _with_tangents(script: Script) -> None:
    if not lemmas.add_tangents(script):
        raise Stuck
    if not script.attempt(combination.linear):
        combination.nonlinear(script)


def by_factors(script: Script) -> None:
    """Settle the sign of each factor of the gap on its own."""
    gap, context = script.gap, script.context
    scale, factors = gap.factors
    if len(factors) == 1 and factors[0][1] == 1:
        raise Stuck
    open_factors = [
        f
        for f, k in factors
        if k % 2 == 1 and not (context.signs(f) <= NONNEGATIVE or context.signs(f) <= NONPOSITIVE)
    ]
    if len(open_factors) == 1 and script.first_time(("factor", open_factors[0])) is False:
        raise Stuck
    points = sampling.samples(script, gap)
    side = 1 if scale > 0 else -1
    for factor, k in sorted(factors, key=lambda item: (item[0] in open_factors, len(item[0].terms))):
        if factor in open_factors:
            last = factor is max(reversed(open_factors), key=lambda f: len(f.terms))
            found = {side} if last else sampling.signs_at(script, factor, points)
            if len(found) != 1:
                if len(factor.terms) > 3:
                    raise Stuck
                raise Split(call(">=", factor.expr, num(0)))
            script.bound(factor, (">" if 1 in found else "<") + ("" if script.strict or k < 0 else "="))
        elif script.strict and not script.context.signs(factor) <= NONZERO:
            script.bound(factor, "!=")
        side *= (
            -1
            if k % 2 == 1
            and script.context.signs(factor) <= NONPOSITIVE
            and -1 in script.context.signs(factor)
            else 1
        )
    script.close("evident")


def _by_ordering(script: Script) -> None:
    """For a gap that is symmetric in two unknowns, take them in order."""
    gap = script.gap
    for a, b in combinations(shapes.unknowns(gap)[:3], 2):
        swapped = script.context.scalar_if_defined(shapes.replaced(gap.expr, {a: b, b: a}))
        if swapped == gap and script.first_time(("order", a, b)):
            goals = script.apply("cases", on=call(">=", a, b))
            for goal in goals:
                script.settle(
                    goal,
                    lambda s: (
                        s.attempt(_by_ordering) or s.attempt(combination.with_many_products) or by_squares(s)
                    ),
                )
            return
    raise Stuck
