"""The facts of a paper that a step may use, nearest first.

Never among them: the step or a restatement of it, an earlier link of its own chain, a goal that is only
announced, a later line, a suspect line, the conclusion of its own result, and what holds in another case.
"""

from __future__ import annotations

import math
import re
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator
from copy import copy
from dataclasses import dataclass
from itertools import islice, takewhile

from proofkit.formats.latex.manuscript import FORMULA, Part, Sentence
from proofkit.reader import cues, qualifiers
from proofkit.reader.lifetimes import ARGUED
from proofkit.reader.links import Link
from proofkit.reader.moods import NO_FACTS, Mood
from proofkit.reader.paper import Paper
from proofkit.reader.terms import key
from proofkit.review.glossary import Glossary
from proofkit.review.invoked import Invocations
from proofkit.review.notation import Corrections
from proofkit.review.quantifiers import Quantifiers
from proofkit.review.revaluations import Revaluations
from proofkit.review.statements import LAID_DOWN, MAX_EARLIER, Statements, is_beside_iff
from proofkit.review.steps import defines, is_a_further_claim, is_assumed, subject

TEXTBOOK = "textbook"  # the kind of a fact that standard notation implies
MAX_ASSUMPTIONS = 40
MAX_RESULTS = 4  # that the proof does not cite
MAX_STANDING = 12
_GIVES_VALUES = re.compile(
    r"\W*(?:Now|Let(?:ting)?|Set(?:ting)?|Put(?:ting)?|Pick(?:ing)?|Plug(?:ging)?"
    r"|(?:Tak|Choos|Substitut)(?:e|ing))\b"
)


@dataclass(frozen=True)
class PaperFact:
    """What a chain says of its first and last sides. Most chains have one link."""

    links: tuple[Link, ...]
    kind: str  # definition, assumption, result, line or TEXTBOOK
    is_local: bool = True  # it stands in the step's own proof or statement
    is_cited: bool = False
    is_unconditional: bool = False  # whatever the place where it stands supposes

    @property
    def link(self) -> Link:
        return self.links[-1]

    @property
    def is_a_case(self) -> bool:
        """The "if" of a definition is followed by a property, which holds in general."""
        return self.link.mood is Mood.CONDITION and self.link.part.kind != "definition"


