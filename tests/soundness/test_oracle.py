"""The oracle gives claims the meaning that the docs give them, and admits what it cannot tell."""

import ast
import random
from pathlib import Path

import mpmath
import pytest
from gmpy2 import mpq

from proofkit.language.operators import OPERATORS
from tests.soundness import oracle
from tests.soundness.claims import TRUE, written
from tests.soundness.oracle import Judge, arrays, judge, scalars
from tests.soundness.oracle.members import Function, Random, Sequence, Source, Spline
from tests.soundness.sampling import failure, points


def coin(*faces, die):
    return Random((die,), lambda outcome: mpq(faces[outcome[die]]))


def matrix(*rows):
    return arrays.matrix([[*map(mpq, row)] for row in rows])


FIRST, SECOND = (Source((mpq(1, 2), mpq(1, 2))) for _ in range(2))
NORMAL = Source()
MAGNITUDE = [Spline(mpq(-1), jump=mpq(2))]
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
}
MEANINGS = {
    True: """
        0**0 == 1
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
    """,
    False: """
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
    """,
    "unknown": """
        All(t**2 >= 0, (t, 'real'))
        All(U <= 1, (U, 'random([0, 1])'))
        All(u == u, (u, '[0, 1/x]'))
        g != 0
        sin(1)**2 + cos(1)**2 == 1
        step(sqrt(2)**2 - 2) == 0
        Limit(sin(t), (t, oo)) == 0
        Limit(1/log(t), (t, oo)) > 0
        Sup(t, (t, '[0, 1]')) == 1
    """,
}


@pytest.mark.parametrize(
    ("text", "meaning"),
    [(line.strip(), meaning) for meaning, lines in MEANINGS.items() for line in lines.strip().splitlines()],
)
def test_a_claim_has_its_documented_meaning(text, meaning):
    assert oracle.truth(text, POINT) == meaning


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
    written_by_name = {name for name, form in OPERATORS.items() if form.callable or form.usage}
    tables = (arrays.FUNCTIONS, judge.CONSTANTS, judge.TERMS, judge.RELATIONS, judge.QUANTIFIERS, judge.LAWS)
    assert written_by_name <= set().union(*tables)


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
