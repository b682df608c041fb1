"""Formal derivatives. They are the true ones wherever every part of the expression is smooth."""

from __future__ import annotations

from functools import cache

from proofkit.language.errors import InputError
from proofkit.language.parser import parse
from proofkit.language.tree import Bind, Call, Expr, Num, Var, call, free_names, num, substitute

ZERO, ONE = num(0), num(1)
_SLOPES = {
    "neg": "-1",
    "exp": "exp(u)",
    "log": "1/u",
    "sqrt": "1/(2*sqrt(u))",
    "sin": "cos(u)",
    "cos": "-sin(u)",
    "tan": "1 + tan(u)**2",
    "asin": "1/sqrt(1 - u**2)",
    "acos": "-1/sqrt(1 - u**2)",
    "atan": "1/(1 + u**2)",
    "sinh": "cosh(u)",
    "cosh": "sinh(u)",
    "tanh": "1 - tanh(u)**2",
    "erf": "2*exp(-u**2)/sqrt(pi)",
    "erfc": "-2*exp(-u**2)/sqrt(pi)",
    "Phi": "phi(u)",
    "phi": "-u*phi(u)",
    "Abs": "sign(u)",
    "relu": "step(u)",
    **dict.fromkeys(("step", "sign", "floor"), "0"),
}


class NoDerivative(InputError):
    """The language cannot write this derivative."""


def derivative(expr: Expr, name: str) -> Expr:
    """The derivative of a scalar expression, off its kinks and jumps."""
    if isinstance(expr, Num | Var):
        return ONE if expr == Var(name) else ZERO
    if name not in free_names(expr):
        return ZERO
    if isinstance(expr, Bind):
        if expr.op != "Diff":
            raise NoDerivative(f"cannot differentiate `{expr.op}`")
        slope = derivative(expr.body, expr.names[0])
        return derivative(substitute(slope, {expr.names[0]: expr.args[0]}), name)
    args, slopes = expr.args, [derivative(arg, name) for arg in expr.args]
    if expr.op in _SLOPES:
        return _times(substitute(_slope(expr.op), {"u": args[0]}), slopes[0])
    match expr.op:
        case "add":
            return _plus(*slopes)
        case "mul":
            return _plus(*(_times(*args[:k], slope, *args[k + 1 :]) for k, slope in enumerate(slopes)))
        case "div":
            falling = call("neg", call("div", _times(args[0], slopes[1]), call("pow", args[1], num(2))))
            return _plus(
                ZERO if slopes[0] == ZERO else call("div", slopes[0], args[1]),
                ZERO if slopes[1] == ZERO else falling,
            )
        case "pow":
            return _power(expr, *slopes)
        case "Max" | "Min":
            rest = args[1] if len(args) == 2 else Call(expr.op, args[1:])
            larger, smaller = (args[0], rest) if expr.op == "Max" else (rest, args[0])
            first_wins = call("step", call("add", larger, call("neg", smaller)))
            rest_wins = call("add", ONE, call("neg", first_wins))
            return _plus(_times(first_wins, slopes[0]), _times(rest_wins, derivative(rest, name)))
    raise NoDerivative(f"cannot differentiate `{expr.op}`")


@cache
def _slope(op: str) -> Expr:
    return parse(_SLOPES[op], ["u"])


def _power(power: Call, base_slope: Expr, exponent_slope: Expr) -> Expr:
    base, exponent = power.args
    lowered = Num(exponent.value - 1) if isinstance(exponent, Num) else call("add", exponent, num(-1))
    rest = ONE if lowered == ZERO else base if lowered == ONE else call("pow", base, lowered)
    return _plus(_times(exponent, rest, base_slope), _times(power, call("log", base), exponent_slope))


def _plus(*terms: Expr) -> Expr:
    kept = tuple(term for term in terms if term != ZERO)
    return Call("add", kept) if len(kept) > 1 else kept[0] if kept else ZERO


def _times(*factors: Expr) -> Expr:
    kept = tuple(factor for factor in factors if factor != ONE)
    return ZERO if ZERO in kept else Call("mul", kept) if len(kept) > 1 else kept[0] if kept else ONE
