"""Norms and inner products."""

from __future__ import annotations

import re

from proofkit.reader import actions
from proofkit.reader.context import PhrasingContext
from proofkit.reader.symbols import sealed
from proofkit.reader.syntax.parser import Notation
from proofkit.reader.terms import NOT_NEGATIVE, ONE, Term, apply, call, symbol
from proofkit.reader.usage import base_of, inside, letter_of, opening, scripts_of

_NORMS = {"2": "2", "1": "1", r"\infty": "oo", "F": "F", "op": "op", "Fro": "F", "fro": "F", "HS": "F"}


def read_norm(phraser: PhrasingContext, item: Notation) -> Term:
    """A norm or an inner product, which a subscript names."""
    held, scripts = inside(base_of(item)), scripts_of(item)
    below = [top for sign, top in scripts if sign == "_"]
    which = "".join(leaf.text for leaf in below[0].leaves()) if below and below[0] else ""
    which = (
        re.sub(r"\\mathrm|\\ell_|[{}]", "", which) if len(which) < 20 and "mathcal" not in which else which
    )
    form, args = phraser.arguments(held)
    weight = phraser.value(below[0]) if below else ONE
    if which in (r"\mathcal{H}", r"\mathscr{H}") or which.startswith(r"\mathcal{H}_"):
        args, which = [apply("mul", symbol(r"\mathrm{basis}", "(#)", weight), arg) for arg in args], "2"
    if (
        below
        and below[0]
        and _is_a_metric(phraser, below[0])
        and form == ("(#)", "(#,#)")[opening(item) != r"\|"]
    ):
        measure = apply("inner", args[0], apply("mul", weight, args[-1]))
        measure = call("sqrt", measure) if form == "(#)" else measure
    elif (
        opening(item) == r"\langle"
        and form in ("(#,#)", r"(#\mid#)", "(#;#)")
        and which in ("", "2", "F")
        and not phraser.usage.is_complex(held)
    ):
        measure = apply("inner", *args)
    elif opening(item) == r"\langle" or form != "(#)":
        measure = sealed([base_of(item), *filter(None, below)])
    elif _is_a_known_norm(phraser, which, held):
        measure = apply("norm", *args, name=_NORMS.get(which, ""))
    else:
        measure = symbol(
            r"\mathrm{norm}",
            "_#(#)" if below else "(#)",
            *([weight] * len(below)),
            *args,
            span=NOT_NEGATIVE,
        )
    return phraser.decorate(measure, [script for script in scripts if script[0] != "_"], item)


def _is_a_known_norm(phraser: PhrasingContext, which: str, held: Notation | None) -> bool:
    """The norms of a function are not ordered as those of a vector are."""
    if which in ("1", r"\infty") and actions.holds_functions(phraser.usage, held):
        return False
    return which in _NORMS or not (which or phraser.usage.conventions.general_norm)


def _is_a_metric(phraser: PhrasingContext, script: Notation) -> bool:
    """A capital that the result also inverts is a matrix, and not the name of a space."""
    is_capital = re.fullmatch(
        r"(?:\\(?:boldsymbol|hat|bar|tilde)\{)*\\?(?!L\b)[A-Z][a-z]*\}*", base_of(script).text
    )
    return bool(is_capital and phraser.usage.count("inverted", letter_of(script), 2))
