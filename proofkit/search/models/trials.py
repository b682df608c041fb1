"""What rigorous evaluation says about a model, with the instances and proofs that it needs."""

from __future__ import annotations

from typing import Any

from flint import ctx

from proofkit.language import Claim
from proofkit.search.budget import MICROSECONDS_A_STEP, Budget
from proofkit.search.models.extremes import UNBOUNDED
from proofkit.search.models.guesses import Proving
from proofkit.search.trials.trial import Trial, TrialOutcome, prove_condition
from proofkit.trusted.counterexample import PRECISIONS, WitnessPoint, conditions, confirm, confirm_point
from proofkit.trusted.errors import CannotTell, Rejected, Undefined

_MAX_STEPS = 400_000


def try_model(claim: Claim, witness: dict[str, Any], budget: Budget) -> Trial:
    """A trial that fails, or that has met the premises, has been confirmed."""
    trial, at = Trial(witness), Proving(_MAX_STEPS, budget)
    try:
        with ctx.workprec(PRECISIONS[0]):
            _judge(trial, WitnessPoint(claim, witness, at), budget)
        trial.proofs |= at.found.pop("proofs")
        trial.advice = {part: found for part, found in at.found.items() if found}
        if trial.met:
            (confirm if trial.outcome is TrialOutcome.FAILS else confirm_point)(claim, trial.certificate)
    except Rejected as reason:
        trial.met, trial.outcome, trial.reason = False, TrialOutcome.UNMET, str(reason)
    budget.charge(300 + 3 * at.steps * MICROSECONDS_A_STEP)
    return trial


def _judge(trial: Trial, point: WitnessPoint, budget: Budget) -> None:
    *premises, (relation, _) = conditions(point.claim)
    point.values()
    point.require_shapes()
    try:
        outcome = TrialOutcome.HOLDS if point.truth(relation) else TrialOutcome.FAILS
    except Undefined as reason:
        outcome, trial.reason = (
            TrialOutcome.UNKNOWN if str(reason) == UNBOUNDED else TrialOutcome.UNDEFINED,
            str(reason),
        )
    except CannotTell as reason:
        outcome, trial.reason = TrialOutcome.UNKNOWN, str(reason)
    trial.fails = outcome is TrialOutcome.FAILS
    for number, (premise, _) in enumerate(premises):
        try:
            if not point.truth(premise):
                return
        except CannotTell as reason:
            if not prove_condition(trial, point.claim, number, budget):
                trial.plausible, trial.reason = True, str(reason)
                return
    trial.met = trial.plausible = True
    trial.outcome = outcome
