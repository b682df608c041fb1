"""Equations between vectors or matrices that the normal form does not settle."""

from __future__ import annotations

from proofkit.language.tree import ONE, ZERO, call, children, minus, op_of, walk
from proofkit.search.prove import shapes
from proofkit.search.prove.algebra import equations
from proofkit.search.prove.facts import rounds
from proofkit.search.prove.matrices import entries, operands
from proofkit.search.prove.script import Script, Stuck
from proofkit.trusted.algebra.arrays import as_array, value_expr
from proofkit.trusted.algebra.signs import NONZERO

_MAX_CANCELLATIONS = 4


def equation(script: Script) -> None:
    ways = (
        *((_by_combination, 0.5), (_by_cancellation, 0.5)),
        *((entries.by_entries, 0.7), (_by_each_entry, 0.7), (_by_length, 0.9)),
    )
    if not any(script.attempt(way, share=share) for way, share in ways):
        raise Stuck


def _by_combination(script: Script) -> None:
    """Take a multiple of an equation out of the goal, so that a word that they share is gone."""
    ours, context = as_array(script.context, script.normal(script.difference)), script.context
    if ours.is_zero:
        script.close("evident")
        return
    for fact in equations.between_arrays(context):
        theirs = as_array(context, context.normal(minus(*fact.args)))
        shared = (
            w
            for w in theirs.terms
            if w in ours.terms and context.signs(ours.terms[w] * theirs.terms[w]) <= NONZERO
        )
        if (word := max(shared, key=len, default=None)) is not None and script.first_time(("combined", fact)):
            sides = dict(zip("ABCD", (*fact.args, *script.comparison.args), strict=True))
            sizes = {"m": ours.rows, "n": ours.columns}
            ratio = call("div", theirs.terms[word].expr, ours.terms[word].expr)
            script.have(shapes.formula("C == D + (A - B)/c", c=ratio, **sides), _by_combination)
            script.theorem("rearranged", c=ratio, **sizes, **sides)
            script.close("evident")
            return
    raise Stuck


def _by_each_entry(script: Script) -> None:
    """Where premises speak of the entries of an array in the goal."""
    places = (node for fact in rounds.universals(script) for node in walk(fact) if op_of(node) == "index")
    owners, (left, right) = {children(place)[0] for place in places}, script.comparison.args
    if (
        not script.thorough
        or owners.isdisjoint(walk(script.goal.relation))
        or not script.first_time("entries")
    ):
        raise Stuck
    size = operands.shape(script, left)
    if size["n"] == ONE:
        script.use("theorem", essential=True, name="same_entries", at={"n": size["m"], "x": left, "y": right})
    else:
        script.use("theorem", essential=True, name="matrices_by_entries", at={**size, "A": left, "B": right})
    script.close("evident")


def _by_length(script: Script) -> None:
    left, right = sorted(script.comparison.args, key=lambda side: side == ZERO)
    size = operands.shape(script, left)
    if not script.thorough or size["n"] != ONE or not script.first_time("length"):
        raise Stuck
    if right == ZERO:
        script.theorem("zero_by_length", n=size["m"], x=left)
    else:
        script.theorem("same_by_length", n=size["m"], x=left, y=right)
    script.close("evident")


def _by_cancellation(script: Script) -> None:
    """Clear an inverse from the left."""
    left, right = script.comparison.args
    difference = as_array(script.context, script.normal(script.difference))
    if script.context.by_entries or script.times("cancel") >= _MAX_CANCELLATIONS:
        raise Stuck
    for word in difference.terms:
        if word and word[0].inverse_of and script.first_time(("cancel", word[0])):
            matrix = value_expr(script.context, word[0].inverse_of, left)
            script.theorem("cancellation", n=difference.rows, A=matrix, p=difference.columns, B=left, C=right)
            script.close("evident")
            return
    raise Stuck
