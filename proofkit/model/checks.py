"""Checks written in Python, the slips that they must catch, and experiments on hypotheses."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from proofkit.language.errors import InputError

Role = Literal["value", "upper", "lower", "input"]
# How a replacement must relate to the original to be true whenever the original is.
_NO_STRONGER = {"value": "==", "upper": ">=", "lower": "<="}


@dataclass(frozen=True)
class Formula:
    """An expression of the claim language, with the domain of each variable.

    `role` is what a check does with it: compares with it as a `value`, an `upper` or a `lower` bound, or
    takes it as an `input`, such as an example function. Another input is another example, not a
    mistake, so only a named slip replaces one.
    """

    text: str
    variables: Mapping[str, str] = field(default_factory=dict)
    role: Role = "value"
    given: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.role not in (*_NO_STRONGER, "input"):
            raise InputError(f"a formula's role is value, upper, lower or input, not {self.role!r}")

    @property
    def mutable(self) -> bool:
        return self.role != "input"

    def implies(self, text: str) -> str:
        """The claim, over `variables` and under `given`, that `text` is this formula or a weaker bound."""
        return f"({text}) {_NO_STRONGER.get(self.role, '==')} ({self.text})"


@dataclass(frozen=True)
class Check:
    """A function that yields measurements, and the formulas that it compares them with."""

    statement: str
    measure: Callable[..., Any]
    formulas: Mapping[str, Formula] = field(default_factory=dict)

    def replacing(self, texts: Mapping[str, str]) -> Check:
        """This check with the text of some formulas replaced. Names that it does not use are ignored."""
        formulas = {
            name: replace(formula, text=texts.get(name, formula.text))
            for name, formula in self.formulas.items()
        }
        return replace(self, formulas=formulas)


def measured(statement: str, /, **formulas: str | Formula) -> Callable[[Callable[..., Any]], Check]:
    """Make a `Check` of a function. It is called with a `Run` and, by name, an `Evaluator` per formula."""
    named = {name: Formula(given) if isinstance(given, str) else given for name, given in formulas.items()}
    return lambda measure: Check(" ".join(statement.split()), measure, named)


@dataclass(frozen=True)
class Slip:
    """A mistake that an author might make: each named formula, or claim text, and what replaces it."""

    name: str
    replace: Mapping[str, str]


@dataclass(frozen=True)
class Experiment:
    """What dropping a hypothesis does, and a check that shows it. Only the audit runs these."""

    node: str
    hypothesis: str
    outcome: Literal["breaks the conclusion", "breaks this proof", "not needed"]
    check: Check
