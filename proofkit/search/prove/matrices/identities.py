"""Equations between vectors or matrices that the normal form does not settle."""

from __future__ import annotations

from proofkit.search.prove.matrices import entries
from proofkit.search.prove.script import Script, Stuck
from proofkit.trusted.algebra.arrays import as_array, value_expr

_MAX_CANCELLATIONS = 4


def equation(script: Script) -> None:
    if not (script.attempt(_by_cancellation, share=0.5) or script.attempt(entries.by_entries, share=0.7)):
        raise Stuck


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
