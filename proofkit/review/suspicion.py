"""Decides whether a step that was not certified is probably wrong, and not only short of a fact.

It must be false at a point that meets every fact found. That alone shows little, since a fact may have been
missed. So a small edit must also make it certified, and exactly: such a coincidence is rarely chance.
A sum whose terms have a stray index needs no such edit.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from proofkit.language.operators import REVERSED
from proofkit.reader.naming import LEVELS, is_whole_index
from proofkit.reader.terms import (
    SCALAR,
    ZERO,
    Term,
    atoms,
    is_fresh,
    key,
    negated,
    relation,
    size,
    stems,
    walk,
)
from proofkit.review import sampling
from proofkit.review.attempts import Attempt, Plan, has_structure, prepared
from proofkit.review.degenerate import is_degenerate
from proofkit.review.edits import DIFFERENCE, NUMBER, POWER, SYMBOL, Edit, edits
from proofkit.review.facts import TEXTBOOK
from proofkit.review.line_before import LineBefore
from proofkit.review.lost_means import with_means_restored
from proofkit.review.particulars import particular_routes
from proofkit.review.proving import RouteSearch, is_refuted
from proofkit.review.routes import Route, constraints, everything, seems_true
from proofkit.review.steps import subject
from proofkit.review.strays import stray_index
from proofkit.review.trials import RouteTrial

MAX_SIZE = 250
SHORT = 24  # nodes, of an equation that may differ from a distant one by design
MAX_ROUTES = 8
POINT_SECONDS = 0.8  # few steps get so far, and the point must meet many facts
REPAIRED_SECONDS = 2.4  # for the point of a step whose repair is already certified
MAX_COST = 2_500  # of a route along which each edit is tried
MAX_REPAIRS = 5  # that are handed to the checker
_RESTS_ON_WORDS = re.compile(r"(?i)\b(?:assumption|hypothesis|property|fact that|\w+(?:ality|ence) of)\b")
_ELSEWHERE = "The small edit that mends it would break the line before, so the fault may lie in a fact."


@dataclass(frozen=True)
class SuspectedSlip:
    failure: Attempt
    edit: str = ""
    repaired: Attempt | None = None
    remark: str = ""


def counterexample(
    search: RouteSearch,
    route: Route | None = None,
    level: int = len(LEVELS) - 1,
    seconds: float = POINT_SECONDS,
) -> Attempt | None:
    """A point that meets all the facts found."""
    setting = search.setting
    moves = everything(setting, route or Route((), setting.relation))
    moves += tuple(move for other in search.promising for move in other.moves if move not in moves)
    moves += tuple(constraints(setting, Route(moves, setting.relation)))
    for each in dict.fromkeys((level, len(LEVELS) - 1)):
        attempt = prepared(setting, Plan(setting.relation, moves, each))
        if is_refuted(failure := attempt.with_result(search.prover.refute(attempt.statement, seconds))):
            return failure
    return None


def is_fully_read(search: RouteSearch) -> bool:
    """Whether a point at which its named form fails is one at which the step does."""
    setting = search.setting
    has_classes = any(setting.classes(part.name) for part in walk(setting.relation) if part.is_called)
    return not (search.is_plausible or has_classes or sampling.is_inexact(setting.relation))


def finding(search: RouteSearch) -> SuspectedSlip | None:
    setting = search.setting
    words = setting.paper.words.get(setting.step.part.result, "")
    is_asymptotic = any(
        part.op == "limit" or part.name in ("lesssim", "finite") for part in walk(setting.relation)
    )
    if not setting.is_claimed or re.search(r"(?i)contradict|absurd", words) or is_asymptotic:
        return None
    if size(setting.relation) > MAX_SIZE or any(map(is_fresh, walk(setting.relation))):
        return None
    if mended := _mended(search):
        edit, route, repaired = mended
        if not edit and _RESTS_ON_WORDS.search(setting.step.sentence.words):
            return None  # the fact that is missing is likely the one that it names
        failure = counterexample(search, route, repaired.plan.level, REPAIRED_SECONDS)
        if failure and not edit:
            return SuspectedSlip(failure, remark=_ELSEWHERE)
        return SuspectedSlip(failure, edit, repaired) if failure else None
    remark = _misprint(search)
    failure = counterexample(search) if remark or _stands_alone(search) else None
    return SuspectedSlip(failure, remark=remark) if failure else None


def _mended(search: RouteSearch) -> tuple[str, Route, Attempt] | None:
    """The first certified edit. One that breaks the line before is the last resort, and is not named."""
    mending = RouteSearch(search.setting, search.prover)  # the time spent on the printed step does not count
    before, last_resort, tries = LineBefore(search.setting), None, 0
    for edit, route, mended in _repairs(search):
        is_breaking = before.is_broken_by(mended)
        if is_breaking and last_resort:
            continue
        repaired = mending.patiently_along(mended, route)
        if repaired and (repaired := search.with_conditions(repaired)):
            if not is_breaking:
                return edit, route, repaired
            last_resort = "", route, repaired
        if (tries := tries + 1) == MAX_REPAIRS:
            break
    return last_resort


def _misprint(search: RouteSearch) -> str:
    """A fault that the formula shows by its form alone."""
    paper, step = search.setting.paper, search.setting.step
    last = step
    while last.following:
        last = last.following
    links = [term for link in last.chain() if (term := paper.term(link))]
    return stray_index(term, links) if (term := paper.term(step)) else ""


def _repairs(search: RouteSearch) -> Iterator[tuple[str, Route, Term]]:
    """Each edit that seems to work, with its route and the edited step."""
    step = search.setting.relation
    if step.name in ("<", ">"):
        for route in search.promising[:1]:
            if RouteTrial(search.setting, route).is_exact and _is_firm(search, route) and _is_identity(route):
                yield _with_sign(step, route, "==")
    if search.is_plausible and not search.promising[0].moves:
        return
    yield from with_means_restored(search.setting)
    particular = list(particular_routes(search.setting))
    with search.setting.spans():
        if any(seems_true(search.setting, route.rest) for route in particular):
            return
    close = [
        route
        for route in (*particular, *search.tried)
        if route.imbalance <= 2 + (not route.moves)
        and sampling.cost(route.rest) <= MAX_COST
        and _is_firm(search, route)
        and not _has_generic_constant(route.rest)
    ]
    if not close:
        return
    candidates = edits(
        step, [move.relation for route in close for move in route.moves if move.premise.fact.is_local]
    )
    candidates.sort(key=lambda edit: (edit.kind, _is_a_copy(edit, step)))
    close = sorted(close, key=lambda route: route.imbalance + len(route.moves) / 2)[:MAX_ROUTES]
    trials = [RouteTrial(search.setting, route) for route in close]
    turned = [
        _with_sign(step, trial.route, sign)
        for trial in trials
        if trial.is_exact and (sign := _other_sign(search, trial.route))
    ]
    yield from (repair for repair in turned if _follows_its_arrow(search, repair[1]))
    trials = sorted((trial for trial in trials if trial.fails), key=lambda trial: len(trial.route.moves))
    sharp = []
    for edit in candidates:
        for trial in (trial for trial in trials if _is_telling(search, edit, trial)):
            if ties := trial.ties(edit):
                repair = str(edit), Route(trial.route.moves, trial.rest(edit)), edit.relation
                sharp += [(ties, repair)] * (ties < 1 and edit.old not in step.args)
                yield from [repair] * (ties == 1)
                break
    yield from (repair for repair in turned if not _follows_its_arrow(search, repair[1]))
    yield from (repair for _, repair in sorted(sharp, key=lambda pair: -pair[0]))
    # An inequality that is never true, whatever its symbols are, needs no exact repair to give it away.
    for trial in trials:
        if (
            trial.always_fails
            and all(move.unfolds and move.premise.fact.is_local for move in trial.route.moves)
            and not trial.route.imbalance
            and step.name in REVERSED
        ):
            slacks = [
                (trial.slack(edit), at)
                for at, edit in enumerate(candidates)
                if edit.kind < SYMBOL and not _is_a_copy(edit, step) and _is_telling(search, edit, trial)
                if not _only_turns_a_term(edit, step)
            ]
            for _, at in sorted(pair for pair in slacks if pair[0] < math.inf)[: MAX_REPAIRS - 1]:
                edit = candidates[at]
                yield str(edit), Route(trial.route.moves, trial.rest(edit)), edit.relation
            yield _with_sign(step, trial.route, REVERSED[step.name])


def _follows_its_arrow(search: RouteSearch, route: Route) -> bool:
    """Whether it uses the line that the step is said to follow from, if there is one."""
    premise = search.setting.step.premise
    return not premise or any(premise in move.premise.fact.links for move in route.moves)


def _has_generic_constant(step: Term) -> bool:
    """A factor C on both sides of an inequality may have grown from one to the other."""
    factors = ([arg for part in walk(side) if part.op == "mul" for arg in part.args] for side in step.args)
    return step.name != "==" and all(any(x.is_plain and x.name == "C" for x in side) for side in factors)


def _only_turns_a_term(edit: Edit, step: Term) -> bool:
    """Nearly any inequality between positive symbols becomes true in this way."""
    return edit.new == negated(edit.old) and bool(atoms(step))


def _is_a_copy(edit: Edit, step: Term) -> bool:
    """Whether it would change a term that the other side has too, which is hardly where the slip is."""
    return edit.context[0] in walk(step.args[1 - edit.side])


def _is_identity(route: Route) -> bool:
    return all(move.relation.name == "==" for move in route.moves)


def _with_sign(step: Term, route: Route, sign: str) -> tuple[str, Route, Term]:
    rest, mended = (relation(sign, *term.args).shaped(term.shape) for term in (route.rest, step))
    return f"write {sign} for {step.name}", Route(route.moves, rest), mended


def _other_sign(search: RouteSearch, route: Route) -> str:
    """The facts give the sides, but in the other order, or only as an inequality."""
    step, bounds = search.setting.relation, [move for move in route.moves if move.relation.name != "=="]
    if len(bounds) != 1 or len(route.moves) > 2 or size(step) < 8:
        return ""
    if bounds[0].premise.fact.kind == TEXTBOOK:
        return ""  # a supremum is at least each member, and the author shows that it is no more
    fact, left = bounds[0].relation, key(step.args[0])
    is_last_line = (
        bounds[0].premise.fact.is_local
        and search.setting.step.position - bounds[0].premise.fact.link.position <= 2
    )
    if step.name == "==":
        return (
            fact.name
            if is_last_line and key(fact.args[0]) == left and not search.setting.step.previous
            else ""
        )
    return REVERSED.get(step.name, "")


def _is_firm(search: RouteSearch, route: Route) -> bool:
    """Whether its facts are surely the ones that the author means."""
    step = search.setting.step
    if len(route.moves) > 1 and any(move.premise.fact.kind == TEXTBOOK for move in route.moves):
        return False
    if any(ZERO in move.relation.args and move.old.is_plain and not move.unfolds for move in route.moves):
        return False  # many edits are exact where a positive symbol is 0
    # A line that is also an event under a probability was only supposed, to see what follows from it.
    terms = search.setting.relation, *(move.relation for move in route.moves)
    events = {key(part.args[0]) for part in walk(*terms) if part.op == "indicator"}
    if any(key(move.relation) in events for move in route.moves):
        return False
    # "By Theorem 1 with δ/2" uses the result at other values than those that it prints.
    gives_values = any(not formula.displayed for formula in step.sentence.formulas[: step.index])
    for move in route.moves:
        is_its_subject = move.unfolds and move.old is search.setting.relation.args[0] and not step.previous
        may_define = step.part.kind != "proof" or (
            not move.premise.fact.is_local and size(search.setting.relation) < SHORT
        )
        if (is_its_subject and may_define) or (gives_values and move.premise.fact.kind == "result"):
            return False
        rivals = search.setting.definitions(move.old) if move.unfolds else []
        fact = move.premise.fact
        if move.premise.is_ambiguous or (
            not fact.is_local and len({key(other.relation.args[1]) for other in rivals}) > 1
        ):
            return False
    return True


def _is_telling(search: RouteSearch, edit: Edit, trial: RouteTrial) -> bool:
    step = search.setting.relation
    if is_degenerate(edit, step):
        return False
    is_mirrored = edit.new == negated(edit.old) or edit.old.name in ("Max", "Min")
    is_by_symmetry = is_mirrored and "symmetr" in search.setting.step.sentence.words
    if is_by_symmetry and any(part.op == "mean" for part in walk(step)):
        return False
    if key(edit.relation.args[0]) == key(edit.relation.args[1]):
        # A missing fact may make the sides equal, but hardly if they differ only in a sign or a number.
        return edit.kind == NUMBER and step.name == "==" and size(step) >= SHORT
    if step.name != "==" and not trial.always_fails and _has_ordered_indices(step):
        return False
    if step.name != "==" and _has_a_lone_chance(trial.route.rest):
        return False
    if edit.kind == NUMBER:
        return edit.old not in step.args or size(edit.old) > 1
    if size(step) < 12:
        return False
    if _widens_a_sum(edit, step):
        return False
    if edit.kind == DIFFERENCE:
        return _quotes_a_fact(edit, trial.route)
    changed = atoms(edit.old) ^ atoms(edit.new) or atoms(edit.old)
    is_a_norm = (
        edit.old.op == "norm"
        or edit.new.op == "norm"
        or (edit.context[0].op == "pow" and edit.context[0].args[0].op == "norm")
    )
    if edit.kind == POWER and step.name != "==" and not is_a_norm and not trial.always_fails:
        # The author may know that a constant is small, or large.
        return not any(atom.shape == SCALAR and not atom.is_called for atom in changed) and bool(changed)
    if edit.kind == POWER:
        return all(not atom.is_called for atom in changed) or edit.old.op in ("norm", "pow")
    if edit.old.head != edit.new.head and (edit.old.is_called != edit.new.is_called):
        return False  # no slip of the pen, but a value that is put in
    if any(move.old is edit.new and not move.premise.fact.is_local for move in trial.route.moves):
        return False  # the printed symbol may have that distant definition here
    if step.name != "==" and search.setting.facts.glossary.are_ordered(
        edit.old, edit.new, search.setting.step
    ):
        return False  # the step may go from one to the other
    # The paper may say somewhere that the two symbols are equal.
    swaps = [(edit.old, edit.new), *[edit.context] * (edit.context[0].op == "symbol")]
    if edit.old.head == edit.new.head and edit.old.is_called:
        swaps += zip(edit.old.args, edit.new.args, strict=True)
    is_tied = step.name == "==" or any(move.relation.name != "==" for move in trial.route.moves)
    return is_tied and not any(search.setting.may_be_equal(*pair) for pair in swaps)


def _has_a_lone_chance(rest: Term) -> bool:
    """A bound on a probability of which no fact has spoken fails for want of that fact."""
    left, right = (any(part.op == "indicator" for part in walk(side)) for side in rest.args)
    return left != right


def _widens_a_sum(edit: Edit, step: Term) -> bool:
    """Whether it counts a term once for each term of a sum before it. The author may mean it as inside."""
    added = atoms(edit.new) - atoms(edit.old)
    for terms in (part.args for part in walk(step) if part.op == "add"):
        for at in (at for at, term in enumerate(terms) if edit.old in (term, negated(term))):
            sums = (part for part in walk(*terms[:at]) if part.op == "sum")
            if any(added & atoms(total.args[-1]) for total in sums):
                return True
    return False


def _quotes_a_fact(edit: Edit, route: Route) -> bool:
    """Whether the edited step has the very symbols of its one fact, which has the new term too."""
    facts = [move.relation for move in route.moves]
    return (
        len(facts) == 1
        and key(edit.new) in map(key, walk(facts[0]))
        and key(edit.old) not in map(key, walk(facts[0]))
        and {*map(key, atoms(edit.relation))} == {*map(key, atoms(facts[0]))}
    )


def _has_ordered_indices(step: Term) -> bool:
    """A power such as q^(k - i) is meant for i <= k, which papers seldom say."""
    exponents = (part.args[1] for part in walk(step) if part.op == "pow")
    return any(sum(map(is_whole_index, atoms(exponent))) > 1 for exponent in exponents)


def _stands_alone(search: RouteSearch) -> bool:
    """Whether the paper says nothing of its symbols, but for their ranges and the step's own chain."""
    setting, step = search.setting, search.setting.relation
    if has_structure(step) and any(
        part.op not in ("sum", "product") for part in walk(step) if part.op in LEVELS[0]
    ):
        return False
    if _has_generic_constant(step):
        return False
    left, right = map(atoms, step.args)
    if left != right or not all(atom.is_plain for atom in left) or subject(setting.paper, setting.step):
        return False
    return setting.facts.glossary.is_all_that_is_said(setting.step, stems(step))
