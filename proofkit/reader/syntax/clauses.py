"""Cuts a formula into chains of relations, and joins the rows of a chain that was broken for its length."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from proofkit.formats.latex.tokens import Token
from proofkit.reader.syntax.brackets import ENDS, LAYOUT, STARTS, Item, first, flat, last, paired
from proofkit.reader.syntax.lexemes import lexemes_of
from proofkit.reader.syntax.signs import Lexeme, printed

_NOTES = ("REFERENCE", "LABEL", "CITATION")
_LEADING_OPERATORS = (r"\sum", r"\prod", r"\int", r"\sup", r"\inf", r"\max", r"\min", r"\mathbb{E}")
_TRAILING = (*LAYOUT, *_NOTES, "COMMA", "STOP")
_REASON = re.compile(r"(?i)\\text\{ ?(?:by|due to|since|because|using|from|as|see|via)\b")
_GOES_ON = re.compile(
    r"(?i)[,;. ]*(?:and|so|and so|hence|thus|then|therefore|i\.e\.,?|which gives|\\\w+)?[,;. ]*"
)


@dataclass(eq=False)
class Clause:
    """`a = b <= c` has three sides and two signs. The first side is empty if the chain began earlier."""

    lead: str = ""  # the words, punctuation or arrow before it
    row: int = 0
    is_label: bool = False  # it is what a brace says of a term
    is_list: bool = False  # it was printed as `i = 1, ..., n`
    sides: list[list[Lexeme]] = field(default_factory=lambda: [[]])
    signs: list[Lexeme] = field(default_factory=list)
    notes: list[tuple[int, Lexeme]] = field(default_factory=list)  # labels and references, by sign
    beside: tuple[Clause, int] | None = None  # for a remark or a side condition: the chain, and its sign

    def take(self, items: Sequence[Item]) -> None:
        for item in items:
            lexeme, side = first(item), self.sides[-1]
            if lexeme.text == r"\hookrightarrow" and side and side[-1].kind == "SIGN":
                continue  # it marks a row that goes on
            if lexeme.kind == "RELATION":
                if side or not self.signs or self.signs[-1].text != lexeme.text:
                    self.signs.append(lexeme)
                    self.sides.append([])
                else:  # a sign that is repeated after a break
                    self.signs[-1] = lexeme
            elif lexeme.kind in _NOTES:
                self.notes.append((max(len(self.signs) - 1, 0), lexeme))
            elif lexeme.kind not in LAYOUT:
                side += flat([item])

    @property
    def is_unfinished(self) -> bool:
        side = self.sides[-1]
        return not self.signs or not side or side[-1].kind in ("SIGN", "TIMES", "JOIN")


def clauses_of(tokens: Sequence[Token]) -> list[Clause]:
    lexemes = lexemes_of(tokens)
    clauses = [clause for lexeme in lexemes if lexeme.kind == "BRACE" and (clause := _of_brace(lexeme))]
    chain: Clause | None = None
    stopped, lead = False, ""
    for number, row in enumerate(_rows(paired(lexemes))):
        aside = is_later = False
        for before, cell in _cells(row):
            lead = f"{lead} {before}".strip()
            shown = [item for item in cell if first(item).kind not in LAYOUT]
            if not shown or (not is_later and chain and not chain.is_unfinished and _is_gap(shown)):
                cell = [item for item in cell if item not in shown]
                (chain or Clause()).take(cell)
                continue
            if chain and not is_later and _continues(chain, cell, stopped, lead):
                _drop_repeated_operator(chain, shown)
                chain.take(cell)
            else:
                inner = _unwrapped(shown) if is_later else None
                clause = Clause(lead, number)
                clause.take(cell if inner is None else inner)
                aside = is_later and (aside or inner is not None or _is_aside(clause)) and not _is_arrow(lead)
                if chain and (aside or (not is_later and _is_condition(lead) and chain.signs)):
                    clause.beside = chain, max(len(chain.signs) - 1, 0)
                    chain.take([note for _, note in clause.notes])
                else:
                    chain = clause
                clauses.append(clause)
            is_later, lead = True, ""
        stopped = bool(lead)
        if chain and lead and not _GOES_ON.fullmatch(lead):
            clauses.append(Clause(lead, beside=(chain, max(len(chain.signs) - 1, 0))))
        lead = lead if _is_arrow(lead) else ""
    return clauses


def _of_brace(brace: Lexeme) -> Clause | None:
    clause = Clause(is_label=True)
    clause.take(paired(brace.inner))
    if len(clause.signs) != 1 or any(lexeme.kind in ("PROSE", "COMMA") for lexeme in clause.sides[1][:1]):
        return None
    if clause.signs[0].text == ":=":  # the name follows, however the sign points
        clause.signs[0] = clause.signs[0]._replace(text="=:")
    return clause


def _is_gap(items: Sequence[Item]) -> bool:
    """Dots that stand for rows that are left out."""
    return all(first(item).kind == "DOTS" for item in items)


def _rows(items: Sequence[Item]) -> Iterator[list[Item]]:
    row: list[Item] = []
    for item in items:
        if first(item).kind == "ROW":
            yield row
            row = []
        else:
            row.append(item)
    yield row


def _cells(row: Sequence[Item]) -> Iterator[tuple[str, list[Item]]]:
    """The stretches of a row between commas, words, arrows and wide gaps, each after what parts it."""
    before = ""
    cell: list[Item] = []
    previous: Lexeme | None = None
    for at, item in enumerate(row):
        lexeme = first(item)
        after_operand = previous is not None and previous.kind in ENDS
        if lexeme.kind in ("COLUMN", "GAP", "STOP"):
            following = next((first(x) for x in row[at + 1 :] if first(x).kind not in LAYOUT), None)
            between_operands = after_operand and following is not None and following.kind in STARTS
            between_operands = between_operands and not (lexeme.kind == "COLUMN" and _awaits_operand(cell))
            if lexeme.kind == "STOP" and between_operands and first(row[at + 1]).kind not in LAYOUT:
                item = lexeme = lexeme._replace(kind="TIMES", text=r"\cdot")
            parts = lexeme.kind == "STOP" or (between_operands and lexeme.kind != "TIMES")
        elif (
            lexeme.kind == "PROSE" and previous is not None and previous.kind in ("SIGN", "TIMES", "RELATION")
        ):
            item = lexeme = Lexeme("BLOB", printed([lexeme]), lexeme.place, (lexeme._replace(kind="WORD"),))
            parts = False  # words that stand for a term
        else:
            parts = lexeme.kind in ("COMMA", "PROSE", "LOGIC")
            if (
                after_operand
                and _is_a_reason(item)
                and all(first(x).kind in _TRAILING for x in row[at + 1 :])
            ):
                yield before, cell
                before, cell = "", []
        if parts:
            yield before, cell
            before, cell, previous = "" if lexeme.kind in LAYOUT else lexeme.text, [], None
        else:
            cell.append(item)
            previous = previous if lexeme.kind in LAYOUT else last(item)
    yield before, cell


def _is_a_reason(item: Item) -> bool:
    """As "(by symmetry)" is, which is neither a factor nor an argument."""
    if not isinstance(item, list) or first(item).text not in ("(", "["):
        return False
    return bool(_REASON.match(printed([*flat(item[1:-1])])))


def _awaits_operand(cell: Sequence[Item]) -> bool:
    """Whether it ends with a sum or a mean, after which a long row may put its alignment mark."""
    shown = (first(item) for item in reversed(cell))
    base = next((lexeme for lexeme in shown if lexeme.kind not in (*LAYOUT, "SCRIPT", "BEGIN")), None)
    return base is not None and base.text in _LEADING_OPERATORS


def _continues(chain: Clause, cell: Sequence[Item], stopped: bool, lead: str) -> bool:
    kinds = [first(item).kind for item in cell]
    start = next(at for at, kind in enumerate(kinds) if kind not in LAYOUT)
    sign = first(cell[start])
    if sign.kind == "RELATION":
        return not _is_arrow(lead)
    if lead or (stopped and sign.kind not in ("SIGN", "TIMES")):
        return False
    if chain.is_unfinished or "RELATION" not in kinds or sign.kind in ("TIMES", "JOIN") or sign.text == "+":
        return True
    # A row that starts with a minus after its alignment mark goes on; before the mark, it is a new left side.
    return sign.text == "-" and not stopped and "COLUMN" in kinds[:start] and len(chain.signs) > 0


def _drop_repeated_operator(chain: Clause, shown: Sequence[Item]) -> None:
    side, start = chain.sides[-1], first(shown[0])
    if side and side[-1].kind in ("SIGN", "TIMES") and side[-1][:2] == start[:2]:
        side.pop()


def _unwrapped(items: Sequence[Item]) -> list[Item] | None:
    """The contents of a remark in round brackets."""
    only = items[0]
    if len(items) == 1 and isinstance(only, list) and first(only).text == "(":
        return [x for x in only[1:-1] if first(x).text != r"\because"]
    return None


def _is_arrow(lead: str) -> bool:
    return lead.endswith((r"\implies", r"\iff", r"\impliedby"))


def _is_condition(lead: str) -> bool:
    return bool(re.search(r"(?i)\\forall|\b(?:for|where|if|since|because|by|using|with)\b", lead))


def _is_aside(clause: Clause) -> bool:
    """`, t >= 0` is a side condition; `, y = 2x + 1` is another relation."""
    short = min(map(len, clause.sides)) <= 1 and sum(map(len, clause.sides)) <= 4
    is_a_range = (
        len(clause.signs) == 2 and len(clause.sides[1]) == 1 and clause.signs[0].text in ("<", r"\le")
    )
    return is_a_range or (
        not _GOES_ON.fullmatch(clause.lead)
        or _is_condition(clause.lead)
        or not clause.signs
        or short
        or clause.signs[0].text == r"\in"
    )
