"""What the choice of a letter suggests about a symbol, where a paper says nothing."""

from __future__ import annotations

import re

from proofkit.reader.ranges import INDEX_LETTERS
from proofkit.reader.terms import SCALAR, Term, base_letter, value_of

_GREEK = [
    "alpha",
    "beta",
    "gamma",
    "delta",
    "epsilon",
    "varepsilon",
    "eta",
    "kappa",
    "lambda",
    "mu",
    "nu",
    "rho",
    "sigma",
    "tau",
    "psi",
    "Delta",
]
_PARAMETERS = frozenset("cdijklmnpqrstBCDGKLMNRT") | {rf"\{name}" for name in (*_GREEK, "ell")}
_SCHEDULES = frozenset(rf"\{name}" for name in ("alpha", "beta", "gamma", "eta", "lambda"))
_ESTIMATE = re.compile(r"\\hat")
_RANDOM = re.compile(r"^(?:\\boldsymbol\{)?(?:[UVWXYZ]|\\xi)(?![a-z])|\\(?:hat|tilde)")


class Convention:
    """The evidence for a formula that stands alone."""

    def is_parameter(self, symbol: Term) -> bool:
        if symbol.shape != SCALAR or symbol.is_called or symbol.form.startswith("@"):
            return False
        letter = base_letter(symbol.name)
        is_numbered = all(map(_is_label, symbol.args))
        return letter in _PARAMETERS and (is_numbered or letter in _SCHEDULES)

    def looks_random(self, symbol: Term, mean: Term) -> bool:
        patterns = {"": _RANDOM, "drawn": _ESTIMATE}
        return (
            mean.form in patterns and bool(patterns[mean.form].search(symbol.name)) and "*" not in symbol.name
        )

    def definition_of(self, symbol: Term) -> Term | None:
        return None

    def span(self, symbol: Term) -> str:
        return ""


def _is_label(index: Term) -> bool:
    return value_of(index) is not None or (
        index.is_plain
        and index.name not in INDEX_LETTERS
        and len(index.name) == 1
        and index.name not in "axyz"
    )
