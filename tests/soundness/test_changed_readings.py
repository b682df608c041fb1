"""Proofs in which a value for a variable changes how a term is read, or which trust the sort of a misfit."""

import pytest

from proofkit.trusted.errors import Rejected
from proofkit.trusted.proof import check_proof
from tests.soundness.claims import written
from tests.soundness.test_forged_proofs_of_forms import EVIDENT, OUTCOME, lemma, theorem

ZERO = {"rule": "witness", "value": "0"}
CHOICE, LARGER = "Integral(If(t > 0, {}, v), (t, 0, 0))", "Integral(Max({}, v), (t, 0, 0))"
NESTED = "If(x > 0, If(x > 1, {}, v), 0)"
WAVE = "Integral(sin(t)/t, (t, s, oo))"


def size_of(term, size, general, value, **variables):
    """A lemma gives the size of a term, since its hypothesis never holds. At the value it does."""
    stated = lemma(
        f"dim({term.format(general)}) == {size}", [f"defined({term.format(general)})"], **variables
    )
    at = {name: name for name in variables} | {general: value, "m": "1"}
    return f"1 == 2 | v: vector(2); x: real | defined({term.format(value)})", [stated, theorem("l", **at)]


MISFITS = {
    "a witness of 0 for a vector": ("Exists(v == c, (c, 'real')) | v: vector(2) | v == 0", [ZERO]),
    "a witness whose half is 0": ("Exists(v == -c/2, (c, 'real')) | v: vector(2) | v == 0", [ZERO]),
    "a fact at 0": (
        "x > 0 | v: vector(2); x: real | v == 0; All(not v == c or x > 0, (c, 'real'))",
        [{"rule": "instance", "fact": "All(not v == c or x > 0, (c, 'real'))", "at": ["0"]}],
    ),
    "a lemma at 0": (
        "0 == v | v: vector(2) | v == 0",
        [lemma("v == c", ["v == c"], v="vector(2)", c="real"), theorem("l", v="v", c="0")],
    ),
    "a formula that is 0": (
        "0 == v | v: vector(2) | v == 0",
        [
            lemma("v == f(1)", ["v == f(1)"], v="vector(2)", f="partial(real, real)"),
            theorem("l", v="v", f="t -> 0"),
        ],
    ),
    "a formula at 0": (
        "defined(If(x > 0, 0, v)) | v: vector(2); x: real",
        [
            lemma("f(0) <= f(0)", ["defined(f(0))"], f="partial(real, real)"),
            theorem("l", f="t -> If(x > 0, t, v)"),
        ],
    ),
    "a formula with a negative 0": (
        "defined(If(x > 0, 0, v)) | v: vector(2); x: real",
        [
            lemma("f(0) <= f(0)", ["defined(f(0))"], f="partial(real, real)"),
            theorem("l", f="t -> If(x > 0, -0, v)"),
        ],
    ),
    "a term of a sum at 0": ("defined(Sum(Indicator(v == k), (k, 0, 0))) | v: vector(2)", []),
    "a map at 0": ("defined(Map(If(x > 0, v, c), (c, 'real'))(0)) | v: vector(2); x: real", []),
    "the size of a choice under an integral": size_of(CHOICE, 1, "c", "0", v="vector(2)", c="real"),
    "the size of a choice in a choice": size_of(NESTED, 1, "c", "0", v="vector(2)", c="real", x="real"),
    "the size of a maximum": size_of(LARGER, "m", "w", "3", m="int [1, oo)", v="vector(2)", w="vector(m)"),
    "a vector of size 1 for each entry": ("defined(Max(ones(2 - 1), ones(2)))", []),
    "an empty sum of misfits": ("defined(Sum(ones(2) + ones(3), (k, 1, 0)))", []),
    "an empty sum of no size": (
        "defined(Sum(eye(n), (k, 1, 0))) | n: real",
        [theorem("sum_defined", f="k -> eye(n)", a="1", b="0")],
    ),
}


@pytest.mark.parametrize(("claim", "steps"), MISFITS.values(), ids=MISFITS)
def test_sizes_must_fit(claim, steps):
    with pytest.raises(Rejected, match=r"not shown that (\d == [\dm]|n >= 1)|were not shown equal"):
        check_proof(written(claim).parsed(), steps or [EVIDENT])


@pytest.mark.parametrize(
    "claim",
    [
        "Exists(v == c*ones(2), (c, 'real')) | v: vector(2) | v == 0*ones(2)",
        "Exists(v == c, (c, 'real')) | n: int [1, oo); v: vector(n) | v == 0; n == 1",
        "Exists(v == 0 and c == 0, (c, 'real')) | v: vector(2) | v == 0",
    ],
)
def test_a_witness_may_be_zero_where_sizes_fit(claim):
    check_proof(written(claim).parsed(), [ZERO, EVIDENT])


def test_a_map_at_the_value_of_another_does_not_make_its_integral_absolute():
    claim = written(
        "defined(Lebesgue(sin(t)/t, (t, m(0), oo))) | m: map(real, [1, 2]); X: random([0, 1])"
        f" | defined(Map(Expect(X*{WAVE}), (s, 'real'))(m(0)))"
    )
    with pytest.raises(Rejected, match="not shown that Lebesgue"):
        check_proof(claim.parsed(), [OUTCOME, EVIDENT])


@pytest.mark.parametrize(
    ("term", "steps"),
    [
        (f"Sum({WAVE}, (s, m(0), m(0) + 1))", []),
        (WAVE, [{"rule": "replace", "term": "s", "by": "m(0)"}, EVIDENT, EVIDENT]),
    ],
)
def test_no_normal_form_puts_a_map_into_an_integral(term, steps):
    claim = written(f"{term} <= {term} | m: map(real, int [1, 2]); s: real | s == m(0)")
    with pytest.raises(Rejected, match="make an integral `Lebesgue`"):
        check_proof(claim.parsed(), [*steps, EVIDENT])
