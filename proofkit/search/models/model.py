"""One model of a claim's variables, whose numbers can be moved."""

from __future__ import annotations

import itertools
import random
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from flint import fmpq

from proofkit.language.domains import Copies, Domain, Gaussian, Indexed, Integers
from proofkit.language.operators import names_outside_laws
from proofkit.language.tree import Expr, Var, children, free_names, op_of, walk
from proofkit.search.models.grounding import GroundInstance, instances
from proofkit.search.models.guesses import Guessing
from proofkit.search.models.layouts import Chart, Derived, FormulaMap, Grid, Layout, NumberSlot, Row, fixed
from proofkit.search.models.members import Draw
from proofkit.search.models.numbers import NumberRange
from proofkit.search.models.traits import ClaimTraits
from proofkit.search.models.world import COINS, Spread, World, is_continuous
from proofkit.trusted.errors import CannotTell, Rejected, TooCostly, Undefined
from proofkit.trusted.evaluation import maps
from proofkit.trusted.evaluation.structures import key
from proofkit.trusted.evaluation.witnesses import DRAWN, ExactReader
from proofkit.trusted.interpretation.values import Drawn, Values
from proofkit.trusted.interpretation.witness_layout import EQUALS, GAUSSIAN

_MAX_INSTANCES = 400
_ALIKE = 0.5  # the share of models in which identical laws meet the equations between means
_ABOUT_COINS = ("known", "independent", "independent_members")
Snapshot = list[tuple[Any, Any]]


