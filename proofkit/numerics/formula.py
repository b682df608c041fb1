"""A formula of a Python check as a callable, in floats, rationals, balls or SymPy."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from functools import reduce
from typing import Any

import numpy as np

from proofkit import language
from proofkit.language.tree import Bind, Call, Expr, Num, Var, free_names
from proofkit.model.checks import Formula
from proofkit.numerics import arithmetics
from proofkit.numerics.arithmetics import Arithmetic, NoValue

_FOLDS: dict[str, Callable[[Any, Any], Any]] = {
    "add": operator.add,
    "mul": operator.mul,
    "div": operator.truediv,
    "matmul": operator.matmul,
    "hadamard": operator.mul,
}
_ARRAY_OPERATIONS: dict[str, Callable[..., Any]] = {
    "neg": operator.neg,
    "transpose": np.transpose,
    "trace": np.trace,
    "dot": np.dot,
}
_LONGEST_SUM = 1_000_000


class Evaluator:
    """Takes the formula's variables in order or by name.

    A value is a number, an array (scalar operations act on each entry), or a Python callable for a
    function. Indices count from 1, except in a `seq`, where they count from its first index.
    """

    def __init__(self, formula: Formula) -> None:
        self.text = formula.text
        self.names = tuple(formula.variables)
        self.tree = language.parse(formula.text, self.names)
        domains = {name: language.parse_domain(text, self.names) for name, text in formula.variables.items()}
        self._first_index = {name: domain.args[0] for name, domain in domains.items() if domain.op == "seq"}

    def __call__(self, *args: Any, **named: Any) -> Any:
        """In float64."""
        with np.errstate(all="ignore"):
            return self._run(arithmetics.floats(), args, named)

    def exact(self, *args: Any, **named: Any) -> Any:
        """In `Fraction`s. An irrational value leaves the check undecided."""
        return self._run(arithmetics.rationals(), args, named)

    def ball(self, *args: Any, **named: Any) -> Any:
        """In Arb balls."""
        return self._run(arithmetics.balls(), args, named)

    def symbolic(self, *args: Any, **named: Any) -> Any:
        """In SymPy."""
        return self._run(arithmetics.symbols(), args, named)

    def _run(self, arithmetic: Arithmetic, args: tuple[Any, ...], named: Mapping[str, Any]) -> Any:
        given = {**dict(zip(self.names, args, strict=False)), **named}
        if len(given) != len(args) + len(named) or not free_names(self.tree) <= set(given) <= set(self.names):
            raise TypeError(f"{self.text} takes {', '.join(self.names) or 'no arguments'}")
        values = {name: arithmetic.convert(value) for name, value in given.items()}
        try:
            return self._value(self.tree, values, arithmetic)
        except (ZeroDivisionError, OverflowError, np.linalg.LinAlgError) as error:
            raise NoValue(f"{self.text} is undefined at a point that the check uses") from error

    def _value(self, expr: Expr, values: Mapping[str, Any], arithmetic: Arithmetic) -> Any:
        if isinstance(expr, Num):
            return arithmetic.number(expr.value)
        if isinstance(expr, Var):
            return values[expr.name]
        if isinstance(expr, Bind):
            return self._bound(expr, values, arithmetic)
        parts = [self._value(arg, values, arithmetic) for arg in expr.args]
        if expr.op in _FOLDS:
            return reduce(_FOLDS[expr.op], parts)
        if expr.op in _ARRAY_OPERATIONS:
            return _ARRAY_OPERATIONS[expr.op](*parts)
        if expr.op == "apply":
            return arithmetic.call(*parts)
        if expr.op == "index":
            return self._entry(expr, parts, values, arithmetic)
        if expr.op == "eye":
            return arithmetic.convert(np.eye(_integer(parts[0]), dtype=int))
        return arithmetic.function(expr.op, *parts)

    def _entry(self, expr: Call, parts: list[Any], values: Mapping[str, Any], arithmetic: Arithmetic) -> Any:
        array, *indices = parts
        first = self._first_index.get(expr.args[0].name) if isinstance(expr.args[0], Var) else None
        start = 1 if first is None else _integer(self._value(first, values, arithmetic))
        place = tuple(_integer(index) - start for index in indices)
        if not all(0 <= index < size for index, size in zip(place, array.shape, strict=False)):
            raise NoValue(f"an index in {self.text} is out of range")
        return array[place]

    def _bound(self, expr: Bind, values: Mapping[str, Any], arithmetic: Arithmetic) -> Any:
        if expr.op not in ("Sum", "Product"):
            raise NoValue(
                f"a formula cannot hold {expr.op}: compute it in the check, and pass it as a variable"
            )
        low, high = (_integer(self._value(arg, values, arithmetic)) for arg in expr.args)
        if high - low > _LONGEST_SUM:
            raise NoValue(f"{self.text} has more than {_LONGEST_SUM:,} terms")
        terms = (
            self._value(expr.body, {**values, expr.names[0]: arithmetic.number(index)}, arithmetic)
            for index in range(low, high + 1)
        )
        if expr.op == "Sum":
            return reduce(operator.add, terms, arithmetic.number(0))
        return reduce(operator.mul, terms, arithmetic.number(1))


def _integer(value: Any) -> int:
    try:
        whole = int(float(value))
    except (TypeError, ValueError):
        whole = None
    if whole is None or value != whole:
        raise NoValue(f"{value} is used as an index or a size, but is not an integer")
    return whole
