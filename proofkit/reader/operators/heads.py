"""Which letters and words are operators that take what follows them."""

from __future__ import annotations

import re
from collections.abc import Sequence

from proofkit.reader.syntax.parser import Notation
from proofkit.reader.terms import Term
from proofkit.reader.usage import base_of, scripts_of

Items = Sequence[Notation]
Read = tuple[Term, int] | None  # the term, and the position after it
FUNCTIONS = {
    **{name: name for name in ("exp", "sin", "cos", "tan", "sinh", "cosh", "tanh", "erf", "sign", "det")},
    **{f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan")},
    **dict.fromkeys(("log", "ln", "lg"), "log"),
    **dict.fromkeys(("tr", "Tr", "trace", "Trace"), "trace"),
    "sgn": "sign",
}
EXTREMES = {"sup": "sup", "max": "sup", "inf": "inf", "min": "inf"}
LIMITS = ("lim", "limsup", "liminf")
OVER_SETS = ("argmin", "arginf", "argmax", "argsup", "essinf", "esssup")
OPAQUE = ("arg", "bigcup", "bigcap", "bigoplus", "bigotimes", "bigwedge", "bigvee", "iint", "oint")
_SPELT_AS_LETTERS = {r"\Sigma": "sum", r"\Pi": "prod"}
MEAN_SIGNS = re.compile(
    r"(?:\\(?:hat|tilde|bar)\{)?(?:\\(?:mathbb|mathrm|boldsymbol)\{E\}|\\mathrm\{Exp?\})\}?"
)
CHANCE_SIGNS = re.compile(r"(?:\\(?:hat|tilde|bar)\{)?(?:\\Pr|\\mathrm\{(?:Prob|pr)\}|\\mathbb\{P\})\}?")
DIFFERENTIALS = ("d", r"\mathrm{d}", r"\partial")
BRACKETS = ("(", "[", r"\{")


def word_of(item: Notation) -> str:
    base = base_of(item)
    if base.text in _SPELT_AS_LETTERS and (below := script_of(item, "_")) and below.kind == "relation":
        return _SPELT_AS_LETTERS[base.text]
    return re.sub(r"\\mathrm|[\\{}]", "", base.text) if base.kind == "WORD" else ""


def script_of(item: Notation, sign: str) -> Notation | None:
    return next((top for mark, top in scripts_of(item) if mark == sign), None)


def reaches(item: Notation) -> bool:
    """Whether it is an operator that takes what follows it."""
    text = base_of(item).text
    return needs_operand(item) or bool(MEAN_SIGNS.fullmatch(text) or CHANCE_SIGNS.fullmatch(text))


def needs_operand(item: Notation) -> bool:
    return word_of(item) in (*FUNCTIONS, *EXTREMES, *LIMITS, *OVER_SETS, *OPAQUE, "sum", "prod", "int")


def takes_the_rest(item: Notation) -> bool:
    """Whether it binds a variable in all the rest of its product."""
    return bool(script_of(item, "_")) and word_of(item) in ("sum", *EXTREMES, *LIMITS, *OVER_SETS)


def is_logarithm(item: Notation) -> bool:
    return FUNCTIONS.get(word_of(item)) == "log"


def is_a_sum(node: Notation | None) -> bool:
    return node is not None and node.kind == "row" and any(part.kind == "SIGN" for part in node.parts[1:])


def summands(items: Items) -> list[tuple[int, int]]:
    """A sign starts a new term unless an operator before it still waits for its operand."""
    starts = [0] + [
        at
        for at in range(1, len(items))
        if items[at].kind == "SIGN"
        and items[at - 1].kind not in ("SIGN", "TIMES")
        and not needs_operand(items[at - 1])
    ]
    return list(zip(starts, [*starts[1:], len(items)], strict=True))
