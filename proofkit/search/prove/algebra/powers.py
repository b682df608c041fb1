"""Comparing high powers of sums without expanding them.

For `(u + v)**33 < (u + v + w + 1)**55`, it is enough that 0 < a < b and 1 < b give a**33 < b**55.
"""

from __future__ import annotations

from functools import partial
from itertools import combinations

from proofkit.language.domains import REAL
from proofkit.language.tree import (
    ONE,
    ZERO,
    Bind,
    Call,
    Expr,
    Num,
    Var,
    call,
    children,
    free_names,
    joined,
    minus,
    num,
    op_of,
)
from proofkit.search.prove import shapes
from proofkit.search.prove.algebra import combination, lemmas
from proofkit.search.prove.script import Script, Stuck

_HIGH = 5
_MAX_BASES = 4


def by_naming_bases(script: Script) -> None:
    """Reads only the goal as it is written, so it may be tried before that has a normal form."""
    powers = [term for term in shapes.terms_of([script.comparison], "pow") if _is_whole_power(term)]
    of_sums = (k for base, k in (term.args for term in powers) if not isinstance(base, Var))
    if not any(isinstance(k, Num) and abs(k.value) >= _HIGH for k in of_sums):
        raise Stuck
    bases = list(dict.fromkeys(term.args[0] for term in powers))
    letters = lemmas.fresh_letters(script, len(bases))
    names: dict[Expr, Expr] = dict(zip(bases, letters, strict=True))
    conclusion = shapes.replaced(script.comparison, names)
    if len(bases) > _MAX_BASES or not free_names(conclusion) <= free_names(*letters):
        raise Stuck
    pairs = [*((base, num(k)) for base in bases for k in (0, 1)), *combinations(bases, 2)]
    premises = [shapes.replaced(order, names) for pair in pairs if (order := _order(script, *pair))]
    exponents = {int(abs(k.value)) for _, k in (term.args for term in powers) if isinstance(k, Num)}
    proof = partial(_by_monotone_powers, orders=premises, exponents=sorted({0, *exponents}))
    lemma = lemmas.have_for_all(script, dict.fromkeys(letters, REAL), premises, conclusion, proof)
    lemmas.use(script, lemma, bases)
    script.close("evident")


def _by_monotone_powers(script: Script, orders: list[Expr], exponents: list[int]) -> None:
    """Raise each comparison to each power, and compare the powers of a base by its side of 1."""
    for order in orders:
        high, low = children(order)[:: 1 if ">" in op_of(order) else -1]
        if low == ZERO or high == ZERO or not script.evident(call(">=", low, ZERO)):
            continue
        base = high if low == ONE else low if high == ONE else None
        for j, k in combinations(exponents, 2) if base else ((0, k) for k in exponents[1:]):
            values = {"a": low, "b": high, "n": num(k - j), "c": call("pow", base or ONE, num(j))}
            script.spend(60 * (k - j))
            mixed = [shapes.formula("c*a**i*b**(n - 1 - i)", i=num(i), **values) for i in range(k - j)]
            difference = shapes.formula("c*(b**n - a**n)", **values)
            factors = [minus(high, low), script.scalar(joined("add", mixed))]
            strict = op_of(order) in "<>" and script.evident(call(">", values["c"], ZERO))
            script.have(
                call(">" if strict else ">=", difference, ZERO), partial(lemmas.by_product, factors=factors)
            )
    if not script.attempt(combination.linear):
        combination.nonlinear(script)


def _is_whole_power(term: Call | Bind) -> bool:
    base, exponent = term.args
    return isinstance(exponent, Num) and exponent.value.denominator == 1 and bool(free_names(base))


def _order(script: Script, left: Expr, right: Expr) -> Expr | None:
    """The strongest comparison of the two that follows by adding facts."""
    relations = (call(op, left, right) for op in (">", "<", ">=", "<="))
    return next((r for r in relations if script.attempt(Script.have, r, lemmas.at_once)), None)
