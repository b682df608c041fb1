"""Polynomial inequalities by substitution: cut the region into cells on which no coefficient is negative.

With a <= b <= c, put a, a + u and a + u + v in `a**3 + b**3 + c**3 - 3*a*b*c`, and every term is positive.
Where a constraint is left over, a linear program finds a multiple of it that makes them so.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import combinations, combinations_with_replacement, product
from typing import NamedTuple

from flint import fmpq

from proofkit.language.domains import REAL, Interval
from proofkit.language.tree import INFINITY, Expr, Var, call, num
from proofkit.search.prove.algebra import cells, combination, homogeneous, lemmas, rings
from proofkit.search.prove.algebra.cells import Cell
from proofkit.search.prove.algebra.columns import Column
from proofkit.search.prove.algebra.homogeneous import Homogenised
from proofkit.search.prove.algebra.rings import Fast
from proofkit.search.prove.algebra.systems import Fact, System, diagonal_root, is_homogeneous, is_termwise
from proofkit.search.prove.script import Script, Stuck, Tactic
from proofkit.trusted.algebra import signs
from proofkit.trusted.algebra.polynomial import Atom, Poly
from proofkit.trusted.algebra.signs import ANY, NONNEGATIVE, NULL, POSITIVE

_MAX_CELLS = 24
_MAX_UNBOUNDED = 3
_MAX_COORDINATES_TO_CUT = 6
_MAX_CONSTRAINTS = 3
_MAX_ROWS = 500
_FEW_TERMS = 12  # so many are cheaper to list than to state as a lemma
_TERM_COST = 100  # of writing one term into a step, and reading it back


class Leaf(NamedTuple):
    """The facts of the cell, times these polynomials, add up with `slack` to zero."""

    cell: Cell
    multipliers: list[Fast]
    slack: Fast


class Cut(NamedTuple):
    question: Expr
    holds: Tree
    fails: Tree


Tree = Leaf | Cut
Halves = tuple[Expr, Cell, Cell]


def by_substitution(script: Script, constrained: bool = False) -> None:
    """With `constrained`, also by the facts that no substitution has used up."""
    system = System(script)
    plain = Homogenised(system.numerator)
    plans = [(form, _by_coefficients) for form in (*homogeneous.forms(script, system), plain)]
    if any(script.attempt(_through, system, *plan) for plan in plans):
        return
    if not constrained:
        raise Stuck
    if script.attempt(_through, system, plain, _by_constraints, share=0.7):
        return
    system = System(script, root=homogeneous.degree_of_product(system))
    if not any(
        script.attempt(_through, system, form, _by_coefficients) for form in homogeneous.forms(script, system)
    ):
        raise Stuck


def _through(
    script: Script, system: System, form: Homogenised, search: Callable[[Script, System, list[Fact]], Tree]
) -> None:
    """Show the sign of the form, and from that the goal."""
    direct = not form.multiplier and not system.scale.atoms
    script.spend(8 * len(form.poly))
    written = script.difference if direct else system.ring.expr(form.poly)
    denial = Fact(-form.poly, NONNEGATIVE if script.strict else POSITIVE, (_as_a_whole(written),))
    facts = [fact for fact in system.facts if not form.multiplier or is_homogeneous(fact.poly)]
    tree = search(script, system, [denial, *facts])
    if _writing_cost(tree) > script.budget.remaining:
        raise Stuck
    writing: Tactic = partial(_write, tree=tree)
    if search is _by_coefficients and max(system.ring.roots.values()) > 1 and len(form.poly) > _FEW_TERMS / 2:
        writing = partial(_in_whole_powers, system=system, poly=form.poly, facts=facts)
    if direct:
        writing(script)
        return
    script.spend(2 * _TERM_COST * len(form.poly))
    script.have(call(">" if script.strict else ">=", written, num(0)), writing)
    parts = [[_as_a_whole(written), *form.content], *([form.remainder] if form.remainder else [])]
    denied = [*form.multiplier, call("neg", script.difference)]
    script.close("positive", terms=[denied, *([*part, system.scale] for part in parts)])


# Finding the cells.


def _by_coefficients(script: Script, system: System, facts: list[Fact]) -> Tree:
    one_sided = cells.chart(script, system, facts)
    with suppress(Stuck):
        return _by_cuts(script, system, one_sided)
    if (two_sided := cells.chart(script, system, facts, apart=by_substitution)).values == one_sided.values:
        raise Stuck
    return _by_cuts(script, system, two_sided)


def _by_cuts(script: Script, system: System, cell: Cell) -> Tree:
    cell = cells.with_unit(
        script, replace(cell, facts=cell.facts[:1]), diagonal_root(system.numerator) or fmpq(1)
    )
    return _grown(script, cell, _termwise, _best_halves)


def _by_constraints(script: Script, system: System, facts: list[Fact]) -> Tree:
    cell = cells.chart(script, system, facts)
    left = [
        k for k, fact in enumerate(cell.facts) if k and (fact.signs == NULL or not is_termwise(fact.poly))
    ]
    left = [k for k in left if facts[k].signs == NULL] or left
    if not 0 < len(left) <= _MAX_CONSTRAINTS:
        raise Stuck
    cell = replace(cell, facts=tuple(cell.facts[k] for k in (0, *left)))
    cell = cells.with_unit(script, cell, diagonal_root(facts[left[0]].poly) or fmpq(1))
    return _grown(script, cell, _by_multipliers, _ordering_halves)


def _grown(
    script: Script,
    whole: Cell,
    closing: Callable[[Script, Cell], Leaf | None],
    cutting: Callable[[Script, Cell], Halves],
) -> Tree:
    cuts = iter(range(_MAX_CELLS - 1))

    def grow(cell: Cell) -> Tree:
        unbounded = [k for k in _coordinates(cell) if cell.signs[k] == ANY]
        if not unbounded and (leaf := closing(script, cell)):
            return leaf
        if len(unbounded) > _MAX_UNBOUNDED or next(cuts, None) is None:
            raise Stuck
        question, holds, fails = cell.by_sign(script, unbounded[0]) if unbounded else cutting(script, cell)
        return Cut(question, grow(holds), grow(fails))

    return grow(whole)


def _coordinates(cell: Cell) -> list[int]:
    return sorted({k for fact in cell.facts for k in rings.used(fact.poly)})


def _is_positive(cell: Cell, powers: rings.Powers) -> bool:
    return all(found == POSITIVE for found, k in zip(cell.signs, powers, strict=True) if k)


def _termwise(script: Script, cell: Cell) -> Leaf | None:
    gap = cell.gap
    script.spend(10 + len(gap))
    if is_termwise(gap) and (not script.strict or any(_is_positive(cell, powers) for powers in gap.monoms())):
        return Leaf(cell, [gap**0], gap)
    return None


def _best_halves(script: Script, cell: Cell) -> Halves:
    """The cut that leaves the least weight on negative coefficients."""
    gap, coordinates = cell.gap, _coordinates(cell)
    if not 1 < len(coordinates) <= _MAX_COORDINATES_TO_CUT:
        raise Stuck
    script.spend(2 ** len(coordinates) * (8 + len(gap) / 3))
    for corner in product(*((0, 1) if k in coordinates else (0,) for k in range(len(cell.values)))):
        if gap(*corner) < 0:
            raise Stuck

    def weight(half: Cell) -> float:
        script.spend(10 + len(half.gap))
        found = half.gap.coeffs()
        negative = sum(c for c in found if c < 0)
        return 0 if not negative else 0.1 + math.sqrt(-negative / (sum(found) - 2 * negative))

    candidates = (cell.halves(script, i, j) for i, j in combinations(coordinates, 2))
    return min(candidates, key=lambda halves: weight(halves[1]) + weight(halves[2]))


def _ordering_halves(script: Script, cell: Cell) -> Halves:
    """Compare the constant with each variable in turn, and then the variables with each other."""
    for value in _comparisons(cell):
        for i, j in combinations(_coordinates(cell), 2):
            if cell.values[i] - cell.values[j] in (value, -value):
                return cell.halves(script, i, j)
    return _best_halves(script, cell)


def _comparisons(cell: Cell) -> Iterator[Poly]:
    values = [cell.values[k] for k in _coordinates(cell)]
    atoms = [Poly.product([(atom, 1)]) for atom in sorted({atom for value in values for atom in value.atoms})]
    for unit in dict.fromkeys(abs(value.offset) for value in values if value.offset):
        yield from (atom - Poly.number(unit) for atom in atoms)
    yield from (a - b for a, b in combinations(atoms, 2))


def _by_multipliers(script: Script, cell: Cell) -> Leaf | None:
    coordinates, context = _coordinates(cell), cell.gap.context()
    degree = max(int(fact.poly.total_degree()) for fact in cell.facts)
    if math.comb(degree + len(coordinates) - 1, degree) > _MAX_ROWS:
        raise Stuck
    letters = [Atom(Var(f"x{k}")) for k in range(len(cell.values))]
    columns, origins = [], {}
    facts = [*cell.facts, Fact(context.constant(1), POSITIVE, ())]
    for number, fact in enumerate(facts):
        rows = rings.terms(fact.poly)
        for group in combinations_with_replacement(coordinates, degree - int(fact.poly.total_degree())):
            powers = tuple(map(group.count, range(len(letters))))
            poly = Poly(
                {
                    tuple((x, a + b) for x, a, b in zip(letters, powers, own, strict=True) if a + b): c
                    for own, c in rows
                }
            )
            columns.append(
                Column(poly, signs.times(fact.signs, POSITIVE if _is_positive(cell, powers) else NONNEGATIVE))
            )
            origins[id(columns[-1])] = number, powers
    if not (weighted := combination.weights(script, columns)):
        return None
    totals = [context.constant(0)] * len(facts)
    for column, weight in weighted:
        number, powers = origins[id(column)]
        totals[number] += context.term(weight, powers)
    return Leaf(cell, totals[:-1], totals[-1])


# Writing the proof.


def _writing_cost(tree: Tree) -> float:
    if isinstance(tree, Cut):
        return _writing_cost(tree.holds) + _writing_cost(tree.fails)
    passes = 2 + len(rings.used(tree.slack)) / 2
    return len(tree.slack) * (passes * _TERM_COST + 10 * int(tree.slack.total_degree()))


def _in_whole_powers(script: Script, system: System, poly: Fast, facts: list[Fact]) -> None:
    """Start again with a letter for each root, since fractional powers are slow to expand."""
    letters = lemmas.fresh_letters(script, len(system.ring.atoms))

    def compared(poly: Fast, strict: bool) -> Expr:
        return call(">" if strict else ">=", rings.written(poly, letters), num(0))

    kept = (fact for fact in facts if fact.signs != NULL and len(fact.factors) == 1)
    premises = list(dict.fromkeys(compared(fact.poly, fact.signs == POSITIVE) for fact in kept))
    conclusion = compared(poly, script.strict)
    lemma = lemmas.have_for_all(script, dict.fromkeys(letters, REAL), premises, conclusion, by_substitution)
    lemmas.use(script, lemma, [value.expr for value in system.ring.values])
    script.close("evident")


def _write(script: Script, tree: Tree) -> None:
    if isinstance(tree, Cut):
        for goal, half in zip(script.apply("cases", on=tree.question), tree[1:], strict=True):
            script.settle(goal, partial(_write, tree=half))
        return
    cell, multipliers, slack = tree
    terms = _shown(script, cell, slack)
    if script.context.contradictory or script.evident(script.goal.relation):
        script.close("evident")
        return
    for fact, multiplier in zip(cell.facts, multipliers, strict=True):
        if fact.signs == NULL:
            parts = [[script.scalar(rings.written(multiplier, [value.expr for value in cell.values])).expr]]
        else:
            parts = _shown(script, cell, multiplier)
        terms += [[*part, *fact.factors] for part in parts]
    script.spend(_TERM_COST * (len(cell.gap) + len(slack)))
    script.close("positive", terms=terms)


def _shown(script: Script, cell: Cell, poly: Fast) -> list[list[Expr]]:
    """Products whose signs are evident, and whose sum is a polynomial without negative coefficients."""
    values, rows = [value.expr for value in cell.values], rings.terms(poly)
    if len(rows) <= _FEW_TERMS:
        return [
            [
                Poly.number(weight).expr,
                *(call("pow", x, num(k)) for x, k in zip(values, powers, strict=True) if k),
            ]
            for powers, weight in rows
        ]
    # Each letter costs a pass over the lemma, and a coordinate of one term needs none.
    named = [k for k in rings.used(poly) if len(cell.values[k].terms) > 1]
    letters = dict(zip(named, lemmas.fresh_letters(script, len(named)), strict=True))
    ranges = {
        x: Interval("()" if cell.signs[k] == POSITIVE else "[)", (num(0), INFINITY))
        for k, x in letters.items()
    }
    op = ">" if any(_is_positive(cell, powers) for powers, _ in rows) else ">="
    general = rings.written(poly, [letters.get(k, value) for k, value in enumerate(values)])
    lemma = lemmas.have_for_all(script, ranges, [], call(op, general, num(0)), lemmas.at_once)
    lemmas.use(script, lemma, [values[k] for k in named])
    return [[_as_a_whole(rings.written(poly, values))]]


def _as_a_whole(expr: Expr) -> Expr:
    """A factor whose sign is a fact. Inside a magnitude, the checker does not seek that of each part."""
    return call("Abs", expr)
