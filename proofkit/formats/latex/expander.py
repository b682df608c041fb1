"""The state of a paper that is being expanded, and the services that every command uses."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from proofkit.formats.latex import markers
from proofkit.formats.latex.files import Files, Place
from proofkit.formats.latex.macros import Macro
from proofkit.formats.latex.sources import PaperSource
from proofkit.formats.latex.tokens import VERBATIM, Stream, Token, spell, tokenize
from proofkit.language.errors import InputError

MAX_TOKENS_FROM_ONE_USE = 500_000
MAX_TOKENS_PER_BYTE = 10
FORK = r"\fork number "  # the token of a fork goes on with its number

Meaning = Macro | str  # a string names the built-in command that `\let` made it equal to


@dataclass
class Group:
    """An open brace or environment, with the meanings to restore when it closes."""

    name: str
    place: Place
    may_be_argument: bool  # and then TeX may take off the braces
    shadowed: dict[str, Meaning | None] = field(default_factory=dict)


class Fork(NamedTuple):
    """A condition that only TeX could decide, with all its branches."""

    opening: Token
    branches: Sequence[Sequence[Token]]


@dataclass
class Options:
    """The options of the paper's own classes and packages, which often set its switches."""

    given: dict[str, set[str]] = field(default_factory=dict)  # by package; those of the class under ""
    declared: dict[str, list[Token]] = field(default_factory=dict)  # by the file that is being read


class Expander(ABC):
    r"""Expands one paper. In the result each `\begin{name}` and `\end{name}` is a single token.

    Commands call back into the reading loop, so it is declared here and written in `expansion`, above them.
    """

    def __init__(self, source: PaperSource, root: Path | None, lenient: bool = False) -> None:
        self.lenient = lenient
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
        self.forks: list[Fork] = []
        self.open_forks: list[object] = []
        self.conditions_open = 0
        self.built_names: set[str] = set()  # by \csname
        self.packages: set[str] = set()
        self.options = Options()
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

    @abstractmethod
    def read(self, tokens: Iterable[Token]) -> bool:
        r"""Obeys the tokens and adds to the output. Returns whether \endinput cut them short."""

    @abstractmethod
    def expand(self, token: Token) -> bool:
        """Replaces a macro or a condition by what it stands for. False if the token is neither."""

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

    def pass_over(self, fault: InputError) -> None:
        """For a fault after which LaTeX goes on. A lenient reading only warns of it."""
        if not self.lenient:
            raise fault
        self.warnings.append(str(fault))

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
        elif self.groups and (self.documents_open or is_switch(name, meaning)):
            self.groups[-1].shadowed.setdefault(name, self.meanings.get(name))
        self.meanings[name] = meaning
        if self.open_files and self.open_files[-1].suffix in (".sty", ".cls"):
            self._from_styles.add(name)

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
            if fork := self.fork_named_by(token):
                raise markers.Undecidable(fork.opening, "a name")
        return spell(expanded)

    def name_up_to_endcsname(self, opening: Token) -> str:
        name = self.stream.until(r"\endcsname", opening)
        # One name may be built within another.
        while (texts := [token.text for token in name]).count(r"\csname") > texts.count(r"\endcsname"):
            name += [Token(r"\endcsname", opening.place), *self.stream.until(r"\endcsname", opening)]
        return self.name_from(name) or " "

    def is_result(self, group: Group) -> bool:
        return group.name in self.theorems or group.name in ("proof", "restatable")

    def fork_named_by(self, token: Token) -> Fork | None:
        return self.forks[int(token.text.removeprefix(FORK))] if token.text.startswith(FORK) else None


def is_switch(name: str, meaning: Meaning | None) -> bool:
    return name.startswith(r"\if") and isinstance(meaning, str)
