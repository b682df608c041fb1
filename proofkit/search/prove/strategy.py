"""Which tactic meets which goal, and in what order."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from proofkit.language.operators import OPPOSITE
from proofkit.language.outcomes import negation
from proofkit.language.tree import Bind, Call, Expr, call, children, conjuncts, num, op_of
from proofkit.search.prove import descent, inequalities, sampling, shapes
from proofkit.search.prove.algebra import combination, equations, kinks, ranges, whole_numbers
from proofkit.search.prove.facts import rounds
from proofkit.search.prove.matrices import entries, identities, substitution
from proofkit.search.prove.probability import averages, chords, gaussians, moments
from proofkit.search.prove.script import Script, Split, Stuck, Tactic
from proofkit.search.prove.sums import finite, induction, telescoping
from proofkit.trusted.algebra.polynomial import Poly
from proofkit.trusted.algebra.terms import canonical, is_weak

Extension = Callable[[Script], bool]  # adds facts, and says whether it did
# These work out facts that no match could find.
_METHODS: tuple[Extension, ...] = (substitution.add_facts, moments.add_facts, telescoping.add_facts)
_MAX_SIMPLIFICATIONS = 200
_MAX_ROUNDS, _LIGHT_ROUNDS = 12, 3
_MAX_NESTED_CONDITIONS = 2
_MAX_POSTPONED = 4
_LARGE = 80  # nodes, of a goal whose shared parts are better named than multiplied out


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
        script.take_apart("outcome")
    elif isinstance(relation, Bind):
        _for_all(script, relation)
    elif not isinstance(relation, Call) or relation.op == "independent":
        raise Stuck
    elif relation.op in ("and", "not"):
        if negation(relation.args[0]) == relation:
            raise Stuck
        script.take_apart("parts")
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
        script.take_apart("fix", name=name)
    elif not script.attempt(lambda trial: trial.take_apart("fix", name=name), share=0.5):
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
    if (
        script.thorough
        and shapes.size(script.goal.relation) > _LARGE
        and script.attempt(descent.by_naming, share=0.3)
    ):
        return
    if _is_settled(script):
        return
    if not isinstance(script.normal(script.difference), Poly):
        _between_arrays(script)
        return
    op = script.comparison.op
    if (
        op == "=="
        and script.terms("det", "inv", "hadamard", "index")
        and script.attempt(entries.by_entries, share=0.4)
    ):
        return
    # Where to use a premise may depend on the side of a kink.
    guided = rounds.universals(script) and script.terms("Abs") and not script.terms("index", "apply")
    if guided or (script.terms("step") and op != "!="):
        kinks.split_at_kink(script)
    postponed: list[rounds.Instance] = []
    if _settled_by(script, ranges.add_signs) or _settled_by_facts(script, 0, postponed):
        return
    if _settled_by(script, whole_numbers.add_rounded_facts):
        return
    if script.thorough and (
        script.attempt(descent.by_descent, share=0.3)
        or any(_settled_by(script, method) for method in _METHODS)
        or _settled_by_facts(script, 1, postponed)
        or any(script.attempt(_backwards, instance, share=0.25) for instance in postponed[:_MAX_POSTPONED])
    ):
        return
    {"==": _equal, "!=": _apart}.get(op, _inequality)(script)


def _between_arrays(script: Script) -> None:
    if _settled_by_facts(script, 0):
        return
    if not (script.attempt(descent.by_descent, share=0.3) or _settled_by_facts(script, 1)):
        identities.equation(script)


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


def _is_settled(script: Script) -> bool:
    """By simplification, or as a sum of facts."""
    if _closes(script):
        return True
    numbers = script.comparison.op != "==" and isinstance(script.normal(script.difference), Poly)
    return numbers and script.attempt(combination.linear)


def _settled_by(script: Script, extend: Extension) -> bool:
    return script.deriving(extend) and _is_settled(script)


def _settled_by_facts(script: Script, tier: int, postponed: list[rounds.Instance] | None = None) -> bool:
    """Add instances of axioms, lemmas and premises, round by round, up to some cost."""
    if script.times("condition") > _MAX_NESTED_CONDITIONS:
        return False
    for _ in range(_MAX_ROUNDS if script.thorough else _LIGHT_ROUNDS):
        if not rounds.add_instances(script, tier, postponed):
            break
        if _is_settled(script):
            return True
    return False


def _backwards(script: Script, instance: rounds.Instance) -> None:
    """If an instance would settle the goal, its conditions are worth all the effort."""
    if instance.rule.exists or not script.branch(script.goal.assuming(instance.conclusion)).attempt_easily(
        _follows
    ):
        raise Stuck
    instance.use(script, essential=True)
    _follows(script)


def _follows(script: Script) -> None:
    if not _is_settled(script):
        combination.nonlinear(script)


def _with_more_facts(script: Script, finish: Tactic) -> None:
    count = len(script.context.facts)
    if any(_settled_by_facts(script, tier) for tier in (2, 3)):
        return
    if len(script.context.facts) == count:
        raise Stuck
    finish(script)


def _inequality(script: Script) -> None:
    if not script.thorough:
        inequalities.solve(script)
        return
    opaque = any(op_of(term) for term in shapes.unknowns(script.gap)) or rounds.universals(script)
    plan: list[tuple[Tactic, float]] = []
    if opaque:
        plan += [
            (_by_products, 2 * script.small_share),
            (averages.by_pointwise_bound, 0.7),
            (chords.by_chord, 0.7),
            (partial(_with_more_facts, finish=_by_products), 0.2),
        ]
    if script.terms(*averages.KINDS, "Product", "index", "gamma") or rounds.universals(script):
        plan.append((induction.by_induction, 0.8))
    if any(script.attempt(tactic, share=share) for tactic, share in plan):
        return
    if _with_cases(script, inequalities.solve, share=0.6 if opaque else 1):
        return
    if opaque and _with_cases(script, partial(_with_more_facts, finish=inequalities.solve), share=0.6):
        return
    if not (script.attempt(induction.by_induction) or script.attempt(entries.by_entries)):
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
