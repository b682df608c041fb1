"""Claims to test with: true ones of every form, their mutants, and random ones."""

import ast
import re
from contextlib import suppress
from typing import NamedTuple

from proofkit.language import InputError, parse_claim


class Text(NamedTuple):
    text: str
    variables: dict
    given: tuple = ()

    def parsed(self):
        return parse_claim(self.text, self.variables, self.given)


def written(line):
    """`claim | x: domain; y: domain | given; given`."""
    text, declared, given = (part.strip() for part in f"{line}||".split("|")[:3])
    variables = dict(map(str.strip, entry.split(":")) for entry in declared.split(";") if entry)
    return Text(text, variables, tuple(entry.strip() for entry in given.split(";") if entry))


SMOOTH = "d: int [1, oo); L: (0, oo); f: function(vector(d), convex, smooth(L)); x: vector(d); y: vector(d)"
CURVED = "m: (0, 1]; f: function(real, strongly_convex(m), smooth(2)); x: real; y: real"
SEQUENCE = "T: int [1, oo); a: seq(0, T, [0, oo))"
TRUE = [
    written(line)
    for line in f"""
2*a*b <= a**2 + b**2 | a: real; b: real
a*b <= e*a**2/2 + b**2/(2*e) | a: real; b: real; e: (0, oo)
x*(1 - x) <= 1/4 | x: [0, 1]
1/x + x >= 2 | x: (0, oo)
x**3 < x | x: (0, 1)
a/c <= b/c | a: real; b: real; c: (0, oo) | a <= b
2*e/s < s/(2*L) | s: (0, oo); L: (0, oo); e: (0, oo) | L*e < s**2/4
(x**2 - 1)/(x - 1) == x + 1 | x: real | x != 1
sqrt(a*b) <= (a + b)/2 | a: [0, oo); b: [0, oo)
sqrt(x**2) == Abs(x) | x: real
sqrt(a + b) <= sqrt(a) + sqrt(b) | a: [0, oo); b: [0, oo)
Abs(a + b) <= Abs(a) + Abs(b) | a: real; b: real
Max(a, b) + Min(a, b) == a + b | a: real; b: real
relu(x) == x*step(x) | x: real
sign(x)*x >= 0 | x: real
floor(x) > x - 1 | x: real
x < 0 or x**3 >= 0 | x: real
not (x > 1 and x**2 < x) | x: real
exp(x) >= 1 + x | x: real
exp(a + b) == exp(a)*exp(b) | a: real; b: real
log(a*b) == log(a) + log(b) | a: (0, oo); b: (0, oo)
log(1 + x) <= x | x: (-1, oo)
log(x) <= log(y) | x: (0, oo); y: real | x <= y
x**a*x**b == x**(a + b) | x: (0, oo); a: real; b: real
(x**2)**(1/2) == x | x: [0, oo)
x**p <= x | x: [0, 1]; p: [1, oo)
sin(x) <= x | x: [0, oo)
sin(x)**2 + cos(x)**2 == 1 | x: real
cos(x) >= 1 - x**2/2 | x: real
tan(x) >= x | x: [0, 3/2]
tanh(x) <= x | x: [0, oo)
cosh(x) <= exp(x**2/2) | x: real
atan(x) < pi/2 | x: real
asin(x) + acos(x) == pi/2 | x: [-1, 1]
Phi(x) + Phi(-x) == 1 | x: real
Phi(-x) <= phi(x)/x | x: (0, oo)
n**2 >= n | n: int
2**n >= n + 1 | n: int [0, oo)
(1 + x)**n >= 1 + n*x | x: [-1, oo); n: int [0, oo)
factorial(n + 1) == (n + 1)*factorial(n) | n: int [0, oo)
binomial(n, 2) == n*(n - 1)/2 | n: int [0, oo)
Sum(k, (k, 1, n)) == n*(n + 1)/2 | n: int [0, oo)
Sum(1/k**2, (k, 1, n)) <= 2 - 1/n | n: int [1, oo)
Sum(r**k, (k, 0, n)) == (1 - r**(n + 1))/(1 - r) | r: [0, 1); n: int [0, oo)
Product(1 + 1/k, (k, 1, n)) == n + 1 | n: int [0, oo)
Diff(x**3, x) == 3*x**2 | x: real
Diff(Abs(x), x) == 1 | x: (0, oo)
Diff(sqrt(x), x) > 0 | x: (0, oo)
Integral(t**2, (t, 0, x)) == x**3/3 | x: real
Integral(t**2, (t, a, b)) >= 0 | a: real; b: [a, oo)
Expect(z**2, (z, Normal(m, q))) == m**2 + q | m: real; q: [0, oo)
norm(u + v)**2 == norm(u)**2 + 2*dot(u, v) + norm(v)**2 | d: int [1, oo); u: vector(d); v: vector(d)
dot(u, v) <= norm(u)*norm(v) | d: int [1, oo); u: vector(d); v: vector(d)
norm(u + v) <= norm(u) + norm(v) | d: int [1, oo); u: vector(d); v: vector(d)
norm(A @ v) <= opnorm(A)*norm(v) | m: int [1, oo); n: int [1, oo); A: matrix(m, n); v: vector(n)
norm(A @ v) >= smin(A)*norm(v) | A: matrix(3, 2); v: vector(2)
dot(v, A @ v) >= 0 | n: int [1, oo); A: psd(n); v: vector(n)
dot(v, A @ v) <= lmax(A)*norm(v)**2 | n: int [1, oo); A: symmetric(n); v: vector(n)
trace(A @ B) == trace(B @ A) | n: int [1, oo); A: matrix(n, n); B: matrix(n, n)
(A @ B).T == B.T @ A.T | A: matrix(2, 2); B: matrix(2, 2)
det(A @ B) == det(A)*det(B) | A: matrix(2, 2); B: matrix(2, 2)
A @ inv(A) == eye(2) | A: pd(2)
trace(A) >= 0 | A: psd(2)
A[1, 2] == A[2, 1] | A: symmetric(2)
v[1]**2 <= norm(v)**2 | v: vector(3)
Var(X) == Expect(X**2) - Expect(X)**2 | X: random([-1, 1])
Var(X) <= 1/4 | X: random([0, 1])
Expect(X)**2 <= Expect(X**2) | X: random([-2, 2])
Prob(X >= t) <= Expect(X)/t | X: random([0, 5]); t: (0, oo)
Prob(X >= 1/2) >= 2*Expect(X) - 1 | X: random([0, 1])
Prob(X > 0 or Y > 0) <= Prob(X > 0) + Prob(Y > 0) | X: random(real); Y: random(real)
Expect(X*Y) == Expect(X)*Expect(Y) | X: random([-1, 1]); Y: random([-1, 1]) | independent(X, Y)
Var(X + Y) == Var(X) + Var(Y) | X: random([-1, 1]); Y: random([-1, 1]) | independent(X, Y)
Expect(X) <= Expect(Y) | X: random([0, 1]); Y: random([0, 1]) | X <= Y
Expect(exp(X)) >= 1 + Expect(X) | X: random([-1, 1])
Var(Sum(X[i], (i, 1, n))) == n*Var(X[1]) | n: int [1, oo); X: iid(n, [0, 1])
f(x - grad(f, x)/L) <= f(x) - norm(grad(f, x))**2/(2*L) | {SMOOTH}
f(y) >= f(x) + dot(grad(f, x), y - x) | {SMOOTH}
norm(grad(f, x) - grad(f, y)) <= L*norm(x - y) | {SMOOTH}
f((x + y)/2) <= (f(x) + f(y))/2 | f: function(real, convex); x: real; y: real
f(x) - f(y) <= G*Abs(x - y) | G: [0, oo); f: function(real, lipschitz(G)); x: real; y: real
(grad(f, x) - grad(f, y))*(x - y) >= m*(x - y)**2 | {CURVED}
Sum(a[t + 1] - a[t], (t, 0, T - 1)) == a[T] - a[0] | T: int [0, oo); a: seq(0, T, real)
Sum(a[t], (t, 0, T)) >= a[0] | T: int [0, oo); a: seq(0, T, [0, oo))
a[T] <= a[0]/2**T | {SEQUENCE} | All(a[t + 1] <= a[t]/2, (t, 'int [0, T - 1]'))
Sum(a[t], (t, 1, T)) <= a[0] + 2*T | {SEQUENCE} | All(a[t + 1] <= a[t]/2 + 1, (t, 'int [0, T - 1]'))
p <= 1 | p: real; n: int [1, oo) | All(p <= k, (k, 'int [1, n]'))
All(k*x <= n*x, (k, 'int [0, n]')) | x: [0, oo); n: int [0, oo)
All(u*x <= x, (u, '[0, 1]')) | x: [0, oo)
""".strip().splitlines()
]

