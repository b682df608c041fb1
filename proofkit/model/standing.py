"""From the verdicts of claims to the standing of nodes: the verdict of each, and what it rests on."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from proofkit.model.ancestors import Ancestors
from proofkit.model.document import Node, Statement, meanings
from proofkit.model.results import ClaimResult, NodeResult, NoteResult
from proofkit.model.verdict import Verdict, weakest


def _verdict(claims: Sequence[ClaimResult], capped: bool) -> Verdict:
    """The claims state the node. Checks in Python can fail it, and speak for it where the claims do not."""
    stated = weakest(claim.verdict for claim in claims if not claim.in_python)
    checks = [claim.verdict for claim in claims if claim.in_python]
    if stated is Verdict.CITED:
        return weakest(checks)
    return weakest([stated, *(check for check in checks if capped or not check.holds)])


class Standing:
    """Is told of the nodes in dependency order. `ancestors` has one bit for each position in `ids`."""

    def __init__(self, ids: Sequence[str], ancestors: Mapping[str, int]) -> None:
        self._ids, self._ancestors = ids, ancestors
        self._position = {node_id: index for index, node_id in enumerate(ids)}
        self._uncertain = self._refuted = self._stipulated = 0
        self._proved: set[str] = set()

    def unproved(self, ids: Sequence[str]) -> list[str]:
        """Those of these nodes that state a claim which is not certified."""
        return [node_id for node_id in ids if node_id not in self._proved]

    def add(
        self,
        node: Node,
        claims: Sequence[ClaimResult],
        printed: ClaimResult | None = None,
        evidence: Sequence[Sequence[ClaimResult]] = (),
        capped: bool = False,
    ) -> NodeResult:
        """The node's result from those of its claims. With `capped`, its checks in Python cap it."""
        verdict, warnings = _verdict(claims, capped or bool(node.unchecked)), list(node.warnings)
        if printed is not None and printed.verdict is not Verdict.REFUTED:
            verdict = weakest([verdict, Verdict.UNDECIDED])
            warnings.append(f"the printed claim was not refuted: it is {printed.verdict}; {printed.evidence}")
        warnings += [
            f"the evidence of a note is {claim.verdict}: {claim.claim}; {claim.evidence}"
            for results in evidence
            for claim in results
            if not claim.verdict.holds
        ]
        bit, ancestors = 1 << self._position[node.id], self._ancestors[node.id]
        if verdict is not Verdict.CERTIFIED or node.unchecked:
            self._uncertain |= bit
        if all(claim.in_python or claim.verdict is Verdict.CERTIFIED for claim in claims):
            self._proved.add(node.id)
        if node.kind in ("hypothesis", "definition"):
            self._stipulated |= bit
        if verdict is Verdict.REFUTED:
            self._refuted |= bit
        tables = [node.variables, *(c.variables for c in node.claims if isinstance(c, Statement))]
        return NodeResult(
            node.id,
            node.kind,
            verdict,
            text=node.text,
            title=node.title,
            uses=list(node.uses),
            mentions=node.mentions,
            rests_on=Ancestors(self._ids, ancestors & self._uncertain, self._stipulated),
            rests_on_refuted=Ancestors(self._ids, ancestors & self._refuted),
            unchecked=node.unchecked,
            claims=claims,
            printed=printed,
            notes=[NoteResult(note.text, found) for note, found in zip(node.notes, evidence, strict=True)],
            provenance=node.provenance,
            place=node.place,
            warnings=warnings,
            passage=node.passage,
            meanings={name: text for table in tables for name, text in meanings(table).items()},
        )
