"""The author's own symbols: which scripts are part of a name, which are indices, and which are powers."""

from __future__ import annotations

import re
from collections.abc import Sequence

from proofkit.reader.actions import is_adjoint, is_operator, is_projection
from proofkit.reader.context import PhrasingContext
from proofkit.reader.syntax.glyphs import KNOWN
from proofkit.reader.syntax.parser import Notation
from proofkit.reader.terms import INFINITY, ONE, SEALED, Term, call, number, stems, symbol
from proofkit.reader.usage import (
    Usage,
    base_of,
    inside,
    is_argument_list,
    is_its_own_transpose,
    letter_of,
    opening,
    scripts_of,
)

TRANSPOSES = (r"\top", "T", r"\mathrm{T}", r"\mathrm{t}")
_ITERATES = re.compile(r"(?:\\\w+\{)*(?:[uvwxyz]|\\theta)\}*")
_SETS = re.compile(r"[ABEFGS]|\\Omega|\\mathcal\{\w\}")
_RATES = re.compile(r"[bcqr]|\\(?:alpha|beta|gamma|lambda|rho)")
_SPREADS = (r"\sigma", r"\Sigma", r"\boldsymbol{\Sigma}")
_MARKED = ("MARK", "WORD", "SIGN", "TIMES", "SUFFIX")


def sealed(nodes: Sequence[Notation], span: str = "") -> Term:
    """An unknown function of the letters in this notation, named by all the rest of it."""
    leaves = [leaf for node in nodes for leaf in node.leaves()]
    letters = list(dict.fromkeys(leaf.text for leaf in leaves if _is_variable(leaf)))
    texts = (f"#{letters.index(leaf.text) + 1}" if _is_variable(leaf) else leaf.text for leaf in leaves)
    return symbol(" ".join(texts), SEALED, *map(symbol, letters), span=span)


def holds_an_undefined_command(term: Term) -> bool:
    """Such a command may stand for any letters."""
    words = term.name.split() if term.form == SEALED else ()
    return any(re.fullmatch(r"\\[A-Za-z@]+", word) and word not in KNOWN for word in words)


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


def read(phraser: PhrasingContext, items: Sequence[Notation], at: int, prefix: str = "") -> tuple[Term, int]:
    """The symbol at this position, with its arguments if it has any. `prefix` is an operator such as ∇."""
    item, following = items[at], items[at + 1] if at + 1 < len(items) else None
    if constant := _constant(phraser, item, following):
        return constant, at + 1
    base, usage = base_of(item), phraser.usage
    if following and base.kind == "LETTER" and not prefix:
        if is_operator(usage, item, following):
            end = max(phraser.run_end(items, at + 1), phraser.unit(items, at + 1)[1])
            return sealed(items[at:end]), end
        if item.kind == "LETTER" and following.kind == "NUMBER" and at + 2 == len(items):
            return symbol(f"{item.text}_{{{following.text}}}"), at + 2  # a term that is named T1
    if _is_an_entry_of_a_power(item) or (prefix and _has_power(item) and not _is_numbered(usage, item)):
        end = at + 1 + bool(prefix and following and opening(following) == "(")
        return sealed([Notation("MARK", prefix)] * bool(prefix) + [*items[at:end]]), end
    bracket = following if following and opening(following) in ("(", "[") else None
    if bracket and (is_transposed(item) or (not prefix and is_its_own_transpose(item, bracket))):
        bracket = None
    if bracket and base.kind == "LETTER" and not (prefix or is_argument_list(bracket)):
        if usage.is_factor(letter_of(item)) and not (_is_derived(item) or is_projection(item)):
            bracket = None
        elif not usage.is_called(letter_of(item)) and (scripts_of(bracket) or _has_power(item)):
            return sealed(items[at : at + 2]), at + 2  # the power falls elsewhere if this is a product
    takes_it = following and (
        base_of(following).kind in ("LETTER", "NUMBER", "fraction") or opening(following) == r"\{"
    )
    if (base.kind == "WORD" or is_adjoint(item)) and not bracket and takes_it:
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
    if _is_a_normal_draw(name, form, args) and not prefix:
        return phraser.decorate(phraser.fresh("N"), rest, item), at + 1 + len(brackets)
    if form in ("", "_#") and _may_be_the_identity(usage, item, name, args):
        return phraser.decorate(
            Term("eye", (symbol(name, form, *args),), phraser.fresh("I").name), rest, item
        ), at + 1
    return phraser.decorate(symbol(prefix + name, form, *args), rest, item), at + 1 + len(brackets)


