"""What remains to be shown for a term to lie in a domain."""

from __future__ import annotations

from collections.abc import Sequence

from proofkit.language import to_text, tree
from proofkit.language.domains import (
    REAL,
    Anything,
    Arrays,
    Copies,
    Domain,
    Ends,
    Functions,
    Gaussian,
    Knowledge,
    Laws,
    Maps,
    Members,
    Numbers,
    Partial,
    Random,
    Sequences,
)
from proofkit.language.outcomes import at_outcome
from proofkit.language.sorts import Array
from proofkit.language.tree import Call, Expr, Var, call, defined
from proofkit.trusted.algebra import arrays, members
from proofkit.trusted.algebra.context import Context
from proofkit.trusted.algebra.terms import canonical
from proofkit.trusted.errors import Rejected

_BY_DECLARATION = ("function", "gaussian", "iid", "set", "convex_set", "filtration", "partial", "information")


def conditions_for(context: Context, value: Expr, domain: Domain, *statements: Expr) -> list[Expr]:
    """The value is to stand for a variable of these statements. Both it and the domain are elaborated."""
    if isinstance(domain, Knowledge):
        return [call("known", value, value)]
    if not domain.random and context.is_random(value):
        raise Rejected(f"{to_text(value)} must not be random")
    if isinstance(domain, Ends):
        return [] if value in domain.args else conditions_for(context, value, REAL)
    if isinstance(domain, Numbers | Arrays | Members):
        return _of_value(context, value, domain)
    if type(domain) is Random:
        return _of_random(context, value, domain)
    own = _declared(context, value)
    if own is not None and not isinstance(own, Partial) and _lies_within(context, own, domain):
        _require_same_gradient(own, domain, statements)
        return []
    declared_only = any(
        tree.op_of(part) in _BY_DECLARATION for part in tree.walk(domain) if isinstance(part, Domain)
    )
    if declared_only or not isinstance(domain, Sequences | Maps | Laws):
        raise Rejected(f"{to_text(value)} was not declared as {to_text(domain)}")
    return [*members.fitting(context, value, domain), *domain.totality(value), *domain.membership(value)]


def _of_value(context: Context, value: Expr, domain: Domain) -> list[Expr]:
    members.fitting(context, value, domain)  # the sizes are compared below
    form = context.normal(value)
    if isinstance(domain.sort, Array):
        found, (rows, columns) = arrays.as_array(context, form), arrays.shape(context, domain.sort)
        arrays.fit(context, (found.rows, rows), (found.columns, columns))
    if domain.whole and not context.is_integer(context.scalar(value)):
        raise Rejected(f"{to_text(value)} is not evidently whole")
    return domain.membership(value)


def _of_random(context: Context, value: Expr, domain: Random) -> list[Expr]:
    if isinstance(domain.outcomes, Anything):
        return []
    if not isinstance(domain.outcomes, Numbers | Arrays | Members):
        conditions = [*members.fitting(context, value, domain), *domain.totality(value)]
    else:
        with context.at_an_outcome() as (inner, names):
            _of_value(inner, at_outcome(value, names), domain.outcomes)
        conditions = [defined(value)]
    own = _declared(context, value) if domain.law is not None else None
    if type(own) is Random and own.law is not None and canonical(own.law) == canonical(domain.law):
        domain = Random("random", (domain.values,))
    return [*conditions, *domain.membership(value)]


def _declared(context: Context, value: Expr) -> Domain | None:
    """The domain of a variable, or of a part of one that is not chosen at random."""
    match value:
        case Var(name):
            return context.domains[name]
        case Call("index" | "apply", (owner, *points)) if not any(map(context.is_random, points)):
            if isinstance(own := _declared(context, owner), Copies) and len(points) == 1:
                members.argument(context, points[0], own.outcomes.indices)
                return Random("random", own.args[1:])
            if isinstance(own, Sequences | Maps):
                return members.located(context, value)[1]
    return None


def _lies_within(context: Context, own: Domain, wanted: Domain) -> bool:
    if isinstance(own, Functions) and isinstance(wanted, Functions):
        if own.everywhere and wanted.everywhere:
            sizes = (arrays.shape(context, part.argument.sort)[0] for part in (own, wanted))
            arrays.fit(context, (next(sizes), next(sizes)))
        elif canonical(own.argument) != canonical(wanted.argument):
            return False
        smooth = any(part.op == "smooth" for part in own.classes)
        needed = (part for part in wanted.classes if not (smooth and part.op == "differentiable"))
        return set(map(canonical, needed)) <= set(map(canonical, own.classes))
    if isinstance(own, Gaussian) and len(own.args) == 1 and isinstance(wanted, Copies):
        own = Copies("iid", (*own.args, REAL))  # its entries
    if isinstance(own, Copies) and isinstance(wanted, Copies):
        numbers = wanted.values == REAL and isinstance(own.values, Numbers)
        values = (
            numbers
            or isinstance(wanted.values, Anything)
            or canonical(own.values) == canonical(wanted.values)
        )
        law = wanted.law is None or (own.law is not None and canonical(own.law) == canonical(wanted.law))
        return values and law and canonical(own.args[0]) == canonical(wanted.args[0])
    return canonical(own) == canonical(wanted)


def _require_same_gradient(own: Domain, wanted: Domain, statements: Sequence[Expr]) -> None:
    """`grad` of a function of no class is its derivative, and that of another may be only a subgradient."""
    if isinstance(own, Functions) and isinstance(wanted, Functions) and not wanted.sort.has_gradient:
        ops = {tree.op_of(node) for statement in statements for node in tree.walk(statement)}
        if own.sort.has_gradient and "smooth" not in {part.op for part in own.classes} and "grad" in ops:
            raise Rejected("`grad` of this function need not be a derivative")
