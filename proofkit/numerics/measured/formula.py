"""A formula of a Python check as a callable, in floats, rationals, balls or SymPy."""

from __future__ import annotations

import numbers
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np

from proofkit import language
from proofkit.language.tree import Bind, Call, Expr, Num, Var, children, free_names, substitute, with_children
from proofkit.model.checks import Formula
from proofkit.numerics.measured import arithmetics, separable
from proofkit.numerics.measured.arithmetics import Arithmetic, NoValue


def _matmul(left: Any, right: Any) -> Any:
    """A vector is a column here, where NumPy would take one on the left for a row."""
    return (left[:, None] if np.ndim(left) == 1 else left) @ right


def _transpose(array: Any) -> Any:
    if np.ndim(array) == 1:
        return array[None, :]
    return array[0] if isinstance(array, np.ndarray) and len(array) == 1 else array.T


_FOLDS: dict[str, Callable[[Any, Any], Any]] = {
    "add": operator.add,
    "mul": operator.mul,
    "div": operator.truediv,
    "matmul": _matmul,
    "hadamard": operator.mul,
}
_ARRAY_OPERATIONS: dict[str, Callable[..., Any]] = {
    "neg": operator.neg,
    "transpose": _transpose,
    "trace": np.trace,
    "dot": np.dot,
}
_LONGEST_SUM = 1_000_000


class Evaluator:
    """Takes the formula's variables in order or by name.

    A value is a number or an array, on whose entries scalar operations act. A function is a Python callable,
    or text in `x`. Indices count from 1, except in a `seq`, where they count from its first index.
    """

    def __init__(self, formula: Formula) -> None:
        self.text = formula.text
        self.names = tuple(formula.variables)
        self.tree = language.parse(formula.text, self.names)
        self._domains = {
            name: language.parse_domain(text, self.names) for name, text in formula.variables.items()
        }
        self._needed = free_names(self.tree)

    def __call__(self, *args: Any, **named: Any) -> Any:
        """In float64."""
        with np.errstate(all="ignore"):
            return self._run(arithmetics.floats(), args, named)

    def exact(self, *args: Any, **named: Any) -> Any:
        """In `Fraction`s. An irrational value leaves the check undecided."""
        return self._run(arithmetics.rationals(), args, named)

    def ball(self, *args: Any, **named: Any) -> Any:
        """In Arb balls, with rigorous Gaussian expectations."""
        return self._run(arithmetics.balls(), args, named)

    def quadrature(self, *args: Any, **named: Any) -> Any:
        """As an mpmath number, with Gaussian expectations by mpmath quadrature to 30 digits or more."""
        arithmetic = arithmetics.quadratures()
        return arithmetic.call(arithmetics.to_mpmath, self._run(arithmetic, args, named))

    def symbolic(self, *args: Any, **named: Any) -> Any:
        """In SymPy. The ends of a sum or product may be symbols."""
        return self._run(arithmetics.symbols(), args, named)

    def _run(self, arithmetic: Arithmetic, args: tuple[Any, ...], named: Mapping[str, Any]) -> Any:
        given = {**dict(zip(self.names, args, strict=False)), **named}
        if len(given) != len(args) + len(named) or not self._needed <= set(given) <= set(self.names):
            raise TypeError(f"{self.text} takes {', '.join(self.names) or 'no arguments'}")
        written = {
            name: language.parse(value, ("x",))
            for name, value in given.items()
            if isinstance(value, str) and self._domains[name].op == "function"
        }
        scope = _Scope(
            arithmetic,
            {name: arithmetic.convert(value) for name, value in given.items() if name not in written},
            {
                n: Num(Fraction(v))
                for n, v in given.items()
                if isinstance(v, (numbers.Rational, float)) and v - v == 0
            },
            self._domains,
        )
        try:
            return scope.value(_inlined(self.tree, written) if written else self.tree)
        except (ArithmeticError, ValueError) as error:
            raise NoValue(f"{self.text} has no value at a point that the check uses: {error}") from error


@dataclass(frozen=True)
class _Scope:
    arithmetic: Arithmetic
    values: Mapping[str, Any]
    exact: Mapping[str, Expr]  # those values that can be written into an integrand
    domains: Mapping[str, Call]

    def value(self, expr: Expr) -> Any:
        if isinstance(expr, Num):
            return self.arithmetic.number(expr.value)
        if isinstance(expr, Var):
            return self.values[expr.name]
        if isinstance(expr, Bind):
            if expr.op in ("Sum", "Product"):
                return self._series(expr)
            if expr.op in ("Normal", "Normal2"):
                return self._expectation(expr)
            raise NoValue(f"compute {expr.op} in the check, and pass it as a variable")
        parts = [self.value(arg) for arg in expr.args]
        if expr.op in _FOLDS:
            return reduce(_FOLDS[expr.op], parts)
        if expr.op in _ARRAY_OPERATIONS:
            return _ARRAY_OPERATIONS[expr.op](*parts)
        if expr.op == "apply":
            return self.arithmetic.call(*parts)
        if expr.op == "index":
            return self._entry(expr.args[0], *parts)
        if expr.op == "eye":
            return self.arithmetic.convert(np.eye(_integer(parts[0]), dtype=int))
        return self.arithmetic.function(expr.op, *parts)

    def _entry(self, indexed: Expr, array: Any, *indices: Any) -> Any:
        domain = self.domains.get(indexed.name) if isinstance(indexed, Var) else None
        first = _integer(self.value(domain.args[0])) if domain and domain.op == "seq" else 1
        place = tuple(_integer(index) - first for index in indices)
        shape = np.shape(array)
        if len(place) > len(shape) or not all(0 <= k < size for k, size in zip(place, shape, strict=False)):
            raise NoValue("an index is out of range")
        return array[place]

    def _series(self, expr: Bind) -> Any:
        name, ends = expr.names[0], [self.value(arg) for arg in expr.args]
        exact = {other: value for other, value in self.exact.items() if other != name}

        def term(index: Any) -> Any:
            return replace(self, values={**self.values, name: index}, exact=exact).value(expr.body)

        if any(getattr(end, "free_symbols", None) for end in ends):
            return self.arithmetic.function(expr.op, name, term, *ends)
        low, high = map(_integer, ends)
        if high - low > _LONGEST_SUM:
            raise NoValue(f"it has more than {_LONGEST_SUM:,} terms")
        fold, start = (operator.add, 0) if expr.op == "Sum" else (operator.mul, 1)
        number = self.arithmetic.number
        return reduce(fold, (term(number(index)) for index in range(low, high + 1)), number(start))

    def _expectation(self, expr: Bind) -> Any:
        law = [self.value(arg) for arg in expr.args]
        body = substitute(expr.body, {name: v for name, v in self.exact.items() if name not in expr.names})
        return sum(
            self.value(constant) * self.arithmetic.function(expr.op, *functions, *law)
            for constant, functions in separable.terms(body, expr.names)
        )


def _inlined(expr: Expr, functions: Mapping[str, Expr]) -> Expr:
    expr = with_children(expr, (_inlined(part, functions) for part in children(expr)))
    match expr:
        case Call("apply", (Var(name), argument)) if name in functions:
            return substitute(functions[name], {"x": argument})
    return expr


def _integer(value: Any) -> int:
    whole = int(float(value)) if np.ndim(value) == 0 else None
    if whole is None or not value == whole:
        raise NoValue(f"{value} is used as an index or a size, but is not an integer")
    return whole
