"""The facts of a paper that a step may use, nearest first.

Never among them: the step or a restatement of it, an earlier link of its own chain, a goal that is only
announced, a later line, a suspect line, the conclusion of its own result, and what holds in another case.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice, takewhile

from proofkit.formats.latex.manuscript import FORMULA, Part, Sentence
from proofkit.reader import cues
from proofkit.reader.cues import Mood
from proofkit.reader.links import Link
from proofkit.reader.paper import Declaration, Paper
from proofkit.reader.terms import Head, Term, base_letter, key, stems, value_of, walk
from proofkit.review.notation import Stated
from proofkit.review.steps import ARGUED, defines, is_assumed, subject

MAX_EARLIER = 60  # links of the step's own argument
NEAR, FAR = 150, 400  # links between a definition and a step
MAX_ASSUMPTIONS = 40
MAX_RESULTS = 4  # that the proof does not cite
_LAID_DOWN = (Mood.DEFINED, Mood.ASSUMED, Mood.QUANTIFIED, Mood.CONDITION)
_NO_FACTS = (Mood.WANTED, Mood.MENTIONED)


@dataclass(frozen=True)
class Fact:
    """What a chain says of its first and last sides. Most chains have one link."""

    links: tuple[Link, ...]
    kind: str  # definition, assumption, result or line
    is_local: bool = True  # it stands in the step's own proof or statement
    is_cited: bool = False

    @property
    def link(self) -> Link:
        return self.links[-1]


class Facts:
    def __init__(self, paper: Paper, stated: Stated | None = None) -> None:
        self.paper, self.stated = paper, stated or Stated()
        self._stated = [
            (Fact((link,), "definition" if subject(paper, link) else "assumption", False, True), result)
            for link, result in self.stated.facts
        ]
        self._links: dict[Part, list[Link]] = defaultdict(list)
        self._mentioning: dict[str, list[Link]] = defaultdict(list)
        # For each symbol that is one side of an equation, the stems on the other.
        self.equated: dict[Head, set[str]] = defaultdict(set)
        self._placing: dict[str, list[Link]] = defaultdict(list)  # by the stem on the left
        self._classes: dict[Part, list[Declaration]] = defaultdict(list)
        self.declared = repr([(said.symbol.head, said.kind) for said in self.stated.declarations.values()])
        self._labelled: dict[str, Link] = {}
        self._definitions: dict[Head, list[Link]] = defaultdict(list)
        self._sentences = {sentence: at for at, sentence in enumerate(paper.manuscript.sentences)}
        self._references: dict[Part, list[str]] = defaultdict(list)
        self._declared: dict[str, list[Declaration]] = defaultdict(list)
        self._quantified: dict[Sentence, set[str]] = defaultdict(set, self.stated.quantified)
        self.hypotheses, self._conclusions = cache(self._find_hypotheses), cache(self._find_conclusions)
        for sentence in paper.manuscript.sentences:
            self._references[sentence.part.result] += sentence.references
        for link in paper.links:
            self._note(link)
        for declaration in sorted(paper.declarations, key=lambda declaration: declaration.position):
            self._declared[declaration.symbol.name].append(declaration)
            if declaration.kind.classes and declaration.mood in _LAID_DOWN:
                self._classes[declaration.sentence.part].append(declaration)
        for mention in paper.mentions:
            if mention.mood is Mood.QUANTIFIED and len(mention.side.lexemes) == 1:
                self._quantified[mention.sentence].add(mention.side.tex)
        self._assumptions = [part for part in self._links if part.kind == "hypothesis"]
        self._results = [part for part in self._links if part.kind == "result"]

    def _note(self, link: Link) -> None:
        if link.sentence.in_doubt:
            return
        self._links[link.part].append(link)
        for letter in {lexeme.text for side in (link.left, link.right) for lexeme in side.lexemes}:
            self._mentioning[letter].append(link)
        self._labelled.update(dict.fromkeys(link.labels, link))
        self._references[link.part.result] += link.references
        if (
            link.mood is Mood.QUANTIFIED
            and len(link.left.lexemes) == 1
            and (link.sign == r"\in" or link.right.tex in "01")
        ):
            self._quantified[link.sentence].add(link.left.tex)
        if link.sign in (r"\in", "=", ":=", r"\gets") and link.mood not in _NO_FACTS and not link.previous:
            is_short = len(link.left.lexemes) < 16
            if is_short and (placed := self.paper.value(link.sentence, link.left)) and placed.op == "symbol":
                self._placing[placed.name].append(link)
        symbol = subject(self.paper, link)
        if (term := self.paper.term(link)) and term.name == "==":
            for side, other in (term.args, term.args[::-1]):
                if side.op == "symbol":
                    self.equated[side.head] |= stems(other)
        is_general = link.part.kind in ("text", "definition", "hypothesis") and link.mood not in (
            *_NO_FACTS,
            Mood.CONDITION,
        )
        if not (term and symbol and is_general) or cues.goes_on_to_change(link.sentence):
            return
        # "n = 2" in running text is an example.
        says_more = stems(term) - stems(symbol) or _is_recursive_or_initial(symbol, link)
        # "w = w*" there is a point that is looked at.
        is_a_point = symbol.is_plain and term.args[link.sign != "=:"].op == "symbol" and not link.displayed
        if (
            says_more
            and not (is_a_point and term.args[1].is_plain and link.sign == "=")
            and (defines(self.paper, link) or (link.displayed and not link.previous))
        ):
            self._definitions[symbol.head].append(link)

    def quantified(self, link: Link) -> set[str]:
        """The letters of which its sentence says "for all"."""
        return self._quantified.get(link.sentence, set())

    # What a fact asks for.

    def other_statement(self, fact: Fact, step: Link) -> Part | None:
        """The result, other than the step's own, under whose hypotheses the fact holds."""
        result = fact.link.part.result
        is_other = result.kind == "result" and result not in (step.part.result, *_statements(step.part))
        return result if is_other and fact.kind != "definition" else None

    def conditions(self, fact: Fact, step: Link, summed: Collection[str] = ()) -> list[Link]:
        """`summed` holds letters that it is used for all values of, though it does not say so."""
        link = fact.link
        if link.position < 0 or link.mood in (Mood.QUANTIFIED, Mood.CONDITION):
            return []
        own = self._links.get(link.part, [])
        at = bisect_left(own, link.position, key=lambda other: other.position)
        nearby = own[max(at - MAX_EARLIER, 0) : at + MAX_EARLIER]
        letters = {
            lexeme.text for each in fact.links for side in (each.left, each.right) for lexeme in side.lexemes
        }
        found = [
            other
            for other in nearby
            if other.sentence is link.sentence
            and other.left.lexemes
            and (other.beside is None or other.beside in fact.links or other.mood is Mood.QUANTIFIED)
            and (
                (
                    other.mood is Mood.QUANTIFIED
                    and any(x.text in letters for x in other.left.lexemes if x.kind == "LETTER")
                )
                or (other.mood is Mood.CONDITION and not fact.is_local)
            )
        ]
        for letter in summed:
            ranges = (
                other for other in nearby if other.position < link.position and other.left.tex == letter
            )
            found += [other for other in ranges if other.sign == r"\in" and other.mood in _LAID_DOWN][-1:]
        if statement := self.other_statement(fact, step):
            found += self.hypotheses(statement)
            found += [
                other
                for other in nearby
                if other.mood is Mood.ASSUMED and link.part is statement and other.position < link.position
            ]
        return [other for other in dict.fromkeys(found) if other not in fact.links and other.sign != ":"]

    def is_one_of_a_list(self, link: Link) -> bool:
        """Whether its display gives other members too, so that its index is no variable."""
        own = subject(self.paper, link)
        return any(
            other is not link
            and (other.sentence, other.index) == (link.sentence, link.index)
            and (term := subject(self.paper, other))
            and own
            and term.head == own.head
            and not any(value_of(index) is not None for index in term.args)
            for other in self.paper.links[max(link.position - 8, 0) : link.position + 8]
        )

    def classes_in(self, statement: Part) -> list[Declaration]:
        """What it asks of its functions in words."""
        return self._classes.get(statement, [])

    def memberships(self, stem: str, step: Link) -> Iterator[Link]:
        """The links in scope that may say where a symbol lies."""
        own = {step.part, *_statements(step.part)}
        for link in self._placing.get(stem, ()):
            if link.part in own:
                is_earlier = link.position < step.position or link.sentence is step.sentence
                is_live = link.part.kind == "result" or link.expires > step.position
                yield from [link] * (is_earlier and is_live)
            elif link.part.kind in ("text", "hypothesis", "definition"):
                yield from [link] * (link.mood not in (Mood.QUANTIFIED, Mood.CONDITION))

    def is_chosen(self, letter: str, link: Link) -> bool:
        """Whether the proof has picked one value of this index, so that a line about it is about no other."""
        words = link.sentence.words
        return bool(re.search(r"(?i)\bfor some\b|\bexists?\b|\bthere is\b", words)) or any(
            other.part is link.part
            and other.position <= link.position
            and other.left.tex == letter
            and (other.mood is Mood.DEFINED or r"\mathrm{arg" in other.right.tex)
            and (other.sign != r"\in" or r"\mathrm{arg" in other.right.tex)
            and r"\dots" not in other.right.tex
            for other in self._placing.get(letter, ())
        )

    # What is near.

    def near(self, step: Link, barred: Collection[Link] = ()) -> list[Fact]:
        own = {
            link
            for link in step.chain()
            if not (link.previous is None and link is not step and defines(self.paper, link))
            and link.sign != ":="
        }
        found = [
            *(fact for fact, result in self._stated if result in ("", step.part.result.id)),
            *self._as_facts(step.premise.chain() if step.premise else (), cited=True),
            *self._as_facts(self._explaining(step), cited=True),
            *self._cited(step, self._references_at(step), is_near=True),
            *self._as_facts(self._earlier(step)),
            *(
                Fact((link,), self._kind(link))
                for part in _statements(step.part)
                for link in self.hypotheses(part)
            ),
            *self._cited(step, self._references[step.part.result], is_near=False),
            *self._assumed(step),
            *self._uncited(step),
        ]
        usable = (fact for fact in found if not any(link in own or link in barred for link in fact.links))
        return [
            fact
            for fact in {fact.links: fact for fact in reversed(list(usable))}.values()
            if not self._restates(fact, step)
        ][::-1]

    def _kind(self, link: Link) -> str:
        if defines(self.paper, link):
            return "definition"
        laid_down = is_assumed(self.paper, link) if link.displayed else link.mood in _LAID_DOWN
        return "assumption" if laid_down and (link.part.kind != "text" or link.mood in _LAID_DOWN) else "line"

    def _as_facts(self, links: Iterable[Link], cited: bool = False) -> Iterator[Fact]:
        for link in links:
            if link.previous and not link.following:
                yield Fact(tuple(link.chain())[::-1], "line", is_cited=cited)
            yield Fact((link,), self._kind(link), is_cited=cited)

    def _earlier(self, step: Link) -> Iterator[Link]:
        part: Part | None = step.part
        while part and (part is step.part or part.kind == "proof"):
            links = self._links[part]
            end = bisect_left(links, step.position, key=lambda link: link.position)
            for link in reversed(links[max(end - MAX_EARLIER, 0) : end]):
                is_stale = (
                    part.kind != "proof"
                    and step.sentence.paragraph - link.sentence.paragraph > 2 + 3 * link.displayed
                )
                if (
                    link.expires > step.position
                    and link.mood not in _NO_FACTS
                    and not is_stale
                    and not _is_equivalence(link)
                ):
                    yield link
            part = part.parent if part.kind != "text" else None
            while part and part.kind == "result":
                part = part.parent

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
                if (link.beside is step or is_general) and link.mood not in _NO_FACTS:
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
                and (not link.displayed or defines(self.paper, link))
            ):
                conditional = (
                    link.mood in (Mood.CONDITION, Mood.QUANTIFIED) and link.sentence is step.sentence
                )
                if link.mood in (Mood.DEFINED, Mood.REASON) or conditional or link.sign == ":=":
                    yield link

    def _references_at(self, step: Link) -> list[str]:
        return [
            *step.references,
            *(name for sentence in self._sentences_after(step) for name in sentence.references),
        ]

    def is_all_that_is_said(self, step: Link, letters: frozenset[str]) -> bool:
        """Whether no words of its result, and no relation but a range, bear on these symbols."""
        result = step.part.result
        if (
            step.part.kind != "proof"
            or step.premise
            or step.references
            or not cues.says_nothing(self.paper.words[result])
        ):
            return False
        others = {link for letter in letters for link in self._mentioning[letter][:MAX_EARLIER]} - set(
            step.chain()
        )
        return all(
            link.sign == r"\in"
            or (link.right.tex == "0" and len(link.left.lexemes) == 1)
            or (
                link.mood is Mood.CLAIMED
                and link.part.kind in ("proof", "result")
                and not (link.part is step.part and link.position < step.position)
            )
            for link in others
        )

    def cites_literature(self, step: Link) -> bool:
        return step.cites and not step.previous

    # Statements.

    def _find_hypotheses(self, part: Part) -> list[Link]:
        """Those that hold for all that it concludes."""
        links = [link for link in self._links[part] if link.mood not in _NO_FACTS]
        laid_down = [link for link in links if link.mood in _LAID_DOWN or defines(self.paper, link)]
        laid_down = [link for link in laid_down if not (part.kind == "result" and _is_promised(link))]
        concluded = {link.sentence for link in links if link not in laid_down}
        sentences = list(dict.fromkeys(link.sentence for link in links))
        if any(re.search(r"(?i)only if|\biff\b|equivalent", sentence.words) for sentence in sentences):
            return [
                link
                for link in laid_down
                if link.mood is not Mood.CONDITION and link.sentence not in concluded
            ]
        has_parts = len(concluded) > 1 or any(sentence.is_item for sentence in concluded)
        first = min(map(sentences.index, concluded), default=len(sentences))
        shown = next(
            (at for at, each in enumerate(sentences) if any(f.displayed for f in each.formulas)), first
        )
        # "This is tight when η = 1/L" comes after the result, and is no hypothesis of it.
        laid_down = [
            link
            for link in laid_down
            if link.mood is not Mood.CONDITION
            or sentences.index(link.sentence) <= min(first, len(sentences) if concluded else shown)
        ]
        return [
            link
            for link in laid_down
            if not has_parts
            or sentences.index(link.sentence) < first
            or (defines(self.paper, link) and self._is_only_definition(link, links))
        ]

    def _is_only_definition(self, link: Link, links: Sequence[Link]) -> bool:
        own = subject(self.paper, link)
        return sum(subject(self.paper, other) == own for other in links) == 1

    def _find_conclusions(self, part: Part) -> list[Link]:
        links = self._links[part]
        if part.kind == "definition":  # "f is smooth if ..." says nothing of any f
            return [link for link in links if defines(self.paper, link)]
        stated = [link for link in links if link.mood not in (*_NO_FACTS, Mood.CONDITION, Mood.QUANTIFIED)]
        if any(re.search(r"(?i)only if|\biff\b|equivalent", link.sentence.words) for link in links):
            return []
        return (
            stated if part.kind == "hypothesis" else [link for link in stated if link.mood not in _LAID_DOWN]
        )

    def _of_statement(self, part: Part, cited: bool) -> Iterator[Fact]:
        kind = {"hypothesis": "assumption", "definition": "definition"}.get(part.kind, "result")
        for link in self._conclusions(part):
            yield Fact((link,), "definition" if defines(self.paper, link) else kind, False, cited)
            if link.previous and not link.following:
                yield Fact(tuple(link.chain())[::-1], kind, False, cited)

    def _cited(self, step: Link, names: Iterable[str], is_near: bool) -> Iterator[Fact]:
        own = step.part.result
        for name in islice(dict.fromkeys(names), MAX_EARLIER):
            link, part = self._labelled.get(name), self.paper.manuscript.labelled.get(name)
            if link and link.part.kind in ARGUED:
                is_own = link.part.result is own
                if (
                    link.mood not in _NO_FACTS
                    and (link.position < step.position or not is_own)
                    and not (is_own and link.expires <= step.position)
                ):
                    chain = tuple(link.chain())[::-1]
                    yield from (
                        Fact(links, self._kind(link) if len(links) == 1 else "line", is_own, is_near)
                        for links in dict.fromkeys([chain, (link,)])
                    )
            elif part and part.kind not in ARGUED and part.result is not own and not self._repeats(part, own):
                yield from self._of_statement(part, is_near)

    def _assumed(self, step: Link) -> Iterator[Fact]:
        """Those that its result names, with those between them. If it names none, all earlier ones."""
        labelled = self.paper.manuscript.labelled
        named = [labelled.get(name) for name in self._references[step.part.result]]
        places = [at for at, part in enumerate(self._assumptions) if part in named]
        anchor = self._anchor(step)
        earlier = [part for part in self._assumptions if self._links[part][0].position < anchor]
        chosen = self._assumptions[places[0] : places[-1] + 1] if places else earlier[::-1]
        return islice((fact for part in chosen for fact in self._of_statement(part, False)), MAX_ASSUMPTIONS)

    def _uncited(self, step: Link) -> Iterator[Fact]:
        """The results just before, if they hold with no condition that would have to be checked."""
        own = step.part.result
        end = bisect_left(self._results, self._anchor(step), key=lambda part: self._links[part][0].position)
        for part in reversed(self._results[max(end - MAX_RESULTS, 0) : end]):
            conditional = any(
                link.mood is Mood.CONDITION or (link.mood is Mood.ASSUMED and link.sign != r"\in")
                for link in self._links[part]
            )
            if (
                part.result is not own
                and part not in _statements(step.part)
                and not conditional
                and not self._repeats(part, own)
            ):
                yield from self._of_statement(part, False)

    def _repeats(self, part: Part, own: Part) -> bool:
        """A paper may state one result twice."""
        said = [
            {link.tex for link in self._conclusions(each)} for each in (part, own) if each.kind == "result"
        ]
        return len(said) == 2 and bool(said[0] & said[1])

    def _restates(self, fact: Fact, step: Link) -> bool:
        if (fact.kind in ("definition", "assumption") and fact.link.position != step.position) or (
            fact.kind == "result" and fact.is_cited
        ):
            return False
        first, last, own = (self.paper.term(link) for link in (fact.links[0], fact.link, step))
        return bool(
            first and last and own and {key(first.args[0]), key(last.args[1])} == {*map(key, own.args)}
        )

    # What is far.

    def _anchor(self, step: Link) -> int:
        """Where its result is stated. A proof in an appendix speaks the language of that place."""
        stated = self._links.get(step.part.result) if step.part.result.kind == "result" else None
        return min(stated[0].position, step.position) if stated else step.position

    def definitions(self, symbol: Term, step: Link) -> list[Fact]:
        """Those in running text, definitions and algorithms, nearest first."""
        links, anchor = self._definitions.get(symbol.head, []), self._anchor(step)
        nearby = {
            link
            for place in (anchor, step.position)
            for at in [bisect_left(links, place, key=lambda link: link.position)]
            for link in links[max(at - 3, 0) : at + 1]
        }

        def distance(link: Link) -> float:
            return min(
                place - link.position if link.position < place else 1000 + link.position - place
                for place in (anchor, step.position)
            )

        usable = (
            link
            for link in nearby
            if link.position < step.position
            or (link.sentence.in_algorithm and distance(link) < 1000 + MAX_EARLIER)
        )
        # A letter has many meanings in a long text, so a passing remark on it does not carry far.
        is_letter = not symbol.name.startswith(r"\mathrm") and (
            len(base_letter(symbol.name)) == 1 or not symbol.is_called
        )
        is_unique = len(links) == 1
        reach = [
            link
            for link in usable
            if distance(link) < (FAR if link.displayed or link.sign == ":=" else NEAR)
            or (
                (is_unique or link.part.kind == "definition")
                and not (is_letter and link.part.kind == "text" and not link.displayed)
            )
            or link.sentence.in_algorithm
        ]
        # An f that the text spelt out some pages ago was an example.
        if symbol.is_called and re.fullmatch("[fgh]", base_letter(symbol.name)):
            sections = {step.sentence.section, self.paper.links[anchor].sentence.section}
            reach = [link for link in reach if link.sentence.section in sections or len(links) == 1]
        return [
            Fact((link,), "definition", False)
            for link in sorted(reach, key=distance)
            if link not in step.chain()
        ]

    def defining(self, link: Link) -> Iterator[Link]:
        """Those that may define a symbol in this link."""
        term = self.paper.term(link)
        for head in {part.head for part in walk(term) if part.op == "symbol"} if term else ():
            yield from self._definitions.get(head, ())[:MAX_RESULTS]

    def carries(self, declaration: Declaration, step: Link, is_number: bool) -> bool:
        """Whether it reaches this far. In a long text, A is positive definite in one chapter only."""
        distance = min(abs(place - declaration.position) for place in (self._anchor(step), step.position))
        is_assumed = declaration.sentence.part.kind == "hypothesis"
        return is_assumed or distance < (FAR if is_number else NEAR)

    def declarations(self, stem: str, step: Link) -> Iterator[tuple[Declaration, bool]]:
        """Those in scope, nearest first, each with whether it is the step's own."""
        found, anchor = self._declared.get(stem, []), self._anchor(step)
        own_parts = {step.part, *_statements(step.part)}
        end = bisect_left(found, step.position + 8, key=lambda declaration: declaration.position)
        recent = found[max(end - MAX_EARLIER, 0) : end][::-1]
        stated = bisect_left(found, anchor + 30, key=lambda declaration: declaration.position)
        recent += [
            declaration
            for declaration in found[max(stated - 20, 0) : stated][::-1]
            if declaration not in recent
        ]
        for declaration in recent:
            is_seen = declaration.position <= step.position or declaration.sentence is step.sentence
            is_live = (
                declaration.mood is not Mood.CONDITION
                if not declaration.link
                else declaration.link.expires > step.position
            )
            part = declaration.sentence.part
            holds = declaration.mood in _LAID_DOWN if part.kind == "result" else is_live
            if part in own_parts and is_seen and holds:
                yield (
                    declaration,
                    part.kind != "text" or step.sentence.paragraph - declaration.sentence.paragraph < 3,
                )
        for declaration in recent:
            part = declaration.sentence.part
            if (
                part not in own_parts
                and part.kind in ("text", "hypothesis")
                and declaration.position <= step.position
                and declaration.mood is not Mood.CONDITION
            ):
                yield declaration, False


