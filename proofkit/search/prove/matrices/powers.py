"""Powers of one matrix that stand side by side, which the normal form takes for unrelated letters."""

from __future__ import annotations

from itertools import pairwise

from proofkit.language.tree import ONE, Expr, children, op_of
from proofkit.search.prove import shapes
from proofkit.search.prove.matrices import operands, words
from proofkit.search.prove.script import Script
from proofkit.trusted.algebra.polynomial import Poly


def add_facts(script: Script) -> bool:
    if script.context.by_entries or not shapes.terms_of([script.goal.relation], "matpow"):
        return False
    form = script.normal(script.difference)
    if isinstance(form, Poly):
        products = [*map(words.spelled, shapes.terms_of(shapes.unknowns(form), *shapes.INNER_PRODUCTS))]
    else:
        products = [[letter.source for letter in word if not letter.transposed] for word in form.terms]
    added = False
    for pair in (pair for word in products for pair in pairwise(word)):
        (base, k), (other, j) = map(_power, pair)
        if base == other and (k, j) != (ONE, ONE):
            added |= script.offer("powers_of_matrix", n=operands.shape(script, base)["n"], A=base, k=k, j=j)
    return added


def _power(letter: Expr) -> tuple[Expr, ...]:
    return children(letter) if op_of(letter) == "matpow" else (letter, ONE)
