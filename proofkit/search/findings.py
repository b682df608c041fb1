"""From evidence that the checker accepts to a verdict, be the evidence new or stored. No search is loaded."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from proofkit.language import Claim, to_text
from proofkit.model.results import ClaimResult, Residue
from proofkit.model.verdict import Verdict
from proofkit.search.point_text import point_text, sides_text
from proofkit.trusted.axioms import AXIOMS
from proofkit.trusted.counterexample import conditions, confirm, confirm_point, opened
from proofkit.trusted.premises import keeping
from proofkit.trusted.proof import axioms_of, check_proof


class Finding(NamedTuple):
    verdict: Verdict
    evidence: str
    witness: Mapping[str, Any] = {}
    certificate: Any = None


def result_of(claim: Claim, finding: Finding, residue: Residue | None = None) -> ClaimResult:
    verdict, evidence, witness, certificate = finding
    proof = certificate["proof"] if verdict is Verdict.CERTIFIED else []
    named = {step["name"] for step in proof if step["rule"] == "theorem"}
    return ClaimResult(
        to_text(claim.relation),
        verdict,
        evidence,
        witness,
        certificate=certificate,
        axioms=axioms_of(proof),
        lemmas=sorted(named - AXIOMS.keys()),
        residue=None if certificate else residue,
    )


def replayed(claim: Claim, stored: str) -> ClaimResult | None:
    """The result that an earlier run's evidence gives, if the checker accepts it for this claim."""
    try:
        evidence = json.loads(stored)
        if "counterexample" in evidence:
            return result_of(claim, refutation(claim, evidence["counterexample"]))
        check_proof(keeping(claim, evidence.get("from")), evidence["proof"])
        kept = {key: evidence[key] for key in ("proof", "from", "point", "example") if key in evidence}
        return result_of(claim, certified(claim, kept))
    except Exception:  # evidence of the wrong shape can raise anything, and the search then starts afresh
        return None


def certified(claim: Claim, evidence: dict[str, Any]) -> Finding:
    """The proof has been checked. The point shows that the premises can be met, unless a node does."""
    if "example" not in evidence:
        confirm_point(claim, evidence["point"])
    return proved(evidence)


def proved(evidence: dict[str, Any]) -> Finding:
    """The proof has been checked, and the premises are known to have a model."""
    count = sum(step["rule"] != "lemma" for step in evidence["proof"])
    return Finding(
        Verdict.CERTIFIED, f"a proof of {count} step{'s' * (count != 1)} was checked", certificate=evidence
    )


def at_point(witness: dict[str, Any]) -> str:
    return f"at {point_text(witness)}" if witness else "as it stands"


def refutation(claim: Claim, certificate: Any) -> Finding:
    sides, witness = confirm(claim, certificate), certificate["point"]
    evidence = f"false {at_point(witness)}" + (f": {sides_text(*sides)}" if sides else "")
    if "ratio" in certificate:
        growth = f"the left side is at least {certificate['ratio']} times the right, which is positive"
        evidence = f"false along {point_text(witness)}: for all large whole s, {growth}"
    elif str(len(conditions(opened(claim))) - 1) in certificate.get("proofs", ()):
        evidence += ", and a proof of the opposite relation was checked"
    return Finding(Verdict.REFUTED, evidence, witness, {"counterexample": certificate})
