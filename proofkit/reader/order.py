"""Arrays that a formula's shapes could only fit as numbers, as in CAB/(CB), AB ≤ BA or m/√v.

A product of them is kept whole, so that it is not commuted, and no rule for numbers opens a function of one.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence

from proofkit.reader.products import Misfit, unknown
from proofkit.reader.shape_rules import head_of
from proofkit.reader.shapes import Prior, is_capital
from proofkit.reader.terms import CROSSED, MATRIX, NOT_NEGATIVE, SCALAR, SEALED, VECTOR, Head, Term, key, walk

_ORDERED, _POWER = r"\mathrm{ordered}", r"\mathrm{power}"
_SAME_RESULT = 12  # the weight of one use there
_SPELT_AS_AN_ARRAY = re.compile(r"(?:\\(?:hat|bar|tilde)\{)?\\(?:boldsymbol|vec|Sigma)")
_SECOND_MOMENT = re.compile(r"(?:\\\w+\{)*v\}*")


def misread_arrays(term: Term, shapes: Mapping[Head, str], prior: Prior) -> dict[Head, str]:
    """The symbols that came out as numbers, each with the shape that its spelling or its use gives it.

    That is empty for a number that the user has not vouched for.
    """
    found = {}
    for leaf in dict.fromkeys(walk(term)):
        if leaf.op != "symbol" or leaf.form == SEALED or shapes.get(head_of(leaf)) != SCALAR:
            continue
        shape, weight = prior(leaf)
        may_be_an_entry = leaf.form.count("#") > (is_capital(leaf) and "(" not in leaf.form)
        is_spelt = _SPELT_AS_AN_ARRAY.match(leaf.name) and not may_be_an_entry
        is_array = is_spelt or (shape not in ("", SCALAR) and weight > _SAME_RESULT)
        found[head_of(leaf)] = (
            "" if not is_array else MATRIX if is_capital(leaf) or shape == MATRIX else VECTOR
        )
    return found


def beside_misread(term: Term, arrays: Mapping[Head, str]) -> set[Head]:
    """The matrices in bold that were read as such, and that a misread matrix multiplies."""
    return {
        head_of(factor)
        for product in walk(term)
        if product.op == "mul" and any(arrays.get(head_of(factor)) == MATRIX for factor in product.args)
        for factor in product.args
        if _SPELT_AS_AN_ARRAY.match(factor.name) and is_capital(factor) and head_of(factor) not in arrays
    }


def has_a_cross_product(term: Term, vectors: Collection[Head]) -> bool:
    """Between two vectors, × is no inner product. `term` has no shapes yet."""

    def is_a_vector(factor: Term) -> bool:
        if factor.op in ("add", "neg", "mul"):
            return any(map(is_a_vector, factor.args)) and all(x.op != "transpose" for x in factor.args)
        return factor.op == "symbol" and head_of(factor) in vectors

    return any(part.form == CROSSED and all(map(is_a_vector, part.args)) for part in walk(term))


def in_order(term: Term, arrays: Mapping[Head, str]) -> Term:
    """`term` has its shapes. Raises `Misfit`."""
    term = term.with_args(in_order(arg, arrays) for arg in term.args)
    if term.op in ("mul", "div") and term.shape != SCALAR:
        return _with_an_array(term, arrays)
    if term.op == "mul":
        return _whole(term, arrays)
    shape = _shape(term.args[0], arrays) if term.op in ("pow", "call") else ""
    if shape == MATRIX and not _is_product(term.args[0]):
        return unknown(rf"\mathrm{{{term.name}}}" if term.name else _POWER, term.args, SCALAR)
    if shape == VECTOR and term.name == "Abs":
        return unknown(r"\mathrm{normbars}", term.args, SCALAR, NOT_NEGATIVE)
    return term


def _whole(product: Term, arrays: Mapping[Head, str]) -> Term:
    factors = [arg for arg in product.args if _shape(arg, arrays)]
    if len(factors) < 2:
        return product
    is_inner = [_shape(factor, arrays) for factor in factors] == [VECTOR, VECTOR]
    return _replaced(
        product, factors, unknown(_ORDERED, sorted(factors, key=key) if is_inner else factors, SCALAR)
    )


def _with_an_array(term: Term, arrays: Mapping[Head, str]) -> Term:
    """A factor that may act on the array, entry by entry or as a matrix, cannot be taken out of it."""
    if any(_shape(arg, arrays) == MATRIX for arg in term.args):
        raise Misfit("an array and a matrix that only fits as a number")
    factors = [
        arg for arg in term.args if arg.shape != SCALAR or _shape(arg, arrays) or _may_act(arg, arrays)
    ]
    if len(factors) < 2:
        return term
    whole = unknown("/" if term.op == "div" else _ORDERED, factors, term.shape)
    return _replaced(term, factors, whole)


def _replaced(product: Term, factors: Sequence[Term], whole: Term) -> Term:
    numbers = [arg for arg in product.args if arg not in factors]
    return product.with_args((*numbers, whole)) if numbers else whole


def _may_act(factor: Term, arrays: Mapping[Head, str]) -> bool:
    """The √v of an adaptive method is taken by entries, and exp(tA), B^k or (H + λ)^{-1} is a matrix."""
    if factor.op in ("symbol", "norm", "inner", "sum") or not any(x.head in arrays for x in _terms(factor)):
        return False
    is_a_root = factor.name == "sqrt" and any(
        part.op == "symbol" and _SECOND_MOMENT.fullmatch(part.name) and part.form in ("", "_#")
        for part in _terms(factor.args[0])
    )
    is_of_a_matrix = factor.name in ("exp", "sqrt") or factor.op in ("add", "pow")
    is_iterated = (
        factor.op == "pow" and factor.args[0].name in ("B", "P", "W") and factor.args[1].op != "number"
    )
    return (
        is_a_root
        or is_iterated
        or (is_of_a_matrix and any(x.is_plain and x.name in ("A", "H") for x in _terms(factor)))
        or any(_may_act(arg, arrays) for arg in factor.args)
    )


def _terms(term: Term) -> list[Term]:
    """Its symbols, less those that a norm or an inner product has made numbers of."""
    if term.op in ("symbol", "norm", "inner"):
        return [term] if term.shape == SCALAR else []
    return [part for arg in term.args for part in _terms(arg)]


def _is_product(term: Term) -> bool:
    """It may be a number in truth, as a row times a column is."""
    return any(part.name == _ORDERED for part in walk(term))


def _shape(term: Term, arrays: Mapping[Head, str]) -> str:
    """What a seeming number is in truth. Empty for a true number, and for an array that is read as such."""
    if term.shape != SCALAR:
        return ""
    if term.op == "symbol":
        is_of_arrays = term.name in (_POWER, r"\mathrm{exp}", r"\mathrm{sqrt}") and _shape(
            term.args[0], arrays
        )
        return MATRIX if is_of_arrays else arrays.get(head_of(term), "")
    if term.op == "add" and all(_is_product(arg) and arg.op != "div" for arg in term.args):
        return MATRIX
    if term.op in ("add", "neg", "mul", "div") or term.name == "sqrt":
        return next(filter(None, (_shape(arg, arrays) for arg in term.args)), "")
    return _shape(term.args[0], arrays) if term.op in ("sum", "mean", "pow") else ""
