"""Choosing what to square in a sum of squares."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, product

from proofkit.language.tree import Expr, call
from proofkit.search.prove import shapes
from proofkit.search.prove.algebra.blocks import Element, SquaresBlock, inner_product
from proofkit.search.prove.algebra.columns import UNIT, Column, Problem
from proofkit.search.prove.matrices import words
from proofkit.search.prove.script import Stuck
from proofkit.trusted.algebra.polynomial import ONE, Atom, Monomial, Poly
from proofkit.trusted.algebra.signs import ANY, NULL, POSITIVE
from proofkit.trusted.algebra.words import Array

MAX_BASIS = 36
_MAX_VECTORS = 14
_MAX_WEIGHTS_TO_PAIR = 9


def vector_families(problem: Problem) -> list[list[Expr]]:
    """The vectors, and the matrices, whose inner products occur, in groups of one shape."""
    found: list[Expr] = []
    for atom in (*problem.atoms, *(a for poly in shapes.squared_lengths(problem.atoms) for a in poly.atoms)):
        found += [half for word in words.readings(atom.expr) for half in _halves(word)]
    families: dict[tuple[Poly, Poly], dict[Hashable, Expr]] = {}
    for vector in found:
        value = problem.context.normal(vector)
        if isinstance(value, Array):
            families.setdefault((value.rows, value.columns), {}).setdefault(tuple(value.terms), vector)
    return [list(family.values())[:_MAX_VECTORS] for family in families.values()]


def _halves(word: list[Expr]) -> Iterator[Expr]:
    """Each way to read a product as an inner product of two parts."""
    for k in range(1, len(word)):
        yield call("transpose", words.joined(word[:k]))
        yield words.joined(word[k:])


def directed(problem: Problem, families: Sequence[Sequence[Expr | None]]) -> list[SquaresBlock]:
    """Bases whose squares occur in the columns, under weights that are plain monomials or small facts."""
    small = [
        fact
        for fact in problem.compound_facts()
        if fact.signs != NULL
        and not shapes.terms_of([fact.poly.expr], *shapes.INNER_PRODUCTS, "norm", "apply")
    ]
    monomials = problem.monomials() + [
        m for poly in shapes.squared_lengths(problem.atoms) for m in poly.terms
    ]
    numbers = [None]
    blocks = []
    for family, fact in product((*families, numbers), (UNIT, *small[:4])):
        for odd, basis in _square_roots(problem, monomials, family, fact.poly).items():
            weight = problem.multiplier(odd)
            if weight is not None and (len(basis) > 1 or family is not numbers):
                blocks.append(SquaresBlock(fact * weight, basis[:MAX_BASIS], problem.context))
    return blocks


def _square_roots(
    problem: Problem, monomials: list[Monomial], family: Sequence[Expr | None], weight: Poly
) -> dict[Monomial, list[Element]]:
    """The multiples of vectors whose weighted square gives one of the monomials, by what is left over."""
    classes: dict[Monomial, dict[Hashable, Element]] = {}
    for vector in family:
        for own in (weight * inner_product(problem.context, vector, vector)).terms:
            problem.script.spend(2 * len(monomials))
            for monomial in monomials:
                rest = problem.quotient(monomial, own)
                if rest is not None and all(k == int(k) for _, k in rest):
                    odd = tuple((atom, 1) for atom, k in rest if k % 2)
                    half = tuple((atom, k // 2) for atom, k in rest if k // 2)
                    classes.setdefault(odd, {})[vector, half] = {vector: shapes.unit(half)}
    return {odd: list(basis.values()) for odd, basis in classes.items()}


def dense(problem: Problem, extra_degree: int) -> list[SquaresBlock]:
    """Every monomial up to the degree of the problem, if they are few."""
    facts = [problem.cleared(fact, everything=True) for fact in problem.facts]
    problem.add(facts)
    if not facts:
        raise Stuck
    steps: dict[Atom, int] = {}  # degrees are counted in this root of each atom
    for atom, k in (power for fact in facts for monomial in fact.poly.terms for power in monomial):
        steps[atom] = math.lcm(steps.get(atom, 1), k.denominator)

    def degree(poly: Poly) -> int:
        return int(max(sum(k * steps.get(atom, 0) for atom, k in monomial) for monomial in poly.terms))

    generators = [Poly.product([(atom, Fraction(1, step))]) for atom, step in steps.items()]
    top = degree(facts[0].poly) + extra_degree
    top = max(top + top % 2, 2)
    if math.comb(len(generators) + top // 2, top // 2) > MAX_BASIS:
        return directed(problem, [])
    blocks = []
    for weight in _weights(problem, facts, generators):
        if not weight.poly.terms or (room := top - degree(weight.poly)) < 0:
            continue
        if weight.signs == NULL:
            problem.add(weight * Column(poly, ANY, (poly,)) for poly in _products(generators, room))
            continue
        basis = _products(generators, room // 2)
        problem.add([weight])
        if weight is facts[0]:
            # The denial must enter with a multiplier that is surely positive.
            multipliers = (problem.multiplier(m) for poly in basis for m in (poly * poly).terms)
            problem.add(weight * column for column in multipliers if column and column.signs == POSITIVE)
        blocks.append(SquaresBlock(weight, [{None: poly} for poly in basis], problem.context))
    return blocks


def _weights(problem: Problem, facts: list[Column], generators: list[Poly]) -> list[Column]:
    signed = (problem.multiplier(next(iter(poly.terms))) for poly in generators if len(poly.terms) == 1)
    weights = list({column.poly: column for column in (UNIT, *facts, *signed) if column}.values())
    if len(weights) <= _MAX_WEIGHTS_TO_PAIR:
        weights += [a * b for a, b in combinations(weights[1:], 2) if NULL not in (a.signs, b.signs)]
    return weights


def _products(generators: list[Poly], degree: int) -> list[Poly]:
    groups = combinations_with_replacement([ONE, *generators], degree)
    return list(dict.fromkeys(shapes.unit(m) for group in groups for m in math.prod(group, start=ONE).terms))
