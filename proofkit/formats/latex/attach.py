"""Joins the claims in a TOML document to the statements that its paper has today."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from proofkit.formats.latex.displays import DisplayLine
from proofkit.formats.latex.files import folder_of, may_read, require_root
from proofkit.formats.latex.paper import Result, read_paper, stamp_of
from proofkit.formats.latex.printing import Printer
from proofkit.language.errors import InputError
from proofkit.model.document import ClaimEntry, Document, Node
from proofkit.model.printed import Display, DisplayRow, Paragraph, in_words


@dataclass(frozen=True)
class Attachment:
    """What the document says of one result, or of one line of its proof."""

    node: Node
    stamp: str = ""
    lines: Sequence[Attachment] = ()


def source_folder(document: Path, source: str) -> Path:
    """Where `source` starts from: the document's folder, or that of its target if only there it is found."""
    beside, target = folder_of(document), Path(os.path.realpath(document)).parent
    return target if os.path.isfile(target / source) and not os.path.isfile(beside / source) else beside


def permit_for(paper: Path, folder: Path, root: Path | None) -> str:
    """Empty if a document in `folder` may name the paper. Otherwise, a sign that the user joined them.

    It depends on the number that the file system gave the paper's folder, which a stranger does not know.
    """
    if may_read(paper, folder, root):
        return ""
    target = Path(os.path.realpath(paper))
    number = target.parent.stat().st_ino if os.path.isdir(target.parent) else os.urandom(8)
    return stamp_of([f"{target}:{number!r}"]) + stamp_of([f"{number!r}:{target}"])


def line_stamp(line: DisplayLine) -> str:
    return stamp_of(token.text for token in line.tokens)


def statement_part(stamp: str) -> str:
    """A stamp may go on, after a dot, with a fingerprint of the comments that the import wrote below it."""
    return stamp.partition(".")[0]


def match_lines(written: Sequence[tuple[str, str]], lines: Sequence[DisplayLine]) -> list[DisplayLine | None]:
    """For each written (id, stamp), the line with that text wherever it moved, or else with that id."""
    free = {line.id: line for line in lines}
    by_stamp: dict[str, list[DisplayLine]] = {}
    for line in lines:
        by_stamp.setdefault(line_stamp(line), []).append(line)
    matches: list[DisplayLine | None] = []
    for name, stamp in written:
        same = [line for line in by_stamp.get(statement_part(stamp), []) if line.id in free]
        best = min(same, key=lambda line: line.id != name, default=None)
        matches.append(best and free.pop(best.id))
    return [match or free.pop(name, None) for match, (name, _) in zip(matches, written, strict=True)]


def attach_paper(
    document: Document,
    entries: Sequence[Attachment],
    toml_path: Path,
    source: str,
    permit: str,
    root: Path | None,
) -> Document:
    """The document with a node for each result of its paper, and one for each line that has a claim."""
    require_root(root)
    folder = source_folder(toml_path, source)
    if "\0" in source or permit_for(folder / source, folder, root) not in ("", permit):
        raise InputError(
            f"{toml_path}: the source {source} is hidden or lies outside this document's folder, so it is "
            "not read. If it is the paper that you mean, give --root DIR with a folder that holds it."
        )
    if not os.path.exists(folder / source):
        raise InputError(f"{toml_path}: its source {source} is not there")
    paper = read_paper(folder / source, root)
    written: dict[str, Attachment] = {}
    for entry in entries:
        if written.setdefault(entry.node.id, entry) is not entry:
            raise InputError(f"{toml_path}: two nodes have the id {entry.node.id}")
    nodes: list[Node] = []
    printer = paper.printer() if paper.printer else None
    for result in paper.results:
        entry = written.pop(result.id, Attachment(Node(result.id, "")))
        nodes += _with_lines(
            _stated(entry, result, printer), entry.lines, result.lines if entry.lines else []
        )
    for entry in written.values():
        nodes += _not_in_paper(entry, toml_path, source)
    nodes = [_noting_hidden(node, document) for node in nodes]
    title = document.title or paper.title
    warnings = [*document.warnings, *paper.warnings]
    return replace(document, title=title, nodes=nodes, warnings=warnings, root=str(root or ""))


def _noting_hidden(node: Node, document: Document) -> Node:
    """A suggested `for`, confirmed in haste, would cut a step off from the assumptions that it cites."""
    hidden = [name for name in node.variables if name in document.variables]
    if not (hidden and node.uses and _has_claims(node)):
        return node
    warning = f"Its `for` hides the shared {', '.join(hidden)}, so assumptions about them do not apply here."
    return replace(node, warnings=[*node.warnings, warning])


def _has_claims(node: Node) -> bool:
    return bool(node.claims or node.printed)