def _is_a_normal_draw(name: str, form: str, args: Sequence[Term]) -> bool:
    """Each N(0, 1) in a formula is a draw of its own. N(ε, F) counts the balls of a cover."""
    if name not in ("N", r"\mathcal{N}", r"\mathrm{N}") or form != "(#,#)":
        return False
    return args[0].name in ("0", r"\mu", r"\boldsymbol{\mu}") or not stems(args[1]).isdisjoint(_SPREADS)


def _may_be_the_identity(usage: Usage, item: Notation, name: str, indices: Sequence[Term]) -> bool:
    """I is also an information matrix, and I_t the arm that is pulled at time t."""
    letter = letter_of(item)
    is_other = usage.count("information", letter) or usage.count("index or value", letter, 2)
    is_timed = any("t" in stems(index) for index in indices)
    return name in ("I", r"\boldsymbol{I}", r"\mathbb{I}", r"\mathrm{Id}") and not (is_other or is_timed)


def _scripts(
    phraser: PhrasingContext, item: Notation, called: bool
) -> tuple[str, str, list[Term], list[tuple[str, Notation | None]]]:
    """The stem, the form and the indices of a symbol, and the scripts that act on its value."""
    stem, marks = base_of(item).text, {"_": "", "^": ""}
    indices: dict[str, list[Term]] = {"_": [], "^": []}
    rest: list[tuple[str, Notation | None]] = []
    for sign, top in scripts_of(item):
        mark = mark_of(top) if top else sign
        if sign == "!" or (sign == "^" and (rest or mark in TRANSPOSES)):
            rest.append((sign, top))
        elif sign == "'" and not called and phraser.prime_transposes():
            rest.append(("^", Notation("MARK", r"\top")))
        elif top and sign == "_" and re.fullmatch(r"0\d+", top.text):  # two indices, as in p_{01}
            marks[sign] += top.text
        elif top is None or (mark and (sign, mark) != ("_", "T")):
            marks["_" if sign == "_" else "^"] += mark
        elif sign == "_":
            marks[sign] += "()" * (top.kind == "bracket" and opening(top) == "(")  # X_(i) is not X_i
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


def _indices(phraser: PhrasingContext, script: Notation) -> list[Term]:
    """`ij`, `i,j`, `1j` and `i(j+1)` are all two indices, and `2i` and `π(i)` are one."""
    if script.kind == "row" and all(map(_may_be_an_index, script.parts)):
        first = script.parts[0]
        if first.kind != "NUMBER" or first.text in ("0", "1"):
            return [phraser.value(part) for part in script.parts]
    form, args = phraser.arguments(script)
    return args if re.fullmatch(r"\([#,]+\)", form) else [phraser.value(script)]


def _may_be_an_index(part: Notation) -> bool:
    is_grouped = part.kind == "bracket" and opening(part) == "(" and not is_argument_list(part)
    return base_of(part).kind == "LETTER" or part.kind == "NUMBER" or is_grouped


def _is_an_entry_of_a_power(item: Notation) -> bool:
    """A_{ij}^{-1} may be an entry of the inverse, and P_{ij}^n one of a power."""
    scripts = {sign: "".join(x.text for x in top.leaves()) for sign, top in scripts_of(item) if top}
    return bool(
        re.match(r"(?:\\\w+\{)*\\?[A-Z]", base_of(item).text)
        and re.fullmatch(r"[ijkl],?[ijkl]", scripts.get("_", ""))
        and re.match(r"-[\d\\]|1/2", scripts.get("^", ""))
    )


