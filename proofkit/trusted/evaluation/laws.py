"""Expectations, variances, probabilities and independence under explicit laws."""

from __future__ import annotations

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from flint import fmpq

from proofkit.language.tree import (
    Bind,
    Call,
    Expr,
    Num,
    Var,
    call,
    children,
    names_outside_laws,
    num,
    walk,
)
from proofkit.trusted.errors import CannotTell, TooCostly
from proofkit.trusted.evaluation.functions import ONE, ZERO
from proofkit.trusted.evaluation.gaussians import degree, polynomial_mean
from proofkit.trusted.evaluation.integrals import gaussian_mean
from proofkit.trusted.evaluation.matrices import entries, from_rows
from proofkit.trusted.evaluation.objects import Drawn, Gaussian, Listed, Random

if TYPE_CHECKING:
    from proofkit.trusted.evaluation.evaluator import Evaluator, Values

MAX_OUTCOMES = 100_000


def laws_in(values: Values, *exprs: Expr) -> dict[str, Any]:
    found = {name: values.get(name) for expr in exprs for name in sorted(names_outside_laws(expr))}
    laws = {name: value.law if isinstance(value, Drawn) else value for name, value in found.items()}
    return {name: law for name, law in laws.items() if isinstance(law, Random | Gaussian)}


def _exchangeable(at: Evaluator, expr: Expr, name: str, copies: int, values: Values) -> bool:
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
    plain = not any(isinstance(node, Bind) for node in nodes)
    return plain and [at.value(end, values) for end in expr.args] == [1, copies]


def _last_used(exprs: Sequence[Expr], name: str, copies: int, values: Values) -> int:
    """Copies past the largest index need not be drawn, if every index is a constant."""
    if Var(name) in exprs:
        return copies
    last = 1
    for node in (node for expr in exprs for node in walk(expr)):
        if isinstance(node, Call) and Var(name) in node.args:
            index = node.args[-1]
            folded = (
                values[index.name]
                if isinstance(index, Var) and index.name in values and index.name[0] == "#"
                else None
            )
            place = index.value if isinstance(index, Num) else folded
            if node.op != "index" or not isinstance(place, Fraction | fmpq):
                return copies
            last = max(last, int(place.numerator))
    return min(last, copies)


def _samples(law: Random, copies: int, unordered: bool) -> Iterator[tuple[fmpq, Drawn]]:
    kinds = range(len(law.values))
    if (math.comb(copies + kinds[-1], kinds[-1]) if unordered else len(kinds) ** copies) > MAX_OUTCOMES:
        raise TooCostly("there are too many outcomes to list")
    ordered = itertools.product(kinds, repeat=copies)
    for choice in itertools.combinations_with_replacement(kinds, copies) if unordered else ordered:
        counts = [choice.count(kind) for kind in kinds]
        orders = math.factorial(copies) // math.prod(map(math.factorial, counts)) if unordered else 1
        chance = math.prod((p**count for p, count in zip(law.probabilities, counts, strict=True)), start=ONE)
        yield chance * orders, Drawn(law, Listed(1, tuple(law.values[kind] for kind in choice)))


