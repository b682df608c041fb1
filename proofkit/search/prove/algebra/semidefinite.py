"""The floating-point side of a sum of squares. Its libraries are loaded late, since few goals get here."""

from __future__ import annotations

import math
from dataclasses import replace
from fractions import Fraction
from typing import Any

from flint import fmpq

from proofkit.search.prove.algebra.blocks import SquaresBlock
from proofkit.search.prove.algebra.columns import Column
from proofkit.search.prove.script import Script, Stuck
from proofkit.trusted.algebra.polynomial import Monomial
from proofkit.trusted.algebra.signs import NULL, POSITIVE

MAX_UNKNOWNS = 2_500
_MAX_ITERATIONS = 60
_TOLERANCE = 1e-11
_MAX_RESIDUAL = 1e-6
_BASIS_TOLERANCE = 3e-3  # an interior-point method finds a face only to about the root of its tolerance


def solve(script: Script, columns: list[Column], blocks: list[SquaresBlock]) -> tuple[Any, list[Any]]:
    """Weights and Gram matrices that make the total zero. The equations must be the first columns."""
    cells = [(column.poly, 1.0) for column in columns]
    cells += [(poly, 1.0 if i == j else math.sqrt(2)) for block in blocks for i, j, poly in block.entries]
    if len(cells) > MAX_UNKNOWNS or not any(column.signs == POSITIVE for column in columns):
        raise Stuck
    script.spend(3_000 + 60 * len(cells) + sum(len(block.basis) ** 6 for block in blocks) / 12_000)
    import clarabel
    import numpy as np
    from scipy import sparse

    # Row 0 makes the weights of the positive columns add up to 1. Then comes a row for each monomial.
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
    target = np.zeros(matrix.shape[0])
    target[0] = 1

    cones = [clarabel.ZeroConeT(equations), clarabel.NonnegativeConeT(len(columns) - free)]
    cones += [clarabel.PSDTriangleConeT(len(block.basis)) for block in blocks]
    found = minimum(np.zeros(len(cells)), matrix, target, cones)
    if found is None or not np.abs((matrix @ found - target)[:equations]).max() < _MAX_RESIDUAL:
        raise Stuck

    grams, rest = [], iter(found[len(columns) :])
    for block in blocks:
        gram = np.zeros((len(block.basis), len(block.basis)))
        for (i, j, _), entry in zip(block.entries, rest, strict=False):
            gram[i, j] = gram[j, i] = entry if i == j else entry / math.sqrt(2)
        grams.append(gram)
    return found[: len(columns)], grams


def minimum(cost: Any, matrix: Any, target: Any, cones: list[Any]) -> Any:
    """The x of least cost for which `target - matrix @ x` lies in the cones, or None if there is none."""
    import clarabel
    import numpy as np
    from scipy import sparse

    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_iter, settings.max_threads = False, _MAX_ITERATIONS, 1
    settings.tol_feas = settings.tol_gap_abs = settings.tol_gap_rel = _TOLERANCE
    quadratic = sparse.csc_matrix((len(cost), len(cost)))
    solution = clarabel.DefaultSolver(
        quadratic, cost, sparse.csc_matrix(matrix), target, cones, settings
    ).solve()
    found = np.array(solution.x)
    return None if "Infeasible" in str(solution.status) or not np.isfinite(found).all() else found


def face(block: SquaresBlock, gram: Any, floor: float) -> SquaresBlock:
    """The block, cut down to the eigenvectors of its Gram matrix whose eigenvalues exceed `floor`."""
    import numpy as np
    from scipy.linalg import qr

    values, vectors = np.linalg.eigh(gram)
    span = vectors[:, values > floor].T
    if len(span) in (0, len(gram)):
        return block.only(range(len(span)))
    pivots = qr(span, pivoting=True)[2][: len(span)]
    rows = np.linalg.solve(span[:, pivots], span)
    return replace(block, basis=[block.combined([_simplest(entry) for entry in row]) for row in rows])


def _simplest(number: float) -> fmpq:
    nearest = (Fraction(number).limit_denominator(2**k) for k in range(60))
    return fmpq(*next(near for near in nearest if abs(near - number) <= _BASIS_TOLERANCE).as_integer_ratio())
