"""A step with some facts, written as one statement for the checker."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from proofkit.formats.latex.files import Place
from proofkit.model.document import Statement
from proofkit.model.results import ClaimResult
from proofkit.reader.claims import Written, shown, written
from proofkit.reader.dependence import written_out
from proofkit.reader.naming import LEVELS, NAMED, Names
from proofkit.reader.spelling import stem_word, word_for
from proofkit.reader.terms import NOT_NEGATIVE, SEALED, Term, key, loose, visible, walk
from proofkit.review.facts import PaperFact
from proofkit.review.moves import Move, as_hypothesis, changes_an_argument, is_a_plain_swap, is_hidden
from proofkit.review.outcomes import Settled
from proofkit.review.setting import ASSUMED, StepSetting

MAX_ARGUMENTS, MAX_LENGTH = 4, 2_500
AS_PRINTED = len(LEVELS)  # the level at which nothing is named


@dataclass(frozen=True)
class Plan:
    relation: Term
    moves: tuple[Move, ...] = ()
    level: int = AS_PRINTED
    spans: int = ASSUMED
    unfolds_all: bool = False
    named: frozenset[str] = frozenset()  # the keys of further terms that get names


@dataclass(frozen=True)
class Attempt:
    plan: Plan
    written: Written
    statement: Statement
    facts: Sequence[PaperFact]
    provisos: Sequence[str]
    result: ClaimResult | None = None
    supports: Sequence[Attempt] = ()  # proofs of the conditions of its facts
    unmet: Sequence[str] = ()  # the conditions that have none
    unread_statements: Sequence[Place] = ()

    @property
    def settled(self) -> Settled:
        if self.result is None:
            raise ValueError("this attempt was never settled")
        return Settled(self.statement, self.result)

    def as_fields(self) -> dict[str, Any]:
        """Of a `Step`."""
        return {
            "claim": self.statement.claim,
            "variables": dict(self.written.variables),
            "given": list(self.statement.given),
            "names": dict(self.written.stands_for),
            "symbols": self._symbols(),
            "checked": self.result,
        }

    def _symbols(self) -> dict[str, str]:
        """The paper's spelling of each name, in the claim and in the terms that its variables stand for."""
        moved = (term for move in self.plan.moves for term in (move.old, move.new))
        parts = (part for part in walk(self.plan.relation, *moved) if part.op == "symbol")
        named = {
            name: term for name, term in self.written.spelt.items() if name not in self.written.stands_for
        }
        spelt = {(word_for if part.form == SEALED else stem_word)(part): _spelling(part) for part in parts}
        for name, term in named.items():
            spelt[name + "()" * ("#" in _spelling(term))] = _spelling(term)
        return spelt

    def with_result(self, result: ClaimResult) -> Attempt:
        return replace(self, result=result)


def _spelling(symbol: Term) -> str:
    """A sealed one has numbered holes for its letters. They stay open if the claim lists its arguments."""
    if symbol.form != SEALED or not all(arg.is_plain or arg.op == "number" for arg in symbol.args):
        return symbol.name
    letters = {f"#{at}": arg.name for at, arg in enumerate(symbol.args, 1)}
    return re.sub(r"#\d+", lambda hole: letters.get(hole[0], hole[0]), symbol.name)


def claim_and_hypotheses(plan: Plan) -> tuple[list[Term], list[PaperFact]]:
    """With the facts that they draw on."""
    terms, facts = [plan.relation], []
    for move in plan.moves:
        is_unfolded = move.unfolds and (plan.unfolds_all or loose(move.old) or is_hidden(move.old, terms))
        is_swapped = plan.unfolds_all and is_a_plain_swap(move, terms)
        if is_unfolded or is_swapped or changes_an_argument(move, terms):
            unfolded = [move.applied(term) for term in terms]
            facts += [move.premise.fact] * (unfolded != terms)
            terms = unfolded
        elif (hypothesis := as_hypothesis(move, terms)) and key(hypothesis) not in map(key, terms[1:]):
            terms.append(hypothesis)
            facts.append(move.premise.fact)
    return terms, facts


def prepared(setting: StepSetting, plan: Plan) -> Attempt:
    terms, facts = claim_and_hypotheses(plan)
    with setting.spans(plan.spans):
        lowered = written_out(terms, setting)
    # A name is a number, and so would be finite whatever it stands for.
    has_names = plan.level < AS_PRINTED and plan.relation.name != "finite"
    names = Names(lowered, LEVELS[plan.level], plan.named) if has_names else None
    text = written(names.terms if names else lowered, names)
    provisos = [f"{term} is defined" for term in dict.fromkeys(text.defined.values())]
    for symbol in dict.fromkeys(part for term in terms for part in visible(term) if part.op == "symbol"):
        if plan.spans and (span := setting.span_of(symbol, plan.spans == ASSUMED)):
            facts += filter(None, [span.source])
            provisos += [f"{shown(symbol)} {_as_proviso(span.interval)}"] * (span.source is None)
    statement = Statement(text.claim, text.variables, [*dict.fromkeys((*text.given, *text.defined))])
    return Attempt(plan, text, statement, list(dict.fromkeys(facts)), list(dict.fromkeys(provisos)))


def _as_proviso(interval: str) -> str:
    if interval.startswith("int"):
        return "is a whole number > 0"
    return ">= 0" if interval == NOT_NEGATIVE else "> 0"


def is_too_tangled(attempt: Attempt) -> bool:
    """Whether a function has so many arguments that the table of a finite model would not end, or the
    claim is too long for any short search."""
    is_long = sum(map(len, (attempt.statement.claim, *attempt.statement.given))) > MAX_LENGTH
    return (is_long and attempt.plan.level > 0) or any(
        len(term.args) > MAX_ARGUMENTS and term.form != NAMED for term in attempt.written.spelt.values()
    )


def has_structure(term: Term) -> bool:
    """Whether naming could hide something that a proof might need."""
    return any(part.op in LEVELS[0] for part in walk(term))
