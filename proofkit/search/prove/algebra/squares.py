"""Sums of squares of numbers and of vectors, by semidefinite programming and exact rounding.

A tight inequality has only singular solutions, which rounding would spoil. So each basis is cut down to
the range of the numerical solution, written in small rationals, until the solution is well inside the cone.
"""

from __future__ import annotations

from itertools import islice
from typing import Any

from flint import fmpq

from proofkit.search.prove.algebra import bases, semidefinite
from proofkit.search.prove.algebra.blocks import SquaresBlock
from proofkit.search.prove.algebra.columns import Column, Problem
from proofkit.search.prove.algebra.combination import Weighted, conclude, exact_weights
from proofkit.search.prove.script import Script, Stuck
from proofkit.trusted.algebra.signs import ANY, NONNEGATIVE, NULL

_MAX_REDUCTIONS = 5
_NEGLIGIBLE = 1e-6  # relative to the largest block
_GRID = 2**32


def by_squares(script: Script, extra_degree: int = 0) -> None:
    problem = Problem(script)
    facts = problem.compound_facts()
    families = bases.vector_families(problem)
    problem.chase(facts, rounds=1)
    if families or extra_degree or problem.roots():
        problem.add(problem.products(2, limit=60))
    if extra_degree:
        problem.chase(facts, rounds=2)
    blocks = bases.directed(problem, families) if families else bases.dense(problem, extra_degree)
    script.spend(sum(problem.root_cost * len(b.basis) ** 2 * len(b.weight.poly.terms) for b in blocks))
    columns = problem.with_slack()
    for _ in range(_MAX_REDUCTIONS):
        columns, blocks = _pruned(script, columns, blocks)
        columns.sort(key=lambda column: column.signs != NULL)
        weights, grams = semidefinite.solve(script, columns, blocks)
        floor = _NEGLIGIBLE * max([1.0, *(float(gram.trace()) for gram in grams)])
        kept = [(c, w) for c, w in zip(columns, weights, strict=True) if c.signs == NULL or w > floor]
        faces = [semidefinite.face(block, gram, 3 * floor) for block, gram in zip(blocks, grams, strict=True)]
        if all(face is block for face, block in zip(faces, blocks, strict=True)):
            if conclude(script, _rounded(script, kept, blocks, grams)):
                return
            if len(kept) == len(columns):
                break
        columns, blocks = [column for column, _ in kept], [face for face in faces if face.basis]
    raise Stuck


def by_higher_squares(script: Script) -> None:
    by_squares(script, extra_degree=2)


def _pruned(
    script: Script, columns: list[Column], blocks: list[SquaresBlock]
) -> tuple[list[Column], list[SquaresBlock]]:
    """Drop columns and basis elements with a term that nothing can cancel."""
    alive = [set(range(len(block.basis))) for block in blocks]
    while True:
        cells = list(columns)
        for block, live in zip(blocks, alive, strict=True):
            # An entry off the diagonal may have either sign, as the weight of an equation may.
            cells += [
                Column(poly, NONNEGATIVE if i == j else NULL)
                for i, j, poly in block.entries
                if {i, j} <= live
            ]
        script.spend(4 * len(cells))
        signed = {term for cell in cells for term in cell.signed_terms()}
        lonely = {monomial for monomial, side in signed if (monomial, not side) not in signed}
        if not lonely:
            return columns, [block.only(live) for block, live in zip(blocks, alive, strict=True) if live]
        columns = [column for column in columns if lonely.isdisjoint(column.poly.terms)]
        for block, live in zip(blocks, alive, strict=True):
            live -= {i for i, j, poly in block.entries if i == j and not lonely.isdisjoint(poly.terms)}


def _rounded(
    script: Script, kept: list[tuple[Column, float]], blocks: list[SquaresBlock], grams: list[Any]
) -> Weighted:
    """The exact solution next to a numerical one, with each block written as squares."""
    cells = [Column(poly if i == j else poly + poly, ANY) for block in blocks for i, j, poly in block.entries]
    guess = [gram[i, j] for block, gram in zip(blocks, grams, strict=True) for i, j, _ in block.entries]
    guess += [weight for _, weight in kept]
    script.spend(len(guess) ** 2 / 2)
    found = exact_weights(
        [*cells, *(column for column, _ in kept)], [fmpq(round(x * _GRID), _GRID) for x in guess]
    )
    weighted, values = found[len(cells) :], (weight for _, weight in found)
    for block in blocks if found else ():
        weighted += block.squares(list(islice(values, len(block.entries))))
    return weighted