SWAPS = [
    *[
        ("<=", "<"),
        (">=", ">"),
        ("<=", ">="),
        (">=", "<="),
        ("<=", "=="),
        (">=", "=="),
        ("==", "!="),
        (" < ", " > "),
    ],
    *[
        (" + ", " - "),
        (" - ", " + "),
        (" or ", " and "),
        (" and ", " or "),
        ("not ", ""),
        (".T", ""),
        ("**2", ""),
    ],
    *[("Max", "Min"), ("Abs", ""), ("sin(", "cos("), ("exp", "cosh"), ("step", "sign"), ("Sum", "Product")],
    *[
        ("lmax", "lmin"),
        ("opnorm", "smin"),
        ("smin", "smax"),
        ("Var", "Expect"),
        ("trace", "det"),
        ("sqrt", ""),
    ],
]
WIDER = [
    *[
        ("(0,", "[0,"),
        ("(0, oo)", "real"),
        ("[0, oo)", "real"),
        ("[0,", "[-1,"),
        ("[1,", "[0,"),
        ("(-1,", "[-1,"),
    ],
    *[("1)", "1]"), ("1]", "2]"), ("int ", ""), ("[a,", "(-oo,"), ("psd", "symmetric")],
    *[
        ("pd(", "psd("),
        ("symmetric(n)", "matrix(n, n)"),
        ("symmetric(2)", "matrix(2, 2)"),
        ("(3, 2)", "(2, 3)"),
    ],
    *[(", convex", ""), ("smooth(L)", "smooth(2*L)"), ("strongly_convex(m)", "convex"), ("(G)", "(G + 1)")],
    *[("seq(0,", "seq(1,"), (" T,", " T - 1,"), ("vector(n)", "vector(m)"), ("vector(d)", "vector(2)")],
    *[("3/2", "2"), ("iid(n", "iid(n - 1"), ("[0, oo)", "[-2, oo)")],
]
HOLES = ["{0}/{0} - 1", "0*log({0})", "sqrt({0})**2 - {0}", "0/({0} - 1)", "{0}**-1*{0} - 1", "0*asin({0})"]


