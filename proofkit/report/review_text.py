"""The review of a paper for a terminal, and as Markdown for a referee. Both lead with what is wrong."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

import click

from proofkit.model.phrases import counted, variable_text
from proofkit.model.review import Review, Status, Step
from proofkit.report.paper import MEANINGS, ReportedPaper
from proofkit.report.referee import as_code, as_command, as_text
from proofkit.report.repeating import check_command
from proofkit.report.wording import one_line

CAVEAT = "Only displayed steps are checked. A result whose lines are all certified is not thereby certified."
_COLOURS = {Status.REFUTED: "red", Status.SUSPECT: "red", Status.CERTIFIED: "green"}
MOST_LISTED = 20


def flagged(review: Review) -> list[Step]:
    return [*review.having(Status.REFUTED), *review.having(Status.SUSPECT)]


def finding(review: Review) -> str:
    """What is wrong with the paper, in no stronger words than the checks allow."""
    refuted, suspect = (len(review.having(status)) for status in (Status.REFUTED, Status.SUSPECT))
    if not review.having(Status.REFUTED, Status.SUSPECT, Status.OPEN, Status.CITED, Status.CERTIFIED):
        return "Nothing was checked: no step could be read."
    false = f"{counted(refuted, 'step is', 'steps are')} false as printed." * bool(refuted)
    doubted = f"{counted(suspect, 'step looks', 'steps look')} false as printed." * bool(suspect)
    return f"{false} {doubted}".strip() or "No step was found to be false."


def headline(review: Review) -> str:
    steps = sum(count for status, count in review.counts.items() if status is not Status.ASSUMED)
    counts = ", ".join(
        f"{count:,} {status}" for status, count in review.counts.items() if status is not Status.ASSUMED
    )
    resting = sum(bool(step.rests_on_open) for step in review.having(Status.CERTIFIED))
    tail = f" Of those certified, {resting:,} rest{'s' * (resting == 1)} on an open line." * bool(resting)
    return f"{counted(steps, 'step')}: {counts}.{tail}" if steps else "No step was found."


def point_text(step: Step) -> str:
    """The failing point, with the paper's term in place of each variable that stands for one."""
    values = [
        variable_text(
            step.names.get(name, name)
            if not isinstance(value, list | dict) or "[" not in step.variables.get(name, "")
            else name,
            value,
        )
        for name, value in step.witness.items()
        if not name.startswith("dims")
    ]
    return ", ".join(values) or "as it stands"


def _details(step: Step) -> Iterator[tuple[str, str]]:
    yield "printed", step.tex
    yield "read as", step.claim
    for use in step.uses:
        yield "given", f"{use.tex} ({use.file}:{use.line})"
    yield "fails at", point_text(step)
    if step.repair:
        yield "repair", step.repair
    elif step.remark:
        yield "why", step.remark


def terminal_text(review: Review, colour: bool = False) -> str:
    def painted(text: str, status: Status | None = None) -> str:
        return click.style(text, fg=_COLOURS.get(status), bold=True) if colour else text  # type: ignore[arg-type]

    lines = []
    for step in flagged(review):
        lines.append(f"{one_line(step.place)}: {painted(step.status, step.status)}  {one_line(step.id)}")
        lines += [*(f"  {label:8}  {one_line(text)}" for label, text in _details(step)), ""]
    lines += [f"warning: {one_line(warning)}" for warning in review.warnings[:MOST_LISTED]]
    return "\n".join([*lines, painted(one_line(review.title)), headline(review), CAVEAT])


def referee_markdown(review: Review) -> str:
    lines, paper = [f"# Steps checked in: {as_text(review.title)}", ""], ReportedPaper(review)
    for step in flagged(review):
        lines += [
            f"## {step.status.capitalize()}: {as_code(step.place)}, in {as_text(paper.step_name(step))}",
            "",
        ]
        lines += [*(f"- {label.capitalize()}: {as_code(text)}" for label, text in _details(step)), ""]
        if command := step.checked and check_command(step.checked):
            lines += [as_command(command), ""]
    lines += ["## Summary", "", f"{finding(review)} {headline(review)}", "", CAVEAT, ""]
    lines += [f"- *{status}*: {MEANINGS[status]}" for status in review.counts if status is not Status.ASSUMED]
    shown = [status for status in review.counts if status is not Status.ASSUMED]
    counts = Counter((step.result, step.status) for step in review.steps)
    rows = [
        _row(
            _title(paper, result).replace("|", "∣"), *(str(counts[result, status] or "") for status in shown)
        )
        for result in review.results
        if any(counts[result, status] for status in shown)
    ]
    lines += ["", f"| result | {' | '.join(shown)} |", "|---" * (len(shown) + 1) + "|", *rows] if rows else []
    lines += (
        ["", "## Warnings", "", *(f"- {as_text(warning)}" for warning in review.warnings)]
        if review.warnings
        else []
    )
    return "\n".join(lines) + "\n"


def _title(paper: ReportedPaper, result: str) -> str:
    return as_text(f"{paper.name(result)} ({result})")


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"
