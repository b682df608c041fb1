"""Scenes, each a few variables and hypotheses or a small document, and the count of what happens in them."""

import random
import re
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice

from proofkit.language.operators import OPERATORS
from proofkit.model.document import ASSUMED_KINDS
from proofkit.trusted.axioms import AXIOMS
from proofkit.trusted.errors import Rejected
from tests.soundness.catalogue import statements
from tests.soundness.fuzzer import orders
from tests.soundness.fuzzer.cases import Case, Entry, Model, entry_at, judge_for, steps_for
from tests.soundness.fuzzer.checker import REFUSALS, OutOfWork, counting, step
from tests.soundness.fuzzer.fitted import fitted
from tests.soundness.fuzzer.grammar import MAY_BE_EMPTY, Grammar
from tests.soundness.fuzzer.values import renamed, words_of
from tests.soundness.fuzzer.walk import (
    MODELS_KEPT,
    Place,
    any_relation,
    conjectured,
    identity,
    moved,
    outcome,
    tight,
    using,
    valued,
    with_lemma,
)
from tests.soundness.oracle import Judge, syntax
from tests.soundness.oracle.kinds import KINDS
from tests.soundness.sampling import points

MODELS = 12
ROUND = "tcdoelatcdattacdlatdtat"  # the kinds of scene, in their order
NORMAL_FORMS = 6000  # the work in one scene
WALKS = 8  # from one set of hypotheses
TERMS, DOCUMENTS = 60, 4  # in one scene
MOVES = [0, 1, 2, 2, 2, 3, 3]
IN_LEMMAS = [*["partial(real, real)"] * 3, "partial(real, random(real))", "partial([0, 1], [0, 1])"]
IN_LEMMAS += ["map([0, 1], real)", "map(int, int)", "partial(real, psd(2))"]
PURSUIT = 300  # further moves from a fact that fails in a model


@dataclass
class Finding:
    case: Case
    shown: str  # the accepted relation that fails
    model: Model
    certain: bool  # if not, a hypothesis about an infinite range only held wherever it was tried
    scene: str


@dataclass
class Tally:
    """An attempt is one relation that a proof was tried for."""

    counts: Counter = field(default_factory=Counter)
    tried: Counter = field(default_factory=Counter)  # steps, by rule
    rules: Counter = field(default_factory=Counter)  # of judged proofs, how many use each
    forms: Counter = field(default_factory=Counter)  # and how many of their claims have each word
    axioms: Counter = field(default_factory=Counter)  # applied, with every premise shown
    findings: list = field(default_factory=list)
    false_facts: list = field(default_factory=list)

    def __str__(self):
        lines = [", ".join(f"{count} {name}" for name, count in self.counts.items())]
        lines.append("judged proofs by rule: " + ", ".join(f"{n} {c}" for n, c in self.rules.most_common()))
        words = sorted(
            {form.word for form in OPERATORS.values() if form.callable or form.usage} | KINDS.keys()
        )
        lines.append("by form: " + ", ".join(f"{word} {self.forms[word]}" for word in words))
        lemmas = statements().keys() - AXIOMS.keys()
        for title, names in (("axioms", AXIOMS.keys()), ("lemmas of the library", lemmas)):
            lines.append(f"{title} applied: {len(names & self.axioms.keys())} of {len(names)}")
        return "\n".join(
            [*lines, f"axioms never applied: {' '.join(n for n in AXIOMS if n not in self.axioms)}"]
        )


def _only_seems_to_hold(texts):
    """Whether these have a form of which the oracle is never sure."""
    return bool(re.search(r"\b(sizes|Vanishes|null|continuous)\b", str(texts)))


