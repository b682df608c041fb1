"""Reading a witness, which is untrusted JSON, into exact values that lie in their domains."""

from __future__ import annotations

import itertools
import re
from collections.abc import Mapping, Sequence
from typing import Any

from flint import fmpq

from proofkit.language.domains import REAL, Arrays, Copies, Domain, Functions, Integers, Random, Sequences
from proofkit.language.elaboration import Scope
from proofkit.language.operators import is_relation
from proofkit.language.parser import parse
from proofkit.language.tree import INFINITY, ONE, Bind, Expr, Var, call
from proofkit.trusted.errors import Rejected
from proofkit.trusted.evaluation.arithmetic import Exact
from proofkit.trusted.evaluation.classes import belongs
from proofkit.trusted.evaluation.matrices import eigenvalue, entries, require_symmetric, rows_of, size_of
from proofkit.trusted.interpretation.values import Endless, Member, Table, Values
from proofkit.trusted.interpretation.witnesses import Reader, need
from proofkit.trusted.numbers import ZERO, is_integer, sign

_RATIONAL = re.compile(r"-?[0-9]{1,4000}(/[1-9][0-9]{0,4000})?")
_MAX_KNOTS = 100


def read_point(at: Exact, variables: Sequence[tuple[str, Domain]], witness: Any) -> Values:
    """Shapes, integers, matrix cones and function classes are checked here; `bounds` gives the rest."""
    if not isinstance(witness, dict) or set(witness) != {name for name, _ in variables}:
        raise Rejected("the point does not give one value to each variable")
    reader = ExactReader(at, dict(variables), witness)
    values: Values = {}
    chances: dict[str, Sequence[fmpq]] = {}
    for name, _ in variables:
        values[name] = value = reader.variable(name, values)
        if (
            isinstance(value, Table)
            and chances.setdefault(value.source, value.probabilities) != value.probabilities
        ):
            raise Rejected("the random variables do not share one table of probabilities")
    return values


class ExactReader(Reader):
    def __init__(self, at: Exact, domains: Mapping[str, Domain], witness: Mapping[str, Any]) -> None:
        super().__init__(at, domains, witness)
        self.exact = at

    def variable(self, name: str, values: Values) -> Any:
        try:
            value = super().variable(name, values)
            if isinstance(value, Table):
                chances = value.probabilities
                need(sum(chances) == 1 and min(chances) > 0, "probabilities must be positive and sum to 1")
            return value
        except (ValueError, TypeError, KeyError, AttributeError) as reason:
            raise Rejected(f"the value of {name} is not in its domain: {reason}") from None

    def real(self, data: Any, values: Values) -> Any:
        need(isinstance(data, str), "a number is written as a string")
        return (
            fmpq(data) if _RATIONAL.fullmatch(data) else self.exact.scalar(self.at.value(_closed(data), {}))
        )

    def rational(self, data: Any, values: Values) -> fmpq:
        need(isinstance(data, str) and bool(_RATIONAL.fullmatch(data)), "an exact rational is needed")
        return fmpq(data)

    def whole(self, expr: Expr, values: Values) -> int:
        return self.exact.whole(self.at.value(expr, values))

    def size(self, expr: Expr, values: Values) -> int:
        return size_of(self.at.value(expr, values))

    def endless(self, first: int, formula: Any, values: Values) -> Endless:
        need(isinstance(formula, str), "a formula is written as a string")
        sequence = Endless(first, _closed(formula, "t"))
        self.exact.scalar(self.at.value(sequence.formula, {"t": fmpq(first)}))
        return sequence

    def member(self, domain: Domain, data: Any, values: Values) -> Any:
        if isinstance(domain, Integers):
            need(is_integer(value := self.rational(data, values)), "it is not an integer")
            return value
        value = super().member(domain, data, values)
        if isinstance(domain, Arrays) and domain.symmetric:
            rows = rows_of(value)
            need(rows == [list(column) for column in zip(*rows, strict=True)], "it is not symmetric")
            if domain.op != "symmetric":
                self.exact.spend(10 + len(rows) ** 3 // 40)
                least = sign(eigenvalue(require_symmetric(rows), -1))
                need(least >= (domain.op == "pd"), f"it is not {domain.op}")
        if isinstance(domain, Functions):
            self.check_function(domain, value, values)
        return value

    def check_function(self, domain: Functions, f: Member, values: Values) -> None:
        for g in f.splines:
            increasing = all(a[0] < b[0] for a, b in itertools.pairwise(g.knots))
            need(len(g.knots) <= _MAX_KNOTS and increasing, "knots must increase")
        need(f.mirror is None or any(entries(f.mirror)), "a mirror must not be zero")
        classes = [
            (kind.op, self.exact.scalar(self.at.value(kind.args[0], values)) if kind.args else ZERO)
            for kind in domain.classes
        ]
        need(belongs(f, classes), "the function is outside its class")


def _closed(text: str, *names: str) -> Expr:
    formula = parse(text, names)
    need(not is_relation(formula), "a relation is no number")
    return Scope.of((name, REAL) for name in names).term(formula).expr


def bounds(value: Expr, domain: Domain) -> list[Expr]:
    """The relations that put a witness between the ends of its domain."""
    if isinstance(domain, Copies):
        return domain.values.bounds(call("index", value, ONE))
    if isinstance(domain, Random):
        return domain.outcomes.bounds(value)
    if isinstance(domain, Sequences) and domain.args[1] == INFINITY:
        # This shows that a formula is defined at every index.
        entry = call("index", value, Var("#t"))
        defined = Bind("All", ("#t",), call("<", entry, call("add", entry, ONE)), (domain.indices,))
        return [defined, *domain.bounds(value)]
    return domain.bounds(value)
