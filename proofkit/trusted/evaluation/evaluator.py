"""The exact value of a term and the truth of an elaborated relation at a point."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any, cast

from flint import acb, arb, ctx, fmpq

from proofkit.language.domains import Domain, Integers, Sequences, Subset
from proofkit.language.errors import Unhandled
from proofkit.language.formulas import template
from proofkit.language.operators import COMPARISONS, OPERATORS, range_of
from proofkit.language.outcomes import indicator
from proofkit.language.tree import INFINITE, Bind, Call, Expr, Num, Var, call, children, free_names, num
from proofkit.trusted.errors import CannotTell, Rejected, TooCostly, Undefined
from proofkit.trusted.evaluation import (
    conditioning,
    derivatives,
    distributions,
    gaussians,
    laws,
    limits,
    maps,
    sums,
)
from proofkit.trusted.evaluation.arithmetic import MAX_STEPS, ExactArithmetic, rational
from proofkit.trusted.evaluation.expansions import Expansion
from proofkit.trusted.evaluation.integrals import COARSE_PRECISIONS, integral, rough_integral
from proofkit.trusted.evaluation.matrices import entries, require, shape
from proofkit.trusted.evaluation.shapes import zero
from proofkit.trusted.evaluation.structures import Atoms, Continuous, Path, Piecewise
from proofkit.trusted.interpretation.dependence import MAX_DEGREE, degree
from proofkit.trusted.interpretation.traversal import laws_in
from proofkit.trusted.interpretation.values import Drawn, Normal, SplineFunction, Table, Values
from proofkit.trusted.numbers import ONE, ZERO, sign


class ExactEvaluator(ExactArithmetic):
    def __init__(self, max_steps: float = MAX_STEPS) -> None:
        super().__init__(max_steps)
        self._conditional_means: dict[tuple, tuple[list[Any], dict[Any, Any]]] = {}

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
        """Tails are bounded in absolute value, so an integral that has a value here is Lebesgue's too."""
        (low, high), kinds = (self.end(arg, values) for arg in expr.args), self.kinds(expr, values)
        if isinstance(low, fmpq) and isinstance(high, fmpq) and low == high:
            return zero(self, expr, values)
        if (
            expr.op == "Lebesgue"
            and float not in (type(low), type(high))
            and degree(expr.body, expr.names, values) <= MAX_DEGREE
        ):
            return self.apply(
                "mul", self.apply("add", high, self.apply("neg", low)), self._between(expr, values, low, high)
            )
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
        return self.apply("add", ZERO, *(chance for chance, drawn in outcomes if self.holds(event, drawn)))

    def surely(self, expr: Call, values: Values) -> bool:
        return self.every((expr.args[0], drawn) for _, drawn in laws.outcomes(self, values, *expr.args))

    def independent(self, expr: Call, values: Values) -> bool:
        return conditioning.independent(self, expr.args, values)

    def independent_members(self, expr: Call, values: Values) -> bool:
        return conditioning.independent_members(self, expr.args[0], values)

    def known(self, expr: Call, values: Values) -> bool:
        return conditioning.known(self, expr.args[0], expr.args[1], values)

    def entropy(self, expr: Call, values: Values) -> Any:
        return conditioning.entropy(self, expr.args[0], values)

    def conditional_mean(self, expr: Call, values: Values) -> Any:
        """Its table is kept, as every outcome asks for it. The entry holds the values that the key names."""
        used = [_undrawn(values[name]) for name in sorted(free_names(expr))]
        place = expr, ctx.prec, *(x if isinstance(x, fmpq) else (id(x),) for x in used)
        if place not in self._conditional_means:
            self._conditional_means[place] = (
                used,
                conditioning.conditional_means(self, expr.args[0], expr.args[1], values),
            )
        means = self._conditional_means[place][1]
        own = means[conditioning.seen(self, expr.args[1], values)]
        # It has a value only if the plain mean has, which a formula must still show.
        return self.apply("add", own, *(self.apply("mul", ZERO, x) for x in means.values() if _is_formula(x)))

    def law(self, expr: Call, values: Values) -> Any:
        return distributions.named_law(self, expr.op, [self.value(arg, values) for arg in expr.args])

    def mean_under(self, expr: Bind, values: Values) -> Any:
        law, f = self.value(children(expr.args[0])[0], values), self.body(expr, values)
        if isinstance(law, Atoms):
            terms = (self.apply("mul", p, f(x)) for x, p in zip(law.values, law.chances, strict=True))
            return self.apply("add", *terms)
        if not law.uniform:
            moments = {"#mean": law.first, "#variance": law.second}
            return self.value(
                Bind("Normal", expr.names, expr.body, tuple(map(Var, moments))), values | moments
            )
        return self._between(expr, values, law.first, law.second)

    def _between(self, expr: Bind, values: Values, low: Any, high: Any) -> Any:
        """The mean of a binder's body between two numbers."""
        f, width = self.body(expr, values), self.apply("add", high, self.apply("neg", low))
        bound = degree(expr.body, expr.names, values)
        return self.over_unit_interval(
            expr, values, bound, lambda x: f(self.apply("add", low, self.apply("mul", width, x)))
        )

    def over_unit_interval(self, body: Expr, values: Values, bound: float, f: Callable[[Any], Any]) -> Any:
        if bound <= MAX_DEGREE:
            return gaussians.mean_by_moments(self.apply, f, bound, lambda k: fmpq(1, k + 1))
        self.require_real(body, values)
        return self.unit_integral(f)

    def unit_integral(self, f: Callable[[Any], Any]) -> Any:
        return integral(self.apply, lambda x: self.scalar(f(x)), ZERO, ONE)

    def density(self, expr: Call, values: Values) -> Any:
        return distributions.density(self, *(self.value(arg, values) for arg in expr.args))

    def divergence(self, expr: Call, values: Values) -> Any:
        pair = [self.value(arg, values) for arg in expr.args]
        if all(isinstance(law, Continuous) for law in pair):
            return distributions.continuous_divergence(self, *pair)
        if type(pair[0]) is not type(pair[1]):
            raise Undefined(distributions.SINGULAR)
        return self.value(template(OPERATORS[expr.op].definition), dict(zip("uv", pair, strict=True)))

    # Maps, families and sets.

    def closure(self, expr: Bind, values: Values) -> Piecewise:
        ranges = tuple(range_of(expr, k) for k in range(len(expr.names)))
        for end in expr.args if expr.op == "Family" else ():
            if end not in INFINITE:
                self.whole(self.value(end, values))
        return Piecewise(ranges, values, {}, formula=expr.body, names=expr.names)

    def joint(self, expr: Call, values: Values) -> tuple[Any, ...]:
        return tuple(self.value(arg, values) for arg in expr.args)

    def part(self, owner: Any, indices: Sequence[Any]) -> Any:
        if isinstance(owner, Path):
            return Path(owner.branches[: self.time(indices[0], len(owner.branches)) + 1])
        return (
            maps.part(self, owner, indices) if isinstance(owner, Piecewise) else super().part(owner, indices)
        )

    def time(self, index: Any, last: int) -> int:
        """An index of a filtration, or `last` if it is no earlier than that."""
        if (time := self.whole(index)) < 0:
            raise Undefined(f"a filtration has no time {time}")
        return min(time, last)

    def application(self, expr: Call, values: Values) -> Any:
        f, *point = (self.value(arg, values) for arg in expr.args)
        if isinstance(f, SplineFunction):
            if f.within:
                require = maps.require_inside if expr.op == "apply" else maps.require_interior
                require(self, cast(Domain, f.within[0]), point[0], f.within[1])
            return self.spline(expr.op, f, *point)
        if expr.op == "grad":
            raise CannotTell("a map has no gradient")
        for k, argument in enumerate(point):
            if not (isinstance(argument, list) or self.is_number(argument)):
                self.require_real(expr, values)
                if isinstance(f.arguments[k], Sequences) and f.arguments[k].args[1] not in INFINITE:
                    point[k] = maps.spelled_out(self, argument)
                elif not isinstance(argument, Atoms):
                    raise CannotTell("a function is the argument of another")
        return self.part(f, point)

    def projection(self, expr: Call, values: Values) -> Any:
        return maps.nearest(self, *(self.value(arg, values) for arg in expr.args))

    def choice(self, expr: Call, values: Values) -> Any:
        """Where the condition is not settled, as on a ball, both branches are weighted by its indicator."""
        condition, *branches = expr.args

        def branch(k: int) -> Any:
            shaped = branches[k] == num(0) and not isinstance(branches[1 - k], Num)
            return zero(self, branches[1 - k], values) if shaped else self.value(branches[k], values)

        try:
            met = self.holds(condition, values)
        except TooCostly:
            raise
        except CannotTell as doubt:
            try:
                weight = self.scalar(self.value(indicator(condition), values))
                weights = weight, self.apply("add", ONE, self.apply("neg", weight))
                return self.apply("add", *(self.apply("mul", w, branch(k)) for k, w in enumerate(weights)))
            except (Undefined, Unhandled):
                raise doubt from None
        return branch(0 if met else 1)

    def extreme(self, expr: Bind, values: Values) -> Any:
        domain = range_of(expr)
        base = domain.base if isinstance(domain, Subset) else domain
        if (points := maps.members(self, base, values)) is None:
            return self.unlisted_extreme(expr, values)
        f = self.body(expr, values)
        if not (found := [self.scalar(f(x)) for x in points if self.admits(domain, x, values)]):
            raise Undefined("a supremum or a maximum is taken over nothing")
        return self.apply("Max" if expr.op == "Sup" else "Min", *found) if found[1:] else found[0]

    def admits(self, domain: Domain, point: Any, values: Values) -> bool:
        """Whether a point meets the `where=` of a range, if that has one."""
        self.spend(1)
        return not isinstance(domain, Subset) or self.body(domain.clause, values)(point)

    def unlisted_extreme(self, expr: Bind, values: Values) -> Any:
        raise CannotTell("a supremum over a range that cannot be listed needs a proof")

    # Relations, in Kleene's logic: one false part settles an `and`, and one true part an `or`.

    def holds(self, relation: Expr, values: Values) -> bool:
        self.spend(1)
        return self.value(relation, values)

    def insist(self, relation: Expr, values: Values) -> None:
        """Raise Rejected unless this condition on a witness holds."""
        if not self.holds(relation, values):
            raise Rejected("a formula leaves its domain")

    def connective(self, expr: Call, values: Values) -> bool:
        if expr.op == "not":
            return not self.holds(expr.args[0], values)
        if expr.op == "and":
            return self.every((part, values) for part in expr.args)
        return not self.every((call("not", part), values) for part in expr.args)

    def for_all(self, expr: Bind, values: Values) -> bool:
        if (points := maps.members(self, range_of(expr), values)) is None:
            return self.unlisted_for_all(expr, values)
        return self.every((expr.body, {**values, expr.names[0]: x}) for x in points)

    def exists(self, expr: Bind, values: Values) -> bool:
        return not self.for_all(Bind("All", expr.names, call("not", expr.body), expr.args), values)

    def unlisted_for_all(self, expr: Bind, values: Values) -> bool:
        raise CannotTell("an All over a range that cannot be listed needs a proof")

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
        if relation.args[0] == relation.args[1] and not (isinstance(left, list) or self.is_number(left)):
            if not (isinstance(left, Piecewise) and left.sort):
                maps.spelled_out(self, left)
            return 0 in allowed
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
        if not isinstance(domain, Integers) or (found := maps.integers(self, domain, values)) is None:
            raise CannotTell("an All over a range that cannot be listed needs a proof")
        return found


def _undrawn(value: Any) -> Any:
    return value.law if isinstance(value, Drawn) else value


def _is_formula(value: Any) -> bool:
    return any(isinstance(entry, Expr) for entry in entries(value))


def evaluate(expr: Expr, values: Mapping[str, Any] | None = None) -> Any:
    """The value or the truth, at the precision of `flint.ctx`."""
    exact = {name: rational(x) if isinstance(x, Fraction | int) else x for name, x in (values or {}).items()}
    return ExactEvaluator().value(expr, exact)
