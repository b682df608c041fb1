"""LaTeX text as tokens that remember their place, and a stream that reads arguments from them."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from pylatexenc.latexwalker import LatexWalker, LatexWalkerEndOfStream
from pylatexenc.macrospec import LatexContextDb

from proofkit.formats.latex.files import Place
from proofkit.language.errors import InputError

PARAGRAPH = r"\par"
VERBATIM = frozenset(
    ("verbatim", "verbatim*", "Verbatim", "lstlisting", "minted", "comment", "filecontents", "filecontents*")
)

# pylatexenc yields one character at a time, so ordinary text is taken in runs before it is asked.
_ORDINARY = re.compile(r"(?P<words>[^\W_]+(?: [^\W_]+)*)|(?P<space>\s+)|[^\\%]")
# pylatexenc lets every Unicode letter into a name, and no @.
_NAME = re.compile(r"[A-Za-z@]+")
_ENVIRONMENT = re.compile(r"\s*\{([^{}\\]*)\}(?!\})")
_BRACED_LITERAL = r"\{(?P<braced>(?:[^{}\n]|\{[^{}\n]*\})*)\}"
_FENCED_LITERAL = r"(?P<fence>[^\s{A-Za-z])(?P<fenced>[^\n]*?)(?P=fence)"
_LITERALS = {
    "verb": re.compile(r"\*?(?P<fence>[^\sA-Za-z])(?P<fenced>[^\n]*?)(?P=fence)"),
    "lstinline": re.compile(rf"(?:\[[^\]\n]*\])?(?:{_BRACED_LITERAL}|{_FENCED_LITERAL})"),
    "mintinline": re.compile(rf"(?:\[[^\]\n]*\])?\{{\w+\}}(?:{_BRACED_LITERAL}|{_FENCED_LITERAL})"),
    "url": re.compile(r"\{(?P<braced>(?!#)[^{}\n]*)\}"),
    "href": re.compile(r"\{(?!#)[^{}\n]*\}"),
}


class Token(NamedTuple):
    """A command with its backslash, a space, a run of words, or one other character."""

    text: str
    place: Place


def tokenize(source: str, file: str, hidden: Container[str] = VERBATIM) -> Iterator[Token]:
    """Drops comments and the environments in `hidden`, which may grow while the file is being read."""
    walker = LatexWalker(source, latex_context=LatexContextDb(), tolerant_parsing=True)
    state = walker.make_parsing_state()
    position, place = 0, Place(file, 1)
    while position < len(source):
        if ordinary := _ORDINARY.match(source, position):
            end = ordinary.end()
            if ordinary.lastgroup != "space":
                yield Token(ordinary[0], place)
                position = end
                continue
            yield Token(PARAGRAPH if ordinary[0].count("\n") > 1 else " ", place)
        else:
            try:
                found = walker.get_token(position, environments=False, parsing_state=state)
            except LatexWalkerEndOfStream:
                break
            texts, end = _command_or_comment(source, position, found.len, hidden, place)
            for text in texts:
                yield Token(text, place)
        if breaks := source.count("\n", position, end):
            place = Place(file, place.line + breaks)
        position = end
    yield Token(" ", place)


def _command_or_comment(
    source: str, start: int, length: int, hidden: Container[str], place: Place
) -> tuple[list[str], int]:
    """The tokens of what pylatexenc found at `start`, and where it ends."""
    end = start + length
    if source[start] == "%":
        return [], end
    letters = _NAME.match(source, start + 1)
    if not letters:
        return [source[start:end].rstrip() if source[start + 1].strip() else "\\ "], end
    name, after = letters[0], letters.end()
    if name == "begin" and (environment := _ENVIRONMENT.match(source, after)) and environment[1] in hidden:
        closing = rf"\end{{{environment[1]}}}"
        stop = source.find(closing, after)
        if stop < 0:
            raise InputError(rf"{place}: \begin{{{environment[1]}}} is never closed by {closing}")
        return [], stop + len(closing)
    if name in _LITERALS and (literal := _LITERALS[name].match(source, after)):
        parts = literal.groupdict()
        shown = parts.get("braced") or parts.get("fenced") or ""
        return [_inert(character) for character in shown], literal.end()
    return ["\\" + name], end if source[after:end].isspace() else after


def _inert(character: str) -> str:
    if character == "\\":
        return r"\textbackslash"
    return "\\" + character if character in "{}$&#%_" else character


def commands(names: str) -> frozenset[str]:
    """The commands with these names, which are separated by spaces."""
    return frozenset("\\" + name for name in names.split())


def is_command(text: str) -> bool:
    return text[0] == "\\"


def is_standard(command: str) -> bool:
    """Whether it is a symbol, an accent or a font of LaTeX or of its usual packages."""
    return command[1:] in _standard_names()


@cache
def _standard_names() -> frozenset[str]:
    from pylatexenc.latex2text import get_default_latex_context_db

    return frozenset(spec.macroname for spec in get_default_latex_context_db().iter_macro_specs()) - {"today"}


def spell(tokens: Iterable[Token]) -> str:
    return join(token.text for token in tokens)


def join(texts: Iterable[str]) -> str:
    """LaTeX source for token texts, with a space wherever a name would run into what follows."""
    parts: list[str] = []
    after_name = False
    for text in filter(None, texts):
        if after_name and (text[0].isalnum() or text[0] in "*+-=<>"):
            parts.append(" ")
        parts.append(text)
        after_name = text[0] == "\\" and text[-1].isalpha()
    return "".join(parts)


def split_at_commas(tokens: Sequence[Token]) -> list[list[Token]]:
    """The items of a list, where a comma within braces separates nothing."""
    items: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        depth += (token.text == "{") - (token.text == "}")
        if token.text == "," and depth == 0:
            items.append([])
        else:
            items[-1].append(token)
    return items


def key_values(tokens: Sequence[Token]) -> dict[str, list[Token]]:
    """Reads `name=Lemma, style=plain`. An item without a key is left out."""
    pairs = {}
    for item in split_at_commas(tokens):
        texts = [token.text for token in item]
        if "=" in texts:
            at = texts.index("=")
            pairs[spell(item[:at]).strip()] = item[at + 1 :]
    return pairs


class Stream:
    """Tokens to read, with room to put some back in front."""

    def __init__(self, tokens: Iterable[Token]) -> None:
        self._rest = iter(tokens)
        self.waiting: list[Token] = []  # last first
        self.closed = False

    def __iter__(self) -> Iterator[Token]:
        return iter(self.next, None)

    def next(self) -> Token | None:
        return self.waiting.pop() if self.waiting else next(self._rest, None)

    def push(self, tokens: Sequence[Token]) -> None:
        self.waiting.extend(reversed(tokens))

    def close(self) -> None:
        self._rest, self.closed = iter(()), True

    def single(self) -> Token | None:
        """The next token as TeX counts them: a run of words gives up its first character only."""
        token = self.next()
        if token is None or len(token.text) == 1 or is_command(token.text):
            return token
        self.waiting.append(Token(token.text[1:], token.place))
        return Token(token.text[0], token.place)

    def visible(self) -> Token | None:
        token = self.single()
        while token and token.text == " ":
            token = self.single()
        return token

    def take(self, text: str) -> Token | None:
        """The next token after any spaces, if it is this one. Otherwise nothing is consumed."""
        passed = []
        for token in self:
            if token.text == text:
                return token
            passed.append(token)
            if token.text != " ":
                break
        self.push(passed)
        return None

    def until(self, closing: str, opening: Token) -> list[Token]:
        """Everything before the next `closing` that lies outside braces."""
        tokens: list[Token] = []
        depth = 0
        for token in self:
            if token.text == closing and depth == 0:
                return tokens
            depth += (token.text == "{") - (token.text == "}")
            if depth < 0:
                break
            tokens.append(token)
        if closing == "}":
            raise unclosed_brace(opening.place)
        raise InputError(f"{opening.place}: this {opening.text} is never closed by {closing}")

    def argument(self) -> list[Token]:
        """A braced group without its braces, or one token; nothing at the end of a group."""
        token = self.visible()
        if token is None:
            return []
        if token.text == "}":
            self.waiting.append(token)
            return []
        return self.until("}", token) if token.text == "{" else [token]

    def optional(self) -> list[Token] | None:
        opening = self.take("[")
        return self.until("]", opening) if opening else None

    def word(self) -> str:
        return spell(self.argument()).strip()

    def skip(self, arguments: str) -> None:
        """Passes arguments given as letters: `s` a star, `o` an optional one, `m` a required one."""
        for letter in arguments:
            if letter == "s":
                self.take("*")
            elif letter == "o":
                self.optional()
            else:
                self.argument()


def unclosed_brace(place: Place) -> InputError:
    return InputError(f"{place}: unbalanced braces: this {{ is never closed")
