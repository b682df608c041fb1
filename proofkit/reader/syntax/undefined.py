r"""Macros whose definitions are missing, but whose names and uses show them to be letters, as `\vx` does."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from proofkit.formats.latex.tokens import Token, is_standard
from proofkit.reader.syntax import glyphs

LETTER_FOLLOWS = r"\a letter follows"  # with its spaces, no paper can spell it
_FONTS = {
    **dict.fromkeys(("v", "m", "b", "bf", "bm", "rv", "rm"), r"\boldsymbol"),
    **dict.fromkeys(("c", "cal", "mc"), r"\mathcal"),
    **dict.fromkeys(("t", "g", "s"), ""),
}
# E and P are left out, since they may be a mean or a probability.
_GREEK = "|".join(sorted(name[1:] for name in glyphs.GREEK))
_NAME = re.compile(rf"\\({'|'.join(_FONTS)})(?:[a-zA-DF-OQ-Z]|{_GREEK})")
_AFTER_AN_OPERAND = {"", ",", ")", "]", "}", "+", "=", r"\in", r"\right", r"\|", r"\rangle"}
_KNOWN = {*glyphs.KNOWN, *glyphs.SPELLINGS, *glyphs.FONTS, *glyphs.FONT_SWITCHES, *glyphs.INVISIBLE}


def undefined_letters(formulas: Iterable[Sequence[Token]]) -> set[str]:
    """Those that end an operand more than once, and never take an argument."""
    ends: Counter[str] = Counter()
    with_arguments = set()
    for formula in formulas:
        texts = [token.text for token in formula if token.text != " "]
        for text, following in zip(texts, [*texts[1:], ""], strict=False):
            if text[0] == "\\" and text not in _KNOWN and _NAME.fullmatch(text):
                ends[text] += following in _AFTER_AN_OPERAND
                with_arguments |= {text} if following == "{" else set()
    return {name for name, count in ends.items() if count > 1 and not is_standard(name)} - with_arguments


def with_letters_marked(tokens: Sequence[Token], letters: Collection[str]) -> Sequence[Token]:
    if not letters:
        return tokens
    return [
        each
        for token in tokens
        for each in ([Token(LETTER_FOLLOWS, token.place), token] if token.text in letters else [token])
    ]


def as_letter(command: str) -> str:
    """It keeps its own name, so that it is no other letter of the paper."""
    font = _FONTS[found[1]] if (found := _NAME.fullmatch(command)) else ""
    return f"{font}{{{command}}}" if font else command
