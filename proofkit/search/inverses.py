"""Solving an equation for a variable, or a part of one, by undoing what is done to it."""

from __future__ import annotations

from collections.abc import Iterator

from proofkit.language.tree import Call, Expr, Var, call, children, op_of


def root(term: Expr) -> str | None:
    """The variable of which a term such as `a[i][j]` or `f(x)` is a part."""
    while op_of(term) in ("index", "apply"):
        term = children(term)[0]
    return term.name if isinstance(term, Var) else None


def isolated(side: Expr, other: Expr) -> Iterator[tuple[Expr, Expr]]:
    """Each part of a variable that `side == other` can be solved for, with its solution."""
    level = [(side, other), (other, side)]
    while level:
        yield from ((term, solution) for term, solution in level if root(term))
        level = [step for term, solution in level for step in _undone(term, solution)]


def _undone(term: Expr, value: Expr) -> Iterator[tuple[Expr, Expr]]:
    match term:
        case Call("neg", (inner,)):
            yield inner, call("neg", value)
        case Call("add" | "mul" as op, parts) if 1 < len(parts) < 12:
            for k, part in enumerate(parts):
                rest = Call(op, (*parts[:k], *parts[k + 1 :])) if parts[2:] else parts[1 - k]
                yield part, call("add", value, call("neg", rest)) if op == "add" else call("div", value, rest)
        case Call("div", (above, below)):
            yield above, call("mul", value, below)
            yield below, call("div", above, value)
        case Call("log" | "exp" as op, (inner,)):
            yield inner, call("exp" if op == "log" else "log", value)
