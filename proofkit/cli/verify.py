"""`proofkit verify`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from proofkit.cli import common
from proofkit.model.verdict import Verdict

if TYPE_CHECKING:
    from proofkit.model.results import Results


@click.command("verify")
@click.argument("doc", required=False)
@click.option(
    "--all", "everything", is_flag=True, help="Run every shipped document, and write an index page."
)
@click.option("--only", metavar="ID", help="Run one node and its ancestors.")
@common.root_option
@common.out_option
@common.seed_option
@common.jobs_option
@common.timeout_option
@click.option(
    "--require",
    type=click.Choice([verdict.value for verdict in Verdict if verdict.holds]),
    help="Exit with 3 if a node that is not an assumption is weaker than this.",
)
@common.json_option
def command(
    doc: str | None,
    everything: bool,
    only: str | None,
    root: Path | None,
    out: Path,
    seed: int,
    jobs: int | None,
    timeout: float | None,
    require: str | None,
    as_json: bool,
) -> None:
    """Run a document's checks and write its report.

    DOC is a .toml file, a .py file, or a shipped document: ntk-limit (the default), lazy-training, barron,
    double-descent, sgd or rademacher.

    \b
    Examples:
      proofkit verify
      proofkit verify paper.toml --only lemma-2 --require certified
    """
    if everything and (doc or only):
        raise click.UsageError("--all takes neither DOC nor --only")
    from proofkit.api import verified
    from proofkit.formats.documents import DEFAULT, shipped_names
    from proofkit.output.folder import publish
    from proofkit.output.reports import write_results

    required = Verdict(require) if require else None
    folders = (
        {name: out / name for name in shipped_names()}
        if everything
        else {DEFAULT if doc is None else doc: out}
    )
    runs = []
    for name, folder in folders.items():
        with common.progress_bar(name) as progress:
            runs.append(verified(name, only, seed, jobs, timeout, root, folder, progress))
        if everything and len(runs) == 1:
            publish(out, {})  # the old index is about to be untrue
        write_results(runs[-1], folder, in_index=everything)
        if not as_json:
            _print(runs[-1], required, folder)
    if not as_json:
        common.warn_of_edited_notes(out)
    if everything:
        _write_index(runs, out, as_json)
    elif as_json:
        common.print_json(runs[0])
    sys.exit(common.exit_code((node for results in runs for node in results), required))


def _print(results: Results, required: Verdict | None, folder: Path) -> None:
    from proofkit.model.ancestors import some_of
    from proofkit.report.terminal import document_text, plain

    click.echo(document_text(results, common.colour()))
    if weak := [node.id for node in results if node.holds and not node.meets(required)]:
        click.echo(plain(f"Weaker than the required {required}: {some_of(weak, 20)}"))
    click.echo(plain(f"Report: {folder / 'report.html'}"))


def _write_index(runs: list[Results], out: Path, as_json: bool) -> None:
    from proofkit.formats.results_json import results_json
    from proofkit.output.reports import write_index
    from proofkit.report.terminal import plain

    write_index(runs, out)
    if as_json:
        click.echo("[" + ",\n".join("".join(results_json(results)) for results in runs) + "]")
    else:
        click.echo(plain(f"\nIndex: {out / 'index.html'}"))
