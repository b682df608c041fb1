"""Finite sums with symbolic ends: their parts, and their closed forms."""

from __future__ import annotations

from itertools import combinations, islice, permutations

from proofkit.language.operators import range_of
from proofkit.language.tree import (
    INFINITY,
    Bind,
    Expr,
    Var,
    call,
    children,
    free_names,
    minus,
    op_of,
    opened,
    walk,
)
from proofkit.search.prove import shapes
from proofkit.search.prove.algebra import equations
from proofkit.search.prove.facts import forms
from proofkit.search.prove.script import Function, Script
from proofkit.search.prove.sums import antidifferences
from proofkit.trusted.algebra.polynomial import Poly
from proofkit.trusted.algebra.signs import NONNEGATIVE

_MAX_PAIRS = 6


def parts(script: Script, term: Bind) -> dict[str, Expr | Function]:
    k = script.fresh("k", term)
    return {"f": Function((k.name,), opened(term, k)), "a": term.args[0], "b": term.args[1]}


def occurring(*polys: Poly, ops: tuple[str, ...] = ("Sum",)) -> list[Bind]:
    return [
        term for term in shapes.binders_of((poly.expr for poly in polys), *ops) if term.args[1] != INFINITY
    ]


def at_hand(script: Script, *polys: Poly) -> list[Bind]:
    """Those of the goal and of these facts, and those that an equation has taken out."""
    taken = (term for term in shapes.binders_of(script.context.values, "Sum") if INFINITY not in term.args)
    return [*dict.fromkeys((*occurring(script.gap, *polys), *taken))]


def merged(poly: Poly, like: Bind, k: Var) -> tuple[Expr, Poly]:
    """The sums over one range as the term of a single sum, and what is left."""
    parts: list[Expr] = []
    for term in occurring(poly):
        line = shapes.linear_in(poly, term) if term.args == like.args else None
        if line and not occurring(line[0]):
            parts.append(call("mul", line[0].expr, opened(term, k)))
            poly = line[1]
    return forms.total(parts), poly


def rewrite(script: Script, term: Bind, theorem: str, **values: Expr | Function) -> None:
    """Replace a sum by what a theorem about it says."""
    script.theorem(theorem, **parts(script, term), **values)
    if term not in script.context.values:
        equations.solve_for(script, term)


def closed_form(script: Script) -> bool:
    """Replace one sum of powers and geometric terms by its value."""
    return "induction" not in script.tried and any(
        script.first_time(("closed form", term)) and script.attempt(_telescope, term, share=0.3, splits=True)
        for term in occurring(script.gap)
    )


def _telescope(script: Script, term: Bind) -> None:
    k = script.fresh("k", term)
    rewrite(
        script, term, "sum_telescopes", g=Function((k.name,), antidifferences.of_summand(script, term, k))
    )


def add_exceptions(script: Script) -> bool:
    """Two sums differ in one term, if a premise says that their families agree at every other index."""
    added, sums = False, occurring(script.gap, *script.related)
    for fact in script.context.facts if len(sums) > 1 else ():
        if isinstance(fact, Bind) and fact.op == "All" and op_of(fact.body) == "or":
            index = Var(fact.names[0])
            excepted = (children(part) for part in children(fact.body) if op_of(part) == "==")
            for point in (sides[sides[0] == index] for sides in excepted if index in sides):
                if script.comparison.op != "==" and script.first_time(("but one", point)):
                    added |= script.attempt(_above_one_term, sums[0], point, share=0.3)
                for one, other in islice(combinations(sums, 2), _MAX_PAIRS):
                    differing = free_names(one) ^ free_names(other)
                    if one.args == other.args and differing and differing <= free_names(fact):
                        added |= script.first_time(("exception", one, other)) and script.attempt(
                            _differing_at, one, other, point, share=0.5
                        )
    return added


def add_terms(script: Script) -> bool:
    """A sum of terms that are not negative is at least its term at each index that the goal reads."""
    added, members = False, shapes.terms_of(shapes.unknowns(script.gap), "index")
    for term in occurring(script.gap, *script.related)[:_MAX_PAIRS] if members else ():
        k = script.fresh("k", term)
        families = {children(node)[0] for node in walk(opened(term, k)) if op_of(node) == "index"}
        inner = script.context.declare(k.name, range_of(term))
        body = inner.scalar_if_defined(opened(term, k))
        if body is not None and inner.signs(body) <= NONNEGATIVE:
            for place in dict.fromkeys(one.args[-1] for one in members if one.args[0] in families):
                added |= script.offer("term_below_sum", **parts(script, term), i=place)
    return added


def add_parts(script: Script) -> bool:
    """Of two sums of one term that is not negative, the one over a part of the other's range is less."""
    added = False
    for part, whole in islice(permutations(occurring(script.gap), 2), _MAX_PAIRS):
        if part.body == whole.body and script.comparison.op != "==":
            k = script.fresh("k", whole)
            if script.context.declare(k.name, range_of(whole)).signs_of(opened(whole, k)) <= NONNEGATIVE:
                added |= script.offer("sum_over_less", **parts(script, whole), i=part.args[0], j=part.args[1])
    return added


def _above_one_term(script: Script, like: Bind, point: Expr) -> None:
    k = script.fresh("k", like)
    body = Function((k.name,), merged(script.gap, like, k)[0])
    script.theorem("sum_above_one_term", f=body, a=like.args[0], b=like.args[1], i=point)


def _differing_at(script: Script, one: Bind, other: Bind, point: Expr) -> None:
    k = script.fresh("k", one, other)
    difference = Function((k.name,), minus(opened(one, k), opened(other, k)))
    script.theorem("single_term", f=difference, a=one.args[0], b=one.args[1], i=point)
