"""Splits the body of a Gaussian expectation into terms that the quadratures can take."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product

from proofkit.language.tree import Call, Expr, Num, Var, call, free_names, num, substitute
from proofkit.numerics.measured.arithmetics import NoValue

_HIGHEST_POWER = 6


def terms(body: Expr, names: Sequence[str]) -> Iterator[tuple[Expr, list[Expr]]]:
    """The body as a sum of c · f(first name) · g(second name): each c, with its functions written in `x`."""
    for factors in _expanded(body, set(names)):
        functions = [_product([f for f in factors if name in free_names(f)]) for name in names]
        if not all(free_names(function) <= {name} for function, name in zip(functions, names, strict=True)):
            raise NoValue("inside Expect, a parameter must be a factor, or be given as an exact number")
        constant = _product([factor for factor in factors if not free_names(factor) & set(names)])
        yield constant, [substitute(function, dict.fromkeys(names, Var("x"))) for function in functions]


def _product(factors: list[Expr]) -> Expr:
    return call("mul", *factors) if len(factors) > 1 else factors[0] if factors else num(1)


def _expanded(expr: Expr, bound: set[str]) -> list[list[Expr]]:
    """A sum of products, in which no factor holds two of the bound names."""
    names = free_names(expr)
    if len(names) <= 1 or not names & bound:
        return [[expr]]
    match expr:
        case Call("add", parts):
            return [term for part in parts for term in _expanded(part, bound)]
        case Call("neg", (part,)):
            return _expanded(call("mul", num(-1), part), bound)
        case Call("mul", parts):
            choices = product(*(_expanded(part, bound) for part in parts))
            return [[factor for term in choice for factor in term] for choice in choices]
        case Call("div", (top, bottom)) if len(free_names(bottom) & bound) <= 1:
            return [[*term, call("div", num(1), bottom)] for term in _expanded(top, bound)]
        case Call("pow", (base, Num(power))) if power in range(_HIGHEST_POWER + 1):
            return _expanded(call("mul", num(1), *[base] * int(power)), bound)
    if len(names & bound) > 1:
        raise NoValue("Expect needs a sum of products of functions of one variable")
    return [[expr]]
