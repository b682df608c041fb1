"""The supremum of a linear function over a ball, also under a mean: `r` times the dual norm of its slope."""

from __future__ import annotations

from functools import partial
from typing import cast

from proofkit.language.domains import Subset
from proofkit.language.tree import ONE, Bind, Call, Expr, Var, call, children, free_names, num, op_of, opened
from proofkit.search.prove import shapes, simplifying
from proofkit.search.prove.facts import forms
from proofkit.search.prove.script import Function, Script, Stuck

# For the norm of the ball: the lemma, and the dual norm.
_DUALS = {
    "norm(u)": ("linear_over_ball", "norm(x)"),
    "norm(u, 1)": ("linear_over_cross", "norm(x, oo)"),
    "norm(u, oo)": ("linear_over_cube", "norm(x, 1)"),
}


def by_closed_forms(script: Script) -> None:
    relation, values = script.goal.relation, dict[Expr, Expr]()
    means = [mean for mean in shapes.terms_of([relation], "Expect") if op_of(mean.args[0]) == "Sup"]
    equations: list[tuple[Bind, str, Expr, bool]] = []
    for term in (*means, *shapes.binders_of([relation], "Sup")):
        extreme = term.args[0] if term in means else term
        if isinstance(extreme, Bind) and isinstance(extreme.args[0], Subset):
            lemma, _, value = _closed_form(script, extreme)
            values[term] = call("Expect", value) if term in means else value
            equations.append((extreme, lemma, value, term in means))
    if not values:
        raise Stuck
    # The equations come after it, or they might be used to put the suprema back.
    script.have(shapes.replaced(relation, values), essential=True)
    for extreme, lemma, value, averaged in equations:
        script.have(call("==", extreme, value), partial(_by_lemma, lemma=lemma))
        if averaged:
            script.normal(call("Expect", value))
            script.theorem("equal_integrable", U=value, V=extreme, m=ONE, n=ONE)
            script.theorem("expectation_congruent", U=extreme, V=value)
    simplifying.from_facts_alone(script)


def _by_lemma(script: Script, lemma: str) -> None:
    if op_of(script.goal.relation) == "surely":
        script.use("outcome")
    extreme = script.comparison.args[0]
    script.theorem(lemma, **_closed_form(script, cast(Bind, extreme))[1])
    script.close("evident")


def _closed_form(script: Script, term: Bind) -> tuple[str, dict[str, Expr | Function], Expr]:
    domain, u = term.args[0], script.fresh("u", term)
    if not (isinstance(domain, Subset) and domain.base.op == "vector"):
        raise Stuck
    if op_of(bound := domain.condition(u)) != "<=" or u.name in free_names(radius := children(bound)[1]):
        raise Stuck
    inner = script.context.declare(u.name, domain.base)
    known = forms.Forms(inner)
    for norm, (lemma, dual) in _DUALS.items():
        if known.same(children(bound)[0], inner.typed(shapes.formula(norm, u=u)).expr):
            slope = _slope(body := opened(term, u), u)
            at: dict[str, Expr | Function] = {"n": domain.base.args[0], "r": radius, "x": slope}
            value = call("mul", radius, shapes.formula(dual, x=slope))
            return lemma, at | {"f": Function((u.name,), body)}, value
    raise Stuck


def _slope(expr: Expr, u: Var) -> Expr:
    """The vector whose inner product with u this is."""
    moving = [k for k, part in enumerate(children(expr)) if u.name in free_names(part)]
    match expr:
        case Call("dot", sides) if len(moving) == 1 and u in sides:
            return sides[sides[0] == u]
        case Call("add" | "neg" as op, parts) if len(moving) == len(parts):
            return Call(op, tuple(_slope(part, u) for part in parts))
        case Call("mul", parts) if len(moving) == 1:
            others = [part for k, part in enumerate(parts) if k not in moving]
            return forms.product([*others, _slope(parts[moving[0]], u)])
        case Call("div", (above, below)) if moving == [0]:
            return call("mul", call("div", num(1), below), _slope(above, u))
        case Bind("Sum", names, body, ends) if moving == [0]:
            return Bind("Sum", names, _slope(body, u), ends)
    raise Stuck
