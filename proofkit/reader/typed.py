"""Claims typed in LaTeX, rewritten in the claim language. The reader is loaded only if there is one."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import cast

from proofkit.model.document import ClaimEntry, Document, Node, Statement, domains
from proofkit.model.links import located

_LATEX = re.compile(r"\\[A-Za-z|{(\[]|[_^]\{|^\s*\$")


def from_latex(statement: Statement, shared: Mapping[str, str] | None = None) -> Statement:
    """With `shared`, the statement stands in a document, where every symbol must be declared."""
    in_latex = [text for text in (statement.claim, *statement.given) if _is_latex(text)]
    if not in_latex:
        return statement
    from proofkit.reader.alone import in_language

    return in_language(statement, in_latex, shared or {}, declares=shared is None)


def document_from_latex(document: Document) -> Document:
    nodes = [
        _node(node, document) if isinstance(node, Node) and _has_latex(node) else node
        for node in document.nodes
    ]
    return replace(document, nodes=nodes)


def _is_latex(text: object) -> bool:
    return isinstance(text, str) and bool(_LATEX.search(text))


def _has_latex(node: Node) -> bool:
    entries = (*node.claims, *node.given, node.printed)
    return any(
        _is_latex(text)
        for entry in entries
        for text in ((entry.claim, *entry.given) if isinstance(entry, Statement) else (entry,))
    )


def _node(node: Node, document: Document) -> Node:
    declared = domains({**document.variables, **node.variables})

    def text(latex: str) -> str:
        return from_latex(Statement(latex), declared).claim

    def entry(claim: ClaimEntry) -> ClaimEntry:
        return (
            from_latex(claim, declared)
            if isinstance(claim, Statement)
            else text(claim)
            if isinstance(claim, str)
            else claim
        )

    with located(f"node {node.id}"):
        printed = cast(str | Statement | None, node.printed and entry(node.printed))
        return replace(
            node, claims=[*map(entry, node.claims)], given=[*map(text, node.given)], printed=printed
        )
