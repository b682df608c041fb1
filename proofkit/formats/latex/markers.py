"""The tokens that set the branches of an undecided condition side by side in an expanded paper."""

from __future__ import annotations

from collections.abc import Sequence

from proofkit.formats.latex.tokens import Token
from proofkit.language.errors import InputError

# With their spaces, no paper can spell these. An opening goes on with its doubt: "whether \ifpdf holds".
EITHER, OR, NOTHING, END = r"\either: ", r"\or else", r"\nothing at all", r"\end of either"
ADVICE = r"To settle it, define what it tests in the paper, or write \iftrue or \iffalse in its place"
_SHOWN = {OR: " or ", NOTHING: "nothing", END: "⟧"}


class Undecidable(InputError):
    """Something that cannot be shown in two ways depends on an undecided condition."""

    def __init__(self, opening: Token, what: str) -> None:
        super().__init__(f"{doubt_of(opening)}, and {what} depends on it. {ADVICE}")


def doubt_of(opening: Token) -> str:
    return f"{opening.place}: cannot tell {opening.text.removeprefix(EITHER)}"


def opens(text: str) -> bool:
    return text.startswith(EITHER)


def shown(text: str) -> str | None:
    """The words for a marker; None for any other token."""
    return "⟦either " if opens(text) else _SHOWN.get(text)


def side_by_side(opening: Token, branches: Sequence[Sequence[Token]]) -> list[Token]:
    tokens = [opening]
    for branch in branches:
        tokens += [*(branch or [Token(NOTHING, opening.place)]), Token(OR, opening.place)]
    return [*tokens[:-1], Token(END, opening.place)]
