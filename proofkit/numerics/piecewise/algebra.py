"""Rewriting of formulas in `x` into a small core, with like terms collected.

The core is `add`, `mul`, `pow` with a rational exponent, `pi`, `SMOOTH` and `SWITCHES`. Rewriting keeps
the value wherever the formula is defined, but may define it elsewhere too: `0*log(x)` becomes 0.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, reduce

from flint import fmpq, fmpq_poly

from proofkit.language.errors import InputError
from proofkit.language.tree import Bind, Call, Expr, Num, Var, call, num, substitute

X = Var("x")
ZERO, ONE, HALF, PI = num(0), num(1), Fraction(1, 2), call("pi")
SMOOTH = ("exp", "log", "sin", "cos", "atan", "asin", "tanh", "erf", "erfc", "gamma")
SWITCHES = ("Abs", "Max", "Min", "step", "sign", "floor")
MAX_DEGREE = 200
MAX_TERMS = 200
_AT_ZERO = {"exp": 1, "cos": 1, "erfc": 1, "sin": 0, "atan": 0, "asin": 0, "tanh": 0, "erf": 0}


def operands(op: str, expr: Expr) -> tuple[Expr, ...]:
    return expr.args if isinstance(expr, Call) and expr.op == op else (expr,)


def exponent_of(node: Call) -> Fraction:
    exponent = node.args[1]
    if not isinstance(exponent, Num):
        raise TypeError("a power in the core has a rational exponent")
    return exponent.value


def split_coefficient(term: Expr) -> tuple[Fraction, Expr]:
    first, *rest = operands("mul", term)
    return (first.value, multiply(*rest)) if isinstance(first, Num) else (Fraction(1), term)


def add(*terms: Expr) -> Expr:
    totals: dict[Expr, Fraction] = {}
    for term in terms:
        for part in operands("add", term):
            coefficient, rest = split_coefficient(part)
            totals[rest] = totals.get(rest, Fraction(0)) + coefficient
    kept = [multiply(Num(coefficient), rest) for rest, coefficient in totals.items() if coefficient]
    return call("add", *kept) if len(kept) > 1 else kept[0] if kept else ZERO


def multiply(*factors: Expr) -> Expr:
    coefficient, rest = Fraction(1), []
    for factor in factors:
        for part in operands("mul", factor):
            if isinstance(part, Num):
                coefficient *= part.value
            else:
                rest.append(part)
    if not coefficient or not rest:
        return Num(coefficient)
    if coefficient == 1:
        return rest[0] if len(rest) == 1 else call("mul", *rest)
    if len(rest) == 1 and len(terms := operands("add", rest[0])) > 1:
        return add(*(multiply(Num(coefficient), term) for term in terms))
    return call("mul", Num(coefficient), *rest)


def negate(expr: Expr) -> Expr:
    return multiply(num(-1), expr)


def subtract(left: Expr, right: Expr) -> Expr:
    return add(left, negate(right))


def power(base: Expr, exponent: Fraction | int) -> Expr:
    if exponent in (0, 1):
        return base if exponent else ONE
    if isinstance(base, Num):
        if base == ONE or (base == ZERO and exponent > 0):
            return base
        if base.value and exponent.denominator == 1 and abs(int(exponent)) <= MAX_DEGREE:
            return Num(base.value ** int(exponent))
    return call("pow", base, num(exponent))


def apply(op: str, *args: Expr) -> Expr:
    """The core node `op(*args)` of core arguments."""
    if op == "add":
        return add(*args)
    if op == "mul":
        return multiply(*args)
    if op == "pow":
        return power(args[0], exponent_of(Call(op, args)))
    if args == (ZERO,) and op in _AT_ZERO:
        return num(_AT_ZERO[op])
    return ZERO if op == "log" and args == (ONE,) else Call(op, args)


def _over(top: Expr, bottom: Expr) -> Expr:
    return call("mul", top, call("pow", bottom, num(-1)))


def _root(expr: Expr) -> Expr:
    return _raise(expr, Num(HALF))


def _raise(base: Expr, exponent: Expr) -> Expr:
    exponent = simplify(exponent)
    if not isinstance(exponent, Num):
        return call("exp", exponent if base == call("exp", ONE) else call("mul", exponent, call("log", base)))
    if isinstance(base, Call) and base.op == "pow" and exponent.value.denominator > 1:
        inner = exponent_of(base)
        if inner > 0 and inner % 2 == 0:
            return call("pow", call("Abs", base.args[0]), Num(inner * exponent.value))
    return call("pow", base, exponent)


def _hyperbolic(arg: Expr, sign: int) -> Expr:
    falling = call("mul", num(sign), call("exp", call("mul", num(-1), arg)))
    return call("mul", Num(HALF), call("add", call("exp", arg), falling))


def _factorial(arg: Expr) -> Expr:
    return call("gamma", call("add", arg, ONE))


_DEFINITIONS: dict[str, Callable[..., Expr]] = {
    "E": lambda: call("exp", ONE),
    "neg": lambda a: call("mul", num(-1), a),
    "div": _over,
    "pow": _raise,
    "sqrt": _root,
    "relu": lambda a: call("Max", a, ZERO),
    "tan": lambda a: _over(call("sin", a), call("cos", a)),
    "acos": lambda a: call("add", call("mul", Num(HALF), PI), call("mul", num(-1), call("asin", a))),
    "sinh": lambda a: _hyperbolic(a, -1),
    "cosh": lambda a: _hyperbolic(a, 1),
    "Phi": lambda a: call("mul", Num(HALF), call("erfc", call("mul", num(-1), _root(Num(HALF)), a))),
    "phi": lambda a: _over(
        call("exp", call("mul", Num(-HALF), call("pow", a, num(2)))), _root(call("mul", num(2), PI))
    ),
    "factorial": _factorial,
    "Max": lambda *args: reduce(lambda a, b: call("Max", a, b), args),
    "Min": lambda *args: reduce(lambda a, b: call("Min", a, b), args),
}


@lru_cache(maxsize=4096)
def lower(expr: Expr) -> Expr:
    """The formula in core operations, with nothing cancelled."""
    if isinstance(expr, Var) and expr != X:
        raise InputError(f"the function may use only the variable x, but it uses {expr.name}")
    if isinstance(expr, Bind):
        return _unroll(expr)
    if not isinstance(expr, Call):
        return expr
    args = tuple(lower(arg) for arg in expr.args)
    if expr.op in _DEFINITIONS:
        return _DEFINITIONS[expr.op](*args)
    if expr.op not in ("add", "mul", "pi", *SMOOTH, *SWITCHES):
        raise InputError(f"{expr.op} cannot be used in a real function of x")
    return Call(expr.op, args)


def _unroll(node: Bind) -> Expr:
    ends = [simplify(lower(end)) for end in node.args] if node.op in ("Sum", "Product") else []
    whole = [int(end.value) for end in ends if isinstance(end, Num) and end.value.denominator == 1]
    if len(whole) != 2 or whole[1] - whole[0] >= MAX_TERMS:
        raise InputError(
            f"this {node.op} cannot be used in a function of x: "
            f"only a Sum or Product of up to {MAX_TERMS} terms between whole numbers can"
        )
    terms = (lower(substitute(node.body, {node.names[0]: num(k)})) for k in range(whole[0], whole[1] + 1))
    return call("add", ZERO, ZERO, *terms) if node.op == "Sum" else call("mul", ONE, ONE, *terms)


@lru_cache(maxsize=4096)
def simplify(core: Expr) -> Expr:
    return apply(core.op, *map(simplify, core.args)) if isinstance(core, Call) else core


def mirror(core: Expr) -> Expr:
    """The formula at -x."""
    return simplify(substitute(core, {"x": negate(X)}))


@lru_cache(maxsize=4096)
def polynomial(core: Expr) -> fmpq_poly | None:
    """The formula as a polynomial with rational coefficients, if it is one."""
    if isinstance(core, Num):
        return fmpq_poly([fmpq(core.value.numerator, core.value.denominator)])
    if not isinstance(core, Call):
        return fmpq_poly([0, 1])
    if core.op not in ("add", "mul", "pow"):
        return None
    parts = [part for arg in core.args if (part := polynomial(arg)) is not None]
    if len(parts) < len(core.args):
        return None
    if core.op != "pow":
        return reduce(lambda a, b: a + b if core.op == "add" else a * b, parts)
    exponent = exponent_of(core)
    fits = exponent.denominator == 1 and 0 <= exponent * max(parts[0].degree(), 1) <= MAX_DEGREE
    return parts[0] ** int(exponent) if fits else None


def degree(core: Expr) -> int | None:
    """A bound on the degree, if the formula is a polynomial whose coefficients are any constants."""
    if not isinstance(core, Call):
        return int(core == X)
    parts = [part for arg in core.args if (part := degree(arg)) is not None]
    if len(parts) < len(core.args):
        return None
    if core.op == "add" or not any(parts):
        return max(parts, default=0)
    if core.op == "mul":
        return sum(parts)
    if core.op == "pow" and exponent_of(core) in range(MAX_DEGREE):
        return parts[0] * int(exponent_of(core))
    return None


def stabilise(core: Expr, size: Callable[[Expr], float]) -> Expr:
    """The same function with the largest exponential taken out of each sum.

    `size` evaluates an exponent at the place of interest. For large x, `log(1 + exp(x))` becomes
    `x + log(exp(-x) + 1)`, which neither overflows nor meets a branch cut of the logarithm.
    """

    def join(exponent: Expr, rest: Expr) -> Expr:
        return multiply(apply("exp", exponent), rest)

    def factor(node: Expr) -> tuple[Expr, Expr]:
        if not isinstance(node, Call):
            return ZERO, node
        parts = [factor(arg) for arg in node.args]
        if node.op == "add":
            largest = max((exponent for exponent, _ in parts), key=size)
            return largest, add(*(join(subtract(exponent, largest), rest) for exponent, rest in parts))
        if node.op == "mul":
            return add(*(exponent for exponent, _ in parts)), multiply(*(rest for _, rest in parts))
        if node.op == "pow":
            return multiply(node.args[1], parts[0][0]), power(parts[0][1], exponent_of(node))
        if node.op == "exp":
            return join(*parts[0]), ONE
        if node.op == "log":
            return ZERO, add(parts[0][0], apply("log", parts[0][1]))
        return ZERO, apply(node.op, *(join(*part) for part in parts))

    return join(*factor(core))