def _is_numbered(usage: Usage, item: Notation) -> bool:
    """Beside x^1, x^2 is no square."""
    return usage.count("numbered above", base_of(item).text, 2) > 0


def _is_a_label(usage: Usage, item: Notation, texts: Sequence[str]) -> bool:
    """Whether a superscript names a policy, an iterate, the other players, a complement or some steps."""
    letter = base_of(item).text
    if base_of(item).kind == "LETTER" and re.fullmatch(r"(?:\\\w+\{)?\\pi\}?", texts[0]):
        return True
    if texts == ["c"] and (_SETS.fullmatch(letter) or usage.count("collection", letter_of(item), 2)):
        return True
    if texts in (["-", "i"], ["-", "j"]):
        return not _RATES.fullmatch(letter)
    if letter_of(item) == "P_" and texts[0] in "nkt":
        return True
    is_half_step = "".join(texts[1:]) in ("+1/2", "-1/2", r"+\frac{1}{2}", r"-\frac{1}{2}")
    is_iterate = _ITERATES.fullmatch(letter) and (is_half_step or usage.count("starred", letter, 2))
    is_time = texts[0] in ("k", "t", "l", r"\ell")
    return is_time and bool(is_iterate or usage.count("iterate", letter))


def _is_exponent(phraser: PhrasingContext, item: Notation, top: Notation, called: bool) -> bool:
    usage, letter = phraser.usage, base_of(item).text
    if called:
        return top.text == "2" and not usage.count("indexed above", letter) and letter != "P"
    if top.kind == "NUMBER":
        if _is_numbered(usage, item):
            return False
        return top.text not in ("0", "1") and not (
            usage.count("indexed above", letter, 1) and not usage.count("bare", letter_of(item), 1) > 1
        )
    leaves = list(top.leaves())
    if _is_a_label(usage, item, [leaf.text for leaf in leaves]):
        return False
    if leaves[0].text == "-" or any(leaf.text in ("/", r"\frac") for leaf in leaves):
        return True
    if leaves[0].text in "kt" and usage.count("indexed above", letter) > 2:  # an iterate, as x^0 shows
        return False
    return usage.count("bare", letter_of(item), 2) > 0 and not usage.count("indexed above", letter, 2)


def is_transposed(item: Notation) -> bool:
    return any(sign == "^" and top and top.text in TRANSPOSES for sign, top in scripts_of(item))


def _has_power(item: Notation) -> bool:
    return any(sign == "^" and top and top.kind == "NUMBER" for sign, top in scripts_of(item))


def _is_derived(item: Notation) -> bool:
    return any(sign == "'" for sign, _ in scripts_of(item))


def _constant(phraser: PhrasingContext, item: Notation, following: Notation | None) -> Term | None:
    letter, scripts, usage = base_of(item).text, scripts_of(item), phraser.usage
    if letter == r"\infty" and not scripts:
        return INFINITY
    if any(sign != "^" or not top or mark_of(top) for sign, top in scripts) or usage.declared.get(letter):
        return None
    if not scripts and usage.count("variable", letter, 2):
        return None
    if letter in ("e", r"\mathrm{e}") and scripts and (top := scripts[0][1]):
        if usage.count("iterate", letter) and re.fullmatch(
            r"[kt](?:[-+]1)?", "".join(x.text for x in top.leaves())
        ):
            return None
        if letter == "e" and (is_upper_index(top) and top.kind != "bracket"):
            return None
        imaginary = any(leaf.text in (r"\mathrm{i}", r"\imath") for leaf in top.leaves()) or _starts_with_i(
            top
        )
        return (
            sealed([item])
            if imaginary or usage.is_complex(top)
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
