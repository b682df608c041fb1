"""The inequalities of a function's class, between all the points at which the function is mentioned."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations

from proofkit.language.domains import REAL
from proofkit.language.tree import Bind, Call, Expr, Var, call, children, minus, num, op_of
from proofkit.search.prove import shapes
from proofkit.search.prove.algebra import combination
from proofkit.search.prove.script import Script, Stuck
from proofkit.trusted.algebra.context import Context

MAX_POINTS = 5
_CONSTANTS = {"smooth": "L", "strongly_convex": "mu", "lipschitz": "G"}


def classes_of(context: Context, function: Expr) -> dict[str, tuple[Expr, ...]]:
    listed = context.domains[function.name].args[1:] if isinstance(function, Var) else ()
    return {op_of(part): children(part) for part in listed}


def add_stationary_points(script: Script) -> bool:
    """Where a premise says that a smooth function is least, its gradient vanishes."""
    found = False
    for fact in script.context.facts:
        match fact:
            case Bind(
                "All",
                (name,),
                Call("<=" | ">=" as op, (Call("apply") as low, Call("apply") as high)),
                (domain,),
            ):
                if op == ">=":
                    low, high = high, low
                everywhere = domain == REAL or op_of(domain) == "vector"
                if (
                    everywhere
                    and high.args == (low.args[0], Var(name))
                    and script.first_time(("least", fact))
                ):
                    found |= script.attempt(_stationary, fact, low, share=0.2, thorough=False)
    return found


def _stationary(script: Script, premise: Expr, least: Call) -> None:
    function, point = least.args
    gradient, step = call("grad", function, point), gradient_step(script.context, function, point)
    if step is None:
        raise Stuck

    def by_descent(trial: Script) -> None:
        trial.instance(premise, step)
        (constant,) = classes_of(trial.context, function)["smooth"]
        trial.have(call(">", constant, num(0)))
        trial.theorem(
            "smooth_bounds", d=_size(trial.context, function), f=function, x=point, y=step, L=constant
        )
        combination.nonlinear(trial)

    script.have(call("<=", call("dot", gradient, gradient), num(0)), by_descent)


def gradient_step(context: Context, function: Expr, point: Expr) -> Expr | None:
    """For a smooth function, the step that is sure to descend."""
    if (constants := classes_of(context, function).get("smooth")) is None:
        return None
    return minus(point, call("div", call("grad", function, point), *constants))


def _size(context: Context, function: Expr) -> Expr:
    match function:
        case Var(name) if op_of(argument := context.domains[name].args[0]) == "vector":
            return children(argument)[0]
    return num(1)


def add_facts(script: Script) -> bool:
    context, found = script.context, False
    terms = shapes.terms_of((poly.expr for poly in (script.gap, *shapes.known(context))), "apply", "grad")
    terms += shapes.terms_of(context.values, "grad")
    for function in dict.fromkeys(term.args[0] for term in terms):
        size = _size(context, function)
        points = list(dict.fromkeys(term.args[1] for term in terms if term.args[0] == function))[:MAX_POINTS]
        for x, y in list(permutations(points, 2)) or [(points[0], points[0])]:
            for name, constants in _theorems(classes_of(context, function)):
                found |= script.offer(name, d=size, f=function, x=x, y=y, **constants)
    return found


def _theorems(classes: dict[str, tuple[Expr, ...]]) -> Iterator[tuple[str, dict[str, Expr]]]:
    values = {op: {_CONSTANTS[op]: args[0]} if args else {} for op, args in classes.items()}
    yield from ((op, values[op]) for op in ("convex", "strongly_convex", "lipschitz") if op in classes)
    if "smooth" in classes:
        yield "smooth_bounds", values["smooth"]
        if stronger := next((op for op in ("strongly_convex", "convex") if op in classes), None):
            yield f"smooth_{stronger}", values[stronger] | values["smooth"]
        else:
            yield "smooth", values["smooth"]
