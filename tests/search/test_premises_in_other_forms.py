"""Steps whose premise is stated in a form that no lemma has. Each has a slip that is false."""

import pytest

from proofkit.search.budget import Budget
from proofkit.search.prove import prove
from tests.soundness.claims import written

_SIZE, _EACH = "n: int [1, oo)", "(s, 'int [1, n]')"
_TAIL = "X: random(real); v: (0, oo); d: (0, 1) | All(Expect(exp(s*X)) <= exp(s**2*v/2), (s, 'real'))"
STEPS = {
    "an alternative for a hypothesis": (
        f"y >= (1 - q)*z | {_SIZE}; y: real; z: real; q: [0, 1]; a: seq(1, n, real) "
        f"| All(a[s] <= q, {_EACH}); All(Exists(a[s] > p, {_EACH}) or y >= (1 - p)*z, (p, '[0, 1]'))",
        "a[s] > p",
        "a[s] >= p",
    ),
    "a weighted maximum": (
        "Sum(c[s]*Abs(a[s]), (s, 1, n)) <= dot(c, w)*Max(Abs(a[s])/w[s], (s, 1, n)) "
        f"| {_SIZE}; a: vector(n); w: vector(n); c: simplex(n) | All(w[s] > 0, {_EACH})",
        "Max",
        "Min",
    ),
    "entries that are minima": (
        f"All(v[s] >= b[s], {_EACH}) | {_SIZE}; v: vector(n); b: vector(n); a: seq(1, n, vector(n)) "
        f"| All(v[s] == Min(a[j][s], (j, 1, n)), {_EACH}); "
        f"All(All(a[j][s] >= b[s], {_EACH}), (j, 'int [1, n]'))",
        ">=",
        ">",
    ),
    "an equation between images": (
        f"norm(P @ a - P @ b, oo) <= c | {_SIZE}; P: matrix(n, n); a: vector(n); b: vector(n); c: [0, oo) "
        "| P @ a == P @ b + c*ones(n)",
        "<= c",
        "<= c/2",
    ),
    "a constant that is small enough": (
        "Exists(All(All((1 + u)*u*g <= g/16, (g, '(0, oo)')), (u, '(0, c]')), (c, '(0, 1)')) | x: real",
        "g/16",
        "u*g",
    ),
    "with high probability": (f"Prob(Abs(X) <= sqrt(2*v*log(2/d))) >= 1 - d | {_TAIL}", "2*v", "v/2"),
    "a strict tail": (f"Prob(Abs(X) > sqrt(2*v*log(2/d))) <= d | {_TAIL}", "2*v", "v/2"),
}


@pytest.mark.parametrize("name", STEPS)
def test_the_step_is_proved(name):
    assert prove(written(STEPS[name][0]).parsed(), Budget(2))


@pytest.mark.parametrize("name", STEPS)
def test_its_slip_has_no_proof(name):
    line, old, new = STEPS[name]
    assert prove(written(line.replace(old, new, 1)).parsed(), Budget(0.6)) is None
