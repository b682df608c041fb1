"""The paper as the report prints it: every statement and proof, and the running text that steps need."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from proofkit.formats.latex.manuscript import Manuscript, Part
from proofkit.formats.latex.outline import HEADINGS, Block
from proofkit.formats.latex.printing import Printer
from proofkit.formats.latex.tokens import PARAGRAPH, Stream, Token
from proofkit.model.printed import Display, Line, Paragraph, Passage
from proofkit.model.review import Status, Step
from proofkit.reader.links import Link

_RUN_IN = 40  # tokens in a heading such as "Proof of Lemma 2."


def passages(manuscript: Manuscript, steps: Mapping[Link, Step], whole: bool = True) -> list[Passage]:
    """Unless `whole`, only those that hold these steps or what they use."""
    signs: dict[int, list[str]] = defaultdict(list)
    for link, step in steps.items():
        signs[id(link.place)].append(step.id)
    printed = list(_printed(manuscript, signs))
    argued = {step.id for step in steps.values() if step.status is not Status.ASSUMED}
    results = {step.result for step in steps.values()}
    used = {(use.file, use.line) for step in steps.values() for use in step.uses}

    def is_whole(passage: Passage) -> bool:
        is_argued = any(step in argued for part in passage.parts for step in getattr(part, "steps", ()))
        if passage.kind in ("text", "remark"):
            return passage.kind == "remark" and is_argued
        return whole or passage.result in results

    named = {reference.label for passage in printed if is_whole(passage) for reference in passage.references}
    kept = (p if is_whole(p) else _excerpt(p, used, named) for p in printed)
    return [passage for passage in kept if passage.blocks or (passage.name and is_whole(passage))]


def _printed(manuscript: Manuscript, signs: Mapping[int, Sequence[str]]) -> Iterator[Passage]:
    if (layout := manuscript.layout) is None:
        return
    printer = Printer(layout.expander, layout.blocks)
    tokens = printer.tokens
    opened_by = {id(block.opening): block for block in layout.blocks}
    turns = dict(reversed([(id(token), part) for token, part in layout.turns]))
    starts = [(at, turns[id(token)]) for at, token in enumerate(tokens) if id(token) in turns]
    if tokens and (not starts or starts[0][0]):
        starts.insert(0, (0, Part("text", tokens[0].place, "text")))
    seen: set[Part] = set()
    labels: dict[Part, list[str]] = defaultdict(list)
    for label, owner in manuscript.labelled.items():
        labels[owner].append(label)
    for (start, part), (end, following) in zip(starts, [*starts[1:], (len(tokens), None)], strict=False):
        if following and end < len(tokens) and tokens[end].text in ".:":
            end = _before_heading(tokens, start, end)
        block = opened_by.get(id(tokens[start]))
        stream = Stream(tokens[start:end])
        _pass_heading(stream, block, is_first=start == 0)
        is_new = part not in seen
        seen.add(part)
        name = printer.numbers.name_of(block) if block else part.title * (part.kind != "text")
        yield Passage(
            part.kind,
            part.result.id,
            ("Proof" if part.kind == "proof" and block else name) * is_new,
            printer.words(block.title) if block else (),
            printer.section_at(start),
            printer.blocks(list(stream), signs),
            labels[part] if block else (),
            str(part.place),
            section_labels=printer.section_labels(start),
        )


def _before_heading(tokens: Sequence[Token], start: int, stop: int) -> int:
    """A part with no environment begins after its heading, whose words do not belong to the one before."""
    earliest = max(start, stop - _RUN_IN)
    return next((at for at in range(stop, earliest, -1) if tokens[at].text == PARAGRAPH), stop)


def _pass_heading(stream: Stream, block: Block | None, is_first: bool) -> None:
    first = stream.next()
    if block:
        stream.skip("omm" if block.environment.startswith("restatable") else "o")
    elif first and first.text in HEADINGS[:3]:
        stream.skip("som")
    elif first and (first.text in HEADINGS or (is_first and not re.match(r"[.:]|\\begin", first.text))):
        stream.push([first])


def _excerpt(passage: Passage, used: set[Line], named: set[str]) -> Passage:
    """The displays and sentences that something points to, each with the words around it."""

    def is_needed(block: Paragraph | Display | None) -> bool:
        if isinstance(block, Display):
            return any(
                r.steps or named.intersection(r.labels) or used.intersection(r.lines) for r in block.rows
            )
        return bool(block and used.intersection(block.lines))

    blocks = passage.blocks
    wanted = {at for at, block in enumerate(blocks) if is_needed(block)}
    for at in [at for at in wanted if isinstance(blocks[at], Display)]:
        wanted |= {at - 1} if at and isinstance(blocks[at - 1], Paragraph) else set()
        wanted |= {at + 1} if at + 1 < len(blocks) and _goes_on(blocks[at + 1]) else set()
    kept: list[Paragraph | Display | None] = []
    for at in sorted(wanted):
        kept += [*[None] * (at > 0 and at - 1 not in wanted), blocks[at]]
    return replace(passage, blocks=kept)


def _goes_on(block: Paragraph | Display | None) -> bool:
    return isinstance(block, Paragraph) and str(block.words[0]).lstrip()[:1].islower()
