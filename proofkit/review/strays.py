"""Finds a sum whose terms carry the wrong index, as in a sum over j of w_i."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from proofkit.reader.ranges import INDEX_LETTERS
from proofkit.reader.terms import SEALED, Term, loose, stems, visible, walk


def stray_index(step: Term, chain: Sequence[Term]) -> str:
    """Says which sum of the step it is, or nothing. `chain` holds all links of its display.

    Equal terms are often summed on purpose: to bound each by the last, or to count them. Their index then
    means something outside the sum. A stray one does not, or it is what another sum of them runs over.
    """
    for total, letter in _constant_sums(step):
        carriers = {part.head for part in _carriers(total.args[0], letter)}
        is_summed_beside = any(
            part.head in carriers and letter.name in loose(part) for part in walk(step) if part.op == "symbol"
        )
        if is_summed_beside or not any(_is_outside(link, letter) for link in (step, *chain)):
            return (
                f"The terms of a {total.op} over {total.name} have the index {letter.name}, "
                f"and no {total.name}."
            )
    return ""


def _constant_sums(term: Term) -> Iterator[tuple[Term, Term]]:
    """Each sum whose terms lack its index and have one other, with that letter."""
    for part in visible(term):
        if part.op not in ("sum", "product") or part.name not in INDEX_LETTERS:
            continue
        body = part.args[0]
        # Unknown notation may hide the index, and so may a name such as x_{best,j}.
        symbols = [inner for inner in walk(body) if inner.op == "symbol"]
        if loose(body) or any(inner.form == SEALED or "{" + part.name in inner.name for inner in symbols):
            continue
        letters = [Term("symbol", name=name) for name in sorted(stems(body) & INDEX_LETTERS)]
        indices = [letter for letter in letters if any(_carriers(body, letter))]
        if len(indices) == 1:
            yield part, indices[0]


def _carriers(term: Term, letter: Term) -> Iterator[Term]:
    """The symbols that have this letter in a subscript."""
    for part in walk(term):
        if part.op == "symbol" and part.form.startswith("_") and letter.name in stems(part.args[0]):
            yield part


def _is_outside(link: Term, letter: Term) -> bool:
    """Whether the letter stands anywhere but in the terms of such sums."""
    constant = {total for total, index in _constant_sums(link) if index == letter}

    def has_it(term: Term) -> bool:
        is_it = term.op == "symbol" and term.name == letter.name
        return is_it or any(map(has_it, term.args[term in constant :]))

    return has_it(link)
