"""Using a definition under a binder: `All(g(t) == e, (t, 'D'))` also says what `Sum(g(a[k]), ...)` is."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from proofkit.language.domains import Integers, Random
from proofkit.language.operators import OPPOSITE
from proofkit.language.tree import (
    ONE,
    ZERO,
    Bind,
    Call,
    Expr,
    Num,
    Var,
    call,
    children,
    free_names,
    minus,
    op_of,
    substitute,
    walk,
    with_children,
)
from proofkit.search.prove import descent, shapes, simplifying
from proofkit.search.prove.facts import forms, rounds, rules
from proofkit.search.prove.facts.forms import Forms
from proofkit.search.prove.facts.patterns import Matcher, without_surely
from proofkit.search.prove.facts.rules import OPAQUE
from proofkit.search.prove.facts.values import declared
from proofkit.search.prove.matrices import operands
from proofkit.search.prove.script import Script, Stuck

_BINDERS = ("Sum", "Product", "Expect", "Mean", "Sup", "Inf", "Lebesgue", "Integral", "Prob")
_BITS = Integers.between(ZERO, ONE)
_MAX_TERMS = 4
_MAX_SIZE = 150  # nodes, of what a definition may put in


class _Definition(NamedTuple):
    pattern: Expr  # a term that fixes all the variables of its premise, or a random variable
    value: Expr


def add_facts(script: Script) -> bool:
    """For the terms that the normal form and instances of general statements have brought in."""
    derived = (fact for fact in script.generations if fact in script.context.facts)
    return bool(_equations(script, [*derived, call(">=", script.gap.expr, ZERO)]))


def define(script: Script, term: Expr) -> None:
    """Show that a term is defined, as it equals one that is once the definitions are put in."""
    definitions = [*_definitions(script), *_conditional_means(script)]
    new = _unfolded(script, term, definitions) if op_of(term) in _BINDERS else term
    if new == term or not script.first_time(("unfolded", term)):
        raise Stuck
    script.normal(new)
    script.have(call("==", new, term), _congruent)


def _congruent(script: Script) -> None:
    known, other = script.comparison.args
    if op_of(known) != "Expect":
        descent.inside(script)
        return
    if Forms(script.context).normal(known) is None:
        known, other = other, known
    (one,), (same,) = children(known), children(other)
    if operands.is_array(script, known):
        script.theorem("same_mean_of_arrays", **operands.shape(script, known), X=one, Y=same)
    else:
        script.theorem("same_mean", U=one, V=same)
    script.finish_lightly()


def _equations(script: Script, relations: list[Expr]) -> dict[Expr, Expr]:
    comparisons = [one for one in relations if op_of(one) in OPPOSITE and not shapes.only_defines(one)]
    terms: list[Expr] = [*shapes.terms_of(comparisons, *_BINDERS)]
    terms += [at.args[0] for at in shapes.terms_of(comparisons, "At") if op_of(at.args[0]) == "Expect_given"]
    if definitions := list(_definitions(script)) if terms else []:
        pairs = [(term, _unfolded(script, term, definitions)) for term in terms]
    else:
        pairs = [(term, _picked_out(_with_diagonal(term))) for term in terms]
    pairs = [(term, _without_idle_powers(script, new)) for term, new in pairs]
    changed = [pair for pair in pairs if pair[0] != pair[1] and script.first_time(("unfolded", pair[0]))]
    return {
        old: new
        for old, new in changed[:_MAX_TERMS]
        if script.deriving(partial(_equate, old=old, new=new), 0)
    }


def is_settled(script: Script) -> bool:
    """The equations stay, even if they are not enough."""
    facts = () if script.times("unfolded") else script.context.facts
    stated = (fact for fact in facts if fact not in script.generations)
    equal = _equations(script, [script.goal.relation, *stated])
    if not equal or script.attempt(simplifying.from_facts_alone, share=0.15):
        return bool(equal)
    unfolded = shapes.replaced(script.goal.relation, equal)
    return unfolded != script.goal.relation and script.attempt(_through, unfolded, equal, share=0.6)


def _through(script: Script, relation: Expr, equal: dict[Expr, Expr]) -> None:
    for old, new in equal.items():  # left to itself, an equation might be used to fold the goal up again
        script.attempt_easily(Script.replace, old, new)
    # A definition that nothing needs any more could only put its family back in place of a parameter.
    stated = [fact for fact in script.context.facts if fact not in script.generations]
    for fact in rounds.universals(script):
        others = free_names(relation, *(one for one in stated if one != fact and not _declares(one)))
        if op_of(fact.body) == "==" and free_names(_spine(children(fact.body)[0])[0]).isdisjoint(others):
            script.tried |= {("used up", fact)}
    script.have(relation, essential=True)
    simplifying.from_facts_alone(script)


def _declares(fact: Expr) -> bool:
    """Whether it says no more than a domain does: that a member is defined, or lies beyond some number."""
    while isinstance(fact, Bind):
        fact = fact.body
    return shapes.only_defines(fact) or any(isinstance(side, Num) for side in children(fact))


def _equate(script: Script, old: Expr, new: Expr) -> bool:
    if op_of(old) == "Expect_given":
        return script.attempt(_conditionally, old, new, share=0.5)
    if op_of(old) == "Expect" and Forms(script.context).normal(old) is None:
        script.attempt(Script.normal, new, share=0.4)
    return script.attempt(Script.have, call("==", old, new), _congruent, share=0.4)


def _conditionally(script: Script, old: Expr, new: Expr) -> None:
    (body, given), same = children(old), children(new)[0]
    script.theorem("same_conditional_mean", U=body, V=same, G=given)


def _definitions(script: Script) -> Iterator[_Definition]:
    for rule in map(rules.of_premise, rounds.universals(script)):
        for link in rule.links if not rule.given else ():
            yield from _solved(link, set(rule.domains))
    for fact in script.context.facts:
        if op_of(fact) == "surely":
            yield from (
                one for one in _solved(without_surely(fact), set()) if script.context.is_random(one.pattern)
            )


def _conditional_means(script: Script) -> Iterator[_Definition]:
    """What a premise calls a conditional mean. It is better folded, but has only the moments of that mean."""
    for fact in script.premises:
        match without_surely(fact):
            case Call("==", (Call("Expect_given") as mean, Var() as name)) if name.name not in free_names(
                mean
            ):
                yield _Definition(name, mean)


def _solved(link: Expr, variables: set[str]) -> Iterator[_Definition]:
    if op_of(link) == "==" and shapes.size(value := children(link)[1]) <= _MAX_SIZE:
        head, points = _spine(pattern := children(link)[0])
        if isinstance(head, Var):
            fixed = head.name not in {*variables, *free_names(value)}
            plain = all(isinstance(x, Var | Num) or op_of(x) in OPAQUE for x in points)
        else:
            fixed, plain = bool(free_names(head) - variables - free_names(value)), op_of(head) in _BINDERS
        if fixed and plain and variables <= free_names(pattern) and (variables or not free_names(*points)):
            yield _Definition(pattern, value)


def _with_diagonal(term: Expr) -> Expr:
    """A double sum that leaves out the diagonal, with all its terms and less those."""
    match term:
        case Bind("Sum", (i,), Bind("Sum", (j,), Call("If", (Call("!=", sides), body, Num(0))), ends), own):
            if {*sides} == {Var(i), Var(j)} and ends == own:
                row = minus(Bind("Sum", (j,), body, ends), substitute(body, {j: Var(i)}))
                return Bind("Sum", (i,), row, own)
    return term


def _without_idle_powers(script: Script, term: Expr) -> Expr:
    """A random variable that is 0 or 1 is its own square."""
    match term:
        case Call("pow", (base, Num(power))) if power > 0 and script.in_scope(base):
            if isinstance(domain := declared(script.context, base), Random) and domain.outcomes == _BITS:
                return base
    return with_children(term, (_without_idle_powers(script, part) for part in children(term)))


def _picked_out(term: Expr) -> Expr:
    """A double sum, with the one term of the inner sum that an equation picks."""
    match term:
        case Bind("Sum", names, Bind("Sum", (j,), body, _), ends):
            for factor in (factors := forms.factors(body)):
                match factor:
                    case Call("Indicator", (Call("==", sides),)) if sides.count(Var(j)) == 1:
                        rest = forms.product([one for one in factors if one is not factor])
                        return Bind("Sum", names, substitute(rest, {j: sides[sides[0] == Var(j)]}), ends)
    return term


def _spine(term: Expr) -> tuple[Expr, tuple[Expr, ...]]:
    if op_of(term) not in ("index", "apply"):
        return term, ()
    head, points = _spine(children(term)[0])
    return head, (*points, *children(term)[1:])


def _unfolded(script: Script, term: Expr, definitions: list[_Definition]) -> Expr:
    bound = {name for node in walk(term) if isinstance(node, Bind) for name in node.names}
    matcher = Matcher(script, Forms(script.context), {}, lambda name, value: True)

    def rewritten(expr: Expr) -> Expr:
        expr = with_children(expr, map(rewritten, children(expr)))
        for pattern, value in definitions:
            own = {name for name in free_names(pattern) if name[0] != "?"}
            if (
                op_of(expr) == op_of(pattern)
                and own <= free_names(expr)
                and bound.isdisjoint(free_names(value))
            ):
                for match in matcher.match(pattern, expr, {}):
                    return substitute(value, match)
        return expr

    return with_children(term, map(rewritten, children(term)))
