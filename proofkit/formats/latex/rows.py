"""A display as the rows that it prints, each with its cells, its labels and what it says of its number."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from proofkit.formats.latex.tokens import Stream, Token, commands, spell

_WRAPPER = re.compile(r"\\begin\{(aligned|alignedat|split|gathered|multlined)\}")
_UNNUMBERED = commands("nonumber notag IEEEnonumber")
_BETWEEN_ROWS = commands("intertext shortintertext")
_AROUND = frozenset((*" .,;~", r"\par", r"\,", r"\;", r"\qedhere"))
_SKIP = re.compile(r"\s*\[\s*(?:-?[\d.]+\s*(?:pt|e[mx]|[cm]m|in)|-?[\d.]*\\(?:jot|\w*skip))")


@dataclass
class SourceRow:
    cells: list[list[Token]] = field(default_factory=lambda: [[]])
    labels: list[str] = field(default_factory=list)
    tag: list[Token] | None = None
    bare_tag: bool = False  # with no brackets around it
    unnumbered: bool = False
    before: list[Token] = field(default_factory=list)  # words between it and the row above
    number: str = ""

    @property
    def is_blank(self) -> bool:
        return all(token.text in (" ", r"\par") for cell in self.cells for token in cell)


def rows_of(display: Sequence[Token]) -> list[SourceRow]:
    """Raises `InputError` where a bracket only looks like an optional argument."""
    rows, stream, depth = [SourceRow()], Stream(_unwrapped(display)), 0
    for token in stream:
        text, row = token.text, rows[-1]
        if text == r"\label":
            stream.optional()
            row.labels.append(" ".join(stream.word().split()))
        elif text == r"\tag":
            row.bare_tag, row.tag = bool(stream.take("*")), stream.argument()
        elif text in _UNNUMBERED:
            row.unnumbered = True
        elif text in _BETWEEN_ROWS:
            rows += [SourceRow()] * (not row.is_blank)
            rows[-1].before += stream.argument()
        elif text in ("\\\\", r"\cr") and not depth:
            _skip_space(stream)
            rows.append(SourceRow())
        elif text == "&" and not depth:
            row.cells.append([])
        else:
            depth = max(0, depth + _opens(text))
            row.cells[-1].append(token)
    return rows


def _opens(text: str) -> int:
    return (text == "{" or text.startswith(r"\begin{")) - (text == "}" or text.startswith(r"\end{"))


def _skip_space(stream: Stream) -> None:
    stream.take("*")
    ahead = [token for token in (stream.next() for _ in range(7)) if token]
    stream.push(ahead)
    if _SKIP.match(spell(ahead)):
        stream.optional()


def _unwrapped(tokens: Sequence[Token]) -> Sequence[Token]:
    """Without an environment that only sets the whole display in rows."""
    outer = list(_outermost(tokens))
    shown = [at for at in outer if tokens[at].text not in _AROUND]
    if len(shown) != 2 or not (found := _WRAPPER.fullmatch(tokens[shown[0]].text)):
        return tokens
    inside = Stream(tokens[shown[0] + 1 : shown[1]])
    if found[1] == "alignedat":
        inside.argument()
    elif re.match(r"\s*\[[tbc]\]", spell(tokens[shown[0] + 1 : shown[0] + 6])):
        inside.optional()
    return _unwrapped([*tokens[: shown[0]], *inside, *tokens[shown[1] + 1 :]])


def _outermost(tokens: Sequence[Token]) -> Iterator[int]:
    """The positions of what prints outside all groups, with the edges of environments."""
    depth, is_note = 0, False
    for at, (text, _) in enumerate(tokens):
        change = _opens(text)
        if min(depth, depth + change) == 0:
            if text in (r"\label", r"\tag"):
                is_note = True
            elif not is_note and text not in _UNNUMBERED:
                yield at
            is_note = is_note and text != "}"
        depth += change
