"""A vector or a matrix that is printed by its entries is never taken for a number."""

import pytest


def array(entries):
    return rf"\left(\begin{{array}}{{cc}} {entries} \end{{array}}\right)"


def matrix(entries, kind="pmatrix"):
    return rf"\begin{{{kind}}} {entries} \end{{{kind}}}"


COLUMN, ROW, SQUARE = r"a \\ b", "c & d", r"0 & 1 \\ -1 & 0"


@pytest.mark.parametrize(
    ("first", "second", "sign"),
    [
        (array(COLUMN), array(ROW), "="),
        (matrix(COLUMN), matrix(ROW), r"\le"),
        (matrix(SQUARE, "smallmatrix"), matrix(r"1 & 1 \\ 0 & 1", "smallmatrix"), "="),
        ("[a; b]", "[c, d]", "="),
        ("(a, b)^T", "(c, d)", "="),
        (r"\binom{a}{b}^T", r"\binom{c}{d}", "="),
    ],
)
def test_blocks_do_not_commute(last_step, first, second, sign):
    assert last_step(rf"\[ 2 {first} {second} {sign} 2 {second} {first} \]").status in ("open", "unread")


@pytest.mark.parametrize("term", [f"{matrix(SQUARE)}^2", rf"\left|{matrix(SQUARE, 'matrix')}\right|"])
def test_a_square_or_a_determinant_may_be_negative(last_step, term):
    assert last_step(rf"\[ {term} \ge 0 \]").status == "open"


def test_a_column_is_a_vector(last_step):
    column = array(COLUMN)
    step = last_step(rf"\[ \| 2 {column} \|^2 = 4 {column}^T {column} \]")
    assert step.status == "certified" and any("vector" in domain for domain in step.variables.values())
