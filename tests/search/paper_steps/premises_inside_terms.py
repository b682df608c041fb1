"""Steps whose premises speak of a part of a term, or of other events. Each has a slip that is false."""

STEPS = {
    "an equation under a conditional mean": (
        "Expect(norm(M @ x)**2, given=F[t]) == Expect(norm(x - h*A @ x)**2, given=F[t]) | d: int [1, oo); "
        "t: int [0, oo); h: real; F: filtration; A: random(matrix(d, d)); M: random(matrix(d, d)); x: "
        "random(vector(d)) | M == eye(d) - h*A; defined(Expect(norm(M @ x)**2))",
        "x - h*A",
        "x + h*A",
    ),
    "a chance from a distribution function": (
        "Prob(Y == j) == c[j] - c[j - 1] | n: int [1, oo); j: int [1, n]; c: seq(0, n, real); Y: random(int"
        " [1, n]) | All(Prob(Y <= k) == c[k], (k, 'int [0, n]'))",
        "- c[j - 1]",
        "",
    ),
    "two ways to fail": (
        "Prob(X == Y) >= 1 - e | e: (0, 1); r: (0, 1); X: random(real); Y: random(real); Z: random(real) | "
        "Prob(X != Y and Z < r) <= e/2; Prob(Z >= r) <= e/2",
        "1 - e |",
        "1 - e/2 |",
    ),
    "the slope along a line": (
        "Diff(exp(f(x + s*v)), (s, 0)) == exp(f(x))*dot(grad(f, x), v) | d: int [1, oo); f: "
        "function(vector(d), differentiable); x: vector(d); v: vector(d)",
        "exp(f(x))*",
        "",
    ),
    "an entry below a length": (
        "Abs(x[k]) <= norm(x - y) + Abs(y[k]) | d: int [1, oo); k: int [1, d]; x: vector(d); y: vector(d)",
        " + Abs",
        " - Abs",
    ),
    "a left inverse": (
        "x == S(y) | d: int [1, oo); S: map(vector(d), vector(d)); G: map(vector(d), vector(d)); x: "
        "vector(d); y: vector(d) | G(x) == y; All(S(G(u)) == u, (u, 'vector(d)'))",
        "== S(y)",
        "== G(y)",
    ),
    "a recurrence from a later start": (
        "h[t] == r**(t - s + 1)*h[s - 1] | s: int [1, oo); t: int [s, oo); r: [0, 1]; h: seq(s - 1, t, "
        "real) | All(h[k] == r*h[k - 1], (k, 'int [s, t]'))",
        "s + 1",
        "s",
    ),
    "the mean of a conditional bound": (
        "Expect(Y) <= Expect(X) + Sum(Expect(norm(x[i] - z)**2), (i, 1, n)) | n: int [1, oo); d: int [1, "
        "oo); F: filtration; X: random([0, 1]); Y: random([0, 1]); x: seq(1, n, random(vector(d))); z: "
        "random(vector(d)) | Expect(Y, given=F[0]) <= X + Sum(norm(x[i] - z)**2, (i, 1, n)); "
        "All(defined(Expect(norm(x[i] - z)**2)), (i, 'int [1, n]'))",
        "Expect(X) + ",
        "",
    ),
    "a trace by its entries": (
        "trace(H) == Sum(c[i], (i, 1, n)) | n: int [1, oo); H: matrix(n, n); c: vector(n) | All(H[i, i] == "
        "c[i], (i, 'int [1, n]'))",
        "Sum(c[i]",
        "Sum(-c[i]",
    ),
    "a constant that is read off": (
        "lesssim(norm(A @ x)**2 + Abs(dot(x, y)), n, c) | n: int [1, oo); d: int [1, oo); c: (0, oo); A: "
        "matrix(n, d); x: vector(d); y: vector(d) | opnorm(A) <= c*sqrt(n); norm(x) <= c; norm(y) <= c**2*n",
        "n, c)",
        "sqrt(n), c)",
    ),
    "a bound that holds on a range": (
        "Sum(D[i]*N[i], (i, 1, n), where=D[i] <= e) <= e*T | n: int [1, oo); T: int [1, oo); e: (0, oo); D:"
        " seq(1, n, [0, oo)); N: seq(1, n, [0, oo)) | Sum(N[i], (i, 1, n)) == T",
        "e*T",
        "e",
    ),
    "a bound that holds on an event": (
        "Expect(Indicator(N >= u)*sqrt(c/N)*g) <= sqrt(c/u)*G | c: (0, oo); u: (0, oo); G: (0, oo); N: "
        "random([1, oo)); g: random([0, G])",
        "N >= u",
        "N <= u",
    ),
    "a norm on the right": (
        "fronorm(X @ (W - ones(n) @ ones(n).T/n))**2 <= r**2*fronorm(X)**2 | n: int [1, oo); d: int [1, "
        "oo); r: (0, 1); X: matrix(d, n); W: matrix(n, n) | opnorm(W - ones(n) @ ones(n).T/n) <= r",
        "r**2",
        "r**3",
    ),
}
