"""One reading of one step, with the facts in its reach read likewise, and what is known of its symbols."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import replace
from functools import cache, cached_property
from itertools import islice

from proofkit.reader.cues import denies_convexity, loses_no_generality
from proofkit.reader.dependence import with_starts_averaged
from proofkit.reader.links import Link, Side
from proofkit.reader.matching import instance
from proofkit.reader.moods import Mood
from proofkit.reader.paper import Declaration
from proofkit.reader.phrasing import Choices
from proofkit.reader.products import Misfit
from proofkit.reader.readings import with_orders_carried
from proofkit.reader.syntax.parser import Unread
from proofkit.reader.terms import (
    NOT_NEGATIVE,
    SCALAR,
    SEALED,
    Term,
    atoms,
    base_letter,
    is_whole_space,
    key,
    relation,
    stems,
    visible,
    walk,
)
from proofkit.review import bindings, classes, extremes, textbook
from proofkit.review.facts import TEXTBOOK, Facts, PaperFact
from proofkit.review.invoked import classes_among
from proofkit.review.premises import TypedFact, end_to_end, fits, values_for, variables_of, with_shapes_of
from proofkit.review.randomness import Randomness
from proofkit.review.spans import Span, Spans
from proofkit.review.steps import subject

# Which intervals symbols are given: none, those that the paper declares, or also the provisos on signs.
NONE, DECLARED, ASSUMED = range(3)


class StepSetting(Randomness):
    """Raises `Unread` or `Misfit` if the step has no such reading."""

    def __init__(self, facts: Facts, step: Link, choices: Choices, barred: Collection[Link] = ()) -> None:
        super().__init__(facts.paper, step)
        self.facts, self._barred = facts, barred
        self.near, self.names = facts.near(step, barred), facts.names_at(step)
        self._picks = choices.picks
        self.relation, self._shapes = self.paper.typed(
            with_orders_carried(self.paper.phrased(step, choices)), step.sentence, choices
        )
        self.relation = with_starts_averaged(self.relation)
        self.premise, self.definitions, self.span_of = (
            cache(self._premise),
            cache(self._definitions),
            cache(self._span_of),
        )
        self._declared = Spans(facts, step, self.relation, self.near)
        self._of_bound = cache(self._find_of_bound)
        self._touching: dict[frozenset[str], list[TypedFact]] = {}
        self._spans = DECLARED

    @contextmanager
    def spans(self, which: int = ASSUMED) -> Iterator[None]:
        before, self._spans = self._spans, which
        try:
            yield
        finally:
            self._spans = before

    def about(self, relation: Term) -> StepSetting:
        """The same facts, for a condition that has to hold at this step."""
        other = copy(self)
        other.relation = relation
        return other

    @property
    def situation(self) -> str:
        """The step and all that is in its reach, as text: while this stays the same, so does its status."""
        symbols = [part for part in dict.fromkeys(visible(self.relation)) if part.op == "symbol"]
        defining = (premise.fact for symbol in symbols for premise in self.definitions(symbol))
        facts = [*self.near, *defining]
        further = {link for fact in facts for link in self.facts.glossary.defining(fact.link)}
        return repr([
            key(self.relation), self.step.mood, self.is_confirmed, self.facts.declared,
            self.paper.words.get(self.step.part.result, "") * (self.step.part.kind != "text"),
            [(symbol.shape, (span := self.span_of(symbol, True)) and span.interval) for symbol in symbols],
            [premise.relation for premise in self._of_classes],
            [(fact.kind, fact.is_cited, fact.link.mood, fact.links[0].tex, fact.link.tex) for fact in facts],
            [fact.link.sentence.words for fact in facts], self.step.sentence.words,
            sorted(link.tex for link in further),
        ])  # fmt: skip

    @property
    def is_claimed(self) -> bool:
        """Whether the author says that it is true, so that it is a fault if it is not."""
        step = self.step
        return (
            step.mood not in (Mood.WANTED, Mood.MENTIONED) and not step.both_ways and step.sign != r"\equiv"
        )

    @property
    def is_confirmed(self) -> bool:
        """Whether the user vouches for all that is known of each of its symbols."""
        symbols = [part for part in visible(self.relation) if part.op == "symbol"]
        heads = ({part.head, (part.name, "")} if part.is_called else {part.head} for part in symbols)
        return self.is_claimed and bool(symbols) and all(self.facts.stated.confirmed & each for each in heads)

    def touching(self, letters: frozenset[str]) -> list[TypedFact]:
        """The premises that mention some of these symbols."""
        if letters not in self._touching:
            self._touching[letters] = list(self._find_touching(letters))
        return self._touching[letters]

    def _find_touching(self, letters: frozenset[str]) -> Iterator[TypedFact]:
        for fact in self.near:
            first, last = self.paper.term(fact.links[0]), self.paper.term(fact.link)
            is_near = first and last and letters & (stems(first.args[0]) | stems(last.args[1]))
            if is_near and (premise := self.premise(fact)):
                yield premise
                yield from self._of_bound(premise)
        yield from (
            premise
            for premise in (*self._of_classes, *self._of_definitions, *self._of_notation)
            if letters & stems(premise.relation)
        )

    def _premise(self, fact: PaperFact) -> TypedFact | None:
        choices = Choices(self._picks)
        with suppress(Unread, Misfit):
            links = [
                self.paper.phrased(link, choices) if self._picks else self.paper.term(link)
                for link in fact.links
            ]
            if not all(links) or not (term := end_to_end(links)):  # type: ignore[arg-type]
                return None
            if _is_an_assignment(fact.link, term) or extremes.has_a_constraint_apart(fact.link):
                return None
            if fact.link.sign == "=:" and len(links) == 1:
                term = relation("==", *term.args[::-1])
            # The z of "for all z" is what the step's z_k is.
            like = {
                (letter, ""): self._shapes[letter, "_#"]
                for letter in self.facts.quantifiers.quantified(fact.link)
                if (letter, "_#") in self._shapes
            }
            typed, self._shapes = self.paper.typed(term, fact.link.sentence, choices, like | self._shapes)
            is_definition = (
                typed.name == "=="
                and typed.args[0].op == "symbol"
                and typed.args[0].form != SEALED
                and typed.args[0] not in walk(typed.args[1])
            )
            variables, summed = variables_of(self.facts, fact, typed, is_definition)
            is_ambiguous = not self.paper.questions(fact.link) <= self.paper.questions(self.step)
            return TypedFact(fact, typed, variables, summed, is_definition, is_ambiguous)
        return None

    def _definitions(self, symbol: Term) -> list[TypedFact]:
        """The nearest that fits it comes first."""
        near = (
            fact
            for fact in self.near
            if (found := subject(self.paper, fact.links[0] if fact.link.sign != "=:" else fact.link))
            and found.head == symbol.head
        )
        fitting = [premise for fact in near if (premise := self.premise(fact)) and fits(premise, symbol)]
        own = (premise.fact.link for premise in fitting if premise.fact.kind == "definition")
        if any(not loses_no_generality(link.sentence) for link in own) or self._is_declared_anew(symbol):
            return fitting
        far = (
            self.premise(PaperFact(links, "definition", False))
            for link in self.facts.glossary.definitions(symbol, self.step)
            for links in _forms_of(link)
            if not any(each in self._barred or each in self.step.chain() for each in links)
        )
        return [
            *fitting,
            *(
                premise
                for premise in far
                if premise
                and fits(premise, symbol)
                and premise.fact.links not in [other.fact.links for other in fitting]
            ),
        ]

    def _span_of(self, symbol: Term, assumes_signs: bool) -> Span | None:
        """A gap that is defined as |a - b| is not negative, though no one says so."""
        if symbol.is_plain and symbol.name in bindings.integrated(self.relation):
            return None
        if (
            (span := self._declared.of(symbol, assumes_signs))
            or symbol.shape != SCALAR
            or symbol.form == SEALED
        ):
            return span
        for premise in self.definitions(symbol)[:1]:
            value = premise.relation.args[1]
            if premise.fact.kind == "definition" and (value.op == "norm" or value.name == "Abs"):
                return Span(NOT_NEGATIVE, premise.fact)
        return None

    @cached_property
    def substitutions(self) -> dict[Term, Term]:
        """The values that its sentence gives to letters, as in "apply this to x = x_t"."""
        said = (self.premise(fact) for fact in self.near if fact.link.sentence is self.step.sentence)
        pairs = (premise.relation.args for premise in said if premise and premise.is_definition)
        return {old: new for old, new in pairs if old.is_plain}

    def dimension_of(self, symbol: Term) -> str:
        """The n of its nearest declaration in R^n, if there is one."""
        sets = (
            said.link.right.tex
            for said, _ in self.facts.glossary.declarations(symbol.name, self.step)
            if said.link and said.symbol.is_plain
        )
        return next((tex.partition("^")[2].strip("{} ") for tex in sets if "^" in tex), "")

    def may_be_equal(self, first: Term, second: Term) -> bool:
        """Whether some equation, in scope or not, gives a symbol of one in terms of the other."""
        equated = self.facts.glossary.equated
        return any(
            atom.head in equated and (not equated[atom.head] or equated[atom.head] & stems(other))
            for one, other in ((first, second), (second, first))
            for atom in atoms(one)
        )

    def _is_declared_anew(self, symbol: Term) -> bool:
        """ "For any x" hides an earlier definition of x, and "let f be convex" one of f."""
        stem = base_letter(symbol.name) if symbol.name.startswith(r"\nabla") else symbol.name
        own = [found for found, is_own in self.facts.glossary.declarations(stem, self.step) if is_own]
        if symbol.is_called:
            return any(
                found.kind.classes and found.mood in (Mood.DEFINED, Mood.ASSUMED, Mood.QUANTIFIED)
                for found in own
            )
        return symbol.is_plain and any(
            found.symbol.is_plain and found.mood is Mood.QUANTIFIED for found in own
        )

    def _find_of_bound(self, premise: TypedFact) -> list[TypedFact]:
        found = extremes.of_bound(premise.relation)
        members = (
            replace(
                premise,
                relation=term,
                variables=premise.variables | dict(ranges).keys(),
                is_definition=False,
                ranges=ranges,
            )
            for term, ranges in found
        )
        return [with_shapes_of(member, self.relation) for member in members]

    @cached_property
    def _of_definitions(self) -> list[TypedFact]:
        """What follows where a symbol of the step is defined as an extreme, or as the point of one."""
        found = []
        for symbol in dict.fromkeys(part for part in visible(self.relation) if part.op == "symbol"):
            definitions = self.definitions(symbol)[:1]
            # A line that finds where a minimum lies does not hide that it is one.
            distant = (premise for premise in self.definitions(symbol) if not premise.fact.is_local)
            found += [derived for premise in islice(distant, 1) for derived in self._of_bound(premise)]
            members = (
                fact
                for fact in self.near
                if fact.link.sign == r"\in"
                and (said := self.paper.value(fact.link.sentence, fact.link.left))
                and key(said) == key(symbol)
            )
            for fact in [premise.fact for premise in definitions if not premise.variables] or islice(
                members, 1
            ):
                with suppress(Unread, Misfit):
                    if link := extremes.with_value_for_point(fact.link):
                        extreme = self.paper.phrased(link, Choices()).args[1]
                        shapes = {**self._shapes, (extreme.name, ""): symbol.shape}
                        extreme, _ = self.paper.typed(extreme, link.sentence, Choices(), shapes)
                        found += [
                            TypedFact(fact, term, frozenset(dict(ranges)), ranges=ranges)
                            for term, ranges in extremes.of_choice(symbol, extreme)
                        ]
        return found

    @cached_property
    def _of_notation(self) -> list[TypedFact]:
        nowhere = Link(self.step.sentence, self.step.place, "", Side([]), Side([]), Mood.ASSUMED, position=-1)
        fact = PaperFact((nowhere,), TEXTBOOK, is_unconditional=True)
        return [
            TypedFact(fact, term, frozenset(dict(ranges)), ranges=ranges)
            for term, ranges in textbook.implied_by(self.relation, self.paper.conventions, self.dimension_of)
        ]

    @cached_property
    def _of_classes(self) -> list[TypedFact]:
        functions = {
            base_letter(part.name) if part.name.startswith(r"\nabla") else part.name
            for part in walk(self.relation)
            if part.is_called
        }
        terms = [self.relation, *self._unfolded_calls()]
        return [
            TypedFact(fact, term, points, ranges=tuple((x, (region,)) for x in points if region))
            for name in sorted(functions)
            for kind, constant, said in self.classes(name)
            for fact in [PaperFact((said.as_link(),), "assumption", is_unconditional=True)]
            for region in [self._region(said)]
            for term, points in classes.inequalities(kind, said.symbol, constant, terms)
            if points or not region
        ]

    def _region(self, said: Declaration) -> Term | None:
        """None if the function has its class wherever it is defined."""
        maps = (found.link for found, _ in self.facts.glossary.declarations(said.symbol.name, self.step))
        # The arrow of "f: C → R" is the link just before its colon.
        domains = (self.paper.links[link.position - 1].left.tex for link in maps if link and link.sign == ":")
        is_whole = said.region and (is_whole_space(said.region) or said.region.name in domains)
        return None if is_whole else said.region

    def _unfolded_calls(self) -> Iterator[Term]:
        """Each f(x) of the step with the definition of x, which may show it to be an average."""
        for use in dict.fromkeys(part for part in visible(self.relation) if part.form.endswith("(#)")):
            point = use.args[-1]
            for premise in self.definitions(point)[:1] if point.op == "symbol" else ():
                symbol, value = premise.relation.args
                if unfolded := instance(value, values_for(premise, symbol, point) or {}):
                    yield use.with_args((*use.args[:-1], unfolded))

    def classes(self, name: str) -> list[tuple[str, Term | None, Declaration]]:
        """What the nearest declarations say of this function: that it is convex, or L-smooth."""
        glossary = self.facts.glossary
        said = [
            (found, own)
            for found, own in glossary.declarations(name, self.step)
            if found.kind.classes and classes.is_general(found.symbol)
        ]
        chosen = [
            found
            for found, own in said
            for part in [found.sentence.part]
            if own or (part.kind == "hypothesis" and self.facts.statements.may_assume(part, self.step))
        ]
        if denies_convexity(self.facts.statements.words(self.step)):
            chosen = [found for found in chosen if not _assumes_convexity(found)]
        chosen += filter(None, [self.paper.stated.get((name, "(#)"))])
        stated = [(kind, found) for found in chosen for kind, _ in found.kind.classes]
        # "By smoothness" means what was last said of it.
        for kind in sorted(classes_among(self.names) - {kind for kind, _ in stated}):
            stated += [(kind, found) for found in glossary.last_of_class(name, kind, self.step)]
        return [
            (kind, constant, found)
            for kind, found in dict.fromkeys(stated)
            for (own, _), constant in zip(found.kind.classes, found.constants, strict=True)
            if own == kind
        ]

    # Evidence for `dependence`.

    def definition_of(self, symbol: Term) -> Term | None:
        found = self.definitions(symbol) if symbol.form != SEALED else []
        return found[0].relation if found else None

    def span(self, symbol: Term) -> str:
        found = self.span_of(symbol, self._spans == ASSUMED) if self._spans else None
        return found.interval if found else ""


def _is_an_assignment(link: Link, term: Term) -> bool:
    """The update "w = w - g" does not say that g is 0."""
    is_an_update = (
        link.sign in (":=", r"\gets") or link.sentence.in_algorithm or "update" in link.sentence.words
    )
    left, right = term.args
    return is_an_update and term.name == "==" and left.op == "symbol" and left in walk(right)


def _assumes_convexity(said: Declaration) -> bool:
    return said.sentence.part.kind == "hypothesis" and any("convex" in kind for kind, _ in said.kind.classes)


def _forms_of(definition: Link) -> Iterator[tuple[Link, ...]]:
    """In "H := a = b", H is a and also b. In running text, the second sign is a step."""
    yield (definition,)
    following = definition.following
    if following and following.sign == "=" and definition.part.kind == "definition":
        yield definition, following
