"""What each statement of a paper asks for, and what it concludes."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby

from proofkit.formats.latex.manuscript import FORMULA, Part, Sentence
from proofkit.reader import cues, qualifiers
from proofkit.reader.links import Link
from proofkit.reader.moods import NO_FACTS, Mood, moods
from proofkit.reader.paper import Paper
from proofkit.reader.syntax.glyphs import SPELLINGS
from proofkit.review.steps import defines, subject

MAX_EARLIER = 60  # links of the step's own argument
LAID_DOWN = (Mood.DEFINED, Mood.ASSUMED, Mood.QUANTIFIED, Mood.CONDITION)
_WITH = re.compile(r"\bwith (?:\w+ ){0,3}(?:\$,? (?:and )?)*$")
_ONLY_RANGES = re.compile(r"(?:[\s,$]|\b(?:and|for|all|any|every|each|almost|surely)\b)*")
_PRODUCES = re.compile(
    r"\b(?:finds|outputs|returns|produces|computes|yields) (?:[\w-]+ ){0,3}\$ (?:with|such that|satisfying) $"
)
_STRETCH = re.compile(r"§\)? ?(?:[-–—]+|to|through) ?\(?§")


class Statements:
    def __init__(self, paper: Paper) -> None:
        self.paper = paper
        self.links: dict[Part, list[Link]] = defaultdict(list)
        for link in paper.links:
            if not link.sentence.in_doubt:
                self.links[link.part].append(link)
        self._adopted: dict[Part, list[Part]] = defaultdict(list)  # "under the assumptions of Theorem 1"
        self._sentences: dict[Part, list[Sentence]] = defaultdict(list)
        self.references: dict[Part, list[str]] = defaultdict(list)  # by result
        self.denied: dict[Part, set[str]] = defaultdict(set)  # "without Assumption 1", by result
        self._doing_without: set[Part] = set()  # the results that deny an assumption, and give no label
        self._spanning: set[Part] = set()  # the results that cite a stretch, as in "Assumptions 1-3"
        for link in (link for links in self.links.values() for link in links):
            self.references[link.part.result] += link.references
        for sentence in paper.manuscript.sentences:
            self._sentences[sentence.part].append(sentence)
            self.references[sentence.part.result] += sentence.references
            if sentence.part.kind == "result":
                self.denied[sentence.part.result].update(cues.denied_references(sentence))
                self._doing_without.update([sentence.part.result] * cues.denies_an_assumption(sentence))
            if _STRETCH.search(sentence.words):
                self._spanning.add(sentence.part.result)
            if sentence.part.kind == "result" and cues.adopts_hypotheses(sentence):
                named = (paper.manuscript.labelled.get(name) for name in sentence.references)
                self._adopted[sentence.part] += [part for part in named if part and part.kind == "result"][:1]
        self._assumptions = [part for part in self._sentences if part.kind == "hypothesis"]
        self.shared, self.assumptions_named = cache(self._find_shared), cache(self._find_named)
        self.hypotheses, self.conclusions = cache(self._find_hypotheses), cache(self._find_conclusions)

    def enclosing(self, part: Part) -> list[Part]:
        """The statements whose hypotheses hold within this part, innermost first."""
        found: list[Part] = []
        pending: list[Part | None] = [part]
        seen = set()
        while pending:
            if (current := pending.pop()) and current not in seen and current.kind != "text":
                seen.add(current)
                found += [current] * (current.kind != "proof" and current.kind != "remark")
                pending += [*self._adopted.get(current, ()), current.parent, current.proves]
        return found

    def hypotheses_at(self, step: Link) -> Iterator[Link]:
        """A bound that a statement gives a symbol takes the place of one that it adopts."""
        bounded: set[tuple[str, str]] = set()
        parts = self.enclosing(step.part)
        adopted = {other for part in parts for other in self._adopted.get(part, ())}
        for part in parts:
            links = self.hypotheses(part)
            yield from (x for x in links if part not in adopted or (x.left.tex, x.sign) not in bounded)
            bounded.update((x.left.tex, x.sign) for x in links if "0" not in (x.left.tex, x.right.tex))

    def anchor(self, step: Link) -> int:
        """Where its result is stated. A proof in an appendix speaks the language of that place."""
        stated = self.links.get(step.part.result) if step.part.result.kind == "result" else None
        return min(stated[0].position, step.position) if stated else step.position

    def _find_named(self, result: Part) -> list[Part]:
        """The assumptions that a result or its proof refers to."""
        named = [self.paper.manuscript.labelled.get(name) for name in self.references[result]]
        places = [at for at, part in enumerate(self._assumptions) if part in named]
        if places and result in self._spanning:
            places = [*range(places[0], places[-1] + 1)]
        return [part for at in places if not self._is_denied(part := self._assumptions[at], result)]

    def _is_denied(self, assumption: Part, result: Part) -> bool:
        return assumption in map(self.paper.manuscript.labelled.get, self.denied[result])

    def may_assume(self, part: Part, step: Link) -> bool:
        """False for an assumption that the step's result leaves out of those that it names."""
        if part.kind != "hypothesis":
            return True
        result = step.part.result
        if named := self.assumptions_named(result):
            return part in named
        return result not in self._doing_without and not self._is_denied(part, result)

    def words(self, step: Link) -> str:
        """Of the statements that it stands under, with their titles."""
        parts = self.enclosing(step.part)
        return " ".join(
            [
                *(part.title for part in parts),
                *(each.words for part in parts for each in self._sentences[part]),
            ]
        )

    def afterthoughts(self, part: Part) -> list[Link]:
        """As in "The error is small, with e < 1/n". Such a bound may be asked for, or be the conclusion."""
        links = self.links.get(part, []) if part.kind == "result" else []
        return [link for link in links if _is_an_afterthought(link)]

    def _find_shared(self, part: Part) -> set[Sentence]:
        """The sentences of a statement that are about no single one of its parts."""
        sentences, links = self._sentences[part], self.links.get(part, [])
        claims = {link.sentence for link in links if not self._is_laid_down(link)}
        concluding = [at for at, each in enumerate(sentences) if each in claims]
        added = next((at for at, each in enumerate(sentences) if at and qualifiers.adds_a_part(each)), None)
        if not concluding or (added and added <= concluding[0]):
            return set(sentences[:added])
        items = [at for at, each in enumerate(sentences) if qualifiers.is_an_item(each)]
        opened = [at for at in items if at <= concluding[0] < items[-1]]
        if opened and qualifiers.has_its_own_premise(sentences[opened[-1]]):
            return set(sentences[: opened[-1]])
        later = sentences[concluding[0] + 1 :]
        ends = (at for at, each in enumerate(later) if qualifiers.specialises(each))
        return {*sentences[: concluding[0] + 1], *later[: next(ends, len(later))]}

    def _is_laid_down(self, link: Link) -> bool:
        return link.mood in (*LAID_DOWN, *NO_FACTS) or defines(self.paper, link)

    def _find_hypotheses(self, part: Part) -> list[Link]:
        """Those that hold for all that it concludes."""
        links = [
            link for link in self.links.get(part, []) if link.mood not in NO_FACTS and not is_beside_iff(link)
        ]
        laid_down = [link for link in links if link.mood in LAID_DOWN or defines(self.paper, link)]
        laid_down = [link for link in laid_down if not (part.kind == "result" and _is_promised(link))]
        laid_down = [link for link in laid_down if link not in self.afterthoughts(part)]
        concluded = {link.sentence for link in links if link not in laid_down}
        if part.kind == "result" and links:
            own = _of_single_parts(links, laid_down) | (
                {*_ending(self._sentences[part], links)} if not concluded else set()
            )
            laid_down = [link for link in laid_down if link.sentence in self.shared(part) and link not in own]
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
        links = self.links.get(part, [])
        if part.kind == "definition":  # "f is smooth if ..." says nothing of any f
            return [link for link in links if defines(self.paper, link)]
        links = [link for link in links if not is_beside_iff(link)]
        stated = [link for link in links if link.mood not in (*NO_FACTS, Mood.CONDITION, Mood.QUANTIFIED)]
        if any(re.search(r"(?i)only if|\biff\b|equivalent", link.sentence.words) for link in links):
            return []
        return (
            stated if part.kind == "hypothesis" else [link for link in stated if link.mood not in LAID_DOWN]
        )

    def equivalents(self, part: Part, step: Link) -> list[Link]:
        """The items of "the following are equivalent", if the step's statement supposes one of them."""
        if not any(map(qualifiers.opens_equivalents, self._sentences[part])):
            return []
        supposed = {link.tex for own in self.enclosing(step.part) for link in self.hypotheses(own)}
        links = [link for link in self.links.get(part, []) if link.sentence.is_item]
        items = [{link.tex for link in item} for _, item in groupby(links, lambda link: link.sentence)]
        if not any(item <= supposed for item in items):
            return []
        return [link for link in links if moods(link.sentence)[link.index] is Mood.CLAIMED]

    def repeats(self, part: Part, own: Part) -> bool:
        """A paper may state one result twice."""
        said = [
            {link.tex for link in self.conclusions(each)} for each in (part, own) if each.kind == "result"
        ]
        return len(said) == 2 and bool(said[0] & said[1])


