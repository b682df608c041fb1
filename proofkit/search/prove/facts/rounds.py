"""Adding the instances of rules that a goal suggests, cheapest first."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from proofkit.language.operators import OPPOSITE, is_relation
from proofkit.language.tree import Bind, Expr, Var, call, children, minus, op_of, walk
from proofkit.library import entry_named
from proofkit.search.prove import shapes
from proofkit.search.prove.facts import guesses, rules
from proofkit.search.prove.facts.forms import is_arithmetic
from proofkit.search.prove.facts.patterns import KINDS, Match
from proofkit.search.prove.facts.rules import FALLBACK, Cue, Rule
from proofkit.search.prove.facts.scene import Scene
from proofkit.search.prove.facts.sides import EITHER
from proofkit.search.prove.facts.values import Completion
from proofkit.search.prove.script import Function, Script, Tactic
from proofkit.trusted.algebra.polynomial import Poly
from proofkit.trusted.algebra.signs import OF_RELATION
from proofkit.trusted.algebra.words import Array
from proofkit.trusted.instances import instance_of

MAX_INSTANCES = 60  # in one round
_MAX_OF_ONE_RULE = 24
_MAX_MATCHES = 150  # of one cue
_WRONG_SIDE = 2  # the cost of bounding a term from the side that the goal does not need


@dataclass(frozen=True)
class Instance:
    rule: Rule
    values: Match
    cost: int = 0
    generation: int = 0  # of the terms that it brings in
    novelty: int = 0  # how many those are

    @property
    def conclusion(self) -> Expr:
        return instance_of(self.rule.then, self.values)

    def use(
        self, script: Script, tactic: Tactic | None = None, names: Sequence[str] = (), essential: bool = False
    ) -> None:
        """`tactic` shows its conditions, and `names` are for what it says to exist."""
        source, values = self.rule.source, [self.values[name] for name in self.rule.domains]
        if isinstance(source, Bind):
            script.use("instance", tactic, essential, fact=script.context.statement(source), at=values)
            return
        at: dict[str, object] = {
            name[1:]: Function(value.names, value.body)
            if isinstance(value, Bind) and value.op == "lambda"
            else value
            for name, value in zip(self.rule.domains, values, strict=True)
        }
        for position, name in enumerate(self.rule.exists):
            at[name[1:]] = names[position] if names else script.fresh(name[1:]).name
        script.use("theorem", tactic, essential, name=source, at=at)


@dataclass(frozen=True)
class _Found:
    match: Match
    cost: int  # if it brings in no new term
    penalty: int  # what is added if it does
    terms: tuple[Expr, ...] = ()


def universals(script: Script, defining: bool = False) -> list[Bind]:
    facts = script.context.facts
    every = (fact for fact in facts if isinstance(fact, Bind) and fact.op == "All")
    return [fact for fact in every if defining or not shapes.only_defines(fact)]


def rules_for(scene: Scene) -> list[Rule]:
    script = scene.script
    cited = [rules.of_entry(entry_named(name), cited=True) for name in script.ledger.lemmas]
    premises = [
        rules.of_premise(*script.ledger.premises.get(fact, (fact,)))
        for fact in universals(script, scene.defining)
    ]
    library = rules.of_library(scene.ops, script.context.lemmas)
    return [*cited, *premises, *(rule for rule in library if rule.source not in script.ledger.lemmas)]


def add_instances(
    script: Script, tier: int, postponed: list[Instance] | None = None, about: Expr | None = None
) -> bool:
    """One round. Those whose conditions are not easily shown are put in `postponed`.

    With `about`, only instances are sought that would show that term to be defined.
    """
    scene, added = Scene(script, about), False
    found = [
        instance for rule in rules_for(scene) for instance in instances(scene, rule, tier)[:_MAX_OF_ONE_RULE]
    ]
    for instance in sorted(found, key=lambda one: (one.cost, one.novelty))[:MAX_INSTANCES]:
        if not script.first_time(_tag(instance.rule, instance.values)):
            continue
        if script.deriving(lambda s, one=instance: s.attempt_easily(_use_lightly, one), instance.generation):  # type: ignore[misc]
            added = True
        elif postponed is not None:
            postponed.append(instance)
    return added


def _use_lightly(script: Script, instance: Instance) -> None:
    for link in instance.rule.links:
        # A mean that is defined by a fact alone would stay one term, where it can be taken apart.
        for mean in shapes.terms_of([instance_of(link, instance.values)], "Expect", "Var"):
            script.attempt(Script.normal, mean, share=0.5)
    instance.use(script, _condition)


def _condition(script: Script) -> None:
    script.tried |= {("condition", script.depth)}
    script.finish()


def _tag(rule: Rule, values: Match) -> tuple:
    return "instance", rule.source, tuple(map(values.get, rule.domains))


def instances_at(scene: Scene, rule: Rule, start: Match) -> list[Instance]:
    """Those with these values, as far as the rule has such variables. The goal suggests the others."""
    start = {name: value for name, value in start.items() if name in rule.domains}
    if given := [Instance(rule, values) for values in Completion(scene, rule).of(start)][:1] if start else []:
        return given
    found = instances(scene, rule, 2 * FALLBACK, start)
    return [one for one in found if one.cost == found[0].cost]


def instances_for_goal(scene: Scene, rule: Rule) -> list[Instance]:
    """Those whose conclusion is the goal."""
    completion = Completion(scene, rule)
    matches = _matches(completion, Cue((rule.then,), on_goal=True), 0, {})
    found = {frozenset(values.items()): values for one in matches for values in completion.of(one.match)}
    return [Instance(rule, values) for values in found.values()]


def instances(scene: Scene, rule: Rule, tier: int, start: Match | None = None) -> list[Instance]:
    """Those that cost no more than `tier` and say something new, cheapest first."""
    completion, appraisal = Completion(scene, rule), _Appraisal(scene)
    matches = [
        found
        for cue in rule.cues
        if cue.cost <= tier
        for found in _matches(completion, cue, tier, start or {})
    ]
    if isinstance(rule.source, Bind) and not start:
        matches += [_Found(match, cost, 0) for match, cost in guesses.points(scene, rule, tier)]
    kept, seen = [], set()
    for found in sorted(matches, key=lambda found: found.cost + found.penalty):
        if (key := frozenset(found.match.items())) in seen:
            continue
        seen.add(key)
        for values in completion.of(found.match):
            if (
                _tag(rule, values) not in scene.script.tried
                and (one := appraisal.of(rule, values, found))
                and one.cost <= tier
            ):
                kept.append(one)
    return sorted(kept, key=lambda one: (one.cost, one.novelty))


def _matches(completion: Completion, cue: Cue, tier: int, start: Match) -> list[_Found]:
    scene, matcher, rule = completion.scene, completion.matcher, completion.rule
    if cue.on_goal:
        goal = scene.goal
        weak = [call(op_of(cue.patterns[0]), *sides) for sides in _readings(goal, op_of(cue.patterns[0]))]
        return [
            _Found(match, cue.cost, 0) for one in weak for match in matcher.match(cue.patterns[0], one, start)
        ]
    if any(
        _kinds(p) and not any(scene.terms.get(op) for op in _kinds(p))
        for p in cue.patterns
        if not matcher.is_flexible(p)
    ):
        return []
    partial = [_Found(start, cue.cost, 0)]
    for pattern in cue.patterns:
        side, extended = rule.sides.get(pattern, EITHER), []
        for found in partial:
            for term, match, right, any_side in _occurrences(
                completion, pattern, found.match, side, tier - cue.cost
            ):
                cost = max(found.cost, cue.cost + any_side)
                worst = max(found.cost + found.penalty, cue.cost + min(right, any_side + _WRONG_SIDE))
                extended.append(_Found(match, cost, worst - cost, (*found.terms, term)))
        partial = sorted(extended, key=lambda found: found.cost + found.penalty)[:_MAX_MATCHES]
    return partial


def _readings(goal: Expr, op: str) -> list[tuple[Expr, ...]]:
    """The sides of the goal, in the order in which a fact with this sign would show it."""
    if op_of(goal) not in OPPOSITE:
        return []
    sides = children(goal)
    if op[0] == "=" or op_of(goal) in ("==", "!="):
        return [sides, sides[::-1]][: 1 + (op != "==")]
    return [sides if (">" in op) == (">" in op_of(goal)) else sides[::-1]]


def _kinds(pattern: Expr) -> tuple[str, ...]:
    if is_relation(pattern) or is_arithmetic(pattern) or isinstance(pattern, Var):
        return ()
    return KINDS.get(op_of(pattern), (op_of(pattern),))


def _occurrences(
    completion: Completion, pattern: Expr, found: Match, side: int, tier: int
) -> Iterator[tuple[Expr, Match, int, int]]:
    """Each term that fits, with its generation on the pattern's side and on any side."""
    scene, matcher = completion.scene, completion.matcher
    if is_relation(pattern):
        for fact in scene.context.facts:
            if fact not in scene.script.generations:
                yield from ((fact, match, 0, 0) for match in matcher.fact(pattern, fact, found))
        return
    if is_arithmetic(pattern):
        for term in dict.fromkeys(scene.arithmetic):
            if op_of(term) == op_of(pattern) or {op_of(term), op_of(pattern)} == {"mul", "div"}:
                yield from ((term, match, 0, 0) for match in matcher.match(pattern, term, found))
        return
    if matcher.is_flexible(pattern) and not matcher.unbound(pattern, found):
        yield pattern, found, 0, 0
        return
    for op in ("apply", "index") if matcher.is_flexible(pattern) else _kinds(pattern) or ("",):
        for term, wants in scene.terms.get(op, {}).items():
            if wants and (least := min(wants.values())) <= tier:
                right = least if side == EITHER else wants.get(side, least + _WRONG_SIDE)
                yield from ((term, match, right, least) for match in matcher.match(pattern, term, found))


