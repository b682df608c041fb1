"""Sums of squares of numbers and of vectors, by semidefinite programming and exact rounding.

A tight inequality has only singular solutions, which rounding would spoil. So each basis is cut down to
the range of the numerical solution, written in small rationals, until the solution is well inside the cone.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, reduce
from itertools import combinations_with_replacement
from typing import Any

from flint import fmpq

from proofkit.language.tree import Call, Expr, call, num
from proofkit.search.prove import shapes
from proofkit.search.prove.columns import UNIT, Column, Problem
from proofkit.search.prove.combination import Weighted, conclude, exact_weights
from proofkit.search.prove.script import Script, Stuck
from proofkit.trusted.algebra.arrays import Array
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.polynomial import ONE, Monomial, Poly, joined
from proofkit.trusted.algebra.signs import ANY, NONNEGATIVE, NULL, POSITIVE
from proofkit.trusted.errors import Rejected

MAX_BASIS = 36
MAX_UNKNOWNS = 2_500
_INNER = ("dot", "trace")
Element = dict[Expr | None, Poly]  # a combination of vectors; the key None stands for the number 1


@dataclass(frozen=True)
class Block:
    """`weight` times a sum of squares of combinations of `basis`."""

    weight: Column
    basis: list[Element]
    context: Context

    def inner(self, left: Element, right: Element) -> Poly:
        parts = (a * b * _inner(self.context, u, v) for u, a in left.items() for v, b in right.items())
        return self.weight.poly * Poly.sum(parts)

    @cached_property
    def entries(self) -> list[tuple[int, int, Poly]]:
        pairs = ((i, j) for j in range(len(self.basis)) for i in range(j + 1))
        return [(i, j, self.inner(self.basis[i], self.basis[j])) for i, j in pairs]

    def combined(self, weights: Sequence[fmpq]) -> Element:
        total: Element = {}
        for weight, element in zip(weights, self.basis, strict=True):
            for vector, poly in element.items() if weight else ():
                total[vector] = total.get(vector, Poly({})) + poly.scaled(weight)
        return total

    def square(self, element: Element) -> Column:
        whole = joined(
            "add", [poly.expr if v is None else call("mul", poly.expr, v) for v, poly in element.items()]
        )
        factor = call("pow", whole if None in element else call("fronorm", whole), num(2))
        return Column(self.inner(element, element), NONNEGATIVE, (*self.weight.factors, factor))


def _inner(context: Context, left: Expr | None, right: Expr | None) -> Poly:
    if left is None or right is None:
        return ONE
    return context.scalar(call("trace", call("matmul", call("transpose", left), right)))


def by_squares(script: Script, extra_degree: int = 0) -> None:
    problem = Problem(script)
    facts = problem.compound_facts()
    families = _vector_families(problem)
    problem.chase(facts, rounds=1)
    if families or extra_degree or problem.roots():
        problem.add(problem.products(2, limit=60))
    if extra_degree:
        problem.chase(facts, rounds=2)
    blocks = _directed_blocks(problem, families) if families else _dense_blocks(problem, extra_degree)
    columns = problem.with_slack()
    for _ in range(5):
        columns, blocks = _pruned(columns, blocks)
        weights, grams = _solve(script, columns, blocks)
        scale = max([1.0, *(float(gram.trace()) for gram in grams)])
        kept = [(c, w) for c, w in zip(columns, weights, strict=True) if c.signs == NULL or w > 1e-6 * scale]
        faces = [_face(block, gram, scale) for block, gram in zip(blocks, grams, strict=True)]
        if all(face is block for face, block in zip(faces, blocks, strict=True)):
            if conclude(script, _rounded(kept, blocks, grams)):
                return
            if len(kept) == len(columns):
                break
        columns, blocks = [column for column, _ in kept], [face for face in faces if face.basis]
    raise Stuck


def _vector_families(problem: Problem) -> list[list[Expr]]:
    """The vectors, and the matrices, whose inner products occur, in groups of one shape."""
    context, found = problem.context, []
    squared = (atom.reduces[1] for atom in problem.atoms if atom.op in ("norm", "fronorm") and atom.reduces)
    for atom in (*problem.atoms, *(atom for poly in squared for atom in poly.atoms)):
        if isinstance(atom.expr, Call) and atom.op == "dot":
            word = [call("transpose", letter) for letter in reversed(_letters(atom.expr.args[0]))]
            found += _halves([*word, *_letters(atom.expr.args[1])])
        elif isinstance(atom.expr, Call) and atom.op == "trace":
            word = _letters(atom.expr.args[0])
            found += [half for k in range(len(word)) for half in _halves(word[k:] + word[:k])]
    families: dict[tuple[Poly, Poly], dict[Any, Expr]] = {}
    for vector in found:
        value = context.normal(vector)
        if isinstance(value, Array):
            families.setdefault((value.rows, value.columns), {}).setdefault(tuple(value.terms), vector)
    return [list(family.values())[:14] for family in families.values()]


def _letters(word: Expr) -> list[Expr]:
    return (
        [*_letters(word.args[0]), word.args[1]] if isinstance(word, Call) and word.op == "matmul" else [word]
    )


def _halves(word: list[Expr]) -> list[Expr]:
    def product(letters: list[Expr]) -> Expr:
        return reduce(lambda a, b: call("matmul", a, b), letters)

    return [
        part
        for k in range(1, len(word))
        for part in (call("transpose", product(word[:k])), product(word[k:]))
    ]


def _directed_blocks(problem: Problem, families: list[list[Expr]]) -> list[Block]:
    """Bases whose squares occur in the columns, under weights that are plain monomials or small facts."""
    context, monomials, blocks = problem.context, problem.monomials(), []
    small = [
        f
        for f in problem.compound_facts()
        if f.signs != NULL and not shapes.terms_of([f.poly.expr], *_INNER, "norm", "apply")
    ]
    squares = [a.reduces[1] for a in problem.atoms if a.op in ("norm", "fronorm") and a.reduces]
    monomials += [m for poly in squares for m in poly.terms]
    for family in (*families, [None]):
        for fact in (UNIT, *small[:4]):
            classes: dict[Monomial, dict[tuple, Element]] = {}
            for vector in family:
                for own in (fact.poly * _inner(context, vector, vector)).terms:
                    for monomial in monomials:
                        rest = problem.quotient(monomial, own)
                        if rest is None or any(k != int(k) for _, k in rest):
                            continue
                        odd = tuple((atom, 1) for atom, k in rest if k % 2)
                        half = tuple((atom, k // 2) for atom, k in rest if k // 2)
                        classes.setdefault(odd, {})[vector, half] = {vector: shapes.unit(half)}
            for odd, basis in classes.items():
                weight = problem.multiplier(odd)
                if weight is not None and (len(basis) > 1 or family != [None]):
                    blocks.append(Block(fact * weight, list(basis.values())[:MAX_BASIS], context))
    return blocks


def _dense_blocks(problem: Problem, extra_degree: int) -> list[Block]:
    """Every monomial up to the degree of the problem, if they are few."""
    facts = [problem.cleared(fact, everything=True) for fact in problem.facts]
    problem.add(facts)
    if not facts:
        raise Stuck
    steps: dict[Any, int] = {}
    for atom, k in (power for fact in facts for monomial in fact.poly.terms for power in monomial):
        steps[atom] = math.lcm(steps.get(atom, 1), k.denominator)

    def degree(poly: Poly) -> int:
        return int(
            max(sum(k * steps[atom] for atom, k in monomial if atom in steps) for monomial in poly.terms)
        )

    generators = [Poly.product([(atom, Fraction(1, step))]) for atom, step in steps.items()]
    top = degree(facts[0].poly) + extra_degree
    top = max(top + top % 2, 2)
    if math.comb(len(generators) + top // 2, top // 2) > MAX_BASIS:
        return _directed_blocks(problem, [])
    signed = [c for g in generators if len(g.terms) == 1 and (c := problem.multiplier(next(iter(g.terms))))]
    weights = list({c.poly: c for c in (UNIT, *facts, *signed)}.values())
    if len(weights) <= 9:
        weights += [
            a * b
            for k, a in enumerate(weights[1:], 1)
            for b in weights[k + 1 :]
            if NULL not in (a.signs, b.signs)
        ]
    blocks = []
    for weight in weights:
        room = top - degree(weight.poly) if weight.poly.terms else -1
        count = room if weight.signs == NULL else room // 2
        groups = combinations_with_replacement([ONE, *generators], count) if room >= 0 else ()
        basis = list(dict.fromkeys(shapes.unit(m) for g in groups for m in math.prod(g, start=ONE).terms))
        if weight.signs == NULL:
            problem.add(weight * Column(poly, ANY, (poly,)) for poly in basis)
        elif basis:
            problem.add(
                [
                    weight,
                    *(
                        weight * problem.multiplier(m)
                        for p in basis
                        for m in (p * p).terms
                        if weight is facts[0] and problem.signs_of(m) == POSITIVE
                    ),
                ]
            )  # type: ignore[operator]
            blocks.append(Block(weight, [{None: poly} for poly in basis], problem.context))
    return blocks


def _pruned(columns: list[Column], blocks: list[Block]) -> tuple[list[Column], list[Block]]:
    """Drop columns and basis elements with a term that nothing can cancel."""
    alive = [set(range(len(block.basis))) for block in blocks]
    while True:
        sides: dict[Monomial, set[bool]] = {}
        cells = [(c.poly, c.signs == NULL) for c in columns]
        for block, live in zip(blocks, alive, strict=True):
            cells += [(poly, i != j) for i, j, poly in block.entries if i in live and j in live]
        for poly, free in cells:
            for monomial, weight in poly.terms.items():
                sides.setdefault(monomial, set()).update((True, False) if free else (weight > 0,))
        lonely = {monomial for monomial, found in sides.items() if len(found) == 1}
        if not lonely:
            break
        columns = [column for column in columns if lonely.isdisjoint(column.poly.terms)]
        for block, live in zip(blocks, alive, strict=True):
            live -= {i for i, j, poly in block.entries if i == j and not lonely.isdisjoint(poly.terms)}
    return columns, [
        block
        if len(live) == len(block.basis)
        else Block(block.weight, [block.basis[i] for i in sorted(live)], block.context)
        for block, live in zip(blocks, alive, strict=True)
        if live
    ]


def _solve(script: Script, columns: list[Column], blocks: list[Block]) -> tuple[Any, list[Any]]:
    columns.sort(key=lambda column: column.signs != NULL)
    cells = [(column.poly, 1.0) for column in columns]
    cells += [(poly, 1.0 if i == j else math.sqrt(2)) for block in blocks for i, j, poly in block.entries]
    if len(cells) > MAX_UNKNOWNS or not any(column.signs == POSITIVE for column in columns):
        raise Stuck
    script.spend(3_000 + 60 * len(cells) + sum(len(block.basis) ** 6 for block in blocks) / 12_000)
    import clarabel
    import numpy as np
    from scipy import sparse

    rows: dict[Monomial, int] = {}
    triples = [(0, k, 1.0) for k, column in enumerate(columns) if column.signs == POSITIVE]
    for k, (poly, factor) in enumerate(cells):
        triples += [(rows.setdefault(m, len(rows) + 1), k, float(c) * factor) for m, c in poly.terms.items()]
    equations, free = len(rows) + 1, sum(column.signs == NULL for column in columns)
    triples += [(equations + k - free, k, -1.0) for k in range(free, len(cells))]
    places, positions, entries = zip(*triples, strict=True)
    matrix = sparse.csc_matrix(
        (entries, (places, positions)), shape=(equations + len(cells) - free, len(cells))
    )
    cones = [clarabel.ZeroConeT(equations), clarabel.NonnegativeConeT(len(columns) - free)]
    cones += [clarabel.PSDTriangleConeT(len(block.basis)) for block in blocks]
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_iter, settings.max_threads = False, 60, 1
    settings.tol_feas = settings.tol_gap_abs = settings.tol_gap_rel = 1e-11
    target = np.zeros(matrix.shape[0])
    target[0] = 1
    cost = sparse.csc_matrix((len(cells), len(cells)))
    solution = clarabel.DefaultSolver(cost, np.zeros(len(cells)), matrix, target, cones, settings).solve()
    found = np.array(solution.x)
    if "Infeasible" in str(solution.status) or not np.abs((matrix @ found - target)[:equations]).max() < 1e-6:
        raise Stuck
    grams, rest = [], iter(found[len(columns) :])
    for block in blocks:
        grams.append(np.zeros((len(block.basis),) * 2))
        for (i, j, _), entry in zip(block.entries, rest, strict=False):
            grams[-1][i, j] = grams[-1][j, i] = entry if i == j else entry / math.sqrt(2)
    return found[: len(columns)], grams


def _face(block: Block, gram: Any, scale: float) -> Block:
    import numpy as np
    from scipy.linalg import qr

    values, vectors = np.linalg.eigh(gram)
    span = vectors[:, values > 3e-6 * scale].T
    if len(span) in (0, len(gram)):
        return block if len(span) else Block(block.weight, [], block.context)
    pivots = qr(span, pivoting=True)[2][: len(span)]
    rows = np.linalg.solve(span[:, pivots], span)
    return Block(
        block.weight,
        [block.combined([_simplest(entry, 3e-3) for entry in row]) for row in rows],
        block.context,
    )


def _simplest(number: float, tolerance: float) -> fmpq:
    limits = (Fraction(number).limit_denominator(2**k) for k in range(60))
    return fmpq(*next(near for near in limits if abs(near - number) <= tolerance).as_integer_ratio())


def _rounded(kept: list[tuple[Column, float]], blocks: list[Block], grams: list[Any]) -> Weighted:
    def on_grid(number: float) -> fmpq:
        return fmpq(round(number * 2**32), 2**32)

    cells = [Column(poly.scaled(fmpq(1 + (i != j))), ANY) for block in blocks for i, j, poly in block.entries]
    guess = [
        on_grid(gram[i, j]) for block, gram in zip(blocks, grams, strict=True) for i, j, _ in block.entries
    ]
    found = exact_weights([*cells, *(column for column, _ in kept)], [*guess, *(on_grid(w) for _, w in kept)])
    weighted, rest = found[len(cells) :], iter(found)
    for block in blocks if found else ():
        size = range(len(block.basis))
        gram = [[fmpq(0) for _ in size] for _ in size]
        for (i, j, _), (_, entry) in zip(block.entries, rest, strict=False):
            gram[i][j] = gram[j][i] = entry
        for k in size:
            if gram[k][k] <= 0:
                raise Rejected("rounding left the cone")
            pivot, row = gram[k][k], [entry / gram[k][k] for entry in gram[k]]
            weighted.append((block.square(block.combined(row)), pivot))
            gram = [[gram[i][j] - pivot * row[i] * row[j] for j in size] for i in size]
    return weighted
