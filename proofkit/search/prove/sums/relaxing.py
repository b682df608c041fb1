"""Bounding the terms of a sum first, and then the simpler sum that is left.

With `All(r[t] <= c/sqrt(t))`, the goal `Sum(r[t]) <= 2*c*sqrt(T)` holds neither term by term nor as a sum of
facts. It becomes `Sum(c/sqrt(t)) <= 2*c*sqrt(T)`, which is a new claim for the whole search.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain, islice

from proofkit.language.operators import range_of
from proofkit.language.outcomes import at_outcome
from proofkit.language.tree import (
    ZERO,
    Bind,
    Call,
    Expr,
    Var,
    call,
    children,
    free_names,
    minus,
    op_of,
    opened,
    substitute,
)
from proofkit.search.prove import shapes, simplifying
from proofkit.search.prove.algebra import factoring
from proofkit.search.prove.facts import forms, rounds, tiers
from proofkit.search.prove.facts.rounds import Reach
from proofkit.search.prove.magnitudes import Magnitudes
from proofkit.search.prove.probability.averages import relaxations
from proofkit.search.prove.script import Function, Script, Stuck, finishing, for_each
from proofkit.search.prove.sums import finite
from proofkit.trusted.algebra.polynomial import Atom, Poly
from proofkit.trusted.algebra.signs import NONNEGATIVE, NONPOSITIVE
from proofkit.trusted.proof import Goal

_MAX_NESTED = 4
_MAX_TRIED = 2


def by_simpler_terms(script: Script) -> None:
    gap = script.gap
    if script.times("relaxed") >= _MAX_NESTED or not script.first_time(("relaxed", gap)):
        raise Stuck
    k = script.fresh("k", gap.expr)
    for term in [*{term.args: term for term in finite.occurring(gap)}.values()]:
        body, rest = finite.merged(gap, term, k)
        inner = script.context.declare(k.name, range_of(term))
        sketch = script.branch(Goal(inner, inner.statement(call(">=", body, ZERO))))
        if body == ZERO or not sketch.attempt_easily(Script.scalar, body):
            continue
        lesser = chain(
            _by_premises(sketch, k),
            _by_inner_sums(sketch),
            _by_logarithms(sketch, k, term, rest),
            _by_ranges(sketch, k, rest),
        )
        for less in islice(lesser, _MAX_TRIED):
            if script.attempt(_through, Bind("Sum", (k.name,), less, term.args), body, rest, share=0.9):
                return
    raise Stuck


def add_constant_bounds(script: Script) -> bool:
    """Under a root, or in a fact, a sum is at most its length times what premises allow its terms."""
    sums = finite.occurring(script.gap, *script.related) if rounds.universals(script) else []
    inner = [term for term in sums if not shapes.linear_in(script.gap, term)][:_MAX_NESTED]
    return (
        sum(
            script.first_time(("bounded", one)) and script.attempt(_by_count, one, share=0.2) for one in inner
        )
        > 0
    )


def by_constant_bounds(script: Script) -> None:
    """The same, for the sums by which lemmas bound a mean."""
    if not (script.is_main and script.terms("Expect") and rounds.universals(script)):
        raise Stuck
    if not tiers.is_settled(script, 0):
        if not script.deriving(add_constant_bounds):
            raise Stuck
        simplifying.from_facts_alone(script)


def _by_count(script: Script, term: Bind) -> None:
    k = script.fresh("k", term)
    sizes = Magnitudes(script, script.context.declare(k.name, range_of(term)), frozenset([k.name]))
    bound = sizes.of(opened(term, k))
    if sizes.moves(bound.value):
        raise Stuck
    show = for_each(k, finishing(bound.add, finish=Script.finish_lightly))
    script.use("theorem", show, name="sum_within", at={**finite.parts(script, term), "c": bound.value})


def _through(script: Script, lesser: Bind, body: Expr, rest: Poly) -> None:
    script.have(
        call(">" if script.strict else ">=", call("add", lesser, rest.expr), ZERO), Script.finish_as_claim
    )
    loss = Function(lesser.names, minus(body, lesser.body))
    at: dict[str, Expr | Function] = {"f": loss, "a": lesser.args[0], "b": lesser.args[1]}
    script.use("theorem", for_each(script.fresh("k", lesser), _at_one_index), name="sum_nonnegative", at=at)
    simplifying.from_facts_alone(script)


def _at_one_index(script: Script) -> None:
    """The loss is mostly one bound times factors whose signs are evident."""
    if not script.attempt(factoring.by_factors, share=0.5):
        script.finish()


def _by_premises(sketch: Script, k: Var) -> Iterator[Expr]:
    """A premise takes out a term, and leaves no earlier or later member of its family in its place."""
    if not rounds.universals(sketch) or not sketch.attempt_easily(rounds.add_instances, 1, Reach.PREMISES):
        return
    gap, seen = sketch.gap, set[Poly]()
    derived = {
        fact: sketch.context.facts.get(fact) for fact in sketch.generations if k.name in free_names(fact)
    }
    own = [term for term in shapes.unknowns(gap) if op_of(term) and k.name in free_names(term)]
    for less in relaxations(sketch, gap, lambda fact: len(fact.terms) > 1, derived):
        left = shapes.unknowns(less)
        kept = {(op_of(term), frozenset(free_names(term))) for term in left}
        gone = [term for term in own if (op_of(term), frozenset(free_names(term))) not in kept]
        if gone and less not in seen and less.terms:
            seen.add(less)
            yield less.expr


def _by_inner_sums(sketch: Script) -> Iterator[Expr]:
    """The magnitude or the square of an inner sum goes inside it, so that the two sums can change places."""
    gap, j = sketch.gap, sketch.fresh("j")
    for monomial, weight in gap.terms.items():
        for atom, power in monomial:
            others = Poly({tuple(pair for pair in monomial if pair[0] != atom): weight})
            if sketch.context.signs(others) <= NONPOSITIVE and (bound := _above(sketch, atom, power, j)):
                yield call("add", (gap - Poly({monomial: weight})).expr, call("mul", others.expr, bound))


def _above(sketch: Script, atom: Atom, power: int | Fraction, j: Var) -> Expr | None:
    match atom.expr, power:
        case Call("Abs", (inner,)), 1:
            for term in finite.occurring(inside := sketch.scalar(inner))[:1]:
                body, rest = finite.merged(inside, term, j)
                return None if rest.terms else Bind("Sum", (j.name,), call("Abs", body), term.args)
        case Call("norm", (Bind("Sum") as term,)), 1:
            return Bind("Sum", (j.name,), call("norm", opened(term, j)), term.args)
        case Bind("Sum") as term, 2:
            return _above_square(sketch, term, j)
    return None


def _above_square(sketch: Script, term: Bind, j: Var) -> Expr:
    """The factors that are not negative serve as weights."""
    inner, factors = sketch.context.declare(j.name, range_of(term)), forms.factors(opened(term, j))
    signed = [one for one in factors if inner.scalar_if_defined(one) and inner.signs_of(one) <= NONNEGATIVE]
    weights = signed if len(signed) < len(factors) else signed[:-1]
    values = [one for one in factors if one not in weights]
    sums = (forms.product(parts) for parts in (weights, [*weights, *values, *values]))
    return call("mul", *(Bind("Sum", (j.name,), body, term.args) for body in sums))


def _by_ranges(sketch: Script, k: Var, rest: Poly) -> Iterator[Expr]:
    """Bounded factors give way to their bounds, where that leaves a sum of numbers and no mere count."""
    gap = sketch.gap
    if len(gap.terms) != 1 or finite.occurring(rest):
        return
    factors = forms.factors(gap.expr)
    opaque = [
        one for one in factors if k.name in free_names(one) and any(map(op_of, shapes.written_unknowns(one)))
    ]
    weight = forms.product([one for one in factors if one not in opaque])
    if opaque and k.name in free_names(weight) and sketch.context.signs_of(weight) <= NONPOSITIVE:
        context, outcomes = sketch.context.outcome()
        sizes = Magnitudes(sketch, context, frozenset([k.name, *outcomes.values()]))
        bodies = (at_outcome(children(one)[0], outcomes) if op_of(one) == "Expect" else one for one in opaque)
        bounds = [sizes.of(body).value for body in bodies]
        if not any(map(sizes.moves, bounds)):
            yield forms.product([weight, *bounds])


def _by_logarithms(sketch: Script, k: Var, term: Bind, rest: Poly) -> Iterator[Expr]:
    """A logarithm grows so slowly that its value at one end is bound enough."""
    gap, (first, last) = sketch.gap, term.args
    slow = [one for one in shapes.terms_of([gap.expr], "log") if k.name in free_names(one)]
    plain = not any(op_of(unknown) for one in slow for unknown in shapes.written_unknowns(one))
    if slow and plain and not shapes.binders_of([rest.expr], "Sum"):
        grows = any(free_names(one) & free_names(last) for one in shapes.terms_of([rest.expr], "log"))
        yield shapes.replaced(
            gap.expr, {one: substitute(one, {k.name: last if grows else first}) for one in slow}
        )
