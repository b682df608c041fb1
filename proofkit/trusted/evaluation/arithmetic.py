"""Exact arithmetic for the traversal: rationals, balls that hold the true value, and lists of rows of these.

A result shows that the expression is defined at the point; otherwise `Undefined` or `CannotTell` is raised.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from flint import acb, arb, fmpq

from proofkit.language.domains import Domain
from proofkit.language.formulas import ARGUMENTS, formula, template
from proofkit.language.operators import OPERATORS, averages, is_conditional, is_relation, names_outside_laws
from proofkit.language.text import to_text
from proofkit.language.tree import (
    INFINITE,
    INFINITY,
    Bind,
    Call,
    Expr,
    Var,
    children,
    free_names,
    minus,
    num,
    op_of,
    with_children,
)
from proofkit.trusted.errors import CannotTell, Rejected, TooCostly, Undefined
from proofkit.trusted.evaluation import limits
from proofkit.trusted.evaluation.expansions import Expansion, apply_expansion
from proofkit.trusted.evaluation.matrices import (
    MATRIX_OPS,
    ROOTS,
    apply_matrix,
    entries,
    from_rows,
    require,
    rows_of,
    shape,
    square_of,
)
from proofkit.trusted.interpretation.traversal import Structures
from proofkit.trusted.interpretation.values import Drawn, Listed, Normal, Table, Values
from proofkit.trusted.numbers import SCALAR_OPS, ZERO, apply_ball, apply_number, is_integer, is_zero

MAX_STEPS = 2_000_000  # a step is one scalar operation
_NUMBERS = {fmpq, arb, acb}
_CUBIC = ("matmul", "det", "inv", "lmin", "lmax", "opnorm", "smin")
_EXPANSION_STEPS, _COMPLEX_STEPS = 4, 2


def rational(value: Fraction | int) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def _is_whole(index: Expansion) -> bool:
    growing, constant, rest = index.split()
    linear = index.scale.whole and all(m == limits.T and is_integer(rate) for m, rate in growing)
    return linear and is_integer(constant) and rest.side() == 0


class ExactArithmetic(Structures):
    operations = frozenset((*SCALAR_OPS, *MATRIX_OPS, "pi", "E", "oo"))

    def __init__(self, max_steps: float = MAX_STEPS) -> None:
        self.steps, self.max_steps = 0, max_steps
        self._names = itertools.count()

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > self.max_steps:
            raise TooCostly("evaluation needs too many steps")

    def refusal(self, reason: str) -> Exception:
        return CannotTell(reason)

    def number(self, value: Fraction) -> fmpq:
        return fmpq(value.numerator, value.denominator)

    def constant(self, name: str) -> Any:
        if name == "oo":
            raise CannotTell("oo is not a number")
        return apply_ball(name, [])

    def operate(self, op: str, *args: Any) -> Any:
        kinds = set(map(type, args))
        if op in SCALAR_OPS and kinds <= _NUMBERS:
            value = apply_number(op, args)
            self.spend(1 + value.height_bits() // 512 if type(value) is fmpq else _COMPLEX_STEPS)
            return value
        if not args:
            return self.constant(op)
        if not kinds <= {*_NUMBERS, list, Expansion}:
            raise CannotTell("a sequence or a function stands where a number is needed")
        if list in kinds or op not in SCALAR_OPS:
            count = math.prod(shape(args[0]))  # the work on single entries is counted as it is done
            self.spend(4 + count + count * max(shape(args[-1])) // 32 * (op in _CUBIC))
            return apply_matrix(self.apply, op, args)
        scale = next(arg.scale for arg in args if isinstance(arg, Expansion))
        self.spend(_EXPANSION_STEPS * scale.work)
        scale.work = 0
        try:
            return apply_expansion(op, args)
        except Undefined as reason:  # it may be a step of the expansion that fails, and not the function
            raise CannotTell(f"{op} could not be expanded") from reason

    def operation(self, expr: Any, values: Values) -> Any:
        """A power of a root is taken in one step, which keeps it rational."""
        if expr.op not in self.operations and OPERATORS[expr.op].needs:
            return self._with_needs(expr, [self.value(arg, values) for arg in expr.args])
        if expr.op != "pow" or not isinstance(root := expr.args[0], Call) or root.op not in (*ROOTS, "sqrt"):
            return self.apply(expr.op, *[self.value(arg, values) for arg in expr.args])
        inner, power = self.value(root.args[0], values), self.value(expr.args[1], values)
        if isinstance(power, fmpq) and is_integer(power / 2) and root.op in ROOTS:
            return self.apply("pow", square_of(self.apply, root.op, inner), power / 2)
        base = self.apply(root.op, inner)
        halved = root.op == "sqrt" and isinstance(power, fmpq) and isinstance(inner, fmpq | arb)
        return self.apply("pow", inner, power / 2) if halved else self.apply("pow", base, power)

    def _with_needs(self, expr: Call, args: list[Any]) -> Any:
        """A defined form, whose own needs say better than its definition why it has no value."""
        try:
            return self.apply(expr.op, *args)
        except Undefined:
            for need in OPERATORS[expr.op].needs:
                if not self.value(template(need), dict(zip(ARGUMENTS, args, strict=False))):
                    raise Undefined(
                        f"{OPERATORS[expr.op].word} needs `{to_text(formula(need, *expr.args))}`"
                    ) from None
            raise

    # Numbers of particular kinds.

    def is_number(self, value: Any) -> bool:
        return type(value) in _NUMBERS or isinstance(value, Expansion | Expr)

    def scalar(self, value: Any) -> Any:
        if not self.is_number(value):
            raise CannotTell("a number is needed here")
        return value

    def positive(self, value: Any, otherwise: str) -> Any:
        if limits.side_of(value) <= 0:
            raise Undefined(otherwise)
        return value

    def throughout(self, relation: Expr, values: Values) -> bool:
        """Whether a relation is shown to hold. An order is read on real parts, or from some point on."""
        try:
            return self.value(relation, values)
        except TooCostly:
            raise
        except CannotTell:
            if not self.kinds(relation, values) & {acb, Expansion}:
                return False
        match relation:
            case Call("==", (Call("floor", (Var(name),)), Var(other))) if name == other:
                return isinstance(index := values[name], Expansion) and _is_whole(index)
            case Call(">" | ">=" | "<" | "<=" as op, sides):
                gap = self.value(minus(*(sides if ">" in op else sides[::-1])), values)
                return (
                    gap.piece() == 1 if isinstance(gap, Expansion) else isinstance(gap, acb) and gap.real > 0
                )
        return False

    def end(self, expr: Expr, values: Values) -> Any:
        """Like `value`, but an infinity is allowed, and is a float."""
        if expr in INFINITE:
            return float("inf" if expr == INFINITY else "-inf")
        return self.scalar(self.value(expr, values))

    def whole(self, value: Any) -> int:
        if isinstance(value, int):
            return value
        if isinstance(value, fmpq) and not is_integer(value):
            raise Undefined(f"{value} stands where an integer is needed")
        if not (is_integer(value) or (isinstance(value, arb) and value.is_integer() and abs(value) < 2**64)):
            raise CannotTell("an index is not known exactly")
        return int(value.p if isinstance(value, fmpq) else value.unique_fmpz())

    # Arrays and sequences.

    def matrix(self, rows: Sequence[Sequence[Any]]) -> Any:
        return from_rows([*map(list, rows)])

    def coordinates(self, vector: Any, size: int) -> Sequence[Any]:
        require(shape(vector) == (size, 1), "a function's argument", vector)
        return entries(vector)

    def entry(self, array: Any, *indices: Any) -> Any:
        places = [self.whole(index) for index in indices]
        (height, width), (row, column) = shape(array), (*places, 1)[:2]
        if not (1 <= row <= height and 1 <= column <= width and (len(places) == 2 or width == 1)):
            raise Undefined(f"there is no entry at [{', '.join(map(str, places))}]")
        return rows_of(array)[row - 1][column - 1]

    def item(self, sequence: Listed, index: Any) -> Any:
        if not 0 <= (position := self.whole(index) - sequence.first) < len(sequence.items):
            raise Undefined(f"there is no entry at [{index}]")
        return sequence.items[position]

    def from_first(self, first: int, index: Any) -> Any:
        if isinstance(index, Expansion) and _is_whole(index) and (index - fmpq(first)).side() == 1:
            return index
        if self.whole(index) < first:
            raise Undefined(f"there is no entry at [{index}]")
        return index

    def jump(self, size: Any, past: Any) -> Any:
        if is_zero(size):
            return ZERO
        if (side := limits.side_of(past)) == 0:
            raise CannotTell("a gradient is taken at a kink")
        return size if side > 0 else ZERO

    def over_unit_interval(self, body: Expr, values: Values, bound: float, f: Callable[[Any], Any]) -> Any:
        """The mean of f, which evaluates the body in this scope and has at most this degree."""
        raise NotImplementedError

    # Bodies that are evaluated many times.

    def fold(self, body: Expr, names: set[str], values: Values) -> tuple[Expr, Values]:
        """Evaluate once the parts that do not vary with `names`, and put fresh variables in their place."""
        values = dict(values)
        random = {name for name in names if isinstance(values.get(name), Table | Normal | Drawn)}

        def folded(expr: Expr, varying: set[str]) -> Expr:
            self.spend(3)
            relation = is_relation(expr)
            if isinstance(expr, Domain) or expr == num(0) or (relation and isinstance(expr, Bind)):
                return expr
            moving = (names_outside_laws(expr) & varying) | (free_names(expr) & (varying - random))
            if not moving and not relation and expr not in INFINITE:
                try:
                    found = self.value(expr, values)
                    if not (isinstance(found, list) or self.is_number(found)):
                        return expr  # so that `kinds` sees every number
                    values[name := f"#{next(self._names)}"] = found
                    return Var(name)
                except Rejected as reason:
                    if isinstance(reason, TooCostly):
                        raise
                    return expr  # it fails again if it is ever reached
            if averages(expr) or is_conditional(expr) or op_of(expr) in ("Sup", "Inf"):
                return expr
            if isinstance(expr, Bind):
                inner = (
                    expr.body if random & set(expr.names) else folded(expr.body, varying | set(expr.names))
                )
                return Bind(expr.op, expr.names, inner, tuple(folded(arg, varying) for arg in expr.args))
            return with_children(expr, (folded(part, varying) for part in children(expr)))

        return folded(body, names), values

    def function(self, body: Expr, name: str, values: Values) -> Callable[[Any], Any]:
        body, known = self.fold(body, {name}, {key: value for key, value in values.items() if key != name})
        return lambda x: self.value(body, {**known, name: x})

    def kinds(self, expr: Expr, values: Values, *others: Any) -> set[type]:
        found = [values[name] for name in free_names(expr) if name in values]
        plain = [value.value if isinstance(value, Drawn) else value for value in (*found, *others)]
        return {type(entry) for value in plain for entry in entries(value)}

    def require_real(self, expr: Expr, values: Values, *others: Any) -> None:
        if self.kinds(expr, values, *others) & {acb, Expansion}:
            raise CannotTell("one limit process lies inside another")
