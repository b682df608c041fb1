"""Integrals, between two ends or against a measure."""

from __future__ import annotations

import re
from collections.abc import Sequence

from proofkit.reader.context import PhrasingContext
from proofkit.reader.operators.heads import DIFFERENTIALS, Items, Read, is_a_sum, script_of, word_of
from proofkit.reader.symbols import sealed
from proofkit.reader.syntax.parser import Notation
from proofkit.reader.terms import NOT_NEGATIVE, SEALED, Term, bind, number, symbol
from proofkit.reader.usage import base_of, bracketed, inside, is_argument_list, letter_of, opening

_MEASURES = re.compile(r"(?:\\\w+\{)?(?:\\(?:mu|nu|pi|rho|lambda|gamma)|[FKPQpq])\}?")


def read_integral(phraser: PhrasingContext, items: Items, at: int) -> Read:
    """Over a set, or against a measure, an integral is a mean with an unknown weight that is not negative."""
    item = items[at]
    second = next((k for k in range(at + 2, len(items)) if word_of(items[k]) == "int"), 0)
    if (
        second
        and items[second - 1].text in (r"\cdot", r"\times")
        and _ends_with_its_measure(items[: second - 1])
    ):
        return read_integral(phraser, items[: second - 1], at)  # one of a product of integrals
    is_single = not any(word_of(other) == "int" for other in items[at + 1 :])
    if is_single and (spelt := _with_its_differential_last(items, at)):
        found = read_integral(phraser, spelt, at)
        return found and (found[0], len(items))
    marks = [k for k in range(at + 1, len(items) - 1) if items[k].text in DIFFERENTIALS[:2]]
    if is_single and not _has_a_differential(items[at + 1 :]):
        # Nothing says what the variable is, so every letter varies.
        letters = " ".join(letter.name for letter in sealed(items[at + 1 :]).args)
        span = "" if script_of(item, "^") else NOT_NEGATIVE
        return _weighted(phraser.product(items[at + 1 :]), sealed([item]), letters, span), len(items)
    nested = sum(word_of(other) == "int" for other in items[at + 1 :])
    if len(marks) <= nested or (marks[nested] == at + 1 and marks[nested] + 2 < len(items)):
        return sealed(items[at:]), len(items)
    mark = marks[nested] if nested else marks[-1]
    end = mark + 2 + (mark + 2 < len(items) and opening(items[mark + 2]) == "(")
    inner = items[at + 1 : mark - (items[mark - 1].kind == "TIMES")]
    body = phraser.product(inner) if inner else number(1)
    below, above = script_of(item, "_"), script_of(item, "^")
    variable = phraser.value(items[mark + 1]) if end == mark + 2 else None
    is_a_measure = variable is not None and re.fullmatch(r"[BFGPQW]|\\[mn]u", variable.name)
    if below and above and variable and variable.is_plain and len(variable.name) < 8 and not is_a_measure:
        is_named = below.kind == "relation" and [x.text for x in below.parts[:-1]] == [variable.name, "="]
        ends = phraser.value(below.parts[2] if is_named else below), phraser.value(above)
        return Term("integral", (bind(body, variable, variable.name), *ends), variable.name), end
    law = sealed([item, *items[mark + 1 : end]])
    letters = " ".join(leaf.text for leaf in items[end - 1].leaves() if leaf.kind == "LETTER")
    against = items[mark + 1]  # a Brownian motion, or a difference of measures
    is_signed = letter_of(against) in ("W_", "B_", "M_") or bool(
        opening(against) and is_a_sum(inside(base_of(against)))
    )
    return _weighted(body, law, letters, "" if above or is_signed else NOT_NEGATIVE), end


def _ends_with_its_measure(items: Items) -> bool:
    return bool(_out_of_a_measure(items[-2:])) or _differential_length(items[-2:]) == 2


def _weighted(body: Term, law: Term, letters: str, span: str) -> Term:
    weight = symbol(r"\mathrm{weight} " + law.name, SEALED, *law.args, span=span)
    return Term("mean", (Term("mul", (weight, body)), law), letters, "integral")


