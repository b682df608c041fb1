"""Rejects the terms on which no rule is sound: a `lesssim`, and a conditional mean whose version matters."""

from __future__ import annotations

from functools import lru_cache
from typing import cast

from proofkit.language import to_text
from proofkit.language.domains import Domain
from proofkit.language.operators import OPERATORS, is_conditional, is_relation, range_of
from proofkit.language.tree import Bind, Expr, children, free_names, op_of, ops_in
from proofkit.trusted.errors import Rejected


@lru_cache(maxsize=50_000)
def require_understood(expr: Expr) -> Expr:
    if "lesssim" in ops_in(expr):
        raise Rejected("the constant of a `lesssim` is chosen before any other step")
    if any(op in OPERATORS and OPERATORS[op].conditional for op in ops_in(expr)):
        _require_one_version(expr, frozenset(), about_laws=True)
    return expr


def _require_one_version(expr: Expr, uncountable: frozenset[str], about_laws: bool) -> None:
    """Uncountably many conditional means, read at one outcome, depend on which versions are taken."""
    if op_of(expr) == "lesssim" or (is_conditional(expr) and free_names(expr) & uncountable):
        raise Rejected(f"no rule knows `{to_text(expr):.200}` under this binder")
    about_laws &= op_of(expr) in ("All", "Exists", "and", "or", "not") and is_relation(expr)
    for position, part in enumerate(children(expr)):
        inner = uncountable
        if isinstance(expr, Bind) and not position and not about_laws:
            ranges = (range_of(expr, k) for k in range(len(expr.names)))
            inner |= {x for x, own in zip(expr.names, ranges, strict=True) if not cast(Domain, own).countable}
        _require_one_version(part, inner, about_laws)
