"""Gradients, differentials and fractions of differentials."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from itertools import takewhile

from proofkit.reader import symbols
from proofkit.reader.context import PhrasingContext
from proofkit.reader.operators.heads import (
    DIFFERENTIALS,
    FUNCTIONS,
    Items,
    Read,
    is_a_sum,
    is_logarithm,
    reaches,
    script_of,
    summands,
    word_of,
)
from proofkit.reader.symbols import sealed
from proofkit.reader.syntax.parser import Notation
from proofkit.reader.terms import INCREMENT, SEALED, Term, apply, joined, negated, symbol
from proofkit.reader.usage import base_of, bracketed, inside, is_argument_list, opening


def read_gradient(phraser: PhrasingContext, items: Items, at: int) -> Read:
    item, following = items[at], items[at + 1]
    if not base_of(item).text.rstrip("}").endswith(r"\nabla") or following.kind == "SIGN":
        return None
    above, below = script_of(item, "^"), script_of(item, "_")
    order = "".join(leaf.text for leaf in above.leaves()) if above else ""
    if (
        base_of(item).text == r"\nabla"
        and base_of(following).kind == "LETTER"
        and not reaches(following)
        and base_of(following).text != r"\nabla"
    ):
        which = "".join(leaf.text for leaf in below.leaves()) if below else ""
        prefix = r"\nabla" + f"_{{{which}}}" * bool(which) + f"^{{{order}}}" * bool(order) + " "
        if not (below and any(leaf.text in "ijkl" for leaf in below.leaves())):
            return symbols.read(phraser, items, at + 1, prefix)
    end = phraser.unit(items, at + 1)[1]

    def gradient(operand: Items) -> Term:
        if _is_a_value_of_a_function(operand) and _is_at_the_one_point(operand, following):
            return phraser.product([item, *operand])
        return sealed([item, bracketed(operand, "(")])

    is_linear = base_of(item).text == r"\nabla" and order in ("", "2") and end == len(items)
    terms = _term_by_term(phraser, items[at + 1 :], gradient) if is_linear else None
    return terms or sealed(items[at:end]), end


def _is_at_the_one_point(value: Items, whole: Notation) -> bool:
    """Whether every function in the sum is taken at one letter, which is then the variable."""
    row = inside(whole)
    points = {inside(base_of(part)) for part in (row.parts if row else ()) if opening(part) == "("}
    point = inside(value[1]) if value[1].kind == "bracket" and not reaches(value[0]) else None
    return point is not None and point.kind == "LETTER" and points == {point}


def _term_by_term(phraser: PhrasingContext, operand: Items, derived: Callable[[Items], Term]) -> Term | None:
    """The derivative of one bracket that holds a sum. A number before a term is taken out."""
    held = inside(operand[0]) if len(operand) == 1 and operand[0].kind == "bracket" else None
    if not (held and opening(operand[0]) in ("(", "[") and is_a_sum(held)):
        return None
    # A sum or an integral may reach past a sign.
    if any(reaches(part) and word_of(part) not in FUNCTIONS for part in held.parts):
        return None
    if any(part.kind in ("DOTS", "BLOB", "MARK") or part.text in (r"\pm", r"\mp") for part in held.parts):
        return None
    terms = []
    for start, end in summands(held.parts):
        signs = [*takewhile(lambda part: part.kind == "SIGN", held.parts[start:end])]
        rest = held.parts[start + len(signs) : end]
        has_number = len(rest) > 1 and rest[0].kind == "NUMBER" and base_of(rest[1]).kind == "LETTER"
        term = apply("mul", phraser.value(rest[0]), derived(rest[1:])) if has_number else derived(rest)
        terms.append(negated(term) if sum(sign.text == "-" for sign in signs) % 2 else term)
    return joined("add", terms)


def read_differential(phraser: PhrasingContext, items: Items, at: int) -> Read:
    text, usage = base_of(items[at]).text, phraser.usage
    is_increment = items[at].text == r"\Delta" and (
        usage.count("factor", text) == usage.count("seen", text)
        or usage.count("before a letter", text, 2) == usage.count("seen", text, 2)
    )
    following = items[at + 1]
    is_called = at + 2 < len(items) and opening(items[at + 2]) in ("(", "[")
    if is_increment and base_of(following).kind == "LETTER" and not (is_called or reaches(following)):
        return symbols.read(phraser, items, at + 1, INCREMENT)
    is_bare = not script_of(items[at], "_")
    if (
        items[at].text == r"\Delta"
        and is_logarithm(following)
        and _is_a_value_of_a_function(items[at + 2 : at + 4])
    ):
        return sealed(items[at:]), len(items)  # a Laplacian
    is_increment |= text in (r"\Delta", "D") and is_bare and _is_a_value_of_a_function(items[at + 1 : at + 3])
    if not (text in DIFFERENTIALS[1:] or (text == "d" and phraser.has_differentials) or is_increment):
        return None
    if items[at + 1].kind == "SIGN" or (
        is_increment and base_of(items[at + 1]).kind not in ("LETTER", "WORD")
    ):
        return None
    end = phraser.unit(items, at + 1)[1]
    return sealed(items[at:end]), end


def _is_a_value_of_a_function(items: Items) -> bool:
    is_bracketed = len(items) == 2 and opening(items[1]) == "(" and is_argument_list(items[1])
    return is_bracketed and base_of(items[0]).kind == "LETTER"


def read_derivative(phraser: PhrasingContext, items: Items, at: int) -> Read:
    """A fraction of differentials. With nothing after its upper d, it acts on what follows."""
    sides = [inside(part) for part in base_of(items[at]).parts[1:]]
    rows = [side.parts if side and side.kind == "row" else [side] if side else [] for side in sides]
    is_variation = all(len(row) == 2 and row[0].text == r"\delta" for row in rows)
    if (
        not (is_variation or all(row and base_of(row[0]).text in DIFFERENTIALS for row in rows))
        or len(rows[1]) < 2
    ):
        return None
    if any(part.kind == "SIGN" for row in rows for part in row):
        return None
    takes_a_point = at + 1 < len(items) and opening(items[at + 1]) == "("
    end = len(items) if len(rows[0]) == 1 else at + 1 + takes_a_point
    operand = rows[0][1:] or items[at + 1 :]
    if not operand or items[at].kind != "fraction" or is_variation or (len(rows[0]) > 1 and takes_a_point):
        return sealed(items[at:end]), end
    derived = partial(_derivative_of, items[at], rows[0][0])
    return _term_by_term(phraser, operand, derived) or derived(operand), end


def _derivative_of(fraction: Notation, mark: Notation, operand: Items) -> Term:
    """One name, whether the operand is printed above the bar or after it."""
    command, above, below = fraction.parts
    whole = sealed([command, above.parts[0], mark, *operand, above.parts[-1], below])
    if not (_is_a_value_of_a_function(operand) or (len(operand) == 1 and not opening(operand[0]))):
        return whole
    # That of one symbol has no more to open than ∇f(x) has, so its name is not spaced as unread notation is.
    return symbol(re.sub(r" ?([{}()_^,]) ?", r"\1", whole.name), SEALED, *whole.args)
