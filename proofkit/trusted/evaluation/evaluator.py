"""The exact value of a term and the truth of an elaborated relation at a point."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from typing import Any

from flint import acb, arb, ctx, fmpq

from proofkit.language.domains import Integers
from proofkit.language.operators import COMPARISONS
from proofkit.language.tree import Bind, Call, Expr, call, free_names, num
from proofkit.trusted.errors import CannotTell, Rejected, TooCostly, Undefined
from proofkit.trusted.evaluation import derivatives, gaussians, laws, limits, sums
from proofkit.trusted.evaluation.arithmetic import Exact, rational
from proofkit.trusted.evaluation.expansions import Expansion
from proofkit.trusted.evaluation.integrals import COARSE_PRECISIONS, integral, rough_integral
from proofkit.trusted.evaluation.matrices import entries, require, shape
from proofkit.trusted.interpretation.traversal import laws_in
from proofkit.trusted.interpretation.values import Normal, Table, Values
from proofkit.trusted.numbers import ONE, ZERO, sign


class Evaluator(Exact):
    # Binders.

    def series(self, expr: Bind, values: Values) -> Any:
        return sums.series(self, expr, values)

    def slope(self, expr: Bind, values: Values) -> Any:
        return derivatives.slope_at(self, expr, values)

    def normal(self, expr: Bind, values: Values) -> Any:
        mean, variance = (self.scalar(self.value(arg, values)) for arg in expr.args)
        return gaussians.normal(self, expr.body, expr.names[0], values, mean, variance)

    def normal_pair(self, expr: Bind, values: Values) -> Any:
        return gaussians.normal2(
            self, expr, values, *(self.scalar(self.value(arg, values)) for arg in expr.args)
        )

    def integral(self, expr: Bind, values: Values) -> Any:
        (low, high), kinds = (self.end(arg, values) for arg in expr.args), self.kinds(expr, values)
        if isinstance(low, fmpq) and isinstance(high, fmpq) and low == high:
            return sums.zero(self, expr, values)
        f = self.function(derivatives.formal(expr.body, frozenset(expr.names)), expr.names[0], values)
        if Expansion in kinds:
            raise CannotTell("one limit process lies inside another")
        if ctx.prec in COARSE_PRECISIONS:
            return rough_integral(lambda x: self.scalar(f(x)), low, high, cells=ctx.prec)
        given = (values[name] for name in free_names(expr))
        wide = any(isinstance(x, arb) and x.rad() > 2**-12 * (1 + abs(x.mid())) for x in given)
        if acb in kinds or (wide and float not in (type(low), type(high))):
            return rough_integral(lambda x: self.scalar(f(x)), low, high)
        return integral(self.apply, lambda x: self.scalar(f(x)), low, high)

    def limit(self, expr: Bind, values: Values) -> Any:
        point, f = self.end(expr.args[0], values), self.function(expr.body, expr.names[0], values)
        self.require_real(expr, values)
        if isinstance(point, float):
            return limits.limit_at_infinity(lambda t: self.scalar(f(t if point > 0 else t * -ONE)))
        return limits.limit(self.apply, lambda x: self.scalar(f(x)), point)

    # Laws.

    def mean(self, expr: Call, values: Values) -> Any:
        body, values = self.fold(expr.args[0], set(laws_in(values, *expr.args)), values)
        return super().mean(call("Expect", body), values)

    def average(
        self, body: Expr, tables: Mapping[str, Table], values: Values, at: Callable[[Values], Any]
    ) -> Any:
        outcomes = laws.outcomes(self, {**values, **tables}, body)
        return self.apply("add", *(self.apply("mul", chance, at(drawn)) for chance, drawn in outcomes))

    def over_normals(self, body: Expr, normals: Mapping[str, Normal], values: Values) -> Any:
        return gaussians.over_vectors(self, body, normals, values)

    def probability(self, expr: Call, values: Values) -> Any:
        found = laws_in(values, *expr.args)
        if any(isinstance(law, Normal) for law in found.values()):
            try:
                return super().probability(expr, values)
            except Undefined as reason:  # an `or` may be true where one of its parts is undefined
                raise CannotTell(str(reason)) from None
        event, values = self.fold(expr.args[0], set(found), values)
        outcomes = laws.outcomes(self, values, event)
        return sum((chance for chance, drawn in outcomes if self.holds(event, drawn)), ZERO)

    def surely(self, expr: Call, values: Values) -> bool:
        return self.every((expr.args[0], drawn) for _, drawn in laws.outcomes(self, values, *expr.args))

    def independent(self, expr: Call, values: Values) -> bool:
        return laws.independent(self, expr.args, values)

    # Relations, in Kleene's logic: one false part settles an `and`, and one true part an `or`.

    def holds(self, relation: Expr, values: Values) -> bool:
        self.spend(1)
        return self.value(relation, values)

    def connective(self, expr: Call, values: Values) -> bool:
        if expr.op == "not":
            return not self.holds(expr.args[0], values)
        if expr.op == "and":
            return self.every((part, values) for part in expr.args)
        return not self.every((call("not", part), values) for part in expr.args)

    def for_all(self, expr: Bind, values: Values) -> bool:
        return self.every(
            (expr.body, {**values, expr.names[0]: fmpq(k)}) for k in self.integers(expr.args[0], values)
        )

    def sides(self, relation: Call, values: Values) -> list[Any]:
        """Both sides of a comparison. Against a matrix, a written 0 is the zero matrix."""
        found = [self.value(side, values) for side in relation.args]
        for k, side in enumerate(relation.args):
            if side == num(0) and isinstance(found[1 - k], list):
                found[k] = [[ZERO] * len(row) for row in found[1 - k]]
        return found

    def comparison(self, relation: Call, values: Values) -> bool:
        allowed = COMPARISONS[relation.op]
        left, right = self.sides(relation, values)
        if shape(left) != shape(right) and (shape(left) == (1, 1) or shape(right) == (1, 1)):
            raise CannotTell("a matrix is compared with a number")
        require(shape(left) == shape(right), relation.op, left, right)
        if isinstance(left, list) and relation.op not in ("==", "!="):
            raise Undefined("matrices have no order; write lmin(B - A) >= 0")
        if relation.args[0] == relation.args[1]:
            return 0 in allowed
        gaps = entries(self.apply("add", left, self.apply("neg", right)))
        apart = [gap for gap in gaps if isinstance(gap, fmpq | arb) and gap != 0]
        return {sign(gap) for gap in apart[:1] or gaps}.pop() in allowed

    def every(self, cases: Iterable[tuple[Expr, Values]]) -> bool:
        doubt: Rejected | None = None
        for relation, values in cases:
            try:
                if not self.holds(relation, values):
                    return False
            except TooCostly:
                raise
            except Rejected as reason:
                doubt = doubt if isinstance(doubt, CannotTell) else reason
        if doubt is not None:
            raise doubt
        return True

    def integers(self, domain: Expr, values: Values) -> range:
        if not isinstance(domain, Integers):
            raise CannotTell("an All over a range that cannot be listed needs a proof")
        low, high = (self.end(end, values) for end in domain.span.args)
        if isinstance(low, float) or isinstance(high, float):
            raise CannotTell("an All over an infinite range needs a proof")
        above, below = (self.whole(self.apply("floor", end)) for end in (self.apply("neg", low), high))
        opening, closing = domain.span.op[0], domain.span.op[1]
        first = -above if opening == "[" else self.whole(self.apply("floor", low)) + 1
        stop = below + 1 if closing == "]" else -self.whole(self.apply("floor", self.apply("neg", high)))
        return range(first, stop)


def evaluate(expr: Expr, values: Mapping[str, Any] | None = None) -> Any:
    """The value or the truth, at the precision of `flint.ctx`."""
    exact = {name: rational(x) if isinstance(x, Fraction | int) else x for name, x in (values or {}).items()}
    return Evaluator().value(expr, exact)
