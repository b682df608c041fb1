"""Steps on random indices, unions of events and minimisers. Each has a slip that is false."""

STEPS = {
    "conditional steps add up": (
        "Sum(Expect(a[t]), (t, 0, T - 1))/T <= (Expect(V[0]) - Expect(V[T]))/(h*T) + h*c | T: int [1, oo); "
        "h: (0, oo); c: (0, oo); a: seq(0, T, random([0, 1])); V: seq(0, T, random([0, 5])); F: filtration "
        "| All(Expect(V[t + 1], given=F[t]) <= V[t] - h*a[t] + h**2*c, (t, 'int [0, T - 1]'))",
        "+ h*c |",
        "|",
    ),
    "two bad events": (
        "Prob(R > a + b) <= 2*e | a: (0, oo); b: (0, oo); e: (0, oo); R: random(real); X: random(real); Y: "
        "random(real) | R <= X + Y; Prob(X > a) <= e; Prob(Y <= b) >= 1 - e",
        "<= 2*e",
        "<= e",
    ),
    "the pulls of all arms": (
        "Sum(Sum(Indicator(A[t] == i), (t, 1, T)), (i, 1, n)) == T | n: int [1, oo); T: int [1, oo); A: "
        "seq(1, T, int [1, n])",
        "== T",
        "== n",
    ),
    "a wider range": (
        "Sup(f(x), (x, 'A'), where=g(x) <= a) <= Sup(f(x), (x, 'A'), where=g(x) <= b) | A: set; x0: A; a: "
        "real; b: [a, oo); f: map(A, [0, 1]); g: map(A, real) | g(x0) <= a",
        "[a, oo)",
        "(-oo, a]",
    ),
    "quadratic growth": (
        "f(w) - f(u) >= mu/2*norm(w - u)**2 | d: int [1, oo); mu: (0, oo); C: convex_set(d); f: "
        "function(vector(d), strongly_convex(mu)); w: C; u: C | All(f(u) <= f(z), (z, 'C'))",
        "mu/2*",
        "mu*",
    ),
    "first-order optimality": (
        "dot(grad(f, u), w - u) >= 0 | d: int [1, oo); C: convex_set(d); f: function(vector(d), "
        "differentiable); w: C; u: C | All(f(u) <= f(z), (z, 'C'))",
        "w - u) >=",
        "w - u) <=",
    ),
    "a clipped sum": (
        "Sum(Min(1, c/sqrt(t)), (t, 1, T)) <= 2*c*sqrt(T) | T: int [1, oo); c: (0, oo)",
        "2*c*sqrt",
        "c*sqrt",
    ),
    "close to a square-integrable variable": (
        "Expect(X**2) <= 2*Expect(Y**2) + 2*c**2 | c: (0, oo); X: random(real); Y: random(real) | Abs(X - "
        "Y) <= c; defined(Expect(Y**2))",
        "2*Expect(Y**2)",
        "Expect(Y**2)",
    ),
    "importance weights": (
        "Expect(l[i]*Indicator(I == i)/p[i]) == l[i] | n: int [1, oo); i: int [1, n]; l: vector(n); p: "
        "simplex(n); I: random(p) | p[i] > 0",
        "/p[i])",
        ")",
    ),
    "an unbiased gradient": (
        "Expect(g[I]) == Sum(g[i], (i, 1, n))/n | n: int [1, oo); d: int [1, oo); g: seq(1, n, vector(d)); "
        "I: random(int [1, n]) | All(Prob(I == i) == 1/n, (i, 'int [1, n]'))",
        "))/n",
        "))",
    ),
    "the variance of a sampled gradient": (
        "Expect(norm(g[I] - v)**2) == Sum(norm(g[i] - v)**2, (i, 1, n))/n | n: int [1, oo); d: int [1, oo);"
        " v: vector(d); g: seq(1, n, vector(d)); I: random(int [1, n]) | All(Prob(I == i) == 1/n, (i, 'int "
        "[1, n]'))",
        "))/n",
        "))",
    ),
    "the variance of a binomial": (
        "Var(Sum(B[i], (i, 1, n))) == n*p*(1 - p) | n: int [1, oo); p: [0, 1]; B: iid(n, Bernoulli(p))",
        "n*p*(1 - p)",
        "n*p",
    ),
}
