"""A link as a relation between terms, once for each way in which its notation can be read."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, product
from typing import TypeVar

from proofkit.reader.links import Link, Side
from proofkit.reader.phrasing import Choices, Phraser
from proofkit.reader.syntax.glyphs import COMPARISONS
from proofkit.reader.syntax.parser import Unread
from proofkit.reader.terms import (
    BINDERS,
    INFINITY,
    POSITIVE,
    SEALED,
    Term,
    call,
    joined,
    key,
    relation,
    substituted,
    symbol,
    walk,
)
from proofkit.reader.usage import Usage

MAX_READINGS = 4
SIGNS = {
    **COMPARISONS,
    **dict.fromkeys((":=", "=:", r"\gets", r"\equiv"), "=="),
    r"\lesssim": "lesssim",
    r"\preceq": "preceq",
}
REVERSED = {r"\gtrsim": "lesssim", r"\succeq": "preceq"}
# What each leaves unsaid: a term or a factor. They keep their own sign, and are never facts.
APPROXIMATE = {r"\approx": "add", r"\simeq": "add", r"\propto": "mul", r"\asymp": "mul"}
_COMPARED = ["LETTER", "RELATION", "LETTER", "END"]
_Reading = TypeVar("_Reading")


def each_reading(read: Callable[[Choices], _Reading]) -> Iterator[_Reading]:
    """Calls `read` with each combination of answers to its questions. Raises `Ambiguous` if they are many."""
    asked: dict[str, int] = {}
    done: list[dict[str, int]] = []
    while True:
        combinations = (
            dict(zip(asked, picks, strict=True)) for picks in product(*map(range, asked.values()))
        )
        wanted = [
            {q: pick for q, pick in picks.items() if pick} for picks in islice(combinations, MAX_READINGS + 1)
        ]
        if len(wanted) > MAX_READINGS:
            raise Ambiguous(", ".join(asked))
        if (picks := next((picks for picks in wanted if picks not in done), None)) is None:
            return
        choices = Choices(picks)
        reading = read(choices)
        asked |= choices.asked
        done.append(picks)
        yield reading


class Ambiguous(Exception):
    """Its text lists the questions."""


def phrased(link: Link, usage: Usage, choices: Choices) -> Term:
    """With no shapes yet. Raises `Unread`."""
    if link.sign not in {*SIGNS, *REVERSED, *APPROXIMATE}:
        raise Unread(link.sign)
    if unread := link.left.unread or link.right.unread:
        raise Unread(unread)
    phraser = Phraser(usage, choices, _free_letters((link.left, link.right)), str(link.position))
    phraser.has_differentials = any(_has_differentials(side) for side in (link.left, link.right))
    phraser.has_differentials |= _changes_a_variable(link)
    try:
        left, right = phraser.value(link.left.tree), phraser.value(link.right.tree)
    except RecursionError:
        raise Unread("a formula that is nested too deeply") from None
    if link.sign in REVERSED:
        return relation(REVERSED[link.sign], right, left)
    if link.sign == "<" and right == INFINITY:
        return relation("finite", left, left)
    if link.sign in ("=", r"\le") and _is_big_o(right):
        factors = left.args if left.op == "mul" else (left,)
        bound = joined("mul", (factor.args[0] if _is_big_o(factor) else factor for factor in factors))
        is_signed = link.sign != "=" and not any(map(_is_big_o, factors))
        return relation("lesssim", bound if is_signed else call("Abs", bound), right.args[0])
    return relation(SIGNS.get(link.sign, link.sign), left, right)


def with_orders_carried(step: Term) -> Term:
    """In a + o(1) = b + o(1) the right o(1) may be chosen, so it is enough that the left one will do.

    That is for a step that has to be shown. A fact does not say that the two are equal.
    The step a ≈ b is a = b + error, with an error that nothing is known of. So it is never certified.
    """
    if APPROXIMATE.get(step.name) == "add":
        return relation("==", step.args[0], Term("add", (step.args[1], symbol("error<.0>", SEALED))))
    if step.name in APPROXIMATE:
        factor = symbol("factor<.0>", SEALED, span=POSITIVE)
        return relation("==", step.args[0], Term("mul", (factor, step.args[1])))
    left, right = (
        [part for part in walk(side) if part.form == SEALED and part.args and part.name.endswith(">")]
        for side in step.args
    )
    if len(left) != 1 or len(right) != 1 or step.name not in ("==", "<=", ">="):
        return step
    if any(part.op in BINDERS and left[0] in walk(part) for part in walk(step.args[0])):
        return step  # each term of a sum has its own
    kinds = {(order.name.partition("<")[0], key(order.args[0])) for order in (*left, *right)}
    return substituted(step, {right[0]: left[0]}) if len(kinds) == 1 else step


def _is_big_o(term: Term) -> bool:
    return term.form == SEALED and bool(re.fullmatch(r"(?:O|\\math\w+\{O\})<.*>", term.name))


def _free_letters(sides: Sequence[Side]) -> set[str]:
    """The letters of a side in which no operator can bind them."""
    free: set[str] = set()
    for side in sides:
        texts = [lexeme.text for lexeme in side.lexemes]
        kinds = [lexeme.kind for lexeme in side.lexemes]
        scripts = [
            at + 2
            for at in range(1, len(texts))
            if texts[at] == "_"
            and (kinds[at - 1] == "WORD" or "{E}" in texts[at - 1] or texts[at - 1] == "}")
        ]
        # Under a sum over j < i, only j is bound.
        widths = [1 if kinds[at : at + 4] == _COMPARED else 3 for at in scripts]
        bound = {text for at, width in zip(scripts, widths, strict=True) for text in texts[at : at + width]}
        free |= {text for text, kind in zip(texts, kinds, strict=True) if kind == "LETTER"} - bound
    return free


def _changes_a_variable(link: Link) -> bool:
    """As `dx = 2u du` does."""
    sides = [side.lexemes for side in (link.left, link.right)]
    ends = all(len(side) > 1 and side[-2].text == "d" and side[-1].kind == "LETTER" for side in sides)
    return ends and link.sign == "=" and min(map(len, sides)) == 2


def _has_differentials(side: Side) -> bool:
    texts = [lexeme.text for lexeme in side.lexemes]
    pairs = zip(texts, texts[1:], [*texts[2:], ""], strict=False)
    found = any(
        first == "d"
        and (
            (second == "t" and third in ("", "+", "-"))
            or re.fullmatch(r"(?:\\boldsymbol\{)?[WBw]\}?", second)
        )
        for first, second, third in pairs
    )
    is_spelt_out = re.search(r"\} \{ d [tx] \}|(?:^| )d [XYZ] _ \{ t \}", " ".join(texts))
    return bool(found or is_spelt_out) and r"\int" not in texts
