"""What is evidently known from a σ-algebra, and what is evidently independent.

A block is a term that generates a σ-algebra: a random term, a family, or a member of a filtration.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import combinations

from proofkit.language import sorts
from proofkit.language.domains import (
    REAL,
    Copies,
    Domain,
    Filtrations,
    Gaussian,
    Integers,
    Laws,
    declared_domain,
)
from proofkit.language.operators import is_conditional, range_of
from proofkit.language.outcomes import as_random, at_outcome
from proofkit.language.tree import Bind, Call, Expr, Var, call, children, free_names, op_of, opened, walk
from proofkit.trusted.algebra import arrays, members
from proofkit.trusted.algebra.choices import holds
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.growth import takes_finitely_many_values
from proofkit.trusted.algebra.polynomial import ONE, ZERO, Poly
from proofkit.trusted.algebra.terms import canonical
from proofkit.trusted.errors import Rejected

OPS = ("joint_entropy", "density")
RELATIONS = ("known", "independent", "independent_members")
Blocks = Sequence[Expr]
_MAX_FACTORS = 6
_BUT = "all but"  # the members of a family other than one


def normal(context: Context, expr: Call) -> Poly:
    if expr.op == "density":
        term = Call(expr.op, tuple(arrays.plain(context, arg) for arg in expr.args))
        if _is_absolutely_continuous(context, term):
            return context.atom(term)
    elif parts := blocks(context, expr.args[0]):
        term = call(expr.op, Call("tuple", parts))
        inner, outcomes = context.outcome()
        if takes_finitely_many_values(inner, at_outcome(term.args[0], outcomes), outcomes.values()):
            return context.atom(term)
    else:
        return ZERO
    context.need_defined(term if context.is_defined(expr) or context.is_defined(term) else expr)
    return context.atom(term)


def _is_absolutely_continuous(context: Context, density: Call) -> bool:
    """A divergence is defined only then, and a density is then defined wherever its laws may have values."""
    laws = density.args[:2]
    own = [declared_domain(law, context.domains) for law in laws]
    inside = isinstance(own[1], Laws) and members.is_declared_in(context, density.args[2], own[1].values)
    return inside and context.is_defined(Call("KL_of_laws", laws))


def blocks(context: Context, term: Expr) -> tuple[Expr, ...]:
    """The random parts of a term or a tuple, each in its normal form, and so defined."""
    found = {_block(context, part) for part in _parts(term)}
    return tuple(sorted(filter(context.is_random, found), key=repr))


def _parts(term: Expr) -> tuple[Expr, ...]:
    return children(term) if op_of(term) == "tuple" else (term,)


def _block(context: Context, term: Expr) -> Expr:
    match term:
        case Call("index", (owner, time)) if isinstance(declared_domain(owner, context.domains), Filtrations):
            whole = members.located(context, owner)[0]
            return canonical(call("index", whole, members.argument(context, time, Filtrations.TIMES)))
        case Var(name) if not sorts.holds_values(context.domains[name].sort):
            return term
    with context.at_an_outcome() as (inner, outcomes):
        return canonical(as_random(arrays.plain(inner, at_outcome(term, outcomes)), outcomes))


def is_evident(context: Context, relation: Call) -> bool:
    found = [blocks(context, arg) for arg in relation.args]
    if relation.op == "known":
        return all(is_known(context, part, found[1]) for part in found[0])
    if relation.op == "independent_members":
        return relation.args[0] in _with_independent_members(context)
    later = ([part for parts in found[k + 1 :] for part in parts] for k in range(len(found)))
    return all(are_independent(context, *pair) for pair in zip(found, later, strict=True))


def is_known(context: Context, term: Expr, given: Blocks, used: frozenset[Expr] = frozenset()) -> bool:
    """Whether a defined term is evidently known from `given`. What is made of known terms is known."""
    if not context.is_random(term):
        return True
    if any(_is_part(context, term, block) for block in given):
        return True
    for fact in context.facts:
        if isinstance(fact, Call) and fact.op == "known" and fact not in used:
            stated, source = map(_parts, fact.args)
            if any(_is_part(context, term, part) for part in stated) and all(
                is_known(context, part, given, used | {fact}) for part in source
            ):
                return True
    if isinstance(term, Bind):
        return _is_known_inside(context, term, given, used)
    # A random function could hide a different null set at each of uncountably many points.
    if op_of(term) in ("apply", "grad") and context.is_random(children(term)[0]):
        return False
    parts = _parts(children(term)[-1]) if is_conditional(term) else children(term)
    return bool(parts) and all(is_known(context, part, given, used) for part in parts)


def _is_known_inside(context: Context, term: Bind, given: Blocks, used: frozenset[Expr]) -> bool:
    if not all(is_known(context, arg, given, used) for arg in term.args):
        return False
    names = []
    for position in range(len(term.names)):
        domain: Domain = range_of(term, position)
        if context.is_random(domain) or domain.op == "subset":
            domain = Integers("int", (REAL,)) if domain.countable else REAL
        names.append(Var(context.fresh("k", term, *given)))
        context = context.declare(names[-1].name, domain)
    return is_known(context, opened(term, *names), given, used)


def _is_part(context: Context, term: Expr, block: Expr) -> bool:
    match term, block:
        case Call("index" | "apply", (owner, k)), _ if not context.is_random(k) and _has_member(
            context, owner, k, block
        ):
            return True
        case Call("apply", (f, *points)), Call("apply", (g, *others)) if f == g:
            if not any(map(context.is_random, (*points, *others))):
                return all(holds(context, call("==", *pair)) for pair in zip(points, others, strict=True))
    if canonical(term) == canonical(block):
        return True
    compound = op_of(term) not in ("", "index") and op_of(block) not in ("", "index", _BUT)
    if compound and free_names(term) == free_names(block):
        with suppress(Rejected):
            return _block(context, term) == _block(context, block)
    return False


def _has_member(context: Context, owner: Expr, k: Expr, block: Expr) -> bool:
    match block:
        case Call("index", (other, j)) if _is_same(context, owner, other) and not context.is_random(j):
            rising = isinstance(declared_domain(owner, context.domains), Filtrations)
            return holds(context, call("<=" if rising else "==", k, j))
        case Call(op, (other, j)) if op == _BUT and _is_same(context, owner, other):
            return holds(context, call("!=", k, j))
        case Bind("Family", (name,), Call("index" | "apply", (other, Var(j))), ends) if j == name:
            inside = Integers.between(*ends).bounds(k)
            fits = name not in free_names(other) and _is_same(context, owner, other)
            return fits and context.is_whole_end(k) and all(holds(context, bound) for bound in inside)
    return False


def _is_same(context: Context, left: Expr, right: Expr) -> bool:
    match left, right:
        case Call("index", (a, i)), Call("index", (b, j)) if not any(map(context.is_random, (i, j))):
            return _is_same(context, a, b) and holds(context, call("==", i, j))
    return canonical(left) == canonical(right)


def are_independent(context: Context, first: Blocks, second: Blocks) -> bool:
    """Whether two groups of defined terms are evidently independent."""

    def follows(terms: Blocks, given: Blocks) -> bool:
        return all(is_known(context, term, given) for term in terms)

    if not (any(map(context.is_random, first)) and any(map(context.is_random, second))):
        return True
    return _leaves(context, first).isdisjoint(_leaves(context, second)) and any(
        (follows(first, one) and follows(second, rest)) or (follows(second, one) and follows(first, rest))
        for one, rest in _independent_pairs(context, (*first, *second))
    )


def _leaves(context: Context, terms: Blocks) -> set[Expr]:
    """The random variables and members that stand outside every binder, as a quick sign of dependence."""
    found: set[Expr] = set()
    for term in filter(context.is_random, terms):
        if op_of(term) in ("", "index"):
            found.add(term)
        elif isinstance(term, Call) and not is_conditional(term):
            found |= _leaves(context, term.args[term.op == "apply" :])
    return found


def _independent_pairs(context: Context, terms: Blocks) -> Iterator[tuple[Blocks, Blocks]]:
    for fact in context.facts:
        listed = fact.args if isinstance(fact, Call) and fact.op == "independent" else ()
        for i, one in enumerate(listed):
            yield _parts(one), [part for other in (*listed[:i], *listed[i + 1 :]) for part in _parts(other)]
    families = _with_independent_members(context)
    for node in dict.fromkeys(node for term in terms for node in walk(term)) if families else ():
        match node:
            case Call("index", (owner, k)) if owner in families and free_names(k) <= context.domains.keys():
                if not context.is_random(k):
                    yield [node], [call(_BUT, owner, k)]


def _with_independent_members(context: Context) -> list[Expr]:
    stated = (children(fact)[0] for fact in context.facts if op_of(fact) == "independent_members")
    domains = ((name, context.domains[name]) for name in context.random)
    declared = (
        Var(x) for x, own in domains if isinstance(own, Copies | Gaussian) and own.sort != sorts.NUMBER
    )
    return [*stated, *declared]


def independent_factors(context: Context, product: Poly, outcomes: Mapping[str, str]) -> list[Poly]:
    """Split a product of atoms at an outcome into factors that are mutually independent."""
    groups: dict[frozenset[Expr], Poly] = {}
    for atom, k in next(iter(product.terms)):
        key = frozenset(node for node in walk(atom.expr) if op_of(node) == "index" or isinstance(node, Var))
        groups[key] = groups.get(key, ONE) * Poly.product([(atom, k)])
    if not 1 < len(groups) <= _MAX_FACTORS:
        return [product]
    terms = {factor: as_random(factor.expr, outcomes) for factor in groups.values()}
    return [math.prod(part, start=ONE) for part in _split(context, list(terms), terms)]


def _split(context: Context, factors: list[Poly], terms: Mapping[Poly, Expr]) -> list[list[Poly]]:
    for count in range(1, len(factors) // 2 + 1):
        for some in combinations(factors, count):
            rest = [factor for factor in factors if factor not in some]
            if are_independent(context, [terms[f] for f in some], [terms[f] for f in rest]):
                return [*_split(context, list(some), terms), *_split(context, rest, terms)]
    return [factors]
