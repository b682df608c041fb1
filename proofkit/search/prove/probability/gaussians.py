"""Closed forms of Gaussian expectations, one monomial at a time."""

from __future__ import annotations

from collections import defaultdict

from proofkit.language import derivative
from proofkit.language.domains import REAL
from proofkit.language.tree import Bind, Expr, Var, call, defined, free_names, joined, minus, num, opened
from proofkit.search.prove import shapes
from proofkit.search.prove.algebra import equations
from proofkit.search.prove.calculus import integrals
from proofkit.search.prove.script import Function, Script, Stuck
from proofkit.trusted.algebra.polynomial import ZERO, Atom, Exponent, Monomial, Poly

_WAVES = ("sin", "cos")
_MAX_TERMS = 20
_PAIR_THEOREMS = {"step": "orthant", "Abs": "pair_magnitudes", "erf": "pair_erf"}


def evaluate(script: Script, term: Bind) -> None:
    """Make the value of a `Normal` or `Normal2` a fact, and read the term as that value."""
    if term.op == "Normal2":
        _pair(script, term)
        return
    (z,), poly = _body(script, term)
    special, plain = shapes.separated(_monomial(poly), lambda atom: atom.expr != z)
    if term.args[0] == num(0) and script.attempt(_odd, term, z, poly, share=0.4):
        return
    if special and all(atom.op in ("erf", *_WAVES) for atom, _ in special):
        if plain:
            _by_parts(script, term, z, plain[0][1], special)
        elif special[0][0].op == "erf":
            _error_functions(script, term, z, special)
        else:
            _waves(script, term, z, special)
        equations.solve_for(script, term)
    elif special and script.attempt(_exponential, term, z, special, plain, share=0.5):
        return
    elif plain and any(atom.op == "add" for atom, _ in special):
        # Such a term has no closed form, but it may cancel against another once z is taken out.
        _by_parts(script, term, z, plain[0][1], special)
        equations.solve_for(script, term)
    elif not (
        _is_constant(script, term, z) or script.attempt(_folded, term, z, (*special, *plain), share=0.3)
    ):
        _by_density(script, term, z)


def _body(script: Script, term: Bind) -> tuple[list[Var], Poly]:
    context, names = script.context, [script.fresh(stem, term) for stem in "uv"[: len(term.names)]]
    for name in names:
        context = context.declare(name.name, REAL)
    body = opened(term, *names)
    return names, context.assume(defined(body)).scalar(body)


def _monomial(poly: Poly) -> Monomial:
    return next(iter(poly.terms)) if len(poly.terms) == 1 else ()


def _line(script: Script, atom: Atom, z: Var) -> tuple[Expr, Expr]:
    """The slope and intercept of a function's argument."""
    line = shapes.linear_in(script.context.declare(z.name, REAL).scalar(shapes.argument(atom)), z)
    if line is None:
        raise Stuck
    return line[0].expr, line[1].expr


def _odd(script: Script, term: Bind, z: Var, body: Poly) -> None:
    """What is odd, once its value at 0 is taken away, has that value as its mean."""
    # In an inequality, several means are better bounded together, which takes them all as they are.
    gap = script.context.scalar_if_defined(script.difference) if script.comparison.op != "==" else None
    if gap is not None and len(shapes.binders_of([gap.expr], "Normal")) > 1:
        raise Stuck
    inside = script.context.declare(z.name, REAL)
    centre, mirrored = (inside.scalar_if_defined(opened(term, place)) for place in (num(0), call("neg", z)))
    if centre is None or mirrored is None or not (body + mirrored - centre - centre).is_zero:
        raise Stuck
    script.theorem("normal_of_odd", f=_function(term, z), q=term.args[1], c=centre)
    equations.solve_for(script, term)


def _exponential(script: Script, term: Bind, z: Var, special: Monomial, plain: Monomial) -> None:
    """A power of z times exp(s*z), or the exponential of a parabola, needs no integral."""
    if any(atom.op != "exp" for atom, _ in special):
        raise Stuck
    exponent = script.context.declare(z.name, REAL).scalar(call("log", shapes.unit(special).expr))
    weights = shapes.by_degree(exponent, z) or {}
    if weights.keys() == {1} and plain:
        _by_parts(script, term, z, plain[0][1], special)
    elif weights.keys() == {1}:
        script.theorem("normal_exponential", s=weights[1], **_law(term))
    elif weights.keys() == {2} and not plain and term.args[0] == num(0):
        script.theorem("normal_square_exponential", s=weights[2], q=term.args[1])
    elif weights.keys() - {1} == {2} and not plain:
        narrowing = script.scalar(shapes.formula("1 - 2*s*q", s=weights[2].expr, q=term.args[1]))
        values = {"s": weights[2], "r": weights.get(1, ZERO), "w": narrowing}
        script.theorem("normal_quadratic_exponential", **values, **_law(term))
    else:
        raise Stuck
    equations.solve_for(script, term)


