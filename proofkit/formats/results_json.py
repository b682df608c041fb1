"""Results as JSON."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from proofkit.model.results import ClaimResult, NodeResult, Residue, Results
from proofkit.model.verdict import Verdict


def claim_json(claim: ClaimResult) -> dict[str, Any]:
    optional = {"about": claim.about, "missing": claim.missing, "links": [*map(claim_json, claim.links)]}
    used = {"needs": claim.needs, "axioms": claim.axioms, "lemmas": claim.lemmas}
    return {
        "claim": claim.claim,
        "verdict": claim.verdict,
        "witness": claim.witness,
        "evidence": claim.evidence,
        "for": claim.variables,
        "given": claim.given,
        **(used if claim.verdict is Verdict.CERTIFIED else {}),
        **({"residue": _residue_json(claim.residue)} if claim.residue else {}),
        **{key: value for key, value in optional.items() if value},
    }


def _residue_json(residue: Residue) -> dict[str, Any]:
    remark = {"remark": residue.remark} if residue.remark else {}
    return {"claim": residue.claim, "for": residue.variables, "given": residue.given, **remark}


def node_json(node: NodeResult, audited: bool = False) -> dict[str, Any]:
    return {
        "id": node.id,
        "kind": node.kind,
        "verdict": node.verdict,
        "uses": node.uses,
        "rests_on": list(node.rests_on),
        "rests_on_refuted": list(node.rests_on_refuted),
        "unchecked": node.unchecked,
        "claims": [claim_json(claim) for claim in node.claims],
        "printed": node.printed and claim_json(node.printed),
        "notes": [{"text": note.text, "evidence": [*map(claim_json, note.evidence)]} for note in node.notes],
        "provenance": vars(node.provenance),
        "warnings": node.warnings,
        **({"mutants": [asdict(mutant) for mutant in node.mutants]} if audited else {}),
    }


def results_json(results: Results, **extra: Any) -> Iterator[str]:
    """The text in pieces, one node a line: in a long chain, `rests_on` is too large to hold all at once."""
    top = {"title": results.title, "name": results.name, "seed": results.seed, "warnings": results.warnings}
    if results.audited:
        top["findings"] = [asdict(finding) for finding in results.findings]
        top["necessities"] = [asdict(necessity) for necessity in results.necessities]
    yield json.dumps({**top, **extra}).removesuffix("}") + ', "nodes": ['
    for index, node in enumerate(results.nodes):
        yield f"{',' if index else ''}\n{json.dumps(node_json(node, results.audited))}"
    yield "\n]}"
