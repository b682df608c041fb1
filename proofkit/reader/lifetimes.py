"""How long a relation stays in force: to the end of its sentence or case, or until its letter is reused."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from proofkit.formats.latex.manuscript import FORMULA, Part, Sentence
from proofkit.reader import cues, qualifiers
from proofkit.reader.links import Link, Mention, Side
from proofkit.reader.moods import Mood

ARGUED = ("proof", "text", "remark")  # the parts in which a paper argues
MAX_VALUES = 200  # followed at once in one part, so that a long proof stays linear
_ORDERS = ("<", ">", r"\le", r"\ge")


def _end(said: Iterable[Link | Mention], position: float) -> None:
    for each in said:
        each.expires = min(each.expires, position)


class Lifetimes:
    """Sets `expires`, a sentence at a time."""

    def __init__(self) -> None:
        self._branches: dict[Part, list[Link | Mention]] = {}  # what the open case of each part has said
        self._passages: dict[Part, list[Link]] = {}  # the lines under a heading that may name a case
        self._supposed: dict[Part, list[Link]] = {}  # all since the last "let a < b", or the last event
        self._forked: set[Part] = set()  # those in which one case has followed another
        self._given: dict[tuple[Part, str], list[Link]] = defaultdict(list)  # values and intervals, by symbol
        self._valued: dict[Part, dict[str, list[Link]]] = defaultdict(
            dict
        )  # a value, then the lines with its symbol

    def begin(self, sentence: Sentence, position: int) -> None:
        part, begins = sentence.part, cues.starts_a_branch(sentence)
        if cues.turns_to_the_opposite(sentence) and part not in self._branches:
            _end(self._supposed.pop(part, ()), position)
        is_parted = part.kind in ARGUED and cues.starts_a_passage(sentence)
        if begins or is_parted or cues.ends_a_branch(sentence, part in self._forked):
            self._forked |= {part} if begins and part in self._branches else set()
            _end(self._branches.pop(part, ()), position)
        is_a_case = cues.starts_a_case(sentence) or (
            part.kind == "text" and cues.starts_with_a_condition(sentence)
        )
        if begins and (is_a_case or not sentence.is_item or part.kind == "proof"):
            self._branches[part] = []
        if is_parted or cues.joins_cases(sentence):
            _end(self._passages.pop(part, ()), position)
        if is_parted and part.kind == "proof" and not cues.names_a_stage(sentence):
            self._passages[part] = []

    def add(self, sentence: Sentence, links: Sequence[Link], mentions: Sequence[Mention], start: int) -> None:
        part, end = sentence.part, start + len(links)
        has_a_condition = any(link.mood is Mood.CONDITION and not link.beside for link in links)
        supposes = part.kind == "proof" and any(link.mood is Mood.ASSUMED for link in links)
        if has_a_condition or (supposes and qualifiers.supposes_for_a_while(sentence)):
            self._branches.setdefault(part, [])
        if part in self._branches:
            self._branches[part] += [*links, *mentions]
        if part.kind not in ARGUED:
            return
        definitions = (x for x in links if _gives_a_value(x) and not x.gives_a_number)
        self._passages.get(part, []).extend({*links}.difference(definitions))
        is_bounded = any(x.mood in (Mood.ASSUMED, Mood.DEFINED) and x.sign in _ORDERS for x in links)
        if is_bounded or cues.restricts_to_an_event(sentence):
            self._supposed[part] = []
        self._supposed.get(part, []).extend(links)
        if cues.dismisses_its_case(sentence):
            _end(links, end)
        is_a_case = cues.starts_a_case(sentence)
        _end_conditions(links, is_a_case, end)
        self._end_cases(links)
        for claim, link in pairwise(links):  # the range of an inequality that is quoted in passing
            is_quoted = not claim.displayed and claim.mood in (Mood.CLAIMED, Mood.REASON)
            if is_quoted and link.mood is Mood.QUANTIFIED and _trails(link):
                _end([link], link.position + 1)
        inline = [link for link in links if not link.displayed]
        if has_a_condition and not is_a_case:
            _end((link for link in inline if link.mood is not Mood.DEFINED), end)
        if not is_a_case:  # its condition is in words
            _end((link for link in inline if link.case and link.mood is Mood.CLAIMED), end)
        applied = (x for x in inline if x.sign == "=" and qualifiers.applies_a_result(sentence, x.index))
        _end(applied, end)
        # "n = 1" is an instance that is looked at in passing, unless it is what a case is about.
        _end((x for x in inline if x.gives_a_number and (x.mood is Mood.QUANTIFIED or not is_a_case)), end)
        _end((link for link in inline if _names_a_point(link)), end)
        if qualifiers.ends_a_part(sentence):
            _end((link for link in inline if link.mood is Mood.DEFINED), end)
        self._reuse(sentence, links, mentions, start)
        self._end_consequences(sentence, links, mentions, start)

    def _end_cases(self, links: Sequence[Link]) -> None:
        """What one case of a sentence says ends with it. One with no "if" there began before the sentence."""
        for link, following in pairwise([None, *links]):
            if following and following.case > max(link.case if link else 0, 1):
                earlier = [other for other in links if 0 < other.case < following.case]
                opened = (
                    x for x in self._branches.get(following.part, ()) if x.position < following.position
                )
                _end(earlier or opened, following.position)

    def _reuse(
        self, sentence: Sentence, links: Sequence[Link], mentions: Sequence[Mention], start: int
    ) -> None:
        """A symbol that gets a value or a range loses the one that it had."""
        values = [link for link in links if _gives_a_value(link)]
        ranges = [link for link in links if link.mood is Mood.QUANTIFIED and len(link.left.lexemes) == 1]
        free = _freed(sentence, links, mentions)
        for name in {*(link.left.tex for link in (*values, *ranges)), *free}:
            _end(self._given.pop((sentence.part, name), ()), start)
        for link in (*values, *filter(_is_an_interval, ranges)):
            self._given[sentence.part, link.left.tex].append(link)

    def _end_consequences(
        self, sentence: Sentence, links: Sequence[Link], mentions: Sequence[Mention], start: int
    ) -> None:
        """What was said of a symbol while it had one value does not hold for its next, or for all."""
        valued = self._valued[sentence.part]
        for name in _freed(sentence, links, mentions):
            _end(valued.pop(name, ()), start)
        for link in links:
            is_an_instance = link.gives_a_number and link.mood in (
                Mood.QUANTIFIED,
                Mood.CONDITION,
                Mood.ASSUMED,
            )
            if not (_gives_a_value(link) or is_an_instance):
                continue
            old = valued.get(link.left.tex)
            if old and old[0].right.tex == link.right.tex:
                continue
            if old and old[0].sentence is sentence:
                between = (x for x in links if old[0].position <= x.position < link.position)
                _end((x for x in between if _mentions(x, link.left) and not x.beside), link.position)
            elif old:
                _end(old, start)
            valued[link.left.tex] = [link]
        while len(valued) > MAX_VALUES:
            del valued[next(iter(valued))]
        for link in links if valued else ():
            letters = {lexeme.text for side in (link.left, link.right) for lexeme in side.lexemes}
            for said in valued.values():
                symbol = said[0].left
                if symbol.lexemes and symbol.lexemes[0].text in letters and _mentions(link, symbol):
                    said.append(link)


def _mentions(link: Link, symbol: Side) -> bool:
    wanted = [lexeme.text for lexeme in symbol.lexemes]
    texts = [lexeme.text for side in (link.left, link.right) for lexeme in side.lexemes]
    return any(texts[at : at + len(wanted)] == wanted for at in range(len(texts)))


def _freed(sentence: Sentence, links: Sequence[Link], mentions: Sequence[Mention]) -> list[str]:
    """The symbols of which it says "for any"."""
    bare = [each.side.tex for each in mentions if qualifiers.frees(sentence, each.index)]
    return bare + [x.left.tex for x in links if qualifiers.frees(sentence, x.index) and x.sign != "="]


def _end_conditions(links: Sequence[Link], is_a_case: bool, end: int) -> None:
    """Each holds for its own display: up to the next condition, or to the end of the sentence."""
    conditions = [link for link in links if link.mood in (Mood.CONDITION, Mood.QUANTIFIED)]
    for link in conditions:
        is_a_range = link.mood is Mood.QUANTIFIED and (link.sign == r"\in" or _is_an_interval(link))
        if not is_a_range and (link.beside or not is_a_case):
            shown = [other.position for other in links if other.displayed and other.position > link.position]
            rivals = (x.position for x in conditions if shown and x.position > shown[0] and not x.beside)
            link.expires = link.position + 1 if link.beside else next(rivals, end)


def _trails(link: Link) -> bool:
    gap = link.sentence.words.split(FORMULA)[link.index]
    is_of_numbers = link.sign != r"\in" or _is_an_interval(link)
    return is_of_numbers and not link.beside and bool(re.fullmatch(r" for (?:all |any |every )?", gap))


def _names_a_point(link: Link) -> bool:
    """As in "the minimum lies in x = b"."""
    is_bare = len(link.left.lexemes) == len(link.right.lexemes) == 1
    return is_bare and link.sign == "=" and link.mood in (Mood.CLAIMED, Mood.REASON)


def _gives_a_value(link: Link) -> bool:
    is_an_equation = link.sign == ":=" or (link.sign == "=" and link.mood is Mood.DEFINED)
    return is_an_equation and not link.previous


def _is_an_interval(link: Link) -> bool:
    if link.sign == r"\in":
        return bool(re.fullmatch(r"[\[(].+,.+[\])]", link.right.tex))
    return link.right.tex in ("0", "1") and link.sign in (">", r"\ge")
