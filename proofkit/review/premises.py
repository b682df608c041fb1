"""A fact as one relation, with the symbols for all of whose values it holds."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from proofkit.formats.latex.manuscript import FORMULA
from proofkit.reader.matching import match, offset
from proofkit.reader.moods import Mood
from proofkit.reader.ranges import INDEX_LETTERS
from proofkit.reader.terms import (
    SEALED,
    Head,
    Term,
    relation,
    stems,
    substituted,
    walk,
)
from proofkit.review import extremes
from proofkit.review.facts import Facts, PaperFact

_DUMMIES = frozenset("abuvxyz")  # the letters of a general inequality that is given as a reason
# In "let W satisfy h(C) = g(W, C)", it is W that is defined, for that C alone.
_CHOSEN_TO = re.compile(r"\b(?:satisf(?:y|ies|ying)|for which|(?:chosen|be) (?:so|such) that)\W*$")


@dataclass(frozen=True, eq=False)
class TypedFact:
    """A fact as a relation with shapes. It holds for every value of its `variables`."""

    fact: PaperFact
    relation: Term
    variables: frozenset[Term] = frozenset()
    summed: frozenset[Term] = frozenset()  # these may only stand for the variable of a binder
    is_definition: bool = False  # its left side is a symbol, and it is an equation
    is_ambiguous: bool = False  # in a way that the readings of the step do not cover
    ranges: tuple[extremes.RangedVariable, ...] = ()  # of the variables that a supremum or a minimum bound


def variables_of(
    facts: Facts, fact: PaperFact, term: Term, is_definition: bool
) -> tuple[frozenset[Term], frozenset[Term]]:
    """The `variables` of its premise, and those that are `summed`."""
    is_a_rule = is_definition and fact.kind == "definition"
    singled = facts.quantifiers.singled_out(fact.link, or_given_a_value=fact.is_local and not is_a_rule)
    variables, summed = (
        frozenset(letter for letter in letters if letter.name not in singled)
        for letters in _general_letters(facts, fact, term, is_definition)
    )
    return variables, summed


def _general_letters(
    facts: Facts, fact: PaperFact, term: Term, is_definition: bool
) -> tuple[frozenset[Term], frozenset[Term]]:
    left, right = term.args
    plain = {part for part in walk(term) if part.is_plain}
    indices = {
        base
        for part in walk(term)
        if part.op == "symbol" and not part.form.startswith(("(", SEALED))
        for arg in part.args
        if (base := offset(arg)[0]) in plain and base.name in INDEX_LETTERS
    }
    ends = {end for part in walk(term) if part.op in ("sum", "product") for end in walk(*part.args[1:])}
    quantified = {part for part in plain if part.name in facts.quantifiers.quantified(fact.link)}
    if fact.link.mood is Mood.QUANTIFIED:
        return frozenset(), frozenset()  # it is the range, and holds only within it
    if fact.is_a_case or (is_definition and facts.glossary.is_one_of_a_list(fact.link)):
        return frozenset(), frozenset()
    if is_definition and _CHOSEN_TO.search(fact.link.sentence.words.split(FORMULA)[fact.link.index]):
        plain = quantified | indices
    if is_definition and (fact.kind == "definition" or not fact.is_local):
        # A parameter that the right side does not show may still be hidden in it.
        parameters = {base for arg in left.args if (base := offset(arg)[0]) in plain}
        shown = {
            part
            for part in parameters
            if part in walk(right) or part.name in stems(right) or part in quantified
        }
        return frozenset(
            part for part in shown if "*" not in part.name and r"\hat" not in part.name
        ), frozenset()
    arguments = {
        arg
        for part in walk(term)
        if part.is_called and part.form != SEALED
        for arg in part.args
        if arg in plain and re.fullmatch(r"(?:\\boldsymbol\{)?[u-z]\}?(?:\^\{'\})?", arg.name)
    }
    if fact.is_local:
        arbitrary = {
            part
            for part in plain
            if (part in arguments or (fact.link.mood is Mood.REASON and part.name in _DUMMIES))
            and facts.glossary.is_arbitrary(part, fact.link)
        }
        return frozenset(quantified | arbitrary), frozenset(indices - quantified)
    conditions = (
        [facts.paper.term(link) for link in facts.statements.hypotheses(fact.link.part)]
        if fact.kind == "result"
        else []
    )
    constrained = {stem for condition in conditions if condition for stem in stems(condition)} - INDEX_LETTERS
    free = quantified | (indices - ends) | (arguments if fact.kind != "line" else set())
    return frozenset(part for part in free if part.name not in constrained), frozenset()


def with_shapes_of(premise: TypedFact, step: Term) -> TypedFact:
    """A variable that is only handed to unknown functions has the shape of what the step hands them."""
    parts, shapes = list(walk(premise.relation)), {}
    for variable in premise.variables:
        slots = [(part.head, at) for part in parts for at, arg in enumerate(part.args) if arg is variable]
        theirs = {part.args[at].shape for head, at in slots for part in walk(step) if _has(part, head, at)}
        is_opaque = all(part.is_called for part in parts if variable in part.args)
        if is_opaque and len(theirs) == 1 and variable.shape not in theirs:
            shapes[variable] = variable.shaped(*theirs)
    if not shapes:
        return premise
    return replace(
        premise,
        relation=substituted(premise.relation, shapes),
        variables=frozenset(shapes.get(variable, variable) for variable in premise.variables),
        ranges=tuple((shapes.get(variable, variable), ends) for variable, ends in premise.ranges),
    )


def _has(term: Term, head: Head, at: int) -> bool:
    return term.op == "symbol" and term.head == head and at < len(term.args)


def fits(premise: TypedFact, symbol: Term) -> bool:
    return premise.is_definition and values_for(premise, premise.relation.args[0], symbol) is not None


def values_for(
    premise: TypedFact, pattern: Term, term: Term, known: Mapping[Term, Term] = {}
) -> dict[Term, Term] | None:
    values = match(pattern, term, premise.variables | premise.summed, dict(known))
    is_allowed = values is not None and all(
        new == old or new.op == "bound" for old, new in values.items() if old in premise.summed
    )
    return values if is_allowed and pattern.shape == term.shape else None


def end_to_end(links: list[Term]) -> Term | None:
    """a <= b = c < d gives a < d."""
    signs = {link.name for link in links} - {"=="}
    sign = next(
        (sign for sign, weak in (("<", "<="), (">", ">=")) if sign in signs and signs <= {sign, weak}), None
    )
    if len(links) == 1:
        return links[0] if links[0].name not in ("lesssim", "finite") else None
    if sign or signs in (set(), {"<="}, {">="}):
        return relation(sign or next(iter(signs), "=="), links[0].args[0], links[-1].args[1])
    return None
