"""`proofkit recheck`."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from proofkit.cli import common
from proofkit.model.verdict import Verdict


@click.command("recheck")
@click.argument("certificate", type=click.Path(path_type=Path))
@click.argument("doc", required=False)
@click.option("--timeout", type=float, metavar="S", help="Seconds for each claim.  [default: 10]")
@common.root_option
@common.json_option
def command(
    certificate: Path, doc: str | None, timeout: float | None, root: Path | None, as_json: bool
) -> None:
    """Replay a certificate with the small checker alone.

    CERTIFICATE is the file, or the folder that holds it. With DOC, also see that the certificate's claims are
    those of that document.

    \b
    Example:
      proofkit recheck proof-report/certificate.json ntk-limit
    """
    from proofkit.api import recheck
    from proofkit.report.terminal import plain, recheck_text

    replayed = recheck(certificate, doc, timeout=timeout, root=root)
    results = replayed.results
    skipped = [
        {"node": node.id, "claim": claim.claim, "verdict": claim.verdict}
        for node in results
        for claim in (node.printed, *node.claims, *(claim for note in node.notes for claim in note.evidence))
        if claim
        and claim.verdict not in (Verdict.CERTIFIED, Verdict.REFUTED, Verdict.CITED)
        # Only a claim that was replayed and rejected has a reason beside it.
        and not claim.evidence
    ]
    if as_json:
        extra = {"accepted": replayed.accepted, "rejected": replayed.rejected, "not_replayed": skipped}
        common.print_json(results, **extra, only=results.only)
    else:
        click.echo(recheck_text(results, replayed.rejected, common.colour()))
        if skipped:
            click.echo("\nNot replayed, so only the certificate's word:")
        for entry in skipped:
            click.echo(plain(f"  {entry['verdict']:9}  {entry['node']}: {' '.join(entry['claim'].split())}"))
        if results.only:
            click.echo(plain(f"\nThis certificate covers only {results.only} and its ancestors."))
    sys.exit(common.exit_code(results) if replayed.accepted else common.REFUTED)
