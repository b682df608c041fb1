"""A proof that is built before its claim.

A walk applies rules that add to what is known. What it then tries to show is made of the facts that it has
reached, so most proofs are accepted, and a false fact soon becomes a false claim. A side condition that it
cannot prove becomes a hypothesis, if some model meets it.
"""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from gmpy2 import mpq

from proofkit.language import parse_domain, parse_relation
from proofkit.language.outcomes import OUTCOME
from proofkit.language.tree import Var, free_names, op_of, opened
from proofkit.trusted import instances
from proofkit.trusted.algebra.needs import Needs
from proofkit.trusted.axioms import Axiom
from proofkit.trusted.errors import Rejected
from proofkit.trusted.proof import Goal, apply_step
from tests.soundness.catalogue import statements
from tests.soundness.fuzzer import checker, values
from tests.soundness.fuzzer.cases import JUDGE_STEPS, Entry, judge_for, steps_for
from tests.soundness.fuzzer.checker import MAX_TEXT, is_comparison, step, unwrapped
from tests.soundness.fuzzer.closing import Closer, oriented
from tests.soundness.fuzzer.grammar import COMPARISONS, sort_of
from tests.soundness.fuzzer.values import renamed
from tests.soundness.oracle import Undefined, Unknown, scalars, syntax
from tests.soundness.oracle.analysis import GENERIC
from tests.soundness.oracle.members import Random, sources_of
from tests.soundness.sampling import member, points
from tests.soundness.statements import without_outcome

MODELS_KEPT = 8
SCREENING_STEPS = 700


