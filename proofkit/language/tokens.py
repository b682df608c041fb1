"""Rewrite a claim token by token into text that `ast` reads, keeping the way back to each column."""

from __future__ import annotations

import ast
import re
import unicodedata
from dataclasses import dataclass
from fractions import Fraction

from proofkit.language.errors import InputError

MAX_CHARACTERS = 200_000
MAX_TERMS = 2_500
MAX_DEPTH = 100
MAX_DIGITS = 4_000

_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
NAME = rf"[^\W\d{_SUPERSCRIPTS}][^\W{_SUPERSCRIPTS}]*"
_TOKEN = re.compile(
    rf"""(?P<space>[\s\u200b\ufeff]+)
      | (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)
      | (?P<power>[{_SUPERSCRIPTS}]+)
      | (?P<name>{NAME}|∞)
      | (?P<string>["'“‘][^"'”’]*["'”’])
      | (?P<sign>\.\.\.|\*\*|[<>=!]=|.)""",
    re.VERBOSE,
)
_SIGNS = {
    **{sign: sign for sign in ("+", "-", "*", "/", "**", "@", "<", ">", "<=", ">=", "==", "!=")},
    **{sign: sign for sign in ("(", ")", "[", "]", ",", ".", "...")},
    **{
        "^": "**",
        "≤": "<=",
        "≥": ">=",
        "≠": "!=",
        "−": "-",
        "–": "-",
        "·": "*",
        "⋅": "*",
        "×": "*",
        "…": "...",
    },
}
_LATEX_HINT = "this looks like LaTeX; write plain syntax, such as `x**2/2 <= exp(x)`"
_HINTS = {
    **dict.fromkeys("\\${}", _LATEX_HINT),
    **dict.fromkeys("|‖", "write `Abs(x)` or `norm(x)` for bars, and `or` between relations"),
    "=": "write `==` for equality, and `<=` or `>=` for a bound",
    "!": "write `factorial(n)`",
    "&": "write `and` between relations",
    "'": "a prime cannot be part of a name; write `x1`, or `Diff(e, x)` for a derivative",
    "√": "write `sqrt(x)`",
}


def normal_name(name: str) -> str:
    """One spelling for names that look alike, such as the micro sign and mu."""
    return unicodedata.normalize("NFKC", name)


@dataclass(frozen=True)
class Source:
    """A parsed text. Each name, number and string is an `ast.Name` whose `id` is a key of `leaves`."""

    text: str
    root: ast.expr
    leaves: dict[str, tuple[str, str]]
    columns: list[int]

    def error(self, node: ast.expr, message: str) -> InputError:
        return located(self.text, self.columns[node.col_offset], message)


def located(text: str, column: int, message: str) -> InputError:
    start = max(0, column - 50)
    excerpt = "".join(c if c.isprintable() else " " for c in text[start : column + 50])
    return InputError(f"column {column + 1}: {message}\n    {excerpt}\n    {' ' * (column - start)}^")


def read_number(digits: str) -> Fraction | None:
    mantissa, _, exponent = digits.lower().partition("e")
    if len(mantissa) > MAX_DIGITS or len(exponent) > 6 or abs(int(exponent or 0)) > MAX_DIGITS:
        return None
    return Fraction(digits)


def read(text: str) -> Source:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the text has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}")
    leaves: dict[str, tuple[str, str]] = {}
    pieces: list[str] = []
    columns: list[int] = []
    terms = [0]  # operators so far in each open bracket
    after_value = False
    for token in _TOKEN.finditer(text):
        kind, word, column = token.lastgroup or "", token.group(), token.start()
        if kind == "space":
            continue
        if kind == "sign" or word in ("and", "or", "not"):
            if kind == "sign" and word not in _SIGNS:
                raise located(text, column, _HINTS.get(word, f"{word!r} is not part of the claim language"))
            piece = _SIGNS.get(word, word)
            _track_nesting(text, column, piece, terms)
            after_value = piece in (")", "]")
        else:
            if after_value and kind != "power":
                hint = _HINTS["'"] if kind == "string" else "write `*` for a product, as in `2*x`"
                raise located(
                    text, column, f"an operator is missing; {_LATEX_HINT if chr(92) in text else hint}"
                )
            piece = f"n{len(leaves)}"
            leaves[piece] = ("number" if kind == "power" else kind, normal_name(word))
            piece = f"** {piece}" if kind == "power" else piece
            after_value = True
        pieces.append(piece)
        columns.extend([column] * (len(piece) + 1))
    if not pieces:
        raise InputError("the text is empty")
    try:
        root = ast.parse(" ".join(pieces), mode="eval").body
    except SyntaxError as error:
        offset = (error.offset or 0) - 1
        column = columns[offset] if 0 <= offset < len(columns) - 1 else len(text.rstrip())
        raise located(text, column, f"syntax error: {error.msg}") from None
    except (RecursionError, MemoryError):
        raise InputError(f"the text is nested too deeply; the limit is {MAX_DEPTH} levels") from None
    return Source(text, root, leaves, columns)


def _track_nesting(text: str, column: int, sign: str, terms: list[int]) -> None:
    if sign in ("(", "["):
        terms.append(0)
    elif sign in (")", "]") and len(terms) > 1:
        terms.pop()
    elif sign in ("+", "-"):
        terms[-1] += 1
    if len(terms) > MAX_DEPTH:
        raise located(text, column, f"the text is nested too deeply; the limit is {MAX_DEPTH} levels")
    if terms[-1] > MAX_TERMS:
        raise located(text, column, f"a sum has too many terms; the limit is {MAX_TERMS:,}")
