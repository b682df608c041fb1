"""The record that holds all that is known of one operator. A property that is not stated does not hold."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, IntEnum, auto

from proofkit.language.operators.signatures import Signature

OR, AND, NOT, COMPARISON, SUM, PRODUCT, SIGN, POWER, ATOM = range(9)  # how tightly a form binds


class GrowthClass(IntEnum):
    """Of a value, as its arguments grow."""

    BOUNDED = 0
    LINEAR = 1
    EXPONENTIAL = 2
    UNKNOWN = 3


class Trend(Enum):
    RISING = auto()
    FALLING = auto()
    WITH_MAGNITUDE = auto()  # even, and rising from 0
    AGAINST_MAGNITUDE = auto()


class Signs(Enum):
    POSITIVE = auto()
    NOT_NEGATIVE = auto()
    OF_ARGUMENT = auto()


@dataclass(frozen=True)
class Operator:
    """Formulas are text in the claim language. In them, `u`, `v` and `w` are the arguments in order."""

    name: str
    signature: Signature

    # How it is written.
    callable: bool = True  # as `name(...)`, or as `name` if it takes no arguments
    written: str = ""  # what stands for `name` there, if it shares that word with other operators
    keyword: str = ""  # its last argument is written `keyword=...`
    infix: str = ""
    level: int = ATOM
    latex: str = ""  # the command for its name; or a template, with #1 and #2 for the arguments
    usage: str = ""  # for a binder

    # What it means.
    definition: str = ""  # in simpler operators; defined exactly where this one is
    meaning: str = ""  # of a relation, by quantifiers. It is one opaque fact until a proof unfolds it
    needs: tuple[str, ...] = ()  # relations without which it is undefined, beside those of its definition
    averages: bool = False  # it speaks of the law of its arguments, and so is random in nothing
    conditional: bool = False  # it speaks of a conditional law, and is random as its last argument is
    measurable: bool = False
    whole: bool = False  # its values are whole numbers

    # Calculus. What is not stated here is read off the definition.
    continuous: bool = False  # wherever it is defined
    # Where it is defined and none of these is 0, it is defined and analytic nearby. So the set where it is
    # defined is open if there are none, and otherwise they include its edge.
    kinks: tuple[str, ...] | None = None
    # The derivative in each argument, off the kinks. One serves a symmetric operator: `v` is then the rest.
    slopes: tuple[str, ...] = ()
    at_infinity: tuple[str, str] | None = None  # the limits at oo and at -oo; any, where it is undefined
    trend: Trend | None = None
    signs: Signs | None = None
    growth: GrowthClass = GrowthClass.UNKNOWN
    rational_at: tuple[str, str] | None = None  # the one rational argument with a rational value, and that

    @property
    def word(self) -> str:
        return self.written or self.name
