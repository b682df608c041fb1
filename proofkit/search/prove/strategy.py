"""Which tactic meets which goal, and in what order."""

from __future__ import annotations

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
from proofkit.search.prove.script import Script, Split, Stuck
from proofkit.trusted.algebra.polynomial import Poly
from proofkit.trusted.algebra.terms import OPPOSITE, bare_names, canonical, is_weak, minus, negation

_MAX_ROUNDS = 40


def solve(script: Script) -> None:
    """Close the goal, or raise Stuck."""
    try:
        if script.attempt(_solve, splits=True):
            return
    except Split as split:
        question = canonical(split.question)
        if free_names(question) <= script.context.domains.keys() and script.first_time(("split", question)):
            script.tried = frozenset(
                t for t in script.tried if not (isinstance(t, tuple) and t[0] == "instance")
            )
            script.close("cases", on=question)
            return
    alternatives = [fact for fact in script.context.facts if isinstance(fact, Call) and fact.op == "or"]
    for fact in alternatives if script.thorough else ():
        if not any(part in script.context.facts for part in fact.args):
            script.close("split", fact=fact)
            return
    raise Stuck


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
    """Deny the parts one by one, and show the last from that."""
    for position, part in enumerate(parts[:-1]):
        denied = isinstance(part, Call) and part.op == "not"
        for link in tree.conjuncts(part.args[0] if denied and isinstance(part, Call) else part):
            if (
                isinstance(link, Call)
                and link.op in OPPOSITE
                and not any(script.evident(r) for r in (link, negation(link)))
            ):
                raise Split(link)
        if script.attempt(lambda s, k=position: s.close("pick", part=k), script.small_share, thorough=False):  # type: ignore[misc]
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
        and shapes.terms_of([script.gap.expr], "det", "inv", "hadamard", "index")
        and script.attempt(matrices.by_entries, 0.4)
    ):
        return
    kinked = shapes.terms_of([script.gap.expr], "step") or (
        premises.universals(script)
        and shapes.terms_of([script.gap.expr], "Abs")
        and not shapes.terms_of([script.gap.expr], "index", "apply")
    )
    if kinked and (question := arithmetic.open_question(script)) is not None:
        raise Split(question)
    for extend in _extensions(script):
        if script.deriving(extend) and (
            _closes(script) or (op != "==" and script.attempt(combination.linear))
        ):
            return
    if op == "==":
        _equal(script, sides)
        return
    structured = script.thorough and bool(
        shapes.terms_of(
            [script.gap.expr], "Expect", "Sum", "Product", "Normal", "Normal2", "index", "gamma", "opnorm"
        )
        or premises.universals(script)
    )
    if structured:
        if script.attempt(lambda s: _without_splitting(s), 0.25):
            return
        if script.attempt(averages.by_pointwise_bound, 0.5) or script.attempt(sums.by_induction, 0.7):
            return
        if matrices.add_stretched_vector(script):
            script.tried -= {"norms", "spectrum"}
            matrices.add_norm_facts(script)
    if (
        script.thorough
        and premises.instantiate(script, guessing=True)
        and (_closes(script) or script.attempt(combination.linear))
    ):
        return
    arrays = script.thorough and shapes.terms_of([script.gap.expr], "dot", "trace", "det")
    if not script.attempt(arithmetic.inequality, 0.8 if arrays else 1, splits=True):
        if not (arrays and script.attempt(matrices.by_entries)):
            sums.by_induction(script) if script.thorough else _fail()


def _fail() -> None:
    raise Stuck


def _without_splitting(script: Script) -> None:
    if not sampling.plausible(script):
        raise Stuck
    combination.nonlinear(script)


def _extensions(script: Script) -> list:
    """Ways to add facts about the terms that occur."""
    light = [lambda s: premises.instantiate(s, guessing=False), lemmas.add_ranges]
    if not script.thorough:
        return light
    return [
        *light,
        laws.add_facts,
        averages.add_moment_facts,
        lambda s: (
            bool(shapes.terms_of([s.gap.expr], "apply", "grad")) and premises.instantiate(s, guessing=True)
        ),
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
        and shapes.terms_of([script.gap.expr], "Sum", "Product", "index")
        and script.attempt(sums.by_induction, 0.7)
    ):
        return
    if (question := arithmetic.open_question(script)) is not None:
        raise Split(question)
    for op in (">=", "<="):
        script.have(call(op, minus(*sides), num(0)))
    script.close("evident")
