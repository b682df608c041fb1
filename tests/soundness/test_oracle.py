"""The oracle gives claims the meaning that the docs give them, and admits what it cannot tell."""

import ast
import random
from pathlib import Path

import mpmath
import pytest
from gmpy2 import mpq

from proofkit.language.domain_reader import WORDS
from proofkit.language.domains import FunctionClass
from proofkit.language.operators import OPERATORS
from tests.soundness import oracle
from tests.soundness.claims import TRUE, written
from tests.soundness.oracle import Judge, arrays, domains, judge, kinds, laws, scalars
from tests.soundness.oracle.members import Function, Random, Sequence, Source, Spline, Table, Token
from tests.soundness.sampling import failure, points


def coin(*faces, die):
    return Random((die,), lambda outcome: mpq(faces[outcome[die]]))


def matrix(*rows):
    return arrays.matrix([[*map(mpq, row)] for row in rows])


FIRST, SECOND = (Source((mpq(1, 2), mpq(1, 2))) for _ in range(2))
NORMAL = Source()
MAGNITUDE = [Spline(mpq(-1), jump=mpq(2))]
UNIT = domains.Interval(mpq(0), mpq(1), "[]")
PAIR = domains.Points([Token(0), Token(1)])
POINT = {
    "x": mpq(0),
    "n": mpq(2),
    "X": coin(0, 1, die=FIRST),
    "Y": coin(1, 0, die=FIRST),
    "Z": coin(0, 1, die=SECOND),
    "g": Random((NORMAL,), lambda outcome: outcome[NORMAL]),
    "v": matrix([3], [4]),
    "A": matrix([1, 1], [0, 1]),
    "a": Sequence(0, [mpq(5), mpq(7)]),
    "f": Function(mpq(0), MAGNITUDE),
    "convex": Function(mpq(0), MAGNITUDE, at_kink=mpq(1, 2)),
    "E": mpq(1),
    "H": PAIR,
    "h": Token(0),
    "loss": Table((PAIR,), (), {((Token(0),),): mpq(1), ((Token(1),),): mpq(3)}),
    "P": laws.finite([mpq(1, 4), mpq(3, 4)], PAIR.members),
    "Q": laws.finite([mpq(1)], [Token(0)]),
    "p": matrix(["1/2"], ["1/2"]),
    "C": domains.Box([UNIT, UNIT]),
    "r": Function(mpq(0), [Spline(mpq(1))], mpq(0), UNIT),
    "F": Random((FIRST,), lambda outcome: Sequence(0, [Token(0), Token(outcome[FIRST])], True, True)),
}
MEANINGS = {
    True: """
        0**0 == 1
        Limsup(m[2]/(m[1] + m[2]), (m, 2, Family(1, (k, 1, oo)))) < 1/100
        Limsup(m[1]/(m[1] + m[2]), (m, 2, Family(1, (k, 1, oo)))) > 99/100
        Limsup((-1)**m[1]*m[2], (m, 1, Family(k, (k, 1, oo)))) == 2
        Limsup(m[1], (m, 0, Family(3, (k, 1, oo)))) == 3
        not Vanishes(X/m[2], (m, 1)) and not Vanishes(X*m[1]/(m[1] + m[2]), (m, 2))
        not Tight(X*m[1], (m, 1))
        not continuous(Map(step(t - 1), (t, 'real'))) and not null(Map(step(t - 1), (t, 'real')))
        1/x > 0 or x == 0
        E == 1 and builtin.E > 2
        0.1 + 0.2 == 0.3
        Sum(1/x, (k, 1, 0)) == 0
        Sum(n, (n, 1, n + 1)) == 6
        Sum(v, (k, 1, 0)) == 0*v
        X + Y == 1
        X == 0 or X == 1
        X == 0 or X == 1 or All(k > 1, (k, 'int [0, 1]'))
        not All(X == k, (k, 'int [0, 0]'))
        Prob(All(X == k, (k, 'int [0, 0]'))) == 1/2
        independent(X, Z) and not independent(X, Y)
        Expect(X*Expect(X)) == 1/4 and Var(X + Z) == 1/2
        Expect(Sum(Expect(k*X), (k, 1, X))) == 1/4
        All(0 == 1, (u, '(x, 0]')) and All(0 == 1, (u, 'vector(x)')) and All(0 == 1, (u, 'int (0, 1)'))
        All(0 == 1, (h, 'function(real, lipschitz(-1))')) and All(0 == 1, (U, 'random([1, 0])'))
        All(0 == 1, (h, 'function(real, strongly_convex(2), smooth(1))'))
        norm(v) == 5 and v - v == 0 and dot(v**2, Max(v, 4)) == 100
        (A**3)[1, 2] == 3 and A**0 == eye(2) and A @ inv(A) == eye(2)
        lmin(v @ v.T) == 0 and opnorm(v @ v.T) == 25
        grad(convex, 0) == 0 and grad(f, 1) == 1
        Diff(x**2, x) == 0 and Diff(Diff(x + f(y), x), (y, 0)) == 0
        1.772 < Integral(exp(-t**2), (t, -oo, oo)) < 1.773
        1.644 < Sum(1/k**2, (k, 1, oo)) < 1.645
        2.718 < Limit((1 + 1/t)**t, (t, oo)) < 2.719
        0.797 < Expect(Abs(g)) < 0.798
        Expect(erf(30*(g + 4))) < 0.99998
        0.333 < Expect(step(u)*step(w), ((u, w), Normal2(1, 1, 1/2))) < 0.334
        If(x > 0, 1/x, 2) == 2 and If(x > 0, v, 0) + v == v and Indicator(X > 0) == X
        Sum(1/k, (k, 0, 2), where=k > 0) == 3/2 and Product(k, (k, 0, 3), where=k > 0) == 6
        Max(a[k], (k, 0, X)) == 5 + 2*X and Min(a[k], (k, 0, 1), where=k > 0) == 7
        Sup(loss(u), (u, 'H')) == 3 and Inf(loss(u), (u, 'H'), where=u != h) == 3
        0.99 < Sup(t, (t, '(0, 1)')) < 1.01 and -0.01 < Inf(1/k, (k, 'int [1, oo)')) < 0.01
        Exists(loss(u) > 2, (u, 'H')) and Prob(Exists(X == k, (k, 'int [0, 1]'))) == 1
        All(All(k <= 3, (k, 'int [0, Sup(loss(u), (u, 'H'))]')), (w, 'H'))
        Expect(loss(u), (u, P)) == 5/2 and Var(k, (k, p)) == 1/4 and Prob(k > X, (k, Rademacher)) == (1 - X)/2
        Expect(1/k, (k, Bernoulli(1))) == 1 and 0.33 < Expect(t**2, (t, Uniform(0, 1))) < 0.34
        Expect(X + Z, given=Y) == X + 1/2 and Var(X + Z, given=F[1]) == 1/4 and Prob(X > 0, given=F[0]) == 1/2
        known(Y, F[3]) and known(X*Z, (Y, Z)) and known(F[0], F[1]) and Cov(X, Y) == -1/4
        independent(F[1], Z) and independent(Family(If(k == 1, X, Z), (k, 1, 2))) and independent(a)
        density(Q, P, h) == 4 and 1.38 < KL(Q, P) < 1.39 and KL(p, p) == 0 and 0.69 < entropy(p) < 0.7
        0.49 < KL(Normal(1, 1), Normal(0, 1)) < 0.51 and entropy(Q) == 0
        1.38 < entropy((X, Z)) < 1.39 and 0.69 < information(X, Z, given=(X + Z)*(2 - X - Z)) < 0.7
        norm(v, 1) == 7 and norm(v, oo) == 4 and diag(v) @ ones(2) == v and dim(v) == ceil(3/2)
        proj(C, v) == ones(2) and grad(r, 1/2) == 1 and 2.9 < log(8, 2) < 3.1
        Family(1/k, (k, 0, 2))[1] == 1 and a[1:1][1] == 7 and Map(1/t, (t, 'real'))(2) == 1/2 and defined(a)
    """,
    False: """
        Exists(X == k, (k, 'int [0, 1]'))
        Exists(0 == 0, (u, '(x, 0]'))
        Expect(X, given=F[1]) == Expect(X)
        known(X, F[0])
        independent(X, Z, (X - Z)**2)
        independent(Family(X + k, (k, 1, 2)))
        All(density(Q, Q, u) <= 1, (u, 'H'))
        lesssim(X, Y)
        belongs(f, 'function(real, concave)')
        belongs(f, 'function(real, differentiable)')
        All(u(0) <= u(1/1000) + 1/2, (u, 'function([0, 1], convex)'))
        All(independent(U, W), (U, 'iid(2, Rademacher)'), (W, 'iid(2, Rademacher)'))
        X == 0
        not X == 0
        X <= Expect(X)
        All(X != t, (t, 'real'))
        All(X == 0, (k, 'int [1, 2]')) or All(X == 1, (k, 'int [1, 2]'))
        All(Expect(X*U) == Expect(X)*Expect(U), (U, 'random([0, 1])'))
        All(h(0) + h(2) >= 2*h(1), (h, 'function(real)'))
        All(b[0] <= b[1], (b, 'seq(0, 1, real)'))
        All(B @ A == A @ B, (B, 'matrix(2, 2)'))
        All(0 == 1, (b, 'seq(1, 0, [1, 0])'))
        g > 0
        exp(-1000) <= 0
    """,
    "undefined": """
        0*(1/x) == 0
        not 1/x > 0
        (-8)**(1/3) < 0
        Prob(1/X > 0) >= 0
        v + 1 == v
        v <= v
        exp(A) == exp(A)
        A**-1 == inv(A)
        a[2] == a[2]
        a[1/2] == a[1/2]
        Sum(eye(k), (k, 1, 2)) == 0
        grad(f, 0) == 0
        Diff(Abs(x), x) == 0
        Diff(step(x), x) == 0
        Diff(sqrt(Abs(x)), x) == 0
        Diff(Diff(x + a[y], x), (y, 1)) == 0
        Diff(Diff(Abs(x + y)*(x + y), x), (y, 0)) == 0
        Limit(sign(t), (t, 0)) == 0
        Limit(log(t), (t, oo)) > 0
        Sum(1/k, (k, 1, oo)) > 0
        Integral(1/t, (t, -1, 1)) == 0
        Expect(1/g) == 0
        Expect(exp(z**2), (z, Normal(0, 1))) > 0
        Expect(z, (z, Normal(0, -1))) == 0
        If(1/x > 0, 1, 1) == 1
        Max(k, (k, 1, 0)) == 0
        Sup(t, (t, 'real')) > 0
        Sup(1/t, (t, '(0, 1)')) > 0
        Min(k, (k, 0, 1), where=1/k > 0) == 1
        Expect(1/X, given=Y) == 1
        KL(P, Q) >= 0
        KL(v, v) == 0
        KL(Normal(0, 1), Uniform(0, 1)) >= 0
        Expect(k, (k, Bernoulli(2))) == 2
        defined(Family(1/k, (k, 0, 2)))
        Map(t, (t, '[0, 1]'))(2) == 2
        grad(r, 0) == 1
        norm(v, 1/2) > 0
        Limsup(m[1], (m, 1, Family(1, (k, 1, oo)))) > 0
        Limsup(1/(m[1] - 1), (m, 1, Family(1, (k, 1, oo)))) == 0
        Limsup(1, (m, 1, Family(k - 1, (k, 1, oo)))) == 1
        Vanishes(1/(X*m[1]), (m, 1))
    """,
    "unknown": """
        lesssim(X, 1)
        Exists(t**2 == 2, (t, 'real'))
        belongs(f, 'function(real, convex, lipschitz(1))')
        All(t**2 >= 0, (t, 'real'))
        All(U <= 1, (U, 'random([0, 1])'))
        All(u == u, (u, '[0, 1/x]'))
        g != 0
        sin(1)**2 + cos(1)**2 == 1
        step(sqrt(2)**2 - 2) == 0
        Limit(sin(t), (t, oo)) == 0
        Limit(1/log(t), (t, oo)) > 0
        Sup(norm(u), (u, 'simplex(3)')) == 1
    """,
}


