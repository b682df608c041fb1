"""What the words of a sentence do with each formula: define it, assume it, claim it or only ask for it."""

from __future__ import annotations

import re
from enum import Enum, auto

from proofkit.formats.latex.manuscript import FORMULA, Sentence
from proofkit.reader import qualifiers


class Mood(Enum):
    CLAIMED = auto()
    REASON = auto()  # claimed, in support of a step
    DEFINED = auto()
    ASSUMED = auto()
    QUANTIFIED = auto()  # "for all x > 0"
    CONDITION = auto()  # holds in one case only
    PLACED = auto()  # the "at t = 0" of something that is supposed: a condition on that, and no fact
    WANTED = auto()  # a goal that is only announced
    MENTIONED = auto()  # denied, one of several, or the description of an event


NO_FACTS = (Mood.WANTED, Mood.MENTIONED, Mood.PLACED)


def any_of(*alternatives: str) -> str:
    """A pattern for any of these words. Within a string, commas part them."""
    return rf"\b(?:{'|'.join(word for text in alternatives for word in text.split(', '))})"


def _directly(words: str) -> str:
    """Words that count only just before a formula."""
    return rf"(?:{words.replace(', ', '|')})(?= ?$)"


# Of two cues at one place the first wins. A "strong" one ends a goal or a condition.
_CUES = {
    "strong": any_of(
        r"we (?!will see)(?:\w+ )?(?:have(?! to)|get|obtain|see|find|conclude|deduce|know|arrive)",
        r"(?:easy|easily|straightforward|can|may) (?:to )?(?:be )?(?:show|check|verif|prove|see)\w*",
        "note that, notice, observe, recall, it follows, it holds, one (?:has|gets|obtains)",
    ),
    "WANTED": any_of(
        "show, showing, prove, proving, want, needs?, suffices?, sufficient, enough, claim, verify, check",
        "whether, remains, goal, aim, wish, hope, establish, equivalent to, would, should, requires?, ensure",
        "guarantee, solve, solution (?:of|to), iff, only if, amounts to, reduces to, conjecture, might, seek",
        "to find (?:some|an?), look(?:ing)? for, argue(?= that), will see, objective is to",
    ),
    "MENTIONED": any_of(
        r"(?:not|never|no longer|without) (?:\w+ )?(?:assum|requir|suppos)\w+",
        "no longer, don.t, there is no, possible that",
        "not, cannot, never, unless, fails?, false, neither, nor, either, except, instead of, rather than",
        "event, probability (?:that|of), set of, number of, first time, until, smallest, largest, those",
        r"for example, for instance, e\.g",
        _directly("even for, even if, even when"),
    ),
    "QUANTIFIED": any_of("for(?: (?:all|any|every|each|arbitrary))?(?! some)"),
    "CONDITION": any_of("if, when, whenever, provided, as long as, so long as, case, otherwise"),
    "at": r"(?<!arrive )(?<!arrives )(?<!arriving )"
    + any_of(_directly("at, at time, at step, at round, at iteration")),
    "ASSUMED": any_of("assume, assuming, suppose, supposing, fix, given(?! by), consider, under"),
    "DEFINED": any_of(
        "let(?! us), letting, defin(?:e|es|ed|ing), denot(?:e|es|ed|ing), introduc(?:e|ing), setting",
        r"set(?= (?:\w+ ){0,2}$), put, putting, choos(?:e|ing), chosen, choice, pick, picking",
        _directly("write, writing, take, taking, substituting, plugging, plugging in"),
    ),
    "where": any_of("where, with(?! prob), here, for some"),
    "REASON": any_of(
        "since, because, using, used, uses?, due to, follows from, the fact", _directly("as, by, from")
    ),
    "CLAIMED": any_of(
        "then, thus, hence, therefore, so(?! that), consequently, gives?, yields?, implies, imply, leads to",
        "becomes, shows, proves, there (?:exists?|is|are), we, which",
    ),
}
_CUE = re.compile("|".join(rf"(?P<{name}>{pattern}\b)" for name, pattern in _CUES.items()), re.IGNORECASE)
_GLUE = re.compile(r"[\s,]*(?:and|and also)?\s*")
_QUALIFIED = re.compile(r"\s*(?:if|when|whenever|unless|otherwise|in (?:the |this )?(?:[\w-]+ ){0,2}case)\b")
_UNDER = re.compile(r"(?i)\b(?:under|assuming|given)\b(?!.*\b(?:assume|suppose|that)\b).*[,:]\s*$")
_INSISTS = re.compile(r"(?i)\b(?:assume|suppose|let|if|define|denote|where|that|consider|following)\b")
_CONCLUDES = re.compile(r"(?:[,:]|\b(?:satisf\w+|obeys?|holds?|is|by|with \$))\s*$")
_OR_BEFORE = re.compile(rf"(?:^[\s,]*or|\bor (?:that|else|{qualifiers.ITEM_LABEL}))\s*$")
_OR_AFTER = re.compile(rf",? or (?:that|else|{qualifiers.ITEM_LABEL})")
_NARROWS = re.compile(r"[\s,]*(?:such that|with|satisfying|for which|s\.t\.)\s*")
_TO_SHOW = re.compile(
    r"(?i)(?<!^to )\b(?:show|prove|claim|verify|check|establish)(?: by \w+)?(?: on \$)? that,?"
    r"(?: (?:for|if|when|with|under)\b[^,;]*,?)*(?: then)? $"
)
_QUANTITY = re.compile(r"(?i)probability|number")
_HAS_THE_VALUE = re.compile(r"\b(?:is|equals)(?: then| therefore| thus)?(?: given by| equal to)?[\s:]*$")
_THAT_CASE = re.compile(r"(?i)\b(?:which|this|that|our|worst|best|be the|from)[- ]$")
_ENDS_AN_ASIDE = re.compile(r"^, (?:by|using)\b.*,\s*$")
_UP_TO = re.compile(r"\s*(?:up |down )?(?:to|through|until)\s*")
_DOTS = re.compile(r",?\s*(?:\.\.|…|\\[lc]?dots)")
_AT = re.compile(r"(?i)\bat(?: \w+)?\s*$")
_SUPPOSED_FOR = re.compile(
    "(?i)"
    + any_of(r"assum\w+, suppos\w+, if, when\w*, provided, given")
    + r"\b[^,;:]+\b(at|for)(?: (?!some)\w+)?\s*$"
)


