"""Finding a point that meets a claim's domains and premises, without which a proof would be empty."""

from __future__ import annotations

import contextlib
import random
from dataclasses import replace
from typing import Any

from flint import fmpq

from proofkit.language import Claim, to_text
from proofkit.language.domains import Interval
from proofkit.search.budget import Budget, Exhausted
from proofkit.search.hunt.equalities import Equations
from proofkit.search.hunt.hunter import Hunter
from proofkit.search.trials.trial import TrialOutcome, proof_of, try_point
from proofkit.trusted.counterexample import NEVER
from proofkit.trusted.evaluation.evaluator import evaluate


def find_point(claim: Claim, budget: Budget, seed: int = 0) -> dict[str, Any] | None:
    """A certificate that `trusted.counterexample.confirm_point` accepts."""
    hunter = Hunter(replace(claim, relation=NEVER), seed)
    hunter.sweep(budget.share(0.1), 80)
    if not hunter.refutation and (point := _on_equations(hunter.claim, budget.share(0.4), seed)):
        return point
    if not hunter.refutation and proof_of(hunter.claim, budget.share(0.1)) is not None:
        return None  # the premises contradict each other
    hunter.descend(budget.share(0.7), 100)
    hunter.sweep(budget, 2000)
    return hunter.refutation.certificate if hunter.refutation else None


def _on_equations(claim: Claim, budget: Budget, seed: int) -> dict[str, Any] | None:
    """Solve the equations between plain numbers first, and then seek the rest of the point."""
    with contextlib.suppress(Exhausted):
        for values in Equations(claim, budget).solutions(random.Random(seed)):
            exact = {name: evaluate(value) for name, value in values.items()}
            witness = {
                name: str(x) if isinstance(x, fmpq) else to_text(values[name]) for name, x in exact.items()
            }
            if len(values) < len(claim.variables):
                fixed = {name: Interval("[]", (value, value)) for name, value in values.items()}
                variables = tuple((name, fixed.get(name, domain)) for name, domain in claim.variables)
                hunter = Hunter(replace(claim, variables=variables), seed)
                hunter.sweep(budget.share(0.3), 40)
                if not hunter.refutation:
                    continue
                witness = hunter.refutation.witness
            if (trial := try_point(claim, witness, budget, hard=True)).outcome is TrialOutcome.FAILS:
                return trial.certificate
    return None
