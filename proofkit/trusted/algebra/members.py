"""Normal forms of variables, and of the parts of families and functions.

What is no number, vector or matrix is an atom. The types keep it out of arithmetic, so it is only ever
compared for equality.
"""

from __future__ import annotations

from typing import cast

from proofkit.language import sorts, to_text
from proofkit.language.domains import (
    Arrays,
    ConvexMembers,
    Domain,
    Functions,
    Indexed,
    Integers,
    Interval,
    Maps,
    Members,
    Numbers,
    Partial,
    Sequences,
    declared_domain,
)
from proofkit.language.elaboration import SortCondition
from proofkit.language.formulas import needs
from proofkit.language.operators import range_of
from proofkit.language.tree import Bind, Call, Expr, Var, call, defined, filled, free_names, op_of, opened
from proofkit.trusted.algebra import arrays, entrywise, readings
from proofkit.trusted.algebra.choices import holds
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.terms import canonical
from proofkit.trusted.algebra.words import Value
from proofkit.trusted.errors import Rejected

OPS = ("index", "apply", "grad", "proj", "normal_law", "Bernoulli", "Rademacher", "Uniform", "Categorical")


def normal(context: Context, expr: Var | Call) -> Value:
    if (part := _written_part(context, expr)) is not None:
        return context.normal(part)
    match expr:
        case Call("index", (owner, *indices)) if not _is_family(context, owner):
            return entrywise.entry(context, owner, *indices)
        case Var() | Call("index" | "apply"):
            return _unknown(context, *located(context, expr))
        case Call("grad", (function, point)):
            return _gradient(context, function, point)
        case Call("proj", (owner, point)):
            return _projection(context, owner, point)
    readings.sort_of(context, expr)
    context.need(*needs(expr))
    return context.atom(Call(expr.op, tuple(arrays.plain(context, arg) for arg in expr.args)))


def _written_part(context: Context, expr: Expr) -> Expr | None:
    """If this is a part, or a part of a part, of a family or a map that is written out: with that read."""
    match expr:
        case Call("index" | "apply", (Bind("Family" | "Map") as owner, *points)):
            if owner.op == "Family" and not all(map(context.is_whole_end, owner.args)):
                raise Rejected(f"the ends of {to_text(owner)} are not evidently whole")
            values = (argument(context, at, range_of(owner, k)) for k, at in enumerate(points))
            return readings.body_at(context, owner, *values)
        case Call("index" | "apply" as op, (owner, *points)) if part := _written_part(context, owner):
            return call(op, part, *points)
    return None


def _is_family(context: Context, term: Expr) -> bool:
    return isinstance(declared_domain(term, context.domains), Sequences)


def located(context: Context, expr: Expr) -> tuple[Expr, Domain]:
    """A variable or a part of one, which is then defined, and the domain that it is declared in."""
    match expr:
        case Var(name):
            return expr, context.domains[name]
        case Call("index" | "apply" as op, (owner, *points)):
            owner, domain = located(context, owner)
            if isinstance(domain, Partial) and op == "apply":
                kinds = zip(points, domain.sort.arguments, strict=True)
                term = call(op, owner, *(_of_sort(context, *pair) for pair in kinds))
                if not any(
                    _says_defined(context, fact, term) for fact in context.facts if op_of(fact) == "All"
                ):
                    context.need_defined(term)
                return term, domain.values
            if isinstance(domain, Indexed) and op == domain.ACCESS:
                pairs = zip(points, domain.arguments, strict=True)
                return call(op, owner, *(argument(context, *pair) for pair in pairs)), domain.values
    raise Rejected(f"{to_text(expr)} is not a part of a family or a value of a function")


def _says_defined(context: Context, fact: Expr, term: Call) -> bool:
    """Whether a fact is `All(defined(f(k)), ...)` over ranges of whole numbers that evidently hold these."""
    function, *points = term.args
    binders: list[Bind] = []
    while isinstance(fact, Bind) and fact.op == "All" and isinstance(fact.args[0], Integers):
        binders, fact = [*binders, fact], fact.body
    names = [binder.names[0] for binder in binders]
    if len({*names, *free_names(function)}) != len(points) + 1 or len(names) != len(points):
        return False
    if fact != defined(call("apply", function, *map(Var, names))):
        return False
    for k, point in enumerate(points):
        domain = filled(cast(Domain, binders[k].args[0]), dict(zip(names[:k], points, strict=False)))
        if not (context.is_whole_end(point) and all(holds(context, bound) for bound in domain.bounds(point))):
            return False
    return True


