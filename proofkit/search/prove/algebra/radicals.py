"""Replacing roots by rational functions that touch them where all variables are equal.

For `a/sqrt(a**2 + 8*b*c) + ... >= 1`, each root r is compared with a linear form w through (r - w)**2 >= 0.
What is left has no roots, and is still symmetric.
"""

from __future__ import annotations

import math
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from flint import arb, fmpq

from proofkit.language.tree import Expr, Num, call, joined, minus, num
from proofkit.search.prove import sampling, shapes
from proofkit.search.prove.algebra import lemmas, roots, systems
from proofkit.search.prove.script import Script, Stuck, Tactic
from proofkit.trusted.algebra.polynomial import ONE, ZERO, Monomial, Poly, fraction, tidy
from proofkit.trusted.algebra.signs import NONNEGATIVE, NONPOSITIVE

_MAX_ROOTS = 5
_MAX_DEGREE = 3
# How far w leans from the mean of the variables towards the tangent of the root. The mean is simplest.
_LEANINGS = tuple(map(Fraction, ("0", "1", "1/2", "3/2", "-1/2")))
_SAMPLES = 40


class WeightedRoot(NamedTuple):
    """`weight * root`, where the root to the power `degree` is rational."""

    weight: Poly
    root: Poly
    degree: int


class RationalBound(NamedTuple):
    """A rational function, and factors whose product is what a term exceeds it by."""

    value: Expr
    excess: list[Expr]


def by_rational_bounds(script: Script, tactic: Tactic) -> None:
    """The tactic shows the inequality that is left."""
    gap, unknowns = script.gap, shapes.unknowns(script.gap)
    parts = _by_root(gap)
    if not any(atom.reduces and not shapes.is_constant(atom) for part in parts for atom, _ in part):
        raise Stuck
    # Dividing by a constant root may leave the others rational where the sides touch.
    scale = next((shapes.unit(p) for p in parts if p and all(shapes.is_constant(a) for a, _ in p)), ONE)
    parts = _by_root(script.scalar(call("div", gap.expr, scale.expr)))
    rest = parts.pop((), ZERO)
    terms = [
        WeightedRoot(w, shapes.unit(p), math.lcm(*(k.denominator for _, k in p))) for p, w in parts.items()
    ]
    if not 1 < len(terms) <= _MAX_ROOTS or max(term.degree for term in terms) > _MAX_DEGREE:
        raise Stuck
    centre, points = systems.centre(script), sampling.samples(script, gap, count=_SAMPLES)
    points.append(dict.fromkeys(unknowns, arb(centre)))
    for leaning in _LEANINGS:
        bounds = [_bound(script, term, _touching(script, term, unknowns, centre, leaning)) for term in terms]
        relaxed = joined("add", [rest.expr, *(bound.value for bound in bounds)])
        script.spend(2 * len(points) * len(set(shapes.outside_binders(relaxed))))
        if not any(sampling.value(relaxed, point) < 0 for point in points):
            break
    else:
        raise Stuck
    values = [tidy(script.scalar(bound.value)).expr for bound in bounds]
    relaxed = joined("add", [rest.expr, *values])
    script.have(call(">" if script.strict else ">=", relaxed, num(0)), tactic)
    gains = [minus((term.weight * term.root).expr, value) for term, value in zip(terms, values, strict=True)]
    for gain, bound in zip(gains, bounds, strict=True):
        script.have(call(">=", gain, num(0)), partial(lemmas.by_product, factors=bound.excess))
    script.close("positive", terms=[[-gap], *([scale, part] for part in (relaxed, *gains))])


def _by_root(poly: Poly) -> dict[Monomial, Poly]:
    """The rational coefficient of each product of roots."""
    parts: dict[Monomial, Poly] = {}
    for monomial, weight in poly.terms.items():
        root = roots.root_part(monomial)
        whole = Poly.product((atom, math.floor(k)) for atom, k in monomial)
        parts[root] = parts.get(root, ZERO) + whole.scaled(weight)
    return parts


def _touching(
    script: Script, term: WeightedRoot, unknowns: list[Expr], centre: fmpq, leaning: Fraction
) -> Expr:
    """A power of an affine form that agrees with the root at the centre, and has its degree if it can."""
    point: sampling.Point = dict.fromkeys(unknowns, arb(centre))
    script.spend(40 * len(unknowns) * shapes.size(term.root.expr))
    height = sampling.at(term.root, point)
    slopes = (sampling.value(shapes.slope(term.root.expr, x, unknowns), point) for x in unknowns)
    shares = [_rational(slope * centre / height) for slope in slopes]
    power, mean = max(1, math.ceil(sum(shares))), Fraction(sum(shares), len(shares))
    weights = [max(mean + leaning * (share - mean), Fraction(0)) / power for share in shares]
    form = [call("mul", num(w / fraction(centre)), x) for w, x in zip(weights, unknowns, strict=True)]
    affine = call("add", num(max(1 - sum(weights), Fraction(0))), *form)
    return call("mul", Num(_rational(height)), call("pow", affine, num(power)))


def _rational(ball: arb) -> Fraction:
    return Fraction(float(ball)).limit_denominator(1000)


def _bound(script: Script, term: WeightedRoot, w: Expr) -> RationalBound:
    """By the inequality of the means between one of r and w, and n - 1 copies of the other."""
    found, r, n = script.context.signs(term.weight), term.root.expr, term.degree
    values = {"c": term.weight.expr, "r": r, "f": (term.root**n).expr, "w": w, "n": num(n)}
    if found <= NONNEGATIVE:
        texts = ["c*n*f*w/((n - 1)*f + w**n)", "c", "r", "1/((n - 1)*f + w**n)", "w + 2*r" if n == 3 else "1"]
    elif found <= NONPOSITIVE:
        texts = [
            "c*(f + (n - 1)*w**n)/(n*w**(n - 1))",
            "-c",
            "1/(n*w**(n - 1))",
            "r + 2*w" if n == 3 else "1",
        ]
    else:
        raise Stuck
    value, *excess = (shapes.formula(text, **values) for text in (*texts, "(r - w)**2"))
    return RationalBound(value, excess)
