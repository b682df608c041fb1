"""Whether the text so far leaves TeX in a formula."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from proofkit.formats.latex.tokens import PARAGRAPH, Token, commands

# No formula runs over the start of a paragraph or a result, so the text is read from there, if within this.
MAX_PARAGRAPH = 3_000

_DISPLAY = re.compile(
    r"\\(begin|end)\{(?:equation|(?:fl)?align(?:at)?|gather|multline|(?:IEEE)?eqnarray|(?:display|d)?math)\*?\}"
)
_TO_TEXT = commands(
    "text mbox hbox fbox textrm textup textnormal textit textbf textsf texttt textsc textmd emph"
    " intertext tag"
)


def in_formula(output: Sequence[Token], theorems: Iterable[str]) -> bool | None:
    start = len(output)
    breaks = {PARAGRAPH, *(rf"\begin{{{name}}}" for name in (*theorems, "proof"))}
    while start and output[start - 1].text not in breaks:
        start -= 1
        if len(output) - start > MAX_PARAGRAPH:
            return None
    modes, previous, displayed = [False], "", False  # a mode for each open brace
    for token in output[start:]:
        text = token.text
        if text == "{":
            modes.append(previous == r"\ensuremath" or (modes[-1] and previous not in _TO_TEXT))
        elif text == "}":
            modes = modes[:-1] or [False]
        elif text == previous == "$" and (modes[-1] or displayed):
            text, displayed = "$$", modes[-1]  # the first of the two has changed the mode
        elif text == "$":
            modes[-1] = not modes[-1]
        elif text in (r"\(", r"\[", r"\)", r"\]"):
            modes[-1] = text[1] in "(["
        elif edge := _DISPLAY.match(text):
            modes[-1] = edge[1] == "begin"
        previous = text
    return modes[-1]
