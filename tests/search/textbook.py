"""True claims by family, each with a change that makes it false. The claims and labels are model-labelled.

A row reads: claim | old -> new | variables | premises... The change applies to the claim and its premises.
"""

# A row is easier to read on one line.
# ruff: noqa: E501

from typing import NamedTuple

from proofkit.language import parse_claim


class Case(NamedTuple):
    family: str
    text: str
    change: tuple[str, str]
    variables: dict[str, str]
    given: list[str]

    def true(self):
        return parse_claim(self.text, self.variables, self.given)

    def false(self):
        text, *given = (part.replace(*self.change) for part in (self.text, *self.given))
        assert (text, given) != (self.text, self.given), "the change does not apply"
        return parse_claim(text, self.variables, given)


N = "n: int [1, oo)"
VECTORS = f"{N}; x: vector(n); y: vector(n)"
SMOOTH = f"{VECTORS}; L: (0, oo); f: function(vector(n), convex, smooth(L))"
STRONG = f"{VECTORS}; m: (0, oo); L: [m, oo); f: function(vector(n), strongly_convex(m), smooth(L))"
LEAST = "All(f(z) >= f(y), (z, 'vector(n)'))"
STEPS = "(t, 'int [0, n - 1]')"
NOISE = f"{VECTORS}; s: real; g: random(vector(n))"

