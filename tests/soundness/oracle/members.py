"""The values that are neither numbers nor arrays: elements, families, maps and random variables."""

import math
from dataclasses import dataclass, field
from itertools import product

from gmpy2 import mpq

from tests.soundness.oracle import arrays
from tests.soundness.oracle.scalars import HALF, ONE, ZERO, greatest, is_exact, is_number, sign, whole
from tests.soundness.oracle.truths import Unknown, require

OUTCOME, DEPTH = "<outcome>", "<depth>"  # keys of a point that no name can take
MAX_OUTCOMES, MAX_MEMBERS = 300, 60


@dataclass(frozen=True)
class Token:
    """A member of an abstract set, or the atom of a σ-algebra in which an outcome lies."""

    name: object

    def __repr__(self):
        return f"<{self.name}>"


@dataclass
class Sequence:
    first: int
    entries: list
    endless: bool = False  # then the entries repeat
    settles: bool = False  # or else the last one does
    cut: bool = False  # or else the later ones are not known

    @property
    def last(self):
        return math.inf if self.endless else self.first + len(self.entries) - 1

    def at(self, index):
        position, count = whole(index) - self.first, len(self.entries)
        require(position >= 0 and (self.endless or position < count))
        if self.cut and position >= count:
            raise Unknown
        return self.entries[min(position, count - 1) if self.settles else position % count]

    def parts(self):
        """Every value that it takes."""
        return self.entries


@dataclass
class Family:
    """A sequence that is written as a term. A member may be defined where the whole is not."""

    first: int
    last: object
    member: object

    def at(self, index):
        require(self.first <= whole(index) <= self.last)
        return self.member(index)

    def parts(self):
        if self.last - self.first > MAX_MEMBERS:
            raise Unknown
        return [self.member(mpq(k)) for k in range(self.first, self.last + 1)]


@dataclass
class Table:
    """A map that is constant on each cell of its arguments, apart from a slope in the first."""

    arguments: tuple = field(repr=False)
    cuts: tuple
    values: dict  # it is undefined on a cell that is missing
    slope: object = ZERO

    def apply(self, judge, *args):
        judge.kinks += 1
        require(len(args) == len(self.arguments))
        require(all(domain.has(x) for domain, x in zip(self.arguments, args, strict=True)))
        cell = tuple(domain.cell(x, self.cuts) for domain, x in zip(self.arguments, args, strict=True))
        require(cell in self.values)
        return self.values[cell] + self.slope * leading(args[0]) if self.slope else self.values[cell]

    def parts(self):
        return [self.slope, *self.values.values()]


@dataclass
class Written:
    """A map that is written as a term."""

    arguments: tuple
    at: object

    def apply(self, judge, *args):
        require(len(args) == len(self.arguments))
        require(all(domain.has(x) for domain, x in zip(self.arguments, args, strict=True)))
        return self.at(*args)

    def parts(self):
        if None in (listed := [domain.listed() for domain in self.arguments]):
            raise Unknown
        return [self.at(*args) for args in product(*listed)]


@dataclass
class Formula:
    """A partial function, as text."""

    text: str
    names: tuple
    point: dict = field(repr=False)

    def apply(self, judge, *args):
        return judge.term(self.text, {**self.point, **dict(zip(self.names, args, strict=True))})


@dataclass
class Spline:
    """A quadratic whose value, slope and curvature change by `leap`, `jump` and `bend` at one knot."""

    slope: object
    curvature: object = ZERO
    knot: object = ZERO
    jump: object = ZERO
    bend: object = ZERO
    leap: object = ZERO

    def __call__(self, x):
        past = greatest(x - self.knot, ZERO)
        leap = self.leap if self.leap and sign(x - self.knot) > 0 else ZERO
        return (
            (self.slope + self.curvature * x * HALF) * x + (self.jump + self.bend * past * HALF) * past + leap
        )

    def derivative(self, x, at_kink):
        share = ZERO
        if self.jump or self.leap:
            share = {-1: ZERO, 0: at_kink, 1: ONE}[sign(x - self.knot)]
            require(share is not None)
        return self.slope + self.curvature * x + self.jump * share + self.bend * greatest(x - self.knot, ZERO)


