"""Vectors and matrices, as NumPy arrays of the oracle's numbers. A 1 × 1 matrix is always a number."""

from fractions import Fraction
from functools import reduce

import numpy as np
from gmpy2 import mpq

from tests.soundness.oracle import scalars
from tests.soundness.oracle.scalars import ONE, ZERO, is_exact, is_number, of_number, sign, whole
from tests.soundness.oracle.truths import Unknown, require

MAX_SIZE = 6


def is_array(x):
    return isinstance(x, np.ndarray)


def grid(x):
    return x if is_array(x) else np.array([[of_number(x)]], dtype=object)


def matrix(rows):
    found = np.array(rows, dtype=object)
    return found[0, 0] if found.size == 1 else found


def shape(x):
    if is_number(x):
        return 1, 1
    require(is_array(x))
    return x.shape


def entries(x):
    return list(x.flat) if is_array(x) else [of_number(x)]


def entrywise(function, *args):
    """A number stands for each entry."""
    if all(map(is_number, args)):
        return function(*args)
    shapes = {shape(arg) for arg in args} - {(1, 1)}
    require(len(shapes) < 2)
    return np.frompyfunc(function, len(args), 1)(*args)


def add(a, b):
    require(shape(a) == shape(b))
    return a + b


def scale(a, b):
    require((1, 1) in (shape(a), shape(b)))
    return a * b


def matmul(a, b):
    require(shape(a)[1] == shape(b)[0])
    return matrix(grid(a) @ grid(b))


def transpose(a):
    return matrix(grid(a).T)


def power(base, exponent):
    if 1 in shape(base):
        return entrywise(scalars.power, base, of_number(exponent))
    require((count := whole(exponent)) >= 0)
    if count > 50:
        raise Unknown
    return reduce(matmul, [base] * count, eye(len(square(base))))


def square(a):
    require(shape(a)[0] == shape(a)[1])
    return grid(a)


def column(v):
    require(shape(v)[1] == 1)
    return v


def size(n):
    require((count := whole(n)) >= 1)
    if count > MAX_SIZE:
        raise Unknown
    return count


def eye(n):
    return matrix([[mpq(int(i == j)) for j in range(size(n))] for i in range(size(n))])


def dot(a, b):
    return matmul(transpose(column(a)), column(b))


def hadamard(a, b):
    require(shape(a) == shape(b))
    return a * b


def fronorm(a):
    return scalars.root_of_square(sum(x * x for x in entries(a))) if is_array(a) else abs(of_number(a))


def norm(v, order=2):
    magnitudes = [*map(abs, entries(column(v)))]
    if isinstance(order, float):
        require(order > 0)
        return scalars.greatest(*magnitudes)
    require(sign(of_number(order) - 1) >= 0)
    if order == 2:
        return fronorm(v)
    return scalars.power(sum(scalars.power(x, order) for x in magnitudes), scalars.inverse(order))


def _cofactor(a, i, j):
    rest = np.delete(np.delete(a, i, 0), j, 1)
    return (-1) ** (i + j) * (det(rest) if rest.size else ONE)


def det(a):
    a = square(a)
    return sum((x * _cofactor(a, 0, j) for j, x in enumerate(a[0]) if x != 0), ZERO)


def inv(a):
    a, factor = square(a), scalars.inverse(det(a))
    return matrix([[_cofactor(a, j, i) * factor for j in range(len(a))] for i in range(len(a))])


def floats(a):
    if not np.abs(found := grid(a).astype(float)).max() < 1e100:
        raise Unknown
    return found


def _spectrum(a):
    """Of a matrix that is known to be symmetric. An eigenvalue that is a simple fraction is found exactly."""
    if not is_array(a):
        return [a]
    values = np.linalg.eigvalsh(floats(a))
    error = 1e-12 * (1 + np.abs(values).max()) + sum(scalars.ball(x).radius for x in a.flat)

    def refined(value):
        near = mpq(Fraction(value).limit_denominator(1000))
        if abs(near - value) < error and all(map(is_exact, a.flat)):
            # Each eigenvalue this close must be the fraction itself, and not a neighbour.
            shifted = a - near * eye(len(a))
            if len(a) - _rank(shifted) == np.sum(np.abs(values - value) < 4 * error):
                return near
        return scalars.estimate(value, error)

    return [refined(float(values[0])), refined(float(values[-1]))]


def _rank(a):
    rows, rank = list(a), 0
    for j in range(a.shape[1]):
        if (pivot := next((row for row in rows if row[j]), None)) is not None:
            rows, rank = [row - pivot * (row[j] / pivot[j]) for row in rows], rank + 1
    return rank


def extreme_eigenvalues(a):
    a = square(a)
    require(
        not any(sign(a[i, j] - a[j, i]) for i in range(len(a)) for j in range(i) if a[i, j] is not a[j, i])
    )
    return _spectrum(matrix(a))


def _singular(a, position):
    tall = a if shape(a)[0] >= shape(a)[1] else transpose(a)
    return scalars.root_of_square(_spectrum(matmul(transpose(tall), tall))[position])


def entry(a, indices):
    require(len(indices) == 2 or shape(a)[1] == 1)
    i, j = [*map(whole, indices), 1][:2]
    require(1 <= i <= shape(a)[0] and 1 <= j <= shape(a)[1])
    return grid(a)[i - 1, j - 1]


def _of_entries(name, function):
    def apply(*args):
        require(not any(isinstance(arg, float) for arg in args))
        require(name not in ("exp", "log", "sqrt") or 1 in shape(args[0]))
        return entrywise(function, *args)

    return apply


FUNCTIONS = {
    **{name: _of_entries(name, function) for name, function in scalars.FUNCTIONS.items()},
    "dot": dot,
    "norm": norm,
    "dim": lambda v: mpq(shape(column(v))[0]),
    "ones": lambda n: matrix([[ONE]] * size(n)),
    "diag": lambda v: matrix(grid(eye(shape(column(v))[0])) * grid(v)),
    "fronorm": fronorm,
    "trace": lambda a: sum(square(a).diagonal()),
    "det": det,
    "inv": inv,
    "eye": eye,
    "hadamard": hadamard,
    "lmin": lambda a: extreme_eigenvalues(a)[0],
    "lmax": lambda a: extreme_eigenvalues(a)[-1],
    "smin": lambda a: _singular(a, 0),
    "smax": lambda a: _singular(a, -1),
    "opnorm": lambda a: _singular(a, -1),
}
