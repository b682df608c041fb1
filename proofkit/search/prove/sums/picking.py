"""Sums of which an equation on the index leaves one term, as `Sum(Indicator(k == i)*a[k], ...)`."""

from __future__ import annotations

from collections.abc import Iterator

from proofkit.language.tree import (
    INFINITY,
    ZERO,
    Bind,
    Call,
    Expr,
    Num,
    Var,
    call,
    children,
    conjuncts,
    free_names,
    op_of,
    opened,
)
from proofkit.search.prove import shapes, simplifying
from proofkit.search.prove.facts import forms
from proofkit.search.prove.matrices import operands
from proofkit.search.prove.script import Function, Script, Stuck, for_each
from proofkit.search.prove.sums import finite


def by_single_terms(script: Script) -> None:
    relation, values = script.goal.relation, dict[Expr, Expr]()
    for term in (one for one in shapes.binders_of([relation], "Sum") if INFINITY not in one.args):
        k = script.fresh("k", term)
        point = next(filter(script.in_scope, _picked(opened(term, k), k)), None)
        if point is not None and not script.context.is_random(term) and ("picked", term) not in script.tried:
            values[term] = _add_value(script, term, k, point)
            script.tried |= {("picked", term)}
    if not values:
        raise Stuck
    script.have(shapes.replaced(relation, values), essential=True)
    simplifying.from_facts_alone(script)


def _picked(body: Expr, k: Var) -> Iterator[Expr]:
    """What the index must equal for the term not to be 0."""
    for factor in forms.factors(body):
        match factor:
            case Call("pow", (base, Num(power))) if power > 0:
                yield from _picked(base, k)
            case Call("Indicator", (event,)) | Call("If", (event, _, Num(0))):
                equations = (children(link) for link in conjuncts(event) if op_of(link) == "==")
                others = (sides[sides[0] == k] for sides in equations if k in sides)
                yield from (other for other in others if k.name not in free_names(other))
                yield from _picked(children(factor)[1], k) if factor.op == "If" else ()


def _add_value(script: Script, term: Bind, k: Var, point: Expr) -> Expr:
    """It asks for cases if the point may lie outside the range."""
    (first, last), parts = term.args, finite.parts(script, term)

    def elsewhere(inner: Script) -> None:
        inner.use("cases", Script.finish_lightly, on=call("==", k, point))
        inner.finish()

    if not (script.decide(call(">=", point, first)) and script.decide(call("<=", point, last))):
        at = {**parts, "g": Function((k.name,), ZERO)}
        script.use("theorem", for_each(k, elsewhere), name="sum_congruent", at=at)
        return ZERO
    if operands.is_array(script, value := opened(term, point)):
        at = {**parts, **operands.shape(script, value), "i": point}
        script.use("theorem", for_each(k, elsewhere), name="single_array", at=at)
    else:
        script.use("theorem", for_each(k, elsewhere), name="single_term", at={**parts, "i": point})
    return value
