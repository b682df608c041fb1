"""The gap and the facts as linear forms in values and inner products, with polynomial coefficients."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from proofkit.language.tree import Expr, Var, call, children, num
from proofkit.search.prove import shapes
from proofkit.search.prove.algebra import rings, systems
from proofkit.search.prove.algebra.rings import Fast, Ring
from proofkit.search.prove.script import Script, Stuck
from proofkit.trusted.algebra.polynomial import ONE, Atom, Monomial, Poly
from proofkit.trusted.algebra.signs import NONNEGATIVE, NULL

MAX_WEIGHTS = 16
_MAX_PARAMETERS = 6
_MAX_VECTORS = 10
_MAX_FACTS = 150


class GramForm(NamedTuple):
    """`values` and `gram` are the coefficients of the product of `factors`. The matrix is symmetric."""

    values: list[Fast]
    gram: list[list[Fast]]
    factors: tuple[Expr, ...]
    is_equation: bool


def _is_parameter(atom: Atom) -> bool:
    return all(isinstance(unknown, Var) for unknown in shapes.unknowns(shapes.of_atom(atom)))


def _is_unknown(atom: Atom) -> bool:
    return not _is_parameter(atom)


def _is_linear(poly: Poly) -> bool:
    parts = shapes.grouped(poly, _is_unknown)
    return not shapes.has_atom(poly, *shapes.LENGTHS) and all(
        [k for _, k in part] in ([], [1]) for part in parts
    )


class GramForms:
    """The ring holds the parameters, and a spare variable for each weight."""

    def __init__(self, script: Script) -> None:
        context = script.context
        # An inner product that occurs in one fact alone still bears on the others, through its vectors.
        inner = [fact for fact in shapes.known(context) if shapes.has_atom(fact, "dot")]
        related = shapes.related(context, script.gap, *inner)
        if not _is_linear(script.gap):
            raise Stuck
        script.spend(12 * sum(len(fact.terms) for fact in related))
        self.ranges = [fact for fact in related if all(map(_is_parameter, fact.atoms))]
        facts = [
            f for f in related if f not in self.ranges and context.signs(f) <= NONNEGATIVE and _is_linear(f)
        ]
        polys = [script.gap, *facts[:_MAX_FACTS], ONE]
        cleared = [systems.cleared(script, poly) for poly in polys]
        rows = [shapes.grouped(numerator, _is_unknown) for numerator, _ in cleared]
        self.ring = Ring((coefficient for row in rows for coefficient in row.values()), spare=MAX_WEIGHTS)
        parts = list(dict.fromkeys(part for row in rows for part in row))
        pairs = {part: children(part[0][0].expr) for part in parts if part and part[0][0].op == "dot"}
        self.vectors = list(dict.fromkeys(vector for pair in pairs.values() for vector in pair))
        if not (0 < len(self.ring.atoms) <= _MAX_PARAMETERS and 0 < len(self.vectors) <= _MAX_VECTORS):
            raise Stuck
        script.spend(25 * sum(len(numerator.terms) for numerator, _ in cleared))
        self._pairs, self._values = pairs, [part for part in parts if part not in pairs]
        self.gap, *self.facts = (
            self._form(row, poly, scale, context.signs(poly) == NULL)
            for row, poly, (_, scale) in zip(rows, polys, cleared, strict=True)
        )

    def _form(self, row: dict[Monomial, Poly], poly: Poly, scale: Poly, is_equation: bool) -> GramForm:
        zero = 0 * self.ring.one
        gram = [[zero for _ in self.vectors] for _ in self.vectors]
        for part in (part for part in row if part in self._pairs):
            (i, j), half = map(self.vectors.index, self._pairs[part]), self.ring.of(row[part]) / 2
            gram[i][j] = gram[i][j] + half
            gram[j][i] = gram[j][i] + half
        values = [self.ring.of(row[part]) if part in row else zero for part in self._values]
        return GramForm(values, gram, (poly.expr, call("pow", scale.expr, num(-1))), is_equation)

    def reduced(self, poly: Fast) -> Fast:
        """With each power of a root such as sqrt(2) read as what it is."""
        for position, atom in enumerate(self.ring.atoms):
            if atom.reduces and set(atom.reduces[1].atoms) <= set(self.ring.atoms):
                degree, value = atom.reduces[0] * self.ring.roots[atom], self.ring.of(atom.reduces[1])
                parts, x = enumerate(rings.coefficients(poly, position)), self.ring.variables[position]
                poly = sum((part * value ** (k // degree) * x ** (k % degree) for k, part in parts), 0 * poly)
        return poly

    def residue(
        self, facts: Sequence[GramForm], weights: Sequence[Fast]
    ) -> tuple[list[Fast], list[list[Fast]]]:
        """The gap times the first weight, less the facts times the others."""
        signed = [(weights[0], self.gap), *((-w, fact) for w, fact in zip(weights[1:], facts, strict=True))]
        size = range(len(self.vectors))
        values = [
            self.reduced(sum(w * form.values[k] for w, form in signed)) for k in range(len(self._values))
        ]
        return values, [
            [self.reduced(sum(w * form.gram[i][j] for w, form in signed)) for j in size] for i in size
        ]
