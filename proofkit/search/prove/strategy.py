"""Which tactic meets which goal, and in what order."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

import flint

from proofkit.language.operators import OPPOSITE
from proofkit.language.outcomes import negation
from proofkit.language.sorts import NUMBER
from proofkit.language.tree import ZERO, Bind, Call, Expr, children, conjuncts, free_names, op_of, walk
from proofkit.search.budget import MICROSECONDS_A_STEP
from proofkit.search.prove import (
    balls,
    descent,
    estimates,
    existence,
    extremes,
    inequalities,
    orders,
    probing,
    sampling,
    shapes,
    simplifying,
    unfolding,
)
from proofkit.search.prove.algebra import combination, kinks, multiples, powers, ranges, whole_numbers
from proofkit.search.prove.algebra.rates.proof import by_weights
from proofkit.search.prove.calculus import boxes, lipschitz
from proofkit.search.prove.facts import forms, peeling, rounds, spellings, statements, tiers
from proofkit.search.prove.facts.instances import Instance
from proofkit.search.prove.facts.rounds import Reach
from proofkit.search.prove.matrices import coordinates, entries, identities, ordering, substitution
from proofkit.search.prove.matrices import powers as matrix_powers
from proofkit.search.prove.probability import (
    averages,
    chords,
    conditioning,
    drawing,
    entropies,
    events,
    exchanging,
    laws,
    moments,
    parabolas,
    products,
    unions,
)
from proofkit.search.prove.script import Script, Split, Stuck, Tactic
from proofkit.search.prove.sums import (
    double,
    finite,
    induction,
    primitives,
    relaxing,
    series_algebra,
    telescoping,
)
from proofkit.trusted.algebra import dependence
from proofkit.trusted.algebra.polynomial import Poly
from proofkit.trusted.algebra.terms import canonical
from proofkit.trusted.evaluation.arithmetic import MAX_STEPS
from proofkit.trusted.evaluation.evaluator import ExactEvaluator
from proofkit.trusted.orders import has_order
from proofkit.trusted.proof import EVALUATION_PRECISION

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
    finite.add_exceptions,
    finite.add_picked,
    finite.add_terms,
    double.add_products,
    relaxing.add_constant_bounds,
    extremes.add_means,
    ranges.add_ends,
)
# These are so seldom idle that they come before the library.
_PROMPTED = (coordinates.add_lengths, laws.add_chances, ordering.add_facts, finite.add_parts)
_BY_EVENTS = (events.by_outcomes, events.by_union, events.by_folding, events.by_gathering)
_MAX_KINKS = 3
_MAX_REPLAYED = 60  # steps
_EVALUATED = ("Integral", "Sum", "Product", "Normal", "Normal2")
_TOTAL = ("", "index", *shapes.LENGTHS, *shapes.INNER_PRODUCTS)
_LARGE = 80  # nodes, of a goal whose shared parts are better named than multiplied out
_LONG = 4  # summands, of a side that no lemma has
# Terms that the methods for numbers understand, once the hypotheses have been used.
_PLAIN = ("", "index", "apply", "gamma", "binomial", *shapes.LENGTHS, *shapes.INNER_PRODUCTS)


def solve(script: Script) -> None:
    """Close the goal, or raise Stuck."""
    relation, known, start = script.goal.relation, script.ledger.proofs, len(script.steps)
    # The same side condition comes up again and again, and mostly holds for the same reason.
    if relation in known and script.attempt(Script.replay, known[relation]):
        return
    if probing.is_false(script):
        raise Stuck
    if _with_cases(script, _by_form):
        if 1 < len(script.steps) - start <= _MAX_REPLAYED:
            known[relation] = script.steps[start:]
        return
    facts = script.context.facts
    for fact in facts if script.thorough else ():
        if op_of(fact) == "or" and not any(part in facts for part in children(fact)):
            script.close("split", fact=fact)
            return
    raise Stuck


def _with_cases(script: Script, tactic: Tactic, share: float = 1.0) -> bool:
    """Try a tactic. If it asks a question, start again in each of the two cases."""
    try:
        return script.attempt(tactic, share=share, splits=True)
    except Split as split:
        question = canonical(split.question)
    if not (script.in_scope(question) and script.first_time(("split", question))):
        return False
    script.forget("instance")  # the answer may be what a premise was waiting for
    return script.attempt(lambda trial: trial.close("cases", on=question), share=share)


def _by_form(script: Script) -> None:
    if has_order(script.goal.relation):
        orders.by_constants(script)
        return
    existence.obtain_all(script)
    relation, context = script.goal.relation, script.context
    if context.contradictory or script.providing(lambda: script.context.states(relation)):
        script.close("evident")
    elif op_of(relation) == "surely":
        script.take_apart("outcome")
    elif isinstance(relation, Bind):
        (_for_all if relation.op == "All" else existence.by_witness)(script, relation)
    elif not isinstance(relation, Call) or relation.op == "belongs":
        raise Stuck
    elif relation.op in dependence.RELATIONS:
        if not (script.is_main and script.attempt(statements.by_statement, share=0.3)):
            conditioning.by_structure(script)
    elif relation.op in ("and", "not"):
        if negation(relation.args[0]) == relation:
            raise Stuck
        script.take_apart("parts")
    elif relation.op == "or":
        _either(script, relation.args)
    elif relation.op == "==" and relation.args[0] == ZERO and context.typed(relation.args[1]).sort != NUMBER:
        script.close_by(Call("==", relation.args[::-1]))  # only on the right does 0 take the other's shape
    elif relation.op not in OPPOSITE:
        statements.by_statement(script)
    elif relation.op == ">" and op_of(relation.args[0]) == "Indicator" and relation.args[1] == ZERO:
        script.close_by(*children(relation.args[0]))
    elif op_of(relation.args[0]) == "FromAbove":
        script.close("limit")
    else:
        _comparison(script)


def _for_all(script: Script, statement: Bind) -> None:
    if script.depth == 0 and script.attempt(statements.by_statement, share=0.2):
        return
    name = script.fresh("x").name
    # Side conditions of this form are common, and hardly ever need induction.
    inductive = op_of(statement.args[0]) == "int" and script.depth == 0
    if not inductive:
        script.take_apart("fix", name=name)
    elif not script.attempt(lambda trial: trial.take_apart("fix", name=name), share=0.5):
        induction.induct(script)


def _either(script: Script, parts: tuple[Expr, ...]) -> None:
    """Decide the parts one by one, and show the last from the failure of the others."""
    if rounds.add_instances(script, 0, Reach.PREMISES) and script.attempt(Script.close, "evident"):
        return
    for position, part in enumerate(parts[:-1]):
        negated = op_of(part) == "not"
        links = conjuncts(children(part)[0] if negated else part)
        comparisons = [link for link in links if op_of(link) in OPPOSITE]
        for link in comparisons:
            if not (script.evident(link) or script.evident(negation(link))):
                raise Split(link)
        fails = len(comparisons) == len(links) and all(map(script.evident, links)) == negated
        if not fails and script.attempt(_pick, position, share=0.5):
            return
    _pick(script, len(parts) - 1)


def _pick(script: Script, position: int) -> None:
    script.close("pick", part=position)


def _comparison(script: Script) -> None:
    # What a method for numbers leaves to be shown is about the same terms, and needs no other methods.
    thorough = script.thorough and "numbers" not in script.tried
    relation, op = script.goal.relation, script.comparison.op
    if op in ("==", "<=") and len(set(children(relation))) == 1 and script.evident(relation):
        script.close("evident")
        return
    script.deriving(spellings.add_facts, 0)
    closed = not free_names(relation) and op != "==" and shapes.terms_of([relation], *_EVALUATED)
    if closed and script.attempt(_by_evaluation, share=0.5):
        return
    # A pair's closed forms turn some of its terms into averages over one variable, which no longer compare.
    pair = shapes.terms_of([relation], "Normal2") and op in ("<=", ">=")
    if pair and thorough and script.attempt(averages.by_pointwise_bound, share=0.1):
        return
    if thorough and script.context.random and script.attempt(laws.by_stated_laws, descent.inside, share=0.8):
        return
    if thorough and script.attempt(balls.by_closed_forms, share=0.9):
        return
    if thorough and op == "==" and _settled_by(script, exchanging.add_facts):
        return
    large = thorough and shapes.size(relation) > _LARGE
    if large and script.attempt(statements.by_premise, share=0.2):
        return
    if large and estimates.is_settled(script, 0.4):
        return
    if large and (script.attempt(descent.by_naming, share=0.3) or _descends(script)):
        return
    if large and script.attempt(descent.by_terms, share=0.5):
        return
    if thorough and script.attempt(powers.by_naming_bases, share=0.8):
        return
    if thorough and script.attempt(events.by_implication, share=min(0.7, 8 * script.small_share)):
        return
    if thorough and script.context.random and any(script.attempt(way, share=0.7) for way in _BY_EVENTS):
        return
    if thorough and any(script.attempt(way, share=0.8) for way in (events.by_cases, events.by_truth_values)):
        return
    if thorough and (_settled_by(script, finite.add_telescoped) or unfolding.is_settled(script)):
        return
    # What shows such a term to be defined may well be the very theorem that the goal asks for.
    asks = thorough and script.is_main and not shapes.only_defines(relation)
    doubtful = (
        asks
        and any(op_of(term) not in _TOTAL for term in shapes.written_unknowns(relation))
        and not script.context.scalar_if_defined(script.difference)
    )
    if thorough and script.attempt(series_algebra.by_terms, share=0.4):
        return
    long = any(len(forms.summands(side)) > _LONG for side in children(relation))
    if doubtful and script.attempt(statements.by_statement, share=0.1 if long else 0.55):
        return
    if doubtful and script.attempt(descent.by_arguments, share=0.6):
        return
    if doubtful and estimates.is_settled(script, 0.4):
        return
    if simplifying.is_settled(script):
        return
    if thorough and _settled_by(script, matrix_powers.add_facts):
        return
    if asks and _is_plainly_false(script):
        raise Stuck
    if asks and len(shapes.terms_of([relation], "Abs")) > 1 and script.attempt(lipschitz.by_slope, share=0.6):
        return
    plain = rounds.is_all_polynomial(script)
    if asks and not plain and _has_only_kinks(script) and script.attempt(_as_numbers, share=0.2):
        return
    if thorough and not plain and script.attempt(peeling.by_peeling, share=0.5):
        return
    if asks and not doubtful and not plain and script.attempt(statements.by_statement, share=0.3):
        return
    if not isinstance(script.normal(script.difference), Poly):
        _between_arrays(script)
        return
    if not plain and script.attempt_easily(multiples.by_scaled_fact):
        return
    if (
        asks
        and op != "=="
        and not plain
        and script.attempt(_by_hypotheses, share=min(0.2, 4 * script.small_share))
    ):
        return
    # An author's facts are likely to be enough, and further ones would only crowd them.
    if script.outlined and thorough and script.attempt(simplifying.by_products, share=0.3):
        return
    if (
        op == "=="
        and script.terms("det", "inv", "hadamard", "index")
        and script.attempt(entries.by_entries, share=0.4)
    ):
        return
    events.split_at_equation(script)
    # Where to use a premise may depend on the side of a kink.
    guided = rounds.universals(script) and script.terms("Abs") and not script.terms("index", "apply")
    if guided or (script.terms("step") and op != "!="):
        kinks.split_at_kink(script)
    for choice in script.terms("If", "Indicator"):
        rounds.choose(script, choice.args[0])
    if thorough and script.attempt(descent.by_exchange, share=0.7):
        return
    if thorough and double.picks(script) and script.attempt(double.by_other_order, share=0.6):
        return
    if asks and estimates.is_settled(script, 0.3):
        return
    if thorough and not large and descent.has_binders_alike(script) and _descends(script):
        return
    if thorough and script.attempt(descent.by_terms, share=0.5):
        return
    if (
        thorough
        and op == "=="
        and averages.are_divergences(script)
        and script.attempt(averages.by_pointwise_bound, share=0.4)
    ):
        return
    if thorough and op != "==" and _settled_by(script, exchanging.add_facts):
        return
    waiting: list[Instance] = []
    if (
        thorough
        and op == "=="
        and script.terms(*extremes.KINDS)
        and script.attempt(extremes.both_ways, share=0.4)
    ):
        return
    if _is_settled_by_extremes(script, thorough and op != "=="):
        return
    had_extremes = bool(script.nearby_terms(*extremes.KINDS))
    if _settled_by(script, ranges.add_signs) or tiers.is_settled(script, 0, Reach.PREMISES, waiting):
        return
    # A premise may have said that a term of the goal is a maximum.
    if not had_extremes and _is_settled_by_extremes(script, thorough and op != "=="):
        return
    if asks and any(_settled_by(script, way) for way in _PROMPTED):
        return
    if thorough and _settled_by(script, substitution.add_entries):
        return
    if tiers.is_settled(script, 0, Reach.BASIC if thorough else Reach.ALL, waiting):
        return
    shortcuts = _shortcuts(script) if asks and op not in ("==", "!=") else ()
    if any(script.attempt(way, share=share) for way, share in shortcuts):
        return
    if any(
        _settled_by(script, way) for way in (whole_numbers.add_rounded_facts, tiers.add_last_alternatives)
    ):
        return
    if (
        thorough
        and script.terms("Sum", "Sup", "trace")
        and script.attempt(coordinates.by_coordinates, share=0.7)
    ):
        return
    if asks and coordinates.are_stated(script) and script.attempt(coordinates.by_coordinates, share=0.4):
        return
    termwise = thorough and op == "==" and averages.are_alike(script) and not averages.are_squared(script)
    termwise = termwise and (not script.terms("Expect") or bool(conditioning.sources(script)))
    if termwise and script.attempt(averages.by_pointwise_bound, share=0.6):
        return
    if thorough and script.context.random and script.attempt(unions.by_premises, share=0.5):
        return
    if thorough and script.attempt(telescoping.by_potential, share=0.6):
        return
    fruitful: set[int] = set()  # the tiers of the library that have anything to say here
    if thorough and _is_settled_thoroughly(script, fruitful, waiting):
        return
    if thorough and script.attempt(tiers.by_cases, waiting, share=0.5):
        return
    if op == "!=":
        _apart(script)
    elif op == "==":
        _equal(script)
    elif thorough:
        _inequality(script, fruitful)
    elif not script.thorough:
        _between_numbers(script)
    elif not (_with_cases(script, _between_numbers) or script.attempt(induction.by_induction)):
        raise Stuck


def _shortcuts(script: Script) -> Iterator[tuple[Tactic, float]]:
    """Methods that are otherwise tried late, for the goals that they were made for."""
    if script.context.random and rounds.universals(script):
        yield events.by_weak_tail, min(0.4, 15 * script.small_share)
    unknowns = shapes.unknowns(script.gap)
    if all(op_of(term) in _PLAIN for term in unknowns) and script.nearby_terms("dot"):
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
    if not _with_cases(script, _between_numbers):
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
    return _settled_by(script, extremes.add_facts)


def _is_settled_thoroughly(script: Script, fruitful: set[int], waiting: list[Instance]) -> bool:
    before = len(script.context.facts)
    if script.is_main and _settled_by(script, tiers.add_prompted):
        return True
    if len(script.context.facts) > before:
        script.tried |= {"prompted"}
    general = [one for one in waiting if any(op_of(premise) == "All" for premise in one.rule.given)]
    if script.attempt(tiers.by_instances, (0,), fruitful, general, share=0.6 if general else 0.3):
        return True
    if script.is_main and _settled_by(script, partial(tiers.add_values, waiting=waiting)):
        return True
    if (script.is_main or not _is_on_numbers(script)) and script.attempt(descent.by_descent, share=0.25):
        return True
    return any(_settled_by(script, method) for method in _METHODS) or tiers.is_settled(script, 1, Reach.BASIC)


def _is_on_numbers(script: Script) -> bool:
    return not any(map(op_of, shapes.unknowns(script.gap)))


def _is_plainly_false(script: Script) -> bool:
    """It fails at a point, and no fact says more than a point can meet."""
    facts, gap = script.context.facts, script.context.scalar_if_defined(script.difference)
    if not gap or not gap.atoms or script.context.random or None in facts.values():
        return False
    return not (any(map(op_of, shapes.unknowns(gap, *script.related))) or sampling.plausible(script))


def _settled_by(script: Script, extend: Callable[[Script], bool]) -> bool:
    """A method that fails must not take the others with it."""

    def extending(trial: Script) -> None:
        if not trial.deriving(extend):
            # What it showed to be defined on the way is lost with it, and may be shown again.
            for kind in ("defined", "defining", "premises", "instance") if trial.steps else ():
                trial.forget(kind)
            script.tried |= trial.tried
            raise Stuck

    return script.attempt(extending, share=0.7) and simplifying.is_settled(script)


def _between_arrays(script: Script) -> None:
    if not (
        tiers.is_settled(script, 0)
        or _settled_by(script, laws.add_values)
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
    if not _is_on_numbers(script) or rounds.universals(script):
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
        partial(tiers.finishing, last=tier, finish=_between_numbers) for tier in sorted(fruitful)
    ]
    heavy.insert(0 if kinds <= {*_PLAIN} else len(heavy), _between_numbers)
    by_entries = bool(script.terms("opnorm", "dot", "trace", "det"))
    for position, tactic in enumerate(heavy, 1):
        if _with_cases(script, tactic, share=0.7 if position < len(heavy) or by_entries else 1):
            return
    if not any(map(script.attempt, (induction.by_induction, entries.by_entries, coordinates.by_coordinates))):
        raise Stuck


def _between_numbers(script: Script) -> None:
    """No sum of facts has shown the goal. If all is linear, nothing else will."""
    gap = script.gap
    linear = all(shapes.is_linear(poly) for poly in (gap, *script.related))
    if linear and gap.atoms and not script.context.is_integer(gap):
        raise Stuck
    script.tried |= {"numbers"}
    inequalities.solve(script)


def _apart(script: Script) -> None:
    sides, gap = script.comparison.args, script.gap
    if script.terms("det") and script.attempt(statements.by_statement, share=0.7):
        return
    compound = len(gap.terms) == 1 and [k for _, k in next(iter(gap.terms))] != [1]
    if compound and script.attempt(_by_factors, share=0.5):
        return
    points = sampling.samples(script, gap) if _is_on_numbers(script) and not rounds.universals(script) else ()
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
