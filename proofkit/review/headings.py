"""A heading such as "Bounding large steps" reads as a stage of a proof, and yet names a case."""

from __future__ import annotations

import re
from collections.abc import Iterable

from proofkit.formats.latex.manuscript import Part, Sentence
from proofkit.reader import cues
from proofkit.reader.moods import any_of

_OF_A_CASE = re.compile(
    "(?i)"
    + any_of(
        "large(?:r)?, small(?:er)?, big, high, low, good, bad, even, odd, positive, negative, early, late",
        "short, long, cases?, regimes?, when, if",
    )
    + r"\b(?! (?:terms?|order|probability)\b)"
)
MAX_WORDS = 8  # of a heading; a longer sentence only begins in bold


class CaseHeadings:
    def __init__(self, sentences: Iterable[Sentence]) -> None:
        self._heading: dict[Sentence, Sentence] = {}  # for each sentence under such a heading
        current: dict[Part, Sentence | None] = {}
        for sentence in sentences:
            if sentence.part.kind == "proof" and cues.starts_a_passage(sentence):
                current[sentence.part] = sentence if _names_a_case(sentence) else None
            if heading := current.get(sentence.part):
                self._heading[sentence] = heading

    def are_apart(self, line: Sentence, step: Sentence) -> bool:
        """Whether the line stands in such a case, and the step does not."""
        return line in self._heading and self._heading[line] is not self._heading.get(step)


def _names_a_case(heading: Sentence) -> bool:
    words = " ".join(heading.words.split()[:MAX_WORDS])
    return cues.names_a_stage(heading) and bool(_OF_A_CASE.search(words))
