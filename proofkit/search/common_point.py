"""Finding one point that meets the premises of a long argument, in time linear in their number.

Variables get their values a few at a time, in the order in which the premises first mention them, and no
value is taken back. So the search can miss a premise that another point would meet. It says which it has met.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

from proofkit.language import Claim, Domain, Expr, InputError
from proofkit.language.tree import filled, free_names, num
from proofkit.model.results import CommonPoint
from proofkit.search.budget import Budget, Exhausted
from proofkit.search.points import find_point
from proofkit.search.trials.trial import TrialOutcome, try_point
from proofkit.trusted.common_point import premises_together
from proofkit.trusted.counterexample import NEVER, confirm_point, opened
from proofkit.trusted.errors import Rejected
from proofkit.trusted.premises import Premise

Witness = dict[str, Any]

_MOST_ROUNDS = 8  # premises that the search for a few variables is told of; it only tries the others
_SECONDS_A_TRY = 0.25
_SECONDS_A_PREMISE = 0.02  # so that a document whose premises are hard to meet is soon given up


def common_point(
    variables: Mapping[str, Domain],
    stated: Mapping[str, Sequence[Premise]],
    assumed: Sequence[str],
    seconds: float,
    seed: int,
) -> CommonPoint | None:
    """A confirmed point, with the nodes of `stated` that it meets.

    It is sought for the `assumed` nodes alone: the others hold there by themselves, if their steps are right.
    """
    allowance = seconds + _SECONDS_A_PREMISE * (len(stated) + len(variables))
    builder = _Builder(variables, seed, Budget(allowance))
    if not builder.assign([premise for node in assumed for premise in stated[node] if premise.names]):
        return None
    builder.budget = Budget(allowance)
    meets = [node for node in stated if all(builder.meets(p) for p in stated[node] if p.names)]
    claim = premises_together(variables, (premise for node in meets for premise in stated[node]))
    with suppress(Rejected):
        if evidence := _evidence(claim, builder.witness, Budget(allowance)):
            confirm_point(claim, evidence)
            return CommonPoint(meets, evidence)
    return None


class _Builder:
    def __init__(self, variables: Mapping[str, Domain], seed: int, budget: Budget) -> None:
        self.variables, self.seed, self.budget = variables, seed, budget
        self.witness: Witness = {}
        self._rank = {name: index for index, name in enumerate(variables)}
        self._latest: dict[Domain, Any] = {}  # the last value that was given in each domain

    def assign(self, premises: Sequence[Premise]) -> bool:
        """Whether every variable has a value now. The values meet as many of the premises as they could."""
        for names, due in self._stages(premises):
            if (values := self._values(names, due)) is None:
                return False
            self.witness |= values
            self._latest |= {self.variables[name]: value for name, value in values.items()}
        return True

    def meets(self, premise: Premise, values: Witness | None = None) -> bool:
        """Whether the premise holds at the point so far, with these further values."""
        names, values = sorted(premise.names, key=self._rank.__getitem__), values or {}
        claim = Claim(NEVER, tuple((name, self.variables[name]) for name in names), (premise.relation,))
        witness = {name: values[name] if name in values else self.witness[name] for name in names}
        return _evidence(claim, witness, self.budget.at_most(_SECONDS_A_TRY)) is not None

    def _stages(self, premises: Sequence[Premise]) -> Iterator[tuple[list[str], list[Premise]]]:
        """Groups of variables, each with the premises that can be evaluated once it has values."""
        stage: dict[str, int] = {}
        for number, names in enumerate([*(p.names for p in premises), *([x] for x in self.variables)]):
            stage |= {name: number for name in names if name not in stage}
        groups, due = defaultdict(list), defaultdict(list)
        for name in self.variables:
            groups[stage[name]].append(name)
        for premise in premises:
            due[max(stage[name] for name in premise.names)].append(premise)
        return ((groups[number], due[number]) for number in sorted(groups))

    def _values(self, names: Sequence[str], due: Sequence[Premise]) -> Witness | None:
        """Values for these variables. Each round tells the search of one premise that the last one missed."""
        # A sequence that stands still meets many a recurrence, and its terms need not be numbers.
        if due and all(self.variables[name] in self._latest for name in names):
            repeated = {name: self._latest[self.variables[name]] for name in names}
            if all(self.meets(premise, repeated) for premise in due):
                return repeated
        told, best = list(due[-1:]), None
        while len(told) <= _MOST_ROUNDS and (values := self._search(names, told)) is not None:
            best = values
            missed = next((premise for premise in reversed(due) if not self.meets(premise, values)), None)
            if missed is None or missed in told:
                break
            told.append(missed)
        return best or self._search(names, [])

    def _search(self, names: Collection[str], premises: Sequence[Premise]) -> Witness | None:
        """Earlier numbers are put in. Other earlier values are sought afresh, so these may not fit them."""
        needed, pending = set[str](), [*names, *(name for premise in premises for name in premise.names)]
        while pending:
            if (name := pending.pop()) not in needed:
                needed.add(name)
                pending += free_names(self.variables[name])
        numbers = {name: number for name in needed if (number := self._number(name)) is not None}
        free = sorted(needed - numbers.keys(), key=self._rank.__getitem__)
        variables = tuple((name, filled(self.variables[name], numbers)) for name in free)
        claim = Claim(NEVER, variables, tuple(filled(premise.relation, numbers) for premise in premises))
        with suppress(Rejected, InputError, Exhausted):
            if found := find_point(claim, self.budget.at_most(_SECONDS_A_TRY), self.seed):
                return {name: found["point"][name] for name in names}
        return None

    def _number(self, name: str) -> Expr | None:
        with suppress(ValueError):
            if isinstance(value := self.witness.get(name), str):
                return num(Fraction(value))
        return None


def _evidence(claim: Claim, witness: Witness, budget: Budget) -> dict[str, Any] | None:
    """What `confirm_point` needs, if the point meets the premises of a claim that is never true."""
    with suppress(Rejected, InputError, Exhausted):
        if (trial := try_point(opened(claim), witness, budget, hard=True)).outcome is TrialOutcome.FAILS:
            return trial.certificate
    return None
