"""Claims as SymPy expressions, and what SymPy can show of them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import sympy as sp

from proofkit.language import Claim
from proofkit.language.tree import ARRAYS, Bind, Call, Expr, Num, Var, free_names


def _matrix(x: Any) -> Any:
    return x if isinstance(x, sp.MatrixBase) else sp.Matrix([[x]])


def _density(x: Any) -> Any:
    return sp.exp(-(x**2) / 2) / sp.sqrt(2 * sp.pi)


_SAME = (
    "exp log sqrt Abs floor sign sin cos tan asin acos atan sinh cosh tanh erf erfc gamma factorial binomial"
)
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(sp, name) for name in (*_SAME.split(), "Max", "Min")},
    "pi": lambda: sp.pi,
    "E": lambda: sp.E,
    "oo": lambda: sp.oo,
    "add": lambda first, *rest: sum(rest, first),
    "mul": lambda *factors: sp.prod(factors),
    "neg": lambda x: -x,
    "div": lambda x, y: x / y,
    "pow": lambda x, y: x**y,
    # SymPy integrates Heaviside wrongly at an end of the range.
    "step": lambda x: sp.Piecewise((1, x > 0), (0, True)),
    "relu": lambda x: sp.Piecewise((x, x > 0), (0, True)),
    "phi": _density,
    "Phi": lambda x: (1 + sp.erf(x / sp.sqrt(2))) / 2,
    "matmul": lambda a, b: _matrix(a) * _matrix(b),
    "transpose": lambda a: _matrix(a).T,
    "trace": lambda a: _matrix(a).trace(),
    "det": lambda a: _matrix(a).det(),
    "inv": lambda a: _matrix(a).adjugate() / _matrix(a).det(),
    "eye": sp.eye,
    "dot": lambda a, b: _matrix(a).dot(_matrix(b)),
    "hadamard": lambda a, b: _matrix(a).multiply_elementwise(_matrix(b)),
    "index": lambda a, i, j=1: _matrix(a)[int(i) - 1, int(j) - 1],
    **dict.fromkeys(("norm", "fronorm"), lambda a: sp.sqrt(sum(x**2 for x in _matrix(a)))),
}


def to_sympy(expr: Expr, symbols: Mapping[str, Any]) -> Any:
    """Raises KeyError for a form that SymPy lacks. SymPy cancels as it builds, so definedness is lost."""
    if isinstance(expr, Num):
        return sp.Rational(expr.value.numerator, expr.value.denominator)
    if isinstance(expr, Var):
        return symbols[expr.name]
    args = [to_sympy(arg, symbols) for arg in expr.args]
    value = _binder(expr, args, symbols) if isinstance(expr, Bind) else _FUNCTIONS[expr.op](*args)
    return value[0, 0] if isinstance(value, sp.MatrixBase) and value.shape == (1, 1) else value


def _binder(expr: Bind, args: list[Any], symbols: Mapping[str, Any]) -> Any:
    x = sp.Dummy(integer=True) if expr.op in ("Sum", "Product") else sp.Dummy(real=True)
    if expr.op == "Limit" and args[0] == sp.oo:
        x = sp.Dummy(positive=True)

    def body(*points: Any) -> Any:
        return to_sympy(expr.body, {**symbols, **dict(zip(expr.names, points, strict=True))})

    match expr.op:
        # SymPy takes a sum that runs backwards to be negative, where ours is empty.
        case "Sum" | "Product" if args[1] == sp.oo or (args[1] - args[0] + 1).is_nonnegative:
            return (sp.summation if expr.op == "Sum" else sp.product)(body(x), (x, *args))
        case "Integral":
            return sp.integrate(body(x), (x, *args))
        case "Diff":
            return sp.diff(body(x), x).subs(x, args[0])
        case "Limit":
            return sp.limit(body(x), x, args[0], **({"dir": "+-"} if args[0].is_finite else {}))
        case "Normal":
            return sp.integrate(
                sp.expand(body(args[0] + sp.sqrt(args[1]) * x) * _density(x)), (x, -sp.oo, sp.oo)
            )
    raise KeyError(expr.op)


def _cases(claim: Claim) -> list[dict[str, Any]]:
    """Symbols that cover the domains. A closed end and each sign are cases of their own, if there are few."""
    cases: list[dict[str, Any]] = [{}]
    used = free_names(claim.relation, *(domain for _, domain in claim.variables))
    for name, domain in claim.variables:
        if name in used:
            cases = [
                {**case, name: x} for case in cases for x in _covers(domain, case, split=len(cases) <= 4)
            ]
    return cases


def _covers(domain: Any, symbols: Mapping[str, Any], split: bool) -> list[Any]:
    if domain.op in ARRAYS:
        height, width = (int(to_sympy(size, symbols)) for size in (domain.args[0], domain.args[-1]))
        width = 1 if domain.op == "vector" else width
        if height * width > 16:
            raise KeyError(domain.op)
        entries = sp.Matrix(height, width, lambda i, j: sp.Dummy(real=True))
        return [entries if domain.op in ("vector", "matrix") else entries + entries.T]
    span = domain.args[0] if domain.op == "int" else domain
    low, high = (to_sympy(end, symbols) for end in span.args)
    if domain.op == "int":
        if not low.is_integer:
            return [sp.Dummy(integer=True)]
        first = low + int(span.op[0] == "(")
        return [first, first + sp.Dummy(integer=True, positive=True)]
    p = sp.Dummy(positive=True)
    ends = [end for end, bracket in zip((low, high), span.op, strict=True) if bracket in "[]"]
    if not split and (ends or (low.is_infinite and high.is_infinite)):
        return [sp.Dummy(real=True)]
    if low.is_infinite:
        return [p, -p, sp.Integer(0)] if high.is_infinite else [high - p, *ends]
    return [low + p if high.is_infinite else (low + high * p) / (1 + p), *ends]


def _has_sign(gap: Any, op: str) -> bool:
    if isinstance(gap, sp.MatrixBase):
        return all(_has_sign(entry, op) for entry in gap)
    if gap.has(sp.nan, sp.zoo, sp.oo, -sp.oo, sp.AccumBounds, sp.Limit):
        return False
    for rewrite in (
        lambda x: x,
        sp.together,
        sp.factor,
        sp.simplify,
        lambda x: sp.simplify(x.rewrite(sp.exp)),
    ):
        form = rewrite(gap)
        if (form == 0 and "=" in op) or (
            op != "==" and (form.is_nonnegative if "=" in op else form.is_positive)
        ):
            return True
    return False


def shows(claim: Claim, relation: Call) -> str:
    """The premises are not used: what holds on all of the domains holds under them too."""
    for symbols in _cases(claim):
        left, right = (to_sympy(side, symbols) for side in relation.args)
        if not _has_sign(left - right if ">" in relation.op else right - left, relation.op):
            return ""
    finding = "is 0" if relation.op == "==" else "has the right sign"
    return f"SymPy finds that the difference of the sides {finding}"
