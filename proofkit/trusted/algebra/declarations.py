"""The facts that come with the declaration of a variable."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, partial

from proofkit.language import parse
from proofkit.language.domains import (
    ConvexMembers,
    Copies,
    Domain,
    Functions,
    Indexed,
    Interval,
    Laws,
    Random,
)
from proofkit.language.tree import ONE, ZERO, Bind, Expr, Var, call, defined, num, op_of, substitute

_MIXTURE, _CHORD = "f(t*x + (1 - t)*y)", "t*f(x) + (1 - t)*f(y)"
_TANGENT = "f(x) + dot(grad(f, x), y - x)"
# What each class says of any two points. On a whole space, the axioms speak for those that have any.
_CLASSES = {
    "increasing": ("not x <= y or f(x) <= f(y)",),
    "decreasing": ("not x <= y or f(x) >= f(y)",),
    "concave": (f"{_MIXTURE} >= {_CHORD}", f"f(y) <= {_TANGENT}"),
}
_ON_A_PART = {
    "convex": (f"{_MIXTURE} <= {_CHORD}", f"f(y) >= {_TANGENT}"),
    "strongly_convex": (
        f"{_MIXTURE} <= {_CHORD} - c*t*(1 - t)*norm(y - x)**2/2",
        f"f(y) >= {_TANGENT} + c*norm(y - x)**2/2",
    ),
    "lipschitz": ("f(y) - f(x) <= c*norm(y - x)", "norm(grad(f, x)) <= c"),
}
_POINTS = {name: Var(f"{name}`") for name in "xyt"}  # which no text can hold


def declared_facts(domain: Domain, value: Expr) -> list[Expr]:
    """The bounds of a random variable arrive with its outcome, and its law through the axioms."""
    if isinstance(domain, Functions):
        return list(_of_classes(domain, value))
    if isinstance(domain, Indexed):
        return domain.each(value, partial(declared_facts, domain.values))
    if isinstance(domain, Random) and domain.law is not None and op_of(domain.law) == "Rademacher":
        return domain.outcomes.each(value, _is_sign) if isinstance(domain, Copies) else _is_sign(value)
    if domain.random or isinstance(domain, Laws | ConvexMembers):
        return []
    return domain.membership(value)


def _is_sign(value: Expr) -> list[Expr]:
    return [call("==", call("pow", value, num(2)), ONE), call("==", call("Expect", value), ZERO)]


def _of_classes(domain: Functions, function: Expr) -> Iterator[Expr]:
    ranges = {"x": domain.argument, "y": domain.argument, "t": Interval("[]", (ZERO, ONE))}
    for kind in domain.classes:
        for text in (_CLASSES if domain.everywhere else _CLASSES | _ON_A_PART).get(kind.op, ()):
            values = {**_POINTS, "f": function, "c": kind.args[0] if kind.args else ZERO}
            fact = substitute(_read(text), values)
            if "grad" in text and not domain.everywhere:
                fact = call("or", call("not", defined(call("grad", function, _POINTS["x"]))), fact)
            for name in "tyx"[("t*" not in text) + ("y" not in text) :]:
                fact = Bind("All", (_POINTS[name].name,), fact, (ranges[name],))
            yield fact


@cache
def _read(text: str) -> Expr:
    return parse(text, "fcxyt")
