"""Completing the square, which is exact however badly the coefficients are scaled."""

from __future__ import annotations

from flint import fmpq

from proofkit.language.tree import num
from proofkit.search.prove import shapes
from proofkit.search.prove.script import Script, Stuck
from proofkit.trusted.algebra.polynomial import ZERO
from proofkit.trusted.algebra.signs import POSITIVE


def by_discriminant(script: Script) -> None:
    gap = script.gap
    for unknown in shapes.unknowns(gap):
        coefficients = shapes.by_degree(gap, unknown) or {}
        if max(coefficients, default=0) == 2 and script.context.signs(coefficients[2]) == POSITIVE:
            c, b, a = (coefficients.get(degree, ZERO) for degree in range(3))
            slack = (a * c).scaled(fmpq(4)) - b * b
            script.bound(slack, ">" if script.strict else ">=")
            square = shapes.formula("(2*a*x + b)**2", a=a.expr, b=b.expr, x=unknown)
            script.close("positive", terms=[[num(4), a, -gap], [square], [slack]])
            return
    raise Stuck
