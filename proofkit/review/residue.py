"""What is left of a step once all that its two sides share is taken away: the one fact that it needs."""

from __future__ import annotations

from collections.abc import Sequence

from proofkit.language.operators import REVERSED
from proofkit.reader.naming import is_not_negative
from proofkit.reader.terms import BINDERS, SCALAR, Term, joined, key, negated, renamed

_RISING = ("exp", "log", "sqrt", "floor", "ceil")
_REVERSED = REVERSED | {"==": "=="}


def residue(step: Term) -> Term:
    """A relation that implies the step where it is defined. It is meant for all values of bound variables."""
    while step.name in ("==", "<=", ">=") and (inner := _inside(step)):
        step = inner
    return step


def _between(sign: str, left: Term, right: Term) -> Term:
    return Term("relation", (left, right), sign, shape=SCALAR)


def _parts(term: Term, op: str) -> list[Term]:
    return list(term.args) if term.op == op else [term]


def _cancelled(
    left: Sequence[Term], right: Sequence[Term], cancels: Sequence[bool]
) -> tuple[list[Term], list[Term]]:
    kept, rest = [], list(right)
    for part, may in zip(left, cancels, strict=True):
        twin = next((other for other in rest if key(other) == key(part)), None)
        if twin and may:
            rest.remove(twin)
        else:
            kept.append(part)
    return kept, rest


def _inside(step: Term) -> Term | None:
    sign, (left, right) = step.name, step.args
    if key(left) == key(right):
        return None
    for op in ("add", "mul"):
        parts = _parts(left, op)
        cancels = [
            op == "add" or (part.shape == SCALAR and (sign == "==" or is_not_negative(part)))
            for part in parts
        ]
        kept, rest = _cancelled(parts, _parts(right, op), cancels)
        if len(kept) < len(parts) and (kept or rest):
            return _between(sign, joined(op, kept), joined(op, rest))
    if (left.op, len(left.args)) != (right.op, len(right.args)) or (
        left.op not in BINDERS and left.head != right.head
    ):
        return None
    if left.op == "neg":
        return _between(_REVERSED[sign], negated(left), negated(right))
    others = (
        (renamed(right.args[0], right.name, left.name), *right.args[1:]) if left.op in BINDERS else right.args
    )
    changed = [
        at for at, (one, other) in enumerate(zip(left.args, others, strict=True)) if key(one) != key(other)
    ]
    if (
        len(changed) != 1
        or left.op in ("symbol", "indicator", "add", "mul")
        or left.args[changed[0]].shape != others[changed[0]].shape
    ):
        return None
    rises = changed == [0] and (
        left.op in ("mean", "sum", "sup", "inf")
        or (left.op == "call" and left.name in _RISING)
        or (left.op == "div" and is_not_negative(left.args[1]))
    )
    is_end = left.op in (*BINDERS, "mean") and changed != [0]
    return (
        _between(sign, left.args[changed[0]], others[changed[0]])
        if (rises or sign == "==") and not is_end
        else None
    )
