"""The value of an expression and the truth of a relation at a point.

A value is a rational, a ball that holds the true value, or a list of rows of these. A result shows
that the expression is defined there; otherwise `Undefined` or `CannotTell` is raised.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from typing import Any, cast

from flint import acb, arb, fmpq

from proofkit.language.tree import (
    INFINITY,
    MINUS_INFINITY,
    RELATIONS,
    STATISTICS,
    Bind,
    Call,
    Expr,
    Num,
    Var,
    children,
    free_names,
    names_outside_laws,
    num,
    with_children,
)
from proofkit.trusted.errors import CannotTell, Rejected, TooCostly, Undefined
from proofkit.trusted.evaluation import derivatives, gaussians, laws, limits
from proofkit.trusted.evaluation.expansions import Expansion, apply_expansion
from proofkit.trusted.evaluation.functions import (
    ONE,
    SCALAR_OPS,
    ZERO,
    apply_ball,
    apply_number,
    is_integer,
    sign,
)
from proofkit.trusted.evaluation.integrals import integral, rough_integral
from proofkit.trusted.evaluation.matrices import (
    ROOTS,
    apply_matrix,
    entries,
    require,
    rows_of,
    shape,
    square_of,
)
from proofkit.trusted.evaluation.objects import Drawn, Endless, Gaussian, Listed, Member, Random

Values = dict[str, Any]
MAX_STEPS = 2_000_000  # a step is one scalar operation
SIDES = {"==": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}
_NUMBERS = {fmpq, arb, acb}
_EXPANSION_STEPS, _COMPLEX_STEPS = 4, 2


def rational(value: Fraction | int) -> fmpq:
    return fmpq(value.numerator, value.denominator)


class Evaluator:
    def __init__(self, max_steps: float = MAX_STEPS) -> None:
        self.steps, self.max_steps = 0, max_steps
        self._names = itertools.count()

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > self.max_steps:
            raise TooCostly("evaluation needs too many steps")

    def apply(self, op: str, *args: Any) -> Any:
        kinds = set(map(type, args))
        if op in SCALAR_OPS and kinds <= _NUMBERS:
            value = apply_number(op, args)
            self.spend(1 + value.height_bits() // 512 if type(value) is fmpq else _COMPLEX_STEPS)
            return value
        if not kinds <= {*_NUMBERS, list, Expansion}:
            raise CannotTell("a sequence or a function stands where a number is needed")
        if list in kinds or op not in SCALAR_OPS:
            self.spend(4 + max(shape(args[0])) ** (1 if op in ("dot", "norm") else 3) // 4)
            return apply_matrix(self.apply, op, args)
        scale = next(arg.scale for arg in args if isinstance(arg, Expansion))
        self.spend(_EXPANSION_STEPS * scale.work)
        scale.work = 0
        try:
            return apply_expansion(op, args)
        except Undefined as reason:  # it may be a step of the expansion that fails, and not the function
            raise CannotTell(f"{op} could not be expanded") from reason

    def scalar(self, value: Any) -> Any:
        if isinstance(value, list | Listed | Endless | Member):
            raise CannotTell("a number is needed here")
        return value

    def value(self, expr: Expr, values: Values) -> Any:
        if isinstance(expr, Var):
            found = values[expr.name]
            if isinstance(found, Random | Gaussian):
                raise CannotTell(f"{expr.name} is random, and stands outside Expect, Var and Prob")
            return found.value if isinstance(found, Drawn) else found
        if isinstance(expr, Num):
            return rational(expr.value)
        if isinstance(expr, Bind):
            return self.binder(expr, values)
        op = expr.op
        if op in STATISTICS:
            return laws.statistic(self, op, expr.args[0], values)
        if op == "pow" and isinstance(root := expr.args[0], Call) and root.op in (*ROOTS, "sqrt"):
            inner, power = self.value(root.args[0], values), self.value(expr.args[1], values)
            if isinstance(power, fmpq) and is_integer(power / 2) and root.op in ROOTS:
                return self.apply("pow", square_of(self.apply, root.op, inner), power / 2)
            base = self.apply(root.op, inner)
            halved = root.op == "sqrt" and isinstance(power, fmpq) and isinstance(inner, fmpq | arb)
            return self.apply("pow", inner, power / 2) if halved else self.apply("pow", base, power)
        args = [self.value(arg, values) for arg in expr.args]
        if op == "index":
            return self.entry(*args)
        if op in ("apply", "grad"):
            return args[0].at(self.apply, op, args[1])
        return self.apply(op, *args) if args else self.constant(expr)

    def constant(self, expr: Call) -> Any:
        if expr == INFINITY:
            raise CannotTell("oo is not a number")
        return apply_ball(expr.op, [])

    def end(self, expr: Expr, values: Values) -> Any:
        """Like `value`, but an infinity is allowed, and is a float."""
        if expr in (INFINITY, MINUS_INFINITY):
            return float("inf" if expr == INFINITY else "-inf")
        return self.scalar(self.value(expr, values))

    def entry(self, array: Any, *indices: Any) -> Any:
        if isinstance(array, Endless) and isinstance(k := indices[0], Expansion):
            growing, constant, rest = k.split()
            whole = k.scale.whole and all(m == limits.T and is_integer(rate) for m, rate in growing)
            if whole and is_integer(constant) and rest.side() == 0 and (k - fmpq(array.first)).side() == 1:
                return self.value(array.formula, {"t": k})
        places = [self.whole(index) for index in indices]
        if isinstance(array, Endless) and places[0] >= array.first:
            return self.value(array.formula, {"t": indices[0]})
        if isinstance(array, Listed) and 0 <= places[0] - array.first < len(array.items):
            return array.items[places[0] - array.first]
        if not isinstance(array, Endless | Listed):
            (height, width), (row, column) = shape(array), (*places, 1)[:2]
            if 1 <= row <= height and 1 <= column <= width and (len(places) == 2 or width == 1):
                return rows_of(array)[row - 1][column - 1]
        raise Undefined(f"there is no entry at [{', '.join(map(str, places))}]")

    def whole(self, value: Any) -> int:
        if isinstance(value, fmpq) and not is_integer(value):
            raise Undefined(f"{value} stands where an integer is needed")
        if not (is_integer(value) or (isinstance(value, arb) and value.is_integer() and abs(value) < 2**64)):
            raise CannotTell("an index is not known exactly")
        return int(value.p if isinstance(value, fmpq) else value.unique_fmpz())

    def fold(
        self, body: Expr, names: set[str], values: Values, integrand: bool = False
    ) -> tuple[Expr, Values]:
        """Evaluate once the parts that do not vary with `names`, and put fresh variables in their place."""
        values = dict(values)
        random = {name for name in names if isinstance(values.get(name), Random | Gaussian | Drawn)}

        def folded(expr: Expr, varying: set[str]) -> Expr:
            self.spend(3)
            relation = isinstance(expr, Call | Bind) and expr.op in RELATIONS
            if relation and isinstance(expr, Bind):
                return expr
            moving = (names_outside_laws(expr) & varying) | (free_names(expr) & (varying - random))
            if not moving and not relation and expr not in (INFINITY, MINUS_INFINITY):
                try:
                    values[name := f"#{next(self._names)}"] = self.value(expr, values)
                    return Var(name)
                except Rejected as reason:
                    if isinstance(reason, TooCostly):
                        raise
                    return expr  # it fails again if it is ever reached
            if isinstance(expr, Call) and expr.op in (*STATISTICS, "independent"):
                return expr
            if isinstance(expr, Bind):
                inner = (
                    expr.body if random & set(expr.names) else folded(expr.body, varying | set(expr.names))
                )
                return Bind(expr.op, expr.names, inner, tuple(folded(arg, varying) for arg in expr.args))
            return with_children(expr, (folded(part, varying) for part in children(expr)))

        return folded(derivatives.formal(body, frozenset(names)) if integrand else body, names), values

    def function(self, expr: Bind, values: Values) -> Callable[[Any], Any]:
        (name,), outer = expr.names, {key: value for key, value in values.items() if key not in expr.names}
        body, known = self.fold(expr.body, {name}, outer, integrand=expr.op == "Integral")
        return lambda x: self.value(body, {**known, name: x})

    def kinds(self, expr: Expr, values: Values, *others: Any) -> set[type]:
        found = [values[name] for name in free_names(expr) if name in values]
        plain = [value.value if isinstance(value, Drawn) else value for value in (*found, *others)]
        return {type(entry) for value in plain for entry in entries(value)}

    def require_real(self, expr: Expr, values: Values, *others: Any) -> None:
        if self.kinds(expr, values, *others) & {acb, Expansion}:
            raise CannotTell("one limit process lies inside another")

    def binder(self, expr: Bind, values: Values) -> Any:
        if expr.op == "Diff":
            return derivatives.slope_at(self, expr, values)
        if expr.op in ("Normal", "Normal2"):
            args = [self.scalar(self.value(arg, values)) for arg in expr.args]
            if expr.op == "Normal":
                return gaussians.normal(self, expr.body, expr.names[0], values, *args)
            return gaussians.normal2(self, expr, values, *args)
        ends = [self.end(arg, values) for arg in expr.args]
        if expr.op in ("Sum", "Product"):
            return self.series(expr, values, *ends)
        f, kinds = self.function(expr, values), self.kinds(expr, values)
        if expr.op == "Integral" and Expansion not in kinds:
            given = (values[name] for name in free_names(expr))
            wide = any(isinstance(x, arb) and x.rad() > 2**-12 * (1 + abs(x.mid())) for x in given)
            if acb in kinds or (wide and not any(isinstance(end, float) for end in ends)):
                return rough_integral(lambda x: self.scalar(f(x)), *ends)
            return integral(self.apply, lambda x: self.scalar(f(x)), *ends)
        self.require_real(expr, values)
        if isinstance(point := ends[0], float):
            return limits.limit_at_infinity(lambda t: self.scalar(f(t if point > 0 else t * -ONE)))
        return limits.limit(self.apply, lambda x: self.scalar(f(x)), point)

    def series(self, expr: Bind, values: Values, low: Any, high: Any) -> Any:
        if any(isinstance(end, fmpq) and not is_integer(end) for end in (low, high)):
            raise CannotTell(f"an end of a {expr.op} is not an integer")
        if not isinstance(low, float) and not isinstance(high, float):
            first, last = self.whole(low), self.whole(high)
            if last < first:
                return ZERO if expr.op == "Sum" else ONE
            f, op = self.function(expr, values), "add" if expr.op == "Sum" else "mul"
            total = f(fmpq(first))
            if (
                op == "add"
                and isinstance(total, fmpq | arb)
                and not self.kinds(expr, values) & {acb, Expansion}
            ):
                return limits.series(self.apply, f, first, last)
            for k in range(first + 1, last + 1):
                total = self.apply(op, total, f(fmpq(k)))
            return total
        self.require_real(expr, values)
        f = self.function(expr, values)

        def onward(first: int, direction: fmpq) -> Any:
            def term(k: Any) -> Any:
                value = self.scalar(f(self.apply("mul", direction, k)))
                return value if expr.op == "Sum" else self.apply("log", value)

            return limits.series(self.apply, term, first, None)

        if (isinstance(low, float) and low > 0) or (isinstance(high, float) and high < 0):
            raise CannotTell(f"a {expr.op} runs backwards from an infinite end")
        if not isinstance(high, float):
            total = onward(-self.whole(high), -ONE)
        else:
            total = (
                onward(0, ONE) + onward(1, -ONE) if isinstance(low, float) else onward(self.whole(low), ONE)
            )
        return total if expr.op == "Sum" else self.apply("exp", total)

    def holds(self, relation: Expr, values: Values) -> bool:
        """Kleene's logic: one false part settles an `and`, and one true part an `or`."""
        if isinstance(relation, Bind):
            cases = ({**values, relation.names[0]: fmpq(k)} for k in self.integers(relation.args[0], values))
            return self.every((relation.body, case) for case in cases)
        relation = cast(Call, relation)
        self.spend(1)
        match relation.op:
            case "not":
                return not self.holds(relation.args[0], values)
            case "and":
                return self.every((part, values) for part in relation.args)
            case "or":
                return not self.every((Call("not", (part,)), values) for part in relation.args)
            case "independent":
                return laws.independent(self, relation.args, values)
        return self.compare(relation, values)

    def sides(self, relation: Call, values: Values) -> list[Any]:
        """Both sides of a comparison. Against a matrix, a written 0 is the zero matrix."""
        found = [self.value(side, values) for side in relation.args]
        for k, side in enumerate(relation.args):
            if side == num(0) and isinstance(found[1 - k], list):
                found[k] = [[ZERO] * len(row) for row in found[1 - k]]
        return found

    def compare(self, relation: Call, values: Values) -> bool:
        allowed = SIDES[relation.op]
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
        if not (isinstance(domain, Call) and domain.op == "int" and isinstance(span := domain.args[0], Call)):
            raise CannotTell("an All over a range that cannot be listed needs a proof")
        low, high = (self.end(end, values) for end in span.args)
        if isinstance(low, float) or isinstance(high, float):
            raise CannotTell("an All over an infinite range needs a proof")
        above, below = (self.whole(self.apply("floor", end)) for end in (self.apply("neg", low), high))
        first = -above if span.op[0] == "[" else self.whole(self.apply("floor", low)) + 1
        stop = below + 1 if span.op[1] == "]" else -self.whole(self.apply("floor", self.apply("neg", high)))
        return range(first, stop)

    def surely(self, relation: Expr, values: Values) -> bool:
        """Whether the relation holds at every outcome of the random variables that stand bare in it."""
        return self.every((relation, drawn) for _, drawn in laws.outcomes(self, values, relation))


def _exact(values: Mapping[str, Any]) -> Values:
    return {name: rational(x) if isinstance(x, Fraction | int) else x for name, x in values.items()}


def evaluate(expr: Expr, values: Mapping[str, Any] | None = None) -> Any:
    """The value at the precision of `flint.ctx`."""
    return Evaluator().value(expr, _exact(values or {}))


def holds(relation: Expr, values: Mapping[str, Any] | None = None) -> bool:
    return Evaluator().surely(relation, _exact(values or {}))
