"""Searches, in floats, for a few facts that would make a step true."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from proofkit.reader.dependence import written_out
from proofkit.reader.terms import ZERO, Term, atoms, key, loose, size, stems
from proofkit.review import sampling
from proofkit.review.moves import MAX_SIZE, Move, bounds, from_both_sides, is_a_range, is_hidden, unfoldings
from proofkit.review.setting import StepSetting

MAX_ROUTES = 48
MAX_COST = 15_000  # of all the routes of a step, so that a long one gets fewer
MAX_MOVES = 4
MAX_CONSTRAINTS = 4
_BRANCHES = 7


@dataclass(frozen=True)
class Route:
    moves: tuple[Move, ...]
    rest: Term  # the step, if each fact held with equality
    cancelling: frozenset[str] = frozenset()  # symbols that a fact, solved for one term, brought in again

    def after(self, *moves: Move) -> Route:
        rest, cancelling = self.rest, self.cancelling
        for move in moves:
            if move.old not in move.relation.args:
                cancelling |= {key(atom) for atom in atoms(rest) & atoms(move.new)}
            rest = move.applied(rest)
        return Route((*self.moves, *moves), rest, cancelling)

    @cached_property
    def imbalance(self) -> int:
        """How many symbols stand on one side only."""
        left, right = ({key(atom) for atom in atoms(side)} for side in self.rest.args)
        return len((left ^ right) - self.cancelling)

    @cached_property
    def lone(self) -> frozenset[str]:
        """The letters that only one side has, in any form."""
        left, right = map(stems, self.rest.args)
        return frozenset(
            atom.name
            for atom in atoms(self.rest)
            if atom.name in left ^ right and key(atom) not in self.cancelling
        )

    @cached_property
    def distance(self) -> float:
        """Its imbalance, with a little more for each fact that the step's proof does not point to."""
        facts = [move.premise.fact for move in self.moves if not move.unfolds]
        far = sum(not (fact.is_local or fact.is_cited) for fact in facts)
        return self.imbalance + far / 2 + sum(map(is_a_range, self.moves))


def routes(setting: StepSetting) -> Iterator[Route]:
    """The empty route first. A route is followed further if it brings the sides closer than others do."""
    start = Route((), setting.relation)
    waiting, seen = [start], {key(start.rest)}
    yield start
    most = min(MAX_ROUTES, max(8, MAX_COST // sampling.cost(start.rest)))
    while waiting and len(seen) < most:
        waiting.sort(key=lambda route: route.distance + len(route.moves))
        route = waiting.pop(0)
        for longer in sorted(_extended(setting, route), key=lambda other: other.distance)[
            : _BRANCHES * (1 + (route is start))
        ]:
            is_small = size(longer.rest) <= MAX_SIZE and sampling.cost(longer.rest) <= MAX_COST
            if key(longer.rest) not in seen and is_small and not loose(longer.rest):
                seen.add(key(longer.rest))
                waiting += [longer] * (len({move.premise for move in longer.moves}) < MAX_MOVES)
                yield longer


def _extended(setting: StepSetting, route: Route) -> Iterator[Route]:
    done = {key(move.relation) for move in route.moves}
    unfolded = {key(move.old) for move in route.moves if move.unfolds}
    definitions = [move for move in unfoldings(setting, route.rest, 2) if key(move.old) not in unfolded]
    for premise in dict.fromkeys(move.premise for move in definitions):
        together = [move for move in definitions if move.premise is premise]
        if len(together) > 1:
            yield route.after(*together)
    # A sign is among the constraints, and to put in its end would only crowd out other routes.
    found = (move for move in bounds(setting, route.rest) if not _is_a_sign(setting, move))
    others = [move for move in islice(found, 2 * _BRANCHES) if key(move.relation) not in done]
    yield from (route.after(*pair) for pair in from_both_sides(others))
    yield from (route.after(move) for move in (*definitions, *others) if key(move.relation) not in done)


def _is_a_sign(setting: StepSetting, move: Move) -> bool:
    return is_a_range(move) and ZERO in move.relation.args and bool(setting.span(move.old))


def constraints(setting: StepSetting, route: Route) -> list[Move]:
    """Inequalities between symbols that are all in the step already, such as η ≤ 1/L."""
    terms = [setting.relation, *(move.relation for move in route.moves)]
    present = {key(atom) for term in terms for atom in atoms(term)}
    used = {move.premise for move in route.moves}
    found = []
    for premise in setting.touching(frozenset().union(*map(stems, terms))):
        own = atoms(premise.relation)
        is_small = (
            size(premise.relation) <= 24 and not loose(premise.relation) and premise.relation.name != "=="
        )
        strangers = [atom for atom in own if key(atom) not in present]
        if (
            is_small
            and premise not in used
            and not strangers
            and (all(map(setting.is_parameter, own)) or len(own) == 1)
        ):
            found.append(Move(premise, premise.relation, premise.relation, premise.relation))
    return list({key(move.relation): move for move in found[::-1]}.values())[::-1][:MAX_CONSTRAINTS]


def seems_true(
    setting: StepSetting, rest: Term, conditions: Sequence[Move] = (), lone: Collection[str] = ()
) -> bool:
    """`lone` has the letters that are also tried far out."""
    relation, *others = written_out([rest, *(move.relation for move in conditions)], setting)
    return sampling.holds(relation, others) and not sampling.breaks_when_pushed(relation, others, lone)


def seems_loose(setting: StepSetting, rest: Term) -> bool:
    with setting.spans():
        return sampling.is_loose(written_out([rest], setting)[0])


def everything(setting: StepSetting, route: Route) -> tuple[Move, ...]:
    """The route's moves, with each further fact that ties the step's symbols together."""
    moves = list(route.moves)
    for _ in range(2):
        terms = [setting.relation, *(move.relation for move in moves)]
        defined = {key(move.old) for move in moves if move.unfolds}
        recursive = {move.premise for move in moves if move.unfolds and move.old.name in stems(move.new)}
        found = (
            move for move in unfoldings(setting, Term("and", tuple(terms))) if move.premise not in recursive
        )
        moves += islice(
            (move for move in found if key(move.old) not in defined and not is_hidden(move.old, terms)), 6
        )
    known = {key(move.relation) for move in moves}
    others = bounds(setting, Term("and", (setting.relation, *(move.relation for move in moves))))
    moves += islice((move for move in others if key(move.relation) not in known), 10)
    return connected(setting.relation, moves, route.moves)


def connected(step: Term, moves: Sequence[Move], kept: Sequence[Move] = ()) -> tuple[Move, ...]:
    """Less each fact with a symbol that nothing else mentions: that symbol can be chosen to meet it."""
    mentioned = {move: {key(atom) for atom in atoms(move.relation)} for move in moves}
    own = {key(atom) for atom in atoms(step)}
    while True:
        counts = Counter(name for names in (own, *mentioned.values()) for name in names)
        rest = {
            move: names
            for move, names in mentioned.items()
            if move in kept or all(counts[name] > 1 for name in names)
        }
        if len(rest) == len(mentioned):
            return tuple(rest)
        mentioned = rest
