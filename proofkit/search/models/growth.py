"""Means and suprema that a larger model makes infinite. No finite one shows this, so growth is compared."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import combinations, product
from typing import Any

from flint import arb, ctx, fmpq

from proofkit.language import to_text
from proofkit.language.domains import Distributed, Functions, Integers, Laws, Maps, Sequences, Subset
from proofkit.language.operators import names_outside_laws
from proofkit.language.tree import INFINITY, Bind, Expr, children, free_names, op_of, walk
from proofkit.search.hunt.trial import Outcome, Trial
from proofkit.search.models.grounding import Instance, root
from proofkit.search.models.guesses import Guessing
from proofkit.search.models.layouts import Cell
from proofkit.search.models.margins import least
from proofkit.search.models.model import Model
from proofkit.search.models.outline import is_finite
from proofkit.trusted.counterexample import PRECISIONS
from proofkit.trusted.errors import Rejected
from proofkit.trusted.evaluation.matrices import entries
from proofkit.trusted.interpretation.values import Values

_BITS = (20, 40)  # the binary logarithms of the two values at which growth is compared
_MARGIN = 0.02  # of an order of growth
_MEANS = {"Expect": 1, "Expect_given": 1, "Mean": 1, "Var": 2, "Var_given": 2, "Cov": 0}


class _Watching(Guessing):
    """Notes the largest value that each of some terms takes."""

    def __init__(self, terms: Iterable[Expr]) -> None:
        super().__init__(40_000)
        self.largest = dict.fromkeys(terms, 0.0)

    def fold(self, body: Expr, names: set[str], values: Values) -> tuple[Expr, Values]:
        return body, values

    def every(self, cases: Iterable[tuple[Expr, Values]]) -> bool:
        return all([self.holds(relation, values) for relation, values in cases])  # noqa: C419

    def value(self, expr: Expr, values: Values) -> Any:
        found = super().value(expr, values)
        if expr in self.largest:
            bits = (sum((abs(arb(x)) for x in entries(found)), arb(1)).log() / arb(2).log()).mid()
            self.largest[expr] = max(self.largest[expr], float(bits) if bits < 1e300 else math.inf)
        return found


def _ranges_far(node: Expr) -> bool:
    """Whether this is a mean or a supremum, over what may be infinitely many points."""
    if not isinstance(node, Bind):
        return op_of(node) in _MEANS
    domain = node.args[0] if node.args else None
    domain = (
        domain.support
        if isinstance(domain, Distributed)
        else domain.base
        if isinstance(domain, Subset)
        else domain
    )
    return node.op in ("Mean", "Sup", "Inf") and not (isinstance(domain, Integers) and is_finite(domain))


def _varying(model: Model, node: Expr) -> set[str]:
    """The variables that can be large at some of the points that this node ranges over, and not at others."""
    body = children(node)[: 2 if op_of(node) == "Cov" else 1]
    moving = (
        set(node.names)
        if isinstance(node, Bind)
        else {n for x in body for n in names_outside_laws(x)} & {*model.outline.random}
    )
    found = (
        set(moving)
        if not isinstance(node, Bind)
        else {root(children(node.args[0])[0]) or ""}
        if node.op == "Mean"
        else set()
    )
    for part in (part for x in body for part in walk(x) if op_of(part) in ("index", "apply")):
        domain = model.domains.get(root(part) or "")
        wide = isinstance(domain, Maps) or (isinstance(domain, Sequences) and domain.args[1] == INFINITY)
        if wide and free_names(*children(part)[1:]) & moving:
            found.add(root(part) or "")
    return {
        name
        for name in found & model.domains.keys()
        if not any(isinstance(x, Functions) for x in walk(model.domains[name]))
    }


def _sizes(model: Model, cells: Sequence[Cell], side: int, nodes: Sequence[Expr]) -> dict[Expr, float] | None:
    """The order at which each node's body grows with these cells. None if a premise forbids that."""
    claim, before, seen = model.outline.claim, model.snapshot(), []
    pointwise = [premise for premise in claim.given if not any(map(_ranges_far, walk(premise)))]
    try:
        for bits in _BITS:
            far = [(cell, x) for cell in cells for x in [side * fmpq(2**bits)] if model.range(cell).admits(x)]
            model.move((cell, x + k) for k, (cell, x) in enumerate(far))
            if not far or not all(least(model, Instance(premise, {})).holds for premise in pointwise):
                return None
            at = _Watching(
                part for node in nodes for part in children(node)[: 2 if op_of(node) == "Cov" else 1]
            )
            at.every((relation, model.values) for relation in (*claim.given, claim.relation))
            seen.append(at.largest)
    finally:
        model.restore(before)
    order = defaultdict(
        float,
        {
            x: (seen[1][x] - seen[0][x]) / (_BITS[1] - _BITS[0]) if seen[1][x] < math.inf else math.inf
            for x in seen[0]
        },
    )
    return {
        node: sum(order[x] for x in children(node))
        if op_of(node) == "Cov"
        else order[children(node)[0]] * _MEANS.get(op_of(node), 1)
        for node in nodes
    }


def _groups(model: Model, names: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """Each variable alone, and each two that are not said to be independent."""
    apart = [free_names(node) for node in model.outline.nodes if op_of(node) == "independent"]
    yield from ((name,) for name in names)
    yield from (pair for pair in combinations(names, 2) if not any({*pair} <= group for group in apart))


def infinite_value(models: Sequence[Model]) -> Trial | None:
    """A mean or a supremum that grows faster, as some values grow, than all those in the premises."""
    for model in models[::-1]:
        claim, model.at.max_steps = model.outline.claim, model.at.steps + 20_000
        own = [node for node in walk(claim.relation) if _ranges_far(node)]
        known = [node for premise in claim.given for node in walk(premise) if _ranges_far(node)]
        varying = {node: _varying(model, node) for node in (*own, *known)}
        for group, side in product(
            _groups(model, sorted(set().union(*(varying[node] for node in own)))), (1, -1)
        ):
            with suppress(Rejected), ctx.workprec(PRECISIONS[0]):
                orders = _sizes(model, model.cells(group), side, [*own, *known]) or {}
                for node in (node for node in own if orders and varying[node] >= {*group}):
                    rivals = (
                        x
                        for x in known
                        if varying[x] & {*group} and (op_of(x) not in _MEANS or op_of(node) in _MEANS)
                    )
                    if orders[node] > max([0, *(orders[x] for x in rivals)]) + _MARGIN:
                        return _infinite(model, node, group)
    return None


def _infinite(model: Model, node: Expr, names: Sequence[str]) -> Trial:
    heavy = all(model.domains[name].random or isinstance(model.domains[name], Laws) for name in names)
    one, both = (
        ("has a heavy enough tail", "have heavy enough tails")
        if heavy and op_of(node) in _MEANS
        else ("is unbounded", "are unbounded")
    )
    cause = both if names[1:] else one
    reason = f"`{to_text(node)}` is infinite if {' and '.join(names)} {cause}"
    return Trial({}, Outcome.UNKNOWN, reason=f"{reason}; bound the domain, or assume that it is `defined`")
