"""Products of facts, the raw material of the `positive` rule."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations, combinations_with_replacement

from flint import fmpq

from proofkit.language.tree import Expr, Num, call, num
from proofkit.search.prove import sampling, shapes
from proofkit.search.prove.script import Script
from proofkit.trusted.algebra import signs
from proofkit.trusted.algebra.polynomial import ONE, Atom, Monomial, Poly, fraction
from proofkit.trusted.algebra.signs import NONNEGATIVE, NONPOSITIVE, NONZERO, NULL, POSITIVE, Signs
from proofkit.trusted.proof import denied

_NORMS = ("norm", "fronorm", "opnorm", "smin")
MAX_FACTS = 120
MAX_COLUMNS = 2_500


@dataclass(frozen=True)
class Column:
    """A product that is evidently zero, not negative, or positive. Its factors are written out only if it is used."""

    poly: Poly
    signs: Signs
    factors: tuple[Poly | Expr, ...] = ()

    def __mul__(self, other: Column) -> Column:
        return Column(
            self.poly * other.poly, signs.times(self.signs, other.signs), self.factors + other.factors
        )

    def term(self, weight: fmpq) -> list[Poly | Expr]:
        return [Num(fraction(weight)), *self.factors]


class Problem:
    """The facts that bear on a denied goal, and the columns made from them so far."""

    def __init__(self, script: Script) -> None:
        gap = script.gap
        self.script, self.context = script, denied(script.goal)
        self._monomial_signs: dict[Monomial, Signs] = {}
        self.denied_gap = -gap
        self.denial = self._fact(-gap)
        stated = {script.context.facts[fact] for fact in script.stated()}
        polys = shapes.related(self.context, gap) if shapes.unknowns(gap) else shapes.known(self.context)
        if not any(atom.op in _NORMS for atom in gap.atoms) and any(atom.op == "dot" for atom in gap.atoms):
            squared = [
                poly for poly in polys if not any(atom.op in ("norm", "fronorm") for atom in poly.atoms)
            ]
            polys = [poly for poly in polys if poly in squared or poly in stated or -poly in stated]
        found = (self._fact(poly) for poly in polys[:MAX_FACTS] if poly != gap and poly != -gap)
        self.facts = [fact for fact in (self.denial, *found) if fact is not None and fact.poly.terms]
        self.facts = list({fact.poly: fact for fact in self.facts}.values())
        if gap.constant is not None:
            self.denial = next((fact for fact in reversed(self.facts) if len(fact.poly.terms) > 1), None)
        self.atoms = list(dict.fromkeys(atom for fact in self.facts for atom in fact.poly.atoms))
        self.columns: dict[Poly, Column] = {}
        self.add(self.facts)
        self.add(bound for atom in self.atoms for bound in self._constant_bounds(atom))

    def _fact(self, fact: Poly) -> Column | None:
        poly = self.context.scalar_if_defined(fact.expr)
        if poly is None:
            return None
        # No sign at all is left where the facts already clash, and then any use of this one is accepted.
        found = signs.of_expr(self.context, fact.expr, frozenset())
        found = found or (POSITIVE if fact == self.denied_gap else NULL)
        if not found <= NONNEGATIVE:
            poly, found = -poly, signs.times(found, signs.NEGATIVE)
        return self.cleared(Column(poly, found, (poly,)), everything=False) if found <= NONNEGATIVE else None

    def cleared(self, column: Column, everything: bool) -> Column:
        """Without sums in its denominators; or without any denominator."""
        for atom, exponent in column.poly.cleared[0] if column.poly.terms else ():
            if exponent < 0 and (everything or atom.reduces):
                found = self.context.signs(shapes.of_atom(atom)) & NONZERO
                count = math.ceil(-exponent) if atom.op != "exp" else -exponent
                count += count % 2 if len(found) > 1 else 0
                side = -1 if found == signs.NEGATIVE and count % 2 else 1
                factor = call("mul", num(side), call("pow", atom.expr, num(count)))
                # The power is multiplied in before it is expanded, so that it cancels.
                product = Poly.sum(
                    Poly.product(
                        {**dict(monomial), atom: dict(monomial).get(atom, 0) + count}.items()
                    ).scaled(weight * side)
                    for monomial, weight in column.poly.terms.items()
                )
                column = Column(product, column.signs, (*column.factors, factor))
        return column

    def _constant_bounds(self, atom: Atom) -> list[Column]:
        poly = shapes.of_atom(atom)
        ball = sampling.value(atom.expr, {}) if not shapes.unknowns(poly) and poly.constant is None else None
        if ball is None or not ball.is_finite() or not 1e-3 < abs(float(ball)) < 1e6:
            return []
        below = fmpq(math.floor(float(ball) * 10**6) - 1, 10**6)
        gaps = (poly - Poly.number(below), Poly.number(below + fmpq(3, 10**6)) - poly)
        return [Column(gap, POSITIVE, (gap,)) for gap in gaps]

    def add(self, columns: Iterable[Column]) -> None:
        for column in columns:
            if len(self.columns) >= MAX_COLUMNS:
                return
            self.script.spend(8)
            if column.poly.terms or column.signs == POSITIVE:
                old = self.columns.get(column.poly)
                self.columns[column.poly] = column if old is None or column.signs < old.signs else old

    def signs_of(self, monomial: Monomial) -> Signs:
        if monomial not in self._monomial_signs:
            self._monomial_signs[monomial] = self.context.signs(shapes.unit(monomial))
        return self._monomial_signs[monomial]

    def multiplier(self, monomial: Monomial, of: Column | None = None) -> Column | None:
        """The monomial or its negative, whichever is not negative. An equation takes any multiplier."""
        found, poly = self.signs_of(monomial), shapes.unit(monomial)
        if found <= NONNEGATIVE or (of is not None and of.signs == NULL):
            return Column(poly, found, (poly,))
        return Column(-poly, signs.times(found, signs.NEGATIVE), (-poly,)) if found <= NONPOSITIVE else None

    def monomials(self) -> list[Monomial]:
        return list(dict.fromkeys(monomial for poly in self.columns for monomial in poly.terms))

    def with_slack(self) -> list[Column]:
        """The columns, and each monomial whose sign is evident."""
        slack = (self.multiplier(monomial) for monomial in {(): None, **dict.fromkeys(self.monomials())})
        return [*self.columns.values(), *(column for column in slack if column is not None)]

    def quotient(self, whole: Monomial, part: Monomial) -> Monomial | None:
        powers = dict(whole)
        for atom, exponent in part:
            powers[atom] = powers.get(atom, 0) - exponent
            if powers[atom] < 0 and (atom.reduces or not self.signs_of(((atom, 1),)) <= NONZERO):
                return None
        return tuple(sorted((atom, int(k) if k == int(k) else k) for atom, k in powers.items() if k))

    def chase(self, generators: Sequence[Column], rounds: int) -> None:
        """Add multiples of the generators that cancel a term of the denial, then a term of those, and so on."""
        start = (
            self.denial.poly
            if self.denial and self.denial.poly.atoms
            else Poly.sum(f.poly for f in self.facts[:1])
        )
        wanted = dict.fromkeys(
            (m, side)
            for m, c in start.terms.items()
            for side in ((True, False) if self.denial and self.denial.signs == NULL else (c > 0,))
        )
        wanted.update(
            dict.fromkeys(
                (m, c > 0) for poly in self.columns if len(poly.terms) > 1 for m, c in poly.terms.items()
            )
            if len(self.columns) < 40
            else {}
        )
        done, made = set(wanted), set()
        for _ in range(rounds):
            found = []
            for monomial, positive in wanted:
                self.script.spend(3 * sum(len(g.poly.terms) for g in generators))
                for number, generator in enumerate(generators):
                    for part, weight in generator.poly.terms.items():
                        rest = self.quotient(monomial, part)
                        if not rest or (number, rest) in made or _spreads(rest, monomial):
                            continue
                        factor = self.multiplier(rest, generator)
                        if factor and (
                            generator.signs == NULL or (weight * factor.poly.lead > 0) != positive
                        ):
                            made.add((number, rest))
                            found.append(generator * factor)
                if len(found) > MAX_COLUMNS:
                    break
            self.add(found)
            wanted = dict.fromkeys(
                (m, side)
                for column in found
                for m, c in column.poly.terms.items()
                for side in ((True, False) if column.signs == NULL else (c > 0,))
                if (m, side) not in done
            )
            done |= wanted.keys()

    def compound_facts(self) -> list[Column]:
        """The facts, less those that only give the sign of a monomial."""
        return [
            fact
            for fact in self.facts
            if len(fact.poly.terms) > 1
            or fact.signs == NULL
            or fact is self.denial
            or not fact.poly.cleared[0]
            or len(next(iter(fact.poly.terms))) > 1
        ]

    def rescaled(self) -> list[Column]:
        """The facts, times each denominator that was cleared from one of them."""
        cleared = dict.fromkeys(
            factor for fact in self.facts for factor in fact.factors[1:] if not isinstance(factor, Poly)
        )
        factors = [Column(self.context.scalar(factor), POSITIVE, (factor,)) for factor in list(cleared)[:3]]
        return [fact * factor for factor in factors for fact in self.compound_facts()[:20]]

    def roots(self) -> list[Column]:
        """Atoms whose square is something else, which division of monomials cannot discover."""
        found = (
            ((atom, k if k % 1 else 1),)
            for fact in self.facts
            for m in fact.poly.terms
            for atom, k in m
            if atom.reduces and k > 0
        )
        return [column for monomial in dict.fromkeys(found) if (column := self.multiplier(monomial))]

    def products(self, count: int, limit: int) -> list[Column]:
        signed = (self.multiplier(((atom, 1),)) for atom in self.atoms if not atom.reduces)
        pool = [
            fact for fact in self.facts if fact.signs != NULL or any(a.reduces for a in fact.poly.atoms)
        ] + self.roots()
        pool = list({c.poly: c for c in (*pool, *(c for c in signed if c and count > 2))}.values())
        while math.comb(len(pool) + count - 1, count) > limit:
            pool.remove(max(reversed(pool[1:]), key=lambda column: len(column.poly.terms)))
        self.script.spend(sum(len(c.poly.terms) for c in pool) ** count // math.factorial(count))
        return [math.prod(group[1:], start=group[0]) for group in combinations_with_replacement(pool, count)]

    def squares(self) -> list[Column]:
        """Squares of sums and differences of two monomials, where their product occurs in the denial."""
        present = set(self.monomials())
        halves = [(), *(((atom, 1),) for atom in self.atoms if shapes.unknowns(shapes.of_atom(atom)))][:14]
        found = []
        for left, right in combinations(halves, 2):
            a, b = shapes.unit(left), shapes.unit(right)
            if not present.isdisjoint((a * b).terms):
                found += [square(a + b), square(a - b)]
        return found + [
            square(shapes.of_atom(atom)) for atom in self.atoms if atom.reduces and atom.reduces[0] == 2
        ]


def _spreads(rest: Monomial, monomial: Monomial) -> bool:
    """Whether a multiplier divides by more than one atom that the term to be cancelled does not."""
    powers = dict(monomial)
    return sum(k < min(powers.get(atom, 0), 0) for atom, k in rest if atom.op != "exp") > 1


def square(poly: Poly) -> Column:
    return Column(poly * poly, NONNEGATIVE, (call("pow", poly.expr, num(2)),))


UNIT = Column(ONE, POSITIVE)
