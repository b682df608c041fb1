"""Claims as SymPy expressions, and what SymPy can show of them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

import sympy as sp

from proofkit.language import Claim
from proofkit.language.domains import Arrays
from proofkit.language.tree import Bind, Call, Expr, free_names
from proofkit.numerics.sympy_functions import FUNCTIONS
from proofkit.trusted.interpretation.traversal import Interpretation
from proofkit.trusted.interpretation.values import Values


def _matrix(x: Any) -> Any:
    return x if isinstance(x, sp.MatrixBase) else sp.Matrix([[x]])


_OPERATIONS: dict[str, Callable[..., Any]] = {
    **FUNCTIONS,
    "oo": lambda: sp.oo,
    "add": lambda first, *rest: sum(rest, first),
    "mul": lambda *factors: sp.prod(factors),
    "neg": lambda x: -x,
    "div": lambda x, y: x / y,
    "matpow": lambda a, k: _matrix(a) ** int(k),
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


class _Symbolic(Interpretation):
    operations = frozenset(_OPERATIONS)

    def number(self, value: Fraction) -> Any:
        return sp.Rational(value.numerator, value.denominator)

    def is_number(self, value: Any) -> bool:
        return not isinstance(value, sp.MatrixBase)

    def operate(self, op: str, *args: Any) -> Any:
        if (op in FUNCTIONS or op not in _OPERATIONS) and not all(map(self.is_number, args)):
            raise self.refusal(f"`{op}` of an array")  # SymPy would not take it entry by entry
        value = _OPERATIONS[op](*args)
        return value[0, 0] if isinstance(value, sp.MatrixBase) and value.shape == (1, 1) else value

    def _parts(self, binder: Bind, values: Values) -> tuple[Callable[[Any], Any], list[Any]]:
        return self.body(binder, values), [self.value(arg, values) for arg in binder.args]

    def series(self, expr: Bind, values: Values) -> Any:
        (f, (low, high)), k = self._parts(expr, values), sp.Dummy(integer=True)
        if high != sp.oo and not (high - low + 1).is_nonnegative:
            raise self.refusal("SymPy takes a sum that runs backwards to be negative, where ours is empty")
        return (sp.summation if expr.op == "Sum" else sp.product)(f(k), (k, low, high))

    def integral(self, expr: Bind, values: Values) -> Any:
        (f, ends), x = self._parts(expr, values), sp.Dummy(real=True)
        return sp.integrate(f(x), (x, *ends))

    def slope(self, expr: Bind, values: Values) -> Any:
        (f, (point,)), x = self._parts(expr, values), sp.Dummy(real=True)
        return sp.diff(f(x), x).subs(x, point)

    def limit(self, expr: Bind, values: Values) -> Any:
        f, (point,) = self._parts(expr, values)
        x = sp.Dummy(positive=True) if point == sp.oo else sp.Dummy(real=True)
        return sp.limit(f(x), x, point, **({"dir": "+-"} if point.is_finite else {}))

    def normal(self, expr: Bind, values: Values) -> Any:
        (f, (mean, variance)), x = self._parts(expr, values), sp.Dummy(real=True)
        weighted = sp.expand(f(mean + sp.sqrt(variance) * x) * self.apply("phi", x))
        return sp.integrate(weighted, (x, -sp.oo, sp.oo))


def to_sympy(expr: Expr, symbols: Mapping[str, Any]) -> Any:
    """Raises Unhandled for a form that SymPy lacks. SymPy cancels as it builds, so definedness is lost."""
    return _Symbolic().value(expr, dict(symbols))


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
    if isinstance(domain, Arrays):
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
