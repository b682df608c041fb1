"""A few small models of a claim's premises, in which the proof search can see that a guess of its is false.

To bound one sum by another term by term is such a guess. Where it is false, no work on it can succeed.
"""

from __future__ import annotations

import itertools
import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from flint import ctx

from proofkit.language import Claim
from proofkit.language.domains import Domain, Numbers
from proofkit.language.errors import Unhandled
from proofkit.language.tree import Expr, op_of
from proofkit.search.budget import Budget
from proofkit.search.models.grounding import GroundInstance
from proofkit.search.models.guesses import Guessing
from proofkit.search.models.margins import least
from proofkit.search.models.model import FiniteModel
from proofkit.search.models.numbers import PALETTES
from proofkit.search.models.repair import Repair
from proofkit.search.models.seeker import MICROSECONDS_A_STEP
from proofkit.search.models.traits import ClaimTraits
from proofkit.trusted.counterexample import NEVER, PRECISIONS, opened
from proofkit.trusted.errors import Rejected
from proofkit.trusted.evaluation import laws, maps
from proofkit.trusted.interpretation.values import Values

_MODELS, _DRAWS = 6, 40
_STEPS_TO_DRAW, _STEPS_IN_ALL = 6_000, 20_000
_STEPS_A_MODEL, _STEPS_A_GUESS = 1_500, 1_500
_POINTS, _MEMBERS = 8, 3
_PALETTES = (7, 4, 8, 7, 5, 8, 3, 9)


def are_useful(claim: Claim) -> bool:
    """Whether to draw models for this claim. The methods for plain numbers have samples of their own."""
    plain = all(isinstance(domain, Numbers) for _, domain in claim.variables)
    return not plain or any(op_of(node) == "Sum" for node in ClaimTraits(claim).nodes)


class Probes:
    def __init__(self, claim: Claim) -> None:
        self.claim, self._rng = claim, random.Random(0)
        self._models: list[FiniteModel] | None = None

    def refute(
        self,
        variables: Mapping[str, Domain],
        facts: Sequence[Expr],
        goal: Expr,
        at_an_outcome: bool,
        budget: Budget,
    ) -> bool:
        """Whether the goal fails in a model, at some values of further variables that meet further facts."""
        steps = 0
        with ctx.workprec(PRECISIONS[0]):
            for model in (models := self._drawn(budget)):
                at, start, fails = model.at, model.at.steps, False
                at.max_steps = start + _STEPS_A_MODEL
                with suppress(Rejected, Unhandled):
                    points = self._points(model, model.values, list(variables.items()))
                    if at_an_outcome:
                        points = (
                            drawn for one in points for _, drawn in laws.outcomes(at, one, goal, *facts)
                        )
                    fails = any(_fails(model, one, facts, goal) for one in itertools.islice(points, _POINTS))
                steps += at.steps - start
                budget.charge(20 + (at.steps - start) * MICROSECONDS_A_STEP)
                if fails:
                    models.sort(key=lambda other, last=model: other is not last)  # type: ignore[misc]
                    return True
                if steps > _STEPS_A_GUESS:
                    break
        return False

    def _points(
        self, model: FiniteModel, values: Values, variables: list[tuple[str, Domain]]
    ) -> Iterator[Values]:
        if not variables:
            yield values
            return
        (name, domain), *rest = variables
        listed = maps.members(model.at, domain, values)
        members = [*itertools.islice(model.at.samples(domain, values) if listed is None else listed, _POINTS)]
        for member in self._rng.sample(members, min(len(members), _MEMBERS)):
            yield from self._points(model, {**values, name: member}, rest)

    def _drawn(self, budget: Budget) -> list[FiniteModel]:
        if self._models is None:
            self._models, steps = [], 0
            with suppress(Rejected):
                traits = ClaimTraits(replace(opened(replace(self.claim, relation=NEVER)), relation=NEVER))
                traits.nodes = ClaimTraits(opened(self.claim)).nodes
                for turn in range(_DRAWS):
                    at, palette = Guessing(_STEPS_TO_DRAW), PALETTES[_PALETTES[turn % len(_PALETTES)]]
                    with suppress(Rejected):
                        model = FiniteModel(traits, at, self._rng, palette, 3 - turn % 3 // 2)
                        wanted = turn >= _DRAWS // 2 or not _is_trivial(model)
                        # A premise that was only tried at a few points may be false.
                        if wanted and Repair(model).run(turn % 2 == 1) and not at.guessed:
                            self._models.append(model)
                    steps += at.steps
                    budget.charge(150 + at.steps * MICROSECONDS_A_STEP)
                    if len(self._models) == _MODELS or steps > _STEPS_IN_ALL:
                        break
        return self._models


def _is_trivial(model: FiniteModel) -> bool:
    """Whether a range has fewer than two members, so that a sum cannot differ from its terms."""
    return any(model.values[name] < 2 for name in model.traits.sizes - model.traits.dimensions)


def _fails(model: FiniteModel, values: Values, facts: Sequence[Expr], goal: Expr) -> bool:
    model.at.guessed = False
    if least(model, GroundInstance(goal, values)).size >= 0 or model.at.guessed:
        return False
    model.at.max_steps += _STEPS_A_MODEL
    with suppress(Rejected):
        return (
            all(least(model, GroundInstance(fact, values)).holds for fact in facts) and not model.at.guessed
        )
    return False
