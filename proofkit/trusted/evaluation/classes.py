"""Whether a function that is given by splines lies in its classes. If so, each restriction of it does."""

from __future__ import annotations

from flint import fmpq

from proofkit.trusted.interpretation.values import Spline, SplineFunction
from proofkit.trusted.numbers import ZERO, Number, sign


def _curvatures(g: Spline) -> list[fmpq]:
    return [g.curvature + sum(k[2] for k in g.knots[:count]) for count in range(len(g.knots) + 1)]


def _slopes(g: Spline) -> list[fmpq]:
    """The derivative on either side of each knot, or at 0 if there is none. It is affine between these."""
    slopes = []
    for count, (x, jump, _) in enumerate(g.knots):
        before = g.slope + g.curvature * x + sum((j + b * (x - knot) for knot, j, b in g.knots[:count]), ZERO)
        slopes += [before, before + jump]
    return slopes or [g.slope]


def _is_monotone(g: Spline, side: int) -> bool:
    curvatures = _curvatures(g)
    return all(side * x >= 0 for x in (*_slopes(g), -curvatures[0], curvatures[-1]))


def belongs(f: SplineFunction, classes: list[tuple[str, Number]]) -> bool:
    jumps = [jump for spline in f.splines for _, jump, _ in spline.knots]
    curvatures = [curvature for spline in f.splines for curvature in _curvatures(spline)]
    for name, constant in classes:
        if name == "smooth":
            met = not any(jumps) and all(sign(constant - abs(c)) >= 0 for c in curvatures)
        elif name == "lipschitz":
            straight = not any(_curvatures(g)[end] for g in f.splines for end in (0, -1))
            steepest = sum(max(map(abs, _slopes(g))) ** 2 for g in f.splines)
            met = straight and sign(constant) >= 0 and sign(constant**2 - steepest) >= 0
        elif name in ("convex", "strongly_convex"):
            met = all(jump >= 0 for jump in jumps) and all(sign(c - constant) >= 0 for c in curvatures)
        elif name == "concave":
            met = all(bend <= 0 for bend in (*jumps, *curvatures))
        elif name in ("increasing", "decreasing"):
            met = all(_is_monotone(g, 1 if name == "increasing" else -1) for g in f.splines)
        else:
            met = name == "differentiable" and not any(jumps)
        if not met:
            return False
    return True
