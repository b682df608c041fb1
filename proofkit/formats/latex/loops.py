"""The loops over a list with which papers define a macro for each letter."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from proofkit.formats.latex.expander import Expander
from proofkit.formats.latex.tokens import Token, is_command, split_at_commas


def _items(tokens: Sequence[Token]) -> list[list[Token]]:
    items = ([token for token in item if token.text != " "] for item in split_at_commas(tokens))
    return [item for item in items if item]


def _run(expander: Expander, command: Token, turns: Sequence[Sequence[Token]]) -> None:
    expander.charge(sum(map(len, turns)), command)
    expander.stream.push([token for turn in turns for token in turn])


def _with_a_handler(expander: Expander, command: Token) -> None:
    r"""etoolbox gives each item to a command, which for `\docsvlist` is `\do`."""
    stream, place = expander.stream, command.place
    handler = stream.argument() if command.text == r"\forcsvlist" else [Token(r"\do", place)]
    items = _items(stream.argument())
    _run(expander, command, [[*handler, Token("{", place), *item, Token("}", place)] for item in items])


def _with_a_variable(expander: Expander, command: Token) -> None:
    r"""`\foreach \x in {a, ..., z} {body}`. Any other loop of pgf draws a picture, and is left as it is."""
    stream = expander.stream
    variable = stream.visible()
    has_in = stream.take("in") if variable and is_command(variable.text) else None
    opening = stream.take("{") if has_in else None
    listed = [opening, *stream.until("}", opening), Token("}", opening.place)] if opening else []
    brace = stream.take("{") if opening else None
    body = stream.until("}", brace) if brace else []
    items = _letters_spelt_out(_items(listed[1:-1]))
    if variable and items and any(token.text in (r"\gdef", r"\xdef") for token in body):
        turns = [
            [each for token in body for each in (item if token.text == variable.text else [token])]
            for item in items
        ]
        _run(expander, command, turns)
        return
    expander.output.append(command)
    braced = [brace, *body, Token("}", brace.place)] if brace else []
    stream.push([token for token in (variable, has_in, *listed, *braced) if token])


def _letters_spelt_out(items: list[list[Token]]) -> list[list[Token]]:
    texts = ["".join(token.text for token in item) for item in items]
    if "..." not in texts:
        return items
    first, last = texts[0], texts[-1]
    if len(texts) != 3 or not all(len(end) == 1 and end.isascii() and end.isalpha() for end in (first, last)):
        return []
    return [[Token(chr(code), items[0][0].place)] for code in range(ord(first), ord(last) + 1)]


COMMANDS: dict[str, Callable[[Expander, Token], None]] = {
    r"\forcsvlist": _with_a_handler,
    r"\docsvlist": _with_a_handler,
    r"\foreach": _with_a_variable,
}
