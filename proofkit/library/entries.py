"""Reading the library. A statement is parsed only when it is needed, since most checks need few."""

from __future__ import annotations

import difflib
import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from proofkit.formats.toml_document import read_toml
from proofkit.language import Claim, InputError, parse_definitions
from proofkit.model.advice import Trigger, read_triggers
from proofkit.model.document import Document, Node, domains
from proofkit.model.links import located
from proofkit.model.outline import Outline, read_outline
from proofkit.trusted.axioms import AXIOMS, Statement
from proofkit.trusted.instances import read_lemma
from proofkit.trusted.proof import Step

FOLDER = Path(__file__).parent
_WORD = re.compile(r"(?<![.\w])[^\W\d]\w*")


@dataclass(frozen=True, eq=False)
class Entry:
    node: Node
    document: Document
    proofs: Path  # the file that holds the proofs of its subject

    @property
    def subject(self) -> str:
        return self.document.title

    @property
    def name(self) -> str:
        return self.node.id

    @property
    def is_axiom(self) -> bool:
        return self.name in AXIOMS

    @property
    def is_step(self) -> bool:
        """A step in the proof of a later lemma. The search tries it only where it is cited."""
        return self.node.kind == "step"

    @property
    def given(self) -> tuple[str, ...]:
        return AXIOMS[self.name].given if self.is_axiom else tuple(self.node.given)

    @property
    def then(self) -> str:
        return AXIOMS[self.name].then if self.is_axiom else " and ".join(map(str, self.node.claims))

    @property
    def exists(self) -> dict[str, str]:
        return dict(AXIOMS[self.name].exists) if self.is_axiom else {}

    @cached_property
    def variables(self) -> dict[str, str]:
        """A lemma has its own, and those of its document that it mentions."""
        if self.is_axiom:
            return dict(AXIOMS[self.name].variables)
        own = domains(self.node.variables)
        shared = {name: text for name, text in domains(self.document.variables).items() if name not in own}
        mentioned = set(_WORD.findall(" ".join((self.then, *self.given, *own.values()))))
        for name in reversed(shared):
            mentioned.update(_WORD.findall(shared[name]) if name in mentioned else ())
        return {name: text for name, text in shared.items() if name in mentioned} | own

    @cached_property
    def claim(self) -> Claim:
        with located(f"the lemma {self.name} ({self.node.place})"):
            return read_lemma(tuple(self.variables.items()), self.given, self.then)

    @cached_property
    def statement(self) -> Statement:
        if self.is_axiom:
            return AXIOMS[self.name].read()
        return Statement(self.claim.variables, self.claim.given, (), self.claim.relation)

    @cached_property
    def outline(self) -> Outline:
        """It may use the abbreviations of its document. A statement may not, since it is shown alone."""
        with located(f"the lemma {self.name} ({self.node.place})"):
            definitions = parse_definitions(self.document.define)
            return read_outline(self.node.outline, frozenset(self.variables), definitions)

    @cached_property
    def triggers(self) -> tuple[Trigger, ...]:
        with located(f"the lemma {self.name} ({self.node.place})"):
            return read_triggers(self.node, self.variables, {})

    @property
    def fingerprint(self) -> str:
        stated = json.dumps([list(self.variables.items()), self.given, self.then])
        return hashlib.sha256(stated.encode()).hexdigest()[:12]

    @property
    def stored_proof(self) -> list[Step] | None:
        """None if the lemma is new, or has changed since its proof was stored."""
        fingerprint, proof = _stored(self.proofs).get(self.name, ("", None))
        return proof if fingerprint == self.fingerprint else None

    def step(self, proof: list[Step]) -> Step:
        """The step that proves this lemma inside another proof."""
        variables, given = [*map(list, self.variables.items())], list(self.given)
        return {
            "rule": "lemma",
            "name": self.name,
            "variables": variables,
            "given": given,
            "claim": self.then,
            "proof": proof,
        }


@cache
def catalogue() -> dict[str, Entry]:
    """By name, in the order of the files. A lemma's proof may use any axiom, and the lemmas before it."""
    entries: dict[str, Entry] = {}
    for path in sorted(FOLDER.glob("*.toml")):
        document = read_toml(path)
        for node in document.nodes:
            if node.id in entries or (node.kind == "axiom") != (node.id in AXIOMS):
                raise InputError(f"{node.place}: {node.id} is named twice, or is wrongly called an axiom")
            entries[node.id] = Entry(node, document, FOLDER / "proofs" / f"{path.stem}.json")
    return entries


def entry_named(name: str) -> Entry:
    if name not in catalogue():
        close = difflib.get_close_matches(name, catalogue(), 1)
        advice = f"did you mean lib:{close[0]}?" if close else "`proofkit library` lists what it has"
        raise InputError(f"the library has no {name}; {advice}")
    return catalogue()[name]


@cache
def _stored(file: Path) -> dict[str, tuple[str, list[Step]]]:
    return json.loads(file.read_bytes()) if file.exists() else {}


def proofs_text(proofs: Mapping[Entry, list[Step]]) -> str:
    """What a file of proofs holds: one lemma a line, so that a change shows which were proved again."""
    lines = (
        f"{json.dumps(entry.name)}:{json.dumps([entry.fingerprint, proof], separators=(',', ':'))}"
        for entry, proof in proofs.items()
    )
    return "{\n" + ",\n".join(lines) + "\n}\n"
