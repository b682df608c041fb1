"""Functions with a kink or a jump."""

from functools import partial

from proofkit.language.operators.record import GrowthClass, Operator, Signs, Trend
from proofkit.language.operators.signatures import CHOICE, ENTRYWISE, OF_EVENT, SCALAR

_kinked = partial(Operator, signature=SCALAR, measurable=True, kinks=("u",), growth=GrowthClass.LINEAR)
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
    # `|x|`, which elaboration makes `Abs` once it has seen that x is a number.
    Operator("bars", SCALAR, written="Abs", latex=r"\left|#1\right|", definition="Abs(u)"),
    _kinked("relu", definition="(u + Abs(u))/2", continuous=True, slopes=("step(u)",), trend=Trend.RISING),
    _extreme("Max", latex=r"\max", slopes=("step(u - v)", "1 - step(u - v)")),
    _extreme("Min", latex=r"\min", slopes=("step(v - u)", "1 - step(v - u)")),
    _jump("step", signs=Signs.NOT_NEGATIVE, growth=GrowthClass.BOUNDED),
    _jump("sign", definition="step(u) - step(-u)", growth=GrowthClass.BOUNDED),
    _jump("floor", latex=r"\left\lfloor #1\right\rfloor ", kinks=("sin(pi*u)",)),
    _jump("ceil", latex=r"\left\lceil #1\right\rceil ", definition="-floor(-u)", kinks=("sin(pi*u)",)),
    # The second argument where the first holds, and the third where it fails. The other need not be defined.
    Operator(
        "If",
        CHOICE,
        latex=r"\begin{cases}#2 & \text{if } #1\\ #3 & \text{otherwise}\end{cases}",
        measurable=True,
    ),
    Operator(
        "Indicator",
        OF_EVENT,
        latex=r"\mathbf{1}\left[#1\right]",
        definition="If(u, 1, 0)",
        measurable=True,
        whole=True,
        signs=Signs.NOT_NEGATIVE,
        growth=GrowthClass.BOUNDED,
    ),
)
