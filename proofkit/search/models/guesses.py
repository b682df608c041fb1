"""Evaluators that find for themselves what a certificate would offer: instances, bounds and proofs."""

from __future__ import annotations

import itertools
import random
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any, cast

from flint import arb, fmpq

from proofkit.language import Claim, InputError, to_text
from proofkit.language.domains import Domain, Integers, Interval
from proofkit.language.operators import COMPARISONS, range_of
from proofkit.language.tree import Bind, Call, Expr, free_names, op_of, walk
from proofkit.search.budget import Budget
from proofkit.search.models.extremes import Climb
from proofkit.search.models.layouts import Entries
from proofkit.search.models.members import Draw
from proofkit.search.models.numbers import PALETTES, NumberRange, beside
from proofkit.search.models.writing import Writer
from proofkit.search.trials.trial import proof_of
from proofkit.trusted.errors import CannotTell, Rejected, TooCostly
from proofkit.trusted.evaluation.matrices import entries
from proofkit.trusted.evaluation.structures import Piecewise, key
from proofkit.trusted.interpretation.values import Drawn, Values
from proofkit.trusted.quantifiers import HEAD, Advised, chosen

_SPOTS = [fmpq(text) for text in ["1", "0", "-1", "2", "1/2", "-3", "10", "1/100", "1000"]]

_STEPS_A_MEMBER = 8
_CHOICES = (
    *(
        "_",
        "_ + 1",
        "_/2",
        "floor(_) + 1",
        "floor(_) + 2",
        "floor(2*_) + 2",
        "floor(4*_) + 4",
        "2*_ + 2",
        "1/(2*_ + 2)",
    ),
    *("(_ + 2)**2", "(floor(_) + 2)**2", "1/(_ + 2)**2", "exp(_ + 1)", "exp(-_ - 1)", "-_ - 1"),
)


class Guessing(Advised):
    """Takes for granted what holds at a few points. `guessed` says whether it has done so."""

    tries = 8  # members of a domain that holds more than a number
    rough = True

    def __init__(self, max_steps: float) -> None:
        super().__init__({}, max_steps)
        self.guessed = False
        self._exact = True  # whether the last extreme seemed to be attained where it was found
        self._side = 1

    def part(self, owner: Any, indices: Sequence[Any]) -> Any:
        found = super().part(owner, indices)
        if isinstance(owner, Piecewise) and isinstance(table := owner.table, Entries) and table.layout.grow:
            with suppress(CannotTell):
                if (place := key(tuple(indices))) not in table:
                    if place not in (chart := table.layout).entries:
                        chart.entries[place], chart.points[place] = table.layout.grow(), tuple(indices)
                    table[place] = found = chart.entries[place].value()
        return found

    def samples(self, domain: Domain, values: Values) -> Iterator[Any]:
        """A few members, always the same ones."""
        self.guessed = True
        if isinstance(domain, Interval | Integers):
            span = NumberRange.of(self, domain.span, domain.whole, values)
            head = [span.low + k for k in range(HEAD) if isinstance(span.low, fmpq) and domain.whole]
            yield from dict.fromkeys(
                [*filter(span.admits, head), *span.choices(_SPOTS), *span.choices([])[:3]]
            )
        for turn in range(0 if domain.random or isinstance(domain, Interval | Integers) else self.tries):
            try:
                yield (
                    Draw(self, random.Random(turn), dict(values), PALETTES[-turn % len(PALETTES)], 2)
                    .member(domain)
                    .value()
                )
            except TooCostly:
                raise
            except Rejected:
                continue

    def _nearby(self, binder: Bind, values: Values) -> list[fmpq]:
        """The numbers that the body mentions, at which it may well jump."""
        used = (values[name] for name in sorted(free_names(binder)))
        plain = (x.value if isinstance(x, Drawn) else x for x in used)
        return [entry for x in plain for entry in entries(x) if isinstance(entry, fmpq)][:6]

    def _around(self, binder: Bind, values: Values) -> list[fmpq]:
        """The numbers of `_nearby`, and others between and far beyond them."""
        nearby = list(dict.fromkeys(self._nearby(binder, values)))
        far = (fmpq((abs(max(nearby, key=abs, default=fmpq(0))) + 2).floor()) + 1) ** 4
        middles = [(x + y) / 2 for x, y in itertools.combinations([fmpq(0), *nearby[:3]], 2)]
        return [*nearby, *middles, far, -far, 1 / far] if far.height_bits() < 500 else nearby

    def comparison(self, relation: Call, values: Values) -> bool:
        """Balls that agree to many digits are taken to be equal."""
        try:
            return super().comparison(relation, values)
        except TooCostly:
            raise
        except CannotTell:
            gaps: list[Any] = [
                a - b
                for a, b in zip(*map(entries, self.sides(relation, values)), strict=False)
                if isinstance(a, fmpq | arb) and isinstance(b, fmpq | arb)
            ]
            if not (self.rough and gaps and all(abs(gap) < 2**-70 for gap in gaps)):
                raise
        return 0 in COMPARISONS[relation.op]

    def instances(self, binder: Bind, domain: Domain, values: Values) -> Iterator[Any]:
        body = self.body(binder, values)
        if binder.op != "All":
            whole = range_of(binder)
            side = 1 if binder.op == "Sup" else -1
            climb = Climb(
                self,
                domain,
                values,
                lambda x: side * self.scalar(body(x)) if self.admits(whole, x, values) else None,
            )
            best = climb.run(self._nearby(binder, values))
            self._exact, self._side = climb.exact, side
            yield from (self.kept(binder, domain, x) for x in best)
            return
        tries = list(self.samples(domain, values))
        if isinstance(domain, Interval | Integers):
            tries += filter(
                NumberRange.of(self, domain.span, domain.whole, values).admits, self._around(binder, values)
            )
        self.spend(_STEPS_A_MEMBER * len(tries))
        for member in tries:
            self.spend(0)  # running out of steps in the body would be suppressed there
            with suppress(CannotTell):
                if not body(member):
                    yield self.kept(binder, domain, member)
                    return

    def kept(self, binder: Bind, domain: Domain, member: Any) -> Any:
        return member

    def bounds(self, reached: Any) -> Iterable[Any]:
        return [str(beside(reached, self._side, Fraction(1, 10**4)))]

    def established(self, statement: Bind, values: Values) -> bool:
        self.guessed, exact, self._exact = True, self._exact, True
        return exact


