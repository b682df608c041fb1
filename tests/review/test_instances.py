"""A value that a paper names in passing is not the value of its letter."""

import pytest

ONLY_AT_ONE = r"\[ \sum_{s=1}^t a_s = t a_1 \]"
LISTS = [
    r"t = 1, \dots, T",
    "t=1,2,...,T-1",
    r"t = 1, 2, \ldots",
    r"t = 1, 2 \cdots T",
    r"t = 1 \dots T",
    "t = 1, 2",
    "t = 1, T",
    r"t = 1$, $2$, \dots, $T",
    "t = 1$ to $T",
    "t = 1$ or $2",
]


def lemma(statement, proof):
    return rf"\begin{{lemma}}{statement}\end{{lemma}}\begin{{proof}}{proof}\end{{proof}}"


@pytest.mark.parametrize("values", LISTS)
@pytest.mark.parametrize(
    "text",
    [
        rf"For $SET$, we have {ONLY_AT_ONE}",
        rf"Assume that the bound holds for all $SET$. Then {ONLY_AT_ONE}",
        rf"We have {ONLY_AT_ONE} where $SET$.",
        lemma("If the bound holds for $SET$, then all is well.", ONLY_AT_ONE),
    ],
)
def test_a_list_of_values_is_not_its_first(last_step, text, values):
    assert last_step(text.replace("SET", values)).status != "certified"


@pytest.mark.parametrize("lead", [r", \quad", r"\qquad \forall", r"\text{ for }"])
def test_nor_is_one_beside_a_display(last_step, lead):
    assert last_step(ONLY_AT_ONE.replace(r"\]", rf"{lead} t = 1, \dots, T \]")).status != "certified"


@pytest.mark.parametrize(
    "text",
    [
        rf"Suppose that the bound holds at $t = 1$. Then it persists. So {ONLY_AT_ONE}",
        rf"Assume that the bound holds for $t = 1$. Then it persists. So {ONLY_AT_ONE}",
        rf"Suppose $t = 1$. Then all is well. So for all $t \le T$, {ONLY_AT_ONE}",
        r"Suppose $t = 1$. Then all is well. So \[ \forall t, \quad \sum_{s=1}^t a_s = t a_1 \]",
        lemma("If the bound holds at $t = 1$, then it persists.", ONLY_AT_ONE),
        lemma("Let the weights at time $t = 1$ be small. Then they stay so.", ONLY_AT_ONE),
        r"Suppose that $f$ is least at $x = y$. Then all is well. So \[ 2f(x) = 2f(y) \]",
    ],
)
def test_a_point_at_which_something_holds_is_no_case(last_step, text):
    assert last_step(text).status != "certified"


@pytest.mark.parametrize(
    "text",
    [
        rf"For $t = 1$, we have {ONLY_AT_ONE}",
        rf"At $t = 1$, we have {ONLY_AT_ONE}",
        rf"Suppose $t = 1$. Then all is well. So {ONLY_AT_ONE}",
        lemma("Let $t = 1$, $a > 0$.", ONLY_AT_ONE),
    ],
)
def test_a_case_has_its_value(last_step, text):
    assert last_step(text).status == "certified"


@pytest.mark.parametrize(
    ("values", "status"),
    [
        (r"1, \dots, T", "certified"),
        (r"0, 1, \dots", "certified"),
        (r"2, \dots, T", "open"),
        (r"1, \dots, T - 1", "open"),
        ("1", "open"),
        ("1, 2", "open"),
    ],
)
def test_a_fact_holds_at_the_listed_indices_alone(last_step, values, status):
    statement = rf"Suppose that $a_t \le c$ for $t = {values}$."
    assert last_step(lemma(statement, r"\[ \sum_{t=1}^T a_t \le T c \]")).status == status


@pytest.mark.parametrize("place", ["at", "at time", "for"])
@pytest.mark.parametrize("index", ["2", "t"])
def test_what_is_supposed_at_one_index_holds_at_no_other(last_step, place, index):
    statement = rf"Suppose that $b_t \le c$ {place} $t = 1$."
    found = last_step(lemma(statement, rf"\[ 2b_{index} \le 2c \]")).status
    assert found != "certified"
