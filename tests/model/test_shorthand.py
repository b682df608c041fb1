"""What a claim that is checked by itself may leave out."""

import time

import pytest

from proofkit.language import InputError, parse_claim, parse_definitions, parse_domain
from proofkit.language.declarations import declarations
from proofkit.model.document import Statement
from proofkit.model.shorthand import spelled_out
from proofkit.report.wording import one_line


@pytest.mark.parametrize(
    ("typed", "domains"),
    [
        (["x > 0"], {"x": "(0, oo)"}),
        (["0 <= x < Max(y, 1), y ≥ 2"], {"x": "[0, Max(y, 1))", "y": "[2, oo)"}),
        (["A in psd(n); n in Z and n >= 1"], {"A": "psd(n)", "n": "int [1, oo)"}),
        (["a, b > 0, u, v in [0, 1)"], {"a": "(0, oo)", "b": "(0, oo)", "u": "[0, 1)", "v": "[0, 1)"}),
        (["1 > x", "x >= 0"], {"x": "[0, 1)"}),
    ],
)
def test_declarations_as_people_type_them(typed, domains):
    assert declarations(typed) == domains


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("x", "cannot read"),
        ("x + y > 0", "cannot read"),
        ("x > 0, x > 1", "declared twice"),
        ("x in [0, 1], x > 0", "as a hypothesis"),
        ("0 < x, y < 1", "two readings"),
        ("x < y, y < x", "circular"),
        ("n in N", "start at 0 or at 1"),
    ],
)
def test_a_doubtful_declaration_is_refused(typed, message):
    with pytest.raises(InputError, match=message):
        parse_claim("0 < 1", declarations([typed]))


def test_an_undeclared_name_is_real_and_a_shorthand_is_shown_as_read():
    found = spelled_out(Statement("ln(1 + |x|) <= 2y + e", {"y": "[b, oo)"}, ["z = x"]))
    assert found.claim == "log(1 + Abs(x)) <= 2*y + E"
    assert found.variables == {"b": "real", "x": "real", "z": "real", "y": "[b, oo)"}
    assert spelled_out(Statement("abs(x)^2 >= 0", {"x": "real"})).claim == "abs(x)^2 >= 0"


@pytest.mark.parametrize(
    "statement",
    [
        Statement("E[X]^2 <= E[X^2]"),
        Statement("P(X > t) <= 1", {"X": "random(real)"}),
        Statement("x > 0", given=["Var(x) == 1"]),
        Statement("norm(v) >= 0", {"v": "R^d"}),
        Statement("Sum(k, (k, 1, n)) == n*(n + 1)/2"),
    ],
)
def test_a_name_under_a_law_or_in_a_size_must_be_declared(statement):
    with pytest.raises(InputError, match="is not declared"):
        spelled_out(statement)


@pytest.mark.parametrize(
    "read",
    [
        lambda gap: parse_claim(f"1{gap}? 2"),
        lambda gap: parse_claim(f"All(x > 0, (x, 'real{gap[:1900]}y'))"),
        lambda gap: parse_domain(f"int{gap[:1900]}y"),
        lambda gap: parse_definitions({f"f{gap}y": "1"}),
        lambda gap: declarations([f"x{gap}y"]),
    ],
)
def test_a_long_run_of_spaces_is_refused_and_printed_at_once(read):
    gap, start = " " * 150_000, time.process_time()
    with pytest.raises(InputError) as refusal:
        read(gap)
    assert one_line(f"{gap}{refusal.value}{gap}.\n.").endswith(". .")
    assert time.process_time() - start < 5  # a quadratic scan takes minutes


@pytest.mark.parametrize(("claim", "advice"), [("Var[X] >= 0", "round brackets"), ("a[2] >= 0", "`seq`")])
def test_an_undeclared_name_with_an_index_is_refused(claim, advice):
    with pytest.raises(InputError, match=advice):
        spelled_out(Statement(claim, {"X": "random([0, 1])"}))


def test_the_end_of_a_sum_may_round_an_undeclared_name():
    assert spelled_out(Statement("Sum(1, (k, 1, floor(x))) >= 0")).variables == {"x": "real"}


@pytest.mark.parametrize("typed", ["R^(m×n)", "R^(m x n)", "R^{m x n}"])
def test_a_space_of_matrices_as_people_type_it(typed):
    assert parse_domain(typed, ["m", "n", "x"]) == parse_domain("matrix(m, n)", ["m", "n"])


def test_a_mean_in_square_brackets_is_shown_as_read():
    assert spelled_out(Statement("E[X] <= 1", {"X": "random([0, 1])"})).claim == "Expect(X) <= 1"
