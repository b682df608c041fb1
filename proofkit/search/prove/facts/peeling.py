"""One term below a long sum, by a rule that bounds a term by two: each use takes off one summand.

Rounds of instances would try every way to split `norm(a + b + c + d + e)`, and the goal shows which one.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from proofkit.language.tree import Expr, children, op_of
from proofkit.search.prove import simplifying
from proofkit.search.prove.facts import forms, rounds
from proofkit.search.prove.facts.forms import is_arithmetic
from proofkit.search.prove.facts.instances import Instance
from proofkit.search.prove.facts.patterns import KINDS, oriented
from proofkit.search.prove.facts.rounds import Reach
from proofkit.search.prove.facts.rules import Rule
from proofkit.search.prove.facts.scene import Scene
from proofkit.search.prove.facts.values import Completion
from proofkit.search.prove.script import Script, Stuck
from proofkit.trusted.instances import instance_of

_LEAST_SUMMANDS = 3


class _Peel(NamedTuple):
    instance: Instance
    summand: Expr
    rest: Expr


def by_peeling(script: Script) -> None:
    op, *sides = oriented(script.goal.relation)
    lows, highs = forms.Forms(script.context).uncommon(sides[0], sides[1], _summands)
    gap = [*highs, *map(forms.negated, lows)]
    below = [forms.negated(part) for part in gap if op_of(part) == "neg"]
    above = [part for part in gap if op_of(part) != "neg"]
    if op != "<=" or len(below) != 1 or len(above) < _LEAST_SUMMANDS or not children(term := below[0]):
        raise Stuck
    rules = [rule for rule in rounds.rules_for(script, Reach.ALL) if _splits(rule, term)]
    if not rules:
        raise Stuck
    scene, count = Scene(script), len(above)

    def length(one: Expr) -> int:
        """How many terms the argument has, here or in a multiple."""
        parts = (part for part in forms.factors(one) if not is_arithmetic(part))
        return sum(len(scene.forms.formal(inner).terms) for part in parts for inner in children(part)[:1])

    def cancelled(peel: _Peel) -> int:
        return length(term) + length(peel.summand) - length(peel.rest)

    while len(above) > 1:
        peels = (peel for rule in rules for peel in _peels(Completion(scene, rule), term, above))
        if (best := max(peels, key=cancelled, default=None)) is None or cancelled(best) <= 0:
            break
        best.instance.use(script)
        above.remove(best.summand)
        term = best.rest
    if len(above) == count:
        raise Stuck
    simplifying.from_facts_alone(script)


def _summands(expr: Expr) -> list[Expr]:
    parts = forms.summands(expr)
    return parts if len(parts) < 2 else [inner for part in parts for inner in _summands(part)]


def _splits(rule: Rule, term: Expr) -> bool:
    """Whether it bounds such a term by two of the same form."""
    if rule.given or op_of(rule.then) not in ("<=", ">="):
        return False
    _, whole, parts = oriented(rule.then)
    op = op_of(whole)
    return op_of(term) in KINDS.get(op, (op,)) and [*map(op_of, forms.summands(parts))] == [op, op]


def _peels(completion: Completion, term: Expr, summands: list[Expr]) -> Iterator[_Peel]:
    _, whole, parts = oriented(completion.rule.then)
    first, second = forms.summands(parts)
    completion.matcher.flips = True
    for summand in summands:
        for match in completion.matcher.all((first, whole), (summand, term), {}):
            for values in completion.of(match):
                yield _Peel(Instance(completion.rule, values), summand, instance_of(second, values))
