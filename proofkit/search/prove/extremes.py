"""Suprema and infima: their values at the points at hand, and bounds on them from bounds at every point."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import cast

from proofkit.language.domains import REAL, Domain, Integers, Interval, Members, Subset, declared_domain
from proofkit.language.tree import (
    INFINITE,
    ZERO,
    Bind,
    Call,
    Expr,
    Num,
    Var,
    call,
    children,
    free_names,
    joined,
    minus,
    op_of,
    opened,
    walk,
)
from proofkit.search.prove import existence, shapes, simplifying
from proofkit.search.prove.facts.forms import Forms
from proofkit.search.prove.facts.patterns import oriented
from proofkit.search.prove.facts.scene import PRESENT, Scene
from proofkit.search.prove.facts.sides import LARGE, SMALL
from proofkit.search.prove.probability.averages import KINDS as AVERAGES
from proofkit.search.prove.probability.averages import relaxations
from proofkit.search.prove.script import Function, Script, Split, Stuck
from proofkit.trusted.algebra import signs
from proofkit.trusted.algebra.polynomial import Poly
from proofkit.trusted.algebra.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE

KINDS = ("Sup", "Inf")
_WORDS = {"Sup": "supremum", "Inf": "infimum"}
_MAX_POINTS = 4
_MAX_NESTING = 5


def around(script: Script, by_points: bool) -> list[Bind]:
    """Those that an equation has taken out of the goal, and those in it and its facts.

    A value at a point bounds a supremum from below. With `by_points` that is the side that the goal needs.
    """
    taken, present = shapes.binders_of(script.context.values, *KINDS), script.nearby_terms(*KINDS)
    wants = Scene(script).terms if present else {}

    def is_wanted(term: Bind) -> bool:
        sides = wants[term.op].get(term, {}).keys() - {PRESENT}
        return not sides or (LARGE if (term.op == "Sup") == by_points else SMALL) in sides

    own = shapes.binders_of([script.gap.expr], *KINDS)
    wanted = filter(is_wanted, shapes.binders_of([*own, *present], *KINDS))
    return sorted(dict.fromkeys([*taken, *wanted]), key=lambda term: term not in own)


def is_finite(term: Expr) -> bool:
    """Whether it is a maximum or a minimum of finitely many."""
    domain = term.args[0] if isinstance(term, Bind) and term.op in KINDS else None
    return isinstance(domain, Integers) and len(domain.parameters) == 2


def parts_of(script: Script, term: Bind) -> dict[str, Expr | Function]:
    x, domain = script.fresh("h", term), cast(Domain, term.args[0])
    parts: dict[str, Expr | Function] = {"H": domain, "f": Function((x.name,), opened(term, x))}
    if isinstance(domain, Subset):
        parts |= {"H": domain.base, "g": Function((x.name,), call("Indicator", domain.condition(x)))}
    return parts


def add_facts(script: Script) -> bool:
    """A supremum is at least the value at each point that is named."""
    added, seen = False, set[Bind]()
    while terms := [term for term in around(script, by_points=True) if term not in seen]:
        seen.update(terms)
        for term in terms:
            parts = parts_of(script, term)
            name = f"{_WORDS[term.op]}_{'bounds' if 'g' in parts else 'at_point'}"
            domain = cast(Domain, parts["H"])
            if isinstance(domain, Members) and not any(True for _ in _points(script, domain)):
                script.offer("inhabited", H=domain, u=script.fresh("h").name)
            for point in list(dict.fromkeys(chain(stationary(script, term), _points(script, domain))))[
                :_MAX_POINTS
            ]:
                added |= script.offer(name, **parts, u=point)
    return added


def add_means(script: Script) -> bool:
    """The same under a mean."""
    added = False
    for mean in script.terms("Expect"):
        term = mean.args[0]
        if isinstance(term, Bind) and term.op in KINDS and "g" not in (parts := parts_of(script, term)):
            domain = cast(Domain, parts["H"])
            if isinstance(domain, Members) and not any(True for _ in _points(script, domain)):
                script.offer("inhabited", H=domain, u=script.fresh("h").name)
            for point in list(dict.fromkeys(_points(script, domain)))[:_MAX_POINTS]:
                if not script.context.is_random(point) and script.first_time(("mean", term, point)):
                    at = {"H": parts["H"], "U": parts["f"], "u": point}
                    added |= script.attempt(partial(_mean_at, name=_WORDS[term.op], at=at), share=0.3)
    return added


def _mean_at(script: Script, name: str, at: dict[str, Expr | Function]) -> None:
    script.theorem(f"mean_of_{name}", **at)


def by_average(script: Script) -> None:
    """Where no single term is known to be small, the least may be so because their sum is."""
    for term in shapes.binders_of([script.gap.expr], *KINDS) if existence.speaks_of_sums(script) else ():
        domain, line = term.args[0], shapes.linear_in_term(script.gap, term)
        if (
            is_finite(term)
            and line
            and _pressing(script, -script.gap, term)
            and script.first_time(("average", term))
        ):
            if script.attempt(by_points, share=0.3):
                return
            first, last = cast(Integers, domain).span.args
            total, count = (
                Bind("Sum", term.names, term.body, (first, last)),
                shapes.plus(minus(last, first), 1),
            )
            bound = script.scalar(call("mul", count, shapes.root(*line))).expr
            script.have(call(">=" if term.op == "Sup" else "<=", total, bound))
            script.theorem("extremes_and_average", f=parts_of(script, term)["f"], a=first, b=last)
            simplifying.from_facts_alone(script)
            return
    raise Stuck


def both_ways(script: Script) -> None:
    """An equation between extremes is two bounds, which hold for different reasons."""
    if len(script.terms(*KINDS)) < 2 or not script.first_time("both ways"):
        raise Stuck
    simplifying.both_ways(script)


def by_points(script: Script) -> None:
    if not script.deriving(add_facts):
        raise Stuck
    if not simplifying.is_settled(script):
        _by_multiples(script)


def by_one_value(script: Script) -> None:
    """Put in its value at the latest point, where that is an average to be compared with others."""
    domains, gap = script.context.domains, script.gap
    for term in shapes.binders_of([gap.expr], *KINDS):
        named = [Var(name) for name, domain in domains.items() if domain == term.args[0]]
        if named and shapes.terms_of([term.body], *AVERAGES) and _pressing(script, -gap, term):
            relaxed = shapes.replaced(gap.expr, {term: opened(term, named[-1])})
            script.have(call(">" if script.strict else ">=", relaxed, ZERO), Script.finish_as_claim)
            add_value(script, term, named[-1])
            simplifying.from_facts_alone(script)
            return
    raise Stuck


def add_value(script: Script, term: Bind, point: Expr) -> None:
    script.theorem(f"{_WORDS[term.op]}_at_point", **parts_of(script, term), u=point)


def _by_multiples(script: Script) -> None:
    """Put the value at a point for each extreme that is multiplied by a parameter."""
    rest = gap = script.gap
    terms: list[list[Poly]] = []
    for term in shapes.binders_of([gap.expr], *KINDS):
        line = shapes.linear_in_term(rest, term)
        for fact in script.related if line else ():
            own = shapes.linear_in_term(fact, term)
            if line and own and own[0].constant and len(shapes.binders_of([fact.expr], *KINDS)) == 1:
                terms.append([line[0].scaled(1 / own[0].constant), fact])
                rest -= terms[-1][0] * fact
                break
    signed = (signs.product(map(script.context.signs, pair)) for pair in terms)
    if (
        script.strict
        or shapes.binders_of([rest.expr], *KINDS)
        or all(a.constant for a, _ in terms)
        or not all(s <= NONNEGATIVE for s in signed)
    ):
        raise Stuck
    script.have(call(">=", rest.expr, ZERO), _on_numbers)
    script.close("positive", terms=[[-gap], *terms, [rest]])


def _on_numbers(script: Script) -> None:
    for kink in script.terms("Abs")[:1]:
        for goal in script.apply("cases", on=call(">=", kink.args[0], ZERO)):
            script.settle(goal, simplifying.from_facts_alone)
        return
    simplifying.from_facts_alone(script)


def _points(script: Script, domain: Domain) -> Iterator[Expr]:
    context = script.context
    named = [Var(name) for name in reversed(context.domains) if not context.domains[name].random]
    yield from (x for x in named if context.domains[x.name] == domain)
    written = [node for poly in (script.gap, *script.related) for node in shapes.outside_binders(poly.expr)]
    arguments = (arg for node in written if op_of(node) in ("index", "apply") for arg in children(node)[1:])
    fixed = free_names(domain)
    for term in (*arguments, *(x for x in named if x.name not in fixed and _is_own(script, x, domain))):
        whole = not domain.whole or (
            (form := context.scalar_if_defined(term)) is not None and context.is_integer(form)
        )
        if context.typed(term).sort == domain.sort and whole:
            yield term
    if isinstance(domain, Integers) and not any(context.domains[x.name] == domain for x in named):
        yield from (end for end in domain.span.args if end not in INFINITE)


def stationary(script: Script, term: Bind) -> Iterator[Expr]:
    """Where the slope of a quadratic in a number or a vector is 0, or two powers are in balance."""
    domain, x = cast(Domain, term.args[0]), script.fresh("x", term)
    yield from existence.balanced(script, term, term.body)
    if domain.op != "vector" and not isinstance(domain, Interval):
        return
    inner = script.context.declare(x.name, domain)
    if (body := inner.scalar_if_defined(opened(term, x))) is None:
        return
    square: Poly | None = None
    pulls: list[Expr] = []
    for moving, weight in shapes.grouped(body, shapes.moving_with(x.name)).items():
        match shapes.unit(moving).expr:
            case Call("dot", sides) if x in sides:
                other = sides[sides[0] == x]
                square, pulls = (
                    (weight, pulls) if other == x else (square, [*pulls, call("mul", weight.expr, other)])
                )
            case Call("pow", (base, Num(2))) if base == x:
                square = weight
            case Var() if moving:
                pulls.append(weight.expr)
    if square is not None and pulls and x.name not in free_names(*pulls):
        yield shapes.formula("-b/(2*a)", a=square.expr, b=joined("add", pulls))


def define(script: Script, term: Bind) -> None:
    """Show that a supremum is defined, by that over a wider range or by its value where it is stationary."""
    if isinstance(domain := term.args[0], Subset):
        wider = Bind(term.op, term.names, term.body, (domain.base,))
        script.normal(wider)
        script.theorem(f"{_WORDS[term.op]}_where_bounded", **parts_of(script, term), c=wider)
        return
    for point in stationary(script, term):
        at = {**parts_of(script, term), "c": opened(term, point)}
        script.use("theorem", partial(_about, point=point), name=f"{_WORDS[term.op]}_bounded", at=at)
        return
    raise Stuck


def _about(script: Script, point: Expr) -> None:
    if op_of(script.goal.relation) != "All" or not script.attempt(_by_square, point, share=0.5):
        script.finish()


def _by_square(script: Script, point: Expr) -> None:
    """A quadratic differs from its stationary value by a multiple of the squared distance."""
    script.use("fix", name=(x := script.fresh("x")).name)
    (square,) = script.scalar(shapes.formula("norm(x)**2", x=x)).terms
    weight = shapes.grouped(script.gap, shapes.moving_with(x.name)).get(square)
    if weight is None:
        raise Stuck
    script.bound(weight, ">=")
    script.have(
        call(
            "==",
            script.difference,
            multiple := shapes.formula("w*norm(x - p)**2", w=weight.expr, x=x, p=point),
        ),
        Script.finish_lightly,
    )
    script.have(call(">=", multiple, ZERO), Script.finish_lightly)
    simplifying.from_facts_alone(script)


def _is_own(script: Script, x: Var, domain: Domain) -> bool:
    """Whether a variable is likely to be a point of the domain, rather than a parameter."""
    own = declared_domain(x, script.context.domains)
    return own is not None and (not domain.whole or len(own.parameters) == 2)


def by_extreme(script: Script) -> None:
    """Bound a supremum from above, or an infimum from below."""
    terms = around(script, by_points=False)
    if not terms or script.times("nested extreme") >= _MAX_NESTING:
        raise Stuck
    for kink in script.terms("Abs"):
        if any(op_of(node) in KINDS for node in walk(kink)):
            raise Split(call(">=", kink.args[0], ZERO))
    gap = script.gap
    for term in terms:
        own = shapes.linear_in_term(gap, term)
        weak, op = (NONPOSITIVE, "<") if term.op == "Sup" else (NONNEGATIVE, ">")
        if own and script.context.signs(own[0]) == weak:  # a weight that may be 0 cannot be divided by
            raise Split(call(op, own[0].expr, ZERO))
        targets = (gap, *relaxations(script, gap, lambda poly: shapes.has_atom(poly, *KINDS)))
        line = next(filter(None, (_pressing(script, target, term) for target in targets)), None)
        finite = is_finite(term)
        loose = line is None and not shapes.linear_in_term(gap, term)
        inverse = _solved_for(script, gap, term) if loose and not finite else []
        if not (line or inverse or (finite and loose)) or not script.first_time(("extreme", term)):
            continue
        script.tried |= {("nested extreme", term)}
        if line and not (finite and script.strict):
            tactic = partial(_bounded, term=term, bound=script.scalar(shapes.root(*line)).expr)
        elif inverse:
            tactic = partial(_by_inverse, term=term, bound=inverse[0])
        else:
            tactic = partial(_attained, term=term)
        if script.attempt(tactic, share=0.7):
            return
    raise Stuck


def by_every_point(script: Script) -> None:
    """The same for one that is not known to be defined, in the goal as it is written."""
    op, low, high = oriented(script.goal.relation)
    known = Forms(script.context)
    terms = [term for term in shapes.binders_of([low, high], *KINDS) if known.normal(term) is None]
    if not terms or op not in ("<=", "==") or not script.first_time(("every point", script.goal.relation)):
        raise Stuck
    if op == "==":
        # The bound on the one that is not defined comes first.
        order = (low, high)[:: 1 if (terms[0] in walk(low)) == (terms[0].op == "Sup") else -1]
        for sides in (order, order[::-1]):
            script.have(call("<=", *sides), Script.finish_as_claim)
        script.close("evident")
        return
    for term in terms:
        own, other = (low, high) if term.op == "Sup" else (high, low)
        if (bound := other if term == own else _bound_on(script, term)) is not None:
            at = {**parts_of(script, term), "c": bound}
            script.use("theorem", essential=True, name=bounding(term), at=at)
            script.finish_lightly()
            return
    raise Stuck


def _bound_on(script: Script, term: Bind) -> Expr | None:
    v = script.fresh("v")
    gap = shapes.replaced(script.difference, {term: v})
    poly = script.providing(lambda: script.context.declare(v.name, REAL).scalar(gap))
    line = shapes.linear_in(poly, v)
    pressing = line and script.context.signs(line[0]) <= (NEGATIVE if term.op == "Sup" else POSITIVE)
    return script.scalar(shapes.root(*line)).expr if line and pressing else None


def _pressing(script: Script, poly: Poly, term: Bind) -> tuple[Poly, Poly] | None:
    """The slope and the intercept, if the term lies on the side that its points cannot speak for."""
    line = shapes.linear_in_term(poly, term)
    return (
        line
        if line and script.context.signs(line[0]) <= (NEGATIVE if term.op == "Sup" else POSITIVE)
        else None
    )


def bounding(term: Bind) -> str:
    """The theorem that bounds it by a bound at every point."""
    return f"{_WORDS[term.op]}_{'where_' * isinstance(term.args[0], Subset)}bounded"


def _bounded(script: Script, term: Bind, bound: Expr) -> None:
    # What is left to show is about one point, and about no extreme that the bound does not mention.
    script.tried |= {
        ("extreme", other) for other in around(script, by_points=False) if other not in walk(bound)
    }
    script.use("theorem", essential=True, name=bounding(term), at={**parts_of(script, term), "c": bound})
    script.finish_lightly()


def _solved_for(script: Script, poly: Poly, term: Bind) -> list[Expr]:
    """Where a polynomial is 0, if the term stands in one power, exponential or logarithm."""
    atoms = [atom for atom in poly.atoms if shapes.depends(atom, term)]
    if len(atoms) != 1 or atoms[0].op not in ("exp", "log"):
        return shapes.zero_of(poly, term)[:1]
    line = shapes.linear_in_term(poly, atoms[0].expr)
    inner = shapes.linear_in(script.scalar(shapes.argument(atoms[0])), term)
    if line is None or inner is None:
        return shapes.zero_of(poly, term)[:1]
    value = call("log" if atoms[0].op == "exp" else "exp", shapes.root(*line))
    return [call("div", minus(value, inner[1].expr), inner[0].expr)]


def _by_inverse(script: Script, term: Bind, bound: Expr) -> None:
    """The goal bounds a power, an exponential or a logarithm of the extreme, and so the extreme itself."""
    script.deriving(add_facts)
    script.theorem(bounding(term), **parts_of(script, term), c=bound)
    script.tried |= {"numbers"}
    script.finish()


def _attained(script: Script, term: Bind) -> None:
    first, last = cast(Integers, term.args[0]).span.args
    name = "maximum_attained" if term.op == "Sup" else "minimum_attained"
    script.theorem(name, f=parts_of(script, term)["f"], a=first, b=last)
    existence.obtain_all(script)
    script.finish()
