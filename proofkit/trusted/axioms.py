"""The textbook theorems that a proof may use without proof. A referee must trust this table.

They are stated in the claim language, with further kinds of domain:

- `partial(D, V)`: a function from D to V that need not be defined everywhere. It may be random if V is;
- `value`: a number, a vector or a matrix;
- `information`: a σ-algebra, or any random term or tuple;
- `end(oo)`: a number, or one of the listed infinities.

A variable in `set` may be given any domain of plain values. Where every premise in `given` is defined and
true, so is `then`, for some values of `exists`.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from proofkit.language import Domain, Expr, parse_definitions, parse_domain
from proofkit.language.parser import parse_axiom


class Statement(NamedTuple):
    variables: tuple[tuple[str, Domain], ...]
    given: tuple[Expr, ...]
    exists: tuple[tuple[str, Domain], ...]
    then: Expr


@dataclass(frozen=True, eq=False)
class Axiom:
    variables: Mapping[str, str]
    given: tuple[str, ...]
    then: str
    exists: Mapping[str, str] = field(default_factory=dict)

    def read(self) -> Statement:
        return _read(self)


@cache
def _read(axiom: Axiom) -> Statement:
    names, abbreviations = (*axiom.variables, *axiom.exists), parse_definitions(ABBREVIATIONS)
    variables, exists = (
        tuple((name, parse_domain(text, names, for_axiom=True)) for name, text in table.items())
        for table in (axiom.variables, axiom.exists)
    )
    *given, then = (parse_axiom(text, names, abbreviations) for text in (*axiom.given, axiom.then))
    return Statement(variables, tuple(given), exists, then)


def _row(variables: Mapping[str, str], *statements: str, **exists: str) -> Axiom:
    """The last statement is the conclusion."""
    return Axiom(variables, statements[:-1], statements[-1], exists)


ABBREVIATIONS = {"defined(e)": "e == e", "number(e)": "e <= e"}


def _at_start(function: str) -> str:
    return f"FromAbove({function}(x), (x, a))"


def _at_end(function: str) -> str:
    return f"FromAbove({function}(-x), (x, -b))"


def _inside(relation: str) -> str:
    return f"All({relation}, (x, '(a, b)'))"


def _each(relation: str) -> str:
    return f"All({relation}, (k, 'int [a, b]'))"


_REAL_FUNCTION, _OF_TWO = "partial(real, real)", "partial(real, real, real)"
_ANY_SHAPE = {"f": "partial(real, value)"}
_F, _FG, _FGH = (dict.fromkeys(names, _REAL_FUNCTION) for names in ("f", "fg", "fgh"))
_SPAN = {"a": "end(-oo)", "b": "end(oo)"}
_NEAR = {"a": "end(-oo)", "b": "real", "L": "end(-oo, oo)"}
_RANGE = {"a": "int", "b": "int"}
_SIZE = "int [1, oo)"

NUMBERS = {
    "floor": _row({"u": "real"}, "floor(u) <= u < floor(u) + 1"),
    "stirling": _row(
        {"u": "(0, oo)"},
        "1/(12*u) - 1/(360*u**3) <= log(gamma(u + 1)) - (u + 1/2)*log(u) + u - log(2*pi)/2 <= 1/(12*u)",
    ),
}

_QUOTIENT = _inside("q(x) == f(x)/g(x) and Diff(f(x), x)/Diff(g(x), x) == h(x)")
_LHOPITAL = ("a < b", _QUOTIENT, f"{_at_start('h')} == L")
CALCULUS = {
    **{
        name: _row(
            {**_F, **_SPAN, "L": "real"}, _inside(f"Diff(f(x), x) {slope} 0"), f"{end} == L", _inside(then)
        )
        for name, slope, end, then in (
            ("rising", ">=", _at_start("f"), "f(x) >= L"),
            ("rising_strictly", ">", _at_start("f"), "f(x) > L"),
            ("falling", "<=", _at_end("f"), "f(x) >= L"),
            ("falling_strictly", "<", _at_end("f"), "f(x) > L"),
        )
    },
    "mean_value": _row(
        {**_F, "a": "real", "b": "(a, oo)"},
        "All(defined(Diff(f(x), x)), (x, '[a, b]'))",
        "f(b) - f(a) == Diff(f(x), (x, c))*(b - a)",
        c="(a, b)",
    ),
    "same_limit": _row(
        {**_FG, **_NEAR}, "a < b", _inside("f(x) == g(x)"), f"{_at_start('g')} == L", f"{_at_start('f')} == L"
    ),
    "squeeze": _row(
        {**_FG, "a": "end(-oo)", "b": "real"},
        "a < b",
        _inside("Abs(f(x)) <= g(x)"),
        f"{_at_start('g')} == 0",
        f"{_at_start('f')} == 0",
    ),
    "lhopital_zero": _row(
        {**_FGH, "q": _REAL_FUNCTION, **_NEAR},
        *(*_LHOPITAL, f"{_at_start('f')} == 0", f"{_at_start('g')} == 0"),
        f"{_at_start('q')} == L",
    ),
    "lhopital_infinite": _row(
        {**_FGH, "q": _REAL_FUNCTION, **_NEAR},
        *(*_LHOPITAL, "FromAbove(Abs(g(x)), (x, a)) == oo"),
        f"{_at_start('q')} == L",
    ),
    "limit_at_infinity": _row(
        {**_F, "a": "real", "L": "real"},
        "All(defined(f(x)), (x, '(a, oo)'))",
        "FromAbove(f(-x), (x, -oo)) == L",
        "Limit(f(x), (x, oo)) == L",
    ),
    "limit_at_minus_infinity": _row(
        {**_F, "b": "real", "L": "real"},
        "All(defined(f(x)), (x, '(-oo, b)'))",
        "FromAbove(f(x), (x, -oo)) == L",
        "Limit(f(x), (x, -oo)) == L",
    ),
    "limit_at_point": _row(
        {**_F, "c": "real", "r": "(0, oo)", "L": "real"},
        "All(defined(f(c + x)) and defined(f(c - x)), (x, '(0, r)'))",
        *("FromAbove(f(c + x), (x, 0)) == L", "FromAbove(f(c - x), (x, 0)) == L"),
        "Limit(f(x), (x, c)) == L",
    ),
    "antiderivative": _row(
        {**_FG, **_SPAN, "L": "real", "M": "real"},
        *("a < b", _inside("Diff(g(x), x) == f(x)"), f"{_at_start('g')} == L", f"{_at_end('g')} == M"),
        "Integral(f(x), (x, a, b)) == M - L",
    ),
    "integral_of_parts": _row(
        {**_ANY_SHAPE, **_SPAN, "c": "real"},
        *("a < c", "c < b", "defined(Integral(f(x), (x, a, c)) + Integral(f(x), (x, c, b)))"),
        "Integral(f(x), (x, a, b)) == Integral(f(x), (x, a, c)) + Integral(f(x), (x, c, b))",
    ),
    "integral_reversed": _row(
        {**_ANY_SHAPE, "a": "real", "b": "real"},
        "defined(Integral(f(x), (x, b, a)))",
        "Integral(f(x), (x, a, b)) == -Integral(f(x), (x, b, a))",
    ),
    "integral_at_point": _row(
        {**_F, "a": "real", "b": "real"}, "a == b", "number(f(a))", "Integral(f(x), (x, a, b)) == 0"
    ),
    "integral_linear": _row(
        {**_FG, **_SPAN, "c": "real"},
        "defined(Integral(f(x), (x, a, b)) + Integral(g(x), (x, a, b)))",
        "Integral(c*f(x) + g(x), (x, a, b)) == c*Integral(f(x), (x, a, b)) + Integral(g(x), (x, a, b))",
    ),
    "integral_between": _row(
        {**_FGH, **_SPAN},
        *("a < b", _inside("g(x) <= f(x) <= h(x)")),
        "defined(Integral(g(x), (x, a, b)) + Integral(h(x), (x, a, b)))",
        "Integral(g(x), (x, a, b)) <= Integral(f(x), (x, a, b)) <= Integral(h(x), (x, a, b))",
    ),
}

_SUM, _PRODUCT = "Sum(f(k), (k, a, b))", "Product(f(k), (k, a, b))"
_ITS_SUM = "Sum(f(k), (k, a, oo)) == L"
_NEAR_ITS_SUM = "Exists(All(Abs(Sum(f(k), (k, a, n)) - L) <= eps, (n, 'int [m, oo)')), (m, 'int [a, oo)'))"
SUMS = {
    "sum_defined": _row({**_ANY_SHAPE, **_RANGE}, _each("defined(f(k))"), f"defined({_SUM})"),
    "product_defined": _row({**_F, **_RANGE}, _each("number(f(k))"), f"defined({_PRODUCT})"),
    "sum_last": _row(
        {**_F, **_RANGE}, "a <= b", _each("number(f(k))"), f"{_SUM} == Sum(f(k), (k, a, b - 1)) + f(b)"
    ),
    "sum_of_arrays_last": _row(
        {**_ANY_SHAPE, **_RANGE}, "a < b", f"defined({_SUM})", f"{_SUM} == Sum(f(k), (k, a, b - 1)) + f(b)"
    ),
    "product_last": _row(
        {**_F, **_RANGE}, "a <= b", _each("number(f(k))"), f"{_PRODUCT} == Product(f(k), (k, a, b - 1))*f(b)"
    ),
    "series": _row(  # either implies the other
        {**_F, "a": "int", "L": "real"},
        *("All(number(f(k)), (k, 'int [a, oo)'))", f"All({_NEAR_ITS_SUM}, (eps, '(0, oo)')) or {_ITS_SUM}"),
        f"All({_NEAR_ITS_SUM} and {_ITS_SUM}, (eps, '(0, oo)'))",
    ),
    "series_telescopes": _row(
        {**_FG, "a": "int", "L": "real"},
        *("All(g(k + 1) - g(k) == f(k), (k, 'int [a, oo)'))", "Limit(g(x), (x, oo)) == L"),
        "Sum(f(k), (k, a, oo)) == L - g(a)",
    ),
    "series_between": _row(
        {**_FGH, "a": "int"},
        "All(g(k) <= f(k) <= h(k), (k, 'int [a, oo)'))",
        "defined(Sum(g(k), (k, a, oo)) + Sum(h(k), (k, a, oo)))",
        "Sum(g(k), (k, a, oo)) <= Sum(f(k), (k, a, oo)) <= Sum(h(k), (k, a, oo))",
    ),
    "geometric_series": _row({"u": "(-1, 1)", "a": "int [0, oo)"}, "Sum(u**k, (k, a, oo)) == u**a/(1 - u)"),
    "exponential_series": _row({"u": "real"}, "Sum(u**k/factorial(k), (k, 0, oo)) == exp(u)"),
}


def _mean(function: str, law: str = "m, q") -> str:
    return f"Expect({function}, (z, Normal({law})))"


def _pair(function: str) -> str:
    return f"Expect({function}, ((u, v), Normal2(p, q, c)))"


_NORMAL = {"m": "real", "q": "(0, oo)"}
_PAIR = {"p": "(0, oo)", "q": "(0, oo)", "c": "[-sqrt(p*q), sqrt(p*q)]"}
_DENSITY = "Integral(f(m + sqrt(q)*x)*phi(x), (x, -oo, oo))"
_ANGLE = "asin(c/sqrt(p*q))"
GAUSSIAN = {
    "normal_constant": _row(
        {**_F, "m": "real", "q": "real"}, "q == 0", "number(f(m))", f"{_mean('f(z)')} == f(m)"
    ),
    "normal_density": _row(
        {**_F, **_NORMAL}, f"defined({_mean('f(z)')} + {_DENSITY})", f"{_mean('f(z)')} == {_DENSITY}"
    ),
    "normal_density_nonnegative": _row(
        {**_F, **_NORMAL},
        "All(f(z) >= 0, (z, 'real'))",
        f"defined({_DENSITY})",
        f"{_mean('f(z)')} == {_DENSITY}",
    ),
    "normal_nonnegative": _row(
        {**_F, "m": "real", "q": "[0, oo)"},
        *("All(f(z) >= 0, (z, 'real'))", f"defined({_mean('f(z)')})"),
        f"{_mean('f(z)')} >= 0",
    ),
    "stein": _row(
        {**_FG, "m": "real", "q": "[0, oo)"},
        *("All(Diff(f(z), z) == g(z), (z, 'real'))", f"defined({_mean('(z - m)*f(z)')} + {_mean('g(z)')})"),
        f"{_mean('(z - m)*f(z)')} == q*{_mean('g(z)')}",
    ),
    "normal_characteristic": _row(
        {"m": "real", "q": "[0, oo)", "s": "real", "r": "real"},
        f"{_mean('cos(s*z + r)')} == exp(-s**2*q/2)*cos(s*m + r)",
    ),
    "normal_erf": _row(
        {"m": "real", "q": "[0, oo)", "s": "real", "r": "real"},
        f"{_mean('erf(s*z + r)')} == erf((s*m + r)/sqrt(1 + 2*s**2*q))",
    ),
    "pair_by_conditioning": _row(
        {"f": _OF_TWO, "g": _REAL_FUNCTION, "p": "[0, oo)", "q": "[0, oo)", "c": "real", "r": "real"},
        *("c == r*p", f"number({_pair('f(u, v)')} + {_mean('g(z)', '0, p')})"),
        "All(Expect(f(u, v), (v, Normal(r*u, q - r*c))) == g(u), (u, 'real'))",
        f"{_pair('f(u, v)')} == {_mean('g(z)', '0, p')}",
    ),
    "pair_swapped": _row(
        {"f": _OF_TWO, "p": "real", "q": "real", "c": "real"},
        f"number({_pair('f(u, v)')})",
        f"{_pair('f(u, v)')} == Expect(f(v, u), ((u, v), Normal2(q, p, c)))",
    ),
    "pair_nonnegative": _row(
        {"f": _OF_TWO, "p": "real", "q": "real", "c": "real"},
        *("All(f(u, v) >= 0, (u, 'real'), (v, 'real'))", f"defined({_pair('f(u, v)')})"),
        f"{_pair('f(u, v)')} >= 0",
    ),
    "orthant": _row(
        {**_PAIR, "s": "real", "r": "real"},
        *("s**2 == 1", "r**2 == 1"),
        f"{_pair('step(s*u)*step(r*v)')} == 1/4 + s*r*{_ANGLE}/(2*pi)",
    ),
    "pair_magnitudes": _row(_PAIR, f"{_pair('Abs(u)*Abs(v)')} == 2*(sqrt(p*q - c**2) + c*{_ANGLE})/pi"),
    "pair_erf": _row(
        {**_PAIR, "s": "real", "r": "real"},
        f"{_pair('erf(s*u)*erf(r*v)')} == 2*asin(2*s*r*c/sqrt((1 + 2*s**2*p)*(1 + 2*r**2*q)))/pi",
    ),
}

_COPIES = {"f": "partial(value, value)", "n": _SIZE, "X": "iid(n, value)"}
PROBABILITY = {
    "expectation_nonnegative": _row({"U": "random(value)"}, "U >= 0", "defined(Expect(U))", "Expect(U) >= 0"),
    "dominated": _row(
        {"U": "random(value)", "V": "random(value)"},
        "fronorm(U) <= V",
        "defined(Expect(V))",
        "defined(Expect(U))",
    ),
    "expectation_of_trace": _row(
        {"m": _SIZE, "n": _SIZE, "U": "random(matrix(m, n))", "W": "matrix(m, n)"},
        "defined(Expect(U))",
        "Expect(trace(W.T @ U)) == trace(W.T @ Expect(U))",
    ),
    "independent_dot": _row(
        {"d": _SIZE, "U": "random(vector(d))", "V": "random(vector(d))"},
        *("independent(U, V)", "defined(Expect(U) + Expect(V))"),
        "Expect(dot(U, V)) == dot(Expect(U), Expect(V))",
    ),
    "same_law": _row(
        {**_COPIES, "i": "int [1, n]"}, "defined(Expect(f(X[1])))", "Expect(f(X[i])) == Expect(f(X[1]))"
    ),
    "sum_of_copies": _row(
        _COPIES, "number(Expect(f(X[1])))", "Expect(Sum(f(X[k]), (k, 1, n))) == n*Expect(f(X[1]))"
    ),
    "variance_of_copies": _row(
        _COPIES, "defined(Var(f(X[1])))", "Var(Sum(f(X[k]), (k, 1, n))) == n*Var(f(X[1]))"
    ),
    "product_of_copies": _row(
        _COPIES, "number(Expect(f(X[1])))", "Expect(Product(f(X[k]), (k, 1, n))) == Expect(f(X[1]))**n"
    ),
    "exponential_of_copies": _row(
        _COPIES,
        "defined(Expect(exp(f(X[1]))))",
        "Expect(exp(Sum(f(X[k]), (k, 1, n)))) == Expect(exp(f(X[1])))**n",
    ),
    "gaussian_projection": _row(
        {**_F, "d": _SIZE, "g": "gaussian(d)", "w": "vector(d)"},
        f"number({_mean('f(z)', '0, norm(w)**2')})",
        f"Expect(f(dot(w, g))) == {_mean('f(z)', '0, norm(w)**2')}",
    ),
    "gaussian_entry": _row(
        {**_F, "d": _SIZE, "g": "gaussian(d)", "i": "int [1, d]"},
        f"number({_mean('f(z)', '0, 1')})",
        f"Expect(f(g[i])) == {_mean('f(z)', '0, 1')}",
    ),
    "gaussian_quadratic": _row(
        {"d": _SIZE, "g": "gaussian(d)", "A": "matrix(d, d)"},
        "Expect(dot(g, A @ g)) == trace(A) and Var(dot(g, A @ g)) == trace(A @ A) + trace(A @ A.T)",
    ),
}

_SHAPE = {"m": _SIZE, "n": _SIZE}
_MATRIX, _MATRICES = {**_SHAPE, "A": "matrix(m, n)"}, {**_SHAPE, "A": "matrix(m, n)", "B": "matrix(m, n)"}
_SQUARE, _SYMMETRIC = {"n": _SIZE, "A": "matrix(n, n)"}, {"n": _SIZE, "A": "symmetric(n)"}
_CHAINED = {**_MATRIX, "p": _SIZE, "B": "matrix(n, p)"}
MATRICES = {
    "norm_zero": _row(_MATRICES, "fronorm(A) == 0", "A == 0*B"),
    "norm_of_zero": _row(_MATRIX, "A == 0", "fronorm(A) == 0"),
    "stretch": _row(_CHAINED, "fronorm(A @ B) <= opnorm(A)*fronorm(B)"),
    "least_stretch": _row({**_MATRIX, "v": "vector(n)"}, "m >= n", "norm(A @ v) >= smin(A)*norm(v)"),
    "rayleigh": _row(
        {**_SYMMETRIC, "p": _SIZE, "V": "matrix(n, p)"},
        "lmin(A)*fronorm(V)**2 <= trace(V.T @ A @ V) <= lmax(A)*fronorm(V)**2",
    ),
    "least_eigenvector": _row(_SYMMETRIC, "dot(v, v) == 1 and dot(v, A @ v) == lmin(A)", v="vector(n)"),
    "greatest_eigenvector": _row(_SYMMETRIC, "dot(v, v) == 1 and dot(v, A @ v) == lmax(A)", v="vector(n)"),
    "extreme_eigenvector": _row(
        _SYMMETRIC, "dot(v, v) == 1 and Abs(dot(v, A @ v)) == opnorm(A)", v="vector(n)"
    ),
    "greatest_stretch": _row(_MATRIX, "dot(v, v) == 1 and norm(A @ v) == opnorm(A)", v="vector(n)"),
    "least_stretched": _row(_MATRIX, "m >= n", "dot(v, v) == 1 and norm(A @ v) == smin(A)", v="vector(n)"),
    "square_root": _row({"n": _SIZE, "A": "psd(n)"}, "A == R @ R", R="psd(n)"),
    "definite_determinant": _row({"n": _SIZE, "A": "psd(n)"}, "lmin(A)**n <= det(A) <= (trace(A)/n)**n"),
    "determinant_of_product": _row(
        {**_SQUARE, "B": "matrix(n, n)"}, "det(A @ B) == det(A)*det(B) and det(A.T) == det(A)"
    ),
    "determinant_of_multiple": _row({**_SQUARE, "c": "real"}, "det(c*A) == c**n*det(A) and det(eye(n)) == 1"),
    "sylvester": _row({**_MATRIX, "B": "matrix(n, m)"}, "det(eye(m) + A @ B) == det(eye(n) + B @ A)"),
    "schur_product": _row({"n": _SIZE, "A": "psd(n)", "B": "psd(n)"}, "lmin(hadamard(A, B)) >= 0"),
    "dot_by_entries": _row(
        {"n": _SIZE, "v": "vector(n)", "w": "vector(n)"}, "dot(v, w) == Sum(v[k]*w[k], (k, 1, n))"
    ),
    "trace_by_entries": _row(_SQUARE, "trace(A) == Sum(A[k, k], (k, 1, n))"),
}


def _of_class(classes: str, *statements: str, **constants: str) -> Axiom:
    points = {"f": f"function(vector(d), {classes})", "x": "vector(d)", "y": "vector(d)"}
    return _row({"d": _SIZE, **constants, **points}, *statements)


_GAP = "(f(y) - f(x) - dot(grad(f, x), y - x))"
_CHANGE = "(grad(f, y) - grad(f, x))"
FUNCTIONS = {
    "convex": _of_class("convex", f"{_GAP} >= 0"),
    "strongly_convex": _of_class("strongly_convex(mu)", f"{_GAP} >= mu*norm(y - x)**2/2", mu="[0, oo)"),
    "smooth_bounds": _of_class(
        "smooth(L)",
        f"-L*norm(y - x)**2/2 <= {_GAP} <= L*norm(y - x)**2/2 and norm({_CHANGE}) <= L*norm(y - x)",
        L="[0, oo)",
    ),
    "directional_derivative": _of_class(
        "differentiable", "Diff(f(x + s*y), (s, t)) == dot(grad(f, x + t*y), y)", t="real"
    ),
    "lipschitz": _of_class(
        "lipschitz(G)",
        "f(y) - f(x) <= G*norm(y - x) and norm(grad(f, x)) <= G and norm(grad(f, x))**2 <= G**2",
        G="[0, oo)",
    ),
}

_ON_SET = {"H": "set", "f": "partial(H, real)", "g": "partial(H, real)"}


def _extremes(op: str, word: str, bounded: str) -> dict[str, Axiom]:
    whole, variables = f"{op}(f(h), (h, 'H'), where=g(h) > 0)", {**_ON_SET, "u": "H"}
    every = f"All(g(h) <= 0 or (g(h) > 0 and f(h) {bounded} c), (h, 'H'))"
    return {
        f"{word}_bounds": _row(variables, f"defined({whole})", "g(u) > 0", f"f(u) {bounded} {whole}"),
        f"{word}_is_sharp": _row({**variables, "c": "real"}, "g(u) > 0", every, f"{whole} {bounded} c"),
    }


SETS = {
    "inhabited": _row({"H": "set"}, "defined(u)", u="H"),
    **_extremes("Sup", "supremum", "<="),
    **_extremes("Inf", "infimum", ">="),
    "projection": _row(
        {"d": _SIZE, "C": "convex_set(d)", "x": "vector(d)", "u": "C"},
        "dot(x - proj(C, x), u - proj(C, x)) <= 0",
    ),
    "vector_of_entries": _row(
        {**_F, "n": _SIZE},
        "All(number(f(k)), (k, 'int [1, n]'))",
        "All(v[k] == f(k), (k, 'int [1, n]'))",
        v="vector(n)",
    ),
    "extensionality": _row(
        {"A": "set", **_RANGE, **dict.fromkeys("xy", "seq(a, b, A)"), "f": "partial(seq(a, b, A), real)"},
        *(_each("x[k] == y[k]"), "defined(f(x))"),
        "f(x) == f(y)",
    ),
    "product_by_entries": _row(
        {**_CHAINED, "i": "int [1, m]", "j": "int [1, p]"}, "(A @ B)[i, j] == Sum(A[i, k]*B[k, j], (k, 1, n))"
    ),
    "image_by_entries": _row(
        {**_MATRIX, "v": "vector(n)", "i": "int [1, m]"}, "(A @ v)[i] == Sum(A[i, k]*v[k], (k, 1, n))"
    ),
    "lebesgue_between": _row(
        {**_FGH, **_SPAN},
        *("a < b", _inside("g(x) <= f(x) <= h(x)")),
        *("defined(Lebesgue(g(x), (x, a, b)))", "defined(Lebesgue(h(x), (x, a, b)))"),
        "Lebesgue(g(x), (x, a, b)) <= Lebesgue(f(x), (x, a, b)) <= Lebesgue(h(x), (x, a, b))",
    ),
}

_GIVEN = {"G": "information", "U": "random(value)"}
CONDITIONING = {
    "absolutely_integrable": _row(
        {"U": "random(value)"}, "defined(Expect(U))", "defined(Expect(fronorm(U)))"
    ),
    "conditional_nonnegative": _row(_GIVEN, "U >= 0", "defined(Expect(U))", "Expect(U, given=G) >= 0"),
    "conditional_tower": _row(
        {**_GIVEN, "K": "information"},
        *("known(G, K)", "defined(Expect(U))"),
        "Expect(Expect(U, given=K), given=G) == Expect(U, given=G)",
    ),
    "freezing": _row(
        {
            **{"A": "set", "B": "set", "f": "partial(A, B, real)", "g": "partial(A, real)"},
            **{"G": "information", "Z": "random(A)", "U": "random(B)"},
        },
        *("known(Z, G)", "independent(U, G)", "defined(Expect(f(Z, U)))"),
        "All(Expect(f(z, U)) <= g(z), (z, 'A'))",
        "Expect(f(Z, U), given=G) <= g(Z)",
    ),
    "family_known": _row(
        {"f": "partial(real, random(value))", **_RANGE, "G": "information"},
        _each("known(f(k), G)"),
        "known(Family(f(k), (k, a, b)), G)",
    ),
    "independent_grouping": _row(
        dict.fromkeys("GKM", "information"),
        "independent(G, K)",
        "independent((G, K), M)",
        "independent(G, K, M)",
    ),
}

_LAW = {"H": "set", "Q": "law(H)"}
_DRAWN = {**_LAW, "X": "random(Q)", "f": "partial(H, value)"}
_BY_LAW = "Expect(f(X)) == Expect(f(h), (h, Q))"
_BLOCKS = dict.fromkeys("UVW", "random(value)")
LAWS = {
    "copies_exist": _row({**_LAW, "n": _SIZE, "G": "information"}, "independent(X, G)", X="iid(n, Q)"),
    "mean_by_law": _row(_DRAWN, "defined(Expect(f(h), (h, Q)))", _BY_LAW),
    "law_by_mean": _row(_DRAWN, "defined(Expect(f(X)))", _BY_LAW),
    "bernoulli_mean": _row(
        {**_F, "p": "[0, 1]"},
        "number(f(0) + f(1))",
        "Expect(f(h), (h, Bernoulli(p))) == (1 - p)*f(0) + p*f(1)",
    ),
    "rademacher_mean": _row(_F, "number(f(-1) + f(1))", "Expect(f(h), (h, Rademacher)) == (f(-1) + f(1))/2"),
    "categorical_mean": _row(
        {**_F, "n": _SIZE, "p": "simplex(n)"},
        "All(number(f(k)), (k, 'int [1, n]'))",
        "Expect(f(h), (h, Categorical(p))) == Sum(p[k]*f(k), (k, 1, n))",
    ),
    "uniform_mean": _row(
        {**_F, "a": "real", "b": "(a, oo)"},
        "defined(Expect(f(h), (h, Uniform(a, b))) + Integral(f(x), (x, a, b)))",
        "Expect(f(h), (h, Uniform(a, b))) == Integral(f(x), (x, a, b))/(b - a)",
    ),
    "radon_nikodym": _row(
        {**_LAW, "P": "law(H)", "X": "random(Q)", "f": "partial(H, real)"},
        *("All(f(h) >= 0, (h, 'H'))", "defined(density(Q, P, X))", "defined(Expect(f(h), (h, P)))"),
        "density(Q, P, X) > 0 and Expect(f(X)/density(Q, P, X)) <= Expect(f(h), (h, P))",
    ),
    "change_of_measure": _row(
        {**_LAW, "P": "law(H)", "f": "partial(H, real)"},
        *("All(number(f(h) + density(Q, P, h)), (h, 'H'))", "defined(Expect(f(h), (h, Q)))"),
        "Expect(f(h), (h, Q)) == Expect(f(h)*density(Q, P, h), (h, P))",
    ),
    "bernoulli_divergence": _row(
        {"p": "[0, 1]", "q": "(0, 1)"},
        "KL(Bernoulli(p), Bernoulli(q))"
        " == If(p > 0, p*log(p/q), 0) + If(p < 1, (1 - p)*log((1 - p)/(1 - q)), 0)",
    ),
    "normal_divergence": _row(
        {"a": "real", "b": "real", "p": "(0, oo)", "q": "(0, oo)"},
        "KL(Normal(a, p), Normal(b, q)) == (log(q/p) + (p + (a - b)**2)/q - 1)/2",
    ),
    "shannon": _row(
        _BLOCKS,
        "defined(entropy((U, V, W)))",
        "entropy((U, V, W)) + entropy((W,)) <= entropy((U, W)) + entropy((V, W))",
    ),
    "entropy_of_known": _row(
        {"U": "random(value)", "V": "random(value)"},
        *("known(U, V)", "defined(entropy((U, V)))"),
        "entropy((U, V)) == entropy((V,))",
    ),
    "entropy_of_independent": _row(
        {"U": "random(value)", "V": "random(value)"},
        *("independent(U, V)", "defined(entropy((U, V)))"),
        "entropy((U, V)) == entropy((U,)) + entropy((V,))",
    ),
    "entropy_by_probabilities": _row(
        {**_RANGE, "X": "random(int [a, b])"},
        "entropy((X,)) == -Sum(Prob(X == k)*log(Prob(X == k)), (k, a, b), where=Prob(X == k) > 0)",
    ),
}

_ALONG = {**dict.fromkeys("fgh", "partial(sizes, real)"), "r": "int [0, oo)", "n": "sizes"}


def _limsup(term: str, count: str = "r", later: str = "n") -> str:
    return f"Limsup({term}, (m, {count}, {later}))"


ITERATED_LIMITS = {
    "limsup_subadditive": _row(
        _ALONG,
        "All(0 <= f(m) <= g(m) + h(m) and g(m) >= 0 and h(m) >= 0, (m, 'sizes'))",
        f"defined({_limsup('g(m)')} + {_limsup('h(m)')})",
        f"0 <= {_limsup('f(m)')} <= {_limsup('g(m)')} + {_limsup('h(m)')}",
    ),
    "limsup_of_fixed": _row(
        {**_F, "r": "int [0, oo)", "l": "int [r + 1, oo)", "n": "sizes"},
        "All(number(f(k)), (k, 'int [1, oo)'))",
        f"{_limsup('f(m[l])')} == f(n[l])",
    ),
    "limsup_outermost": _row(
        {"f": _ALONG["f"], "r": "int [0, oo)", "n": "sizes", "b": "real", "c": "real"},
        "All(f(m) >= 0, (m, 'sizes'))",
        f"All(p[r + 1] < b or {_limsup('f(m)', 'r', 'p')} <= c, (p, 'sizes'))",
        f"0 <= {_limsup('f(m)', 'r + 1')} <= c",
    ),
}

_PATH = {"f": "partial(real, value)", "g": _REAL_FUNCTION, "a": "real", "b": "[a, oo)"}
_TANGENT = (
    "Exists(All(Abs(f(x) - f(c) - v*(x - c)) <= eps*Abs(x - c), (x, '[c - delta, c + delta]')),"
    " (delta, '(0, oo)'))"
)
_SLOPE = "Diff(f(x), (x, c)) == v"
PATHS = {
    "derivative": _row(  # either implies the other
        {**_F, "c": "real", "v": "real"},
        *("All(number(f(x)), (x, 'real'))", f"All({_TANGENT}, (eps, '(0, oo)')) or {_SLOPE}"),
        f"All({_TANGENT} and {_SLOPE}, (eps, '(0, oo)'))",
    ),
    "lebesgue_dominated": _row(
        {**_PATH, "c": "[a, b]"},
        *("All(fronorm(f(x)) <= g(x), (x, '[a, b]'))", "defined(Lebesgue(g(x), (x, a, b)))"),
        "fronorm(Lebesgue(f(x), (x, a, c))) <= Lebesgue(g(x), (x, a, b))",
    ),
    "lebesgue_fundamental": _row(
        {"d": _SIZE, **dict.fromkeys("fg", "partial(real, vector(d))"), "a": "real", "b": "[a, oo)"},
        "All(Diff(g(x)[i], x) == f(x)[i], (x, '[a, b]'), (i, 'int [1, d]'))",
        "defined(Lebesgue(f(x), (x, a, b)))",
        "g(b) - g(a) == Lebesgue(f(x), (x, a, b))",
    ),
}

_MARK = "map(real, real)"
_OFF_NULL_SET = "null(E) and All(E(x) != 0 or defined(f(k, x)), {}(x, 'real'))"
_LINEAR, _OF_PAIR = "Sum(g[k]*{}(k), (k, 0, n))", "Expect(f(x, y), ((x, y), Normal2(p, q, c)))"
ALMOST_EVERYWHERE = {
    "countable_union": _row(
        {"f": _OF_TWO},
        f"All(Exists({_OFF_NULL_SET.format('')}, (E, '{_MARK}')), (k, 'int [1, oo)'))",
        _OFF_NULL_SET.format("(k, 'int [1, oo)'), "),
        E=_MARK,
    ),
    "normal_misses_null_set": _row(
        {"E": _MARK, "U": "random(Normal(0, 1))", "m": "real", "c": "(0, oo)"}, "null(E)", "E(m + c*U) == 0"
    ),
    "known_if_equal": _row({**_GIVEN, "V": "random(value)"}, "U == V", "known(V, G)", "known(U, G)"),
    "gaussian_images": _row(
        {
            **{"f": _OF_TWO, "u": _REAL_FUNCTION, "v": _REAL_FUNCTION},
            **{
                "g": "seq(0, oo, random(Normal(0, 1)))",
                "n": "int [0, oo)",
                "p": "real",
                "q": "real",
                "c": "real",
            },
        },
        *("independent(g)", "p == Sum(u(k)**2, (k, 0, n))", "q == Sum(v(k)**2, (k, 0, n))"),
        *("c == Sum(u(k)*v(k), (k, 0, n))", "All(number(f(x, y)), (x, 'real'), (y, 'real'))"),
        f"number({_OF_PAIR})",
        f"Expect(f({_LINEAR.format('u')}, {_LINEAR.format('v')})) == {_OF_PAIR}",
    ),
}

AXIOMS = {
    name: axiom
    for subject in (
        NUMBERS,
        CALCULUS,
        SUMS,
        GAUSSIAN,
        PROBABILITY,
        MATRICES,
        FUNCTIONS,
        SETS,
        CONDITIONING,
        LAWS,
        ITERATED_LIMITS,
        PATHS,
        ALMOST_EVERYWHERE,
    )
    for name, axiom in subject.items()
}
