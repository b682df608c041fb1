"""Functions with a kink or a jump."""

from functools import partial

from proofkit.language.operators.record import Growth, Operator, Signs, Trend
from proofkit.language.operators.signatures import ENTRYWISE, SCALAR

_kinked = partial(Operator, signature=SCALAR, measurable=True, kinks=("u",), growth=Growth.LINEAR)
_jump = partial(_kinked, slopes=("0",), whole=True, trend=Trend.RISING)
_extreme = partial(_kinked, signature=ENTRYWISE, continuous=True, kinks=("u - v",))

OPERATORS = (
    _kinked(
        "Abs",
        latex=r"\left|#1\right|",
        continuous=True,
        slopes=("sign(u)",),
        at_infinity=("oo", "oo"),
        trend=Trend.WITH_MAGNITUDE,
        signs=Signs.NOT_NEGATIVE,
    ),
    _kinked("relu", definition="(u + Abs(u))/2", continuous=True, slopes=("step(u)",), trend=Trend.RISING),
    _extreme("Max", latex=r"\max", slopes=("step(u - v)", "1 - step(u - v)")),
    _extreme("Min", latex=r"\min", slopes=("step(v - u)", "1 - step(v - u)")),
    _jump("step", signs=Signs.NOT_NEGATIVE, growth=Growth.BOUNDED),
    _jump("sign", definition="step(u) - step(-u)", growth=Growth.BOUNDED),
    _jump("floor", latex=r"\left\lfloor #1\right\rfloor ", kinks=("sin(pi*u)",)),
)
