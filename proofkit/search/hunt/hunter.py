"""One search for a counterexample: exact tries and float descents, with a record of what they saw."""

from __future__ import annotations

import contextlib
import itertools
import random
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

from flint import ctx

from proofkit.language import Claim
from proofkit.language.domains import Interval
from proofkit.search.budget import Budget, Exhausted
from proofkit.search.hunt import valleys
from proofkit.search.hunt.exact import RUNGS, Choose, Draft, ladder, rounded, simple_choice
from proofkit.search.hunt.pins import PinnedSpace
from proofkit.search.hunt.space import MAX_GENES, Shape, literals, shapes, size_names
from proofkit.search.models.seeker import Seeker
from proofkit.search.models.traits import ClaimTraits
from proofkit.search.trials.coverage import Coverage
from proofkit.search.trials.fractions import simplest
from proofkit.search.trials.record import HuntRecord
from proofkit.search.trials.trial import Trial, TrialOutcome, metered, try_point
from proofkit.trusted.counterexample import NEVER, PRECISIONS, opened
from proofkit.trusted.errors import Rejected

_DIGITS = (0, 1, 2, 3, 4, 6, 9, 14)
FEW_FLOATS = 5_000
_SURVEYED, _MODELS_A_RUN = 24, 12


class Hunter(HuntRecord):
    def __init__(self, claim: Claim, seed: int) -> None:
        super().__init__()
        self.claim, self.seed = opened(claim), seed
        self.by_models = ClaimTraits(self.claim).needs_models
        # Where floats can search, models only add the points that those miss.
        beside = HuntRecord(coverage=Coverage(spreads=self.coverage.spreads))
        self.models = Seeker(self.claim, seed, self if self.by_models else beside)
        self.float_points = 0
        self.nearest: tuple[float, dict[str, Any]] | None = None  # the least margin of a descent, and where
        self._rng = random.Random(seed)
        self._constants = literals(self.claim)
        self._sweep_shapes = shapes(self.claim, self._rng, 10**6)
        # Long runs start from the smallest sizes, and alternate with glances at larger ones.
        self._float_shapes = [
            itertools.islice(shapes(self.claim, self._rng, 3000), first, None) for first in (0, 9)
        ]
        self._turns, self._runs = itertools.count(), itertools.count()
        self._spaces: dict[Shape, PinnedSpace | None] = {}
        self._tried: dict[str, Trial] = {}
        self._met: list[Draft] = []
        self._open: list[tuple[Draft, Trial]] = []  # where exact evaluation could not tell
        self._arrays = size_names(self.claim)[0]

    @property
    def done(self) -> bool:
        """Whether a point has shown that the claim cannot be proved."""
        return bool(self.refutation or self.undefined)

    def _space(self, shape: Shape | None, budget: Budget) -> PinnedSpace | None:
        budget.spend(40)
        if shape is not None and shape not in self._spaces:
            try:
                self._spaces[shape] = space = PinnedSpace(self.claim, shape)
                for name, size in self._sizes(space).items():
                    self.coverage.offered[name].add(size)
                budget.spend(100 + 12 * len(space.genes) + 300 * len(space.premises))
            except Rejected as reason:
                self._spaces[shape], self.doubt = None, str(reason)
        return None if shape is None else self._spaces[shape]

    def _sizes(self, space: PinnedSpace) -> dict[str, int]:
        return {name: size for name, size in space.sizes.items() if name in self._arrays}

    def _try(
        self,
        space: PinnedSpace,
        choose: Choose,
        budget: Budget,
        hard: bool,
        odd: bool = False,
        tight: bool = False,
    ) -> Any:
        """Returns the draft and its trial, or None if the genes give no point."""
        try:
            with metered(budget, 0.5) as at, ctx.workprec(PRECISIONS[0]):
                draft = Draft(space, choose, at, odd, tight)
        except Rejected:
            return None
        key = f"{hard}{draft.witness}"
        if key not in self._tried:
            self._tried[key] = trial = try_point(self.claim, draft.witness, budget, hard)
            self._met += [draft] * trial.met
            self.coverage.spreads.offer(draft.values)
            if trial.met:
                self.coverage.spreads.meet(draft.values)
            self.point = self.point or (trial if trial.met else None)
            if trial.outcome in (TrialOutcome.HOLDS, TrialOutcome.CLOSE):
                self.exact_points += 1
                self.coverage.saw(self._sizes(space), space.tied)
            elif trial.outcome is TrialOutcome.UNKNOWN or (trial.fails and not trial.met):
                self._open.append((draft, trial))
            self.doubt = trial.reason if trial.outcome is TrialOutcome.UNKNOWN else self.doubt
            if trial.outcome is TrialOutcome.UNDEFINED:
                self.undefined = self.undefined or trial
        return draft, self._tried[key]

    def _refutes(
        self,
        space: PinnedSpace,
        choose: Choose,
        budget: Budget,
        hard: bool,
        odd: bool = False,
        tight: bool = False,
    ) -> bool:
        found = self._try(space, choose, budget, hard, odd, tight)
        if found is None or found[1].outcome is not TrialOutcome.FAILS:
            return False
        self.refutation = found[1]
        if self.claim.relation != NEVER and not found[0].formulas:
            with contextlib.suppress(Exhausted):
                self._simplify(found[0], Budget(0.1))
        return True

    def _simplify(self, draft: Draft, budget: Budget) -> None:
        """Shrink the ranges, then each number in turn, as long as the claim still fails."""

        def accepted(space: PinnedSpace, genes: list[Fraction]) -> bool:
            nonlocal draft
            for tight in (False, True)[: 1 + bool(space.pins)]:
                found = self._try(space, lambda number, *_: genes[number], budget, hard=False, tight=tight)
                if found and found[1].outcome is TrialOutcome.FAILS and _length(found[0]) < _length(draft):
                    draft, self.refutation = found
                    return True
            return False

        def shrunk() -> bool:
            for shape in draft.space.smaller():
                if (space := self._space(shape, budget)) is not None:
                    for skipped in (0, 1, MAX_GENES)[: 3 if len(space.genes) < len(draft.genes) else 1]:
                        source = space.inherited(draft.space, skipped)
                        genes = [
                            draft.genes[source[k]] if k in source else Fraction(0)
                            for k in range(len(space.genes))
                        ]
                        if accepted(space, genes):
                            return True
            return False

        for _ in range(2):
            while shrunk():
                pass
            for number in range(len(draft.genes)):
                for value in _simpler(draft.genes[number]):
                    if accepted(draft.space, [*draft.genes[:number], value, *draft.genes[number + 1 :]]):
                        break

    def sweep(self, budget: Budget, count: int) -> None:
        """Try simple exact points. This needs no NumPy, and neither overflows nor cancels."""
        if self.by_models:
            return self.models.run(budget, count)
        with contextlib.suppress(Exhausted):
            for _ in range(count if self.claim.variables else 1):
                budget.spend(0)
                if self.refutation:
                    return
                turn = next(self._turns)
                if (space := self._space(next(self._sweep_shapes), budget)) is not None:
                    choose = simple_choice(self._rng, turn, self._constants)
                    if len(space.genes) == 1 and 5 <= turn < 5 + RUNGS:
                        choose = ladder(turn - 5)
                    elif self.claim.given and self._met and self._rng.random() < 0.5:
                        choose = self._near(space, self._rng.choice(self._met), choose)
                    odd = turn > 40 and turn % 4 == 0 and not self.exact_points
                    self._refutes(
                        space, choose, budget, hard=not self.claim.variables, odd=odd, tight=turn % 5 == 4
                    )

    def _near(self, space: PinnedSpace, met: Draft, fresh: Choose) -> Choose:
        """Mostly the genes of a point that met the premises, since its neighbours often do too."""
        source, share = space.inherited(met.space, 0), self._rng.choice((0.6, 0.85))

        def choose(number: int, low: Fraction | None, high: Fraction | None) -> Fraction:
            kept = number in source and self._rng.random() < share
            return met.genes[source[number]] if kept else fresh(number, low, high)

        return choose

    def narrow(self, budget: Budget) -> None:
        """Search one real variable on rigorous values, where floats were too dear to search well."""
        kinds = [type(domain) for _, domain in self.claim.variables]
        if self.done or self.by_models or kinds != [Interval] or self.float_points > FEW_FLOATS:
            return
        known = [draft.genes[0] for draft in self._met if draft.genes and not draft.formulas]
        with contextlib.suppress(Exhausted):
            for witness in valleys.failures(self.claim, known, budget):
                if (trial := try_point(self.claim, witness, budget, hard=True)).outcome is TrialOutcome.FAILS:
                    self.refutation = trial
                    return

    def descend(self, budget: Budget, runs: int = 10**6) -> None:
        """Minimise the margin in floats, and round what fails, or nearly fails, to exact points."""
        if self.by_models:
            return self.models.run(budget, _MODELS_A_RUN * runs)
        self._construct(Budget(budget.seconds / 4), _MODELS_A_RUN * runs)
        if self.refutation or not self.claim.variables:
            return
        import numpy as np

        from proofkit.numerics.floats.arrays import Unsupported

        with contextlib.suppress(Exhausted), np.errstate(all="ignore"):
            for run in itertools.islice(self._runs, runs):
                if (space := self._space(next(self._float_shapes[run % 3 > 0]), budget)) is not None:
                    with contextlib.suppress(Unsupported, Rejected, np.linalg.LinAlgError):
                        self._run(space, run, budget)
                if self.refutation:
                    return

    def _construct(self, budget: Budget, count: int) -> None:
        """Try finite models, which meet equations and tie random variables in ways that genes cannot."""
        if self.refutation or not (self.models.traits.equations or len(self.models.traits.random) > 1):
            return
        self.models.run(budget, count)
        self.refutation, self.point = (
            self.models.record.refutation,
            self.point or self.models.record.point,
        )

    def survey(self, budget: Budget) -> None:
        """Look again at ordinary points that exact evaluation left open. Floats may still reach them."""
        ordinary = [(draft, trial) for draft, trial in self._open if _is_ordinary(draft)]
        if self.done or self.unreached or not ordinary or not self.claim.variables:
            return
        from proofkit.search.hunt.descent import floats_reach

        self._open = []
        for draft, trial in sorted(ordinary, key=lambda pair: (not pair[1].fails, _length(pair[0])))[
            :_SURVEYED
        ]:
            if (trial.met and (trial.digits or trial.narrow)) or floats_reach(
                draft.space, [*map(float, draft.genes)], trial.met
            ):
                continue
            with contextlib.suppress(Exhausted):
                trial = try_point(self.claim, draft.witness, budget.share(0.5), hard=True)
            if trial.outcome is TrialOutcome.FAILS:
                self.refutation = trial
            elif trial.outcome is TrialOutcome.UNDEFINED:
                self.undefined = trial
            elif (trial.outcome is TrialOutcome.UNKNOWN and not trial.narrow) or trial.fails:
                self.unreached = trial
            else:
                continue
            return

    def _run(self, space: PinnedSpace, run: int, budget: Budget) -> None:
        import numpy as np

        from proofkit.search.hunt.descent import ROUNDING, Descent
        from proofkit.search.hunt.margins import is_strict

        rng = np.random.default_rng([abs(self.seed), run])
        descent = Descent(space, rng, budget, floor=float(run % 5 == 3))
        varied = bool(space.sizes or space.shape.variant)
        turns = (
            (2 if run % 3 else min(12 + 2 * run, 60))
            if varied
            else min(24 * 2**run, 70 + 20 * len(space.genes))
        )
        try:
            with contextlib.suppress(Exhausted):
                share = descent.budget = budget.share(0.6 if budget.seconds > 0.05 else 1)
                for turn in range(turns if space.genes else 0):
                    if np.sum(descent.best.score < -ROUNDING) > (turn < 6) * descent.chains // 8:
                        break
                    share.spend(0)
                    descent.advance(turn)
        finally:
            self.float_points += descent.evaluated
            if descent.evaluated:
                self.coverage.saw(self._sizes(space), space.tied)
                self.coverage.sampled |= descent.sampled
        descent.budget = budget
        strict = is_strict(self.claim.relation)
        for place, chain in enumerate(descent.leaders(4)):
            genes, score = descent.best.genes[:, [chain]], descent.best.score[[chain]]
            failing = bool(score[0] < -ROUNDING and -score[0] > 8 * descent.noise(genes, score, 8)[0])
            if not failing and (place > strict or (self.point and score[0] > 1e-4)):
                continue
            wishes = genes[:, 0].tolist()
            for digits in _DIGITS if failing or strict or not self.point else (1, 4):
                if self._refutes(space, _rounding(wishes, digits), budget, hard=failing and digits > 3):
                    return
            if failing and self._refutes(space, _rounding(wishes, 2), budget, hard=True, odd=True):
                return
            if (last := self._try(space, _rounding(wishes, _DIGITS[-1]), budget, hard=failing)) is None:
                continue
            if (
                failing
                and last[1].outcome in (TrialOutcome.UNKNOWN, TrialOutcome.UNMET)
                and last[1].plausible
            ):
                self.suspect = self.suspect or last[1]
            if strict and last[1].met and not self.suspect and descent.touches(chain):
                self.suspect = replace(
                    last[1], reason="the sides seem to be equal at an irrational point nearby"
                )
            if self.nearest is None or score[0] < self.nearest[0]:
                self.nearest = float(score[0]), last[0].witness


