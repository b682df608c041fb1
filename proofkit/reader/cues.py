"""What the words of a sentence say of the whole of it: that it opens a case, derives, or only promises."""

from __future__ import annotations

import re

from proofkit.formats.latex.manuscript import Sentence
from proofkit.reader import qualifiers
from proofkit.reader.moods import any_of

_PROMISES = re.compile(
    "(?i)"
    + any_of(r"can\b, exists?, there (?:is|are)\b, achiev, attain, returns?, outputs?, needs?, requires?")
)
_LAYS_DOWN = re.compile(r"(?i)\W*(?:let|assume|suppose|if|fix|consider|given)\b(?!.*\bthen\b)")
_LIKELY = re.compile(
    r"(?i)\bwith (?:\w+ ){0,2}probability(?! (?:one|1)\b)|\bw\.?h\.?p\b"
    r"|\bw\.p\.|\b(?:on|under) (?:the|this|that) (?:\w+ )?event"
    r"|^\W*(?:condition(?:ed|al|ing) )?on (?:the event )?\$,"
)
_LOOPS = re.compile(r"(?i)\b(?:until|backtrack\w*|repeat\w*)\b")
_OPENING = (
    rf"(?i)\W*(?:{qualifiers.ITEM_LABEL})?\W*(?:(?:for|towards?|by) (?:\w+ ){{0,3}}contradiction)?\W*"
    r"(?:first|second|third|last|next|now|finally|then|and|but|on the other hand|similarly)?\W*"
    r"(?:(?:we|let us) (?:(?:will|first|now|next|then|instead) )+|we (?=consider))?"
)
_BRANCH = re.compile(
    _OPENING
    + any_of(
        "case, if, when, otherwise, suppose, assume, conversely",
        r"(?:for |in )?(?:the )?(?:base|induct\w+), (?:in|consider) (?:the )?(?:[\w()-]+ ){0,3}case",
        r"for the (?:[\w()-]+ ){0,3}(?:case|converse)",
    )
    + r"\b"
)
_CASE = re.compile(
    _OPENING + any_of(r"case\b, (?:in|consider) (?:the )?(?:[\w()-]+ ){0,3}case, suppose, assume")
)
_ENDS = re.compile(
    "(?i)"
    + any_of(
        "(?:both|either|all|any|two|three) case, contradict, impossible, absurd, violates, in general",
        r"(?:other|opposite|remaining|general) case, (?:drop|remove|relax) (?:this|that) assumption",
        r"to the induct\w+ step, ^else\b, if this fails",
        r"(?:on|under) the complement(?:ary)?, for general \$, ^\W*now let \$ be",
    )
)
_NUMBERED = re.compile(
    rf"\s*(?:(?:{qualifiers.ITEM_LABEL}|\(?[IVX]{{1,3}}\)|[a-e]\.)[.:]?\s*(?:[A-Z$]|$)|\d\s*(?:$|:))"
)
_STAGE = re.compile(
    r"(?i)\W*(?:(?:step|stage)\b|bound(?:ing)?\b|(?:the )?(?:\w+ )?terms?\b"
    r"|notation|set-?up|preliminar|proof\W*$)"
)
_OF_A_CASE = re.compile(  # as in "Bounding large steps"
    "(?i)"
    + any_of(
        "large(?:r)?, small(?:er)?, big, high, low, good, bad, even, odd, positive, negative, early, late",
        "short, long, cases?, regimes?, when, if",
    )
    + r"\b(?! (?:terms?|order|probability)\b)"
)
_HEADING_WORDS = 8  # a longer sentence only begins in bold
_JOINS = re.compile("(?i)" + any_of("combin, together, overall, in summary"))
_DERIVES = re.compile(
    "(?i)"
    + any_of(
        "thus, hence, therefore, so, then, gives?, yields?, implies, get, obtain, have, follows, becomes",
        "find, see, note, compute",
    )
    + r"\b"
)
_IDLE = re.compile(
    any_of(
        "we, have, get, obtain, note, that, then, thus, hence, so, now, first, next, finally, it, follows",
        "expand, expanding, the, squares?, compute, direct, calculation, gives, and, clearly, observe, for",
        "all, any, real, numbers, let, be, this, is, by, simple, algebra, proof, which, proves, claim",
    )
)
_LASTS = re.compile(
    "(?i)"
    + any_of(
        r"throughout, unless (?:\w+ )?otherwise, from now on, in what follows, henceforth",
        "in the (?:rest|remainder|sequel), always assume",
    )
)
_ADOPTS = re.compile(
    r"(?i)^[^§]*\b(?:(?:assumptions|conditions|hypothes[ei]s|setting|setup) (?:of|in|from)"
    r"|(?<!defined )(?<!denoted )as (?:in|for)) (?:\w+ ?)?§"
)
_WITHOUT = any_of(
    r"without(?! (?:any )?(?:loss|further|additional)), except(?: for)?, instead of, in place of",
    r"drop\w*, remov\w+, relax\w*, replac\w+, weaken\w*, but not, rather than",
    r"(?:not|no longer|never) (?:assum|need|requir|us|impos|rel)\w+",
)
_REFERENCES = r"(?:\w+ ?)?\(?§\)?(?:(?:,|,? and|,? or) \(?§\)?)*"
_DENIES = re.compile(
    rf"(?i){_WITHOUT} (?:[\w-]+ ){{0,3}}{_REFERENCES}|{_REFERENCES} (?:(?:does|do|need|may) not hold|fails?\b"
    r"|(?:(?:is|are) )?(?:violated|replaced|dropped|removed|not (?:needed|required|assumed|satisfied)))"
)
_EXPLAINS = re.compile(
    r"(?i)\W*(?:where|since|because|using|here|(?:in |for )?the (?:\w+ ){1,3}(?:in)?(?:equalit|step|line)"
    r"|(?:note that )?we (?:have )?used?\b|this (?:is|holds|follows) (?:true )?(?:because|since|from))"
)


