"""Expectations, variances, probabilities and independence under explicit laws."""

from __future__ import annotations

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from flint import fmpq

from proofkit.language.tree import STATISTICS, Bind, Call, Expr, Var, call, children, num
from proofkit.trusted.errors import CannotTell, TooCostly
from proofkit.trusted.evaluation.functions import ONE, ZERO
from proofkit.trusted.evaluation.gaussians import degree, polynomial_mean
from proofkit.trusted.evaluation.integrals import gaussian_mean
from proofkit.trusted.evaluation.matrices import entries, from_rows
from proofkit.trusted.evaluation.objects import Drawn, Gaussian, Listed, Random

if TYPE_CHECKING:
    from proofkit.trusted.evaluation.evaluator import Evaluator, Values

MAX_OUTCOMES = 100_000


def bare_names(expr: Expr) -> set[str]:
    """The free variables that occur outside every statistic."""
    if isinstance(expr, Bind):
        return (bare_names(expr.body) - set(expr.names)).union(*map(bare_names, expr.args))
    if isinstance(expr, Call) and expr.op in (*STATISTICS, "independent"):
        return set()
    return {expr.name} if isinstance(expr, Var) else set().union(*map(bare_names, children(expr)))


def laws_in(values: Values, *exprs: Expr) -> dict[str, Any]:
    found = {name: values.get(name) for expr in exprs for name in sorted(bare_names(expr))}
    laws = {name: value.law if isinstance(value, Drawn) else value for name, value in found.items()}
    return {name: law for name, law in laws.items() if isinstance(law, Random | Gaussian)}


def outcomes(laws: dict[str, Any], values: Values) -> Iterator[tuple[fmpq, Values]]:
    """Each joint outcome of the finite laws, with its probability, which is positive."""
    joint = {name: law for name, law in laws.items() if isinstance(law, Random) and not law.copies}
    copied = {name: law for name, law in laws.items() if isinstance(law, Random) and law.copies}
    tables = [next(iter(joint.values())).probabilities if joint else (ONE,)]
    tables += [law.probabilities for law in copied.values() for _ in range(law.copies)]
    if math.prod(map(len, tables)) > MAX_OUTCOMES:
        raise TooCostly("there are too many outcomes to list")
    for choice in itertools.product(*(range(len(table)) for table in tables)):
        drawn = {name: Drawn(law, law.values[choice[0]]) for name, law in joint.items()}
        rest = iter(choice[1:])
        for name, law in copied.items():
            drawn[name] = Drawn(law, Listed(1, tuple(law.values[next(rest)] for _ in range(law.copies))))
        yield (
            math.prod((table[k] for table, k in zip(tables, choice, strict=True)), start=ONE),
            values | drawn,
        )


def statistic(at: Evaluator, op: str, body: Expr, values: Values) -> Any:
    laws = laws_in(values, body)
    gaussians = {name: law for name, law in laws.items() if isinstance(law, Gaussian)}
    if op == "Prob" and not gaussians:
        body, values = at.fold(body, set(laws), values)
        return sum((chance for chance, drawn in outcomes(laws, values) if at.holds(body, drawn)), ZERO)
    if op == "Var":
        body = call("pow", call("add", body, call("neg", call("Expect", body))), num(2))
    body, values = at.fold(_indicator(body) if op == "Prob" else body, set(laws), values)
    terms = (
        at.apply("mul", chance, _over_gaussians(at, body, gaussians, drawn))
        for chance, drawn in outcomes(laws, values)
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
    laws = laws_in(values, *parts)
    joint: dict[tuple, fmpq] = defaultdict(fmpq)
    margins: list[dict[tuple, fmpq]] = [defaultdict(fmpq) for _ in parts]
    for chance, drawn in outcomes(laws, values):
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
