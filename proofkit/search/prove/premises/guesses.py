"""Points at which a premise is likely to be sharp, where no term of the goal names them."""

from __future__ import annotations

from itertools import product

from proofkit.language import NoDerivative, derivative
from proofkit.language.domains import Interval, Numbers
from proofkit.language.operators import OPPOSITE
from proofkit.language.tree import Expr, Var, children, defined, free_names, minus, op_of, substitute
from proofkit.search.prove import shapes
from proofkit.search.prove.premises import function_classes
from proofkit.search.prove.premises.matching import Match, Premise
from proofkit.search.prove.script import Script
from proofkit.trusted.errors import Rejected

_MAX_VARIABLES = 4


def likely_points(script: Script, premise: Premise, present: list[Expr]) -> list[Match]:
    # A general fact has no special points, so only a premise about the claim's variables is guessed at.
    if not free_names(premise.body, *premise.domains.values()) - premise.domains.keys():
        return []
    variables = [node for node in present if isinstance(node, Var)][:_MAX_VARIABLES]
    if len(premise.domains) > 1:
        pairs = product(variables, repeat=2) if len(premise.domains) == 2 else ()
        return [dict(zip(premise.domains, pair, strict=True)) for pair in pairs]
    ((name, domain),) = premise.domains.items()
    points = _gradient_steps(script, present)
    if isinstance(domain, Numbers):
        interval = domain.span
        ends = [end for end, bracket in zip(interval.args, interval.op, strict=True) if bracket in "[]"]
        points = [*_stationary(script, name, interval, premise.body), *ends, *points]
        if not shapes.terms_of([premise.body], "index"):
            points += variables
    return [{name: point} for point in points]


def _stationary(script: Script, name: str, interval: Interval, body: Expr) -> list[Expr]:
    """The roots of the derivative of the premise's gap."""
    if op_of(body) not in OPPOSITE:
        return []
    u = script.fresh("u", body)
    try:
        slope = derivative(substitute(minus(*children(body)), {name: u}), u.name)
        poly = script.context.declare(u.name, interval).assume(defined(slope)).scalar(slope)
    except (NoDerivative, Rejected):
        return []
    zeros = [zero for factor, _ in poly.factors[1] for zero in shapes.zero_of(factor, u)]
    return [found.expr if (found := script.context.scalar_if_defined(zero)) else zero for zero in zeros]


def _gradient_steps(script: Script, present: list[Expr]) -> list[Expr]:
    steps = (
        function_classes.gradient_step(script.context, *term.args)
        for term in shapes.terms_of(present, "grad")
    )
    return [step for step in steps if step is not None]
