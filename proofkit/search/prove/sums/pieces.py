"""Sums over different ranges: cut into the same pieces or indexed anew, and compared range by range."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import pairwise, permutations

from proofkit.language.domains import Integers
from proofkit.language.tree import (
    INFINITY,
    ZERO,
    Bind,
    Expr,
    call,
    children,
    free_names,
    minus,
    op_of,
    opened,
)
from proofkit.search.prove import shapes, simplifying
from proofkit.search.prove.facts import forms, rounds
from proofkit.search.prove.script import Function, Script, Stuck
from proofkit.search.prove.sums import finite
from proofkit.trusted.algebra.polynomial import Poly

_MAX_SUMS = 8


def by_pieces(script: Script) -> None:
    """Cut each sum where another one, or a premise on its terms, begins or ends."""
    relation = script.goal.relation
    sums = [one for one in shapes.binders_of([relation], "Sum") if INFINITY not in one.args][:_MAX_SUMS]
    if len({one.args for one in sums}) < 2 or not script.first_time("pieces"):
        raise Stuck
    cut = {term: ends for term in sums if len(ends := _cuts(script, term, sums)) > 2}
    if not cut:
        raise Stuck
    for term, ends in cut.items():
        for place in range(1, len(ends) - 1):
            rest = Bind("Sum", term.names, term.body, (shapes.plus(ends[place - 1], 1), term.args[1]))
            script.theorem("sum_split", **finite.parts(script, rest), c=ends[place])
    script.tried |= {"equations"}
    pieces: dict[Expr, Expr] = {
        term: forms.total([_piece(term, *pair) for pair in pairwise(ends)]) for term, ends in cut.items()
    }
    script.have(shapes.replaced(relation, pieces), by_ranges)
    simplifying.from_facts_alone(script)


def _piece(term: Bind, before: Expr, last: Expr) -> Expr:
    return Bind("Sum", term.names, term.body, (shapes.plus(before, 1), last))


def _cuts(script: Script, term: Bind, sums: list[Bind]) -> list[Expr]:
    """The index before the first, and then the last of each piece."""

    def at_most(low: Poly, high: Poly) -> bool:
        return script.evident(call("<=", low.expr, high.expr))

    premises = (fact for fact in rounds.universals(script) if free_names(fact.body) & free_names(term))
    spans = [one.args for one in sums] + [
        domain.span.args for fact in premises if isinstance(domain := fact.args[0], Integers)
    ]
    start, end = script.scalar(shapes.plus(term.args[0], -1)), script.scalar(term.args[1])
    ends = (x for a, b in spans if len({a, b} & {INFINITY}) == 0 for x in (shapes.plus(a, -1), b))
    places = {start: None, end: None}
    for place in filter(None, map(script.context.scalar_if_defined, ends)):
        ordered = all(at_most(place, other) or at_most(other, place) for other in places)
        if ordered and at_most(start, place) and at_most(place, end):
            places.setdefault(place)
    return [one.expr for one in sorted(places, key=lambda one: sum(at_most(other, one) for other in places))]


def by_ranges(script: Script) -> None:
    """Compare the sums over each range term by term, and then what is left."""
    k = script.fresh("k")
    op = "==" if script.comparison.op == "==" else ">="
    groups = {term.args: term for term in finite.occurring(script.gap)}
    for ends, like in groups.items():
        body, _ = finite.merged(script.gap, like, k)
        if len(forms.summands(body)) > 1:
            name, f, g = ("sum_congruent" if op == "==" else "sum_monotone"), ZERO, body
            at = {"f": Function((k.name,), f), "g": Function((k.name,), g), "a": ends[0], "b": ends[1]}
            script.attempt(partial(Script.use, name=name, at=at), "theorem", share=0.5)
    script.tried -= {"equations"}
    if not simplifying.is_settled(script):
        script.finish()


def add_reindexed(script: Script) -> bool:
    """A sum that is one of the others once it is shifted or reversed."""
    sums, added = finite.at_hand(script, *script.related)[:_MAX_SUMS], False
    for term, other in permutations(sums, 2):
        for theorem, moved, values in _moves(script, term, other):
            form = script.context.scalar_if_defined(moved)
            if form and other in shapes.unknowns(form) and ("moved", other, term) not in script.tried:
                script.tried |= {("moved", term, other)}
                added |= script.offer(theorem, **finite.parts(script, term), **values)
    return added


def _moves(script: Script, term: Bind, other: Bind) -> Iterator[tuple[str, Bind, dict[str, Expr]]]:
    k, (first, last) = script.fresh("k", term), term.args
    shift = script.scalar(minus(other.args[0], first))
    if shift != script.scalar(minus(other.args[1], last)) or _kinds(term) != _kinds(other):
        return
    if shift.terms:
        yield (
            "sum_shifted",
            Bind("Sum", (k.name,), opened(term, minus(k, shift.expr)), other.args),
            {"s": shift.expr},
        )
    else:
        yield (
            "sum_reversed",
            Bind("Sum", (k.name,), opened(term, minus(call("add", first, last), k)), term.args),
            {},
        )


def _kinds(term: Bind) -> set[Expr]:
    """The families and maps that it reads."""
    return {
        children(one)[0] for one in shapes.written_unknowns(term.body) if op_of(one) in ("index", "apply")
    }
