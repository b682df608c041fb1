"""Steps with integrals. Each has a slip that is false."""

STEPS = {
    "the fundamental theorem along a line": (
        "f(x + y) - f(x) == Integral(dot(grad(f, x + t*y), y), (t, 0, 1)) | d: int [1, oo); L: (0, oo); "
        "f: function(vector(d), smooth(L)); x: vector(d); y: vector(d)",
        "- f(x) ==",
        "+ f(x) ==",
    ),
    "the remainder of a tangent": (
        "f(y) - f(x) - dot(grad(f, x), y - x) == Integral(dot(grad(f, x + t*(y - x)) - grad(f, x), y - "
        "x), (t, 0, 1)) | d: int [1, oo); L: (0, oo); f: function(vector(d), smooth(L)); x: vector(d); y:"
        " vector(d)",
        "- grad(f, x), y",
        "+ grad(f, x), y",
    ),
    "the integral of a derivative": (
        "g(1) - g(0) == Integral(grad(g, t), (t, 0, 1)) | g: function(real, differentiable)",
        "g(1) - g(0)",
        "g(1)",
    ),
    "a bounded integrand": (
        "Abs(Integral(f(t), (t, 0, 1))) <= c | c: (0, oo); f: map([0, 1], real) | All(Abs(f(t)) <= c, (t,"
        " '[0, 1]'))",
        "<= c |",
        "<= c/2 |",
    ),
    "a bounded factor over a half-line": (
        "Integral(f(t)*g(t), (t, 0, oo)) <= c*Integral(g(t), (t, 0, oo)) | c: (0, oo); f: map([0, oo), "
        "[0, oo)); g: map([0, oo), [0, oo)) | All(f(t) <= c, (t, '[0, oo)')); defined(Integral(g(t), (t, "
        "0, oo)))",
        "<= c*",
        "<= c/2*",
    ),
    "an equal integrand": (
        "Integral(q(t), (t, -oo, oo)) == c*Integral(p(t)/r(t), (t, -oo, oo)) | c: (0, oo); p: map(real, "
        "(0, oo)); q: map(real, (0, oo)); r: map(real, (0, oo)) | All(q(t) == c*p(t)/r(t), (t, 'real')); "
        "defined(Integral(q(t), (t, -oo, oo)))",
        "== c*Int",
        "== Int",
    ),
    "the norm of an integral": (
        "norm(Integral(H(t) @ v, (t, 0, 1))) <= Integral(opnorm(H(t))*norm(v), (t, 0, 1)) | d: int [1, "
        "oo); H: map([0, 1], matrix(d, d)); v: vector(d) | defined(Integral(opnorm(H(t))*norm(v), (t, 0, "
        "1))); defined(Integral(H(t) @ v, (t, 0, 1)))",
        "opnorm(H(t))*norm(v), (t, 0, 1)) |",
        "opnorm(H(t))*norm(v), (t, 0, 1))/2 |",
    ),
    "a sum under an integral": (
        "Integral(Sum(f(t, i), (i, 1, n)), (t, 0, 1)) == Sum(Integral(f(t, i), (t, 0, 1)), (i, 1, n)) | "
        "n: int [1, oo); f: map([0, 1], int [1, n], real) | All(defined(Integral(f(t, i), (t, 0, 1))), "
        "(i, 'int [1, n]'))",
        "(i, 1, n)) |",
        "(i, 2, n)) |",
    ),
    "a tail under an integral": (
        "Integral(Prob(X > t), (t, 0, oo)) <= Integral(2*exp(-t/s), (t, 0, oo)) | s: (0, oo); X: "
        "random([0, oo)) | All(Prob(X > t) <= 2*exp(-t/s), (t, '(0, oo)'))",
        "Integral(2*",
        "Integral(",
    ),
    "a slope along a line": (
        "Diff(f(x + t*(y - x)) - t*dot(grad(f, x), y - x), (t, s)) == dot(grad(f, x + s*(y - x)) - "
        "grad(f, x), y - x) | d: int [1, oo); f: function(vector(d), differentiable); x: vector(d); y: "
        "vector(d); s: real",
        "- grad(f, x), y - x) |",
        "+ grad(f, x), y - x) |",
    ),
    "a mean of bounded means": (
        "Expect(Expect(f(h, z), (z, D)), (h, P)) <= c | H: set; Z: set; P: law(H); D: law(Z); f: map(H, "
        "Z, [0, oo)); c: real | All(Expect(f(h, z), (z, D)) <= c, (h, 'H'))",
        "<= c |",
        "<= c - 1 |",
    ),
}
