"""Which of several updates of one symbol a result is about. The nearest need not be it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

from proofkit.formats.latex.manuscript import FORMULA, Part, Sentence
from proofkit.reader import cues
from proofkit.reader.links import Link
from proofkit.reader.ranges import INDEX_LETTERS
from proofkit.review.statements import Statements
from proofkit.review.steps import defines, subject

_NAMES = re.compile(r"\b[A-Z][\w-]*[A-Z]\w*|\b[A-Za-z][a-z-]{4,}")
_COMMON = re.compile(
    r"algorithms?|methods?|updates?|iterat\w+|where|given|defined?|following|follows|consider|rules?|steps?"
    r"|which|takes|performs|sequence|generated|their|these|then|lemma|theorem|using|function"
)
_NEXT = re.compile(r"\{\(? ?[kntT] ?\+ ?1 ?\)?\}")
_SOME_MEMBERS = re.compile(r"(?i)\b(?!(?:for|each|every|all|any|an?|the|at|in|of|time)\b)[a-z-]+ [a-z]+ $")
_OPENS_A_BRANCH = re.compile(r"(?i)\W*(?:if|else|option)\b")


class Algorithms:
    def __init__(self, statements: Statements) -> None:
        self._statements = statements
        self._listing: dict[Sentence, Sequence[Sentence]] = {}  # all the lines of the algorithm that it is in
        sentences = statements.paper.manuscript.sentences
        self._listings: list[Sequence[Sentence]] = []
        self._named_by: dict[Part, list[Sequence[Sentence]]] = {}
        self._heading: dict[Sentence, Part | None] = {}  # the running text that it stands in, or after
        text = None
        for sentence in sentences:
            text = self._heading[sentence] = sentence.part if sentence.part.kind == "text" else text
        self._in_text: dict[tuple[int, str], list[Link]] = defaultdict(list)  # updates, by section and letter
        for link in statements.paper.links:
            is_given = link.part.kind == "text" and not (link.previous or cues.derives(link.sentence))
            if is_given and _NEXT.search(link.left.tex) and subject(statements.paper, link):
                self._in_text[link.sentence.section, link.left.lexemes[0].text].append(link)
        runs = groupby(sentences, lambda each: (each.in_algorithm, each.part, each.algorithm_labels))
        for (in_algorithm, *_), run in runs:
            lines = list(run)
            self._listings += [lines] * in_algorithm
            self._listing |= dict.fromkeys(lines if in_algorithm else (), lines)

    def is_one_branch(self, link: Link, definitions: Sequence[Link]) -> bool:
        """Whether it is an update that an algorithm may or may not make."""
        if not link.sentence.in_algorithm:
            return False
        beside = (x for x in definitions if x.sentence.in_algorithm and abs(x.position - link.position) == 1)
        if any(x.left.tex == link.left.tex and x.right.tex != link.right.tex for x in beside):
            return True
        # The word of an \If command is lost, and leaves a line that is only a test.
        test = self._statements.paper.links[max(link.position - 1, 0)]
        is_a_test = test.sentence.words.strip() == FORMULA and test.sign in ("<", ">", r"\le", r"\ge", r"\ne")
        is_guarded = is_a_test and test.sentence.in_algorithm and test.left.tex not in INDEX_LETTERS
        return is_guarded or bool(_OPENS_A_BRANCH.match(link.sentence.words)) or _is_for_some(link)

    def is_a_start(self, link: Link, definitions: Sequence[Link]) -> bool:
        """Whether it gives a variable of a program one of its values, as ρ ← π does before a loop."""
        if len(link.left.lexemes) > 1 or not (link.sentence.in_algorithm or link.sign == r"\gets"):
            return False
        lines = self._listing.get(link.sentence, ())
        is_changed = any(other.sentence in lines and other.tex != link.tex for other in definitions)
        return is_changed or (len(link.right.lexemes) == 1 and link.sign == r"\gets")

    def meant(self, definitions: list[Link], step: Link) -> list[Link]:
        """`definitions` has the nearest first. Empty if another may be meant as well as that one."""
        definitions = [
            link
            for link in definitions
            if not (self._is_of_another(link, step) or self._is_outdated(link, step))
        ]
        rivals = [link for link in definitions[1:] if _are_rivals(definitions[0], link)]
        if not rivals or step.part.kind != "proof":
            return definitions
        nearest = definitions[0]
        named = self._named(step, [nearest, *rivals])
        if len(named) == 1 and named[0] is not nearest:
            return named
        is_passed_over = bool(named) and nearest not in named
        is_chosen = len(named) == 1 or self._is_alone_at_hand(named or [nearest, *rivals], step)
        return definitions if is_chosen and not is_passed_over else []

    def _is_alone_at_hand(self, updates: Sequence[Link], step: Link) -> bool:
        """Whether the first is the only one under the heading of the step's result, or in its section.

        One that is derived only puts another in a new form.
        """
        paper = self._statements.paper
        nearest, *others = [link for link in updates if defines(paper, link)] or updates[:1]
        anchor = paper.links[self._statements.anchor(step)]
        others = [link for link in others if _are_rivals(nearest, link)]
        places: list[list[object]] = [
            [(link.sentence.section, self._heading[link.sentence]) for link in (anchor, nearest, *others)],
            [link.sentence.section for link in (anchor, nearest, *others)],
        ]
        return not others or any(own == first and own not in rest for own, first, *rest in places)

    def _is_outdated(self, update: Link, step: Link) -> bool:
        """Whether it is of an earlier section, and the result's own section gives another, in any words."""
        section = self._section_of_result(step)
        if update.sentence.in_algorithm or update.sentence.section in (section, step.sentence.section):
            return False
        others = self._in_text.get((section, update.left.lexemes[0].text), ())
        return any(other.position < step.position and _are_rivals(update, other) for other in others)

    def _is_of_another(self, update: Link, step: Link) -> bool:
        """Whether its result is about other algorithms than this update's. They may give theirs in words."""
        if step.part.result.kind != "result" or not (own := self._listings_named(step)):
            return False
        lines, sentence = [line for listing in own for line in listing], update.sentence
        if sentence in lines or {*sentence.algorithm_labels} & {x for line in lines for x in line.references}:
            return False
        if sentence.in_algorithm:
            return _is_recursive(update) or any(_assigns(line, update) for line in lines)
        describes_it = any(
            sentence.section == listing[0].section or {*sentence.references} & {*listing[0].algorithm_labels}
            for listing in own
        )
        is_at_hand = sentence.section in (step.sentence.section, self._section_of_result(step))
        return _is_recursive(update) and not (describes_it or is_at_hand)

    def _section_of_result(self, step: Link) -> int:
        return self._statements.paper.links[self._statements.anchor(step)].sentence.section

    def _listings_named(self, step: Link) -> list[Sequence[Sentence]]:
        """The algorithms that its result refers to, or else those that its statement names."""
        result = step.part.result
        if result not in self._named_by:
            labels = set(self._statements.references[result])
            words = self._statements.words(step)
            by_label = [lines for lines in self._listings if labels.intersection(lines[0].algorithm_labels)]
            self._named_by[result] = by_label or [
                lines for lines in self._listings if _is_named(lines, words)
            ]
        return self._named_by[result]

    def _named(self, step: Link, updates: Sequence[Link]) -> list[Link]:
        """Those that its result points to: by the label of an algorithm, or else by words of their own."""
        labelled = self._statements.paper.manuscript.labelled
        labels = (name for name in self._statements.references[step.part.result] if "alg" in name.lower())
        sections = set(map(labelled.get, labels))
        by_label = [link for link in updates if link.sentence.in_algorithm and link.part in sections]
        if len(by_label) == 1:
            return by_label
        said, names = _names(self._statements.words(step)), [self._names_of(link) for link in updates]
        common = set.intersection(*names)
        shared = {link: said & (own - common) for link, own in zip(updates, names, strict=True)}
        # One ordinary word in common with another section is chance.
        return [
            link
            for link, words in shared.items()
            if len(words) > (link.part is not updates[0].part) or any(map(str.isupper, words))
        ] or by_label

    def _names_of(self, update: Link) -> set[str]:
        """The words just before it, or those of the caption and the lines of its algorithm."""
        lines = self._listing.get(update.sentence, [update.sentence])
        return _names(" ".join(line.words for line in lines[: lines.index(update.sentence) + 1]))


