"""Drawing models, improving the best of them, and having each failure confirmed."""

from __future__ import annotations

import itertools
import random
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

from flint import ctx, fmpq

from proofkit.language import Claim
from proofkit.search.budget import Budget, Exhausted
from proofkit.search.models.extremes import UNBOUNDED
from proofkit.search.models.grounding import GroundInstance
from proofkit.search.models.guesses import Guessing
from proofkit.search.models.margins import Margin, least
from proofkit.search.models.model import FiniteModel
from proofkit.search.models.model_witness import witness_of
from proofkit.search.models.numbers import ORDINARY, PALETTES
from proofkit.search.models.repair import Repair, attempt
from proofkit.search.models.traits import ClaimTraits
from proofkit.search.models.trials import try_model
from proofkit.search.trials.record import HuntRecord
from proofkit.search.trials.trial import Trial, TrialOutcome
from proofkit.trusted.counterexample import NEVER, PRECISIONS
from proofkit.trusted.errors import CannotTell, Rejected, TooCostly, Undefined
from proofkit.trusted.evaluation.structures import FiniteSet

MICROSECONDS_A_STEP = 5.0  # with the work of the search around it
_STEPS_A_TRY, _CLIMBS, _KEPT = 30_000, 14, 6
_POLISH_SECONDS = 0.25
_CLIMBING = 0.35  # the share of the work that goes to improving models rather than to drawing new ones
_SHARES = {1: 0.04, 2: 0.46, 3: 0.3, 4: 0.1, 6: 0.06, 10: 0.04}  # of the work, for models of each scale
_TUNINGS = [fmpq(text) for text in ("1/3", "2", "5/4", "9/10")]
_SIMPLE = [fmpq(text) for text in ("0", "1", "-1", "2", "1/2")]


