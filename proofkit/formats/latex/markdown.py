"""Markdown with dollar signs, rewritten as LaTeX in which every formula keeps its line."""

from __future__ import annotations

import re

MARKDOWN_SUFFIXES = (".md", ".markdown", ".qmd", ".rmd")
RESULTS = ("theorem", "lemma", "proposition", "corollary", "definition", "remark", "claim", "assumption")
_PIECE = re.compile(
    r"""^[ \t>]*```math[ \t]*$(?P<fenced>.*?)^[ \t>]*```
    | (?P<hidden>^[ \t>]*(?P<fence>```|~~~).*?^[ \t>]*(?P=fence) | <!--.*?--> | \A---\n.*?^---$)
    | \$`(?P<ticked>[^`]+)`\$
    | (?P<code>`[^`\n]*`)
    | (?P<escaped>\\[$\\])
    | (?P<math>\$\$.+?\$\$ | \\\[.+?\\\] | \\\(.+?\\\)
        | \\begin\{(?P<name>[A-Za-z]+\*?)\}.*?\\end\{(?P=name)\}
        | \$(?:[^$\n\\]|\\.|\n(?![ \t]*\n))+\$(?!\d))""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_FORMULA = "\0"  # no text that is read holds one
_NAMES = "|".join(RESULTS)
_RUN_IN = re.compile(
    rf"(?i)\s*(?P<mark>#+\s*[*_]*|[*_]*)(?P<kind>{_NAMES}|proof)\b(?P<of> of\b(?:[^.:*_\n]|\.\d)*)?"
    r"(?P<number> [A-Z]?\.?\d+(?:\.\d+)*)?[*_]*(?: \((?P<title>[^()]*)\))?(?P<end>[.:]?[*_]+[.:]?|[.:]|\s*$)"
)
_HEADING = re.compile(r"\s*(#+)\s+(.*)")
_MENTION = re.compile(rf"(?i)\b({_NAMES}) ([A-Z]?\.?\d+(?:\.\d+)*)")
_ITEM = re.compile(r"\s*(?:[-+*]|\d+\.)\s")
_END_OF_PROOF = re.compile(r"∎|□|■|\bQ\.?E\.?D\b")
_INERT = str.maketrans({"\\": " ", "%": r"\%", "{": "(", "}": ")", "$": r"\$", "#": r"\#", "*": "", "_": " "})


def as_latex(markdown: str) -> str:
    formulas: list[str] = []

    def set_aside(piece: re.Match[str]) -> str:
        if piece["hidden"] or piece["code"] or piece["escaped"]:
            return "\n" * piece[0].count("\n")
        math = piece["math"] or (rf"\[{piece['fenced']}\]" if piece["fenced"] else f"${piece['ticked']}$")
        if re.fullmatch(r"\W*\\(?:(?:black)?square|qed|Box)\W*", math) and "\n" not in math:
            return "∎"
        formulas.append(re.sub(r"(?m)^[ \t]*> ", "", math) if _is_quoted(markdown, piece.start()) else math)
        return _FORMULA

    writer = _LatexFromMarkdown()
    text = "\n".join(map(writer.line, _PIECE.sub(set_aside, markdown).split("\n"))) + writer.close()
    restored = iter(formulas)
    return re.sub(_FORMULA, lambda _: next(restored), text)


def _is_quoted(text: str, position: int) -> bool:
    return text[text.rfind("\n", 0, position) + 1 : position].lstrip().startswith(">")


class _LatexFromMarkdown:
    """A statement runs to the next heading, statement or proof; a proof also ends at its closing mark."""

    def __init__(self) -> None:
        self._open, self._level, self._titled = "", 0, False

    def close(self) -> str:
        ended, self._open = self._open, ""
        return rf"\end{{{ended}}}" if ended else ""

    def line(self, line: str) -> str:
        line = line.lstrip("> \t")
        heading = _HEADING.match(line)
        if (start := _RUN_IN.match(line)) and (start["mark"] or start["end"].strip()):
            self._level = len(heading[1]) if heading else 0
            return self.close() + self._begin(start) + self._words(line[start.end() :])
        if heading and self._open == "proof" and len(heading[1]) > max(self._level, 2):
            return rf"\par {self._words(heading[2])}.\par "  # a step or a case of the proof
        if heading:
            command = "title" if heading[1] == "#" and not self._titled else "section"
            self._titled = True
            return rf"{self.close()}\{command}{{{self._words(heading[2])}}}"
        if item := _ITEM.match(line):
            return rf"\item {self._words(line[item.end() :])}"
        return self._words(line)

    def _begin(self, start: re.Match[str]) -> str:
        self._open = kind = start["kind"].lower()
        title = f"Proof{start['of']}" if start["of"] else start["title"]
        label = rf"\label{{{kind}-{start['number'].strip()}}}" if start["number"] and kind != "proof" else ""
        return rf"\begin{{{kind}}}" + (f"[{{{_plain(title)}}}]" if title else "{}") + label + " "

    def _words(self, text: str) -> str:
        return _plain(text) + (self.close() if self._open == "proof" and _END_OF_PROOF.search(text) else "")


def _plain(text: str) -> str:
    return _MENTION.sub(
        lambda name: rf"{name[1]} \ref{{{name[1].lower()}-{name[2]}}}", text.translate(_INERT)
    )
