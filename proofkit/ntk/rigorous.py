"""The limit kernels as rigorous balls, through all layers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from decimal import ROUND_CEILING, Context, Decimal
from fractions import Fraction
from functools import cache, cached_property
from typing import Any, NamedTuple

from flint import arb, arb_mat, fmpq, fmpq_mat

from proofkit.language import InputError
from proofkit.ntk.activation import Activation
from proofkit.ntk.activation import activation as read_activation
from proofkit.numerics.gaussian import working_bits
from proofkit.numerics.gaussian.balls.features import SplineFeature, feature, within
from proofkit.numerics.gaussian.balls.products import correlation_of, nearest, product
from proofkit.numerics.piecewise.values import ball, log2, midpoint, precision

Rows = Sequence[Sequence[Fraction]]
Pair = tuple[int, int]
Progress = Callable[[int, int], None]
MAX_ENTRIES = 5_000_000
_ATTEMPTS = 4
# Entries below this print as 0, and no radius is smaller: exp(-10**8) would take minutes to write out.
_NEGLIGIBLE = arb((1, -30_000))
_CENTRE = Fraction(0)


class BallLayer(NamedTuple):
    """`slope` is the factor by which the tangent kernel of the layer before enters this one's."""

    nngp: arb_mat
    ntk: arb_mat
    slope: arb_mat | None


class State(NamedTuple):
    """The entries for each pair (i, j) of distinct points with i <= j."""

    nngp: dict[Pair, arb]
    ntk: dict[Pair, arb]
    slope: dict[Pair, arb] | None


class _Unit:
    """The activation and its slope at one input, whose variance is a ball.

    The general bound for a ball of covariances is loose, and would compound from layer to layer. So the
    activation is taken at the middle of the ball, and the mean value theorem with its slope gives the rest.
    """

    def __init__(self, activation: Activation, variance: arb, bits: int) -> None:
        self.variance = variance
        self.slope = feature(activation.derivative, _CENTRE, variance, bits)
        self.shift, self.steepness = arb(0), arb(0)
        if not isinstance(self.slope, SplineFeature):
            self.value = feature(activation.expr, _CENTRE, variance, bits)
            return
        self.value = feature(activation.expr, _CENTRE, midpoint(variance), bits)
        deviation = variance.sqrt()
        spread = (deviation - variance.mid().sqrt()).abs_upper()
        # How far the activation can move in L2, and the norm of its derivative in the standard variable.
        self.shift = spread * self.slope.weighted_norm
        self.steepness = deviation.abs_upper() * self.slope.norm

    @cached_property
    def norm(self) -> arb:
        return self.value.norm + self.shift

    def alone(self) -> tuple[arb, arb]:
        return self.value.square + within(2 * self.shift * self.norm), self.slope.square

    def beside(self, other: _Unit, cov: arb) -> tuple[arb, arb]:
        rho = correlation_of(self.variance, other.variance, cov)
        # Price's theorem bounds the change with rho; clipping to [-1, 1] only brings the middle closer.
        moved = rho.rad() * self.steepness * other.steepness
        moved += self.shift * other.norm + other.shift * self.norm
        value = product(self.value, other.value, nearest(rho)) + within(moved)
        return value, product(self.slope, other.slope, rho)


class _Sine(NamedTuple):
    """In closed form, since at a large variance no polynomials of a useful size follow its oscillations."""

    variance: arb

    def alone(self) -> tuple[arb, arb]:
        value = -(-2 * self.variance).expm1() / 2
        return value, 1 - value

    def beside(self, other: _Sine, cov: arb) -> tuple[arb, arb]:
        decay = (-(self.variance + other.variance) / 2).exp()
        return decay * cov.sinh(), decay * cov.cosh()


class _Erf(NamedTuple):
    variance: arb

    def alone(self) -> tuple[arb, arb]:
        return self._moments(self.variance, 1 + 4 * self.variance)

    def beside(self, other: _Erf, cov: arb) -> tuple[arb, arb]:
        return self._moments(cov, (1 + 2 * self.variance) * (1 + 2 * other.variance) - 4 * cov * cov)

    @staticmethod
    def _moments(cov: arb, determinant: arb) -> tuple[arb, arb]:
        root = determinant.rsqrt()
        return 2 * (2 * cov * root).atan() / arb.pi(), 4 * root / arb.pi()


