"""Taking symmetric variables in order, without loss of generality.

`a**3 + b**3 + c**3 >= 3*a*b*c` is proved once, for fresh letters with a <= b <= c, and then used in each
order. Fresh letters also undo the elimination of a variable by an equation, which would hide the symmetry.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from itertools import permutations
from typing import NamedTuple

from flint import arb

from proofkit.language.domains import REAL, Domain, Interval
from proofkit.language.tree import Call, Expr, Var, call, children, free_names, minus, substitute
from proofkit.search.prove import sampling, shapes
from proofkit.search.prove.algebra import lemmas
from proofkit.search.prove.script import Script, Stuck, Tactic
from proofkit.trusted.algebra.terms import canonical

Permutation = tuple[int, ...]
_GENERIC = (0.1732, 0.2917, 0.2243, 0.1289, 0.2579)  # values that only a symmetry leaves interchangeable


class WrittenGoal(NamedTuple):
    """A goal and its premises, as they were written."""

    variables: list[Var]
    premises: list[Expr]
    conclusion: Expr

    def at(self, values: Sequence[Expr]) -> tuple[list[Expr], Expr]:
        names = {x.name: value for x, value in zip(self.variables, values, strict=True)}
        return [substitute(p, names) for p in self.premises], substitute(self.conclusion, names)

    def moved(self, order: Permutation) -> list[Var]:
        return [self.variables[k] for k in order]


def restated(script: Script, tactic: Tactic) -> None:
    """For a goal with a symmetry in every variable: the tactic meets it with no variable eliminated."""
    statement, group = _symmetric(script)
    if not sampling.plausible(script):
        raise Stuck
    if script.context.values:
        _through_lemma(script, statement, {0: group[0]}, lambda inner, _: tactic(inner))
    else:
        tactic(script)


def in_order(script: Script, tactic: Tactic) -> None:
    """For a symmetric goal: the tactic meets it with its variables as ordered as they can be."""
    _ordered(script, *_symmetric(script), tactic)


def _symmetric(script: Script) -> tuple[WrittenGoal, list[Permutation]]:
    statement = _statement(script)
    equations = [minus(*p.args) for p in statement.premises if isinstance(p, Call) and p.op == "=="]
    group = _group(script, statement.variables, [script.difference, *equations])
    if not all(any(order[k] != k for order in group) for k in group[0]):
        raise Stuck
    return statement._replace(premises=_symmetric_premises(script, statement, group)), group


def _statement(script: Script) -> WrittenGoal:
    # The cases of a kink are not symmetric, and the goal would be false without them.
    if shapes.terms_of([script.goal.relation], "Abs", "step", "Max", "Min"):
        raise Stuck
    names = free_names(script.goal.relation)
    facts = [
        fact
        for fact, poly in script.context.facts.items()
        if poly is not None and not shapes.only_defines(fact) and names >= free_names(fact) != set()
    ]
    variables = [Var(name) for name in script.context.domains if name in names]
    if not 1 < len(variables) <= len(_GENERIC) or not set(shapes.unknowns(script.gap)) <= set(variables):
        raise Stuck
    return WrittenGoal(variables, facts, script.goal.relation)


def _group(script: Script, variables: list[Var], exprs: list[Expr]) -> list[Permutation]:
    """The permutations that keep these values, the identity first."""
    cost = 3 * sum(map(shapes.size, exprs))

    def values(order: Permutation) -> list[arb]:
        script.spend(cost)
        point: sampling.Point = {x: arb(_GENERIC[k]) for x, k in zip(variables, order, strict=True)}
        return [sampling.value(expr, point) for expr in exprs]

    identity, *others = permutations(range(len(variables)))
    first = values(identity)
    if not all(ball.is_finite() for ball in first):
        raise Stuck
    return [identity, *(order for order in others if all(map(arb.overlaps, first, values(order))))]


def _symmetric_premises(script: Script, statement: WrittenGoal, group: list[Permutation]) -> list[Expr]:
    """The premises that hold in every order, in every order. Their values tell which are the same."""
    point: sampling.Point = dict(zip(statement.variables, map(arb, _GENERIC), strict=False))
    kept: dict[float, Expr] = {}
    for premise in statement.premises:
        script.spend(10 * len(group) * shapes.size(premise))
        images = (statement._replace(premises=[premise]).at(statement.moved(order))[0][0] for order in group)
        orbit = {abs(float(sampling.value(minus(*children(p)), point))): p for p in reversed(list(images))}
        if all(_is_known(script, image) for value, image in orbit.items() if value not in kept):
            kept |= {value: image for value, image in orbit.items() if value not in kept}
    return list(kept.values())


def _is_known(script: Script, premise: Expr) -> bool:
    context = script.context
    return canonical(premise) in context.facts or (
        context.scalar_if_defined(minus(*children(premise))) is not None
        and context.evident(canonical(premise))
    )


def _ordered(script: Script, statement: WrittenGoal, group: list[Permutation], tactic: Tactic) -> None:
    """Let the first variable that moves be the least of its orbit, and go on with what then still moves."""
    first = next((k for k in group[0] if any(order[k] != k for order in group)), None)
    if first is None:
        tactic(script)
        return
    movers = {order[first]: order for order in reversed(group)}
    least = [call("<=", statement.variables[first], statement.variables[k]) for k in sorted(movers)[1:]]
    rest = partial(_ordered, group=[order for order in group if order[first] == first], tactic=tactic)
    _through_lemma(script, statement._replace(premises=[*statement.premises, *least]), movers, rest)


def _through_lemma(
    script: Script,
    statement: WrittenGoal,
    movers: dict[int, Permutation],
    proof: Callable[[Script, WrittenGoal], object],
) -> None:
    """Prove the statement for fresh letters. Whichever of some variables is least, its mover applies that."""
    letters = lemmas.fresh_letters(script, len(statement.variables))
    fresh = WrittenGoal(letters, *statement.at(letters))
    # A range costs fewer steps than the premises that it stands for.
    ranges: dict[Var, Domain] = {}
    for letter, x in zip(letters, statement.variables, strict=True):
        own = script.context.domains[x.name]
        ranges[letter] = (
            own if isinstance(own, Interval) and {*own.bounds(letter)} <= {*fresh.premises} else REAL
        )
    implied = {bound for letter, domain in ranges.items() for bound in domain.bounds(letter)}
    premises = [premise for premise in fresh.premises if premise not in implied]
    lemma = lemmas.have_for_all(script, ranges, premises, fresh.conclusion, lambda inner: proof(inner, fresh))

    def by_least(inner: Script, least: int, rivals: list[int]) -> None:
        if rivals:
            question = call("<=", statement.variables[least], statement.variables[rivals[0]])
            for goal, winner in zip(inner.apply("cases", on=question), (least, rivals[0]), strict=True):
                inner.settle(goal, partial(by_least, least=winner, rivals=rivals[1:]))
        else:
            lemmas.use(inner, lemma, statement.moved(movers[least]))
            inner.close("evident")

    for order in movers.values():  # worked out here, these normal forms serve every case
        script.scalar(minus(*children(statement.at(statement.moved(order))[1])))
    least, *rivals = sorted(movers)
    by_least(script, least, rivals)
