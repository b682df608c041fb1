"""Steps with entries, eigenvalues and products of matrices. Each has a slip that is false."""

STEPS = {
    "a rate that multiplies a distance": (
        "(1 - 1/k)**t*norm(x - y) <= exp(-t/k)*norm(x - y) | d: int [1, oo); k: (1, oo); t: (0, oo); "
        "x: vector(d); y: vector(d)",
        "exp(-t/k)",
        "exp(-2*t/k)",
    ),
    "the inverse of a diagonal matrix": (
        "y.T @ inv(diag(a)) @ y >= norm(y)**2/c | d: int [1, oo); a: vector(d); y: vector(d); c: (0, oo) "
        "| All(0 < a[i] <= c, (i, 'int [1, d]'))",
        "**2/c",
        "**2*c",
    ),
    "a multiple of the semidefinite order": (
        "lmin(M - b*eye(d)) >= 0 | d: int [1, oo); M: psd(d); c: (0, oo); b: real | lmin(c*M - "
        "c*b*eye(d)) >= 0",
        "M - b*eye",
        "M - 2*b*eye",
    ),
    "a sparse vector": (
        "norm(x, 1) <= sqrt(S)*norm(x) | d: int [1, oo); x: vector(d); S: (0, oo) | Sum(Indicator(x[i] !="
        " 0), (i, 1, d)) <= S",
        "sqrt(S)*",
        "sqrt(S)/2*",
    ),
    "an orthogonal matrix inside a product": (
        "U @ D @ U.T @ U @ E2 @ U.T == U @ D @ E2 @ U.T | n: int [1, oo); U: matrix(n, n); D: matrix(n, "
        "n); E2: matrix(n, n) | U.T @ U == eye(n)",
        "D @ E2 @",
        "E2 @ D @",
    ),
    "the inverse of a rotated matrix": (
        "inv(U @ D @ U.T) == U @ inv(D) @ U.T | n: int [1, oo); U: matrix(n, n); D: pd(n) | U.T @ U == "
        "eye(n)",
        "== U @ inv(D) @ U.T",
        "== U.T @ inv(D) @ U",
    ),
    "a small change in the Frobenius norm": (
        "lmin(H) >= l/2 | n: int [1, oo); l: (0, oo); H: symmetric(n); H0: symmetric(n) | lmin(H0) >= l; "
        "fronorm(H - H0) <= l/2",
        ">= l/2 |",
        ">= l |",
    ),
    "a bound on every entry": (
        "fronorm(H - H0) <= n*e | n: int [1, oo); e: (0, oo); H: matrix(n, n); H0: matrix(n, n) | "
        "All(All(Abs(H[i, j] - H0[i, j]) <= e, (j, 'int [1, n]')), (i, 'int [1, n]'))",
        "n*e",
        "sqrt(n)*e",
    ),
    "regularised inverses": (
        "opnorm(inv(A + l*eye(d)) @ (A - B) @ inv(B + l*eye(d))) <= opnorm(A - B)/l**2 | d: int [1, oo); "
        "l: (0, oo); A: psd(d); B: psd(d)",
        "/l**2",
        "/l",
    ),
    "powers of a short step": (
        "norm((eye(d) - e*H)**T @ v) <= (1 - e*l)**T*norm(v) | d: int [1, oo); T: int [1, oo); e: (0, "
        "oo); l: (0, oo); H: symmetric(d); v: vector(d) | lmin(H) >= l; e*lmax(H) <= 1",
        "(1 - e*l)",
        "(1 - 2*e*l)",
    ),
    "an orthonormal combination": (
        "norm(Sum(c[i]*v[i], (i, 1, n)))**2 == Sum(c[i]**2, (i, 1, n)) | n: int [1, oo); d: int [1, oo); "
        "c: seq(1, n, real); v: seq(1, n, vector(d)) | All(All(dot(v[i], v[j]) == Indicator(i == j), (j, "
        "'int [1, n]')), (i, 'int [1, n]'))",
        "== Sum(c[i]**2",
        "== Sum(c[i]",
    ),
    "a proximal step": (
        "h(p) + norm(p - v)**2/(2*e) + norm(u - p)**2/(2*e) <= h(u) + norm(u - v)**2/(2*e) | d: int [1, "
        "oo); e: (0, oo); h: function(vector(d), convex); p: vector(d); u: vector(d); v: vector(d) | "
        "All(h(p) + norm(p - v)**2/(2*e) <= h(z) + norm(z - v)**2/(2*e), (z, 'vector(d)'))",
        "norm(u - p)**2/(2*e)",
        "norm(u - p)**2/e",
    ),
    "a power of a distance": (
        "Abs(x - c)**p <= 2**(p - 1)*(Abs(x)**p + Abs(c)**p) | p: (1, 2]; c: real; x: real",
        "2**(p - 1)",
        "2**(p - 2)",
    ),
    "the logarithm of a positive vector": (
        "log(v)[i] <= v[i] - 1 | n: int [2, oo); i: int [1, n]; v: vector(n) | All(v[k] > 0, (k, 'int [1,"
        " n]'))",
        "v[k] > 0",
        "v[k] != 0",
    ),
}
