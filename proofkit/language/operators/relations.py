"""Comparisons and connectives."""

from functools import partial

from proofkit.language.operators.record import AND, COMPARISON, NOT, OR, Operator
from proofkit.language.operators.signatures import (
    COMPARED,
    CONNECTIVE,
    GROWTH,
    OF_RELATION,
    ORDERED,
    Signature,
)
from proofkit.language.sorts import TRUTH

_relation = partial(Operator, callable=False, measurable=True)
_comparison = partial(_relation, level=COMPARISON)

# The signs of the left side less the right at which each comparison holds.
COMPARISONS = {"==": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}
OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
REVERSED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}

OPERATORS = (
    _comparison("==", COMPARED, latex="="),
    _comparison("!=", COMPARED, latex=r"\ne"),
    _comparison("<", ORDERED, latex="<"),
    _comparison("<=", ORDERED, latex=r"\le"),
    _comparison(">", ORDERED, latex=">"),
    _comparison(">=", ORDERED, latex=r"\ge"),
    _relation("and", CONNECTIVE, infix=" and ", level=AND),
    _relation("or", CONNECTIVE, infix=" or ", level=OR),
    _relation("not", OF_RELATION, level=NOT),
    # One constant serves every outcome, and every point that agrees on the variables after the two sides.
    Operator("lesssim", GROWTH, latex=r"\lesssim", averages=True),
    # A function has the classes that a domain lists. The second argument is that domain.
    Operator(
        "belongs",
        Signature(2, lambda place, args: TRUTH, takes="anything", relation=True),
        callable=False,
        latex=r"#1 \in #2",
    ),
)
