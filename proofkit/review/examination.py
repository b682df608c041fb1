"""One step, from its notation to its status."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

from proofkit.model.review import Status, Use
from proofkit.reader.claims import shown
from proofkit.reader.dependence import written_out
from proofkit.reader.links import Link
from proofkit.reader.moods import Mood
from proofkit.reader.products import Misfit
from proofkit.reader.readings import Ambiguous, each_reading
from proofkit.reader.syntax.parser import Unread
from proofkit.reader.terms import SEALED, Term, is_the_authors, key, visible, walk
from proofkit.review import sampling, suspicion
from proofkit.review.attempts import Attempt, Plan, prepared
from proofkit.review.facts import TEXTBOOK, Facts
from proofkit.review.notation import symbol_use
from proofkit.review.outcomes import StepOutcome
from proofkit.review.prover import CachingProver
from proofkit.review.proving import RouteSearch
from proofkit.review.residue import residue
from proofkit.review.setting import StepSetting
from proofkit.review.steps import is_assumed
from proofkit.review.suspicion import SuspectedSlip

MAX_UNKNOWN = 14  # signs in a side that is one piece of unknown notation


def examine(facts: Facts, prover: CachingProver, step: Link, barred: Collection[Link] = ()) -> StepOutcome:
    """`barred` holds the lines that are suspect."""
    if is_assumed(facts.paper, step):
        return StepOutcome(Status.ASSUMED)
    try:
        links = [step, *_converse(step)]
        settings = [
            setting
            for link in links
            for setting in each_reading(partial(StepSetting, facts, link, barred=barred))
        ]
        first = settings[0]
        symbols = [
            symbol_use(part, first.span(part), _definition(first, part))
            for part in dict.fromkeys(visible(first.relation))
            if part.op == "symbol" and is_the_authors(part)
        ]
        outcome = replace(_settled(settings, prover), symbols=symbols)
    except Unread as piece:
        return _unread(str(piece))
    except Misfit as shapes:
        outcome = StepOutcome(Status.OPEN, {"remark": f"As read, it joins {shapes}."})
    except Ambiguous as questions:
        outcome = StepOutcome(Status.OPEN, {"remark": f"It has too many readings: {questions}."})
    except RecursionError:
        return _unread("a formula that is nested too deeply")
    # The search is short, so more facts can crowd out those that settle the step.
    if outcome.status is Status.OPEN and (fewer := facts.without_stated_assumptions(step)):
        again = examine(fewer, prover, step, barred)
        outcome = again if again.status is Status.CERTIFIED else outcome
    is_cited = outcome.status is Status.OPEN and facts.cites_literature(step)
    return replace(outcome, status=Status.CITED) if is_cited else outcome


def _unread(piece: str) -> StepOutcome:
    return StepOutcome(Status.UNREAD, {"remark": f"The reader stopped at {piece}"})


def _converse(step: Link) -> list[Link]:
    """After "if and only if", the line before must also follow from this one."""
    if not (step.both_ways and step.premise):
        return []
    stated = replace(step, both_ways=False, premise=None, previous=None, following=None, mood=Mood.ASSUMED)
    return [replace(step.premise, premise=stated, previous=None, following=None, both_ways=True)]


def _settled(settings: Sequence[StepSetting], prover: CachingProver) -> StepOutcome:
    situation = "\n".join(setting.situation for setting in settings)
    match prover.noted_open(situation):
        case [str(remark), str(needs)]:
            return _open(settings[0], remark, needs)
    if any(_hides_what_may_diverge(setting.relation) for setting in settings):
        return _open(settings[0], "Whether it is finite depends on a term that was not opened.", "")
    sampling.point_at.cache_clear()
    searches = [RouteSearch(setting, prover) for setting in settings]
    proofs: list[Attempt] = []
    for search in searches:
        if not (proof := search.proof()):
            break
        proofs.append(proof)
    if len(proofs) == len(searches):
        return _certified(proofs)
    last, remark, needs = searches[len(proofs)], "", ""
    if last.conditional:
        needs = " and ".join(last.conditional.unmet)
        remark = "It follows from a fact with a condition, which was not shown to hold here."
    elif proofs:
        remark = "It is certified on one reading only."
    elif outcome := _false(searches):
        return outcome
    elif last.is_plausible:
        remark, needs = "It holds at every point tried, but no proof was found.", last.residue
    prover.note_open(situation, [remark, needs])
    return _open(settings[0], remark, needs)


def _hides_what_may_diverge(step: Term) -> bool:
    """In `R(f) < ∞`, R may take the value ∞, though every symbol is read as a number."""
    if step.name != "finite":
        return False
    parts = list(walk(step))
    has_a_limit = any(part.op in ("sum", "integral", "mean") for part in parts)
    return not has_a_limit or any(part.is_called or part.form == SEALED for part in parts)


def _open(setting: StepSetting, remark: str, needs: str) -> StepOutcome:
    step = setting.step
    for side, printed in zip(setting.relation.args, (step.left, step.right), strict=True):
        is_unknown = side.form == SEALED and "<" not in side.name.rpartition(" ")[2][1:]
        if is_unknown and len(side.name.split()) > MAX_UNKNOWN:
            return _unread(printed.tex)
    with setting.spans():
        needs = needs or shown(residue(written_out([setting.relation], setting)[0]))
    read = prepared(setting, Plan(setting.relation))
    # A line that turns out to be suspect may have hidden the definition that settles the step.
    symbols = (part for part in visible(setting.relation) if part.op == "symbol")
    defining = (premise.fact.link for symbol in symbols for premise in setting.definitions(symbol)[:1])
    lines = frozenset(link.position for link in defining)
    return StepOutcome(Status.OPEN, {**read.as_fields(), "needs": needs, "remark": remark}, lines=lines)


def _from(status: Status, attempts: Sequence[Attempt], **said: object) -> StepOutcome:
    uses = {
        Use(*used.place, fact.kind, used.tex): used.position
        for attempt in attempts
        for fact in attempt.facts
        for used in fact.links
        if fact.kind != TEXTBOOK
    }
    provided = list(dict.fromkeys(proviso for attempt in attempts for proviso in attempt.provisos))
    fields = {**attempts[0].as_fields(), "provided": provided, **said}
    return StepOutcome(status, fields, uses, frozenset(uses.values()))


def _certified(proofs: Sequence[Attempt]) -> StepOutcome:
    # Of several readings, one that is no tautology is the one to show.
    proofs = sorted(proofs, key=lambda proof: len({*map(key, proof.plan.relation.args)}) == 1)
    attempts = [each for proof in proofs for each in (proof, *proof.supports)]
    places = dict.fromkeys(str(place) for proof in proofs for place in proof.unread_statements)
    remark = f"What the words at {' and '.join(places)} ask for was not checked." if places else ""
    return replace(
        _from(Status.CERTIFIED, attempts, remark=remark), proofs=[each.settled for each in attempts]
    )


def _definition(setting: StepSetting, symbol: Term) -> Link | None:
    """Its definition, if that is one for the whole paper."""
    fact = next((premise.fact for premise in setting.definitions(symbol)), None)
    is_general = fact and fact.kind == "definition" and not fact.is_local and fact.link.sign != "=:"
    return fact.link if fact and is_general else None


def _false(searches: Sequence[RouteSearch]) -> StepOutcome | None:
    """On every reading."""
    findings = []
    is_confirmed = searches[0].setting.is_confirmed
    for search in searches:
        if search is not searches[0] and (search.proof() or search.conditional):
            return None
        found = suspicion.finding(search)
        if (
            not found
            and is_confirmed
            and suspicion.is_fully_read(search)
            and (failure := suspicion.counterexample(search))
        ):
            found = SuspectedSlip(failure)
        if not found:
            return None
        findings.append(found)
    failures, first = [found.failure for found in findings], findings[0]
    status = Status.REFUTED if is_confirmed else Status.SUSPECT
    witness = dict(first.failure.settled.result.witness)
    outcome = _from(status, failures, repair=first.edit, witness=witness, remark=first.remark)
    repairs = [found.repaired for found in findings if found.repaired]
    return replace(
        outcome,
        lines=outcome.lines
        | {link.position for each in repairs for fact in each.facts for link in fact.links},
        failures=[
            (found.failure.settled, found.repaired.settled if found.repaired else None) for found in findings
        ],
    )
