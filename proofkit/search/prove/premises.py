"""Choosing where to use a quantified premise or a cited fact."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, product

from proofkit.language import NoDerivative, derivative, tree
from proofkit.language.tree import Bind, Call, Expr, Var, call, free_names
from proofkit.search.prove import shapes
from proofkit.search.prove.script import Script
from proofkit.trusted.algebra.polynomial import Poly
from proofkit.trusted.algebra.terms import INFINITE, OPPOSITE, canonical, minus
from proofkit.trusted.errors import Rejected

MAX_INSTANCES = 12
Match = dict[str, Expr]


def universals(script: Script) -> list[Bind]:
    return [
        fact
        for fact in script.context.facts
        if isinstance(fact, Bind) and fact.op == "All" and not _only_defines(fact)
    ]


def _only_defines(fact: Expr) -> bool:
    while isinstance(fact, Bind):
        fact = fact.body
    return isinstance(fact, Call) and fact.op == "==" and fact.args[0] == fact.args[1]


def _opened(fact: Expr) -> tuple[dict[str, Expr], Expr]:
    """The domains of the leading variables, under names that no text can hold, and the statement about them."""
    domains: dict[str, Expr] = {}
    while isinstance(fact, Bind) and fact.op == "All":
        name = f"?{len(domains)}"
        domains[name], fact = fact.args[0], shapes.opened(fact, Var(name))
    return domains, fact


def instantiate(script: Script, guessing: bool) -> bool:
    """Use each premise where its terms match the goal's. With `guessing`, also at likely points."""
    gap = script.gap
    related = shapes.related(script.context, gap)
    stated = {script.context.facts[fact] for fact in script.stated()}

    def nodes(*polys: Poly) -> list[Expr]:
        exprs = (script.goal.relation, gap.expr, *(poly.expr for poly in polys))
        return list(dict.fromkeys(node for expr in exprs for node in _outside_binders(expr)))

    near, far = nodes(*(poly for poly in related if poly in stated or -poly in stated)), nodes(*related)
    added = False
    for fact in universals(script):
        domains, body = _opened(fact)
        # A premise with one term brings in no new terms, so it may follow those that others brought in.
        present = far if len(shapes.terms_of([body], "index", "apply", "grad")) == 1 else near
        script.spend(100 + 10 * len(present))
        found = (
            [*_hinted(script, domains), *_matched(script, domains, body, present, guessing)]
            if script.thorough or len(domains) == 1
            else []
        )
        found += _guessed(script, domains, body, present) if guessing else []
        points = dict.fromkeys(
            tuple(match[name] for name in domains) for m in found if (match := _sized(script, domains, m))
        )
        for values in islice(points, MAX_INSTANCES):
            if script.first_time(("instance", fact, values)):
                added |= script.attempt(
                    lambda s, f=fact, v=values: s.use("instance", fact=f, at=list(v)),
                    script.small_share,
                    thorough=False,
                )  # type: ignore[misc]
    return added


def _outside_binders(expr: Expr) -> Iterator[Expr]:
    yield expr
    if isinstance(expr, Call) and expr.op not in tree.STATISTICS:
        for arg in expr.args:
            yield from _outside_binders(arg)


def _hinted(script: Script, domains: dict[str, Expr]) -> list[Match]:
    """Bound names are lost in the checker, so a hint is offered to every variable that it may fit."""
    values = [value for _, value in script.hints]
    free = [
        name
        for name in domains
        if not any(
            name in free_names(d) and d.op not in tree.INTERVALS
            for d in domains.values()
            if isinstance(d, Call)
        )
    ]
    return (
        [dict(zip(free, choice, strict=True)) for choice in islice(product(values, repeat=len(free)), 30)]
        if values
        else []
    )


def _matched(
    script: Script, domains: dict[str, Expr], body: Expr, present: list[Expr], loosely: bool
) -> list[Match]:
    triggers = [
        node
        for node in _outside_binders(body)
        if isinstance(node, Call | Bind) and free_names(node) & domains.keys()
    ]
    plain = ("add", "mul", "neg", "div", "pow", *tree.RELATIONS)
    sides = [side for link in triggers if link.op in OPPOSITE for side in link.args]
    triggers = [
        t
        for t in triggers
        if t.op in ("index", "apply", "grad") or (loosely and (t.op not in plain or t in sides))
    ]
    partial = [
        m for trigger in triggers for node in present if (m := _match(script, trigger, node, domains, {}))
    ]
    partial = list({tuple(sorted(m.items(), key=repr)): m for m in partial}.values())[:30]
    merged = [
        {**a, **b}
        for a in partial
        for b in partial
        if a.keys() != b.keys() and all(a[k] == b[k] for k in a.keys() & b.keys())
    ]
    return [*partial, *merged]


