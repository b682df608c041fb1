"""Finding a point that meets a claim's domains and premises, without which a proof would be empty."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from proofkit.language import Claim
from proofkit.search.budget import Budget
from proofkit.search.hunt.hunter import Hunter
from proofkit.search.hunt.trial import proof_of
from proofkit.trusted.counterexample import NEVER


def find_point(claim: Claim, budget: Budget, seed: int = 0) -> dict[str, Any] | None:
    """A certificate that `trusted.counterexample.confirm_point` accepts."""
    hunter = Hunter(replace(claim, relation=NEVER), seed)
    hunter.sweep(budget.share(0.1), 80)
    if not hunter.refutation and proof_of(hunter.claim, budget.share(0.1)) is not None:
        return None  # the premises contradict each other
    hunter.descend(budget.share(0.7), 100)
    hunter.sweep(budget, 2000)
    return hunter.refutation.certificate if hunter.refutation else None
