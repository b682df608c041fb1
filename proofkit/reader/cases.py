"""The cases of one sentence, as in "(i) if a, then b; (ii) if c, then d"."""

from __future__ import annotations

import re
from collections.abc import Sequence

from proofkit.formats.latex.manuscript import FORMULA, Sentence
from proofkit.reader.moods import Mood
from proofkit.reader.qualifiers import ITEM_LABEL

_IF = r"(?:if|when|whenever|in (?:the )?case)\b(?!,? (?:in addition|also|moreover|further|and only))"
_SUPPOSES = re.compile(rf"(?i)\b{_IF}")
_OTHERWISE = re.compile(
    r"(?i)(?:[,;]|\band|\bwhile|\bbut) (?:otherwise|else|if not)\b(?!\W*$)|[,;] (?:otherwise|else),? $"
    r"|\bthe (?:other|opposite|remaining|second|latter) case\b|\bassume the (?:opposite|contrary)"
)
_NEXT = re.compile(
    rf"(?i)(?:;|\b(?:and|but|while|whereas|finally|similarly)|{ITEM_LABEL}|^\s*[,.]?(?= ?(?-i:[IW])))"
    rf"\W*(?:finally\W*)?(?:{_IF}|for $)"
)
_ASIDE = re.compile(r"\([^()]{6,}\)")
_CONDITIONS = (Mood.CONDITION, Mood.QUANTIFIED)


def cases(sentence: Sentence, moods: Sequence[Mood]) -> list[int]:
    """For each formula, the number of its case. What stands before them all has 0."""
    words = _ASIDE.sub(lambda aside: FORMULA * aside[0].count(FORMULA), sentence.words)
    gaps, case, found = words.split(FORMULA), 0, list[int]()
    has_concluded = trails = False
    for at, (gap, mood) in enumerate(zip(gaps, moods, strict=False)):
        is_a_label = _is_a_label(sentence, at)
        if case and trails and mood not in _CONDITIONS and moods[at - 1] in _CONDITIONS:
            case += 1  # "b if a, and d if c"
        elif _OTHERWISE.search(gap):
            case, has_concluded = max(case, 1) + 1, False
        elif case and not trails and (has_concluded or len(gap.split()) > 3) and _parts(gap, is_a_label):
            case, has_concluded = case + 1, False
        elif not case and (_SUPPOSES.search(gap) or _is_one_of_two_ranges(gaps, at)):
            case, trails = 1, at > 0 and bool(re.match(rf"[\s,]*(?:{_IF}|for )", gap))
            trails = trails and not _is_a_label(sentence, at - 1) and moods[at - 1] not in _CONDITIONS
            found[-1:] = [1] if trails else found[-1:]
        has_concluded |= bool(case) and mood not in _CONDITIONS and not is_a_label
        found.append(case)
    return found


def _parts(gap: str, is_a_label: bool) -> bool:
    return is_a_label or bool(_NEXT.search(gap))


def _is_a_label(sentence: Sentence, index: int) -> bool:
    return bool(re.fullmatch(ITEM_LABEL, "".join(x.text for x in sentence.formulas[index].tokens).strip()))


def _is_one_of_two_ranges(gaps: Sequence[str], at: int) -> bool:
    """As in "for x < 1, ...; for x > 1, ..."."""
    opens = not at and re.fullmatch(r"\W*For ", gaps[at])
    return bool(opens) and any(re.search(r"(?:;|\bwhile|\bwhereas|, and) for $", gap) for gap in gaps[2:])
