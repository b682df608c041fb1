"""Means and suprema that a larger model makes infinite. No finite one shows this, so growth is compared."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import combinations, product
from typing import Any

from flint import arb, ctx, fmpq

from proofkit.language import to_text
from proofkit.language.domains import (
    ConvexMembers,
    Distributed,
    Functions,
    Integers,
    Laws,
    Maps,
    Sequences,
    Subset,
    declared_domain,
)
from proofkit.language.operators import names_outside_laws
from proofkit.language.tree import INFINITY, Bind, Expr, Var, children, free_names, op_of, walk
from proofkit.search.inverses import root
from proofkit.search.models.grounding import GroundInstance
from proofkit.search.models.guesses import Guessing
from proofkit.search.models.layouts import NumberSlot
from proofkit.search.models.margins import least
from proofkit.search.models.model import FiniteModel
from proofkit.search.models.traits import is_finite
from proofkit.search.trials.trial import Trial, TrialOutcome
from proofkit.trusted.counterexample import PRECISIONS
from proofkit.trusted.errors import Rejected
from proofkit.trusted.evaluation.matrices import entries
from proofkit.trusted.interpretation.values import Values

_BITS = (20, 40)  # the binary logarithms of the two values at which growth is compared
_MARGIN = 0.02  # of an order of growth
_ENTROPIES = ("joint_entropy", "entropy_given", "information", "information_given")
_MEANS = {"Expect": 1, "Expect_given": 1, "Mean": 1, "Var": 2, "Var_given": 2, "Cov": 1}


def _watched(node: Expr) -> list[tuple[Expr, int]]:
    """Each term that a node ranges over, and the side on which it must be bounded; 0 is both."""
    side = {"Sup": 1, "Inf": -1}.get(op_of(node), 0)
    return [(term, side) for term in children(node)[: 2 if op_of(node) == "Cov" else 1]]


class _Watching(Guessing):
    """Notes the largest value that each of some nodes ranges over."""

    def __init__(self, nodes: Iterable[Expr]) -> None:
        super().__init__(40_000)
        self.largest = {watched: 0.0 for node in nodes for watched in _watched(node)}

    def fold(self, body: Expr, names: set[str], values: Values) -> tuple[Expr, Values]:
        return body, values

    def every(self, cases: Iterable[tuple[Expr, Values]]) -> bool:
        return all([self.holds(relation, values) for relation, values in cases])  # noqa: C419

    def value(self, expr: Expr, values: Values) -> Any:
        found = super().value(expr, values)
        for side in (side for side in (0, 1, -1) if (expr, side) in self.largest):
            parts = [arb(side * x).max(0) if side else abs(arb(x)) for x in entries(found)]
            bits = (sum(parts, arb(1)).log() / arb(2).log()).mid()
            self.largest[expr, side] = max(
                self.largest[expr, side], float(bits) if bits < 1e300 else math.inf
            )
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


def _varying(model: FiniteModel, node: Expr) -> set[str]:
    """The variables that can be large at some of the points that this node ranges over, and not at others."""
    terms = [term for term, _ in _watched(node)]
    if isinstance(node, Bind):
        named = (part for part in walk(node.args[0]) if isinstance(part, Distributed | ConvexMembers))
        moving, found = set(node.names), {root(domain.term) for domain in named}
    else:
        moving = set().union(*map(names_outside_laws, terms)).intersection(model.traits.random)
        found = {*moving}
    for part in (part for term in terms for part in walk(term) if op_of(part) in ("index", "apply")):
        domain = model.domains.get(root(part) or "")
        wide = isinstance(domain, Maps) or (isinstance(domain, Sequences) and domain.args[1] == INFINITY)
        if wide and free_names(*children(part)[1:]) & moving:
            found.add(root(part))
    return {
        name
        for name, domain in model.domains.items()
        if name in found and not any(isinstance(part, Functions) for part in walk(domain))
    }


def _orders(
    model: FiniteModel, cells: Sequence[NumberSlot], side: int, nodes: Sequence[Expr]
) -> dict[Expr, float]:
    """The order at which each node's body grows with these cells. Empty if a premise forbids that."""
    claim, before, seen = model.traits.claim, model.snapshot(), []
    pointwise = [premise for premise in claim.given if not any(map(_ranges_far, walk(premise)))]
    try:
        for bits in _BITS:
            far = [(cell, x) for cell in cells for x in [side * fmpq(2**bits)] if model.range(cell).admits(x)]
            model.move((cell, x + k) for k, (cell, x) in enumerate(far))
            if not far or not all(least(model, GroundInstance(premise, {})).holds for premise in pointwise):
                return {}
            at = _Watching(nodes)
            at.every((relation, model.values) for relation in (*claim.given, claim.relation))
            seen.append(at.largest)
    finally:
        model.restore(before)

    def order(watched: tuple[Expr, int]) -> float:
        near, far = (largest[watched] for largest in seen)
        return far if far == math.inf else (far - near) / (_BITS[1] - _BITS[0])

    return {node: sum(map(order, _watched(node))) * _MEANS.get(op_of(node), 1) for node in nodes}


