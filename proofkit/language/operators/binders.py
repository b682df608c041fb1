"""The operators that bind a name. A signature's first argument is the body.

| op | names | further arguments |
|---|---|---|
| `Sum`, `Product`, `Integral`, `Lebesgue`, `Family` | the index | low, high |
| `Limit`, `Diff`, `FromAbove` | the variable | the point; `Diff(e, x)` has `Var("x")` here |
| `Normal` | the variable | mean, variance |
| `Normal2` | the pair | first variance, second variance, covariance |
| `All`, `Exists` | the variable | its domain |
| `Sup`, `Inf` | the variable | its domain: a `Subset` under `where=`, and `Integers` for `Max` and `Min` |
| `Mean`, `Variance` | the variable | its law, as a `Distributed` domain |
| `Map` | the arguments | the domain of each |
| `such` | the variable | none; it holds the condition of a `Subset` |
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import cast

from proofkit.language.domains import REAL, Distributed, Domain, Integers
from proofkit.language.operators.record import Operator
from proofkit.language.operators.signatures import (
    OF_RELATION,
    Signature,
    TypingSite,
    fit,
    require_value,
    shaped,
)
from proofkit.language.sorts import NUMBER, Family, Joint, Sort, Typed
from proofkit.language.tree import INFINITE, MINUS_INFINITY, Bind

_binder = partial(Operator, callable=False, measurable=True)
_MEAN = (
    "Expect(e), Expect(e, given=G), Expect(e, (h, law)) or Expect(e, ((u, v), Normal2(var_u, var_v, cov)))"
)
OVER_DOMAINS = frozenset(("All", "Exists", "Sup", "Inf", "Mean", "Variance", "Map"))


def _member(place: TypingSite, args: Sequence[Typed]) -> Sort:
    if isinstance(args[0].sort, Joint):
        raise place.senseless("a tuple cannot be a member of a family or a value of a map")
    return args[0].sort


def _family(place: TypingSite, args: Sequence[Typed]) -> Sort:
    for end in args[1:]:
        require_value(place, end)
        fit(place, end.sort, NUMBER)
        if end.random:
            raise place.senseless("an end of a family is random")
    if args[1].expr in INFINITE or args[2].expr == MINUS_INFINITY:
        raise place.senseless("a family starts at a whole number, and ends at one or at oo")
    return Family(_member(place, args), *(place.symbolic(end.expr) for end in args[1:]))


OPERATORS = (
    _binder("Sum", shaped("mn 11 11 -> mn"), usage="Sum(e, (k, a, b))", latex=r"\sum_{#0 = #2}^{#3} #1"),
    _binder(
        "Product", shaped("11 11 11 -> 11"), usage="Product(e, (k, a, b))", latex=r"\prod_{#0 = #2}^{#3} #1"
    ),
    _binder(
        "Integral",
        shaped("mn 11 11 -> mn"),
        usage="Integral(e, (t, a, b))",
        latex=r"\int_{#2}^{#3} #1\,\mathrm{d}#0",
    ),
    # What `Integral` becomes when it mentions a map: it must converge absolutely.
    _binder(
        "Lebesgue",
        shaped("mn 11 11 -> mn"),
        usage="Lebesgue(e, (t, a, b))",
        latex=r"\int_{#2}^{#3} #1\,\mathrm{d}#0",
    ),
    _binder("Limit", shaped("mn 11 -> mn"), usage="Limit(e, (x, a))", latex=r"\lim_{#0 \to #2} #1"),
    # For axioms. `FromAbove(e, (x, a)) == L` says: if e is defined just above a, it tends to L as x falls
    # to a. The point may be -oo, and the limit infinite.
    _binder("FromAbove", shaped("11 11 -> 11"), latex=r"\lim_{#0 \downarrow #2} #1"),
    _binder("Diff", shaped("11 11 -> 11"), usage="Diff(e, x)", latex=r"\frac{\mathrm{d}}{\mathrm{d}#0} #1"),
    _binder("Normal", shaped("mn 11 11 -> mn"), usage=_MEAN, latex=r"\mathcal{N}"),
    _binder("Normal2", shaped("11 11 11 11 -> 11"), usage=_MEAN, latex=r"\mathcal{N}_2"),
    _binder(
        "All",
        replace(OF_RELATION, arity=2),
        usage="All(relation, (u, '(0, 1]'))",
        latex=r"\forall #0 \in #2:\ #1",
    ),
    _binder(
        "Exists",
        replace(OF_RELATION, arity=2),
        usage="Exists(relation, (c, '(0, oo)'))",
        latex=r"\exists #0 \in #2:\ #1",
        measurable=False,
    ),
    # Over a countable domain these are measurable, but a record speaks for every domain.
    _binder(
        "Sup", shaped("11 -> 11"), usage="Sup(e, (x, 'D'))", latex=r"\sup_{#0 \in #2} #1", measurable=False
    ),
    _binder(
        "Inf", shaped("11 -> 11"), usage="Inf(e, (x, 'D'))", latex=r"\inf_{#0 \in #2} #1", measurable=False
    ),
    _binder("such", OF_RELATION, latex=r"#0 : #1"),
    _binder("Mean", shaped("mn -> mn"), written="Expect", usage=_MEAN, latex=r"\mathbb{E}"),
    _binder(
        "Variance", shaped("11 -> 11"), written="Var", usage="Var(e, (h, law))", latex=r"\operatorname{Var}"
    ),
    # A part of one of these two is defined where the body is. The whole is defined if every part is.
    _binder(
        "Family",
        Signature(3, _family, takes="anything"),
        usage="Family(e, (k, a, b))",
        latex=r"\left(#1\right)_{#0 = #2}^{#3}",
    ),
    _binder("Map", Signature(1, _member, takes="anything"), usage="Map(e, (x, 'D'))"),
)


def range_of(binder: Bind, position: int = 0) -> Domain:
    """A domain that holds every value which a bound name of an elaborated binder takes."""
    if binder.op in ("Sum", "Product", "Family"):
        return Integers.between(*binder.args)
    if binder.op not in OVER_DOMAINS:
        return REAL
    return (
        domain.support if isinstance(domain := binder.args[position], Distributed) else cast(Domain, domain)
    )
