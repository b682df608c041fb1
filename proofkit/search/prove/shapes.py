"""Looking into normal forms: their unknowns, their linear parts, and the facts that bear on them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache, partial
from weakref import WeakKeyDictionary

from flint import fmpq

from proofkit.language import derivative, parse, tree
from proofkit.language.domains import REAL, Subset
from proofkit.language.operators import OPPOSITE, averages, is_relation, is_scalar, range_of
from proofkit.language.tree import (
    Bind,
    Call,
    Expr,
    Num,
    Var,
    call,
    children,
    free_names,
    minus,
    num,
    op_of,
    substitute,
    walk,
)
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.polynomial import ZERO, Atom, Monomial, Poly
from proofkit.trusted.numbers import SCALAR_OPS

TRANSCENDENTAL = ("exp", "log", "sin", "cos", "asin", "atan", "erf")
LENGTHS = ("norm", "fronorm")
INNER_PRODUCTS = ("dot", "trace")
_RELATED = (*LENGTHS, *INNER_PRODUCTS, "gamma", "binomial")


@lru_cache
def _template(text: str, names: tuple[str, ...]) -> Expr:
    return parse(text, names)


def formula(text: str, /, **values: Expr) -> Expr:
    """An expression of the claim language, with terms put for its names."""
    return substitute(_template(text, tuple(values)), values)


def size(expr: Expr) -> int:
    return sum(1 for _ in walk(expr))


def argument(atom: Atom) -> Expr:
    return children(atom.expr)[0]


@lru_cache(maxsize=50_000)
def _unknowns(expr: Expr) -> tuple[Expr, ...]:
    if isinstance(expr, Num):
        return ()
    if isinstance(expr, Call) and expr.op in ("gamma", "binomial") and tree.free_names(expr):
        return (expr,)
    if isinstance(expr, Call) and is_scalar(expr):
        return tuple(dict.fromkeys(found for arg in expr.args for found in _unknowns(arg)))
    return (expr,)


def unknowns(*polys: Poly) -> list[Expr]:
    """The variables, and the terms such as `a[t]` or `Expect(X)` that scalar reasoning treats alike."""
    atoms = [atom for poly in polys for atom in poly.atoms]
    atoms += [inner for square in squared_lengths(atoms) for inner in square.atoms]
    return list(dict.fromkeys(found for atom in atoms for found in _unknowns(atom.expr)))


def plain_unknowns(poly: Poly) -> list[Expr]:
    """Without the inner products that the square of a norm would bring in."""
    return list(dict.fromkeys(found for atom in poly.atoms for found in _unknowns(atom.expr)))


def written_unknowns(relation: Expr) -> list[Expr]:
    if isinstance(relation, Call) and is_relation(relation):
        return [found for part in relation.args for found in written_unknowns(part)]
    return list(_unknowns(relation))


def squared_lengths(atoms: Iterable[Atom]) -> list[Poly]:
    """The squares of the norms among these atoms, as inner products."""
    return [atom.reduces[1] for atom in atoms if atom.op in LENGTHS and atom.reduces]


def is_constant(atom: Atom) -> bool:
    return not _unknowns(atom.expr)


@lru_cache(maxsize=10_000)
def is_polynomial(relation: Expr) -> bool:
    """Whether it has only arithmetic, on variables that stand for themselves."""
    arithmetic = ("", "add", "neg", "mul", "div", "pow")
    nodes = list(walk(relation))
    powers = (node.args[1] for node in nodes if isinstance(node, Call) and node.op == "pow")
    plain = all(op_of(node) in (*arithmetic, *OPPOSITE, "and", "or", "not", "surely") for node in nodes)
    return plain and not free_names(*powers)


def is_linear(poly: Poly) -> bool:
    """Whether it is linear in unknowns that have no relations among themselves."""
    powers = (monomial for monomial in poly.terms if monomial)
    plain = all(_unknowns(a.expr) == (a.expr,) and a.op not in _RELATED for a in poly.atoms)
    return plain and all(len(monomial) == 1 and monomial[0][1] == 1 for monomial in powers)


def has_atom(poly: Poly, *ops: str) -> bool:
    return any(atom.op in ops for atom in poly.atoms)


def depends(atom: Atom, unknown: Expr) -> bool:
    return unknown in _unknowns(atom.expr)


def is_transcendental(atom: Atom) -> bool:
    nodes = (node for node in tree.walk(atom.expr) if isinstance(node, Call) and node.op in TRANSCENDENTAL)
    return atom.op in SCALAR_OPS and any(map(_unknowns, nodes))


def unit(monomial: Monomial) -> Poly:
    return Poly({monomial: fmpq(1)})


def of_atom(atom: Atom) -> Poly:
    return Poly.product([(atom, 1)])


def separated(monomial: Monomial, moves: Callable[[Atom], bool]) -> tuple[Monomial, Monomial]:
    """The moving and the fixed part of a monomial."""
    moving = tuple(power for power in monomial if moves(power[0]))
    return moving, tuple(power for power in monomial if power not in moving)


def grouped(poly: Poly, moves: Callable[[Atom], bool]) -> dict[Monomial, Poly]:
    """The coefficient of each moving part."""
    groups: dict[Monomial, dict[Monomial, fmpq]] = {}
    for monomial, weight in poly.terms.items():
        moving, fixed = separated(monomial, moves)
        groups.setdefault(moving, {})[fixed] = weight
    return {moving: Poly(terms) for moving, terms in groups.items()}


def moving_with(name: str) -> Callable[[Atom], bool]:
    return lambda atom: name in free_names(atom.expr)


def exponential_part(monomial: Monomial) -> Monomial:
    return tuple(power for power in monomial if power[0].op == "exp")


def sides(poly: Poly) -> tuple[Poly, Poly]:
    """P and N, with positive coefficients, such that the polynomial is P - N."""
    above = Poly({monomial: weight for monomial, weight in poly.terms.items() if weight > 0})
    return above, above - poly


def by_degree(poly: Poly, unknown: Expr) -> dict[int, Poly] | None:
    """The coefficients, if `poly` is a polynomial in the unknown."""
    coefficients = {}
    for moving, coefficient in grouped(poly, partial(depends, unknown=unknown)).items():
        match moving:
            case []:
                coefficients[0] = coefficient
            case [(atom, int(degree))] if atom.expr == unknown and degree > 0:
                coefficients[degree] = coefficient
            case _:
                return None
    return coefficients


def linear_in(poly: Poly, unknown: Expr) -> tuple[Poly, Poly] | None:
    """The slope and intercept."""
    if not any(atom.expr == unknown for atom in poly.atoms):
        return None
    found = by_degree(poly, unknown)
    return (found[1], found.get(0, ZERO)) if found and max(found) == 1 else None


def linear_in_term(poly: Poly, term: Expr) -> tuple[Poly, Poly] | None:
    """The same for an atom such as log(x), whatever else depends on x."""
    groups = grouped(poly, lambda atom: atom.expr == term)
    intercept = groups.pop((), ZERO)
    return (groups.popitem()[1], intercept) if [k for ((_, k),) in groups] == [1] else None


def root(slope: Poly, intercept: Poly) -> Expr:
    if slope.constant is not None:
        return intercept.scaled(-1 / slope.constant).expr
    return call("div", (-intercept).expr, slope.expr)


def zero_of(poly: Poly, unknown: Expr) -> list[Expr]:
    """Where a polynomial vanishes, if it is linear in a power, exponential or logarithm of the unknown."""
    groups = grouped(poly, partial(depends, unknown=unknown))
    intercept = groups.pop((), ZERO)
    if len(groups) != 1 or len(part := next(iter(groups))) != 1:
        return []
    ((atom, k),) = part
    value = root(groups[part], intercept)
    if atom.expr == call("exp", unknown):
        return [call("div", call("log", value), num(k))]
    if k != 1:
        value = call("pow", value, num(1 / Fraction(k)))
    if atom.expr == call("log", unknown):
        return [call("exp", value)]
    if atom.expr != unknown:
        return []
    return [value, call("neg", value)] if k % 2 == 0 else [value]


def replaced(expr: Expr, values: Mapping[Expr, Expr]) -> Expr:
    """Replace whole terms. It is for the checker to say whether the result means what was hoped."""
    if expr in values:
        return values[expr]
    if isinstance(expr, Bind):
        return Bind(expr.op, expr.names, expr.body, tuple(replaced(arg, values) for arg in expr.args))
    return tree.with_children(expr, (replaced(part, values) for part in tree.children(expr)))


def slope(expr: Expr, unknown: Expr, among: Iterable[Expr]) -> Expr:
    """The derivative in one unknown, with the others held fixed even where they mention it."""
    names = {term: str(position) for position, term in enumerate(among)}  # which no text can hold
    found = derivative(replaced(expr, {term: Var(name) for term, name in names.items()}), names[unknown])
    return replaced(found, {Var(name): term for term, name in names.items()})


def other_side(context: Context, difference: Expr, term: Expr) -> Expr | None:
    """The value of `term` at which a difference vanishes. The term itself need not be defined."""
    stand_in = Var(context.fresh("v", difference))
    gap = context.declare(stand_in.name, REAL).scalar_if_defined(replaced(difference, {term: stand_in}))
    line = gap and linear_in(gap, stand_in)
    return root(*line) if line else None


def at_point(context: Context, binder: Bind, point: Var) -> Context:
    """With a new variable that is any point of the binder's range."""
    if isinstance(domain := range_of(binder), Subset):
        return context.declare(point.name, domain.base).assume(domain.condition(point))
    return context.declare(point.name, domain)