def outcomes(at: Evaluator, values: Values, *exprs: Expr) -> Iterator[tuple[fmpq, Values]]:
    """Each joint outcome of the finite laws that stand bare in `exprs`, with its positive probability."""
    laws = {name: law for name, law in laws_in(values, *exprs).items() if isinstance(law, Random)}
    joint = {name: law for name, law in laws.items() if not law.copies}

    def extended(chance: fmpq, drawn: Values, names: list[str]) -> Iterator[tuple[fmpq, Values]]:
        if not names:
            yield chance, drawn
            return
        law = laws[names[0]]
        unordered = all(_exchangeable(at, expr, names[0], law.copies, values) for expr in exprs)
        used = law.copies if unordered else _last_used(exprs, names[0], law.copies, values)
        for share, sample in _samples(law, used, unordered):
            at.spend(4 + law.copies // 8)
            yield from extended(chance * share, drawn | {names[0]: sample}, names[1:])

    for k, chance in enumerate(next(iter(joint.values())).probabilities if joint else (ONE,)):
        drawn = {name: Drawn(law, law.values[k]) for name, law in joint.items()}
        yield from extended(chance, values | drawn, [name for name in laws if name not in joint])


def statistic(at: Evaluator, op: str, body: Expr, values: Values) -> Any:
    laws = laws_in(values, body)
    gaussians = {name: law for name, law in laws.items() if isinstance(law, Gaussian)}
    if op == "Prob" and not gaussians:
        body, values = at.fold(body, set(laws), values)
        return sum((chance for chance, drawn in outcomes(at, values, body) if at.holds(body, drawn)), ZERO)
    if op == "Var":
        body = call("pow", call("add", body, call("neg", call("Expect", body))), num(2))
    body, values = at.fold(_indicator(body) if op == "Prob" else body, set(laws), values)
    terms = (
        at.apply("mul", chance, _over_gaussians(at, body, gaussians, drawn))
        for chance, drawn in outcomes(at, values, body)
    )
    return at.apply("add", *terms)


def _over_gaussians(at: Evaluator, body: Expr, laws: dict[str, Gaussian], values: Values) -> Any:
    size = sum(law.size for law in laws.values())
    bound = degree(body, laws, values)

    def given(known: Sequence[Any]) -> Any:
        if len(known) < size:
            if size == 1 and bound == math.inf:
                at.require_real(body, values)
                return gaussian_mean(at.apply, lambda z: at.scalar(given([z])), ZERO, ONE)
            return polynomial_mean(at.apply, lambda z: given([*known, z]), bound, ONE)
        rest = iter(known)
        drawn = {x: Drawn(law, from_rows([[next(rest)] for _ in range(law.size)])) for x, law in laws.items()}
        return at.value(body, values | drawn)

    return given([])


def _indicator(relation: Expr) -> Expr:
    def opposite(indicator: Expr) -> Expr:
        return call("add", num(1), call("neg", indicator))

    match relation:
        case Call("<" | ">=", (small, large)) | Call(">" | "<=", (large, small)):
            strict = call("step", call("add", large, call("neg", small)))
            return strict if relation.op in ("<", ">") else opposite(strict)
        case Call("and" | "or", parts):
            return Call("Min" if relation.op == "and" else "Max", tuple(map(_indicator, parts)))
        case Call("not", (part,)):
            return opposite(_indicator(part))
    raise CannotTell("the probability of this kind of event is not known for a Gaussian")


def independent(at: Evaluator, parts: Sequence[Expr], values: Values) -> bool:
    """Mutual independence: the joint table is the product of its margins."""
    gaussian = [part for part in parts if isinstance(part, Var) and isinstance(values[part.name], Gaussian)]
    if len(set(gaussian)) < len(gaussian):
        return False
    parts = [part for part in parts if part not in gaussian]
    joint: dict[tuple, fmpq] = defaultdict(fmpq)
    margins: list[dict[tuple, fmpq]] = [defaultdict(fmpq) for _ in parts]
    for chance, drawn in outcomes(at, values, *parts):
        key = tuple(_exact_key(at.value(part, drawn)) for part in parts)
        joint[key] += chance
        for margin, value in zip(margins, key, strict=True):
            margin[value] += chance
    # Both sides sum to 1, so agreement on the outcomes that occur leaves no room for others.
    return all(p == math.prod(m[x] for m, x in zip(margins, key, strict=True)) for key, p in joint.items())


def _exact_key(value: Any) -> tuple:
    if isinstance(value, Listed):
        return tuple(map(_exact_key, value.items))
    if not all(isinstance(entry, fmpq) for entry in entries(value)):
        raise CannotTell("independence needs exact values")
    return tuple(entries(value))
