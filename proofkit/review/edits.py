"""The small edits that undo a slip: a sign, a number, a factor, a power or an index."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice
from typing import NamedTuple

from proofkit.reader.claims import shown
from proofkit.reader.matching import shifted
from proofkit.reader.naming import is_whole_index
from proofkit.reader.products import product
from proofkit.reader.terms import (
    BINDERS,
    MATRIX,
    SCALAR,
    SEALED,
    TWO,
    VECTOR,
    ZERO,
    Term,
    is_joint_entropy,
    joined,
    joint_entropy,
    loose,
    negated,
    number,
    size,
    stems,
    value_of,
    visible,
    walk,
)

# The kinds of edit, most telling first. Only an absurd fact makes both 2x and 4x right, but x = y may hold.
NUMBER, POWER, SYMBOL, DIFFERENCE = range(4)
MAX_SWAPPED = 8  # symbols
_FACTORS = (Fraction(2), Fraction(1, 2), Fraction(4), Fraction(1, 4), Fraction(3), Fraction(1, 3))
_OPPOSITE = {"Max": "Min", "Min": "Max", "sup": "inf", "inf": "sup", "sum": "product", "product": "sum"}

Change = tuple[int, Term]
Rebuild = Callable[[Term], Term]


@dataclass(frozen=True)
class Edit:
    kind: int
    relation: Term  # after it
    side: int
    old: Term
    new: Term
    context: tuple[Term, Term]  # a little more of the side, before and after

    def __str__(self) -> str:
        old, new = self.context
        return f"on the {('left', 'right')[self.side]}, write {shown(new)} for {shown(old)}"


class _EditSite(NamedTuple):
    term: Term
    parent: Term | None
    is_index: bool
    in_parent: Rebuild  # puts another term in its place
    in_whole: Rebuild


def edits(relation: Term, nearby: Sequence[Term] = ()) -> list[Edit]:
    """The likeliest first: a number that is printed is changed before one is put in.

    A symbol that is put in comes from the step, or from the `nearby` lines.
    """
    numbers = sorted({value for part in walk(relation) if part.op == "number" and (value := value_of(part))})
    symbols = list(
        dict.fromkeys(part for part in visible(relation) if part.op == "symbol" and part.form != SEALED)
    )
    whole = dict.fromkeys(walk(relation)).keys()
    found = [
        Edit(kind, place.in_whole(new), side, place.term, new, _context(place, new))
        for side in (1, 0)
        for place in _places(_whole_side(relation, side))
        for kind, new in (
            _index_changes(place, symbols) if place.is_index else _changes(place, numbers, symbols, whole)
        )
        if new != place.term
    ]
    found += _differences(relation)
    found += _swaps(relation, symbols[:MAX_SWAPPED], nearby)
    return sorted(
        (edit for edit in found if not loose(edit.relation)),  # an index has no meaning outside its sum
        key=lambda edit: (
            edit.kind,
            -edit.side,
            size(edit.new) - size(edit.old) > 1,
            edit.new.op == "neg",
            size(edit.old),
        ),
    )


def _differences(relation: Term) -> Iterator[Edit]:
    """A difference of two symbols, for another of the step in which one of them has the other sign."""
    pairs = {part: ends for part in visible(relation) if (ends := _ends_of_difference(part))}
    for side in (1, 0):
        for place in _places(_whole_side(relation, side)):
            if place.term not in pairs or place.is_index:
                continue
            first, second = pairs[place.term]
            for ends in dict.fromkeys(each for pair in pairs.values() for each in (pair, pair[::-1])):
                new = joined("add", (ends[0], negated(ends[1])))
                if (ends[1] == first) != (ends[0] == second) and new.shape == place.term.shape:
                    yield Edit(DIFFERENCE, place.in_whole(new), side, place.term, new, (place.term, new))


def _ends_of_difference(term: Term) -> tuple[Term, Term] | None:
    if term.op != "add" or len(term.args) != 2 or term.args[1].op != "neg" or loose(term):
        return None
    ends = term.args[0], negated(term.args[1])
    return ends if all(end.op == "symbol" and not end.is_called for end in ends) else None


def _whole_side(relation: Term, side: int) -> _EditSite:
    return _EditSite(relation.args[side], None, False, lambda new: new, _putting(relation, side))


def _swaps(relation: Term, symbols: Sequence[Term], nearby: Sequence[Term]) -> Iterator[Edit]:
    """One symbol for another in a whole side: one that the side lacks, or that only the lines nearby have."""
    known = frozenset().union(*map(stems, nearby))
    strangers = [
        part
        for part in dict.fromkeys(part for line in nearby for part in visible(line))
        if part.op == "symbol" and not part.is_called and part not in visible(relation)
    ]
    for at in (1, 0):
        side = relation.args[at]
        lacking = [symbol for symbol in symbols if symbol not in visible(side) and not symbol.is_called]
        for old in (symbol for symbol in symbols if symbol in visible(side) and not symbol.is_called):
            for new in (*lacking, *strangers[:MAX_SWAPPED] * (old.name not in known)):
                if new.shape == old.shape and not loose(new) and old not in walk(new):
                    yield Edit(
                        SYMBOL, _putting(relation, at)(_swapped(side, old, new)), at, old, new, (old, new)
                    )


def _swapped(term: Term, old: Term, new: Term) -> Term:
    """Everywhere in it, since one printed letter may be read in several places."""
    if term is old or term.form == SEALED:
        return new if term is old else term
    args = [_swapped(arg, old, new) for arg in term.args]
    return joint_entropy(args).shaped(SCALAR) if is_joint_entropy(term) else term.with_args(args)


def _context(place: _EditSite, new: Term) -> tuple[Term, Term]:
    if place.parent and (size(place.term) < 3 or size(place.parent) < 12):
        return place.parent, place.in_parent(new)
    return place.term, new


def _putting(parent: Term, at: int, outer: Rebuild = lambda term: term) -> Rebuild:
    return lambda new: outer(parent.with_args((*parent.args[:at], new, *parent.args[at + 1 :])))


def _places(place: _EditSite) -> Iterator[_EditSite]:
    term = place.term
    yield place
    if term.form == SEALED or place.is_index or term.op == "indicator":
        return
    for at, arg in enumerate(term.args[: 1 if term.op == "mean" else None]):
        is_index = (
            at < term.form.partition("(")[0].count("#")
            if term.op == "symbol"
            else term.op in BINDERS and at > 0
        )
        yield from _places(
            _EditSite(arg, term, is_index, _putting(term, at), _putting(term, at, place.in_whole))
        )


def _index_changes(place: _EditSite, symbols: Sequence[Term]) -> Iterator[Change]:
    is_end = place.parent is not None and place.parent.op != "symbol"
    if is_whole_index(place.term):
        yield from ((POWER if is_end else SYMBOL, shifted(place.term, Fraction(by))) for by in (1, -1))
        yield from ((SYMBOL, other) for other in symbols if is_whole_index(other))


def _changes(
    place: _EditSite, numbers: Sequence[Fraction], symbols: Sequence[Term], whole: Set[Term]
) -> Iterator[Change]:
    term, parent = place.term, place.parent
    above = parent.op if parent else "side"
    if parent and parent.name in ("Max", "Min"):
        return  # an edit there can make the term vanish
    if term.op == "number" and (value := value_of(term)):
        near = {
            value + 1,
            value - 1,
            2 * value,
            value / 2,
            4 * value,
            value / 4,
            value**2,
            *map(Fraction, (1, 2, 3, 4)),
            *numbers,
        }
        kind = POWER if parent and above == "pow" and term is parent.args[1] else NUMBER
        yield from (
            (kind, number(other))
            for other in sorted(near)
            if other > 0 and (kind, other) != (POWER, 1) and (other.denominator == 1 or value.denominator > 1)
        )
    if (above in ("side", "add", "call", "pow", "symbol") or term.op == "neg") and term != ZERO:
        yield NUMBER, negated(term)
    if above in ("side", "add", "call", "neg") and term.op not in ("number", "neg"):
        # A 4 under a root is better shown as a 2 before it.
        is_radicand = parent is not None and parent.name == "sqrt"
        factors = (factor for factor in _FACTORS if not (is_radicand and factor in (4, Fraction(1, 4))))
        yield from ((NUMBER, _scaled(term, factor)) for factor in factors)
        plain = [
            symbol
            for symbol in symbols
            if symbol.shape == SCALAR and not symbol.is_called and above != "call"
        ]
        squares = [Term("pow", (symbol, TWO), shape=SCALAR) for symbol in plain[:6] if above == "add"]
        brackets = [
            factor for part in whole if part.op == "mul" for factor in part.args if _is_short_sum(factor)
        ]
        others = (*(square for square in squares if square in whole), *dict.fromkeys(brackets[:3]))
        for symbol in (*plain[:6], *others):
            if symbol is not term and symbol not in term.args:
                yield POWER, joined("mul", (symbol, term))
                yield POWER, Term("div", (term, symbol), shape=term.shape)
    yield from _powers(term, above) if term.shape == SCALAR else ()
    if term.op == "call" and term.name in ("ceil", "floor"):
        yield POWER, Term("call", term.args, "floor" if term.name == "ceil" else "ceil", shape=SCALAR)
    if term.op == "div" and term.shape == SCALAR and term.args[0].op != "number":
        yield POWER, term.with_args(term.args[::-1])
    if term.shape in (VECTOR, MATRIX) and above in ("side", "add", "call", "norm"):
        matrices = (symbol for symbol in symbols if symbol.shape == MATRIX and symbol not in walk(term))
        yield from ((POWER, product([matrix, term])) for matrix in islice(matrices, 3) if term.op != "mul")
    if term.op == "mul":
        for at in range(1, len(term.args)) if term.shape == SCALAR else ():
            if (
                min(size(term.args[at - 1]), size(term.args[at])) > 4
            ):  # a plus may be lost where a line breaks
                pair = joined("add", term.args[at - 1 : at + 1])
                yield POWER, joined("mul", (*term.args[: at - 1], pair, *term.args[at + 1 :]))
        scalars = (
            at for at, factor in enumerate(term.args) if factor.op == "symbol" and factor.shape == SCALAR
        )
        yield from ((POWER, joined("mul", term.args[:at] + term.args[at + 1 :])) for at in scalars)
    if term.op == "symbol" and term.form != SEALED:
        yield from (
            (SYMBOL, other)
            for other in symbols[:12]
            if other.shape == term.shape and other not in walk(term) and not loose(other)
        )
    if (term.name if term.op == "call" else term.op) in _OPPOSITE and term.shape == SCALAR:
        op, name = (term.op, _OPPOSITE[term.name]) if term.op == "call" else (_OPPOSITE[term.op], term.name)
        yield POWER, Term(op, term.args, name, shape=SCALAR)


def _is_short_sum(term: Term) -> bool:
    return term.op == "add" and term.shape == SCALAR and size(term) <= 4 and not loose(term)


def _powers(term: Term, above: str) -> Iterator[Change]:
    if term.op == "pow" or (term.op == "call" and term.name == "sqrt"):
        yield POWER, term.args[0]
    if term.op in ("symbol", "norm", "inner", "add", "call", "mean") and above != "pow":
        yield POWER, Term("pow", (term, TWO), shape=SCALAR)
        if term.op in ("symbol", "add"):
            yield POWER, Term("call", (term,), "sqrt", shape=SCALAR)


def _scaled(term: Term, factor: Fraction) -> Term:
    if factor > 1:
        return Term("mul", (number(factor), term), shape=term.shape)
    return Term("div", (term, number(1 / factor)), shape=term.shape)
