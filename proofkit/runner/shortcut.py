"""A first try for a step late in a long argument: prove it from the nodes that it cites itself.

Such a step inherits every hypothesis above it, and the full search would read all of them many times.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from proofkit.language import Claim, InputError
from proofkit.language.tree import free_names
from proofkit.model.advice import Advice
from proofkit.model.results import ClaimResult
from proofkit.search.budget import Budget, Exhausted
from proofkit.search.findings import proved, replayed, result_of
from proofkit.search.points import find_point
from proofkit.search.prove import Search
from proofkit.trusted.errors import Rejected
from proofkit.trusted.premises import keeping
from proofkit.trusted.proof import check_proof

_PROOF_SHARE, _POINT_SHARE = 0.05, 0.2


def certified_from(
    claim: Claim, cited: Sequence[int], seconds: float, seed: int, advice: Advice
) -> ClaimResult | None:
    """`cited` are positions of premises. The evidence is replayed against the whole claim."""
    sources = tuple(advice.sources[position] for position in cited)
    with suppress(InputError, Rejected, Exhausted):
        if claim.conditions:  # the full search proves these first
            return None
        search = Search(_without_idle_variables(keeping(claim, cited)), replace(advice, sources=sources))
        proof = search.proof(Budget(_PROOF_SHARE * seconds))
        if proof is not None and (point := find_point(claim, Budget(_POINT_SHARE * seconds), seed)):
            kept = cited if search.kept is None else [cited[position] for position in search.kept]
            return replayed(claim, json.dumps({"proof": proof, "from": kept, "point": point}))
    return None


def certified_at_common_point(
    claim: Claim, seconds: float, advice: Advice, stored: str | None
) -> ClaimResult | None:
    """For a claim whose premises the common point meets. A stored proof is tried before the search."""
    with suppress(Exception):  # evidence of the wrong shape can raise anything
        return _checked(claim, json.loads(stored or ""))
    with suppress(InputError, Rejected, Exhausted):
        if claim.conditions:
            return None
        search = Search(claim, advice)
        if (proof := search.proof(Budget((1 if advice.outline else _PROOF_SHARE) * seconds))) is not None:
            return _result(claim, proof, search.kept)
    return None


def _checked(claim: Claim, evidence: dict[str, Any]) -> ClaimResult:
    check_proof(keeping(claim, evidence.get("from")), evidence["proof"])
    return _result(claim, evidence["proof"], evidence.get("from"))


def _result(claim: Claim, proof: Any, kept: Sequence[int] | None) -> ClaimResult:
    evidence = {"proof": proof, **({} if kept is None else {"from": kept}), "common_point": True}
    return result_of(claim, proved(evidence))


def _without_idle_variables(claim: Claim) -> Claim:
    needed = free_names(claim.relation, *claim.given, *claim.facts, *(at for _, at in claim.hints))
    for name, domain in reversed(claim.variables):
        if name in needed:
            needed |= free_names(domain)
    return replace(claim, variables=tuple(pair for pair in claim.variables if pair[0] in needed))