def moods(sentence: Sentence) -> list[Mood]:
    """One for each formula."""
    gaps = sentence.words.split(FORMULA)
    found: list[Mood] = []
    base = near = Mood.DEFINED if sentence.in_algorithm and not sentence.is_item else Mood.CLAIMED
    outer: Mood | None = None  # the mood in which "the probability that ..." is a subject
    for at, formula in enumerate(sentence.formulas):
        gap, has_then = gaps[at], bool(re.search(r"\bthen\b", FORMULA.join(gaps[at:])))
        in_a_list = at > 0 and bool(_GLUE.fullmatch(gap)) and not formula.displayed
        if near is Mood.QUANTIFIED and in_a_list:  # "for all x, f(x) > 0" is no list
            texts = [token.text for token in formula.tokens if token.text != " "]
            is_the_claim = at + 1 == len(sentence.formulas) and gap == ", " and not gaps[-1].strip()
            is_the_claim = is_the_claim and all(mood is Mood.QUANTIFIED for mood in found)
            in_a_list = (len(texts) <= 3 or r"\in" in texts) and not is_the_claim
        narrows = near is Mood.QUANTIFIED and not formula.displayed and _NARROWS.fullmatch(gap)
        is_apart = len(gap.split()) > 3 or "," in gap or (near is Mood.REASON and "satisf" in gap)
        if not in_a_list and (at == 0 or formula.displayed or is_apart):
            near = base
        lists_more = "and" in gap.split() and not (formula.displayed and _ENDS_AN_ASIDE.search(gap))
        if at and "," in gap and base in (Mood.CONDITION, Mood.MENTIONED) and not (has_then or lists_more):
            base = near = Mood.CLAIMED
        gaps_so_far = FORMULA.join([*gaps[:at], ""])
        for cue in _CUE.finditer(gap):
            if cue.lastgroup == "MENTIONED":
                outer = base if _QUANTITY.match(cue[0]) else None
            if cue.lastgroup == "strong" and _is_governed(base, gaps_so_far + gap[: cue.start()]):
                continue
            if formula.displayed and sentence.part.kind == "proof" and _is_in_passing(cue, gap):
                continue
            base, near = _after(str(cue.lastgroup), base, near, gap[cue.end() :], formula.displayed)
        near = Mood.QUANTIFIED if narrows else near  # "for all x such that |x| < 1"
        if outer and base is Mood.MENTIONED and formula.displayed and _HAS_THE_VALUE.search(gap):
            base = near = outer
        beside_or = _OR_BEFORE.search(gap) or (not formula.displayed and _OR_AFTER.match(gaps[at + 1]))
        beside_or = beside_or or re.fullmatch(r"[\s,]*or\s*", gaps[at + 1])
        is_qualified = not formula.displayed and _QUALIFIED.match(gaps[at + 1]) and near is not Mood.CONDITION
        before = FORMULA.join(gaps[: at + 1])
        is_an_aside = near is Mood.CONDITION and before.count("(") > before.count(")")
        # "Under these conditions, [display]" concludes.
        ends_it = at + 1 == len(sentence.formulas) and not re.search("[a-z]", gaps[-1])
        is_derived = (formula.displayed and sentence.part.kind == "proof") or (
            ends_it and sentence.part.kind in ("proof", "result") and not _INSISTS.search(before)
        )
        is_derived = is_derived and bool(_UNDER.search(before))
        if near is Mood.ASSUMED and is_derived:
            base = near = Mood.CLAIMED
        # So does "Setting η = 1/L, the regret satisfies [display]".
        is_stated = (
            formula.displayed and sentence.part.kind == "result" and near in (Mood.ASSUMED, Mood.DEFINED)
        )
        if is_stated and _CONCLUDES.search(before) and not _INSISTS.search(before):
            base = near = Mood.CLAIMED
        # "Sum from k = 0 to k = n" says neither.
        is_an_end = not formula.displayed and any(
            re.search(r"\bfrom\s*$", gaps[first]) and _UP_TO.fullmatch(gaps[first + 1])
            for first in (max(at - 1, 0), at)
        )
        is_idle = (
            beside_or or is_qualified or is_an_aside or is_an_end or qualifiers.only_describes(sentence, at)
        )
        found.append(_of_a_value(sentence, at) or (Mood.MENTIONED if is_idle else near))
    return [
        Mood.WANTED
        if mood in (Mood.CLAIMED, Mood.REASON) and qualifiers.is_yet_to_be_shown(sentence, at)
        else mood
        for at, mood in enumerate(found)
    ]


