"""The kinds of number in which a Python check can evaluate a formula."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np
from flint import arb, fmpq, fmpz

from proofkit.numerics.floats.functions import FUNCTIONS as FLOAT_FUNCTIONS
from proofkit.trusted.errors import Rejected
from proofkit.trusted.numbers import SCALAR_OPS, apply_ball, apply_number

# A Gaussian expectation takes its functions, as trees in x, and then the parameters of its law.
_LAWS = ("Normal", "Normal2")
_EXPECTATION_DIGITS = 34  # 30, and some to lose in the rest of the formula


class NoValue(ArithmeticError):
    """A formula is undefined at a point, or has no value in the kind of number asked for."""


@dataclass(frozen=True)
class Arithmetic:
    name: str
    number: Callable[[Any], Any]
    functions: Mapping[str, Callable[..., Any]]
    vectorised: bool = False

    def convert(self, value: Any) -> Any:
        if isinstance(value, (list, tuple, range, np.ndarray)):
            if self.vectorised:
                return np.asarray(value, dtype=float)
            return self.call(self.number, np.asarray(value, dtype=object))
        # A SymPy symbol is callable too.
        is_function = callable(value) and getattr(value, "is_Symbol", False) is not True
        return value if is_function or value is None else self.number(value)

    def call(self, function: Callable[..., Any], *args: Any) -> Any:
        """Apply a scalar function, to each entry if an argument is an array."""
        if self.vectorised or not any(isinstance(arg, np.ndarray) for arg in args):
            return function(*args)
        return np.frompyfunc(function, len(args), 1)(*args)

    def function(self, name: str, *args: Any) -> Any:
        if name not in self.functions:
            raise NoValue(f"{name} cannot be evaluated in {self.name}")
        return self.call(self.functions[name], *args)


def to_fraction(value: Any) -> Fraction:
    """An exact number as a `Fraction`. A float is refused, since it was rounded on the way."""
    if isinstance(value, Fraction):
        return value
    if isinstance(value, (numbers.Integral, fmpz)):
        return Fraction(int(value))
    if isinstance(value, (numbers.Rational, fmpq)):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, str):
        return Fraction(value)
    raise TypeError(f"{value!r} is not an integer or a rational")


def is_rounded(value: Any) -> bool:
    """A float or an mpmath number, which has no radius to say how good it is."""
    return isinstance(value, float) or (hasattr(type(value), "man_exp") and not isinstance(value, arb))


def to_ball(value: Any) -> arb:
    if isinstance(value, arb) or is_rounded(value):
        return arb(value)
    exact = to_fraction(value)
    return arb(fmpq(exact.numerator, exact.denominator))


def to_mpmath(value: arb) -> Any:
    """The midpoint of a ball, with every digit."""
    import mpmath

    if not value.is_finite():
        return mpmath.nan
    with mpmath.workprec(max(53, value.bits())):
        return mpmath.mpf(tuple(map(int, value.mid().man_exp())))


@lru_cache(maxsize=4096)
def _quadrature(digits: int, *arguments: Any) -> Any:
    from proofkit.numerics import gaussian

    if len(arguments) == 3:
        function, mean, variance = arguments
        return gaussian.expect(function, variance, mean, digits=digits).value
    f, g, var_u, var_v, cov = arguments
    return gaussian.expect_product(f, g, var_u, var_v, cov, digits=digits).value


def _enclosure(*arguments: Any) -> arb:
    from proofkit.numerics import gaussian

    if len(arguments) == 3:
        function, mean, variance = arguments
        return gaussian.enclose(function, variance, mean, digits=_EXPECTATION_DIGITS)
    f, g, var_u, var_v, cov = arguments
    return gaussian.enclose_product(f, g, var_u, var_v, cov, digits=_EXPECTATION_DIGITS)


@cache
def floats() -> Arithmetic:
    def singular(matrix: Any) -> Any:
        return np.linalg.svd(matrix, compute_uv=False)

    functions: dict[str, Callable[..., Any]] = {
        **FLOAT_FUNCTIONS,
        **dict.fromkeys(_LAWS, np.vectorize(lambda *arguments: float(_quadrature(17, *arguments)), [float])),
        "det": np.linalg.det,
        "inv": np.linalg.inv,
        "norm": np.linalg.norm,
        "fronorm": np.linalg.norm,
        "opnorm": lambda matrix: singular(matrix)[..., 0],
        "smin": lambda matrix: singular(matrix)[..., -1],
        "lmin": lambda matrix: np.linalg.eigvalsh(matrix)[..., 0],
        "lmax": lambda matrix: np.linalg.eigvalsh(matrix)[..., -1],
    }
    return Arithmetic("floats", np.float64, functions, vectorised=True)


def _rational_value(op: str, *args: Fraction) -> Fraction:
    try:
        value = apply_number(op, [fmpq(*arg.as_integer_ratio()) for arg in args])
    except Rejected as error:
        raise NoValue(str(error)) from error
    if not isinstance(value, fmpq):
        raise NoValue(f"{op} gives no rational here")
    return to_fraction(value)


def _ball_value(op: str, *args: arb) -> arb:
    return apply_ball(op, args)


@cache
def rationals() -> Arithmetic:
    return Arithmetic("rationals", to_fraction, {op: partial(_rational_value, op) for op in SCALAR_OPS})


@cache
def balls() -> Arithmetic:
    functions = {op: partial(_ball_value, op) for op in (*SCALAR_OPS, "pi", "E")}
    return Arithmetic("balls", to_ball, {**functions, **dict.fromkeys(_LAWS, _enclosure)})


@cache
def quadratures() -> Arithmetic:
    """Balls serve as plain many-digit numbers here: a quadrature's error is not in their radii."""

    def expectation(*arguments: Any) -> arb:
        plain = (to_mpmath(argument) if isinstance(argument, arb) else argument for argument in arguments)
        return arb(_quadrature(_EXPECTATION_DIGITS, *plain))

    return Arithmetic("mpmath", to_ball, {**balls().functions, **dict.fromkeys(_LAWS, expectation)})


@cache
def symbols() -> Arithmetic:
    import sympy

    from proofkit.numerics.sympy_functions import FUNCTIONS

    # One dummy for each name, so that SymPy sees equal sums as equal.
    index = cache(partial(sympy.Dummy, integer=True))

    def series(kind: Any, name: str, term: Callable[[Any], Any], low: Any, high: Any) -> Any:
        return kind(term(index(name)), (index(name), low, high))

    functions: dict[str, Callable[..., Any]] = {
        **FUNCTIONS,
        "Sum": partial(series, sympy.Sum),
        "Product": partial(series, sympy.Product),
        "relu": lambda x: sympy.Max(x, 0),
    }
    return Arithmetic("SymPy", lambda value: sympy.sympify(value, strict=True), functions)
