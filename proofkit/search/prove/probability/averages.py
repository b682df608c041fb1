"""Bounds on sums and expectations, from bounds on what is summed or averaged.

Each average is replaced by its body, to first order, and the result is shown everywhere. The average of that
expression is the gap itself. This is the proof of the inequalities of Markov, Chebyshev and Jensen alike.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping
from itertools import islice, permutations
from typing import cast

from proofkit.language.operators import is_conditional, range_of
from proofkit.language.outcomes import as_random, at_outcome
from proofkit.language.tree import (
    INFINITY,
    Bind,
    Call,
    Expr,
    Var,
    call,
    children,
    free_names,
    minus,
    num,
    op_of,
    opened,
    substitute,
    walk,
)
from proofkit.search.prove import shapes, simplifying
from proofkit.search.prove.facts import rounds
from proofkit.search.prove.facts.rounds import Reach
from proofkit.search.prove.probability import conditioning
from proofkit.search.prove.script import Function, Script, Stuck
from proofkit.trusted.algebra.polynomial import ONE, ZERO, Poly
from proofkit.trusted.algebra.signs import NONNEGATIVE, NULL
from proofkit.trusted.proof import Goal

KINDS = ("Expect", "Sum", "Normal", "Normal2", "Mean", "Lebesgue", "At")
_THEOREMS = {
    "Sum": ("sum_nonnegative", "ab"),
    "Normal": ("normal_nonnegative", "mq"),
    "Normal2": ("pair_nonnegative", "pqc"),
}
_SKETCHED = ("Expect", "At", "Sum", "Mean")
_WEIGHTED = ("Sum", "Lebesgue")
_MAX_NESTING = 4
_MAX_AVERAGED = 4
_MAX_RELAXED = 24
_MAX_WEIGHTS = 2


def by_pointwise_bound(script: Script) -> None:
    gap = script.gap
    terms = averages_in(gap)
    if not terms or script.times("pointwise") >= _MAX_NESTING or not script.first_time(_visit(terms[0])):
        raise Stuck
    if terms[0].op == "Expect" and any(
        is_conditional(node) for fact in rounds.universals(script) for node in walk(fact)
    ):
        rounds.add_instances(script, 0, Reach.PREMISES)
    if terms[0].op == "Sum" and _add_totals(script):
        if simplifying.is_settled(script):
            return
        gap = script.gap
    sources = conditioning.sources(script) if terms[0].op == "Expect" else []
    if any(script.attempt(_through, gap, given, share=0.5) for given in sources):
        return
    if script.comparison.op == "==":
        _through(script, gap, None)
        return
    targets = (gap, *relaxations(script, gap, lambda fact: bool(averages_in(fact))))
    if not any(script.attempt(_through, target, None, share=0.8) for target in targets):
        _add_nonnegative(script, terms[0], *_first_order(script, gap, adjusted=True))
        script.finish_lightly()


def _add_totals(script: Script) -> bool:
    """What premises say of the sum of each row, for the rows that the goal's sums run along."""
    members = [children(node) for node in dict.fromkeys(walk(script.gap.expr)) if op_of(node) == "index"]
    added = False
    for fact in rounds.universals(script):
        if op_of(fact.body) in ("==", "<=") and op_of(total := children(fact.body)[0]) == "Sum":
            own = {children(node)[0] for node in walk(total) if op_of(node) == "index"}
            rows = (place for owner, *places in members if owner in own for place in places)
            for row in filter(script.in_scope, dict.fromkeys(rows)):
                added |= script.first_time(("total", fact, row)) and script.attempt_easily(
                    Script.instance, fact, row
                )
    return added


def are_alike(script: Script) -> bool:
    """Whether the averages in the goal are all over one range."""
    return len({*map(over, shapes.terms_of(shapes.unknowns(script.gap), *KINDS))}) == 1


def are_squared(script: Script) -> bool:
    return any(atom.op in KINDS and k > 1 for monomial in script.gap.terms for atom, k in monomial)


def are_divergences(script: Script) -> bool:
    """Whether the goal adds up divergences and sums over one range, and nothing else."""
    several = len(shapes.terms_of([script.goal.relation], "KL", "entropy")) > 1
    return several and all(atom.op == "Sum" for atom in script.gap.atoms) and are_alike(script)


def are_left(script: Script) -> bool:
    """Whether the goal has an average that has not yet been gone into."""
    return any(_visit(term) not in script.tried for term in averages_in(script.gap))


