"""A document's abbreviations. Each is read where it is used, as if its text stood there in brackets."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

from proofkit.language.errors import InputError
from proofkit.language.tokens import NAME, ParsedText, normal_name, read

_HEAD = re.compile(rf"({NAME})\s*(?:\(\s*({NAME}(?:\s*,\s*{NAME})*)\s*\))?")


@dataclass(frozen=True)
class Definition:
    parameters: tuple[str, ...]
    source: ParsedText


Definitions = Mapping[str, Definition]


def parse_definitions(define: Mapping[str, str]) -> Definitions:
    """Read a table such as `{"r": "s/(2*L)", "f(u)": "u/(1 + u**2)"}`."""
    definitions: dict[str, Definition] = {}
    for head, text in define.items():
        match = _HEAD.fullmatch(normal_name(head).strip())
        if match is None:
            raise InputError(
                f"cannot define {head!r}: write a name such as `r`, or a function such as `f(u)`"
            )
        name, parameters = match[1], tuple(re.findall(NAME, match[2] or ""))
        if name in definitions or len(set(parameters)) < len(parameters):
            raise InputError(f"the definition {head!r} repeats a name")
        try:
            definitions[name] = Definition(parameters, read(text))
        except InputError as error:
            raise InputError(f"in the definition of {name}, {error}") from None
    return definitions
