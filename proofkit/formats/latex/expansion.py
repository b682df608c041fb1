"""What LaTeX would read of a paper: inputs followed, macros expanded, false branches left out.

Nothing is run. The commands understood here only rearrange tokens, and their work is bounded.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path

from proofkit.formats.latex import conditions, definitions, forks, inputs, loops, markers, predicates
from proofkit.formats.latex.expander import Expander, Group, is_switch
from proofkit.formats.latex.files import Place
from proofkit.formats.latex.macros import Macro
from proofkit.formats.latex.sources import PaperSource, opened
from proofkit.formats.latex.tokens import (
    PARAGRAPH,
    Stream,
    Token,
    commands,
    is_command,
    tokenize,
    unclosed_brace,
)
from proofkit.language.errors import InputError

MAX_NESTING = 255
_ARGUMENTS = dict.fromkeys(commands("frac dfrac tfrac binom"), 2) | {r"\sqrt": 1}


class _Interpreter(Expander):
    """The reading loop: it keeps track of groups, and hands each command to the module that knows it."""

    def read(self, tokens: Iterable[Token]) -> bool:
        outer, self.stream = self.stream, Stream(tokens)
        stream = self.stream
        try:
            while not self.finished:
                from_source = not stream.waiting
                if (token := stream.next()) is None:
                    break
                if token.text[0] == "\\":
                    if from_source:
                        self._produced_at_this_use = 0
                    self._obey(token)
                    continue
                if token.text == "{":
                    self._open("{", token.place)
                elif token.text == "}" and not self._close_brace(token.place):
                    continue
                self.output.append(token)
        finally:
            self.stream = outer
        return stream.closed

    def _obey(self, token: Token) -> None:
        try:
            if self.expand(token):
                return
            name = self.built_in(token.text)
            if name == r"\begin":
                self._begin(token)
            elif name == r"\end":
                self._end(token)
            elif name == r"\end@group":
                self._close_environment(ended := self.stream.word(), token.place)
                self._end_doubt(ended)
            elif name in _COMMANDS:
                _COMMANDS[name](self, Token(name, token.place))
            elif fork := self.fork_named_by(token):
                forks.read(self, fork)
            else:
                self._plain_group(name, token.place)
                self._brace_arguments(_ARGUMENTS.get(name, 0))
                self.output.append(Token(name, token.place))
        except RecursionError:
            raise InputError(
                f"{token.place}: {token.text} is nested too deeply, or expands for ever"
            ) from None

    def _brace_arguments(self, count: int) -> None:
        r"""In `\frac1\size`, all that the macro stands for is the denominator."""
        taken: list[Token] = []
        while count and (token := self.stream.visible()):
            count -= 1
            if token.text == "{":
                taken += [token, *self.stream.until("}", token), Token("}", token.place)]
            elif isinstance(macro := self.meanings.get(token.text), Macro) and not macro.parameters:
                taken += [Token("{", token.place), token, Token("}", token.place)]
            else:
                taken.append(token)
                count *= token.text not in self.meanings and token.text not in "[}"
        self.stream.push(taken)

    def expand(self, token: Token) -> bool:
        meaning = self.meanings.get(token.text)
        if isinstance(meaning, Macro):
            if meaning.internals and not self._can_follow(token.text, meaning):
                conditions.unsettle(self, meaning)
                return False
            self.apply(meaning, token)
            return True
        name = meaning or token.text
        if name == r"\expandafter":
            first, second = self.stream.single(), self.stream.single()
            if second and not self.expand(second):
                self.stream.push([second])
            self.stream.push([first] if first else [])
        elif name == r"\csname":
            self.built_names.add(built := "\\" + self.name_up_to_endcsname(token))
            self.stream.push([Token(built, token.place)])
        else:
            return conditions.decide(self, Token(name, token.place))
        return True

    def _can_follow(self, name: str, macro: Macro) -> bool:
        """A style file's intricate macros lay out pages. They are followed only where they can matter."""
        sets_switch = len(macro.body) == 3 and macro.body[0] == r"\let"
        if name in self._from_styles and not sets_switch and not any(map(self.is_result, self.groups)):
            return False
        return all(internal in self.meanings or internal in _KNOWN for internal in macro.internals)

    def _begin(self, token: Token) -> None:
        name = self.word()
        if name == "document":
            self.documents_open += 1
            return
        if name in self.perhaps_hidden:
            self.output.append(self.perhaps_hidden[name])
        self._open(name, token.place)
        if macros := definitions.environment(self, name):
            self.apply(macros[0], Token(rf"\begin{{{name}}}", token.place))
        else:
            self.output.append(Token(rf"\begin{{{name}}}", token.place))

    def _end(self, token: Token) -> None:
        name = self.word()
        if name == "document":
            self.documents_open -= 1
            self.finished = self.documents_open <= 0
        elif macros := definitions.environment(self, name):
            self.stream.push([Token(text, token.place) for text in (r"\end@group", "{", name, "}")])
            self.apply(macros[1], Token(rf"\end{{{name}}}", token.place))
        else:
            self._close_environment(name, token.place)
            self.output.append(Token(rf"\end{{{name}}}", token.place))
            self._end_doubt(name)

    def _end_doubt(self, environment: str) -> None:
        if opening := self.perhaps_hidden.get(environment):
            self.output += [Token(text, opening.place) for text in (markers.OR, markers.NOTHING, markers.END)]

    def _plain_group(self, command: str, place: Place) -> None:
        """Unlike braces, these need not balance: the other half may lie in a macro that is not followed."""
        if command == r"\begingroup" and len(self.groups) < MAX_NESTING // 2:
            self._open(command, place)
        elif command == r"\endgroup" and self.groups and self.groups[-1].name == r"\begingroup":
            self._close_from(len(self.groups) - 1)

    def _open(self, name: str, place: Place) -> None:
        if len(self.groups) >= MAX_NESTING:
            raise InputError(
                f"{place}: more than {MAX_NESTING} braces and environments are open: "
                "they are unbalanced, or a macro expands for ever"
            )
        before = self.output[-1].text if self.output else PARAGRAPH
        after_command = before in ("}", "]") or (is_command(before) and before != PARAGRAPH)
        self.groups.append(Group(name, place, name == "{" and after_command))

    def _innermost(self, name: str) -> int | None:
        return next((k for k in reversed(range(len(self.groups))) if self.groups[k].name == name), None)

    def _close_brace(self, place: Place) -> bool:
        """False for a stray brace, which LaTeX drops."""
        start = self._innermost("{")
        if start is None or any(map(self.is_result, self.groups[start:])):
            self.pass_over(InputError(f"{place}: unbalanced braces: this }} closes nothing"))
            if (
                start is not None
            ):  # it ends an argument in which a result began, and TeX takes those braces off
                del self.groups[start]
            return start is not None
        self._close_from(start)
        return True

    def _close_environment(self, name: str, place: Place) -> None:
        start = self._innermost(name)
        if start is None:
            return
        braces = [group for group in self.groups[start:] if group.name == "{"]
        if not braces:
            self._close_from(start)
        elif self.is_result(self.groups[start]):
            raise unclosed_brace(braces[-1].place)

    def _close_from(self, start: int) -> None:
        while len(self.groups) > start:
            group = self.groups.pop()
            for name, meaning in group.shadowed.items():
                now = self.meanings.get(name)
                if group.may_be_argument and is_switch(name, now) and now != meaning:
                    self.define(name, forks.undecided_switch(name))
                elif meaning is None:
                    self.meanings.pop(name, None)
                else:
                    self.meanings[name] = meaning


_COMMANDS: dict[str, Callable[[Expander, Token], None]] = {
    **definitions.COMMANDS,
    **conditions.COMMANDS,
    **inputs.COMMANDS,
    **loops.COMMANDS,
}
_KNOWN = {*_COMMANDS, *predicates.CHOICES}


def expand_paper(paper: Path, root: Path | None = None, lenient: bool = False) -> Expander:
    """`paper` is a main file, a folder or an archive.

    With `lenient`, a stray closing brace and an input that may not be read are warnings.
    """
    with opened(paper) as source:
        return _expand(source, root, lenient)


def _expand(source: PaperSource, root: Path | None, lenient: bool) -> Expander:
    expander, main = _Interpreter(source, root, lenient), source.main
    start = Place(main.name, 1)
    path = expander.files.find([main.name], start)
    if path is None:
        raise InputError(f"{main}: no such file")
    expander.read(tokenize(definitions.PRELUDE, main.name))
    expander.read_file(path, start)
    if braces := [group for group in expander.groups if group.name == "{"]:
        raise unclosed_brace(braces[-1].place)
    return expander
