"""Whether a function that is given by splines lies in its classes."""

from __future__ import annotations

from flint import fmpq

from proofkit.trusted.interpretation.values import Member, Spline
from proofkit.trusted.numbers import ZERO, Number, sign


def _curvatures(g: Spline) -> list[fmpq]:
    return [g.curvature + sum(k[2] for k in g.knots[:count]) for count in range(len(g.knots) + 1)]


def _steepest(g: Spline) -> fmpq:
    """The largest |derivative| on either side of a knot: the largest of all, if the ends are straight."""
    slopes = [g.slope]
    for count, (x, jump, _) in enumerate(g.knots):
        before = g.slope + sum((j + b * (x - knot) for knot, j, b in g.knots[:count]), ZERO)
        slopes += [before, before + jump]
    return max(map(abs, slopes))


def belongs(f: Member, classes: list[tuple[str, Number]]) -> bool:
    jumps = [jump for spline in f.splines for _, jump, _ in spline.knots]
    curvatures = [curvature for spline in f.splines for curvature in _curvatures(spline)]
    kinks_allowed = False
    for name, constant in classes:
        if name == "smooth":
            met = not any(jumps) and all(sign(constant - abs(c)) >= 0 for c in curvatures)
        elif name == "lipschitz":
            straight = not any(_curvatures(g)[end] for g in f.splines for end in (0, -1))
            steepest = sum(_steepest(g) ** 2 for g in f.splines)
            met = straight and sign(constant) >= 0 and sign(constant**2 - steepest) >= 0
        elif name in ("convex", "strongly_convex"):
            kinks_allowed = True
            met = all(jump >= 0 for jump in jumps) and all(sign(c - constant) >= 0 for c in curvatures)
        else:
            met = False
        if not met:
            return False
    return kinks_allowed or not any(jumps)
