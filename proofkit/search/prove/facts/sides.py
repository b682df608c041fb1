"""Which terms a relation bounds from above, and which from below."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from proofkit.language.domains import Domain
from proofkit.language.operators import OPERATORS, OPPOSITE, Trend, averages
from proofkit.language.outcomes import negation
from proofkit.language.tree import Bind, Call, Expr, Num, Var, call, free_names, op_of
from proofkit.search.prove.facts.forms import is_arithmetic

LARGE, SMALL = 1, -1  # the relation holds more easily if the term is large, or if it is small
EITHER = 0
Sign = Callable[[Expr], int]  # 1 if a term is not negative, -1 if it is not positive, and otherwise 0


def written_sign(term: Expr) -> int:
    """In a general statement, a factor without a minus sign is seldom negative."""
    return -1 if op_of(term) == "neg" or (isinstance(term, Num) and term.value < 0) else 1


def terms_with_sides(expr: Expr, sign: Sign, side: int = LARGE) -> Iterator[tuple[Expr, int]]:
    """The terms outside every binder and statistic that are no mere arithmetic, parents first."""
    if isinstance(expr, Num | Domain):
        return
    if isinstance(expr, Call) and expr.op == "At":
        yield expr.args[0], side
    if isinstance(expr, Var) or not (is_arithmetic(expr) or OPERATORS[expr.op].signature.relation):
        yield expr, side
    if isinstance(expr, Call) and expr.op == "Prob" and op_of(expr.args[0]) in OPPOSITE:
        yield call("Prob", negation(expr.args[0])), -side
    if isinstance(expr, Call) and not averages(expr):
        for position, part in enumerate(expr.args):
            if not isinstance(part, Num):
                yield from terms_with_sides(part, sign, side and side * _slope(expr, position, sign))
    elif isinstance(expr, Bind) and expr.op == "Exists":
        inner = terms_with_sides(expr.body, sign, EITHER)
        yield from (pair for pair in inner if free_names(pair[0]).isdisjoint(expr.names))
    elif isinstance(expr, Bind) and expr.op != "All":
        for part in expr.args:
            yield from terms_with_sides(part, sign, EITHER)


def _slope(expr: Call, position: int, sign: Sign) -> int:
    """The sign of the change in a term when one of its arguments grows."""
    match expr.op, expr.args:
        case "add" | "and" | "or" | "Max" | "Min", _:
            return 1
        case "neg" | "not", _:
            return -1
        case "<" | "<=" | ">" | ">=", _:
            return 1 if ("<" in expr.op) == bool(position) else -1
        case "mul", parts:
            found = 1
            for other in (*parts[:position], *parts[position + 1 :]):
                found = found and found * sign(other)
            return found
        case "div", (above, below):
            return -sign(above) if position else sign(below)
        case "pow", (base, exponent) if not position:
            odd = isinstance(exponent, Num) and exponent.value % 2 == 1
            return sign(exponent) if odd or sign(base) > 0 else EITHER
    return {Trend.RISING: 1, Trend.FALLING: -1, None: EITHER}.get(OPERATORS[expr.op].trend, EITHER)
