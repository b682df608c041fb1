"""Operators that bind a variable: sums, products, extremes and limits."""

from __future__ import annotations

import re
from collections.abc import Set

from proofkit.reader import ranges
from proofkit.reader.context import PhrasingContext
from proofkit.reader.ellipses import folded
from proofkit.reader.operators.heads import BRACKETS, EXTREMES, Items, Read, script_of, word_of
from proofkit.reader.symbols import sealed
from proofkit.reader.syntax.parser import Notation
from proofkit.reader.terms import Term, atoms, bind, call, opaque, stems, walk
from proofkit.reader.usage import base_of, inside, opening, scripts_of

_ARROWS = {
    r"\to": "",
    **dict.fromkeys((r"\downarrow", r"\searrow"), " from above"),
    **dict.fromkeys((r"\uparrow", r"\nearrow"), " from below"),
}
ANY_TERM = "any"  # among the letters of an operator that may take in terms without them, as argmin may
_SMALL = re.compile(r"[a-z]|\\[a-z]+")


def sealed_with_its_reach(phraser: PhrasingContext, items: Items, at: int) -> Term:
    below = script_of(items[at], "_")
    phraser.reaching.append((items[at], {leaf.text for leaf in list(below.leaves())[:1]} if below else set()))
    return sealed(items[at:])


def read_largest(phraser: PhrasingContext, items: Items, at: int) -> Read:
    following, op = items[at + 1], EXTREMES[word_of(items[at])]
    held = inside(base_of(following)) if opening(following) in BRACKETS else None
    term = _of_a_built_set(phraser, held, op) if opening(following) == r"\{" else None
    form, args = phraser.arguments(held) if held and not term else ("", [])
    if re.fullmatch(r"\(#(?:,#)+\)", form) and (members := folded(op, args)):
        term = call("Max" if op == "sup" else "Min", *members) if members[1:] else members[0]
    if not term:
        end = at + 2 if opening(following) in BRACKETS else len(items)
        return sealed(items[at:end]), end
    return phraser.decorate(term, scripts_of(following), following), at + 2


def _of_a_built_set(phraser: PhrasingContext, held: Notation | None, op: str) -> Term | None:
    """The extreme of `{f(x) : x > 0}` or of `{x > 0 : f(x) < 1}`."""
    if not (held and held.kind == "items" and held.parts[1].text in (":", r"\mid")):
        return None
    first = held.parts[0]
    if first.kind == "relation" and (first.parts[0].kind != "LETTER" or len(first.parts) > 3):
        return None
    body = first.parts[0] if first.kind == "relation" else first
    found = ranges.of_conditions(held.parts if body.kind == "LETTER" else held.parts[2:])
    return found[0].around(op, phraser.value(body)) if found else None


def read_binder(phraser: PhrasingContext, items: Items, at: int, op: str) -> Read:
    item, end = items[at], len(items)
    below = script_of(item, "_") or _only_index(items[at + 1 :])
    found = ranges.read(phraser, below, script_of(item, "^"))
    if not found or ("'", None) in scripts_of(item):  # a prime leaves out or halves some terms
        return sealed_with_its_reach(phraser, items, at), end
    letters = {letter for each in found for letter in each.variable.name.split()}
    if op == "product":
        end = _end_of_product(phraser, items, at, letters)
    phraser.reaching.append((item, letters))
    body = phraser.product(items[at + 1 : end])
    for each in reversed(found):
        body = each.around(op, body)
    return body, end


def _only_index(items: Items) -> Notation | None:
    """A bare sum runs over the one letter that its terms have as an index."""
    leaves = [leaf for item in items for leaf in item.leaves()]
    indices = {
        leaf
        for sign, leaf in zip(leaves, leaves[2:], strict=False)
        if sign.text == "_" and leaf.kind == "LETTER"
    }
    return indices.pop() if len(indices) == 1 and next(iter(indices)).text in ranges.INDEX_LETTERS else None


def _end_of_product(phraser: PhrasingContext, items: Items, at: int, letters: set[str]) -> int:
    """Unlike a sum, a product changes if a last factor is moved out of it."""
    mention = [k for k in range(at + 1, len(items)) if letters & _letters(phraser, items[k])]
    again = next((k for k in range(at + 2, len(items)) if word_of(items[k]) in ("prod", "sum")), len(items))
    end = min(mention[-1] + 1 if mention else len(items), again)
    if ranges.JOINTLY in letters and mention:  # a later factor may hold a letter that is not bound
        end = min(end, phraser.unit(items, at + 1)[1]) if items[at + 1].kind != "SIGN" else end
    end -= items[end - 1].kind == "TIMES"
    return end if end == len(items) or not phraser.choose("how far a product reaches") else len(items)


def _letters(phraser: PhrasingContext, item: Notation) -> Set[str]:
    return stems(phraser.value(item)) if opening(item) else {leaf.text for leaf in item.leaves()}


def read_limit(phraser: PhrasingContext, items: Items, at: int) -> Read:
    """Only the limit of a formula in numbers is opened. A point such as 0^+ is an unknown function of 0."""
    word, below = word_of(items[at]), script_of(items[at], "_")
    sides = below.parts if below and below.kind == "relation" and len(below.parts) == 3 else ()
    if not sides or sides[1].text not in _ARROWS or not (variable := phraser.value(sides[0])).is_plain:
        return read_over_a_set(phraser, items, at)
    phraser.reaching.append((items[at], {variable.name}))
    point, body = phraser.value(sides[2]), phraser.product(items[at + 1 :])
    limit = Term("limit", (bind(body, variable, variable.name), point), variable.name)
    is_in_numbers = variable.name in stems(body) and all(
        other.is_plain and _SMALL.fullmatch(other.name) for other in atoms(limit)
    )
    has_arrays = any(part.op in ("norm", "inner", "transpose") for part in walk(body))
    if (word, sides[1].text) == ("lim", r"\to") and is_in_numbers and not has_arrays:
        return limit, len(items)
    return opaque(word + _ARROWS[sides[1].text], limit), len(items)


def read_over_a_set(phraser: PhrasingContext, items: Items, at: int) -> Read:
    """An operator such as argmin, of which only the body and the range are read."""
    item = items[at]
    found = ranges.read(phraser, script_of(item, "_"), script_of(item, "^"))
    if len(found) > 1:
        found = ranges.of_conditions(item.parts[1:])
    if not found:
        return sealed_with_its_reach(phraser, items, at), len(items)
    phraser.reaching.append((item, {*found[0].variable.name.split(), ANY_TERM}))
    return opaque(word_of(item), found[0].around("limit", phraser.product(items[at + 1 :]))), len(items)
