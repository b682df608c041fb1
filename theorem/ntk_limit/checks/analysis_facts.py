"""Numeric checks of F7, F8 and F9."""

from fractions import Fraction
from itertools import pairwise, product

import numpy as np
import scipy

from proofkit import (
    Balls,
    Evaluator,
    Exact,
    Floats,
    Formula,
    Measurements,
    Proportion,
    Run,
    Slip,
    measured,
)

from ..notation import COUNT, POSITIVE
from .setting import Checks


@measured(
    r"""With $u$ uniform on $(0, 1)$, the sequence that is $n$ with probability $1/n$ and otherwise 0 tends to
    0 in probability, although its mean stays at 1.""",
    sequence=Formula("n*step(1/n - u)", {"n": COUNT, "u": "(0, 1)"}, "input"),
    chance=Formula("1/n", {"n": COUNT}),
)
def rare_large_values(run: Run, sequence: Evaluator, chance: Evaluator) -> Measurements:
    sizes, trials, eps = np.array([3, 10, 100, 1000]), 50_000, 0.25
    values = sequence(sizes, run.rng.random((trials, len(sizes))))
    hits = (np.abs(values) > eps).sum(axis=0)
    yield Proportion("P(|Xₙ| > 1/4) for n from 3 to 1000", hits, trials, "==", chance(sizes))
    yield Proportion("at n = 1000", hits[-1], trials, "<", 0.01)


F7 = Checks([rare_large_values], [Slip("a sequence of fixed spread", {"sequence": "2*u - 1"})])


def cantor_intervals(level: int) -> np.ndarray:
    """The intervals left after removing middle thirds `level` times, one in each row."""
    starts = [
        sum(Fraction(digit, 3**k) for k, digit in enumerate(digits, 1))
        for digits in product((0, 2), repeat=level)
    ]
    return np.array([[start, start + Fraction(1, 3**level)] for start in starts])


@measured(
    r"""Over disjoint intervals of total length at most $\delta$, a kinked function with Lipschitz constant
    $L$ varies by at most $\varepsilon$.""",
    delta=Formula("eps/L", {"eps": POSITIVE, "L": POSITIVE}, "lower"),
    function=Formula("L*Min(Abs(x - 1/3), 1/2 + relu(x - 1))", {"L": POSITIVE, "x": "real"}, "input"),
)
def small_total_length(run: Run, delta: Evaluator, function: Evaluator) -> Measurements:
    families = [cantor_intervals(level) for level in range(6)]
    for constant, eps in [(3, Fraction(1, 2)), (Fraction(1, 5), Fraction(1, 40)), (12, 3)]:
        allowed, variations = max(delta.exact(eps, constant), 0), []
        for family in families:
            starts, lengths = family[:, 0], family[:, 1] - family[:, 0]
            ends = starts + lengths * min(1, allowed / lengths.sum())
            variations.append(abs(function.exact(constant, ends) - function.exact(constant, starts)).sum())
        yield Exact(f"1 to 32 intervals, L = {constant}, ε = {eps}", variations, "<=", eps)


TERNARY_DIGIT = "(floor(3**{0}*x) - 3*floor(3**({0} - 1)*x))"
CANTOR_FUNCTION = (
    f"floor(x) + Sum(step({TERNARY_DIGIT.format('k')})/2**k"
    f"*Product(Abs({TERNARY_DIGIT.format('j')} - 1), (j, 1, k - 1)), (k, 1, 6))"
)

F8 = Checks([small_total_length], [Slip("the Cantor function", {"function": CANTOR_FUNCTION})])

ON_THE_LINE = {"x": "real"}


@measured(
    r"""Off the kinks, difference quotients tend to $s$; and $\sigma(b) - \sigma(a) = \int_a^b s$ across
    them.""",
    smooth=Formula("tanh(x)", ON_THE_LINE, "input"),
    smooth_slope=Formula("1 - tanh(x)**2", ON_THE_LINE),
    kinked=Formula("Max(x/8, Min(x, 1))", ON_THE_LINE, "input"),
    kinked_slope=Formula("step(x)*step(1 - x) + (step(-x) + step(x - 8))/8", ON_THE_LINE),
)
def derivative_almost_everywhere(
    run: Run, smooth: Evaluator, smooth_slope: Evaluator, kinked: Evaluator, kinked_slope: Evaluator
) -> Measurements:
    points = np.array([Fraction(2 * k + 1, 16) for k in range(-24, 88)])
    h, ends, kinks = Fraction(1, 10**30), [-2.5, 0.6, 9.5], [0, 1, 8]
    for sigma, s in [(smooth, smooth_slope), (kinked, kinked_slope)]:
        quotients = (sigma.ball(points + h) - sigma.ball(points)) * h.denominator
        yield Balls(f"quotients of `{sigma.text}` with step 1e-30", quotients, "~", s.ball(points), digits=25)
        integrals, errors = np.transpose(
            [scipy.integrate.quad(s, a, b, points=kinks) for a, b in pairwise(ends)]
        )
        yield Floats("its increments", integrals, "==", np.diff(sigma(ends)), error=errors)


F9 = Checks(
    [derivative_almost_everywhere],
    [Slip("a wrong s on an interval", {"smooth_slope": "1 - tanh(x)**2 + step(x - 1/4)*step(1/2 - x)/10"})],
)
