"""A name in the claim language for each symbol of a paper."""

from __future__ import annotations

import re
from collections.abc import Hashable
from functools import lru_cache

from proofkit.language.operators import OPERATORS
from proofkit.reader.matching import offset
from proofkit.reader.terms import MEANS, SEALED, TWO, Term, is_opaque, walk

MAX_LENGTH = 28
_WORDS = {
    "*": "star",
    "'": "prime",
    "+": "plus",
    "-": "minus",
    r"\#": "count",
    r"\nabla": "grad",
    r"\mathbb{1}": "one",
    r"\in": "in_set",
}
_FONTS = re.compile(r"\\(?:math[a-z]+|boldsymbol)")
_ACCENT = re.compile(r"\\(hat|tilde|bar|vec|dot|ddot|check)\{([^{}]*)\}")
# A variable may hide `gamma` or `E`, but no name that a claim of ours may call.
_FREE = ("gamma", "phi", "Phi", "E")
_KEYWORDS = {
    "and",
    "or",
    "not",
    "oo",
    "builtin",
    "real",
    "int",
    "defined",
    "set",
    "inf",
    "ln",
    "max",
    "min",
    "abs",
}


@lru_cache(maxsize=2**12)
def _word(latex: str) -> str:
    text = re.sub(r"<.*>|#\d+", "", latex)
    for sign, word in _WORDS.items():
        text = re.sub(re.escape(sign) + "(?![a-z])" * sign[-1].isalpha(), f" {word} ", text)
    text = _ACCENT.sub(
        r"\2 \1",
        re.sub(r"(?<![a-z])\{([^{}]*)\}", r" \1 ", re.sub(_FONTS.pattern + r"\{([^{}]*)\}", r"\1", text)),
    )
    return "_".join(re.findall(r"[A-Za-z0-9]+", text.replace(r"\var", "\\")))


def _index_word(index: Term) -> str:
    base, constant = offset(index)
    shift = "" if not constant else f"p{constant}" if constant > 0 else f"m{-constant}"
    return str(constant) if base is None else (word_for(base) + shift) if base.op != "bound" else ""


def word_for(term: Term) -> str:
    """A readable name for any term: `f_x_tp1` for f(x_{t+1})."""
    if is_opaque(term):
        words = [_word(term.name), word_for(term.args[0]).removeprefix("limit").strip("_")]
    elif term.op in ("symbol", "bound"):
        indices = [word_for(arg) if term.form == SEALED else _index_word(arg) for arg in term.args]
        words = [_word(term.name), *indices]
    elif term.op in MEANS:
        words = [
            "P" if term.args[0].op == "indicator" else "E",
            word_for(term.args[0]).removeprefix("indicator_"),
        ]
    elif term.op == "pow":
        words = [word_for(term.args[0]), "sq" if term.args[1] == TWO else "pow"]
    else:
        own = (
            term.name
            if term.op == "call"
            else term.op
            if term.op in ("sum", "product", "sup", "inf", "integral", "limit", "norm", "indicator")
            else ""
        )
        prefix = own or {"inner": "dot", "add": "term", "div": "ratio", "matmul": "times"}.get(term.op, "")
        inner = [part for part in walk(*term.args[:1] if own else term.args) if part.op == "symbol"][:1]
        words = [prefix, *map(word_for, inner)]
    return re.sub(r"\W", "", "_".join(filter(None, words)))[:MAX_LENGTH].strip("_")


def stem_word(term: Term) -> str:
    return _word(term.name)[:MAX_LENGTH].strip("_")


class Speller:
    """Gives different things different names."""

    def __init__(self) -> None:
        self._names: dict[Hashable, str] = {}
        self._taken: set[str] = set()

    def __call__(self, thing: Hashable, wanted: str) -> str:
        if thing not in self._names:
            name = wanted if wanted[:1].isalpha() else f"u{wanted}"
            name += "_" * (
                name in _KEYWORDS or (name in OPERATORS and name not in _FREE and _is_visible(name))
            )
            numbered = (f"{name.rstrip('_')}_{count}" for count in range(2, len(self._taken) + 3))
            name = next(other for other in (name, *numbered) if other not in self._taken)
            self._names[thing] = name
            self._taken.add(name)
        return self._names[thing]


def _is_visible(name: str) -> bool:
    return bool(OPERATORS[name].callable or OPERATORS[name].usage or name == "pi")
