"""`a_1 + ... + a_n` as a sum over an index, where the terms that are shown leave no doubt of the rest."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from proofkit.reader.matching import offset, shifted, tidied
from proofkit.reader.terms import ONE, SEALED, ZERO, Term, is_fresh, key, rewritten, substituted, walk

_INDEX = Term("bound", name=r"\iota")


class _Difference(NamedTuple):
    """What two terms have at a place where they differ."""

    first: Term
    last: Term
    in_index: bool


def is_dots(term: Term) -> bool:
    return term.op == "symbol" and term.name.partition("<")[0] == r"\dots"


def folded(op: str, terms: Sequence[Term]) -> list[Term] | None:
    """The terms, with each run about dots as one binder. None if some dots cannot be made out."""
    at = next((at for at, term in enumerate(terms) if is_dots(_unsigned(term))), None)
    if at is None:
        return list(terms)
    if not 0 < at < len(terms) - 1 or (terms[at].op == "neg") != (terms[at - 1].op == "neg"):
        return None
    before, after = [*terms[:at]], [*terms[at + 1 :]]
    if run := _rising(op, before, after):
        return folded(op, run)
    run = _rising(op, after[::-1], before[::-1])
    return run and folded(op, run[::-1])


def _unsigned(term: Term) -> Term:
    return term.args[0] if term.op == "neg" else term


def _rising(op: str, before: list[Term], after: list[Term]) -> list[Term] | None:
    """The index goes up by one from a number to a letter."""
    differences: list[_Difference] = []
    pattern = _general(before[-1], after[0], differences, in_index=False)
    before, after = before[:-1], after[1:]
    if pattern is None or not differences or any(map(is_fresh, walk(pattern))):
        return None
    low, high, _ = differences[0]
    shown = len(before) + len(after)
    while before and key(before[-1]) == key(_member(pattern, shifted(low, Fraction(-1)))):
        low, before = shifted(low, Fraction(-1)), before[:-1]
    while after and key(after[0]) == key(_member(pattern, shifted(high, Fraction(1)))):
        high, after = shifted(high, Fraction(1)), after[1:]
    # Only a subscript goes up by one as a matter of course.
    is_plain = len(before) + len(after) < shown or any(each.in_index for each in differences)
    if not is_plain or any(_is_alike(pattern, other) for other in (*before, *after)):
        return None
    return [*before, Term(op, (pattern, low, high), _INDEX.name), *after]


def _general(first: Term, last: Term, found: list[_Difference], in_index: bool) -> Term | None:
    """The term of which both are members."""
    if key(first) == key(last):
        return first
    (start, low), (end, high) = offset(first), offset(last)
    if start is None and low.denominator == high.denominator == 1 and end and end.op == "symbol":
        found.append(_Difference(first, last, in_index))
        shift = low - offset(found[0].first)[1]
        return shifted(_INDEX, shift) if key(last) == key(shifted(found[0].last, shift)) else None
    if first.form == SEALED or first.with_args(last.args) != last or len(first.args) != len(last.args):
        return None
    indices = first.form.partition("(")[0].count("#") if first.op == "symbol" else 0
    pairs = enumerate(zip(first.args, last.args, strict=True))
    args = [_general(one, other, found, at < indices) for at, (one, other) in pairs]
    return first.with_args(filter(None, args)) if first.args and all(args) else None


def _member(pattern: Term, index: Term) -> Term:
    """As it would be printed: x for x^1."""

    def as_printed(term: Term) -> Term | None:
        if term.op not in ("pow", "div") or term.args[1] not in (ZERO, ONE):
            return None
        return term.args[0] if term.args[1] == ONE else ONE if term.op == "pow" else None

    return rewritten(tidied(substituted(pattern, {_INDEX: index})), as_printed)


def _is_alike(pattern: Term, term: Term) -> bool:
    """A member out of its turn, or with the other sign, shows another rule."""
    return _has_the_form(_unsigned(pattern), _unsigned(term))


def _has_the_form(pattern: Term, term: Term) -> bool:
    if offset(pattern)[0] == _INDEX:
        return True
    is_same = len(pattern.args) == len(term.args) and pattern.with_args(term.args) == term
    return is_same and all(map(_has_the_form, pattern.args, term.args))
