"""What rigorous evaluation says about one exact point, with proofs sought for what it cannot settle."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from flint import arb, ctx, fmpq

from proofkit.language import Claim
from proofkit.language.domains import Numbers
from proofkit.language.tree import Bind, Call, Expr
from proofkit.search.budget import MICROSECONDS_A_STEP, Budget, Exhausted
from proofkit.search.trials.agreement import agreement
from proofkit.trusted.counterexample import PRECISIONS, WitnessPoint, conditions, precisions_for, residual
from proofkit.trusted.errors import CannotTell, Rejected, Undefined
from proofkit.trusted.evaluation.arithmetic import MAX_STEPS
from proofkit.trusted.evaluation.evaluator import ExactEvaluator

_LEAST_STEPS = 40_000  # enough for an integral with kinks, however little budget is left


class TrialOutcome(Enum):
    UNMET = auto()  # not shown to lie in the domains and meet the premises
    HOLDS = auto()
    CLOSE = auto()  # the sides agree to many digits, as the claim allows
    FAILS = auto()
    UNDEFINED = auto()
    UNKNOWN = auto()


@dataclass
class Trial:
    witness: dict[str, Any]
    outcome: TrialOutcome = TrialOutcome.UNMET
    met: bool = False
    plausible: bool = False  # no premise was found to be false
    fails: bool = False  # the claim is false here, whatever the premises are
    narrow: bool = False  # both sides were enclosed, and closely
    reason: str = ""
    digits: int = 0  # of agreement, when close
    proofs: dict[str, Any] = field(default_factory=dict)
    advice: dict[str, Any] = field(default_factory=dict)  # the further parts of its certificate

    @property
    def certificate(self) -> dict[str, Any]:
        return {"point": self.witness, **({"proofs": self.proofs} if self.proofs else {}), **self.advice}


@contextlib.contextmanager
def metered(budget: Budget, share: float) -> Iterator[ExactEvaluator]:
    """An evaluator that may use a share of the budget, which is charged at the next step of the search."""
    budget.spend(30)
    at = ExactEvaluator(min(MAX_STEPS / 2, _LEAST_STEPS + budget.remaining * share / MICROSECONDS_A_STEP))
    try:
        yield at
    finally:
        with contextlib.suppress(Exhausted):
            budget.spend(at.steps * MICROSECONDS_A_STEP)


def try_point(claim: Claim, witness: dict[str, Any], budget: Budget, hard: bool) -> Trial:
    """With `hard`, the point is likely to matter: it gets more precision, work, and tries at a proof."""
    trial, open_premises = Trial(witness), []
    *premises, (relation, _) = numbered = conditions(claim)
    with metered(budget, 0.8 if hard else 0.3) as at, ctx.workprec(PRECISIONS[0]):
        point = WitnessPoint(claim, witness, at)
        try:
            at.spend(12 * len(numbered) + len(str(witness)) // 2)
            point.values()
            point.require_shapes()
            for number, (premise, _) in enumerate(premises):
                try:
                    if not point.truth(premise, PRECISIONS[:1]):
                        return trial
                except CannotTell as reason:
                    if _has_exception(at, premise, point.values()):
                        return trial
                    trial.reason = str(reason)
                    open_premises.append(number)
        except Rejected:
            return trial
        trial.plausible, trial.met = True, not open_premises
        outcome = _evaluate(trial, point, relation, hard)
    trial.fails = outcome is TrialOutcome.FAILS
    if open_premises and outcome not in (TrialOutcome.FAILS, TrialOutcome.UNDEFINED) and not hard:
        return trial
    if outcome is TrialOutcome.HOLDS and open_premises:
        return trial
    if all(prove_condition(trial, claim, number, budget) for number in open_premises):
        trial.met, trial.outcome = True, outcome
        # Sides that agree to every digit computed can still differ, as erf(40) and 1 do.
        doubtful = (outcome is TrialOutcome.UNKNOWN and (hard or trial.digits)) or (
            outcome is TrialOutcome.CLOSE and not witness
        )
        if doubtful and prove_condition(trial, claim, len(premises), budget):
            trial.outcome = TrialOutcome.FAILS
    return trial


def _evaluate(trial: Trial, point: WitnessPoint, relation: Expr, hard: bool) -> TrialOutcome:
    before = point.at.steps
    for precision in precisions_for(relation):
        try:
            return TrialOutcome.HOLDS if point.truth(relation, (precision,)) else TrialOutcome.FAILS
        except Undefined as reason:
            trial.reason = str(reason)
            return TrialOutcome.UNDEFINED
        except Rejected as reason:
            trial.reason = str(reason)
        if precision < PRECISIONS[0]:
            continue
        with ctx.workprec(precision):
            digits, narrow = agreement(point, relation)
        trial.digits, trial.narrow = max(trial.digits, digits), trial.narrow or narrow
        if not hard and (precision > PRECISIONS[0] or point.at.steps - before > 400):
            break
    allows_equality = isinstance(relation, Call) and relation.op in ("==", "<=", ">=")
    return TrialOutcome.CLOSE if allows_equality and trial.digits else TrialOutcome.UNKNOWN


def _has_exception(at: ExactEvaluator, premise: Expr, values: dict[str, Any]) -> bool:
    """Whether an `All` fails at one of a few values, so that no proof need be sought."""
    if (
        not isinstance(premise, Bind)
        or premise.op != "All"
        or not isinstance(domain := premise.args[0], Numbers)
    ):
        return False
    span = domain.span
    low, high = (at.end(end, values) for end in span.args)
    steps = [fmpq(k) for k in (1, 2, 5, 30)] + [fmpq(1, k) for k in (2, 10, 1000) if domain.op != "int"]
    tries = [end for end, bracket in zip((low, high), span.op, strict=True) if bracket in "[]"]
    for origin in (fmpq(0), low, high):
        if not isinstance(origin, float):
            tries += [x for step in steps for x in (origin + step, origin - step) if low < arb(x) < high]
    for x in tries:
        with contextlib.suppress(Rejected):
            allowed = isinstance(x, fmpq) and (domain.op != "int" or x.q == 1)
            if allowed and not at.holds(premise.body, {**values, premise.names[0]: x}):
                return True
    return False


def proof_of(claim: Claim, budget: Budget) -> Any:
    """The prover is loaded late, since most false claims fall without it."""
    from proofkit.search.prove import prove

    return prove(claim, budget)


def prove_condition(trial: Trial, claim: Claim, number: int, budget: Budget) -> bool:
    with contextlib.suppress(Rejected), ctx.workprec(PRECISIONS[0]):
        goal = residual(claim, trial.witness, *conditions(claim)[number])
        if (proof := proof_of(goal, budget.share(0.4))) is not None:
            trial.proofs[str(number)] = proof
            return True
    return False
