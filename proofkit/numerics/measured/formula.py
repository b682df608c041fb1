"""A formula of a Python check as a callable, in floats, rationals, balls or SymPy."""

from __future__ import annotations

import numbers
import operator
from collections.abc import Callable, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import partial, reduce
from typing import Any

import numpy as np

from proofkit import language
from proofkit.language.domains import Arrays, Domain, Functions, Sequences
from proofkit.language.elaboration import SortCondition
from proofkit.language.errors import Unhandled
from proofkit.language.operators import OPERATORS
from proofkit.language.tree import Bind, Call, Expr, Num, Var, children, free_names, substitute, with_children
from proofkit.model.checks import Formula
from proofkit.numerics.measured import arithmetics, separable
from proofkit.numerics.measured.arithmetics import Arithmetic, NoValue
from proofkit.trusted.errors import Rejected
from proofkit.trusted.evaluation.evaluator import evaluate
from proofkit.trusted.interpretation.traversal import Interpretation
from proofkit.trusted.interpretation.values import Values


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

    The text means what it means in a claim. An array for a number gives the value at each of its entries.
    A function is a Python callable, or text in `x`.
    """

    def __init__(self, formula: Formula) -> None:
        self.text = formula.text
        self.names = tuple(formula.variables)
        self.tree = language.parse(formula.text, self.names)
        self._domains = dict(language.parse_variables(formula.variables))
        self._conditions: list[SortCondition] = []
        self._term = language.Scope.of(self._domains.items()).term(self.tree, self._conditions).expr
        self._needed = free_names(self.tree)

    def __call__(self, *args: Any, **named: Any) -> Any:
        """The formula's value in float64."""
        with np.errstate(all="ignore"):
            return self._run(arithmetics.floats(), args, named)

    def exact(self, *args: Any, **named: Any) -> Any:
        """The formula's value in `Fraction`s. An irrational value leaves the check undecided."""
        return self._run(arithmetics.rationals(), args, named)

    def ball(self, *args: Any, **named: Any) -> Any:
        """The formula's value in Arb balls, with rigorous Gaussian expectations."""
        return self._run(arithmetics.balls(), args, named)

    def quadrature(self, *args: Any, **named: Any) -> Any:
        """As an mpmath number, with Gaussian expectations by mpmath quadrature to 30 digits or more."""
        arithmetic = arithmetics.quadratures()
        return arithmetic.call(arithmetics.to_mpmath, self._run(arithmetic, args, named))

    def symbolic(self, *args: Any, **named: Any) -> Any:
        """The formula's value in SymPy. The ends of a sum or product may be symbols."""
        return self._run(arithmetics.symbols(), args, named)

    def _run(self, arithmetic: Arithmetic, args: tuple[Any, ...], named: Mapping[str, Any]) -> Any:
        given = {**dict(zip(self.names, args, strict=False)), **named}
        if len(given) != len(args) + len(named) or not self._needed <= set(given) <= set(self.names):
            raise TypeError(f"{self.text} takes {', '.join(self.names) or 'no arguments'}")
        written = {
            name: language.parse(value, ("x",))
            for name, value in given.items()
            if isinstance(value, str) and isinstance(self._domains[name], Functions)
        }
        exact: dict[str, Expr] = {
            name: Num(Fraction(v))
            for name, v in given.items()
            if isinstance(v, (numbers.Rational, float)) and v - v == 0
        }
        values = {name: arithmetic.convert(value) for name, value in given.items() if name not in written}
        try:
            self._check_shapes(given)
            term = _inlined(self._term, written) if written else self._term
            return _Formulas(arithmetic, exact, self._domains, values).value(term, values)
        except (ArithmeticError, ValueError, Unhandled) as error:
            raise NoValue(f"{self.text} has no value at a point that the check uses: {error}") from error

    def _check_shapes(self, given: Mapping[str, Any]) -> None:
        """NumPy would broadcast shapes that have no meaning in a claim."""
        sizes: dict[str, int] = {}
        for name, domain in self._domains.items() if self._conditions else ():
            if isinstance(domain, Arrays) and name in given:
                shape = np.shape(given[name])[-1 if domain.op == "vector" else -2 :]
                sizes |= {
                    size.name: k for size, k in zip(domain.args, shape, strict=False) if isinstance(size, Var)
                }
        for condition, complaint in self._conditions:
            with suppress(Rejected, KeyError):
                if not evaluate(condition, sizes):
                    raise NoValue(complaint)


