"""A `cases` environment, as the sum of its rows, each times the indicator of its condition."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import combinations, groupby

from proofkit.formats.latex.files import Place
from proofkit.reader.context import PhrasingContext
from proofkit.reader.symbols import sealed
from proofkit.reader.syntax.brackets import flat, paired
from proofkit.reader.syntax.parser import Notation, Unread, parse
from proofkit.reader.syntax.signs import Lexeme
from proofkit.reader.terms import CASE, SEALED, UNIT, ZERO, Term, apply, joined, negated, symbol, walk
from proofkit.reader.usage import inside

MAX_ROWS = 4
_NOWHERE = Place("", 0)
_IF = re.compile(r"(?i)[,;\s]*(?:if|for|when|whenever)?[,;:.\s]*")
_OTHERWISE = re.compile(r"(?i)[,;\s]*(?:otherwise|else|elsewhere|o\.?/?w)[,;.\s]*")


def read_cases(phraser: PhrasingContext, node: Notation) -> Term | None:
    """Where two rows hold, the value may be either. Where none does, it is unknown."""
    if node.kind != "BLOB" or not re.fullmatch(r"d?cases\*?", node.parts[0].text):
        return None
    rows = [_split(row, "COLUMN") for row in _split(node.parts[1:], "ROW") if _trimmed(row)]
    if not 1 < len(rows) <= MAX_ROWS or any(len(row) != 2 for row in rows):
        return None
    whole, last = sealed([node]), rows[-1][1]
    has_otherwise = bool(_OTHERWISE.fullmatch("".join(part.text for part in last)))
    conditions = [_parsed(condition) for _, condition in rows[: len(rows) - has_otherwise]]
    cells = [_parsed(value) for value, _ in rows]
    if not all(cells) or not all(x and any(y.kind == "RELATION" for y in x.leaves()) for x in conditions):
        return None
    if any(map(_may_list_alternatives, filter(None, conditions))):
        return None
    try:
        events, values = [*map(phraser.event, conditions)], [*map(phraser.value, cells)]
    except Unread:
        return None
    if any(part.name == "oo" for part in walk(*values)):  # it would be read as a number
        return None
    values += [] if has_otherwise else [whole]
    terms = [
        _where([*(apply("not", earlier) for earlier in events[:at]), *events[at : at + 1]], value)
        for at, value in enumerate(values)
        if value != ZERO
    ]
    for first, second in combinations(range(len(events)), 2):
        if not _exclude_each_other(events[first], events[second]):
            share = symbol(f"{first}{second} {whole.name}", SEALED, *whole.args, span=UNIT)
            gap = joined("add", (values[second], negated(values[first])))
            terms.append(_where([events[first], events[second]], apply("mul", share, gap)))
    return joined("add", terms)


def _may_list_alternatives(condition: Notation) -> bool:
    """As `x < 0, x > 1` does."""
    subjects = [part.parts[0] for part in condition.parts if part.kind == "relation"]
    return condition.kind == "items" and len(set(subjects)) < len(subjects)


def _where(events: Sequence[Term], value: Term) -> Term:
    return apply("mul", Term("indicator", (joined("and", events),), form=CASE), value)


def _exclude_each_other(first: Term, second: Term) -> bool:
    """By their signs alone, as x < 0 and x ≥ 0 do."""

    def orders(sign: str) -> set[str]:
        return {"<", ">"} if sign == "!=" else set(sign)

    are_alike = first.op == second.op == "relation" and first.args == second.args
    return are_alike and not orders(first.name) & orders(second.name)


def _split(parts: Sequence[Notation], kind: str) -> list[list[Notation]]:
    return [[*run] for is_mark, run in groupby(parts, lambda part: part.kind == kind) if not is_mark]


def _trimmed(cell: Sequence[Notation]) -> Sequence[Notation]:
    """Without its "if" and its punctuation."""
    kept = [
        at
        for at, part in enumerate(cell)
        if part.kind not in ("PROSE", "COMMA", "STOP", "COLUMN") or not _IF.fullmatch(part.text)
    ]
    return cell[kept[0] : kept[-1] + 1] if kept else ()


def _parsed(cell: Sequence[Notation]) -> Notation | None:
    lexemes = [Lexeme("OPEN", "(", _NOWHERE), *map(_lexeme, _trimmed(cell)), Lexeme("CLOSE", ")", _NOWHERE)]
    try:
        tree = parse([*flat(paired(lexemes))])
    except Unread:
        return None
    return inside(tree) if tree.kind == "bracket" else None


def _lexeme(leaf: Notation) -> Lexeme:
    return Lexeme(leaf.kind, leaf.text, _NOWHERE, tuple(map(_lexeme, leaf.parts)))
