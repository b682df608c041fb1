"""What is left of a relation once a point is put into it: a closed claim about numbers, for a proof."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from fractions import Fraction
from functools import lru_cache
from typing import Any

from flint import fmpq

from proofkit.language.domains import (
    REAL,
    Arrays,
    ConvexMembers,
    Domain,
    Integers,
    Interval,
    Maps,
    Numbers,
    Sequences,
)
from proofkit.language.errors import InputError
from proofkit.language.operators import COMPARISONS
from proofkit.language.outcomes import negation
from proofkit.language.tree import (
    INFINITE,
    INFINITY,
    MINUS_INFINITY,
    Bind,
    Call,
    Expr,
    Num,
    Var,
    call,
    defined,
    free_names,
    joined,
    num,
    op_of,
    walk,
)
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.normal_form import Algebra
from proofkit.trusted.errors import CannotTell, Rejected
from proofkit.trusted.evaluation.evaluator import ExactEvaluator
from proofkit.trusted.evaluation.laws import outcomes
from proofkit.trusted.evaluation.maps import arguments_of, members, require_inside
from proofkit.trusted.evaluation.matrices import (
    apply_matrix,
    entries,
    from_rows,
    require,
    rows_of,
    shape,
    size_of,
)
from proofkit.trusted.evaluation.structures import Piecewise, key
from proofkit.trusted.interpretation.values import Normal, Values
from proofkit.trusted.numbers import SCALAR_OPS, is_integer

_TRUE = call("<", num(0), num(1))
_UNIT = Interval("[]", (num(0), num(1)))
_EVIDENT_STEPS = 100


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


class Residual(ExactEvaluator):
    """Evaluation in which every scalar that is not a known rational stays a tree."""

    def __init__(self, max_steps: float = 20_000) -> None:
        super().__init__(max_steps)
        self._least: dict[Expr, fmpq] = {}  # bound integer variables, with their lowest values
        self.ranges: list[tuple[str, Domain]] = []  # the bound variables in reach

    def insist(self, relation: Expr, values: Values) -> None:
        """A point is confirmed only if exact evaluation has read it too."""

    def operate(self, op: str, *args: Any) -> Any:
        self.spend(1)
        if not args:
            return call(op)
        if op == "dim" and all(self.is_evident(defined(x)) for x in entries(args[0]) if isinstance(x, Expr)):
            return apply_matrix(self.apply, op, args)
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

    def unit_integral(self, f: Callable[[Any], Any]) -> Any:
        raise CannotTell("a mean must converge absolutely, and an integral need not")

    def comparison(self, relation: Call, values: Values) -> bool:
        """Where a truth value is needed at once, as for an event or an argument."""
        sides = self.sides(relation, values)
        if not any(isinstance(entry, Expr) for side in sides for entry in entries(side)):
            return super().comparison(relation, values)
        closed = _compared(relation.op, *sides)
        for truth, outcome in ((True, closed), (False, negation(closed))):
            if self.is_evident(outcome):
                return truth
        raise CannotTell("an event depends on a value that is not known")

    def is_evident(self, relation: Expr) -> bool:
        """Whether a residual plainly holds for all values of the bound variables."""
        match relation:
            case Call("and" | "or" as op, parts):
                return (all if op == "and" else any)(map(self.is_evident, parts))
            case Call("not", (Call() as inner,)):
                return self.is_evident(negation(inner))
        self.spend(_EVIDENT_STEPS)
        if not free_names(relation):
            with suppress(Rejected):
                return ExactEvaluator(self.max_steps).holds(relation, {})
        with suppress(Rejected, InputError):
            context = _context(tuple(self.ranges))
            return context.evident(context.statement(relation))
        return False

    def time(self, index: Any, last: int) -> int:
        if not isinstance(index, Expr):
            return super().time(index, last)
        require_inside(self, Integers.between(num(last), INFINITY), index, {})
        return last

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

    @contextmanager
    def within(self) -> Iterator[int]:
        """Variables that are bound in here go out of reach after it, with all that was decided from them."""
        count = len(self.ranges)
        try:
            yield count
        finally:
            del self.ranges[count:]
            self._conditional_means.clear()

    def number_in(self, domain: Domain) -> Var:
        variable = Var(f"v{next(self._names)}")
        self.ranges.append((variable.name, domain))
        if (
            isinstance(domain, Integers)
            and isinstance(low := domain.span.args[0], Num)
            and low.value.denominator == 1
        ):
            self._least[variable] = fmpq(low.value.numerator)
        return variable

    def binder(self, expr: Bind, values: Values) -> Any:
        args = [self.value(arg, values) for arg in expr.args]
        counts = expr.op in ("Sum", "Product")
        if counts and all(map(is_integer, args)) and args[1] - args[0] < 100:
            if args[1] < args[0]:
                return ExactEvaluator.series(self, expr, values)
            terms = [self.value(expr.body, {**values, expr.names[0]: fmpq(k)}) for k in self._range(*args)]
            return self.apply("add" if expr.op == "Sum" else "mul", *terms)
        ends = tuple(map(tree_of, args))
        with self.within():
            span = Interval("[]", ends) if expr.op == "Lebesgue" and self._in_order(*ends) else REAL
            bound = {name: self.number_in(Integers.between(*ends) if counts else span) for name in expr.names}
            body = tree_of(self.value(expr.body, values | bound))
        return Bind(expr.op, tuple(v.name for v in bound.values()), body, ends)

    def _in_order(self, low: Expr, high: Expr) -> bool:
        if {low, high} & set(INFINITE):
            return low != INFINITY and high != MINUS_INFINITY
        return self.is_evident(call("<", low, high))

    integral = limit = slope = normal = normal_pair = binder

    def series(self, expr: Bind, values: Values) -> Any:
        return self.binder(expr, values)

    def _range(self, low: fmpq, high: fmpq) -> range:
        return range(int(low.p), int(high.p) + 1)

    def relation(self, relation: Expr, values: Values) -> Expr:
        match relation:
            case Call(op) if op in COMPARISONS:
                sides = self.sides(relation, values)
                if all(isinstance(side, list) or self.is_number(side) for side in sides):
                    return _compared(op, *sides)
            case Call("and" | "or" | "not", parts):
                return Call(relation.op, tuple(self.relation(part, values) for part in parts))
            case Call("surely", (event,)):
                cases = [self.relation(event, drawn) for _, drawn in outcomes(self, values, event)]
                return joined("and", cases)
            case Bind("Exists", names, body, domain):
                return call("not", self.relation(Bind("All", names, call("not", body), domain), values))
            case Bind("All", (name,), body, (Domain() as domain,)):
                if (points := self._listed(domain, values)) is not None:
                    return call(
                        "and", _TRUE, _TRUE, *(self.relation(body, {**values, name: x}) for x in points)
                    )
                with self.within() as count:
                    inner = self.relation(body, {**values, name: self.typical(domain, values)})
                    for variable, span in reversed(self.ranges[count:]):
                        inner = Bind("All", (variable,), inner, (span,))
                return inner
        return _TRUE if self.holds(relation, values) else call("not", _TRUE)

    def _listed(self, domain: Domain, values: Values) -> Iterable[Any] | None:
        if not isinstance(domain, Numbers):
            return members(self, domain, values)
        low, high = (self.value(end, values) for end in domain.span.args)
        closed = domain.whole and is_integer(low) and is_integer(high) and domain.span.op == "[]"
        return map(fmpq, self._range(low, high)) if closed else None

    def typical(self, domain: Domain, values: Values) -> Any:
        """A value in new bound variables, which takes every member of the domain and nothing else."""
        match domain:
            case Interval() | Integers():
                span = Interval(
                    domain.span.op, tuple(tree_of(self.value(end, values)) for end in domain.span.args)
                )
                return self.number_in(Integers("int", (span,)) if domain.whole else span)
            case Arrays():
                return self._array(
                    domain.op,
                    *(size_of(self.value(size, values)) for size in (domain.sort.rows, domain.sort.columns)),
                )
            case ConvexMembers():
                convex = self.value(domain.term, values)
                step = self.apply("add", convex.end, self.apply("neg", convex.start))
                shares = [
                    [self.number_in(_UNIT)] for _ in (entries(step) if convex.kind == "box" else [step])
                ]
                return self.apply(
                    "add",
                    convex.start,
                    self.apply("hadamard" if convex.kind == "box" else "mul", from_rows(shares), step),
                )
            case Sequences() | Maps() if not domain.random:
                if (points := arguments_of(self, domain.arguments, values)) is not None:
                    table = {key(point): self.typical(domain.values, values) for point in points}
                    return Piecewise(domain.arguments, values, table)
        raise CannotTell("this kind of premise cannot be reduced to a claim about numbers")

    def _array(self, op: str, height: int, width: int) -> Any:
        if op == "simplex":
            left, shares = fmpq(1), []
            for _ in range(height - 1):
                shares.append(self.number_in(Interval("[]", (num(0), tree_of(left)))))
                left = self.apply("add", left, self.apply("neg", shares[-1]))
            return from_rows([[share] for share in (*shares, left)])
        if op in ("psd", "pd") and height == 1:
            return self.number_in(Interval("[)" if op == "psd" else "()", (num(0), INFINITY)))
        if op == "pd":
            raise CannotTell("this kind of premise cannot be reduced to a claim about numbers")
        free = from_rows([[self.number_in(REAL) for _ in range(width)] for _ in range(height)][::-1])
        other = self.apply("transpose", free)
        return (
            free
            if op in ("vector", "matrix")
            else self.apply("add" if op == "symmetric" else "matmul", free, other)
        )


def _compared(op: str, left: Any, right: Any) -> Expr:
    require(shape(left) == shape(right) and (op in ("==", "!=") or shape(left) == (1, 1)), op)
    pairs = zip(entries(left), entries(right), strict=True)
    links = tuple(call(op, tree_of(a), tree_of(b)) for a, b in pairs)
    return links[0] if len(links) == 1 else Call("and" if op == "==" else "or", links)


@lru_cache(maxsize=256)
def _context(ranges: tuple[tuple[str, Domain], ...]) -> Context:
    return _context(ranges[:-1]).declare(*ranges[-1]) if ranges else Algebra()
