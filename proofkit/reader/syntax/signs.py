"""One printed sign, how a row of them is spelt, and the signs that are typed in pieces."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from proofkit.formats.latex.files import Place
from proofkit.formats.latex.tokens import join
from proofkit.reader.syntax import glyphs


class Lexeme(NamedTuple):
    """`kind` is a terminal of the grammar, or layout or a note that never reaches it."""

    kind: str
    text: str
    place: Place
    inner: tuple[Lexeme, ...] = ()  # what a BLOB holds


def printed(lexemes: Iterable[Lexeme]) -> str:
    """LaTeX that typesets as these lexemes."""
    spaced = {"RELATION": " {} ", "SIGN": " {} ", "LOGIC": " {} ", "PROSE": r"\text{{ {} }}"}
    hidden = ("ROW", "COLUMN", "GAP", "REFERENCE", "LABEL", "CITATION", "BRACE")
    texts = (
        lexeme.text if lexeme.text in glyphs.KINDS and lexeme.kind == "PROSE"
        else spaced.get(lexeme.kind, "{}").format(lexeme.text)
        for lexeme in lexemes
        if lexeme.kind not in hidden
    )  # fmt: skip
    text = re.sub(r"([_^])\{(\w)\}", r"\1\2 ", join(texts))
    text = re.sub(r"([{(\[]) ?([-+]) ", r"\1\2", " ".join(text.split()))
    return re.sub(r"(?<!\\) ([_^)\]},(])", r"\1", text).replace(r"\sqrt{}", r"\sqrt")


_PAIRS = {
    (":", "="): ":=",
    ("=", ":"): "=:",
    ("<", "="): r"\le",
    (">", "="): r"\ge",
    (r"\perp", r"\perp"): r"\perp",
}
_NAMES = {
    (r"\mathbb{V}", r"\mathrm{ar}"): r"\mathrm{Var}",
    (r"\mathbb{C}", r"\mathrm{ov}"): r"\mathrm{Cov}",
}


def merged(lexemes: Sequence[Lexeme]) -> list[Lexeme]:
    """Signs that are typed in pieces: `:=`, `0.5`, `...`, `\\arg\\max`."""
    out: list[Lexeme] = []
    for lexeme in lexemes:
        last = out[-1] if out else lexeme._replace(kind="", text="")
        if (last.text, lexeme.text) in _PAIRS:
            out[-1] = lexeme._replace(kind="RELATION", text=_PAIRS[last.text, lexeme.text])
        elif lexeme.kind == "NUMBER" and last.kind == "NUMBER":
            out[-1] = last._replace(text=last.text + lexeme.text)
        elif lexeme.kind == "NUMBER" and last.kind == "STOP" and out[1:] and out[-2].text.isdigit():
            out[-2:] = [out[-2]._replace(text=f"{out[-2].text}.{lexeme.text}")]
        elif lexeme.text == r"\cdot" and [x.text for x in out[-2:]] == [lexeme.text] * 2:
            out[-2:] = [last._replace(kind="DOTS", text=r"\dots")]
        elif lexeme.kind == "STOP" and last.kind in ("STOP", "DOTS"):
            out[-1] = last._replace(kind="DOTS", text=r"\dots")
        elif (last.text, lexeme.text) in _NAMES:
            out[-1] = last._replace(kind="WORD", text=_NAMES[last.text, lexeme.text])
        elif lexeme.text == "_" and last.text in (r"\cup", r"\cap"):
            out[-1:] = [last._replace(kind="WORD", text=rf"\big{last.text[1:]}"), lexeme]
        elif last.text == r"\mathrm{ess}" and lexeme.text in (r"\sup", r"\inf"):
            out[-1] = last._replace(text=rf"\mathrm{{ess{lexeme.text[1:]}}}")
        elif last.text == r"\arg" and lexeme.text in (r"\max", r"\min", r"\sup", r"\inf"):
            out[-1] = last._replace(
                text=r"\mathrm{argmax}" if lexeme.text in (r"\max", r"\sup") else r"\mathrm{argmin}"
            )
        else:
            out.append(lexeme)
    return out
