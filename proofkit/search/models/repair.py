"""Moving the numbers of a model until it meets the premises. A random one seldom meets an equation."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

from flint import arb, fmpq

from proofkit.language.operators import COMPARISONS, range_of
from proofkit.language.tree import Bind, Expr, children, free_names, op_of, walk
from proofkit.search.inverses import isolated, root
from proofkit.search.models.grounding import GroundInstance
from proofkit.search.models.layouts import Grid, NumberSlot
from proofkit.search.models.linear import solutions
from proofkit.search.models.margins import gaps, margin
from proofkit.search.models.model import FiniteModel
from proofkit.search.models.numbers import ORDINARY, beside
from proofkit.search.models.world import COINS
from proofkit.trusted.errors import Rejected, TooCostly
from proofkit.trusted.evaluation import maps
from proofkit.trusted.evaluation.matrices import entries

_PASSES, _MAX_UNKNOWNS, _MAX_EQUATIONS = 3, 40, 60
_FACTORS = [fmpq(1, k) for k in (2, 4, 16)]
_clock = itertools.count()  # orders the formulas of irrational numbers


@contextmanager
def attempt() -> Iterator[None]:
    """A move that makes no model, or a term that has no value, only ends this try."""
    try:
        yield
    except TooCostly:
        raise
    except Rejected:
        pass


def _is_equation(instance: GroundInstance) -> bool:
    return op_of(instance.relation) == "==" and len(set(children(instance.relation))) > 1


class Repair:
    def __init__(self, model: FiniteModel) -> None:
        self.model, self.rng, self.at = model, model.rng, model.at
        self.premises = sorted(
            model.traits.claim.given, key=lambda p: not any(op_of(n) == "==" for n in walk(p))
        )
        self._solved_by: dict[NumberSlot, GroundInstance] = {}  # the equation that has set each cell

    def run(self, tight: bool = False) -> bool:
        """Whether the premises now seem to hold. With `tight`, bounds are met exactly where that is easy."""
        for turn in range(_PASSES + 1):
            moved = self.model.confine()
            earlier: list[GroundInstance] = []
            for premise in self.premises:
                parts = self.model.instances(premise)
                if turn == 0 and tight:
                    moved |= sum(self._assign(p) for p in parts if op_of(p.relation) in ("<=", ">=")) > 0
                if not all(map(self.holds, parts)):
                    if turn == _PASSES or not self._meet(parts, earlier):
                        return False
                    moved = True
                earlier += filter(_is_equation, parts)
            if not moved:
                return True
        return False

    def holds(self, instance: GroundInstance) -> bool:
        with attempt():
            return margin(self.model, instance).holds
        return False

    def _meet(self, parts: Sequence[GroundInstance], earlier: Sequence[GroundInstance]) -> bool:
        equations = [part for part in parts if _is_equation(part)]
        for part in parts:
            if self.holds(part) or self._assign(part):
                continue
            if not (
                (_is_equation(part) and self._solve(part, equations, earlier))
                or self._choose(part)
                or self._shake(part)
            ):
                return False
        return True

    def _assign(self, instance: GroundInstance) -> bool:
        """Set a part of a variable to what makes the two sides equal, or to a simple number beside that."""
        relation = instance.relation
        if op_of(relation) not in COMPARISONS or len(set(children(relation))) == 1:
            return False
        options = list(itertools.islice(isolated(*children(relation)), 10))
        if op_of(relation) != "==" or self.rng.random() < 0.15:
            options.sort(key=lambda option: self.rng.random() - 0.4 * (option[0] in children(relation)))
        for term, solution in options:
            with attempt():
                if root(term) not in instance.bound and self._set(instance, term, solution):
                    return True
        return False

    def _set(self, instance: GroundInstance, term: Expr, solution: Expr) -> bool:
        model, relation = self.model, instance.relation
        if (layout := model.locate(term, instance)) is None or not isinstance(layout, NumberSlot | Grid):
            return False
        places = layout.parts() if isinstance(layout, Grid) else [layout]
        cells = [(k, cell) for k, cell in enumerate(places) if isinstance(cell, NumberSlot)]
        if not cells or any(not self._may_set(cell, instance) for _, cell in cells):
            return False
        wanted = entries(self.at.value(solution, model.scope(instance)))
        wanted = wanted * len(places) if wanted == [0] else wanted
        if len(wanted) != len(places):
            return False
        before = model.snapshot()
        for numbers in self._candidates(op_of(relation), wanted, cells[0][1]):
            if all(model.range(cell).admits(numbers[k]) for k, cell in cells):
                model.move((cell, numbers[k]) for k, cell in cells)
                if self.holds(instance):
                    for k, cell in cells:
                        cell.source = next(_clock), solution, instance, k
                    self._solved_by |= {cell: instance for _, cell in cells if op_of(relation) == "=="}
                    return True
        model.restore(before)
        return False

    def _may_set(self, cell: NumberSlot, instance: GroundInstance) -> bool:
        """In `All(Expect(Y[k]) == mu, ...)`, mu serves the first k, and the other members must follow it."""
        setter = self._solved_by.get(cell, instance)
        return setter.relation is instance.relation and setter.bound == instance.bound

    def _candidates(self, op: str, wanted: list[Any], cell: NumberSlot) -> Iterator[list[Any]]:
        if not all(isinstance(x, fmpq | arb) for x in wanted):
            return
        if op == "==" or (op in ("<=", ">=") and isinstance(wanted[0], fmpq)):
            yield wanted
        if op != "==" and len(wanted) == 1:
            for side in (1, -1):
                near = beside(wanted[0], side, Fraction(1, self.rng.choice((2, 20))))
                yield [fmpq(near.ceil() if side > 0 else near.floor()) if cell.whole else near]

    def _owners(self, instance: GroundInstance) -> list[str]:
        names = sorted((free_names(instance.relation) - instance.bound.keys()) & self.model.layouts.keys())
        self.rng.shuffle(names)
        return names + [COINS] * bool(set(names) & {*self.model.traits.random})

    def _solve(
        self, failing: GroundInstance, equations: Sequence[GroundInstance], earlier: Sequence[GroundInstance]
    ) -> bool:
        """Solve for one variable's numbers as if the equations were affine in them, keeping those met."""
        owners = self._owners(failing)
        for names in [*([name] for name in owners), owners]:
            cells = [
                c for c in self.model.cells(names) if isinstance(c.number, fmpq) and c not in self._solved_by
            ]
            kept = [e for e in earlier if COINS in names or free_names(e.relation).intersection(names)]
            system = [*equations, *kept]
            if cells and len(system) <= _MAX_EQUATIONS:
                with attempt():
                    if self._solve_for(self.rng.sample(cells, min(len(cells), _MAX_UNKNOWNS)), system):
                        return True
        return False

    def _solve_for(self, cells: list[NumberSlot], system: Sequence[GroundInstance]) -> bool:
        model, before = self.model, self.model.snapshot()
        start = [gaps(model, equation) for equation in system]
        exact = [k for k, found in enumerate(start) if all(isinstance(x, fmpq) for x in found)]

        def misses() -> list[Any]:
            return [x for k in exact for x in gaps(model, system[k])]

        first, columns = [x for k in exact for x in start[k]], {}
        last: list[tuple[NumberSlot, Any]] = []  # the probe that is still to be taken back
        for cell in cells:
            span, old = model.range(cell), cell.number
            steps = (fmpq(k) for k in (("1", "-1") if cell.whole else ("1/8", "-1/8", "1/512")))
            if (step := next((step for step in steps if span.admits(old + step)), None)) is not None:
                with attempt():
                    model.move([*last, (cell, old + step)])
                    last = [(cell, old)]
                    column = [(b - a) / step for a, b in zip(first, misses(), strict=True)]
                    if all(isinstance(x, fmpq) for x in column) and any(column):
                        columns[cell] = column
        model.move(last)
        for shifts in solutions(self.rng, columns, first):
            self.at.spend(10 + len(columns) * len(first) // 4)
            if all(model.range(cell).admits(cell.number + shift) for cell, shift in shifts.items()):
                with attempt():
                    model.move([(cell, cell.number + shift) for cell, shift in shifts.items()])
                    if all(map(self.holds, system)):
                        return True
                model.restore(before)
        return False

    def _choose(self, instance: GroundInstance) -> bool:
        """Meet one part of an `or`, or an `Exists` at one value."""
        relation, options = instance.relation, list[GroundInstance]()
        if op_of(relation) == "or":
            options = [instance._replace(relation=part) for part in children(relation)]
        elif isinstance(relation, Bind) and relation.op == "Exists":
            with attempt():
                domain, scope = range_of(relation), self.model.scope(instance)
                listed = maps.members(self.at, domain, scope)
                for x in itertools.islice(self.at.samples(domain, scope) if listed is None else listed, 6):
                    options.append(
                        GroundInstance(
                            relation.body, {**instance.bound, relation.names[0]: x}, instance.outcome
                        )
                    )
        self.rng.shuffle(options)
        return any(self._meet(self.model.instances(option), ()) for option in options[:3])

    def _scale(self, instance: GroundInstance, owner: str) -> bool:
        """Shrink a whole variable, which keeps the equations that are homogeneous in it."""
        model, before = self.model, self.model.snapshot()
        own = [(cell, cell.number) for cell in model.cells([owner])]
        for factor in _FACTORS if len(own) > 1 and self._solved_by.keys().isdisjoint(dict(own)) else ():
            with attempt():
                if all(model.range(cell).admits(factor * x) for cell, x in own):
                    model.move((cell, factor * x) for cell, x in own)
                    if self.holds(instance):
                        return True
        model.restore(before)
        return False

    def _shake(self, instance: GroundInstance) -> bool:
        """Try other small values for the numbers that the relation seems to read, and keep what helps."""
        model, cells = self.model, list[NumberSlot]()
        for term in (
            node for node in walk(instance.relation) if root(node) in model.layouts and children(node)
        ):
            with attempt():
                if free_names(term) <= {*model.layouts, *instance.bound} and (
                    layout := model.locate(term, instance)
                ):
                    cells += layout.cells()
        cells = [c for c in (*cells * 4, *model.cells(self._owners(instance))) if c not in self._solved_by]
        if cells and not _is_equation(instance) and self._scale(instance, cells[0].owner):
            return True
        best = -2.0
        with attempt():
            best = margin(model, instance).size
        for _ in range(12 if cells else 0):
            before, cell = model.snapshot(), self.rng.choice(cells)
            with attempt():
                span, old = model.range(cell), cell.number
                wishes = [
                    x
                    for x in (old * 0, old / 2, old * 4, old / 8)
                    if isinstance(x, fmpq) and x != old and span.admits(x)
                ]
                fresh = not wishes or self.rng.random() < 0.5
                model.move([(cell, span.pick(self.rng, ORDINARY) if fresh else self.rng.choice(wishes))])
                if (found := margin(model, instance)).holds:
                    return True
                if found.size >= best:
                    best = found.size
                    continue
            model.restore(before)
        return False
