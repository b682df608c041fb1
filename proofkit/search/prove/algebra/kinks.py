"""Absolute values, steps and other terms whose formula depends on a sign."""

from __future__ import annotations

from functools import partial

from proofkit.language.domains import Interval
from proofkit.language.tree import INFINITY, Bind, Expr, Var, call, children, free_names, joined, minus, num
from proofkit.search.prove import shapes
from proofkit.search.prove.algebra import combination
from proofkit.search.prove.calculus import exponentials
from proofkit.search.prove.script import Script, Split, Stuck
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.polynomial import Poly
from proofkit.trusted.algebra.signs import NEGATIVE, NONNEGATIVE, POSITIVE

_MAX_MAGNITUDES = 12


def open_question(script: Script) -> Expr | None:
    """A comparison that would remove a kink from the goal, or from a fact that bears on it."""
    live = script.nearby_terms("Abs", "step", "pow", "binomial")
    if not any(term.op != "pow" or free_names(term.args[1]) for term in live):
        return None
    context, related = script.context, set(script.related)
    gaps = [
        minus(*children(fact))
        for fact, poly in context.facts.items()
        if poly is not None and related & {poly, -poly}
    ]
    for gap in (*pressing(script), script.difference, *gaps):
        for question in context.questions(gap):
            if script.in_scope(question) and ("split", question) not in script.tried:
                return question
    return None


def pressing(script: Script) -> list[Expr]:
    """The magnitudes that the goal needs to be small. The others are at least what is in them."""
    lines = ((term, shapes.linear_in_term(script.gap, term)) for term in script.terms("Abs"))
    return [term for term, line in lines if line and script.context.signs(line[0]) <= NEGATIVE]


def split_at_kink(script: Script) -> None:
    if (question := open_question(script)) is not None:
        raise Split(question)


def by_magnitude_bounds(script: Script) -> None:
    """|u| is at least u and -u. With these, many goals need no case split."""
    for term in script.nearby_terms("Abs")[:_MAX_MAGNITUDES]:
        inner = term.args[0]
        for side in (inner, call("neg", inner)):
            script.have(call(">=", term, side), partial(_by_sign, of=inner))
    exponentials.add_sides_of_one(script)
    combination.nonlinear(script)


def _by_sign(script: Script, of: Expr) -> None:
    script.close("cases", on=call(">=", of, num(0)))


def by_magnitudes_as_variables(script: Script) -> None:
    """If some variables only matter through their magnitudes, prove the goal for non-negative ones."""
    context, gap, related = script.context, script.gap, script.related
    stand_ins: dict[Expr, Var] = {}
    for kink in script.nearby_terms("Abs"):
        variable = kink.args[0]
        if isinstance(variable, Var) and all(_is_even(context, poly, variable) for poly in (gap, *related)):
            stand_ins[variable] = script.fresh("w", *stand_ins.values())
    if not stand_ins or not script.first_time("magnitudes"):
        raise Stuck
    premises = [
        call("not", call(">" if context.signs(fact) == POSITIVE else ">=", fact.expr, num(0)))
        for fact in related
        if stand_ins.keys() & shapes.unknowns(fact) and context.signs(fact) <= NONNEGATIVE
    ]
    goal = call(">" if script.strict else ">=", gap.expr, num(0))
    lemma = shapes.replaced(joined("or", [*premises, goal]), stand_ins)
    for stand_in in reversed(stand_ins.values()):
        lemma = Bind("All", (stand_in.name,), lemma, (Interval("[)", (num(0), INFINITY)),))
    script.tried |= {("split", call(">=", variable, num(0))) for variable in stand_ins}
    script.have(lemma)
    sizes: list[Expr] = [call("Abs", variable) for variable in stand_ins]
    if not script.attempt(_at, lemma, sizes):
        _on_each_side(script, lemma, list(stand_ins), [])


def _at(script: Script, lemma: Expr, values: list[Expr]) -> None:
    script.instance(lemma, *values)
    script.close("evident")


def _on_each_side(script: Script, lemma: Expr, variables: list[Expr], values: list[Expr]) -> None:
    """Inside a function such as the sine, the normal form does not take |x| for x."""
    if not variables:
        _at(script, lemma, values)
        return
    first, *rest = variables
    cases = script.apply("cases", on=call(">=", first, num(0)))
    for goal, size in zip(cases, (first, call("neg", first)), strict=True):
        script.settle(goal, partial(_on_each_side, lemma=lemma, variables=rest, values=[*values, size]))


def _is_even(context: Context, poly: Poly, variable: Var) -> bool:
    return context.scalar_if_defined(shapes.replaced(poly.expr, {variable: call("neg", variable)})) == poly
