"""Using equations: read one unknown as what an equation makes it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from proofkit.language.tree import Bind, Call, Expr, Var, children, minus, num, op_of, walk
from proofkit.search.prove import shapes
from proofkit.search.prove.matrices import operands
from proofkit.search.prove.script import Script, Stuck
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.polynomial import Poly
from proofkit.trusted.algebra.signs import NONZERO, NULL
from proofkit.trusted.algebra.terms import canonical
from proofkit.trusted.algebra.words import Array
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


def between_arrays(context: Context) -> Iterator[Call]:
    """The equations between vectors or matrices that the normal form does not already obey."""
    for fact, poly in context.facts.items():
        if poly is None and isinstance(fact, Call) and fact.op == "==" and not shapes.only_defines(fact):
            try:
                difference = context.normal(minus(*fact.args))
            except Rejected:
                continue
            if isinstance(difference, Array) and not difference.is_zero:
                yield fact


def solve_for(script: Script, term: Expr) -> None:
    """Replace a term through the newest equation that gives it."""
    term = canonical(term)
    for equation in reversed(_equations(script)):
        if (value := _solution(script, equation, term)) is not None:
            script.replace(term, value)
            return
    raise Stuck


def eliminate(script: Script) -> bool:
    """Use up one equation, if any gives an unknown outright."""
    if "equations" in script.tried:
        return False
    for fact in between_arrays(script.context):
        for term, value in (fact.args, fact.args[::-1]):
            if value == num(0):
                if script.first_time(("equation", fact)) and script.attempt(_zero_vector, term):
                    return True
            elif _is_letter(script, term, value) and script.first_time(("equation", fact)):
                return script.attempt(Script.replace, term, value)
    return any(
        _vanishing_vector(script, equation) or _eliminate_number(script, equation)
        for equation in _equations(script)
    )


def _eliminate_number(script: Script, equation: Poly) -> bool:
    context = script.context
    for unknown in sorted(shapes.unknowns(equation), key=partial(_rank, context), reverse=True):
        if op_of(unknown) in _SIGNED and not shapes.terms_of([equation.expr], "Sum"):
            continue
        if (value := _solution(script, equation, unknown)) is None:
            continue
        whole = isinstance(unknown, Var) and context.domains[unknown.name].op == "int"
        if whole and not context.is_integer(script.scalar(value)):
            continue
        return script.first_time(("equation", equation)) and script.attempt(Script.replace, unknown, value)
    return False


def _rank(context: Context, unknown: Expr) -> tuple[int, int]:
    """Integrals and the like go first, then variables, latest first, then other terms, largest first."""
    if isinstance(unknown, Var):
        return 1, list(context.domains).index(unknown.name)
    size = shapes.size(unknown)
    if op_of(unknown) in _SIGNED:
        return 3, size
    return 2 if isinstance(unknown, Bind) else 0, size


def _vanishing_vector(script: Script, equation: Poly) -> bool:
    if not len(equation.terms) == len(equation.atoms) == 1:
        return False
    size = equation.atoms[0].expr
    if op_of(size) not in ("norm", "dot") or len(set(children(size))) > 1:
        return False
    return _read_as_zero(script, children(size)[0])


def _zero_vector(script: Script, vector: Expr) -> None:
    """The number 0 has no shape, so it cannot itself be put for a vector."""
    script.theorem("norm_of_zero", **operands.shape(script, vector), A=vector)
    _read_as_zero(script, vector)


def _read_as_zero(script: Script, vector: Expr) -> bool:
    """For a vector of norm zero: add that it is zero times some other vector."""
    for name, domain in script.context.domains.items():
        if domain.op == "vector" and _is_letter(script, vector, Var(name)):
            return script.offer("norm_zero", m=domain.args[0], n=num(1), A=vector, B=Var(name))
    return False


def _is_letter(script: Script, term: Expr, value: Expr) -> bool:
    """Whether `term` is a plain vector or matrix that `value` does not mention."""
    plain = isinstance(term, Var) or op_of(term) in ("index", "grad", "Expect")
    if not plain or term in script.context.values or term in walk(value):
        return False
    try:
        form = script.context.normal(term)
        return isinstance(form, Array) and form != script.context.normal(value)
    except Rejected:
        return False
