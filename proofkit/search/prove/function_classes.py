"""The inequalities of a function's class, between all the points at which the function is mentioned."""

from __future__ import annotations

from itertools import permutations

from proofkit.language.tree import Call, Expr, Var, num
from proofkit.search.prove import shapes
from proofkit.search.prove.script import Script

MAX_POINTS = 5


def add_facts(script: Script) -> bool:
    context, found = script.context, False
    gap = script.gap
    terms = shapes.terms_of([gap.expr, *(fact.expr for fact in shapes.known(context))], "apply", "grad")
    terms += shapes.terms_of(context.values, "grad")
    for function in dict.fromkeys(term.args[0] for term in terms):
        if not isinstance(function, Var):
            continue
        argument, *listed = context.domains[function.name].args
        classes = {part.op: part.args for part in listed if isinstance(part, Call)}
        size = argument.args[0] if isinstance(argument, Call) and argument.op == "vector" else num(1)
        points = list(dict.fromkeys(term.args[1] for term in terms if term.args[0] == function))[:MAX_POINTS]
        for x, y in permutations(points, 2) if len(points) > 1 else [(points[0], points[0])]:
            for name, constants in _theorems(classes):
                found |= script.offer(name, d=size, f=function, x=x, y=y, **constants)
    return found


def _theorems(classes: dict[str, tuple[Expr, ...]]) -> list[tuple[str, dict[str, Expr]]]:
    constant = {"smooth": "L", "strongly_convex": "mu", "lipschitz": "G"}
    values = {op: {constant[op]: args[0]} if args else {} for op, args in classes.items()}
    chosen = [(op, values[op]) for op in ("convex", "strongly_convex", "lipschitz") if op in classes]
    if "smooth" in classes:
        chosen.append(("smooth_bounds", values["smooth"]))
        stronger = next((op for op in ("strongly_convex", "convex") if op in classes), None)
        chosen.append(
            (f"smooth_{stronger}", values[stronger] | values["smooth"])
            if stronger
            else ("smooth", values["smooth"])
        )
    return chosen
