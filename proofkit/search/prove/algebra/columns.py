"""Products of facts, the raw material of the `positive` rule."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, combinations_with_replacement

from flint import fmpq

from proofkit.language.tree import Expr, Num, call, num
from proofkit.search.prove import sampling, shapes
from proofkit.search.prove.script import Script
from proofkit.trusted.algebra import signs
from proofkit.trusted.algebra.polynomial import ONE, Atom, Exponent, Monomial, Poly, fraction
from proofkit.trusted.algebra.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, NULL, POSITIVE, Signs
from proofkit.trusted.proof import denied

MAX_FACTS = 400
MAX_COLUMNS = 2_500
_FEW_COLUMNS = 40
_MAX_SQUARED_ATOMS = 13
_ROOT_COST = 8
_CONSTANT_GRID = 10**6  # constants such as pi are bracketed by multiples of its reciprocal
_NORMS = (*shapes.LENGTHS, "opnorm", "smin")


@dataclass(frozen=True)
class Column:
    """A product that is evidently zero, not negative, or positive. Its factors are written only if used."""

    poly: Poly
    signs: Signs
    factors: tuple[Poly | Expr, ...] = ()

    def __mul__(self, other: Column) -> Column:
        return Column(
            self.poly * other.poly, signs.times(self.signs, other.signs), self.factors + other.factors
        )

    def term(self, weight: fmpq) -> list[Poly | Expr]:
        return [Num(fraction(weight)), *self.factors]

    def signed_terms(self) -> Iterator[tuple[Monomial, bool]]:
        """Each monomial, with whether it enters positively. Those of an equation may enter either way."""
        for monomial, weight in self.poly.terms.items():
            for side in (True, False) if self.signs == NULL else (weight > 0,):
                yield monomial, side


UNIT = Column(ONE, POSITIVE)


def square(poly: Poly) -> Column:
    return Column(poly * poly, NONNEGATIVE, (call("pow", poly.expr, num(2)),))


class Problem:
    """The facts that bear on a denied goal, and the columns made from them so far."""

    def __init__(self, script: Script) -> None:
        gap = script.gap
        script.scalar(gap.expr)  # a sum is spelled anew in its normal form, and must be defined as that too
        self.script, self.context = script, denied(script.goal)
        self._monomial_signs: dict[Monomial, Signs] = {}
        self.denied_gap = -gap
        script.spend(100 + 25 * len(self.context.facts))
        self.denial = self._fact(self.denied_gap)
        found = [self.denial, *map(self._fact, self._relevant(gap)[:MAX_FACTS])]
        self.facts = list({fact.poly: fact for fact in found if fact and fact.poly.terms}.values())
        if gap.constant is not None:
            self.denial = next((fact for fact in reversed(self.facts) if len(fact.poly.terms) > 1), None)
        self.atoms = list(dict.fromkeys(atom for fact in self.facts for atom in fact.poly.atoms))
        # Products with fractional exponents take a slow path, which the count of terms does not show.
        powers = (k for fact in self.facts for monomial in fact.poly.terms for _, k in monomial)
        self.root_cost = _ROOT_COST * any(k % 1 for k in powers)
        self.columns: dict[Poly, Column] = {}
        self.add(self.facts)
        self.add(bound for atom in self.atoms for bound in _constant_bounds(atom))

    def _relevant(self, gap: Poly) -> list[Poly]:
        polys = shapes.related(self.context, gap) if shapes.unknowns(gap) else shapes.known(self.context)
        if shapes.has_atom(gap, "dot") and not shapes.has_atom(gap, *_NORMS):
            # Derived facts about norms would only bring roots into a quadratic problem.
            stated = set(self.script.stated().values())
            polys = [p for p in polys if not shapes.has_atom(p, *shapes.LENGTHS) or stated & {p, -p}]
        return [poly for poly in polys if poly not in (gap, self.denied_gap)]

    def _fact(self, fact: Poly) -> Column | None:
        poly = self.context.scalar_if_defined(fact.expr)
        if poly is None:
            return None
        # No sign at all is left where the facts already clash, and then any use of this one is accepted.
        found = self.context.signs(poly)
        found = found or (POSITIVE if fact == self.denied_gap else NULL)
        if not found <= NONNEGATIVE:
            poly, found = -poly, signs.times(found, signs.NEGATIVE)
        return self.cleared(Column(poly, found, (poly,)), everything=False) if found <= NONNEGATIVE else None

    def cleared(self, column: Column, everything: bool) -> Column:
        """Without sums in its denominators; or without any denominator."""
        if all(exponent > 0 for monomial in column.poly.terms for _, exponent in monomial):
            return column
        for atom, exponent in column.poly.cleared[0]:
            if exponent < 0 and (everything or atom.reduces):
                found = self.context.signs(shapes.of_atom(atom)) & NONZERO
                count = -exponent if atom.op == "exp" else math.ceil(-exponent)
                if len(found) > 1:
                    count += count % 2
                side = -1 if found == NEGATIVE and count % 2 else 1
                factor = call("mul", num(side), call("pow", atom.expr, num(count)))
                poly = _times_power(column.poly, atom, count).scaled(fmpq(side))
                column = Column(poly, column.signs, (*column.factors, factor))
        return column

    def add(self, columns: Iterable[Column]) -> None:
        for column in columns:
            if len(self.columns) >= MAX_COLUMNS:
                return
            self.script.spend(8 + self.root_cost * len(column.poly.terms))
            old = self.columns.get(column.poly)
            if (column.poly.terms or column.signs == POSITIVE) and (old is None or column.signs < old.signs):
                self.columns[column.poly] = column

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
        """Add multiples of the generators that cancel a term of the denial, then of those, and so on."""
        sources = [self.denial] if self.denial and self.denial.poly.atoms else self.facts[:1]
        if len(self.columns) < _FEW_COLUMNS:
            sources += [column for column in self.columns.values() if len(column.poly.terms) > 1]
        done: set[tuple[Monomial, bool]] = set()
        made: set[tuple[int, Monomial]] = set()
        for _ in range(rounds):
            wanted = dict.fromkeys(
                term for column in sources for term in column.signed_terms() if term not in done
            )
            done.update(wanted)
            sources = []
            for monomial, positive in wanted:
                sources += self._cancelling(monomial, positive, generators, made)
                if len(sources) > MAX_COLUMNS:
                    break
            self.add(sources)

    def _cancelling(
        self,
        monomial: Monomial,
        positive: bool,
        generators: Sequence[Column],
        made: set[tuple[int, Monomial]],
    ) -> Iterator[Column]:
        self.script.spend(3 * sum(len(generator.poly.terms) for generator in generators))
        for number, generator in enumerate(generators):
            for part, weight in generator.poly.terms.items():
                rest = self.quotient(monomial, part)
                if not rest or (number, rest) in made or _spreads(rest, monomial):
                    continue
                factor = self.multiplier(rest, generator)
                if factor and (generator.signs == NULL or (weight * factor.poly.lead > 0) != positive):
                    made.add((number, rest))
                    self.script.spend(4 * self.root_cost * len(generator.poly.terms))
                    yield generator * factor

    def compound_facts(self) -> list[Column]:
        """The facts, less those that only give the sign of an atom."""
        return [
            fact
            for fact in self.facts
            if fact.signs == NULL
            or fact is self.denial
            or not len(fact.poly.terms) == len(fact.poly.atoms) == 1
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
        powers = (power for fact in self.facts for monomial in fact.poly.terms for power in monomial)
        found = dict.fromkeys((atom, k if k % 1 else 1) for atom, k in powers if atom.reduces and k > 0)
        return [column for power in found if (column := self.multiplier((power,)))]

    def products(self, count: int, limit: int) -> list[Column]:
        """At most `limit` products of `count` facts, the shortest facts being preferred."""
        pool = [fact for fact in self.facts if fact.signs != NULL or any(a.reduces for a in fact.poly.atoms)]
        pool += self.roots()
        if count > 2:
            pool += filter(None, (self.multiplier(((atom, 1),)) for atom in self.atoms if not atom.reduces))
        pool = list({column.poly: column for column in pool}.values())
        while math.comb(len(pool) + count - 1, count) > limit:
            del pool[max(range(1, len(pool)), key=lambda k: (len(pool[k].poly.terms), k))]
        self.script.spend(sum(len(c.poly.terms) for c in pool) ** count // math.factorial(count))
        return [math.prod(group[1:], start=group[0]) for group in combinations_with_replacement(pool, count)]

    def squares(self) -> list[Column]:
        """Squares of sums and differences of two atoms, where their product occurs in a column."""
        present = set(self.monomials())
        atoms = [shapes.of_atom(atom) for atom in self.atoms if not shapes.is_constant(atom)]
        found = []
        for a, b in combinations([ONE, *atoms[:_MAX_SQUARED_ATOMS]], 2):
            if not present.isdisjoint((a * b).terms):
                found += [square(a + b), square(a - b)]
        return found + [square(shapes.of_atom(a)) for a in self.atoms if a.reduces and a.reduces[0] == 2]


def _times_power(poly: Poly, atom: Atom, count: Exponent) -> Poly:
    """The power is multiplied in before it is expanded, so that it cancels."""
    groups = shapes.grouped(poly, atom.__eq__).items()
    return Poly.sum(rest * Poly.product([(atom, dict(part).get(atom, 0) + count)]) for part, rest in groups)


def _constant_bounds(atom: Atom) -> list[Column]:
    if not shapes.is_constant(atom):
        return []
    size, poly = float(sampling.value(atom.expr, {})), shapes.of_atom(atom)
    if not 1e-3 < abs(size) < _CONSTANT_GRID:
        return []
    nearest = math.floor(size * _CONSTANT_GRID)
    below, above = (Poly.number(fmpq(nearest + step, _CONSTANT_GRID)) for step in (-1, 2))
    return [Column(gap, POSITIVE, (gap,)) for gap in (poly - below, above - poly)]


def _spreads(rest: Monomial, monomial: Monomial) -> bool:
    """Whether a multiplier divides by more than one atom that the term to be cancelled does not."""
    powers = dict(monomial)
    return sum(k < min(powers.get(atom, 0), 0) for atom, k in rest if atom.op != "exp") > 1
