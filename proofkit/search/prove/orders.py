"""Finding the constant of a `lesssim`."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice, product, repeat
from typing import cast

from proofkit.language.domains import Numbers
from proofkit.language.tree import (
    INFINITE,
    ZERO,
    Expr,
    Var,
    call,
    children,
    conjuncts,
    free_names,
    num,
    op_of,
    walk,
)
from proofkit.search.prove import estimates, probing, sampling, shapes
from proofkit.search.prove.algebra import monomials
from proofkit.search.prove.facts import forms
from proofkit.search.prove.script import Script, Stuck
from proofkit.trusted.proof import Goal

_SIZES = (1, 2, 4, 16, 1000)
_SPREADS = (2, 6)  # a constant must serve far out too
_ROOMS = (4, 1, 1000)
_MAX_TRIED = 9
_MAX_SHAPES = 4
_SHARE, _ONLY_SHARE = 0.3, 0.5


def by_constants(script: Script) -> None:
    """Small constants come first, and of those the ones that depend on least."""
    orders = [node for node in walk(script.goal.relation) if op_of(node) == "lesssim"]
    if orders == [script.goal.relation] and script.attempt(_by_estimate, share=0.6):
        return
    if orders == [script.goal.relation] and script.attempt(_by_exponents, children(orders[0])[0], share=0.3):
        return
    candidates = zip(*(_shapes(script, children(order)[2:]) for order in orders), strict=False)
    sized = (
        _times(size, list(factors))
        for size, (_, factors) in sorted(product(_SIZES, enumerate(candidates)), key=_rank)
    )
    plausible = (values for values in sized if not script.attempt(_fails_at_a_point, values, share=0.05))
    # A little room comes first, since samples allow too little and a sharp bound may be out of reach.
    # Samples do not tell the shapes apart where there is more than numbers, so each gets a turn early.
    plain = all(isinstance(domain, Numbers) for domain in script.context.domains.values())
    varied = any(children(order)[2:] for order in orders)
    batches = iter(lambda: [*islice(plausible, 1 + varied if plain else _MAX_SHAPES)], [])
    tries = (_times(room, values) for batch in batches for room in _ROOMS for values in batch)
    # A constant that depends on nothing has one shape, and seldom needs a second size.
    first = _SHARE if varied else _ONLY_SHARE
    shares = chain([first], repeat(_SHARE, _MAX_TRIED - 1))
    if not any(
        script.attempt(_with, values, share=share) for share, values in zip(shares, tries, strict=False)
    ):
        raise Stuck


def _by_estimate(script: Script) -> None:
    """Once the premises are put in, the constant can be read off the coefficients of the two sides."""
    low, high, *listed = children(script.goal.relation)
    if not any(map(op_of, shapes.written_unknowns(low))):
        raise Stuck
    if (found := estimates.towards(script, low, high, estimates.ABOVE)) is None:
        raise Stuck
    allowed = {*free_names(*listed), *script.context.constants}
    if script.attempt(_by_exponents, found.value, share=0.6):
        return
    above, below = (_coefficients(script, side, allowed) for side in (found.value, high))
    ratios = (call("div", call("Abs", a), call("Abs", b)) for a, b in product(above, below))
    constant = script.scalar(forms.total([num(1), *ratios]))
    if not script.attempt(_with, [constant.expr], share=0.7):
        _with(script, _times(_ROOMS[0], [constant.expr]))


def _by_exponents(script: Script, low: Expr) -> None:
    """`low` is the left side, or a bound on it."""
    _, high, *listed = children(script.goal.relation)
    allowed = {*free_names(*listed), *script.context.constants}
    constant = monomials.constant_for(script.branch(script.goal), low, high, allowed)
    (goal,) = script.apply("constants", values=[constant])
    script.reduce(goal, _term_by_term)


def _term_by_term(script: Script) -> None:
    if op_of(script.goal.relation) == "and":
        for goal in script.apply("parts"):
            script.settle(goal, _term_by_term)
    elif not script.attempt(monomials.by_exponents, share=0.6):
        script.finish()


def _coefficients(script: Script, side: Expr, allowed: set[str]) -> list[Expr]:
    groups = shapes.grouped(script.scalar(side), lambda atom: not free_names(atom.expr) <= allowed)
    return list(dict.fromkeys(weight.expr for weight in groups.values()))


def _rank(choice: tuple[int, tuple[int, object]]) -> tuple[int, int]:
    """Twice a simple shape is easier to prove than an involved one, so it soon follows the shape itself."""
    size, (place, _) = choice
    return (1, place + 2) if size == 2 and place else (size, place)


def _times(factor: int, values: list[Expr]) -> list[Expr]:
    return [call("mul", num(factor), value) if factor > 1 else value for value in values]


def _with(script: Script, values: list[Expr]) -> None:
    script.take_apart("constants", values=values)


def _fails_at_a_point(script: Script, values: list[Expr]) -> None:
    """It takes no step, unless the goal is plainly false."""
    trial = script.branch(script.goal)
    (goal,) = trial.apply("constants", values=values)
    links = [link for link in conjuncts(goal.relation) if op_of(link) in ("<=", ">")]
    branches = [trial.branch(Goal(goal.context, link)) for link in links]
    if any(probing.is_false(branch, branch.goal.relation) for branch in branches):
        return
    # Samples know nothing of what a mean or a member of a family may be.
    branches = [branch for branch in branches if not any(map(op_of, shapes.unknowns(branch.gap)))]
    if all(sampling.plausible(branch, 20, spread) for spread in _SPREADS for branch in branches):
        raise Stuck


def _shapes(script: Script, listed: tuple[Expr, ...]) -> Iterator[Expr]:
    """Of the constant: those of the premises, and simple functions of the numbers that it may depend on."""
    context, names = script.context, free_names(*listed)
    positive = (children(fact)[0] for fact in context.facts if op_of(fact) == ">")
    cited = [
        term
        for term in positive
        if free_names(term) - names and free_names(term) <= {*names, *context.constants}
    ]
    numbers = [x for x in listed if isinstance(x, Var) and isinstance(context.domains.get(x.name), Numbers)]
    generous: list[Expr] = [call("add", num(1), term) for term in cited]
    for base in dict.fromkeys((forms.product(cited), forms.product(generous))):
        yield base
        for x in numbers:
            domain = cast(Numbers, context.domains[x.name]).span
            # A constant is apt to grow towards an end that is left out.
            for end, bracket, text in zip(domain.args, domain.op, ("1/(x - e)", "1/(e - x)"), strict=True):
                if bracket in "()" and end not in (*INFINITE, ZERO):
                    for shape in (text, f"1 + {text}"):
                        yield forms.product([*forms.factors(base), shapes.formula(shape, x=x, e=end)])
            for text in ("x", "1/x", "1/x**2", "1 + x**2", "2**x", "x**2", "x**x"):
                yield forms.product([*forms.factors(base), shapes.formula(text, x=x)])
    if cited:
        yield from (forms.product([*cited, *cited]), forms.product([*generous, *generous]))
    if numbers:
        both = (shapes.formula("(1 + x**2 + 1/x**2)", x=x) for x in numbers)
        yield from (forms.product([*generous, *numbers]), forms.product([*generous, *both]))