class FiniteModel:
    """Raises Rejected if the numbers that were drawn make no model."""

    def __init__(
        self, traits: ClaimTraits, at: Guessing, rng: random.Random, palette: Sequence[fmpq], scale: int
    ) -> None:
        self.traits, self.at, self.rng, self.domains = traits, at, rng, traits.domains
        self.values: Values = {}
        self.draw = Draw(at, rng, self.values, palette, scale)
        self.layouts: dict[str, Layout] = {}
        self.continuous: dict[str, Any] = {}  # the witness of each variable that has no table
        self.shared: list[str] = []  # the variables on the common table
        self.world: World | None = None
        self._uses = {name: free_names(domain) for name, domain in self.domains.items()}
        for name, domain in self.domains.items():
            if not domain.random:
                self.draw.owner, self.draw.tabled = name, name not in traits.everywhere
                self.draw.fading = name in traits.integrated
                self._add(name, self._fixed_variable(name, domain))
        if traits.random:
            self._random_variables()
        self._loose = [cell for cell in self.draw.cells if free_names(cell.span) - traits.sizes]

    def _add(self, name: str, layout: Layout) -> None:
        self.layouts[name], self.values[name] = layout, layout.value()

    def _fixed_variable(self, name: str, domain: Domain) -> Layout:
        if name in self.traits.sizes and isinstance(domain, Integers):
            return fixed(self._size(self.draw.range(domain.span, True), name in self.traits.dimensions))
        for names, formula in self.traits.definitions.get(name, ()) if isinstance(domain, Indexed) else ():
            used = free_names(formula) - set(names)
            if name not in self._needed(used) and isinstance(domain, Indexed):
                self._uses[name] = self._uses[name] | used
                return FormulaMap(domain.arguments, self.values, self.draw.sort(domain), names, formula)
        return self.draw.member(domain)

    def _needed(self, names: Iterable[str]) -> set[str]:
        return {found for name in names for found in (name, *self._needed(self._uses[name]))}

    def _size(self, span: NumberRange, dimension: bool) -> fmpq:
        low = fmpq(0) if span.low is None else fmpq(self.at.apply("floor", span.low))
        low = (
            low if span.high is None or span.low is not None else fmpq(self.at.apply("floor", span.high)) - 2
        )
        scale = self.draw.scale
        most = self.rng.choice(
            (scale, scale, 1) if dimension else (scale, scale, min(scale, 2), scale + (scale == 2))
        )
        steps = range(most + (not span.admits(low)))
        if not (choices := [low + k for k in steps if span.admits(low + k)]):
            raise CannotTell("a range of whole numbers is empty")
        return choices[-1] if self.rng.random() < 0.25 else self.rng.choice(choices)

    def _random_variables(self) -> None:
        draw, tabled = self.draw, {}
        for name in self.traits.random:
            domain = self.domains[name]
            if is_continuous(draw, domain):
                self._add(name, self._continuous(name, domain))
            elif isinstance(domain, Copies) and self._stands_apart(name, domain):
                coin = World(draw, {}, 0).law_coin(domain, name)
                chances = Derived(lambda *parts: list(parts), coin.chances)
                self._uses[name] |= {COINS}
                self._add(
                    name, Spread(coin.faces, chances, draw.reader.whole(domain.args[0], self.values), name)
                )
            else:
                tabled[name] = domain
        sizes = [int(self.values[name].p) for name in self.traits.sizes]
        alike = self.traits.equates_means and self.rng.random() < _ALIKE
        copied = tabled.keys() - self.traits.solved_for if alike else set()
        self.world = world = World(draw, tabled, min(max([0, *sizes]) + 1, 5), copied)
        about_coins = [
            p for p in self.traits.claim.given if any(op_of(node) in _ABOUT_COINS for node in walk(p))
        ]
        world.arrange(
            [part for premise in about_coins for part in self.instances(premise)], self.traits.solved_for
        )
        for name, domain in tabled.items():
            self._uses[COINS] = self._uses.get(COINS, set()) | free_names(domain)
            self._uses[name] |= {COINS}
            self._add(name, world.layout(name))
        self.shared = list(tabled)

    def _stands_apart(self, name: str, domain: Copies) -> bool:
        """Copies on a table of their own are independent of all else, and can be many."""
        count = self.draw.reader.whole(domain.args[0], self.values)
        if count < 1:
            raise CannotTell("there is no copy")
        return len(self.traits.random) == 1 or count > 4 or (count > 2 and self.rng.random() < 0.5)

    def _continuous(self, name: str, domain: Domain) -> Layout:
        alike = [
            other
            for other, data in self.continuous.items()
            if self.domains[other] == domain and isinstance(data, str)
        ]
        own = GAUSSIAN if isinstance(domain, Gaussian) else DRAWN
        self.continuous[name] = {EQUALS: self.rng.choice(alike)} if alike and self.rng.random() < 0.4 else own
        return Derived(
            lambda: ExactReader(self.at, self.domains, self.continuous).variable(name, self.values)
        )

    # Moving numbers.

    def cells(self, names: Iterable[str]) -> list[NumberSlot]:
        """The cells of these variables. Those of the probabilities go by the name `COINS`."""
        owners = set(names)
        return [cell for cell in self.draw.cells if cell.owner in owners]

    def range(self, cell: NumberSlot) -> NumberRange:
        return self.draw.range(cell.span, cell.whole)

    def move(self, changes: Iterable[tuple[NumberSlot, Any]]) -> None:
        """Raises Rejected, and leaves all as it was, if the numbers make no model."""
        before = [(cell, cell.number, new) for cell, new in changes]
        owners = {cell.owner for cell, _, _ in before}
        for cell, _, new in before:
            cell.number = new
        try:
            self._refresh(owners)
        except TooCostly:
            raise
        except Rejected:
            for cell, old, _ in reversed(before):
                cell.number = old
            self._refresh(owners)
            raise

    def _refresh(self, changed: set[str]) -> None:
        stale = set(changed)
        while more := {name for name, used in self._uses.items() if used & stale} - stale:
            stale |= more
        for name, layout in self.layouts.items():
            if name in stale:
                self.at.spend(3 + len(layout.parts()))
                self.values[name] = layout.value()

    def confine(self) -> bool:
        """Bring back each number whose range has moved away from it. Says whether any had to move."""
        strays = [cell for cell in self._loose if not self.range(cell).admits(cell.number)]
        for cell in strays:
            self.move([(cell, self.range(cell).pick(self.rng, self.draw.palette))])
        return bool(strays)

    def snapshot(self) -> Snapshot:
        return [(cell.number, cell.source) for cell in self.draw.cells]

    def restore(self, snapshot: Snapshot) -> None:
        changed = set()
        for cell, (number, source) in zip(self.draw.cells, snapshot, strict=False):
            if cell.number is not number:
                cell.number, cell.source = number, source
                changed.add(cell.owner)
        self._refresh(changed)

    # Relations in the model.

    def scope(self, instance: GroundInstance, values: Values | None = None) -> Values:
        values = self.values if values is None else values
        if (k := instance.outcome) is not None:
            values = values | {name: Drawn(values[name], values[name].values[k]) for name in self.shared}
        return values | instance.bound

    def instances(self, relation: Expr | GroundInstance) -> list[GroundInstance]:
        def points(domain: Domain, whole: GroundInstance) -> Iterable[Any]:
            listed = maps.members(self.at, domain, scope := self.scope(whole))
            return (
                self.at.samples(domain, scope) if listed is None else itertools.islice(listed, _MAX_INSTANCES)
            )

        def outcomes(event: Expr) -> Iterable[int] | None:
            names = names_outside_laws(event).intersection(self.traits.random)
            return (
                range(len(self.world.faces))
                if self.world and self.shared and names <= {*self.shared}
                else None
            )

        def settled(option: Expr, whole: GroundInstance) -> bool | None:
            with suppress(Undefined):
                if free_names(option) <= {*self.traits.sizes, *whole.bound}:
                    return self.at.holds(option, self.scope(whole))
            return None

        whole = relation if isinstance(relation, GroundInstance) else GroundInstance(relation, {})
        found = list(itertools.islice(instances(whole, points, outcomes, settled), _MAX_INSTANCES + 1))
        self.at.spend(2 * len(found))
        if len(found) > _MAX_INSTANCES:
            raise TooCostly("a relation has too many instances")
        return found

    def locate(self, term: Expr, instance: GroundInstance) -> Layout | None:
        """The layout of a variable or of a part of one."""
        if isinstance(term, Var):
            layout = None if term.name in instance.bound else self.layouts[term.name]
            if isinstance(layout, Spread):
                return None if layout.copies or instance.outcome is None else layout.cases[instance.outcome]
            return layout
        owner = self.locate(children(term)[0], instance)
        with suppress(CannotTell, IndexError):
            self.at.value(term, scope := self.scope(instance))  # which may add the entry to a table
            point = key(tuple(self.at.value(x, scope) for x in children(term)[1:]))
            match owner:
                case Row(first, items):
                    return items[int(point[0].p) - first]
                case Grid(rows):
                    return rows[int(point[0].p) - 1][int(point[1].p) - 1 if point[1:] else 0]
                case Chart():
                    return owner.entries.get(point, owner.elsewhere)
        return None
