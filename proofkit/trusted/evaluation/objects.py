"""The values of variables that are not numbers or matrices: sequences, laws and functions."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from flint import fmpq

from proofkit.language.tree import Expr
from proofkit.trusted.errors import CannotTell
from proofkit.trusted.evaluation.functions import HALF, ZERO, Number, sign
from proofkit.trusted.evaluation.limits import Apply, Scalar, side_of
from proofkit.trusted.evaluation.matrices import entries, from_rows, require, shape


@dataclass(frozen=True)
class Listed:
    first: int
    items: tuple[Any, ...]


@dataclass(frozen=True)
class Endless:
    """An infinite sequence, given by a formula in `t`."""

    first: int
    formula: Expr


@dataclass(frozen=True)
class Random:
    """A finite table. Those without `copies` share one space; copies are independent of all else."""

    values: tuple[Any, ...]
    probabilities: tuple[fmpq, ...]
    copies: int = 0


@dataclass(frozen=True)
class Gaussian:
    """A standard Gaussian vector, independent of all else."""

    size: int


@dataclass(frozen=True)
class Drawn:
    """A random variable at one outcome. An inner expectation draws it again from its law."""

    law: Random | Gaussian
    value: Any


@dataclass(frozen=True)
class Spline:
    """slope*x + curvature*x**2/2, plus jump*relu(x - knot) + bend*relu(x - knot)**2/2 at increasing knots."""

    slope: fmpq
    curvature: fmpq
    knots: tuple[tuple[fmpq, fmpq, fmpq], ...]

    def value(self, apply: Apply, x: Scalar) -> Scalar:
        terms = []
        for past, jump, bend in [(x, self.slope, self.curvature), *self._past(apply, x)]:
            terms += [apply("mul", jump, past), apply("mul", bend * HALF, apply("pow", past, fmpq(2)))]
        return apply("add", *terms)

    def derivative(self, apply: Apply, x: Scalar) -> Scalar:
        terms = [self.slope, apply("mul", self.curvature, x)]
        for knot, jump, _ in self.knots:
            if jump and (side := side_of(apply("add", x, -knot))) >= 0:
                if side == 0:
                    raise CannotTell("a gradient is taken at a kink")
                terms.append(jump)
        return apply("add", *terms, *(apply("mul", bend, past) for past, _, bend in self._past(apply, x)))

    def _past(self, apply: Apply, x: Scalar) -> list[tuple[Scalar, fmpq, fmpq]]:
        return [(apply("relu", apply("add", x, -knot)), jump, bend) for knot, jump, bend in self.knots]

    def curvatures(self) -> list[fmpq]:
        return [
            self.curvature + sum(k[2] for k in self.knots[:count]) for count in range(len(self.knots) + 1)
        ]

    def steepest(self) -> fmpq:
        """The largest |derivative| on either side of a knot: the largest of all, if the ends are straight."""
        slopes = [self.slope]
        for count, (x, jump, _) in enumerate(self.knots):
            before = self.slope + sum((j + b * (x - knot) for knot, j, b in self.knots[:count]), ZERO)
            slopes += [before, before + jump]
        return max(map(abs, slopes))


@dataclass(frozen=True)
class Member:
    """The function constant + g_1(x[1]) + ... + g_d(x[d]). Its Hessian is diagonal, so its class is plain."""

    constant: fmpq
    splines: tuple[Spline, ...]

    def at(self, apply: Apply, op: str, x: Any) -> Any:
        require(shape(x) == (len(self.splines), 1), "a function's argument", x)
        pairs = list(zip(self.splines, entries(x), strict=True))
        if op == "grad":
            return from_rows([[spline.derivative(apply, entry)] for spline, entry in pairs])
        return apply("add", self.constant, *(spline.value(apply, entry) for spline, entry in pairs))

    def belongs(self, classes: list[tuple[str, Number]]) -> bool:
        jumps = [jump for spline in self.splines for _, jump, _ in spline.knots]
        curvatures = [curvature for spline in self.splines for curvature in spline.curvatures()]
        kinks_allowed = False
        for name, constant in classes:
            if name == "smooth":
                met = not any(jumps) and all(sign(constant - abs(c)) >= 0 for c in curvatures)
            elif name == "lipschitz":
                straight = not any(g.curvatures()[end] for g in self.splines for end in (0, -1))
                steepest = sum(g.steepest() ** 2 for g in self.splines)
                met = straight and sign(constant) >= 0 and sign(constant**2 - steepest) >= 0
            else:
                kinks_allowed = True
                met = all(jump >= 0 for jump in jumps) and all(sign(c - constant) >= 0 for c in curvatures)
            if not met:
                return False
        return kinks_allowed or not any(jumps)