class Facts:
    def __init__(self, paper: Paper, stated: Corrections | None = None) -> None:
        self.paper, self.stated = paper, stated or Corrections()
        self.statements = Statements(paper)
        self.glossary, self.quantifiers = Glossary(self.statements), Quantifiers(paper, self.stated)
        self.invocations, self._revaluations = Invocations(self.statements), Revaluations(self.statements)
        self._stated = [
            (PaperFact((link,), "definition" if subject(paper, link) else "assumption", False, True), result)
            for link, result in self.stated.facts
        ]
        self.declared = repr([(said.symbol.head, said.kind) for said in self.stated.declarations.values()])
        self._labelled: dict[str, Link] = {}
        self._sentences = {sentence: at for at, sentence in enumerate(paper.manuscript.sentences)}
        self._likely: dict[Part, int] = {}  # the first sentence of each that speaks of an event
        for at, sentence in enumerate(paper.manuscript.sentences):
            if cues.restricts_to_an_event(sentence):
                self._likely.setdefault(sentence.part, at)
        for link in paper.links:
            if not link.sentence.in_doubt:
                self._labelled.update(dict.fromkeys(link.labels, link))
        self._assumptions = [part for part in self.statements.links if part.kind == "hypothesis"]
        self._results = [part for part in self.statements.links if part.kind == "result"]
        self._standing = [link for link in paper.links if self._stands(link)]

    def without_stated_assumptions(self, step: Link) -> Facts | None:
        """None if none reaches this step. The user's definitions stay, since they may correct others."""
        scopes = ("", step.part.result.id)
        if not any(fact.kind == "assumption" and result in scopes for fact, result in self._stated):
            return None
        fewer = copy(self)
        fewer._stated = [entry for entry in self._stated if entry[0].kind != "assumption"]
        return fewer

    def _stands(self, link: Link) -> bool:
        """Whether it is an assumption in running text, which outlasts its paragraph."""
        is_meant = link.mood is Mood.ASSUMED or (link.mood is Mood.CLAIMED and cues.lasts(link.sentence))
        # As in "Let x_t be the iterates, with η ≤ 1/L".
        is_a_bound = link.sign in ("<", ">", r"\le", r"\ge") and not link.displayed
        is_meant |= is_a_bound and link.mood is Mood.DEFINED and cues.sets_the_scene(link.sentence)
        is_free = not (link.sentence.in_doubt or link.premise or link.is_antecedent or link.sentence.is_item)
        is_meant &= not qualifiers.is_an_aside(link.sentence)
        return link.part.kind == "text" and is_meant and is_free and not subject(self.paper, link)

    def other_statement(self, fact: PaperFact, step: Link) -> Part | None:
        """The result, other than the step's own, under whose hypotheses the fact holds."""
        result = fact.link.part.result
        is_other = result.kind == "result" and result not in (
            step.part.result,
            *self.statements.enclosing(step.part),
        )
        return result if is_other and fact.kind != "definition" and not fact.is_unconditional else None

    def is_only_likely(self, link: Link) -> bool:
        """Whether its proof or statement has by then passed to an event."""
        first = self._likely.get(link.part)
        at = self._sentences.get(link.sentence, -1)
        return first is not None and (first <= at if link.part.kind != "text" else first == at)

    def cites_literature(self, step: Link) -> bool:
        return step.cites and not step.previous

    def near(self, step: Link, barred: Collection[Link] = ()) -> list[PaperFact]:
        own = {
            link
            for link in step.chain()
            if not (link.previous is None and link is not step and defines(self.paper, link))
            and link.sign != ":="
        }
        own.update(step.beside.chain() if step.beside else ())
        names = self.names_at(step)
        found = [
            *(fact for fact, result in self._stated if result in ("", step.part.result.id)),
            *self._as_facts(step.premise.chain() if step.premise else (), cited=True),
            *self._as_facts(self._explaining(step), cited=True),
            *self._cited(step, self._references_at(step), is_near=True),
            *self._as_facts(self._earlier(step)),
            *(PaperFact((link,), self._kind(link)) for link in self.statements.hypotheses_at(step)),
            *self._cited(step, self.statements.references[step.part.result], is_near=False),
            *self._named(step, names),
            *self._assumed(step),
            *self._standing_at(step),
            *self._uncited(step, names),
        ]
        denied = self.statements.denied[step.part.result]
        own.update(
            link for name in denied if (link := self._labelled.get(name)) and link.part is not step.part
        )
        usable = (fact for fact in found if not any(link in own or link in barred for link in fact.links))
        return [
            fact
            for fact in {fact.links: fact for fact in reversed(list(usable))}.values()
            if not (self._restates(fact, step) or self.quantifiers.is_another_value(fact.link, step))
        ][::-1]

    def _kind(self, link: Link) -> str:
        if defines(self.paper, link):
            return "definition"
        if is_a_further_claim(link) or (link.is_antecedent and link.part.kind in ARGUED):
            return "line"
        laid_down = is_assumed(self.paper, link) if link.displayed else link.mood in LAID_DOWN
        return "assumption" if laid_down and (link.part.kind != "text" or link.mood in LAID_DOWN) else "line"

    def _as_facts(self, links: Iterable[Link], cited: bool = False) -> Iterator[PaperFact]:
        for link in links:
            if link.previous and not link.following:
                yield PaperFact(tuple(link.chain())[::-1], "line", is_cited=cited)
            yield PaperFact((link,), self._kind(link), is_cited=cited)

    def _earlier(self, step: Link) -> Iterator[Link]:
        part: Part | None = step.part
        while part and (part is step.part or part.kind == "proof"):
            links = self.statements.links[part]
            end = bisect_left(links, step.position, key=lambda link: link.position)
            for link in reversed(links[max(end - MAX_EARLIER, 0) : end]):
                is_stale = (
                    part.kind != "proof"
                    and step.sentence.paragraph - link.sentence.paragraph > 2 + 3 * link.displayed
                )
                if (
                    link.expires > step.position
                    and link.mood not in NO_FACTS
                    and not is_stale
                    and not _is_half_of_an_equivalence(link)
                    and not self._has_lapsed(link, step)
                ):
                    yield link
            part = part.parent if part.kind != "text" else None
            while part and part.kind == "result":
                part = part.parent

    def _has_lapsed(self, line: Link, step: Link) -> bool:
        """For a cause that its own `expires` does not know. Definitions stay."""
        return self._revaluations.has_ended(line, step) and not defines(self.paper, line)

    def _sentences_after(self, step: Link) -> list[Sentence]:
        *_, last = takewhile(bool, _onwards(step))
        sentences, at = self.paper.manuscript.sentences, self._sentences[last.sentence]
        later = takewhile(lambda s: s.part is step.part and cues.explains(s), sentences[at + 1 : at + 4])
        return [step.sentence, last.sentence, *later]

    def _explaining(self, step: Link) -> Iterator[Link]:
        """What stands beside the step, and the reasons and definitions that follow its display."""
        sentences, chain = self._sentences_after(step), {*step.chain(), *_onwards(step)}
        for link in self.paper.links[step.position + 1 : step.position + MAX_EARLIER]:
            if link.sentence not in sentences and link.position > max(other.position for other in chain):
                return
            if link.beside:
                is_general = link.beside in chain and link.mood in (Mood.DEFINED, Mood.QUANTIFIED)
                if (link.beside is step or is_general) and link.mood not in NO_FACTS:
                    yield link
            elif (
                link.displayed
                and link not in chain
                and not defines(self.paper, link)
                and link.index != step.index
            ):
                return
            elif (
                link.sentence in sentences
                and link not in chain
                and (not (link.displayed or _is_in_another_display(link, step)) or defines(self.paper, link))
            ):
                conditional = (
                    link.mood in (Mood.CONDITION, Mood.QUANTIFIED) and link.sentence is step.sentence
                )
                is_later = link.sentence is step.sentence and qualifiers.goes_on_between(
                    link.sentence, step.index, link.index
                )
                if link.sentence is step.sentence and _turns_ahead(link.sentence, step.index, link.index):
                    return
                is_later |= link.sentence is step.sentence and 0 < step.case != link.case
                if link.sign == ":=" or (
                    not is_later and (link.mood in (Mood.DEFINED, Mood.REASON) or conditional)
                ):
                    yield link

    def _references_at(self, step: Link) -> list[str]:
        return [
            *step.references,
            *(name for sentence in self._sentences_after(step) for name in sentence.references),
        ]

    def _of_statement(self, part: Part, cited: bool) -> Iterator[PaperFact]:
        kind = {"hypothesis": "assumption", "definition": "definition"}.get(part.kind, "result")
        for link in self.statements.conclusions(part):
            yield PaperFact((link,), "definition" if defines(self.paper, link) else kind, False, cited)
            if link.previous and not link.following:
                yield PaperFact(tuple(link.chain())[::-1], kind, False, cited)

    def _cited(self, step: Link, names: Iterable[str], is_near: bool) -> Iterator[PaperFact]:
        own = step.part.result
        names = (name for name in names if name not in self.statements.denied[own])
        for name in islice(dict.fromkeys(names), MAX_EARLIER):
            link, part = self._labelled.get(name), self.paper.manuscript.labelled.get(name)
            if link and link.part.kind in ARGUED:
                is_own = link.part.result is own
                if (
                    link.mood not in NO_FACTS
                    and (link.position < step.position or not is_own)
                    and (link.expires > step.position if is_own else not _is_of_one_case(link))
                    and not (is_own and self._has_lapsed(link, step))
                ):
                    chain = tuple(link.chain())[::-1]
                    yield from (
                        PaperFact(links, self._kind(link) if len(links) == 1 else "line", is_own, is_near)
                        for links in dict.fromkeys([chain, (link,)])
                    )
            elif (
                part
                and part.kind not in ARGUED
                and part.result is not own
                and not self.statements.repeats(part, own)
            ):
                yield from self._of_statement(part, is_near)
                links = self.statements.equivalents(part, step)
                yield from (PaperFact((link,), "result", False, is_near) for link in links)

    def names_at(self, step: Link) -> set[str]:
        """The properties and results that the step calls on in words."""
        *_, first = step.chain()
        at = self._sentences[first.sentence]
        before = [each for each in self.paper.manuscript.sentences[at - 1 : at + 1] if each.part is step.part]
        return self.invocations.names(step, [*before, *self._sentences_after(step)])

    def _named(self, step: Link, names: set[str]) -> Iterator[PaperFact]:
        own = step.part.result
        for part in self.invocations.parts(names, step):
            if part.kind == "definition":
                links = self.invocations.property(part, step)
                yield from (PaperFact((link,), "assumption", False, True) for link in links)
            elif part.result is not own and not self.statements.repeats(part, own):
                yield from self._of_statement(part, False)

    def _standing_at(self, step: Link) -> Iterator[PaperFact]:
        """Those of the section where its result is stated, and those that are said to last."""
        anchor = self.paper.links[self.statements.anchor(step)]
        end = bisect_left(self._standing, anchor.position, key=lambda link: link.position)
        found = (
            PaperFact((link,), "assumption", False)
            for link in reversed(self._standing[max(end - MAX_EARLIER, 0) : end])
            if (cues.lasts(link.sentence) and not qualifiers.is_for_its_section(link.sentence))
            or (link.sentence.section == anchor.sentence.section and link.expires > anchor.position)
        )
        return islice(found, MAX_STANDING)

    def _assumed(self, step: Link) -> Iterator[PaperFact]:
        """Those that its result names. If it names none, all earlier ones."""
        anchor = self.statements.anchor(step)
        earlier = [part for part in self._assumptions if self.statements.links[part][0].position < anchor]
        named = self.statements.assumptions_named(step.part.result)
        chosen = named or [part for part in earlier[::-1] if self.statements.may_assume(part, step)]
        return islice((fact for part in chosen for fact in self._of_statement(part, False)), MAX_ASSUMPTIONS)

    def _uncited(self, step: Link, names: set[str]) -> Iterator[PaperFact]:
        """The results just before, if they hold with no condition that would have to be checked."""
        own = step.part.result
        end = bisect_left(
            self._results,
            self.statements.anchor(step),
            key=lambda part: self.statements.links[part][0].position,
        )
        for part in reversed(self._results[max(end - MAX_RESULTS, 0) : end]):
            conditional = any(
                link.mood is Mood.CONDITION or (link.mood is Mood.ASSUMED and link.sign != r"\in")
                for link in self.statements.links[part]
            )
            if (
                part.result is not own
                and part not in self.statements.enclosing(step.part)
                and not conditional
                and self.invocations.properties_supposed_by(part) <= names
                and not self.statements.repeats(part, own)
            ):
                yield from self._of_statement(part, False)

    def _restates(self, fact: PaperFact, step: Link) -> bool:
        if (fact.kind in ("definition", "assumption") and fact.link.position != step.position) or (
            fact.kind == "result" and fact.is_cited
        ):
            return False
        first, last, own = (self.paper.term(link) for link in (fact.links[0], fact.link, step))
        return bool(
            first and last and own and {key(first.args[0]), key(last.args[1])} == {*map(key, own.args)}
        )


def _turns_ahead(sentence: Sentence, start: int, end: int) -> bool:
    """Whether, between two formulas, it turns to values for the next line. A display often lacks its stop."""
    return any(map(_GIVES_VALUES.match, sentence.words.split(FORMULA)[start + 1 : end + 1]))


def _is_in_another_display(link: Link, step: Link) -> bool:
    """What a brace says there is a reason for that display, and may rest on this step."""
    is_elsewhere = (link.sentence, link.index) != (step.sentence, step.index)
    return is_elsewhere and link.sentence.formulas[link.index].displayed


def _is_of_one_case(link: Link) -> bool:
    return link.part.kind == "proof" and link.expires < math.inf


def _onwards(link: Link | None) -> Iterator[Link]:
    for _ in range(MAX_EARLIER):
        if link:
            yield link
            link = link.following


def _is_half_of_an_equivalence(link: Link) -> bool:
    """Neither side of "if and only if" is asserted, also where a quantifier stands before it."""
    return link.both_ways or (not link.displayed and link.sign != r"\in" and is_beside_iff(link))