# A context never changes, and every tactic asks for these.
_KNOWN: WeakKeyDictionary[Context, dict[Poly, list[Expr]]] = WeakKeyDictionary()


def _known(context: Context) -> dict[Poly, list[Expr]]:
    if context not in _KNOWN:
        polys = (
            -poly if op_of(fact) in ("<", "<=") else poly
            for fact, poly in context.facts.items()
            if poly is not None and poly.constant is None and not only_defines(fact)
        )
        _KNOWN[context] = {poly: unknowns(poly) for poly in polys}
    return _KNOWN[context]


def known(context: Context) -> list[Poly]:
    """The scalar facts, each as a polynomial whose sign the context knows."""
    return list(_known(context))


def related(context: Context, *polys: Poly) -> list[Poly]:
    """The facts that share an unknown with these polynomials, then with those facts, and so on."""
    reached, pending = set(unknowns(*polys)), list(_known(context).items())
    found: list[Poly] = []
    while near := [(fact, own) for fact, own in pending if not reached.isdisjoint(own)]:
        pending = [(fact, own) for fact, own in pending if reached.isdisjoint(own)]
        for fact, own in near:
            found.append(fact)
            reached.update(own)
    return found


def only_defines(fact: Expr) -> bool:
    """Whether a fact says no more than that some term is defined."""
    while isinstance(fact, Bind):
        fact = fact.body
    return isinstance(fact, Call) and fact.op == "==" and fact.args[0] == fact.args[1]


def outside_binders(expr: Expr) -> Iterator[Expr]:
    """The nodes that stand outside the body of every binder and statistic, parents first."""
    pending = [expr]
    while pending:
        node = pending.pop()
        yield node
        if isinstance(node, Call | Bind) and not averages(node):
            pending.extend(reversed(node.args))


@lru_cache(maxsize=20_000)
def compound_terms(expr: Expr) -> tuple[Call | Bind, ...]:
    return tuple(dict.fromkeys(node for node in outside_binders(expr) if isinstance(node, Call | Bind)))


def terms_of(exprs: Iterable[Expr], *ops: str) -> list[Call | Bind]:
    """The distinct terms with one of these operators that stand outside every binder and statistic."""
    return list(dict.fromkeys(term for expr in exprs for term in compound_terms(expr) if term.op in ops))


def binders_of(exprs: Iterable[Expr], *ops: str) -> list[Bind]:
    return [term for term in terms_of(exprs, *ops) if isinstance(term, Bind)]


def plus(expr: Expr, count: int) -> Expr:
    return call("add", expr, num(count)) if count >= 0 else minus(expr, num(-count))
