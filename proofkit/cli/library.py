"""`proofkit library`."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

import click

from proofkit.cli import common
from proofkit.language.errors import InputError

if TYPE_CHECKING:
    from pathlib import Path

    from proofkit.library import Entry
    from proofkit.trusted.proof import Step


@click.command("library")
@click.argument("words", nargs=-1, metavar="[WORD]...")
@click.option(
    "--prove", is_flag=True, help="Find and store the proofs of those lemmas that are new or have changed."
)
@common.json_option
def command(words: tuple[str, ...], prove: bool, as_json: bool) -> None:
    """List the axioms and lemmas, or those that mention every WORD.

    A node cites one as lib:NAME in its `uses`.

    \b
    Examples:
      proofkit library hoeffding
      proofkit library opnorm inv
    """
    from proofkit.library import catalogue

    entries = [
        entry
        for entry in catalogue().values()
        if all(_plain(word) in _plain(_text(entry) + entry.subject) for word in words)
    ]
    if prove:
        _prove(entries)
        return
    if as_json:
        click.echo(json.dumps([*map(_json, entries)], indent=1))
    elif not entries:
        click.echo("No axiom or lemma mentions that.")
    for position, entry in enumerate(() if as_json else entries):
        if not position or entry.subject != entries[position - 1].subject:
            click.secho("\n" * bool(position) + entry.subject, bold=True, color=common.colour())
        click.echo(f"\n{_text(entry)}")


def _plain(text: str) -> str:
    """So that `holder` finds Hölder, and `Cauchy-Schwarz` finds it with any dash."""
    import unicodedata

    letters = unicodedata.normalize("NFKD", text.casefold().replace("χ", "chi"))
    return "".join(letter for letter in letters if letter.isalnum())


def _json(entry: Entry) -> dict[str, Any]:
    return {
        "name": entry.name,
        "kind": "axiom" if entry.is_axiom else "lemma",
        "subject": entry.subject,
        "text": entry.node.text,
        "for": entry.variables,
        "given": entry.given,
        "exists": entry.exists,
        "claim": entry.then,
    }


def _text(entry: Entry) -> str:
    def listed(variables: dict[str, str]) -> str:
        return ", ".join(f"{name} in {domain}" for name, domain in variables.items())

    lines = [
        f"lib:{entry.name} ({'axiom' if entry.is_axiom else 'lemma'})  {entry.node.text}",
        f"for {listed(entry.variables)}",
        *(f"given {premise}" for premise in entry.given),
        f"there is {listed(entry.exists)} with {entry.then}" if entry.exists else f"then {entry.then}",
    ]
    return "\n    ".join(lines)


def _prove(chosen: list[Entry]) -> None:
    from proofkit.formats.files import write_files
    from proofkit.library.entries import catalogue, proofs_text
    from proofkit.search.prove.search import current_proof

    proofs, faults = {}, []
    for entry in (entry for entry in chosen if not entry.is_axiom):
        try:
            proofs[entry] = current_proof(entry)
        except InputError as error:
            faults.append(str(error))
    files: dict[Path, dict[Entry, list[Step]]] = {entry.proofs: {} for entry in chosen if not entry.is_axiom}
    for entry in catalogue().values():
        proof = proofs.get(entry) if entry in chosen else entry.stored_proof
        if proof and entry.proofs in files:
            files[entry.proofs][entry] = proof
    write_files({file: proofs_text(held) for file, held in files.items()})
    found = sum(proof != entry.stored_proof for entry, proof in proofs.items())
    click.echo(f"{len(proofs)} lemmas are proved, {found} of them anew.")
    if faults:
        raise InputError("\n".join(faults))
