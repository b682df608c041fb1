r"""Which branch of a condition LaTeX would read: `\if… \else … \fi`, and the forms with braced branches.

No branch is ever guessed. A condition that cannot be decided becomes a fork, of which all are read.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Sequence
from itertools import islice

from proofkit.formats.latex import forks, markers, predicates
from proofkit.formats.latex.expander import Expander
from proofkit.formats.latex.macros import Macro
from proofkit.formats.latex.predicates import BRANCH_ENDS, CHOICES
from proofkit.formats.latex.tokens import Token, join
from proofkit.language.errors import InputError

_SETTER = re.compile(
    r"\\(?:set(?:boolean|toggle|bool)|(?:toggle|bool)(?:true|false))\{(\w+)\}|\\let\\if([\w@]+)"
)


def decide(expander: Expander, token: Token) -> bool:
    """Leaves the branch that counts at the front of the stream. False if the token is no condition."""
    name = token.text
    if name in CHOICES:
        test, letters = CHOICES[name]
        holds = _known(test, expander)
        given = {letter: expander.stream.argument() for letter in letters}
        choose(expander, token, holds, given.get("T", []), given.get("F", []))
    elif name == r"\else" and not expander.conditions_open:
        # Its condition passed for a command with an argument.
        forks.push(
            expander, Token("the condition of this \\else", token.place), [[], *_branches(expander, token)]
        )
    elif name in BRANCH_ENDS:
        if name != r"\fi":
            _branch(expander, token, (r"\fi",))
        expander.conditions_open = max(expander.conditions_open - 1, 0)
    elif name == r"\unless" and (inner := expander.stream.visible()):
        _enter(expander, Token(expander.built_in(inner.text), inner.place), negated=True)
    elif name == r"\ifcase":
        _enter_case(expander, token)
    elif _opens_condition(expander, name, nested=bool(expander.conditions_open)):
        _enter(expander, token)
    else:
        return False
    return True


def choose(
    expander: Expander, token: Token, holds: bool | None, if_so: Sequence[Token], if_not: Sequence[Token]
) -> None:
    if holds is None:
        forks.push(expander, token, [if_so, if_not])
    else:
        expander.charge(len(if_so if holds else if_not), token)
        expander.stream.push(if_so if holds else if_not)


def unsettle(expander: Expander, macro: Macro) -> None:
    """A macro that is not followed may set any switch that it, or a macro in it, mentions setting."""
    pending = [macro]
    seen: set[str] = set()
    while pending:
        body = pending.pop().body
        for found in _SETTER.findall(join(body)):
            name = rf"\if{''.join(found)}"
            expander.define(name, forks.undecided_switch(name), everywhere=True)
        fresh = set(body) - seen
        seen |= fresh
        pending += [inner for text in fresh if isinstance(inner := expander.meanings.get(text), Macro)]


def _known(test: predicates.Test, expander: Expander) -> bool | None:
    try:
        return test(expander)
    except markers.Undecidable:
        return None


def _enter(expander: Expander, token: Token, negated: bool = False) -> None:
    holds = _known(lambda _: predicates.holds(expander, token.text), expander)
    if holds is None:
        forks.push(expander, token, [*_branches(expander, token), []][:2])
    elif holds != negated or _branch(expander, token, (r"\else", r"\fi"))[1] == r"\else":
        expander.conditions_open += 1


def _enter_case(expander: Expander, token: Token) -> None:
    case = predicates.number(expander)
    if case is None:
        forks.push(expander, token, _branches(expander, token, with_default=True))
        return
    end = r"\or"
    while case and end == r"\or":
        case, end = case - 1, _branch(expander, token, BRANCH_ENDS)[1]
    expander.conditions_open += end != r"\fi"


def _branches(expander: Expander, opening: Token, with_default: bool = False) -> list[list[Token]]:
    r"""The branches up to the \fi. With `with_default`, a missing \else is an empty one."""
    branches, ends = [], [""]
    while ends[-1] != r"\fi":
        branch, end = _branch(expander, opening, BRANCH_ENDS)
        branches.append(branch)
        ends.append(end)
    return [*branches, []] if with_default and r"\else" not in ends else branches


def _branch(expander: Expander, opening: Token, ends: Container[str]) -> tuple[list[Token], str]:
    """The tokens up to one of the `ends` of this condition, and that end."""
    tokens: list[Token] = []
    depth = 0
    for token in expander.stream:
        name = expander.built_in(token.text)
        if depth == 0 and name in ends:
            return tokens, name
        named = bool(tokens) and tokens[-1].text == r"\newif"
        tokens.append(token)
        if name == r"\fi":
            depth -= 1
        elif not named and _opens_condition(expander, name, nested=True):
            depth += 1
    name = "condition" if opening.text.startswith(forks.UNDECIDED) else opening.text
    raise InputError(rf"{opening.place}: this {name} is never closed by \fi")


def _opens_condition(expander: Expander, name: str, nested: bool) -> bool:
    r"""Whether an \fi ends it. A command that only begins like a condition has a braced argument.

    Outside any other condition, an \else or \fi right after the braces shows that they were a branch.
    """
    if name in predicates.OF_TEX or name.startswith(forks.UNDECIDED):
        return True
    if not name.startswith(r"\if") or name == r"\iff" or name in CHOICES or name in expander.meanings:
        return False
    ahead = list(islice(expander.stream, 1))
    if ahead and ahead[0].text == "{" and not nested:
        ahead += [*expander.stream.until("}", ahead[0]), Token("}", ahead[0].place)]
        ahead += filter(None, [expander.stream.take(r"\else") or expander.stream.take(r"\fi")])
    expander.stream.push(ahead)
    return not ahead or ahead[0].text not in ("{", "[", "*") or ahead[-1].text in BRANCH_ENDS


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
    if command.text.startswith(r"\provide") and rf"\if{name}" in expander.meanings:
        return
    expander.define(rf"\if{name}", r"\iffalse", everywhere=True)
    for value in ("true", "false"):
        expander.define(
            rf"\{name}{value}", Macro((), (r"\let", rf"\if{name}", rf"\if{value}")), everywhere=True
        )


def _set_switch(expander: Expander, command: Token) -> None:
    name = rf"\if{expander.word()}"
    if command.text.startswith(r"\set"):
        value = join(token.text for token in expander.expanded(expander.stream.argument())).strip().lower()
    else:
        value = "true" if command.text.endswith("true") else "false"
    expander.define(name, rf"\if{value}" if value in ("true", "false") else forks.undecided_switch(name))


COMMANDS: dict[str, Callable[[Expander, Token], None]] = {
    **dict.fromkeys((r"\@ifstar", r"\@ifnextchar"), _choose_by_next),
    **dict.fromkeys((r"\newif", r"\newboolean", r"\newtoggle", r"\newbool"), _new_switch),
    **dict.fromkeys((r"\provideboolean", r"\providetoggle", r"\providebool"), _new_switch),
    **dict.fromkeys((r"\setboolean", r"\settoggle", r"\setbool"), _set_switch),
    **dict.fromkeys((r"\toggletrue", r"\togglefalse", r"\booltrue", r"\boolfalse"), _set_switch),
}
