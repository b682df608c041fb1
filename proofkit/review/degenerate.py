"""Edits that make a step true by emptying it. No author meant such a line, so they show no slip."""

from __future__ import annotations

import re

from proofkit.reader.matching import offset
from proofkit.reader.terms import Term, loose, negated, walk
from proofkit.review.edits import NUMBER, SYMBOL, Edit


def is_degenerate(edit: Edit, step: Term) -> bool:
    if edit.kind == SYMBOL and _is_another_font(edit.old, edit.new):
        return True
    if edit.kind != NUMBER and _trivial_parts(edit.relation) > _trivial_parts(step):
        return True
    is_turned = edit.new == negated(edit.old) and step.name != "=="
    # A side that was a size is now never positive, and a sum of a few rank-one terms has the eigenvalue 0.
    if is_turned and any(
        side.name == "lmin" or (side is edit.old and side.name == "Abs") for side in step.args
    ):
        return True
    if edit.old.op == "eye" and edit.new.op == "matmul":
        return True
    means = [
        part for part in walk(step.args[edit.side]) if part.op == "mean" and edit.old in walk(*part.args)
    ]
    is_the_centre = (edit.old.args[0] if edit.old.op == "neg" else edit.old).op == "mean"
    return bool(means) and is_the_centre  # the centre of a variance is not printed


def _trivial_parts(term: Term) -> int:
    return sum(map(_is_trivial, walk(term)))


def _is_trivial(term: Term) -> bool:
    """As x - x and x/x are, and a sum with at most one term or with the same term throughout."""
    if term.op in ("sum", "product"):
        ends = [offset(end) for end in term.args[1:]]
        is_short = len(ends) == 2 and ends[0][0] == ends[1][0] and ends[0][1] >= ends[1][1]
        return is_short or term.name not in loose(term.args[0])
    if term.op == "add":
        return len(term.args) == 2 and negated(term.args[0]) == term.args[1]
    return term.op == "div" and term.args[0] == term.args[1]


def _is_another_font(old: Term, new: Term) -> bool:
    plain = {re.sub(r"\\(?:boldsymbol|mathrm)|[{}]", "", each.name) for each in (old, new)}
    return old.name != new.name and len(plain) == 1 and (old.form, old.args) == (new.form, new.args)