@pytest.mark.parametrize(
    ("text", "meaning"),
    [(line.strip(), meaning) for meaning, lines in MEANINGS.items() for line in lines.strip().splitlines()],
)
def test_a_claim_has_its_documented_meaning(text, meaning):
    assert oracle.truth(text, POINT) == meaning


@pytest.mark.parametrize(
    "text",
    [
        "Vanishes(X*m[2]/m[1], (m, 2))",
        "Tight(X*m[2], (m, 1))",
        "continuous(f)",
        "null(Map(Indicator(t == 1), (t, 'real')))",
        "Sup(norm(u), (u, 'simplex(2)')) == 1",
    ],
)
def test_what_is_numerical_only_seems_to_hold(text):
    truth = Judge().claim(text, POINT)
    assert truth.seems_to_hold and not truth.holds


@pytest.mark.parametrize("claim", TRUE, ids=lambda claim: claim.text)
def test_a_true_claim_is_never_found_to_fail(claim):
    draw = random.Random(0)
    assert failure(claim, draw, 20) is None
    assert any(Judge().claim(claim.text, point).seems_to_hold for point in points(claim.variables, draw, 20))


IN_MPMATH = {"Phi": "ncdf", "phi": "npdf", "Abs": "fabs"}


@pytest.mark.parametrize("name", [n for n in scalars.FUNCTIONS if hasattr(mpmath, IN_MPMATH.get(n, n))])
def test_a_ball_is_narrow_and_holds_the_value(name):
    reference, count = getattr(mpmath, IN_MPMATH.get(name, name)), 1 + (name == "binomial")
    with mpmath.workdps(120):
        found = scalars.ball(scalars.FUNCTIONS[name](*[scalars.sqrt(mpq(1, 2)), mpq(1, 3)][:count]))
        value = reference(*[mpmath.sqrt(0.5), mpmath.mpf(1) / 3][:count])
        assert abs(mpq(mpmath.nstr(value, 110)) - mpq(found.mid)) <= found.radius < 1e-70