def with_a_whole_integrand(items: Items, spans: Sequence[tuple[int, int]]) -> Items | None:
    """`∫ f + g dx` with brackets about f + g. `spans` holds the terms of the sum."""
    first = None  # of an integrand that has no differential yet
    for start, end in spans:
        if signs := [at for at in range(start, end) if word_of(items[at]) == "int"]:
            is_open = len(signs) == 1 and not _has_a_differential(items[signs[0] + 1 : end])
            first = signs[0] + 1 if is_open else None
        elif first is not None:
            for mark in range(start + 2, end):
                if _differential_length(items[mark:end]) and items[mark - 1].kind not in ("SIGN", "TIMES"):
                    return [*items[:first], bracketed(items[first:mark]), *items[mark:]]
    return None


def _has_a_differential(items: Items) -> bool:
    leaves = (leaf for item in items for leaf in item.leaves())
    return any(re.fullmatch(r"d|\\mathrm\{d\w*\}", leaf.text) for leaf in leaves)


def _differential_length(items: Items) -> int:
    """Of the `dx` or `dμ(x)` with which these begin; 0 if there is none."""
    if len(items) < 2 or items[0].text not in DIFFERENTIALS[:2] or base_of(items[1]).kind != "LETTER":
        return 0
    is_a_measure = len(items) > 2 and _MEASURES.fullmatch(base_of(items[1]).text)
    return 2 + bool(is_a_measure and opening(items[2]) == "(" and is_argument_list(items[2]))


def _with_its_differential_last(items: Items, at: int) -> Items | None:
    """`∫ dx g`, `∫ dx/g` and `∫ g μ(dx)` in the usual order, if the integral ends the product."""
    head, rest = items[: at + 1], items[at + 1 :]
    marks = [k for k, item in enumerate(rest) if item.text in DIFFERENTIALS[:2]]
    if marks == [0] and 0 < (length := _differential_length(rest)) < len(rest):
        body = rest[length + (rest[length].text == r"\cdot") :]
        return [*head, *body, *rest[:length]] if body[0].kind != "TIMES" else None
    if marks:
        return None
    spelt = _out_of_a_fraction(rest[-1]) or _out_of_a_measure(rest[-2:])
    return spelt and [*head, *rest[: -1 if rest[-1].kind == "fraction" else -2], *spelt]


def _out_of_a_fraction(item: Notation) -> Items | None:
    above = inside(item.parts[1]) if item.kind == "fraction" and item.parts[0].text == r"\frac" else None
    row = above.parts if above and above.kind == "row" else ()
    at = next((at for at in range(len(row)) if _differential_length(row[at:]) == len(row) - at), None)
    if at is None or any(part.kind in ("SIGN", "TIMES") for part in row):
        return None
    if _has_a_differential(item.parts[2:]):  # it is a derivative
        return None
    opened, _, closed = item.parts[1].parts
    rest = Notation("row", "", row[:at]) if at else Notation("NUMBER", "1")
    numerator = item.parts[1]._replace(parts=(opened, rest, closed))
    return [item._replace(parts=(item.parts[0], numerator, item.parts[2])), *row[at:]]


def _out_of_a_measure(items: Items) -> Items | None:
    """`μ(dx)` as `dμ(x)`, and the kernel `P(x, dy)` likewise."""
    bracket = items[-1]
    held = inside(bracket) if bracket.kind == "bracket" and opening(bracket) == "(" else None
    if not (held and len(items) == 2 and _MEASURES.fullmatch(base_of(items[0]).text)):
        return None
    slots = list(held.parts) if held.kind == "items" else [held]
    found = [at for at, x in enumerate(slots) if x.kind == "row" and _differential_length(x.parts)]
    if len(found) != 1 or len(slots[found[0]].parts) != 2:
        return None
    mark, variable = slots[found[0]].parts
    # A kernel keeps its d, which says which of its slots is integrated over.
    point = held if held.kind == "items" else variable
    return [mark, items[0], bracket._replace(parts=(bracket.parts[0], point, bracket.parts[-1]))]