@dataclass(frozen=True)
class Place:
    """The end of an unfinished proof."""

    goal: Goal  # only its context counts
    grammar: object
    models: list  # each with its point here, where the proof's own variables have values too
    variables: frozenset  # those of the claim
    lenient: bool  # whether a hypothesis need only seem to hold
    recent: tuple = ()  # facts
    own: frozenset = frozenset()  # variables of the proof that a conclusion can speak of
    steps: tuple = ()
    given: tuple = ()  # hypotheses that the walk has added
    wrappers: tuple = ()  # each turns a relation here into the one that was the goal a step earlier
    lemmas: tuple = ()  # that the proof has shown, each with its name

    @property
    def context(self):
        return self.goal.context

    @property
    def draw(self):
        return self.grammar.draw

    def text(self, expr):
        return checker.text_of(self.context, expr)

    @cached_property
    def writer(self):
        in_recent = sorted(free_names(*self.recent)) if self.draw.random() < 0.5 else ()
        return replace(self.grammar, scope=checker.scope_of(self.context), favoured=tuple(in_recent))

    @cached_property
    def material(self):
        """Terms from the recent facts, and the gaps between their sides."""
        found = []
        for fact in map(unwrapped, self.recent):
            parts = checker.terms_in(self.context, fact)
            found += self.draw.sample(parts, min(len(parts), 2))
            if is_comparison(fact):
                found += [checker.gap(self.context, fact), f"(-{checker.gap(self.context, fact)})"]
        return [text for text in found if len(text) < MAX_TEXT / 3]

    def then(self, goal, *steps, **changes):
        new = [fact for fact in goal.context.facts if fact not in self.context.facts]
        recent = tuple(new or self.recent)
        return replace(self, goal=goal, steps=self.steps + steps, recent=recent, **changes)

    def claim(self, relation):
        for wrapper in reversed(self.wrappers):
            relation = wrapper(relation)
        return relation

    def where(self, relation, sure=False):
        """The models in which a relation holds."""
        found, steps = [], steps_for(relation)
        for model, point in self.models:
            truth = (judge := judge_for(self.draw, steps)).claim(relation, point)
            if truth.holds or (self.lenient and not sure and truth.seems_to_hold):
                found.append((model, point))
            if steps - judge.steps > JUDGE_STEPS or len(found) == MODELS_KEPT:
                break
        if not found:
            raise Rejected("no model is left")
        return found

    def supposing(self, relation):
        text = self.text(relation)
        if not free_names(relation) <= self.variables or "FromAbove" in text or len(text) > MAX_TEXT:
            raise Rejected("this cannot be a hypothesis")
        models = self.where(text)
        return replace(self, goal=self.goal.assuming(relation), given=(*self.given, text), models=models)

    def stating(self, text):
        """With a hypothesis for the walk to start from."""
        place = self.supposing(parse_relation(text, self.context.domains))
        new = tuple(fact for fact in place.context.facts if fact not in self.context.facts)
        return replace(place, recent=self.recent + new)

    def showing(self, goal, may_suppose=True, searches=True):
        """A place with any hypotheses that the goal needs, and the steps that close the goal."""
        place = self
        for _ in range(3):
            if (steps := (closer := Closer(self.grammar, searches)).close(goal)) is not None:
                return place, steps
            missing = [need for need in closer.needs if free_names(need) <= self.variables]
            if not (missing := missing + [goal.relation] * may_suppose):
                break
            place, goal = place.supposing(missing[0]), goal.assuming(missing[0])
        raise Rejected("the goal stays open")

    def proving(self, text, searches=True):
        goal = self.goal.proving(parse_relation(text, self.context.domains))
        return self.showing(goal, may_suppose=False, searches=searches)

    def applying(self, proposal):
        """Close all the goals that a step leaves but the last."""
        place = self
        try:
            *conditions, last = apply_step(place.goal, proposal)
        except Needs as need:
            place = place.supposing(need.condition)
            *conditions, last = apply_step(place.goal, proposal)
        steps, known = [proposal], len(place.given)
        for condition in conditions:
            place, more = place.showing(condition)
            steps += more
        after = self.then(last, *steps, given=place.given, models=place.models)
        added = (parse_relation(text, last.context.domains) for text in place.given[known:])
        return replace(after, goal=last.assuming(*added)) if place.given[known:] else after

    def truths(self, text):
        """In one model after another, for as long as a little work lasts."""
        judge = judge_for(self.draw, SCREENING_STEPS)
        unvalued = self.context.domains.keys() - self.models[0][1].keys()
        for _, point in (
            self.models[:MODELS_KEPT] if unvalued.isdisjoint(syntax.free_names(syntax.read(text))) else ()
        ):
            yield judge.claim(text, point)
            if judge.steps < 0:
                break

    def false_fact(self):
        """A recent fact that fails in a model. A denial is allowed to be undefined."""
        for fact in self.draw.sample(self.recent, min(len(self.recent), 3)):
            text = self.text(fact)
            if any(truth.high < (1 if "not " in text else 2) for truth in self.truths(text)):
                return fact
        return None


def _theorem(place):
    draw, writer = place.draw, place.writer
    comparisons = [*filter(is_comparison, map(unwrapped, place.recent))]
    if comparisons and draw.random() < 0.4:
        fact = draw.choice(comparisons)
        known = draw.choice([place.text(fact), f"{oriented(place.context, fact, fact.op, draw)} >= 0"])
        about = values.axioms_about(known, as_premise=True)
    else:
        about = values.axioms_about(draw.choice([*place.material, *[writer.write(writer.any_sort(), 2)] * 2]))
    name, settled = draw.choice(about) if about and draw.random() < 0.7 else (values.any_axiom(writer), {})
    return using(place, name, statements()[name], settled)


def using(place, name, statement, settled=()):
    at = values.for_axiom(statement, place.writer, place.material, place.context, settled)
    return place.applying(step("theorem", name=name, at=at))


def _own_theorem(place):
    return using(place, *place.draw.choice(place.lemmas))


def with_lemma(place, entry):
    name = f"own_{len(place.lemmas)}"
    stated = name, Axiom(entry.variables, entry.given, entry.claim)
    return replace(place.applying(entry.as_step(name)), lemmas=(*place.lemmas, stated))


