"""The format of `certificate.json`.

It holds a whole document as text. `states` is what a node's author wrote. `claims` has an entry for each
link of that: its text, domains and premises, spelled out for the reader, with its verdict and evidence.
A lemma that proofs use is written once, in `lemmas`, and the proofs have a step with just its name.
Evidence that says `"common_point": true` has no point of its own, and relies on the certificate's.
JSON keys have no order, so `order` lists the variables of a table wherever there are several.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

import msgspec
from msgspec import field
from msgspec.structs import replace

from proofkit.language import InputError
from proofkit.model.checks import Check
from proofkit.model.document import ClaimEntry, Document, Node, Note, Statement, domains, several
from proofkit.model.results import ClaimResult, CommonPoint, NodeResult, Results
from proofkit.model.verdict import Verdict

FORMAT, VERSION = "proofkit-certificate", 2
MAX_BYTES = 64 * 2**20


class Record(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    pass


class StatementRecord(Record):
    claim: str
    variables: dict[str, str] = field(default={}, name="for")
    order: list[str] = []
    given: list[str] = []
    python: bool = False


class ClaimRecord(Record):
    claim: str
    verdict: Verdict
    variables: dict[str, str] = field(default={}, name="for")
    given: list[str] = []
    premises: list[str] = []
    needs: list[str] = []
    axioms: list[str] = []
    evidence: dict[str, Any] = {}


class ClaimGroup(Record):
    states: list[StatementRecord] = []
    claims: list[ClaimRecord] = []


class NodeRecord(Record):
    id: str
    kind: str
    verdict: Verdict | None = None
    text: str = ""
    uses: list[str] = []
    unchecked: str = ""
    constrains: list[str] | None = None
    variables: dict[str, str] = field(default={}, name="for")
    order: list[str] = []
    given: list[str] = []
    at: dict[str, list[str]] = {}
    states: list[StatementRecord] = []
    claims: list[ClaimRecord] = []
    printed: ClaimGroup | None = None
    notes: list[ClaimGroup] = []


class Certificate(Record):
    format: str
    version: int
    title: str
    nodes: list[NodeRecord]
    only: str = ""
    variables: dict[str, str] = field(default={}, name="vars")
    order: list[str] = []
    define: dict[str, str] = {}
    lemmas: dict[str, dict[str, Any]] = {}
    common_point: CommonPoint | None = None


def encode(results: Results) -> bytes:
    if results.document is None:
        raise InputError("these results did not come from running a document")
    nodes = [
        _with_results(record(n), found) for n, found in zip(results.document.nodes, results, strict=True)
    ]
    certificate = Certificate(
        FORMAT,
        VERSION,
        results.title,
        nodes,
        results.only,
        dict(results.variables),
        _order(results.variables),
        dict(results.define),
        common_point=results.common_point,
    )
    lemmas: dict[str, dict[str, Any]] = {}

    def by_name(step: dict[str, Any]) -> dict[str, Any]:
        return (
            {"rule": "lemma", "name": step["name"]} if lemmas.setdefault(step["name"], step) == step else step
        )

    _change_lemmas(certificate, by_name)
    return msgspec.json.format(msgspec.json.encode(replace(certificate, lemmas=lemmas)), indent=1)


def _change_lemmas(certificate: Certificate, change: Callable[[dict[str, Any]], dict[str, Any]]) -> None:
    """Each `lemma` step of each proof, wherever the evidence holds it."""

    def changed(data: Any) -> Any:
        if isinstance(data, dict):
            return (
                change(data)
                if data.get("rule") == "lemma"
                else {key: changed(part) for key, part in data.items()}
            )
        return [*map(changed, data)] if isinstance(data, list) else data

    for claim in claims_of(certificate):
        claim.evidence = changed(claim.evidence)


def claims_of(certificate: Certificate) -> Iterator[ClaimRecord]:
    for node in certificate.nodes:
        yield from node.claims
        yield from (claim for part in (node.printed or ClaimGroup(), *node.notes) for claim in part.claims)


def decode(data: bytes | str) -> Certificate:
    try:
        raw = msgspec.json.decode(data)
        if not isinstance(raw, dict) or raw.get("format") != FORMAT:
            raise InputError("this is not a proofkit certificate")
        if raw.get("version") not in range(1, VERSION + 1):
            raise InputError(
                f"its version is {raw.get('version')!r:.20}; this proofkit reads versions up to {VERSION}"
            )
        certificate = msgspec.convert(raw, Certificate)
        _change_lemmas(
            certificate,
            lambda step: step if "proof" in step else certificate.lemmas.get(str(step.get("name")), step),
        )
        return certificate
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"this is not a well-formed certificate: {error}") from None


def record(node: Node) -> NodeRecord:
    """All that a node states, without any result."""
    return NodeRecord(
        id=node.id,
        kind=node.kind,
        text=node.text,
        uses=list(dict.fromkeys(node.uses)),
        unchecked=node.unchecked,
        constrains=None if node.constrains is None else list(node.constrains),
        variables=domains(node.variables),
        order=_order(node.variables),
        given=list(node.given),
        at={name: list(several(texts)) for name, texts in node.at.items()},
        states=[*map(_stated, node.claims)],
        printed=None if node.printed is None else ClaimGroup([_stated(node.printed)]),
        notes=[ClaimGroup([*map(_stated, note.evidence)]) for note in node.notes],
    )


def document_of(certificate: Certificate) -> Document:
    nodes = [
        Node(
            node.id,
            node.kind,
            node.text,
            uses=node.uses,
            claims=[*map(_entry, node.states)],
            variables=_in_order(node),
            given=node.given,
            at=node.at,
            printed=next((_statement(stated) for stated in (node.printed or ClaimGroup()).states), None),
            unchecked=node.unchecked,
            constrains=node.constrains,
            notes=[Note("", [*map(_entry, note.states)]) for note in node.notes],
        )
        for node in certificate.nodes
    ]
    return Document(certificate.title, nodes, _in_order(certificate), certificate.define)


def checked(result: ClaimResult) -> ClaimRecord:
    variables, given, premises = dict(result.variables), list(result.given), list(result.premises)
    return ClaimRecord(
        result.claim,
        result.verdict,
        variables,
        given,
        premises,
        list(result.needs),
        list(result.axioms),
        result.certificate or {},
    )


def _with_results(node: NodeRecord, found: NodeResult) -> NodeRecord:
    def filled(part: Any, results: Sequence[ClaimResult]) -> Any:
        return replace(part, claims=[*map(checked, results)])

    notes = [filled(part, note.evidence) for part, note in zip(node.notes, found.notes, strict=True)]
    printed = found.printed and filled(node.printed, [found.printed])
    return replace(filled(node, found.claims), verdict=found.verdict, printed=printed, notes=notes)


def _order(variables: Collection[str]) -> list[str]:
    return list(variables) if len(variables) > 1 else []


def _in_order(owner: Certificate | NodeRecord | StatementRecord) -> dict[str, str]:
    return {
        name: owner.variables[name] for name in (*owner.order, *owner.variables) if name in owner.variables
    }


def _stated(entry: ClaimEntry) -> StatementRecord:
    if isinstance(entry, Check):
        return StatementRecord(entry.statement, python=True)
    statement = Statement(entry) if isinstance(entry, str) else entry
    return StatementRecord(
        statement.claim, domains(statement.variables), _order(statement.variables), list(statement.given)
    )


def _statement(stated: StatementRecord) -> Statement:
    return Statement(stated.claim, _in_order(stated), stated.given)


def _entry(stated: StatementRecord) -> ClaimEntry:
    """A Python check comes back as its statement alone: a certificate holds no code."""
    return Check(stated.claim, lambda: ()) if stated.python else _statement(stated)
