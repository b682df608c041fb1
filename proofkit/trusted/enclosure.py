"""Bounds on an expression over a box, and the cover of a box by parts that hold no point."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from flint import arb, fmpq

from proofkit.language import NoDerivative, derivative
from proofkit.language.tree import Call, Expr, Num, Var, walk
from proofkit.trusted.evaluation.functions import NAN, PIECEWISE, apply_ball

Box = Mapping[str, tuple[fmpq, fmpq]]
PRECISION = 128


def enclose(
    expr: Expr, balls: Mapping[str, arb], seen: dict[Expr, arb] | None = None, partly: bool = False
) -> arb:
    """A ball around every value, finite only if all are defined. With `partly`, around those that are."""
    seen = {} if seen is None else seen
    if isinstance(expr, Var):
        return balls[expr.name]
    if isinstance(expr, Num):
        return arb(fmpq(expr.value.numerator, expr.value.denominator))
    if not isinstance(expr, Call):
        return NAN
    if expr not in seen:
        args = [enclose(arg, balls, seen, partly) for arg in expr.args]
        if partly and expr.op == "pow" and args[0].is_finite() and not args[1].contains_integer():
            args[0] = args[0].nonnegative_part()
        if partly and expr.op == "asin" and args[0].is_finite():
            seen[expr] = args[0].lower().max(-1).min(1).asin().union(args[0].upper().min(1).max(-1).asin())
        else:
            seen[expr] = apply_ball(expr.op, args)
    return seen[expr]


class Condition:
    """An expression that is defined and not negative at the point in question."""

    def __init__(self, expr: Expr, names: Sequence[str]) -> None:
        self.expr = expr
        smooth = not any(isinstance(node, Call) and node.op in PIECEWISE for node in walk(expr))
        try:
            self.slopes = {name: derivative(expr, name) for name in names} if smooth else None
        except NoDerivative:
            self.slopes = None

    def excludes(self, box: Box) -> bool:
        balls = {name: arb(low).union(arb(high)) for name, (low, high) in box.items()}
        seen: dict[Expr, arb] = {}
        whole = enclose(self.expr, balls, seen)
        if not whole.is_finite():
            return bool(enclose(self.expr, balls, partly=True) < 0)
        if whole < 0 or self.slopes is None:
            return bool(whole < 0)
        # The mean value form, taken at the highest end of each side along which the expression is monotone.
        centre, change = {}, arb(0)
        for name, (low, high) in box.items():
            slope = enclose(self.slopes[name], balls, seen)
            if slope >= 0 or slope <= 0:
                centre[name] = arb(high if slope >= 0 else low)
            else:
                centre[name] = arb((low + high) / 2)
                change += slope * (balls[name] - centre[name])
        return bool(enclose(self.expr, centre) + change < 0)


def halves(box: Box, name: str) -> tuple[Box, Box]:
    low, high = box[name]
    return {**box, name: (low, (low + high) / 2)}, {**box, name: ((low + high) / 2, high)}