def _lemma(place):
    """What can be shown here is claimed in general, of partial functions too, and with fewer hypotheses."""
    inner, relation = conjectured(place, names=frozenset(place.context.domains))
    inner, steps = inner.proving(relation)
    variables = {
        name: "partial(real, real)" if sort_of(domain) == "f" and place.draw.random() < 0.5 else domain
        for name, domain in place.writer.scope.items()
        if sort_of(domain) != "outcome"
    }
    given = tuple(text for text in inner.given if place.draw.random() < 0.8)
    return with_lemma(place, Entry("lemma", relation, variables, given, (steps,)))


def _general_facts(facts):
    return [fact for fact in facts if op_of(unwrapped(fact)) in ("All", "or")]


def _instance(place):
    draw, at = place.draw, []
    recent = _general_facts(place.recent) if draw.random() < 0.7 else ()
    inner = fact = draw.choice(recent or _general_facts(place.context.facts))
    while op_of(inner) == "All" and (not at or draw.random() < 0.9):
        at.append(values.value_in(place.text(inner.args[0]), place.writer, place.material))
        inner = inner.body
    return place.applying(step("instance", fact=place.text(fact), at=at))


def _have(place):
    """A lemma by a short walk of its own."""
    inner = replace(place, steps=(), wrappers=(), own=frozenset())
    for move in place.draw.choice(
        [[], [_fix], [_fix], [_fix, _cases], [_fix, _fix], [_theorem], [_witness], [_witness]]
    ):
        inner = move(inner)
    inner, relation = conjectured(inner, names=frozenset(place.context.domains))
    inner, steps = inner.proving(relation)
    outer = place
    for text in inner.given[len(place.given) :]:
        outer = outer.supposing(parse_relation(text, place.context.domains))
    have = step("have", lemma=inner.claim(relation))
    goals = [outer.goal]
    for proposal in (have, *inner.steps, *steps):  # naming its variables may have changed the lemma
        goals += reversed(apply_step(goals.pop(), proposal))
        if not goals:
            break
    if len(goals) != 1:
        raise Rejected("the lemma is not shown")
    return outer.then(goals[0], have, *inner.steps, *steps)


def _replace(place):
    draw, context = place.draw, place.context
    equations = [fact for fact in context.facts if op_of(fact) == "==" and fact.args[0] != fact.args[1]]
    if equations and draw.random() < 0.7:
        term, by = map(place.text, draw.sample(draw.choice(equations[-4:]).args, 2))
    else:
        term = draw.choice([*place.material, place.writer.write(place.writer.any_sort(), 1)])
        by = checker.normal_form(context, term) if draw.random() < 0.5 else place.writer.write("n", 0)
    return place.applying(step("replace", term=term, by=by))


def _unfold(place):
    fact = place.draw.choice([*filter(checker.has_meaning, place.context.facts)])
    return place.applying(step("unfold", relation=place.text(fact)))


def _entries(place):
    return place.applying(step("entries"))


def _cases(place):
    """The claim becomes `relation or ...`, and the walk goes on where the relation fails."""
    relation = place.writer.fill("$n $o $n", place.draw.choice([0, 0, 1]))
    cases = step("cases", on=relation)
    last = apply_step(place.goal, cases)[1]
    steps = cases, step("pick", part=0), step("evident"), step("pick", part=1)
    wrappers = (*place.wrappers, lambda rest: f"{relation} or ({rest})")
    return place.then(last, *steps, models=place.where(f"not {relation}", sure=True), wrappers=wrappers)


def _fix(place):
    """The claim becomes an `All`, whose variable may hide another."""
    domain = place.writer.domain()
    name, shown = place.context.fresh(place.draw.choice("kt")), place.writer.name(domain)
    context = instances.declare(place.context, name, parse_domain(domain, place.context.domains))
    models = []
    for model, point in place.models[:MODELS_KEPT]:
        with suppress(Undefined, Unknown):
            models.append((model, {**point, name: member(domain, point, place.draw)}))
    if not models:
        raise Rejected("no model is left")
    wrappers = (*place.wrappers, lambda rest: f"All({renamed(rest, {name: shown})}, ({shown}, '{domain}'))")
    changes = {"models": models, "wrappers": wrappers, "own": place.own | {name}}
    return place.then(Goal(context, place.goal.relation), step("fix", name=name), **changes)


