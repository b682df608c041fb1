"""Arrays that a formula's shapes could only fit as numbers, as in CAB/(CB) or AB ≤ BA.

A product of them is kept whole, so that it is not commuted, and no rule for numbers opens a function of one.
"""

from __future__ import annotations

import re
from collections.abc import Mapping

from proofkit.reader.products import Misfit
from proofkit.reader.shapes import Prior, head_of, is_capital
from proofkit.reader.terms import MATRIX, SCALAR, SEALED, VECTOR, Head, Term, key, symbol, walk

ORDERED = r"\mathrm{ordered}"
_SAME_RESULT = 12  # the weight of one use there


def misread_arrays(term: Term, shapes: Mapping[Head, str], prior: Prior) -> dict[Head, str]:
    """The symbols that came out as numbers against their spelling or their use, each with that shape."""
    found = {}
    for leaf in dict.fromkeys(walk(term)):
        if leaf.op != "symbol" or leaf.form == SEALED or shapes.get(head_of(leaf)) != SCALAR:
            continue
        shape, weight = prior(leaf)
        is_spelt = re.match(r"(?:\\(?:hat|bar|tilde)\{)?\\(?:boldsymbol|vec|Sigma)", leaf.name)
        may_be_an_entry = leaf.form.count("#") > (is_capital(leaf) and "(" not in leaf.form)
        if (shape not in ("", SCALAR) and weight > _SAME_RESULT) or (is_spelt and not may_be_an_entry):
            found[head_of(leaf)] = MATRIX if is_capital(leaf) or shape == MATRIX else VECTOR
    return found


def in_order(term: Term, arrays: Mapping[Head, str]) -> Term:
    """`term` has its shapes. Raises `Misfit`."""
    term = term.with_args(in_order(arg, arrays) for arg in term.args)
    if term.op == "mul":
        shapes = [_shape(arg, arrays) for arg in term.args]
        if MATRIX in shapes and term.shape != SCALAR:
            raise Misfit("an array and a matrix that only fits as a number")
        factors = [arg for arg, shape in zip(term.args, shapes, strict=True) if shape]
        if len(factors) > 1:
            is_inner = [*filter(None, shapes)] == [VECTOR, VECTOR]
            whole = _unknown(ORDERED, sorted(factors, key=key) if is_inner else factors)
            numbers = [arg for arg in term.args if arg not in factors]
            return term.with_args((*numbers, whole)) if numbers else whole
    if (
        term.op in ("pow", "call")
        and _shape(term.args[0], arrays) == MATRIX
        and not _is_product(term.args[0])
    ):
        return _unknown(rf"\mathrm{{{term.name or 'power'}}}", term.args)
    return term


def _unknown(name: str, args: list[Term] | tuple[Term, ...]) -> Term:
    return symbol(name, f"({','.join('#' * len(args))})", *args).shaped(SCALAR)


def _is_product(term: Term) -> bool:
    """It may be a number in truth, as a row times a column is."""
    return any(part.name == ORDERED for part in walk(term))


def _shape(term: Term, arrays: Mapping[Head, str]) -> str:
    """Empty for a true number."""
    if term.shape != SCALAR:
        return ""
    if term.op == "symbol":
        is_of_arrays = term.name == r"\mathrm{power}" and _shape(term.args[0], arrays)
        return MATRIX if is_of_arrays else arrays.get(head_of(term), "")
    shapes = [_shape(arg, arrays) for arg in term.args]
    if term.op == "add" and all(map(_is_product, term.args)) and all(arg.op != "div" for arg in term.args):
        return MATRIX
    if term.op in ("add", "neg", "mul"):
        return next(filter(None, shapes), "")
    return shapes[0] if term.op in ("div", "sum", "mean") else ""
