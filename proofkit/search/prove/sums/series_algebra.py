"""Series whose terms are not known: adding them, scaling them, and moving their starts.

The normal form leaves a series whole. Here those of a goal are brought to one start and merged, so that the
goal becomes one about their terms.
"""

from __future__ import annotations

from proofkit.language.domains import REAL
from proofkit.language.operators import range_of
from proofkit.language.tree import INFINITY, ZERO, Bind, Expr, Var, call, num, op_of, opened
from proofkit.search.prove import shapes, simplifying
from proofkit.search.prove.algebra import equations
from proofkit.search.prove.facts.patterns import oriented
from proofkit.search.prove.script import Function, Script, Stuck
from proofkit.search.prove.sums import telescoping
from proofkit.trusted.algebra.polynomial import Poly

_MAX_SERIES = 6
_Multiple = tuple[Expr, Bind]


def _series(*exprs: Expr) -> list[Bind]:
    return [term for term in shapes.binders_of(exprs, "Sum") if term.args[1] == INFINITY][:_MAX_SERIES]


def _parts(script: Script, term: Bind) -> dict[str, Expr | Function]:
    k = script.fresh("k", term)
    return {"f": Function((k.name,), opened(term, k)), "a": term.args[0]}


def define(script: Script, term: Bind) -> None:
    """From a series that converges, and whose terms are a multiple of these, perhaps some steps on."""
    k = script.fresh("k", term)
    stated = (fact for fact in script.context.facts if shapes.only_defines(fact))
    for known in _series(*stated) if script.first_time(("series", term)) else ():
        shift = telescoping.least_offset(known) - telescoping.least_offset(term)
        body, inner = opened(known, shapes.plus(k, -shift)), script.context.declare(k.name, range_of(term))
        ours, theirs = (inner.scalar_if_defined(one) for one in (opened(term, k), body))
        if ours and theirs and (ratio := _ratio(ours, theirs, k)) is not None:
            if shift:
                script.theorem("series_shifted", **_parts(script, known), s=num(shift))
            moved = Bind("Sum", (k.name,), body, (shapes.plus(known.args[0], shift), INFINITY))
            merged = _merge(script, [(ratio, _from(script, moved, term.args[0]))])
            script.theorem("series_congruent", **_parts(script, merged), g=_parts(script, term)["f"])
            return
    raise Stuck


def _ratio(ours: Poly, theirs: Poly, k: Var) -> Expr | None:
    mine, other = (shapes.grouped(poly, shapes.moving_with(k.name)) for poly in (ours, theirs))
    shared = next(iter(mine), None)
    if shared is None or mine.keys() != other.keys():
        return None
    alike = all((mine[part] * other[shared] - other[part] * mine[shared]).is_zero for part in mine)
    return call("div", mine[shared].expr, other[shared].expr) if alike else None


def _from(script: Script, term: Bind, start: Expr) -> Bind:
    """The series with another start, and as a fact how the two differ."""
    if script.evident(call("==", term.args[0], start)):
        return term
    if script.can_have(call(">=", start, term.args[0])):
        script.theorem("series_tail", **_parts(script, term), b=start)
    else:
        script.theorem("series_with_head", f=_parts(script, term)["f"], a=start, b=term.args[0])
    return Bind("Sum", term.names, term.body, (start, INFINITY))


def _merge(script: Script, multiples: list[_Multiple]) -> Bind:
    """One series for a sum of multiples of series with one start, and as a fact that it is that sum."""
    k, ends = script.fresh("k", *(term for _, term in multiples)), multiples[0][1].args
    body: Expr = ZERO
    value: Expr = ZERO
    script.theorem(
        "series_telescopes", f=Function((k.name,), ZERO), g=Function((k.name,), ZERO), a=ends[0], L=ZERO
    )
    for weight, term in multiples:
        script.theorem(
            "series_linear", **_parts(script, term), g=Function((k.name,), body), c=weight, L=term, M=value
        )
        body = call("add", call("mul", weight, opened(term, k)), body)
        value = call("add", call("mul", weight, term), value)
    return Bind("Sum", (k.name,), body, ends)


def by_domination(script: Script) -> None:
    """Bound a series of terms that are not negative by a multiple of another. It then converges too."""
    op, low, high = oriented(script.goal.relation)
    if op != "<=" or not isinstance(low, Bind) or _series(low) != [low] or len(others := _series(high)) != 1:
        raise Stuck
    (other,), v = others, script.fresh("v")
    form = script.context.declare(v.name, REAL).scalar(shapes.replaced(high, {other: v}))
    if (line := shapes.linear_in(form, v)) is None:
        raise Stuck
    at = {**_parts(script, low), "a": other.args[0]}
    above = _parts(script, _merge(script, [(line[0].expr, other)]))["f"]
    script.use("theorem", essential=True, name="series_monotone", at={**at, "g": above})
    _from(script, Bind("Sum", low.names, low.body, other.args), low.args[0])
    script.tried |= {"equations"}
    script.finish()


def by_terms(script: Script) -> None:
    written = _series(script.goal.relation)
    opaque = any(op_of(one) for term in written for one in shapes.written_unknowns(term.body))
    if len(written) < 2 or not opaque or not script.first_time("series"):
        raise Stuck
    for term in _series(script.gap.expr):
        if offset := telescoping.least_offset(term):
            script.theorem("series_shifted", **_parts(script, term), s=num(offset))
            equations.solve_for(script, term)
    if not (terms := _series(script.gap.expr)):
        raise Stuck
    starts = [term.args[0] for term in terms]
    latest = next(
        a for a in starts if all(script.evident(call(">=", a, b)) for b in starts) or a is starts[-1]
    )
    for term in terms:
        if _from(script, term, latest) is not term:
            equations.solve_for(script, term)
    lines = [(shapes.linear_in_term(script.gap, term), term) for term in _series(script.gap.expr)]
    multiples = [(line[0].expr, term) for line, term in lines if line and not _series(line[0].expr)]
    script.tried |= {"equations"}
    if multiples:
        at = {**_parts(script, _merge(script, multiples))}
        nothing = Function(("k",), ZERO)
        if script.comparison.op == "==":
            script.use("theorem", essential=True, name="series_congruent", at={**at, "g": nothing})
        else:
            script.use(
                "theorem", essential=True, name="series_ordered", at={**at, "f": nothing, "g": at["f"]}
            )
    if not simplifying.is_settled(script):
        script.finish()
