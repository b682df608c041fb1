"""Which tactic meets which goal, and in what order."""

from __future__ import annotations

from collections.abc import Callable

from proofkit.language.operators import OPPOSITE
from proofkit.language.outcomes import negation
from proofkit.language.tree import Bind, Call, Expr, call, children, conjuncts, num, op_of
from proofkit.search.prove import inequalities, sampling, shapes
from proofkit.search.prove.algebra import combination, equations, kinks
from proofkit.search.prove.calculus import ranges
from proofkit.search.prove.matrices import entries, identities, norms, spectra, stretches, substitution
from proofkit.search.prove.premises import function_classes, instances
from proofkit.search.prove.probability import averages, gaussians, laws, moments, tails
from proofkit.search.prove.script import Script, Split, Stuck, Tactic
from proofkit.search.prove.sums import finite, induction, telescoping
from proofkit.trusted.algebra.polynomial import Poly
from proofkit.trusted.algebra.terms import canonical, is_weak

Extension = Callable[[Script], bool]  # adds facts, and says whether it did
_MAX_SIMPLIFICATIONS = 200


def solve(script: Script) -> None:
    """Close the goal, or raise Stuck."""
    if _with_cases(script, _by_form):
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
    relation, context = script.goal.relation, script.context
    if context.contradictory or (relation in context.facts and not is_weak(relation)):
        script.close("evident")
    elif op_of(relation) == "surely":
        script.close("outcome")
    elif isinstance(relation, Bind):
        _for_all(script, relation)
    elif not isinstance(relation, Call) or relation.op == "independent":
        raise Stuck
    elif relation.op in ("and", "not"):
        if negation(relation.args[0]) == relation:
            raise Stuck
        script.close("parts")
    elif relation.op == "or":
        _either(script, relation.args)
    elif op_of(relation.args[0]) == "FromAbove":
        script.close("limit")
    else:
        _comparison(script)


def _for_all(script: Script, statement: Bind) -> None:
    name = script.fresh("x").name
    # Side conditions of this form are common, and hardly ever need induction.
    inductive = op_of(statement.args[0]) == "int" and script.depth == 0
    if not inductive:
        script.close("fix", name=name)
    elif not script.attempt(lambda trial: trial.close("fix", name=name), share=0.5):
        induction.induct(script)


def _either(script: Script, parts: tuple[Expr, ...]) -> None:
    """Decide the parts one by one, and show the last from the failure of the others."""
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
    # A pair's closed forms turn some of its terms into averages over one variable, which no longer compare.
    pair = shapes.terms_of([script.goal.relation], "Normal2") and script.comparison.op in ("<=", ">=")
    if pair and script.thorough and script.attempt(averages.by_pointwise_bound, share=0.1):
        return
    if _closes(script):
        return
    if not isinstance(script.normal(script.difference), Poly):
        identities.equation(script)
        return
    op = script.comparison.op
    if op != "==" and script.attempt(combination.linear):
        return
    if op == "!=":
        _apart(script)
        return
    if (
        op == "=="
        and script.terms("det", "inv", "hadamard", "index")
        and script.attempt(entries.by_entries, share=0.4)
    ):
        return
    # Facts about the spectrum of an inverse are of no help, and would crowd out those about its image.
    inverse_norm = script.thorough and op != "==" and shapes.terms_of(script.terms("opnorm"), "inv")
    if inverse_norm and script.attempt(stretches.by_stretched_vector, share=0.6):
        return
    # Where to use a premise may depend on the side of a kink.
    guided = instances.universals(script) and script.terms("Abs") and not script.terms("index", "apply")
    if guided or script.terms("step"):
        kinks.split_at_kink(script)
    if any(
        _closes_after(script, extend) for extend in (_EXTENSIONS if script.thorough else _LIGHT_EXTENSIONS)
    ):
        return
    if op == "==":
        _equal(script)
    elif script.thorough:
        _inequality(script)
    else:
        inequalities.solve(script)


