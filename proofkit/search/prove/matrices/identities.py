"""Equations between vectors or matrices that the normal form does not settle."""

from __future__ import annotations

import itertools
from functools import partial

from proofkit.language.tree import ONE, ZERO, Call, call, children, minus, op_of, walk
from proofkit.search.prove import shapes
from proofkit.search.prove.algebra import equations
from proofkit.search.prove.facts import rounds
from proofkit.search.prove.matrices import entries, operands, substitution, words
from proofkit.search.prove.script import Script, Stuck, Tactic
from proofkit.trusted.algebra.arrays import as_array, value_expr
from proofkit.trusted.algebra.signs import NONZERO
from proofkit.trusted.algebra.words import Word, word_expr

_MAX_CANCELLATIONS = 4
_MAX_REWRITES = 8


def equation(script: Script) -> None:
    ways = (
        *((_by_combination, 0.5), (_by_rewriting, 0.5), (_by_cancellation, 0.5)),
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
            _without(script, fact, word, _by_combination)
            return
    raise Stuck


def _without(script: Script, fact: Call, word: Word, then: Tactic) -> None:
    """Go on with the goal less that multiple of the equation which has the same weight on this word."""
    ours, theirs = (
        as_array(script.context, script.normal(one)) for one in (script.difference, minus(*fact.args))
    )
    sides = dict(zip("ABCD", (*fact.args, *script.comparison.args), strict=True))
    ratio = call("div", theirs.terms[word].expr, ours.terms[word].expr)
    script.have(shapes.formula("C == D + (A - B)/c", c=ratio, **sides), then)
    script.theorem("rearranged", c=ratio, m=ours.rows, n=ours.columns, **sides)
    script.close("evident")


def _by_rewriting(script: Script) -> None:
    """Use an equation whose one side is a product, as `U.T @ U == eye(n)`, inside the longer products."""
    context, count = script.context, script.times("rewritten")
    ours = as_array(context, script.normal(script.difference))
    for fact in equations.between_arrays(context) if count < _MAX_REWRITES else ():
        product, value = sorted(fact.args, key=lambda side: len(words.spelled(side)), reverse=True)
        theirs = as_array(context, context.normal(product))
        for part, word in itertools.product(theirs.terms if len(theirs.terms) == 1 else (), ours.terms):
            for start in (k for k in range(len(word)) if len(part) > 1 and word[k : k + len(part)] == part):
                before, after = (
                    [word_expr(side, ours.rows)] if side else []
                    for side in (word[:start], word[start + len(part) :])
                )
                sides = [words.joined([*before, middle, *after]) for middle in (product, value)]
                script.tried |= {("rewritten", count)}
                script.have(call("==", *sides), partial(substitution.by_replacing, term=product, value=value))
                _without(script, call("==", *sides), word, equation)
                return
    _by_other_inverse(script)


def _by_other_inverse(script: Script) -> None:
    """A left inverse of a square matrix is a right inverse too."""
    for product, one in (fact.args for fact in equations.between_arrays(script.context)):
        if op_of(one) == "eye" and op_of(product) == "matmul" and script.first_time(("inverse", product)):
            script.theorem(
                "inverse_by_product", **dict(zip("ABn", (*children(product), *children(one)), strict=True))
            )
            _by_rewriting(script)
            return
    raise Stuck


def by_product(script: Script) -> None:
    """A matrix is the inverse of another if their product is the identity, which shows that there is one."""
    inverse, other = sorted(script.comparison.args, key=lambda side: op_of(side) != "inv")
    if script.comparison.op != "==" or op_of(inverse) != "inv" or op_of(other) == "inv":
        raise Stuck
    at = {"n": operands.shape(script, other)["n"], "A": children(inverse)[0], "B": other}
    script.use("theorem", essential=True, name="inverse_by_product", at=at)
    script.close("evident")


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
