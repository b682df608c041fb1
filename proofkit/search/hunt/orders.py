"""The search for a curve along which `lesssim(a, b, ...)` fails.

    lesssim(x, a + b)  given  x <= a + b*sqrt(x)    fails along    a = 0, b = s, x = s**2

Each variable that is not listed stays, or goes to an end of its domain at one of a few rates. A premise may
then set one of them. Curves are screened in balls at three values of s, and the checker has the last word.
"""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from flint import arb, ctx, fmpq

from proofkit.language import Claim
from proofkit.language.tree import Bind, Expr, children, free_names, op_of, walk
from proofkit.search.budget import MICROSECONDS_A_STEP, Budget, Exhausted
from proofkit.search.hunt.hunter import Hunter
from proofkit.search.models.curves import Curves, formula
from proofkit.search.models.guesses import Proving
from proofkit.search.trials.fractions import fraction, simplest
from proofkit.search.trials.trial import Trial, TrialOutcome
from proofkit.trusted.counterexample import PRECISIONS, refute_order, unfolded
from proofkit.trusted.curves import read_curve
from proofkit.trusted.errors import CannotTell, Rejected
from proofkit.trusted.evaluation.evaluator import ExactEvaluator
from proofkit.trusted.evaluation.growing import PARAMETER
from proofkit.trusted.evaluation.laws import outcomes
from proofkit.trusted.evaluation.residuals import tree_of

_START, _MOST_CURVES, _POLISH = 8, 3000, 40
_RATIOS = ("s", "sqrt(s)", "log(s)", "sqrt(log(s))")
_LADDERS = {"plain": (2**10, 2**40, 2**160), "steep": (2**4, 2**10, 2**16), "long": (8, 32, 128)}
_STEADY = 0.9  # a ratio whose rise keeps this share of itself from rung to rung is not levelling off


class Orders:
    def __init__(self, hunter: Hunter, claim: Claim) -> None:
        self.hunter, self.claim = hunter, claim
        self.unfolded, constants = unfolded(claim)
        self.sides = children(self.unfolded.relation)[:2]
        self.fixed = constants | free_names(*children(self.unfolded.relation)[2:])
        self._rng, self._turns, self._seen = random.Random(hunter.seed), iter(range(_MOST_CURVES)), set[str]()
        self._failures = 0

    def follow(self, budget: Budget) -> None:
        """Record in the hunter a curve that refutes the claim, or one that seems to."""
        hunter = self.hunter
        if hunter.done or not hunter.point or op_of(self.unfolded.relation) != "lesssim":
            return
        curves = Curves(self.unfolded, self.fixed, hunter.point.witness, self._rng)
        with suppress(Exhausted), ctx.workprec(PRECISIONS[1]):
            for turn in self._turns:
                self._try(curves, turn, budget)
                if hunter.refutation:
                    budget = Budget(0.1)
                    for _ in range(_POLISH):  # for a curve that is easier to read
                        self._try(curves, 0, budget)
                    return

    def _try(self, curves: Curves, turn: int, budget: Budget) -> None:
        budget.spend(60)
        with suppress(Rejected, TypeError):  # not every form can take a probability that varies
            text, best = str(witness := curves.draw(turn)), self.hunter.refutation
            if text in self._seen or (best and len(text) >= len(str(best.witness))):
                return
            self._seen.add(text)
            for ratio in self._screened(witness, budget):
                if self._confirmed(witness, ratio, budget.share(0.6 / (1 + self._failures))):
                    return
                self._failures += 1
                reason = "the ratio of the sides seems to grow without bound with s"
                self.hunter.unreached = self.hunter.unreached or Trial(
                    witness, TrialOutcome.UNKNOWN, reason=reason
                )

    def _confirmed(self, witness: dict[str, Any], ratio: str, budget: Budget) -> bool:
        advice, curve = Proving(100_000, budget), {"ratio": ratio, "from": _START}
        advice.certificate = {"point": witness, **curve}
        budget.charge(5000)
        try:
            refute_order(self.claim, advice)
        except Rejected:
            return False
        found = {part: used for part, used in advice.found.items() if used}
        self.hunter.refutation = Trial(witness, TrialOutcome.FAILS, advice=curve | found)
        return True

    def _screened(self, witness: dict[str, Any], budget: Budget) -> list[str]:
        """Lower bounds that the ratio seems to have, if it seems to grow while the premises hold."""
        at, values = read_curve(self.unfolded, witness, self.fixed, _START)
        balls = ExactEvaluator(20_000)
        try:
            _, drawn = next(outcomes(at, values, *self.sides))
            above, below = (tree_of(at.value(side, drawn)) for side in self.sides)
            needs = [*at.owed, *(at.relation(premise, values) for premise in self.unfolded.given)]
            ladder = _ladder(above, below, *needs)
            first, second, third = ratios = [_ratio(balls, above, below, s) for s in ladder]
            growing = first > 0 and third - second > _STEADY * (second - first) > first / 100
            for s in ladder if growing else ladder[:1]:
                _require_premises(balls, needs, s)
        finally:
            budget.charge(400 + 2 * MICROSECONDS_A_STEP * (at.steps + balls.steps))
        self.hunter.coverage.curves += 1
        bounds = (_lower_bound(shape, ratios, ladder) for shape in _RATIOS if growing)
        return list(itertools.islice(filter(None, bounds), 2))


def _lower_bound(shape: str, ratios: Sequence[arb], ladder: Sequence[int]) -> str:
    """A multiple of the shape that stays well below the ratios, or "" if the shape outgrows them."""
    heights = (ExactEvaluator().value(formula(shape), {PARAMETER.name: fmpq(s)}) for s in ladder)
    shares = [ratio / height for ratio, height in zip(ratios, heights, strict=True)]
    if not shares[-1] > 0.8 * shares[-2]:
        return ""
    least = min(fraction(share.min(arb(2))) for share in shares)
    return shape if least == 2 else f"{shape}/{math.ceil(simplest(2 / least, 3 / least))}"


def _ladder(*terms: Expr) -> tuple[int, ...]:
    nodes = [node for term in terms for node in walk(term)]
    if any(isinstance(node, Bind) and PARAMETER.name in free_names(*node.args) for node in nodes):
        return _LADDERS["long"]
    return _LADDERS["steep" if any(op_of(node) == "exp" for node in nodes) else "plain"]


def _ratio(at: ExactEvaluator, above: Expr, below: Expr, s: int) -> arb:
    values = {PARAMETER.name: fmpq(s)}
    if not (denominator := arb(at.value(below, values))) > 0:
        raise Rejected("the right side is not positive")
    return arb(at.value(above, values)) / denominator


def _require_premises(at: ExactEvaluator, needs: Sequence[Expr], s: int) -> None:
    for need in needs:
        with suppress(CannotTell):
            if not at.holds(need, {PARAMETER.name: fmpq(s)}):
                raise Rejected("the curve misses a premise")