def starts_a_branch(sentence: Sentence) -> bool:
    return sentence.is_item or starts_with_a_condition(sentence)


def starts_a_passage(sentence: Sentence) -> bool:
    """Whether a heading or a typed number, as in "2." or "(ii)", parts it from what came before."""
    return not sentence.in_algorithm and (sentence.is_headed or bool(_NUMBERED.match(sentence.words)))


def names_a_stage(sentence: Sentence) -> bool:
    """As the heading "Step 2" does. Later stages build on it, whereas any other heading may name a case."""
    heading = " ".join(sentence.words.split()[:_HEADING_WORDS])
    return bool(_STAGE.match(heading)) and not _OF_A_CASE.search(heading)


def starts_with_a_condition(sentence: Sentence) -> bool:
    return bool(_BRANCH.match(sentence.words))


def starts_a_case(sentence: Sentence) -> bool:
    """Its conditions hold beyond the sentence."""
    return bool(_CASE.match(sentence.words))


def ends_a_branch(sentence: Sentence, has_sibling: bool) -> bool:
    """ "Combining these" speaks of cases only if there were two."""
    return bool(_ENDS.search(sentence.words) or (has_sibling and _JOINS.search(sentence.words)))


def joins_cases(sentence: Sentence) -> bool:
    return bool(
        re.search(r"(?i)\b(?:both|either|all|any|each|every|two|three) (?:case|regime)", sentence.words)
    )


def turns_to_the_opposite(sentence: Sentence) -> bool:
    return bool(
        re.search(
            r"(?i)^\W*otherwise\b|\bthe (?:other|opposite) case\b|^\W*on the complement", sentence.words
        )
    )


def dismisses_its_case(sentence: Sentence) -> bool:
    """As in "The case t = 1 is trivial"."""
    return bool(re.search(r"(?i)\bcase \$ is (?:trivial|clear|obvious|immediate)\s*$", sentence.words))


def denied_references(sentence: Sentence) -> list[str]:
    """Those that it does without. If one sign stands for several, any of them may be meant."""
    places = [found.start() for found in re.finditer("§", sentence.words)]
    spans = [range(*found.span()) for found in _DENIES.finditer(sentence.words)]
    is_denied = [any(place in span for span in spans) for place in places]
    if len(places) != len(sentence.references):
        return sentence.references * any(is_denied)
    return [name for name, denied in zip(sentence.references, is_denied, strict=True) if denied]


def denies_an_assumption(sentence: Sentence) -> bool:
    """One that it does not refer to by a label, as in "without Assumption 2"."""
    return bool(
        re.search(rf"(?i){_WITHOUT} (?:[\w-]+ ){{0,3}}(?:assumption|hypothes)(?!\w* \(?§)", sentence.words)
    )


def denies_convexity(words: str) -> bool:
    return bool(re.search(r"(?i)\b(?:non[- ]*|not necessarily |without )convex", words))


def goes_on_to_change(sentence: Sentence) -> bool:
    """Whether a value that it sets is only a first guess."""
    return bool(_LOOPS.search(sentence.words))


def restricts_to_an_event(sentence: Sentence) -> bool:
    return bool(_LIKELY.search(sentence.words))


def promises(sentence: Sentence) -> bool:
    """ "It can be learnt with n < m samples" asks for nothing: the bound is its conclusion."""
    return bool(_PROMISES.search(sentence.words)) and not _LAYS_DOWN.match(sentence.words)


def loses_no_generality(sentence: Sentence) -> bool:
    """What it assumes of a symbol holds beside that symbol's definition, and not in place of it."""
    return bool(re.search(r"(?i)without (?:any )?loss of generality|\bw\.?l\.?o\.?g\b", sentence.words))


def sets_the_scene(sentence: Sentence) -> bool:
    return bool(_LAYS_DOWN.match(sentence.words)) and not re.match(r"(?i)\W*if\b", sentence.words)


def supposed_and_concluded(sentence: Sentence) -> tuple[str, str]:
    """The two parts of the words of a statement."""
    before, *after = re.split(r"(?i)\bthen\b", sentence.words, maxsplit=1)
    return (before, "".join(after)) if _LAYS_DOWN.match(before) else ("", sentence.words)


def adopts_hypotheses(sentence: Sentence) -> bool:
    return bool(_ADOPTS.search(sentence.words)) and not re.search(
        r"\b(?:except|but|instead)\b", sentence.words
    )


def defines_a_property(sentence: Sentence) -> bool:
    return bool(re.search(r"\b(?:is|are|satisf\w+|say|call\w*)\b.*\b(?:if|when)\b", sentence.words))


def lasts(sentence: Sentence) -> bool:
    """Whether what it says is to hold in all the rest of the paper."""
    return bool(_LASTS.search(sentence.words))


def derives(sentence: Sentence) -> bool:
    return bool(_DERIVES.search(sentence.words))


def explains(sentence: Sentence) -> bool:
    """Whether it gives reasons for the display before it."""
    return bool(_EXPLAINS.match(sentence.words))


def says_nothing(words: str) -> bool:
    """Whether these words are only the glue of a calculation, and so cannot carry a fact."""
    return all(map(_IDLE.fullmatch, re.findall(r"[a-z]{2,}|§", words.lower())))
