"""The functions that all papers share, and orders of growth."""

from __future__ import annotations

import re

from proofkit.reader import symbols
from proofkit.reader.context import PhrasingContext
from proofkit.reader.operators.heads import BRACKETS, Items, Read, is_a_sum, reaches, script_of, word_of
from proofkit.reader.shape_rules import OF_MATRICES
from proofkit.reader.symbols import mark_of, sealed
from proofkit.reader.syntax.parser import Notation
from proofkit.reader.terms import TWO, Term, apply, call, number, symbol
from proofkit.reader.usage import base_of, inside, is_argument_list, opening, scripts_of

_SPECTRAL = {
    (r"\lambda", "max"): "lmax",
    (r"\lambda", "min"): "lmin",
    (r"\sigma", "max"): "smax",
    (r"\sigma", "min"): "smin",
}
_POINTS = re.compile(r"[pwxyzPXY]|\\(?:theta|mu|boldsymbol.*)")  # of a manifold, and no base of a logarithm
_ORDERS = re.compile(
    r"(?:\\(?:tilde|hat|bar)\{)?"
    r"(?:\\(?:math[a-z]+|boldsymbol)\{(?:[Oo]|poly|polylog|negl)\}|[Oo]|\\Omega|\\Theta)\}?"
)


def read_function(phraser: PhrasingContext, items: Items, at: int, name: str) -> Read:
    item, following = items[at], items[at + 1]
    above, below = script_of(item, "^"), script_of(item, "_")
    if (below and (name != "log" or _POINTS.fullmatch(base_of(below).text))) or (
        above and (mark_of(above) or symbols.is_upper_index(above) or (above.kind == "row" and name != "log"))
    ):
        return sealed(items[at:]), len(items)
    after: Notation | None = None
    if opening(following) in BRACKETS:
        has_power = bool(scripts_of(following))
        goes_on = (
            name in ("trace", "det")
            and at + 2 < len(items)
            and items[at + 2].kind != "TIMES"
            and not reaches(items[at + 2])
        )
        # As in log (1 + x)(1 + y).
        goes_on |= name == "log" and [
            is_a_sum(inside(x)) for x in items[at + 1 : at + 3] if x.kind == "bracket" and opening(x) == "("
        ] == [True, True]
        if (has_power and phraser.choose(f"what the power after {name} falls on")) or (
            goes_on and phraser.choose(f"how far {name} reaches")
        ):
            end = phraser.run_end(items, at + 2) if goes_on else at + 2
            argument = phraser.product(items[at + 1 : end])
        else:
            argument, end, after = phraser.value(inside(base_of(following))), at + 2, following
    else:
        argument, end = _bare_argument(phraser, items, at + 1, name)
    if name == "exp" and any(map(phraser.usage.is_complex, items[at + 1 : end])):
        return sealed(items[at:end]), end
    # The cos of cos(x, y) is some function of the author's.
    is_of_several = argument.name == r"\mathrm{tuple}" and name not in OF_MATRICES
    term = (
        symbol(rf"\mathrm{{{name}}}", argument.form, *argument.args)
        if is_of_several
        else call(name, argument)
    )
    if name == "log" and (base := _log_base(phraser, item)):
        term = apply("div", term, call("log", base))
    term = apply("pow", term, phraser.value(above)) if above else term
    return (phraser.decorate(term, scripts_of(after), after) if after else term), end


def _bare_argument(phraser: PhrasingContext, items: Items, at: int, name: str) -> tuple[Term, int]:
    r"""`\log xy` and `\log x/y` have two readings each."""
    if items[at].kind == "SIGN":
        return phraser.product(items[at:]), len(items)
    argument, end = phraser.unit(items, at)
    wide = phraser.run_end(items, end)
    if wide + 1 < len(items) and items[wide].text == "/" and items[wide + 1].kind != "SIGN":
        wide = max(phraser.run_end(items, wide + 1), phraser.unit(items, wide + 1)[1])
    whole = items[at].kind == "NUMBER" and wide == end + 1 and items[end].kind == "LETTER"
    if wide > end and (whole or name in ("trace", "det") or phraser.choose(f"how far {name} reaches")):
        return phraser.product(items[at:wide]), wide
    return argument, end


def _log_base(phraser: PhrasingContext, item: Notation) -> Term | None:
    if below := script_of(item, "_"):
        return None if below.text in ("e", r"\mathrm{e}") else phraser.value(below)
    bases = {"ln": ("e",), "lg": ("2", "10")}.get(word_of(item), phraser.usage.conventions.log_bases)
    # A formula that also holds exp shows which logarithm it means.
    if "e" in bases and phraser.usage.count("seen", r"\exp", 1) + phraser.usage.count("seen", "e", 1):
        return None
    base = bases[phraser.choose("the base of the logarithm", len(bases))]
    return None if base == "e" else number(base)


def read_order(phraser: PhrasingContext, items: Items, at: int) -> Read:
    item, following = items[at], items[at + 1]
    held = inside(base_of(following)) if opening(following) in BRACKETS else None
    text = base_of(item).text
    has_other_uses = (
        text in (r"\Omega", r"\Theta")
        and phraser.usage.count("seen", text, 2) > 2 * phraser.usage.count("called", text, 2) + 2
    )
    is_called_again = any(opening(x) == "(" and is_argument_list(x) for x in items[at + 2 : at + 3])
    has_other_uses |= is_called_again or bool(held and r"\boldsymbol" in base_of(held).text)
    is_order = _ORDERS.fullmatch(text) or (item.text == r"\omega" and held and held.text == "1")
    if not (is_order and held and (held.kind != "items" or "poly" in text)) or has_other_uses:
        return None
    fresh = phraser.fresh(text if not scripts_of(item) else rf"{text}_p")
    return phraser.decorate(fresh.with_args([phraser.value(held)]), scripts_of(following), following), at + 2


def read_spectral(phraser: PhrasingContext, items: Items, at: int) -> Read:
    item, following = items[at], items[at + 1]
    below, above = script_of(item, "_"), script_of(item, "^")
    name = _SPECTRAL.get((base_of(item).text, word_of(below) if below else ""))
    held = inside(base_of(following)) if opening(following) == "(" else None
    if not (name and held) or held.kind == "items" or (above and above.text != "2"):
        return None
    if not any(leaf.kind == "LETTER" and re.search(r"[A-Z]|nabla", leaf.text) for leaf in held.leaves()):
        return None
    term = call(name, phraser.value(held))
    return phraser.decorate(
        apply("pow", term, TWO) if above else term, scripts_of(following), following
    ), at + 2
