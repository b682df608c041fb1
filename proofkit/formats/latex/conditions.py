r"""Which branch of a condition LaTeX would read: `\if… \else … \fi`, and the forms with braced branches."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING

from proofkit.formats.latex.macros import NO_VALUE, TRUE, Macro
from proofkit.formats.latex.tokens import Stream, Token, commands, is_command, spell
from proofkit.language.errors import InputError

if TYPE_CHECKING:
    from proofkit.formats.latex.expansion import Expander

_CONSTANT = {r"\iftrue": True, r"\iffalse": False, r"\ifmmode": True, r"\ifpdf": True}
_OF_TEX = commands("if ifx ifnum ifdim ifodd ifcase ifcat ifdefined ifcsname") | _CONSTANT.keys()
_COMPARE = {"<": operator.lt, "=": operator.eq, ">": operator.gt}


def decide(expander: Expander, token: Token) -> bool:
    """Leaves the branch that counts at the front of the stream. False if the token is no condition."""
    name = token.text
    if name in CHOICES:
        _choose(expander, token)
    elif name in (r"\else", r"\or"):
        _skip_branch(expander, token, (r"\fi",))
    elif name == r"\unless" and (test := expander.stream.visible()):
        if _holds(expander, Token(expander.built_in(test.text), test.place)):
            _skip_branch(expander, token, (r"\else", r"\fi"))
    elif _opens_condition(expander, name):
        holds = _holds(expander, token)
        if not holds:
            skipped = _skip_branch(expander, token, (r"\else", r"\fi"))
            _warn_if_guessed(expander, token, holds, skipped)
    else:
        return name == r"\fi"
    return True


def _opens_condition(expander: Expander, name: str) -> bool:
    r"""Whether an \fi ends it. A command that only begins like a condition has a braced argument."""
    if name in _OF_TEX:
        return True
    if not name.startswith(r"\if") or name == r"\iff" or name in CHOICES or name in expander.meanings:
        return False
    following = expander.stream.next()
    expander.stream.push([following] if following else [])
    return not (following and following.text in ("{", "[", "*"))


def _holds(expander: Expander, token: Token) -> bool | None:
    """None where only TeX itself could tell."""
    stream = expander.stream
    match token.text:
        case r"\ifx":
            first, second = stream.single(), stream.single()
            return _same_meaning(expander, first.text, second.text) if first and second else None
        case r"\if":
            return _next_character(expander) == _next_character(expander)
        case r"\ifdefined":
            return stream.word() in expander.meanings
        case r"\ifcsname":
            return "\\" + expander.name_up_to_endcsname(token) in expander.meanings
        case r"\ifnum":
            left, sign, right = _number(expander), _next_character(expander), _number(expander)
            return (
                None if left is None or right is None or sign not in _COMPARE else _COMPARE[sign](left, right)
            )
        case r"\ifplastex":
            return "blueprint" in expander.packages
    return _CONSTANT.get(token.text)


def _same_meaning(expander: Expander, first: str, second: str) -> bool:
    """A command that the paper has not defined is taken to be undefined, when that is what is asked."""
    if first.endswith("undefined"):
        first, second = second, first
    if second.endswith("undefined") or second == r"\relax":
        return is_command(first) and expander.meanings.get(first, r"\relax") == r"\relax"
    return expander.meanings.get(first, first) == expander.meanings.get(second, second)


def _next_unexpandable(expander: Expander) -> Token | None:
    while (token := expander.stream.single()) and token.text[0] == "\\" and expander.expand(token):
        pass
    return token


def _next_character(expander: Expander) -> str:
    token = _next_unexpandable(expander)
    if token and token.text == r"\detokenize":
        expander.stream.push(expander.stream.argument())
        token = expander.stream.single()
    if token and token.text in ("{", "}"):
        expander.stream.push([token])
    return token.text if token else ""


def _number(expander: Expander) -> int | None:
    digits = ""
    while token := _next_unexpandable(expander):
        if token.text in "0123456789" and len(digits) < 10:
            digits += token.text
        elif token.text != " ":
            expander.stream.push([token])
            break
        elif digits:
            break
    return int(digits) if digits else None


def _skip_branch(expander: Expander, opening: Token, ends: tuple[str, ...]) -> list[Token]:
    skipped: list[Token] = []
    depth = 0
    for token in expander.stream:
        name = expander.built_in(token.text)
        if depth == 0 and name in ends:
            return skipped
        if name == r"\newif":
            expander.stream.visible()
        elif name == r"\fi":
            depth -= 1
        elif _opens_condition(expander, name):
            depth += 1
        skipped.append(token)
    raise InputError(rf"{opening.place}: this {opening.text} is never closed by \fi")


def _warn_if_guessed(expander: Expander, token: Token, holds: bool | None, skipped: list[Token]) -> None:
    if holds is None and any(
        other.text in (r"\label", r"\uses", r"\input", r"\include") for other in skipped
    ):
        expander.warnings.append(
            f"{token.place}: cannot tell whether {token.text} holds; it is read as false"
        )


def _choose(expander: Expander, token: Token) -> None:
    test, branches = CHOICES[token.text]
    holds = test(expander)
    given = {branch: expander.stream.argument() for branch in branches}
    _warn_if_guessed(expander, token, holds, given.get("T", []))
    chosen = given.get("T" if holds else "F", [])
    expander.charge(len(chosen), token)
    expander.stream.push(chosen)


def _if_then_else(expander: Expander) -> bool | None:
    test = Stream(expander.stream.argument())
    negated = bool(test.take(r"\not") or test.take(r"\NOT"))
    match test.word():
        case r"\boolean":
            holds = _switch(expander, test.word())
        case r"\equal":
            holds = spell(expander.expanded(test.argument())) == spell(expander.expanded(test.argument()))
        case r"\isempty":
            holds = not test.word()
        case r"\isundefined":
            holds = test.word() not in expander.meanings
        case _:
            return None
    return None if holds is None or test.visible() else holds != negated


def _switch(expander: Expander, name: str) -> bool | None:
    return _CONSTANT.get(expander.built_in(rf"\if{name}"))


def _choose_by_next(expander: Expander, command: Token) -> None:
    stream = expander.stream
    wanted = "*" if command.text == r"\@ifstar" else stream.word()
    if_found, otherwise = stream.argument(), stream.argument()
    found = stream.take(wanted)
    if found and command.text != r"\@ifstar":
        stream.push([found])
    expander.charge(len(if_found) + len(otherwise), command)
    stream.push(if_found if found else otherwise)


def _new_switch(expander: Expander, command: Token) -> None:
    name = expander.stream.word().removeprefix(r"\if")
    expander.define(rf"\if{name}", r"\iffalse", everywhere=True)
    for value in ("true", "false"):
        expander.define(
            rf"\{name}{value}", Macro((), (r"\let", rf"\if{name}", rf"\if{value}")), everywhere=True
        )


def _set_switch(expander: Expander, command: Token) -> None:
    name = expander.word()
    value = expander.word().lower() if command.text.startswith(r"\set") else command.text
    expander.define(rf"\if{name}", r"\iftrue" if value.endswith("true") else r"\iffalse", everywhere=True)


# Each test, and the branches that follow it.
CHOICES: dict[str, tuple[Callable[[Expander], bool | None], str]] = {
    r"\ifthenelse": (_if_then_else, "TF"),
    r"\iftoggle": (lambda expander: _switch(expander, expander.word()), "TF"),
    r"\ifbool": (lambda expander: _switch(expander, expander.word()), "TF"),
    r"\nottoggle": (lambda expander: _switch(expander, expander.word()), "FT"),
    r"\ifblank": (lambda expander: not expander.stream.word(), "TF"),
    r"\ifstrempty": (lambda expander: not expander.stream.word(), "TF"),
    r"\ifstrequal": (lambda expander: expander.stream.word() == expander.stream.word(), "TF"),
    r"\ifdef": (lambda expander: expander.stream.word() in expander.meanings, "TF"),
    r"\@ifundefined": (lambda expander: "\\" + expander.word() in expander.meanings, "FT"),
    r"\@ifpackageloaded": (lambda expander: expander.word() in expander.packages, "TF"),
}
for _branches in ("TF", "T", "F"):
    CHOICES[rf"\IfNoValue{_branches}"] = (lambda expander: expander.stream.word() == NO_VALUE, _branches)
    CHOICES[rf"\IfValue{_branches}"] = (lambda expander: expander.stream.word() != NO_VALUE, _branches)
    CHOICES[rf"\IfBoolean{_branches}"] = (lambda expander: expander.stream.word() == TRUE, _branches)

COMMANDS: dict[str, Callable[[Expander, Token], None]] = {
    **dict.fromkeys((r"\@ifstar", r"\@ifnextchar"), _choose_by_next),
    **dict.fromkeys((r"\newif", r"\newboolean", r"\provideboolean", r"\newtoggle", r"\newbool"), _new_switch),
    **dict.fromkeys((r"\setboolean", r"\settoggle", r"\setbool"), _set_switch),
    **dict.fromkeys((r"\toggletrue", r"\togglefalse", r"\booltrue", r"\boolfalse"), _set_switch),
}
