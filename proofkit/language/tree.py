"""The immutable tree that holds every expression, relation and domain.

`Call.op` is one of:

- a constant, with no arguments: `pi`, `E`, `oo`;
- arithmetic: `add` and `mul` (two or more arguments), `neg`, `div`, `pow`; `a - b` is `add(a, neg(b))`;
- a relation: one of `COMPARISONS`, `and`, `or`, `not`, `independent`; a chain is an `and` of its links;
- a name in `FUNCTIONS`, such as `exp`, `trace` or `Prob`;
- `matmul`, `transpose`, `index(a, i)`, `index(A, i, j)`, `apply(f, x)` and `grad(f, x)`;
- a domain: one of `INTERVALS` (low, high), `int(interval)`, one of `ARRAYS` (its sizes), `random(values)`,
  `gaussian(size)`, `iid(count, values)`, `seq(first, last, values)` and `function(argument, *classes)`,
  where each class is one of `CLASSES`. `real` is the interval from `-oo` to `oo`.

`Bind.op` says what `Bind.args` are. They lie outside the scope of `Bind.names`.

| op | names | args |
|---|---|---|
| `Sum`, `Product`, `Integral` | the index | low, high |
| `Limit`, `Diff` | the variable | the point; `Diff(e, x)` has `Var("x")` here |
| `Normal` | the variable | mean, variance |
| `Normal2` | the pair | first variance, second variance, covariance |
| `All` | the variable | its domain |
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction

COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
RELATIONS = (*COMPARISONS, "and", "or", "not", "independent", "All")
CONSTANTS = ("pi", "E", "oo")
UNARY = (
    *("exp", "log", "sqrt", "Abs", "floor", "sign", "sin", "cos", "tan", "asin", "acos", "atan"),
    *("sinh", "cosh", "tanh", "erf", "erfc", "gamma", "factorial", "Phi", "phi", "relu", "step"),
)
MATRIX_UNARY = ("trace", "det", "inv", "eye", "norm", "opnorm", "fronorm", "smin", "smax", "lmin", "lmax")
STATISTICS = ("Expect", "Var", "Prob")
ABOUT_LAWS = (*STATISTICS, "independent")
# The number of arguments; None is two or more.
FUNCTIONS: dict[str, int | None] = {
    **dict.fromkeys((*UNARY, *MATRIX_UNARY, *STATISTICS), 1),
    **dict.fromkeys(("binomial", "dot", "hadamard", "grad"), 2),
    **dict.fromkeys(("Max", "Min", "independent")),
}
INTERVALS = ("[]", "[)", "(]", "()")
ARRAYS = {"vector": 1, "matrix": 2, "symmetric": 1, "psd": 1, "pd": 1}
RANDOM = ("random", "gaussian", "iid")
CLASSES = {"convex": 0, "smooth": 1, "strongly_convex": 1, "lipschitz": 1}


@dataclass(frozen=True, slots=True)
class Num:
    value: Fraction

    def __hash__(self) -> int:
        return hash(self.value.as_integer_ratio())  # far quicker than a fraction's own hash


@dataclass(frozen=True, slots=True)
class Var:
    name: str


@dataclass(frozen=True, slots=True)
class Call:
    op: str
    args: tuple[Expr, ...] = ()
    _hash: int = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "_hash", hash((self.op, self.args)))

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[type, tuple]:
        # String hashes differ between processes, so the cached one must not travel.
        return Call, (self.op, self.args)


@dataclass(frozen=True, slots=True)
class Bind:
    op: str
    names: tuple[str, ...]
    body: Expr
    args: tuple[Expr, ...]


Expr = Num | Var | Call | Bind
Domain = Call


def call(op: str, *args: Expr) -> Call:
    return Call(op, args)


def num(value: int | Fraction) -> Num:
    return Num(Fraction(value))


INFINITY = call("oo")
MINUS_INFINITY = call("neg", INFINITY)
REAL = call("()", MINUS_INFINITY, INFINITY)


def children(expr: Expr) -> tuple[Expr, ...]:
    """The direct parts of a node; a binder's body comes first."""
    if isinstance(expr, Bind):
        return (expr.body, *expr.args)
    return expr.args if isinstance(expr, Call) else ()


def with_children(expr: Expr, parts: Iterable[Expr]) -> Expr:
    if isinstance(expr, Bind):
        body, *args = parts
        return Bind(expr.op, expr.names, body, tuple(args))
    return Call(expr.op, tuple(parts)) if isinstance(expr, Call) else expr


def walk(expr: Expr) -> Iterator[Expr]:
    """Every node, parents first, left to right."""
    pending = [expr]
    while pending:
        node = pending.pop()
        yield node
        pending.extend(reversed(children(node)))


def free_names(*exprs: Expr) -> set[str]:
    names: set[str] = set()
    for expr in exprs:
        if isinstance(expr, Var):
            names.add(expr.name)
        elif isinstance(expr, Bind):
            names |= (free_names(expr.body) - set(expr.names)) | free_names(*expr.args)
        elif isinstance(expr, Call):
            names |= free_names(*expr.args)
    return names


def names_outside_laws(expr: Expr) -> set[str]:
    """The free variables that occur outside every statement about a law."""
    if isinstance(expr, Bind):
        return (names_outside_laws(expr.body) - set(expr.names)).union(*map(names_outside_laws, expr.args))
    if isinstance(expr, Call) and expr.op in ABOUT_LAWS:
        return set()
    return {expr.name} if isinstance(expr, Var) else set().union(*map(names_outside_laws, children(expr)))


def fresh_name(stem: str, taken: Iterable[str]) -> str:
    used = set(taken)
    return next(name for k in range(1, len(used) + 2) if (name := f"{stem}_{k}") not in used)


def substitute(expr: Expr, values: Mapping[str, Expr]) -> Expr:
    """Replace free variables all at once, renaming a bound one that would capture a value's variable."""
    if isinstance(expr, Var):
        return values.get(expr.name, expr)
    if not isinstance(expr, Bind):
        return with_children(expr, (substitute(part, values) for part in children(expr)))
    free = free_names(expr.body)
    inner = {name: value for name, value in values.items() if name in free and name not in expr.names}
    incoming = free_names(*inner.values())
    names: list[str] = []
    for name in expr.names:
        if name in incoming:
            inner[name] = renamed = Var(fresh_name(name, {*incoming, *free, *expr.names, *names}))
            name = renamed.name
        names.append(name)
    args = tuple(substitute(arg, values) for arg in expr.args)
    return Bind(expr.op, tuple(names), substitute(expr.body, inner), args)


def conjuncts(relation: Expr) -> tuple[Expr, ...]:
    """The links of a chain or the parts of an `and`; any other relation alone."""
    if isinstance(relation, Call) and relation.op == "and":
        return tuple(link for part in relation.args for link in conjuncts(part))
    return (relation,)
