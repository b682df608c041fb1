"""An author's macro: how it reads its arguments, and what it puts in their place."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from proofkit.formats.latex.files import Place
from proofkit.formats.latex.tokens import Stream, Token, commands, key_values, spell

NO_VALUE = r"\NoValue"
TRUE, FALSE = r"\BooleanTrue", r"\BooleanFalse"
# These need TeX's registers or boxes. A macro that uses one is left as it stands.
_TYPESETTER = commands("advance futurelet afterassignment catcode setbox ooalign")
_INTERNAL = re.compile(r"\\(?=\S*@)\S\S+")


class Parameter(NamedTuple):
    form: str  # "required", "optional", "defaulted", "flag", "delimited" or "literal"
    texts: tuple[str, ...] = ()  # the default, the flag, the delimiter or the literal


REQUIRED = Parameter("required")


@dataclass(frozen=True)
class Macro:
    parameters: tuple[Parameter, ...]
    body: tuple[str, ...]
    in_doubt: bool = field(default=False, compare=False)  # an undecided condition bears on its definition

    @cached_property
    def internals(self) -> frozenset[str]:
        """The commands in the body that belong to the insides of LaTeX, unless the author defined them."""
        return frozenset(text for text in self.body if text in _TYPESETTER or _INTERNAL.fullmatch(text))

    @cached_property
    def _template(self) -> tuple[str | int, ...]:
        """The body, with the position of an argument for each `#1`, and `#` for each `##`."""
        parts: list[str | int] = []
        after_hash = False
        for text in self.body:
            if after_hash and text[0] in "123456789":
                parts[-1] = int(text[0]) - 1
                parts.extend([text[1:]] if text[1:] else [])
            elif not (after_hash and text == "#"):
                parts.append(text)
            after_hash = text == "#" and not after_hash
        return tuple(parts)

    def read_arguments(self, stream: Stream, place: Place) -> list[list[Token]] | None:
        """None if a delimiter that the definition asks for does not come."""
        arguments = []
        for form, texts in self.parameters:
            if form == "required":
                arguments.append(stream.argument())
            elif form in ("optional", "defaulted"):  # the latter also takes its default for an empty `[]`
                given = stream.optional()
                given = None if form == "defaulted" and not given else given
                arguments.append([Token(text, place) for text in texts] if given is None else given)
            elif form == "flag":
                arguments.append([Token(TRUE if stream.take(texts[0]) else FALSE, place)])
            elif (delimited := _read_up_to(stream, texts)) is None:
                return None
            elif form == "delimited":
                arguments.append(delimited)
        return arguments

    def fill(self, arguments: Sequence[Sequence[Token]], place: Place) -> list[Token]:
        tokens: list[Token] = []
        for part in self._template:
            if isinstance(part, str):
                tokens.append(Token(part, place))
            elif part < len(arguments):
                tokens.extend(arguments[part])
        return tokens

    def size(self, arguments: Sequence[Sequence[Token]]) -> int:
        """How many tokens `fill` would give."""
        return sum(
            len(arguments[part]) if isinstance(part, int) and part < len(arguments) else 1
            for part in self._template
        )


def _read_up_to(stream: Stream, delimiter: tuple[str, ...]) -> list[Token] | None:
    r"""An argument of `\def` that runs to a delimiter. Nothing is consumed if its group has none."""
    tokens: list[Token] = []
    while token := stream.single():
        tokens.append(token)
        if token.text == "{":
            tokens += [*stream.until("}", token), Token("}", token.place)]
        elif tuple(last.text for last in tokens[-len(delimiter) :]) == delimiter:
            return tokens[: -len(delimiter)]
        elif token.text == "}":
            break
    stream.push(tokens)
    return None


def texts_of(tokens: Sequence[Token]) -> tuple[str, ...]:
    return tuple(token.text for token in tokens)


def latex_parameters(stream: Stream) -> tuple[Parameter, ...]:
    r"""Reads the `[2][default]` of `\newcommand`."""
    digits = "".join(texts_of(stream.optional() or [])).strip()
    parameters = [REQUIRED] * (int(digits) if digits in tuple("123456789") else 0)
    if parameters and (default := stream.optional()) is not None:
        parameters[0] = Parameter("optional", texts_of(default))
    return tuple(parameters)


def xargs_parameters(stream: Stream) -> tuple[Parameter, ...]:
    r"""Reads the `[3][1=a, 3=b]` of `\newcommandx`, which LyX writes."""
    digits = "".join(texts_of(stream.optional() or [])).strip()
    listed = stream.optional() or []
    options, form = key_values(listed), "defaulted" if "usedefault" in spell(listed) else "optional"
    count = int(digits) if digits in tuple("123456789") else 0
    defaults = (options.get(str(k + 1)) for k in range(count))
    return tuple(REQUIRED if value is None else Parameter(form, _unbraced(value)) for value in defaults)


def _unbraced(value: Sequence[Token]) -> tuple[str, ...]:
    stream = Stream(value)
    first = stream.argument()
    return texts_of(value if stream.visible() else first)


def tex_parameters(stream: Stream) -> tuple[Parameter, ...]:
    r"""Reads the `#1,#2` of `\def`, up to the brace that opens its body."""
    delimiters: list[list[str]] = [[]]
    while token := stream.single():
        if token.text in ("{", "}"):
            stream.push([token])
            break
        if token.text == "#":
            delimiters.append([])
        else:
            delimiters[-1].append(token.text)
    lead, *rest = delimiters
    parameters = [Parameter("delimited", tuple(texts[1:])) if texts[1:] else REQUIRED for texts in rest]
    return (Parameter("literal", tuple(lead)), *parameters) if "".join(lead).strip() else tuple(parameters)


def xparse_parameters(signature: Sequence[Token]) -> tuple[Parameter, ...] | None:
    r"""Reads the `s O{1} m` of `\NewDocumentCommand`; None if it holds a rarer kind of argument."""
    stream = Stream(signature)
    parameters = []
    while token := stream.visible():
        match token.text:
            case "m":
                parameters.append(REQUIRED)
            case "o":
                parameters.append(Parameter("optional", (NO_VALUE,)))
            case "O":
                parameters.append(Parameter("optional", texts_of(stream.argument())))
            case "s":
                parameters.append(Parameter("flag", ("*",)))
            case "t":
                parameters.append(Parameter("flag", (stream.word(),)))
            case "+" | "!":
                pass
            case _:
                return None
    return tuple(parameters)