def _changed(entry: Attachment, stamp: str, what: str) -> list[str]:
    claimed = _has_claims(entry.node) or any(_has_claims(line.node) for line in entry.lines)
    if not claimed or statement_part(entry.stamp) in ("", stamp):
        return []
    return [
        f'The {what} has changed since its claims were written. Compare them, then set stamp = "{stamp}".'
    ]


def _with_remark(text: str, node: Node) -> str:
    """The user's own text never stands in for the paper's."""
    return f"{text}\n\nNote: {node.text}" if node.text else text


def _stated(entry: Attachment, result: Result, printer: Printer | None) -> Node:
    node = entry.node
    passage = printer.statement(result.statement, result.body, result.id, result.labels) if printer else None
    if passage:
        remark = [Paragraph(in_words(f"Note: {node.text}"))] * bool(node.text)
        title = in_words(node.title) or passage.title
        passage = replace(passage, title=title, blocks=[*passage.blocks, *remark])
    return replace(
        node,
        kind=node.kind or result.kind,
        title=node.title or result.title,
        text=_with_remark(result.text, node),
        uses=list(dict.fromkeys([*result.uses, *node.uses])),
        mentions=result.mentions,
        place=str(result.place),
        warnings=_changed(entry, result.stamp, "statement"),
        passage=passage,
    )


def _not_in_paper(entry: Attachment, toml_path: Path, source: str) -> list[Node]:
    """A node of the user's own, or one whose result has gone from the paper."""
    node = entry.node
    if not entry.stamp:
        if not node.kind:
            raise InputError(
                f"{toml_path}: {source} has no result labelled {node.id}. "
                "For a node of your own, give its kind."
            )
        return _with_lines(node, entry.lines, [])
    gone = f"{Path(source).name} no longer has a result labelled {node.id}. Rename this node, or remove it."
    nodes = _with_lines(replace(node, kind=node.kind or "step", warnings=[gone]), entry.lines, [])
    return nodes if any(map(_has_claims, nodes)) else []


def _with_lines(node: Node, entries: Sequence[Attachment], lines: Sequence[DisplayLine]) -> list[Node]:
    """Each claimed line is a step of its own, so that checking it never passes for checking the result."""
    matches = match_lines([(entry.node.id, entry.stamp) for entry in entries], lines)
    steps: list[Node] = []
    for entry, line in zip(entries, matches, strict=True):
        if _has_claims(entry.node):
            steps.append(_step(node, entry, line, steps[-1] if steps else None))
    uncited = [step.id for step in steps if step.id not in node.uses]
    if _has_claims(node):
        # Were its lines premises, a false line would get a false statement certified.
        return [*steps, replace(node, mentions=[*node.mentions, *uncited])]
    return [*steps, replace(node, uses=[*node.uses, *uncited])]


def _step(parent: Node, entry: Attachment, line: DisplayLine | None, previous: Node | None) -> Node:
    node = entry.node
    inherited = [name for name in parent.uses if not name.startswith(f"{parent.id}/")]
    step = replace(
        node,
        id=f"{parent.id}/{node.id}",
        part_of=parent.id,
        kind=node.kind or "step",
        title=node.title or f"Line {node.id} of the proof",
        uses=list(dict.fromkeys([*inherited, *node.uses])),
        claims=[_continued(node.claims[0], previous), *node.claims[1:]] if node.claims else [],
        variables={**parent.variables, **node.variables},
        given=[*parent.given, *node.given],
    )
    if line is None:
        # Without a stamp it is the user's own line, for a step that the proof makes in prose.
        return replace(step, warnings=["The proof no longer has this line."] if entry.stamp else [])
    changed = _changed(entry, line_stamp(line), "line")
    step = replace(
        step, text=_with_remark(f"$${line.latex}$$", node), place=str(line.place), warnings=changed
    )
    if (whole := parent.passage) is None:
        return step
    remark = [Paragraph(in_words(f"Note: {node.text}"))] * bool(node.text)
    blocks: list[Display | Paragraph] = [Display([DisplayRow(line.latex)]), *remark]
    name = f"{whole.name}, line {node.id}"
    return replace(
        step, passage=replace(whole, name=name, title=in_words(node.title), blocks=blocks, labels=())
    )


def _continued(claim: ClaimEntry, previous: Node | None) -> ClaimEntry:
    """A line's `... <= c` starts from the right side of the claimed line before it."""
    last = previous.claims[-1] if previous and previous.claims else None
    if not (isinstance(claim, str) and isinstance(last, str) and claim.lstrip().startswith("...")):
        return claim
    depth, start = 0, 0
    for sign in re.finditer(r"[(\[]|[)\]]|[<>=!]=|[<>]", last):
        depth += (sign[0] in "([") - (sign[0] in ")]")
        if depth == 0 and sign[0] not in ")]":
            start = sign.end()
    return claim.replace("...", last[start:].strip(), 1)
