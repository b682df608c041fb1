"""Sorts, and the place of "almost surely"."""

import numpy as np
import pytest

import proofkit
from proofkit import Document, Evaluator, Formula, fact
from proofkit.language import IllTyped, elaborated, to_text
from proofkit.language.tree import children, op_of, walk
from proofkit.numerics.measured.arithmetics import NoValue
from tests.soundness.claims import written

RANDOM = "X: random(real); Y: random(real); n: int [1, oo)"
EACH = "All(X <= k, (k, 'int [1, n]'))"


@pytest.mark.parametrize(
    ("text", "events"),
    [
        ("Expect(X) <= n", []),
        ("X > 0 or Y > 0", ["X > 0 or Y > 0"]),
        ("n == 1 or X <= Expect(X)", ["n == 1 or X <= Expect(X)"]),
        ("All(X != t, (t, 'real'))", ["X != t"]),
        (f"X > 0 or n == 1 or Y > 0 or {EACH}", ["X > 0 or Y > 0", "X <= k"]),
        ("All(Z > 0 or Z <= 0, (Z, 'random(real)'))", ["Z > 0 or Z <= 0"]),
        ("All(X > 0, (X, 'real'))", []),
        (f"Prob({EACH}) > 0", []),
        (f"not {EACH}", []),
    ],
)
def test_each_part_without_a_quantifier_holds_almost_surely(text, events):
    claim = elaborated(written(f"{text} | {RANDOM}").parsed())
    assert [to_text(*children(node)) for node in walk(claim.relation) if op_of(node) == "surely"] == events
    assert elaborated(claim) == claim == elaborated(written(f"{to_text(claim.relation)} | {RANDOM}").parsed())


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("trace(Sum(eye(k), (k, 1, 2))) > 0", "the shape changes with k"),
        ("Expect(trace(eye(N))) > 0 | N: random(int [1, 2])", "a size is random"),
        ("y >= 0 | X: random([0, 1]); y: [0, X]", "the domain of y is random"),
        ("Prob(All(Z == Z, (Z, 'random(real)'))) == 1", "all random variables"),
    ],
)
def test_what_has_no_meaning_is_ill_typed(line, reason):
    with pytest.raises(IllTyped, match=reason):
        elaborated(written(line).parsed())


SIZES = "m: int [1, oo); n: int [1, oo); v: vector(m); w: vector(n); A: matrix(n, n)"


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("norm(v + w) >= 0", "in `v + w`, shapes do not fit: n x 1 and m x 1"),
        ("norm(w*w) >= 0", "in `w*w`, `*` only scales"),
        ("A <= A", "arrays have no order"),
        ("trace(exp(A)) > 0", "on the entries or on the eigenvalues"),
        ("All(dot(w, u) == dot(u, w), (n, 'int [1, 3]'), (u, 'vector(n)'))", "shapes do not fit"),
    ],
)
def test_sizes_that_need_not_agree_are_named(text, complaint):
    result = proofkit.check(*written(f"{text} | {SIZES}"))
    assert result.verdict == "undecided" and complaint in result.evidence


@pytest.mark.parametrize(
    "line", ["dot(v, w) == dot(w, v) | {} | m == n", "m != n or dot(v, w) == dot(w, v) | {}"]
)
def test_sizes_may_agree_by_a_hypothesis(line):
    assert proofkit.check(*written(line.format(SIZES))).verdict == "certified"


def test_an_ill_typed_claim_leaves_the_rest_of_its_document_running():
    bad, good = fact("bad", "", "trace(Sum(eye(k), (k, 1, 2))) > 0"), fact("good", "", "1 < 2", uses=["bad"])
    assert [node.verdict for node in proofkit.verify(Document("", [bad, good]))] == ["undecided", "certified"]


def test_a_power_means_the_same_in_a_claim_and_in_a_formula():
    variables = {"n": "int [1, oo)", "A": "matrix(n, n)", "v": "vector(n)"}
    assert proofkit.check("A**2 == A @ A", variables).verdict == "certified"
    assert proofkit.check("dot(v**2, v**0) == norm(v)**2", {"v": "vector(3)"}).verdict.holds
    assert Evaluator(Formula("A**2", variables))(A=[[0, 1], [0, 0]]).tolist() == [[0, 0], [0, 0]]
    assert Evaluator(Formula("v**2", variables))(v=[2, 3]).tolist() == [4, 9]
    with pytest.raises(NoValue, match="only scales"):
        Evaluator(Formula("A*A", variables))(A=np.eye(2))