class _Gelu(NamedTuple):
    variance: arb

    def alone(self) -> tuple[arb, arb]:
        return self._moments(self, self.variance, 1 + 2 * self.variance)

    def beside(self, other: _Gelu, cov: arb) -> tuple[arb, arb]:
        return self._moments(other, cov, (1 + self.variance) * (1 + other.variance) - cov * cov)

    def _moments(self, other: _Gelu, cov: arb, determinant: arb) -> tuple[arb, arb]:
        u, v, root = 1 / (1 + self.variance), 1 / (1 + other.variance), determinant.sqrt()
        tangent = cov / root
        angle = arb.pi() / 2 + tangent.atan()
        value = cov * angle + cov * tangent * u * v + (1 - u) * (1 - v) * root
        return value / (2 * arb.pi()), (angle + tangent * (u + v + 1 / determinant)) / (2 * arb.pi())


CLOSED_FORMS: dict[str | None, Callable[[arb], Any]] = {"sin": _Sine, "erf": _Erf, "gelu": _Gelu}


def layers(
    x: Rows,
    x2: Rows | None,
    activation: str | Activation,
    depth: int,
    beta: Fraction,
    weight_scale: Fraction | int = 1,
    digits: int = 30,
    progress: Progress | None = None,
) -> list[BallLayer]:
    """The kernels of layers 1 to `depth`, between the rows of `x` and those of `x2` (or of `x` again).

    The precision is raised until every radius of `nngp` and `ntk` is below 10**-digits of the largest
    entry of its matrix. Entries that all cancel to 0 cannot meet that, and get the last attempt's balls.
    """
    activation = read_activation(activation)
    points: dict[tuple[Fraction, ...], int] = {}
    rows = [points.setdefault(tuple(row), len(points)) for row in x]
    columns = rows if x2 is None else [points.setdefault(tuple(row), len(points)) for row in x2]
    if len(rows) * len(columns) * depth > MAX_ENTRIES:
        raise InputError(
            f"{len(rows)} by {len(columns)} balls in each of {depth} layers are more than the limit of "
            f"{MAX_ENTRIES:,}: use fewer inputs, or float64 by leaving out digits"
        )
    shown = {_pair(i, j) for i in rows for j in columns}
    states = entries(list(points), shown, activation, depth, beta, weight_scale, digits, progress)

    def matrix(entries: dict[Pair, arb]) -> arb_mat:
        return arb_mat([[entries[_pair(i, j)] for j in columns] for i in rows])

    return [
        BallLayer(matrix(nngp), matrix(ntk), matrix(slope) if slope else None) for nngp, ntk, slope in states
    ]


def entries(
    points: Rows,
    shown: set[Pair],
    activation: Activation,
    depth: int,
    beta: Fraction,
    weight_scale: Fraction | int,
    digits: int,
    progress: Progress | None = None,
) -> list[State]:
    """The same for chosen pairs of distinct points."""
    pairs = sorted(shown | {(i, i) for i in range(len(points))})
    gram = _first_layer(points, pairs, Fraction(weight_scale) ** 2, beta**2)
    bits = working_bits(digits) + 12 + 2 * depth.bit_length() + depth // 16
    for _ in range(_ATTEMPTS):
        with precision(3 * bits):
            states = _propagate(gram, activation, depth, ball(beta**2), ball(weight_scale**2), bits, progress)
            missing = max(_missing_bits(part, shown, digits) for state in states for part in state[:2])
            if missing <= 0:
                break
        # Beside rho = 1 a kink turns an error into its square root, so a bit more may cost two.
        bits += min(2 * missing + 16, bits)
    return states


def work(activation: Activation, inputs: int, pairs: float, depth: int, digits: int) -> float:
    """Roughly the seconds that one core takes for so many pairs, at variances near 1."""
    if activation.name in CLOSED_FORMS:
        each = (inputs + pairs) * 1.5e-5 * (1 + (digits / 100) ** 1.7)
    elif activation.is_homogeneous:
        each = (inputs + pairs) * 5e-4 * (1 + (digits / 200) ** 1.7)
    else:
        each = (
            (10 * inputs + pairs)
            * 4e-3
            * (1 + (digits / 35) ** 3)
            * (1 + len(activation.narrow_cells(9)[0])) ** 2
        )
    return 2e-5 * pairs + (depth - 1) * each


