"""Candidates for antiderivatives and telescoping sums. The checker differentiates or differences them."""

from __future__ import annotations

from proofkit.language import InputError, parse
from proofkit.language.tree import Call, Expr, Var, call, free_names, num, substitute
from proofkit.search.prove import shapes
from proofkit.search.prove.script import Script, Split, Stuck
from proofkit.trusted.algebra.polynomial import ONE, ZERO, Monomial, Poly, joined
from proofkit.trusted.algebra.signs import NEGATIVE, NONZERO, POSITIVE
from proofkit.trusted.algebra.terms import minus

_SYMPY_COST = 250_000


def antiderivative(script: Script, poly: Poly, x: Var) -> Expr:
    """`script` has x among its variables."""
    parts, hard = [], []
    for monomial, weight in poly.terms.items():
        found = _power_times_exponential(script, monomial, x)
        (hard if found is None else parts).append(
            Poly({monomial: weight}).expr if found is None else call("mul", Poly.number(weight).expr, found)
        )
    exponents = (shapes.by_degree(script.scalar(term.args[0]), x) for term in shapes.terms_of(hard, "exp"))
    if any(degrees and max(degrees) > 1 for degrees in exponents):
        raise Stuck
    if hard:
        parts.append(_by_sympy(script, joined("add", hard), x, summing=False))
    return joined("add", parts) if parts else num(0)


def _split(script: Script, monomial: Monomial, x: Var) -> tuple[Poly, Poly, Poly] | None:
    """The constant factor, the power of x, and the rest of the exponent, if the term has only such factors."""
    fixed = shapes.unit(tuple(power for power in monomial if x.name not in free_names(power[0].expr)))
    power, exponent = ZERO, ZERO
    for atom, k in monomial:
        if atom.expr == x:
            power += Poly.number(k)
        elif x.name in free_names(atom.expr):
            if not (isinstance(atom.expr, Call) and atom.op == "exp"):
                return None
            exponent += script.scalar(atom.expr.args[0]) * Poly.number(k)
    logarithm = call("log", x)
    symbolic = Poly({m: c for m, c in exponent.terms.items() if any(atom.expr == logarithm for atom, _ in m)})
    if symbolic.terms:
        line = shapes.replaced(symbolic.expr, {logarithm: num(1)})
        power, exponent = power + script.scalar(line), exponent - symbolic
    return None if x.name in free_names(power.expr) else (fixed, power, exponent)


def _nonzero(script: Script, poly: Poly) -> bool:
    if poly.terms and not script.context.signs(poly) <= NONZERO:
        return script.decide(call("!=", poly.expr, num(0)))
    return bool(poly.terms)


def _power_times_exponential(script: Script, monomial: Monomial, x: Var) -> Expr | None:
    """For x^k exp(a x² + b x), by parts."""
    split = _split(script, monomial, x)
    coefficients = split and shapes.by_degree(split[2], x)
    if split is None or coefficients is None or max(coefficients, default=0) > 2:
        return None
    fixed, power, exponent = split
    a, b = coefficients.get(2, ZERO), coefficients.get(1, ZERO)
    if not exponent.terms:
        raised = (power + ONE).expr
        found = (
            call("div", call("pow", x, raised), raised)
            if _nonzero(script, power + ONE)
            else call("log", call("Abs", x))
        )
        return call("mul", fixed.expr, found)
    if power.constant is None or power.constant.q != 1 or not 0 <= power.constant <= 30:
        return None
    # Terms of the exponent such as t*x**2 and -x**2/2 only have a sign together.
    if (
        a.terms
        and script.context.signs(a) not in (NEGATIVE, POSITIVE)
        and not script.decide(call("<", a.expr, num(0)))
    ):
        raise Stuck
    if not a.terms and not _nonzero(script, b):
        raise Stuck
    wave, names = call("exp", exponent.expr), {"a": a.expr, "b": b.expr, "x": x}
    first = "sqrt(-pi/a)/2*exp(-b**2/(4*a))*erf(sqrt(-a)*(x + b/(2*a)))"
    found_so_far: list[Expr] = [
        substitute(parse(first, names), names) if a.terms else call("div", wave, b.expr)
    ]
    for k in range(1, int(power.constant.p) + 1):
        if a.terms:
            earlier = call("mul", num(k - 1), found_so_far[-2]) if k > 1 else num(0)
            rest = minus(
                call("mul", call("pow", x, num(k - 1)), wave),
                call("add", earlier, call("mul", b.expr, found_so_far[-1])),
            )
        else:
            rest = minus(call("mul", call("pow", x, num(k)), wave), call("mul", num(k), found_so_far[-1]))
        found_so_far.append(script.scalar(call("div", rest, (a + a if a.terms else b).expr)).expr)
    return call("mul", fixed.expr, found_so_far[-1])


def antidifference(script: Script, poly: Poly, k: Var) -> Expr:
    """Some g with g(k + 1) - g(k) equal to `poly`. Powers times geometric terms are cancelled from the top."""
    parts: list[Expr] = []
    for _ in range(60):
        splits = [(_split(script, monomial, k), monomial) for monomial in poly.terms]
        if not splits:
            return joined("add", parts) if parts else num(0)
        if any(
            s is None or s[1].constant is None or s[1].constant.q != 1 or s[1].constant < 0 for s, _ in splits
        ):
            return call("add", num(0), *parts, _by_sympy(script, poly.expr, k, summing=True))
        (_, power, exponent), _ = max(splits, key=lambda item: item[0][1].constant)  # type: ignore[index, misc]
        top = Poly({m: poly.terms[m] for s, m in splits if s is not None and s[1:] == (power, exponent)})
        if exponent.terms:
            line = shapes.linear_in(exponent, k)
            if line is None:
                raise Stuck
            ratio = script.scalar(call("exp", line[0].expr))
            if not script.context.signs(ratio - ONE) <= NONZERO:
                raise Split(call("!=", ratio.expr, num(1)))
            part = call("div", top.expr, (ratio - ONE).expr)
        else:
            part = call("div", call("mul", top.expr, k), (power + ONE).expr)
        parts.append(part)
        step = script.scalar(minus(substitute(part, {k.name: shapes.plus(k, 1)}), part))
        poly = _collected(poly - step, k)
    raise Stuck


def _collected(poly: Poly, k: Var) -> Poly:
    groups: dict[Monomial, dict] = {}
    for monomial, weight in poly.terms.items():
        moving = tuple(power for power in monomial if k.name in free_names(power[0].expr))
        groups.setdefault(moving, {})[monomial] = weight
    return Poly.sum(group for group in map(Poly, groups.values()) if not group.is_zero)


def _by_sympy(script: Script, expr: Expr, x: Var, summing: bool) -> Expr:
    if not script.thorough or shapes.terms_of([expr], "index", "apply", "dot", "Expect", "Sum"):
        raise Stuck
    script.spend(_SYMPY_COST)
    from proofkit.search.prove.computer_algebra import closed_form

    signs = {name: script.context.signs(script.scalar(Var(name))) for name in sorted(free_names(expr))}
    try:
        return parse(closed_form(expr, x.name, signs, summing), script.context.domains)
    except InputError:
        raise Stuck from None