def through_facts(script: Script) -> None:
    """Where a theorem has bounded a term of the goal by an average."""
    derived = {fact: poly for fact, poly in script.context.facts.items() if fact in script.generations}
    replaced = [script.gap] * any(op_of(term) == "Expect" for term in script.context.values)
    relaxed = relaxations(script, script.gap, lambda fact: bool(averages_in(fact)), derived)
    if script.times("pointwise") >= _MAX_NESTING or not script.first_time(
        ("pointwise", script.goal.relation)
    ):
        raise Stuck
    # Those in which the bound has taken the place of the goal's own averages come first.
    own = set(averages_in(script.gap))
    found = islice(filter(averages_in, relaxed), _MAX_RELAXED)
    targets = [
        *filter(averages_in, replaced),
        *sorted(found, key=lambda one: own <= set(shapes.unknowns(one))),
    ]
    if not any(script.attempt(_through, target, None, share=0.5) for target in targets[:_MAX_AVERAGED]):
        raise Stuck


def _through(script: Script, target: Poly, given: Expr | None) -> None:
    names, body = _first_order(script, target)
    first, equal = averages_in(target)[0], script.comparison.op == "=="
    add, weighted = _add_zero if equal else _add_nonnegative, _with_weights(script, first, names, target)
    if given is not None:
        script.theorem("zero_mean_given" if equal else "expectation_nonnegative_given", U=body, G=given)
    elif not any(script.attempt(add, first, names, other, share=0.4) for other in weighted):
        add(script, first, names, body)
    if not simplifying.is_settled(script):
        rounds.add_instances(script, 1)
        script.finish_lightly()


def _with_weights(script: Script, first: Call | Bind, names: list[Var], target: Poly) -> Iterator[Expr]:
    """Where weights add up to 1, a constant is better spread as they are than evenly."""
    context = script.context
    sums = (side for fact in context.facts if op_of(fact) == "==" for side in children(fact)[:1])
    totals = [t for t in sums if isinstance(t, Bind) and t.op in _WEIGHTED and over(t) == over(first)]
    present = free_names(target.expr)
    weights = [
        opened(total, *names)
        for total in dict.fromkeys(totals)
        if context.scalar_if_defined(total) == ONE and free_names(total) <= present
    ]
    # The weights that most terms of the target carry come first.
    weights.sort(
        key=lambda w: -sum(free_names(w) - {names[0].name} <= free_names(t) for t in averages_in(target))
    )
    del weights[_MAX_WEIGHTS:]
    for weight in weights:
        yield _first_order(script, target, weight=weight)[1]
    for one, other in permutations(weights, 2):
        yield call("add", _first_order(script, target, weight=one)[1], minus(one, other))
    if len(weights) == 2:
        yield _first_order(script, target, weight=call("div", call("add", *weights), num(2)))[1]


def add_facts(script: Script) -> bool:
    """The averages of what theorems and premises say, at one point, of the functions under the averages."""
    terms = averages_in(script.gap)
    opaque = [term for term in terms if any(op_of(node) in ("apply", "grad") for node in walk(term))]
    if not opaque or terms[0].op not in _SKETCHED or not script.first_time(("averaged", over(terms[0]))):
        return False
    names, body = _first_order(script, script.gap)
    inner, outcomes = script.context.outcome() if not names else (script.context, {})
    for name in names:
        inner = inner.declare(name.name, range_of(cast(Bind, terms[0])))

    def there(expr: Expr) -> Expr:
        return at_outcome(expr, outcomes) if outcomes else expr

    sketch = script.branch(Goal(inner, inner.statement(call(">=", there(body), num(0)))))
    if not sketch.attempt(rounds.add_instances, 0, Reach.BASIC, share=0.15, thorough=False):
        return False
    forms = (sketch.context.scalar_if_defined(there(body_of(term, names))) for term in opaque)
    wanted = {u for form in forms if form for u in shapes.unknowns(form) if op_of(u)}
    found = [
        fact
        for fact in shapes.known(sketch.context)
        if fact not in shapes.known(inner) and sketch.context.signs(fact) <= NONNEGATIVE
        if not wanted.isdisjoint(shapes.unknowns(fact))
    ]
    # A gradient at a further point would need a mean of its own.
    present = _gradients(there(body), *(fact.expr for fact in shapes.known(inner)))
    found = [fact for fact in found if _gradients(fact.expr) <= present] or found
    found.sort(key=lambda fact: (-len(wanted.intersection(shapes.unknowns(fact))), len(fact.atoms)))
    bodies = [as_random(fact.expr, outcomes) for fact in found[:_MAX_AVERAGED]]
    if not names:  # what it takes for one to have a mean serves the others too
        bodies = [body for body in bodies if script.attempt(Script.normal, call("Expect", body), share=0.3)]
    added = (script.attempt(_add_nonnegative, terms[0], names, b, share=0.15, thorough=False) for b in bodies)
    return sum(added) > 0


