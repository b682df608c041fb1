"""What becomes of a fact once its constants are taken to be positive, as provisos take them."""

from __future__ import annotations

import math
from collections.abc import Callable

from proofkit.reader.terms import Term, value_of


def speaks_against_provisos(fact: Term, is_constant: Callable[[Term], bool]) -> bool:
    """As "αβ <= 0" does, which they would contradict, and "β > -1", which they would narrow."""
    if fact.name not in ("<", "<=", "==", ">=", ">") or len(fact.args) != 2:
        return False
    left, right = (_sign(side, is_constant) for side in fact.args)
    if left is None or right is None or left == right:
        return False
    is_a_range = min(left, right) < 0 and any(side.op == "symbol" for side in fact.args)
    return is_a_range or fact.name == "==" or (left > right) == ("<" in fact.name)


def _sign(term: Term, is_constant: Callable[[Term], bool]) -> int | None:
    if term.op == "symbol":
        return 1 if is_constant(term) else None
    if (value := value_of(term)) is not None:
        return (value > 0) - (value < 0)
    if term.op == "pow" or term.name in ("sqrt", "Abs"):
        return 1 if _sign(term.args[0], is_constant) == 1 else None
    if term.op not in ("neg", "add", "mul", "div"):
        return None
    signs = [sign for arg in term.args if (sign := _sign(arg, is_constant)) is not None]
    if len(signs) < len(term.args):
        return None
    if term.op == "add":
        return signs[0] if len(set(signs)) == 1 else None
    return -signs[0] if term.op == "neg" else math.prod(signs)