def test_every_form_of_the_language_has_a_meaning():
    written_by_name = {form.word for form in OPERATORS.values() if form.callable or form.usage}
    tables = (judge.FUNCTIONS, judge.CONSTANTS, judge.TERMS, judge.RELATIONS, judge.QUANTIFIERS)
    assert written_by_name - set().union(*tables) == {"Normal2"}  # which stands only in a mean
    assert {*WORDS, *FunctionClass.CONSTANTS} - {*kinds.KINDS, *kinds.SHORT} == {"reals", "integer"}


def test_random_variables_are_drawn_both_coupled_and_independent():
    claim = written("independent(X, Y) | X: random([0, 1]); Y: random([0, 1]) | Var(X)*Var(Y) > 0")
    drawn = points(claim.variables, random.Random(0), 100)
    truths = {oracle.truth(claim.text, point) for point in drawn if oracle.truth(claim.given[0], point)}
    assert truths == {True, False}


def test_the_oracle_imports_nothing_of_proofkit():
    files = [*Path(oracle.__file__).parent.glob("*.py"), Path(__file__).with_name("sampling.py")]
    nodes = [node for file in files for node in ast.walk(ast.parse(file.read_text(encoding="utf-8")))]
    imported = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    imported += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    own = ("tests.soundness.oracle",)
    outside = {name for name in imported if name != "tests.soundness" and not name.startswith(own)}
    assert outside and not any(name.startswith(("proofkit", "tests")) for name in outside)