def _gradients(*exprs: Expr) -> set[Expr]:
    return set(shapes.terms_of(exprs, "grad"))


def over(term: Call | Bind) -> tuple[Expr | str, ...]:
    """What an average is taken over."""
    if term.op == "At":
        return term.op, children(term.args[0])[1], term.args[1]
    return (term.op,) if term.op == "Expect" else (term.op, *term.args)


def _visit(term: Call | Bind) -> Hashable:
    """Inside a conditional mean the goal's own stand at a new outcome, and are not worth going into again."""
    return "pointwise", over(term)[:2] if term.op == "At" else over(term)


def averages_in(poly: Poly) -> list[Call | Bind]:
    """The averages that are taken over the same range or law as the first."""
    found = [u for u in shapes.unknowns(poly) if isinstance(u, Call | Bind) and u.op in KINDS]
    found = [term for term in found if term.op != "Sum" or INFINITY not in term.args]
    return [term for term in found if over(term) == over(found[0])]


def relaxations(
    script: Script,
    gap: Poly,
    is_relevant: Callable[[Poly], bool],
    facts: Mapping[Expr, Poly | None] | None = None,
) -> Iterator[Poly]:
    """The gap less a multiple of a premise, chosen to cancel what the two have in common."""
    context = script.context
    for stated, poly in (script.stated() if facts is None else facts).items():
        if poly is None or not is_relevant(fact := -poly if op_of(stated) in ("<", "<=") else poly):
            continue
        terms = sorted(shapes.plain_unknowns(fact), key=lambda u: not op_of(u))
        pairs = [(shapes.linear_in(gap, u), shapes.linear_in(fact, u)) for u in terms]
        others = (atom.expr for atom in fact.atoms if atom.expr not in terms)
        pairs += [(shapes.linear_in_term(gap, u), shapes.linear_in_term(fact, u)) for u in others]
        ratios = [(ours[0], theirs[0]) for ours, theirs in pairs if ours and theirs]
        ratios += [(_unaveraged(gap) + shift, _unaveraged(fact)) for shift in (ZERO, ONE, -ONE)]
        for above, below in dict.fromkeys(ratios):
            weight = context.scalar_if_defined(call("div", above.expr, below.expr))
            if (
                weight
                and weight.terms
                and (context.signs(weight) <= NONNEGATIVE or context.signs(fact) == NULL)
            ):
                yield gap - weight * fact


def _unaveraged(poly: Poly) -> Poly:
    return Poly({m: weight for m, weight in poly.terms.items() if not averages_in(shapes.unit(m))})


def body_of(term: Call | Bind, names: list[Var]) -> Expr:
    if term.op == "At":
        return children(term.args[0])[0]
    return opened(term, *names) if isinstance(term, Bind) else term.args[0]