def _is_in_passing(cue: re.Match[str], gap: str) -> bool:
    """The "case" of "in our case it gives", or the "for" of "use the rule for sums", before a display."""
    before, words = gap[: cue.start()], gap[cue.end() :].split()
    if cue[0].lower() == "case":
        return bool(_THAT_CASE.search(before)) and not {"where", "when", "if", "of"} & set(words[:1])
    return cue[0].lower() == "for" and words[:1] == ["the"]


def _is_governed(base: Mood, before: str) -> bool:
    """Whether the "we have" that follows is part of a goal or of an assumption."""
    if base is Mood.WANTED:
        return bool(_TO_SHOW.search(before))
    return base is Mood.ASSUMED and bool(re.search(r"(?i)\b(?:assume|suppose)(?: that)? $", before))


def _of_a_value(sentence: Sentence, at: int) -> Mood | None:
    """For a formula such as `t = 0` that starts a list in words, or only says where something else holds."""
    formula, gaps = sentence.formulas[at], sentence.words.split(FORMULA)
    letter, *rest = [token.text for token in formula.tokens if token.text != " "] or [""]
    if formula.displayed or rest[:1] != ["="] or "," in rest:
        return None
    before, after, later = FORMULA.join(gaps[: at + 1]), gaps[at + 1], sentence.formulas[at + 1 :]
    is_a_number = "".join(rest[1:]).isdigit()
    if is_a_number and (_DOTS.match(after) or (later and _UP_TO.fullmatch(after))):
        return Mood.MENTIONED if rest[1:] in (["0"], ["1"]) else Mood.PLACED
    if is_a_number and later and _GLUE.fullmatch(after) and all(x.text.isdigit() for x in later[0].tokens):
        return Mood.PLACED
    if supposed := _SUPPOSED_FOR.search(before):  # "if it runs for T = 1/ε steps" does give T its value
        return Mood.PLACED if supposed[1].lower() == "at" or letter in "ijklmnst" else None
    is_stated = sentence.part.kind not in ("proof", "text")
    return Mood.PLACED if is_stated and (found := _AT.search(before)) and found.start() else None


def _after(cue: str, base: Mood, near: Mood, rest: str, displayed: bool) -> tuple[Mood, Mood]:
    """The mood of the sentence from here on, and that of the next formula."""
    if cue == "strong":
        return (
            (base, base)
            if base is Mood.CONDITION and "," not in rest and near is base and not displayed
            else (Mood.CLAIMED,) * 2
        )
    if base is Mood.WANTED and cue not in ("where", "REASON"):
        return base, base
    if cue == "at":  # "at x = 0" is a condition, and "at x" is none
        return base, Mood.CONDITION
    if cue in ("where", "REASON", "QUANTIFIED"):
        is_close = len(rest.split()) <= (6 if cue == "REASON" else 3) and "," not in rest and ":" not in rest
        if (
            not is_close
            or base is Mood.MENTIONED
            or (cue == "REASON" and base in (Mood.DEFINED, Mood.CONDITION) and not rest.strip())
        ):
            return base, base
        return base, Mood.DEFINED if cue == "where" else Mood[cue]
    if cue == "CONDITION" and displayed and "," in rest:  # "in this case, ..." is said in words alone
        return base, base
    if cue == "MENTIONED" and ("," in rest or (displayed and len(rest.split()) > 4)):
        return base, base
    return Mood[cue], Mood[cue]


def announces(sentence: Sentence) -> bool:
    return any(cue.lastgroup == "WANTED" for cue in _CUE.finditer(sentence.words))
