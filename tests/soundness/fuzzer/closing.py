"""Close a goal by rules drawn at random, mostly those that fit its form. The checker's refusals guide it."""

from contextlib import suppress
from dataclasses import replace

from proofkit.language.domains import Numbers
from proofkit.language.operators import OPPOSITE
from proofkit.language.tree import Num, free_names, minus, op_of
from proofkit.trusted.algebra.needs import Needs
from proofkit.trusted.errors import Rejected
from proofkit.trusted.proof import apply_step
from tests.soundness.catalogue import statements
from tests.soundness.fuzzer import values
from tests.soundness.fuzzer.checker import REFUSALS, gap, has_meaning, is_comparison, scope_of, step, text_of

FUEL = 16  # rules tried for one goal, with all that it leads to
STRAY = 0.1  # the chance to try a rule that does not fit
DETOUR = 0.2  # the chance to look for another way even if the goal is evident
SIDE = {"<": "-1", "<=": "-1", ">": "1", ">=": "1"}


class Closer:
    def __init__(self, grammar, searches=True):
        self.grammar, self.draw, self.fuel = grammar, grammar.draw, FUEL
        self.searches, self.used_axiom = searches, False
        self.needs = []  # what the checker missed

    def close(self, goal):
        """The steps, or None."""
        missed = len(self.needs)
        for proposal in self._proposals(goal, missed):
            if self.fuel <= 0:
                break
            self.fuel -= 1
            try:
                goals = apply_step(goal, proposal)
            except Rejected as refusal:
                while isinstance(refusal, Needs):
                    self.needs.append(refusal.condition)
                    refusal = refusal.cause
                continue
            steps = [proposal]
            for remaining in goals:
                if (rest := self.close(remaining)) is None:
                    break
                steps += rest
            else:
                return steps
        return None

    def _proposals(self, goal, missed):
        draw, (context, relation) = self.draw, goal
        form, name = op_of(relation), context.fresh(draw.choice("kt"))
        by_form = {
            "surely": [step("outcome")],
            "All": draw.sample([step("fix", name=name), step("induction", name=name)], 2),
            "and": [step("parts")],
            "not": [step("parts")],
            "or": [step("pick", part=part) for part in range(len(relation.args))],
            "==": [step("limit")] * (form == "==" and op_of(relation.args[0]) == "FromAbove"),
        }
        if draw.random() < STRAY:
            unfold = step("unfold", relation=text_of(context, relation))
            yield draw.choice([step("limit"), unfold, *(steps[0] for steps in by_form.values() if steps)])
        if self.fuel == FUEL and draw.random() < DETOUR:
            yield from self._searches(context, relation)
        closers = [
            step("evident"),
            *[step("evaluate")] * (is_comparison(relation) and not free_names(relation)),
        ]
        yield from draw.sample(closers, len(closers))
        yield from by_form.get(form, ())
        if has_meaning(relation):
            yield step("unfold", relation=text_of(context, relation))
        writer = replace(self.grammar, scope=scope_of(context))
        for _ in range(2 * (form == "Exists")):
            yield step("witness", value=values.value_in(text_of(context, relation.args[0]), writer, []))
        if not self.used_axiom and (axioms := values.axioms_about(text_of(context, relation))):
            self.used_axiom, (axiom, at) = True, draw.choice(axioms)
            at = values.for_axiom(statements()[axiom], writer, [], context, at)
            yield step("theorem", name=axiom, at=at)
        if len(self.needs) > missed and is_comparison(relation):
            if self.needs[missed] != relation:
                yield step("have", lemma=text_of(context, self.needs[missed]))
            return
        yield from self._searches(context, relation)

    def _searches(self, context, relation):
        proposers = [
            _split,
            _cases,
            *[_positive, _positive, _cover, _cover, _entries] * is_comparison(relation),
        ]
        for propose in self.draw.sample(proposers, len(proposers))[: 3 * self.searches]:
            with suppress(*REFUSALS, IndexError):  # nothing to choose from
                yield propose(context, relation, self.draw)


def oriented(context, comparison, op, draw):
    """A gap that is not negative."""
    return f"{SIDE.get(op) or draw.choice(['1', '-1'])}*{gap(context, comparison)}"


def _positive(context, relation, draw):
    """The denial, some facts and whatever is left. The checker must find the last of these evident."""
    known = [fact for fact, number in context.facts.items() if number is not None][-3:]
    terms = [[oriented(context, relation, OPPOSITE[relation.op], draw)]]
    if relation.op == "==":
        terms[0] *= 2
    for fact in draw.sample(known, min(len(known), draw.choice([0, 1, 2, 2]))):
        factors = [draw.choice([*["1"] * 6, "2", "1/2", "-1"])]
        if draw.random() < 0.2:
            factors = [oriented(context, other := draw.choice(known), other.op, draw)]
        terms.append([oriented(context, fact, fact.op, draw), *factors])
    total = " + ".join("*".join(f"({factor})" for factor in term) for term in terms)
    return step("positive", terms=terms + [[f"-({total})"]] * (draw.random() < 0.8))


def _cover(context, relation, draw):
    box = []
    for name in sorted(free_names(relation))[:2]:
        domain = context.domains[name]
        ends = domain.span.args if isinstance(domain, Numbers) else (None, None)
        if not all(isinstance(end, Num) for end in ends) and draw.random() < 0.7:
            continue
        guesses = draw.choice(["-1", "0"]), draw.choice(["1", "3"])
        box.append(
            [name, *(str(e.value) if isinstance(e, Num) else g for e, g in zip(ends, guesses, strict=True))]
        )
    parts = "0"
    for _ in range(draw.randint(0, 3) * bool(box)):
        parts = draw.choice("ab"[: len(box)]) + 2 * parts
    denial = oriented(context, relation, OPPOSITE[relation.op], draw)
    return step("cover", box=box, conditions=[denial], parts=parts)


def _cases(context, relation, draw):
    if is_comparison(relation):
        questions = context.questions(minus(*relation.args))
    else:
        questions = [part for part in relation.args if is_comparison(part)]
    return step("cases", on=text_of(context, draw.choice(questions)))


def _split(context, relation, draw):
    alternatives = [fact for fact in context.facts if op_of(fact) == "or"]
    unsettled = [fact for fact in alternatives if not any(part in context.facts for part in fact.args)]
    return step("split", fact=text_of(context, draw.choice(unsettled)))


def _entries(context, relation, draw):
    has_arrays = any(
        context.domains[name].op not in ("int", "[]", "()", "[)", "(]") for name in free_names(relation)
    )
    return draw.choice([step("entries")] * (has_arrays and not context.by_entries))
