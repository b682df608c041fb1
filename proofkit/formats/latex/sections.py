"""A TOML document cut at its `[[node]]` and `[[node.line]]` headers, with every character kept."""

from __future__ import annotations

import re
import tomllib
from dataclasses import dataclass, field
from typing import Any

_HEADER = re.compile(r"^[ \t]*\[\[[ \t]*node([ \t]*\.[ \t]*line)?[ \t]*\]\]", re.MULTILINE)


@dataclass
class Section:
    """The text of one table, with the comments just above it, and what it says."""

    text: str
    keys: dict[str, Any] = field(default_factory=dict)
    lines: list[Section] = field(default_factory=list)

    @property
    def id(self) -> str:
        return str(self.keys.get("id", ""))

    @property
    def stamp(self) -> str:
        return str(self.keys.get("stamp", ""))

    @property
    def has_claims(self) -> bool:
        return bool(self.keys.get("claim") or self.keys.get("printed")) or any(
            line.has_claims for line in self.lines
        )


def split_sections(text: str) -> tuple[str, list[Section]]:
    """What comes before the first node, and the nodes. The text must be valid TOML."""
    starts = [0]
    cuts = [0]
    for header in _HEADER.finditer(text):
        # What looks like a header within a long string leaves that string open, and is no header.
        if _is_complete(text[starts[-1] : header.start()]):
            starts.append(header.start())
            cuts.append(_above_comments(text, header.start()))
    head, *pieces = (text[start:end] for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True))
    tables = tomllib.loads(text).get("node", [])
    ordered = [keys for node in tables for keys in (node, *node.get("line", []))]
    is_line = [bool((found := _HEADER.match(text, start)) and found[1]) for start in starts[1:]]
    if is_line != [keys is not node for node in tables for keys in (node, *node.get("line", []))]:
        raise ValueError("write each node as a [[node]] table, and each line as a [[node.line]] table")
    nodes: list[Section] = []
    for piece, keys, line in zip(pieces, ordered, is_line, strict=True):
        (nodes[-1].lines if line else nodes).append(Section(piece, keys))
    return head, nodes


def join_sections(head: str, nodes: list[Section]) -> str:
    pieces = [head, *(section.text for node in nodes for section in (node, *node.lines))]
    return "\n\n".join(piece.strip("\n") for piece in pieces if piece.strip()) + "\n"


def _is_complete(text: str) -> bool:
    if '"""' not in text and "'''" not in text:
        return True
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return False
    return True


def _above_comments(text: str, start: int) -> int:
    """Comments between a blank line and a header belong to that header."""
    top = start
    while top > 0:
        line_start = text.rfind("\n", 0, top - 1) + 1
        line = text[line_start:top].strip()
        if not line:
            return top
        if not line.startswith("#") or line.endswith(('"""', "'''")):
            break
        top = line_start
    return start
