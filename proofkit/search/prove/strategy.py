"""Which tactic meets which goal, and in what order."""

from __future__ import annotations

from collections.abc import Callable

from proofkit.language import tree
from proofkit.language.tree import Bind, Call, Expr, call, free_names, num
from proofkit.search.prove import (
    arithmetic,
    averages,
    combination,
    equations,
    function_classes,
    gaussians,
    laws,
    lemmas,
    matrices,
    premises,
    sampling,
    shapes,
    sums,
)
from proofkit.search.prove.script import Script, Split, Stuck, Tactic
from proofkit.trusted.algebra.polynomial import Poly
from proofkit.trusted.algebra.terms import OPPOSITE, bare_names, canonical, is_weak, minus, negation

_MAX_ROUNDS = 40


def solve(script: Script) -> None:
    """Close the goal, or raise Stuck."""
    if _with_cases(script, _solve):
        return
    alternatives = [fact for fact in script.context.facts if isinstance(fact, Call) and fact.op == "or"]
    for fact in alternatives if script.thorough else ():
        if not any(part in script.context.facts for part in fact.args):
            script.close("split", fact=fact)
            return
    raise Stuck


def _with_cases(script: Script, tactic: Tactic, share: float = 1.0) -> bool:
    """Try a tactic. If it asks a question, start again in each of the two cases."""
    try:
        return script.attempt(tactic, share, splits=True)
    except Split as split:
        question = canonical(split.question)
    if not (free_names(question) <= script.context.domains.keys() and script.first_time(("split", question))):
        return False
    script.tried = frozenset(
        tag for tag in script.tried if not (isinstance(tag, tuple) and tag[0] == "instance")
    )
    return script.attempt(lambda s: s.close("cases", on=question), share)


def _solve(script: Script) -> None:
    relation, context = script.goal.relation, script.context
    if bare_names(relation, context.random):
        script.close("outcome")
    elif context.contradictory or (relation in context.facts and not is_weak(relation)):
        script.close("evident")
    elif isinstance(relation, Bind):
        by_induction = (
            isinstance(relation.args[0], Call)
            and relation.args[0].op == "int"
            and script.thorough
            and "induction" not in script.tried
            and script.depth == 0
        )
        name = script.fresh("x").name
        if not script.attempt(lambda s: s.close("fix", name=name), 0.5 if by_induction else 1):
            if not by_induction:
                raise Stuck
            sums.induct(script)
    elif not isinstance(relation, Call) or relation.op == "independent":
        raise Stuck
    elif relation.op in ("and", "not"):
        if negation(relation.args[0]) == relation:
            raise Stuck
        script.close("parts")
    elif relation.op == "or":
        _either(script, relation.args)
    elif getattr(relation.args[0], "op", "") == "FromAbove":
        script.close("limit")
    else:
        _comparison(script)


def _either(script: Script, parts: tuple[Expr, ...]) -> None:
    """Decide the parts one by one, and show the last from the failure of the others."""
    for position, part in enumerate(parts[:-1]):
        denied = isinstance(part, Call) and part.op == "not"
        links = tree.conjuncts(tree.children(part)[0] if denied else part)
        comparisons = [link for link in links if isinstance(link, Call) and link.op in OPPOSITE]
        for link in comparisons:
            if not (script.evident(link) or script.evident(negation(link))):
                raise Split(link)
        fails = len(comparisons) == len(links) and all(map(script.evident, links)) == denied
        if not fails and script.attempt(lambda s, k=position: s.close("pick", part=k), 0.5):  # type: ignore[misc]
            return
    script.close("pick", part=len(parts) - 1)


def _closes(script: Script) -> bool:
    """Simplify as far as closed forms and equations go, and close the goal if that was enough."""
    for _ in range(_MAX_ROUNDS):
        if not script.context.contradictory and equations.eliminate(script):
            continue
        if script.context.contradictory or script.evident(script.goal.relation):
            script.close("evident")
            return True
        if not _evaluate(script):
            break
    return False


