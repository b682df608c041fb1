"""Which mutants a tree gives."""

import json
from pathlib import Path

import pytest

from proofkit.audit.mutation import mutations
from proofkit.language import Scope, parse, parse_claim, to_text
from tests.language import forms

CASES = Path(__file__).parents[1] / "cases"
VARIABLES = {
    **dict.fromkeys("xy", "real"),
    "T": "int [1, oo)",
    "a": "seq(0, T, real)",
    "A": "matrix(T, T)",
    "v": "vector(T)",
    "X": "random(real)",
    "f": "function(real, convex)",
    **{"F": "filtration", "H": "set", "g": "map(H, real)", "p": "simplex(T)", "C": "convex_set(T)"},
    **{"Y": "random(real)", "P": "law(H)", "Q": "law(H)", "k": "map(real, real, real)"},
}


def mutants_of(text, most=100):
    claim = parse_claim(text, VARIABLES)
    return [(kind, to_text(tree)) for kind, tree in mutations(claim.relation, dict(claim.variables), most)]


@pytest.mark.parametrize(
    ("claim", "kind", "mutant"),
    [
        ("x <= 2*y", "constant", "x <= 3*y"),
        ("Sup(g(h), (h, 'H')) > 0", "function", "Inf(g(h), (h, 'H')) > 0"),
        ("Max(a[t], (t, 0, T)) > 0", "index", "Max(a[t], (t, 1, T)) > 0"),
        ("Sum(a[t], (t, 0, T), where=t > x) > 0", "dropped condition", "Sum(a[t], (t, 0, T)) > 0"),
        ("Expect(Sup(g(h)*X, (h, 'H'))) > 0", "order", "Sup(Expect(g(h)*X), (h, 'H')) > 0"),
        ("Expect(X, given=F[T]) > 0", "dropped condition", "Expect(X) > 0"),
        ("known(X, F[T])", "index", "known(X, F[T - 1])"),
        ("KL(p, v) > 0", "order", "KL(v, p) > 0"),
        ("proj(C, v) == 0", "dropped function", "v == 0"),
        ("lesssim(x, y, T)", "dropped condition", "lesssim(x, y)"),
        (
            "All(Exists(s < t, (t, 'real')), (s, 'real'))",
            "order",
            "Exists(All(s < t, (s, 'real')), (t, 'real'))",
        ),
        ("Expect(g(h), (h, Q)) <= KL(Q, P)", "variable", "Expect(g(h), (h, P)) <= KL(Q, P)"),
        ("independent(X, Y)", "variable", "independent(X, X)"),
        ("independent(X, F[T])", "index", "independent(X, F[T + 1])"),
        ("known(X, Y)", "order", "known(Y, X)"),
        ("entropy(X, given=Y) > 0", "order", "entropy(Y, given=X) > 0"),
        ("information(X, Y) > 0", "function", "entropy(X, given=Y) > 0"),
        ("k(x, y) > 0", "order", "k(y, x) > 0"),
        ("defined(Expect(X**2))", "exponent", "Expect(X**3) == Expect(X**3)"),
        ("Expect(X**2, given=Y) > 0", "expectation moved", "Expect(X, given=Y)**2 > 0"),
        ("Expect(g(h)**2, (h, Q)) > 0", "expectation moved", "Expect(g(h), (h, Q))**2 > 0"),
        ("Expect(u, (u, Uniform(0, 3))) > 0", "constant", "Expect(u, (u, Uniform(0, 4))) > 0"),
        ("Sup(u, (u, '[0, 3]')) > 0", "constant", "Sup(u, (u, '[0, 4]')) > 0"),
        ("Max(a[t], (t, 0, T), where=t > x) > 0", "strictness", "Max(a[t], (t, 0, T), where=t >= x) > 0"),
        ("All(a[t] > 0, (t, 'int [1, T]'))", "index", "All(a[t] > 0, (t, 'int [0, T]'))"),
        ("If(x > 0, x, 2*y) > 0", "constant", "If(x > 0, x, 3*y) > 0"),
        ("norm(v, 1) > 0", "function", "norm(v) > 0"),
        ("log(x, 2) > 0", "function", "log(x) > 0"),
        ("ceil(x) > 0", "function", "floor(x) > 0"),
        ("Cov(X, Y) > 0", "dropped term", "Expect(X*Y) > 0"),
        ("diag(v) == A", "dropped factor", "eye(dim(v)) == A"),
        ("ones(T) == v", "constant", "2*ones(T) == v"),
        ("x <= 2*y", "strictness", "x < 2*y"),
        ("x <= 2*y", "direction", "x >= 2*y"),
        ("x - y > 0", "sign", "x + y > 0"),
        ("x + y > 0", "dropped term", "x > 0"),
        ("x**2 > y", "exponent", "x > y"),
        ("sqrt(x) > y", "exponent", "x > y"),
        ("Sum(a[t], (t, 0, T)) > 0", "index", "Sum(a[t], (t, 1, T)) > 0"),
        ("a[T] > 0", "index", "a[T - 1] > 0"),
        ("A[1, 2] > 0", "index", "A[2, 1] > 0"),
        ("norm(A.T @ v) > 0", "transpose", "norm(A @ v) > 0"),
        ("norm(A @ v) > 0", "transpose", "norm(A.T @ v) > 0"),
        ("Expect(X**2) > 0", "expectation moved", "Expect(X)**2 > 0"),
        ("Prob(X >= 1) <= x", "strictness", "Prob(X > 1) <= x"),
        ("f(x - grad(f, x)) <= f(x)", "sign", "f(x + grad(f, x)) <= f(x)"),
        ("All(u**2 <= u, (u, '[0, 1]'))", "exponent", "All(u**3 <= u, (u, '[0, 1]'))"),
    ],
)
def test_each_kind_of_slip_is_planted(claim, kind, mutant):
    assert (kind, mutant) in mutants_of(claim)


def test_a_long_claim_gets_a_few_mutants_of_many_kinds():
    found = mutants_of(" + ".join(f"{k}*x**{k}" for k in range(2, 1000)) + " >= 0", most=10)
    assert len(set(found)) == 10
    assert len({kind for kind, _ in found}) >= 6


@pytest.mark.parametrize("file", ["claims.jsonl", "real_proofs.jsonl"])
def test_every_mutant_is_a_claim_that_differs_from_the_original(file):
    for case in map(json.loads, (CASES / file).read_text(encoding="utf-8").splitlines()):
        claim = parse_claim(case["claim"], case["for"])
        found = mutations(claim.relation, dict(claim.variables), 10)
        assert len(found) >= 3
        for _, mutant in found:
            assert parse_claim(to_text(mutant, case["for"]), case["for"]).relation != claim.relation


@pytest.mark.parametrize("text", forms.FORMS)
def test_the_mutants_of_each_form_have_a_meaning(text):
    claim = parse_claim(text, forms.VARIABLES)
    mutants = [mutant for _, mutant in mutations(claim.relation, dict(claim.variables), 8)]
    scope = Scope.of(claim.variables)
    assert mutants and all(scope.statement(parse(to_text(mutant), forms.VARIABLES)) for mutant in mutants)


def test_no_constant_is_a_slip_in_an_order():
    assert "constant" not in dict(mutants_of("lesssim(2*x, y + 1)"))
