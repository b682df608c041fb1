"""The operators that bind a name. A signature's first argument is the body.

| op | names | further arguments |
|---|---|---|
| `Sum`, `Product`, `Integral` | the index | low, high |
| `Limit`, `Diff`, `FromAbove` | the variable | the point; `Diff(e, x)` has `Var("x")` here |
| `Normal` | the variable | mean, variance |
| `Normal2` | the pair | first variance, second variance, covariance |
| `All` | the variable | its domain |
"""

from dataclasses import replace
from functools import partial

from proofkit.language.domains import REAL, Domain, Integers
from proofkit.language.operators.record import Operator
from proofkit.language.operators.signatures import OF_RELATION, shaped
from proofkit.language.tree import Bind

_binder = partial(Operator, callable=False, measurable=True)
_MEAN = "Expect(e), Expect(e, (z, Normal(mean, variance))) or Expect(e, ((u, v), Normal2(var_u, var_v, cov)))"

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
    _binder("Limit", shaped("mn 11 -> mn"), usage="Limit(e, (x, a))", latex=r"\lim_{#0 \to #2} #1"),
    # For axioms. `FromAbove(e, (x, a)) == L` says: if e is defined just above a, it tends to L as x falls
    # to a. The point may be -oo, and the limit infinite.
    _binder("FromAbove", shaped("11 11 -> 11"), latex=r"\lim_{#0 \downarrow #2} #1"),
    _binder("Diff", shaped("11 11 -> 11"), usage="Diff(e, x)", latex=r"\frac{\mathrm{d}}{\mathrm{d}#0} #1"),
    _binder("Normal", shaped("11 11 11 -> 11"), usage=_MEAN, latex=r"\mathcal{N}"),
    _binder("Normal2", shaped("11 11 11 11 -> 11"), usage=_MEAN, latex=r"\mathcal{N}_2"),
    _binder(
        "All",
        replace(OF_RELATION, arity=2),
        usage="All(relation, (u, '(0, 1]'))",
        latex=r"\forall #0 \in #2:\ #1",
    ),
)


def range_of(binder: Bind) -> Domain:
    """A domain that holds every value which the bound names take."""
    if binder.op in ("Sum", "Product"):
        return Integers.between(*binder.args)
    return domain if isinstance(domain := binder.args[0], Domain) else REAL