def _onwards(link: Link | None) -> Iterator[Link]:
    for _ in range(MAX_EARLIER):
        if link:
            yield link
            link = link.following


def _is_recursive_or_initial(symbol: Term, link: Link) -> bool:
    return bool(symbol.args) and (
        not stems(symbol) - {symbol.name} or any(lexeme.kind == "LETTER" for lexeme in link.right.lexemes)
    )


def _is_promised(link: Link) -> bool:
    is_a_bound = link.sign in ("<", ">", r"\le", r"\ge") and "0" not in (link.left.tex, link.right.tex)
    before = link.sentence.words.split(FORMULA)[link.index]
    is_added = link.mood is Mood.DEFINED and not re.search(r"(?i)\b(?:let|choos|set)", before)
    return is_a_bound and is_added and cues.promises(link.sentence)


def _is_equivalence(link: Link) -> bool:
    """One side of "if and only if" is not asserted."""
    return link.both_ways


def _statements(part: Part) -> list[Part]:
    """Those whose hypotheses hold within this part, innermost first."""
    found: list[Part] = []
    pending: list[Part | None] = [part]
    seen = set()
    while pending:
        if (current := pending.pop()) and current not in seen and current.kind != "text":
            seen.add(current)
            found += [current] * (current.kind != "proof" and current.kind != "remark")
            pending += [current.parent, current.proves]
    return found
