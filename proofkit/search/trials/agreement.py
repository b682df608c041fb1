"""To how many significant digits the two sides of a comparison agree."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from flint import arb, ctx

from proofkit.language.formulas import formula
from proofkit.language.operators import COMPARISONS, OPERATORS
from proofkit.language.tree import INFINITE, Bind, Call, Expr, call, num
from proofkit.trusted.counterexample import WitnessPoint
from proofkit.trusted.errors import Rejected
from proofkit.trusted.evaluation.matrices import entries

LEAST_DIGITS = 6
_ROUGH_PRECISION = 40


class SharedDigits(NamedTuple):
    digits: int = 0  # too few count as none
    narrow: bool = False  # both sides were enclosed, and closely


def agreement(point: WitnessPoint, relation: Expr) -> SharedDigits:
    """Sides that may both be 0 are held against the terms that cancel in them."""
    if not isinstance(relation, Call) or relation.op not in COMPARISONS:
        return SharedDigits()
    try:
        left, right = (_balls(point, side) for side in relation.args)
    except (Rejected, TypeError):
        return SharedDigits()
    narrow = all(x.rad() < 1e-12 * (1 + abs(x)) for x in left + right)
    size = max(x.abs_lower() for x in left + right)
    for side in () if size > 0 else relation.args:
        with suppress(Rejected, TypeError), ctx.workprec(_ROUGH_PRECISION):
            size = max(size, *(x.abs_lower() for x in _balls(point, _uncancelled(side))))
    apart = max((a - b).abs_upper() for a, b in zip(left, right, strict=False))
    if not (size > 0 and apart > 0):
        return SharedDigits(0, narrow)
    digits = int(min(float((size / apart).log().mid()) / math.log(10), 300))
    return SharedDigits(digits if digits >= LEAST_DIGITS else 0, narrow)


def _balls(point: WitnessPoint, expr: Expr) -> list[arb]:
    return [arb(x) for x in entries(point.at.value(expr, point.values()))]


def _uncancelled(expr: Expr) -> Expr:
    """About the size that the term would have if nothing in it cancelled."""
    match expr:
        case Call("add" | "mul" | "Expect" | "dot" | "matmul" | "trace" as op, parts):
            return Call(op, tuple(map(_uncancelled, parts)))
        case Call("neg" | "Abs" | "transpose" | "norm" | "fronorm" | "opnorm" as op, (inner,)):
            return _uncancelled(inner) if op == "neg" else call(op, _uncancelled(inner))
        case Call("div" | "pow" as op, (above, below)):
            return call(op, _uncancelled(above), call("Abs", below) if op == "div" else below)
        case Call(op, (inner,)) if OPERATORS[op].slopes and OPERATORS[op].kinks == ():
            return call(
                "add",
                call("Abs", expr),
                call("Abs", call("mul", formula(OPERATORS[op].slopes[0], inner), inner)),
            )
        case Bind("Sum", _, body, ends) if not set(ends) & set(INFINITE):
            return replace(expr, body=_uncancelled(body))
        case Bind("Sum" | "Integral" | "Normal" | "Normal2", _, body):
            # A square has no kink and converges more often than a magnitude.
            return call("sqrt", call("Abs", replace(expr, body=call("pow", body, num(2)))))
    return call("Abs", expr)
