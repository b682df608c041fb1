"""Sums of differences, as they are written. The normal form would take them apart.

In `Sum(g[k] + a[k] - a[k + 1], (k, 0, n))`, each part that stands beside itself at another index cancels, and
`Sum(g[k], (k, 0, n)) + a[0] - a[n + 1]` is left.
"""

from __future__ import annotations

from proofkit.language.tree import (
    INFINITY,
    Bind,
    Call,
    Expr,
    Var,
    call,
    minus,
    op_of,
    opened,
    substitute,
    walk,
)
from proofkit.search.prove import shapes, simplifying
from proofkit.search.prove.facts import forms
from proofkit.search.prove.facts.forms import Forms
from proofkit.search.prove.script import Function, Script, Stuck
from proofkit.trusted.algebra.polynomial import Poly


def by_cancelling(script: Script) -> None:
    relation, values = script.goal.relation, dict[Expr, Expr]()
    for term in shapes.binders_of([relation], "Sum"):
        k = script.fresh("k", term)
        if INFINITY not in term.args and any(op_of(node) == "neg" for node in walk(term.body)):
            primitive, rest = _primitive(script, opened(term, k), k)
            if primitive and script.first_time(("cancelled", term)):
                values[term] = _add_value(script, term, k, forms.total(primitive), rest)
    if not values:
        raise Stuck
    if not script.attempt(simplifying.from_facts_alone, share=script.small_share):
        script.have(shapes.replaced(relation, values), essential=True)
        script.tried |= {"equations"}
        simplifying.from_facts_alone(script)


def _primitive(script: Script, body: Expr, k: Var) -> tuple[list[Expr], Poly]:
    """Terms whose steps from k to k + 1 add up to a part of the summand, and the rest of it."""
    known, parts = Forms(script.context), list[Expr]()
    poly = known.formal(_spread(body))
    for _ in range(len(poly.terms)):
        for monomial, weight in poly.terms.items():
            later = Poly({monomial: weight})
            earlier = substitute(later.expr, {k.name: shapes.plus(k, -1)})
            form = known.formal(earlier)
            if form != later and all(poly.terms.get(m, 0) * c < 0 for m, c in form.terms.items()):
                # The summand's own spelling of the earlier term is the plainer one.
                parts.append(Poly({m: form.terms[m] for m in poly.terms if m in form.terms}).expr)
                poly += form - later
                break
    return parts, poly


def _add_value(script: Script, term: Bind, k: Var, primitive: Expr, rest: Poly) -> Expr:
    first, last = term.args
    step = minus(opened(term, k), rest.expr) if rest.terms else opened(term, k)
    script.theorem(
        "sum_telescopes", f=Function((k.name,), step), g=Function((k.name,), primitive), a=first, b=last
    )
    after, before = (
        substitute(primitive, {k.name: script.scalar(end).expr}) for end in (shapes.plus(last, 1), first)
    )
    others: list[Expr] = [Bind("Sum", (k.name,), rest.expr, term.args)] if rest.terms else []
    return forms.total([*others, after, call("neg", before)])


def _spread(expr: Expr) -> Expr:
    """With the mean of a sum as a sum of means."""
    match expr:
        case Call("Expect", (Call("add" | "neg" as op, parts),)):
            return Call(op, tuple(_spread(call("Expect", part)) for part in parts))
        case Call("add" | "neg" | "mul" | "div" as op, parts):
            return Call(op, tuple(map(_spread, parts)))
    return expr
