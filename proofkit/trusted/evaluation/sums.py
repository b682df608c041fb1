"""Sums and products, finite or not."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from flint import acb, arb, fmpq

from proofkit.language.domains import Integers
from proofkit.language.errors import InputError
from proofkit.language.tree import INFINITY, Bind, Expr, Num, free_names, num, op_of, substitute, walk
from proofkit.trusted.algebra.normal_form import Algebra
from proofkit.trusted.algebra.polynomial import fraction
from proofkit.trusted.errors import CannotTell, Rejected
from proofkit.trusted.evaluation import limits
from proofkit.trusted.evaluation.arithmetic import ExactArithmetic
from proofkit.trusted.evaluation.expansions import Expansion
from proofkit.trusted.evaluation.shapes import zero
from proofkit.trusted.interpretation.values import Values
from proofkit.trusted.numbers import ONE, is_integer

_SHORT = 1000  # a sum of no more terms is always added up


def series(at: ExactArithmetic, expr: Bind, values: Values) -> Any:
    low, high = (at.end(arg, values) for arg in expr.args)
    if any(isinstance(end, fmpq) and not is_integer(end) for end in (low, high)):
        raise CannotTell(f"an end of a {expr.op} is not an integer")
    if not isinstance(low, float) and not isinstance(high, float):
        return _finite(at, expr, values, at.whole(low), at.whole(high))
    at.require_real(expr, values)
    if (isinstance(low, float) and low > 0) or (isinstance(high, float) and high < 0):
        raise CannotTell(f"a {expr.op} runs backwards from an infinite end")
    body = expr.body if isinstance(low, float) else _cancelled(expr, at.whole(low), values)
    f = at.function(body, expr.names[0], values)

    def onward(first: int, direction: fmpq) -> Any:
        def term(k: Any) -> Any:
            value = at.scalar(f(at.apply("mul", direction, k)))
            return value if expr.op == "Sum" else at.apply("log", value)

        return limits.series(at.apply, term, first, None)

    if not isinstance(high, float):
        total = onward(-at.whole(high), -ONE)
    else:
        total = onward(0, ONE) + onward(1, -ONE) if isinstance(low, float) else onward(at.whole(low), ONE)
    return total if expr.op == "Sum" else at.apply("exp", total)


def _finite(at: ExactArithmetic, expr: Bind, values: Values, first: int, last: int) -> Any:
    if last < first:
        return zero(at, expr, values) if expr.op == "Sum" else ONE
    f, op = at.function(expr.body, expr.names[0], values), "add" if expr.op == "Sum" else "mul"
    total = f(fmpq(first))
    long = op == "add" and last - first > _SHORT and isinstance(total, fmpq | arb)
    if long and not at.kinds(expr, values) & {acb, Expansion}:
        return limits.series(at.apply, f, first, last)
    for k in range(first + 1, last + 1):
        total = at.apply(op, total, f(fmpq(k)))
    return total


def _cancelled(expr: Bind, first: int, values: Values) -> Expr:
    """The term, with its factorials cancelled if they all do. In balls their leading terms never would."""

    def has_factorial(term: Expr) -> bool:
        return any(op_of(node) in ("gamma", "factorial", "binomial") for node in walk(term))

    (name,) = expr.names
    known = {other: values[other] for other in free_names(expr.body) - {name}}
    if has_factorial(expr.body) and all(isinstance(value, fmpq) for value in known.values()):
        term = substitute(expr.body, {other: Num(fraction(value)) for other, value in known.items()})
        with suppress(Rejected, InputError):
            simpler = Algebra().declare(name, Integers.between(num(first), INFINITY)).scalar(term).expr
            return expr.body if has_factorial(simpler) else simpler
    return expr.body