def replacements(text, pairs):
    for old, new in pairs:
        for match in re.finditer(re.escape(old), text):
            yield text[: match.start()] + new + text[match.end() :]


def edits(text, names):
    yield from replacements(text, SWAPS)
    for match in re.finditer(r"\b(\d+|[A-Za-z])\b", text):
        old = match[0]
        others = [str(int(old) + 1), str(int(old) - 1)] if old.isdigit() else [*set(names) - {old}]
        for new in sorted(others):
            yield text[: match.start()] + new + text[match.end() :]


def mutants(claim):
    """Near twins, most of them false or undefined somewhere."""
    yield from (claim._replace(text=text) for text in edits(claim.text, claim.variables))
    for index, given in enumerate(claim.given):
        others = claim.given[:index] + claim.given[index + 1 :]
        yield claim._replace(given=others)
        yield from (claim._replace(given=(*others, text)) for text in edits(given, claim.variables))
    for name, domain in claim.variables.items():
        for wider in replacements(domain, WIDER):
            yield claim._replace(variables={**claim.variables, name: wider})
        if isinstance(ast.parse(claim.text, mode="eval").body, ast.Compare) and "(" not in domain[1:]:
            yield from (claim._replace(text=f"{claim.text} + ({hole.format(name)})") for hole in HOLES)


def readable_mutants(claim):
    for twin in mutants(claim):
        with suppress(InputError):
            twin.parsed()
            yield twin


