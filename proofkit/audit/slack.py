"""Brackets the best value of a constant between one that holds and one that is refuted."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial

from proofkit.audit.mutation import Path, places, replaced
from proofkit.audit.probe import Haul, Probe, at_point, shown_true
from proofkit.language.text import number_text
from proofkit.language.tree import Call, Expr, Num, call, num
from proofkit.model.links import Link
from proofkit.model.results import AuditFinding, ClaimResult
from proofkit.model.verdict import Verdict
from proofkit.trusted.premises import Obligation

MOST_CONSTANTS = 3
NUDGE = Fraction(21, 20)  # a constant that cannot move this far is called tight
FAR = (4, 64, 2**20)
NARROWINGS = 7
MOST_UNSETTLED = 2


def attacks(probe: Probe) -> Iterator[Callable[[], Haul]]:
    if probe.node.rests_on_refuted:
        return  # a better constant might come from the false premise
    for link, result in probe.passing:
        if isinstance(link, Link) and shown_true(result) and _is_inequality(link.relation):
            yield partial(_attack, probe, link)


def _is_inequality(relation: Expr) -> bool:
    return isinstance(relation, Call) and relation.op in ("<", "<=", ">", ">=")


@dataclass
class _Constant:
    probe: Probe
    link: Link
    relation: Expr
    path: Path
    stated: Fraction
    tried: dict[Fraction, ClaimResult] = field(default_factory=dict)

    def obligation(self, value: Fraction) -> Obligation:
        return self.probe.obligation(self.link.stating(replaced(self.relation, self.path, Num(value))))

    def at(self, value: Fraction) -> ClaimResult:
        if value not in self.tried:
            self.tried[value] = self.probe.settle(self.obligation(value))
        return self.tried[value]

    def refuted(self, value: Fraction) -> bool:
        return self.at(value).verdict is Verdict.REFUTED


def _constants(probe: Probe, link: Link) -> list[_Constant]:
    """The numbers that the claim names, or else the factor 1 that its right side leaves unwritten."""
    relation = link.relation
    found = [
        _Constant(probe, link, relation, place.path, place.part.value)
        for place in places(relation)
        if place.role == "value"
        and isinstance(place.part, Num)
        and place.part.value > 0
        # A 1 deep inside a claim, as in n - 1, is part of its form and no constant of a bound.
        and (place.part.value != 1 or len(place.path) <= 2)
    ]
    if not found and isinstance(relation, Call) and num(0) not in relation.args:
        scaled = replaced(relation, (1,), call("mul", num(1), relation.args[1]))
        return [_Constant(probe, link, scaled, (1, 0), Fraction(1))]
    # A bound is usually written on the right.
    return sorted(found, key=lambda c: (c.stated == 1, -c.path[0], len(c.path)))[:MOST_CONSTANTS]


def _attack(probe: Probe, link: Link) -> Haul:
    for constant in _constants(probe, link):
        if bracket := _bracket(constant):
            good, bad = bracket
            holds, fails = constant.at(good), constant.at(bad)
            message = (
                f"In `{link.text}`, the constant {number_text(constant.stated)} can be improved. "
                f"The best value lies between {number_text(good)} and {number_text(bad)}: "
                f"`{holds.claim}` is {holds.verdict}, and `{fails.claim}` is refuted{at_point(fails)}."
            )
            command = probe.check_command(constant.obligation(good), constant.obligation(bad))
            return Haul(findings=[AuditFinding("slack", probe.node.id, None, message, command)])
    return Haul()


def _first_bracket(constant: _Constant) -> tuple[Fraction, Fraction] | None:
    stated = constant.stated
    if any(constant.refuted(stated * NUDGE**way) for way in (1, -1)):
        return None
    # A far value is worth a search only on a side where a near one is proved.
    ways = [way for way in (1, -1) if shown_true(constant.at(stated * NUDGE**way))]
    factors = [*map(Fraction, FAR)]
    for count, factor in enumerate(factors, 1):
        if way := next((way for way in ways if constant.refuted(stated * factor**way)), 0):
            # If both ways fail, the number is no bound, and neither way would improve it.
            both = any(constant.refuted(stated / nearer**way) for nearer in factors[:count])
            return None if both else (stated * NUDGE**way, stated * factor**way)
    return None


def _bracket(constant: _Constant) -> tuple[Fraction, Fraction] | None:
    if not (first := _first_bracket(constant)):
        return None
    good, bad = first
    unsettled: list[Fraction] = []
    for _ in range(NARROWINGS):
        # Values that were neither proved nor refuted split the bracket: go on in its widest part.
        inside = sorted(v for v in (good, bad, *unsettled) if min(good, bad) <= v <= max(good, bad))
        low, high = max(inside[:2], inside[-2:], key=lambda pair: pair[1] / pair[0])
        if high / low <= NUDGE or len(unsettled) > MOST_UNSETTLED:
            break
        value = _between(low, high)
        if constant.refuted(value):
            bad = value
        elif shown_true(constant.at(value)):
            good = value
        else:
            unsettled.append(value)
    return good, bad


def _between(low: Fraction, high: Fraction) -> Fraction:
    """The simplest number near the geometric middle, since best constants tend to be simple."""
    step = Fraction(float(high / low) ** 0.25)
    return _simplest(low * step, high / step)


def _simplest(low: Fraction, high: Fraction) -> Fraction:
    """The simplest fraction from `low` to `high`, by continued fractions."""
    if math.ceil(low) <= high:
        return Fraction(math.ceil(low))
    whole = math.floor(low)
    return whole + 1 / _simplest(1 / (high - whole), 1 / (low - whole))
