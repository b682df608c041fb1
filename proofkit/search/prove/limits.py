"""Finding limits: by the checker's own reading of an expression, helped by rewriting and l'Hôpital's rule."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from flint import arb

from proofkit.language import NoDerivative, derivative
from proofkit.language.tree import (
    INFINITY,
    MINUS_INFINITY,
    Bind,
    Call,
    Expr,
    Num,
    Var,
    call,
    free_names,
    num,
    substitute,
    walk,
)
from proofkit.search.prove import sampling, shapes
from proofkit.search.prove.script import Function, Script, Split, Stuck, Tactic
from proofkit.trusted import limits
from proofkit.trusted.algebra.context import Needs
from proofkit.trusted.algebra.polynomial import ONE, Monomial, Poly, fraction, joined
from proofkit.trusted.algebra.scalars import tidy
from proofkit.trusted.algebra.signs import NONZERO, NULL
from proofkit.trusted.algebra.terms import INFINITE, canonical, defined, minus
from proofkit.trusted.proof import Goal

MAX_REWRITES = 14
MAX_ATTEMPTS = 150


@dataclass(frozen=True)
class Approach:
    """`name` falls to `point`, through values below `near`."""

    name: str
    point: Expr
    near: Expr
    attempts: list[Expr] = field(default_factory=list, compare=False)

    def function(self, expr: Expr) -> Function:
        return Function((self.name,), expr)


def at_end(script: Script, expr: Expr, name: str, low: Expr, high: Expr, upper: bool) -> Expr:
    """The limit at one end of an interval, with the facts that the `limit` rule will need to see it."""
    if upper:
        expr = substitute(expr, {name: call("neg", Var(name))})
        low, high = canonical(call("neg", high)), canonical(call("neg", low))
    return find(script, canonical(expr), Approach(name, low, _near(script, low, high, expr, name)))


def _near(script: Script, low: Expr, high: Expr, expr: Expr, name: str) -> Expr:
    if low == MINUS_INFINITY:
        if high == INFINITY or not free_names(high):
            return num(min(-8, int(float(sampling.value(high, {}))) - 1) if high != INFINITY else -8)
        return minus(high, num(1))
    if high == INFINITY:
        return script.scalar(call("add", low, call("div", num(1), num(8)))).expr
    return script.scalar(call("div", call("add", call("mul", num(7), low), high), num(8))).expr


def find(script: Script, expr: Expr, approach: Approach, depth: int = 0) -> Expr:
    for _ in range(MAX_REWRITES):
        script.spend(300)
        try:
            found = script.providing(
                lambda: limits.limit(script.context, expr, approach.name, approach.point)
            )
            return found if found in INFINITE else script.scalar(found).expr
        except limits.Indeterminate as trouble:
            if depth > MAX_REWRITES:
                break
            part = trouble.part
            if isinstance(part, Call) and part.op in ("sin", "cos"):
                # A wave has no limit of its own, but a product that holds it may.
                products = [
                    node
                    for node in walk(expr)
                    if getattr(node, "op", "") in ("mul", "div") and part in walk(node)
                ]
                part = products[-1] if products else part
            _resolve(script, part, approach, depth + 1)
    raise Stuck


def _near_form(script: Script, expr: Expr, approach: Approach) -> Poly:
    """The normal form near the point. Whether it is defined there is for a later step to show."""
    inner = script.context.declare(approach.name, canonical(call("()", approach.point, approach.near)))
    trial = script.branch(Goal(inner.assume(defined(expr)), script.goal.relation))
    for _ in range(4):
        poly = trial.scalar(expr)
        questions = trial.context.questions(expr)
        if not questions:
            break
        if approach.name not in free_names(questions[0]):
            raise Split(questions[0])
        trial.decide(questions[0]) if trial.attempt(lambda s, q=questions[0]: s.decide(q)) else None  # type: ignore[misc]
    return poly


def _resolve(script: Script, part: Expr, approach: Approach, depth: int) -> None:
    approach.attempts.append(part)
    if len(approach.attempts) > MAX_ATTEMPTS:
        raise Stuck
    poly = _near_form(script, part, approach)
    _ask_for_signs(script, part, approach)
    for tactic in _tactics(script, part, poly, approach, depth):
        if script.attempt(tactic, 0.8, splits=True):
            return
    raise Stuck


def _ask_for_signs(script: Script, part: Expr, approach: Approach) -> None:
    if isinstance(part, Call) and part.op in ("mul", "pow", "div"):
        for arg in part.args:
            found = (
                limits.limit(script.context, arg, approach.name, approach.point)
                if _plain(script, arg, approach)
                else INFINITY
            )
            signs = NULL if found in INFINITE else script.context.signs(script.scalar(found))
            if len(signs) > 1:
                raise Split(call("<" if 1 not in signs else ">", found, num(0)))


def _plain(script: Script, expr: Expr, approach: Approach) -> bool:
    try:
        limits.limit(script.context, expr, approach.name, approach.point)
    except (limits.Indeterminate, Needs):
        return False
    return True


def _rewrite(script: Script, part: Expr, other: Expr, approach: Approach, depth: int) -> None:
    other = canonical(other)
    if other == part:
        raise Stuck
    value = find(script, other, approach, depth)
    script.theorem(
        "same_limit", f=approach.function(part), g=approach.function(other), **_ends(approach, value)
    )


def _ends(approach: Approach, value: Expr) -> dict[str, Expr]:
    return {"a": approach.point, "b": approach.near, "L": value}


def _tactics(script: Script, part: Expr, poly: Poly, approach: Approach, depth: int) -> Iterator[Tactic]:
    def rewriting(form: Callable[[], Expr]) -> Tactic:
        return lambda s: _rewrite(s, part, form(), approach, depth)

    def dividing(below: Expr, raw: Expr | None = None) -> Tactic:
        return lambda s: _lhopital(s, part, poly, below, approach, depth, raw)

    moving = [atom for atom in poly.atoms if approach.name in free_names(atom.expr)]
    if len(grouped := _grouped(poly, approach)) < len(poly.terms):
        yield rewriting(
            lambda: joined("add", [call("mul", c.expr, shapes.unit(m).expr) for m, c in grouped.items()])
        )
    if len(poly.terms) == 1 and any(
        atom.op == "exp" and shapes.terms_of([atom.expr], "log") for atom in moving
    ):
        ((powers, scale),) = grouped.items()
        exponent = _near_form(script, call("log", call("Abs", shapes.unit(powers).expr)), approach)
        for side in (1, -1):
            yield rewriting(lambda side=side: call("mul", num(side), scale.expr, call("exp", exponent.expr)))  # type: ignore[misc]
    match part:
        case Call("div", (above, below)) if approach.point != MINUS_INFINITY:
            yield dividing(below, above)
        case Call("mul", (*factors, Call("log", (Call("add" | "mul"),)) as last)) if len(poly.terms) > 1:
            yield dividing(call("pow", Call("mul", (num(1), *factors)), num(-1)), last)
    if script.first_time(("leading", part, approach)):
        yield rewriting(lambda: _leading_form(script, poly, approach))
    if len(poly.terms) == 1:
        ((monomial, _),) = poly.terms.items()
        waves = shapes.unit(
            tuple(p for p in monomial if p[0] in moving and p[0].op in ("sin", "cos") and p[1] > 0)
        )
        if waves != ONE and not _plain(script, waves.expr, approach):
            yield lambda s: _squeeze(
                s, part, _near_form(s, call("div", part, waves.expr), approach), approach, depth
            )
        exponentials = tuple(p for p in monomial if p[0] in moving and p[0].op == "exp")
        rest = Poly({tuple(p for p in monomial if p not in exponentials): poly.lead})
        if len(exponentials) > 1:
            exponent = _near_form(script, call("log", shapes.unit(exponentials).expr), approach)
            yield rewriting(lambda: call("mul", rest.expr, call("exp", exponent.expr)))
    elif any(atom.op == "log" for atom in moving):
        yield rewriting(lambda: _with_one_logarithm(script, poly, approach))
    yield from map(dividing, _denominators(poly, approach))
    if isinstance(part, Call) and part.op == "pow":
        size = call("pow", call("Abs", part.args[0]), part.args[1])
        yield from (rewriting(lambda: size), rewriting(lambda: call("neg", size)))
    if len(poly.terms) > 1:
        yield lambda s: _by_largest_term(s, part, poly, approach, depth)


def _grouped(poly: Poly, approach: Approach) -> dict[Monomial, Poly]:
    """The coefficient of each moving part."""
    groups: dict[Monomial, dict] = {}
    for monomial, weight in poly.terms.items():
        moving = tuple(power for power in monomial if approach.name in free_names(power[0].expr))
        groups.setdefault(moving, {})[tuple(power for power in monomial if power not in moving)] = weight
    return {moving: Poly(terms) for moving, terms in groups.items()}


def _largest(script: Script, poly: Poly, approach: Approach) -> Poly:
    """The moving part of the term that is largest near the point."""
    parts = map(shapes.unit, _grouped(poly, approach))
    return max(parts, key=lambda part: float(_magnitude(script, part.expr, approach).log()))


def _leading_form(script: Script, poly: Poly, approach: Approach) -> Expr:
    """Take the largest term out of each sum under a power or logarithm, where it can cancel."""

    def split(inner: Expr) -> tuple[Expr, Expr] | None:
        total = _near_form(script, inner, approach)
        largest = _largest(script, total, approach)
        if len(total.terms) == 1 or not _magnitude(script, largest.expr, approach) > 100:
            return None
        size = call("Abs", largest.expr)
        return size, _near_form(script, call("div", inner, size), approach).expr

    terms = []
    for monomial, weight in poly.terms.items():
        plain, brackets = [Poly.number(weight).expr], []
        for atom, k in monomial:
            inner = atom.expr.args[0] if isinstance(atom.expr, Call) and atom.op == "log" else atom.expr
            found = split(inner) if approach.name in free_names(inner) and atom.op in ("add", "log") else None
            if found is None:
                plain.append(shapes.unit(((atom, k),)).expr)
            elif atom.op == "add":
                plain.append(call("pow", found[0], num(k)))
                brackets.append(call("pow", found[1], num(k)))
            elif k == 1:
                rest = Poly({tuple(p for p in monomial if p[0] != atom): weight})
                grown = _near_form(script, call("mul", rest.expr, call("log", found[0])), approach)
                terms += [grown, call("mul", rest.expr, call("log", found[1]))]
                break
        else:
            first = _near_form(script, joined("mul", plain), approach)
            terms.append(call("mul", first.expr, *brackets) if brackets else first)
    simple = Poly.sum(term for term in terms if isinstance(term, Poly))
    others = [term for term in terms if not isinstance(term, Poly)]
    return joined("add", [simple.expr] * bool(simple.terms or not others) + others)


def _magnitude(script: Script, expr: Expr, approach: Approach) -> arb:
    """A size close to the point, at some values of the parameters that meet the facts."""
    names = sorted(free_names(expr, approach.point) - {approach.name})
    parameters = [poly for name in names if (poly := script.context.scalar_if_defined(Var(name)))]
    point = next(
        iter(sampling.samples(script, *parameters, count=1)), {Var(name): arb(0.7) for name in names}
    )
    start = arb(-1e6) if approach.point == MINUS_INFINITY else sampling.value(approach.point, point) + 1e-9
    return abs(sampling.value(expr, {**point, Var(approach.name): start}))


def _denominators(poly: Poly, approach: Approach) -> list[Expr]:
    moving = [(atom, k) for atom, k in poly.cleared[0] if approach.name in free_names(atom.expr)]
    exponential = tuple((atom, -k) for atom, k in moving if atom.op == "exp")
    negative = [call("pow", atom.expr, num(-k)) for atom, k in moving if k < 0]
    algebraic = [call("pow", atom.expr, num(-k)) for atom, k in moving if not shapes.is_transcendental(atom)]
    choices = [
        [shapes.unit(exponential).expr]
        if exponential and len(poly.terms) == 1 and all(a.op != "add" for a, _ in moving)
        else [],
        negative,
        algebraic,
    ]
    return list(dict.fromkeys(joined("mul", choice) for choice in choices if choice))


def _lhopital(
    script: Script,
    part: Expr,
    poly: Poly,
    below: Expr,
    approach: Approach,
    depth: int,
    raw: Expr | None = None,
) -> None:
    below = canonical(below) if raw else _near_form(script, below, approach).expr
    above = canonical(raw or tidy(_near_form(script, call("mul", poly.expr, below), approach)).expr)
    if canonical(below) == part or above == part:
        raise Stuck
    size = find(script, canonical(below), approach, depth)
    if size not in INFINITE and (size != num(0) or find(script, above, approach, depth) != num(0)):
        _rewrite(script, part, call("div", above, below), approach, depth)
        return
    try:
        slopes = call("div", derivative(above, approach.name), derivative(below, approach.name))
    except NoDerivative:
        raise Stuck from None
    ratio = canonical(tidy(_near_form(script, slopes, approach)).expr)
    if not script.first_time(("ratio", ratio, approach)):
        raise Stuck
    value = find(script, ratio, approach, depth)
    functions = {
        name: approach.function(expr) for name, expr in zip("fghq", (above, below, ratio, part), strict=True)
    }
    script.theorem(
        "lhopital_infinite" if size in INFINITE else "lhopital_zero", **functions, **_ends(approach, value)
    )


def _squeeze(script: Script, part: Expr, envelope: Poly, approach: Approach, depth: int) -> None:
    bound = call("Abs", envelope.expr)
    if find(script, canonical(bound), approach, depth) != num(0):
        raise Stuck
    script.theorem(
        "squeeze", f=approach.function(part), g=approach.function(bound), a=approach.point, b=approach.near
    )


def _with_one_logarithm(script: Script, poly: Poly, approach: Approach) -> Expr:
    """Gather logarithms that share a coefficient up to a rational factor, so that their growth can cancel."""
    groups: dict[Poly, list[Expr]] = {}
    rest: list[Expr] = []
    for monomial, weight in poly.terms.items():
        logs = [(a, k) for a, k in monomial if a.op == "log" and approach.name in free_names(a.expr)]
        if len(logs) == 1 and logs[0][1] == 1 and isinstance(inner := logs[0][0].expr, Call):
            coefficient = shapes.unit(tuple(power for power in monomial if power != logs[0]))
            groups.setdefault(coefficient, []).append(call("pow", inner.args[0], Num(fraction(weight))))
        else:
            rest.append(Poly({monomial: weight}).expr)
    if all(len(group) == 1 for group in groups.values()):
        if list(groups) != [ONE]:
            raise Stuck
        growing = [
            term
            for term in rest
            if approach.name in free_names(term) and _magnitude(script, term, approach) > 10
        ]
        groups[ONE] += [call("exp", term) for term in growing]
        rest = [term for term in rest if term not in growing]
    if all(len(group) == 1 for group in groups.values()):
        raise Stuck
    for coefficient, group in groups.items():
        inside = tidy(_near_form(script, joined("mul", group), approach)).expr
        rest.append(call("mul", coefficient.expr, call("log", inside)))
    return joined("add", rest)


def _by_largest_term(script: Script, part: Expr, poly: Poly, approach: Approach, depth: int) -> None:
    largest = _largest(script, poly, approach).expr
    ratio = _near_form(script, call("div", poly.expr, largest), approach)
    value = find(script, canonical(ratio.expr), approach, depth)
    if value == num(0):
        _lhopital(script, part, poly, call("pow", largest, num(-1)), approach, depth)
    elif value not in INFINITE and not script.context.signs(script.scalar(value)) <= NONZERO:
        raise Split(call(">" if 1 in script.context.signs(script.scalar(value)) else "<", value, num(0)))
    else:
        _rewrite(script, part, call("mul", largest, ratio.expr), approach, depth)


def evaluate(script: Script, term: Bind) -> None:
    """Make the value of a `Limit` a fact, and read the term as that value."""
    x, point = script.fresh("x", term), term.args[0]
    body = shapes.opened(term, x)
    function = Function((x.name,), body)
    if point in INFINITE:
        upward = point == INFINITY
        sizes = [
            call("Abs", Var(n)) for n in sorted(free_names(term)) if script.context.scalar_if_defined(Var(n))
        ]
        for far in (num(8), *([call("add", num(8), *sizes)] if sizes else [])):
            ends = (far, INFINITY) if upward else (MINUS_INFINITY, canonical(call("neg", far)))
            if script.can_have(Bind("All", (x.name,), defined(body), (call("()", *ends),))):
                break
        value = _finite(at_end(script, body, x.name, *ends, upper=upward))
        bounds = {"a": ends[0]} if upward else {"b": ends[1]}
        script.theorem(
            "limit_at_infinity" if upward else "limit_at_minus_infinity", f=function, L=value, **bounds
        )
    else:
        inside = (
            canonical(call("div", size, num(2)))
            for size in (num(1), *(call("Abs", Var(n)) for n in sorted(free_names(term))))
        )
        sides = [
            canonical(shapes.opened(term, shifted)) for shifted in (call("add", point, x), minus(point, x))
        ]
        both = call("and", *map(defined, sides))
        radius = next(
            (
                r
                for r in inside
                if script.can_have(call(">", r, num(0)))
                and script.can_have(Bind("All", (x.name,), both, (call("()", num(0), r),)))
            ),
            None,
        )
        if radius is None:
            raise Stuck
        value, _ = (_finite(at_end(script, side, x.name, num(0), radius, upper=False)) for side in sides)
        script.theorem("limit_at_point", f=function, c=point, r=radius, L=value)
    script.replace(term, value)


def _finite(value: Expr) -> Expr:
    if value in INFINITE:
        raise Stuck
    return value