def _folded(script: Script, term: Bind, z: Var, powers: Monomial) -> None:
    """The magnitude or the step of a line, whose kink is hard to place when the law is given by formulas."""
    if [(atom.op, k) for atom, k in powers] not in ([("Abs", 1)], [("step", 1)]):
        raise Stuck
    slope, intercept = _line(script, powers[0][0], z)
    if powers[0][0].op == "Abs":
        script.theorem("folded_normal", r=script.scalar(call("div", intercept, slope)), **_law(term))
    else:
        script.theorem("normal_step", s=slope, r=intercept, **_law(term))
    equations.solve_for(script, term)


def _by_magnitudes(script: Script, term: Bind, u: Var, v: Var, powers: Monomial) -> None:
    """Read u*step(u) as relu(u), in which the closed forms are stated."""
    steps = {call("step", x): x for x in (u, v) if any(atom.expr == x and k > 0 for atom, k in powers)}
    steps = {step: x for step, x in steps.items() if any(atom.expr == step for atom, _ in powers)}
    if not steps:
        raise Stuck
    rest = Poly.product((a, k - (a.expr in steps.values())) for a, k in powers if a.expr not in steps)
    other = call("mul", rest.expr, *(call("relu", x) for x in steps.values()))
    for change in (minus(opened(term, u, v), other), minus(other, opened(term, u, v))):
        script.theorem("pair_nonnegative", f=Function((u.name, v.name), change), **_law(term))
    equations.solve_for(script, term)


def _folded_pair(script: Script, term: Bind, u: Var, v: Var, powers: Monomial) -> None:
    """The magnitude of a combination of the two, as in their maximum."""
    if [(atom.op, k) for atom, k in powers] != [("Abs", 1)]:
        raise Stuck
    inner = script.context.declare(u.name, REAL).declare(v.name, REAL).scalar(shapes.argument(powers[0][0]))
    line = shapes.linear_in(inner, v)
    other = shapes.linear_in(line[1], u) if line else None
    if line is None or other is None or other[1].terms:
        raise Stuck
    p, q, c = term.args
    ratio = script.scalar(call("div", c, p)).expr
    rest = script.scalar(minus(q, call("mul", ratio, c))).expr
    if not script.decide(call(">", rest, num(0))):
        raise Stuck
    slope = script.scalar(call("div", other[0].expr, line[0].expr))
    script.theorem("folded_pair", s=slope, r=ratio, w=rest, **_law(term))
    equations.solve_for(script, term)


def _law(term: Bind) -> dict[str, Expr]:
    return dict(zip("mq" if term.op == "Normal" else "pqc", term.args, strict=True))


def _function(term: Bind, *names: Var) -> Function:
    return Function(tuple(name.name for name in names), opened(term, *names))


def _is_constant(script: Script, term: Bind, z: Var) -> bool:
    """Deal with a variance of zero."""
    if script.decide(call(">", term.args[1], num(0))):
        return False
    script.theorem("normal_constant", f=_function(term, z), **_law(term))
    script.replace(term, opened(term, term.args[0]))
    return True


def _by_density(script: Script, term: Bind, z: Var) -> None:
    point = shapes.formula("m + sqrt(q)*z", z=z, **_law(term))
    integral = Bind("Integral", (z.name,), call("mul", opened(term, point), call("phi", z)), REAL.args)
    integrals.evaluate(script, integral)
    theorem = "normal_density" if script.context.scalar_if_defined(term) else "normal_density_nonnegative"
    script.theorem(theorem, f=_function(term, z), **_law(term))
    script.replace(term, script.scalar(integral).expr)


def _by_parts(script: Script, term: Bind, z: Var, degree: Exponent, special: Monomial) -> None:
    """Stein's lemma lowers the power of z."""
    rest = call("mul", call("pow", z, num(degree - 1)), shapes.unit(special).expr)
    f, g = Function((z.name,), rest), Function((z.name,), derivative(rest, z.name))
    script.theorem("stein", f=f, g=g, **_law(term))


