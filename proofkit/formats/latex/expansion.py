"""What LaTeX would read of a paper: inputs followed, macros expanded, false branches left out.

Nothing is run. The commands understood here only rearrange tokens, and their work is bounded.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from proofkit.formats.latex import conditions, definitions, forks, inputs, markers, predicates
from proofkit.formats.latex.files import Files, Place
from proofkit.formats.latex.macros import Macro
from proofkit.formats.latex.sources import Source, opened
from proofkit.formats.latex.tokens import (
    PARAGRAPH,
    VERBATIM,
    Stream,
    Token,
    commands,
    is_command,
    spell,
    tokenize,
    unclosed_brace,
)
from proofkit.language.errors import InputError

MAX_TOKENS_FROM_ONE_USE = 500_000
MAX_TOKENS_PER_BYTE = 10
MAX_NESTING = 255
_ARGUMENTS = dict.fromkeys(commands("frac dfrac tfrac binom"), 2) | {r"\sqrt": 1}

Meaning = Macro | str  # a string names the built-in command that `\let` made it equal to


@dataclass
class Group:
    """An open brace or environment, with the meanings to restore when it closes."""

    name: str
    place: Place
    may_be_argument: bool  # and then TeX may take off the braces
    shadowed: dict[str, Meaning | None] = field(default_factory=dict)


class Expander:
    r"""Expands one paper. In the result each `\begin{name}` and `\end{name}` is a single token."""

    def __init__(self, source: Source, root: Path | None) -> None:
        self.files = Files(source.main, root, source.project)
        self.stream: Stream = Stream(())
        self.open_files: list[Path] = []
        self.meanings: dict[str, Meaning] = {}
        self.environments: dict[str, tuple[Macro, Macro]] = {}
        self.theorems: dict[str, str] = {}  # environment name to printed name
        self.theorem_counters: dict[str, tuple[str, str]] = {}  # of each: its counter, and what resets that
        self.number_formats: list[tuple[int, str, Sequence[str]]] = []  # from where, of which counter
        self.hidden = set(VERBATIM)
        self.perhaps_hidden: dict[str, Token] = {}  # each with the opening of the fork that decides it
        self.forks: list[forks.Fork] = []
        self.open_forks: list[object] = []
        self.conditions_open = 0
        self.built_names: set[str] = set()  # by \csname
        self.packages: set[str] = set()
        self.options = inputs.Options()
        self.document_class = ""
        self.included_only: set[str] | None = None
        self.import_folder = ""
        self.warnings = list(source.warnings)
        self.output: list[Token] = []
        self.groups: list[Group] = []
        self.documents_open = 0
        self.finished = False
        self._from_styles: set[str] = set()
        self._produced = self._produced_at_this_use = 0

    def read_file(self, path: Path, place: Place) -> None:
        if path in self.open_files:
            loop = [*self.open_files[self.open_files.index(path) :], path]
            raise InputError(f"{place}: input loop: {' → '.join(map(self.files.name, loop))}")
        source = self.files.read(path, place)
        self.open_files.append(path)
        try:
            self.read(tokenize(source, self.files.name(path), self.hidden))
        finally:
            self.open_files.pop()

    def read(self, tokens: Iterable[Token]) -> bool:
        r"""Returns whether \endinput cut them short."""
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
                elif token.text == "}":
                    self._close_brace(token.place)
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
            elif fork := forks.named_by(self, token):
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

    def built_in(self, name: str) -> str:
        meaning = self.meanings.get(name)
        return meaning if isinstance(meaning, str) else name

    def define(self, name: str, meaning: Meaning, everywhere: bool = False) -> None:
        if self.output and self.output[-1].text == r"\global":
            everywhere = bool(self.output.pop())
        if everywhere:
            for group in self.groups:
                group.shadowed.pop(name, None)
        # A brace in the preamble is nearly always an argument, such as that of \AtEndPreamble.
        elif self.groups and (self.documents_open or _is_switch(name, meaning)):
            self.groups[-1].shadowed.setdefault(name, self.meanings.get(name))
        self.meanings[name] = meaning
        if self.open_files and self.open_files[-1].suffix in (".sty", ".cls"):
            self._from_styles.add(name)

    def expand(self, token: Token) -> bool:
        """Replaces a macro or a condition by what it stands for. False if the token is neither."""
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

    def apply(self, macro: Macro, use: Token) -> None:
        arguments = macro.read_arguments(self.stream, use.place)
        if arguments is None:
            # This reader has misread the definition, or TeX would refuse the use. It is left as it stands.
            self.meanings.pop(use.text, None)
            self.output.append(use)
            return
        self.charge(1 + macro.size(arguments), use)
        self.stream.push(macro.fill(arguments, use.place))

    def charge(self, size: int, use: Token) -> None:
        self._produced += size
        self._produced_at_this_use += size
        allowed = 4 * MAX_TOKENS_FROM_ONE_USE + MAX_TOKENS_PER_BYTE * self.files.bytes_read
        if self._produced_at_this_use > MAX_TOKENS_FROM_ONE_USE or self._produced > allowed:
            raise InputError(
                f"{use.place}: the macro {use.text} expands for ever, or past the limit on its size"
            )

    def expanded(self, tokens: Sequence[Token]) -> list[Token]:
        r"""Expands as `\edef` does, obeying no definition or input."""
        outer, self.stream = self.stream, Stream(tokens)
        result = []
        try:
            for token in self.stream:
                if token.text in (r"\noexpand", r"\unexpanded"):
                    result += self.stream.argument()
                elif token.text[0] != "\\" or not self.expand(token):
                    result.append(token)
        finally:
            self.stream = outer
        return result

    def word(self) -> str:
        """The next argument, expanded, as a name."""
        return self.name_from(self.stream.argument()).strip()

    def name_from(self, tokens: Sequence[Token]) -> str:
        expanded = self.expanded(tokens)
        for token in expanded:
            if fork := forks.named_by(self, token):
                raise markers.Undecidable(fork.opening, "a name")
        return spell(expanded)

    def name_up_to_endcsname(self, opening: Token) -> str:
        return self.name_from(self.stream.until(r"\endcsname", opening)) or " "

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

    def is_result(self, group: Group) -> bool:
        return group.name in self.theorems or group.name in ("proof", "restatable")

    def _close_brace(self, place: Place) -> None:
        start = self._innermost("{")
        if start is None or any(map(self.is_result, self.groups[start:])):
            raise InputError(f"{place}: unbalanced braces: this }} closes nothing")
        self._close_from(start)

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
                if group.may_be_argument and _is_switch(name, now) and now != meaning:
                    self.define(name, forks.undecided_switch(name))
                elif meaning is None:
                    self.meanings.pop(name, None)
                else:
                    self.meanings[name] = meaning


def _is_switch(name: str, meaning: Meaning | None) -> bool:
    return name.startswith(r"\if") and isinstance(meaning, str)


_COMMANDS: dict[str, Callable[[Expander, Token], None]] = {
    **definitions.COMMANDS,
    **conditions.COMMANDS,
    **inputs.COMMANDS,
}
_KNOWN = {*_COMMANDS, *predicates.CHOICES}


def expand_paper(paper: Path, root: Path | None = None) -> Expander:
    """`paper` is a main file, a folder or an archive."""
    with opened(paper) as source:
        return _expand(source, root)


def _expand(source: Source, root: Path | None) -> Expander:
    expander, main = Expander(source, root), source.main
    start = Place(main.name, 1)
    path = expander.files.find([main.name], start)
    if path is None:
        raise InputError(f"{main}: no such file")
    expander.read(tokenize(definitions.PRELUDE, main.name))
    expander.read_file(path, start)
    if braces := [group for group in expander.groups if group.name == "{"]:
        raise unclosed_brace(braces[-1].place)
    return expander
