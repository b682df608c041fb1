"""A Taylor model holds every true value, is tight, and is refused where a series proves nothing."""

import random

import mpmath
import pytest
from flint import arb, ctx, fmpq

from proofkit.language import parse, parse_claim
from proofkit.trusted.enclosure import PRECISION, Condition, taylor_bound
from proofkit.trusted.errors import Rejected
from proofkit.trusted.proof import check_proof

# Each text is also Python, which mpmath evaluates with no code of ours.
FUNCTIONS = [
    "exp(x) - x**3/(1 + x)",
    "log(1 + x)*sin(5*x)",
    "sqrt(x + 1/x) - cos(3*cos(x))",
    "x**x + 2**x + x**(1/pi)",
    "tan(x/2) - atan(3*x) + x**-3",
    "asin(x/3)*erf(x)",
    "(x - 1)**9",
    "(x - 1)**12",
    "x**70",
]


@pytest.fixture(autouse=True)
def precision():
    with ctx.workprec(PRECISION), mpmath.workdps(80):
        yield


def bound(text, low, high):
    return taylor_bound(parse(text, ["x"]), "x", fmpq(low), fmpq(high))


@pytest.mark.parametrize("text", FUNCTIONS)
def test_it_holds_the_true_values(text):
    draw, finite = random.Random(text), 0
    for _ in range(40):
        middle, radius = fmpq(draw.randrange(6, 17), 8), fmpq(1, 2 ** draw.randrange(1, 12))
        ball = bound(text, middle - radius, middle + radius)
        finite += ball.is_finite()
        for step in range(-4, 5):
            x = middle + radius * step / 4
            value = eval(text, vars(mpmath) | {"x": mpmath.mpf(int(x.p)) / int(x.q)})
            assert ball.overlaps(arb(str(value)) * arb(1, 1e-70))
    assert finite >= 30


def test_the_remainder_is_counted():
    """Every coefficient that the series at 0 has is zero."""
    assert bound("x**12", -1, 1).contains(1)


def test_it_is_tight_where_the_terms_cancel():
    error = "exp(x) - (1 + x + x**2/2 + x**3/6 + x**4/24 + x**5/120)"
    largest = arb("1/8").exp() - sum(arb("1/8") ** k / arb.fac_ui(k) for k in range(6))
    ball = bound(error, "-1/8", "1/8")
    assert ball.contains(largest)
    assert ball < largest * 1.001


@pytest.mark.parametrize(
    "text",
    [
        "x/x",
        "sin(x)/x",
        "sqrt(x**2)",
        "Abs(x)",
        "relu(x)",
        "log(x)",
        "x**(1/2)",
        "0*log(x)",
        "tan(2*x)",
        "x*y",
    ],
)
def test_there_is_no_bound_across_a_pole_or_a_kink(text):
    assert not taylor_bound(parse(text, ["x", "y"]), "x", fmpq(-1), fmpq(1)).is_finite()


def test_a_shorter_cap_on_series_gives_no_bound(monkeypatch):
    monkeypatch.setattr(ctx, "cap", 4)
    assert not bound("exp(x**5)", 0, 1).is_finite()


def test_one_part_covers_a_bound_that_is_true_and_none_one_that_is_just_false():
    def cover(tolerance):
        excess = f"sin(x) - x + x**3/6 - {tolerance}"
        assert not Condition(parse(excess, ["x"]), ["x", "y"]).excludes(
            {"x": (fmpq(-1, 4), fmpq(1, 4)), "y": (fmpq(0), fmpq(0))}
        ), "the mean value form alone must not be enough"
        step = {"rule": "cover", "box": [["x", "-1/4", "1/4"]], "conditions": [excess], "parts": "0"}
        check_proof(parse_claim(f"{excess} <= 0", {"x": "[-1/4, 1/4]"}), [step, *[{"rule": "evident"}] * 2])

    cover("82/10**7")
    with pytest.raises(Rejected, match="was not excluded"):
        cover("81/10**7")  # the error at 1/4 is 8.126e-6
