import math
from fractions import Fraction

import numpy as np
import pytest

from proofkit import learning
from proofkit.language import InputError


@pytest.mark.parametrize(("dimension", "norm"), [(2, math.pi / math.sqrt(2)), (3, 4 / math.sqrt(3))])
def test_the_bound_for_a_constant_is_its_norm(dimension, norm):
    found = learning.barron_bound("1", "relu", dimension=dimension)
    assert found.bound == pytest.approx(norm, rel=1e-15)
    assert found.left_out == 0


def test_polynomials_that_agree_on_the_sphere_have_one_bound():
    first = learning.barron_bound("x1**2 + x2**2 + x1*x3", "gelu", dimension=3)
    second = learning.barron_bound("3 - x3**2 + x1*x3", "gelu", dimension=3)
    assert first.bound == pytest.approx(second.bound, rel=1e-14)


def test_the_bound_is_invariant_under_rotation():
    turned = learning.barron_bound("(3*x7/5 - 4*x900/5)**4", "relu", dimension=1000)
    plain = learning.barron_bound("x1**4", "relu", dimension=1000)
    assert turned.bound == pytest.approx(plain.bound, rel=1e-14)
    assert plain.energies == pytest.approx(
        learning.gegenbauer_coefficients("x**4", dimension=1000, degree=4).values ** 2
    )


def test_a_vanishing_coefficient_makes_the_bound_infinite():
    found = learning.barron_bound("x1*x2*x3", "relu", dimension=3)
    assert found.bound == math.inf
    assert learning.barron_bound("x1*x2*x3", "relu(x - 1/2)", dimension=3).bound < math.inf
    with pytest.raises(InputError, match="infinite"):
        found.density([[1, 0, 0]])


def test_a_cut_reports_what_it_leaves_out():
    found = learning.barron_bound("x1 + x1*x2*x3", "relu", dimension=3, degree=2)
    assert found.bound == pytest.approx(2 * math.sqrt(3))
    assert found.left_out == pytest.approx(27 / 105)


@pytest.mark.parametrize(("function", "degree"), [("x1**3*x2 - x2 + 2", None), ("exp(x2)", 20)])
def test_the_density_rebuilds_the_function(function, degree):
    found = learning.barron_bound(function, "1/(1 + exp(1 - x))", dimension=2, degree=degree)
    angles = np.linspace(0, 2 * np.pi, 128, endpoint=False)
    w = np.column_stack([np.cos(angles), np.sin(angles)])
    x1, x2 = x = math.sqrt(2) * w[17]
    density = found.density(w)
    expected = x1**3 * x2 - x2 + 2 if degree is None else math.exp(x2)
    assert np.mean(density / (1 + np.exp(1 - w @ x))) == pytest.approx(expected, abs=1e-9)
    assert math.sqrt(np.mean(density**2)) == pytest.approx(found.bound)
    assert found.left_out < 1e-30


@pytest.mark.parametrize(("dimension", "degree"), [(2, 0), (2, 4), (3, 1), (3, 4), (5, 3)])
def test_the_harmonic_basis_is_orthogonal_and_complete(dimension, degree):
    basis = learning.harmonic_basis(dimension, degree)
    gram = np.array([[learning.sphere_mean(a * b, dimension) for a in basis] for b in basis])
    assert len(basis) == learning.harmonic_dimension(dimension, degree)
    assert ((gram != Fraction(0)) == np.eye(len(basis), dtype=bool)).all()


@pytest.mark.parametrize(
    ("function", "message"),
    [
        ("x4", "no coordinate x4"),
        ("sin(x1)", "give the degree"),
        ("sin(x1*x2)", "must be a polynomial"),
        ("x1**1000", "limit"),
        ("y", "y"),
        (3, "as text"),
    ],
)
def test_bad_input(function, message):
    with pytest.raises(InputError, match=message):
        learning.barron_bound(function, "relu", dimension=3)
