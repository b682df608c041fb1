"""Steps on series, matrices, moments and derivatives. Each has a slip that is false."""

STEPS = {
    "a multiple of a series": (
        "Sum(2*c*a[k], (k, 0, oo)) == 2*c*Sum(a[k], (k, 0, oo)) | c: real; a: seq(0, oo, real) | "
        "defined(Sum(a[k], (k, 0, oo)))",
        "== 2*c",
        "== c",
    ),
    "the Bellman equation": (
        "Sum(g**k*r[k], (k, 0, oo)) == r[0] + g*Sum(g**k*r[k + 1], (k, 0, oo)) | g: (0, 1); r: seq(0, oo, "
        "[0, 1])",
        "+ g*Sum",
        "+ Sum",
    ),
    "a difference of series": (
        "Sum(g**k*r[k], (k, 0, oo)) - Sum(g**k*s[k], (k, 0, oo)) == Sum(g**k*(r[k] - s[k]), (k, 0, oo)) | "
        "g: (0, 1); r: seq(0, oo, [0, 1]); s: seq(0, oo, [0, 1])",
        "r[k] - s[k]",
        "r[k] + s[k]",
    ),
    "a head and a tail": (
        "Sum(g**k*r[k], (k, 0, oo)) == Sum(g**k*r[k], (k, 0, T - 1)) + Sum(g**k*r[k], (k, T, oo)) | T: int "
        "[1, oo); g: (0, 1); r: seq(0, oo, [0, 1])",
        "T - 1",
        "T",
    ),
    "exponents add": (
        "A**(m + n) @ x == A**m @ (A**n @ x) | n: int [1, oo); m: int [1, oo); d: int [1, oo); A: matrix(d,"
        " d); x: vector(d)",
        "m + n",
        "m*n",
    ),
    "a last factor": (
        "A**(m - 1) @ A == A**m | m: int [1, oo); d: int [1, oo); A: matrix(d, d)",
        "@ A ==",
        "@ A.T ==",
    ),
    "the covariance of a Gaussian": (
        "Expect(z @ z.T) == eye(d) | d: int [1, oo); z: gaussian(d)",
        "== eye",
        "== 2*eye",
    ),
    "the mean of a form": (
        "Expect(dot(x, A @ x)) == trace(A @ S) | d: int [1, oo); A: matrix(d, d); S: matrix(d, d); x: "
        "random(vector(d)) | Expect(x @ x.T) == S",
        "A @ S",
        "A",
    ),
    "a vector that an equation defines": (
        "Expect(norm(y - Expect(y))**2) == Expect(norm(A @ (x - Expect(x)))**2) | n: int [1, oo); d: int "
        "[1, oo); A: matrix(n, d); b: vector(n); x: random(vector(d)); y: random(vector(n)) | y == A @ x + "
        "b; defined(Expect(norm(x)**2))",
        "A @ (x - Expect(x))",
        "A @ x",
    ),
    "regret by arms": (
        "Sum(D[A[t]], (t, 1, T)) == Sum(D[i]*Sum(Indicator(A[t] == i), (t, 1, T)), (i, 1, n)) | n: int [1, "
        "oo); T: int [1, oo); D: seq(1, n, [0, 1]); A: seq(1, T, int [1, n])",
        "A[t] == i",
        "A[t] <= i",
    ),
    "one subgaussian tail": (
        "Prob(X - mu >= sqrt(2*s**2*log(1/e))) <= e | mu: real; s: (0, oo); e: (0, 1); X: random(real) | "
        "All(Expect(exp(l*(X - mu))) <= exp(l**2*s**2/2), (l, 'real'))",
        "2*s**2*log",
        "s**2/2*log",
    ),
    "the slope of a log-partition function": (
        "Diff(log(Sum(p[i]*exp(l*x[i]), (i, 1, n))), l) == Sum(p[i]*x[i]*exp(l*x[i]), (i, 1, "
        "n))/Sum(p[i]*exp(l*x[i]), (i, 1, n)) | n: int [1, oo); l: real; p: seq(1, n, (0, 1]); x: vector(n)",
        "p[i]*x[i]*",
        "p[i]*l*",
    ),
    "the slope of a squared length": (
        "Diff(norm(x + t*v)**2, t) == 2*dot(x + t*v, v) | d: int [1, oo); t: real; x: vector(d); v: "
        "vector(d)",
        "== 2*",
        "== ",
    ),
    "exponential weights": (
        "log(Sum(p[i]*exp(-h*l[i]), (i, 1, n))) <= -h*Sum(p[i]*l[i], (i, 1, n)) + h**2/2*Sum(p[i]*l[i]**2, "
        "(i, 1, n)) | n: int [1, oo); h: (0, oo); p: simplex(n); l: seq(1, n, [0, oo))",
        "h**2/2",
        "h**2/3",
    ),
    "a norm by its entries": (
        "fronorm(A)**2 == Sum(Sum(A[i, j]**2, (j, 1, n)), (i, 1, m)) | n: int [1, oo); m: int [1, oo); A: "
        "matrix(m, n)",
        "A[i, j]**2",
        "A[i, j]",
    ),
    "chances add up": (
        "Sum(Prob(X == k), (k, 1, n)) == 1 | n: int [1, oo); X: random(int [1, n])",
        "(k, 1, n)",
        "(k, 2, n)",
    ),
    "total probability": (
        "Prob(Y > 0) == Sum(Prob(Y > 0 and X == k), (k, 1, n)) | n: int [1, oo); X: random(int [1, n]); Y: "
        "random(real)",
        " and X",
        " or X",
    ),
    "a mean by its tails": (
        "Expect(N) == Sum(Prob(N >= k), (k, 1, n)) | n: int [1, oo); N: random(int [0, n])",
        "N >= k",
        "N > k",
    ),
    "a divergence below chi squared": (
        "KL(Bernoulli(p), Bernoulli(q)) <= (p - q)**2/(q*(1 - q)) | p: [0, 1]; q: (0, 1)",
        "(q*(1 - q))",
        "2",
    ),
}
