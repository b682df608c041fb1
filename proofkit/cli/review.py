"""`proofkit review`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import click

from proofkit.cli import common
from proofkit.model.review import Review, Status


@click.command("review")
@click.argument("paper", type=click.Path(exists=True, path_type=Path))
@common.root_option
@click.option(
    "--notation",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Your corrections and additions.  [default: notation.toml in the output folder]",
)
@click.option("--only", metavar="ID", help="Review one result, or one step.")
@common.out_option
@common.jobs_option
@common.scheduler_option
@common.json_option
def command(paper: Path, out: Path, as_json: bool, **options: Any) -> None:
    """Read a paper, and check each displayed step of its proofs.

    PAPER is a .tex or .md file, a folder, a .zip or a .tar.gz. The exit code is 1 if a step is refuted, and
    3 if one is suspect or none could be read.

    \b
    Examples:
      proofkit review paper.tex
      proofkit review source.tar.gz --only lem:descent --json
    """
    from proofkit.api import review
    from proofkit.formats.review_json import review_json
    from proofkit.report.review_text import terminal_text
    from proofkit.report.wording import plain

    with common.progress_bar("review", "step") as progress:
        found = review(paper, out=out, progress=progress, **options)
    if as_json:
        click.echo(review_json(found))
    else:
        click.echo(terminal_text(found, common.colour()))
        common.print_files(out)
        click.echo(plain(f"To settle more steps, correct {options['notation'] or out / 'notation.toml'}"))
    sys.exit(_exit_code(found))


def _exit_code(review: Review) -> int:
    if review.having(Status.REFUTED):
        return common.REFUTED
    is_read = review.having(Status.CERTIFIED, Status.OPEN, Status.CITED)
    return common.HOLDS if is_read and not review.having(Status.SUSPECT) else common.UNSETTLED
