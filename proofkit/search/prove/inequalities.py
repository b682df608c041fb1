"""The order of attack on an inequality between numbers, once every useful fact is in the context."""

from __future__ import annotations

from functools import partial
from itertools import combinations

from proofkit.language.outcomes import negation
from proofkit.language.tree import Var, call
from proofkit.search.prove import sampling, shapes
from proofkit.search.prove.algebra import (
    combination,
    factoring,
    kinks,
    monomials,
    orthant,
    quadratics,
    radicals,
    roots,
    scaling,
    squares,
    symmetry,
    systems,
    tangent_lines,
    whole_numbers,
)
from proofkit.search.prove.algebra.rates.proof import by_weights
from proofkit.search.prove.calculus import boxes, exponentials, monotone
from proofkit.search.prove.script import Script, Split, Stuck, Tactic

Move = tuple[Tactic, float]  # a tactic, with its share of the budget that is then left
_MANY_KINKS = 2
_SUSPECTS = 4  # how many of the latest facts are tried as the one that contradicts the rest


def solve(script: Script) -> None:
    if script.thorough and _closes_as_written(script):
        return
    if (question := kinks.open_question(script)) is not None:
        many = len(script.nearby_terms("Abs")) >= _MANY_KINKS and not kinks.pressing(script)
        if many and script.attempt(kinks.by_magnitude_bounds, share=0.2):
            return
        if script.attempt(kinks.by_magnitudes_as_variables, share=0.6):
            return
        raise Split(question)
    if script.gap.constant is not None and script.thorough:
        _by_contradiction(script)
        return
    if script.attempt(whole_numbers.by_rounding):
        return
    if not sampling.plausible(script):
        raise Stuck
    if script.thorough and script.attempt(monomials.by_exponents, share=2 * script.small_share):
        return
    if any(script.attempt(tactic, share=share) for tactic, share in _opening(script)):
        return
    if script.attempt(factoring.by_factors, share=0.95, splits=True):
        return
    for tactic, share in _plan(script):
        if script.attempt(tactic, share=share, splits=tactic is monotone.by_calculus):
            return
    raise Stuck


def _closes_as_written(script: Script) -> bool:
    """These use the shape of the goal, which splitting at a kink or factoring would lose."""
    if script.attempt(boxes.by_tolerance, share=0.8):
        return True
    if "symmetry" in script.tried:
        return False
    if script.attempt(symmetry.restated, _when_symmetric, share=0.85):
        return True
    script.tried |= {"symmetry"}  # its factors and cases would only fail in the same way
    return False


def _opening(script: Script) -> list[Move]:
    """What clears denominators by itself, and so comes before factoring."""
    gap = script.gap
    if script.nearby_terms("dot") and not all(isinstance(x, Var) for x in shapes.unknowns(gap)):
        # Once is enough, until an equation has removed a parameter.
        if script.thorough and script.first_time(("rate", len(script.context.values))):
            return [(combination.nonlinear, 0.1), (by_weights, 0.9)]
    elif len(shapes.unknowns(gap)) > 1 and not any(map(shapes.is_transcendental, gap.atoms)):
        return [(orthant.by_substitution, 0.3)]
    elif script.thorough and shapes.has_atom(gap, "log"):
        return [(_by_exponentiating_easily, 1), (exponentials.by_rational_bounds, 0.2)]
    return []


