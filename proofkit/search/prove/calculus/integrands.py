"""Comparing integrals by their integrands. The ends may be infinite, so no lemma can state these rules."""

from __future__ import annotations

from proofkit.language.domains import Interval
from proofkit.language.tree import INFINITE, ZERO, Bind, Expr, Var, call, children, minus, op_of, opened
from proofkit.search.prove import shapes
from proofkit.search.prove.facts import forms
from proofkit.search.prove.facts.forms import Forms
from proofkit.search.prove.facts.patterns import oriented
from proofkit.search.prove.facts.rules import MAGNITUDES
from proofkit.search.prove.magnitudes import Magnitudes
from proofkit.search.prove.script import Function, Script, Stuck, finishing, for_each

_KINDS = ("Lebesgue", "Integral")


def by_integrands(script: Script) -> None:
    """Compare an integral, or its size, with a multiple of another or with a constant, point by point.

    That also shows the first to be defined.
    """
    op, low, high = oriented(script.goal.relation)
    known, x = Forms(script.context), script.fresh("x")
    if op == "==":  # the one that is not known to be defined comes first
        low, high = sorted(
            (low, high), key=lambda side: (op_of(side) not in _KINDS, bool(known.normal(side)))
        )
    term = children(low)[0] if op_of(low) in MAGNITUDES and op == "<=" else low
    if not (isinstance(term, Bind) and term.op in _KINDS) or op not in ("<=", "=="):
        raise Stuck
    if term.op == "Integral" and (term is not low or not shapes.binders_of([high], "Integral")):
        raise Stuck  # a formula is better worked out
    less, more, (a, b) = opened(term, x), _integrand(high, term, x), term.args
    if not script.first_time(("integrands", script.goal.relation)):
        raise Stuck
    if term is not low:
        at = {"f": Function((x.name,), less), "g": Function((x.name,), more), "a": a, "b": b, "c": b}
        script.use("theorem", essential=True, name="lebesgue_dominated", at={**at})
    else:
        floor = more if op == "==" else ZERO if known.normal(low) is None else less
        script.use(
            "theorem", essential=True, name=f"{term.op.lower()}_between", at=_between(term, x, floor, more)
        )
    script.finish_lightly()


def _integrand(expr: Expr, like: Bind, x: Var) -> Expr:
    """One whose integral over the same range is this term."""
    if not shapes.binders_of([expr], *_KINDS):
        if not {*like.args}.isdisjoint(INFINITE):
            raise Stuck
        return call("div", expr, minus(*like.args[::-1]))
    if isinstance(expr, Bind) and (expr.op, expr.args) == (like.op, like.args):
        return opened(expr, x)
    if op_of(expr) == "add":
        return forms.total([_integrand(part, like, x) for part in children(expr)])
    factors = forms.factors(expr)
    integrals = [one for one in factors if shapes.binders_of([one], *_KINDS)]
    if len(integrals) != 1 or integrals[0] is expr:
        raise Stuck
    return forms.product([_integrand(one, like, x) if one in integrals else one for one in factors])


def _between(term: Bind, x: Var, below: Expr, above: Expr) -> dict[str, Expr | Function]:
    bodies = zip("gfh", (below, opened(term, x), above), strict=True)
    return {**{key: Function((x.name,), body) for key, body in bodies}, "a": term.args[0], "b": term.args[1]}


def define(script: Script, term: Bind) -> None:
    """Show that it is defined, by a bound on its integrand whose integral is."""
    x = script.fresh("x", term)
    sizes = Magnitudes(script, script.context.declare(x.name, Interval("()", term.args)), frozenset([x.name]))
    bound = sizes.of(opened(term, x))
    if not script.first_time(("bounded", term)):
        raise Stuck
    script.context.normal(Bind("Lebesgue", (x.name,), bound.value, term.args))
    at = _between(term, x, call("neg", bound.value), bound.value)
    script.use("theorem", for_each(x, finishing(bound.add)), name="lebesgue_between", at=at)
