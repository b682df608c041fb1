"""A random small member of a domain that is not itself random, laid out in cells."""

from __future__ import annotations

import itertools
import random
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any, cast

from flint import fmpq

from proofkit.language import parse, sorts
from proofkit.language.domains import (
    REAL,
    Arrays,
    ConvexMembers,
    ConvexSets,
    Domain,
    Functions,
    Indexed,
    Integers,
    Interval,
    Laws,
    Members,
    Numbers,
    Sequences,
    Sets,
)
from proofkit.language.tree import (
    INFINITE,
    INFINITY,
    MINUS_INFINITY,
    ONE,
    ZERO,
    Expr,
    Var,
    call,
    free_names,
    joined,
    num,
    substitute,
)
from proofkit.search.models.layouts import (
    Chart,
    Derived,
    FormulaMap,
    Grid,
    Layout,
    NumberSlot,
    Row,
    fixed,
    rest_of_one,
)
from proofkit.search.models.numbers import NumberRange
from proofkit.trusted.errors import CannotTell, Rejected, TooCostly
from proofkit.trusted.evaluation import maps
from proofkit.trusted.evaluation.classes import belongs
from proofkit.trusted.evaluation.evaluator import ExactEvaluator
from proofkit.trusted.evaluation.structures import Atoms, Convex, FiniteSet, key
from proofkit.trusted.evaluation.witnesses import ExactReader
from proofkit.trusted.interpretation.values import Spline, SplineFunction, Values

MAX_CELLS = 600
_MAX_TABLE = 81
UNIT, SHARE = Interval("[]", (ZERO, ONE)), Interval("()", (ZERO, ONE))
_FADING = 0.5  # the share of maps under an improper integral that are bumps
_CURVES = (
    "a + b*x",
    "b*x",
    "a*x**2 + b",
    "a*Abs(x - b)",
    "a*exp(-x**2)",
    "a/(1 + x**2)",
    "a*sqrt(Abs(x))",
    "a*exp(b*x)",
)
_curve = cache(lambda text: parse(text, "abx"))


def _not_negative(x: Any) -> None:
    if not x >= 0:
        raise Rejected("shares add up to more than 1")


def _positive(x: Any) -> None:
    if not x > 0:
        raise Rejected("shares add up to 1 or more")