def _plan(script: Script) -> list[Move]:
    gap = script.gap
    alone = len(shapes.unknowns(gap)) == 1
    if not script.thorough:
        return [(combination.nonlinear, 0.3), *([(monotone.by_calculus, 0.9)] if alone else [])]
    heavy: list[Move] = [(combination.with_many_products, 0.5), (squares.by_higher_squares, 0.5)]
    if alone:
        squaring: Move = (roots.by_squaring, 0.7 if script.times("squaring") else 0.3)  # or shares multiply
        slopes: Move = (monotone.by_calculus, 0.9)
        return [
            (_by_early_tangents, min(0.15, 2 * script.small_share)),
            (quadratics.by_discriminant, 0.05),
            (roots.by_squaring_a_constant, 0.2),
            # One derivative removes an arcsine, and squaring would make it take two.
            *([slopes, squaring] if shapes.has_atom(gap, "asin") else [squaring, slopes]),
            (boxes.by_cover, 0.5),
            (exponentials.by_tangents, 0.3),
            (_by_products_or_squaring, 0.6),
            (squares.by_squares, 0.6),
            *heavy,
        ]
    if any(map(shapes.is_transcendental, gap.atoms)):
        calculus: Move = (monotone.by_calculus, 0.7)
        tangents: Move = (exponentials.by_tangents, 0.3)
        few_logarithms = sum(atom.op == "log" for atom in gap.atoms) < 3
        return [
            (combination.nonlinear, 0.08),
            (exponentials.by_sides_of_one, script.small_share),
            (orthant.by_substitution, 0.08),
            (scaling.by_ratio, 0.6),
            (exponentials.by_logarithms, 0.4),
            *([calculus, tangents] if few_logarithms else [tangents, calculus]),
            (boxes.by_cover, 0.4),
            (squares.by_squares, 0.6),
            *heavy,
        ]
    return [
        (_by_products_or_squaring, 0.6),
        (scaling.by_ratio, 0.4),
        (exponentials.by_tangents, 0.3),
        (squares.by_squares, 0.6),
        (quadratics.by_discriminant, 0.2),
        (partial(orthant.by_substitution, constrained=True), 0.4),
        (monotone.by_calculus, 0.4),
        *heavy,
        (boxes.by_cover, 0.5),
        (_by_ordering, 0.9),
    ]


def _by_exponentiating_easily(script: Script) -> None:
    if not script.attempt_easily(exponentials.by_exponentiating):
        raise Stuck


def _by_early_tangents(script: Script) -> None:
    """A logarithm may touch its bound too far out for a grid to see. One try serves all parts of a range."""
    key, failures = ("tangents", script.gap), script.ledger.failures
    if not shapes.has_atom(script.gap, "log") or key in failures:
        raise Stuck
    failures[key] = script.budget.seconds
    exponentials.by_tangents(script)
    del failures[key]


def _by_contradiction(script: Script) -> None:
    """The goal is plainly false, so some fact must contradict the others."""
    polys = shapes.known(script.context)
    samples_mislead = shapes.terms_of(shapes.unknowns(*polys), *shapes.INNER_PRODUCTS)
    if not script.first_time("contradiction") or (
        not samples_mislead and sampling.samples(script, *polys, count=1)
    ):
        raise Stuck
    if script.attempt(combination.nonlinear, share=0.3):
        return
    facts = [
        fact
        for fact, poly in script.context.facts.items()
        if poly is not None and not shapes.only_defines(fact)
    ]
    if not any(
        script.attempt(Script.close_by, negation(fact), share=0.4) for fact in reversed(facts[-_SUSPECTS:])
    ):
        raise Stuck


def _by_products_or_squaring(script: Script) -> None:
    if not script.attempt(combination.nonlinear, share=0.3):
        roots.by_squaring(script)


def _when_symmetric(script: Script) -> None:
    if not (
        script.attempt(tangent_lines.by_tangent_line, share=0.3)
        or script.attempt(radicals.by_rational_bounds, _in_order)
    ):
        _in_order(script)


def _in_order(script: Script) -> None:
    if systems.is_algebraically_free(script.gap):
        symmetry.in_order(script, partial(orthant.by_substitution, constrained=True))
    else:
        roots.by_squaring(script, _in_order)


def _by_ordering(script: Script) -> None:
    """For a gap that is symmetric in two unknowns, take them in order."""
    gap = script.gap
    for a, b in combinations(shapes.unknowns(gap)[:3], 2):
        swapped = script.context.scalar_if_defined(shapes.replaced(gap.expr, {a: b, b: a}))
        if swapped == gap and script.first_time(("order", a, b)):
            for goal in script.apply("cases", on=call(">=", a, b)):
                script.settle(goal, _when_ordered)
            return
    raise Stuck


def _when_ordered(script: Script) -> None:
    if not (script.attempt(_by_ordering) or script.attempt(combination.with_many_products)):
        squares.by_squares(script)
