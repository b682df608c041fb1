"""The dear methods, for a comparison that the facts at hand have not settled. They go by its sign."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from proofkit.language.outcomes import negation
from proofkit.language.tree import Call, op_of
from proofkit.search.prove import (
    descent,
    inequalities,
    sampling,
    shapes,
    simplifying,
)
from proofkit.search.prove.algebra import combination, kinks
from proofkit.search.prove.facts import rounds, statements, tiers
from proofkit.search.prove.matrices import coordinates, entries, identities
from proofkit.search.prove.probability import (
    averages,
    chords,
    drawing,
    laws,
    products,
)
from proofkit.search.prove.script import Script, Split, Stuck, Tactic
from proofkit.search.prove.sums import (
    double,
    induction,
    relaxing,
)
from proofkit.trusted.algebra.terms import canonical

# Terms that the methods for numbers understand, once the hypotheses have been used.
PLAIN = ("", "index", "apply", "gamma", "binomial", *shapes.LENGTHS, *shapes.INNER_PRODUCTS)


def finish(script: Script, thorough: bool, fruitful: set[int]) -> None:
    op = script.comparison.op
    if op == "!=":
        _apart(script)
    elif op == "==":
        _equal(script)
    elif thorough:
        _inequality(script, fruitful)
    elif not script.thorough:
        between_numbers(script)
    elif not (with_cases(script, between_numbers) or script.attempt(induction.by_induction)):
        raise Stuck


def with_cases(script: Script, tactic: Tactic, share: float = 1.0) -> bool:
    """Try a tactic. If it asks a question, start again in each of the two cases."""
    try:
        return script.attempt(tactic, share=share, splits=True)
    except Split as split:
        question = canonical(split.question)
    if not (script.in_scope(question) and script.first_time(("split", question))):
        return False
    script.forget("instance")  # the answer may be what a premise was waiting for
    return script.attempt(lambda trial: trial.close("cases", on=question), share=share)


def settled_by(script: Script, extend: Callable[[Script], bool]) -> bool:
    """A method that fails must not take the others with it."""

    def extending(trial: Script) -> None:
        if not trial.deriving(extend):
            # What it showed to be defined on the way is lost with it, and may be shown again.
            for kind in ("defined", "defining", "premises", "instance") if trial.steps else ():
                trial.forget(kind)
            script.tried |= trial.tried
            raise Stuck

    return script.attempt(extending, share=0.7) and simplifying.is_settled(script)


def between_arrays(script: Script) -> None:
    if not (
        tiers.is_settled(script, 0)
        or settled_by(script, laws.add_values)
        or script.attempt(descent.by_descent, share=0.3)
        or (script.thorough and script.attempt(induction.of_arrays, share=0.6))
        or tiers.is_settled(script, 1)
    ):
        identities.equation(script)


def _inequality(script: Script, fruitful: set[int]) -> None:
    kinds = {op_of(term) for term in shapes.unknowns(script.gap)}
    bare = script.gap.atoms and not fruitful and not averages.are_left(script)
    if script.times("pointwise") and bare and not sampling.plausible(script):
        raise Stuck
    plan: list[tuple[Tactic, float]] = []
    if not is_on_numbers(script) or rounds.universals(script):
        plan += [
            (simplifying.by_products, 2 * script.small_share),
            (partial(tiers.by_instances, tiers=(1,), fruitful=fruitful), 0.25),
            (products.by_cauchy_schwarz, 0.3),
            (double.by_other_order, 0.5),
            (relaxing.by_simpler_terms, 0.6),
            (averages.by_pointwise_bound, 0.6 if script.terms("Mean") else 0.8),
            (drawing.by_drawing, 0.8),
            (relaxing.by_constant_bounds, 0.3),
            (partial(tiers.finishing, last=0, finish=averages.through_facts), 0.6),
            (chords.by_chord, 0.8),
        ]
        if induction.may_help(script):
            early = script.terms("Product") or any(map(induction.comes_first, script.terms("Sum")))
            early = early or induction.follows_recurrence(script)
            plan.insert(5 if early else len(plan) - 1, (induction.by_induction, 0.8))
        plan.append((partial(tiers.by_instances, tiers=(2, 3), fruitful=fruitful), 0.2))
    if any(script.attempt(tactic, share=share) for tactic, share in plan):
        return
    # The dearest methods are easily crowded, so they get the fewest facts first, if those could be enough.
    heavy: list[Tactic] = [
        partial(tiers.finishing, last=tier, finish=between_numbers) for tier in sorted(fruitful)
    ]
    heavy.insert(0 if kinds <= {*PLAIN} else len(heavy), between_numbers)
    by_entries = bool(script.terms("opnorm", "dot", "trace", "det"))
    for position, tactic in enumerate(heavy, 1):
        if with_cases(script, tactic, share=0.7 if position < len(heavy) or by_entries else 1):
            return
    if not any(map(script.attempt, (induction.by_induction, entries.by_entries, coordinates.by_coordinates))):
        raise Stuck


def between_numbers(script: Script) -> None:
    """No sum of facts has shown the goal. If all is linear, nothing else will."""
    gap = script.gap
    linear = all(shapes.is_linear(poly) for poly in (gap, *script.related))
    if linear and gap.atoms and not script.context.is_integer(gap):
        raise Stuck
    script.tried |= {"numbers"}
    inequalities.solve(script)


def is_on_numbers(script: Script) -> bool:
    return not any(map(op_of, shapes.unknowns(script.gap)))


def _apart(script: Script) -> None:
    sides, gap = script.comparison.args, script.gap
    if script.terms("det") and script.attempt(statements.by_statement, share=0.7):
        return
    compound = len(gap.terms) == 1 and [k for _, k in next(iter(gap.terms))] != [1]
    if compound and script.attempt(_by_factors, share=0.5):
        return
    points = sampling.samples(script, gap) if is_on_numbers(script) and not rounds.universals(script) else ()
    if any(sampling.at(gap, point).is_zero() for point in points):
        raise Stuck
    # Members of a family that the facts tell apart are at different places.
    places = {
        place for term in shapes.terms_of(script.context.facts, "index", "apply") for place in term.args[1:]
    }
    if script.thorough and places.intersection(sides) and script.attempt(_by_congruence, share=0.3):
        return
    if any(script.attempt(Script.close_by, Call(op, sides), share=0.4) for op in (">", "<")):
        return
    if not script.attempt(combination.nonlinear, share=0.4):
        raise Split(Call(">", sides))


def _by_congruence(script: Script) -> None:
    def contradicted(inner: Script) -> None:
        inner.replace(*sorted(inner.comparison.args, key=shapes.size, reverse=True))
        inner.close("evident")

    script.use("cases", contradicted, on=negation(script.goal.relation))
    script.close("evident")


def _by_factors(script: Script) -> None:
    for atom in script.gap.atoms:
        script.bound(shapes.of_atom(atom), "!=")
    script.close("evident")


def _equal(script: Script) -> None:
    inductive = script.thorough and script.terms("Sum", "Product", "index") and induction.may_help(script)
    if script.thorough and script.attempt(tiers.by_instances, (1, 2), set[int](), share=0.25):
        return
    if script.thorough and any(
        script.attempt(way, share=0.6) for way in (double.by_other_order, drawing.by_drawing)
    ):
        return
    if inductive and script.attempt(induction.by_induction, share=0.7):
        return
    kinks.split_at_kink(script)
    simplifying.both_ways(script)
