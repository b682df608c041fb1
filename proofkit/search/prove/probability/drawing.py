"""Means over a law, read as those of a variable drawn from it, so that all lemmas on means serve them."""

from __future__ import annotations

from proofkit.language.sorts import NUMBER
from proofkit.language.tree import ONE, ZERO, Bind, Expr, call, children, op_of, opened, walk
from proofkit.search.prove import shapes, simplifying
from proofkit.search.prove.facts import rounds
from proofkit.search.prove.script import Function, Script, Stuck

_MAX_MEANS = 8


def by_drawing(script: Script) -> None:
    relation = script.goal.relation
    own = shapes.binders_of([relation], "Mean")
    own = [mean for mean in own if mean.args == own[0].args]
    if (
        not 0 < len(own) <= _MAX_MEANS
        or script.context.is_random(relation)
        or script.times("pointwise")
        or not script.first_time(("drawn", own[0].args))
    ):
        raise Stuck
    # A general premise on such means would no longer fit them.
    if any(op_of(node) == "Mean" for fact in rounds.universals(script) for node in walk(fact)):
        raise Stuck
    means = [
        mean for mean in shapes.binders_of([relation, *script.stated()], "Mean") if mean.args == own[0].args
    ]
    point = _draw(script, own[0])
    drawn: dict[Expr, Expr] = {mean: call("Expect", opened(mean, point)) for mean in means[:_MAX_MEANS]}
    # An equation between vectors would be used to undo the drawing, so it comes last.
    numbers = [mean for mean in means[:_MAX_MEANS] if script.context.typed(mean).sort == NUMBER]
    for mean in numbers:
        _equate(script, "mean_by_law", mean, point)
        script.attempt_easily(Script.replace, mean, drawn[mean])
    script.have(shapes.replaced(relation, drawn), Script.finish_as_claim)
    for mean in (mean for mean in own if mean not in numbers):
        _equate(script, "mean_by_law", mean, point)
    simplifying.from_facts_alone(script)


def define(script: Script, mean: Bind) -> None:
    """Show that a mean over a law exists."""
    if not script.first_time(("drawn", mean.args)):
        raise Stuck
    point = _draw(script, mean)
    stated = (fact for fact in script.context.facts if fact not in script.generations)
    for other in shapes.binders_of(stated, "Mean")[:_MAX_MEANS]:
        if other.args == mean.args and script.context.is_defined(other):
            _equate(script, "mean_by_law", other, point)
    _equate(script, "law_by_mean", mean, point)
    script.tried -= {("drawn", mean.args)}


def _draw(script: Script, mean: Bind) -> Expr:
    (law, support), copies = children(mean.args[0]), script.fresh("X")
    script.theorem("copies_exist", H=support, Q=law, n=ONE, G=ZERO, X=copies.name)
    return call("index", copies, ONE)


def _equate(script: Script, theorem: str, mean: Bind, point: Expr) -> None:
    (law, support), x = children(mean.args[0]), script.fresh("h", mean)
    script.theorem(theorem, H=support, Q=law, X=point, f=Function((x.name,), opened(mean, x)))
