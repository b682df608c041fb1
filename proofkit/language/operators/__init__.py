"""The operators of the claim language: one record each, in files by subject.

A form that can be defined costs one record. The parser, the types, the printers, every evaluator and the
checker's normal form read it from `OPERATORS`. A primitive also costs a rule in each back end that is to
handle it, and the others refuse it.
"""

from functools import lru_cache

from proofkit.language.operators import (
    analytic,
    arithmetic,
    binders,
    information,
    matrices,
    piecewise,
    probability,
    quantified,
    relations,
)
from proofkit.language.operators.binders import OVER_DOMAINS, range_of
from proofkit.language.operators.quantified import ALONG_SIZES
from proofkit.language.operators.record import GrowthClass, Operator, Signs, Trend
from proofkit.language.operators.relations import COMPARISONS, OPPOSITE, REVERSED
from proofkit.language.tree import Bind, Call, Expr, Var, children

_TERMS = (arithmetic, analytic, piecewise, matrices, probability, information)
OPERATORS: dict[str, Operator] = {
    operator.name: operator
    for subject in (*_TERMS, relations, binders, quantified)
    for operator in subject.OPERATORS
}


def is_relation(expr: Expr) -> bool:
    return isinstance(expr, Call | Bind) and OPERATORS[expr.op].signature.relation


def is_scalar(expr: Expr) -> bool:
    """Whether this is a constant, or a function of numbers at its arguments."""
    return isinstance(expr, Call) and OPERATORS[expr.op].signature.entrywise


def averages(expr: Expr) -> bool:
    return isinstance(expr, Call) and OPERATORS[expr.op].averages


def is_conditional(expr: Expr) -> bool:
    return isinstance(expr, Call) and OPERATORS[expr.op].conditional


@lru_cache(maxsize=50_000)
def names_outside_laws(expr: Expr) -> frozenset[str]:
    """The free variables that occur outside every statement about a law, or in what one is given."""
    if isinstance(expr, Var):
        return frozenset((expr.name,))
    if isinstance(expr, Bind):
        return (names_outside_laws(expr.body) - set(expr.names)).union(*map(names_outside_laws, expr.args))
    if is_conditional(expr):
        return names_outside_laws(children(expr)[-1])
    return frozenset[str]().union(*map(names_outside_laws, () if averages(expr) else children(expr)))


__all__ = [
    "ALONG_SIZES",
    "COMPARISONS",
    "OPERATORS",
    "OPPOSITE",
    "OVER_DOMAINS",
    "REVERSED",
    "GrowthClass",
    "Operator",
    "Signs",
    "Trend",
    "averages",
    "is_conditional",
    "is_relation",
    "is_scalar",
    "names_outside_laws",
    "range_of",
]