def _match(script: Script, pattern: Expr, term: Expr, domains: dict[str, Expr], found: Match) -> Match | None:
    wanted = free_names(pattern) & domains.keys()
    if not wanted:
        return found if canonical(pattern) == canonical(term) else None
    if isinstance(pattern, Var):
        return {**found, pattern.name: term} if found.get(pattern.name, term) == term else None
    if (
        isinstance(pattern, Call)
        and pattern.op == "add"
        and len(pattern.args) == 2
        and not free_names(pattern.args[1]) & wanted
    ):
        shifted = script.context.scalar_if_defined(minus(term, pattern.args[1]))
        return None if shifted is None else _match(script, pattern.args[0], shifted.expr, domains, found)
    left, right = tree.children(pattern), tree.children(term)
    if getattr(pattern, "op", None) != getattr(term, "op", "") or len(left) != len(right):
        return None
    result: Match | None = found
    for part, other in zip(left, right, strict=True):
        result = None if result is None else _match(script, part, other, domains, result)
    return result


def _guessed(script: Script, domains: dict[str, Expr], body: Expr, present: list[Expr]) -> list[Match]:
    if len(domains) > 1:
        variables = [node for node in present if isinstance(node, Var)]
        return (
            [
                dict(zip(domains, choice, strict=True))
                for choice in islice(product(variables, repeat=len(domains)), 9)
            ]
            if len(domains) == 2 and free_names(body) - domains.keys()
            else []
        )
    ((name, domain),) = domains.items()
    if not free_names(body, domain) - {name} or not isinstance(domain, Call):
        return []
    interval = domain.args[0] if domain.op == "int" else domain
    if not (isinstance(interval, Call) and interval.op in tree.INTERVALS):
        return [{name: point} for point in _gradient_steps(script, present)]
    ends = [
        end
        for end, bracket in zip(interval.args, interval.op, strict=True)
        if bracket in "[]" and end not in INFINITE
    ]
    variables = (
        [node for node in present if isinstance(node, Var)] if not shapes.terms_of([body], "index") else []
    )
    return [
        {name: point}
        for point in (
            *_stationary(script, name, interval, body),
            *ends,
            *_gradient_steps(script, present),
            *variables[:4],
        )
    ]


def _stationary(script: Script, name: str, interval: Call, body: Expr) -> list[Expr]:
    """Where the premise is sharpest: roots of the derivative of its gap."""
    if not (isinstance(body, Call) and body.op in OPPOSITE):
        return []
    u = script.fresh("u", body)
    try:
        slope = derivative(tree.substitute(minus(*body.args), {name: u}), u.name)
        poly = script.context.declare(u.name, interval).assume(call("==", slope, slope)).scalar(slope)
    except (NoDerivative, Rejected):
        return []
    roots = [root for factor, _ in poly.factors[1] for root in shapes.zero_of(factor, u)]
    return [found.expr if (found := script.context.scalar_if_defined(root)) else root for root in roots]


def _gradient_steps(script: Script, present: list[Expr]) -> list[Expr]:
    steps = []
    for node in present:
        if isinstance(node, Call) and node.op == "grad" and isinstance(node.args[0], Var):
            classes = script.context.domains[node.args[0].name].args[1:]
            steps += [
                minus(node.args[1], call("div", node, c.args[0]))
                for c in classes
                if isinstance(c, Call) and c.op == "smooth"
            ]
    return steps


def _sized(script: Script, domains: dict[str, Expr], match: Match) -> Match | None:
    """Fill in the sizes and constants that the matched values determine."""
    match = dict(match)
    for name, domain in reversed(domains.items()):
        value = match.get(name)
        if isinstance(value, Var) and value.name in script.context.domains:
            match = _match(script, domain, script.context.domains[value.name], domains, match) or match
        if value is not None and isinstance(domain, Call) and domain.op in tree.ARRAYS:
            try:
                array = script.context.normal(value)
            except Rejected:
                return None
            for size, found in zip(
                domain.args, (getattr(array, "rows", None), getattr(array, "columns", None)), strict=False
            ):
                if isinstance(size, Var) and size.name in domains and found is not None:
                    match.setdefault(size.name, found.expr)
    return match if match.keys() >= domains.keys() else None
