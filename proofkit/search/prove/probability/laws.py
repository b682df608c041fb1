"""Theorems about particular random variables: vectors, independent copies, Gaussians, integrability."""

from __future__ import annotations

from collections.abc import Iterator

from proofkit.language.operators import OPPOSITE
from proofkit.language.outcomes import at_outcome
from proofkit.language.tree import Bind, Call, Expr, Var, call, children, free_names, num, op_of, opened, walk
from proofkit.search.prove import shapes
from proofkit.search.prove.script import Function, Script, Stuck
from proofkit.trusted.algebra.arrays import as_array
from proofkit.trusted.algebra.context import Context


def dominate(script: Script, body: Expr) -> None:
    """Show that an expectation is defined, from one that is known to be or from a constant bound."""
    if _take_out_vector(script, body):
        return
    if not script.first_time(("dominate", body)):
        raise Stuck
    if not any(
        script.attempt(_dominated, body, bound, share=0.3) for bound in _envelopes(script.context, body)
    ):
        raise Stuck


def _dominated(script: Script, body: Expr, bound: Expr) -> None:
    script.theorem("dominated", U=body, V=bound)


def _envelopes(context: Context, body: Expr) -> Iterator[Expr]:
    terms = (children(fact)[0] for fact in context.facts if shapes.only_defines(fact))
    integrable = [
        children(term)[0] for term in terms if op_of(term) == "Expect" and children(term)[0] != body
    ]
    integrable = [other for other in integrable if context.scalar_if_defined(call("Expect", other))]
    # A bare variable is seldom an envelope, since it may be negative.
    for other in sorted(integrable, key=lambda other: isinstance(other, Var)):
        yield from (other, shapes.plus(other, 1))
    for event in (children(fact)[0] for fact in context.facts if op_of(fact) == "surely"):
        for side in children(event) if op_of(event) in OPPOSITE else ():
            if not context.is_random(side):
                yield shapes.formula("1 + s**2", s=side)
    yield num(100)
    if len(integrable) > 1:
        yield call("add", num(1), *integrable)


def add_facts(script: Script) -> bool:
    context, found = script.context, False
    if not context.random:
        return False
    exprs = [script.gap.expr, *(fact.expr for fact in shapes.known(context))]
    for term in shapes.terms_of(exprs, "Expect"):
        body = term.args[0]
        for name in script.random_in(body):
            domain, variable = context.domains[name], Var(name)
            if domain.op == "iid":
                found |= _copies(script, body, variable, domain.args[0])
            elif domain.op == "gaussian":
                found |= _gaussian(script, body, variable, domain.args[0])
        found |= _take_out_vector(script, body)
    return found


def _copies(script: Script, body: Expr, copies: Var, count: Expr) -> bool:
    x, k, found = script.fresh("x", body), script.fresh("k", body), False
    for node in dict.fromkeys(walk(body)):
        if isinstance(node, Bind) and node.op in ("Sum", "Product"):
            function = Function((x.name,), shapes.replaced(opened(node, k), {call("index", copies, k): x}))
            names = ["product_of_copies"] if node.op == "Product" else ["sum_of_copies", "variance_of_copies"]
            for name in names if k.name not in free_names(function.body) else ():
                found |= script.offer(name, f=function, n=count, X=copies)
            if isinstance(body, Call) and body.op == "exp":
                scaled = Function((x.name,), shapes.replaced(body.args[0], {node: function.body}))
                found |= script.offer("exponential_of_copies", f=scaled, n=count, X=copies)
    entries = shapes.terms_of([body], "index")
    if len(entries) == 1 and entries[0].args[1] != num(1):
        function = Function((x.name,), shapes.replaced(body, {entries[0]: x}))
        found |= script.offer("same_law", f=function, n=count, X=copies, i=entries[0].args[1])
    return found


def _gaussian(script: Script, body: Expr, g: Var, size: Expr) -> bool:
    x, found = script.fresh("x", body), False
    dots = [dot for dot in shapes.terms_of([body], "dot") if g.name in free_names(dot)]
    linear = [
        (dot, other)
        for dot in dots
        for own, other in (dot.args, dot.args[::-1])
        if own == g and g.name not in free_names(other)
    ]
    if len(dots) == len(linear) == 1:
        function = Function((x.name,), shapes.replaced(body, {dots[0]: x}))
        found |= script.offer("gaussian_projection", f=function, d=size, g=g, w=linear[0][1])
    elif len(linear) == 2:
        found |= script.offer("gaussian_covariance", d=size, g=g, v=linear[0][1], w=linear[1][1])
    for dot in dots:
        if all(g.name in free_names(side) for side in dot.args):
            left, right = (shapes.replaced(side, {g: call("eye", size)}) for side in dot.args)
            found |= script.offer(
                "gaussian_quadratic", d=size, g=g, A=call("matmul", call("transpose", left), right)
            )
    return found


def _take_out_vector(script: Script, body: Expr) -> bool:
    context = script.context
    if not (isinstance(body, Call) and body.op == "dot") or body.args[0] == body.args[1]:
        return False
    random = [context.is_random(side) for side in body.args]
    u, w = body.args if random[0] else body.args[::-1]
    inner, outcomes = context.outcome()
    size = as_array(inner, inner.normal(at_outcome(u, outcomes))).rows
    name, other = ("independent_dot", {"V": w}) if all(random) else ("expectation_of_dot", {"w": w})
    return script.first_time((name, body)) and script.attempt(
        lambda s: s.theorem(name, d=size, U=u, **other), share=0.4
    )
