"""Steps between chances, and sums over the values of a variable. Each has a slip that is false."""

STEPS = {
    "a union over the entries": (
        "Prob(norm(X) > t) <= Sum(Prob(Abs(X[i]) > t/sqrt(d)), (i, 1, d)) | d: int [1, oo); t: (0, oo); "
        "X: random(vector(d))",
        "t/sqrt(d)",
        "t",
    ),
    "all of independent copies": (
        "Prob(All(X[i] <= t, (i, 'int [1, n]'))) == Prob(X[1] <= t)**n | n: int [1, oo); t: real; X: "
        "iid(n, real)",
        "**n",
        "**(n + 1)",
    ),
    "a product of indicators": (
        "Product(Indicator(x[k] <= c), (k, 1, n)) == Indicator(All(x[k] <= c, (k, 'int [1, n]'))) | n: "
        "int [1, oo); c: real; x: seq(1, n, real)",
        "All(x[k] <= c",
        "All(x[k] < c",
    ),
    "a maximum under an exponential": (
        "Expect(exp(l*Max(X[i], (i, 1, n)))) <= Sum(Expect(exp(l*X[i])), (i, 1, n)) | n: int [1, oo); l: "
        "(0, oo); X: seq(1, n, random([-1, 1]))",
        "(i, 1, n)) |",
        "(i, 2, n)) |",
    ),
    "the mean of a maximum": (
        "Expect(Max(X[i], (i, 1, n))) <= log(Sum(Expect(exp(l*X[i])), (i, 1, n)))/l | n: int [1, oo); l: "
        "(0, oo); X: seq(1, n, random([-1, 1]))",
        "n)))/l",
        "n)))/(2*l)",
    ),
    "a union over a random index": (
        "Prob(M[N] > c and N >= n) <= Sum(Prob(M[s] > c), (s, n, T)) | T: int [1, oo); c: real; n: int "
        "[1, T]; M: seq(1, T, random(real)); N: random(int [1, T])",
        "(s, n, T)",
        "(s, n + 1, T)",
    ),
    "a square of one term": (
        "Sum(p[i]*(l[i]*Indicator(I == i)/p[i])**2, (i, 1, n)) == l[I]**2/p[I] | n: int [1, oo); I: int "
        "[1, n]; p: seq(1, n, (0, 1]); l: seq(1, n, real)",
        "== l[I]**2/p[I]",
        "== l[I]**2",
    ),
    "an average of independent vectors": (
        "Expect(norm(Sum(g[i], (i, 1, n))/n - m0)**2) <= s**2/n | n: int [1, oo); d: int [1, oo); s: (0, "
        "oo); m0: vector(d); g: seq(1, n, random(vector(d))) | independent(g); All(Expect(g[i]) == m0, "
        "(i, 'int [1, n]')); All(Expect(norm(g[i] - m0)**2) <= s**2, (i, 'int [1, n]'))",
        "s**2/n",
        "s**2/n**2",
    ),
    "the least of means whose sum is bounded": (
        "Min(Expect(norm(g[t])**2), (t, 1, T)) <= B/T | d: int [1, oo); T: int [1, oo); B: real; g: "
        "seq(1, T, random(vector(d))) | Sum(Expect(norm(g[t])**2), (t, 1, T)) <= B",
        "B/T",
        "B/T**2",
    ),
    "a conditional variance": (
        "Expect(norm(g)**2, given=F[0]) == norm(G)**2 + Expect(norm(g - G)**2, given=F[0]) | d: int [1, "
        "oo); F: filtration; g: random(vector(d)); G: random(vector(d)) | Expect(g, given=F[0]) == G; "
        "defined(Expect(norm(g)**2)); known(G, F[0])",
        "norm(G)**2 +",
        "-norm(G)**2 +",
    ),
    "a moment that a bound shows to exist": (
        "Expect(dot(v, X)**2) <= M*norm(v)**2 | d: int [1, oo); v: vector(d); X: random(vector(d)); M: "
        "real | Expect(norm(X)**2) <= M",
        "M*norm(v)**2",
        "M*norm(v)",
    ),
    "an event that a premise ties to another": (
        "Prob(X == 1) <= Prob(Y == 0) | X: random(int); Y: random(int); Z: random(int) | X != 1 or (Z == "
        "0 and Y == 0)",
        "Z == 0 and",
        "Z == 0 or",
    ),
    "a union over two indices": (
        "Prob(Exists(Exists(X[i][j] > t, (j, 'int [1, m]')), (i, 'int [1, n]'))) <= m*n*e | m: int [1, "
        "oo); n: int [1, oo); t: real; e: real; X: seq(1, n, seq(1, m, random(real))) | "
        "All(All(Prob(X[i][j] > t) <= e, (j, 'int [1, m]')), (i, 'int [1, n]'))",
        "m*n*e",
        "n*e",
    ),
    "a mean by the values of a count": (
        "Expect(Y*R) == Sum(r*Expect(Y*Indicator(R == r)), (r, 1, m)) | m: int [1, oo); Y: random([0, "
        "1]); R: random(int [0, m])",
        "(r, 1, m)",
        "(r, 2, m)",
    ),
    "information in a function of a variable": (
        "information(X, Z) <= information(X, Y) | X: random(int [1, 4]); Y: random(int [1, 4]); Z: "
        "random(int [1, 4]); g: map(int [1, 4], int [1, 4]) | Z == g(Y)",
        "g(Y)",
        "g(X)",
    ),
}
