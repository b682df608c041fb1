"""Candidates for telescoping a sum: some g for which g(k + 1) - g(k) is the summand."""

from __future__ import annotations

from proofkit.language.domains import Integers
from proofkit.language.tree import (
    INFINITY,
    Bind,
    Expr,
    Var,
    call,
    defined,
    free_names,
    joined,
    minus,
    num,
    opened,
    substitute,
)
from proofkit.search.prove import shapes
from proofkit.search.prove.calculus import antiderivatives, computer_algebra
from proofkit.search.prove.script import Script, Stuck
from proofkit.trusted.algebra.polynomial import ONE, ZERO, Poly
from proofkit.trusted.algebra.signs import NONZERO

_MAX_CANCELLATIONS = 60


def of_summand(script: Script, term: Bind, k: Var) -> Expr:
    body, indices = opened(term, k), Integers.between(*term.args)
    if shapes.terms_of([body], "index", "binomial", "factorial", "gamma", "Sum", "apply"):
        raise Stuck
    inside = script.sketch(k.name, indices, defined(body))
    inside.scalar(body)
    for question in inside.context.questions(body):
        if k.name not in free_names(question):
            script.decide(question)
    inside = script.sketch(k.name, indices, defined(body))
    inside.thorough &= term.args[1] == INFINITY  # induction serves a finite sum more cheaply than SymPy
    return inside.scalar(_antidifference(inside, inside.scalar(body), k)).expr


def _antidifference(script: Script, poly: Poly, k: Var) -> Expr:
    """Powers times geometric terms are cancelled from the top."""
    parts: list[Expr] = [num(0)]
    for _ in range(_MAX_CANCELLATIONS):
        if not poly.terms:
            return joined("add", parts)
        kinds: dict[tuple[int, Poly], Poly] = {}
        for monomial, weight in poly.terms.items():
            term = antiderivatives.growth(script, monomial, k)
            if term is None or term.degree is None:
                return call("add", *parts, computer_algebra.candidate(script, poly.expr, k, summing=True))
            kind = (term.degree, term.exponent)
            kinds[kind] = kinds.get(kind, ZERO) + Poly({monomial: weight})
        degree, exponent = max(kinds, key=lambda kind: kind[0])
        part = _leading_part(script, kinds[degree, exponent], degree, exponent, k)
        parts.append(part)
        poly -= script.scalar(minus(substitute(part, {k.name: shapes.plus(k, 1)}), part))
        # A coefficient may be zero only once it is put over one denominator.
        groups = shapes.grouped(poly, shapes.moving_with(k.name))
        poly = Poly.sum(shapes.unit(moving) * fixed for moving, fixed in groups.items() if not fixed.is_zero)
    raise Stuck


def _leading_part(script: Script, top: Poly, degree: int, exponent: Poly, k: Var) -> Expr:
    if not exponent.terms:
        return call("div", call("mul", top.expr, k), num(degree + 1))
    if (line := shapes.linear_in(exponent, k)) is None:
        raise Stuck
    ratio = script.scalar(call("exp", line[0].expr))
    if not (script.context.signs(line[0]) <= NONZERO or script.decide(call("!=", ratio.expr, num(1)))):
        raise Stuck
    return call("div", top.expr, (ratio - ONE).expr)
