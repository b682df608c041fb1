"""Words that make a sentence say less than its formulas do: of one value, of an example, or of one case."""

from __future__ import annotations

import re
from functools import lru_cache

from proofkit.formats.latex.manuscript import FORMULA, Sentence

ITEM_LABEL = r"\(?(?:[ivx]{1,3}|[a-e]|\d)\)"
_ANY = r"\b(?:all|any|every|each|arbitrary|general)(?: \w+){0,2} $"
_SOME = re.compile(
    r"(?i)\b(?:some|exists?|there (?:is|are|must be)|(?:in)?finitely many|at least (?:one|half of the)"
    r"|all but|(?:large|small)(?: enough)?|even|odd|positive|negative|suboptimal|pick|choose|find|a fixed"
    r"|the (?:minimi[sz]er|maximi[sz]er|output|solution|optimum|(?:fixed )?point))(?: an?)?(?: \w+)? $"
)
_NARROWED = re.compile(
    r"(?i),? (?:(?:sufficiently )?(?:large|small)"
    r"|(?:in|at|for|on) which|where|when|(?:such )?that|with) (?!\$)"
    r"| (?:in|near|close to|up to) |,? (?:except|other than|apart from|outside)\b"
)
_NAMED = re.compile(
    r" satisfy| be (?!arbitrary|any|an? arbitrary"
    r"|an? (?:real )?(?:scalar|number|vector|point|integer|index)(?: and| in|[,.]))"
)
_EXAMPLE = re.compile(
    r"(?i)\b(?:for (?:example|instance)|as an example|(?:our|the) (?:experiments?|simulations?)|in practice"
    r"|(?:in|by) contrast|special case|for intuition|warm-?up)\b"
)
_OF_OTHERS = re.compile(
    r"(?i)\b(?:previous|prior|existing|earlier) (?:works?|analys[ei]s|results?|papers?)\b"
)
_ALTERNATIVES = re.compile(r"(?i)\b(?:one|either|any) of the (?:\w+ )?following|\bare (?:all )?equivalent")
_DESCRIBES = re.compile(
    r"(?i)\b(?:be|denotes?|is|as|define) the (?:\w+ )?event (?:that|where|[io]n which)\b"
    r"|\b(?:two|three|four|several|following) (?:\w+ )?(?:cases|possibilities)\b[^.]*:"
    r"|\b(?:stops?|terminates?) (?:as soon as|once)|\bdistinguish between|\bone of the following"
    r"|\b(?:reject|accept|stop|abstain|restart|switch)\w*(?: \S+){0,4} (?:when|if|whenever)\b"
    r"|\b(?:indices|terms|rounds|iterations) (?:with|where)\b"
    r"|\b(?:first|last) (?:iteration|round|step|index|epoch)\b[^.,]*\b(?:where|which|when|such that|with)\b"
)
_IS_DENIED = re.compile(
    r" (?:is (?:impossible|false)|(?:does|need) not hold|cannot hold|(?:may )?fails?|would)\b"
)
_ROUGHLY = re.compile(r"(?i)\$ (?:in expectation|eventually)|^\W*(?:in expectation|in the limit)\b")
_ELSEWHERE = re.compile(r" (?:on|for) \$,? and (?:\w+|\$) (?:elsewhere|otherwise)")
_LOOSELY = re.compile(r"(?i)\W*(?:up to (?:\w+ )?(?:constant|factor)s|ignoring)\b")
_APPLIES = re.compile(
    r"(?i)(?:\b(?:appl|invok)\w+[^$,]*|\b(?:using|use|by) [^$,]*(?:§|inequality|lemma)[^$,]*)"
    r" (?:with|to|for|at) (?:\$,? (?:and )?)*$"
)
_ADDS_A_PART = re.compile(r"(?i)\W*(?:if,? (?:in addition|additionally|moreover|further\w*)|in particular)\b")
_SPECIALISES = re.compile(
    r"(?i)\b(?:in particular|if|when|choos\w+|choice|setting|taking|picking|in addition|additionally)\b"
)
_ENDS_A_PART = re.compile(
    r"(?i)\b(?:proves|gives|yields|shows|establishes) the (?:first|second|third|former|upper|lower)"
    r" (?:claim|part|statement|assertion|tail)"
)
_GOES_ON = re.compile(
    r"(?i)\b(?:so(?! long| that)|hence|thus|therefore|with equality|tight|and if|is (?:min|max)imi[sz]ed"
    r"|and (?:choos|tak|sett|lett|pick)ing"
    r"|which(?! (?:\w+ )?(?:holds|follows|uses|is (?:true|valid|due))))\b"
    r"(?!.*\b(?:where|since|because)\b)"
)
_REQUIRES = re.compile(
    r"(?i)\b(?:must|ha(?:ve|s) to|ought to|should|needs? to)"
    r" (?:\w+ )?(?:have|hold|satisfy|obey|be (?:\w+ ){0,2}that)\b"
    r"|\bturns? out\b|\bit is necessary\b"
)
_DEFERS = re.compile(
    r"(?i)\b(?:turns? out|see|seen|shown?|proved?|proven|verif\w+|established|justif\w+|checked)"
    r" (?:later|shortly)\b"
    r"|\b(?:will|shall) (?:later |soon )?(?:see|turn out|become clear|be (?:seen|shown|proved|verified))\b"
)
_USUALLY = re.compile(
    r"(?i)\b(?:typical(?:ly)?|usual(?:ly)?|often|commonly|sometimes|normally|in (?:many|most|some) \w+"
    r"|(?:common|popular|good|possible) choices?|one (?:may|might|could)|incidentally|in passing)\b"
)


