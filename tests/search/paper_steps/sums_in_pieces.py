"""Steps that cut, cancel or weigh sums. Each has a slip that is false."""

STEPS = {
    "differences that cancel": (
        "Sum(c*(f(y[t]) - f(y[t + 1])) + norm(z[t] - u)**2/2 - norm(z[t + 1] - u)**2/2, (t, 0, T)) <= c*D"
        " + R**2 | n: int [1, oo); T: int [1, oo); c: (0, oo); D: (0, oo); R: (0, oo); f: "
        "function(vector(n), convex); u: vector(n); y: seq(0, T + 1, vector(n)); z: seq(0, T + 1, "
        "vector(n)) | All(f(u) <= f(v), (v, 'vector(n)')); f(y[0]) - f(u) <= D; norm(z[0] - u) <= R",
        "c*D + R**2",
        "c*D",
    ),
    "members that are 0 or 1": (
        "Sum(w[k]**2, (k, 1, n)) == w[1]**2*(Sum(b[k], (k, 2, n)) + 1) | n: int [2, oo); w: seq(1, n, "
        "real); b: seq(2, n, int [0, 1]) | All(w[i] == If(b[i] == 1, w[1], 0), (i, 'int [2, n]'))",
        ") + 1)",
        ") + 2)",
    ),
    "all terms but one": (
        "D*(T - N[a]) <= Sum(g[i]*N[i], (i, 1, m)) | m: int [1, oo); T: int [1, oo); a: int [1, m]; D: "
        "(0, oo); g: seq(1, m, [0, oo)); N: seq(1, m, [0, oo)) | Sum(N[i], (i, 1, m)) == T; All(i == a or"
        " g[i] >= D, (i, 'int [1, m]'))",
        "T - N[a]",
        "T",
    ),
    "a sum of vectors in two parts": (
        "Sum(G[l] @ v[l], (l, 1, k)) == Sum(G[l] @ v[l], (l, 1, T)) + Sum(G[l] @ v[l], (l, T + 1, k)) | "
        "d: int [1, oo); k: int [1, oo); T: int [0, k]; G: seq(1, k, matrix(d, d)); v: seq(1, k, "
        "vector(d))",
        "T + 1, k",
        "T + 2, k",
    ),
    "rising weights": (
        "Sum(1/eta[t]*(a[t] - a[t + 1]), (t, 1, T)) <= D/eta[T] | T: int [1, oo); D: (0, oo); a: seq(1, T"
        " + 1, [0, D]); eta: seq(1, T, (0, oo)) | All(eta[t + 1] <= eta[t], (t, 'int [1, T - 1]'))",
        "D/eta[T]",
        "D/eta[1]",
    ),
    "a series with its head apart": (
        "Sum(a[k], (k, 1, oo)) <= a[1] + c*Sum(b[k], (k, 2, oo)) | c: (0, oo); a: seq(1, oo, [0, oo)); b:"
        " seq(1, oo, [0, oo)) | All(a[k] <= c*b[k], (k, 'int [2, oo)')); defined(Sum(b[k], (k, 2, oo)))",
        "a[1] + ",
        "",
    ),
    "a series below a multiple of another": (
        "Sum(l[j]/(l[j] + r), (j, 1, oo)) <= Sum(l[j], (j, 1, oo))/r | r: (0, oo); l: seq(1, oo, (0, oo))"
        " | defined(Sum(l[j], (j, 1, oo)))",
        "oo))/r",
        "oo))/(2*r)",
    ),
    "a tail of the exponential series": (
        "Sum(l**k*c**k/factorial(k), (k, 2, oo)) == exp(l*c) - 1 - l*c | l: (0, oo); c: (0, oo)",
        "- 1 - l*c",
        "- 1",
    ),
    "moments below a geometric series": (
        "Sum(l**k*M[k]/factorial(k), (k, 2, oo)) <= v*l**2/(2*(1 - b*l)) | l: (0, oo); b: (0, oo); v: (0,"
        " oo); M: seq(2, oo, [0, oo)) | b*l < 1; All(M[k] <= factorial(k)*v*b**(k - 2)/2, (k, 'int [2, "
        "oo)'))",
        "(1 - b*l)",
        "(1 + b*l)",
    ),
    "a line that goes on from the one before": (
        "s == Sum(b[k], (k, 1, n))/n | n: int [1, oo); s: real; a: seq(1, n, real); b: seq(1, n, real) | "
        "s == Sum(a[k], (k, 1, n))/n; All(b[k] - a[k] == 0, (k, 'int [1, n]'))",
        "b[k] - a[k]",
        "b[k] + a[k]",
    ),
    "three pieces of one sum": (
        "Sum(Max(a[k], 0), (k, 1, n)) == Sum(a[k], (k, 1, i - 1)) + Max(a[i], 0) | n: int [1, oo); i: int"
        " [1, n]; a: seq(1, n, real) | All(a[k] > 0, (k, 'int [1, i - 1]')); All(a[k] < 0, (k, 'int [i + "
        "1, n]'))",
        "a[k] < 0",
        "a[k] < 1",
    ),
    "a sum taken backwards": (
        "Sum(1/(n + 1 - k), (k, 1, n)) == Sum(1/k, (k, 1, n)) | n: int [1, oo)",
        "n + 1 - k",
        "n + 2 - k",
    ),
    "a falling sequence": (
        "a[n] <= a[i] | n: int [2, oo); i: int [1, n]; a: seq(1, n, real) | All(a[k + 1] <= a[k], (k, "
        "'int [1, n - 1]'))",
        "a[k + 1] <=",
        "a[k + 1] >=",
    ),
    "a geometric series whose ratio may be 0": (
        "Sum(p*(1 - p - q)**k, (k, 0, oo)) == p/(p + q) | p: (0, 1]; q: [0, 1] | p + q <= 1",
        "== p/",
        "== q/",
    ),
    "a constant from exponents": (
        "lesssim(a**2/s**2, n/l**3, c) | a: real; c: (0, oo); l: (0, oo); n: (0, oo); s: (0, oo) | l**2/n"
        " <= c*s**2; Abs(a) <= c/sqrt(l)",
        "l**3",
        "l**4",
    ),
    "terms that are only carried along": (
        "sqrt(n*log(log(n, 2) + 1) + x**2) <= 3*n**(3/5) + x | n: int [1, oo); x: [0, oo) | "
        "sqrt(n*log(log(n, 2) + 1)) <= 3*n**(3/5)",
        ") + x |",
        ") + x/2 |",
    ),
    "a supremum that its bound shows to exist": (
        "Sup(f(h) - g(h), (h, 'H'))/2 <= c | H: set; c: real; f: map(H, real); g: map(H, real) | All(f(h)"
        " - 2*c <= g(h), (h, 'H'))",
        "- 2*c",
        "- 3*c",
    ),
}