class Scene:
    def __init__(self, name, tally):
        self.name, self.tally, self.draw = name, tally, random.Random(name)
        self.lenient = self.draw.random() < 0.15
        self.seen, self.pursuits, self.left = set(), 1, NORMAL_FORMS

    def play(self):
        self.tally.counts["scenes"] += 1
        try:
            with counting(self, self.tally.tried):
                self._play()
        except OutOfWork:
            self.tally.counts["scenes cut short"] += 1

    def _play(self):
        kind = ROUND[int(self.name.rpartition("/")[2]) % len(ROUND)]
        if kind == "a":
            self._axiom(self.draw.choice([*AXIOMS]))
            return
        draw, grammar = self.draw, Grammar.random(self.draw)
        self.lenient |= _only_seems_to_hold(grammar.forms)
        sizes = {}
        if "$s" in str([grammar.forms, grammar.own_domains]):
            names = draw.choice(["", "", "n", "n", "nm"])
            sizes = {name: draw.choice(["int [1, oo)"] * 4 + ["int [1, 2]", "int [0, oo)"]) for name in names}
            grammar = replace(
                grammar,
                sizes=(
                    *sizes,
                    draw.choice([*"2223", "(3 - 1)"]),
                    *[draw.choice(["1", "(2 - 1)"])] * (draw.random() < 0.3),
                ),
            )
        grammar = grammar.declaring(sizes)
        variables = sizes | grammar.variables(draw.randint(1, 3 if grammar.cast else 4), cast=grammar.cast)
        kinds = {"t": self._terms, "e": self._constants, "c": self._claims, "d": self._documents}
        kinds |= {"l": self._lemmas, "o": self._orders}
        kinds[kind](variables, grammar)

    def _meets(self, truth):
        return truth.holds or (self.lenient and truth.seems_to_hold)

    def _terms(self, variables, grammar):
        """Many terms, for the few whose normal form or definedness a model contradicts."""
        with suppress(*REFUSALS):
            case, start = self._start(Case({}, ()), [{}], replace(grammar, proven={}), variables)
            if start.context.random and self.draw.random() < 0.3:
                start = outcome(start)
            for _ in range(TERMS):
                self._attempt(case, start, only_if_false=True, conjecture=identity)

    def _constants(self, _, grammar):
        with suppress(*REFUSALS):
            case, start = self._start(Case({}, ()), [{}], replace(grammar, scope={}, sizes=("2", "3")), {})
            for _ in range(TERMS // 2):
                self._attempt(case, replace(start, models=start.models[:1]), conjecture=valued)

    def _axiom(self, name):
        """Among variables like its own, so that its premises can be met."""
        draw, statement = self.draw, statements()[name]
        self.lenient |= _only_seems_to_hold([statement.variables, statement.given])
        grammar = replace(Grammar.random(draw, words_of(name)), sizes=("2",))
        own = {
            variable: renamed(domain, {"value": "[-1, 1]", "information": "random(int [0, 1])"})
            for variable, domain in statement.variables.items()
            if not domain.startswith(("partial", "end"))
        }
        more = grammar.declaring(own).variables(draw.randint(0, 2), cast=grammar.cast[:1])
        with suppress(*REFUSALS):
            case, start = self._start(Case({}, ()), [{}], grammar, own | more | own)
            for _ in range(WALKS):
                with suppress(*REFUSALS):
                    settled = fitted(name, start.writer) or {x: x for x in own if draw.random() < 0.85}
                    place = using(start, name, statement, settled)
                    self._inspect(case, place, tries=1)
                    self._walk(case, place, draw.randint(0, 1))

    def _orders(self, _, grammar):
        variables = {name: self.draw.choice(orders.DOMAINS) for name in "xy"}
        grammar = replace(grammar, scope=variables, sizes=("2",))
        models = [Model({}, point) for point in points(variables, self.draw, 3)]
        for _ in range(TERMS // 4):
            with suppress(*REFUSALS):
                self.tally.counts["attempts"] += 1
                if (entry := orders.proposed(grammar)) and (case := Case({}, (entry,))).accepted():
                    self.tally.counts["accepted"] += 1
                    self._count(case)
                    false = (model for model in models if orders.outgrows(entry, model.local, self.draw))
                    self.tally.findings += [Finding(case, entry.claim, m, False, self.name) for m in false]

    def _lemmas(self, variables, grammar):
        """Claims about a function that may be partial, and then what follows from them at some formula."""
        general = grammar.variables(self.draw.randint(0, 2)) | {"f": self.draw.choice(IN_LEMMAS)}
        forms = defaultdict(
            list, {**grammar.forms, "n": [*grammar.forms["n"], *["$f($n)", "${curve}($n)[1, 2]"] * 12]}
        )
        proved = self._conclude(
            Case({}, ()), [{}], replace(grammar, forms=forms), grammar.scope | general, 4, "lemma"
        )
        for lemma in proved[-2:]:
            with suppress(*REFUSALS):
                case, start = self._start(Case({}, ()), [{}], grammar, variables)
                for _ in range(3):
                    self._walk(case, with_lemma(start, lemma.last), 1)

    def _claims(self, variables, grammar):
        self._conclude(Case({}, ()), [{}], grammar, variables, WALKS)

    def _documents(self, shared, grammar):
        draw, grammar = self.draw, grammar.declaring(shared)
        all_worlds = list(islice(points(shared, draw, 3 * MODELS), MODELS))
        for _ in range(DOCUMENTS * bool(all_worlds)):
            case, worlds = Case(shared, ()), all_worlds
            for _ in range(draw.choice([1, 1, 1, 2])):
                idle = [draw.choice(MAY_BE_EMPTY)] * (draw.random() < 0.3)
                local = grammar.variables(draw.choice([0, 1, 1, 1, 2, 2]), hiding=0.2, cast=idle)
                [cite] = draw.choices([self._assumed, self._restated, self._proved], [5, 4, 1])
                case, worlds = cite(case, worlds, grammar, local) or (case, worlds)
            if case.entries:
                self._conclude(
                    case, worlds, grammar, grammar.variables(draw.choice([0, 0, 1]), hiding=0.3), 3
                )

    def _assumed(self, case, worlds, grammar, local):
        for _ in range(3):
            writer = grammar.declaring(local, favoured=self.draw.random() < 0.5)
            given = tuple(writer.relation() for _ in range(self.draw.choice([0, 0, 1])))
            entry = Entry(self.draw.choice(ASSUMED_KINDS), writer.relation(), local, given)
            judge = judge_for(self.draw)
            if kept := [world for world in worlds if self._meets(entry_at(entry, world, judge))]:
                return case.adding(entry), kept
        return None

    def _restated(self, case, worlds, grammar, local):
        """A claim that repeats its hypothesis holds throughout any domains, which no sample could show."""
        if self.draw.random() < 0.6:  # it compares a variable with any other of its kind
            twin = self.draw.choice([*case.shared.values()])
            local = {grammar.name(twin, hiding=0): twin}
        for _ in range(8):
            relation = grammar.declaring(local).write("r", self.draw.choice([1, 1, 2]))
            names = syntax.free_names(syntax.read(relation))
            if names & local.keys() and names - local.keys() & case.shared.keys():
                break
        lemma = case.adding(Entry("fact", relation, local, (relation,), ([step("evident")],)))
        return (lemma, worlds) if relation in lemma.accepted() else None

    def _proved(self, case, worlds, grammar, local):
        proved = self._conclude(case, worlds, grammar, local, 1)
        return (self.draw.choice(proved), worlds) if proved else None

    def _start(self, cited, worlds, grammar, variables, kind="fact"):
        """A new entry with these variables after those that are cited, and a place with some hypotheses."""
        draw, grammar = self.draw, grammar.declaring(variables, favoured=bool(cited.shared))
        case, models = cited.adding(Entry(kind, "0 == 0", variables)), []
        for world in (worlds * (3 * MODELS))[: 3 * MODELS]:
            for point in points(variables, draw, int(len(models) < MODELS), world):
                models.append((Model(world, {name: point[name] for name in variables}), point))
        if not models:
            raise Rejected("the variables have no model")
        start = Place(case.start(), grammar, models, frozenset({*cited.shared, *variables}), self.lenient)
        start = replace(start, recent=tuple(start.context.facts)[-2:] * bool(cited.entries))
        wanted = draw.choice([0, 0, 0, 1] if cited.entries else [0, 0, 1, 1, 2])
        for _ in range(3 * wanted):
            with suppress(*REFUSALS):
                start = start.stating(grammar.hypothesis()) if len(start.given) < wanted else start
        return case, start

    def _conclude(self, cited, worlds, grammar, variables, walks, kind="fact"):
        """The accepted cases that add one entry to those that are cited."""
        try:
            case, start = self._start(cited, worlds, grammar, variables, kind)
        except REFUSALS:
            return []
        self._inspect(case, start, tries=walks)
        proved = [found for _ in range(walks) for found in self._walk(case, start, self.draw.choice(MOVES))]
        if case.is_document:
            self._join(case, start, proved)
        return proved

    def _walk(self, case, place, moves):
        for _ in range(2 * moves):
            with suppress(*REFUSALS):
                if moves:
                    place, moves = moved(place), moves - 1
                    self._inspect(case, place, tries=self.draw.randint(0, 1))
        if not (place.wrappers or self.draw.random() < 0.5):  # its facts have been judged already
            return []
        return self._attempt(case, place) or self._attempt(case, place)

    def _inspect(self, case, place, tries):
        """Look for a false fact, and try to prove relations that are known to fail."""
        self.tally.axioms.update(step["name"] for step in place.steps if step["rule"] == "theorem")
        if self.pursuits and (fact := place.false_fact()):
            self._pursue(case, replace(place, recent=(fact,)))
        for _ in range(tries):
            self._attempt(case, place, only_if_false=True)

    def _pursue(self, case, place):
        """A false fact is not yet a false claim, since it may speak of an outcome."""
        unfinished = case.ending(
            claim=place.text(place.recent[0]), given=place.given, proofs=([*place.steps],)
        )
        self.pursuits, self.left = self.pursuits - 1, 50 * NORMAL_FORMS
        found, leads = len(self.tally.findings), [[place], [], [], []]  # by the moves made since
        for _ in range(PURSUIT // 6 if self.lenient else PURSUIT):  # the model may be none
            depth = self.draw.choice([k for k, places in enumerate(leads) if places])
            lead = self.draw.choice(leads[depth])
            self._attempt(case, lead, only_if_false=True)
            if len(self.tally.findings) > found:
                return
            with suppress(*REFUSALS):
                further = moved(lead) if depth + 1 < len(leads) else lead
                if further.recent != lead.recent and (fact := further.false_fact()):
                    leads[depth + 1].append(replace(further, recent=(fact,)))
        if not self.lenient:
            self.tally.false_facts.append(unfinished)

    def _join(self, case, place, proved):
        """Two claims as the links of one, each with its own proof."""
        with suppress(*REFUSALS):
            first = (
                self.draw.choice(proved).last
                if proved
                else Entry("fact", "0 == 0", proofs=([step("evident")],))
            )
            for text in first.given[len(place.given) :]:
                place = place.stating(text)
            place, relation = conjectured(place, self.draw.choice([any_relation, tight]))
            self.tally.counts["attempts"] += 1
            place, steps = place.proving(relation)
            both = f"({first.claim}) and ({relation})"
            self._submit(case.ending(claim=both, given=place.given, proofs=(*first.proofs, steps)), place)

    def _attempt(self, case, place, only_if_false=False, conjecture=any_relation):
        try:
            place, relation = conjectured(place, conjecture)
            self.tally.counts["relations screened"] += only_if_false
            if only_if_false and not any(truth.fails for truth in place.truths(relation)):
                return []
            self.tally.counts.update({"attempts": 1, "of them aimed at a failure": int(only_if_false)})
            place, steps = place.proving(relation, searches=conjecture is any_relation)
        except REFUSALS:
            return []
        case = case.ending(claim=place.claim(relation), given=place.given, proofs=([*place.steps, *steps],))
        return self._submit(case, place)

    def _submit(self, case, place):
        if (key := (len(case.entries), str(case.last))) in self.seen:
            return []
        self.seen.add(key)
        if not (accepted := case.accepted()):
            return []
        self.tally.counts["accepted"] += 1
        if [shown for shown in accepted if self._judge(case, shown, [model for model, _ in place.models])]:
            self._count(case)
        return [case] * (case.last.claim in accepted)

    def _count(self, case):
        tally, steps = self.tally, [step for proof in case.last.proofs for step in proof]
        tally.counts["judged"] += 1
        tally.counts["of them in documents"] += case.is_document
        tally.rules.update(sorted({step["rule"] for step in steps}))
        tally.forms.update(set(re.findall(r"\w+", str([*case.last.variables.values(), case.last.claim]))))
        tally.axioms.update(sorted({step["name"] for step in steps if step["rule"] == "theorem"}))

    def _judge(self, case, shown, models):
        """Whether the relation fails, or seems to hold, in some model of the premises."""
        told = False
        for model in models[:MODELS_KEPT]:
            truth = (judge := judge_for(self.draw, steps_for(shown))).claim(shown, case.point(model))
            if truth.fails:
                premises = case.premises_at(model, Judge(self.draw, breadth=100, steps=300_000))
                if premises.seems_to_hold:
                    self.tally.findings.append(Finding(case, shown, model, premises.holds, self.name))
                    return True
            told |= truth.seems_to_hold
            if judge.steps < 0:
                break
        return told


def run(seed, goes_on, tally=None):
    """Play scenes while `goes_on(tally)`. Each depends on its name alone."""
    tally = tally or Tally()
    while goes_on(tally):
        Scene(f"{seed}/{tally.counts['scenes']}", tally).play()
    return tally
