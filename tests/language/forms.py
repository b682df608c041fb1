"""A use of each form that needs variables, over one table of declarations."""

VARIABLES = {
    **{"n": "int [1, oo)", "d": "int [1, oo)", "t": "int [1, n]", "c": "real", "H": "set", "Z": "set"},
    **{"u": "H", "C": "convex_set(d)", "y": "C", "x": "vector(d)", "A": "matrix(d, d)", "F": "filtration"},
    **{"p": "simplex(n)", "q": "simplex(n)", "P": "law(H)", "D": "law(Z)", "Q": "map(Z, law(H))"},
    **{"loss": "map(H, Z, [0, 1])", "g": "map(real, real)", "a": "seq(1, n, seq(1, d, real))"},
    **{"f": "seq(1, n, function(vector(d), convex))", "r": "function([0, oo), concave, increasing)"},
    **{"X": "random([-1, 1])", "J": "random(Categorical(p))", "S": "iid(n, D)", "s": "iid(n, Rademacher)"},
    **{"W": "seq(0, n, random(vector(d)))", "G": "gaussian(n, d)", "U": "random(Uniform(0, c))"},
    **{"V": "map(H, random([0, 1]))", "K": "seq(1, n, convex_set(d))", "k": "K[t]", "b": "random(law(H))"},
}
FORMS = """
Indicator(c > 0) <= ceil(log(n, 2)) + If(c > 0, log(c), 0)
Max(a[i][1], (i, 1, J)) >= Min(a[i][1], (i, 1, n), where=i != t)
Sup(loss(h, S[1]), (h, 'H'), where=h != u) >= Inf(norm(v), (v, 'C'))
Sum(x, (i, 1, n), where=i != t) == Product(c, (i, 1, n), where=i > 1)*x
Expect(loss(h, S[1]), (h, Q(S[1]))) <= Prob(h == u, (h, b)) + Var(i, (i, p))
KL(Rademacher, Bernoulli(c)) == Expect(z, (z, Uniform(0, X)))
Expect(i, (i, Bernoulli(1/2))) == Prob(z > 0, (z, Normal(0, 1))) + Var(z, (z, Normal(0, 1)))
Expect(X, given=F[t]) <= Prob(X > 0, given=(F[t], W[0:t])) + Var(X, given=s) + Cov(X, s[J])
density(Q(S[1]), P, u) <= KL(b, P) + KL(p, q) + KL(p, Categorical(q)) + entropy(p) + entropy(P)
entropy(J) + entropy((J, s[1]), given=s[1:t]) >= information(J, s) + information(J, X, given=(s, U))
norm(x, 3) >= norm(diag(x) @ ones(d), oo) + dim(x)
norm(proj(C, x) - y) <= r(c) + norm(grad(f[J], k)) + opnorm(G)
Vanishes(X/m[n], (m, n)) and Tight(c*X, (m, 2)) and All(Limsup(1/m[1], (m, 1, w)) == 0, (w, 'sizes'))
null(g) and continuous(g)
known(W[t], F[t]) and independent(s) and independent(W[0:t], F[0], (X, U))
Exists(X <= e, (e, '(0, oo)')) and not Exists(V(h) > 1, (h, 'H'))
lesssim(f[t](x), n, n, t)
Integral(g(z), (z, 0, oo)) == Lebesgue(z, (z, 0, 1))
Family(i*c, (i, 1, n))[t] == Map(loss(h, z), (h, 'H'), (z, 'Z'))(u, S[1])
independent(Family(s[i]*X, (i, 1, n))) and belongs(f[t], 'function(vector(d), convex)')
All(All(z <= 1, (z, '[0, Sup(loss(h, w), (h, 'H'))]')), (w, 'Z'))
Sup(Expect(X*Y), (Y, 'random([0, 1])')) > 0
|c| <= ||x||
""".strip().splitlines()
