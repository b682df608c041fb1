"""The author's own symbols: which scripts are part of a name, which are indices, and which are powers."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from proofkit.reader.syntax.parser import Notation
from proofkit.reader.terms import INFINITY, ONE, SEALED, Term, call, number, symbol
from proofkit.reader.usage import base_of, inside, is_argument_list, letter_of, opening, scripts_of

if TYPE_CHECKING:
    from proofkit.reader.phrasing import Phraser

TRANSPOSES = (r"\top", "T", r"\mathrm{T}", r"\mathrm{t}")
_MARKED = ("MARK", "WORD", "SIGN", "TIMES", "SUFFIX")


def sealed(nodes: Sequence[Notation], span: str = "") -> Term:
    """An unknown function of the letters in this notation, named by all the rest of it."""
    leaves = [leaf for node in nodes for leaf in node.leaves()]
    letters = list(dict.fromkeys(leaf.text for leaf in leaves if _is_variable(leaf)))
    texts = (f"#{letters.index(leaf.text) + 1}" if _is_variable(leaf) else leaf.text for leaf in leaves)
    return symbol(" ".join(texts), SEALED, *map(symbol, letters), span=span)


def _is_variable(leaf: Notation) -> bool:
    return leaf.kind == "LETTER" and leaf.text not in (r"\nabla", r"\partial", r"\infty")


def mark_of(script: Notation) -> str:
    """The text of a script that only names or marks, as `*` and `max` do. Empty for one with a value."""
    while (
        opening(script) == "("
        and script.kind == "bracket"
        and (held := inside(script))
        and held.kind == "WORD"
    ):
        script = held
    leaves = list(script.leaves())
    upright = (
        script.kind == "LETTER"
        and script.text.startswith((r"\mathrm", r"\infty"))
        and "{e}" not in script.text
    )
    if script.text in TRANSPOSES or upright or all(leaf.kind in _MARKED for leaf in leaves):
        return " ".join(leaf.text for leaf in leaves)
    return ""


def is_upper_index(script: Notation) -> bool:
    """`x^{(i)}`, and whatever else cannot be an exponent."""
    marked = any(leaf.kind == "MARK" for leaf in script.leaves())
    return (
        script.kind in ("items", "relation", "BLOB")
        or marked
        or (script.kind == "bracket" and opening(script) in "([")
    )


def read(phraser: Phraser, items: Sequence[Notation], at: int, prefix: str = "") -> tuple[Term, int]:
    """The symbol at this position, with its arguments if it has any. `prefix` is an operator such as ∇."""
    item, following = items[at], items[at + 1] if at + 1 < len(items) else None
    if constant := _constant(phraser, item, following):
        return constant, at + 1
    base, usage = base_of(item), phraser.usage
    bracket = following if following and opening(following) in ("(", "[") else None
    if bracket and base.kind == "LETTER" and not (prefix or is_argument_list(bracket)):
        transposed = any(top and top.text in TRANSPOSES for _, top in scripts_of(item))
        if transposed or (usage.is_factor(letter_of(item)) and not _is_derived(item)):
            bracket = None
        elif not usage.is_called(letter_of(item)) and (scripts_of(bracket) or _has_power(item)):
            return sealed(items[at : at + 2]), at + 2  # the power falls elsewhere if this is a product
    elif bracket and any(top and top.text in TRANSPOSES for _, top in scripts_of(item)):
        bracket = None
    if base.kind == "WORD" and not bracket and following and base_of(following).kind == "LETTER":
        return sealed(items[at:]), len(items)  # it may be an operator
    name, form, args, rest = _scripts(phraser, item, called=bracket is not None)
    brackets: list[Notation] = []
    while bracket:
        slots, more = phraser.arguments(inside(base_of(bracket)))
        brackets.append(bracket)
        if slots == SEALED:
            return phraser.decorate(
                sealed([item, *map(base_of, brackets)]), scripts_of(bracket), bracket
            ), at + 1 + len(brackets)
        form, args, rest = form + slots, args + more, [*scripts_of(bracket), *rest]
        later = items[at + 1 + len(brackets) :]
        again = later and not scripts_of(bracket) and opening(later[0]) == "(" and is_argument_list(later[0])
        bracket = later[0] if again else None
    if name in ("I", r"\boldsymbol{I}", r"\mathbb{I}", r"\mathrm{Id}") and form in ("", "_#"):
        return phraser.decorate(
            Term("eye", (symbol(name, form, *args),), phraser.fresh("I").name), rest, item
        ), at + 1
    return phraser.decorate(symbol(prefix + name, form, *args), rest, item), at + 1 + len(brackets)


def _scripts(
    phraser: Phraser, item: Notation, called: bool
) -> tuple[str, str, list[Term], list[tuple[str, Notation | None]]]:
    """The stem, the form and the indices of a symbol, and the scripts that act on its value."""
    stem, marks = base_of(item).text, {"_": "", "^": ""}
    indices: dict[str, list[Term]] = {"_": [], "^": []}
    rest: list[tuple[str, Notation | None]] = []
    for sign, top in scripts_of(item):
        mark = mark_of(top) if top else sign
        if sign == "!" or (sign == "^" and (rest or mark in TRANSPOSES)):
            rest.append((sign, top))
        elif top is None or (mark and (sign, mark) != ("_", "T")):
            marks["_" if sign == "_" else "^"] += mark
        elif sign == "_":
            indices[sign] += _indices(phraser, top)
        elif (
            top.kind == "row"
            and top.parts[0].text == "*"
            and top.parts[1].text in ("2", *TRANSPOSES)
            and not top.parts[2:]
        ):
            marks[sign] += "*"
            rest.append((sign, top.parts[1]))
        elif is_upper_index(top) or not _is_exponent(phraser, item, top, called):
            indices[sign] += _indices(phraser, (inside(top) or top) if top.kind == "bracket" else top)
        else:
            rest.append((sign, top))
    stem += "".join(f"{sign}{{{text}}}" for sign, text in marks.items() if text)
    form = "".join(sign + "#" * len(terms) for sign, terms in indices.items() if terms)
    return stem, form, [*indices["_"], *indices["^"]], rest


def _indices(phraser: Phraser, script: Notation) -> list[Term]:
    """`ij` and `i,j` are both two indices."""
    if script.kind == "row" and all(base_of(part).kind == "LETTER" for part in script.parts):
        return [phraser.value(part) for part in script.parts]
    form, args = phraser.arguments(script)
    return args if re.fullmatch(r"\([#,]+\)", form) else [phraser.value(script)]


def _is_exponent(phraser: Phraser, item: Notation, top: Notation, called: bool) -> bool:
    usage, letter = phraser.usage, base_of(item).text
    if called:
        return top.text == "2" and not usage.count("indexed above", letter)
    if top.kind == "NUMBER":
        return top.text not in ("0", "1") and not (
            usage.count("indexed above", letter, 1) and not usage.count("bare", letter_of(item), 1) > 1
        )
    leaves = list(top.leaves())
    if leaves[0].text == "-" or any(leaf.text in ("/", r"\frac") for leaf in leaves):
        return True
    if leaves[0].text in "kt" and usage.count("indexed above", letter) > 2:  # an iterate, as x^0 shows
        return False
    return usage.count("bare", letter_of(item), 2) > 0 and not usage.count("indexed above", letter, 2)


def _has_power(item: Notation) -> bool:
    return any(sign == "^" and top and top.kind == "NUMBER" for sign, top in scripts_of(item))


def _is_derived(item: Notation) -> bool:
    return any(sign == "'" for sign, _ in scripts_of(item))


def _constant(phraser: Phraser, item: Notation, following: Notation | None) -> Term | None:
    letter, scripts, usage = base_of(item).text, scripts_of(item), phraser.usage
    if letter == r"\infty" and not scripts:
        return INFINITY
    if any(sign != "^" or not top or mark_of(top) for sign, top in scripts) or usage.declared.get(letter):
        return None
    if letter in ("e", r"\mathrm{e}") and scripts and (top := scripts[0][1]):
        if letter == "e" and (is_upper_index(top) and top.kind != "bracket"):
            return None
        imaginary = any(leaf.text in (r"\mathrm{i}", r"\imath") for leaf in top.leaves()) or _starts_with_i(
            top
        )
        return (
            sealed([item])
            if imaginary
            else phraser.decorate(call("exp", phraser.value(top)), scripts[1:], item)
        )
    if letter == r"\mathrm{e}" or (
        letter == "e" and not usage.count("seen", "e_", 2) and not usage.count("called", "e")
    ):
        depth = 1 + bool(usage.count("factor", letter, 1))  # as in (em/d)^d, whose logarithm is taken later
        return (
            call("exp", ONE)
            if usage.count("seen", r"\log", depth) + usage.count("seen", r"\ln", depth) + (letter != "e")
            else None
        )
    is_number = letter == r"\pi" and not (usage.count("seen", r"\pi_", 2) or usage.count("called", letter, 2))
    if (
        is_number
        and usage.count("factor", letter, 1)
        and not (following and opening(following) == "(" and is_argument_list(following))
    ):
        return phraser.decorate(number("pi"), scripts, item)
    return None


def _starts_with_i(exponent: Notation) -> bool:
    texts = [
        leaf.text for leaf in exponent.leaves() if leaf.kind not in ("SIGN", "NUMBER") and leaf.text != r"\pi"
    ]
    return len(texts) > 1 and texts[0] == "i"
