"""Finds the links and the mentions of a paper, a sentence at a time."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile

from proofkit.formats.latex.manuscript import Part, PrintedFormula, Sentence
from proofkit.reader import qualifiers
from proofkit.reader.cases import cases
from proofkit.reader.lifetimes import Lifetimes
from proofkit.reader.links import Link, Mention, Side
from proofkit.reader.moods import Mood, moods
from proofkit.reader.restrictions import restrictions
from proofkit.reader.syntax.clauses import Clause, clauses_of
from proofkit.reader.syntax.lists import with_lists_as_sets
from proofkit.reader.syntax.signs import Lexeme
from proofkit.reader.syntax.undefined import undefined_letters, with_letters_marked


class Links:
    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.links: list[Link] = []
        self.mentions: list[Mention] = []
        self.witnesses: list[tuple[Sentence, str]] = []  # the letters of which a formula says "for some"
        self._chain: Link | None = None  # the last link of the last display
        self._unfinished: tuple[Side, Lexeme] | None = None  # a display that ends with its sign
        self._lifetimes = Lifetimes()
        self._restricted = -1, ""  # a paragraph, and the restriction with which its last sentence ended
        self._listing: set[Part] = set()  # those whose items are alternatives
        self._letters = undefined_letters(x.tokens for sentence in sentences for x in sentence.formulas)
        for sentence in sentences:
            self._sentence(sentence)

    def _sentence(self, sentence: Sentence) -> None:
        start, mentioned, found = len(self.links), len(self.mentions), moods(sentence)
        if sentence.part in self._listing and qualifiers.is_an_item(sentence):
            found = [mood if mood is Mood.QUANTIFIED else Mood.MENTIONED for mood in found]
        elif qualifiers.opens_alternatives(sentence):
            self._listing.add(sentence.part)
        self._lifetimes.begin(sentence, start)
        for index, (formula, mood) in enumerate(zip(sentence.formulas, found, strict=True)):
            self._formula(sentence, index, formula, mood)
        self._qualify(sentence, self.links[start:], found)
        self._lifetimes.add(sentence, self.links[start:], self.mentions[mentioned:], start)

    def _qualify(self, sentence: Sentence, links: Sequence[Link], found: Sequence[Mood]) -> None:
        paragraph, inherited = self._restricted
        phrases = restrictions(sentence, inherited * (paragraph == sentence.paragraph))
        self._restricted = sentence.paragraph, "".join(phrases[-1:])
        numbers = cases(sentence, found)
        for link in links:
            link.case, link.restriction = numbers[link.index], phrases[link.index]

    def _formula(self, sentence: Sentence, index: int, formula: PrintedFormula, mood: Mood) -> None:
        clauses = [*with_lists_as_sets(clauses_of(with_letters_marked(formula.tokens, self._letters)))]
        made: dict[Clause, list[Link]] = {}
        listed: list[Side] = []  # as the x of "x, y > 0"
        before: Link | None = self._chain if self._chain and self._chain.part is sentence.part else None
        start = len(self.links)
        for at, clause in enumerate(clauses):
            if not clause.signs:
                if clause.sides[0] and not self._finishes(sentence, clause, mood):
                    listed = [*(listed if clause.lead == "," else ()), Side(clause.sides[0])]
                    self.mentions.append(Mention(sentence, index, listed[-1], mood, len(self.links)))
                continue
            own = _mood_of(clause, mood)
            if (
                _is_a_range(clause)
                and own not in (Mood.WANTED, Mood.MENTIONED)
                and not qualifiers.singles_out(sentence, index)
            ):
                own = Mood.QUANTIFIED
            if any(re.fullmatch(r"[\s,]*or", other.lead) for other in clauses[at + 1 : at + 2]):
                own = Mood.MENTIONED
            if clause.is_label:
                self._clause(sentence, clause, Mood.REASON if mood is Mood.CLAIMED else mood, displayed=False)
                continue
            later = next((other for other in clauses[at + 1 :] if not other.beside), None)
            if (
                later
                and not _arrow(clause)
                and _arrow(later)
                and len(clause.signs) == 1
                and clause.row == later.row
            ):
                own = Mood.ASSUMED if own is not Mood.WANTED else own
            links = made[clause] = self._clause(
                sentence, clause, own, formula.displayed and not clause.beside
            )
            if links and clause.lead in (",", ":"):
                self._share(links[0], listed, clause.lead)
            if links and clause.beside and (steps := made.get(clause.beside[0])):
                for link in links:
                    link.beside = steps[min(clause.beside[1], len(steps) - 1)]
            elif links:
                if _arrow(clause) in (r"\implies", r"\iff") and (formula.displayed or at):
                    links[0].premise, links[0].both_ways = before, _arrow(clause) == r"\iff"
                    if before and before.mood is Mood.ASSUMED and before.position >= start:
                        before.is_antecedent = True
                        before.expires = (
                            min(before.expires, len(self.links)) if links[0].both_ways else before.expires
                        )
                before = links[-1]
            listed = []
        self._bare_quantifiers(sentence, index, clauses)
        for link in self.links[start:]:
            link.index, link.cites = index, link.cites or sentence.cites

    def _bare_quantifiers(self, sentence: Sentence, index: int, clauses: Sequence[Clause]) -> None:
        for clause in clauses:
            if (
                not clause.signs
                and clause.sides[0]
                and re.search(r"\\forall|for (?:all|any|every)", clause.lead)
            ):
                self.mentions.append(
                    Mention(sentence, index, Side(clause.sides[0]), Mood.QUANTIFIED, len(self.links))
                )
            elif clause.sides[0] and re.search(r"\\exists|\bfor some\b", clause.lead):
                self.witnesses.append((sentence, clause.sides[0][0].text))

    def _finishes(self, sentence: Sentence, clause: Clause, mood: Mood) -> bool:
        """Whether this display is the right side that the one before it lacked."""
        if not self._unfinished or not self._chain or self._chain.sentence is not sentence:
            return False
        (left, sign), self._unfinished = self._unfinished, None
        self._add(
            Link(sentence, sign.place, sign.text, left, Side(clause.sides[0]), mood, displayed=True),
            self._chain,
        )
        return True

    def _clause(self, sentence: Sentence, clause: Clause, mood: Mood, displayed: bool) -> list[Link]:
        sides, previous = [Side(side) for side in clause.sides], None
        if not clause.sides[0] and displayed and self._chain and self._chain.part is sentence.part:
            mood = Mood.WANTED if self._chain.mood is Mood.WANTED else Mood.CLAIMED
            sides[0], previous = _left_off(self._chain, len(self.links))
        elif (
            not clause.sides[0]
            and displayed
            and self.mentions
            and self.mentions[-1].sentence.part is sentence.part
        ):
            mention = self.mentions[-1]
            sides[0] = mention.side if mention.sentence.formulas[mention.index].displayed else sides[0]
        links = []
        self._unfinished = None if displayed else self._unfinished
        for at, sign in enumerate(clause.signs):
            if not clause.sides[at + 1] and at + 1 == len(clause.signs) and displayed:
                self._unfinished = sides[at], sign
                break
            link = Link(sentence, sign.place, sign.text, sides[at], sides[at + 1], mood, displayed=displayed)
            for note in (note for where, note in clause.notes if where == at):
                link.cites |= note.kind == "CITATION"
                (link.labels if note.kind == "LABEL" else link.references).append(note.text)
            links.append(self._add(link, previous))
            previous = link
        return links

    def _add(self, link: Link, previous: Link | None) -> Link:
        link.position, link.previous = len(self.links), previous
        if previous:
            previous.following = link
        self.links.append(link)
        self._chain = link if link.displayed else self._chain
        return link

    def _share(self, link: Link, listed: Sequence[Side], lead: str) -> None:
        """`x, y > 0` speaks of x too, and `f: A → B` of f."""
        if lead == ":" and link.sign in (r"\to", r"\mapsto") and listed:
            letters = takewhile(lambda side: len(side.lexemes) == 1, listed[-2::-1])
            for side in (listed[-1], *letters):
                self._add(Link(link.sentence, link.place, ":", side, link.right, link.mood), None)
        for side in listed if lead == "," and link.sign != "=" and not link.displayed else ():
            if len(side.lexemes) < 12 and side.lexemes[0].kind == "LETTER":
                self._add(Link(link.sentence, link.place, link.sign, side, link.right, link.mood), None)


def _left_off(last: Link, position: int) -> tuple[Side, Link | None]:
    """The side that a row goes on from, with its link. In a new case, that is where the cases parted."""
    for link in last.chain():
        if link.expires > position:
            return link.right, link
    return link.left, None


def _is_a_range(clause: Clause) -> bool:
    """As `t = 1, ..., T`, or as `t >= 2` beside a display."""
    has_an_index = any(len(side) == 1 and side[0].text in "ijkt" for side in clause.sides)
    is_a_bound = all(sign.text in ("<", ">", r"\le", r"\ge", r"\ne", r"\in") for sign in clause.signs)
    return clause.is_list or bool(clause.beside and clause.lead in ("", ",") and has_an_index and is_a_bound)


def _arrow(clause: Clause) -> str:
    return next((arrow for arrow in (r"\implies", r"\iff", r"\impliedby") if clause.lead.endswith(arrow)), "")


@lru_cache(maxsize=1024)
def _mood_of_words(lead: str) -> Mood | None:
    for pattern, mood in (
        (r"\bor\b|\bnot\b|\bunless\b|\\exists|\bfor some\b|\\impliedby|\botherwise", Mood.MENTIONED),
        (r"\\forall|\bfor\b", Mood.QUANTIFIED),
        (r"\b(?:if|when|whenever|provided)\b", Mood.CONDITION),
        (r"\b(?:where|with|let)\b", Mood.DEFINED),
        (r"\\because|\b(?:since|because|as|by|using)\b", Mood.REASON),
        (r"s\.?\s*t\.|subject to|such that", Mood.MENTIONED),
    ):
        if re.search(pattern, lead, re.IGNORECASE):
            return mood
    return None


def _mood_of(clause: Clause, mood: Mood) -> Mood:
    own = _mood_of_words(clause.lead)
    if mood in (Mood.WANTED, Mood.MENTIONED):
        return mood
    return own or (Mood.REASON if clause.beside and mood is Mood.CLAIMED else mood)