def _waves(script: Script, term: Bind, z: Var, waves: Monomial) -> None:
    """The top frequency of a product of sines and cosines isolates it from products of lower degree."""
    counts: dict[Expr, Exponent] = defaultdict(int)
    for atom, k in waves:
        counts[_line(script, atom, z)[0]] += k
    frequencies: list[Expr] = [call("mul", num(count), slope) for slope, count in counts.items()]
    phase = shapes.formula("n*pi/2", n=num(sum(k for atom, k in waves if atom.op == "sin")))
    script.theorem("normal_characteristic", s=joined("add", frequencies), r=phase, **_law(term))
    if len(frequencies) == 2:
        script.theorem("normal_characteristic", s=minus(*frequencies), r=phase, **_law(term))


def _error_functions(script: Script, term: Bind, z: Var, powers: Monomial) -> None:
    """A product of two is the bivariate formula at a pair of equal variables."""
    found = [_line(script, atom, z) for atom, k in powers for _ in range(int(k))]
    mean, q = term.args
    if len(found) == 1:
        script.theorem("normal_erf", s=found[0][0], r=found[0][1], **_law(term))
    elif len(found) != 2 or mean != num(0):
        raise Stuck
    elif not script.decide(call(">", q, num(0))):
        script.theorem("normal_constant", f=_function(term, z), **_law(term))
    else:
        (s, _), (r, _), v = *found, script.fresh("v", term)
        script.theorem("pair_erf", p=q, q=q, c=q, s=s, r=r)
        pair = Bind(
            "Normal2", (z.name, v.name), shapes.formula("erf(s*u)*erf(r*v)", s=s, r=r, u=z, v=v), (q, q, q)
        )
        script.have(call("==", _conditioned(script, pair, z, v), pair))


def _pair(script: Script, term: Bind) -> None:
    (u, v), poly = _body(script, term)
    p, q, c = term.args
    first, second = shapes.separated(_monomial(poly), shapes.moving_with(u.name))
    match first, second:
        case [(left, 1)], [(right, 1)] if (
            left.op == right.op
            and left.op in _PAIR_THEOREMS
            and v.name not in free_names(left.expr)
            and all(script.decide(call(">", variance, num(0))) for variance in (p, q))
        ):
            slopes = (
                {} if left.op == "Abs" else {"s": _line(script, left, u)[0], "r": _line(script, right, v)[0]}
            )
            script.theorem(_PAIR_THEOREMS[left.op], **_law(term), **slopes)
            equations.solve_for(script, term)
        case _ if script.attempt(_by_magnitudes, term, u, v, _monomial(poly), share=0.5):
            pass
        case _ if script.attempt(_folded_pair, term, u, v, _monomial(poly), share=0.5, splits=True):
            pass
        case _ if shapes.by_degree(poly, v) is None and shapes.by_degree(poly, u) is not None:
            # The inner average is easy for a polynomial.
            script.theorem("pair_swapped", f=_function(term, u, v), **_law(term))
            script.replace(term, Bind("Normal2", (u.name, v.name), opened(term, v, u), (q, p, c)))
        case _:
            outer = _conditioned(script, term, u, v)
            script.replace(term, script.scalar(outer).expr)


def _conditioned(script: Script, term: Bind, u: Var, v: Var) -> Bind:
    """Average over v for each u. The result is an average over u, which is shown to equal the term."""
    p, q, c = term.args
    ratio = script.scalar(call("div", c, p)).expr if script.decide(call(">", p, num(0))) else num(0)
    mean, variance = call("mul", ratio, u), minus(q, call("mul", ratio, c))
    script.bound(script.scalar(variance), ">=")
    inner = Bind("Normal", (v.name,), opened(term, u, v), (mean, variance))
    closed = _closed_form(script.sketch(u.name, REAL), inner)
    script.have(Bind("All", (u.name,), call("==", inner, closed), (REAL,)))
    script.theorem(
        "pair_by_conditioning", f=_function(term, u, v), g=Function((u.name,), closed), r=ratio, **_law(term)
    )
    return Bind("Normal", (u.name,), closed, (num(0), p))


def _closed_form(script: Script, term: Bind) -> Expr:
    for _ in range(_MAX_TERMS):
        form = script.scalar(term).expr
        if not (pending := shapes.binders_of([form], "Normal")):
            return form
        evaluate(script, pending[0])
    raise Stuck
