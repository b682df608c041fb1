"""Rewrite a claim token by token into text that `ast` reads, keeping the way back to each column."""

from __future__ import annotations

import ast
import re
import unicodedata
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import islice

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
      | (?P<string>["'“‘])
      | (?P<sign>\.\.\.|\*\*|[<>=!]=|.)""",
    re.VERBOSE,
)
_QUOTE = re.compile("[\"'“‘”’]")
_SUBSCRIPT = re.compile(rf"_(∞|[0-9]+|{NAME})")
KEYWORDS = ("given", "where")
_SIGNS = {
    **{sign: sign for sign in ("+", "-", "*", "/", "**", "@", "<", ">", "<=", ">=", "==", "!=")},
    **{sign: sign for sign in ("(", ")", "[", "]", ",", ".", "...", ":")},
    **{
        "^": "**",
        "=": "==",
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
_IMPLICATION_HINT = "state a hypothesis apart from the claim, as `given`; or write `not a or b`"
_DOMAIN_HINT = "declare a variable apart from the claim, under `for`; or write `All(relation, (x, 'D'))`"
# What these words mean where an operator is missing beside them. Elsewhere they are names like any other.
_WORD_HINTS = {
    **dict.fromkeys(("if", "then", "implies", "when", "whenever", "given"), _IMPLICATION_HINT),
    **dict.fromkeys(("for", "forall", "in", "where"), _DOMAIN_HINT),
}
_HINTS = {
    **dict.fromkeys("\\${}", _LATEX_HINT),
    "|": "this bar has no partner; write `or` between relations, `given=G` to condition, and `KL(p, q)`",
    "!": "write `not` before a relation",
    **dict.fromkeys("≲≪", "write `lesssim(a, b)`"),
    "~": "write `Expect(e, (h, Q))` for a mean under the law Q",
    "&": "write `and` between relations",
    "'": "a prime cannot be part of a name; write `x1`, or `Diff(e, x)` for a derivative",
    "√": "write `sqrt(x)`",
    **dict.fromkeys("⇒⟹→", _IMPLICATION_HINT),
    **dict.fromkeys("∀∈", _DOMAIN_HINT),
}


def normal_name(name: str) -> str:
    """One spelling for names that look alike, such as the micro sign and mu."""
    return unicodedata.normalize("NFKC", name)


@dataclass(frozen=True)
class ParsedText:
    """A parsed text. Each name, number and string is an `ast.Name` whose `id` is a key of `leaves`.

    A leaf of the kind "sign" is the operator that bars or `!` stand for, which no variable can hide.
    """

    text: str
    root: ast.expr
    leaves: dict[str, tuple[str, str]]
    columns: list[int]
    informal: bool = False  # it has bars, `n!`, `2x` or `a = b`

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


@lru_cache(maxsize=256)
def read(text: str) -> ParsedText:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"the text has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}")
    rewriter = _Rewriter(text)
    if not (pieces := rewriter.run()):
        raise InputError("the text is empty")
    columns = [column for piece, column in pieces for _ in range(len(piece) + 1)]
    try:
        root = ast.parse(" ".join(piece for piece, _ in pieces), mode="eval").body
    except SyntaxError as error:
        offset = (error.offset or 0) - 1
        column = columns[offset] if 0 <= offset < len(columns) - 1 else len(text.rstrip())
        raise located(text, column, f"syntax error: {error.msg}") from None
    except (RecursionError, MemoryError):
        raise InputError(f"the text is nested too deeply; the limit is {MAX_DEPTH} levels") from None
    return ParsedText(text, root, rewriter.leaves, columns, rewriter.informal)


@dataclass
class _Bracket:
    sign: str
    column: int
    start: int  # its place among the pieces
    terms: int = 0
    doubled: bool = False  # a bar directly inside another, and closed directly before it


class _Rewriter:
    def __init__(self, text: str) -> None:
        self.text, self.position = text, 0
        self.leaves: dict[str, tuple[str, str]] = {}
        self.pieces: list[tuple[str, int]] = []
        self.brackets = [_Bracket("", 0, 0)]
        self.informal = False
        self.last = ""  # the kind of the value that has just ended, if one has

    def run(self) -> list[tuple[str, int]]:
        while token := _TOKEN.match(self.text, self.position):
            kind, word, column = token.lastgroup or "", token.group(), token.start()
            self.position = token.end()
            if word in ("|", "‖"):
                self.bars(column, 1 + (word == "‖"))
            elif kind == "sign" or word in ("and", "or", "not"):
                self.sign(word, column)
            elif kind == "power":
                self.add(f"** {self.leaf('number', normal_name(word))}", column, kind)
            elif kind != "space":
                self.operand(kind, self.quoted(column) if kind == "string" else normal_name(word), column)
        if unclosed := [bracket for bracket in self.brackets if bracket.sign == "|"]:
            raise located(self.text, unclosed[-1].column, _HINTS["|"])
        return self.pieces

    def leaf(self, kind: str, word: str) -> str:
        self.leaves[key := f"n{len(self.leaves)}"] = kind, word
        self.informal |= kind == "sign"
        return key

    def add(self, piece: str, column: int, ends: str = "") -> None:
        self.pieces.append((piece, column))
        self.last = ends

    def quoted(self, column: int) -> str:
        """A domain may hold another in quotes, and that one opens after a comma."""
        depth, previous = 1, self.position
        for quote in _QUOTE.finditer(self.text, self.position) if not self.last else ():
            depth += 1 if self.text[previous : quote.start()].rstrip().endswith(",") else -1
            previous = quote.end()
            if depth == 0:
                self.position = previous
                return self.text[column:previous]
        raise located(self.text, column, _HINTS["'"] if self.last else "this quotation is not closed")

    def operand(self, kind: str, word: str, column: int) -> None:
        if self.last == "number" and kind == "name" and not word.startswith("_"):
            self.times(word, column)
        elif self.last:
            before, start = self.pieces[-1]
            for said, place in ((self.leaves.get(before, "  ")[1], start), (word, column)):
                if said in _WORD_HINTS:
                    raise located(self.text, place, f"`{said}` is no operator; {_WORD_HINTS[said]}")
            hint = _LATEX_HINT if "\\" in self.text else "write `*` for a product, as in `x*y`"
            raise located(self.text, column, f"an operator is missing; {hint}")
        self.add(self.leaf(kind, word), column, kind)

    def times(self, factor: str, column: int) -> None:
        """The product in `2x`, unless the number ends a quotient or a power."""
        number = self.leaves[self.pieces[-1][0]][1]
        before = (piece for piece, _ in islice(reversed(self.pieces), 1, None) if piece not in ("+", "-"))
        if (sign := next(before, "")) in ("/", "**"):
            readings = f"`(a{sign}{number})*{factor}` or `a{sign}({number}*{factor})`"
            raise located(self.text, column, f"this has two readings; write {readings}")
        self.informal = True
        self.add("*", column)

    def sign(self, word: str, column: int) -> None:
        previous = [piece for piece, _ in self.pieces[-2:]]
        if word == "!" and self.last:
            if self.last == "!":
                raise located(self.text, column, "`n!!` has two readings; write `(n!)!` or a `Product`")
            return self.add(f". {self.leaf('sign', 'factorial')}", column, "!")
        if word == "=" and previous[0:1] == [","] and self.leaves.get(previous[-1], "  ")[1] in KEYWORDS:
            return self.add("=", column)
        if word in ("=", "==", "-") and self.text.startswith(">", self.position):
            raise located(
                self.text, column, f"`{word}>` is neither `>=` nor an operator; {_IMPLICATION_HINT}"
            )
        if not word.isalpha() and word not in _SIGNS:
            raise located(self.text, column, _HINTS.get(word, f"{word!r} is not part of the claim language"))
        self.informal |= word == "="
        piece, inner = _SIGNS.get(word, word), self.brackets[-1]
        if piece == "(" and self.last == "number":
            self.times("(...)", column)
        if piece in ("(", "["):
            self.open(piece, column)
        elif piece in (")", "]") and inner.sign == "|":
            raise located(self.text, inner.column, _HINTS["|"])
        elif piece in (")", "]") and inner.sign:
            self.brackets.pop()
        elif piece in ("+", "-"):
            inner.terms += 1
            if inner.terms > MAX_TERMS:
                raise located(self.text, column, f"a sum has too many terms; the limit is {MAX_TERMS:,}")
        self.add(piece, column, "bracket" * (piece in (")", "]")))

    def open(self, sign: str, column: int) -> None:
        self.brackets.append(_Bracket(sign, column, len(self.pieces)))
        if len(self.brackets) > MAX_DEPTH:
            raise located(
                self.text, column, f"the text is nested too deeply; the limit is {MAX_DEPTH} levels"
            )

    def bars(self, column: int, count: int) -> None:
        """A bar after a value closes, and any other opens. Two that do both together make a norm."""
        for left in reversed(range(count)):
            if self.last and self.brackets[-1].sign == "|":
                self.close_bar(column, followed=bool(left) or self.text.startswith(("|", "‖"), self.position))
                continue
            if self.last == "number":
                self.times("|...|", column)
            elif self.last:
                raise located(self.text, column, _HINTS["|"])
            self.open("|", column)
            self.add("(", column)

    def close_bar(self, column: int, followed: bool) -> None:
        bar, outer = self.brackets.pop(), self.brackets[-1]
        adjacent = outer.sign == "|" and outer.start == bar.start - 1 and bar.column - outer.column <= 1
        op, closing = "bars", ")"
        if bar.doubled:
            op, closing = self.norm()
        elif adjacent and followed:
            outer.doubled, op = True, ""
        if op:
            self.pieces[bar.start] = f"{self.leaf('sign', op)} (", bar.column
        self.add(closing, column, "bracket")

    def norm(self) -> tuple[str, str]:
        """The operator for double bars with the subscript that follows them, and the end of its call."""
        if (subscript := _SUBSCRIPT.match(self.text, self.position)) is None:
            return "double_bars", ")"
        self.position, word = subscript.end(), normal_name(subscript[1])
        if op := {"2": "double_bars", "F": "fronorm", "op": "opnorm"}.get(word):
            return op, ")"
        return "norm", f", {self.leaf('number' if word.isdigit() else 'name', word)} )"