TABLES = {
    "algebra": """
        a*b + b*c + c*a <= a**2 + b**2 + c**2 | <= -> < | a: real; b: real; c: real
        a/(b + c) + b/(a + c) + c/(a + b) >= 3/2 | 3/2 -> 1.501 | a: (0, oo); b: (0, oo); c: (0, oo)
        sqrt(a + b) <= sqrt(a) + sqrt(b) | sqrt(b) -> b | a: [0, oo); b: [0, oo)
        x <= 2*a + b**2 | 2*a -> a | x: [0, oo); a: [0, oo); b: [0, oo) | x <= a + b*sqrt(x)
        Abs(relu(a) - relu(b)) <= Abs(a - b) | a - b) -> a + b) | a: real; b: real
        2*k >= 2 | >= 2 -> >= 3 | k: int | 3*k > 1
    """,
    "elementary functions": f"""
        log(1 + x) >= x/(1 + x) | x/(1 + x) -> x/(1 + x/3) | x: (-1, oo)
        cosh(x) <= exp(x**2/2) | /2 -> /2.01 | x: real
        sin(x) >= 2*x/pi | 2*x -> 2.001*x | x: [0, pi/2]
        log(x) <= 100*x**(1/100)/E | 100*x -> 99*x | x: [1, oo)
        (1 - x/n)**n <= exp(-x) | exp(-x) -> exp(-2*x) | {N}; x: [0, n]
        x*(1 - x)**n <= 1/(E*n) | E*n -> 3*n | {N}; x: [0, 1]
        log(1 - p + p*exp(t)) - p*t <= t**2/8 | /8 -> /9 | p: [0, 1]; t: real
    """,
    "calculus": """
        Limit((1 - cos(x))/x**2, (x, 0)) == 1/2 | 1/2 -> 1 |
        Sum(k**2*r**k, (k, 1, oo)) == r*(1 + r)/(1 - r)**3 | **3 -> **2 | r: (0, 1)
        Limit((1 + a/x)**x, (x, oo)) == exp(a) | exp(a) -> 1 + a | a: (0, oo)
        Integral(log(t)**2, (t, 0, 1)) == 2 | == 2 -> == 1 |
        Integral(t*exp(-t)*sin(t), (t, 0, oo)) == 1/2 | 1/2 -> 0 |
        Integral(exp(-t)*cos(w*t), (t, 0, oo)) == 1/(1 + w**2) | 1/( -> w/( | w: real
        Integral(sin(t)**2*cos(t)**2, (t, 0, pi)) == pi/8 | /8 -> /4 |
        Integral(1/(1 + t**2), (t, 0, 1)) == pi/4 | /4 -> /3 |
    """,
    "sums": f"""
        Sum(k**2, (k, 1, n)) == n*(n + 1)*(2*n + 1)/6 | 2*n + 1 -> n + 2 | {N}
        Sum(1/sqrt(k), (k, 1, n)) <= 2*sqrt(n) | 2* -> 1.9* | {N}
        log(Product(a[t], (t, 1, n))) == Sum(log(a[t]), (t, 1, n)) | log(a[t]) -> a[t] | {N}; a: seq(1, n, (0, oo))
        Sum(x**k, (k, 0, oo)) == 1/(1 - x) | k, 0 -> k, 1 | x: (-1, 1)
        Product(1 - a[t], (t, 1, n)) >= 1 - Sum(a[t], (t, 1, n)) | >= -> <= | {N}; a: seq(1, n, [0, 1])
        Sum(a[t], (t, 1, n))**2 <= n*Sum(a[t]**2, (t, 1, n)) | n* -> 2* | {N}; a: seq(1, n, real)
        Sum(a[t]/sqrt(Sum(a[s], (s, 1, t))), (t, 1, n)) <= 2*sqrt(Sum(a[t], (t, 1, n))) | 2*sqrt -> sqrt | {N}; a: seq(1, n, (0, oo))
        a[n] <= a[0]/2**n + 2 | + 2 -> + 1 | {N}; a: seq(0, n, real) | All(a[t + 1] <= a[t]/2 + 1, {STEPS})
    """,
    "gaussians": """
        Expect(relu(z)**2, (z, Normal(0, q))) == q/2 | q/2 -> q | q: [0, oo)
        Expect(cos(z)**2, (z, Normal(0, q))) == (1 + exp(-2*q))/2 | -2*q -> -q | q: (0, oo)
        Expect(step(u)*step(v), ((u, v), Normal2(1, 1, c))) == 1/4 + asin(c)/(2*pi) | 2*pi -> pi | c: [-1, 1]
        Expect(tanh(u)*tanh(v), ((u, v), Normal2(1, 1, c))) <= 1 | <= 1 -> <= 0 | c: [-1, 1]
        Expect(z*tanh(z), (z, Normal(0, 1))) == Expect(1 - tanh(z)**2, (z, Normal(0, 1))) | 1 - -> 1 + |
    """,
    "random variables": f"""
        Prob(X >= t) <= Expect(X)/t | /t -> /(2*t) | X: random([0, 1]); t: (0, oo)
        Prob(X >= t) <= Var(X)/(Var(X) + t**2) | + t -> + 2*t | X: random([-5, 5]); t: (0, 5) | Expect(X) == 0
        Expect(exp(t*X)) <= cosh(t) | == 0 -> >= 0 | X: random([-1, 1]); t: real | Expect(X) == 0
        Expect(exp(t*X)) <= 1 + t**2*Var(X) | t**2 -> t**2/3 | X: random([-1, 1]); t: [0, 1] | Expect(X) == 0
        Var(X) <= (b - a)**2/4 | /4 -> /5 | a: real; b: (a, oo); X: random([a, b])
        Expect(log(X)) <= log(Expect(X)) | <= -> >= | X: random([1, 2])
        Var(Sum(X[i], (i, 1, n))/n) == Var(X[1])/n | ])/n -> ])/n**2 | {N}; X: iid(n, [0, 1])
        Expect(norm(y + g)**2) <= norm(y)**2 + s | + s -> - s | {NOISE} | Expect(g) == 0 | Expect(dot(g, g)) <= s
    """,
    "premises": f"""
        r <= 2*sqrt(a*b) | 2*sqrt -> sqrt | r: real; a: (0, oo); b: (0, oo) | All(r <= a/u + b*u, (u, '(0, oo)'))
        f(y) >= f(x) | f, x -> f, y | {VECTORS}; f: function(vector(n), convex) | grad(f, x) == 0
        f(x) - f(y) <= L*norm(x - y)**2/2 | /2 -> /3 | {SMOOTH} | {LEAST}
        f(x) - f(y) >= m*norm(x - y)**2/2 | m* -> L* | {STRONG} | {LEAST}
        norm(x - grad(f, x)/L - y)**2 <= (1 - m/L)*norm(x - y)**2 | 1 - m -> 1 - 3*m | {STRONG} | grad(f, y) == 0
    """,
    "matrices": f"""
        Abs(trace(A @ B)) <= fronorm(A)*fronorm(B) | fronorm -> opnorm | {N}; A: matrix(n, n); B: matrix(n, n)
        trace(A @ B) <= trace(A)*trace(B) | <= -> >= | {N}; A: psd(n); B: psd(n)
        lmax(A + B) <= lmax(A) + lmax(B) | lmax -> lmin | {N}; A: symmetric(n); B: symmetric(n)
        2*dot(x, y) <= dot(x, A @ x) + dot(y, inv(A) @ y) | inv(A) -> A | {VECTORS}; A: pd(n)
        opnorm(inv(A.T @ A + c*eye(n))) <= 1/c | 1/c -> 1/(2*c) | {N}; A: matrix(n, n); c: (0, oo)
        opnorm(inv(A.T @ A + c**2*eye(n)) @ A.T) <= 1/(2*c) | (2*c -> (3*c | {N}; A: matrix(n, n); c: (0, oo)
        smin(J)**2*dot(x, x) <= dot(x, J @ J.T @ x) | >= n -> >= 1 | {VECTORS}; p: int [1, oo); J: matrix(n, p) | p >= n
        dot(x, A @ y)**2 <= dot(x, A @ x)*dot(y, A @ y) | <= -> < | {VECTORS}; A: psd(n)
        norm(A @ x - A @ y) <= fronorm(A)*norm(x - y) | fronorm -> smin | {VECTORS}; A: matrix(n, n)
        dot(x, A.T @ y) == 0 | A.T -> A | {VECTORS}; A: matrix(n, n) | A @ x == 0
        norm(Q @ x) == norm(x) | eye(n) -> 2*eye(n) | {VECTORS}; Q: matrix(n, n) | Q.T @ Q == eye(n)
        norm(A @ y - b) >= norm(A @ x - b) | @ b -> @ y | {VECTORS}; A: matrix(n, n); b: vector(n) | A.T @ A @ x == A.T @ b
    """,
}


def _case(family, row):
    text, change, variables, *given = (part.strip() for part in row.split("|"))
    declared = dict(item.strip().split(": ") for item in variables.split(";") if item)
    return Case(family, text, tuple(change.split(" -> ")), declared, given)


CASES = [_case(family, row) for family, table in TABLES.items() for row in table.strip().splitlines()]
