"""A proof as its author states it: nodes that hold claims as text and cite one another."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from proofkit.model.checks import Check, Slip

KINDS = ("axiom", "hypothesis", "definition", "fact", "step", "theorem", "erratum")
ASSUMED_KINDS = ("axiom", "hypothesis", "definition")


@dataclass(frozen=True)
class Variable:
    """A domain with a sentence saying what the variable stands for."""

    domain: str
    means: str = ""


Variables = Mapping[str, str | Variable]


@dataclass(frozen=True)
class Statement:
    """A claim with local variables and hypotheses of its own, beside those of its node."""

    claim: str
    variables: Variables = field(default_factory=dict)
    given: Sequence[str] = ()
    about: str = ""


ClaimEntry = str | Statement | Check


@dataclass(frozen=True)
class Provenance:
    """Where a statement and its proof come from. Origin, never evidence."""

    statement: str = ""
    proof: str = ""
    remarks: Sequence[str] = ()


@dataclass(frozen=True)
class Note:
    """A fault with nothing to refute exactly, and whatever evidence can be computed for it."""

    text: str
    evidence: Sequence[ClaimEntry] = ()


@dataclass(frozen=True)
class Node:
    id: str
    kind: str
    text: str = ""  # prose, with mathematics between dollar signs
    title: str = ""
    uses: Sequence[str] = ()
    claims: Sequence[ClaimEntry] = ()
    variables: Variables = field(default_factory=dict)
    given: Sequence[str] = ()
    at: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    printed: ClaimEntry | None = None  # an erratum's false claim; `claims` holds the corrected one
    unchecked: str = ""
    constrains: Sequence[str] | None = None
    provenance: Provenance = Provenance()
    notes: Sequence[Note] = ()
    slips: Sequence[Slip] = ()
    mentions: Sequence[str] = ()  # references in a paper's text: drawn, never premises
    place: str = ""  # "paper.tex:12"
    warnings: Sequence[str] = ()


@dataclass(frozen=True)
class Document:
    title: str
    nodes: Sequence[Node]
    variables: Variables = field(default_factory=dict)
    define: Mapping[str, str] = field(default_factory=dict)
    sources: Sequence[str] = ()
    provenance: Provenance = Provenance()
    warnings: Sequence[str] = ()
