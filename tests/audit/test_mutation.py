"""Which mutants a tree gives."""

import json
from pathlib import Path

import pytest

from proofkit.audit.mutation import mutations
from proofkit.language import parse_claim, to_text

CASES = Path(__file__).parents[1] / "cases"
VARIABLES = {
    **dict.fromkeys("xy", "real"),
    "T": "int [1, oo)",
    "a": "seq(0, T, real)",
    "A": "matrix(T, T)",
    "v": "vector(T)",
    "X": "random(real)",
    "f": "function(real, convex)",
}


def mutants_of(text, most=100):
    claim = parse_claim(text, VARIABLES)
    return [(kind, to_text(tree)) for kind, tree in mutations(claim.relation, dict(claim.variables), most)]


@pytest.mark.parametrize(
    ("claim", "kind", "mutant"),
    [
        ("x <= 2*y", "constant", "x <= 3*y"),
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
