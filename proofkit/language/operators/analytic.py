"""The elementary and special functions."""

from dataclasses import replace
from functools import partial

from proofkit.language.operators.record import GrowthClass, Operator, Signs, Trend
from proofkit.language.operators.signatures import BY_BASE, ENTRYWISE, SCALAR, SCALAR_OF_VECTORS

_function = partial(Operator, signature=SCALAR, measurable=True, continuous=True, kinks=())
_bounded = partial(_function, growth=GrowthClass.BOUNDED)
_arc = partial(_bounded, needs=("Abs(u) <= 1",), kinks=("u + 1", "u - 1"))

OPERATORS = (
    _function(
        "exp",
        signature=SCALAR_OF_VECTORS,
        latex=r"\exp",
        slopes=("exp(u)",),
        at_infinity=("oo", "0"),
        trend=Trend.RISING,
        signs=Signs.POSITIVE,
        rational_at=("0", "1"),
    ),
    _function(
        "log",
        signature=SCALAR_OF_VECTORS,
        latex=r"\log",
        needs=("u > 0",),
        slopes=("1/u",),
        at_infinity=("oo", "oo"),
        trend=Trend.RISING,
        rational_at=("1", "0"),
    ),
    Operator(
        "log_base",
        BY_BASE,
        written="log",
        latex=r"\log_{#2}\left(#1\right)",
        definition="log(u)/log(v)",
        measurable=True,
        continuous=True,
    ),
    _bounded("sin", latex=r"\sin", slopes=("cos(u)",), rational_at=("0", "0")),
    _bounded("cos", latex=r"\cos", slopes=("-sin(u)",), rational_at=("0", "1")),
    _function(
        "tan", latex=r"\tan", definition="sin(u)/cos(u)", slopes=("1 + tan(u)**2",), rational_at=("0", "0")
    ),
    _arc(
        "asin",
        latex=r"\arcsin",
        slopes=("1/sqrt(1 - u**2)",),
        trend=Trend.RISING,
        signs=Signs.OF_ARGUMENT,
        rational_at=("0", "0"),
    ),
    _arc(
        "acos",
        latex=r"\arccos",
        definition="pi/2 - asin(u)",
        slopes=("-1/sqrt(1 - u**2)",),
        trend=Trend.FALLING,
        rational_at=("1", "0"),
    ),
    _bounded(
        "atan",
        latex=r"\arctan",
        slopes=("1/(1 + u**2)",),
        at_infinity=("pi/2", "-(pi/2)"),
        trend=Trend.RISING,
        signs=Signs.OF_ARGUMENT,
        rational_at=("0", "0"),
    ),
    _function(
        "sinh",
        latex=r"\sinh",
        definition="(exp(u) - exp(-u))/2",
        slopes=("cosh(u)",),
        trend=Trend.RISING,
        rational_at=("0", "0"),
    ),
    _function(
        "cosh",
        latex=r"\cosh",
        definition="(exp(u) + exp(-u))/2",
        slopes=("sinh(u)",),
        trend=Trend.WITH_MAGNITUDE,
        rational_at=("0", "1"),
    ),
    _bounded(
        "tanh",
        latex=r"\tanh",
        definition="1 - 2/(exp(2*u) + 1)",
        slopes=("1 - tanh(u)**2",),
        trend=Trend.RISING,
        rational_at=("0", "0"),
    ),
    _bounded(
        "erf",
        slopes=("2*exp(-u**2)/sqrt(pi)",),
        at_infinity=("1", "-1"),
        trend=Trend.RISING,
        signs=Signs.OF_ARGUMENT,
        rational_at=("0", "0"),
    ),
    _bounded(
        "erfc",
        definition="1 - erf(u)",
        slopes=("-2*exp(-u**2)/sqrt(pi)",),
        trend=Trend.FALLING,
        rational_at=("0", "1"),
    ),
    _bounded(
        "Phi",
        latex=r"\Phi",
        definition="(1 + erf(u/sqrt(2)))/2",
        slopes=("phi(u)",),
        trend=Trend.RISING,
        rational_at=("0", "1/2"),
    ),
    _bounded(
        "phi",
        latex=r"\varphi",
        definition="exp(-u**2/2)/sqrt(2*pi)",
        slopes=("-u*phi(u)",),
        trend=Trend.AGAINST_MAGNITUDE,
    ),
    # The language cannot write the derivative of this one.
    _function("gamma", latex=r"\Gamma", needs=("u > 0 or floor(u) != u",)),
    _function("factorial", latex="{#1}!", definition="gamma(u + 1)"),
    Operator("binomial", replace(ENTRYWISE, arity=2), latex=r"\binom{#1}{#2}", measurable=True),
)
