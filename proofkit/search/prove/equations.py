"""Using equations: read one unknown as what an equation makes it."""

from __future__ import annotations

from proofkit.language.tree import Bind, Call, Expr, Var, free_names, num, walk
from proofkit.search.prove import shapes
from proofkit.search.prove.script import Script, Stuck
from proofkit.trusted.algebra.arrays import Array
from proofkit.trusted.algebra.polynomial import Poly
from proofkit.trusted.algebra.signs import NONZERO, NULL
from proofkit.trusted.algebra.terms import canonical
from proofkit.trusted.errors import Rejected

# Replacing these would hide what is evident about them, such as the Gram matrix that they form.
_SIGNED = ("dot", "trace", "norm", "fronorm", "opnorm", "smin", "lmin", "lmax")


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
    return (2 if isinstance(unknown, Bind) else 3 * (getattr(unknown, "op", "") in _SIGNED)), sum(
        1 for _ in walk(unknown)
    )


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
        if len(equation.terms) == len(equation.atoms) == 1 and _vanishing_vector(
            script, equation.atoms[0].expr
        ):
            return True
        for unknown in sorted(shapes.unknowns(equation), key=lambda u: _rank(script, u), reverse=True):
            value = _solution(script, equation, unknown)
            whole = isinstance(unknown, Var) and context.domains[unknown.name].op == "int"
            if getattr(unknown, "op", "") in _SIGNED and not shapes.terms_of([equation.expr], "Sum"):
                continue
            if value is None or (whole and not context.is_integer(script.scalar(value))):
                continue
            if isinstance(unknown, Var) and unknown.name in free_names(value):
                continue
            if script.first_time(("equation", equation)) and script.attempt(
                lambda s, u=unknown, v=value: s.replace(u, v)
            ):  # type: ignore[misc]
                return True
    return False


def _vanishing_vector(script: Script, size: Expr) -> bool:
    """Read a vector of norm zero as zero times some other vector."""
    if not (isinstance(size, Call) and size.op in ("norm", "dot") and len(set(size.args)) == 1):
        return False
    vector, context = size.args[0], script.context
    others = [Var(name) for name, domain in context.domains.items() if domain.op == "vector"]
    other = next((other for other in others if _is_letter(script, vector, other)), None)
    if other is None:
        return False
    length = context.domains[other.name].args[0]
    return script.offer("norm_zero", m=length, n=num(1), A=vector, B=other)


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