class Seeker:
    def __init__(self, claim: Claim, seed: int, record: HuntRecord) -> None:
        """`claim` is what `trusted.counterexample.opened` returns."""
        self.claim, self.traits, self.record = claim, ClaimTraits(claim), record
        self.met: list[FiniteModel] = []  # a few that seemed to meet the premises
        self._rng, self._turns = random.Random(seed), itertools.count()
        self._work = {scale: 1000 * scale for scale in _SHARES}  # in steps, with a lead for the small ones
        self._climbed = 0
        self._seen: set[int] = set()
        self._unconfirmed, self._polished = 0, False
        self._open = 0  # ordinary models in which the claim could not be evaluated

    def run(self, budget: Budget, count: int) -> None:
        with suppress(Exhausted), ctx.workprec(PRECISIONS[0]):
            for turn in itertools.islice(self._turns, count if self.claim.variables else 1):
                if self.record.refutation:
                    break
                scale = (
                    min(_SHARES, key=lambda k: self._work[k] / _SHARES[k]) if turn > 11 else 1 + (turn > 1)
                )
                palette = self._rng.choice(PALETTES[: 4 + turn // 4])
                at = Guessing(_STEPS_A_TRY)
                with self._charged(at, budget):
                    model = FiniteModel(self.traits, at, self._rng, palette, scale)
                    self._explore(model, turn, budget)
                self._work[scale] += 30 + at.steps
        if self.record.refutation and not self._polished and self.claim.relation != NEVER:
            self._polish(self.record.refutation)

    def _polish(self, found: Trial) -> None:
        """The first failure is seldom the easiest to read, so a few more small models are drawn."""
        self._polished, budget = True, Budget(_POLISH_SECONDS)
        with suppress(Exhausted), ctx.workprec(PRECISIONS[0]):
            for turn in range(len(str(found.witness)) // 3):
                with self._charged(at := Guessing(_STEPS_A_TRY), budget):
                    model = FiniteModel(self.traits, at, self._rng, PALETTES[turn % 4], 1 + (turn % 3 > 0))
                    failing = Repair(model).run(turn % 2 == 1) and self._fails(model)
                    if failing and len(str(witness_of(model))) < len(str(found.witness)) + 10:
                        found = self._shortest(found, model)
        self.record.refutation = found

    def _fails(self, model: FiniteModel) -> bool:
        return not least(model, GroundInstance(self.claim.relation, {})).holds

    @contextmanager
    def _charged(self, at: Guessing, budget: Budget) -> Iterator[None]:
        try:
            yield
        except Rejected as reason:
            self.record.doubt = self.record.doubt or str(reason)
        budget.spend(150 + at.steps * MICROSECONDS_A_STEP)

    def _explore(self, model: FiniteModel, turn: int, budget: Budget) -> None:
        tight = turn % 2 == 1
        self.record.coverage.spreads.offer(model.values)
        if not Repair(model).run(tight):
            return
        best = self._look(model, budget)
        if best and best.holds and self.traits.equates_means:
            best = self._tune(model, best, budget)
        if best and (len(self.met) < _KEPT or self._rng.random() < 0.1):
            self.met = [*self.met[1 - _KEPT :], model]
        if best and turn > 30 and model.draw.cells and self._climbed < _CLIMBING * sum(self._work.values()):
            start = model.at.steps
            try:
                self._climb(model, best, tight, budget)
            finally:
                self._climbed += model.at.steps - start

    def _tune(self, model: FiniteModel, best: Margin, budget: Budget) -> Margin:
        """Equations are dear to meet, so make the most of the numbers that can move without a repair."""
        for cell in model.cells(self.traits.unconstrained):
            for factor in _TUNINGS:
                before = model.snapshot()
                with attempt():
                    for _ in range(4):
                        if not best.holds or not model.range(cell).admits(number := cell.number * factor):
                            break
                        model.move([(cell, number)])
                        if (room := least(model, GroundInstance(self.claim.relation, {}))).size > best.size:
                            break
                        before, best = model.snapshot(), room
                model.restore(before)
                if not best.holds:
                    return self._look(model, budget) or best
        return best

    def _climb(self, model: FiniteModel, best: Margin, tight: bool, budget: Budget) -> None:
        """Keep each small move that leaves the claim less room."""
        for _ in range(_CLIMBS):
            before = model.snapshot()
            with attempt():
                self._nudge(model)
                if Repair(model).run(tight) and (found := self._look(model, budget)):
                    if self.record.refutation:
                        return
                    if found.size < best.size or best.size == 0:
                        best = found
                        continue
            model.restore(before)

    def _nudge(self, model: FiniteModel) -> None:
        cell = self._rng.choice(model.draw.cells)
        span, old = model.range(cell), cell.number
        ends = [(end + old) / 2 for end in (span.low, span.high) if end is not None]
        near = [
            x
            for x in (2 * old, old / 2, 8 * old, old / 8, -old, old + 1, old - 1, *ends)
            if isinstance(x, fmpq)
        ]
        model.move([(cell, self._rng.choice([*filter(span.admits, near), span.pick(self._rng, ORDINARY)]))])

    def _look(self, model: FiniteModel, budget: Budget) -> Margin | None:
        """Record what the claim does in a model that seems to meet the premises."""
        found = self.record
        try:
            room = least(model, GroundInstance(self.claim.relation, {}))
        except Undefined:
            if not found.undefined and (trial := self._confirmed(model, budget)):
                found.undefined = (
                    trial
                    if trial.met and (trial.outcome is TrialOutcome.UNDEFINED or trial.reason == UNBOUNDED)
                    else None
                )
            return None
        except CannotTell as reason:
            found.doubt, self._open = str(reason), self._open + (not isinstance(reason, TooCostly))
            if not found.point:
                self._confirmed(model, budget)
            if self._open > 10 + found.exact_points and not found.unreached:
                found.unreached = Trial(witness_of(model), TrialOutcome.UNKNOWN, met=True, reason=str(reason))
            return None
        if not room.holds:
            self._refute(model, budget)
        elif (mark := hash(str([model.snapshot(), self._sizes(model)]))) not in self._seen:
            self._seen.add(mark)
            self._count(model)
            if not found.point:
                self._confirmed(model, budget)
        return room

    def _sizes(self, model: FiniteModel) -> dict[str, int]:
        sizes = {name: int(model.values[name].p) for name in sorted(self.traits.sizes)}
        sets = {
            f"the points of {name}": x.size for name, x in model.values.items() if isinstance(x, FiniteSet)
        }
        return sizes | sets | ({"outcomes": len(model.world.faces)} if model.world and model.shared else {})

    def _count(self, model: FiniteModel) -> None:
        self.record.exact_points += 1
        self.record.coverage.saw(self._sizes(model), coupled=len(model.shared) > 1)
        self.record.coverage.spreads.meet(model.values)
        self.record.coverage.guessed |= model.at.guessed

    def _confirmed(self, model: FiniteModel, budget: Budget) -> Trial | None:
        """Proofs are dear, so each failure to confirm makes the next try rarer."""
        if self._unconfirmed > 3 and self._rng.random() * self._unconfirmed > 3:
            return None
        with attempt():
            trial = try_model(self.claim, witness_of(model), budget.share(0.5))
            self._unconfirmed += not trial.met or trial.outcome is TrialOutcome.UNKNOWN
            self.record.point = self.record.point or (trial if trial.met else None)
            self.record.doubt = self.record.doubt if trial.met or not trial.plausible else trial.reason
            return trial
        return None

    def _refute(self, model: FiniteModel, budget: Budget) -> None:
        if (trial := self._confirmed(model, budget)) is None:
            return
        if trial.outcome is TrialOutcome.FAILS:
            self.record.refutation = trial
            with suppress(Exhausted, Rejected):
                if self.claim.relation != NEVER:
                    self.record.refutation = self._shortest(trial, model)
        elif trial.plausible and trial.outcome is not TrialOutcome.HOLDS and not self.record.unreached:
            self.record.unreached = replace(trial, fails=True)

    def _shortest(self, known: Trial, model: FiniteModel) -> Trial:
        """Make each number as plain as it can be while the claim still fails."""
        model.at.max_steps = model.at.steps + _STEPS_A_TRY // 2
        with suppress(TooCostly):
            for cell in list(model.draw.cells):
                rank = _SIMPLE.index(cell.number) if cell.number in _SIMPLE else len(_SIMPLE)
                for number in filter(model.range(cell).admits, _SIMPLE[:rank]):
                    before = model.snapshot()
                    with attempt():
                        model.move([(cell, number)])
                        if Repair(model).run() and self._fails(model):
                            break
                    model.restore(before)
        model.at.max_steps += _STEPS_A_TRY
        if (witness := witness_of(model)) == known.witness or len(str(witness)) > len(str(known.witness)):
            return known
        trial = try_model(self.claim, witness, Budget(0.5))
        return trial if trial.outcome is TrialOutcome.FAILS else known
