"""LaTeX's counters: what steps, what resets what, and how each is printed."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from proofkit.formats.latex.tokens import join

_PIECE = re.compile(
    r"\\@?(?P<style>arabic|[aA]lph|[rR]oman) ?(?:\{(?P<counter>\w+)\}|\\c@(?P<register>\w+))"
    r"|\\the(?P<other>[A-Za-z]+)|(?P<unknown>\\(?!text|math|upshape|normalfont|relax)[A-Za-z@]+)"
    r"|\\[A-Za-z]+ ?|[{}$\\]"
)
_ROMAN = ((100, "c"), (90, "xc"), (50, "l"), (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i"))
_MOST_NESTED, _LONGEST = 6, 40


class Counters:
    def __init__(self) -> None:
        self.values: Counter[str] = Counter()
        self.formats: dict[str, str] = {}
        self._resets: dict[str, set[str]] = defaultdict(set)

    def within(self, counter: str, parent: str, shown: bool = True) -> None:
        self._resets[parent].add(counter)
        if shown:
            self.formats[counter] = rf"\the{parent}.\arabic{{{counter}}}"

    def without(self, counter: str, parent: str) -> None:
        self._resets[parent].discard(counter)
        self.formats.pop(counter, None)

    def reformat(self, counter: str, body: Sequence[str]) -> None:
        """A format that takes more of TeX than this is passed over."""
        text = join(body)
        if not any(piece["unknown"] for piece in _PIECE.finditer(text)):
            self.formats[counter] = text

    def step(self, counter: str) -> str:
        self.values[counter] += 1
        pending, seen = list(self._resets[counter]), {counter}
        for inner in pending:
            if inner not in seen:
                seen.add(inner)
                self.values[inner] = 0
                pending += self._resets[inner]
        return self.printed(counter)

    def printed(self, counter: str, depth: int = 0) -> str:
        return self.filled(self.formats.get(counter, rf"\arabic{{{counter}}}"), depth)

    def filled(self, text: str, depth: int = 0) -> str:
        def piece(found: re.Match[str]) -> str:
            if found["style"]:
                return styled(self.values[found["counter"] or found["register"]], found["style"])
            return self.printed(found["other"], depth + 1) if found["other"] and depth < _MOST_NESTED else ""

        return _PIECE.sub(piece, text[: 3 * _LONGEST]).strip()[:_LONGEST]


def styled(value: int, style: str) -> str:
    text = str(value)
    if style.lower() == "alph" and 1 <= value <= 26:
        text = chr(ord("a") + value - 1)
    elif style.lower() == "roman" and 1 <= value < 400:
        text = ""
        for worth, letters in _ROMAN:
            times, value = divmod(value, worth)
            text += letters * times
    return text.upper() if style[0].isupper() else text
