"""Changing variables: prove a statement for fresh letters, and use it at any values."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial

from proofkit.language.domains import Domain
from proofkit.language.outcomes import negation
from proofkit.language.tree import Bind, Expr, Var, call, joined
from proofkit.search.prove import shapes
from proofkit.search.prove.algebra import combination
from proofkit.search.prove.script import Script, Tactic
from proofkit.trusted.algebra.polynomial import Poly

_NODE_COST = 8
_PREMISE_COST = 1_000


def fresh_letters(script: Script, count: int) -> list[Var]:
    letters: list[Var] = []
    for _ in range(count):
        letters.append(script.fresh("u", *letters))
    return letters


def have_for_all(
    script: Script, domains: Mapping[Var, Domain], premises: Sequence[Expr], conclusion: Expr, tactic: Tactic
) -> Expr:
    """Have that the premises imply the conclusion, which the tactic shows from them. Returns the lemma."""
    lemma = joined("or", [*(call("not", premise) for premise in premises), conclusion])
    for letter, domain in reversed(list(domains.items())):
        lemma = Bind("All", (letter.name,), lemma, (domain,))

    def by_fixing(inner: Script) -> None:
        for letter in domains:
            inner.use("fix", name=letter.name)
        for position, premise in enumerate(premises):
            inner.use("cases", partial(_by_failed_premise, position=position), on=negation(premise))
        if premises:
            inner.use("pick", part=len(premises))
        tactic(inner)

    script.spend(_cost(lemma, len(domains)) + _PREMISE_COST * len(premises))
    script.have(lemma, by_fixing)
    return lemma


def use(script: Script, lemma: Expr, values: Sequence[Expr]) -> None:
    script.spend(_cost(lemma, len(values)))
    script.use("instance", at_once, fact=lemma, at=list(values))


def _cost(lemma: Expr, letters: int) -> float:
    """The checker passes over the whole lemma for each letter, which a step's own charge leaves out."""
    return _NODE_COST * shapes.size(lemma) * (1 + letters)


def _by_failed_premise(script: Script, position: int) -> None:
    script.use("pick", part=position)
    script.use("parts")
    script.close("evident")


def at_once(script: Script) -> None:
    """For the conditions of an instance, which are evident or follow by adding facts."""
    if script.evident(script.goal.relation):
        script.close("evident")
    else:
        combination.linear(script)


def by_product(script: Script, factors: Sequence[Expr | Poly]) -> None:
    """For a gap that is the product of these factors, whose signs are evident."""
    script.close("positive", terms=[[-script.gap], list(factors)])
