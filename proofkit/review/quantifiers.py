"""For which values of its letters a sentence speaks: for all, for those of a range, or for one."""

from __future__ import annotations

import re
from collections import defaultdict

from proofkit.formats.latex.manuscript import FORMULA, Part, Sentence
from proofkit.reader import qualifiers
from proofkit.reader.links import Link, Mention
from proofkit.reader.moods import NO_FACTS, Mood
from proofkit.reader.paper import Paper
from proofkit.reader.ranges import INDEX_LETTERS
from proofkit.review.notation import Corrections

_WITH_PROBABILITY = re.compile(r",? with (?:high )?probability\b")
_FIXES = re.compile(r"\b[Ff]ix(?: \w+){0,2} $")


class Quantifiers:
    def __init__(self, paper: Paper, stated: Corrections) -> None:
        self._quantified: dict[Sentence, set[str]] = defaultdict(set, stated.quantified)
        self._varying: dict[Sentence, set[str]] = defaultdict(set)  # also those with a condition
        self._ranged: dict[Sentence, set[str]] = defaultdict(set)  # by "all", or by a set
        self._singled: dict[Sentence | Part, set[str]] = defaultdict(set)
        self._fixed: dict[Part, set[str]] = defaultdict(set)  # by "fix"
        self._chosen: dict[Part, dict[str, int]] = defaultdict(dict)  # where a letter first gets one value
        for sentence, letter in paper.witnesses:
            self._singled[sentence].add(letter)
        for link in paper.links:
            if len(link.left.lexemes) == 1 and not link.sentence.in_doubt:
                self._note_link(link)
        for mention in paper.mentions:
            if len(mention.side.lexemes) == 1:
                self._note_mention(mention)

    def _note_link(self, link: Link) -> None:
        sentence, letter = link.sentence, link.left.tex
        if link.mood is Mood.QUANTIFIED and link.sign != "=":
            self._varying[sentence].add(letter)
            if link.sign not in (">", r"\ge") or link.beside or qualifiers.says_any(sentence, link.index):
                self._ranged[sentence].add(letter)
            if link.sign == r"\in" or link.right.tex in "01":
                self._quantified[sentence].add(letter)
        self._note_fixing(sentence, letter, link.index)
        if _chooses(link):
            self._chosen[link.part].setdefault(letter, link.position)
        if not link.beside and _singles_out(sentence, link.index):
            self._single_out(sentence, letter, link.mood)

    def _note_mention(self, mention: Mention) -> None:
        sentence, letter = mention.sentence, mention.side.tex
        self._note_fixing(sentence, letter, mention.index)
        if mention.mood is Mood.QUANTIFIED:
            self._quantified[sentence].add(letter)
        if qualifiers.says_any(sentence, mention.index):
            self._ranged[sentence].add(letter)
        if _singles_out(sentence, mention.index):
            self._single_out(sentence, letter, mention.mood)

    def _note_fixing(self, sentence: Sentence, letter: str, index: int) -> None:
        if _FIXES.search(sentence.words, 0, qualifiers.places(sentence.words)[index]):
            self._fixed[sentence.part].add(letter)

    def _single_out(self, sentence: Sentence, letter: str, mood: Mood) -> None:
        self._singled[sentence].add(letter)
        if mood is not Mood.QUANTIFIED and sentence.part.kind != "text":
            self._singled[sentence.part].add(letter)

    def quantified(self, link: Link) -> set[str]:
        """The letters of which its sentence says "for all"."""
        return self._quantified.get(link.sentence, set())

    def singled_out(self, link: Link, or_given_a_value: bool = False) -> set[str]:
        """The letters for only some values of which it speaks."""
        chosen = self._chosen.get(link.part, {}) if or_given_a_value else {}
        named = self._singled.get(link.part, set()) | {x for x, at in chosen.items() if at <= link.position}
        found = named - self.quantified(link) | self._singled.get(link.sentence, set())
        # What a proof supposes of a_t, as in an induction, it supposes for that t alone.
        if link.part.kind == "proof" and link.mood is Mood.ASSUMED:
            fixed = self._fixed.get(link.part, set()) - self.quantified(link)
            found |= (INDEX_LETTERS | fixed) - self._ranged.get(link.sentence, set())
        return found

    def is_another_value(self, link: Link, step: Link) -> bool:
        """Whether it gives a number to a letter of which the step says "for all"."""
        letters = self.quantified(step) | self._varying.get(step.sentence, set())
        return link.gives_a_number and link.left.tex in letters and link.sentence is not step.sentence


def _singles_out(sentence: Sentence, index: int) -> bool:
    """In "for any j, with probability p", the words after j do not narrow it."""
    is_likely = _WITH_PROBABILITY.match(sentence.words.split(FORMULA)[index + 1])
    return qualifiers.singles_out(sentence, index) and not (
        is_likely and qualifiers.says_any(sentence, index)
    )


def _chooses(link: Link) -> bool:
    """As "let t = n/2" does, or a definition as a minimiser."""
    if link.previous or link.mood in NO_FACTS or r"\dots" in link.right.tex:
        return False
    if r"\mathrm{arg" in link.right.tex:
        return link.sign in (r"\in", "=", ":=", r"\gets")
    return link.mood is Mood.DEFINED and link.sign in ("=", ":=", r"\gets")
