"""What is left of a relation once a point is put into it: a closed claim about numbers, for a proof."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from flint import fmpq

from proofkit.language.domains import REAL, Arrays, Integers, Interval
from proofkit.language.operators import COMPARISONS
from proofkit.language.tree import Bind, Call, Expr, Num, Var, call, joined, num, op_of, walk
from proofkit.trusted.errors import CannotTell
from proofkit.trusted.evaluation.evaluator import Evaluator
from proofkit.trusted.evaluation.laws import outcomes
from proofkit.trusted.evaluation.matrices import (
    apply_matrix,
    entries,
    from_rows,
    require,
    rows_of,
    shape,
    size_of,
)
from proofkit.trusted.interpretation.values import Normal, Values
from proofkit.trusted.numbers import SCALAR_OPS, is_integer

_TRUE = call("<", num(0), num(1))


def tree_of(value: Any) -> Expr:
    if isinstance(value, fmpq):
        return Num(Fraction(int(value.p), int(value.q)))
    if not isinstance(value, Num | Var | Call | Bind):
        raise CannotTell("a value cannot be written as a formula")
    return value


def _keeping(args: Sequence[Any], result: Any) -> Any:
    """The result, plus zero times each entry of `args` that it has lost: that entry may be undefined."""
    trees = [entry for arg in args for entry in entries(arg) if not isinstance(entry, fmpq)]
    kept = {node for entry in entries(result) for node in walk(tree_of(entry))} if trees else ()
    if not (lost := [call("mul", num(0), entry) for entry in trees if entry not in kept]):
        return result
    return from_rows([[call("add", tree_of(entry), *lost) for entry in row] for row in rows_of(result)])


class Residual(Evaluator):
    """Evaluation in which every scalar that is not a known rational stays a tree."""

    def __init__(self) -> None:
        super().__init__(max_steps=20_000)
        self._least: dict[Expr, fmpq] = {}  # bound integer variables, with their lowest values

    def operate(self, op: str, *args: Any) -> Any:
        self.spend(1)
        if not args:
            return call(op)
        if op not in SCALAR_OPS or any(isinstance(arg, list) for arg in args):
            return _keeping(args, apply_matrix(self.apply, op, args))
        if all(isinstance(arg, fmpq) for arg in args) and isinstance(
            value := super().operate(op, *args), fmpq
        ):
            return value
        parts = tuple(map(tree_of, args))
        return parts[0] if op in ("add", "mul") and len(parts) == 1 else Call(op, parts)

    def entry(self, array: Any, *indices: Any) -> Any:
        return _keeping([array], super().entry(array, *indices))

    def over_normals(self, body: Expr, normals: Mapping[str, Normal], values: Values) -> Any:
        found = super().over_normals(body, normals, values)
        if any(op_of(node) == "Integral" for entry in entries(found) for node in walk(tree_of(entry))):
            raise CannotTell("a mean must converge absolutely, and an integral need not")
        return found

    def comparison(self, relation: Call, values: Values) -> bool:
        if not all(isinstance(self.value(side, values), fmpq) for side in relation.args):
            raise CannotTell("an event depends on a value that is not known")
        return super().comparison(relation, values)

    def from_first(self, first: int, index: Any) -> Any:
        if self._lowest(tree_of(index)) < first:
            raise CannotTell("an index could not be shown to be in range")
        return index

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
            if args[1] < args[0]:
                return Evaluator.series(self, expr, values)
            terms = [self.value(expr.body, {**values, expr.names[0]: fmpq(k)}) for k in self._range(*args)]
            return self.apply("add" if expr.op == "Sum" else "mul", *terms)
        bound = {name: self._bound(args[0] if expr.op in ("Sum", "Product") else None) for name in expr.names}
        body = tree_of(self.value(expr.body, values | bound))
        return Bind(expr.op, tuple(v.name for v in bound.values()), body, tuple(map(tree_of, args)))

    series = integral = limit = slope = normal = normal_pair = binder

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
            case Call("surely", (event,)):
                cases = [self.relation(event, drawn) for _, drawn in outcomes(self, values, event)]
                return joined("and", cases)
            case Bind("All", (name,), body, (Arrays("vector", (size,)),)):
                bound = [self._bound() for _ in range(size_of(self.value(size, values)))]
                inner = self.relation(body, {**values, name: from_rows([[v] for v in bound])})
                for variable in bound:
                    inner = Bind("All", (variable.name,), inner, (REAL,))
                return inner
            case Bind("All", (name,), body, (Interval() | Integers() as domain,)):
                low, high = (self.value(end, values) for end in domain.span.args)
                if domain.whole and is_integer(low) and is_integer(high) and domain.span.op == "[]":
                    cases = [self.relation(body, {**values, name: fmpq(k)}) for k in self._range(low, high)]
                    return call("and", _TRUE, _TRUE, *cases)
                variable = self._bound(low if domain.whole else None)
                span = Interval(domain.span.op, (tree_of(low), tree_of(high)))
                inner = self.relation(body, {**values, name: variable})
                return Bind(
                    "All", (variable.name,), inner, (Integers("int", (span,)) if domain.whole else span,)
                )
        raise CannotTell("this kind of premise cannot be reduced to a claim about numbers")