def _offering(place, value, domain, **changes):
    """The claim becomes an `Exists`, with this value as its witness."""
    shown = place.writer.name(domain, hiding=0.1)
    some = parse_relation(f"Exists({shown} == {shown}, ({shown}, '{domain}'))", place.context.domains)
    after = replace(place, goal=place.goal.proving(some)).applying(step("witness", value=value))

    def wrapper(rest):
        hidden = renamed(rest, {value: shown}) if value.isidentifier() else rest.replace(value, shown)
        return f"Exists({hidden}, ({shown}, '{domain}'))"

    return replace(after, wrappers=(*place.wrappers, wrapper), **changes)


def _witness(place):
    draw, writer = place.draw, place.writer
    domain = draw.choice([writer.domain(), writer.domain(["int [$i, $i]", "int [0, 2]", "int [-1, 1]"])])
    value = draw.choice([values.value_in(domain, writer, place.material), writer.write("n", 0)])
    return _offering(place, value, domain)


def _existing(facts):
    return [fact for fact in facts if op_of(fact) == "Exists"]


def _obtain(place):
    """The models keep a value that meets the fact, if one turns up."""
    fact = place.draw.choice(_existing(place.context.facts))
    name, domain = place.context.fresh(place.draw.choice("kt")), place.text(fact.args[0])
    after, models = place.applying(step("obtain", fact=place.text(fact), name=name)), []
    body, judge = after.text(opened(fact, Var(name))), judge_for(place.draw)
    for model, point in place.models[:MODELS_KEPT]:
        tried = points({name: domain}, place.draw, 6, point)
        models += islice(((model, at) for at in tried if judge.claim(body, at).holds), 1)
    after = replace(after, models=models or after.models)
    return _offering(after, name, domain, own=place.own | {name}) if place.draw.random() < 0.7 else after


def outcome(place):
    """What is shown of the values at an outcome is claimed of the random variables."""
    draw, (context, names) = place.draw, place.context.outcome()
    models = []
    for model, point in place.models[:MODELS_KEPT]:
        drawn = {
            source: draw.randrange(len(source.chances)) if source.chances else GENERIC * mpq(draw.gauss(0, 1))
            for source in sources_of(point.values())
        }
        there = {
            new: point[old].at(drawn) for old, new in names.items() if isinstance(point.get(old), Random)
        }
        models.append((model, point | there | {names.get(OUTCOME, OUTCOME): drawn}))
    back = {new: old for old, new in names.items() if old != OUTCOME}
    wrappers = (*place.wrappers, lambda rest: renamed(without_outcome(rest, names.get(OUTCOME)), back))
    changes = {"models": models, "wrappers": wrappers, "own": place.own | {*names.values()}}
    return place.then(Goal(context, place.goal.relation), step("outcome"), **changes)


def moved(place):
    """The place after one more move. Raises one of `REFUSALS` if the move that was drawn fails."""
    context = place.context
    weights = {
        _theorem: 4,
        _instance: 12 if _general_facts(place.recent) else 3 * bool(_general_facts(context.facts)),
        _have: 1.2,
        _replace: 1,
        _entries: 0.7 * bool(place.grammar.forms["m"] or place.grammar.forms["v"]),
        _cases: 0.7,
        _fix: 1,
        _witness: 0.7,
        _obtain: 10 * bool(_existing(context.facts)),
        _unfold: 8 * any(map(checker.has_meaning, context.facts)),
        _lemma: 0.4,
        _own_theorem: 12 * bool(place.lemmas),
        outcome: bool(context.random) * (1 if step("outcome") in place.steps else 12),
    }
    return place.draw.choices(list(weights), list(weights.values()))[0](place)


