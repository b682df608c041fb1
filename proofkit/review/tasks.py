"""What a review asks of the search. Each question has one useful answer, and gets no other."""

from __future__ import annotations

from dataclasses import replace

from proofkit.language import Claim, elaborated
from proofkit.language.errors import IllTyped
from proofkit.model.results import ClaimResult
from proofkit.model.verdict import Verdict
from proofkit.search.budget import Budget
from proofkit.search.findings import Finding, certified, refutation, result_of
from proofkit.search.hunt.hunter import Hunter
from proofkit.search.points import find_point
from proofkit.search.prove import Search

POINT_SECONDS = 1.5  # for a point that meets the hypotheses of a claim that has been proved


def prove(claim: Claim, seconds: float, seed: int) -> ClaimResult:
    """A glance for a counterexample comes first, since a false claim takes the whole budget."""
    if complaint := _type_error(claim):
        return result_of(claim, Finding(Verdict.UNDECIDED, complaint))
    hunter = Hunter(claim, seed)
    hunter.sweep(Budget(seconds / 12), 16)
    if hunter.refutation:
        return result_of(claim, refutation(claim, hunter.refutation.certificate))
    search = Search(claim)
    if hunter.done or (proof := search.proof(Budget(seconds))) is None:
        return result_of(claim, Finding(Verdict.UNDECIDED, "no proof was found"), search.residue)
    is_same = hunter.point and hunter.claim.variables == claim.variables
    point = hunter.point.certificate if hunter.point and is_same else None
    if point := point or find_point(claim, Budget(POINT_SECONDS), seed):
        return result_of(claim, certified(claim, {"proof": proof, "point": point}))
    return result_of(claim, Finding(Verdict.UNDECIDED, "no point was found that meets the hypotheses"))


def refute(claim: Claim, seconds: float, seed: int) -> ClaimResult:
    if complaint := _type_error(claim):
        return result_of(claim, Finding(Verdict.UNDECIDED, complaint))
    budget, hunter = Budget(seconds), Hunter(claim, seed)
    hunter.sweep(budget.share(0.3), 120)
    if not hunter.refutation:
        hunter.descend(budget.share(0.6), 40)
    if not hunter.refutation:
        hunter.sweep(budget, 1500)
    if hunter.refutation:
        return result_of(claim, refutation(claim, hunter.refutation.certificate))
    return result_of(claim, Finding(Verdict.UNDECIDED, "no counterexample was found"))


def _type_error(claim: Claim) -> str:
    try:
        elaborated(claim)
    except IllTyped as error:
        return str(error)
    for condition, complaint in claim.conditions:
        if Search(replace(claim, relation=condition)).proof(Budget(0.1)) is None:
            return complaint
    return ""
