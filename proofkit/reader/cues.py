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


def _words(*alternatives: str) -> str:
    """A pattern for any of these words. Within a string, commas part them."""
    return rf"\b(?:{'|'.join(word for text in alternatives for word in text.split(', '))})"


def _directly(words: str) -> str:
    """Words that count only just before a formula."""
    return rf"(?:{words.replace(', ', '|')})(?= ?$)"


# Of two cues at one place the first wins. A "strong" one ends a goal or a condition.
_CUES = {
    "strong": _words(
        r"we (?:\w+ )?(?:have|get|obtain|see|find|conclude|deduce|know|arrive)",
        r"(?:easy|easily|straightforward|can|may) (?:to )?(?:be )?(?:show|check|verif|prove|see)\w*",
        "note that, notice, observe, recall, it follows, it holds, one (?:has|gets|obtains)",
    ),
    "WANTED": _words(
        "show, showing, prove, proving, want, needs?, suffices?, sufficient, enough, claim, verify, check",
        "whether, remains, goal, aim, wish, hope, establish, equivalent to, would, should, requires?, ensure",
        "guarantee, solve, solution (?:of|to), iff, only if, amounts to, reduces to, conjecture, might, seek",
        "to find (?:some|an?), look(?:ing)? for, argue(?= that), will see",
    ),
    "MENTIONED": _words(
        r"(?:not|never|no longer|without) (?:\w+ )?(?:assum|requir|suppos)\w+",
        "no longer, don.t, there is no, possible that",
        "not, cannot, never, unless, fails?, false, neither, nor, either, except, instead of, rather than",
        "event, probability (?:that|of), set of, number of, first time, until, smallest, largest, those",
        r"for example, for instance, e\.g",
        _directly("even for, even if, even when"),
    ),
    "QUANTIFIED": _words("for(?: (?:all|any|every|each|arbitrary))?(?! some)"),
    "CONDITION": _words("if, when, whenever, provided, as long as, so long as, case, otherwise"),
    "at": _words(_directly("at, at time, at step, at round, at iteration")),
    "ASSUMED": _words("assume, assuming, suppose, supposing, fix, given(?! by), consider, under"),
    "DEFINED": _words(
        "let(?! us), letting, defin(?:e|es|ed|ing), denot(?:e|es|ed|ing), introduc(?:e|ing), setting",
        r"set(?= (?:\w+ ){0,2}$), put, putting, choos(?:e|ing), chosen, choice, pick, picking",
        _directly("write, writing, take, taking, substituting, plugging, plugging in"),
    ),
    "where": _words("where, with(?! prob), here, for some"),
    "REASON": _words(
        "since, because, using, used, uses?, due to, follows from, the fact", _directly("as, by, from")
    ),
    "CLAIMED": _words(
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
_PROMISES = re.compile(
    "(?i)"
    + _words(r"can\b, exists?, there (?:is|are)\b, achiev, attain, returns?, outputs?, needs?, requires?")
)
_LAYS_DOWN = re.compile(r"(?i)\W*(?:let|assume|suppose|if|fix|consider|given)\b(?!.*\bthen\b)")
_LIKELY = re.compile(
    r"(?i)\bwith (?:\w+ ){0,2}probability(?! (?:one|1)\b)|\bw\.?h\.?p\b"
    r"|\bw\.p\.|\b(?:on|under) (?:the|this|that) (?:\w+ )?event"
    r"|^\W*condition(?:ed|al|ing) on (?:the event )?\$,"
)
_LOOPS = re.compile(r"(?i)\b(?:until|backtrack\w*|repeat\w*)\b")
_OPENING = (
    rf"(?i)\W*(?:{qualifiers.ITEM_LABEL})?\W*(?:(?:for|towards?|by) (?:\w+ ){{0,3}}contradiction)?\W*"
    r"(?:first|second|third|last|next|now|finally|then|and|but|on the other hand|similarly)?\W*"
    r"(?:(?:we|let us) (?:(?:will|first|now|next|then|instead) )+|we (?=consider))?"
)
_BRANCH = re.compile(
    _OPENING
    + _words(
        "case, if, when, otherwise, suppose, assume, conversely",
        r"(?:for |in )?(?:the )?(?:base|induct\w+), (?:in|consider) (?:the )?(?:[\w()-]+ ){0,3}case",
        r"for the (?:[\w()-]+ ){0,3}(?:case|converse)",
    )
    + r"\b"
)
_CASE = re.compile(
    _OPENING + _words(r"case\b, (?:in|consider) (?:the )?(?:[\w()-]+ ){0,3}case, suppose, assume")
)
_ENDS = re.compile(
    "(?i)"
    + _words(
        "(?:both|either|all|any|two|three) case, contradict, impossible, absurd, violates, in general",
        r"(?:other|opposite|remaining|general) case, (?:drop|remove|relax) (?:this|that) assumption",
        r"to the induct\w+ step, ^else\b, if this fails",
    )
)
_JOINS = re.compile("(?i)" + _words("combin, together, overall, in summary"))
_DERIVES = re.compile(
    "(?i)"
    + _words(
        "thus, hence, therefore, so, then, gives?, yields?, implies, get, obtain, have, follows, becomes",
        "find, see, note, compute",
    )
    + r"\b"
)
_IDLE = re.compile(
    _words(
        "we, have, get, obtain, note, that, then, thus, hence, so, now, first, next, finally, it, follows",
        "expand, expanding, the, squares?, compute, direct, calculation, gives, and, clearly, observe, for",
        "all, any, real, numbers, let, be, this, is, by, simple, algebra, proof, which, proves, claim",
    )
)
_LASTS = re.compile(
    "(?i)"
    + _words(
        r"throughout, unless (?:\w+ )?otherwise, from now on, in what follows, henceforth",
        "in the (?:rest|remainder|sequel), always assume",
    )
)
_ADOPTS = re.compile(
    r"(?i)^[^§]*\b(?:(?:assumptions|conditions|hypothes[ei]s|setting|setup) (?:of|in|from)"
    r"|(?<!defined )(?<!denoted )as (?:in|for)) (?:\w+ ?)?§"
)
_QUANTITY = re.compile(r"(?i)probability|number")
_HAS_THE_VALUE = re.compile(r"\b(?:is|equals)(?: then| therefore| thus)?(?: given by| equal to)?[\s:]*$")
_UP_TO = re.compile(r"\s*(?:up |down )?(?:to|through|until)\s*")
_DOTS = re.compile(r",?\s*(?:\.\.|…|\\[lc]?dots)")
_AT = re.compile(r"(?i)\bat(?: \w+)?\s*$")
_SUPPOSED_FOR = re.compile(
    "(?i)"
    + _words(r"assum\w+, suppos\w+, if, when\w*, provided, given")
    + r"\b[^,;:]+\b(at|for)(?: (?!some)\w+)?\s*$"
)
_EXPLAINS = re.compile(
    r"(?i)\W*(?:where|since|because|using|here|(?:in |for )?the (?:\w+ ){1,3}(?:in)?(?:equalit|step|line)"
    r"|(?:note that )?we (?:have )?used?\b|this (?:is|holds|follows) (?:true )?(?:because|since|from))"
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
            in_a_list = len(texts) <= 3 or r"\in" in texts
        narrows = near is Mood.QUANTIFIED and not formula.displayed and _NARROWS.fullmatch(gap)
        if not in_a_list and (at == 0 or formula.displayed or len(gap.split()) > 3 or "," in gap):
            near = base
        if (
            at
            and "," in gap
            and base in (Mood.CONDITION, Mood.MENTIONED)
            and not (has_then or "and" in gap.split())
        ):
            base = near = Mood.CLAIMED
        for cue in _CUE.finditer(gap):
            if cue.lastgroup == "MENTIONED":
                outer = base if _QUANTITY.match(cue[0]) else None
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
    return found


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
            or (cue == "REASON" and base is Mood.DEFINED and not rest.strip())
        ):
            return base, base
        return base, Mood.DEFINED if cue == "where" else Mood[cue]
    if cue == "CONDITION" and displayed and "," in rest:  # "in this case, ..." is said in words alone
        return base, base
    if cue == "MENTIONED" and ("," in rest or (displayed and len(rest.split()) > 4)):
        return base, base
    return Mood[cue], Mood[cue]


def starts_a_branch(sentence: Sentence) -> bool:
    return sentence.is_item or starts_with_a_condition(sentence)


def starts_with_a_condition(sentence: Sentence) -> bool:
    return bool(_BRANCH.match(sentence.words))


def starts_a_case(sentence: Sentence) -> bool:
    """Its conditions hold beyond the sentence."""
    return bool(_CASE.match(sentence.words))


def ends_a_branch(sentence: Sentence, has_sibling: bool) -> bool:
    """ "Combining these" speaks of cases only if there were two."""
    return bool(_ENDS.search(sentence.words) or (has_sibling and _JOINS.search(sentence.words)))


def goes_on_to_change(sentence: Sentence) -> bool:
    """Whether a value that it sets is only a first guess."""
    return bool(_LOOPS.search(sentence.words))


def restricts_to_an_event(sentence: Sentence) -> bool:
    return bool(_LIKELY.search(sentence.words))


def picks_one(sentence: Sentence) -> bool:
    return bool(re.search(r"(?i)\bfor some\b|\bexists?\b|\bthere is\b", sentence.words))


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


def announces(sentence: Sentence) -> bool:
    return any(cue.lastgroup == "WANTED" for cue in _CUE.finditer(sentence.words))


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
