"""Random variables whose domains say something of their law, such as `iid(n, Bernoulli(p))`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from flint import fmpq

from proofkit.language.domains import Copies, Domain, Gaussian, Indexed, Random, Sequences
from proofkit.language.tree import walk
from proofkit.trusted.evaluation.arithmetic import ExactArithmetic
from proofkit.trusted.evaluation.conditioning import is_product
from proofkit.trusted.evaluation.maps import spelled_out
from proofkit.trusted.evaluation.matrices import MAX_SIZE, size_of
from proofkit.trusted.evaluation.structures import Atoms, Continuous, key, masses
from proofkit.trusted.interpretation.values import Listed, Normal, Values
from proofkit.trusted.interpretation.witness_layout import need

Form = Callable[[Any, Iterator[Any]], Any]


def says_law(domain: Domain) -> bool:
    kinds = (node for node in walk(domain) if isinstance(node, Random))
    return any(isinstance(kind, Copies | Gaussian) or kind.law is not None for kind in kinds)


def check(
    at: ExactArithmetic, domain: Domain, chances: Sequence[fmpq], cases: Sequence[Any], values: Values
) -> None:
    """That a variable which takes these values with these chances has the law that its domain states."""
    if not says_law(domain):
        return
    need(not isinstance(domain, Gaussian), "a Gaussian takes more than finitely many values")
    if isinstance(domain, Indexed):
        for column in zip(*(_parts(case, cases[0]) for case in cases), strict=True):
            check(at, domain.values, chances, column, values)
        return
    at.spend(4 * len(cases))
    plain = [spelled_out(at, case) for case in cases]
    columns: list[Sequence[Any]] = [plain]
    if isinstance(domain, Copies):
        need(bool(columns := list(zip(*(case.items for case in plain), strict=True))), "there is no copy")
        need(is_product(zip(chances, map(key, plain), strict=True)), "the copies are not independent")
    law = Atoms(columns[0], chances)
    if isinstance(domain, Random) and domain.law is not None:
        need(isinstance(law := at.value(domain.law, values), Atoms), "its law is continuous")
    need(all(masses(Atoms(column, chances)) == masses(law) for column in columns), "it has another law")


def _parts(case: Any, first: Any) -> Sequence[Any]:
    if isinstance(case, Listed):
        return case.items
    need(
        case.formula is None and case.table.keys() == first.table.keys(),
        "its tables differ in their arguments",
    )
    return [*(case.table[place] for place in first.table), *[case.constant] * (case.constant is not None)]


def independent_draws(at: ExactArithmetic, domain: Domain, values: Values, source: str) -> Normal:
    """The variable in which every number is drawn independently from the continuous law that is stated."""
    size, uniform, form = _form(at, domain, values)
    need(0 < size <= MAX_SIZE, f"it must have 1 to {MAX_SIZE} entries")
    return Normal(size, source, form=form, uniform=uniform)


def _form(at: ExactArithmetic, domain: Domain, values: Values) -> tuple[int, bool, Form]:
    if isinstance(domain, Gaussian):
        shape = domain.values.sort
        height, width = (size_of(at.value(size, values)) for size in (shape.rows, shape.columns))
        return (
            height * width,
            False,
            lambda own, draws: own.matrix([[next(draws) for _ in range(width)] for _ in range(height)]),
        )
    if isinstance(domain, Copies | Sequences):
        each = Random("random", domain.args[-1:]) if isinstance(domain, Copies) else domain.values
        first, last = (at.whole(at.value(end, values)) for end in domain.outcomes.args[:2])
        size, uniform, form = _form(at, each, values)
        count = max(last - first + 1, 0)
        return (
            count * size,
            uniform,
            lambda own, draws: Listed(first, [form(own, draws) for _ in range(count)]),
        )
    law = at.value(domain.law, values) if isinstance(domain, Random) and domain.law is not None else None
    if not isinstance(law, Continuous):
        raise ValueError("its domain states no continuous law")
    scale = (
        at.apply("add", law.second, at.apply("neg", law.first))
        if law.uniform
        else at.apply("sqrt", law.second)
    )
    return (
        1,
        law.uniform,
        lambda own, draws: own.apply("add", law.first, own.apply("mul", scale, next(draws))),
    )
