"""Notation that looks like a product and is none: an operator before its operand, or (f + g)(x)."""

from __future__ import annotations

import re
from collections.abc import Sequence

from proofkit.reader.syntax.parser import Notation
from proofkit.reader.usage import Usage, base_of, inside, is_argument_list, letter_of, opening, scripts_of

_ALWAYS = re.compile(r"\\mathbb\{[GPQTV]\}|\\#|\\neg")
_ON_FUNCTIONS = re.compile(r"(?:\\hat\{)?(?:\\math(?:cal|scr)\{[BLT]\}|P_|E_|D)\}?_?")
_FUNCTION_LETTERS = re.compile(r"(?:\\(?:hat|bar|tilde)\{)?(?:[fgJQV]|\\Phi)\}?")
_ADJOINTS = (r"\dagger", r"\mathrm{H}")


def is_operator(usage: Usage, item: Notation, following: Notation) -> bool:
    """Whether this letter acts on what stands after it, perhaps not linearly."""
    letter, text, operand = letter_of(item), base_of(item).text, base_of(following)
    if letter in usage.declared or following.kind in ("SIGN", "TIMES") or opening(following) in ("(", "["):
        return False
    if _ALWAYS.fullmatch(text) or usage.count("operator", letter, 2) or is_projection(item):
        return True
    if text == "E" and opening(following) in ("|", r"\|", r"\{"):
        return True
    if text == "E" and operand.text in ("X", "Y", "Z") and usage.is_called("E"):
        return True
    is_of_a_policy = any(top and top.text in (r"\pi", "*") for _, top in scripts_of(item))
    is_a_backup = text in ("P", "T") and (is_of_a_policy or usage.count("decision process", ""))
    if (is_a_backup and operand.text in ("J", "Q", "V")) or (text, operand.text) == ("P", "f"):
        return True
    if opening(following) == r"\{":
        return usage.is_called(letter) or text in ("f", r"\phi", r"\varphi", r"\psi")
    if text == "D" and operand.text != "f":  # more often a diameter
        return False
    may_act = _ON_FUNCTIONS.fullmatch(letter) or usage.count("operator", letter)
    return bool(may_act and _FUNCTION_LETTERS.fullmatch(operand.text))


def is_projection(item: Notation) -> bool:
    """Π or P with a set below it."""
    below = next((top for sign, top in scripts_of(item) if sign == "_" and top), None)
    is_set = below is not None and re.match(r"\\mathcal|[CKX]$|\\Theta|\\Omega", base_of(below).text)
    is_a_law = below is not None and below.text in ("X", r"\Theta")
    return bool(is_set) and base_of(item).text in ((r"\Pi",) if is_a_law else (r"\Pi", "P", r"\mathcal{P}"))


def is_adjoint(item: Notation) -> bool:
    """Of a small letter, which would be taken for a number."""
    is_small = len(base_of(item).text) == 1 and base_of(item).text.islower()
    return is_small and any(sign == "^" and top and top.text in _ADJOINTS for sign, top in scripts_of(item))


def is_a_score(usage: Usage, items: Sequence[Notation]) -> bool:
    """w·x is an inner product, and w_i·x_i a product of entries."""
    if len(items) != 3 or items[1].text != r"\cdot" or letter_of(items[0]) in usage.declared:
        return False
    scripts = [top.text for item in items[::2] for _, top in scripts_of(item) if top]
    is_whole = all(text in ("t", "*") for text in scripts)
    return is_whole and base_of(items[0]).text in ("w", r"\theta") and base_of(items[2]).text == "x"


def is_applied(usage: Usage, item: Notation, following: Notation) -> bool:
    """Whether a bracket or a fraction is a function, and what follows it is its argument."""
    groups = base_of(item).parts[1:] if base_of(item).kind == "fraction" else [base_of(item)]
    held = [part for group in groups if (part := inside(group))]
    parts = [part for row in held for part in (row.parts if row.kind == "row" else [row])]
    if any(map(opening, parts)) or following.kind in ("SIGN", "TIMES"):
        return False
    if all(
        usage.declared.get(letter_of(part)) == "factor" for part in parts if base_of(part).kind == "LETTER"
    ):
        return False
    if opening(item) == "(" and _are_operators([part for part in parts if part.kind != "SIGN"], following):
        return True
    if opening(following) != "(":
        return False
    has_numbers = any(part.kind == "NUMBER" for part in parts)
    has_functions = any(is_function(usage, part) for part in parts)
    argument = inside(base_of(following))
    if argument is not None and argument.kind != "NUMBER" and is_argument_list(following):
        return has_functions or not has_numbers
    return has_functions and not has_numbers


def _are_operators(parts: Sequence[Notation], following: Notation) -> bool:
    """As in (P_n - P)f, (1 - E)X and (I + ∂g)^{-1}x."""
    texts = [base_of(part).text for part in parts]
    are_laws = len(texts) == 2 and all(re.fullmatch(r"(?:\\\w+\{)*P\}*", text) for text in texts)
    is_a_bare_mean = bool(texts) and texts[-1] == r"\mathbb{E}"
    is_a_resolvent = texts[:1] == ["I"] and r"\partial" in texts
    return is_a_bare_mean or is_a_resolvent or (are_laws and base_of(following).text in ("f", "g", "V"))


def is_function(usage: Usage, item: Notation) -> bool:
    """Whether a letter that is printed with no argument is a function all the same."""
    letter = letter_of(item)
    if base_of(item).kind != "LETTER" or letter in usage.declared:
        return usage.declared.get(letter) == "called"
    is_called = usage.count("called", letter, 2) > usage.count("factor", letter, 2)
    return letter == "f" or is_called or usage.count("function", letter, 2) > 0


def holds_functions(usage: Usage, node: Notation | None) -> bool:
    """As f - g does, and f(x) - g(x) and ∇f do not."""
    parts: Sequence[Notation] = [] if node is None else node.parts if node.kind == "row" else [node]
    is_bare = not any(opening(part) or base_of(part).text == r"\nabla" for part in parts)
    return is_bare and any(
        base_of(part).text == "f" or usage.count("function", letter_of(part), 2) for part in parts
    )
