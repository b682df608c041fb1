"""Steps that put bounds into a larger term. Each has a slip that is false."""

STEPS = {
    "sums of magnitudes": (
        "Abs(Sum(Abs(a[i]), (i, 1, n)) - Sum(Abs(b[i]), (i, 1, n))) <= Sum(Abs(a[i] - b[i]), (i, 1, n)) | "
        "n: int [1, oo); a: vector(n); b: vector(n)",
        "a[i] - b[i]",
        "a[i] + b[i]",
    ),
    "an average of gradients": (
        "norm(Sum(grad(f[i], x), (i, 1, n))/n - Sum(grad(f[i], y), (i, 1, n))/n) <= L*norm(x - y) | n: int "
        "[1, oo); d: int [1, oo); L: (0, oo); f: seq(1, n, function(vector(d), smooth(L))); x: vector(d); "
        "y: vector(d)",
        "<= L*",
        "<= L/n*",
    ),
    "a hidden layer": (
        "Abs(Sum(v[j]*relu(dot(w[j], x)), (j, 1, m)) - Sum(v[j]*relu(dot(u[j], x)), (j, 1, m)))/sqrt(m) <= "
        "sqrt(m)*R*B | m: int [1, oo); d: int [1, oo); R: (0, oo); B: (0, oo); v: vector(m); w: seq(1, m, "
        "vector(d)); u: seq(1, m, vector(d)); x: vector(d) | All(Abs(v[j]) <= 1, (j, 'int [1, m]')); "
        "All(norm(w[j] - u[j]) <= R, (j, 'int [1, m]')); norm(x) <= B",
        "sqrt(m)*R*B",
        "R*B",
    ),
    "a count below a fraction": (
        "Sum(h[t]*norm(g[t])**2/(1 + N[t]), (t, 1, T)) <= G**2*Sum(h[t]/(1 + t/2), (t, 1, T)) | d: int [1, "
        "oo); T: int [1, oo); G: (0, oo); h: seq(1, T, (0, oo)); N: seq(1, T, [0, oo)); g: seq(1, T, "
        "vector(d)) | All(norm(g[t]) <= G, (t, 'int [1, T]')); All(N[t] >= t/2, (t, 'int [1, T]'))",
        "N[t] >= t/2",
        "N[t] <= t/2",
    ),
    "an exponent": (
        "Sum(exp(-N[t]*D[t]**2/2), (t, 1, T)) <= T*exp(-m*e**2/2) | m: int [1, oo); T: int [1, oo); e: (0, "
        "oo); N: seq(1, T, real); D: seq(1, T, real) | All(N[t] >= m, (t, 'int [1, T]')); All(D[t] >= e, "
        "(t, 'int [1, T]'))",
        "D[t] >= e",
        "D[t] >= -e",
    ),
    "a mean that a bound shows to exist": (
        "Expect(norm(A @ g + e)**2) <= (L*G + s)**2 | n: int [1, oo); d: int [1, oo); L: (0, oo); G: (0, "
        "oo); s: (0, oo); A: random(matrix(n, d)); g: random(vector(d)); e: random(vector(n)) | opnorm(A) "
        "<= L; norm(g) <= G; norm(e) <= s",
        "L*G + s",
        "L*G - s",
    ),
    "powers of a matrix": (
        "norm(Sum(A**(T - t) @ B @ w[t], (t, 1, T))) <= k*W*Sum(r**(T - t), (t, 1, T)) | d: int [1, oo); T:"
        " int [1, oo); k: (0, oo); W: (0, oo); r: (0, 1); A: matrix(d, d); B: matrix(d, d); w: seq(1, T, "
        "vector(d)) | opnorm(A) <= r; opnorm(B) <= k; All(norm(w[t]) <= W, (t, 'int [1, T]'))",
        "r**(T - t)",
        "r**T",
    ),
    "a supremum over a ball": (
        "Sup(Abs(Sum(s[i]*dot(w, x[i]), (i, 1, n))), (w, 'vector(d)'), where=norm(w) <= B) <= "
        "B*Sum(Abs(s[i])*X, (i, 1, n)) | n: int [1, oo); d: int [1, oo); B: (0, oo); X: (0, oo); s: "
        "vector(n); x: seq(1, n, vector(d)) | All(norm(x[i]) <= X, (i, 'int [1, n]'))",
        "B*Sum(Abs(s[i])",
        "B*Sum((s[i])",
    ),
    "premises on the means of the terms": (
        "Expect(Sum(h*norm(g[t] - v[t])*norm(x[t] - u), (t, 1, T))) <= h*D*T*s | d: int [1, oo); T: int [1,"
        " oo); h: (0, oo); D: (0, oo); s: (0, oo); g: seq(1, T, random(vector(d))); v: seq(1, T, "
        "random(vector(d))); x: seq(1, T, random(vector(d))); u: vector(d) | All(norm(x[t] - u) <= D, (t, "
        "'int [1, T]')); All(Expect(norm(g[t] - v[t])) <= s, (t, 'int [1, T]'))",
        "h*D*T*s",
        "h*D*s",
    ),
    "a Bellman operator": (
        "Abs(Max(r[a] + g*Sum(p[a][s]*V[s], (s, 1, n)), (a, 1, m)) - Max(r[a] + g*Sum(p[a][s]*W[s], (s, 1, "
        "n)), (a, 1, m))) <= g*e | n: int [1, oo); m: int [1, oo); g: (0, 1); e: [0, oo); r: vector(m); p: "
        "seq(1, m, simplex(n)); V: vector(n); W: vector(n) | All(Abs(V[s] - W[s]) <= e, (s, 'int [1, n]'))",
        "<= g*e",
        "<= g*e/2",
    ),
    "a product": (
        "Product(1 + h*opnorm(H[t]), (t, 1, T))*norm(x) <= (1 + h*L)**T*R | d: int [1, oo); T: int [1, oo);"
        " h: (0, oo); L: (0, oo); R: (0, oo); H: seq(1, T, matrix(d, d)); x: vector(d) | All(opnorm(H[t]) "
        "<= L, (t, 'int [1, T]')); norm(x) <= R",
        "(1 + h*L)**T",
        "(1 + h*L*T)",
    ),
    "the mean of a root": (
        "Expect(sqrt(Sum(norm(g[t])**2, (t, 1, T)))) <= G*sqrt(T) | d: int [1, oo); T: int [1, oo); G: (0, "
        "oo); g: seq(1, T, random(vector(d))) | All(Expect(norm(g[t])**2) <= G**2, (t, 'int [1, T]'))",
        "G*sqrt(T)",
        "G",
    ),
    "a limit that is squeezed": (
        "Limit(f(t), (t, oo)) == 0 | c: real; f: map((0, oo), [0, oo)) | All(f(t) <= c/sqrt(t), (t, '(0, "
        "oo)'))",
        "c/sqrt(t)",
        "c*sqrt(t)",
    ),
}