def _first_order(
    script: Script, poly: Poly, adjusted: bool = False, weight: Expr | None = None
) -> tuple[list[Var], Expr]:
    """An expression whose average is `poly`, with the names that the average binds.

    If `adjusted`, it also uses a known mean or variance.
    """
    terms, unknowns = averages_in(poly), shapes.unknowns(poly)
    if not terms:
        raise Stuck
    if script.comparison.op == "==":  # a tangent would only be a bound
        terms = [term for term in terms if shapes.linear_in(poly, term)] or terms
    first = terms[0]
    names = [
        script.fresh(stem, poly.expr) for stem in "kl"[: len(first.names) if isinstance(first, Bind) else 0]
    ]
    count = shapes.plus(minus(first.args[1], first.args[0]), 1) if first.op == "Sum" else num(1)
    constant = poly.expr
    parts: list[Expr] = []
    for term in terms:
        slope = shapes.slope(poly.expr, term, unknowns)
        parts.append(call("mul", slope, body_of(term, names)))
        constant = minus(constant, call("mul", slope, term))
    for term in shapes.terms_of(unknowns, "apply"):
        # The tangent of a function at an average, whose own average is zero.
        point = term.args[1]
        inside: dict[Expr, Expr] = {
            t: call("mul", count, body_of(t, names))
            for t in shapes.terms_of([point], first.op)
            if over(t) == over(first)
        }
        if inside and term in unknowns:
            tangent = call("dot", Call("grad", term.args), minus(shapes.replaced(point, inside), point))
            parts.append(call("div", call("mul", shapes.slope(poly.expr, term, unknowns), tangent), count))
    rest = script.scalar(constant)
    if adjusted and first.op != "Expect":
        # The normal form has already turned the second moment into the variance. This turns it back.
        if first.op != "Normal" or (line := shapes.linear_in(rest, first.args[1])) is None:
            raise Stuck
        parts.append(shapes.formula("c*(z - m)**2", c=line[0].expr, z=names[0], m=first.args[0]))
        rest = line[1]
        # The tangent at the mean has a mean of 0.
        slope = substitute(shapes.slope(call("add", *parts), names[0], names), {names[0].name: first.args[0]})
        if script.context.scalar_if_defined(slope):
            parts.append(call("mul", slope, minus(first.args[0], names[0])))
    if first.op == "Expect":
        rest, inner = _without_inner_means(rest)
        parts += inner
    spread = call("mul", rest.expr, weight) if weight else call("div", rest.expr, count)
    body: Expr = call("add", spread if rest.terms else num(0), *parts)
    if first.op == "At":
        (outcome,) = free_names(first.args[1])
        body = as_random(body, script.context.outcome_named(outcome)[0])
    return names, _centred(script, body) if adjusted and first.op == "Expect" else body


def _without_inner_means(poly: Poly) -> tuple[Poly, list[Expr]]:
    """The normal form reads the mean of `dot(X, w)` as `dot(Expect(X), w)`. This gives back the bodies."""
    bodies: list[Expr] = []
    for term in shapes.terms_of(shapes.plain_unknowns(poly), "dot"):
        means, line = shapes.terms_of(term.args, "Expect"), shapes.linear_in(poly, term)
        if line and len(means) == 1 and term.args.count(means[0]) == 1:
            bodies.append(call("mul", line[0].expr, shapes.replaced(term, {means[0]: means[0].args[0]})))
            poly = line[1]
    return poly, bodies


def _add_nonnegative(script: Script, like: Call | Bind, names: list[Var], body: Expr) -> None:
    """Add that an average is not negative, as its body is nowhere negative."""
    function = Function(tuple(name.name for name in names), body)
    if like.op == "Expect":
        script.theorem("expectation_nonnegative", U=body)
    elif like.op == "At":
        script.theorem("conditional_nonnegative", U=body, G=children(like.args[0])[1])
    elif like.op == "Mean":
        law, support = children(like.args[0])
        script.theorem("mean_nonnegative", H=support, Q=law, f=function)
    elif like.op == "Lebesgue":
        _add_between(script, like, function, function)
    else:
        theorem, keys = _THEOREMS[like.op]
        script.theorem(theorem, f=function, **dict(zip(keys, like.args, strict=True)))


def _add_zero(script: Script, like: Call | Bind, names: list[Var], body: Expr) -> None:
    """Add that an average is zero, as its body is everywhere."""
    f, g = (Function(tuple(name.name for name in names), part) for part in (num(0), body))
    if like.op == "Expect":
        script.theorem("same_mean", U=num(0), V=body)
    elif like.op == "Sum":
        script.theorem("sum_congruent", f=f, g=g, **dict(zip("ab", like.args, strict=True)))
    elif like.op == "Mean":
        law, support = children(like.args[0])
        script.theorem("mean_congruent", H=support, Q=law, f=f, g=g)
    elif like.op == "Lebesgue":
        _add_between(script, like, g, f)
    else:
        raise Stuck


def _add_between(script: Script, like: Call | Bind, body: Function, above: Function) -> None:
    """For an integrand between 0 and another."""
    nothing = Function(body.names, num(0))
    script.theorem("lebesgue_between", f=body, g=nothing, h=above, a=like.args[0], b=like.args[1])


def _centred(script: Script, body: Expr) -> Expr:
    """Less its tangent at a mean that a premise has fixed. The tangent's own mean is zero."""
    fixed: dict[Expr, Expr] = {term: term for term in shapes.terms_of([body], "Expect", "Var", "Prob")}
    for x in map(Var, script.random_in(body)):
        if (mean := script.context.values.get(call("Expect", x))) is not None:
            slope = shapes.replaced(shapes.slope(body, x, [*fixed, x]), {**fixed, x: mean})
            return minus(body, call("mul", slope, minus(x, mean)))
    raise Stuck
