import json
from fractions import Fraction
from itertools import chain
from pathlib import Path

import pytest
from flint import arb, arb_mat, ctx

from proofkit.language import InputError
from proofkit.ntk import rigorous
from proofkit.ntk.activation import activation

CASES = json.loads((Path(__file__).with_name("ntk_values.json")).read_text(encoding="utf-8"))
EDGE = [["1", "0.5"], ["1", "0.5"], ["1", "0.50000000000000000001"], ["-1", "-0.5"], ["0", "0"]]


@pytest.fixture(autouse=True)
def wide_comparisons():
    with ctx.workprec(1500):
        yield


def rows(x):
    return [[Fraction(value) for value in row] for row in x]


def assert_tight(matrix, digits):
    largest = max(entry.abs_lower() for entry in matrix.entries())
    assert all(entry.rad() <= largest / 10**digits for entry in matrix.entries())


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['activation']}-{case['kind']}")
def test_known_kernels(case):
    last = rigorous.layers(rows(case["x"]), None, case["activation"], case["depth"], Fraction(case["beta"]))[
        -1
    ]
    for name in ("nngp", "ntk"):
        assert_tight(getattr(last, name), 30)
        for entry, text in zip(getattr(last, name).entries(), chain(*case[name]), strict=True):
            # The known values are rounded to 32 digits.
            assert entry.overlaps(arb(text) * arb(1, 5e-32))


def relu_products(a, b, c):
    sine = (a * b - c * c).nonnegative_part().sqrt()
    angle = arb.pi() - arb.atan2(sine, c)
    return (sine + angle * c) / (2 * arb.pi()), angle / (2 * arb.pi())


def sin_products(a, b, c):
    return (-(a + b) / 2).exp() * c.sinh(), (-(a + b) / 2).exp() * c.cosh()


@pytest.mark.parametrize(
    ("name", "products", "depth", "digits"),
    [
        ("relu", relu_products, 100, 30),
        ("relu", relu_products, 3, 100),
        ("sin(1*x)", sin_products, 12, 30),
        ("sin", sin_products, 100, 30),
    ],
)
def test_every_layer_between_two_sets_holds_the_closed_form(name, products, depth, digits):
    x, x2, beta, scale = rows(EDGE[:1]), rows(EDGE[2:]), Fraction(1, 4), Fraction(3, 2)
    layers = rigorous.layers(x, x2, name, depth, beta, scale, digits)
    for column, other in enumerate(x2):
        exact = (
            scale**2 * (p[0] * q[0] + p[1] * q[1]) / 2 + beta**2
            for p, q in [(x[0], x[0]), (other, other), (x[0], other)]
        )
        a, b, c = (arb(value.numerator) / value.denominator for value in exact)
        tangent = c
        for layer in layers[1:]:
            value, slope = products(a, b, c)
            a, b = (2.25 * products(q, q, q)[0].mid() + 0.0625 for q in (a, b))
            c = 2.25 * value.mid() + 0.0625
            tangent = tangent * 2.25 * slope.mid() + c
            for matrix, expected in zip(layer, (c, tangent, 2.25 * slope.mid()), strict=True):
                assert matrix[0, column].overlaps(expected * arb(1, 1e-200))
            assert_tight(layer.ntk, digits)


@pytest.mark.parametrize("text", ["tanh", "elu", "Max(-1, Min(x, 1))", "log(1 + exp(x)) - log(2)"])
def test_zero_opposite_and_close_inputs_without_a_bias(text):
    coarse, fine = (rigorous.layers(rows(EDGE), None, text, 3, Fraction(0), digits=d)[-1] for d in (6, 18))
    assert_tight(fine.ntk, 18)
    assert coarse.ntk.overlaps(fine.ntk) and coarse.nngp.overlaps(fine.nngp)
    assert fine.ntk[4, 0].contains(0)


@pytest.mark.parametrize("text", ["hardtanh", "gelu", "Max(x - 1/2, 0)"])
def test_one_layer_holds_every_covariance_in_its_ball(text):
    def step(a, b, c):
        left, right = (rigorous._Unit(activation(text), variance, 64) for variance in (a, b))
        return (*left.alone(), *left.beside(right, c))

    radius = 2**-16
    wide = step(arb(1, radius), arb(4, radius), arb(2 - radius, radius))
    for a, b, c in [(1, 1, 1), (-1, -1, -1), (0, 0, 1), (1, -1, -1), (1, 1, -1)]:
        points = step(arb(1 + a * radius), arb(4 + b * radius), arb(2 - radius + c * radius))
        assert all(ball.contains(point) for ball, point in zip(wide, points, strict=True))
    assert wide[0].rad() < 4 * radius and wide[2].rad() < 8 * radius


def test_sine_at_a_huge_variance():
    last = rigorous.layers(rows([["1e4", "2e4"], ["3e4", "1e3"]]), None, "sin", 3, Fraction(0))[-1]
    assert_tight(last.ntk, 30)
    assert last.nngp[0, 0].overlaps((1 - arb(-1).exp()) / 2 + arb(0, 1e-100))
    (texts,), _ = rigorous.decimals([last.nngp], 30)
    assert float(texts[0][1]) == 0


def test_the_printed_radius_covers_the_rounding():
    matrix = arb_mat([[arb(1) / 3, 0], [arb("1e-50") / 7, arb(-2, 1e-13)]])
    (texts,), radius = rigorous.decimals([matrix], 10)
    assert texts[0] == ["0.333333333333", "0"]
    assert 3.33e-13 < float(radius) < 4e-13
    assert float(texts[1][0]) == pytest.approx(1e-50 / 7, rel=1e-11, abs=0)


def test_too_many_balls_are_refused_at_once():
    with pytest.raises(InputError, match="limit"):
        rigorous.layers([[Fraction(k)] for k in range(3000)], None, "tanh", 2, Fraction(1))
