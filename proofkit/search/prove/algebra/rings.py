"""Normal forms as FLINT's polynomials, on which substitution and factoring are a hundred times quicker."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

from proofkit.language.tree import Expr, Num, call, joined, num
from proofkit.search.prove.script import Script
from proofkit.trusted.algebra.polynomial import Atom, Poly, fraction

Fast = Any  # an fmpq_mpoly, whose arithmetic python-flint's stubs do not describe
Powers = tuple[int, ...]


class Ring:
    """A variable for each atom, or for the root of it that makes its exponents whole; then spare ones."""

    def __init__(self, polys: Iterable[Poly], spare: int = 0, root: int = 1) -> None:
        """With `root`, every variable is at least that root of its atom."""
        self.roots: dict[Atom, int] = {}
        for atom, k in (power for poly in polys for monomial in poly.terms for power in monomial):
            self.roots[atom] = math.lcm(self.roots.get(atom, root), k.denominator)
        self.atoms = sorted(self.roots)
        self.context: Any = fmpq_mpoly_ctx.get(("x", len(self.atoms) + spare))
        self.variables: tuple[Fast, ...] = self.context.gens()
        self.one: Fast = self.context.constant(1)
        self.values = [Poly.product([(atom, Fraction(1, self.roots[atom]))]) for atom in self.atoms]

    def of(self, poly: Poly) -> Fast:
        """For a polynomial without negative exponents."""
        spare = (0,) * (len(self.variables) - len(self.atoms))
        rows = ((dict(monomial), weight) for monomial, weight in poly.terms.items())
        return self.context.from_dict(
            {(*(int(row.get(a, 0) * self.roots[a]) for a in self.atoms), *spare): c for row, c in rows}
        )

    def expr(self, fast: Fast) -> Expr:
        """For a polynomial without spare variables."""
        return written(fast, [value.expr for value in self.values])


def terms(fast: Fast) -> list[tuple[Powers, fmpq]]:
    return [(tuple(map(int, powers)), weight) for powers, weight in fast.terms()]


def used(fast: Fast) -> list[int]:
    """The positions of the variables that occur."""
    return [position for position, degree in enumerate(fast.degrees()) if degree > 0]


def coefficients(fast: Fast, position: int) -> list[Fast]:
    """Of the powers of one variable, from the constant term up."""
    found, x = [], fast.context().gen(position)
    while fast != 0:
        fast, rest = divmod(fast, x)
        found.append(rest)
    return found


def at_fraction(fast: Fast, position: int, above: Fast, below: Fast) -> tuple[Fast, int]:
    """The numerator once a fraction is put for a variable, and the power of `below` that it stands over."""
    parts, total, scale = coefficients(fast, position), 0 * fast, below**0
    for part in reversed(parts):
        total, scale = total * above + part * scale, scale * below
    return total, max(len(parts) - 1, 0)


def factors(script: Script, fast: Fast) -> tuple[fmpq, list[tuple[Fast, int]]]:
    script.spend(60 + 5 * len(fast) * len(used(fast)))
    scale, found = fast.factor()
    return scale, [(factor, int(k)) for factor, k in found]


def by_total_degree(fast: Fast) -> dict[int, Fast]:
    parts: dict[int, dict[Powers, fmpq]] = {}
    for powers, weight in terms(fast):
        parts.setdefault(sum(powers), {})[powers] = weight
    return {degree: fast.context().from_dict(parts[degree]) for degree in sorted(parts)}


def written(fast: Fast, values: Sequence[Expr]) -> Expr:
    """In Horner's form, which is short to write and cheap to expand at any values."""
    return _nested(terms(fast), values, 0) if fast != 0 else num(0)


def _nested(rows: list[tuple[Powers, fmpq]], values: Sequence[Expr], position: int) -> Expr:
    if position == len(values):
        return Num(fraction(rows[0][1]))
    groups: dict[int, list[tuple[Powers, fmpq]]] = {}
    for row in rows:
        groups.setdefault(row[0][position], []).append(row)
    degrees, parts = sorted(groups, reverse=True), list[Expr]()
    for degree, lower in zip(degrees, [*degrees[1:], 0], strict=True):
        total = joined("add", [_nested(groups[degree], values, position + 1), *parts])
        if degree > lower:
            power = (
                values[position]
                if degree == lower + 1
                else call("pow", values[position], num(degree - lower))
            )
            total = power if total == num(1) else call("mul", power, total)
        parts = [total]
    return parts[0]