def _unknown(context: Context, term: Expr, domain: Domain) -> Value:
    if domain.random or domain.sort == sorts.UNKNOWN:
        raise Rejected(f"a variable of the kind `{domain.op}` has no value here")
    if not isinstance(domain.sort, sorts.Array):
        return context.atom(term)
    symmetric = isinstance(domain, Arrays) and domain.symmetric
    return arrays.letter(context, term, *arrays.shape(context, domain.sort), symmetric=symmetric)


def _of_sort(context: Context, point: Expr, sort: sorts.Sort) -> Expr:
    if isinstance(sort, sorts.Array):
        found, (rows, columns) = arrays.as_array(context, context.normal(point)), arrays.shape(context, sort)
        arrays.fit(context, (found.rows, rows), (found.columns, columns))
    return arrays.plain(context, point)


def argument(context: Context, point: Expr, domain: Domain) -> Expr:
    """The normal form of a term that must lie in a domain."""
    plain = _of_sort(context, point, domain.sort)
    if isinstance(domain, Numbers):
        if domain.whole and not context.is_integer(context.scalar(point)):
            raise Rejected(f"the index {to_text(point)} is not evidently whole")
        context.need(*domain.bounds(point))
    elif not is_declared_in(context, plain, domain):
        compound = not isinstance(domain, Arrays | Members)
        conditions = [*fitting(context, point, domain), *domain.totality(point)] if compound else []
        context.need(*map(context.statement, (*conditions, *domain.membership(point))))
    return plain


def is_declared_in(context: Context, term: Expr, domain: Domain) -> bool:
    own = declared_domain(term, context.domains)
    return own is not None and canonical(own) == canonical(domain)


def fitting(context: Context, term: Expr, domain: Domain) -> list[Expr]:
    """What it takes for a term that is defined to have the sort of a domain."""
    if _function_ranges(context, term) != _ranges_in(domain):
        raise Rejected(f"{to_text(term)} is not a map of just these arguments; restrict it with `Map`")
    for part in sorts.within(domain.sort):  # a family may have no member that would show these
        if isinstance(part, sorts.Array):
            arrays.shape(context, part)
        elif isinstance(part, sorts.Family) and not all(map(context.is_whole_end, (part.first, part.last))):
            raise Rejected(f"the ends in {to_text(domain)} are not evidently whole")
    own: list[SortCondition] = []
    both: list[SortCondition] = []
    context.scope.term(term, own)
    context.scope.term(call("belongs", term, domain), both)
    return [condition.relation for condition in both[len(own) :]]


def _ranges_in(domain: Expr | None) -> list[object]:
    """Where the functions in a domain are defined, which is more than their sorts say."""
    if isinstance(domain, Functions):
        return [canonical(domain)]
    own = [tuple(map(canonical, domain.arguments))] if isinstance(domain, Maps) else []
    return [*own, *(_ranges_in(domain.args[-1]) if isinstance(domain, Domain) and domain.args else ())]


def _function_ranges(context: Context, term: Expr) -> list[object]:
    if not (isinstance(term, Bind) and term.op in ("Family", "Map")):
        return _ranges_in(declared_domain(term, context.domains))
    body = opened(term, *(Var(f"{name}`") for name in term.names))
    return [*([tuple(map(canonical, term.args))] * (term.op == "Map")), *_function_ranges(context, body)]


def _gradient(context: Context, function: Expr, point: Expr) -> Value:
    function, domain = located(context, function)
    if not isinstance(sort := domain.sort, sorts.FunctionSort) or len(sort.arguments) != 1:
        raise Rejected(f"{to_text(function)} is not a function of one variable")
    term = call("grad", function, _of_sort(context, point, sort.arguments[0]))
    space = domain.argument if isinstance(domain, Functions) and sort.has_gradient else None
    if isinstance(space, Interval):
        context.need(*Interval("()", space.args).bounds(point))
    elif op_of(space or function) != "vector":
        context.need_defined(term)
    return arrays.letter(context, term, *arrays.shape(context, sort.arguments[0]))


def _projection(context: Context, owner: Expr, point: Expr) -> Value:
    owner, domain = located(context, owner)
    if not isinstance(sort := domain.sort, sorts.Set) or sort.point is None:
        raise Rejected(f"{to_text(owner)} is not a convex set")
    plain = _of_sort(context, point, sort.point)
    own = declared_domain(plain, context.domains)
    inside = isinstance(own, ConvexMembers) and canonical(own.term) == canonical(owner)
    if inside or (isinstance(plain, Call) and plain.op == "proj" and plain.args[0] == owner):
        return context.normal(point)
    return arrays.letter(context, call("proj", owner, plain), *arrays.shape(context, sort.point))