class _Formulas(Interpretation):
    def __init__(
        self, arithmetic: Arithmetic, exact: Mapping[str, Expr], domains: Mapping[str, Domain], given: Values
    ) -> None:
        self.arithmetic, self.domains, self.given = arithmetic, domains, given
        self.exact = exact  # the values that can be written into an integrand
        functions = (op for op in arithmetic.functions if not OPERATORS[op].usage)
        self.operations = {*_FOLDS, *_ARRAY_OPERATIONS, *functions, "eye", "matpow", "apply"}

    def refusal(self, reason: str) -> Exception:
        return NoValue(
            f"{reason}, in {self.arithmetic.name}; compute it in the check, and pass it as a variable"
        )

    def number(self, value: Fraction) -> Any:
        return self.arithmetic.number(value)

    def apply(self, op: str, *args: Any) -> Any:
        if op not in self.operations and OPERATORS[op].signature.entrywise and any(map(np.ndim, args)):
            return self.arithmetic.call(partial(super().apply, op), *args)
        return super().apply(op, *args)

    def operate(self, op: str, *args: Any) -> Any:
        if op in _FOLDS:
            return reduce(_FOLDS[op], args)
        if op in _ARRAY_OPERATIONS:
            return _ARRAY_OPERATIONS[op](*args)
        if op == "apply":
            return self.arithmetic.call(*args)
        if op == "eye":
            return self.arithmetic.convert(np.eye(_integer(args[0]), dtype=int))
        if op == "matpow":
            if (count := _integer(args[1])) < 0:
                raise NoValue("a matrix has no negative power; write `inv`")
            return np.linalg.matrix_power(args[0], count) if count else self.operate("eye", len(args[0]))
        return self.arithmetic.function(op, *args)

    def index(self, expr: Call, values: Values) -> Any:
        (array, *indices), owner = (self.value(arg, values) for arg in expr.args), expr.args[0]
        domain = self.domains.get(owner.name) if isinstance(owner, Var) else None
        first = _integer(self.value(domain.args[0], self.given)) if isinstance(domain, Sequences) else 1
        place = tuple(_integer(index) - first for index in indices)
        shape = np.shape(array)
        if len(place) > len(shape) or not all(0 <= k < size for k, size in zip(place, shape, strict=False)):
            raise NoValue("an index is out of range")
        return array[place]

    def series(self, expr: Bind, values: Values) -> Any:
        term, ends = self.body(expr, values), [self.value(arg, values) for arg in expr.args]
        if any(getattr(end, "free_symbols", None) for end in ends):
            return self.arithmetic.function(expr.op, expr.names[0], term, *ends)
        low, high = map(_integer, ends)
        if high - low > _LONGEST_SUM:
            raise NoValue(f"it has more than {_LONGEST_SUM:,} terms")
        fold, start = (operator.add, 0) if expr.op == "Sum" else (operator.mul, 1)
        number = self.arithmetic.number
        return reduce(fold, (term(number(index)) for index in range(low, high + 1)), number(start))

    def normal(self, expr: Bind, values: Values) -> Any:
        law = [self.value(arg, values) for arg in expr.args]
        unhidden = (
            name for name in self.exact if name not in expr.names and values[name] is self.given[name]
        )
        body = substitute(expr.body, {name: self.exact[name] for name in unhidden})
        return sum(
            self.value(constant, values) * self.arithmetic.function(expr.op, *functions, *law)
            for constant, functions in separable.terms(body, expr.names)
        )

    normal_pair = normal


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
