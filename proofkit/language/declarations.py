"""Declarations as people type them: `x > 0, n in int [1, oo), a, b in R`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from proofkit.language.errors import InputError
from proofkit.language.tokens import NAME

_IN = re.compile(r"\sin\b|∈")
_ORDER = re.compile(r"(<=|>=|<|>|≤|≥)")
_SEPARATOR = re.compile(r"[][(){},;]|\band\b")
_CLOSED = ("<=", ">=", "≤", "≥")
_LINES = {"real": "", "R": "", "ℝ": "", "int": "int ", "Z": "int ", "ℤ": "int "}


@dataclass
class _PartialDomain:
    domain: str | None = None
    ends: dict[str, str] = field(default_factory=dict)  # by side, each with its bracket

    def text(self, name: str) -> str:
        if not self.ends:
            return self.domain or ""
        if (kind := _LINES.get(self.domain or "real")) is None:
            raise InputError(f"`{name}` is declared twice; give a further bound as a hypothesis")
        return f"{kind}{self.ends.get('low', '(-oo')}, {self.ends.get('high', 'oo)')}"


def declarations(texts: Iterable[str]) -> dict[str, str]:
    """The domain of each variable. Bounds on one name add up, also with `real` or `int`."""
    found: dict[str, _PartialDomain] = {}
    for text in texts:
        for name, side, part in _parts(text):
            own = found.setdefault(name, _PartialDomain())
            if side in own.ends or (not side and own.domain is not None):
                raise InputError(f"`{name}` is declared twice")
            if side:
                own.ends[side] = part
            else:
                own.domain = part
    return {name: own.text(name) for name, own in found.items()}


def _pieces(text: str) -> Iterator[str]:
    depth = start = 0
    for sign in _SEPARATOR.finditer(text):
        depth += (sign[0] in "([{") - (sign[0] in ")]}")
        if depth == 0 and sign[0] in (",", ";", "and"):
            yield text[start : sign.start()].strip()
            start = sign.end()
    yield text[start:].strip()


def _is_name(text: str) -> bool:
    return bool(re.fullmatch(NAME, text)) and text not in ("oo", "pi", "π")


def _parts(text: str) -> Iterator[tuple[str, str, str]]:
    """Each name with its domain, or with the side and the text of one end."""
    unreadable = InputError(
        f'cannot read {text!r:.200}: declare a variable as "x in (0, oo)", "x in real" or "x > 0"'
    )
    waiting: list[str] = []  # the `a` of `a, b in real`
    open_ended = False  # the last piece was like `0 < x`
    for piece in _pieces(text):
        name, *domain = (part.strip() for part in _IN.split(piece, maxsplit=1))
        sides = [part.strip() for part in _ORDER.split(piece)]
        place = 0 if len(sides) == 3 and _is_name(sides[0]) else 2  # of the name that is bounded
        if domain:
            yield from ((each, "", domain[0]) for each in (*waiting, name))
        elif len(sides) == 1:
            waiting.append(piece)
            continue
        elif len(sides) > 5 or not _is_name(sides[place]) or (waiting and place):
            raise unreadable
        elif open_ended and len(sides) == 3 and place == 0 and sides[1] in ("<", "<=", "≤"):
            raise InputError(
                f"{text!r:.200} has two readings; write `0 < x < 1, 0 < y < 1`, or `x > 0, y < 1`"
            )
        else:
            yield from ((each, *end) for each in (*waiting, sides[place]) for end in _ends(sides, place))
        waiting, open_ended = [], not domain and len(sides) == 3 and not _is_name(sides[0])
    if waiting:
        raise unreadable


def _ends(sides: list[str], place: int) -> Iterator[tuple[str, str]]:
    for step in (-1, 1):
        if 0 <= place + 2 * step < len(sides):
            sign, end = sides[place + step], sides[place + 2 * step]
            if (sign in ("<", "<=", "≤")) == (step < 0):
                yield "low", ("[" if sign in _CLOSED else "(") + end
            else:
                yield "high", end + ("]" if sign in _CLOSED else ")")