class Draw:
    """Makes the layouts of one model. `values` holds the variables that have been drawn so far."""

    def __init__(
        self, at: ExactEvaluator, rng: random.Random, values: Values, palette: Sequence[fmpq], scale: int
    ) -> None:
        self.at, self.rng, self.values, self.palette = at, rng, values, palette
        self.scale = scale  # about the most points in a set or a law
        self.reader = ExactReader(at, {}, {})
        self.cells: list[NumberSlot] = []
        self.owner = ""
        self.tabled = True  # whether a map is applied at only finitely many points
        self.fading = False  # whether it stands in an integral over an infinite range
        self._choices: dict[tuple[Interval, bool], list[fmpq]] = {}
        self._curved = rng.choice(
            (0, 0.5, 1)
        )  # the share of maps that get a formula, where a table will not do
        self._atoms: dict[Domain, list[Layout]] = {}  # of an earlier law on each domain
        self._repeats = rng.choice((0, 0, 0, 0.6))

    def range(self, span: Interval, whole: bool) -> NumberRange:
        return NumberRange.of(self.at, span, whole, self.values)

    def cell(self, span: Interval = REAL, whole: bool = False, number: Any = None) -> NumberSlot:
        self.at.spend(4)
        if len(self.cells) >= MAX_CELLS:
            raise TooCostly("a model has too many numbers")
        if number is None:
            if (span, whole) not in self._choices or free_names(span):
                self._choices[span, whole] = self.range(span, whole).choices(self.palette)
            if not (choices := self._choices[span, whole]):
                raise CannotTell("no number was found in a range")
            last = self.cells[-1].number if self.cells and self.rng.random() < self._repeats else None
            number = last if isinstance(last, fmpq) and last in choices else self.rng.choice(choices)
        self.cells.append(cell := NumberSlot(number, self.owner, span, whole))
        return cell

    def count(self) -> int:
        return self.rng.choice((2, self.rng.randint(1, self.scale), self.rng.randint(1, self.scale)))

    def shares(self, count: int, positive: bool) -> list[Layout]:
        """Numbers that add up to 1."""
        pool = self.rng.choice(
            ((1,), (1, 1, 3), (1, 2), (1, 9), (1, 99))
            if positive
            else ((1,), (0, 1), (0, 1, 3), (1, 3), (1, 9), (1, 2, 99))
        )
        weights = [self.rng.choice(pool) for _ in range(count)]
        weights[self.rng.randrange(count)] += not any(weights)
        cells = [self.cell(SHARE if positive else UNIT, number=fmpq(k, sum(weights))) for k in weights[:-1]]
        return [*cells, rest_of_one(cells, _positive if positive else _not_negative)]

    def member(self, domain: Domain) -> Layout:
        match domain:
            case Interval() | Integers():
                return self.cell(domain.span, domain.whole)
            case Arrays():
                return self._array(domain)
            case Sets():
                return fixed(FiniteSet(self.count()))
            case ConvexSets():
                return self._convex(self.reader.size(domain.args[0], self.values))
            case ConvexMembers():
                return self._in_convex(domain)
            case Members():
                return self.cell(
                    Interval("[]", (ONE, num(self.at.value(domain.term, self.values).size))), whole=True
                )
            case Laws():
                return self._law(domain)
            case Functions():
                return self._function(domain)
            case Sequences() if domain.args[1] != INFINITY:
                first, last = (self.reader.whole(end, self.values) for end in domain.args[:2])
                return Row(
                    first,
                    [self.member(domain.values) for _ in range(first, last + 1)],
                    self.sort(domain.values),
                )
            case Indexed():
                return self._map(domain)
        raise CannotTell(f"no value of the kind `{domain.op}` can be written down")

    def varied(self, domain: Domain, count: int) -> list[Layout]:
        """Members that are mostly not all the same, since a constant random variable shows little."""
        for attempt in range(3):
            before, layouts = len(self.cells), [self.member(domain) for _ in range(count)]
            numbers = {str([cell.number for cell in layout.cells()]) for layout in layouts}
            if (
                len(numbers) > 1
                or count < 2
                or attempt == 2
                or not isinstance(domain, Numbers | Arrays | Members)
            ):
                break
            del self.cells[before:]
        return layouts

    def sort(self, domain: Domain) -> sorts.Sort | None:
        return self.reader.sort(domain, self.values)

    def _array(self, domain: Arrays) -> Grid:
        height, width = (
            self.reader.size(size, self.values) for size in (domain.sort.rows, domain.sort.columns)
        )
        if domain.op == "simplex":
            return Grid([[share] for share in self.shares(height, positive=False)])
        if not domain.symmetric:
            identity = width > 1 and self.rng.random() < 0.15
            return Grid(
                [
                    [self.cell(number=fmpq(int(i == j)) if identity else None) for j in range(width)]
                    for i in range(height)
                ]
            )
        lower = {(i, j): self.cell() for i in range(height) for j in range(i + 1)}
        if domain.op != "symmetric":
            factor = {(i, j): fmpq(1) if i == j else cell.number for (i, j), cell in lower.items()}
            pivots = [abs(lower[i, i].number) or fmpq(int(domain.op == "pd")) for i in range(height)]
            for (i, j), cell in lower.items():
                cell.number = sum((factor[i, k] * factor[j, k] * pivots[k] for k in range(j + 1)), fmpq(0))

        def check(rows: list[list[Any]]) -> None:
            try:
                self.reader.check_symmetric(domain, rows)
            except ValueError as reason:
                raise Rejected(str(reason)) from None

        return Grid([[lower[max(i, j), min(i, j)] for j in range(height)] for i in range(height)], check)

    def _convex(self, size: int) -> Layout:
        segment = size > 1 and self.rng.random() < 0.4
        ends = [Grid([[self.cell()] for _ in range(size)]) for _ in range(2)]
        return Derived(
            lambda start, end: Convex("segment" if segment and start != end else "box", start, end), ends
        )

    def _in_convex(self, domain: ConvexMembers) -> Layout:
        def nearest(point: Any) -> Any:
            return maps.nearest(self.at, self.at.value(domain.term, self.values), point)

        return Derived(nearest, [self._array(Arrays("vector", domain.args[1:]))])

    def _law(self, domain: Laws) -> Layout:
        listed = maps.members(self.at, domain.values, self.values)
        points = list(itertools.islice(listed or (), 5))
        if 0 < len(points) < 5:
            atoms: list[Layout] = [*map(fixed, points)]
            chances = self.shares(len(atoms), positive=self.rng.random() < 0.5)
        else:
            # A density or a divergence needs laws that share their values.
            atoms = self._atoms.get(domain, []) if self.rng.random() < 0.7 else []
            self._atoms[domain] = atoms = atoms or self.varied(domain.values, self.count())
            chances = self.shares(len(atoms), positive=True)

        def law(*parts: Any) -> Atoms:
            kept = [(x, p) for x, p in zip(parts[: len(atoms)], parts[len(atoms) :], strict=True) if p != 0]
            return Atoms(*zip(*kept, strict=True))

        return Derived(law, [*atoms, *chances])

    def _map(self, domain: Indexed) -> Layout:
        chart = Chart(domain.arguments, self.values, self.sort(domain))
        points = maps.arguments_of(self.at, domain.arguments, self.values)
        if points is not None and len(points) <= _MAX_TABLE:
            chart.points = {key(point): point for point in points}
            chart.entries = {place: self.member(domain.values) for place in chart.points}
            return chart
        if self.fading and self.rng.random() < _FADING and (bump := self._bump(domain)):
            return bump
        if not self.tabled and self.rng.random() < self._curved and (rule := self._rule(domain)):
            return rule
        chart.elsewhere = self.member(domain.values)
        if self.tabled and self.rng.random() < 0.85:
            chart.grow = partial(self._later, self.owner, domain.values)
        elif isinstance(domain, Sequences):
            first = self.reader.whole(domain.args[0], self.values)
            chart.points = {(fmpq(k),): (fmpq(k),) for k in range(first, first + self.rng.choice((0, 1, 3)))}
            chart.entries = {place: self.member(domain.values) for place in chart.points}
        return chart

    def _later(self, owner: str, domain: Domain) -> Layout:
        self.owner = owner
        return self.member(domain)

    def _bump(self, domain: Indexed) -> FormulaMap | None:
        """A positive function that can be integrated over each of its numbers."""
        names = tuple(f"#argument {k}" for k in range(len(domain.arguments)))
        kinds = zip(names, domain.arguments, strict=True)
        squares: list[Expr] = [
            call("mul", Var(name), Var(name)) for name, kind in kinds if isinstance(kind, Interval)
        ]
        if not squares or not isinstance(domain.values, Interval):
            return None
        height = {f"#a {len(self.cells)}": self.cell(domain.values)}
        formula = call("mul", Var(min(height)), call("exp", call("neg", joined("add", squares))))
        return FormulaMap(domain.arguments, self.values, self.sort(domain), names, formula, height)

    def _rule(self, domain: Indexed) -> FormulaMap | None:
        """A simple curve in one coordinate of one argument, cut off at the ends of its values.

        A map between vectors is a multiple of its argument.
        """
        usable = [
            k for k, kind in enumerate(domain.arguments) if isinstance(kind, Numbers) or kind.op == "vector"
        ]
        names = tuple(f"#argument {k}" for k in range(len(domain.arguments)))
        if domain.values.op == "vector" and domain.values in domain.arguments:
            x: Expr = Var(names[domain.arguments.index(domain.values)])
            factor = {f"#a {len(self.cells)}": self.cell(number=self.rng.choice((fmpq(1), None)))}
            multiple = call("mul", Var(min(factor)), x)
            return FormulaMap(domain.arguments, self.values, self.sort(domain), names, multiple, factor)
        if not usable or not isinstance(span := domain.values, Interval):
            return None
        chosen = self.rng.choice(usable)
        x = (
            Var(names[chosen])
            if isinstance(domain.arguments[chosen], Numbers)
            else call("index", Var(names[chosen]), ONE)
        )
        letters = {letter: Var(f"#{letter} {len(self.cells)}") for letter in "ab"}
        formula = substitute(_curve(self.rng.choice(_CURVES)), {**letters, "x": x})
        for op, end, bracket in zip(("Max", "Min"), span.args, span.op, strict=True):
            if end not in INFINITE:
                inner = Var(f"#end {len(self.cells)} {op}")
                formula = call(op, formula, end if bracket in "[]" else inner)
                letters |= {op: inner} if bracket in "()" else {}
        constants = {x.name: self.cell(REAL if letter in "ab" else span) for letter, x in letters.items()}
        return FormulaMap(domain.arguments, self.values, self.sort(domain), names, formula, constants)

    def _function(self, domain: Functions) -> Layout:
        size = self.reader.size(cast(sorts.Array, domain.argument.sort).rows, self.values)
        within = None if domain.everywhere else (domain.argument, self.values)

        def function(constant: Any, *splines: Spline) -> SplineFunction:
            self.at.spend(10 + 6 * len(splines))
            f = SplineFunction(constant, splines, within=within)
            classes = [
                (kind.op, self.at.value(kind.args[0], self.values) if kind.args else fmpq(0))
                for kind in domain.classes
            ]
            if not belongs(f, classes):
                raise Rejected("a function is outside its class")
            return f

        if self.rng.random() < 0.15:  # a sum of absolute values, if that is in the class
            with suppress(Rejected):
                kinks = [
                    Derived(partial(_spline, 0, 1), [self.cell(number=fmpq(k)) for k in (-1, 0, 0, 2)])
                    for _ in range(size)
                ]
                (layout := Derived(function, [self.cell(number=fmpq(0)), *kinks])).value()
                return layout
        for attempt in range(8):
            count, knots = len(self.cells), self.rng.choice((0, 0, 1, 1, 2))
            splines = [self._spline(domain, knots, flat=attempt > 2 and k > 0) for k in range(size)]
            try:
                (layout := Derived(function, [self.cell(), *splines])).value()
                return layout
            except TooCostly:
                raise
            except Rejected:
                del self.cells[count:]
        raise CannotTell("no function of a class was found")

    def _spline(self, domain: Functions, count: int, flat: bool) -> Layout:
        classes: dict[str, Expr] = {kind.op: kind.args[0] if kind.args else ZERO for kind in domain.classes}
        if flat and "strongly_convex" not in classes:
            return fixed(Spline(fmpq(0), fmpq(0), []))
        most = classes.get("concave", classes.get("smooth", INFINITY))
        least = classes.get(
            "strongly_convex", classes.get("convex", call("neg", classes.get("smooth", INFINITY)))
        )
        steepest = classes.get("lipschitz", INFINITY)
        slopes = Interval(
            "[]", (classes.get("increasing", call("neg", steepest)), classes.get("decreasing", steepest))
        )
        straight = bool(classes.keys() & {"lipschitz", "increasing", "decreasing"})
        kinked = not classes.keys() & {"smooth", "differentiable"}
        jumps = Interval(
            "[]", (ZERO if least != MINUS_INFINITY else least, ZERO if "concave" in classes else INFINITY)
        )
        linear = kinked and "strongly_convex" not in classes and self.rng.random() < 0.4

        def curvature(k: int) -> Layout:
            bare = linear or (straight and k in (0, count) and (not count or self.rng.random() < 0.7))
            return fixed(fmpq(0)) if bare else self.cell(Interval("[]", (least, most)))

        first = self.rng.choice((0, 0, 0, -1, 1))
        return Derived(
            partial(_spline, first, count),
            [
                self.cell(slopes),
                *map(curvature, range(count + 1)),
                *(self.cell(jumps) if kinked else fixed(fmpq(0)) for _ in range(count)),
            ],
        )


def _spline(first: int, count: int, slope: Any, *parts: Any) -> Spline:
    """The knots are whole numbers in a row. `parts` holds the curvature of each piece, and then the jumps."""
    if not all(isinstance(x, fmpq) for x in (slope, *parts)):
        raise CannotTell("a function has rational coefficients")
    knots = [(fmpq(first + k), parts[count + 1 + k], parts[k + 1] - parts[k]) for k in range(count)]
    return Spline(slope, parts[0], knots)
