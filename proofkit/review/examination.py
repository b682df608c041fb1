"""One step, from its notation to its status."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial

from proofkit.model.review import Status
from proofkit.reader.claims import shown
from proofkit.reader.cues import Mood
from proofkit.reader.dependence import written_out
from proofkit.reader.links import Link
from proofkit.reader.products import Misfit
from proofkit.reader.readings import Ambiguous, each_reading
from proofkit.reader.syntax.parser import Unread
from proofkit.reader.terms import SEALED, Term, visible
from proofkit.review import suspicion
from proofkit.review.attempts import Attempt, Plan, prepared
from proofkit.review.facts import Facts
from proofkit.review.prover import Prover
from proofkit.review.proving import Search
from proofkit.review.residue import residue
from proofkit.review.setting import Setting
from proofkit.review.steps import is_assumed
from proofkit.review.suspicion import Finding

MAX_UNKNOWN = 14  # signs in a side that is one piece of unknown notation


@dataclass(frozen=True)
class Outcome:
    status: Status
    attempts: Sequence[Attempt] = ()  # one for each reading; if it is certified, their proofs
    findings: Sequence[Finding] = ()
    needs: str = ""
    remark: str = ""
    symbols: Sequence[tuple[Term, str, Link | None]] = ()  # each with its interval and its definition

    @property
    def links_used(self) -> set[Link]:
        attempts = [*self.attempts, *(found.repaired for found in self.findings if found.repaired)]
        return {link for attempt in attempts for fact in attempt.facts for link in fact.links}


def examine(facts: Facts, prover: Prover, step: Link, barred: Collection[Link] = ()) -> Outcome:
    """`barred` holds the lines that are suspect."""
    if is_assumed(facts.paper, step):
        return Outcome(Status.ASSUMED)
    try:
        links = [step, *_converse(step)]
        settings = [
            setting
            for link in links
            for setting in each_reading(partial(Setting, facts, link, barred=barred))
        ]
        outcome = _settled(settings, prover)
    except Unread as piece:
        return Outcome(Status.UNREAD, remark=f"The reader stopped at {piece}")
    except Misfit as shapes:
        outcome = Outcome(Status.OPEN, remark=f"As read, it joins {shapes}.")
    except Ambiguous as questions:
        outcome = Outcome(Status.OPEN, remark=f"It has too many readings: {questions}.")
    except RecursionError:
        return Outcome(Status.UNREAD, remark="The reader stopped at a formula that is nested too deeply")
    return (
        replace(outcome, status=Status.CITED)
        if outcome.status is Status.OPEN and facts.cites_literature(step)
        else outcome
    )


def _converse(step: Link) -> list[Link]:
    """After "if and only if", the line before must also follow from this one."""
    if not (step.both_ways and step.premise):
        return []
    stated = replace(step, both_ways=False, premise=None, previous=None, following=None, mood=Mood.ASSUMED)
    return [replace(step.premise, premise=stated, previous=None, following=None, both_ways=True)]


def _settled(settings: Sequence[Setting], prover: Prover) -> Outcome:
    searches = [Search(setting, prover) for setting in settings]
    proofs: list[Attempt] = []
    for search in searches:
        if not (proof := search.proof()):
            break
        proofs.append(proof)
    first = settings[0]
    symbols = [
        (part, first.span(part), _definition(first, part))
        for part in dict.fromkeys(visible(first.relation))
        if part.op == "symbol"
    ]
    if len(proofs) == len(searches):
        return Outcome(Status.CERTIFIED, proofs, symbols=symbols)
    if not proofs and (outcome := _false(searches)):
        return replace(outcome, symbols=symbols)
    for side, printed in zip(first.relation.args, (first.step.left, first.step.right), strict=True):
        if (
            side.form == SEALED
            and "<" not in side.name.rpartition(" ")[2][1:]
            and len(side.name.split()) > MAX_UNKNOWN
        ):
            return Outcome(Status.UNREAD, remark=f"The reader stopped at {printed.tex}")
    remark = ""
    if proofs:
        remark = "It is certified on one reading only."
    elif searches[0].promising:
        remark = "It holds at every point tried, but no proof was found."
    with first.signs(True):
        needs = shown(residue(written_out([first.relation], first)[0]))
    return Outcome(
        Status.OPEN, [prepared(first, Plan(first.relation))], needs=needs, remark=remark, symbols=symbols
    )


def _definition(setting: Setting, symbol: Term) -> Link | None:
    """Its definition, if that is one for the whole paper."""
    fact = next((premise.fact for premise in setting.definitions(symbol)), None)
    return (
        fact.link
        if fact and fact.kind == "definition" and not fact.is_local and fact.link.sign != "=:"
        else None
    )


def _false(searches: Sequence[Search]) -> Outcome | None:
    """On every reading."""
    findings = []
    is_confirmed = searches[0].setting.is_confirmed
    for search in searches:
        if search is not searches[0] and search.proof():
            return None
        found = suspicion.finding(search)
        if (
            not found
            and is_confirmed
            and suspicion.is_fully_read(search)
            and (failure := suspicion.counterexample(search))
        ):
            found = Finding(failure)
        if not found:
            return None
        findings.append(found)
    return Outcome(
        Status.REFUTED if is_confirmed else Status.SUSPECT, [found.failure for found in findings], findings
    )
