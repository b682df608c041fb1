"""Finding a contradiction as a combination of columns, by linear programming and exact repair."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from flint import fmpq, fmpq_mat

from proofkit.search.prove.algebra import programs
from proofkit.search.prove.algebra.columns import Column, Problem
from proofkit.search.prove.script import Script, Stuck
from proofkit.trusted.algebra.polynomial import Monomial
from proofkit.trusted.algebra.signs import NULL, POSITIVE

Weighted = list[tuple[Column, fmpq]]
_NEGLIGIBLE = 1e-13


def linear(script: Script) -> None:
    if not combine(Problem(script)):
        raise Stuck


def nonlinear(script: Script) -> None:
    problem = Problem(script)
    facts = problem.compound_facts() + problem.rescaled()
    problem.add(facts)
    problem.chase(facts, rounds=1)
    if combine(problem):
        return
    problem.add(problem.products(2, limit=150))
    problem.add(problem.squares())
    problem.chase(facts, rounds=2)
    if not combine(problem):
        raise Stuck


def with_many_products(script: Script) -> None:
    problem = Problem(script)
    pairs, squares = problem.products(2, limit=100), problem.squares()
    problem.add((*pairs, *squares, *problem.products(3, limit=300)))
    problem.add(fact * square for fact in problem.facts[:8] for square in squares[:30])
    problem.chase(
        [*problem.compound_facts(), *squares, *(p for p in pairs if len(p.poly.terms) <= 9)], rounds=2
    )
    if not combine(problem):
        raise Stuck


def combine(problem: Problem) -> bool:
    return conclude(problem.script, weights(problem.script, problem.with_slack()))


def weights(script: Script, columns: Sequence[Column]) -> Weighted:
    """Exact weights under which the columns add up to zero, and yet to something positive; or none."""
    columns = usable(columns)
    if not any(column.signs == POSITIVE for column in columns):
        return []
    script.spend(400 + 12 * sum(len(column.poly.terms) for column in columns))
    support = columns if len(columns) <= 2 else _support(columns)
    weighted = exact_weights(support, [fmpq(0)] * len(support))
    return weighted if _is_allowed(weighted) else []


def _is_allowed(weighted: Weighted) -> bool:
    return bool(weighted) and all(weight >= 0 or column.signs == NULL for column, weight in weighted)


def conclude(script: Script, weighted: Weighted) -> bool:
    if not _is_allowed(weighted):
        return False
    terms = [column.term(weight) for column, weight in weighted if weight]
    return script.attempt(lambda trial: trial.close("positive", terms=terms))


def usable(columns: Sequence[Column]) -> list[Column]:
    """Drop, for as long as there is one, a column with a term that no other column can cancel."""
    kept = list(columns)
    while True:
        # For each monomial, the columns that can supply it negatively, and positively.
        suppliers: dict[Monomial, tuple[set[int], set[int]]] = defaultdict(lambda: (set(), set()))
        for number, column in enumerate(kept):
            for monomial, side in column.signed_terms():
                suppliers[monomial][side].add(number)
        lonely = {m for m, (down, up) in suppliers.items() if not (down and up and len(down | up) > 1)}
        if not lonely:
            return kept
        kept = [column for column in kept if lonely.isdisjoint(column.poly.terms)]


def _support(columns: Sequence[Column]) -> list[Column]:
    """The columns of a vertex of: the weighted sum is zero, and the positive columns' weights add up to 1."""
    rows: dict[Monomial, int] = {}
    cells = []
    for column in columns:
        largest = max(map(abs, column.poly.terms.values()), default=1)
        own = {rows.setdefault(m, len(rows) + 1): float(c / largest) for m, c in column.poly.terms.items()}
        cells.append(own | ({0: 1.0} if column.signs == POSITIVE else {}))
    free = [column.signs == NULL for column in columns]
    found = programs.least(cells, [1.0] + [0.0] * len(rows), [float(not one) for one in free], free)
    return [column for column, weight in zip(columns, found, strict=False) if abs(weight) > _NEGLIGIBLE]


def exact_weights(columns: Sequence[Column], guess: Sequence[fmpq]) -> Weighted:
    """Solve the equations exactly, keeping the guess for the weights that they leave free."""
    if not columns:
        return []
    monomials = dict.fromkeys(monomial for column in columns for monomial in column.poly.terms)
    rows = [[*(column.poly.terms.get(monomial, 0) for column in columns), 0] for monomial in monomials]
    reduced, rank = fmpq_mat([[*(int(column.signs == POSITIVE) for column in columns), 1], *rows]).rref()
    weights = list(guess)
    for row in reversed(reduced.tolist()[:rank]):
        pivot = next(k for k, entry in enumerate(row) if entry)
        if pivot == len(columns):
            return []
        weights[pivot] = row[-1] - sum(
            (row[k] * weights[k] for k in range(pivot + 1, len(columns)) if row[k]), fmpq(0)
        )
    return list(zip(columns, weights, strict=True))