def _rounding(wishes: list[float], digits: int) -> Choose:
    largest = max(map(abs, wishes), default=0)

    def choose(number: int, low: Fraction | None, high: Fraction | None) -> Fraction:
        negligible = digits in (0, 2, 4) and abs(wishes[number]) < min(largest, 1) * 10 ** -(digits + 2)
        return Fraction(0) if negligible else rounded(wishes[number], digits, low, high)

    return choose


def _is_ordinary(draft: Draft) -> bool:
    """Neither large, nor so near to 0 or an end that the trouble may lie in the numbers alone."""
    plain = all(abs(gene) <= 10 and gene.denominator <= 10 for gene in draft.genes)
    return plain and all(abs(size) <= 3 for size in draft.space.sizes.values())


def _length(draft: Draft) -> tuple[int, int]:
    numbers = [*draft.genes, *map(Fraction, draft.space.sizes.values())]
    return sum(len(str(x)) for x in numbers), sum(abs(x.numerator) + x.denominator for x in numbers)


def _simpler(value: Fraction) -> Iterator[Fraction]:
    if value == 0:
        return
    side = 1 if value > 0 else -1
    near = [simplest(value - abs(value) / 10**k, value + abs(value) / 10**k) for k in (1, 2, 3, 5, 8)]
    smaller = [simplest(*sorted((value * k / 10, value * (k + 1) / 10))) for k in (1, 3, 5, 7)]
    powers = [side * Fraction(10) ** k for k in (1, -1, 2, -2, 3, -3, 4, -4, 6, -6, 10, -10, 15, -15)]
    candidates = dict.fromkeys(
        [*(Fraction(k, 2) for k in (0, 2, 2 * side, 4 * side, side)), *powers, *smaller, *near]
    )
    size = (len(str(value)), abs(value.numerator) + value.denominator)
    ranked = sorted(((len(str(x)), abs(x.numerator) + x.denominator), x) for x in candidates)
    yield from (x for rank, x in ranked if rank < size)
