"""SymPy's opinion, asked only after a numeric search found no failure and no undefined point."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from proofkit.language import Claim
from proofkit.language.domains import Arrays, Numbers
from proofkit.language.operators import COMPARISONS
from proofkit.language.tree import INFINITE, Bind, Call, Expr, free_names, walk

_CALLS_A_SECOND = 600_000


class _Stopped(BaseException):
    """Not an Exception, which SymPy would catch."""


def sympy_agrees(claim: Claim, seconds: float) -> str:
    """How SymPy shows the claim on its whole domain, or "" if it does not."""
    relation = claim.relation
    if not isinstance(relation, Call) or relation.op not in COMPARISONS or relation.op == "!=":
        return ""
    if (
        any(
            not isinstance(domain, Numbers | Arrays) or domain.op == "simplex"
            for _, domain in claim.variables
        )
        or len(list(walk(relation))) > 300
    ):
        return ""
    if any(_is_limit(node) and free_names(node) for node in walk(relation)):
        return ""
    from proofkit.search.sympy_form import shows

    return _limited(lambda: shows(claim, relation), int(seconds * _CALLS_A_SECOND / 3))


def _is_limit(expr: Expr) -> bool:
    """SymPy evaluates these for typical values of a parameter, and does not say which it leaves out."""
    if not isinstance(expr, Bind) or expr.op == "Diff":
        return False
    return expr.op not in ("Sum", "Product") or not set(expr.args).isdisjoint(INFINITE)


def _limited(work: Callable[[], str], calls: int) -> str:
    """SymPy has no time-out of its own, so its function calls are counted, which is also repeatable."""

    def count(frame: FrameType, event: str, arg: Any) -> None:
        nonlocal calls
        calls -= 1
        if calls < 0 and not frame.f_code.co_flags & inspect.CO_GENERATOR:  # a generator may swallow it
            raise _Stopped

    previous = sys.gettrace()
    sys.settrace(count)
    try:
        return work()
    except (_Stopped, Exception):  # SymPy signals that it cannot do something with errors of any kind
        return ""
    finally:
        sys.settrace(previous)
