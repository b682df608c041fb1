"""The instances of one rule that a scene suggests, each with what it would cost."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from proofkit.language.domains import Sets, named
from proofkit.language.operators import OPPOSITE, is_relation
from proofkit.language.tree import Bind, Expr, Var, children, conjuncts, free_names, minus, op_of, walk
from proofkit.search.prove import shapes
from proofkit.search.prove.facts import cues, guesses
from proofkit.search.prove.facts.cues import Found
from proofkit.search.prove.facts.patterns import Match, Matcher, without_surely
from proofkit.search.prove.facts.rules import FALLBACK, MAGNITUDES, Rule, what_rules_out
from proofkit.search.prove.facts.scene import Scene, operators
from proofkit.search.prove.facts.values import Completion
from proofkit.search.prove.script import Function, Script, Tactic
from proofkit.trusted.algebra.polynomial import Poly
from proofkit.trusted.algebra.signs import NULL, OF_RELATION
from proofkit.trusted.algebra.words import Array, Value
from proofkit.trusted.instances import instance_of

_APPRAISAL_COST = 150
_BOUNDED = ("Prob", "Expect", "Sum", "Integral", "apply", *MAGNITUDES)
_OPEN_ENDED = ("index", "apply", "Expect", "Sum")  # whose size says nothing of how hard they are to bound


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

    @property
    def tag(self) -> tuple:
        return "instance", self.rule.source, tuple(map(self.values.get, self.rule.domains))

    def use(
        self, script: Script, tactic: Tactic | None = None, names: Sequence[str] = (), essential: bool = False
    ) -> None:
        """`tactic` shows its conditions, and `names` are for what it says to exist."""
        source, values = self.rule.source, [self.values[name] for name in self.rule.domains]
        # Shown here and not as a condition, it stays a fact, and the next instance may need it too.
        for condition in self.rule.definite if not essential else ():
            if not script.evident(relation := instance_of(condition, self.values)):
                script.have(relation, tactic)
        if isinstance(source, Bind):
            script.use("instance", tactic, essential, fact=script.context.statement(source), at=values)
            if op_of(choice := next(reversed(script.context.facts))) == "or" and self.rule.given:
                _rule_out_others(script, choice, tactic)
            return
        at: dict[str, object] = {
            name[1:]: Function(value.names, value.body)
            if isinstance(value, Bind) and value.op == "lambda"
            else value
            for name, value in zip(self.rule.domains, values, strict=True)
        }
        for position, (name, _) in enumerate(self.rule.exists):
            at[name[1:]] = names[position] if position < len(names) else script.fresh(name[1:]).name
        script.use("theorem", tactic, essential, name=source, at=at)


def _rule_out_others(script: Script, choice: Expr, tactic: Tactic | None) -> None:
    """The checker takes only a `not` for a hypothesis, so an `Exists` is refuted at its witness."""
    *others, conclusion = children(choice)
    hypotheses = [*filter(None, map(what_rules_out, others))]
    if len(hypotheses) < len(others) or not any(op_of(other) == "Exists" for other in others):
        return
    for hypothesis in hypotheses:
        script.have(hypothesis, tactic)

    def by_cases(inner: Script) -> None:
        *denied, last = inner.apply("split", fact=choice)
        for goal, other, hypothesis in zip(denied, others, hypotheses, strict=True):
            inner.settle(goal, partial(_contradict, alternative=other, hypothesis=hypothesis))
        inner.settle(last, lambda case: case.close("evident"))

    script.have(conclusion, by_cases)


def _contradict(script: Script, alternative: Expr, hypothesis: Expr) -> None:
    if op_of(alternative) == "Exists":
        script.use("obtain", fact=alternative, name=(witness := script.fresh("c")).name)
        script.instance(hypothesis, witness)
    script.close("evident")


def suggested(scene: Scene, rule: Rule, tier: int, start: Match | None = None) -> list[Instance]:
    """Those that cost no more than `tier` and say something new, cheapest first."""
    completion, appraisal, start = Completion(scene, rule), _Appraisal(scene), start or {}
    places = [
        found for cue in rule.cues if cue.cost <= tier for found in cues.places(completion, cue, tier, start)
    ]
    if isinstance(rule.source, Bind) and not start:
        places += [Found(match, cost, cost) for match, cost in guesses.points(scene, rule, tier)]
    cheapest = {frozenset(found.match.items()): found for found in sorted(places, key=lambda f: -f.full_cost)}
    kept = []
    for found in sorted(cheapest.values(), key=lambda found: found.full_cost):
        for values in completion.of(found.match):
            if Instance(rule, values).tag not in scene.script.tried:
                kept += [one for one in appraisal.of(rule, values, found) if one.cost <= tier]
    return sorted(kept, key=lambda one: (one.cost, one.novelty))


def at_values(scene: Scene, rule: Rule, start: Match) -> list[Instance]:
    """Those with these values, as far as the rule has such variables. The goal suggests the others."""
    start = {name: value for name, value in start.items() if name in rule.domains}
    for name, value in start.items():
        if isinstance(rule.domains[name], Sets):
            start[name] = scene.context.scope.domain(named(value))
    if start and (whole := Completion(scene, rule, trusting=True).of(start)):
        return [Instance(rule, whole[0])]
    found = suggested(scene, rule, 2 * FALLBACK, start)
    return [one for one in found if one.cost == found[0].cost]


def concluding(scene: Scene, rule: Rule, goal: Expr) -> list[Instance]:
    """Those that have this relation in their conclusion."""
    completion, present = Completion(scene, rule), operators(goal)
    if not (links := [link for link, ops in rule.rigid.items() if ops <= present]):
        return []
    matches = (match for link in links for match in cues.conclusion(completion, link, goal, {}))
    whole = (values for match in matches for values in completion.of(match))
    found = {frozenset(values.items()): values for values in (*_by_one_side(completion, goal), *whole)}
    return [Instance(rule, values) for values in found.values()]


def defining(scene: Scene, rule: Rule, term: Expr) -> list[Instance]:
    """Those that say that this term is defined."""
    completion = Completion(scene, rule)
    matches = completion.matcher.match(children(rule.then)[0], term, {})
    found = {frozenset(values.items()): values for match in matches for values in completion.of(match)}
    return [Instance(rule, values) for values in found.values()]


def _by_one_side(completion: Completion, goal: Expr) -> Iterator[Match]:
    """A formula for a bound hides its variables, which the bounded term and the premises give more surely."""
    for link in completion.rule.links if completion.rule.given else ():
        for sides in cues.readings(goal, op_of(link)) if op_of(link) in OPPOSITE else ():
            for k, pattern in enumerate(children(link)):
                bound = children(link)[1 - k]
                if op_of(pattern) == op_of(sides[k]) in _BOUNDED and op_of(bound) not in _BOUNDED:
                    for match in cues.matches(completion, pattern, sides[k], {}):
                        yield from (
                            values
                            for values in completion.of(match)
                            if completion.scene.forms.same(instance_of(bound, values), sides[1 - k])
                        )


def is_fact(scene: Scene, relation: Expr) -> bool:
    """In some spelling."""
    matcher = Matcher(scene.script, scene.forms, {}, lambda name, value: True)
    links = (link for fact in scene.context.facts for link in conjuncts(without_surely(fact)))
    alike = (link for link in links if free_names(link) == free_names(relation))
    return any(next(matcher.fact(relation, link, {}), None) is not None for link in alike)


class _Appraisal:
    """What an instance would add to a scene."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.seen: set[object] = set()

    def of(self, rule: Rule, values: Match, found: Found) -> list[Instance]:
        self.scene.script.spend(_APPRAISAL_COST)
        gaps = {(link := instance_of(part, values)): self._gap(link) for part in rule.links or [rule.then]}
        gaps = {link: gap for link, gap in gaps.items() if not self._is_known(link, gap)}
        key = tuple(
            g.scaled(1 / abs(g.lead)) if isinstance(g, Poly) and g.terms else r for r, g in gaps.items()
        )
        if not gaps or key in self.seen:
            return []
        if found.exact and not all(
            isinstance(g, Poly) and g.terms.keys() <= self.scene.products for g in gaps.values()
        ):
            return []
        self.seen.add(key)
        if any(self._fails(instance_of(link, values)) for link in rule.conditions):
            return []
        new = {term for link, gap in gaps.items() for term in _terms(link, gap) if not self._is_present(term)}
        if not new and not rule.exists:
            atoms = {atom for gap in gaps.values() if isinstance(gap, Poly) for atom in gap.atoms}
            novelty = sum(not shapes.is_constant(atom) and bool(atom.op) for atom in atoms - self.scene.atoms)
            return [Instance(rule, values, found.cost, found.cost, novelty)]
        if rule.exists:  # what it names is of no use unless other rules can follow at once
            return [Instance(rule, values, found.full_cost, 0, len(new))]
        growth = max(_growth(term, found.terms) for term in new)
        cost = found.full_cost + FALLBACK * (growth > 1)
        return [Instance(rule, values, cost, cost + min(growth, 1), len(new))]

    def _gap(self, link: Expr) -> Value | None:
        if op_of(link) not in OPPOSITE or self.scene.context.is_random(link):
            return None
        return self.scene.forms.normal(minus(*children(link)[:: -1 if "<" in op_of(link) else 1]))

    def _is_known(self, link: Expr, gap: Value | None) -> bool:
        if isinstance(gap, Poly):
            return self.scene.context.signs(gap) <= OF_RELATION[op_of(link).replace("<", ">")]
        return link in self.scene.context.facts or (isinstance(gap, Array) and gap.is_zero)

    def _fails(self, condition: Expr) -> bool:
        """Whether it is plainly false, or an equation that no fact could show."""
        if not isinstance(gap := self._gap(condition), Poly):
            return False
        context, op = self.scene.context, op_of(condition).replace("<", ">")
        if op == "==" and not gap.is_zero:
            facts = shapes.related(context, gap)
            return not any(context.signs(fact) == NULL for fact in facts) and all(
                isinstance(u, Var) for u in shapes.unknowns(gap)
            )
        return not context.signs(gap) & OF_RELATION[op]

    def _is_present(self, term: Expr) -> bool:
        scene = self.scene
        return isinstance(term, Var) or term in scene.unknowns or term in scene.terms.get(op_of(term), ())


def _terms(link: Expr, gap: Value | None) -> list[Expr]:
    return shapes.plain_unknowns(gap) if isinstance(gap, Poly) else shapes.written_unknowns(link)


def _growth(term: Expr, matched: tuple[Expr, ...]) -> int:
    """0 if a new term is smaller than a matched one, and 2 if it is a larger one of the same kind."""
    sizes = {one: _size(one) for one in matched if not is_relation(one)}
    if _size(term) < max(sizes.values(), default=0):
        return 0
    alike = [one for one in sizes if op_of(one) == op_of(term) not in _OPEN_ENDED]
    larger = bool(alike) and _size(term) > max(map(sizes.__getitem__, alike))
    return 1 + (larger or free_names(term) in map(free_names, alike))


def _size(term: Expr) -> int:
    return sum(isinstance(node, Var) for node in walk(term))