def _closes(script: Script) -> bool:
    """Simplify as far as closed forms and equations go, and close the goal if that was enough."""
    for _ in range(_MAX_SIMPLIFICATIONS):
        if not script.context.contradictory and equations.eliminate(script):
            continue
        if script.context.contradictory or script.evident(script.goal.relation):
            script.close("evident")
            return True
        if not _evaluate(script):
            break
    return False


def _evaluate(script: Script) -> bool:
    """Replace one sum or Gaussian expectation by its closed form."""
    if not isinstance(script.normal(script.difference), Poly):
        return False
    if script.thorough and finite.closed_form(script):
        return True
    return any(
        script.first_time(("evaluate", term))
        and script.attempt(gaussians.evaluate, term, share=0.6, splits=True)
        for term in shapes.binders_of([script.gap.expr], "Normal", "Normal2")
    )


def _closes_after(script: Script, extend: Extension) -> bool:
    if not script.deriving(extend):
        return False
    return _closes(script) or (script.comparison.op != "==" and script.attempt(combination.linear))


def _guess_for_functions(script: Script) -> bool:
    """The points at which premises are used must be there before a function's class is used between them."""
    return bool(script.terms("apply", "grad")) and instances.add_guessed(script)


def _add_signs_of_sums(script: Script) -> bool:
    """Sums under roots and fractions bring side conditions that just ask for their sign."""
    return script.comparison.args[1] == num(0) and finite.add_inequalities(script)


_LIGHT_EXTENSIONS: tuple[Extension, ...] = (_add_signs_of_sums, instances.add_matching, ranges.add_facts)
_EXTENSIONS: tuple[Extension, ...] = (
    ranges.add_signs,
    function_classes.add_stationary_points,
    instances.add_matching,
    ranges.add_facts,
    substitution.add_facts,
    tails.add_chebyshev,
    laws.add_facts,
    moments.add_facts,
    tails.add_second_moment_bounds,
    laws.add_facts,
    _guess_for_functions,
    function_classes.add_facts,
    entries.add_facts,
    spectra.add_facts,
    norms.add_facts,
    finite.add_binomial_theorem,
    finite.add_logarithms_of_products,
    telescoping.add_facts,
    finite.add_inequalities,
    instances.add_matching,
)


def _inequality(script: Script) -> None:
    if script.terms(*averages.KINDS, "Product", "index", "gamma", "opnorm") or instances.universals(script):
        opening: list[tuple[Tactic, float]] = [
            (_by_products, 2 * script.small_share),
            (averages.by_pointwise_bound, 0.85),
            (tails.by_chord, 0.85),
            (induction.by_induction, 0.85),
        ]
        if any(script.attempt(tactic, share=share) for tactic, share in opening):
            return
    if _closes_after(script, instances.add_guessed):
        return
    fallbacks: list[Tactic] = [induction.by_induction]
    if script.terms("opnorm", "dot", "trace", "det"):
        fallbacks = [stretches.by_stretched_vector, entries.by_entries]
    if _with_cases(script, inequalities.solve, share=1 / len(fallbacks)):
        return
    if not any(script.attempt(tactic) for tactic in fallbacks):
        raise Stuck


def _by_products(script: Script) -> None:
    if not sampling.plausible(script):
        raise Stuck
    combination.nonlinear(script)


def _apart(script: Script) -> None:
    sides = script.comparison.args
    if any(script.attempt(Script.close_by, Call(op, sides), share=0.4) for op in (">", "<")):
        return
    if not script.attempt(combination.nonlinear, share=0.4):
        raise Split(Call(">", sides))


def _equal(script: Script) -> None:
    inductive = script.thorough and script.terms("Sum", "Product", "index")
    if inductive and script.attempt(induction.by_induction, share=0.7):
        return
    kinks.split_at_kink(script)
    script.have(call(">=", script.difference, num(0)))
    script.close_by(call("<=", script.difference, num(0)))
