"""The two sides of a step, with the signs marked that one has and the other lacks."""

from __future__ import annotations

import re
from collections.abc import Collection
from difflib import SequenceMatcher
from itertools import count

from markupsafe import Markup

from proofkit.report.typeset import equation

_SIGN = re.compile(r"<(m[ino]|mtext)((?: [^>]*)?)>([^<]+)(?=</)")
_FEWEST_SHARED, _MOST_SIGNS = 3, 1500  # a shorter run that both sides have is mostly chance


def marked_sides(left: str, right: str) -> tuple[Markup, Markup] | None:
    """Both sides, typeset with their differences marked, or None if they share too little."""
    sides = equation(left), equation(right)
    first, second = ([found[3] for found in _SIGN.finditer(side)] for side in sides)
    if len(first) + len(second) > _MOST_SIGNS:
        return None
    runs = [
        run
        for run in SequenceMatcher(None, first, second, autojunk=False).get_matching_blocks()
        if run.size >= _FEWEST_SHARED or run.a == run.b == 0
    ]
    if 3 * sum(run.size for run in runs) < max(1, min(len(first), len(second))) or not runs:
        return None
    return (
        _marked(sides[0], {run.a + k for run in runs for k in range(run.size)}),
        _marked(sides[1], {run.b + k for run in runs for k in range(run.size)}),
    )


def _marked(side: Markup, shared: Collection[int]) -> Markup:
    position = count()

    def sign(found: re.Match[str]) -> str:
        return found[0] if next(position) in shared else f"<{found[1]} data-changed{found[2]}>{found[3]}"

    return Markup(_SIGN.sub(sign, str(side)))