def _evaluate(script: Script) -> bool:
    gap = script.normal(script.difference)
    if not isinstance(gap, Poly):
        return False
    if script.thorough and sums.closed_form(script):
        return True
    for term in shapes.terms_of([gap.expr], "Normal", "Normal2"):
        if isinstance(term, Bind) and script.first_time(("evaluate", term)):
            if script.attempt(lambda s, t=term: gaussians.evaluate(s, t), 0.6, splits=True):  # type: ignore[misc]
                return True
    return False


def _comparison(script: Script) -> None:
    if _closes(script):
        return
    if not isinstance(script.normal(script.difference), Poly):
        matrices.equation(script)
        return
    op, sides = script.comparison.op, script.comparison.args
    if op != "==" and script.attempt(combination.linear):
        return
    if op == "!=":
        _apart(script, sides)
        return
    if (
        op == "=="
        and _mentions(script, "det", "inv", "hadamard", "index")
        and script.attempt(matrices.by_entries, 0.4)
    ):
        return
    # Where to use a premise may depend on the side of a kink.
    guided = (
        premises.universals(script) and _mentions(script, "Abs") and not _mentions(script, "index", "apply")
    )
    if (guided or _mentions(script, "step")) and (question := arithmetic.open_question(script)) is not None:
        raise Split(question)
    if any(_closes_after(script, extend) for extend in _extensions(script)):
        return
    if op == "==":
        _equal(script, sides)
    elif script.thorough:
        _inequality(script)
    else:
        arithmetic.inequality(script)


def _mentions(script: Script, *ops: str) -> bool:
    return bool(shapes.terms_of([script.gap.expr], *ops))


def _closes_after(script: Script, extend: Callable[[Script], bool]) -> bool:
    if not script.deriving(extend):
        return False
    return _closes(script) or (script.comparison.op != "==" and script.attempt(combination.linear))


def _inequality(script: Script) -> None:
    if _mentions(script, *averages.KINDS, "Product", "index", "gamma", "opnorm") or premises.universals(
        script
    ):
        if script.attempt(_by_products, script.small_share * 2):
            return
        if script.attempt(averages.by_pointwise_bound, 0.85) or script.attempt(sums.by_induction, 0.85):
            return
    if _closes_after(script, lambda s: premises.instantiate(s, guessing=True)):
        return
    fallbacks = [sums.by_induction]
    if _mentions(script, "opnorm", "dot", "trace", "det"):
        fallbacks = [matrices.by_stretched_vector, matrices.by_entries]
    if not (
        _with_cases(script, arithmetic.inequality, 1 / len(fallbacks)) or any(map(script.attempt, fallbacks))
    ):
        raise Stuck


def _by_products(script: Script) -> None:
    if not sampling.plausible(script):
        raise Stuck
    combination.nonlinear(script)


def _extensions(script: Script) -> list[Callable[[Script], bool]]:
    """Ways to add facts about the terms that occur."""
    light: list[Callable[[Script], bool]] = [
        lambda s: premises.instantiate(s, guessing=False),
        lemmas.add_ranges,
    ]
    if not script.thorough:
        return light
    return [
        *light,
        laws.add_facts,
        averages.add_moment_facts,
        lambda s: _mentions(s, "apply", "grad") and premises.instantiate(s, guessing=True),
        function_classes.add_facts,
        matrices.add_entry_facts,
        matrices.add_spectral_facts,
        matrices.add_norm_facts,
        sums.binomial_theorem,
        lambda s: sums.sum_premises(s) | sums.align(s),
        averages.add_sum_facts,
        light[0],
    ]


def _apart(script: Script, sides: tuple[Expr, ...]) -> None:
    for op in (">", "<"):
        if script.attempt(lambda s, op=op: (s.have(Call(op, sides)), s.close("evident")), 0.4):  # type: ignore[misc]
            return
    if not script.attempt(combination.nonlinear, 0.4):
        raise Split(call(">", *sides))


def _equal(script: Script, sides: tuple[Expr, ...]) -> None:
    if (
        script.thorough
        and _mentions(script, "Sum", "Product", "index")
        and script.attempt(sums.by_induction, 0.7)
    ):
        return
    if (question := arithmetic.open_question(script)) is not None:
        raise Split(question)
    for op in (">=", "<="):
        script.have(call(op, minus(*sides), num(0)))
    script.close("evident")
