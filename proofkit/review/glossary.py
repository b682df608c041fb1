"""What a paper says of each symbol: its definitions, its declarations, and the sets that it lies in."""

from __future__ import annotations

import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator

from proofkit.formats.latex.manuscript import Part, Sentence
from proofkit.reader import cues, qualifiers
from proofkit.reader.links import Link, Mention
from proofkit.reader.moods import NO_FACTS, Mood
from proofkit.reader.paper import Declaration
from proofkit.reader.terms import Head, Term, base_letter, stems, value_of, walk
from proofkit.review.algorithms import Algorithms
from proofkit.review.statements import LAID_DOWN, MAX_EARLIER, Statements
from proofkit.review.steps import defines, subject

NEAR, FAR = 150, 400  # links between a definition and a step
MAX_RIVALS = 4  # definitions of one symbol that a step's status is taken to depend on
_POINT = re.compile(r"(?:\\boldsymbol\{)?[a-z]\}?")
_PLACING = ("<", ">", r"\le", r"\ge", r"\in")


class Glossary:
    def __init__(self, statements: Statements) -> None:
        self.statements, self.paper = statements, statements.paper
        self._algorithms = Algorithms(statements)
        self._mentioning: dict[str, list[Link]] = defaultdict(list)
        # For each symbol that is one side of an equation, the stems on the other.
        self.equated: dict[Head, set[str]] = defaultdict(set)
        self._placing: dict[str, list[Link]] = defaultdict(list)  # by the stem on the left
        self._classes: dict[Part, list[Declaration]] = defaultdict(list)
        self._definitions: dict[Head, list[Link]] = defaultdict(list)
        self._declared: dict[str, list[Declaration]] = defaultdict(list)
        self._ends: dict[Sentence, float] = {}  # where what its words declare expires
        self._bare: dict[tuple[Part, str], list[Link | Mention]] = defaultdict(list)  # by result and letter
        for link in self.paper.links:
            if not link.sentence.in_doubt:
                self._note(link)
        for declaration in sorted(self.paper.declarations, key=lambda declaration: declaration.position):
            self._declared[declaration.symbol.name].append(declaration)
            if declaration.kind.classes and declaration.mood in LAID_DOWN:
                self._classes[declaration.sentence.part].append(declaration)
        for mention in self.paper.mentions:
            self._ends[mention.sentence] = mention.expires
            if len(mention.side.lexemes) == 1:
                self._bare[mention.sentence.part.result, mention.side.tex].append(mention)

    def _note(self, link: Link) -> None:
        for letter in {lexeme.text for side in (link.left, link.right) for lexeme in side.lexemes}:
            self._mentioning[letter].append(link)
        if link.sign in (r"\in", "=", ":=", r"\gets") and link.mood not in NO_FACTS and not link.previous:
            is_short = len(link.left.lexemes) < 16
            if is_short and (placed := self.paper.value(link.sentence, link.left)) and placed.op == "symbol":
                self._placing[placed.name].append(link)
        for letter in _bare_letters(link):
            self._bare[link.part.result, letter].append(link)
        symbol = subject(self.paper, link)
        if (term := self.paper.term(link)) and term.name == "==":
            for side, other in (term.args, term.args[::-1]):
                if side.op == "symbol":
                    self.equated[side.head] |= stems(other)
        is_general = link.part.kind in ("text", "definition", "hypothesis") and link.mood not in (
            *NO_FACTS,
            Mood.CONDITION,
        )
        if not (term and symbol and is_general) or cues.goes_on_to_change(link.sentence):
            return
        is_in_passing = qualifiers.is_an_aside(link.sentence) or qualifiers.is_conditional(link.sentence)
        is_in_passing |= qualifiers.is_in_passing(link.sentence, link.index)
        if link.part.kind == "text" and is_in_passing and not link.sentence.in_algorithm:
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

    def is_introduced(self, letter: str, step: Link) -> bool:
        """Whether its statement says "let η < 1", so that what the text said of η is forgotten."""
        return any(
            link.left.tex == letter and link.mood in (Mood.DEFINED, Mood.QUANTIFIED) and link.sign in _PLACING
            for part in self.statements.enclosing(step.part)
            for link in self.statements.hypotheses(part)
        )

    def are_ordered(self, first: Term, second: Term, step: Link) -> bool:
        """Whether its result compares these two letters anywhere, in scope or not."""
        return any(
            isinstance(link, Link)
            and link.sign != "="
            and {link.left.tex, link.right.tex} == {first.name, second.name}
            for link in self._bare.get((step.part.result, first.name), ())
        )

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
        own = {step.part, *self.statements.enclosing(step.part)}
        for link in self._placing.get(stem, ()):
            if link.part in own:
                is_earlier = link.position < step.position or link.sentence is step.sentence
                is_live = link.part.kind == "result" or link.expires > step.position
                yield from [link] * (is_earlier and is_live)
            elif link.part.kind in ("text", "hypothesis", "definition"):
                # A bare x of the running text is not the x of a later proof.
                is_passing = link.part.kind == "text" and bool(_POINT.fullmatch(link.left.tex))
                yield from [link] * (link.mood not in (Mood.QUANTIFIED, Mood.CONDITION) and not is_passing)

    def is_arbitrary(self, letter: Term, link: Link) -> bool:
        """Whether a proof has this letter in one line alone, and nothing singles out a value of it."""
        if link.part.kind != "proof" or link.mood not in (Mood.CLAIMED, Mood.REASON):
            return False
        others = self._bare[link.part.result, letter.name]
        is_elsewhere = len(others) > MAX_RIVALS or any(
            other.sentence is not link.sentence or (other.mood is not Mood.QUANTIFIED and other is not link)
            for other in others
        )
        return not (is_elsewhere or self.definitions(letter, link))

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

    def definitions(self, symbol: Term, step: Link) -> list[Link]:
        """Those in running text, definitions and algorithms, nearest first."""
        links, anchor = self._definitions.get(symbol.head, []), self.statements.anchor(step)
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
        if symbol.is_plain and self.is_introduced(symbol.name, step):
            reach = [link for link in reach if link.displayed or link.sign == ":="]
        found = [
            link
            for link in sorted(reach, key=distance)
            if link not in step.chain()
            and (link.mood is not Mood.CLAIMED or self.statements.may_assume(link.part, step))
            and not (self._algorithms.is_one_branch(link, links) or self._algorithms.is_a_start(link, links))
        ]
        return self._algorithms.meant(found, step) if symbol.args else found

    def defining(self, link: Link) -> Iterator[Link]:
        """Those that may define a symbol in this link."""
        term = self.paper.term(link)
        for head in {part.head for part in walk(term) if part.op == "symbol"} if term else ():
            yield from self._definitions.get(head, ())[:MAX_RIVALS]

    def last_of_class(self, stem: str, kind: str, step: Link) -> list[Declaration]:
        """The last place, in any scope, where this function is supposed to be of that class."""
        found = self._declared.get(stem, [])
        end = bisect_left(found, self.statements.anchor(step) + 1, key=lambda said: said.position)
        return [
            said
            for said in found[max(end - MAX_EARLIER, 0) : end]
            if kind in dict(said.kind.classes)
            and said.symbol.is_plain
            and (said.mood in LAID_DOWN or said.sentence.part.kind == "definition")
        ][-1:]

    def carries(self, declaration: Declaration, step: Link, is_number: bool) -> bool:
        """Whether it reaches this far. In a long text, A is positive definite in one chapter only."""
        distance = min(
            abs(place - declaration.position) for place in (self.statements.anchor(step), step.position)
        )
        sentence, anchor = declaration.sentence, self.paper.links[self.statements.anchor(step)]
        if sentence.part.kind == "hypothesis":
            return True
        is_elsewhere = sentence.section not in (anchor.sentence.section, step.sentence.section)
        if qualifiers.is_an_aside(sentence) or (is_elsewhere and qualifiers.is_for_its_section(sentence)):
            return False
        return distance < (FAR if is_number else NEAR)

    def declarations(self, stem: str, step: Link) -> Iterator[tuple[Declaration, bool]]:
        """Those in scope, nearest first, each with whether it is the step's own."""
        found, anchor = self._declared.get(stem, []), self.statements.anchor(step)
        own_parts = {step.part, *self.statements.enclosing(step.part)}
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
                and self._ends.get(declaration.sentence, math.inf) > step.position
                if not declaration.link
                else declaration.link.expires > step.position
            )
            part = declaration.sentence.part
            holds = is_live
            if part.kind == "result":
                holds = declaration.mood in LAID_DOWN and declaration.sentence in self.statements.shared(part)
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


def _is_recursive_or_initial(symbol: Term, link: Link) -> bool:
    return bool(symbol.args) and (
        not stems(symbol) - {symbol.name} or any(lexeme.kind == "LETTER" for lexeme in link.right.lexemes)
    )


def _bare_letters(link: Link) -> set[str]:
    """Those with no index and no star."""
    texts = [lexeme.text for side in (link.left, link.right) for lexeme in side.lexemes]
    return {
        text
        for at, text in enumerate(texts)
        if not "".join(texts[at + 1 : at + 4]).startswith(("_", "^{*", "^{("))
    }
