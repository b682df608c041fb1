"""What is left of a relation once a point is put into it: a closed claim about numbers, for a proof."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from flint import fmpq

from proofkit.language.tree import (
    COMPARISONS,
    INTERVALS,
    REAL,
    Bind,
    Call,
    Expr,
    Num,
    Var,
    call,
    num,
)
from proofkit.trusted.errors import CannotTell
from proofkit.trusted.evaluation.evaluator import Evaluator, Values
from proofkit.trusted.evaluation.functions import SCALAR_OPS, is_integer
from proofkit.trusted.evaluation.matrices import apply_matrix, entries, from_rows, require, shape, size_of
from proofkit.trusted.evaluation.objects import Endless


def tree_of(value: Any) -> Expr:
    if isinstance(value, fmpq):
        return Num(Fraction(int(value.p), int(value.q)))
    if not isinstance(value, Num | Var | Call | Bind):
        raise CannotTell("a value cannot be written as a formula")
    return value


class Residual(Evaluator):
    """Evaluation in which every scalar that is not a known rational stays a tree."""

    def __init__(self) -> None:
        super().__init__(max_steps=20_000)
        self._least: dict[Expr, fmpq] = {}  # bound integer variables, with their lowest values

    def apply(self, op: str, *args: Any) -> Any:
        self.spend(1)
        if op not in SCALAR_OPS or any(isinstance(arg, list) for arg in args):
            return apply_matrix(self.apply, op, args)
        if all(isinstance(arg, fmpq) for arg in args) and isinstance(value := super().apply(op, *args), fmpq):
            return value
        parts = tuple(map(tree_of, args))
        return parts[0] if op in ("add", "mul") and len(parts) == 1 else Call(op, parts)

    def constant(self, expr: Call) -> Any:
        return expr

    def compare(self, relation: Call, values: Values) -> bool:
        if not all(isinstance(self.value(side, values), fmpq) for side in relation.args):
            raise CannotTell("an event depends on a value that is not known")
        return super().compare(relation, values)

    def entry(self, array: Any, *indices: Any) -> Any:
        if not isinstance(array, Endless):
            return super().entry(array, *indices)
        if self._lowest(tree_of(indices[0])) < array.first:
            raise CannotTell("an index could not be shown to be in range")
        return self.value(array.formula, {"t": indices[0]})

    def _lowest(self, index: Expr) -> fmpq:
        """The least value of an index that is shown to be an integer."""
        if isinstance(index, Call) and index.op == "add":
            return sum(map(self._lowest, index.args), fmpq(0))
        if isinstance(index, Num) and index.value.denominator == 1:
            return fmpq(index.value.numerator)
        if index not in self._least:
            raise CannotTell("an index could not be shown to be an integer")
        return self._least[index]

    def _bound(self, least: Any = None) -> Var:
        variable = Var(f"v{next(self._names)}")
        if is_integer(least):
            self._least[variable] = least
        return variable

    def binder(self, expr: Bind, values: Values) -> Any:
        args = [self.value(arg, values) for arg in expr.args]
        if expr.op in ("Sum", "Product") and all(map(is_integer, args)) and args[1] - args[0] < 100:
            terms = [self.value(expr.body, {**values, expr.names[0]: fmpq(k)}) for k in self._range(*args)]
            return self.apply("add" if expr.op == "Sum" else "mul", *(terms or [fmpq(expr.op == "Product")]))
        bound = {name: self._bound(args[0] if expr.op in ("Sum", "Product") else None) for name in expr.names}
        body = tree_of(self.value(expr.body, values | bound))
        return Bind(expr.op, tuple(v.name for v in bound.values()), body, tuple(map(tree_of, args)))

    def _range(self, low: fmpq, high: fmpq) -> range:
        return range(int(low.p), int(high.p) + 1)

    def relation(self, relation: Expr, values: Values) -> Expr:
        match relation:
            case Call(op) if op in COMPARISONS:
                left, right = self.sides(relation, values)
                require(shape(left) == shape(right) and (op in ("==", "!=") or shape(left) == (1, 1)), op)
                pairs = zip(entries(left), entries(right), strict=True)
                links = tuple(call(op, tree_of(a), tree_of(b)) for a, b in pairs)
                return links[0] if len(links) == 1 else Call("and" if op == "==" else "or", links)
            case Call("and" | "or" | "not", parts):
                return Call(relation.op, tuple(self.relation(part, values) for part in parts))
            case Bind("All", (name,), body, (Call("vector", (size,)),)):
                bound = [self._bound() for _ in range(size_of(self.value(size, values)))]
                inner = self.relation(body, {**values, name: from_rows([[v] for v in bound])})
                for variable in bound:
                    inner = Bind("All", (variable.name,), inner, (REAL,))
                return inner
            case Bind("All", (name,), body, (Call(op, args) as domain,)) if op in ("int", *INTERVALS):
                span = args[0] if op == "int" and isinstance(args[0], Call) else domain
                low, high = (self.value(end, values) for end in span.args)
                if op == "int" and is_integer(low) and is_integer(high) and span.op == "[]":
                    cases = (self.relation(body, {**values, name: fmpq(k)}) for k in self._range(low, high))
                    return call("and", call("<", num(0), num(1)), call("<", num(0), num(1)), *cases)
                variable = self._bound(low if op == "int" else None)
                span = call(span.op, tree_of(low), tree_of(high))
                inner = self.relation(body, {**values, name: variable})
                return Bind("All", (variable.name,), inner, (call("int", span) if op == "int" else span,))
        raise CannotTell("this kind of premise cannot be reduced to a claim about numbers")
