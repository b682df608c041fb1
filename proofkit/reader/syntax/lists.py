"""`i = 1, ..., n` has the sign of an equation, and says that i lies in a set."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import takewhile

from proofkit.reader.syntax.clauses import Clause
from proofkit.reader.syntax.signs import Lexeme

_LONGEST_LETTER = 6  # lexemes, with its script or its prime


def with_lists_as_sets(clauses: Sequence[Clause]) -> Iterator[Clause]:
    at = 0
    while at < len(clauses):
        clause, later = clauses[at], clauses[at + 1 :]
        more = [*takewhile(_is_a_further_value, later)] if _gives_a_value(clause) else []
        values = [value for each in (clause, *more) for value in _values(each.sides[-1])]
        has_dots = any(value[0].kind == "DOTS" for value in values)
        # In `a = 1, b, c > 0` and in `a_1 = 0, ..., a_n = 0`, the rest goes with what follows.
        is_shared = len(more) < len(later) and later[len(more)].lead == ","
        is_shared = is_shared and (not has_dots or (len(values) == 2 and len(clause.sides[0]) > 1))
        is_short = all(len(value) <= _LONGEST_LETTER for value in values)
        if _gives_a_value(clause) and (more or has_dots) and is_short and not is_shared:
            clause.signs[0] = clause.signs[0]._replace(text=r"\in")
            clause.sides[1], clause.is_list = _as_set(values), True
            at += len(more)
        yield clause
        at += 1


def _gives_a_value(clause: Clause) -> bool:
    left = clause.sides[0]
    is_a_letter = 0 < len(left) <= _LONGEST_LETTER and left[0].kind == "LETTER"
    return is_a_letter and [sign.text for sign in clause.signs] == ["="] and bool(clause.sides[1])


def _is_a_further_value(clause: Clause) -> bool:
    return clause.lead == "," and not clause.signs and bool(clause.sides[0])


def _values(side: Sequence[Lexeme]) -> list[Sequence[Lexeme]]:
    """The commas about the dots may be left out after a number, as in `1 ... n`. A product has none."""
    dots = next((at for at, lexeme in enumerate(side) if lexeme.kind == "DOTS"), None)
    if dots is None or any(lexeme.kind != "NUMBER" for lexeme in side[:dots]):
        return [side] if side else []
    return [part for part in (side[:dots], side[dots : dots + 1], side[dots + 1 :]) if part]


def _as_set(values: Sequence[Sequence[Lexeme]]) -> list[Lexeme]:
    place = values[0][0].place
    inside = [lexeme for value in values for lexeme in (Lexeme("COMMA", ",", place), *value)][1:]
    return [Lexeme("OPEN", r"\{", place), *inside, Lexeme("CLOSE", r"\}", place)]
