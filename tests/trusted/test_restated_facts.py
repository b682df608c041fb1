"""The checker takes a fact in another order, and nothing that merely looks like one."""

import pytest

from proofkit.language import parse_claim
from proofkit.trusted.errors import Rejected
from proofkit.trusted.proof import check_proof

VARIABLES = {"f": "function(real)", "x": "real", "y": "real", "A": "matrix(2, 2)", "B": "matrix(2, 2)"}


def check(claim, fact):
    check_proof(parse_claim(claim, VARIABLES, [fact]), [{"rule": "evident"}])


@pytest.mark.parametrize(
    ("claim", "fact"),
    [
        ("1 >= Expect(z*f(z), (z, Normal(y + x, 1)))", "Expect(f(u)*u, (u, Normal(x + y, 1))) <= 1"),
        ("Sup(f(h), (h, 'real'), where=x >= h) < y", "y > Sup(f(h), (h, 'real'), where=h <= x)"),
        ("0 == A", "A == 0"),
    ],
)
def test_a_fact_in_another_order_is_evident(claim, fact):
    check(claim, fact)


@pytest.mark.parametrize(
    ("claim", "fact"),
    [
        ("x >= y", "x <= y"),
        ("x - y > 0", "y - x > 0"),
        ("x/y > 1", "y/x > 1"),
        ("A @ B == A", "B @ A == A"),
        ("Sup(f(h), (h, 'real'), where=x >= h) < y", "Sup(f(h), (h, 'real'), where=h >= x) < y"),
        ("Expect(f(z), (z, Normal(x, y))) < 1", "Expect(f(z), (z, Normal(y, x))) < 1"),
        ("log(x) > y or x <= 0", "x <= 0 or log(x) > y"),
    ],
)
def test_an_order_that_matters_is_kept(claim, fact):
    with pytest.raises(Rejected):
        check(claim, fact)
