"""Reading a witness, which is untrusted JSON, into exact values that lie in their domains."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from flint import fmpq

from proofkit.language import sorts
from proofkit.language.domains import (
    REAL,
    Arrays,
    ConvexMembers,
    ConvexSets,
    Copies,
    Domain,
    Filtrations,
    Functions,
    Gaussian,
    Indexed,
    Integers,
    Interval,
    Laws,
    Maps,
    Members,
    Numbers,
    Random,
    Sequences,
    Sets,
)
from proofkit.language.elaboration import Scope
from proofkit.language.parser import parse
from proofkit.language.sorts import NUMBER
from proofkit.language.tree import INFINITY, ONE, Bind, Expr, Var, call, num, substitute, walk
from proofkit.trusted.errors import Rejected
from proofkit.trusted.evaluation import maps, stated_laws
from proofkit.trusted.evaluation.classes import belongs
from proofkit.trusted.evaluation.evaluator import ExactEvaluator
from proofkit.trusted.evaluation.matrices import eigenvalue, entries, require_symmetric, rows_of, size_of
from proofkit.trusted.evaluation.structures import Atoms, Convex, FiniteSet, Path, Piecewise, key
from proofkit.trusted.interpretation.values import Endless, Normal, SplineFunction, Table, Values
from proofkit.trusted.interpretation.witness_layout import (
    EQUALS,
    FORMULA,
    GAUSSIAN,
    WitnessReader,
    listed,
    need,
)
from proofkit.trusted.numbers import ZERO, is_integer, sign

AT, ELSEWHERE, RULE, JOINT, DRAWN, POINTS = (
    "at",
    "elsewhere",
    "formula",
    "joint values",
    "independent draws",
    "points",
)
_RATIONAL = re.compile(r"-?[0-9]{1,4000}(/[1-9][0-9]{0,4000})?")
_MAX_KNOTS = 100
_WHOLE = Var("#whole")


def read_point(at: ExactEvaluator, variables: Sequence[tuple[str, Domain]], witness: Any) -> Values:
    """All that puts a value in its domain is checked here, except what `bounds` gives."""
    return ExactReader(at, dict(variables), witness).point()


def argument_names(count: int) -> tuple[str, ...]:
    """What the formula of a map calls its arguments."""
    return tuple("xyz"[:count]) if count <= 3 else tuple(f"x{k}" for k in range(1, count + 1))


class ExactReader(WitnessReader):
    def __init__(self, at: ExactEvaluator, domains: Mapping[str, Domain], witness: Mapping[str, Any]) -> None:
        super().__init__(at, domains, witness)
        self.exact = at
        self.parameters: Values = {}  # what a formula may use beside its arguments
        self.confining = False  # whether `bounds` leaves out the part that is being read

    def point(self) -> Values:
        if not isinstance(self.witness, dict) or set(self.witness) != set(self.domains):
            raise Rejected("the point does not give one value to each variable")
        values: Values = {}
        chances: dict[str, Sequence[fmpq]] = {}
        for name in self.domains:
            values[name] = value = self.variable(name, values)
            if (
                isinstance(value, Table)
                and chances.setdefault(value.source, value.probabilities) != value.probabilities
            ):
                raise Rejected("the random variables do not share one table of probabilities")
        return values

    def variable(self, name: str, values: Values) -> Any:
        with refused(name):
            value = self._laid_out(name, values)
            if isinstance(value, Table):
                self.check_table(self.domains[name], value, values)
            return value

    def _laid_out(self, name: str, values: Values) -> Any:
        domain, data = self.domains[name], self.witness[name]
        if not domain.random or (isinstance(domain, Gaussian) and len(domain.args) == 1):
            return super().variable(name, values)
        if data in (DRAWN, GAUSSIAN):
            return stated_laws.independent_draws(self.exact, domain, values, name)
        if EQUALS in data:
            other = values[data[EQUALS]]
            need(
                isinstance(other, Normal) and self.domains[data[EQUALS]] == domain,
                "it equals no continuous variable like it",
            )
            return other
        if isinstance(domain, Random) and not isinstance(domain, Gaussian) and JOINT not in data:
            return super().variable(name, values)
        rows = {
            "probabilities": data["probabilities"],
            "values": data[JOINT if isinstance(domain, Copies) else "values"],
        }
        return self._table(domain, rows, values, 0, "")

    def check_table(self, domain: Domain, table: Table, values: Values) -> None:
        self.check_chances(table.probabilities)
        each = Random("random", domain.args[-1:]) if table.copies else domain
        stated_laws.check(self.exact, each, table.probabilities, table.values, values)

    def check_chances(self, chances: Sequence[Any]) -> None:
        _check_chances(chances)

    def real(self, data: Any, values: Values) -> Any:
        need(isinstance(data, str), "a number is written as a string")
        if _RATIONAL.fullmatch(data):
            return fmpq(data)
        return self.exact.scalar(self.at.value(formula_in(data, *self.parameters), self.parameters))

    def rational(self, data: Any, values: Values) -> fmpq:
        need(isinstance(data, str) and bool(_RATIONAL.fullmatch(data)), "an exact rational is needed")
        return fmpq(data)

    def whole(self, expr: Expr, values: Values) -> int:
        return self.exact.whole(self.at.value(expr, values))

    def size(self, expr: Expr, values: Values) -> int:
        return size_of(self.at.value(expr, values))

    def sort(self, domain: Domain, values: Values) -> sorts.Sort | None:
        def concrete(sort: Any) -> Any:
            match sort:
                case sorts.Element():
                    return sorts.NUMBER
                case sorts.Array(rows, columns) if sort != sorts.NUMBER:
                    return sorts.Array(num(self.size(rows, values)), num(self.size(columns, values)))
                case sorts.Family(member, first, last):
                    ends = (end if end == INFINITY else num(self.whole(end, values)) for end in (first, last))
                    return sorts.Family(concrete(member), *ends)
                case sorts.FunctionSort(arguments, result, has_gradient):
                    return sorts.FunctionSort(tuple(map(concrete, arguments)), concrete(result), has_gradient)
                case sorts.LawOf(inner) | sorts.Set(inner):
                    return type(sort)(concrete(inner))
            return sort

        return concrete(domain.sort)

    def endless(self, first: int, formula: Any, values: Values) -> Endless:
        sequence = Endless(first, formula_in(formula, "t"))
        self.exact.scalar(self.at.value(sequence.formula, {"t": fmpq(first)}))
        return sequence

    def member(self, domain: Domain, data: Any, values: Values) -> Any:
        """The member that the data gives. For a random domain, it is the member at one outcome."""
        match domain:
            case Random():
                return self.member(domain.outcomes, data, values)
            case Filtrations():
                need(all(isinstance(branch, str) for branch in listed(data)), "a branch is named by a string")
                return Path(tuple(data))
            case Sets():
                need(is_integer(size := self.rational(data[POINTS], values)) and size > 0, "it has no point")
                return FiniteSet(int(size.p))
            case ConvexSets():
                return self._convex(domain, data, values)
            case Laws():
                _check_chances(
                    chances := [self.rational(chance, values) for chance in listed(data["probabilities"])]
                )
                return Atoms(
                    [self.confined(domain.values, x, values) for x in listed(data["values"], len(chances))],
                    chances,
                )
            case Functions():
                return self._function(domain, data, values)
            case Indexed() if isinstance(domain, Maps) or self._is_piecewise(domain, data):
                return self.piecewise(domain, data, values)
            case Sequences():
                return super().member(domain, data, values)
        value = self.plain(domain, data, values)
        if self.confining:
            self.confine(domain, value, values)
        return value

    def confined(self, domain: Domain, data: Any, values: Values) -> Any:
        before, self.confining = self.confining, True
        try:
            return self.member(domain, data, values)
        finally:
            self.confining = before

    def confine(self, domain: Domain, value: Any, values: Values) -> None:
        maps.require_inside(self.exact, domain, value, values)

    def insist(self, domain: Domain, value: Any, values: Values) -> None:
        """Require the value to lie in its domain, where only a proof may show that."""
        for relation in (*domain.totality(_WHOLE), *domain.membership(_WHOLE)):
            self.exact.insist(relation, values | {_WHOLE.name: value})

    def plain(self, domain: Domain, data: Any, values: Values) -> Any:
        """A number, a vector, a matrix or a member of a set."""
        if isinstance(domain, ConvexMembers):
            return super().member(Arrays("vector", domain.args[1:]), data, values)
        if isinstance(domain, Integers | Members):
            need(is_integer(value := self.rational(data, values)), "it is not an integer")
            inside = isinstance(domain, Integers) or 1 <= value <= self.at.value(domain.args[0], values).size
            need(inside, "its set has no such point")
            return value
        value = super().member(domain, data, values)
        if isinstance(domain, Arrays) and domain.symmetric:
            self.check_symmetric(domain, rows_of(value))
        return value

    def check_symmetric(self, domain: Arrays, rows: list[list[Any]]) -> None:
        need(rows == [list(column) for column in zip(*rows, strict=True)], "it is not symmetric")
        if domain.op != "symmetric":
            self.exact.spend(10 + len(rows) ** 3 // 40)
            least = sign(eigenvalue(require_symmetric(rows), -1))
            need(least >= (domain.op == "pd"), f"it is not {domain.op}")

    def _convex(self, domain: ConvexSets, data: Any, values: Values) -> Convex:
        [(kind, ends)], size = data.items(), self.size(domain.args[0], values)
        start, end = (
            self.at.matrix([[self.rational(x, values)] for x in listed(row, size)]) for row in listed(ends, 2)
        )
        need(kind == "box" or (kind == "segment" and start != end), "it is neither a box nor a segment")
        return Convex(kind, start, end)

    def _function(self, domain: Functions, data: Any, values: Values) -> SplineFunction:
        f = super().member(domain, data, values)
        self.check_function(domain, f, values)
        if domain.everywhere:
            return f
        for parameter in domain.argument.parameters:
            self.at.value(parameter, values)
        return replace(f, within=(domain.argument, values))

    def check_function(self, domain: Functions, f: SplineFunction, values: Values) -> None:
        for g in f.splines:
            increasing = all(a[0] < b[0] for a, b in itertools.pairwise(g.knots))
            need(len(g.knots) <= _MAX_KNOTS and increasing, "knots must increase")
        need(f.mirror is None or any(entries(f.mirror)), "a mirror must not be zero")
        need(f.mirror is None or not any(kind.monotone for kind in domain.classes), "a mirror turns it round")
        classes = [
            (kind.op, self.exact.scalar(self.at.value(kind.args[0], values)) if kind.args else ZERO)
            for kind in domain.classes
        ]
        need(belongs(f, classes), "the function is outside its class")

    def _is_piecewise(self, domain: Indexed, data: Any) -> bool:
        if not isinstance(data, dict) or not data.keys() & {AT, FORMULA}:
            return False
        return (
            AT in data
            or self.confining
            or not (domain.args[1] == INFINITY and isinstance(domain.values, Interval))
        )

    def piecewise(self, domain: Indexed, data: Any, values: Values) -> Piecewise:
        for parameter in domain.parameters:
            self.at.value(parameter, values)
        empty = Piecewise(domain.arguments, values, {}, sort=self.sort(domain, values))
        if AT not in data:
            return self._by_formula(
                domain, empty, data[RULE if isinstance(domain, Maps) else FORMULA], values
            )
        table, points = {}, listed(data[AT])
        for point, value in zip(points, listed(data["values"], len(points)), strict=True):
            pairs = zip(domain.arguments, listed(point, len(domain.arguments)), strict=True)
            table[key(tuple(self.confined(kind, x, values) for kind, x in pairs))] = self.confined(
                domain.values, value, values
            )
        need(len(table) == len(points), "an argument is listed twice")
        if ELSEWHERE in data:
            return replace(empty, table=table, constant=self.confined(domain.values, data[ELSEWHERE], values))
        every = maps.arguments_of(self.exact, domain.arguments, values)
        need(every is not None and len(every) == len(table), "an argument is left out")
        return replace(empty, table=table)

    def _by_formula(self, domain: Indexed, empty: Piecewise, data: Any, values: Values) -> Piecewise:
        need(isinstance(domain.values, Numbers | Arrays), "only numbers, vectors and matrices have formulas")
        names = argument_names(len(domain.arguments)) if isinstance(domain, Maps) else ("t",)
        height, width = self._shape(domain.values, values)
        if not isinstance(domain.values, Arrays):
            data = [data]
        rows = [
            listed(row, width) if isinstance(row, list) else listed([row], width)
            for row in listed(data, height)
        ]
        hidden = {
            name: Var(f"#{name}") for name in self.parameters
        }  # so that they hide no variable of the claim
        formula = [[substitute(formula_in(text, *names, *hidden), hidden) for text in row] for row in rows]
        need(
            not any(isinstance(node, Bind) for row in formula for x in row for node in walk(x)),
            "a formula binds a name",
        )
        scope = values | {f"#{name}": x for name, x in self.parameters.items()}
        self.insist(domain, found := replace(empty, scope=scope, formula=formula, names=names), values)
        return found


@contextmanager
def refused(name: str) -> Iterator[None]:
    """Data that does not fit can raise any of these."""
    try:
        yield
    except (ValueError, TypeError, KeyError, AttributeError) as reason:
        raise Rejected(f"the value of {name} is not in its domain: {reason}") from None


def _check_chances(chances: Sequence[fmpq]) -> None:
    need(sum(chances) == 1 and min(chances) > 0, "probabilities must be positive and sum to 1")


def formula_in(text: Any, *names: str) -> Expr:
    need(isinstance(text, str), "a formula is written as a string")
    formula = parse(text, names)
    typed = Scope.of((name, REAL) for name in names).term(formula)
    need(typed.sort == NUMBER, "a formula must give a number")
    return typed.expr


def bounds(value: Expr, domain: Domain) -> list[Expr]:
    """The relations that put a witness between the ends of its domain, where reading it has not."""
    if isinstance(domain, Random):
        one = call("index", value, ONE) if isinstance(domain, Copies) else value
        return bounds(one, domain.values) if domain.law is None else []
    if isinstance(domain, Sequences):
        each = domain.each(value, lambda part: bounds(part, domain.values))
        if domain.args[1] != INFINITY or not isinstance(domain.values, Interval):
            return each if domain.args[1] != INFINITY else []
        # This shows that a formula is defined at every index.
        entry = call("index", value, Var("#t"))
        return [Bind("All", ("#t",), call("<", entry, call("add", entry, ONE)), (domain.indices,)), *each]
    if isinstance(domain, ConvexMembers) or domain.op == "simplex":
        return domain.membership(value)
    return domain.bounds(value) if isinstance(domain, Numbers) else []
