"""Double sums, in the other order or as a product."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple, cast

from proofkit.language.operators import range_of
from proofkit.language.sorts import Array
from proofkit.language.tree import (
    INFINITY,
    ZERO,
    Bind,
    Expr,
    Var,
    call,
    children,
    free_names,
    op_of,
    opened,
    walk,
)
from proofkit.search.prove import shapes, simplifying
from proofkit.search.prove.facts import forms
from proofkit.search.prove.script import Function, Script, Stuck


class _Double(NamedTuple):
    """The sum over i of that over j of a product."""

    term: Bind
    i: Var
    j: Var
    ends: tuple[Expr, ...]  # of j
    factors: list[Expr]

    def without(self, index: Var) -> list[Expr]:
        return [factor for factor in self.factors if index.name not in free_names(factor)]

    @property
    def picks(self) -> bool:
        """Whether an equation leaves one term of the sum over i."""
        nodes = (node for factor in self.factors for node in walk(factor))
        return any(op_of(node) == "==" and self.i in children(node) for node in nodes)


def picks(script: Script) -> bool:
    """The normal form has its own spelling of an indicator, so the goal is read as it is written."""
    return any(double.picks for double in _doubles(script, script.goal.relation))


def _doubles(script: Script, expr: Expr) -> Iterator[_Double]:
    for term in (term for term in shapes.binders_of([expr], "Sum") if INFINITY not in term.args):
        i = script.fresh("i", term)
        j, factors = script.fresh("j", term, i), forms.factors(opened(term, i))
        sums = [
            one for one in factors if isinstance(one, Bind) and one.op == "Sum" and INFINITY not in one.args
        ]
        if len(sums) == 1:
            outer = [one for one in factors if one is not sums[0]]
            yield _Double(term, i, j, sums[0].args, [*outer, *forms.factors(opened(sums[0], j))])


def by_other_order(script: Script) -> None:
    """It pays where a factor then comes out of the inner sum, or an equation picks one of its terms."""
    op = {"<": ">", "<=": ">="}.get(script.comparison.op, script.comparison.op)
    relation = script.goal.relation if picks(script) else call(op, script.gap.expr, ZERO)
    for double in _doubles(script, relation):
        term, i, j, (low, high), factors = double
        body, (first, last) = Function((i.name, j.name), forms.product(factors)), term.args
        outer: tuple[Expr, ...]
        if i.name not in free_names(low, high):
            theorem, inner, outer, ends = "sums_exchanged", term.args, (low, high), {"c": low, "d": high}
        elif (low, high) == (first, i):
            theorem, inner, outer, ends = "triangle_exchanged", (j, last), term.args, {}
        else:
            continue
        if (double.picks or any(map(op_of, double.without(i)))) and script.first_time("other order"):
            exchanged = Bind("Sum", (j.name,), Bind("Sum", (i.name,), body.body, inner), outer)
            script.have(shapes.replaced(relation, {term: exchanged}), Script.finish_as_claim)
            script.theorem(theorem, g=body, a=first, b=last, **ends)
            simplifying.from_facts_alone(script)
            return
    raise Stuck


def add_products(script: Script) -> bool:
    """A double sum of inner products is the inner product of two sums."""
    added = False
    for double in _doubles(script, script.gap.expr):
        term, i, j, (low, high), factors = double
        rows, columns = double.without(j), double.without(i)
        both = [one for one in factors if one not in rows and one not in columns]
        if len(both) != 1 or op_of(both[0]) != "dot" or i.name in free_names(low, high):
            continue
        left, right = sorted(children(both[0]), key=lambda side: j.name in free_names(side))
        if j.name not in free_names(left) and i.name not in free_names(right):
            at = {
                "F": Function((i.name,), forms.product([*rows, left])),
                "G": Function(
                    (j.name,), forms.product([*(one for one in columns if one not in rows), right])
                ),
                "n": cast(Array, script.context.declare(i.name, range_of(term)).typed(left).sort).rows,
            }
            added |= script.offer(
                "inner_product_of_sums", **at, a=term.args[0], b=term.args[1], c=low, d=high
            )
    return added