class Proving(Guessing):
    """Proves what it relies on, and keeps in `certificate` all that it has used."""

    tries, rough = 40, False

    def __init__(self, max_steps: float, budget: Budget) -> None:
        super().__init__(max_steps)
        self.budget = budget
        self.found: dict[str, Any] = {"proofs": {}, "instances": {}, "bounds": [], "choices": {}}
        self._failed: set[Expr] = set()

    def kept(self, binder: Bind, domain: Domain, member: Any) -> Any:
        listed = self.found["instances"].setdefault(binder.names[0], [])
        if (data := Writer().data(member, domain)) not in listed:
            listed.append(data)
        return member

    def bounds(self, reached: Any) -> Iterable[Any]:
        return [str(beside(reached, self._side, Fraction(1, room))) for room in (10**4, 20)]

    def established(self, statement: Bind, values: Values) -> bool:
        if not (super().established(statement, values) and Advised.established(self, statement, values)):
            return False
        if "#bound" in free_names(statement) and str(values["#bound"]) not in self.found["bounds"]:
            self.found["bounds"].append(str(values["#bound"]))
        return True

    def choice_for(self, goal: Expr) -> Any:
        """The first of a few formulas, in the outer variables, that seems to do and can be proved to."""
        outer = [
            cast(Bind, node).names[0]
            for node in itertools.takewhile(lambda node: op_of(node) == "All", walk(goal))
        ]
        for text in (choice.replace("_", name) for name in outer[::-1] for choice in _CHOICES):
            with suppress(Rejected, InputError):
                if (stronger := chosen(goal, text)) == goal:
                    break
                self.spend(200)
                if Guessing(5000).holds(stronger, {}) and self.shows(stronger):
                    self.found["choices"][to_text(goal)] = text
                    return text
        return None

    def proof(self, goal: Expr) -> Any:
        if goal not in self._failed and (proof := proof_of(Claim(goal), self.budget.share(0.5))) is not None:
            self.found["proofs"][to_text(goal)] = proof
            return proof
        self._failed.add(goal)
        return None
