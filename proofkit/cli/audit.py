"""`proofkit audit`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import click

from proofkit.cli import common


@click.command("audit")
@click.argument("doc", required=False)
@click.option("--only", metavar="ID", help="Verify one node with its ancestors, and attack that node.")
@common.root_option
@common.out_option
@common.seed_option
@common.jobs_option
@common.timeout_option
@common.scheduler_option
@common.json_option
def command(doc: str | None, out: Path, as_json: bool, **options: Any) -> None:
    """Verify a document, then attack its checks and its argument.

    Plants slips in every claim, drops each hypothesis and citation, and looks for slack in constants. The
    findings go in the report and in referee.md. They are advice: only verdicts decide the exit code.

    DOC is a .toml file, a .py file, or a shipped document, by default ntk-limit.

    \b
    Examples:
      proofkit audit paper.toml
      proofkit audit ntk-limit --only F3 --json
    """
    from proofkit.api import audit
    from proofkit.formats.documents import DEFAULT
    from proofkit.report.terminal import document_text

    with common.progress_bar("audit", "task") as progress:
        results = audit(DEFAULT if doc is None else doc, out=out, progress=progress, **options)
    if as_json:
        common.print_json(results)
    else:
        click.echo(document_text(results, common.colour()))
        common.print_files(out)
    sys.exit(common.exit_code(results))
