"""Finite sums with symbolic ends: their closed forms, and the standard facts about them."""

from __future__ import annotations

from dataclasses import replace
from itertools import combinations

from proofkit.language.tree import INFINITY, Bind, Expr, children, free_names, num, op_of, opened
from proofkit.search.prove import shapes
from proofkit.search.prove.algebra import equations
from proofkit.search.prove.script import Function, Script
from proofkit.search.prove.sums import antidifferences
from proofkit.trusted.algebra.polynomial import Poly


def parts(script: Script, term: Bind) -> dict[str, Expr | Function]:
    k = script.fresh("k", term)
    return {"f": Function((k.name,), opened(term, k)), "a": term.args[0], "b": term.args[1]}


def occurring(*polys: Poly, ops: tuple[str, ...] = ("Sum",)) -> list[Bind]:
    return [
        term for term in shapes.binders_of((poly.expr for poly in polys), *ops) if term.args[1] != INFINITY
    ]


def rewrite(script: Script, term: Bind, theorem: str, **values: Expr | Function) -> None:
    """Replace a sum by what a theorem about it says."""
    script.theorem(theorem, **parts(script, term), **values)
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


def add_binomial_theorem(script: Script) -> bool:
    found = False
    for term in shapes.binders_of([script.goal.relation], "Sum"):
        k = script.fresh("k", term)
        body = opened(term, k)
        if shapes.terms_of([body], "binomial"):
            powers = [
                power.args for power in shapes.terms_of([body], "pow") if k.name in free_names(power.args[1])
            ]
            u = next((base for base, exponent in powers if exponent == k), num(1))
            v = next((base for base, exponent in powers if exponent != k), num(1))
            found |= script.offer("binomial", u=u, v=v, n=term.args[1])
    return found


def add_logarithms_of_products(script: Script) -> bool:
    found = False
    for term in shapes.binders_of(script.terms("log"), "Product"):
        found |= script.offer("product_positive", **parts(script, term))
    return found


def add_inequalities(script: Script) -> bool:
    """Cauchy-Schwarz between sums of squares, and the signs of the sums."""
    every = occurring(script.gap)
    terms = [term for term in every if term.args == every[0].args]
    k, found = script.fresh("k", script.gap.expr), False
    bodies = [opened(term, k) for term in terms]
    squared = [children(body)[0] for body in bodies if op_of(body) == "pow" and children(body)[1] == num(2)]
    for left, right in combinations(squared, 2):
        f, g = Function((k.name,), left), Function((k.name,), right)
        found |= script.offer("sum_of_products", f=f, g=g, a=terms[0].args[0], b=terms[0].args[1])
    for term in every:
        found |= script.offer("sum_nonnegative", **parts(script, term))
        if script.comparison.op in ("<", ">", "!=") and len(every) == 1:
            # A strict bound needs one term that is surely there.
            script.offer("sum_last", **parts(script, term))
            shorter = replace(term, args=(term.args[0], shapes.plus(term.args[1], -1)))
            found |= script.offer("sum_nonnegative", **parts(script, shorter))
    return found
