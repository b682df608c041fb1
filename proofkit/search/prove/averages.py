"""Bounds on sums and expectations, from bounds on what is summed or averaged."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from proofkit.language import NoDerivative, derivative
from proofkit.language.tree import INFINITY, Bind, Call, Expr, Var, call, free_names, num, substitute
from proofkit.search.prove import laws, shapes
from proofkit.search.prove.script import Function, Script, Stuck
from proofkit.trusted.algebra.arrays import Array
from proofkit.trusted.algebra.polynomial import ONE, Poly
from proofkit.trusted.algebra.signs import NONNEGATIVE, NULL
from proofkit.trusted.algebra.terms import bare_names, minus

KINDS = ("Expect", "Sum", "Normal", "Normal2")


def _averages(script: Script, poly: Poly) -> list[Call | Bind]:
    found = [
        u
        for u in shapes.unknowns(poly)
        if isinstance(u, Call | Bind) and u.op in KINDS and INFINITY not in u.args
    ]
    return [
        term
        for term in found
        if term.op == found[0].op and (term.op == "Expect" or term.args == found[0].args)
    ]


def by_pointwise_bound(script: Script) -> None:
    """Replace each average by its body, to first order, and show the result everywhere.

    The average of that expression is the gap itself. This is the proof of the inequalities of Markov,
    Chebyshev and Jensen alike.
    """
    gap = script.gap
    terms = _averages(script, gap)
    if not terms or not script.first_time(("pointwise", terms[0].op)):
        raise Stuck
    for target in (gap, *_relaxations(script, gap)):
        if script.attempt(
            lambda s, t=target: (nonnegative(s, t), s.deriving(add_linearity), s.lightly()), 0.8
        ):  # type: ignore[misc]
            return
    nonnegative(script, gap, by_variance=True)
    script.lightly()


def _relaxations(script: Script, gap: Poly) -> Iterator[Poly]:
    """The gap less a multiple of a premise about averages, chosen to cancel what the two have in common."""
    for stated in script.stated():
        fact = script.scalar(minus(*stated.args[:: -1 if stated.op in ("<", "<=") else 1]))
        if not _averages(script, fact):
            continue
        plain = [
            Poly({m: c for m, c in poly.terms.items() if not _averages(script, shapes.unit(m))})
            for poly in (gap, fact)
        ]
        shared = [
            line
            for u in shapes.unknowns(fact)
            if (line := (shapes.linear_in(gap, u), shapes.linear_in(fact, u))) and all(line)
        ]
        ratios = [(a[0], b[0]) for a, b in shared if a and b] + [
            (plain[0] + shift, plain[1]) for shift in (Poly({}), ONE, -ONE)
        ]
        for above, below in dict.fromkeys(ratios):
            weight = (
                script.context.scalar_if_defined(call("div", above.expr, below.expr)) if below.terms else None
            )
            if (
                weight
                and weight.terms
                and (script.context.signs(weight) <= NONNEGATIVE or script.context.signs(fact) == NULL)
            ):
                yield gap - weight * fact


def _body(term: Call | Bind, names: list[Var]) -> Expr:
    return shapes.opened(term, *names) if isinstance(term, Bind) else term.args[0]


def add_linearity(script: Script) -> bool:
    """Take a fixed vector out of a sum or an expectation of inner products."""
    k, found = script.fresh("k", script.gap.expr), laws.add_facts(script)
    for term in shapes.terms_of((fact.expr for fact in shapes.known(script.context)), "Sum"):
        body = _body(term, [k])
        if isinstance(body, Call) and body.op == "dot":
            fixed, moving = sorted(body.args, key=lambda side: k.name in free_names(side))
            if k.name not in free_names(fixed) and isinstance(vector := script.normal(fixed), Array):
                ends = dict(zip("ab", term.args, strict=True))
                found |= script.offer(
                    "dot_of_sum", f=Function((k.name,), moving), d=vector.rows, w=fixed, **ends
                )
    return found


def nonnegative(script: Script, poly: Poly, by_variance: bool = False) -> None:
    terms = _averages(script, poly)
    if not terms:
        raise Stuck
    first = terms[0]
    names = [
        Var(script.context.fresh(stem, poly.expr, script.goal.relation))
        for stem in "kl"[: len(getattr(first, "names", ()))]
    ]
    count = call("add", minus(first.args[1], first.args[0]), num(1)) if first.op == "Sum" else num(1)
    hidden: dict[Expr, Expr] = {unknown: Var(str(k)) for k, unknown in enumerate(shapes.unknowns(poly))}
    form, shown = shapes.replaced(poly.expr, hidden), {name: term for term, name in hidden.items()}
    constant, parts = poly.expr, []
    for term in terms:
        try:
            slope = shapes.replaced(derivative(form, getattr(hidden[term], "name", "")), shown)
        except NoDerivative:
            raise Stuck from None
        parts.append(call("mul", slope, _body(term, names)))
        constant = minus(constant, call("mul", slope, term))
    for term in shapes.terms_of(shapes.unknowns(poly), "apply"):
        # The tangent of a function at an average, whose own average is zero.
        inside = {t: call("mul", count, _body(t, names)) for t in shapes.terms_of([term.args[1]], first.op)}
        if inside and term in hidden:
            slope = shapes.replaced(derivative(form, getattr(hidden[term], "name", "")), shown)
            change = minus(shapes.replaced(term.args[1], inside), term.args[1])
            parts.append(call("div", call("mul", slope, call("dot", Call("grad", term.args), change)), count))
    rest = script.scalar(constant)
    if by_variance:
        if first.op != "Normal":
            raise Stuck
        spread = call("pow", minus(names[0], first.args[0]), num(2))
        stand_in = shapes.linear_in(rest, first.args[1])
        if stand_in is None:
            raise Stuck
        rest = stand_in[1]
        parts.append(call("mul", stand_in[0].expr, spread))
    body = call("add", call("div", rest.expr, count) if rest.terms else num(0), *parts)
    average_nonnegative(script, first, Function(tuple(name.name for name in names), body))


def average_nonnegative(script: Script, like: Call | Bind, function: Function) -> None:
    if like.op == "Expect":
        script.theorem("expectation_nonnegative", U=function.body)
    else:
        name, keys = {"Sum": ("sum", "ab"), "Normal": ("normal", "mq"), "Normal2": ("pair", "pqc")}[like.op]
        script.theorem(f"{name}_nonnegative", f=function, **dict(zip(keys, like.args, strict=True)))


def add_moment_facts(script: Script) -> bool:
    """Average what holds at every outcome: the ranges of the variables, their products, and squares."""
    context, gap = script.context, script.gap
    terms = [
        t
        for t in shapes.unknowns(gap, *shapes.related(context, gap))
        if isinstance(t, Call) and t.op == "Expect"
    ]
    if not terms or not script.first_time("moments"):
        return False
    inner, outcomes = context.outcome()
    laws: dict[str, Expr] = {outcome: Var(name) for name, outcome in outcomes.items()}
    used = set().union(*(bare_names(term.args[0], context.random) for term in terms))
    ranges = [
        f
        for f in shapes.known(inner)
        if inner.signs(f) <= NONNEGATIVE
        and {n for n in free_names(f.expr) if n in laws and getattr(laws[n], "name", "") in used}
    ]
    bodies = [substitute(poly.expr, laws) for poly in ranges[:8]]
    present = set(terms)
    candidates: list[Expr] = [
        *bodies,
        *(term.args[0] for term in terms[:8]),
        *(minus(num(1), t.args[0]) for t in terms if shapes.terms_of([t.args[0]], "step")),
    ]
    higher: list[Expr] = [call("mul", a, b) for a, b in combinations(bodies, 2)]
    higher += [call("pow", minus(term.args[0], term), num(2)) for term in terms[:6]]
    for body in higher:
        mean = context.scalar_if_defined(call("Expect", body))
        if (
            mean
            and any(
                u in present and u.args[0] not in map(Var, used)
                for u in shapes.unknowns(mean)
                if isinstance(u, Call)
            )
            and sum(u not in present for u in shapes.unknowns(mean) if isinstance(u, Call)) <= len(used)
        ):
            candidates.append(body)
    for body in candidates:
        script.offer("expectation_nonnegative", U=body)
    for left, right in combinations(sorted(used), 2):
        if call("Expect", call("mul", Var(left), Var(right))) in present:
            script.offer("expectation_of_product", U=Var(left), V=Var(right))
    return True


def add_sum_facts(script: Script) -> bool:
    terms = [t for t in _averages(script, script.gap) if isinstance(t, Bind) and t.op == "Sum"]
    k, found = script.fresh("k", script.gap.expr), False
    bodies = [shapes.opened(term, k) for term in terms]
    roots = [
        body.args[0]
        for body in bodies
        if isinstance(body, Call) and body.op == "pow" and body.args[1] == num(2)
    ]
    for left, right in combinations(roots, 2):
        functions = {"f": Function((k.name,), left), "g": Function((k.name,), right)}
        found |= script.offer("sum_of_products", **functions, a=terms[0].args[0], b=terms[0].args[1])
    for term, body in zip(terms, bodies, strict=True):
        found |= script.offer("sum_nonnegative", f=Function((k.name,), body), a=term.args[0], b=term.args[1])
    return found
