"""Replays a certificate. Claims and premises are derived again from its text and graph."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import msgspec

from proofkit.language import Claim, Domain, InputError
from proofkit.model.checks import Check
from proofkit.model.document import ASSUMED_KINDS, KINDS, Document, Node, domains
from proofkit.model.links import Entry, Link, LinkReader
from proofkit.model.results import ClaimResult, CommonPoint, NodeResult, Recheck, Results
from proofkit.model.standing import Standing
from proofkit.model.verdict import Verdict, weakest
from proofkit.trusted.certificate import Certificate, ClaimRecord, NodeRecord, checked, document_of, record
from proofkit.trusted.common_point import CommonPremises
from proofkit.trusted.counterexample import confirm, confirm_point, witness_of
from proofkit.trusted.errors import Rejected
from proofkit.trusted.examples import Examples
from proofkit.trusted.premises import Argument, Obligation, keeping
from proofkit.trusted.proof import Subproof, axioms_of, check_proof, subproofs


def recheck(
    certificate: Certificate,
    original: Document | None = None,
    starting: Callable[[str], object] = lambda place: None,
    share: tuple[int, int] = (0, 1),
) -> Recheck:
    """`starting` hears of each claim before it is replayed, so that a caller can time it.

    The share `(k, n)` replays every n-th proof or lemma, and takes the others on trust. So a
    certificate is accepted only when all n shares accept it.
    """
    document = document_of(certificate)
    faults: list[str] = []
    nodes = []
    try:
        faults += [] if original is None else _differences(certificate, document, original)
        replay = _Replay(Argument(document), faults, starting, share)
        if certificate.common_point is not None:
            replay.confirm_common_point(certificate.common_point)
        for node, recorded in zip(document.nodes, certificate.nodes, strict=True):
            nodes.append(replay.node(node, recorded))
    except (InputError, Rejected) as error:
        faults.append(str(error))
    if not certificate.nodes:
        faults.append("it holds no node")
    results = Results(certificate.title, nodes, define=certificate.define, only=certificate.only)
    return Recheck(results, faults)


class _Share:
    """Every share deals out the same subproofs in the same order, so each falls to just one."""

    def __init__(self, turn: int, count: int) -> None:
        self.turn, self.count = turn, count
        self.dealt: set[Subproof] = set()

    def check(self, claim: Claim, proof: Any) -> None:
        if self.count == 1:  # whole, so that a fault is found in each proof that it is part of
            return check_proof(claim, proof)
        for subproof in subproofs(claim, proof):
            if subproof not in self.dealt:
                self.dealt.add(subproof)
                if len(self.dealt) % self.count == self.turn:
                    subproof.check()


class _Replay:
    def __init__(
        self, argument: Argument, faults: list[str], starting: Callable[[str], object], share: tuple[int, int]
    ) -> None:
        self.argument, self.faults, self.starting = argument, faults, starting
        self.standing = Standing(argument.ids, argument.ancestors)
        self.examples = Examples(argument)
        self.share = _Share(*share)
        self.common: CommonPremises | None = None  # of the common point, once that is confirmed

    def confirm_common_point(self, point: CommonPoint) -> None:
        self.starting("the common point")
        try:
            common = CommonPremises(self.argument, point.meets)
            confirm_point(common.premises, point.evidence)
            self.common = common
        except Exception as error:
            self.faults.append(f"the common point: {_reason(error)}")

    def node(self, node: Node, recorded: NodeRecord) -> NodeResult:
        links = self.argument.links[node.id]
        if node.kind not in KINDS or (node.kind == "erratum") != (links.printed is not None):
            raise Rejected(f"node {node.id}: it is not a well-formed {node.kind}")
        if recorded.printed and len(recorded.printed.states) != 1:
            raise Rejected(f"node {node.id}: an erratum has one printed claim")
        printed = None
        if links.printed and recorded.printed:
            [printed] = self.claims(node, [links.printed], recorded.printed.claims)
        claims = self.claims(node, links.claims, recorded.claims, node.kind in ASSUMED_KINDS)
        result = self.standing.add(
            node,
            claims,
            printed,
            [
                self.claims(node, entries, note.claims)
                for entries, note in zip(links.notes, recorded.notes, strict=True)
            ],
            capped=recorded.verdict is weakest(claim.verdict for claim in claims),
        )
        if result.verdict not in (recorded.verdict, Verdict.ERROR):
            self.faults.append(
                f"node {node.id}: it is marked {recorded.verdict}, but its claims give {result.verdict}"
            )
        return result

    def claims(
        self, node: Node, entries: Sequence[Entry], recorded: Sequence[ClaimRecord], assumed: bool = False
    ) -> list[ClaimResult]:
        if len(entries) != len(recorded):
            raise Rejected(
                f"node {node.id}: it states {len(entries)} claims and has {len(recorded)} verdicts"
            )
        results = []
        for entry, claim in zip(entries, recorded, strict=True):
            self.starting(f"node {node.id}")
            try:
                results.append(self.claim(node, entry, claim, assumed))
            except Exception as error:
                reason = _reason(error)
                self.faults.append(f"node {node.id}, {claim.claim}: {reason}")
                results.append(ClaimResult(claim.claim, Verdict.ERROR, f"Rejected: {reason}"))
        return results

    def claim(self, node: Node, entry: Entry, recorded: ClaimRecord, assumed: bool) -> ClaimResult:
        verdict = recorded.verdict
        if isinstance(entry, Check):
            if verdict in (Verdict.CERTIFIED, Verdict.REFUTED, Verdict.CITED):
                raise Rejected(f"a check in Python cannot be {verdict}")
            return _matching(recorded, ClaimResult(entry.statement, verdict))
        if assumed != (verdict is Verdict.CITED):
            raise Rejected(f"a claim of this {node.kind} cannot be {verdict}")
        obligation = self.argument.obligation(node.id, entry, () if assumed else self.cited(node, recorded))
        if verdict is not Verdict.REFUTED:
            obligation = obligation.without(dict(obligation.claim.variables).keys() - recorded.variables)
        result, kept = ClaimResult("", verdict), recorded.evidence.get("from")
        if verdict is Verdict.CERTIFIED:
            result = replace(
                result, axioms=axioms_of(recorded.evidence["proof"]), needs=obligation.needs(kept)
            )
        result = _matching(recorded, obligation.described(result))
        if verdict is Verdict.CERTIFIED:
            self.share.check(keeping(obligation.claim, kept), recorded.evidence["proof"])
            self.require_model(obligation, recorded.evidence)
            self.argument.certified(obligation)
        if verdict is Verdict.REFUTED:
            return replace(result, witness=_refutation(obligation, recorded.evidence))
        return result

    def cited(self, node: Node, recorded: ClaimRecord) -> Sequence[str] | None:
        """None for all its premises. Beside the common point, a proof names the few that it is from."""
        if recorded.verdict is not Verdict.CERTIFIED or "common_point" not in recorded.evidence:
            return None
        for used in recorded.premises:
            if not self.argument.may_assume(node.id, used):
                raise Rejected(f"{used:.100} is not among its premises")
        return recorded.premises

    def require_model(self, obligation: Obligation, evidence: dict[str, Any]) -> None:
        """Premises that nothing meets would prove anything."""
        if "common_point" in evidence:
            if self.common is None or not self.common.serves(obligation.node, obligation.link):
                raise Rejected("the common point is not shown to meet all its premises")
        elif "example" not in evidence:
            confirm_point(obligation.claim, evidence["point"])
        elif (example := self.examples.covering(obligation)) is None or example != evidence["example"]:
            raise Rejected(f"{evidence['example']!s:.100} is no example of its premises")
        elif doubtful := self.standing.unproved(self.examples.relied_on(obligation)):
            raise Rejected(
                f"its premises are not shown to have a model, since {doubtful[0]} is not certified"
            )


def _reason(error: Exception) -> str:
    """Evidence of the wrong shape can raise anything, and none is a pass."""
    return str(error) if isinstance(error, Rejected) else f"malformed evidence ({error!r:.200})"


def _matching(recorded: ClaimRecord, derived: ClaimResult) -> ClaimResult:
    """What the certificate spells out for its reader must be what is checked."""
    expected = checked(derived)
    for key in ("claim", "variables", "given", "premises", "needs", "axioms"):
        if (found := getattr(recorded, key)) != (needed := getattr(expected, key)):
            raise Rejected(
                f"it shows {key} {found!r:.300}, where the document and its graph give {needed!r:.300}"
            )
    return derived


def _refutation(obligation: Obligation, evidence: dict[str, Any]) -> dict[str, Any]:
    if obligation.blockers:
        raise Rejected(
            f"the premise {obligation.blockers[0]} is not wholly a claim, and may exclude the point"
        )
    confirm(obligation.claim, evidence["counterexample"])
    witness = dict(witness_of(evidence["counterexample"]))
    if obligation.shared:
        for premises, point in zip(obligation.aside, evidence.get("aside", ()), strict=True):
            confirm_point(premises, point)
            witness.update(witness_of(point))
    return witness


def _unordered(node: NodeRecord) -> Any:
    """The order of variables changes what a proof must look like, but seldom what the node states."""

    def stripped(data: Any) -> Any:
        if isinstance(data, dict):
            return {
                key: part if key in ("for", "at") else stripped(part)
                for key, part in data.items()
                if key != "order"
            }
        return [*map(stripped, data)] if isinstance(data, list | tuple) else data

    return stripped(msgspec.to_builtins(node))


def _read(reader: LinkReader, node: Node) -> list[dict[str, Domain]]:
    """The domains of each claim. A name that is declared later hides no built-in from one."""
    links = reader.node(node)
    entries = (*links.claims, links.printed, *(entry for note in links.notes for entry in note))
    return [dict(link.variables) for link in entries if isinstance(link, Link)]


def _differences(certificate: Certificate, stated: Document, original: Document) -> Iterator[str]:
    if certificate.variables != domains(original.variables):
        yield "its variables are not those of the document"
    if certificate.define != dict(original.define):
        yield "its definitions are not those of the document"
    ours, theirs = LinkReader(stated), LinkReader(original)
    if certificate.variables == domains(original.variables) and ours.shared != theirs.shared:
        yield "the order of its variables gives a domain another meaning than it has in the document"
    wanted = {node.id: node for node in original.nodes}
    for node in stated.nodes:
        if node.id not in wanted:
            yield f"node {node.id}: the document has no such node"
        elif record(node) != record(other := wanted.pop(node.id)) and (
            _unordered(record(node)) != _unordered(record(other)) or _read(ours, node) != _read(theirs, other)
        ):
            yield f"node {node.id}: it does not state what the document states"
    # A run limited to one node holds that node's ancestors too, or its `uses` would not resolve.
    limited = bool(stated.nodes) and stated.nodes[-1].id == certificate.only
    for node_id in () if limited else wanted:
        yield f"node {node_id}: the document has it, and the certificate does not"
