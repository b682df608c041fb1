"""A displayed relation as a claim, where the notation can be read in only one way."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import pairwise

from proofkit.formats.latex.tokens import commands
from proofkit.language import InputError, parse_claim

MAX_LENGTH = 2_000

_SIGNS = {
    "=": "==",
    **dict.fromkeys(("<", r"\lt"), "<"),
    **dict.fromkeys((">", r"\gt"), ">"),
    **dict.fromkeys((r"\le", r"\leq", r"\leqslant", "≤"), "<="),
    **dict.fromkeys((r"\ge", r"\geq", r"\geqslant", "≥"), ">="),
    **dict.fromkeys((r"\ne", r"\neq", "≠"), "!="),
}
_FUNCTIONS = {
    **{"\\" + name: name for name in ("exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{rf"\arc{name}": f"a{name}" for name in ("sin", "cos", "tan")},
    r"\ln": "log",
}
# Capital Delta, Omega and Theta are missing on purpose: they are as often operators as numbers.
_GREEK = commands(
    """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta kappa lambda mu nu xi pi rho
    sigma tau phi varphi chi psi omega ell"""
)
_BRACKETS = {"(": ")", "[": "]", "{": "}"}
_FRACTIONS = (r"\frac", r"\tfrac", r"\dfrac")
_TIMES = (r"\cdot", r"\times")
_BINDERS = {r"\sum": "Sum", r"\prod": "Product"}
_ENDS = {"", "+", "-", "/", ",", ")", "]", "}", r"\}", r"\rvert", r"\rfloor", *_SIGNS, *_TIMES}

_LAYOUT = re.compile(
    r"\\(?:left|right|[bB]igg?[lr]?|displaystyle|textstyle|limits|nolimits)(?![A-Za-z])|\\[,;:! ]|~|\{\}"
)
_REASON = re.compile(r"\\q?quad\s*\(?\{?\\text\{\s*\(?(?:by|since|using|from)\b.*", re.IGNORECASE)
_MARKED_SIGN = re.compile(
    r"\\(?:overset|stackrel)\{\{?(?:\\text\{)?\(\w+\)\}?\}?\}\{\s*(\\[a-z]+|[=<>])\s*\}"
)
_UPRIGHT_E = re.compile(r"\\(?:mathrm|text|operatorname)\s*(?:\{e\}|\be\b)|\{\\rm e\}")
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|\S")
# Three letters in a row may be a name, and d before a letter may be a differential.
_DOUBTFUL = re.compile(
    r"(?<![\\A-Za-z])(?:[A-Za-z]{3}|d\s*(?:[A-Za-z]|\\(?:theta|mu|nu|lambda|tau|xi)))|\d\s+\d"
)


@dataclass(frozen=True)
class Suggestion:
    claim: str
    variables: dict[str, str]  # the widest domains: the relation alone does not give the paper's ranges


class _Ambiguous(Exception):
    pass


def suggest(latex: str) -> Suggestion | None:
    """None for anything that would need a guess, such as `f(x)`, `a/bc`, `A^T`, `x_{t+1}` or `O(n)`."""
    if len(latex) > MAX_LENGTH:
        return None
    plain = _MARKED_SIGN.sub(r" \1 ", _LAYOUT.sub(" ", _REASON.sub("", latex)))
    plain = re.sub(r"\\q?quad\b", " ", plain) if _is_one_statement(plain) else plain
    if _DOUBTFUL.search(_UPRIGHT_E.sub(" ", plain)):
        return None
    plain = _UPRIGHT_E.sub(" e", plain)
    try:
        reader = _Reader(_TOKEN.findall(plain.strip().rstrip(".,; ")))
        suggestion = Suggestion(reader.relation(), reader.variables)
        parse_claim(suggestion.claim, suggestion.variables)
    except (_Ambiguous, InputError, RecursionError):
        return None
    return suggestion


def _is_one_statement(latex: str) -> bool:
    """A wide space is only layout when it stands beside a sign, or at the end."""
    pieces = [_TOKEN.findall(piece) for piece in re.split(r"(?:\s*\\q?quad\b)+", latex)]
    joins = {"+", "-", *_SIGNS, *_TIMES}
    return all(
        not left or not right or left[-1] in joins or right[0] in joins for left, right in pairwise(pieces)
    )


def _is_letter(token: str) -> bool:
    return token in _GREEK or (len(token) == 1 and token.isascii() and token.isalpha())


def _is_atom(text: str) -> bool:
    """A name, a number, a call or a bracket, which needs no brackets of its own."""
    return bool(re.fullmatch(r"[\w.]*(\(\))?", _outside_brackets(text)))


def _outside_brackets(text: str) -> str:
    depth, kept = 0, []
    for character in text:
        depth -= character == ")"
        if depth == 0:
            kept.append(character)
        depth += character == "("
    return "".join(kept)


def _tight(text: str) -> str:
    return text if _is_atom(text) else f"({text})"


def _as_factor(text: str) -> str:
    return f"({text})" if re.search(r"[-+]", _outside_brackets(text)) else text


class _Reader:
    """Recursive descent over the tokens of one relation."""

    def __init__(self, tokens: list[str]) -> None:
        self.variables: dict[str, str] = {}
        self._tokens = tokens
        self._at = 0
        self._bound: list[str] = []
        self._indices: set[str] = set()  # letters that count a sum or stand in a subscript
        self._before_bracket: set[str] = set()
        self._plain: set[str] = set()  # names seen where a function could not stand
        self._in_bars = self._in_limit = False

    def relation(self) -> str:
        parts = [self._sum()]
        while self._peek() in _SIGNS:
            parts += [_SIGNS[self._next()], self._sum()]
        if self._peek() or len(parts) == 1:
            raise _Ambiguous
        if self._before_bracket - self._plain or self._indices & self.variables.keys():
            raise _Ambiguous
        return " ".join(parts)

    def _peek(self) -> str:
        return self._tokens[self._at] if self._at < len(self._tokens) else ""

    def _next(self) -> str:
        token = self._peek()
        self._at += 1
        return token

    def _accept(self, *tokens: str) -> bool:
        found = self._peek() in tokens
        self._at += found
        return found

    def _expect(self, token: str) -> None:
        if not self._accept(token):
            raise _Ambiguous

    def _at_factor(self) -> bool:
        return self._peek() not in _ENDS and not (self._in_bars and self._peek() == "|")

    def _sum(self) -> str:
        text = "-" if self._accept("-") else ""
        text += self._term()
        while self._peek() in ("+", "-"):
            text += f" {self._next()} {self._term()}"
        return text

    def _term(self) -> str:
        text = self._power()
        capitals = _is_capital(text)
        while True:
            if self._accept("/"):
                text += f"/{self._divisor(self._power())}"
                if self._at_factor() or self._peek() == "/":
                    raise _Ambiguous
            elif self._accept(*_TIMES):
                text += f"*{self._power()}"
            elif self._at_factor():
                if self._peek().isdigit() or (text.isdigit() and self._at_numeric_fraction()):
                    raise _Ambiguous  # a superscript of two digits, or a mixed number
                factor = self._power()
                # Two capitals side by side may be matrices, which do not commute.
                if capitals and _is_capital(factor):
                    raise _Ambiguous
                capitals = capitals or _is_capital(factor)
                text += f"*{factor}"
            else:
                return text

    def _at_numeric_fraction(self) -> bool:
        numerator = "".join(self._tokens[self._at + 1 : self._at + 3]).lstrip("{")
        return self._peek() in _FRACTIONS and numerator[:1].isdigit()

    @staticmethod
    def _divisor(text: str) -> str:
        return text if _is_atom(text.replace("**", "")) and text.count(")") < 2 else _tight(text)

    def _power(self) -> str:
        if (
            self._peek() == "e"
            and "e" not in self._bound
            and self._tokens[self._at + 1 : self._at + 2] == ["^"]
        ):
            self._at += 2
            return f"exp({self._argument()})"
        base = self._atom()
        if self._accept("!"):
            if self._peek() == "!":
                raise _Ambiguous
            base = f"factorial({base[1:-1] if _outside_brackets(base) == '()' else base})"
        if not self._accept("^"):
            return base
        # T may be a transpose, (k) an iterate, c a complement, and the -1 of a capital an inverse matrix.
        exponent = self._argument()
        if (
            exponent in ("T", "c")
            or _outside_brackets(exponent) == "()"
            or (exponent == "-1" and _is_capital(base))
        ):
            raise _Ambiguous
        return f"{_tight(base)}**{_tight(exponent)}"

    def _argument(self) -> str:
        """A braced group, or the one token that TeX would take."""
        if self._accept("{"):
            return self._enclosed("}")
        token = self._next()
        if token.isdigit():
            return token
        return "oo" if token == r"\infty" and self._in_limit else self._name(token)

    def _enclosed(self, closing: str) -> str:
        outer, self._in_bars = self._in_bars, closing == "|"
        text = self._sum()
        self._expect(closing)
        self._in_bars = outer
        return text

    def _atom(self) -> str:
        token = self._next()
        if token.isdigit():
            while self._peek().isdigit() or self._peek() == ".":
                token += self._next()
            return token
        if token in _BRACKETS:
            inside = self._enclosed(_BRACKETS[token])
            if token == "{" and _as_factor(inside) != inside:
                raise _Ambiguous  # braces do not print, so a reader does not see this grouping
            return _tight(inside) if token == "{" else f"({inside})"
        if token in ("|", r"\lvert"):
            inside = self._enclosed("|" if token == "|" else r"\rvert")
            if _is_capital(inside):
                raise _Ambiguous  # the size of a set, or a determinant
            return f"Abs({inside})"
        if token == r"\lfloor":
            return "floor(" + self._enclosed(r"\rfloor") + ")"
        if token in _FRACTIONS:
            fraction = f"{_as_factor(self._argument())}/{self._divisor(self._argument())}"
            if self._peek() in ("^", "!"):
                raise _Ambiguous  # in print it seems to belong to the numerator
            return f"({fraction})" if self._at_factor() else fraction
        if token == r"\binom":
            return f"binomial({self._argument()}, {self._argument()})"
        if token == r"\sqrt" and self._peek() != "[":
            return f"sqrt({self._argument()})"
        if token in _FUNCTIONS:
            return self._function(_FUNCTIONS[token])
        if token in (r"\max", r"\min"):
            return self._extreme(token[1:].capitalize())
        if token in _BINDERS:
            return self._binder(_BINDERS[token])
        if token == r"\infty" and self._in_limit:
            return "oo"
        return self._variable(token)

    def _function(self, name: str) -> str:
        power = self._argument() if self._accept("^") else ""
        if power and (not power.isdigit() or name in ("log", "exp")):
            raise _Ambiguous
        if self._peek() in ("(", "["):
            argument = self._enclosed(_BRACKETS[self._next()])
            if self._peek() in ("^", "!"):
                raise _Ambiguous
        else:
            argument = self._power()
            if self._peek() in ("/", *_TIMES) or (self._at_factor() and self._peek() not in _FUNCTIONS):
                raise _Ambiguous
        return f"{name}({argument})" + (f"**{power}" if power else "")

    def _extreme(self, name: str) -> str:
        closing = {"(": ")", r"\{": r"\}"}.get(self._next())
        options = [self._sum()]
        while self._accept(","):
            options.append(self._sum())
        if closing is None or len(options) < 2:
            raise _Ambiguous
        self._expect(closing)
        return f"{name}({', '.join(options)})"

    def _binder(self, name: str) -> str:
        self._expect("_")
        self._expect("{")
        index = self._next()
        if not _is_letter(index):
            raise _Ambiguous
        self._expect("=")
        self._in_limit = True
        low = self._enclosed("}")
        self._expect("^")
        high = self._argument()
        self._in_limit = False
        index = index.lstrip("\\")
        self._bound.append(index)
        self._indices.add(index)
        body = self._term()
        self._bound.pop()
        return f"{name}({body}, ({index}, {low}, {high}))"

    def _variable(self, token: str) -> str:
        if not self._accept("_"):
            return self._name(token)
        end = self._at + 1
        if self._peek() == "{" and "}" in self._tokens[self._at :]:
            end = self._tokens.index("}", self._at) + 1
        subscript = "".join(self._tokens[self._at : end]).strip("{}").lstrip("\\")
        self._at = end
        if not re.fullmatch(r"\d+|[A-Za-z]|min|max", subscript) or subscript in self._bound:
            raise _Ambiguous
        self._indices.add(subscript)
        return self._name(token, f"_{subscript}")

    def _name(self, token: str, subscript: str = "") -> str:
        if not _is_letter(token):
            raise _Ambiguous
        name = token.lstrip("\\") + subscript
        if name in ("e", "O", "o") or (name == "i" and name not in self._bound):
            raise _Ambiguous  # a constant, an order of growth, or the imaginary unit
        # `n(n + 1)` is a product only if n is seen to be a number elsewhere.
        (self._before_bracket if self._is_applied() else self._plain).add(name)
        if name != "pi" and name not in self._bound:
            self.variables[name] = "int" if self._in_limit else self.variables.get(name, "real")
        return name

    def _is_applied(self) -> bool:
        """Whether a bracket follows, perhaps after an exponent, as in `f(x)` and `f^2(x)`."""
        at = self._at
        if self._peek() == "^":
            rest = self._tokens[at + 1 :]
            at += 1 + (rest.index("}") + 1 if rest[:1] == ["{"] and "}" in rest else 1)
        return self._tokens[at : at + 1] in (["("], ["["])


def _is_capital(text: str) -> bool:
    return bool(re.match(r"[A-Z](?![A-Za-z])", text))
