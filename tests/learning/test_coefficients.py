import math

import mpmath
import numpy as np
import pytest
import sympy
from flint import arb
from scipy import integrate, special

from proofkit import learning
from proofkit.language import InputError


def coefficients(function, dimension, degree, **options):
    if dimension is None:
        return learning.hermite_coefficients(function, degree=degree, **options)
    return learning.gegenbauer_coefficients(function, dimension=dimension, degree=degree, **options)


def test_relu_in_dimension_three():
    root = sympy.sqrt
    expected = (root(3) / 4, sympy.S.Half, root(15) / 16, 0, -root(3) / 32, 0, root(39) / 256, 0)
    spectrum = coefficients("relu", 3, 7)
    assert spectrum.exact == expected
    assert spectrum.values == pytest.approx([float(value) for value in expected], abs=1e-16)


@pytest.mark.parametrize("dimension", [2, 3, 4, 7, 10, 101, None])
@pytest.mark.parametrize("function", ["hardtanh", "relu(x + 1/2)", "step(x - 1)*x**2", "relu(x + 3)", "x**3"])
def test_closed_forms_lie_in_the_balls(function, dimension):
    spectrum = coefficients(function, dimension, 5)
    with mpmath.workdps(50):
        for exact, ball in zip(spectrum.exact, spectrum.balls, strict=True):
            assert abs(mpmath.mpf(exact.evalf(50)) - mpmath.mpf(ball.mid())) < 1e-30
            assert ball.rad() < 1e-30


@pytest.mark.parametrize(
    ("function", "values", "kinks"),
    [
        ("tanh", np.tanh, []),
        ("softplus", lambda u: np.logaddexp(u, 0), []),
        ("elu", lambda u: max(u, 0) + np.expm1(min(u, 0)), [0]),
        ("Max(x*x, 2)", lambda u: max(u * u, 2), [-(2**0.5), 2**0.5]),
    ],
)
def test_against_scipy(function, values, kinks):
    def mean(integrand, end, scale):
        return integrate.quad(integrand, -end, end, points=[k / scale for k in kinks] or None, epsabs=1e-13)[
            0
        ]

    d, root = 7, math.sqrt(7)
    for degree in range(5):
        c = np.poly1d(special.gegenbauer(degree, d / 2 - 1).coeffs)
        weight = np.poly1d([-1, 0, 1]) ** 2
        top = mean(lambda v, c=c, weight=weight: values(root * v) * c(v) * weight(v), 1, root)
        expected = top / math.sqrt(mean(c * c * weight, 1, root) * mean(weight, 1, root))
        assert coefficients(function, d, 4).values[degree] == pytest.approx(expected, abs=1e-11)
        he = special.hermitenorm(degree)
        expected = mean(lambda u, he=he: values(u) * he(u) * np.exp(-u * u / 2), 12, 1)
        expected /= math.sqrt(2 * math.pi * math.factorial(degree))
        assert coefficients(function, None, 4).values[degree] == pytest.approx(expected, abs=1e-11)
    assert coefficients(function, d, 4).exact is None


def test_many_digits_and_a_growing_function():
    ball = coefficients("exp(x)", None, 4, digits=80).balls[4]
    with mpmath.workdps(100):
        assert abs(mpmath.mpf(ball.mid()) - mpmath.sqrt(mpmath.e / 24)) < mpmath.mpf(10) ** -80
    assert ball.rad() < arb(10) ** -80


def test_a_large_dimension_is_close_to_the_limit():
    assert coefficients("gelu", 10**9, 4).values == pytest.approx(
        coefficients("gelu", None, 4).values, abs=1e-8
    )


def test_the_function_need_only_be_defined_on_the_sphere():
    expected = integrate.quad(lambda v: math.log(math.sqrt(3) * v + 5) / 2, -1, 1)[0]
    assert coefficients("log(x + 5)", 3, 0).values[0] == pytest.approx(expected)


@pytest.mark.parametrize("dimension", [2, 3, 6])
def test_gegenbauer_polynomial(dimension):
    polynomial = [float(c) for c in learning.gegenbauer_polynomial(dimension, 5).coeffs()]
    a = (dimension - 3) / 2
    expected = special.eval_jacobi(5, a, a, 0.3) / special.eval_jacobi(5, a, a, 1)
    assert np.polynomial.polynomial.polyval(0.3, polynomial) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("function", "dimension", "degree", "message"),
    [
        ("rleu", 3, 2, "did you mean relu"),
        ("relu", 1, 2, "dimension must be"),
        ("relu", 3.0, 2, "dimension must be"),
        ("relu", 3, -1, "degree must be"),
        ("relu", 3, 10**6, "limit"),
        ("x + y", 3, 2, "y"),
        (np.tanh, 3, 2, "as text"),
        ("log(x)", 3, 2, "undefined"),
        ("log(x + 5)", None, 2, "defined"),
        ("exp(x**2)", None, 2, "grow"),
    ],
)
def test_bad_input(function, dimension, degree, message):
    with pytest.raises(InputError, match=message):
        coefficients(function, dimension, degree)
