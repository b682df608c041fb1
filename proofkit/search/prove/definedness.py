"""Showing what an expression needs in order to have a normal form."""

from __future__ import annotations

from proofkit.language.tree import INFINITY, Bind, Call, call, free_names, num
from proofkit.search.prove import gaussians, integrals, laws, limits, sums
from proofkit.search.prove.script import Script, Split, Stuck
from proofkit.trusted.algebra.context import Needs
from proofkit.trusted.algebra.terms import defined


def provide(script: Script, need: Needs) -> None:
    condition = need.condition
    if not (isinstance(condition, Call) and condition == defined(condition.args[0])):
        script.have(condition)
        return
    term, cause = condition.args[0], need.cause
    in_scope = cause is not None and free_names(cause.condition) <= script.context.domains.keys()
    match term:
        case Bind("Sum" | "Product" as op, _, _, (_, high)) if high != INFINITY:
            script.theorem("sum_defined" if op == "Sum" else "product_defined", **sums.parts(script, term))
        case Call("pow" | "binomial", (base, exponent)) if cause is not None:
            if not script.attempt(lambda s: provide(s, cause), 0.3):
                script.decide(call(">", base, num(0)))
                raise Split(call(">=", exponent, num(0)))
        case _ if cause is not None and in_scope:
            provide(script, cause)
        case Bind("Sum"):
            if not script.attempt(lambda s: sums.series(s, term), 0.8, splits=True):
                sums.enclose(script, term)
        case Bind("Integral"):
            if not script.attempt(lambda s: integrals.evaluate(s, term), 0.8, splits=True):
                integrals.enclose(script, term)
        case Bind("Limit"):
            limits.evaluate(script, term)
        case Bind("Normal"):
            gaussians.evaluate(script, term)
        case Call("Expect", (body,)):
            laws.dominate(script, body)
        case _:
            raise Stuck
