"""The limit of a function of which premises give only a bound."""

from __future__ import annotations

from proofkit.language.domains import Interval
from proofkit.language.tree import INFINITY, MINUS_INFINITY, ZERO, Bind, call, op_of, opened, substitute
from proofkit.search.prove import shapes
from proofkit.search.prove.calculus import end_values
from proofkit.search.prove.estimates.estimator import Estimator
from proofkit.search.prove.estimates.steps import ABOVE
from proofkit.search.prove.estimates.wanted import Wanted
from proofkit.search.prove.script import Function, Script, Stuck, finishing, for_each


def by_estimate(script: Script, term: Bind) -> None:
    if term.args != (INFINITY,) or not any(map(op_of, shapes.written_unknowns(term.body))):
        raise Stuck
    x, far = script.fresh("x", term), end_values.FAR_OUT
    body, beyond = opened(term, x), Interval("()", (far, INFINITY))
    inner = script.context.declare(x.name, beyond)
    found = Estimator(script, inner, Wanted.of(script.context, ZERO)).of(call("Abs", body), ABOVE)
    if found is None or end_values.at_end(script, found.value, x.name, far, INFINITY, upper=True) != ZERO:
        raise Stuck
    script.have(Bind("All", (x.name,), found.relation, (beyond,)), for_each(x, finishing(found.add)))
    f, g = (Function((x.name,), substitute(one, {x.name: call("neg", x)})) for one in (body, found.value))
    script.theorem("squeeze", f=f, g=g, a=MINUS_INFINITY, b=call("neg", far))
    script.theorem("limit_at_infinity", f=Function((x.name,), body), a=far, L=ZERO)
    script.replace(term, ZERO)
