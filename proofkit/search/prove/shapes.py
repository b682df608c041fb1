"""Looking into normal forms: their unknowns, their linear parts, and the facts that bear on them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache

from flint import fmpq

from proofkit.language import tree
from proofkit.language.tree import Bind, Call, Expr, Num, Var, call, num
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.polynomial import Atom, Monomial, Poly
from proofkit.trusted.algebra.terms import minus
from proofkit.trusted.evaluation.functions import SCALAR_OPS

TRANSCENDENTAL = ("exp", "log", "sin", "cos", "asin", "atan", "erf")


@lru_cache(maxsize=50_000)
def _unknowns(expr: Expr) -> tuple[Expr, ...]:
    if isinstance(expr, Num):
        return ()
    if isinstance(expr, Call) and expr.op in ("gamma", "binomial") and tree.free_names(expr):
        return (expr,)
    if isinstance(expr, Call) and (expr.op in SCALAR_OPS or expr.op in tree.CONSTANTS):
        return tuple(dict.fromkeys(found for arg in expr.args for found in _unknowns(arg)))
    return (expr,)


def unknowns(*polys: Poly) -> list[Expr]:
    """The variables, and the terms such as `a[t]` or `Expect(X)` that scalar reasoning treats alike."""
    atoms = [atom for poly in polys for atom in poly.atoms]
    atoms += [
        inner
        for atom in atoms
        if atom.op in ("norm", "fronorm") and atom.reduces
        for inner in atom.reduces[1].atoms
    ]
    return list(dict.fromkeys(found for atom in atoms for found in _unknowns(atom.expr)))


def depends(atom: Atom, unknown: Expr) -> bool:
    return unknown in _unknowns(atom.expr)


def is_transcendental(atom: Atom) -> bool:
    nodes = (node for node in tree.walk(atom.expr) if isinstance(node, Call) and node.op in TRANSCENDENTAL)
    return atom.op in SCALAR_OPS and any(map(_unknowns, nodes))


def unit(monomial: Monomial) -> Poly:
    return Poly({monomial: fmpq(1)})


def of_atom(atom: Atom) -> Poly:
    return Poly.product([(atom, 1)])


def by_degree(poly: Poly, unknown: Expr) -> dict[int, Poly] | None:
    """The coefficients, if `poly` is a polynomial in the unknown."""
    rows: dict[int, dict[Monomial, fmpq]] = {}
    for monomial, weight in poly.terms.items():
        moving = [(atom, k) for atom, k in monomial if depends(atom, unknown)]
        if moving and not (len(moving) == 1 and moving[0][0].expr == unknown and type(moving[0][1]) is int):
            return None
        rest = tuple(power for power in monomial if power not in moving)
        rows.setdefault(int(moving[0][1]) if moving else 0, {})[rest] = weight
    return {k: Poly(terms) for k, terms in rows.items()} if min(rows, default=0) >= 0 else None


def linear_in(poly: Poly, unknown: Expr) -> tuple[Poly, Poly] | None:
    """The slope and intercept."""
    found = by_degree(poly, unknown)
    return (found[1], found.get(0, Poly({}))) if found and max(found) == 1 else None


def root(slope: Poly, intercept: Poly) -> Expr:
    if slope.constant is not None:
        return intercept.scaled(-1 / slope.constant).expr
    return call("div", (-intercept).expr, slope.expr)


def zero_of(poly: Poly, unknown: Expr) -> list[Expr]:
    """Where a polynomial vanishes, if it is linear in a power, exponential or logarithm of the unknown."""
    moving = {tuple(power for power in monomial if depends(power[0], unknown)) for monomial in poly.terms} - {
        ()
    }
    if len(moving) != 1 or len(part := moving.pop()) != 1:
        return []
    ((atom, k),) = part
    slope = Poly({tuple(p for p in m if p != part[0]): c for m, c in poly.terms.items() if part[0] in m})
    value = root(slope, Poly({m: c for m, c in poly.terms.items() if part[0] not in m}))
    if atom.expr == call("exp", unknown):
        return [call("div", call("log", value), num(k))]
    value = value if k == 1 else call("pow", value, num(1 / Fraction(k)))
    if atom.expr == call("log", unknown):
        return [call("exp", value)]
    return [value, *[call("neg", value)] * (k % 2 == 0)] if atom.expr == unknown else []


def replaced(expr: Expr, values: Mapping[Expr, Expr]) -> Expr:
    """Replace whole terms. It is for the checker to say whether the result means what was hoped."""
    if expr in values:
        return values[expr]
    if isinstance(expr, Bind):
        return Bind(expr.op, expr.names, expr.body, tuple(replaced(arg, values) for arg in expr.args))
    return tree.with_children(expr, (replaced(part, values) for part in tree.children(expr)))


def other_side(context: Context, difference: Expr, term: Expr) -> Expr | None:
    """The value of `term` at which a difference vanishes. The term itself need not be defined."""
    stand_in = Var(context.fresh("v", difference))
    gap = context.declare(stand_in.name, tree.REAL).scalar_if_defined(replaced(difference, {term: stand_in}))
    line = gap and linear_in(gap, stand_in)
    return root(*line) if line else None


def known(context: Context) -> list[Poly]:
    """The scalar facts, each as a polynomial whose sign the context knows."""
    found: dict[Poly, None] = {}
    for fact, poly in context.facts.items():
        if (
            poly is not None
            and isinstance(fact, Call)
            and fact.args[0] != fact.args[1]
            and poly.constant is None
        ):
            found[-poly if fact.op in ("<", "<=") else poly] = None
    return list(found)


def related(context: Context, *polys: Poly) -> list[Poly]:
    """The facts that share an unknown with these polynomials, then with those facts, and so on."""
    reached, pending, found = set(unknowns(*polys)), known(context), []
    while near := [fact for fact in pending if not reached.isdisjoint(unknowns(fact))]:
        found += near
        reached.update(unknowns(*near))
        pending = [fact for fact in pending if fact not in near]
    return found


def terms_of(exprs: Iterable[Expr], *ops: str) -> list[Call | Bind]:
    """The distinct terms with one of these operators that stand outside every binder and statistic."""

    def visit(expr: Expr) -> Iterator[Call | Bind]:
        if isinstance(expr, Call | Bind):
            if expr.op in ops:
                yield expr
            if expr.op not in tree.STATISTICS:
                for arg in expr.args:
                    yield from visit(arg)

    return list(dict.fromkeys(found for expr in exprs for found in visit(expr)))


def opened(term: Bind, *values: Expr) -> Expr:
    return tree.substitute(term.body, dict(zip(term.names, values, strict=True)))


def plus(expr: Expr, count: int) -> Expr:
    return call("add", expr, num(count)) if count >= 0 else minus(expr, num(-count))


def is_variable(expr: Expr, context: Context, *kinds: str) -> bool:
    return isinstance(expr, Var) and context.domains[expr.name].op in kinds
