"""One side of a relation as a tree of notation, by the grammar in `notation.lark`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import lark

from proofkit.reader.syntax.brackets import LAYOUT
from proofkit.reader.syntax.signs import Lexeme, printed

MAX_LEXEMES = 3_000


class Unread(Exception):
    """Its text is the piece of notation that stopped the reader."""


class Notation(NamedTuple):
    """A rule of the grammar with its parts, or a lexeme, whose kind is in capitals."""

    kind: str
    text: str = ""
    parts: tuple[Notation, ...] = ()

    def leaves(self) -> Iterator[Notation]:
        if self.kind.isupper() and self.kind != "BLOB":
            yield self
        for part in self.parts:
            yield from part.leaves()


def parse(lexemes: Sequence[Lexeme]) -> Notation:
    """A bracket whose contents break the grammar is kept whole, as a BLOB."""
    shown = [lexeme for lexeme in lexemes if lexeme.kind not in LAYOUT]
    if not shown or len(shown) > MAX_LEXEMES:
        raise Unread(f"a side of more than {MAX_LEXEMES:,} signs" if shown else "an empty side")
    while True:
        try:
            return _tree(_parser().parse(shown), shown)
        except lark.UnexpectedToken as error:
            at = len(shown) - 1 if error.token.type == "$END" else int(error.token)
            if error.token.type == "$END" or (span := _enclosing(shown, at)) is None:
                raise Unread(printed(shown[at : at + 1]) or "{") from None
            inside = shown[span]
            shown[span] = [Lexeme("BLOB", printed(inside), inside[0].place, tuple(inside))]


def _enclosing(lexemes: Sequence[Lexeme], at: int) -> slice | None:
    """The contents of the innermost bracket around this position, unless they are one BLOB already."""
    opened: list[int] = []
    for position, lexeme in enumerate(lexemes):
        if lexeme.kind in ("OPEN", "BEGIN"):
            opened.append(position)
        elif lexeme.kind in ("CLOSE", "END") and opened:
            start = opened.pop() + 1
            if start <= at <= position and [x.kind for x in lexemes[start:position]] not in ([], ["BLOB"]):
                return slice(start, position)
    return None


def _tree(node: Any, lexemes: Sequence[Lexeme]) -> Notation:
    if isinstance(node, lark.Tree):
        return Notation(str(node.data), "", tuple(_tree(child, lexemes) for child in node.children))
    return _leaf(lexemes[int(node)])


def _leaf(lexeme: Lexeme) -> Notation:
    return Notation(
        lexeme.kind, lexeme.text, tuple(_leaf(x) for x in lexeme.inner if x.kind not in LAYOUT[2:])
    )


class _Lexemes(lark.lexer.Lexer):
    """Hands over lexemes that are already made. A token's value is its position."""

    def __init__(self, configuration: object) -> None:
        pass

    def lex(self, lexemes: Sequence[Lexeme]) -> Iterator[lark.Token]:  # type: ignore[override]
        return (lark.Token(lexeme.kind, str(position)) for position, lexeme in enumerate(lexemes))


@cache
def _parser() -> lark.Lark:
    grammar = files(__package__).joinpath("notation.lark").read_text(encoding="utf-8")
    return lark.Lark(grammar, parser="lalr", lexer=_Lexemes)
