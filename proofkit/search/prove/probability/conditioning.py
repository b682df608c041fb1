"""Goals about what is known or independent, and the σ-algebras on which it may pay to condition."""

from __future__ import annotations

from proofkit.language.operators import OPPOSITE, is_conditional
from proofkit.language.sorts import NUMBER
from proofkit.language.tree import Bind, Call, Expr, call, children, conjuncts, num, op_of, opened, walk
from proofkit.search.prove import shapes
from proofkit.search.prove.facts import rounds
from proofkit.search.prove.facts.patterns import oriented, without_surely
from proofkit.search.prove.facts.rounds import Reach
from proofkit.search.prove.script import Function, Script, Stuck

_MAX_SOURCES = 3


def by_structure(script: Script) -> None:
    """For `known` and `independent`, which are evident once the premises are used at the right indices."""
    relation = script.comparison
    for extend in (None, _use_premises, _gather_members, _use_equations):
        if (extend is None or extend(script)) and script.evident(relation):
            script.close("evident")
            return
    raise Stuck


def _use_premises(script: Script) -> bool:
    return rounds.add_instances(script, 1, Reach.PREMISES)


def _gather_members(script: Script) -> bool:
    """The terms of a sum are known together if each is."""
    relation, added = script.comparison, False
    for binder in walk(relation.args[0]) if relation.op == "known" else ():
        if isinstance(binder, Bind) and binder.op in ("Sum", "Product", "Family") and script.in_scope(binder):
            k = script.fresh("k", binder)
            members = (
                node
                for node in walk(opened(binder, k))
                if op_of(node) == "index" and children(node)[1:] == (k,)
            )
            for member in filter(script.context.is_random, dict.fromkeys(members)):
                ends = dict(zip("ab", binder.args, strict=True))
                added |= script.offer(
                    "family_known", f=Function((k.name,), member), G=relation.args[1], **ends
                )
    return added


def _use_equations(script: Script) -> bool:
    """What equals something known is known."""
    relation, added = script.comparison, False
    equations = (without_surely(fact) for fact in script.context.facts if op_of(fact) == "surely")
    for sides in [children(one) for one in equations if op_of(one) == "==" and relation.op == "known"]:
        for own, value in (sides, sides[::-1]):
            if own in walk(relation.args[0]) and script.evident(call("known", value, relation.args[1])):
                added |= script.offer("known_if_equal", G=relation.args[1], U=own, V=value)
    return added


def sources(script: Script) -> list[Expr]:
    """What the goal and its facts condition on, the latest first."""
    facts = (fact for fact in reversed(script.context.facts) if not isinstance(fact, Bind))
    means = (node for fact in (script.goal.relation, *facts) for node in walk(fact) if is_conditional(node))
    return [given for given in dict.fromkeys(children(mean)[-1] for mean in means) if script.in_scope(given)][
        :_MAX_SOURCES
    ]


def add_facts(script: Script) -> bool:
    """The means of the facts that tie random variables together, or that speak of conditional means."""
    if "prompted" in script.tried:  # a lemma has done this for every step at once
        return False
    inside = (node for mean in script.nearby_terms("Expect") for node in walk(mean))
    wanted = {node for node in inside if op_of(node) in ("", "index") and script.context.is_random(node)}
    events = [children(fact)[0] for fact in script.context.facts if op_of(fact) == "surely"]
    added = False
    for link in (link for event in events for link in conjuncts(event) if op_of(link) in OPPOSITE):
        means = shapes.terms_of([link], "Expect_given")
        if (
            (means or len(script.random_in(link)) > 1)
            and not wanted.isdisjoint(walk(link))
            and script.first_time(("tower", link))
        ):
            added |= script.attempt(_average, link, means, share=0.3)
    return added


def _average(script: Script, link: Expr, means: list[Call | Bind]) -> None:
    op, low, high = oriented(link)
    if op == "!=" or any(script.context.typed(side).sort != NUMBER for side in (low, high)):
        raise Stuck
    for mean in means:
        script.theorem("tower", W=mean.args[0], G=mean.args[1], m=num(1), n=num(1))
    for side in (low, high):  # what it takes to go into a mean must stay a fact
        script.normal(call("Expect", side))
    script.theorem("expectation_congruent" if op == "==" else "expectation_monotone", U=low, V=high)
