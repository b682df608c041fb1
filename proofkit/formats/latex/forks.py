"""A condition that only TeX could decide. Every branch is read, and what they disagree on stays in doubt."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import reduce
from itertools import chain

from proofkit.formats.latex import markers
from proofkit.formats.latex.expander import FORK, Expander, Fork, Group, Meaning
from proofkit.formats.latex.macros import Macro, texts_of
from proofkit.formats.latex.tokens import PARAGRAPH, Token, is_standard, spell

UNDECIDED = r"\if in doubt: "  # a condition that is never decided goes on with its doubt


@dataclass(frozen=True)
class _State:
    """What a branch can change. Each field is an attribute of the expander."""

    meanings: dict[str, Meaning]
    environments: dict[str, tuple[Macro, Macro]]
    hidden: set[str]
    packages: set[str]
    document_class: str
    included_only: set[str] | None
    groups: list[Group]
    documents_open: int
    conditions_open: int
    finished: bool


def push(expander: Expander, condition: Token, branches: Sequence[Sequence[Token]]) -> None:
    """Puts one token for all the branches at the front of the stream."""
    name = condition.text
    doubt = name.removeprefix(UNDECIDED) if name.startswith(UNDECIDED) else f"whether {name} holds"
    expander.forks.append(Fork(Token(markers.EITHER + doubt, condition.place), branches))
    expander.stream.push([Token(f"{FORK}{len(expander.forks) - 1}", condition.place)])


def undecided_switch(name: str) -> str:
    return f"{UNDECIDED}whether {name} holds"


def read(expander: Expander, fork: Fork) -> None:
    opening, branches = fork
    key = tuple(map(texts_of, branches))
    if key in expander.open_forks:  # a loop, of which one turn is shown
        expander.output += markers.side_by_side(opening, [[Token("…", opening.place)], []])
        return
    expander.charge(
        sum(map(len, branches)) + len(expander.meanings) // 64, Token("of a condition", opening.place)
    )
    before, start, stream = _saved(expander), len(expander.output), expander.stream
    # If all other branches end the file, the rest of it belongs to the one that goes on.
    going_on = [branch for branch in branches if not _ends_file(branch)]
    states, outputs, closed = [], [], []
    expander.open_forks.append(key)
    try:
        for branch in branches:
            _restore(expander, before)
            takes_rest = len(going_on) == 1 and branch is going_on[0]
            closed.append(expander.read(chain(branch, stream) if takes_rest else branch) or expander.finished)
            states.append(_saved(expander))
            outputs.append(expander.output[start:])
            del expander.output[start:]
    finally:
        expander.open_forks.pop()
    if all(closed):
        stream.close()
    results = [[group for group in state.groups if expander.is_result(group)] for state in (before, *states)]
    if any(list(map(id, open_now)) != list(map(id, results[0])) for open_now in results):
        raise markers.Undecidable(opening, "where a result begins or ends")
    _restore(expander, reduce(lambda a, b: _merged(expander, opening, a, b), states))
    expander.output += _printed(expander, fork, outputs)


def _ends_file(branch: Sequence[Token]) -> bool:
    ending = spell(branch[-8:])
    return r"\endinput" in ending or r"\end{document}" in ending


def _saved(expander: Expander) -> _State:
    return _State(*(copy(getattr(expander, name)) for name in _State.__annotations__))


def _restore(expander: Expander, state: _State) -> None:
    # The tokenizer holds on to the set of hidden environments.
    expander.hidden.intersection_update(state.hidden)
    expander.hidden.update(state.hidden)
    for name in _State.__annotations__.keys() - {"hidden"}:
        setattr(expander, name, copy(getattr(state, name)))


def _printed(expander: Expander, fork: Fork, outputs: list[list[Token]]) -> list[Token]:
    visible = [output if any(map(_is_visible, output)) else [] for output in outputs]
    distinct = list({texts_of(output): output for output in visible}.values())
    if len(distinct) == 1 and not any(_reaches_out(expander, branch) for branch in fork.branches):
        return outputs[0]
    return markers.side_by_side(fork.opening, distinct)


def _is_visible(token: Token) -> bool:
    return token.text not in (" ", PARAGRAPH, r"\relax")


def _reaches_out(expander: Expander, branch: Sequence[Token]) -> bool:
    r"""Whether it ends in a macro that acts on what follows the \fi, as \@firstoftwo does."""
    last = next(filter(_is_visible, reversed(branch)), None)
    meaning = last and expander.meanings.get(last.text)
    return isinstance(meaning, Macro) and bool(meaning.parameters)


def _merged(expander: Expander, opening: Token, a: _State, b: _State) -> _State:
    if a.included_only != b.included_only:
        raise markers.Undecidable(opening, r"what \includeonly leaves in")
    expander.perhaps_hidden.update(dict.fromkeys(a.hidden ^ b.hidden, opening))
    meanings = a.meanings | b.meanings
    for name in _differing(a.meanings, b.meanings):
        meanings[name] = _either_meaning(name, a.meanings.get(name), b.meanings.get(name), meanings)
    environments = a.environments | b.environments
    for name in a.environments.keys() & _differing(a.environments, b.environments) & b.environments.keys():
        begin, end = (
            _either_macro(name, first, second, meanings)
            for first, second in zip(a.environments[name], b.environments[name], strict=True)
        )
        environments[name] = begin, end
    return _State(
        meanings,
        environments,
        a.hidden & b.hidden,
        a.packages & b.packages,
        a.document_class
        if a.document_class == b.document_class
        else f"{a.document_class} {b.document_class}".strip(),
        a.included_only,
        max(a.groups, b.groups, key=len),
        max(a.documents_open, b.documents_open),
        min(a.conditions_open, b.conditions_open),
        a.finished and b.finished,
    )


def _differing(a: Mapping[str, object], b: Mapping[str, object]) -> set[str]:
    return set() if a == b else {name for name in a.keys() | b.keys() if a.get(name) != b.get(name)}


def _either_meaning(name: str, a: Meaning | None, b: Meaning | None, meanings: dict[str, Meaning]) -> Meaning:
    if (a is None or b is None) and not is_standard(name):
        # In the other branch the paper could not use it, but it could ask whether it is defined.
        only = a or b or name
        return replace(only, in_doubt=True) if isinstance(only, Macro) else only
    if any(isinstance(meaning, str) and meaning.startswith(r"\if") for meaning in (a, b)):
        return undecided_switch(name)
    return _either_macro(name, a or name, b or name, meanings)


def _either_macro(name: str, a: Meaning, b: Meaning, meanings: dict[str, Meaning]) -> Macro:
    """A macro that forks where it is used."""
    if isinstance(a, Macro) and a == b:
        return a
    parameters = max((m.parameters for m in (a, b) if isinstance(m, Macro)), key=len, default=())

    def body(meaning: Meaning) -> Iterable[str]:
        if isinstance(meaning, Macro) and meaning.parameters == parameters:
            return meaning.body
        alias = f"{name} number {len(meanings)}"
        meanings[alias] = meaning
        required = (str(k) for k, parameter in enumerate(parameters, 1) if parameter.form == "required")
        return alias, *(text for k in required for text in ("{", "#", k, "}"))

    condition = f"{UNDECIDED}which definition of {name} counts"
    return Macro(parameters, (condition, *body(a), r"\else", *body(b), r"\fi"), in_doubt=True)
