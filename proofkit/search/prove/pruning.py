"""Taking out of a finished proof the steps and the premises that it does without."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

from proofkit.search.budget import Budget, Exhausted
from proofkit.search.prove.script import Ledger, Made, step_cost
from proofkit.trusted.algebra.polynomial import Poly
from proofkit.trusted.errors import Rejected
from proofkit.trusted.proof import Goal, Step, apply_step

_Item = TypeVar("_Item")


@dataclass
class _Part:
    """A step, with the proofs of the goals that it leaves."""

    step: Made
    proofs: list[list[Made]]


def subproofs(steps: Sequence[Made], count: int) -> list[list[Made]]:
    """The proofs of `count` goals in a row, with which these steps begin."""
    proofs, position = [], 0
    for _ in range(count):
        start, pending = position, 1
        while pending:
            pending += steps[position].goals - 1
            position += 1
        proofs.append(list(steps[start:position]))
    return proofs


class Pruner:
    """Each removal is tried by a replay. Once the budget is spent, all that is left stays."""

    def __init__(self, ledger: Ledger, budget: Budget) -> None:
        self.ledger, self.budget = ledger, budget

    def replays(self, goal: Callable[[], Goal], steps: Sequence[Step]) -> bool:
        if self.budget.remaining <= 0:
            return False
        try:
            goals = [goal()]
            for step in steps:
                built = Poly.terms_built
                goals += reversed(apply_step(top := goals.pop(), step))
                self.budget.spend(step_cost(top, step, Poly.terms_built - built))
        except (Rejected, Exhausted):
            return False
        return True

    def is_used(self, facts: Collection[Poly]) -> bool:
        """Whether one of these surely served as a factor, so that no replay need find that out."""
        return any(fact in self.ledger.factors or -fact in self.ledger.factors for fact in facts)

    def steps(self, goal: Goal, proof: list[Made]) -> list[Made]:
        if self.budget.remaining <= 0 or not any(map(self._is_doubtful, proof)):
            return proof
        chain: list[tuple[Goal, list[Goal], _Part]] = []
        for part in _parts(proof):
            built = Poly.terms_built
            chain.append((goal, goals := apply_step(goal, part.step), part))
            self.budget.charge(step_cost(goal, part.step, Poly.terms_built - built))
            if self.budget.remaining <= 0:
                return proof
            goal = goals[-1] if goals else goal
        kept: list[Made] = []
        end, reach = len(chain), len(chain)
        while end:
            start = end
            while end - start < reach and start and self._is_doubtful(chain[start - 1][2].step):
                start -= 1
            if start < end and self.replays(chain[start][0]._replace, kept):
                end, reach = start, 2 * reach
            elif end - start > 1:
                reach = (end - start) // 2
            else:
                end, (_, goals, part) = end - 1, chain[end - 1]
                kept[:0] = [
                    part.step,
                    *(s for pair in zip(goals, part.proofs, strict=False) for s in self.steps(*pair)),
                ]
        return kept

    def _is_doubtful(self, step: Made) -> bool:
        return step.optional and not self.is_used(step.facts)


def _parts(proof: list[Made]) -> Iterator[_Part]:
    """The steps that each add something to one goal, and then the step that ends it."""
    position = 0
    while position < len(proof):
        step = proof[position]
        proofs = subproofs(proof[position + 1 :], step.goals - step.goes_on)
        yield _Part(step, proofs)
        position += 1 + sum(map(len, proofs))


def fewest(
    items: list[_Item], suffice: Callable[[list[_Item]], bool], kept: Sequence[_Item] = ()
) -> list[_Item]:
    """Some of the items, with which those kept suffice, and of which none can then be spared."""
    if not items or suffice([*kept]):
        return []
    if len(items) == 1:
        return items
    first, second = items[: len(items) // 2], items[len(items) // 2 :]
    second = fewest(second, suffice, [*kept, *first])
    return fewest(first, suffice, [*kept, *second]) + second
