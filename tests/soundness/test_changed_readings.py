"""Proofs in which a value for a variable changes how a term is read, or which trust the sort of a misfit."""

import pytest

from proofkit.trusted.errors import Rejected
from proofkit.trusted.proof import check_proof
from tests.soundness.claims import written
from tests.soundness.fuzzer.cases import Case, Entry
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
    "a negative 0 for a vector": ("v == -0 | v: vector(2) | v == 0", []),
    "a quotient of 0 in a choice": ("defined(If(x > 0, 0/2, v)) | v: vector(2); x: real", []),
    "a witness that makes a quotient 0": (
        "Exists(v == 0/c, (c, 'real')) | v: vector(2) | v == 0",
        [{"rule": "witness", "value": "2"}],
    ),
    "a witness of 0 beside a term that asks the same of the sizes": (
        "Exists(c == v and defined(w*v), (c, 'real')) | v: vector(2); w: vector(2 - 1) | 0 == v",
        [ZERO],
    ),
    "a domain of a lemma at 0": (
        "0 == 0 | v: vector(2); x: real",
        [
            lemma("u >= 0", [], x="real", v="vector(2)", c="real", u="[0, norm(If(x > 0, c, v))]"),
            theorem("l", x="x", v="v", c="0", u="0"),
        ],
    ),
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


def _named(name, *statement, **variables):
    return lemma(*statement, **variables) | {"name": name}


# A lemma about a number may be used at a vector of size 1, which then stands for each entry of another.
AT_SIZE_ONE = [
    _named("a", "defined(Max(c, ones(2))) and dim(Max(c, ones(2))) == 2", [], c="real"),
    theorem("a", c="w"),
]


def test_a_formula_is_not_a_number_because_its_first_argument_is():
    steps = [
        *AT_SIZE_ONE,
        _named("b", "dim(f(2)) == 1", ["defined(f(2))"], f="partial(real, real)"),
        theorem("b", f="t -> Max(w, ones(t))"),
        EVIDENT,
        _named("c", "1 == 2", ["g(2) == 1", "g(2) == 2"], g="partial(real, real)"),
        theorem("c", g="t -> dim(Max(w, ones(t)))"),
        *[EVIDENT] * 3,
    ]
    with pytest.raises(Rejected, match=r"step 4 .* depends on its variable"):
        check_proof(written("1 == 2 | w: vector(2 - 1)").parsed(), steps)


def test_nor_is_a_member_of_a_family():
    family = "Family(Max(w, ones(2)), (k, 1, 1))"
    steps = [
        *AT_SIZE_ONE,
        _named("b", "dim(s[1]) == 1", [], s="seq(1, 1, real)"),
        theorem("b", s=family),
        EVIDENT,
    ]
    with pytest.raises(Rejected, match=r"step 5 .* is not evident"):
        check_proof(written(f"dim({family}[1]) == 1 | w: vector(2 - 1)").parsed(), steps)


def test_a_choice_at_zero_has_not_the_size_that_it_has_at_other_numbers():
    choice = "If(x > 0, c, ones(2))"
    proof = [
        _named("b", "dim(f(2)) == 1", ["u <= norm(f(2))"], u="real", f="partial(real, real)"),
        theorem("b", u="u", f="t -> If(x > 0, c, ones(t))"),
        *[EVIDENT] * 2,
    ]
    vacuous = lemma(f"dim({choice}) == 1", [], x="real", c="real", u=f"[0, norm({choice})]")
    steps = [vacuous | {"proof": proof}, theorem("l", x="0", c="0", u="0"), *[EVIDENT] * 3]
    with pytest.raises(Rejected, match="depends on its variable"):
        check_proof(written("1 == 2").parsed(), steps)


def test_a_maximum_of_vectors_has_their_size_if_a_hypothesis_makes_them_equal():
    sizes = "n: int [1, oo); m: int [1, oo); v: vector(n); w: vector(m)"
    claim = written(f"defined(Sum(Max(v, w), (k, 1, 0)) + v) | {sizes} | n == m")
    check_proof(claim.parsed(), [EVIDENT])


@pytest.mark.parametrize("family", ["Family(1, (k, 1, -oo))", "a[1:-oo]"])
def test_no_family_ends_at_minus_infinity(family):
    with pytest.raises(Rejected, match="a family starts at a whole number"):
        check_proof(written(f"defined({family}) | a: seq(1, oo, real)").parsed(), [EVIDENT])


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


@pytest.mark.parametrize(
    ("domain", "value"),
    [
        ("seq(3, x, real)", "Family(0, (k, 3, x))"),
        ("random(seq(3, x, real))", "Family(0, (k, 3, x))"),
        ("seq(1, 0, seq(1, x, real))", "Family(Family(0, (i, 1, x)), (k, 1, 0))"),
        ("seq(1, 0, vector(x + 1))", "Family(ones(x + 1), (k, 1, 0))"),
    ],
)
def test_a_family_without_members_still_needs_whole_ends_and_sizes(domain, value):
    claim = written(f"Exists(0 < 1, (a, '{domain}')) | x: [0, 1]")
    with pytest.raises(Rejected, match=r"step 1 .* not evidently whole"):
        check_proof(claim.parsed(), [{"rule": "witness", "value": value}])


ILL_SHAPED = ["(-oo, v)", "int [v, oo)", "law([v, oo))", "map((-oo, v), real)"]


@pytest.mark.parametrize("domain", [*ILL_SHAPED, "random(Normal(v, 1))"])
def test_a_citation_over_an_ill_shaped_domain_says_nothing(domain):
    def accepted(v):
        cited, step = Entry("axiom", "G >= 0", {"x": domain}), Entry("fact", "G >= 0", proofs=([EVIDENT],))
        return "G >= 0" in Case({"G": "real", "v": v}, (cited, step)).accepted()

    assert accepted("real")
    assert not accepted("vector(2)")


@pytest.mark.parametrize("domain", ILL_SHAPED)
def test_there_is_no_supremum_over_an_ill_shaped_domain(domain):
    with pytest.raises(Rejected, match="v is not a number"):
        check_proof(written(f"Sup(1, (x, '{domain}')) == 1 | v: vector(2)").parsed(), [EVIDENT])