@lru_cache(maxsize=256)
def places(words: str) -> tuple[int, ...]:
    """Where each formula stands."""
    return tuple(at for at, letter in enumerate(words) if letter == FORMULA)


def _around(sentence: Sentence, index: int) -> tuple[str, str]:
    place = places(sentence.words)[index]
    return sentence.words[:place], sentence.words[place + 1 :]


def says_any(sentence: Sentence, index: int) -> bool:
    return bool(re.search(_ANY, _around(sentence, index)[0], re.IGNORECASE))


def frees(sentence: Sentence, index: int) -> bool:
    """As in "for any x" and in "let x be arbitrary"."""
    return says_any(sentence, index) or _around(sentence, index)[1].startswith(" be arbitrary")


def singles_out(sentence: Sentence, index: int) -> bool:
    """Whether the letter of this formula has one value, or only those that words describe."""
    before, after = _around(sentence, index)
    if says_any(sentence, index) or re.search(r"(?i)\bfor $", before):
        is_a_hypothesis = sentence.part.kind == "proof" and re.search(
            r"\b(?:holds?|true|hypothesis) for $", before
        )
        is_bare = len([token for token in sentence.formulas[index].tokens if token.text != " "]) == 1
        is_narrowed = _NARROWED.match(after) and (is_bare or not after.startswith(" in "))
        return bool(is_narrowed or _SOME.search(before) or (is_a_hypothesis and is_bare))
    is_named = re.search(r"(?i)\blet $", before) and _NAMED.match(after)
    return bool(is_named or _SOME.search(before))


def is_an_aside(sentence: Sentence) -> bool:
    """Whether it speaks of an example, or of what others do."""
    words = sentence.words
    if sentence.cites and re.match(r"\W*(?:also )?assumes?\b", words):
        return True
    return bool(_EXAMPLE.search(words) or (_OF_OTHERS.search(words) and not re.search(r"(?i)\bwe\b", words)))


def is_in_passing(sentence: Sentence, index: int) -> bool:
    """As in "(here U = I)"."""
    return bool(re.search(r"\((?:here|in this case|with|for|taking)\b[^()]*$", _around(sentence, index)[0]))


def is_only_usual(sentence: Sentence, index: int) -> bool:
    """As in "typically, β ∈ (0, 1)"."""
    return bool(_USUALLY.search(_around(sentence, index)[0]))


def is_yet_to_be_shown(sentence: Sentence, index: int) -> bool:
    """As after "it turns out that", and after "we must have", which may state a requirement."""
    return bool(_REQUIRES.search(_around(sentence, index)[0]) or _DEFERS.search(sentence.words))


def has_a_witness_for_each(sentence: Sentence) -> bool:
    """As in "for any x there is a z": the letter z stands for another point at each x."""
    return bool(
        re.search(r"(?i)\b(?:any|all|every|each) \$.*\b(?:there (?:is|exists?)|for some)\b", sentence.words)
    )


def is_conditional(sentence: Sentence) -> bool:
    return bool(re.match(r"(?i)\W*(?:if|when|in the case)\b", sentence.words))


def is_for_its_section(sentence: Sentence) -> bool:
    return bool(re.search(r"(?i)\b(?:this|the present) (?:sub)?section\b", sentence.words))


def is_an_item(sentence: Sentence) -> bool:
    return sentence.is_item or bool(re.match(rf"\s*{ITEM_LABEL}", sentence.words))


def opens_alternatives(sentence: Sentence) -> bool:
    return bool(_ALTERNATIVES.search(sentence.words))


def opens_equivalents(sentence: Sentence) -> bool:
    return opens_alternatives(sentence) and "equivalent" in sentence.words


def only_describes(sentence: Sentence, index: int) -> bool:
    """Whether the formula is denied, meant roughly, or part of an event, a list of cases or a rule."""
    before, after = _around(sentence, index)
    if _IS_DENIED.match(after) or (
        _ROUGHLY.search(sentence.words) and not sentence.formulas[index].displayed
    ):
        return True
    if _LOOSELY.match(sentence.words) or _ELSEWHERE.match(after):
        return True
    found = _DESCRIBES.search(before)
    return bool(found and not re.search(r"(?i)\b(?:then|we|so|hence|if)\b", before[found.end() :]))


def applies_a_result(sentence: Sentence, index: int) -> bool:
    """As in "Applying Lemma 1 with x = y": the letter is that lemma's, and keeps its own meaning here."""
    return bool(_APPLIES.search(_around(sentence, index)[0]))


def specialises(sentence: Sentence) -> bool:
    """Whether it goes on from a result to a special case of it."""
    return bool(_SPECIALISES.search(sentence.words))


def adds_a_part(sentence: Sentence) -> bool:
    return bool(_ADDS_A_PART.match(sentence.words))


def has_its_own_premise(item: Sentence) -> bool:
    return bool(re.match(rf"(?i)\s*(?:{ITEM_LABEL})?\W*(?:if|when|for|let|suppose|assume)\b", item.words))


def supposes_for_a_while(sentence: Sentence) -> bool:
    return bool(
        re.search(r"(?i)\b(?:direction|contradiction|first|for (?:the moment|now))\b", sentence.words)
    )


def ends_a_part(sentence: Sentence) -> bool:
    return bool(_ENDS_A_PART.search(sentence.words))


def goes_on_between(sentence: Sentence, first: int, second: int) -> bool:
    """Whether the second formula belongs to what is drawn from the first, and so is no condition on it."""
    return bool(_GOES_ON.search(FORMULA.join(sentence.words.split(FORMULA)[first + 1 : second + 1])))
