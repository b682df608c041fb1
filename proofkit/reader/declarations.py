"""What a paper declares of its symbols: in formulas, as `x ∈ R^d`, and in words, as "f is convex"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from proofkit.formats.latex.manuscript import FORMULA, Sentence
from proofkit.reader.terms import COUNT, MATRIX, NOT_NEGATIVE, POSITIVE, SCALAR, UNIT, VECTOR

_REALS = r"\\(?:mathbb|boldsymbol|mathrm)\{R\}|\\Re"
_SETS = (
    (rf"(?:{_REALS}|\\mathbb\{{[CZ]\}}|\\\}}|\])(?:_\S+?)?\^\{{[^{{}}]*\\times[^{{}}]*\}}$", MATRIX, ""),
    (r"\\(?:mathbb|mathcal|boldsymbol)\{[SP]\}(?:\^\w)?_\{?\+ ?\+", MATRIX, "pd"),
    (r"\\(?:mathbb|mathcal|boldsymbol)\{S\}(?:\^\w)?_\{?\+", MATRIX, "psd"),
    (rf"(?:{_REALS})_\{{(?:\+ ?\+|> ?0)\}}$|(?:{_REALS})(?=.*\*)(?:[_^]\{{[+*]\}}){{2}}$", SCALAR, POSITIVE),
    (rf"(?:{_REALS})[_^]\{{(?:\+|\\ge ?0)\}}$", SCALAR, NOT_NEGATIVE),
    (rf"(?:{_REALS})$", SCALAR, "real"),
    (
        rf"(?:{_REALS}|[\\\[][^\\]*(?:\\\}}|\]))(?:_\S+?)?\^(?:[A-Za-z2-9]|\{{(?!.*\\times)[^*+].*\}})(?:_\S+)?$",
        VECTOR,
        "",
    ),
    (r"\\mathbb\{[NZ]\}[_^]\{(?:\*|\+|> ?0|\\ge ?1)\}$|\[[A-Za-z]\]$|\\\{1,.*\\dots", SCALAR, "int [1, oo)"),
    (r"\\mathbb\{N\}(?:_0)?$|\\\{0,.*\\dots", SCALAR, COUNT),
    (r"\\\{0,1\\\}$", SCALAR, UNIT),
    (r"\\\{(?:\\pm ?1|-1,\+?\s*1|\+?1, ?- ?1)\\\}$", SCALAR, "[-1, 1]"),
)
_ARRAYS = dict.fromkeys(("vector", "simplex", "gaussian"), VECTOR) | dict.fromkeys(
    ("matrix", "symmetric", "psd", "pd"), MATRIX
)
_NUMBER = r"-?\s*(?:\d+(?:\.\d+)?(?:/\d+)?|\+?\s*\\infty)"
_INTERVAL = re.compile(rf"([\[(])\s*({_NUMBER}),\s*\+?\s*({_NUMBER})([\])])")
_NOUNS = re.compile(
    r"(?i)\b(?:(?P<matrix>matri(?:x|ces))|(?P<vector>vectors?)|(?P<function>functions?|maps?|mapping)"
    r"|(?P<whole>integers?)|(?P<scalar>constants?|scalars?|real numbers?|numbers|step[- ]?size|learning rate)"
    r"|(?P<random>random variables?))\b"
)
_IS = re.compile(
    r"\s*(?:be|is|are|denotes?)\s+(?!not\b)((?:(?!\b(?:of|with|such|that|where|which|whose|for|on|in|if|then)\b)[^.;:()]){0,90})"
)
_BEFORE = re.compile(r"((?:(?:[\w$-]+,? ){0,5}))$")
_CLASSES = re.compile(
    r"(?i)(?<![\w-])(?<!non )(?<!not )(?<!quasi )(?<!log )(?<!geodesically )"
    r"(?<!individually )(?<!weakly )(?<!locally )"
    r"(?<!wise )(?<!relatively )(?<!gradient )(?<!star )(?<!quasar )(?<!approximately )(?:"
    r"(?P<strongly_convex>\$-strongly[- ]convex)|(?P<smooth>\$-smooth)"
    r"|(?P<lipschitz>\$-Lipschitz(?![ -](?:continuous )?(?:gradient|smooth|Hessian|differentiable)))"
    r"|(?P<convex>convex(?!-| (?:set|domain|body|hull|comb|subset|cone)))|(?P<concave>concave))\b"
)
_NOT_QUITE = re.compile(
    r"(?i)\b(?:skew|anti|non|centro|conditionally|almost|nearly|approximately)[- ]?"
    r"(?:symmetric|psd|positive[- ](?:semi)?-?definite)"
)
_MAY_BE_NEGATIVE = re.compile(r"(?i)\b(?:negative|non-?positive)(?: constants?| (?:real )?numbers?)?\W*$")
_REGION = re.compile(r"\b(?:on|over|near|around|within|in(?= an? (?:neighbo|ball)))(?: [\w-]+)*(?: \$|\b)")
_NAMED_SET = re.compile(r"(?:on|over)(?: (?:an?|the|some)(?: \w+)* (?:set|ball|interval|region|body))? \$")
_WITH_RESPECT_TO = re.compile(r"\b(?:with respect to|w\.?r\.?t\.?|in|under) (?:the )?(?:norm )?$")
_OTHER_NORM = re.compile(r"(?:\\ell|^[lL]|\||Vert)_\{?(?:1|p|\\infty)")


@dataclass(frozen=True)
class Kind:
    """Any field may be empty. `span` is an interval, or a class of matrices."""

    shape: str = ""
    span: str = ""
    is_function: bool = False
    is_random: bool = False
    classes: tuple[tuple[str, int], ...] = ()  # each with the index of its constant among the formulas
    region: int | None = None  # the index of the set on which alone it has them


def of_set(tex: str) -> Kind | None:
    """Of the members of a set."""
    if interval := _INTERVAL.fullmatch(re.sub(r"\\frac\{(\d+)\}\{(\d+)\}", r"\1/\2", tex)):
        low, high = (re.sub(r"[\s+]", "", end).replace(r"\infty", "oo") for end in interval.group(2, 3))
        return Kind(
            SCALAR,
            f"{'(' if 'oo' in low else interval[1]}{low}, {high}{')' if 'oo' in high else interval[4]}",
        )
    if re.fullmatch(r"[\[(][^,]+,[^,]+[\])]", tex):
        return Kind(SCALAR)
    return next(
        (
            Kind(shape, span)
            for pattern, shape, span in _SETS
            if re.search(pattern, tex) and re.match(r"\\math|\\bold|\\Re|\[|\\\{", tex) and r"\cup" not in tex
        ),
        None,
    )


def of_domain(text: str) -> tuple[Kind, list[str]] | None:
    """Of a domain in the claim language, with the constant of each function class."""
    name, _, rest = text.strip().partition("(")
    parts = _arguments(rest.removesuffix(")"))
    if name in ("random", "seq", "iid", "map") and (inner := of_domain(parts[-1])):
        kind = replace(inner[0], is_function=name == "map" or inner[0].is_function)
        return replace(kind, is_random=name in ("random", "iid") or kind.is_random), inner[1]
    if name == "function":
        classes = [
            part.removesuffix(")").partition("(")
            for part in parts[1:]
            if part not in ("differentiable", "increasing", "decreasing")
        ]
        known = all(each in _CLASSES.groupindex for each, _, _ in classes)
        return (
            (
                Kind(SCALAR, "", True, False, tuple((each, 0) for each, _, _ in classes)),
                [constant for _, _, constant in classes],
            )
            if known
            else None
        )
    if name in _ARRAYS and rest:
        return Kind(
            _ARRAYS[name], name * (name in ("symmetric", "psd", "pd")), is_random=name == "gaussian"
        ), []
    numbers = re.fullmatch(
        r"real|int|(?:int ?)?[\[(] ?-?(?:[\d./]+|oo) ?, ?-?(?:[\d./]+|oo) ?[\])]", text.strip()
    )
    return (Kind(SCALAR, re.sub(r" ?, ?", ", ", numbers[0])), []) if numbers else None


def _arguments(text: str) -> list[str]:
    parts, depth = [""], 0
    for character in text:
        depth += (character in "([") - (character in ")]")
        parts[-1:] = [parts[-1], ""] if character == "," and not depth else [parts[-1] + character]
    return [part.strip() for part in parts]


def in_words(sentence: Sentence, index: int) -> Iterator[Kind]:
    """What the words just before and just after a formula call it."""
    gaps = sentence.words.split(FORMULA)
    before, after = FORMULA.join(gaps[: index + 1])[-80:], FORMULA.join(gaps[index + 1 :])[:160]
    joined_to_next = re.match(r"(?:,? and |, )\$", after)
    if (said := _IS.match(after, joined_to_next.end() if joined_to_next else 0)) and not re.search(
        r"\b(?:of|on|in|at|to|(?:sum|difference|product) of \$ and) $", before
    ):
        words = re.split(r"(?:,| and)\s*(?:let |suppose |assume |that )*\$(?!-)", said[1])[0]
        kind = _kind(words, index + 1 + bool(joined_to_next))
        if re.match(r"in (?:each|expectation)", after[said.end() :]):
            kind = replace(kind, classes=())
        elif _names_another_norm(sentence, index):
            kind = replace(
                kind, classes=tuple(each for each in kind.classes if each[0] in ("convex", "concave"))
            )
        yield _regional(kind, sentence, index, after, said.end())
    words = _BEFORE.search(before)[1]  # type: ignore[index]
    if (
        (nouns := list(_NOUNS.finditer(words)))
        and not words[nouns[-1].end() :].strip()
        and not after.startswith("-")
    ):
        words = re.split(r"\b(?:an?|the|any|all|some|every|of|and)\b", words)[-1]
        yield _regional(_kind(words, index - words.count(FORMULA)), sentence, index, after, 0)


def _regional(kind: Kind, sentence: Sentence, index: int, after: str, end: int) -> Kind:
    """ "Convex on C" holds between points of C. On a set that only words describe, it cannot be used."""
    if kind.span in ("psd", "pd") and re.match(r" ?(?:on|along|when|if)\b", after[end:]):
        return replace(kind, span="")
    found = _REGION.search(after[: end + 60], max(end - 60, 0)) if kind.classes else None
    if not found or found.start() > end + 1 or re.search(r"domain|whole|entire|real line", found[0]):
        return kind
    if not _NAMED_SET.fullmatch(found[0]):
        return replace(kind, classes=())
    return replace(kind, region=index + after.count(FORMULA, 0, found.end()))


def _names_another_norm(sentence: Sentence, index: int) -> bool:
    """As in "Lipschitz with respect to the l1 norm", anywhere after this formula."""
    gaps = sentence.words.split(FORMULA)
    for at, formula in enumerate(sentence.formulas[index + 1 :], index + 1):
        text = "".join(token.text for token in formula.tokens if token.text != " ")
        if _WITH_RESPECT_TO.search(gaps[at]) and _OTHER_NORM.search(text):
            return True
    return "relative to" in FORMULA.join(gaps[index + 1 :])


def _kind(words: str, first_formula: int) -> Kind:
    words = re.split(
        r"\b(?:not|neither|never|either)\b|\b(?:sometimes|between|(?:convex|concave|positive) or)\b", words
    )[0]
    noun = next((found.lastgroup for found in _NOUNS.finditer(words)), None)
    classes = tuple(
        (str(found.lastgroup), first_formula + words.count(FORMULA, 0, found.start()))
        for found in _CLASSES.finditer(words)
    )
    is_random = bool(re.search(r"(?i)\brandom\b|\bi\.?i\.?d|Rademacher|Gaussian", words))
    if _NOT_QUITE.search(words):
        return Kind(MATRIX * (noun == "matrix"), is_random=is_random)
    if definite := re.search(r"(?i)positive[- ](semi)?-?definite|\b(psd|symmetric)\b", words):
        is_weak = definite[1] or re.search(r"(?i)\bpsd\b|semi-?definite", words)
        span = "psd" if is_weak else "pd" if "definite" in words else "symmetric"
        return (
            Kind(MATRIX, span, is_random=is_random)
            if noun in (None, "matrix") and not re.search("kernel", words)
            else Kind()
        )
    span = (
        NOT_NEGATIVE
        if re.search(r"(?i)non-?negative", words)
        else POSITIVE * bool(re.search(r"(?i)(?<!non-)(?<!non)\bpositive", words))
    )
    if not span and noun in (None, "scalar") and _MAY_BE_NEGATIVE.search(words):
        span = "real"  # so that no proviso takes it to be positive
    if noun == "whole":
        return Kind(SCALAR, "int [1, oo)" if span == POSITIVE else COUNT if span else "")
    shape = {"matrix": MATRIX, "vector": VECTOR, "scalar": SCALAR}.get(noun or "", "")
    return Kind(
        shape, span * (shape in ("", SCALAR)), noun == "function" or bool(classes), is_random, classes
    )
