"""The normal form of a derivative, at a point where everything in it is smooth."""

from __future__ import annotations

from proofkit.language.calculus import NoDerivative, carried_out
from proofkit.language.tree import ZERO, Bind, Call, Expr, call, defined, free_names
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.polynomial import Poly
from proofkit.trusted.errors import Rejected


def normal(context: Context, expr: Bind) -> Poly:
    def is_whole(exponent: Expr) -> bool:
        return free_names(exponent) <= context.domains.keys() and context.is_integer(context.scalar(exponent))

    context.scalar(expr.args[0])
    try:
        slope, bodies, kinks = carried_out(expr, is_whole)
    except NoDerivative as error:
        raise Rejected(str(error)) from None
    for body in bodies:
        context.need(defined(body))
    for kink in kinks:
        one_sided = isinstance(kink, Call) and kink.op == "relu"
        context.need(
            call(">", kink.args[0], ZERO) if isinstance(kink, Call) and one_sided else call("!=", kink, ZERO)
        )
    return context.scalar(slope)
