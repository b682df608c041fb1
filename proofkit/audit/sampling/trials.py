"""Tries a claim on examples: those that its author names, and then stock ones."""

from __future__ import annotations

import random
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from proofkit.audit.sampling.equations import is_complete, split
from proofkit.audit.sampling.members import DrawnMember, Stock
from proofkit.audit.sampling.quantifiers import Sampler
from proofkit.audit.sampling.relations import TRUE, UNDEFINED, UNKNOWN
from proofkit.audit.sampling.solutions import Solution
from proofkit.audit.sampling.values import NAN, OUTCOME, Lazy, Unreadable, Values
from proofkit.audit.sightings import Sighting, SightingKind
from proofkit.language import Claim, IllTyped, Scope, to_text
from proofkit.language.claim import elaborated
from proofkit.language.domains import Domain, Random
from proofkit.language.errors import Unhandled
from proofkit.language.tree import Expr, free_names, ops_in, walk
from proofkit.search.budget import Budget, Exhausted

_TURNS, _COMPLETIONS, _LONGEST_QUOTE = 60, 12, 70
_GIVING_UP = 0.75  # what is left of the budget when stock examples that all miss the premises are given up


def at_named(claim: Claim, example: Mapping[str, Expr], seconds: float, seed: int) -> Sighting:
    """The variables that the example leaves out take stock values, until the premises are met."""
    trials = _Trials(elaborated(claim), example, Budget(seconds), seed)
    with suppress(Exhausted):
        missed = []
        for found in filter(None, map(trials.tried, range(_COMPLETIONS))):
            if found.status is not SightingKind.MISSES or not trials.might_differ:
                return found
            missed.append(found)
        return missed[0]
    return Sighting(SightingKind.UNCLEAR, "", "the budget ran out")


def at_stock(claim: Claim, seconds: float, seed: int) -> Iterator[Sighting]:
    with suppress(Exhausted, IllTyped):
        trials, met = _Trials(elaborated(claim), {}, Budget(seconds), seed), False
        for found in filter(None, map(trials.tried, range(_TURNS))):
            yield found
            met = met or found.status is not SightingKind.MISSES
            if not met and trials.budget.seconds < seconds * _GIVING_UP:
                return


class _Trials:
    """Of the examples that agree on the named values. The rest are solved for, or taken from the stock."""

    def __init__(self, claim: Claim, named: Mapping[str, Expr], budget: Budget, seed: int) -> None:
        self.claim, self.budget, self.seed = claim, budget, seed
        scope = Scope.of(claim.variables)
        self._mentioned = free_names(claim.relation, *claim.given, *(domain for _, domain in claim.variables))
        self.named = {name: scope.term(term).expr for name, term in named.items()}
        unknowns = [name for name, domain in claim.variables if name not in named and not _has_a_law(domain)]
        self.equations, premises = split(claim.given, unknowns)
        self._open = set(unknowns)
        self.premises = sorted(premises, key=_cost)
        self.might_differ = True  # whether other stock values might meet the premise that was missed
        self._tried: set[str] = set()

    def tried(self, turn: int) -> Sighting | None:
        """What is seen at this turn's example, or None if an earlier turn gave the same one."""
        at = Sampler(self.budget, self.seed)

        def overflowed(*_: object) -> None:
            at.left_open = True

        with np.errstate(all="ignore", over="call", call=overflowed):
            texts: dict[str, str] = {}
            try:
                values = self._example(at, turn, texts)
            except (Unreadable, Unhandled, RecursionError) as reason:
                return Sighting(SightingKind.UNCLEAR, "", str(reason))
            shown = ", ".join(f"{name} = {text}" for name, text in texts.items() if name in self._mentioned)
            if shown in self._tried:
                return None
            self._tried.add(shown)
            status, detail = self._judged(at, values, self._open.intersection(texts))
        return Sighting(status, shown, detail)

    def _example(self, at: Sampler, turn: int, texts: dict[str, str]) -> Values:
        values: Values = {OUTCOME: np.float64(0)}
        for name, term in self.named.items():
            values[name] = Lazy(partial(_at_outcome, at, term, values))
        for name, domain in self.claim.variables:
            equations = self.equations.get(name)
            if name in self.named:
                continue
            if equations and is_complete(equations):
                default = next((member.value for member in Stock(at, name, values).of(domain)), NAN)
                values[name] = Solution(at, equations, domain, values, default).variable
            else:
                text, values[name] = self._picked(at, name, domain, values, turn)
                texts[name] = text + ", but for its equation" * bool(equations)
                if equations:
                    values[name] = Solution(at, equations, domain, values, values[name]).variable
        return values

    def _picked(self, at: Sampler, name: str, domain: Domain, values: Values, turn: int) -> DrawnMember:
        """Each round of turns goes through all the members once, in an order of its own."""
        members = list(Stock(at, name, values).of(domain))
        order = list(range(len(members)))
        rounds, first = divmod(turn, len(members) or 1)
        if turn:
            random.Random(f"{name} {rounds}").shuffle(order)
        for place in order[first:] + order[:first]:
            if at.contains(domain, members[place].value, values, laws=False) == TRUE:
                return members[place]
        raise Unreadable(f"no stock value of {name} was seen to lie in its domain")

    def _judged(self, at: Sampler, values: Values, stock: set[str]) -> tuple[SightingKind, str]:
        for name, domain in self.claim.variables:
            from_stock = name not in self.named and name not in self.equations
            if not from_stock and (truth := at.contains(domain, values[name], values)) != TRUE:
                self.might_differ = name not in self.named or bool(
                    stock & free_names(domain, self.named[name])
                )
                return _missed(at, truth, f"{name} in {to_text(domain)}")
        for premise in self.premises:
            if (truth := int(np.min(at.truth(premise, values)))) != TRUE:
                self.might_differ = bool(stock & free_names(premise))
                return _missed(at, truth, to_text(premise))
        at.lenient, at.tests, at.seen, at.place, at.left_open = True, 0, "", [], False
        truth = int(np.min(at.truth(self.claim.relation, values)))
        if truth == TRUE:
            return (
                (SightingKind.HOLDS, "")
                if at.tests
                else (SightingKind.UNCLEAR, "the claim says nothing there")
            )
        if truth == UNKNOWN:
            return SightingKind.UNCLEAR, at.doubt
        what = "a term seems to be undefined" if truth == UNDEFINED else at.seen or "a relation fails"
        return SightingKind.FAILS, what + f", at {', '.join(at.place)}" * bool(at.place)


def _at_outcome(at: Sampler, term: Expr, values: Values, outcome: Any) -> Any:
    return at.value(term, values | {OUTCOME: outcome})


def _missed(at: Sampler, truth: int, premise: str) -> tuple[SightingKind, str]:
    premise = premise if len(premise) <= _LONGEST_QUOTE else premise[:_LONGEST_QUOTE] + "…"
    if truth == UNKNOWN:
        return SightingKind.MISSES, f"`{premise}` was not seen to hold: {at.doubt}"
    return SightingKind.MISSES, f"`{premise}` fails"


def _has_a_law(domain: Domain) -> bool:
    return any(
        isinstance(part, Random) and (part.law is not None or part.op != "random") for part in walk(domain)
    )


def _cost(premise: Expr) -> tuple[bool, int]:
    return bool(ops_in(premise) & {"Vanishes", "Tight"}), sum(1 for _ in walk(premise))