def _takes_few_values(model: FiniteModel, term: Expr) -> bool:
    domain = declared_domain(term, model.domains)
    while isinstance(domain, Sequences) and domain.args[1] != INFINITY:
        domain = domain.values.outcomes
    if op_of(term) in ("Indicator", "sign", "step") or (
        domain is not None and is_finite(domain) and domain.whole
    ):
        return True
    if isinstance(term, Var):
        return term.name not in model.traits.random
    return all(_takes_few_values(model, part) for part in children(term))


def _endless_entropy(model: FiniteModel) -> Trial | None:
    claim = model.traits.claim
    stated = [
        {part for node in walk(x) if op_of(node) in _ENTROPIES for part in walk(node)} for x in claim.given
    ]
    for node in (node for node in walk(claim.relation) if op_of(node) in _ENTROPIES):
        for term in (
            term for part in children(node) for term in (children(part) if op_of(part) == "tuple" else [part])
        ):
            if not _takes_few_values(model, term) and not any(term in parts for parts in stated):
                reason = f"`{to_text(term)}` has an entropy only if it takes finitely many values"
                return Trial(
                    {},
                    TrialOutcome.UNKNOWN,
                    reason=f"{reason}; bound the domain, or assume that it is `defined`",
                )
    return None


def _groups(model: FiniteModel, names: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """Each variable alone, and each two that are not said to be independent."""
    apart = [free_names(node) for node in model.traits.nodes if op_of(node) == "independent"]
    yield from ((name,) for name in names)
    yield from (pair for pair in combinations(names, 2) if not any({*pair} <= group for group in apart))


def infinite_value(models: Sequence[FiniteModel]) -> Trial | None:
    """A mean or a supremum that grows faster, as some values grow, than all those in the premises."""
    for model in models[::-1]:
        claim, model.at.max_steps = model.traits.claim, model.at.steps + 20_000
        own = [node for node in walk(claim.relation) if _ranges_far(node)]
        known = [node for premise in claim.given for node in walk(premise) if _ranges_far(node)]
        varying = {node: _varying(model, node) for node in (*own, *known)}
        for group, side in product(
            _groups(model, sorted(set().union(*(varying[node] for node in own)))), (1, -1)
        ):
            with suppress(Rejected), ctx.workprec(PRECISIONS[0]):
                orders = _orders(model, model.cells(group), side, [*own, *known])
                for node in (node for node in own if orders and varying[node] >= {*group}):
                    rivals = (
                        x
                        for x in known
                        if varying[x] & {*group} and (op_of(x) not in _MEANS or op_of(node) in _MEANS)
                    )
                    if orders[node] > max([0, *(orders[x] for x in rivals)]) + _MARGIN:
                        return _infinite(model, node, group)
    return _endless_entropy(models[0]) if models else None


def _infinite(model: FiniteModel, node: Expr, names: Sequence[str]) -> Trial:
    heavy = all(model.domains[name].random or isinstance(model.domains[name], Laws) for name in names)
    one, both = (
        ("has a heavy enough tail", "have heavy enough tails")
        if heavy and op_of(node) in _MEANS
        else ("is unbounded", "are unbounded")
    )
    cause = both if names[1:] else one
    reason = f"`{to_text(node)}` is infinite if {' and '.join(names)} {cause}"
    return Trial(
        {}, TrialOutcome.UNKNOWN, reason=f"{reason}; bound the domain, or assume that it is `defined`"
    )
