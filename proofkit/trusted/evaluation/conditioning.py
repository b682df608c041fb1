"""What one random term says of another, under finite laws.

Every outcome has a positive probability, so a conditional mean has just one version.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from flint import fmpq

from proofkit.language.tree import Expr, Var
from proofkit.trusted.errors import CannotTell
from proofkit.trusted.evaluation.arithmetic import ExactArithmetic
from proofkit.trusted.evaluation.laws import outcomes
from proofkit.trusted.evaluation.maps import spelled_out
from proofkit.trusted.evaluation.structures import key
from proofkit.trusted.interpretation.traversal import laws_in
from proofkit.trusted.interpretation.values import Normal, Table, Values
from proofkit.trusted.numbers import ZERO


def seen(at: ExactArithmetic, expr: Expr, values: Values) -> Any:
    """What a term reveals of the outcome."""
    return key(spelled_out(at, at.value(expr, values)))


def conditional_means(at: ExactArithmetic, body: Expr, given: Expr, values: Values) -> dict[Any, Any]:
    """The mean of the body for each thing that `given` can reveal."""
    laws = laws_in(values, body, given)
    normals = {name: law for name, law in laws.items() if isinstance(law, Normal)}
    tables = {law.source for law in laws.values() if isinstance(law, Table)}
    if any(law.source in tables for law in normals.values()):
        raise CannotTell("a conditional mean joins a table to a Gaussian")
    chances: dict[Any, fmpq] = defaultdict(fmpq)
    terms = defaultdict(list)
    for chance, drawn in outcomes(at, values, body, given):
        chances[cell := seen(at, given, drawn)] += chance
        terms[cell].append(at.apply("mul", chance, at.without_normals(body, normals, drawn)))
    return {cell: at.apply("div", at.apply("add", *terms[cell]), chances[cell]) for cell in chances}


def known(at: ExactArithmetic, term: Expr, given: Expr, values: Values) -> bool:
    pairs = {
        (seen(at, given, drawn), seen(at, term, drawn)) for _, drawn in outcomes(at, values, term, given)
    }
    return len(pairs) == len(dict(pairs))


def entropy(at: ExactArithmetic, term: Expr, values: Values) -> Any:
    chances: dict[Any, fmpq] = defaultdict(fmpq)
    for chance, drawn in outcomes(at, values, term):
        chances[seen(at, term, drawn)] += chance
    return at.apply("add", ZERO, *(at.apply("mul", -p, at.apply("log", p)) for p in sorted(chances.values())))


def is_product(cases: Iterable[tuple[fmpq, tuple]]) -> bool:
    """Whether a joint law is the product of its margins."""
    joint: dict[tuple, fmpq] = defaultdict(fmpq)
    margins: dict[tuple[int, Any], fmpq] = defaultdict(fmpq)
    for chance, parts in cases:
        joint[parts] += chance
        for margin in enumerate(parts):
            margins[margin] += chance
    # Both sides sum to 1, so agreement on the outcomes that occur leaves no room for others.
    return all(p == math.prod(margins[x] for x in enumerate(parts)) for parts, p in joint.items())


def independent(at: ExactArithmetic, parts: Sequence[Expr], values: Values) -> bool:
    laws = [laws_in(values, part).values() for part in parts]
    users = Counter(source for own in laws for source in {law.source for law in own})
    plain = [
        (part, law) for part, own in zip(parts, laws, strict=True) if isinstance(part, Var) for law in own
    ]
    vectors = [law.source for _, law in plain if isinstance(law, Normal) and law.size]
    if len(set(vectors)) < len(vectors):
        return False
    # A variable that shares its source with no other part is independent of them all.
    parts = [part for part in parts if not any(part is own and users[law.source] == 1 for own, law in plain)]
    cases = outcomes(at, values, *parts)
    return is_product((chance, tuple(seen(at, part, drawn) for part in parts)) for chance, drawn in cases)


def independent_members(at: ExactArithmetic, family: Expr, values: Values) -> bool:
    for law in laws_in(values, family).values() if isinstance(family, Var) else ():
        if isinstance(law, Normal) or law.copies:
            return True
    return is_product((chance, seen(at, family, drawn)) for chance, drawn in outcomes(at, values, family))
