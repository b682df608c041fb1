"""A bound on |f(u) - f(v)| by a multiple of |u - v|, from a bound on the slope of f."""

from __future__ import annotations

from itertools import combinations

from proofkit.language.tree import Var, call, children, free_names, minus, num, op_of, substitute
from proofkit.search.prove import shapes
from proofkit.search.prove.algebra import lemmas
from proofkit.search.prove.script import Function, Script, Stuck


def by_slope(script: Script) -> None:
    smaller, larger = script.comparison.args[:: 1 if script.comparison.op == "<=" else -1]
    if script.comparison.op not in ("<=", ">=") or op_of(smaller) != "Abs":
        raise Stuck
    change = script.scalar(children(smaller)[0])
    if not any(map(shapes.is_transcendental, change.atoms)):
        raise Stuck
    for u, v in combinations([x for x in shapes.unknowns(change) if isinstance(x, Var)], 2):
        distance = script.scalar(call("Abs", minus(u, v)))
        line = (
            shapes.linear_in_term(script.scalar(larger), distance.atoms[0].expr) if distance.atoms else None
        )
        if line is None or line[1].terms or {u.name, v.name} & free_names(line[0].expr):
            continue
        x = script.fresh("x")
        f = script.scalar(substitute(change.expr, {v.name: num(0)})).expr
        if script.scalar(minus(f, substitute(f, {u.name: v}))) == change:
            function = Function((x.name,), substitute(f, {u.name: x}))
            script.theorem("lipschitz_by_slope", f=function, c=line[0], u=u, v=v)
            lemmas.at_once(script)
            return
    raise Stuck