@dataclass
class Function:
    """A constant, and one spline for each coordinate."""

    constant: object
    splines: list
    at_kink: object = None  # how far a gradient at a kink lies from the left slope to the right, if it exists
    argument: object = field(default=None, repr=False)  # its domain, if that is not the whole space
    rim: object = ZERO  # added on the boundary of that

    def _parts(self, x):
        require(arrays.shape(x) == (len(self.splines), 1))
        require(self.argument is None or self.argument.has(x))
        return zip(self.splines, arrays.entries(x), strict=True)

    def apply(self, judge, x):
        judge.kinks += 1
        value = self.constant + sum(spline(entry) for spline, entry in self._parts(x))
        return value + self.rim if self.rim and not self.argument.surrounds(x) else value

    def gradient(self, x):
        slopes = [[spline.derivative(entry, self.at_kink)] for spline, entry in self._parts(x)]
        require(self.argument is None or self.argument.surrounds(x))
        return arrays.matrix(slopes)

    def parts(self):
        return [Token(repr(self))]


@dataclass(eq=False)
class Source:
    """Randomness that is independent of every other source: a die, or else a standard Gaussian."""

    chances: tuple = ()


@dataclass
class Random:
    """A function of the outcome, which gives each source its value. Shared sources make a joint law."""

    sources: tuple
    at: object = field(repr=False)

    def __repr__(self):
        if not all(source.chances for source in self.sources):
            return "Continuous"
        return (
            "{" + ", ".join(f"{chance}: {self.at(outcome)}" for chance, outcome in throws(self.sources)) + "}"
        )


def throws(sources):
    """Each outcome of the dice among these sources, with its probability."""
    dice = [source for source in sources if source.chances]
    if math.prod(len(die.chances) for die in dice) > MAX_OUTCOMES:
        raise Unknown
    for faces in product(*(range(len(die.chances)) for die in dice)):
        outcome = dict(zip(dice, faces, strict=True))
        yield math.prod((die.chances[face] for die, face in outcome.items()), start=ONE), outcome


def sources_of(values):
    return list(dict.fromkeys(s for value in values if isinstance(value, Random) for s in value.sources))


def somewhere(value):
    """At one outcome."""
    if not isinstance(value, Random):
        return value
    normals = {source: mpq(1009, 1013) for source in value.sources if not source.chances}
    return value.at(next(throws(value.sources))[1] | normals)


def together(parts, build):
    """`build` of a list of values, which is random if one of them is."""
    if not any(isinstance(part, Random) for part in parts):
        return build(parts)
    return Random(
        tuple(sources_of(parts)),
        lambda outcome: build([part.at(outcome) if isinstance(part, Random) else part for part in parts]),
    )


def atoms(value):
    """The numbers, arrays and tokens that make up a value. Each must be defined."""
    if is_number(value) or arrays.is_array(value) or isinstance(value, Token):
        return [value]
    if not isinstance(value, tuple) and not hasattr(value, "parts"):
        raise Unknown
    return [atom for part in (value if isinstance(value, tuple) else value.parts()) for atom in atoms(part)]


def key(value):
    """What tells a value from the others of its sort."""
    found = [x for atom in atoms(value) for x in (atom.flat if arrays.is_array(atom) else [atom])]
    if not all(is_exact(x) or isinstance(x, Token) for x in found):
        raise Unknown
    return tuple(found)


def leading(value):
    """A number that depends measurably on a value."""
    first = next(iter(atoms(value)), ZERO)
    if isinstance(first, Token) and not isinstance(first.name, int):
        raise Unknown  # it stands for a law or a function
    return mpq(first.name) if isinstance(first, Token) else arrays.entries(first)[0]
