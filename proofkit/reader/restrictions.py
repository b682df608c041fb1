"""Phrases that say when or where a formula holds, and that no formula spells out: "after the first phase".

They cannot be listed, so it is the harmless ones that are. Any other phrase restricts.
"""

from __future__ import annotations

import re

from proofkit.formats.latex.manuscript import FORMULA, Sentence
from proofkit.reader import qualifiers
from proofkit.reader.moods import any_of

_PREPOSITIONS = "after|before|during|in|on|at|for|within|outside|inside|once|until|beyond|near|along"
_SUPPOSING = "if|when|whenever|provided|as long as"
_WORD = r"(?!(?:we|one|it|and|that|then|there|this is|is|are|satisf\w+|holds?)\b)[a-z§][\w'-]*"
_CLAUSE_STARTS = (
    r"(?:^|[,;:(]|\b(?:that|and|but|then|thus|hence|so|now|therefore|since|because|have|get|obtain))\W*?"
)
_TIMES = r"(?:rounds|iterations|steps|times|phases?|epochs?|stages?|periods?|episodes?)\b"
_OF_A_CLAUSE = re.compile(rf"{_CLAUSE_STARTS}\b((?:{_PREPOSITIONS})(?: {_WORD})+(?: \$)?)")
_OF_A_TIME = re.compile(
    rf"\b((?:after|during|in|on|at) (?:{_WORD} ){{1,3}}{_TIMES}|(?:after|before|until|beyond) \$ {_TIMES})"
)
_TRAILING = re.compile(rf"(?: holds)?(?: only)? ?((?:{_PREPOSITIONS})(?: {_WORD})+(?: \$)?)")
_SUPPOSED = re.compile(rf"(?:^\W*|\$ )((?:{_SUPPOSING})(?: [a-z][\w'-]*)+?)(?:,| then\b| we\b|\s*$)")
_UNNAMED = re.compile(
    r"\b(there (?:is|are|exists?)(?: [a-z][\w-]*){1,4}?) (?:with|where|such that|\w+ which)\b"
)
_BY_CHANCE = re.compile(r"^\W*(with probability \$),? (?:we )?(?:set|let|take|choose|pick|play)\b")
_SMALL_WORDS = re.compile(
    rf"{_PREPOSITIONS}|{_SUPPOSING}|an?|the|this|these|that|such|of|to|our|its|all|any|every|each|some|is|are"
    "|there|exists?|with"
)
# Words that speak of the argument, and not of its subject.
_OF_THE_TEXT = re.compile(
    any_of(
        "particular, addition, fact, general, turn, total, summary, short, sum, conclusion, view, light",
        "order, words, hand, sides?, terms?, (?:in)?equalit(?:y|ies), lines?, equations?, display",
        "identity, formula, expression, bounds?, claims?, parts?, statement, items?, direction, converse",
        "proof, argument, lemma, theorem, proposition, corollary, definition, assumptions?",
        "(?:sub)?section, chapter, paper, work, appendix, figure, sequel, follows, following, above",
        "below, rest, remainder, way, manner, fashion, spirit, similar, simplicity, convenience, brevity",
        "clarity, ease, notation(?:al)?, completeness, sake, reference, example, instance, contradiction",
        "contrast, moment, now, least, most, constants?, algebra, calculations?, computations?",
        "manipulations?, simplifications?, expectation, probability, mind, form",
        "(?:first|second|third|last|final|next|previous) step",
        "(?:this|that|either|both|any|all|which) cases?, this point, same time, induct(?:ion|ive)",
        "numerator, denominator, integral, analysis, results?",
    )
    + r"\b|§|^(?:after|before|on|in|for) \w+ing\b(?! (?:rounds|phase))"
)
_ANY_MEMBER = re.compile(
    r"(?:for|at|in|on) (?:all|any|every|each|an?(?= .*\$)|some(?= .*\$)|(?=(?:time )?\S+ \$))"
    r"(?: ?(?:the|two|fixed|given|arbitrary|real|random|measurable|time|positive(?= integer)|hypothesis))*"
    r"(?: ?[\w-]+)?(?: of(?: [\w-]+)*)?(?: \$)?"
)
_BEFORE_A_SET = re.compile(r"(?:\b(?:on|inside|outside|near)|(?<=\$ )(?:in|over|as)) (?=\$(?!-))")
_GOES_ON = re.compile(r"(?i)\W*(?:then|thus|hence|therefore|so|consequently|this|it follows)\b")
_WIDENS = re.compile(r"(?i)\b(?:(?:for|over|in|at) (?:all|any|every)|always|in general|otherwise)\b")


def restrictions(sentence: Sentence, inherited: str = "") -> list[str]:
    """One for each formula: its phrase, or "". `inherited` is that of the sentence before."""
    words = _BEFORE_A_SET.sub("on the set ", sentence.words.lower())
    is_argued = sentence.part.kind == "proof"  # what a statement supposes in words is its hypothesis
    patterns = (_OF_A_CLAUSE, _OF_A_TIME, _UNNAMED, _BY_CHANCE, *[_SUPPOSED] * is_argued)
    leading = sorted(
        (found.start(1), found[1])
        for pattern in patterns
        for found in pattern.finditer(words)
        if pattern is _BY_CHANCE or _restricts(found[1])
    )
    carried = inherited if _GOES_ON.match(words) and not widens(sentence) else ""
    phrases = []
    for place in qualifiers.places(words):
        after = _TRAILING.match(words, place + 1) or (is_argued and _SUPPOSED.match(words, place))
        trailing = after[1] if after and _restricts(after[1]) else ""
        before = [phrase for start, phrase in leading if start < place]
        phrases.append((trailing or (before[-1] if before else carried)).removesuffix(f" {FORMULA}"))
    return phrases


def _restricts(phrase: str) -> bool:
    return bool(_telling(phrase)) and not (_OF_THE_TEXT.search(phrase) or _ANY_MEMBER.fullmatch(phrase))


def _telling(words: str) -> set[str]:
    found = re.findall(r"[a-z]+", words.lower())
    return {word.removesuffix("s") for word in found if not _SMALL_WORDS.fullmatch(word)}


def widens(sentence: Sentence) -> bool:
    return bool(_WIDENS.search(sentence.words))


def is_repeated(phrase: str, words: str) -> bool:
    return _telling(phrase) <= _telling(words)
