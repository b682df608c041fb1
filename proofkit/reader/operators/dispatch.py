"""Hands an operator to the rule that reads it."""

from __future__ import annotations

from collections.abc import Callable

from proofkit.reader.context import PhrasingContext
from proofkit.reader.operators.binders import (
    read_binder,
    read_largest,
    read_limit,
    read_over_a_set,
    sealed_with_its_reach,
)
from proofkit.reader.operators.derivatives import read_differential, read_gradient
from proofkit.reader.operators.functions import read_function, read_order, read_spectral
from proofkit.reader.operators.heads import (
    EXTREMES,
    FUNCTIONS,
    LIMITS,
    OPAQUE,
    OVER_SETS,
    Items,
    Read,
    script_of,
    word_of,
)
from proofkit.reader.operators.integrals import read_integral
from proofkit.reader.operators.means import (
    read_chance,
    read_entropy,
    read_indicator,
    read_lone_indicator,
    read_mean,
    read_power_of_a_mean,
    read_spread,
)
from proofkit.reader.symbols import sealed
from proofkit.reader.terms import number
from proofkit.reader.usage import base_of, scripts_of

_OF_LETTERS: tuple[Callable[[PhrasingContext, Items, int], Read], ...] = (
    read_power_of_a_mean,
    read_mean,
    read_chance,
    read_spread,
    read_indicator,
    read_order,
    read_gradient,
    read_differential,
    read_spectral,
    read_entropy,
)


def read(phraser: PhrasingContext, items: Items, at: int) -> Read:
    """None if the letter or word here is no operator."""
    item, word = items[at], word_of(items[at])
    if word.lower() in ("const", "constant", "cst") and not scripts_of(item):
        return phraser.fresh(item.text).with_args([number(1)]), at + 1
    if at + 1 == len(items) or items[at + 1].kind == "TIMES":
        if base_of(item).text == r"\nabla" and at + 1 < len(items):  # a divergence or a curl
            return sealed(items[at:]), len(items)
        return read_lone_indicator(phraser, item, at)
    if word in FUNCTIONS:
        return read_function(phraser, items, at, FUNCTIONS[word])
    if word in LIMITS:
        return read_limit(phraser, items, at)
    if word in OVER_SETS:
        return read_over_a_set(phraser, items, at)
    if word in OPAQUE:
        return sealed_with_its_reach(phraser, items, at), len(items)
    if word in ("sum", "prod") or (word in EXTREMES and script_of(item, "_")):
        return read_binder(phraser, items, at, {"sum": "sum", "prod": "product", **EXTREMES}[word])
    rules = (read_largest,) if word in EXTREMES else (read_integral,) if word == "int" else _OF_LETTERS
    found = (rule(phraser, items, at) for rule in rules)
    return next(filter(None, found), None) or read_lone_indicator(phraser, item, at)
