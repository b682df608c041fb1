"""Reading a witness, which is untrusted JSON, into values that lie in their domains."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any

from flint import fmpq

from proofkit.language.parser import parse
from proofkit.language.tree import (
    ARRAYS,
    INFINITY,
    INTERVALS,
    MINUS_INFINITY,
    Bind,
    Call,
    Domain,
    Expr,
    Var,
    call,
    num,
)
from proofkit.trusted.errors import CannotTell, Rejected
from proofkit.trusted.evaluation.evaluator import Evaluator, Values
from proofkit.trusted.evaluation.functions import ZERO, is_integer, sign
from proofkit.trusted.evaluation.matrices import eigenvalue, from_rows, require_symmetric, size_of
from proofkit.trusted.evaluation.objects import Endless, Gaussian, Listed, Member, Random, Spline

GAUSSIAN = "standard Gaussian"
_RATIONAL = re.compile(r"-?[0-9]{1,4000}(/[1-9][0-9]{0,4000})?")
_MAX_COPIES = 100_000


def read_point(at: Evaluator, variables: Sequence[tuple[str, Domain]], witness: Any) -> Values:
    """Shapes, integers, matrix cones and function classes are checked here; `bounds` gives the rest."""
    if not isinstance(witness, dict) or set(witness) != {name for name, _ in variables}:
        raise Rejected("the point does not give one value to each variable")
    values: Values = {}
    for name, domain in variables:
        try:
            values[name] = read_value(at, domain, witness[name], values)
        except (ValueError, TypeError, KeyError) as reason:
            raise Rejected(f"the value of {name} is not in its domain: {reason}") from None
    if len({x.probabilities for x in values.values() if isinstance(x, Random) and not x.copies}) > 1:
        raise Rejected("the random variables do not share one table of probabilities")
    return values


def _need(condition: bool, message: str) -> None:
    if not condition:
        raise ValueError(message)


def _rational(text: Any) -> fmpq:
    _need(isinstance(text, str) and bool(_RATIONAL.fullmatch(text)), "an exact rational is needed")
    return fmpq(text)


def _items(data: Any, count: int | None = None) -> list[Any]:
    _need(isinstance(data, list) and count in (None, len(data)), "a list has the wrong length")
    return data


def read_value(at: Evaluator, domain: Any, data: Any, values: Values) -> Any:
    op, args = domain.op, domain.args
    if op in INTERVALS:
        _need(isinstance(data, str), "a number is written as a string")
        return fmpq(data) if _RATIONAL.fullmatch(data) else at.scalar(at.value(parse(data), {}))
    if op == "int":
        _need(is_integer(value := _rational(data)), "it is not an integer")
        return value
    if op in ARRAYS:
        height, width = (size_of(at.value(size, values)) for size in (args[0], args[-1]))
        if op == "vector":
            return from_rows([[read_value(at, call("()"), entry, values)] for entry in _items(data, height)])
        rows = [[_rational(entry) for entry in _items(row, width)] for row in _items(data, height)]
        if op != "matrix":
            _need(rows == [list(column) for column in zip(*rows, strict=True)], "it is not symmetric")
        if op in ("psd", "pd"):
            at.spend(10 + height**3 // 40)
            _need(sign(eigenvalue(require_symmetric(rows), -1)) >= (op == "pd"), f"it is not {op}")
        return from_rows(rows)
    if op == "gaussian":
        _need(data == GAUSSIAN, f"it must be {GAUSSIAN!r}")
        return Gaussian(size_of(at.value(args[0], values)))
    if op in ("random", "iid"):
        chances = tuple(map(_rational, _items(data["probabilities"])))
        _need(sum(chances) == 1 and min(chances) > 0, "probabilities must be positive and sum to 1")
        copies = at.whole(at.value(args[0], values)) if op == "iid" else 0
        _need(op == "random" or 1 <= copies <= _MAX_COPIES, f"there must be 1 to {_MAX_COPIES:,} copies")
        table = tuple(
            read_value(at, args[-1], entry, values) for entry in _items(data["values"], len(chances))
        )
        return Random(table, chances, copies)
    if op == "seq":
        first = at.whole(at.value(args[0], values))
        if args[1] != INFINITY:
            count = max(at.whole(at.value(args[1], values)) - first + 1, 0)
            return Listed(
                first, tuple(read_value(at, args[2], entry, values) for entry in _items(data, count))
            )
        if args[2].op in INTERVALS:
            _need(isinstance(data["entry t"], str), "a formula is written as a string")
            formula = parse(data["entry t"], ["t"])
            at.scalar(at.value(formula, {"t": fmpq(first)}))
            return Endless(first, formula)
        raise CannotTell("an infinite sequence of this kind cannot be written down")
    size = size_of(at.value(args[0].args[0], values)) if args[0].op == "vector" else 1
    member = Member(_rational(data["constant"]), tuple(map(_spline, _items(data["coordinates"], size))))
    classes = [
        (kind.op, at.scalar(at.value(kind.args[0], values)) if kind.args else ZERO) for kind in args[1:]
    ]
    _need(member.belongs(classes), "the function is outside its class")
    return member


def _spline(data: Any) -> Spline:
    knots = [(_rational(k["at"]), _rational(k["jump"]), _rational(k["bend"])) for k in _items(data["knots"])]
    _need(len(knots) <= 100 and all(a[0] < b[0] for a, b in itertools.pairwise(knots)), "knots must increase")
    return Spline(_rational(data["slope"]), _rational(data["curvature"]), tuple(knots))


def bounds(value: Expr, domain: Any) -> Iterator[Expr]:
    """The relations that put a value between the ends of its domain."""
    op, args = domain.op, domain.args
    if op in INTERVALS:
        if args[0] != MINUS_INFINITY:
            yield call("<=" if op[0] == "[" else "<", args[0], value)
        if args[1] != INFINITY:
            yield call("<=" if op[1] == "]" else "<", value, args[1])
    elif op in ("int", "random"):
        yield from bounds(value, args[0])
    elif op == "iid":
        yield from bounds(call("index", value, num(1)), args[1])
    elif op == "seq":
        span = call("int", Call("[)" if args[1] == INFINITY else "[]", args[:2]))
        entry = call("index", value, Var("#t"))
        # The first relation shows that a formula is defined at every index.
        defined = [call("<", entry, call("add", entry, num(1)))] if args[1] == INFINITY else []
        for relation in (*defined, *bounds(entry, args[2])):
            yield Bind("All", ("#t",), relation, (span,))
