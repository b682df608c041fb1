"""The ranges of variables, of the bounded functions, and of rounding."""

from __future__ import annotations

from proofkit.language.domains import Interval
from proofkit.language.tree import Expr, Var, call, free_names, minus, num
from proofkit.search.prove.algebra import combination, whole_numbers
from proofkit.search.prove.script import Script
from proofkit.trusted.algebra.signs import POSITIVE

_THEOREMS = {
    "floor": "floor",
    "sin": "sine",
    "cos": "sine",
    "erf": "erf",
    "asin": "arcsine",
    "atan": "arctangent",
}
_MAX_TERMS = 12


def add_facts(script: Script) -> bool:
    found = False
    for term in script.nearby_terms(*_THEOREMS)[:_MAX_TERMS]:
        angle = term.args[0]
        found |= script.offer(_THEOREMS[term.op], u=angle)
        if term.op in ("sin", "cos") and not script.context.signs(script.scalar(term)) <= POSITIVE:
            if term.op == "cos":
                angle = minus(call("div", call("pi"), num(2)), angle)
            for side in (angle, call("neg", angle)):
                script.attempt(_sine_is_positive, side)
    return whole_numbers.add_rounded_facts(script) or found


def add_signs(script: Script) -> bool:
    """The sign of a variable whose range starts at another positive one, as L in [mu, oo) does."""
    found, names = False, free_names(script.goal.relation, *(fact.expr for fact in script.related))
    for name, domain in script.context.domains.items():
        if name in names and isinstance(domain, Interval) and free_names(low := domain.args[0]):
            start = script.context.scalar_if_defined(low)
            sign = call(">", Var(name), num(0))
            if start and script.context.signs(start) == POSITIVE and not script.evident(sign):
                found |= script.attempt(Script.have, sign, combination.linear)
    return found


def _sine_is_positive(script: Script, angle: Expr) -> None:
    script.use("theorem", combination.linear, name="sine_positive", at={"u": angle})
