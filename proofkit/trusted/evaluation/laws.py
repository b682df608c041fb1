"""The joint outcomes of finite laws."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from flint import fmpq

from proofkit.language.operators import names_outside_laws
from proofkit.language.outcomes import names_under_laws
from proofkit.language.tree import Bind, Expr, Num, Var, call, children, op_of, walk
from proofkit.trusted.errors import TooCostly
from proofkit.trusted.evaluation.arithmetic import ExactArithmetic
from proofkit.trusted.interpretation.dependence import known_rational
from proofkit.trusted.interpretation.traversal import laws_in, sources
from proofkit.trusted.interpretation.values import Table, Values
from proofkit.trusted.numbers import ONE

MAX_OUTCOMES = 100_000


def _exchangeable(at: ExactArithmetic, expr: Expr, name: str, copies: int, values: Values) -> bool:
    """Whether the copies are used only through sums over all of them, so that their order is immaterial."""
    if name not in names_outside_laws(expr):
        return True
    if not isinstance(expr, Bind):
        parts = children(expr)
        return bool(parts) and all(_exchangeable(at, part, name, copies, values) for part in parts)
    index = Var(expr.names[0])
    nodes = list(walk(expr.body))
    uses = nodes.count(call("index", Var(name), index))
    if expr.op != "Sum" or nodes.count(Var(name)) != uses or nodes.count(index) != uses:
        return False
    plain = not any(isinstance(node, Bind) for node in nodes) and not laws_in(values, *expr.args)
    plain = plain and name not in names_under_laws(expr)
    return plain and [at.value(end, values) for end in expr.args] == [1, copies]


def _last_used(exprs: Sequence[Expr], name: str, copies: int, values: Values) -> int:
    """Copies past the largest index need not be drawn, if every index is a constant."""
    if Var(name) in exprs:
        return copies
    last = 1
    for node in (node for expr in exprs for node in walk(expr)):
        if Var(name) in children(node):
            index = children(node)[-1]
            # Only a folded constant is sure not to be bound further in.
            fixed = isinstance(index, Num) or (
                isinstance(index, Var) and index.name[1:].isdigit() and index.name[0] == "#"
            )
            if op_of(node) != "index" or not fixed or (place := known_rational(index, values)) is None:
                return copies
            last = max(last, int(place.p))
    return min(last, copies)


def _product(at: ExactArithmetic, *factors: Any) -> Any:
    """Along a curve, a probability may be a formula."""
    return math.prod(factors) if all(type(x) is fmpq for x in factors) else at.apply("mul", *factors)


def _draws(
    at: ExactArithmetic, probabilities: Sequence[Any], count: int, unordered: bool
) -> Iterator[tuple[Any, tuple[int, ...]]]:
    kinds = range(len(probabilities))
    if (math.comb(count + kinds[-1], kinds[-1]) if unordered else len(kinds) ** count) > MAX_OUTCOMES:
        raise TooCostly("there are too many outcomes to list")
    ordered = itertools.product(kinds, repeat=count)
    for choice in itertools.combinations_with_replacement(kinds, count) if unordered else ordered:
        counts = Counter(choice)
        orders = math.factorial(count) // math.prod(map(math.factorial, counts.values())) if unordered else 1
        drawn = [(probabilities[kind], k) for kind, k in counts.items()]
        powers = (p**k if type(p) is fmpq else at.apply("pow", p, fmpq(k)) for p, k in drawn)
        yield _product(at, fmpq(orders), *powers), choice


def outcomes(at: ExactArithmetic, values: Values, *exprs: Expr) -> Iterator[tuple[fmpq, Values]]:
    """Each joint outcome of the tables that stand outside every statistic, with its positive probability."""
    tables = {name: law for name, law in laws_in(values, *exprs).items() if isinstance(law, Table)}
    plans: dict[str, tuple[Sequence[fmpq], int, bool]] = {}
    for source, (probabilities, count) in sources(tables.values()).items():
        own = {name: law.copies for name, law in tables.items() if law.source == source}
        alone = next(iter(own)) if len(own) == 1 and count > 1 else None
        unordered = alone is not None and all(_exchangeable(at, e, alone, count, values) for e in exprs)
        used = count if unordered else max(_last_used(exprs, name, k or 1, values) for name, k in own.items())
        plans[source] = probabilities, used, unordered

    def extended(chance: fmpq, positions: Mapping[str, tuple[int, ...]]) -> Iterator[tuple[fmpq, Values]]:
        if (source := next((source for source in plans if source not in positions), None)) is None:
            yield chance, values | at.drawn(tables, positions)
            return
        for share, choice in _draws(at, *plans[source]):
            at.spend(1 + len(choice))
            yield from extended(_product(at, chance, share), {**positions, source: choice})

    return extended(ONE, {})
