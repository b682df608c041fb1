"""The values of variables that are neither numbers nor arrays: sequences, functions and random variables."""

import math
from dataclasses import dataclass, field
from itertools import product

from tests.soundness.oracle import arrays
from tests.soundness.oracle.scalars import HALF, ONE, ZERO, greatest, sign, whole
from tests.soundness.oracle.truths import Unknown, require

MAX_OUTCOMES = 300


@dataclass
class Sequence:
    first: int
    entries: list
    endless: bool = False  # then the entries repeat

    def at(self, index):
        position = whole(index) - self.first
        require(position >= 0 and (self.endless or position < len(self.entries)))
        return self.entries[position % len(self.entries)]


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

    def _parts(self, x):
        require(arrays.shape(x) == (len(self.splines), 1))
        return zip(self.splines, arrays.entries(x), strict=True)

    def __call__(self, x):
        return self.constant + sum(spline(entry) for spline, entry in self._parts(x))

    def gradient(self, x):
        return arrays.matrix([[spline.derivative(entry, self.at_kink)] for spline, entry in self._parts(x)])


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
            return "Gaussian"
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
