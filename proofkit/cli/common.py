"""Options, progress and exit codes that several commands share."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from proofkit.model.verdict import Verdict

if TYPE_CHECKING:
    from proofkit.model.results import NodeResult, Results

HOLDS, REFUTED, UNSETTLED = 0, 1, 3

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, and nothing else.")
seed_option = click.option(
    "--seed",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Seed of every random choice.  [default: 0]",
)
jobs_option = click.option(
    "--jobs", type=click.IntRange(1, 1024), metavar="N", help="Checks run at once.  [default: all cores]"
)
timeout_option = click.option(
    "--timeout", type=float, metavar="S", help="Seconds for each claim.  [default: 5 of counted work]"
)
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's cluster."
)
root_option = click.option(
    "--root",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="Let the paper read files in this folder, and not only in its own.",
)
out_option = click.option(
    "--out",
    type=click.Path(path_type=Path),
    default="proof-report",
    show_default=True,
    metavar="DIR",
    help="Folder for the report and the certificate.",
)


def exit_code(nodes: Iterable[NodeResult], required: Verdict | None = None) -> int:
    failing = [node for node in nodes if not node.meets(required)]
    if any(node.verdict is Verdict.REFUTED for node in failing):
        return REFUTED
    return UNSETTLED if failing else HOLDS


def colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


def print_json(results: Results, **extra: object) -> None:
    from proofkit.formats.results_json import results_json

    sys.stdout.writelines(results_json(results, **extra))
    click.echo()


def print_files(out: Path) -> None:
    """Where the report and the notes for a review are."""
    from proofkit.output.folder import REPORT, notes_path
    from proofkit.report.wording import plain

    warn_of_edited_notes(out)
    click.echo(plain(f"Report: {out / REPORT}\nFor the review: {notes_path(out)}"))


def warn_of_edited_notes(out: Path) -> None:
    from proofkit.output.folder import NOTES, edited_notes
    from proofkit.report.wording import plain

    if edited_notes(out):
        click.echo(
            plain(f"warning: you have edited {out / NOTES}, so it stays; it is not of this run"), err=True
        )


@contextmanager
def progress_bar(label: str, unit: str = "node") -> Iterator[Callable[[int, int], None] | None]:
    """A callback that takes how many are done and of how many, or None when no terminal is watching."""
    if not sys.stderr.isatty():
        yield None
        return
    from tqdm import tqdm

    with tqdm(desc=label, unit=unit, leave=False) as bar:

        def advance(done: int, total: int) -> None:
            if total != bar.total:
                bar.reset(total)
            bar.update(done - bar.n)

        yield advance