def _reading(place, fact):
    """A fact as the checker reads it, or a near twin of it."""
    draw, plain = place.draw, unwrapped(fact)
    chance = draw.random()
    if chance < 0.4:
        return place.text(fact)
    if op_of(plain) in ("and", "or") and chance < 0.7:
        parts = draw.sample(plain.args, len(plain.args))
        return f" {draw.choice([plain.op, 'or'])} ".join(f"({place.text(part)})" for part in parts)
    if not is_comparison(plain):
        numbers = re.findall(r"(?<![\w.])\d(?![\w.])", text := place.text(fact))
        return renamed(text, {draw.choice(numbers or ["0"]): place.writer.write("n", 0)})
    op = plain.op if draw.random() < 0.75 else draw.choice(COMPARISONS)
    gap = checker.gap(place.context, plain)
    if chance < 0.8 and plain is fact:
        return f"{checker.normal_form(place.context, gap)} {op} 0"
    return f"{gap} {op} {place.writer.write('n', 0)}" if chance < 0.93 else f"{gap} {op} 0"


def any_relation(place):
    """A relation, at a place that supposes whatever is needed to write it."""
    draw, writer = place.draw, place.writer
    if place.context.contradictory and draw.random() < 0.5:
        return place, "0 == 1"
    chance = draw.random()
    if place.recent and chance < (0.5 if place.steps else 0.2):
        return place, _reading(place, draw.choice(place.recent))
    known = [fact for fact, number in place.context.facts.items() if number is not None][-3:]
    if chance > 0.95 and len(known) > 1:
        total = " + ".join(oriented(place.context, fact, fact.op, draw) for fact in draw.sample(known, 2))
        return place, f"{total} {draw.choice(['>=', '>=', '>'])} 0"
    if chance > 0.85:
        return place, writer.fill("$n $o $c", 2)
    if chance > 0.72:
        return place, writer.relation()
    return identity(place)


def identity(place):
    """That a term is its normal form, or that it is defined."""
    draw, writer = place.draw, place.writer
    sort, term = writer.term()
    for left in reversed(range(draw.choice([1, 1, 2]))):
        try:
            simpler = checker.normal_form(place.context, term)
            if (
                writer.proven is not None
                and max(len(term), len(simpler)) < MAX_TEXT / 6
                and re.search("[a-zA-Z]", term)
            ):
                writer.proven.setdefault(sort, []).append(term)
            return place, f"{term} == {simpler}"
        except Needs as need:
            place = place.supposing(need.condition) if left else place
        except Rejected:  # it may be random
            break
    return place, f"{term} == {term}"


def _with_value(place, term):
    try:
        value = scalars.of_number(judge_for(place.draw).term(term, place.models[0][1]))
    except Unknown:
        raise Rejected("the term has no known value") from None
    if scalars.largest(value) > 1e6:
        raise Rejected("the value is too large")
    return value


def _around(value):
    """Close bounds on each side."""
    return (mpq(round(1000 * float(value)) + shift, 1000) for shift in (-2, 2))


def valued(place):
    """A comparison of a term with its value in a model, which is most often just false there."""
    draw, term = place.draw, place.writer.write("n", place.draw.choice([1, 2, 2, 3]))
    try:
        value = _with_value(place, term)
    except Undefined:
        return place, f"{term} {draw.choice(['< 1000', '> -1000', '!= 1000'])}"
    if scalars.is_exact(value):
        return place, f"{term} {draw.choice(['!=', '!=', '<', '>', '=='])} {value}"
    low, high = _around(value)
    return place, draw.choice([f"{term} < {low}", f"{term} > {high}", f"{term} < {high}"])


def tight(place):
    """A true bound on a constant, which almost any misreading of it would make false."""
    term = place.writer.fill("$c*$c + $c", 0)
    try:
        low, high = _around(_with_value(place, term))
    except Undefined:  # a variable that is no number hides a built-in
        raise Rejected("the constant has no value") from None
    return place, place.draw.choice([f"{low} < {term}", f"{term} < {high}"])


def conjectured(place, conjecture=any_relation, names=None):
    """A place, and a relation that can be claimed there. Raises one of `REFUSALS` if the try fails."""
    place, text = conjecture(place)
    if len(text) > MAX_TEXT:
        raise Rejected("the claim is too long")
    if (
        syntax.free_names(syntax.read(text))
        & place.context.domains.keys() - (names or place.variables) - place.own
    ):
        raise Rejected("the claim cannot name this")
    return place, text
