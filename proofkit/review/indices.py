"""Whether an index lies in the range for which a fact is stated."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from proofkit.reader.links import Link
from proofkit.reader.matching import offset
from proofkit.reader.ranges import INDEX_LETTERS
from proofkit.reader.terms import BINDERS, Term, loose, value_of, walk
from proofkit.review.facts import PaperFact
from proofkit.review.statements import LAID_DOWN

_END = r"(?P<name>\\?\w+(?:\^\{'\}|')?)(?P<shift> ?[-+] ?\d+)?"
_SETS = re.compile(
    rf"\[{_END}\]|\\\{{(?P<first>\d+),.*\\dots.*|\[[^,]+\]|\\llbracket.*|(?P<whole>\\mathbb\{{[NZ]\}}(?:_0)?$)"
    r"|\\mathbb\{[NZ]\}.*"
)
_LAST_OF_A_LIST = re.compile(rf".*\\dots,? ?{_END} ?\\\}}")
_ENDLESS = re.compile(r"^\\mathbb|(?:\\dots|\\infty),? ?\\\}$")
_SIZES = re.compile("[mnKMNT]")
_MIRRORED = {"<": ">", r"\le": r"\ge"}


class IndexRange(NamedTuple):
    first: int | None = None
    last: tuple[str, int] | None = None  # a letter, and what is added to it


def _end(found: re.Match[str] | None, less: int = 0) -> tuple[str, int] | None:
    return (
        (found["name"], int((found["shift"] or "0").replace(" ", "")) - less)
        if found and found["name"]
        else None
    )


def bounded_letter(link: Link) -> str:
    """The t of `t <= T`, `t ∈ S` and `2 <= t`."""
    return link.right.tex if link.left.tex.isdigit() and link.sign in _MIRRORED else link.left.tex


def _has_gaps(collection: str) -> bool:
    """As `[n] \\ S` and `{1, 3, ..., n}` have."""
    start = re.match(r"\\\{(\d+), ?(\d+),", collection)
    is_cut = re.search(r"\\(?:setminus|backslash|cap)(?![a-z])|[\]}] ?- ?(?:\\\{|\[)", collection)
    return bool(is_cut or (start and int(start[2]) != int(start[1]) + 1))


def range_in(link: Link) -> IndexRange | None:
    """None unless it gives a stretch of whole numbers."""
    sign, other = link.sign, link.right.tex
    if sign == r"\in":
        if not (found := _SETS.fullmatch(other)) or _has_gaps(other):
            return None
        first = 0 if found["whole"] else int(found["first"] or 1)
        last = _end(found) or _end(_LAST_OF_A_LIST.fullmatch(other))
        return IndexRange(first, last or (None if _ENDLESS.search(other) else (other, 0)))
    if bounded_letter(link) != link.left.tex:
        sign, other = _MIRRORED[sign], link.left.tex
    if sign in (">", r"\ge") and other.isdigit():
        is_an_index = sign == r"\ge" or bounded_letter(link) in INDEX_LETTERS
        return IndexRange(int(other) + (sign == ">")) if is_an_index else None
    if sign in _MIRRORED and link.left.tex in INDEX_LETTERS and not other.isdigit():
        last = _end(re.fullmatch(_END, other), sign == "<")
        return IndexRange(None, last) if last else None
    return None


def stated_range(
    value: Term, near: Iterable[PaperFact], step: Link, other_than: Link | None
) -> IndexRange | None:
    """The range that the step's own sentence, or else its proof, last gives to the letter of this index."""
    base = offset(value)[0]
    said = [
        (fact.link.sentence is step.sentence, fact.link.position, stated)
        for fact in near
        if base and base.is_plain and fact.link.part is step.part and fact.link is not other_than
        if fact.link.mood in LAID_DOWN and bounded_letter(fact.link) == base.name
        if (stated := range_in(fact.link)) and fact.link.right.tex != r"\mathbb{N}"
    ]
    return max(said, key=lambda entry: entry[:2])[2] if said else None


def binders_of(value: Term, terms: Sequence[Term]) -> list[Term]:
    return [part for part in walk(*terms) if part.op in BINDERS and part.name in loose(value)]


def lies_in(value: Term, stated: IndexRange, terms: Sequence[Term], own: IndexRange | None = None) -> bool:
    """A free index is taken to lie where its family does, unless it has a range of its `own`.

    A number, or the ends of a sum, must be seen to.
    """
    base, shift = offset(value)
    if base is None:
        return stated.first is None or shift >= stated.first
    sums = [binder for binder in binders_of(value, terms) if len(binder.args) == 3]
    if not sums:
        is_past_the_end = stated.last and base.name == stated.last[0] and shift > stated.last[1]
        if own and own.last and stated.last and own.last[0] == stated.last[0]:
            is_past_the_end = own.last[1] + shift > stated.last[1]
        first = own.first if own and own.first is not None else 1
        return (not stated.first or stated.first <= first + shift) and not is_past_the_end
    return all(
        _starts_in(each.args[1], shift, stated) and _ends_in(each.args[2], shift, stated) for each in sums
    )


def passes(value: Term, letter: str, last: Collection[str], own: IndexRange | None) -> bool:
    """Whether a free index is another size than the `last` of a fact about `letter`, or runs up to one."""
    base = offset(value)[0]
    if base is None or not base.is_plain or not last or base.name in last:
        return False
    if own and own.last:
        return own.last[0] not in last and bool(_SIZES.fullmatch(own.last[0]))
    return base.name != letter and bool(_SIZES.fullmatch(base.name))


def _starts_in(start: Term, shift: Fraction, stated: IndexRange) -> bool:
    if stated.first is None:
        return True
    return stated.first <= 1 if (number := value_of(start)) is None else number + shift >= stated.first


def _ends_in(end: Term, shift: Fraction, stated: IndexRange) -> bool:
    letter, more = offset(end)
    return not stated.last or bool(
        letter and letter.name == stated.last[0] and more + shift <= stated.last[1]
    )
