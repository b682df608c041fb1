"""`proofkit new`."""

from __future__ import annotations

import os
from pathlib import Path

import click

from proofkit.language.errors import InputError
from proofkit.model.commands import command_line


@click.command("new")
@click.argument("doc", type=click.Path(path_type=Path), default="proof.toml", metavar="[DOC.toml]")
def command(doc: Path) -> None:
    """Write a small working document to start from.

    An existing file is never overwritten.

    \b
    Example:
      proofkit new descent.toml && proofkit verify descent.toml
    """
    from proofkit.formats.files import write_files
    from proofkit.report.wording import plain

    if doc.suffix.lower() != ".toml":
        raise InputError(f"the name of a document ends in .toml, unlike {doc}")
    if os.path.lexists(doc):
        raise InputError(f"{doc} already exists; choose another name")
    write_files({doc: Path(__file__).with_name("starter.toml").read_bytes()})
    click.echo(plain(f"Wrote {doc}. Check it with: {command_line('verify', doc)}"))
