"""Proofs that take an unbounded term as bounded, misread a range, or leave an entry undefined."""

import pytest

from proofkit.trusted.errors import Rejected
from proofkit.trusted.proof import check_proof
from tests.soundness.claims import written

EVIDENT = {"rule": "evident"}
UNIT, ANY, VECTOR = "f: map(real, [0, 1])", "g: map(real, real)", "n: int [1, oo); v: vector(n)"


def member_at(mean):
    """Unbounded as the mean falls to 0, if the family is."""
    return f"a[floor(If({mean} > 0, 1/{mean}, 0))**2]"


FAMILY = "a: seq(0, oo, real); X: random([0, 1]); N: map(real, random(int [0, 1]))"
BINDERS = [
    "Lebesgue({}, (t, 0, 1))",
    "Sup({}, (t, '[0, 1]'))",
    "Expect({}, (t, Uniform(0, 1)))",
    "Expect({}, (t, Normal(0, 1)))",
]
MEANS = ["Expect(step(X - t))", "Expect(N(t))", "Var(step(X - t))", "entropy(step(X - t))"]


@pytest.mark.parametrize("binder", BINDERS)
@pytest.mark.parametrize("mean", MEANS)
def test_a_mean_of_finitely_many_values_has_infinitely_many(binder, mean):
    check_proof(written(f"defined({member_at(mean)}) | {FAMILY}; t: real").parsed(), [EVIDENT])
    with pytest.raises(Rejected, match="was not shown"):
        check_proof(written(f"defined({binder.format(member_at(mean))}) | {FAMILY}").parsed(), [EVIDENT])


@pytest.mark.parametrize("binder", BINDERS)
def test_a_fixed_mean_leaves_an_index_finitely_many_values(binder):
    member = member_at("(Expect(X) + step(t - 1/2))")
    check_proof(written(f"defined({binder.format(member)}) | {FAMILY}").parsed(), [EVIDENT])


NOT_EVIDENT = {
    "an infinite range": f"defined(Lebesgue(f(t), (t, 0, oo))) | {UNIT}",
    "a reversed infinite range": f"defined(Lebesgue(f(t), (t, 0, -oo))) | {UNIT}",
    "reversed ends": "Lebesgue(1, (t, 1, 0)) == 1",
    "ends that may be equal": "Lebesgue(1, (t, a, b)) > 0 | a: real; b: [a, oo)",
    "a sign from ends in no order": "Lebesgue(Abs(t) - t, (t, 0, b)) == 0 | b: real",
    "an end with the bound name": "Lebesgue(Abs(t) - t, (t, t, 1)) == 0 | t: (-oo, 0)",
    "a pole at an end": f"defined(Lebesgue(f(t)/t, (t, 0, 1))) | {UNIT}",
    "beyond a map's domain": "defined(Lebesgue(u(t), (t, 0, 2))) | u: map([0, 1], [0, 1])",
    "bounded where it is defined": "defined(Lebesgue(sin(sqrt(t)), (t, -1, 1)))",
    "convex on an open range": "defined(Lebesgue(u(t), (t, 0, 1))) | u: function((0, 1), convex)",
    "a size that grows": "defined(Lebesgue(norm(sin(ones(m(t)))), (t, 0, 1))) | m: map(real, int [1, oo))",
    "an end that grows": f"defined(Lebesgue(Lebesgue(f(y), (y, 0, 1/t)), (t, 0, 1))) | {UNIT}",
    "a random end": f"defined(Expect(Lebesgue(f(t), (t, 0, X)))) | {UNIT}; X: random((0, oo))",
    "a constant that remains": f"defined(Lebesgue(g(t), (t, 0, oo))) | {ANY}"
    " | defined(Lebesgue(g(t) + 1, (t, 0, oo)))",
    "a weight that may vanish": f"defined(Lebesgue(g(t), (t, 0, oo))) | {ANY}; c: real"
    " | defined(Lebesgue(c*g(t), (t, 0, oo)))",
    "a need from an empty range": f"c > 0 | c: real; {ANY}; a: real; b: [a, oo)"
    " | Lebesgue(g(t)*log(c), (t, a, b)) >= 0",
    "all entries but one": f"defined(log(v)) | {VECTOR} | All(v[i] > 0, (i, 'int [2, n]'))",
    "one entry for all": f"defined(log(v)) | {VECTOR}; k: int [1, n] | All(v[k] > 0, (i, 'int [1, n]'))",
    "one need of two": f"defined(asin(v)) | {VECTOR} | All(v[i] >= -1, (i, 'int [1, n]'))",
    "a power of zero": f"defined(v**p) | {VECTOR}; p: real | All(v[i] >= 0, (i, 'int [1, n]'))",
    "enough, but not needed": f"All(v[i] > 0, (i, 'int [1, n]')) | {VECTOR}; p: real | norm(v**p) >= 0",
}


@pytest.mark.parametrize("line", NOT_EVIDENT.values(), ids=NOT_EVIDENT)
def test_it_is_not_evident(line):
    with pytest.raises(Rejected, match=r"was not shown|is not evident"):
        check_proof(written(line).parsed(), [EVIDENT])


BETWEEN = {
    "reversed ends": ("Lebesgue(1, (x, 1, 0)) >= 0", ("0", "1", "1"), "1", "0", "1 < 0 is not evident"),
    "infinity at the wrong end": ("defined(Lebesgue(1, (x, oo, 0)))", ("0", "1", "0"), "oo", "0", "`oo`"),
    "bounds with no integral": (
        "defined(Lebesgue(1, (x, 0, oo)))",
        ("0", "1", "1"),
        "0",
        "oo",
        "was not shown",
    ),
    "conditional convergence": (
        "defined(Lebesgue(sin(x)/x, (x, 1, oo))) | | defined(Integral(sin(x)/x, (x, 1, oo)))",
        ("sin(x)/x",) * 3,
        *("1", "oo", "was not shown"),
    ),
}


@pytest.mark.parametrize(("line", "formulas", "low", "high", "reason"), BETWEEN.values(), ids=BETWEEN)
def test_an_integrand_between_two_others(line, formulas, low, high, reason):
    at = {name: f"x -> {formula}" for name, formula in zip("gfh", formulas, strict=True)}
    use = {"rule": "theorem", "name": "lebesgue_between", "at": {**at, "a": low, "b": high}}
    with pytest.raises(Rejected, match=reason):
        check_proof(written(line).parsed(), [use, *[EVIDENT] * 5])
