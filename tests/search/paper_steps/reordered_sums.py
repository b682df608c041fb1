"""Steps that reorder sums, or use the semidefinite order. Each has a slip that is false."""

STEPS = {
    "a part of a range": (
        "a + Sum(p[l]*Indicator(g[l] <= c), (l, m + 1, k))/n <= a + Sum(p[l], (l, 1, k)) | n: int [1, oo); "
        "a: real; c: real; m: int [0, n]; k: int [0, n]; p: seq(1, n, [0, 1]); g: seq(1, n, real)",
        "(l, 1, k)) |",
        "(l, m + 2, k)) |",
    ),
    "the magnitude of an integral": (
        "Abs(Integral(h(t), (t, 0, 1))) <= Integral(Abs(h(t)), (t, 0, 1)) | h: map(real, real) | "
        "defined(Integral(Abs(h(t)), (t, 0, 1)))",
        "<= Integral",
        ">= Integral",
    ),
    "pairs in either order": (
        "Sum(Sum(f[i][j], (j, i + 1, n)), (i, 1, n)) == Sum(Sum(f[i][j], (i, 1, j - 1)), (j, 1, n)) | n: "
        "int [1, oo); f: seq(1, n, seq(1, n, real))",
        "j - 1",
        "j",
    ),
    "a sum backwards": (
        "Sum(f[n - k], (k, 0, n - 1)) == Sum(f[k], (k, 1, n)) | n: int [1, oo); f: seq(0, n, real)",
        "(k, 1, n)",
        "(k, 0, n)",
    ),
    "the square of a sum": (
        "Expect(Sum(X[i], (i, 1, n))**2) == Sum(Sum(Expect(X[i]*X[j]), (j, 1, n)), (i, 1, n)) | n: int [1, "
        "oo); X: seq(1, n, random([0, 1]))",
        "X[i]*X[j]",
        "X[i]*X[i]",
    ),
    "a sample covariance": (
        "Expect(Sum(x[i] @ x[i].T, (i, 1, n))/n) == S | n: int [1, oo); d: int [1, oo); S: matrix(d, d); x:"
        " seq(1, n, random(vector(d))) | All(Expect(x[i] @ x[i].T) == S, (i, 'int [1, n]'))",
        ")/n)",
        "))",
    ),
    "a linear recurrence": (
        "x[T] == A**T @ x[0] | d: int [1, oo); T: int [1, oo); A: matrix(d, d); x: seq(0, T, vector(d)) | "
        "All(x[t + 1] == A @ x[t], (t, 'int [0, T - 1]'))",
        "A**T",
        "A**(T + 1)",
    ),
    "a congruence": (
        "lmax(A.T @ B @ A) <= lmax(B)*opnorm(A)**2 | n: int [1, oo); d: int [1, oo); B: psd(n); A: "
        "matrix(n, d)",
        "opnorm(A)**2",
        "opnorm(A)",
    ),
    "the semidefinite order": (
        "dot(x, A @ x) <= dot(x, B @ x) | d: int [1, oo); A: symmetric(d); B: symmetric(d); x: vector(d) | "
        "lmin(B - A) >= 0",
        "B - A",
        "A - B",
    ),
}
