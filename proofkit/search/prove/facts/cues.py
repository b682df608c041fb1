"""Finding the places in a scene at which a rule's cues fit."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from proofkit.language.operators import OPPOSITE, is_relation
from proofkit.language.tree import Bind, Expr, Var, call, children, free_names, op_of, walk
from proofkit.search.prove.facts.forms import EVEN, is_arithmetic
from proofkit.search.prove.facts.patterns import KINDS, Match
from proofkit.search.prove.facts.rules import Cue
from proofkit.search.prove.facts.sides import EITHER
from proofkit.search.prove.facts.values import Completion
from proofkit.trusted.instances import instance_of

_MAX_MATCHES = 150  # of one cue
_WRONG_SIDE = 2  # the cost of bounding a term from the side that the goal does not need
_MAX_FLIPPED = 4
_LOOKUP_COST = 2


class Found(NamedTuple):
    match: Match
    cost: int = 0  # if its instance brings in no new term
    full_cost: int = 0  # if it does
    terms: tuple[Expr, ...] = ()
    exact: bool = False


class _Place(NamedTuple):
    term: Expr
    generation: int = 0
    on_side: int = 0  # its generation as a term that needs the bound which the rule gives


def places(completion: Completion, cue: Cue, tier: int, start: Match) -> list[Found]:
    scene, rule = completion.scene, completion.rule
    if cue.on_goal:
        return [Found(match) for match in conclusion(completion, cue.patterns[0], scene.core, start)]
    terms = (pattern for pattern in cue.patterns if not completion.matcher.is_flexible(pattern))
    if any((kinds := _kinds(pattern)) and not any(map(scene.terms.get, kinds)) for pattern in terms):
        return []
    completion.matcher.flips = len(cue.patterns) > 1
    partial = [Found(start, cue.cost, cue.cost)]
    for pattern in cue.patterns:
        extended = []
        for found in partial:
            for term, generation, on_side in _candidates(completion, pattern, found.match):
                # Conditions take time, which is better spent on the side that the goal needs.
                cost = max(found.cost, cue.cost + generation + (on_side > generation and bool(rule.given)))
                if cost <= tier and term not in found.terms:
                    full = max(found.full_cost, cost, cue.cost + min(on_side, generation + _WRONG_SIDE))
                    extended += [
                        Found(match, cost, full, (*found.terms, term), cue.exact)
                        for match in matches(completion, pattern, term, found.match)
                    ]
        partial = sorted(extended, key=lambda found: found.full_cost)[:_MAX_MATCHES]
    return partial


def conclusion(completion: Completion, pattern: Expr, goal: Expr, start: Match) -> list[Match]:
    """The values at which a conclusion would show the goal."""
    goals = [goal] * (op_of(goal) == op_of(pattern))
    if op_of(pattern) in OPPOSITE:
        goals = [call(op_of(pattern), *sides) for sides in readings(goal, op_of(pattern))]
    # Each magnitude that may be read with either sign doubles the matches.
    parts = (node for part in (pattern, *completion.rule.given) for node in walk(part))
    completion.matcher.flips = len({node for node in parts if op_of(node) in EVEN}) <= _MAX_FLIPPED
    return [match for one in goals for match in matches(completion, pattern, one, start)]


def readings(goal: Expr, op: str) -> list[tuple[Expr, ...]]:
    """The sides of the goal, in each order in which a fact with this sign might show it."""
    if op_of(goal) not in OPPOSITE:
        return []
    sides = children(goal)
    if op in ("==", "!="):
        return [sides]
    if op_of(goal) in ("==", "!="):
        return [sides, sides[::-1]] if op_of(goal) == "!=" and "=" not in op else []
    return [sides if (">" in op) == (">" in op_of(goal)) else sides[::-1]]


def _kinds(pattern: Expr) -> tuple[str, ...]:
    if is_relation(pattern) or is_arithmetic(pattern) or isinstance(pattern, Var):
        return ()
    return KINDS.get(op_of(pattern), (op_of(pattern),))


def _candidates(completion: Completion, pattern: Expr, found: Match) -> Iterator[_Place]:
    scene, matcher = completion.scene, completion.matcher
    if is_relation(pattern):
        yield from (_Place(fact) for fact in scene.context.facts if fact not in scene.script.generations)
    elif is_arithmetic(pattern):
        alike = ("mul", "div") if op_of(pattern) in ("mul", "div") else (op_of(pattern),)
        yield from (_Place(term, age, age) for term, age in scene.arithmetic.items() if op_of(term) in alike)
    else:
        kinds = ("apply", "index") if matcher.is_flexible(pattern) else _kinds(pattern) or ("",)
        if matcher.is_flexible(pattern) and completion.rule.triggers:  # its formula may be known by now
            formula = found.get(min(free_names(children(pattern)[0])))
            if isinstance(formula, Bind) and op_of(formula.body) not in ("", *kinds):
                kinds += (op_of(formula.body),)
        listed = [scene.terms[op] for op in kinds if op in scene.terms]
        if (
            not matcher.unbound(pattern, found)
            and (known := scene.find(instance_of(pattern, found))) is not None
        ):
            listed = [
                {
                    term: wants
                    for term, wants in known.items()
                    if op_of(term) in kinds or op_of(pattern) not in EVEN
                }
            ]
        side = completion.rule.sides.get(pattern, EITHER)
        for term, wants in (item for terms in listed for item in terms.items() if item[1]):
            least = min(wants.values())
            yield _Place(term, least, least if side == EITHER else wants.get(side, least + _WRONG_SIDE))


def matches(completion: Completion, pattern: Expr, term: Expr, found: Match) -> list[Match]:
    """Each round asks much the same again, so the answers are kept."""
    scene, matcher, names = completion.scene, completion.matcher, free_names(pattern)
    scene.script.spend(_LOOKUP_COST)
    own = {name: value for name, value in found.items() if name in names}
    key = (completion.rule, matcher.flips, pattern, term, frozenset(own.items()))
    if key not in scene.memory.matches:
        ways = (matcher.fact if is_relation(term) and term in scene.context.facts else matcher.match)(
            pattern, term, own
        )
        scene.memory.matches[key] = list({frozenset(match.items()): match for match in ways}.values())
    return [found | match for match in scene.memory.matches[key]]
