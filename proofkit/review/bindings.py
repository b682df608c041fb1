"""What a step's means, integrals and other binders run over, to compare with the range of a fact."""

from __future__ import annotations

import re

from proofkit.reader.links import Link
from proofkit.reader.terms import SEALED, Term, value_of, walk
from proofkit.review.indices import binders_of


def drawn(step: Term) -> set[str]:
    """The letters that a mean or an integral over a set runs over. They stay symbols in its body."""
    means = (part.name.split() for part in walk(step) if part.op == "mean" and part.form != "integral")
    return integrated(step).union(*means)


def integrated(step: Term) -> set[str]:
    """What is said of such a letter elsewhere does not hold under the integral."""
    names = (part.name for part in walk(step) if part.op == "mean" and part.form == "integral")
    return {name for name in names if re.fullmatch("[r-z]", name)}


def is_drawn_from(value: Term, link: Link, step: Term) -> bool:
    """Whether each mean and integral over this letter names the set of the link."""

    def names_it(law: Term) -> bool:
        slots = re.findall(r"(?:_ \{|\\in|\\sim) #(\d+) \}", law.name) if law.form == SEALED else []
        return any(law.args[int(slot) - 1].name == link.right.tex for slot in slots)

    means = [part for part in walk(step) if part.op == "mean" and value.name in part.name.split()]
    return bool(means) and all(names_it(mean.args[1]) for mean in means)


def integrates_within(value: Term, link: Link, step: Term) -> bool:
    """Whether it is the variable of integrals whose ends lie in an interval between numbers."""
    interval = re.fullmatch(r"\[(\d+), ?(\d+)\]", link.right.tex)
    binders = binders_of(value, [step]) if value.op == "bound" else []
    if not (interval and binders) or any(binder.op != "integral" for binder in binders):
        return False
    ends = (value_of(end) for binder in binders for end in binder.args[1:])
    return all(end is not None and int(interval[1]) <= end <= int(interval[2]) for end in ends)


def integrates_below(value: Term, first: int, step: Term) -> bool:
    starts = (value_of(each.args[1]) for each in binders_of(value, [step]) if each.op == "integral")
    return any(start is None or start < first for start in starts)
