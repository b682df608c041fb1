"""Expectations of functions of one or two Gaussian variables, by two independent routes.

`expect` and `expect_product` use mpmath quadrature; `enclose` and `enclose_product` give rigorous balls.
The kernels take whole blocks of pairs at once from a third route, `floats`.

A function is a formula in `x`, as text or as a tree. Numbers are read exactly. `digits` counts from the
size of the integrand, sqrt(E f(U)**2 E g(V)**2), so an expectation of 0 can be met too.

>>> enclose_product("tanh(x)", "tanh(x)", 1, 2, "3/4").str(30, radius=False)
'0.222884844049161617883531066364'
"""

from __future__ import annotations

import math
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from flint import arb

from proofkit.language import InputError, parse
from proofkit.language.tree import Expr
from proofkit.numerics.gaussian.balls import products
from proofkit.numerics.gaussian.balls.features import Constant, Parameter, feature, within
from proofkit.numerics.gaussian.balls.orthant import Root
from proofkit.numerics.piecewise.values import ball, midpoint, precision

if TYPE_CHECKING:
    from proofkit.numerics.gaussian.quadrature.expectations import QuadratureValue

__all__ = ["enclose", "enclose_product", "expect", "expect_product", "hermite"]

MAX_DIGITS = 1000
Function = str | Expr
# An int, Fraction, float, Decimal, mpf or text such as "0.1" or "3/4"; for a ball, an arb too.
Number = Any


def expect(f: Function, variance: Number, mean: Number = 0, digits: int = 30) -> QuadratureValue:
    """E f(U) by quadrature."""
    from proofkit.numerics.gaussian.quadrature import expectations  # mpmath loads slowly

    working_bits(digits)
    return expectations.single(_tree(f), _exact(mean), _exact(_variance(variance)), digits)


def expect_product(
    f: Function,
    g: Function,
    var_u: Number,
    var_v: Number,
    cov: Number,
    means: tuple[Number, Number] = (0, 0),
    digits: int = 30,
) -> QuadratureValue:
    """E f(U) g(V) by quadrature."""
    from proofkit.numerics.gaussian.quadrature import expectations  # mpmath loads slowly

    working_bits(digits)
    a, b, c = _exact(_variance(var_u)), _exact(_variance(var_v)), _exact(cov)
    _correlation(a, b, c)
    return expectations.product(_tree(f), _tree(g), (_exact(means[0]), a), (_exact(means[1]), b), c, digits)


def enclose(f: Function, variance: Number, mean: Number = 0, digits: int = 30) -> arb:
    """A ball that holds E f(U), for every variance in `variance` if that is a ball."""
    return feature(_tree(f), _exact(mean), _variance(variance), working_bits(digits)).mean


def enclose_product(
    f: Function,
    g: Function,
    var_u: Number,
    var_v: Number,
    cov: Number,
    means: tuple[Number, Number] = (0, 0),
    digits: int = 30,
) -> arb:
    """A ball that holds E f(U) g(V), for every covariance matrix within the three that are balls."""
    bits = working_bits(digits)
    a, b = _variance(var_u), _variance(var_v)
    with precision(4 * bits):
        correlation = _correlation(a, b, _parameter(cov))
    first, second = (_tree(f), _exact(means[0]), a), (_tree(g), _exact(means[1]), b)
    left = feature(*first, bits)
    return products.product(left, left if first == second else feature(*second, bits), correlation)


def hermite(f: Function, count: int, variance: Number = 1, digits: int = 30) -> list[arb]:
    """Balls for E f(U) He_k(X)/sqrt(k!) with U = sqrt(variance)*X, for k below `count`."""
    bits = working_bits(digits)
    prepared = feature(_tree(f), Fraction(0), _exact(_variance(variance)), bits)
    if isinstance(prepared, Constant):
        return [arb(0) if k else prepared.mean for k in range(count)]
    prepared.expand(count)
    with precision(bits + 64):
        return [coefficient + within(prepared.error) for coefficient in prepared.hermite]


def working_bits(digits: int) -> int:
    if not isinstance(digits, int) or not 1 <= digits <= MAX_DIGITS:
        raise InputError(f"digits must be a whole number from 1 to {MAX_DIGITS}, but is {digits!r}")
    return math.ceil(digits * math.log2(10)) + 16


def _tree(f: Function) -> Expr:
    return parse(f, ("x",)) if isinstance(f, str) else f


def _parameter(value: Number) -> Parameter:
    if isinstance(value, arb) and value.is_finite():
        return midpoint(value) if value.is_exact() else value
    try:
        if hasattr(value, "_mpf_") and math.isfinite(value):
            sign, mantissa, exponent, _ = value._mpf_
            return (-1) ** sign * int(mantissa) * Fraction(2) ** int(exponent)
        return Fraction(*value.as_integer_ratio()) if isinstance(value, float) else Fraction(str(value))
    except (ValueError, OverflowError, ZeroDivisionError):
        raise InputError(f"expected a finite number, but got {value!r}") from None


def _exact(value: Number) -> Fraction:
    number = value if isinstance(value, Fraction) else _parameter(value)
    if isinstance(number, arb):
        raise InputError(f"expected an exact number, but got the ball {number}")
    return number


def _variance(value: Number) -> Parameter:
    number = _parameter(value)
    if number < 0:
        raise InputError(f"a variance cannot be negative, but got {value}")
    return number


def _correlation(a: Parameter, b: Parameter, c: Parameter) -> Root | arb:
    if isinstance(a, Fraction) and isinstance(b, Fraction) and isinstance(c, Fraction):
        if c * c <= a * b:
            return Root.of(c, a * b or 1)
    else:
        a, b, c = (ball(value) if isinstance(value, Fraction) else value for value in (a, b, c))
        if not c * c > a * b:
            return products.correlation_of(a, b, c)
    var_u, var_v, cov = (f"{float(value):.17g}" for value in (a, b, c))
    raise InputError(f"the covariance {cov} is impossible with the variances {var_u} and {var_v}")
