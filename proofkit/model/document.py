"""A proof as its author states it: nodes that hold claims as text and cite one another."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from proofkit.language.errors import InputError
from proofkit.model.checks import Check, Experiment, Slip
from proofkit.model.printed import Passage

KINDS = ("axiom", "hypothesis", "definition", "fact", "step", "theorem", "erratum")
ASSUMED_KINDS = ("axiom", "hypothesis", "definition")
LIBRARY = "lib:"


def several(value: Any) -> tuple[Any, ...]:
    """Accept one item where a list is expected, so that a string is never read letter by letter."""
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)


def _as_tuples(record: object, *names: str) -> None:
    for name in names:
        if (value := getattr(record, name)) is not None:
            object.__setattr__(record, name, several(value))


@dataclass(frozen=True)
class Variable:
    """A domain with a sentence saying what the variable stands for."""

    domain: str
    means: str = ""


Variables = Mapping[str, str | Variable]
Moves = Sequence[str | Mapping[str, Any]] | Mapping[str, Any]  # an outline, as it is written
Triggers = Sequence[str | Sequence[str]]


def domains(variables: Variables) -> dict[str, str]:
    found = {name: v.domain if isinstance(v, Variable) else v for name, v in variables.items()}
    for name, domain in found.items():
        if not isinstance(domain, str):
            raise InputError(f'the domain of {name} is written as text, such as "[0, 1]", unlike {domain!r}')
    return found


def meanings(variables: Variables) -> dict[str, str]:
    return {name: v.means for name, v in variables.items() if isinstance(v, Variable) and v.means}


@dataclass(frozen=True)
class Statement:
    """A claim with local variables and hypotheses of its own, beside those of its node."""

    claim: str
    variables: Variables = field(default_factory=dict)
    given: Sequence[str] = ()
    about: str = ""
    outline: Moves = ()

    def __post_init__(self) -> None:
        _as_tuples(self, "given")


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

    def __post_init__(self) -> None:
        _as_tuples(self, "evidence")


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
    printed: str | Statement | None = None  # an erratum's false claim; `claims` holds the corrected one
    unchecked: str = ""
    constrains: Sequence[str] | None = None
    provenance: Provenance = Provenance()
    notes: Sequence[Note] = ()
    slips: Sequence[Slip] = ()
    examples: Sequence[Mapping[str, str]] = ()  # values of its variables, at which the audit tries an axiom
    mentions: Sequence[str] = ()  # references in a paper's text: drawn, never premises
    place: str = ""  # "paper.tex:12"
    part_of: str = ""  # the result in whose proof this is a line, and whose citations it inherits
    warnings: Sequence[str] = ()
    outline: Moves = ()
    triggers: Triggers = ()  # where those who cite this node should try it
    fallback: Triggers = ()  # the same, once the other facts have not been enough
    lemmas: Sequence[str] = ()  # what `uses` cites as `lib:NAME`; a document moves them here
    passage: Passage | None = field(default=None, compare=False)  # as its paper prints it

    def __post_init__(self) -> None:
        _as_tuples(self, "uses", "claims", "given", "constrains", "notes", "slips", "triggers", "fallback")
        one = isinstance(self.examples, Mapping)
        object.__setattr__(self, "examples", (self.examples,) if one else several(self.examples))


@dataclass(frozen=True)
class Document:
    title: str
    nodes: Sequence[Node]
    variables: Variables = field(default_factory=dict)
    define: Mapping[str, str] = field(default_factory=dict)
    sources: Sequence[str] = ()
    provenance: Provenance = Provenance()
    warnings: Sequence[str] = ()
    experiments: Sequence[Experiment] = ()
    root: str = ""  # the `--root` under which its paper was read, for commands that repeat a run
    certificate: Path | None = None  # of an earlier run; its proofs are replayed before any search

    def __post_init__(self) -> None:
        nodes = several(self.nodes)
        ids = {node.id for node in nodes if isinstance(node, Node) and isinstance(node.id, str)}
        object.__setattr__(self, "nodes", [_with_lemmas(n, ids) if isinstance(n, Node) else n for n in nodes])


def _with_lemmas(node: Node, ids: set[str]) -> Node:
    """A citation of the library is no edge of the graph."""
    cited = [u for u in node.uses if isinstance(u, str) and u.startswith(LIBRARY) and u not in ids]
    if not cited:
        return node
    lemmas = (*node.lemmas, *(name.removeprefix(LIBRARY).strip() for name in cited))
    return replace(node, uses=[used for used in node.uses if used not in cited], lemmas=lemmas)