def _pair(i: int, j: int) -> Pair:
    return (i, j) if i <= j else (j, i)


def _first_layer(points: Rows, pairs: list[Pair], gain: Fraction, bias: Fraction) -> dict[Pair, fmpq]:
    rows = [fmpq_mat([[fmpq(*value.as_integer_ratio()) for value in point]]) for point in points]
    columns = [row.transpose() for row in rows]
    scale, offset = fmpq(*gain.as_integer_ratio()) / len(points[0]), fmpq(*bias.as_integer_ratio())
    return {(i, j): scale * (rows[i] * columns[j])[0, 0] + offset for i, j in pairs}


def _units(activation: Activation, nngp: dict[Pair, arb], bits: int) -> Callable[[int], Any]:
    """Made when first needed, and shared by inputs of one variance."""
    if closed_form := CLOSED_FORMS.get(activation.name):
        return lambda i: closed_form(nngp[i, i])
    by_variance: dict[tuple, _Unit] = {}

    @cache
    def unit(i: int) -> _Unit:
        variance = nngp[i, i]
        key = variance.mid().man_exp(), variance.rad().man_exp()
        if key not in by_variance:
            by_variance[key] = _Unit(activation, variance, bits)
        return by_variance[key]

    return unit


def _propagate(
    gram: dict[Pair, fmpq],
    activation: Activation,
    depth: int,
    bias: arb,
    gain: arb,
    bits: int,
    progress: Progress | None,
) -> list[State]:
    first = {pair: arb(value) for pair, value in gram.items()}
    states = [State(first, first, None)]
    for layer in range(depth - 1):
        nngp, ntk, _ = states[-1]
        unit = _units(activation, nngp, bits)
        slopes: dict[Pair, arb] = {}
        state = State({}, {}, slopes)
        for done, ((i, j), cov) in enumerate(nngp.items(), layer * len(gram) + 1):
            value, slope = unit(i).alone() if i == j else unit(i).beside(unit(j), cov)
            state.nngp[i, j], slopes[i, j] = gain * value + bias, gain * slope
            state.ntk[i, j] = ntk[i, j] * slopes[i, j] + state.nngp[i, j]
            if progress:
                progress(done, (depth - 1) * len(gram))
        states.append(state)
    return states


def _missing_bits(entries: dict[Pair, arb], shown: set[Pair], digits: int) -> int:
    radius = max(entries[pair].rad() for pair in shown)
    largest = max(entries[pair].abs_lower() for pair in shown)
    if radius.is_zero():
        return 0
    return log2(radius * 10**digits / largest) + 2 if largest > 0 else working_bits(digits)


def decimals(matrices: Iterable[arb_mat], digits: int) -> tuple[list[list[list[str]]], str]:
    """Each matrix as decimal strings, and one radius that bounds every error, their rounding included."""
    texts, radius = [], arb(0)
    rounding = Context(prec=digits + 2, Emin=-(10**9), Emax=10**9)
    with precision(2 * working_bits(digits) + 64):
        for matrix in matrices:
            texts.append([[_decimal(_shown(entry), rounding) for entry in row] for row in matrix.tolist()])
            shown = (text for row in texts[-1] for text in row)
            radius = max(
                radius,
                *(
                    (entry - arb(text)).abs_upper()
                    for entry, text in zip(matrix.entries(), shown, strict=True)
                ),
            )
        radius = radius if radius.is_zero() else max(radius, _NEGLIGIBLE)
        return texts, _decimal(radius, Context(prec=2, rounding=ROUND_CEILING, Emin=-(10**9), Emax=10**9))


def _shown(entry: arb) -> arb:
    return entry.mid() if abs(entry.mid()) > _NEGLIGIBLE else arb(0)


def _decimal(exact: arb, context: Context) -> str:
    value = midpoint(exact)
    return f"{context.divide(Decimal(value.numerator), Decimal(value.denominator)):g}"
