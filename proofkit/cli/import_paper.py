"""`proofkit import`: read a LaTeX paper, and write the document that holds claims about it."""

from __future__ import annotations

import json
import os
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from proofkit.cli import common
from proofkit.model.commands import command_line, root_option

if TYPE_CHECKING:
    from proofkit.formats.latex.paper import ImportedPaper


@click.command("import")
@click.argument("paper_path", metavar="PAPER", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--out",
    metavar="DOC.toml",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write a document with a place for each claim, or update one, keeping all that you wrote in it.",
)
@common.root_option
@click.option("--json", "as_json", is_flag=True, help="Print the nodes, edges and mentions as JSON.")
def command(paper_path: Path, out: Path | None, root: Path | None, as_json: bool) -> None:
    """Read the results of a LaTeX paper or blueprint.

    PAPER is a .tex or .md file, a folder, a .zip or a .tar.gz.

    \b
    Example:
      proofkit import paper.tex --out paper.toml
    """
    from proofkit.formats.latex.paper import read_paper
    from proofkit.report.terminal import plain

    if out and out.suffix != ".toml":
        raise click.BadParameter(f"{out} must end in .toml", param_hint="--out")
    paper = read_paper(paper_path, root)
    if out:
        _write(paper, paper_path, out, root)
    for warning in paper.warnings:
        click.echo(plain(f"warning: {warning}"), err=True)
    if as_json:
        click.echo(json.dumps(_as_data(paper), indent=2))
        return
    for line in _summary(paper, paper_path, out, root):
        click.echo(plain(line))


def _write(paper: ImportedPaper, paper_path: Path, out: Path, root: Path | None) -> None:
    from proofkit.formats.files import read_text, write_named_file
    from proofkit.formats.latex.manuscript import read_manuscript
    from proofkit.formats.latex.worksheet import worksheet
    from proofkit.reader.alone import Suggestions

    existing = read_text(out) if os.path.exists(out) else ""
    suggest = Suggestions(read_manuscript(paper_path, root))
    text = worksheet(paper, paper_path, out, suggest, existing.replace("\r\n", "\n"), root)
    write_named_file(out, text.replace("\n", "\r\n") if "\r\n" in existing else text)


def _as_data(paper: ImportedPaper) -> dict[str, Any]:
    return {
        "title": paper.title,
        "nodes": [
            {
                "id": result.id,
                "kind": result.kind,
                "environment": result.statement.environment,
                "title": result.title,
                "text": result.text,
                "file": result.place.file,
                "line": result.place.line,
                "labelled": bool(result.statement.name),
            }
            for result in (*paper.results, *paper.unlabelled)
        ],
        "edges": [[used, result.id] for result in paper.results for used in result.uses],
        "mentions": [[mentioned, result.id] for result in paper.results for mentioned in result.mentions],
        "unresolved": paper.unresolved,
        "warnings": paper.warnings,
    }


def _document_for(paper: Path) -> Path:
    return paper / "paper.toml" if paper.is_dir() else paper.with_suffix(".toml")


def _summary(paper: ImportedPaper, paper_path: Path, out: Path | None, root: Path | None) -> list[str]:
    results = paper.results
    width = min(max((len(result.id) for result in results), default=0), 40)
    listing = [f"{result.id:<{width}}  {result.kind:<10}  {result.place}" for result in results]
    counts = Counter(result=len(results))
    for result in results:
        counts.update(edge=len(result.uses), mention=len(result.mentions))
    totals = ", ".join(
        f"{counts[noun]} {noun}{'s' * (counts[noun] != 1)}" for noun in ("result", "edge", "mention")
    )
    if out:
        verify = command_line("verify", out, *root_option(root))
        return [f"{paper.title}: {totals}", f"Wrote {out}. Add claims to it, then run: {verify}"]
    again = command_line("import", paper_path, *root_option(root), "--out", _document_for(paper_path))
    return [*listing, f"{paper.title}: {totals}", f"To write claims about it, run: {again}"]
