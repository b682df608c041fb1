"""Closes the statements and proofs that a draft leaves open, so that the rest of it can be reviewed."""

from __future__ import annotations

from collections.abc import Container

from proofkit.formats.latex.expander import Expander
from proofkit.formats.latex.outline import HEADINGS, block_environments
from proofkit.formats.latex.tokens import Token


def close_blocks(expander: Expander) -> None:
    """An open one ends where the next statement, proof or heading begins. Each change is a warning."""
    tokens, names = expander.output, block_environments(expander)
    edges = [at for at, token in enumerate(tokens) if token.text in HEADINGS or _name(token, names)]
    opened: list[int] = []
    unpaired: set[int] = set()
    for at in edges:
        name = _name(tokens[at], names)
        if name and tokens[at].text.startswith(r"\begin"):
            opened.append(at)
        elif name and any(_name(tokens[start], names) == name for start in reversed(opened)):
            while _name(tokens[start := opened.pop()], names) != name:
                unpaired.add(start)
        elif name:
            unpaired.add(at)
    unpaired.update(opened)
    closings: dict[int, Token] = {}
    strays: set[int] = set()
    for at, following in zip(edges, [*edges[1:], len(tokens)], strict=False):
        if at not in unpaired:
            continue
        (text, place), name = tokens[at], _name(tokens[at], names)
        if text.startswith(r"\begin"):
            closings[following] = Token(rf"\end{{{name}}}", place)
            expander.warnings.append(
                f"{place}: {text} is never closed, so it ends at the next statement, proof or heading"
            )
        else:
            strays.add(at)
            expander.warnings.append(rf"{place}: {text} has no \begin{{{name}}}, so it is left out")
    if unpaired:
        kept = [None if at in strays else token for at, token in enumerate(tokens)]
        expander.output = [
            each for at, token in enumerate([*kept, None]) for each in (closings.get(at), token) if each
        ]


def _name(token: Token, names: Container[str]) -> str:
    """That of the statement or proof that the token begins or ends, if it does."""
    name = token.text[:-1].partition("{")[2] if token.text.startswith((r"\begin{", r"\end{")) else ""
    return name if name in names else ""
