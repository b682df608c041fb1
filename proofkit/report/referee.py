"""`referee.md`: what fails and what the audit found, worst first, ready to paste into a review."""

from __future__ import annotations

import re
from collections.abc import Iterator

from proofkit.model.phrases import counted, witness_text
from proofkit.model.results import ClaimResult, NodeResult, Results
from proofkit.report.overview import Overview, failing_claims, given_text, name_of
from proofkit.report.points import without_crash
from proofkit.report.repeating import command_for, verify_command
from proofkit.report.wording import (
    CAVEAT,
    FINDING_NAMES,
    OUTCOMES,
    mutant_tally,
    one_line,
    plain,
    witness_label,
)

_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
# What starts markup, and what makes a bare address into a link.
_ACTIVE = re.compile(r"[<>&\\`*_\[\]|~#!@$]|:(?=//)|(?<=www)\.|^[-+=]|(?<=^\d)[.)](?= )")
_TAG = re.compile(r"<(?=[A-Za-z/!?][^<>]*>)")
_QUOTED = re.compile(r"`([^`]+)`|\$\$?([^$]+)\$\$?")


def referee_markdown(results: Results) -> str:
    overview = Overview(results)
    blocks = [
        f"# Referee's notes: {as_text(results.title)}",
        f"**{overview.headline}** {as_text(overview.census)} {CAVEAT}",
    ]
    if overview.mutants:
        tally = mutant_tally(overview.mutants)
        key = "; ".join(f"{word}: {meaning}" for word, meaning in OUTCOMES.items() if word != "holds")
        blocks.append(
            f"The checks were run on {counted(len(overview.mutants), 'altered claim')}: {tally} ({key})."
        )
    sections = {
        "Results that do not pass": _failures(overview),
        "Errata": _errata(overview),
        "Findings": _findings(results),
        "Which hypotheses are needed": _necessities(results),
        "Warnings": _warnings(results),
    }
    for heading, section in sections.items():
        if body := list(section):
            blocks += [f"## {heading}", *body]
    versions = "".join(f", {name} {version}" for name, version in results.versions.items())
    return "\n\n".join([*blocks, as_text(f"Seed {results.seed}{versions}.")]) + "\n"


def as_text(text: str) -> str:
    """Text that stays text. Formulas, in dollars or backquotes, become code."""
    parts = _QUOTED.split(one_line(text))
    escaped = (
        as_code(part) if position % 3 else _escaped(part) for position, part in enumerate(parts) if part
    )
    return "".join(escaped)


def _escaped(text: str) -> str:
    return _ACTIVE.sub(lambda found: _ENTITIES.get(found[0], "\\" + found[0]), text)


def as_code(text: str) -> str:
    text = one_line(text)
    # Review forms differ in their Markdown, so a tag is never left to the protection of backquotes.
    if "`" in text or _TAG.search(text):
        return _escaped(text)
    return f"`{text}`"


def as_command(command: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", command))])
    # Any `<` is inside single quotes, where two more quotes break up a tag and change no argument.
    inert = _TAG.sub("<''", plain(command))
    return f"{fence}sh\n{inert}\n{fence}"


def _repeat(results: Results, node: NodeResult) -> Iterator[str]:
    claims = (command_for(results, node, claim) for claim in node.all_claims if not claim.verdict.holds)
    if command := verify_command(results, node) or next(filter(None, claims), ""):
        yield as_command(command)


def _claim(claim: ClaimResult, label: str = "") -> str:
    stated = as_code(claim.claim) if claim.latex else as_text(claim.claim)
    lines = [f"- {label}{stated}: **{claim.verdict}**; {as_text(without_crash(claim.evidence))}".rstrip("; ")]
    if claim.witness:
        lines.append(
            f"  - {witness_label(claim.verdict).capitalize()}: {as_code(witness_text(claim.witness))}"
        )
    return "\n".join(lines)


def _heading(node: NodeResult) -> str:
    name = name_of(node)
    place = ", ".join(filter(None, [node.id * (name != node.id), node.place]))
    return (
        f"### {as_text(name + f' ({place})' * bool(place))}: {as_text(f'{node.verdict} {given_text(node)}')}"
    )


def _failures(overview: Overview) -> Iterator[str]:
    for node in overview.failing:
        yield _heading(node)
        claims = [_claim(claim) for claim in failing_claims(node)]
        yield "\n".join([_claim(node.printed, "As printed, "), *claims] if node.printed else claims)
        if load := overview.carried[node.id]:
            yield f"It carries {counted(load, 'other result')}."
        yield from _repeat(overview.results, node)


def _errata(overview: Overview) -> Iterator[str]:
    for node in overview.errata:
        if node.holds:
            yield f"### {as_text(node.id)}{': ' + as_text(node.title) if node.title else ''}"
            yield from filter(None, [as_text(node.text)])
            printed = [_claim(node.printed, "As printed, ")] if node.printed else []
            yield "\n".join([*printed, *(_claim(claim, "Corrected, ") for claim in node.claims)])
            if node.rests_on:
                yield f"The correction is {as_text(given_text(node))}."
            yield from _repeat(overview.results, node)
    for node, note in overview.notes:
        yield f"### Note on {as_text(node.id)}"
        yield as_text(note.text)
        if note.evidence:
            yield "\n".join(map(_claim, note.evidence))
            yield from _repeat(overview.results, node)


def _findings(results: Results) -> Iterator[str]:
    for number, finding in enumerate(results.findings, 1):
        yield f"### {number}. {FINDING_NAMES.get(finding.kind, finding.kind)}: {as_text(finding.node)}"
        yield as_text(finding.message)
        if finding.command:
            yield as_command(finding.command)


def _necessities(results: Results) -> Iterator[str]:
    lines = [
        f"- {as_text(need.node)} without “{as_text(need.hypothesis)}”: **{need.outcome}**. "
        f"{as_text(need.evidence)}"
        for need in results.necessities
    ]
    if lines:
        yield "\n".join(lines)


def _warnings(results: Results) -> Iterator[str]:
    on_nodes = (f"{node.id}: {warning}" for node in results.nodes for warning in node.warnings)
    if lines := [f"- {as_text(warning)}" for warning in (*results.warnings, *on_nodes)]:
        yield "\n".join(lines)
