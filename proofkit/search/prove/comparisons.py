"""Which method meets which comparison, cheapest first.

Each stage yields, method by method, whether the goal is closed. The first that says so ends the search.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import flint

from proofkit.language.tree import Expr, children, free_names, op_of, walk
from proofkit.search.budget import MICROSECONDS_A_STEP
from proofkit.search.prove import (
    balls,
    chaining,
    descent,
    endings,
    estimates,
    existence,
    extremes,
    naming,
    sampling,
    shapes,
    simplifying,
    unfolding,
)
from proofkit.search.prove.algebra import kinks, multiples, powers, ranges, whole_numbers
from proofkit.search.prove.algebra.rates.proof import by_weights
from proofkit.search.prove.calculus import boxes, integrands, lipschitz
from proofkit.search.prove.endings import PLAIN, between_numbers, is_on_numbers, settled_by, with_cases
from proofkit.search.prove.facts import forms, peeling, rounds, spellings, statements, tiers
from proofkit.search.prove.facts.instances import Instance
from proofkit.search.prove.facts.rounds import Reach
from proofkit.search.prove.matrices import (
    coordinates,
    eigenvectors,
    entries,
    identities,
    ordering,
    substitution,
)
from proofkit.search.prove.matrices import powers as matrix_powers
from proofkit.search.prove.probability import (
    averages,
    conditioning,
    entropies,
    events,
    exchanging,
    integrability,
    joint_events,
    laws,
    moments,
    parabolas,
    unions,
)
from proofkit.search.prove.script import Script, Split, Stuck, Tactic
from proofkit.search.prove.sums import (
    differences,
    double,
    finite,
    monotone,
    picking,
    pieces,
    primitives,
    relaxing,
    series_algebra,
    telescoping,
)
from proofkit.trusted.algebra.polynomial import Poly
from proofkit.trusted.evaluation.arithmetic import MAX_STEPS
from proofkit.trusted.evaluation.evaluator import ExactEvaluator
from proofkit.trusted.proof import EVALUATION_PRECISION

Tries = Iterator[object]

# These work out facts that no match could find, and say whether there were any.
_METHODS: tuple[Callable[[Script], bool], ...] = (
    substitution.add_facts,
    entropies.add_facts,
    laws.add_facts,
    laws.add_values,
    unfolding.add_facts,
    averages.add_facts,
    moments.add_facts,
    conditioning.add_facts,
    moments.add_bounds,
    telescoping.add_facts,
    pieces.add_reindexed,
    finite.add_exceptions,
    finite.add_terms,
    double.add_products,
    relaxing.add_constant_bounds,
    extremes.add_means,
    ranges.add_ends,
)
# These are so seldom idle that they come before the library.
_PROMPTED = (coordinates.add_lengths, laws.add_chances, ordering.add_facts, finite.add_parts)
_BY_EVENTS = (events.by_outcomes, events.by_union, events.by_folding, events.by_gathering)
_WHILE_UNDEFINED = (
    extremes.by_every_point,
    descent.by_terms,
    descent.by_descent,
    integrability.by_domination,
    series_algebra.by_domination,
)
_MAX_KINKS = 3
_EVALUATED = ("Integral", "Sum", "Product", "Normal", "Normal2")
_TOTAL = ("", "index", *shapes.LENGTHS, *shapes.INNER_PRODUCTS)
_LARGE = 80  # nodes, of a goal whose shared parts are better named than multiplied out
_LONG = 4  # summands, of a side that no lemma has


class _Goal(NamedTuple):
    relation: Expr
    op: str
    thorough: bool
    asks: bool  # it is what is left of the claim, and asks for more than that a term is defined
    large: bool


def solve(script: Script) -> None:
    relation, op = script.goal.relation, script.comparison.op
    if op in ("==", "<=") and len(set(children(relation))) == 1 and script.evident(relation):
        script.close("evident")
        return
    # What a method for numbers leaves to be shown is about the same terms, and needs no other methods.
    thorough = script.thorough and "numbers" not in script.tried
    asks = thorough and script.is_main and not shapes.only_defines(relation)
    goal = _Goal(relation, op, thorough, asks, thorough and shapes.size(relation) > _LARGE)
    fruitful: set[int] = set()  # the tiers of the library that have anything to say here
    stages = (_as_written, _by_normal_form, _by_shared_parts, partial(_by_facts, fruitful=fruitful))
    if not any(any(stage(script, goal)) for stage in stages):
        endings.finish(script, thorough, fruitful)


def _as_written(script: Script, goal: _Goal) -> Tries:
    """Methods that need the terms as the author wrote them."""
    relation, op, thorough, _, large = goal
    script.deriving(spellings.add_facts, 0)
    yield (
        goal.asks and script.first_time("definitions") and script.attempt(chaining.by_definitions, share=0.55)
    )
    closed = not free_names(relation) and op != "==" and shapes.terms_of([relation], *_EVALUATED)
    yield closed and script.attempt(_by_evaluation, share=0.5)
    # A pair's closed forms turn some of its terms into averages over one variable, which no longer compare.
    pair = shapes.terms_of([relation], "Normal2") and op in ("<=", ">=")
    yield pair and thorough and script.attempt(averages.by_pointwise_bound, share=0.1)
    random = thorough and script.context.random
    yield random and script.attempt(laws.by_stated_laws, descent.inside, share=0.8)
    yield thorough and script.attempt(balls.by_closed_forms, share=0.9)
    yield thorough and op == "==" and settled_by(script, exchanging.add_facts)
    yield large and script.attempt(statements.by_premise, share=0.2)
    yield large and estimates.is_settled(script, 0.4)
    yield large and (script.attempt(naming.by_shared_terms, share=0.3) or _descends(script))
    yield large and script.attempt(descent.by_terms, share=0.5)
    yield goal.asks and op != "!=" and script.attempt(naming.by_stated_terms, share=0.25)
    yield thorough and script.attempt(powers.by_naming_bases, share=0.8)
    yield thorough and script.attempt(events.by_implication, share=min(0.7, 12 * script.small_share))
    yield random and any(script.attempt(way, share=0.7) for way in _BY_EVENTS)
    yield thorough and script.attempt(joint_events.by_products, share=0.7)
    yield thorough and script.attempt(events.by_cases, share=0.8)
    yield thorough and script.attempt(events.by_one_event, share=0.5)
    yield thorough and script.attempt(events.by_truth_values, share=0.8)
    yield thorough and script.attempt(picking.by_single_terms, share=0.7, splits=True)
    yield thorough and script.attempt(differences.by_cancelling, share=0.7)
    yield thorough and unfolding.is_settled(script)


def _by_normal_form(script: Script, goal: _Goal) -> Tries:
    """What settles a goal at once, or by one statement."""
    relation, op, thorough, asks, _ = goal
    # What shows such a term to be defined may well be the very theorem that the goal asks for.
    doubtful = (
        asks
        and any(op_of(term) not in _TOTAL for term in shapes.written_unknowns(relation))
        and not script.context.scalar_if_defined(script.difference)
    )
    yield asks and script.attempt(integrands.by_integrands, share=0.5)
    yield thorough and script.attempt(series_algebra.by_terms, share=0.4)
    long = any(len(forms.summands(side)) > _LONG for side in children(relation))
    yield doubtful and script.attempt(statements.by_statement, share=0.1 if long else 0.55)
    yield doubtful and script.attempt(identities.by_product, share=0.5)
    yield doubtful and script.attempt(descent.by_arguments, share=0.6)
    yield doubtful and estimates.is_settled(script, 0.4)
    # What bounds a term, or equals it, may be all that shows it to be defined.
    if doubtful and not script.attempt(Script.normal, script.difference, share=0.25, splits=True):
        yield any(script.attempt(way, share=0.6) for way in _WHILE_UNDEFINED)
    yield simplifying.is_settled(script)
    yield thorough and settled_by(script, matrix_powers.add_facts)
    if asks and _is_plainly_false(script):
        raise Stuck
    distances = asks and len(shapes.terms_of([relation], "Abs")) > 1
    yield distances and script.attempt(lipschitz.by_slope, share=0.6)
    plain = rounds.is_all_polynomial(script)
    yield asks and not plain and _has_only_kinks(script) and script.attempt(_as_numbers, share=0.2)
    yield thorough and not plain and script.attempt(peeling.by_peeling, share=0.5)
    yield asks and not doubtful and not plain and script.attempt(statements.by_statement, share=0.3)
    if not isinstance(script.normal(script.difference), Poly):
        endings.between_arrays(script)
        yield True
    yield not plain and script.attempt_easily(multiples.by_scaled_fact)
    yield asks and op != "==" and bool(script.stated()) and settled_by(script, ranges.add_squares)
    yield (
        asks
        and op != "=="
        and not plain
        and script.attempt(_by_hypotheses, share=min(0.2, 4 * script.small_share))
    )
    # An author's facts are likely to be enough, and further ones would only crowd them.
    yield script.outlined and thorough and script.attempt(simplifying.by_products, share=0.3)
    yield (
        op == "=="
        and script.terms("det", "inv", "hadamard", "index")
        and script.attempt(entries.by_entries, share=0.4)
    )


def _by_shared_parts(script: Script, goal: _Goal) -> Tries:
    """Cases, and then what the two sides have in common."""
    _, op, thorough, asks, large = goal
    events.split_at_equation(script)
    yield thorough and script.attempt(whole_numbers.by_few_values, share=0.6)
    # Where to use a premise may depend on the side of a kink.
    guided = rounds.universals(script) and script.terms("Abs") and not script.terms("index", "apply")
    if guided or (script.terms("step") and op != "!="):
        kinks.split_at_kink(script)
    for choice in script.terms("If", "Indicator"):
        rounds.choose(script, choice.args[0])
    yield thorough and script.attempt(descent.by_exchange, share=0.7)
    yield asks and script.attempt(pieces.by_pieces, share=0.4)
    yield (
        thorough and coordinates.are_needed(script) and script.attempt(coordinates.by_coordinates, share=0.6)
    )
    yield thorough and double.picks(script) and script.attempt(double.by_other_order, share=0.6)
    yield asks and estimates.is_settled(script, 0.3)
    yield asks and script.attempt(descent.by_common_length, share=0.5)
    yield thorough and not large and descent.has_binders_alike(script) and _descends(script)
    yield thorough and script.attempt(descent.by_terms, share=0.5)
    yield (
        thorough
        and op == "=="
        and averages.are_divergences(script)
        and script.attempt(averages.by_pointwise_bound, share=0.4)
    )
    yield thorough and op != "==" and settled_by(script, exchanging.add_facts)


def _by_facts(script: Script, goal: _Goal, fruitful: set[int]) -> Tries:
    """Instances of the premises and of the library, and the facts that methods work out."""
    _, op, thorough, asks, _ = goal
    waiting: list[Instance] = []
    yield (
        thorough
        and op == "=="
        and script.terms(*extremes.KINDS)
        and script.attempt(extremes.both_ways, share=0.4)
    )
    yield _is_settled_by_extremes(script, thorough and op != "==")
    had_extremes = bool(script.nearby_terms(*extremes.KINDS))
    yield asks and (settled_by(script, monotone.add_facts) or settled_by(script, existence.add_choices))
    yield settled_by(script, ranges.add_signs) or tiers.is_settled(script, 0, Reach.PREMISES, waiting)
    yield asks and op != "!=" and script.attempt(naming.by_opaque_terms, share=0.25)
    yield thorough and script.attempt(whole_numbers.by_few_values, share=0.6)
    # A premise may have said that a term of the goal is a maximum.
    yield not had_extremes and _is_settled_by_extremes(script, thorough and op != "==")
    yield asks and any(settled_by(script, way) for way in _PROMPTED)
    yield thorough and settled_by(script, substitution.add_entries)
    yield tiers.is_settled(script, 0, Reach.BASIC if thorough else Reach.ALL, waiting)
    shortcuts = _shortcuts(script) if asks and op not in ("==", "!=") else ()
    yield any(script.attempt(way, share=share) for way, share in shortcuts)
    yield settled_by(script, whole_numbers.add_rounded_facts)
    yield settled_by(script, tiers.add_last_alternatives)
    yield (
        thorough
        and script.terms("Sum", "Sup", "trace")
        and script.attempt(coordinates.by_coordinates, share=0.7)
    )
    yield asks and coordinates.are_stated(script) and script.attempt(coordinates.by_coordinates, share=0.4)
    termwise = thorough and op == "==" and averages.are_alike(script) and not averages.are_squared(script)
    termwise = termwise and (not script.terms("Expect") or bool(conditioning.sources(script)))
    yield termwise and script.attempt(averages.by_pointwise_bound, share=0.6)
    yield thorough and script.context.random and script.attempt(unions.by_premises, share=0.5)
    yield asks and op != "==" and script.attempt(eigenvectors.by_eigenvector, share=0.4)
    yield thorough and script.attempt(telescoping.by_potential, share=0.6)
    yield thorough and _is_settled_thoroughly(script, fruitful, waiting)
    yield thorough and script.attempt(tiers.by_cases, waiting, share=0.5)


def _shortcuts(script: Script) -> Iterator[tuple[Tactic, float]]:
    """Methods that are otherwise tried late, for the goals that they were made for."""
    if script.context.random and rounds.universals(script):
        yield events.by_weak_tail, min(0.4, 15 * script.small_share)
    unknowns = shapes.unknowns(script.gap)
    if all(op_of(term) in PLAIN for term in unknowns) and script.nearby_terms("dot"):
        if any(op_of(node) == "grad" for term in shapes.unknowns(*script.related) for node in walk(term)):
            question = kinks.open_question(script)
            if question and not any(map(op_of, shapes.written_unknowns(question))):
                raise Split(question)  # each case of the parameters has its own weights
            yield by_weights, 0.4
    elif not any(map(op_of, unknowns)) and any(map(shapes.is_transcendental, script.gap.atoms)):
        yield boxes.by_tolerance, 0.8
        yield boxes.by_margin, min(0.3, 2 * script.small_share)
    elif script.terms("Normal"):
        yield parabolas.by_parabola, 0.8
    elif script.terms("Sum"):
        yield primitives.by_primitive, 0.5


def _has_only_kinks(script: Script) -> bool:
    """Whether it may hold by cases alone, whatever its members and inner products are."""
    gap = script.context.scalar_if_defined(script.difference)
    plain = gap and all(op_of(term) in ("", "index", "apply", "dot") for term in shapes.unknowns(gap))
    if not plain or not 1 < len(script.terms("Abs")) <= 2 * _MAX_KINKS:
        return False
    return -1 not in sampling.signs_at(script, script.gap, sampling.samples(script, script.gap))


def _as_numbers(script: Script) -> None:
    script.tried |= {"numbers"}
    if not with_cases(script, between_numbers):
        raise Stuck


def _by_hypotheses(script: Script) -> None:
    """Where they speak of every term of the goal, it is mostly their product that is meant."""
    stated = [poly for poly in script.stated().values() if len(poly.terms) > 1]
    terms = [term for term in shapes.unknowns(script.gap) if op_of(term)]
    if len(stated) < 2 or not terms or not set(terms) <= set(shapes.unknowns(*stated)):
        raise Stuck
    for kink in shapes.terms_of((poly.expr for poly in stated), "Abs")[:_MAX_KINKS]:
        script.offer("below_magnitude", u=kink.args[0])
    simplifying.from_facts_alone(script)


def _descends(script: Script) -> bool:
    """One try is enough, also if it fails."""
    alike = descent.has_binders_alike(script)
    found = script.attempt(descent.by_descent, share=0.7 if alike else 0.3)
    script.tried |= {(kind, script.goal.relation) for kind in ("descent", "terms")[: 1 + alike]}
    return found


def _by_evaluation(script: Script) -> None:
    """The work is tried out first, since the rule knows no budget."""
    at = ExactEvaluator(min(MAX_STEPS, script.budget.remaining / MICROSECONDS_A_STEP / 3))
    try:
        with flint.ctx.workprec(EVALUATION_PRECISION):
            holds = at.holds(script.goal.relation, {})
    finally:
        script.spend(at.steps * MICROSECONDS_A_STEP)
    if not holds:
        raise Stuck
    script.close("evaluate")


def _is_settled_by_extremes(script: Script, bounding: bool) -> bool:
    """Values at points would only crowd a bound that goes through every point, so they are added after it."""
    if bounding and extremes.around(script, by_points=False):
        if script.attempt(extremes.by_points, share=0.15):
            return True
        if script.attempt(extremes.by_extreme, share=0.8, splits=True):
            return True
    if bounding and script.attempt(extremes.by_one_value, share=0.5):
        return True
    if bounding and script.attempt(extremes.by_average, share=0.5):
        return True
    return settled_by(script, extremes.add_facts)


def _is_settled_thoroughly(script: Script, fruitful: set[int], waiting: list[Instance]) -> bool:
    before = len(script.context.facts)
    if script.is_main and settled_by(script, tiers.add_prompted):
        return True
    if len(script.context.facts) > before:
        script.tried |= {"prompted"}
    general = [one for one in waiting if any(op_of(premise) == "All" for premise in one.rule.given)]
    if script.attempt(tiers.by_instances, (0,), fruitful, general, share=0.6 if general else 0.3):
        return True
    if script.is_main and settled_by(script, partial(tiers.add_values, waiting=waiting)):
        return True
    if (script.is_main or not is_on_numbers(script)) and script.attempt(descent.by_descent, share=0.25):
        return True
    return any(settled_by(script, method) for method in _METHODS) or tiers.is_settled(script, 1, Reach.BASIC)


def _is_plainly_false(script: Script) -> bool:
    """It fails at a point, and no fact says more than a point can meet."""
    facts, gap = script.context.facts, script.context.scalar_if_defined(script.difference)
    if not gap or not gap.atoms or script.context.random or None in facts.values():
        return False
    return not (any(map(op_of, shapes.unknowns(gap, *script.related))) or sampling.plausible(script))
