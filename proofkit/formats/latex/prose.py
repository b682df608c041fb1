"""A statement of the paper as plain text with formulas between dollar signs."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

from proofkit.formats.latex import markers
from proofkit.formats.latex.displays import read_math
from proofkit.formats.latex.formulas import SILENT, formula, is_font
from proofkit.formats.latex.outline import REFERENCES
from proofkit.formats.latex.tokens import Stream, Token, is_command, spell
from proofkit.language.errors import InputError

_ACCENTS = frozenset("\\" + name for name in "'`^\"~=.cuvHkr")
_SPACES = frozenset(
    ("~", "\\ ", r"\,", r"\;", r"\:", r"\quad", r"\qquad", r"\newline", r"\enspace", r"\thinspace", r"\and")
)
_LISTS = re.compile(r"itemize|enum|description|compactitem|list")
_PICTURES = re.compile(r"tikz|picture|figure|xy|algorithm")
_TYPOGRAPHY = (("---", "—"), ("--", "–"), ("``", "“"), ("''", "”"), ("`", "‘"))


def prose(tokens: Sequence[Token]) -> str:
    """Paragraphs and list items are separated by a blank line. A literal dollar sign is `\\$`."""
    writer = _ProseWriter(Stream(tokens))
    try:
        for token in writer.stream:
            writer.write(token)
    except InputError:
        # A bracket that only looked like an optional argument. The source is still worth showing.
        return spell(tokens).strip()
    return writer.text()


class _ProseWriter:
    def __init__(self, stream: Stream) -> None:
        self.stream = stream
        self._parts: list[str] = []
        self._words: list[str] = []
        self._lists: list[int | None] = []  # the last number of each open list; None for bullets

    def text(self) -> str:
        self._flush()
        paragraphs = (" ".join(paragraph.split()) for paragraph in "".join(self._parts).split("\n\n"))
        return "\n\n".join(filter(None, paragraphs))

    def _flush(self) -> None:
        words = "".join(self._words)
        for typed, printed in _TYPOGRAPHY:
            words = words.replace(typed, printed)
        if words[:1].isdigit() and self._parts:
            words = f" {words}"  # a dollar sign before a digit would read as a price
        self._parts += [words] if words else []
        self._words = []

    def write(self, token: Token) -> None:
        if math := read_math(self.stream, token):
            self._formula(formula(math[0]), displayed=math[1])
        elif token.text in _SPACES:
            self._words.append(" ")
        elif is_command(token.text):
            self._words.append(markers.shown(token.text) or self._command(token.text))
        elif token.text not in "{}":
            self._words.append(token.text)

    def _formula(self, latex: str, displayed: bool) -> None:
        self._flush()
        if not latex:
            return
        if self._parts and self._parts[-1].endswith("$"):
            self._parts.append(" ")
        self._parts.append(f" $${latex}$$ " if displayed else f"${latex}$")

    def _command(self, name: str) -> str:
        stream = self.stream
        if name in SILENT:
            stream.skip(SILENT[name])
            return ""
        if name in (r"\par", "\\\\"):
            stream.skip("" if name == r"\par" else "s")
            return "\n\n"
        if name in REFERENCES or name.startswith(r"\cite") or name in (r"\nameref", r"\pageref"):
            stream.take("*")
            notes = [prose(note) for note in (stream.optional(), stream.optional()) if note]
            label = ", ".join([stream.word().replace("$", r"\$"), *notes])
            return f"({label})" if name == r"\eqref" else f"[{label}]" if "cite" in name else label
        if name == r"\item":
            return "\n\n" + self._item()
        if name == r"\footnote":
            stream.optional()
            note = stream.argument()
            stream.push([Token(" (", note[0].place), *note, Token(")", note[0].place)] if note else [])
            return ""
        if name == r"\hspace":
            stream.skip("sm")
            return " "
        if name.startswith((r"\begin{", r"\end{")):
            return self._environment(name)
        if is_font(name) or name in (r"\underline", r"\paragraph", r"\caption"):
            return ""
        if name in _ACCENTS:
            return _character(f"{name}{{{stream.word()}}}")
        return name if name == r"\$" else name[1] if name[1] in "%&#_{}" else _character(name)

    def _item(self) -> str:
        if label := self.stream.optional():
            self.stream.push([*label, Token(" ", label[0].place)])
            return ""
        if not self._lists or (number := self._lists[-1]) is None:
            return "• "
        self._lists[-1] = number + 1
        return f"({number + 1}) "

    def _environment(self, text: str) -> str:
        command, _, name = text[:-1].partition("{")
        if command == r"\end":
            if _LISTS.search(name) and self._lists:
                self._lists.pop()
        elif _PICTURES.search(name):
            for token in self.stream:
                if token.text == rf"\end{{{name}}}":
                    break
            return f" [{name} not shown] "
        else:
            self.stream.skip("om" if name in ("tabular", "minipage") else "o")
            if _LISTS.search(name):
                self._lists.append(0 if "enum" in name else None)
        return " " if name == "subequations" else "\n\n"


@cache
def _character(command: str) -> str:
    """An accented letter or a symbol. A command that is not known stays visible, so that nothing is lost."""
    from pylatexenc.latex2text import LatexNodes2Text, get_default_latex_context_db

    name = re.match(r"\\([A-Za-z]+|.)", command, re.DOTALL)
    known = name and get_default_latex_context_db().get_macro_spec(name[1])
    if known and (
        command[-1] == "}" or (isinstance(known.simplify_repl, str) and "%" not in known.simplify_repl)
    ):
        return LatexNodes2Text().latex_to_text(command)
    return command + " "