def _of_single_parts(links: Sequence[Link], laid_down: Sequence[Link]) -> set[Link]:
    """The conditions of a sentence like "if a then b, and if c then d", or "b, with equality if c"."""
    found: set[Link] = set()
    for sentence, grouped in groupby(links, lambda link: link.sentence):
        group = list(grouped)
        for claim in [link for link in group if link not in laid_down][:1]:
            found.update(x for x in group if qualifiers.goes_on_between(sentence, claim.index, x.index))
        own = [link for link in group if link.mood is Mood.CONDITION or link not in laid_down]
        if (
            sum(is_condition for is_condition, _ in groupby(x.mood is Mood.CONDITION for x in own)) > 1
            and own[-1].mood is not Mood.CONDITION
        ):
            found.update(link for link in own if link.mood is Mood.CONDITION)
    return found


def _ending(sentences: Sequence[Sentence], links: Sequence[Link]) -> list[Link]:
    """The display with which a statement ends. If it concludes nothing else, it concludes that."""
    last = sentences[-1]
    if re.search(r"[A-Za-z]", last.words.rpartition(FORMULA)[2]):
        return []
    return [x for x in links if x.sentence is last and x.displayed and x.index == len(last.formulas) - 1]


def _is_promised(link: Link) -> bool:
    is_a_bound = link.sign in ("<", ">", r"\le", r"\ge") and "0" not in (link.left.tex, link.right.tex)
    before = link.sentence.words.split(FORMULA)[link.index]
    is_added = link.mood is Mood.DEFINED and not re.search(r"(?i)\b(?:let|choos|set)", before)
    return is_a_bound and is_added and cues.promises(link.sentence)


def _is_an_afterthought(link: Link) -> bool:
    is_a_sign = "0" in (link.left.tex, link.right.tex) and len(link.left.lexemes) == len(link.right.lexemes)
    if link.sign not in ("<", ">", r"\le", r"\ge") or link.mood is not Mood.DEFINED or is_a_sign:
        return False
    gaps = link.sentence.words.split(FORMULA)
    before, after = FORMULA.join(gaps[: link.index + 1]), FORMULA.join(gaps[link.index + 1 :])
    if _PRODUCES.search(before):
        return True
    is_concluding = not cues.supposed_and_concluded(link.sentence)[0] or re.search(r"\bthen\b", before)
    return bool(is_concluding and _WITH.search(before) and _ONLY_RANGES.fullmatch(after))


def is_beside_iff(link: Link) -> bool:
    """A statement that two things are equivalent asserts neither."""
    tokens = link.sentence.formulas[link.index].tokens
    return any(SPELLINGS.get(token.text, token.text) == r"\iff" for token in tokens)
