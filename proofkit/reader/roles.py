"""What a paper shows a letter to be, where that changes how it is read: an operator, a set, an iterate."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from proofkit.formats.latex.manuscript import FORMULA, Sentence
from proofkit.formats.latex.tokens import spell
from proofkit.reader.links import Link, Mention, Side
from proofkit.reader.moods import Mood
from proofkit.reader.syntax.parser import Notation
from proofkit.reader.usage import base_of, letter_of, scripts_of

Role = tuple[Sentence, str, str]  # where it is shown, the role and the letter

_NOUNS = {
    "operator": r"operators?|projection|generator|permutations?|non-?expansive|maximally monotone",
    "Laplacian": "Laplacian",
    "function": r"functions?|loss|activation|sigmoid|mapping",
    "collection": r"(?:sub)?sets?",
    "complex": r"complex (?:numbers?|eigenvalues?|roots?|vectors?)",
    "random": r"stopping times?",
    "information": r"(?:Fisher|observed) information(?: matrix)?|information matrix",
    "index or value": r"arm|action|index|indicator|interval|integral",
    "variable": r"policy|prior|distribution|probability|proportion|permutation|edge|element|item|error",
}
_LINEAR = re.compile(r"(?i)(?<!non)(?<!non-)linear|adjoint|compact|bounded|covariance|integral|orthogonal")
_SAID_TO_BE = re.compile(r"(?:,? (?:and )?\$)* (be|is|are|denotes?) ((?:[\w$-]+ ?){1,6})")
_END_OF_NOUN = re.compile(r" (?:of|on|onto|in|at|to|for|from|with|that|which|such|and|\w{3,}ed)\b")
_BARE_NORM = re.compile(r"(?:\\left|\\big)?\\(?:\||l?Vert)\{?\\cdot\}?(?:\\right|\\big)?\\(?:\||r?Vert)")
_EUCLIDEAN = re.compile(r"(?i)euclid|hilbert|inner product|spectral|frobenius|(?:ell|l)[_^]\{?2")
_OTHER_NORM = re.compile(
    r"(?i)(?:\b(?:sup|supremum|max|maximum|infinity|uniform|variation)|(?:ell|l)[_^]\{?(?:1|p|\\infty)\}?)"
    r"[- ]+norm"
)
_SOME_NORM = re.compile(r"\b(?:an?|any|some) (?:\w+ )?norm\b")


def roles(links: Sequence[Link], mentions: Sequence[Mention]) -> Iterator[Role]:
    formulas: list[Link | Mention] = [*links, *mentions]
    for sentence in dict.fromkeys(formula.sentence for formula in formulas):
        if re.search(r"Bellman|\bMDP|Markov decision", sentence.words):
            yield sentence, "decision process", ""
    for mention in mentions:
        yield from _in_words(mention.sentence, mention.index, mention.side)
    for link in links:
        if not link.previous and link.sign in ("=", ":=", ":", r"\in", r"\subset", r"\subseteq", r"\gets"):
            yield from _in_words(link.sentence, link.index, link.left)
            yield from ((link.sentence, role, letter) for role, letter in _in_signs(link))


def _letters(side: Side) -> list[Notation]:
    """Those that make up the whole side, alone or as a list."""
    tree = side.tree
    parts = [] if tree is None else tree.parts[::2] if tree.kind == "items" else [tree]
    return [part for part in parts if base_of(part).kind == "LETTER"]


def _above(letter: Notation) -> str:
    tops = (top for sign, top in scripts_of(letter) if sign == "^" and top)
    return "".join(leaf.text for top in tops for leaf in top.leaves())


def _in_words(sentence: Sentence, index: int, side: Side) -> Iterator[Role]:
    if not (letters := _letters(side)):
        return
    gaps = sentence.words.split(FORMULA)
    before, after = gaps[index], FORMULA.join(gaps[index + 1 :])
    said = None if re.search(r"\b(?:of|on|in|at|to|over) $", before) else _SAID_TO_BE.match(after)
    phrases = [" ".join(before.split()[-3:]), _END_OF_NOUN.split(said[2])[0].strip() if said else ""]
    if said and re.search(r"function of\b", said[2]):  # it only depends on something
        phrases.pop()
    for role, nouns in _NOUNS.items():
        fitting = (phrase for phrase in phrases if re.search(rf"\b(?:{nouns})$", phrase))
        # "Set" is also a verb.
        if any(
            not (role == "operator" and _LINEAR.search(phrase))
            and (role != "collection" or re.search(r"\b(?:an?|the|any|every) |sets$", phrase))
            for phrase in fitting
        ):
            for letter in map(letter_of, letters):
                # The Laplacian of a graph is a matrix.
                yield sentence, "operator" if (role, letter) == ("Laplacian", r"\Delta") else role, letter
    if said and said[1] in ("be", "denote"):  # no one introduces a power
        yield from ((sentence, "iterate", base_of(x).text) for x in letters if _above(x) in ("k", "t"))


def _in_signs(link: Link) -> Iterator[tuple[str, str]]:
    left = _letters(link.left)
    if link.sign == r"\in" and link.right.tex.startswith(r"\mathbb{C}"):
        yield from (("complex", base_of(letter).text) for letter in left)
    if link.sign in (r"\subset", r"\subseteq"):
        yield from (("collection", letter_of(letter)) for letter in (*left, *_letters(link.right)))
    for letter in left if link.sign in ("=", ":=", r"\gets") else ():
        is_update = re.fullmatch(r"(?:[ktl]|\\ell)\+1", _above(letter)) and base_of(letter).text != "e"
        if is_update or (link.mood is Mood.DEFINED and _above(letter) in ("k", "t", "k+1", "t+1")):
            yield "iterate", base_of(letter).text


def with_other_norms(sentences: Sequence[Sentence], links: Sequence[Link]) -> set[int]:
    """The sections in which a bare norm is not the Euclidean one, by what the paper says of ‖·‖."""
    euclidean, named, general = set(), set(), set()
    for sentence in (sentence for sentence in sentences if "norm" in sentence.words):
        formulas = [re.sub(r"\s|\\,", "", spell(formula.tokens)) for formula in sentence.formulas]
        if any(map(_BARE_NORM.fullmatch, formulas)):
            gaps = sentence.words.split(FORMULA)
            text = "".join(gap + formula for gap, formula in zip(gaps, [*formulas, ""], strict=False))
            if _EUCLIDEAN.search(text):
                euclidean.add(sentence.section)
            elif _OTHER_NORM.search(text):
                named.add(sentence.section)
            elif _SOME_NORM.search(text):
                general.add(sentence.section)
    for link in links:
        is_bare = link.sign in ("=", ":=") and re.fullmatch(r"\\\| ?(?:\\cdot|\w) ?\\\|", link.left.tex)
        if is_bare and re.fullmatch(
            r"\\max_\S+ ?\|[^|]*\||\\\|[^|]*\\\|_\{?(?:1|\\infty)\}?", link.right.tex
        ):
            named.add(link.sentence.section)
    everywhere = {sentence.section for sentence in sentences} if named and not euclidean else set()
    return named | general | everywhere
