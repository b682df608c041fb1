"""What each statement of a paper asks for, and what it concludes."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from proofkit.formats.latex.manuscript import FORMULA, Part
from proofkit.reader import cues
from proofkit.reader.cues import Mood
from proofkit.reader.links import Link
from proofkit.reader.paper import Paper
from proofkit.reader.syntax.glyphs import SPELLINGS
from proofkit.review.steps import defines, subject

MAX_EARLIER = 60  # links of the step's own argument
LAID_DOWN = (Mood.DEFINED, Mood.ASSUMED, Mood.QUANTIFIED, Mood.CONDITION)
NO_FACTS = (Mood.WANTED, Mood.MENTIONED, Mood.PLACED)


class Statements:
    def __init__(self, paper: Paper) -> None:
        self.paper = paper
        self.links: dict[Part, list[Link]] = defaultdict(list)
        for link in paper.links:
            if not link.sentence.in_doubt:
                self.links[link.part].append(link)
        self._adopted: dict[Part, list[Part]] = defaultdict(list)  # "under the assumptions of Theorem 1"
        for sentence in paper.manuscript.sentences:
            if sentence.part.kind == "result" and cues.adopts_hypotheses(sentence):
                named = (paper.manuscript.labelled.get(name) for name in sentence.references)
                self._adopted[sentence.part] += [part for part in named if part and part.kind == "result"][:1]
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

    def anchor(self, step: Link) -> int:
        """Where its result is stated. A proof in an appendix speaks the language of that place."""
        stated = self.links.get(step.part.result) if step.part.result.kind == "result" else None
        return min(stated[0].position, step.position) if stated else step.position

    def _find_hypotheses(self, part: Part) -> list[Link]:
        """Those that hold for all that it concludes."""
        links = [link for link in self.links[part] if link.mood not in NO_FACTS and not is_beside_iff(link)]
        laid_down = [link for link in links if link.mood in LAID_DOWN or defines(self.paper, link)]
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
        links = self.links[part]
        if part.kind == "definition":  # "f is smooth if ..." says nothing of any f
            return [link for link in links if defines(self.paper, link)]
        links = [link for link in links if not is_beside_iff(link)]
        stated = [link for link in links if link.mood not in (*NO_FACTS, Mood.CONDITION, Mood.QUANTIFIED)]
        if any(re.search(r"(?i)only if|\biff\b|equivalent", link.sentence.words) for link in links):
            return []
        return (
            stated if part.kind == "hypothesis" else [link for link in stated if link.mood not in LAID_DOWN]
        )

    def repeats(self, part: Part, own: Part) -> bool:
        """A paper may state one result twice."""
        said = [
            {link.tex for link in self.conclusions(each)} for each in (part, own) if each.kind == "result"
        ]
        return len(said) == 2 and bool(said[0] & said[1])


def _is_promised(link: Link) -> bool:
    is_a_bound = link.sign in ("<", ">", r"\le", r"\ge") and "0" not in (link.left.tex, link.right.tex)
    before = link.sentence.words.split(FORMULA)[link.index]
    is_added = link.mood is Mood.DEFINED and not re.search(r"(?i)\b(?:let|choos|set)", before)
    return is_a_bound and is_added and cues.promises(link.sentence)


def is_beside_iff(link: Link) -> bool:
    """A statement that two things are equivalent asserts neither."""
    tokens = link.sentence.formulas[link.index].tokens
    return any(SPELLINGS.get(token.text, token.text) == r"\iff" for token in tokens)