def _names(words: str) -> set[str]:
    found = (word if word.isupper() else word.lower() for word in _NAMES.findall(words))
    return {word for word in found if not _COMMON.fullmatch(word)}


def _is_named(lines: Sequence[Sentence], words: str) -> bool:
    """Whether these words have its whole caption, or initials from it. A caption stands first or last."""
    captions = [line.words.strip() for line in (lines[0], lines[-1])]
    if any(map(str.isupper, _names(words) & _names(" ".join(captions)))):
        return True
    spelt = (caption for caption in captions if re.fullmatch(r"[A-Z][\w -]{3,}", caption))
    return any(
        re.search(rf"\b{caption}\b", words) for caption in spelt if not _COMMON.fullmatch(caption.lower())
    )


def _is_for_some(update: Link) -> bool:
    """As in "for each wrong expert i, set w_i to ...". The words "for each" are lost with their command."""
    indices = {lexeme.text for lexeme in update.left.lexemes[1:]}
    gaps = update.sentence.words.split(FORMULA)[: update.index]
    return any(
        "".join(token.text for token in formula.tokens) in indices and _SOME_MEMBERS.search(gap)
        for gap, formula in zip(gaps, update.sentence.formulas, strict=False)
    )


def _is_recursive(link: Link) -> bool:
    return link.left.lexemes[0].text in (lexeme.text for lexeme in link.right.lexemes)


def _assigns(line: Sentence, update: Link) -> bool:
    """Whether a formula of this line starts with the letter that the update gives a value to."""
    letter = update.left.lexemes[0].text
    return any(token.text == letter for formula in line.formulas for token in formula.tokens[:1])


def _are_rivals(first: Link, second: Link) -> bool:
    """Two updates of one symbol."""
    are_updates = all(_is_recursive(link) or _NEXT.search(link.left.tex) for link in (first, second))
    return are_updates and _rule(first) != _rule(second) and first.sentence is not second.sentence


def _rule(update: Link) -> list[str]:
    """Its right side, whichever letter counts the rounds."""
    counters = INDEX_LETTERS.intersection(lexeme.text for lexeme in update.left.lexemes[1:])
    return ["#" if lexeme.text in counters else lexeme.text for lexeme in update.right.lexemes]