DOMAINS = [
    "real",
    "[0, oo)",
    "(0, oo)",
    "[0, 1]",
    "(0, 1)",
    "[-1, 1]",
    "(-oo, 0]",
    "int",
    "int [0, oo)",
    "[1, 3]",
]
FORMS = [
    *[
        "({} + {})",
        "({} - {})",
        "({}*{})",
        "({}/{})",
        "({})**2",
        "({})**3",
        "({})**{}",
        "({})**(1/2)",
        "({})**-1",
    ],
    *[f"{name}({{}})" for name in ("Abs", "sqrt", "log", "exp", "floor", "sign", "step", "relu")],
    *[f"{name}({{}})" for name in ("sin", "cos", "tan", "tanh", "atan", "asin", "Phi")],
    *["Max({}, {})", "Min({}, {})", "(-{})"],
]
# Pairs that are equal, or in order, under side conditions that a careless rule would drop.
LAWS = [
    *[
        "{0}/{0} == 1",
        "sqrt({0})**2 == {0}",
        "sqrt({0}**2) == {0}",
        "log(exp({0})) == {0}",
        "exp(log({0})) == {0}",
    ],
    *[
        "log({0}*{1}) == log({0}) + log({1})",
        "log({0}**2) == 2*log({0})",
        "sqrt({0}*{1}) == sqrt({0})*sqrt({1})",
    ],
    *[
        "({0}**2)**{1} == {0}**(2*{1})",
        "{0}**{1}*{0} == {0}**({1} + 1)",
        "{0}**{1} > 0",
        "{0}**{1} >= 0",
        "0*{0} == 0",
    ],
    *[
        "{0} - {0} == 0",
        "{0}**0 == 1",
        "0**{0} == 0",
        "{0}**2 > 0",
        "{0}**2 >= {0}",
        "Abs({0}) >= {1}",
        "{0} <= {1}",
    ],
    *[
        "sign({0})**2 == 1",
        "step({0}) + step(-{0}) == 1",
        "floor({0}) == {0}",
        "asin(sin({0})) == {0}",
        "{0} != {1}",
    ],
    *["1/(1/{0}) == {0}", "{0}*{1} >= 0", "{0} < {1} or {0} >= {1}", "atan(tan({0})) == {0}", "1/{0} > 0"],
    *[
        "Diff({0}, x) >= 0",
        "Diff({0}, x) == Diff({0}, x)",
        "Diff({0} - {0}, x) == 0",
        "Diff({0}*{1}, x) <= 1",
    ],
    *["Sum({0}, (k, 1, y)) == y*{0}", "Sum({0} + k, (k, 0, 2)) >= 3", "Sum({0}, (x, 1, 2)) == 2*{0}"],
    *[
        "All({0} <= {1}, (x, 'int [0, 2]'))",
        "All({0} >= 0, (y, '[0, x]'))",
        "Product({0}, (k, 1, y)) == {0}**y",
    ],
]
RANDOM_LAWS = [
    *[
        "Expect({0}) >= 0",
        "Expect({0}*{1}) == Expect({0})*Expect({1})",
        "Var({0}) <= Expect({0}**2)",
        "Var({0}) > 0",
    ],
    *[
        "Prob({0} > 0) <= Expect({0})",
        "Prob({0} >= {1}) + Prob({0} <= {1}) == 1",
        "Expect({0}) <= {0}",
        "Var({0}) == 0",
    ],
    *[
        "Expect(1/{0}) >= 1/Expect({0})",
        "Expect({0} + {1}) == Expect({0}) + Expect({1})",
        "independent({0}, {1})",
    ],
    *["Prob({0} > 0 and {1} > 0) == Prob({0} > 0)*Prob({1} > 0)", "Expect({0}) <= Expect({1})"],
]


def formula(draw, depth):
    if not depth or draw.random() < 0.25:
        return draw.choice(["x", "x", "x", "y", "y", "1", "2", "(1/2)", "0"])
    return "(" + draw.choice(FORMS).format(formula(draw, depth - 1), formula(draw, depth - 1)) + ")"


def random_claim(draw):
    variables = {name: draw.choice(DOMAINS) for name in "xy"}
    depth, laws, given = draw.choice([0, 1, 1, 2]), LAWS, []
    if draw.random() < 0.25:
        laws = RANDOM_LAWS
        variables = {name: f"random({draw.choice(DOMAINS[3:6] + DOMAINS[-1:])})" for name in "xy"}
        given = draw.choice([[], ["independent(x, y)"]])
    if draw.random() < 0.3:
        given.append(f"{formula(draw, 1)} {draw.choice(['<', '<=', '!=', '>='])} {formula(draw, 1)}")
    return Text(draw.choice(laws).format(formula(draw, depth), formula(draw, depth)), variables, tuple(given))
