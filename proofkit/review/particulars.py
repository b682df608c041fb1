"""A definition has ε_m for any round m, and the step is about one round, m_i or m^*.

The paper does not say that the one stands for the other, so no step is certified in this way. It only shows
which value the author means, and so whether the step is a slip.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from proofkit.reader.matching import instance
from proofkit.reader.ranges import INDEX_LETTERS
from proofkit.reader.terms import SEALED, Term, base_letter, loose, visible
from proofkit.review.moves import unfoldings
from proofkit.review.routes import Route
from proofkit.review.setting import StepSetting


def particular_routes(setting: StepSetting) -> Iterator[Route]:
    """Each unfolds one symbol, with the step's own index for the letter that the definition leaves free."""
    step = setting.relation
    for move in unfoldings(setting, step):
        values = _particular_indices(move.new, step)
        if values and (value := instance(move.new, values)):
            relation = move.relation.with_args((move.old, value))
            yield Route((), step).after(replace(move, relation=relation, new=value))


def _particular_indices(value: Term, step: Term) -> dict[Term, Term]:
    """Empty unless the step has just one index for each such letter."""
    pairs = {
        (letter, index)
        for general in _members(value)
        for member in _members(step)
        if member.head == general.head
        for letter, index in zip(general.args, member.args, strict=True)
        if letter.is_plain and letter.name in INDEX_LETTERS and letter not in visible(step)
        if index.op == "symbol" and base_letter(index.name) == letter.name and not loose(index)
    }
    return dict(pairs) if len(dict(pairs)) == len(pairs) else {}


def _members(term: Term) -> Iterator[Term]:
    return (part for part in visible(term) if part.op == "symbol" and part.args and part.form != SEALED)
