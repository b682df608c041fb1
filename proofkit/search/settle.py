"""Settling one claim: proof, counterexample search, SymPy and testing, in turn within one work budget."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from proofkit.language import Claim, to_text
from proofkit.model.results import ClaimResult
from proofkit.model.verdict import Verdict
from proofkit.search.budget import Budget, Exhausted
from proofkit.search.hunt.hunter import Hunter
from proofkit.search.hunt.trial import Outcome, Trial
from proofkit.search.hunt.undefined import seek_undefined
from proofkit.search.points import find_point
from proofkit.search.wording import point_text, sides_text
from proofkit.trusted.counterexample import NEVER, confirm, confirm_point

ENOUGH_EXACT, ENOUGH_FLOAT = 20, 200  # points that must meet the premises before a claim counts as tested


def settle(claim: Claim, seconds: float, seed: int = 0) -> Iterator[ClaimResult]:
    """Yield the best result so far. The last is final."""
    budget, hunter = Budget(seconds), Hunter(claim, seed)

    def result(verdict: Verdict, evidence: str, witness: Any = None, certificate: Any = None) -> ClaimResult:
        return ClaimResult(to_text(claim.relation), verdict, evidence, witness or {}, certificate=certificate)

    proof = None
    if claim.relation == NEVER:
        if (point := find_point(claim, budget.share(0.5), seed)) is not None:
            hunter.refutation = Trial(point["point"], proofs=point.get("proofs", {}))
    else:
        hunter.sweep(budget.share(0.05 if claim.variables else 0.4), 12)
        for search, proving in ((0.0, 0.03), (0.1, 0.58)):
            if search:
                hunter.sweep(budget.share(0.08), 120)
                hunter.descend(budget.share(search), 24)
            if hunter.refutation or hunter.undefined:
                break
            if search:
                yield result(Verdict.UNDECIDED, "no counterexample was found so far, and no proof")
            if (proof := _prove(claim, budget.share(proving))) is not None:
                break
    if proof is not None:
        met = hunter.point if hunter.claim == claim else None
        point = met.certificate if met else find_point(claim, budget, seed)
        if point is None:
            yield result(
                Verdict.UNDECIDED, "it follows from the premises, but no point was found that meets them"
            )
        else:
            confirm_point(claim, point)
            steps = f"{len(proof)} step{'s' * (len(proof) != 1)}"
            yield result(
                Verdict.CERTIFIED, f"a proof of {steps} was checked", None, {"proof": proof, "point": point}
            )
        return
    if claim.relation != NEVER:
        hunter.sweep(budget.share(0.35), 1500)
        hunter.descend(budget.share(0.75), 100)
    if not (hunter.refutation or hunter.undefined) and hunter.point:
        seek_undefined(hunter, budget.share(0.5))
    if hunter.refutation:
        yield result(Verdict.REFUTED, *_refutation(claim, hunter.refutation))
        return
    verdict, evidence, witness = _unproved(hunter)
    yield result(verdict, evidence, witness)
    if verdict.holds and budget.seconds > 0:
        from proofkit.search.symbolic import sympy_agrees

        if how := sympy_agrees(hunter.claim, seconds):
            yield result(Verdict.SYMBOLIC, f"{how}; {evidence}")


def _prove(claim: Claim, budget: Budget) -> Any:
    from proofkit.search.prove import prove

    with contextlib.suppress(Exhausted):
        return prove(claim, budget)
    return None


def _at(trial: Trial) -> str:
    return f"at {point_text(trial.witness)}" if trial.witness else "as it stands"


def _refutation(claim: Claim, trial: Trial) -> tuple[str, Any, Any]:
    sides = confirm(claim, trial.certificate)
    evidence = f"false {_at(trial)}" + (f": {sides_text(*sides)}" if sides else "")
    return evidence, trial.witness, {"counterexample": trial.certificate}


def _unproved(hunter: Hunter) -> tuple[Verdict, str, Any]:
    """What the search alone allows one to say."""
    if trial := hunter.undefined:
        sure = "undefined" if trial.outcome is Outcome.UNDEFINED else "probably undefined"
        return Verdict.UNDECIDED, f"{sure} {_at(trial)}: {trial.reason}", trial.witness
    if trial := hunter.suspect:
        evidence = f"it fails in floating point {_at(trial)}, but that could not be confirmed: {trial.reason}"
        return Verdict.UNDECIDED, evidence, trial.witness
    if hunter.point is None:
        return Verdict.UNDECIDED, "no point was found that lies in the domains and meets the hypotheses", None
    if not hunter.claim.variables and hunter.point.outcome is Outcome.HOLDS:
        return Verdict.ENCLOSED, "rigorous evaluation of both sides shows that it holds", None
    if not hunter.claim.variables and hunter.point.outcome is Outcome.CLOSE:
        return (
            Verdict.ENCLOSED,
            f"rigorous balls for the two sides agree to {hunter.point.digits} digits",
            None,
        )
    if hunter.exact_points >= ENOUGH_EXACT or hunter.float_points >= ENOUGH_FLOAT:
        counts = f"{hunter.exact_points:,} exact and {hunter.float_points:,} floating-point points"
        return Verdict.TESTED, f"no failure at {counts} that meet the hypotheses (seed {hunter.seed})", None
    why = f": {hunter.doubt}" if hunter.doubt else ""
    return (
        Verdict.UNDECIDED,
        f"no proof was found, and too few points could be evaluated to test it{why}",
        None,
    )
