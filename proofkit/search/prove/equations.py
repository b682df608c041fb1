"""Using equations: read one unknown as what an equation makes it."""

from __future__ import annotations

from proofkit.language.tree import Bind, Call, Expr, Var, free_names, walk
from proofkit.search.prove import shapes
from proofkit.search.prove.script import Script, Stuck
from proofkit.trusted.algebra.arrays import Array
from proofkit.trusted.algebra.polynomial import Poly
from proofkit.trusted.algebra.signs import NONZERO, NULL
from proofkit.trusted.algebra.terms import canonical
from proofkit.trusted.errors import Rejected


def _solution(script: Script, equation: Poly, unknown: Expr) -> Expr | None:
    line = shapes.linear_in(equation, unknown)
    if line is None or unknown in script.context.values or not script.context.signs(line[0]) <= NONZERO:
        return None
    value = shapes.root(*line)
    return None if unknown in walk(value) else value


def _equations(script: Script) -> list[Poly]:
    return [
        fact
        for fact in shapes.known(script.context)
        if script.context.signs(fact) == NULL and not fact.is_zero
    ]


def solve_for(script: Script, term: Expr) -> None:
    """Replace a term through the newest equation that gives it."""
    term = canonical(term)
    for equation in reversed(_equations(script)):
        if (value := _solution(script, equation, term)) is not None:
            script.replace(term, value)
            return
    raise Stuck


def _rank(script: Script, unknown: Expr) -> tuple[int, int]:
    """Integrals and the like go first, then variables, latest first, then other terms."""
    if isinstance(unknown, Var):
        return 1, list(script.context.domains).index(unknown.name)
    return (2 if isinstance(unknown, Bind) else 0), sum(1 for _ in walk(unknown))


def eliminate(script: Script) -> bool:
    """Use up one equation, if any gives an unknown outright."""
    if "equations" in script.tried:
        return False
    context = script.context
    for fact in context.facts:
        if isinstance(fact, Call) and fact.op == "==" and context.facts[fact] is None:
            for term, value in (fact.args, fact.args[::-1]):
                if _is_letter(script, term, value) and script.first_time(("equation", fact)):
                    return script.attempt(lambda s, t=term, v=value: s.replace(t, v))  # type: ignore[misc]
    for equation in _equations(script):
        for unknown in sorted(shapes.unknowns(equation), key=lambda u: _rank(script, u), reverse=True):
            value = _solution(script, equation, unknown)
            whole = isinstance(unknown, Var) and context.domains[unknown.name].op == "int"
            if value is None or (whole and not context.is_integer(script.scalar(value))):
                continue
            if isinstance(unknown, Var) and unknown.name in free_names(value):
                continue
            if script.first_time(("equation", equation)) and script.attempt(
                lambda s, u=unknown, v=value: s.replace(u, v)
            ):  # type: ignore[misc]
                return True
    return False


def _is_letter(script: Script, term: Expr, value: Expr) -> bool:
    """Whether `term` is a plain vector or matrix that `value` does not mention."""
    plain = isinstance(term, Var) or (isinstance(term, Call) and term.op in ("index", "grad", "Expect"))
    if not plain or term in script.context.values or term in walk(value):
        return False
    try:
        return isinstance(script.context.normal(term), Array) and script.context.normal(
            term
        ) != script.context.normal(value)
    except Rejected:
        return False