class _Appraisal:
    """What an instance would add to a scene."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.seen: set[object] = set()

    def of(self, rule: Rule, values: Match, found: _Found) -> Instance | None:
        scene = self.scene
        scene.script.spend(60)
        links = [instance_of(link, values) for link in rule.links or [rule.then]]
        gaps = [self._gap(link) for link in links]
        news = [(link, gap) for link, gap in zip(links, gaps, strict=True) if not self._is_known(link, gap)]
        key = tuple(
            gap.scaled(1 / abs(gap.lead)) if isinstance(gap, Poly) and gap.terms else link
            for link, gap in news
        )
        if not news or key in self.seen:
            return None
        self.seen.add(key)
        new = list(
            dict.fromkeys(
                term for link, gap in news for term in self._terms(link, gap) if not self._is_present(term)
            )
        )
        if not new:
            return Instance(rule, values, found.cost, found.cost)
        growth = max(self._growth(term, found.terms) for term in new)
        cost = found.cost + found.penalty + FALLBACK * (growth > 1)
        return Instance(rule, values, cost, cost + min(growth, 1), len(new))

    def _gap(self, link: Expr) -> Poly | Array | None:
        if op_of(link) not in OPPOSITE or self.scene.context.is_random(link):
            return None
        return self.scene.forms.normal(minus(*children(link)[:: -1 if "<" in op_of(link) else 1]))

    def _is_known(self, link: Expr, gap: Poly | Array | None) -> bool:
        if isinstance(gap, Poly):
            return self.scene.context.signs(gap) <= OF_RELATION[op_of(link).replace("<", ">")]
        return (
            gap.is_zero
            if isinstance(gap, Array) and op_of(link) == "=="
            else link in self.scene.context.facts
        )

    def _terms(self, link: Expr, gap: Poly | Array | None) -> list[Expr]:
        if isinstance(gap, Poly):
            return shapes.plain_unknowns(gap)
        return shapes.written_unknowns(link)

    def _is_present(self, term: Expr) -> bool:
        scene = self.scene
        return isinstance(term, Var) or term in scene.unknowns or term in scene.terms.get(op_of(term), ())

    def _growth(self, term: Expr, matched: tuple[Expr, ...]) -> int:
        """0 if a new term is smaller than a matched one, and 2 if it is a larger one of the same kind."""
        sizes = {one: self._size(one) for one in matched if not is_relation(one)}
        if self._size(term) < max(sizes.values(), default=0):
            return 0
        alike = [size for one, size in sizes.items() if op_of(one) == op_of(term) != "index"]
        return 1 + bool(alike and self._size(term) > max(alike))

    def _size(self, term: Expr) -> int:
        """How many variables it mentions, each as often as it does."""
        return sum(isinstance(node, Var) for node in walk(term))
