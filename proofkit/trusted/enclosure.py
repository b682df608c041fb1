"""Bounds on an expression over a box, and the cover of a box by parts that hold no point."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from flint import arb, arb_series, fmpq

from proofkit.language import NoDerivative, derivative
from proofkit.language.errors import Unhandled
from proofkit.language.tree import Call, Expr, Var, walk
from proofkit.trusted.interpretation.traversal import Interpretation
from proofkit.trusted.interpretation.values import Values
from proofkit.trusted.numbers import ARITHMETIC, NAN, PIECEWISE, SCALAR_OPS, apply_ball

Box = Mapping[str, tuple[fmpq, fmpq]]
PRECISION = 128
TERMS = 10  # of a Taylor series, the remainder among them
_MAX_FACTORS = 64
_ANALYTIC = {*SCALAR_OPS, "pi", "E"} - {*PIECEWISE}  # where the derivative is finite


class Balls(Interpretation):
    """A ball around every value, finite only if all are defined. With `partly`, around those that are."""

    operations = frozenset((*SCALAR_OPS, "pi", "E"))

    def __init__(self, known: dict[Expr, Any], partly: bool = False) -> None:
        """`known` holds the balls of the unknowns, and remembers those of other terms."""
        self.known, self.partly = known, partly

    def of(self, expr: Expr) -> arb:
        try:
            return self.value(expr, {})
        except (Unhandled, KeyError):
            return NAN

    def value(self, expr: Expr, values: Values) -> arb:
        if values:  # inside a definition
            return super().value(expr, values)
        if (ball := self.known.get(expr)) is None:
            self.known[expr] = ball = super().value(expr, values)
        return ball

    def number(self, value: Fraction) -> arb:
        return arb(fmpq(value.numerator, value.denominator))

    def operate(self, op: str, *args: Any) -> arb:
        if self.partly and op == "pow" and args[0].is_finite() and not args[1].contains_integer():
            return apply_ball(op, (args[0].nonnegative_part(), args[1]))
        if self.partly and op == "asin" and args[0].is_finite():
            return args[0].lower().max(-1).min(1).asin().union(args[0].upper().min(1).max(-1).asin())
        return apply_ball(op, args)


class TaylorBalls(Balls):
    """Balls around the first Taylor coefficients in one variable. A constant stays a single ball.

    They are finite only if every part of the expression is analytic throughout the variable's ball.
    """

    operations = frozenset(
        (*ARITHMETIC, "pow", "pi", "E", "exp", "log", "sqrt", "sin", "cos", "tan", "asin", "atan", "erf")
    )

    def operate(self, op: str, *args: Any) -> Any:
        if all(isinstance(arg, arb) for arg in args):
            return apply_ball(op, args)
        x, *rest = (arb_series([arg], prec=TERMS) if isinstance(arg, arb) else arg for arg in args)
        if op == "div":
            found = x * self._inverse(*rest)
        elif op == "pow" and isinstance(n := args[1], arb) and n.is_integer() and abs(n) <= _MAX_FACTORS:
            found = ARITHMETIC["mul"](1 + 0 * x, *[self._inverse(x) if n < 0 else x] * abs(int(n.fmpq().p)))
        elif op == "pow":
            found = (self.operate("log", x) * rest[0]).exp()
        else:
            found = ARITHMETIC[op](x, *rest) if op in ARITHMETIC else getattr(x, op)()
        if found.prec < TERMS or not all(ball.is_finite() for ball in found.coeffs()):
            raise Unhandled(f"`{op}` has no series here")
        return found

    def _inverse(self, x: Any) -> Any:
        """Arb's own division would cancel a common zero."""
        if x[0].contains(0):
            raise Unhandled("a denominator may vanish")
        return x.inv()


def taylor_bound(expr: Expr, name: str, low: fmpq, high: fmpq) -> arb:
    """A ball around every value on an interval: the series at its middle, with Lagrange's remainder."""
    radius = arb((high - low) / 2)
    at_middle, anywhere = (
        TaylorBalls({Var(name): arb_series([x, radius], prec=TERMS)}).of(expr)
        for x in (arb((low + high) / 2), arb(low).union(arb(high)))
    )
    if not (isinstance(at_middle, arb_series) and isinstance(anywhere, arb_series)):
        return NAN
    # The series is in t, where x = middle + radius*t, so every power of t lies in [-1, 1].
    others = (*(at_middle[k] for k in range(1, TERMS - 1)), anywhere[TERMS - 1])
    return at_middle[0] + arb(0, 1) * sum(map(abs, others), arb(0))


class Condition:
    """An expression that is defined and not negative at the point in question."""

    def __init__(self, expr: Expr, names: Sequence[str]) -> None:
        self.expr = expr
        smooth = all(node.op in _ANALYTIC for node in walk(expr) if isinstance(node, Call))
        try:
            self.slopes = {name: derivative(expr, name) for name in names} if smooth else None
        except NoDerivative:
            self.slopes = None

    def excludes(self, box: Box) -> bool:
        sides: dict[Expr, arb] = {Var(name): arb(low).union(arb(high)) for name, (low, high) in box.items()}
        balls = Balls(dict(sides))
        whole = balls.of(self.expr)
        if not whole.is_finite():
            return bool(Balls(sides, partly=True).of(self.expr) < 0)
        if whole < 0 or self.slopes is None:
            return bool(whole < 0)
        # The mean value form, taken at the highest end of each side along which the expression is monotone.
        centre: dict[Expr, arb] = {}
        change = arb(0)
        for name, (low, high) in box.items():
            slope, x = balls.of(self.slopes[name]), Var(name)
            if slope >= 0 or slope <= 0:
                centre[x] = arb(high if slope >= 0 else low)
            else:
                centre[x] = arb((low + high) / 2)
                change += slope * (sides[x] - centre[x])
        if Balls(centre).of(self.expr) + change < 0:
            return True
        return len(box) == 1 and any(taylor_bound(self.expr, name, *ends) < 0 for name, ends in box.items())


def halves(box: Box, name: str) -> tuple[Box, Box]:
    low, high = box[name]
    return {**box, name: (low, (low + high) / 2)}, {**box, name: ((low + high) / 2, high)}
