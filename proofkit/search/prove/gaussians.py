"""Closed forms of Gaussian expectations, one monomial at a time."""

from __future__ import annotations

from contextlib import suppress

from proofkit.language import NoDerivative, derivative, parse
from proofkit.language.tree import (
    INFINITY,
    MINUS_INFINITY,
    REAL,
    Bind,
    Call,
    Expr,
    Var,
    call,
    free_names,
    num,
    substitute,
)
from proofkit.search.prove import equations, integrals, shapes
from proofkit.search.prove.script import Function, Script, Stuck
from proofkit.trusted.algebra.polynomial import Atom, Exponent, Poly, joined
from proofkit.trusted.algebra.terms import defined, minus

_WAVES = ("sin", "cos")


def _factors(script: Script, term: Bind) -> tuple[list[Var], Poly, list[tuple[Atom, Exponent]]]:
    context, names = script.context, []
    for stem in "uv"[: len(term.names)]:
        names.append(Var(context.fresh(stem, term, script.goal.relation)))
        context = context.declare(names[-1].name, REAL)
    body = shapes.opened(term, *names)
    poly = context.assume(defined(body)).scalar(body)
    return names, poly, list(next(iter(poly.terms))) if len(poly.terms) == 1 else []


def _line(script: Script, atom: Atom, z: Var) -> tuple[Expr, Expr]:
    """The slope and intercept of a function's argument."""
    argument = atom.expr.args[0] if isinstance(atom.expr, Call) else atom.expr
    line = shapes.linear_in(script.context.declare(z.name, REAL).scalar(argument), z)
    if line is None:
        raise Stuck
    return line[0].expr, line[1].expr


def evaluate(script: Script, term: Bind) -> None:
    if term.op == "Normal2":
        _pair(script, term)
        return
    (z,), _, powers = _factors(script, term)
    mean, variance = term.args
    function = Function((z.name,), shapes.opened(term, z))
    special = [(atom, k) for atom, k in powers if atom.expr != z]
    ops = {atom.op for atom, _ in special}
    if ops and ops <= {"erf", *_WAVES}:
        _smooth(script, term, z, powers, special)
    elif not script.decide(call(">", variance, num(0))):
        script.theorem("normal_constant", f=function, m=mean, q=variance)
        script.replace(term, shapes.opened(term, mean))
    else:
        point = call("add", mean, call("mul", call("sqrt", variance), z))
        density = Bind(
            "Integral",
            (z.name,),
            call("mul", shapes.opened(term, point), call("phi", z)),
            (MINUS_INFINITY, INFINITY),
        )
        integrals.evaluate(script, density)
        name = "normal_density" if script.context.scalar_if_defined(term) else "normal_density_nonnegative"
        script.theorem(name, f=function, m=mean, q=variance)
        script.replace(term, script.scalar(density).expr)


def _smooth(script: Script, term: Bind, z: Var, powers: list, special: list) -> None:
    law = dict(zip("mq", term.args, strict=True))
    degree = next((k for atom, k in powers if atom.expr == z), 0)
    if degree:
        rest = call("mul", call("pow", z, num(degree - 1)), shapes.unit(tuple(special)).expr)
        with suppress(NoDerivative):
            script.theorem(
                "stein", f=Function((z.name,), rest), g=Function((z.name,), derivative(rest, z.name)), **law
            )
    elif special[0][0].op == "erf":
        if len(special) > 1 or special[0][1] != 1:
            _square_of_erf(script, term, z, special)
        else:
            slope, intercept = _line(script, special[0][0], z)
            script.theorem("normal_erf", s=slope, r=intercept, **law)
    else:
        # The top frequency of the product isolates it from products of lower degree.
        slopes = [call("mul", num(k), _line(script, atom, z)[0]) for atom, k in special]
        sines = sum(k for atom, k in special if atom.op == "sin")
        phase = call("div", call("mul", num(sines), call("pi")), num(2))
        distinct = list(dict.fromkeys(_line(script, atom, z)[0] for atom, _ in special))
        script.theorem("normal_characteristic", s=joined("add", slopes), r=phase, **law)
        if len(distinct) == 2:
            first = [
                s
                for s, (atom, _) in zip(slopes, special, strict=True)
                if _line(script, atom, z)[0] == distinct[0]
            ]
            script.theorem(
                "normal_characteristic",
                s=minus(call("mul", num(2), joined("add", first)), joined("add", slopes)),
                r=phase,
                **law,
            )
    equations.solve_for(script, term)


def _square_of_erf(script: Script, term: Bind, z: Var, special: list) -> None:
    """A pair of equal variables turns a product of two error functions into the bivariate formula."""
    factors = [atom for atom, k in special for _ in range(int(k))]
    if len(factors) != 2 or term.args[0] != num(0):
        raise Stuck
    (s, _), (r, _), q, v = (
        *(_line(script, atom, z) for atom in factors),
        term.args[1],
        script.fresh("v", term),
    )
    if not script.decide(call(">", q, num(0))):
        script.theorem("normal_constant", f=Function((z.name,), shapes.opened(term, z)), m=num(0), q=q)
        return
    body = call("mul", call("erf", call("mul", s, z)), call("erf", call("mul", r, v)))
    script.theorem("pair_erf", p=q, q=q, c=q, s=s, r=r)
    _condition(script, Bind("Normal2", (z.name, v.name), body, (q, q, q)), z, v, replacing=False)


def _pair(script: Script, term: Bind) -> None:
    (u, v), poly, powers = _factors(script, term)
    p, q, c = term.args
    ops = sorted(atom.op for atom, k in powers if k == 1)
    separate = len(powers) == 2 and {frozenset(free_names(a.expr) & {u.name, v.name}) for a, _ in powers} == {
        frozenset([u.name]),
        frozenset([v.name]),
    }
    if (
        separate
        and ops in (["step", "step"], ["Abs", "Abs"], ["erf", "erf"])
        and all(script.decide(call(">", w, num(0))) for w in (p, q))
    ):
        first, second = sorted((atom for atom, _ in powers), key=lambda atom: v.name in free_names(atom.expr))
        slopes = (
            {} if ops[0] == "Abs" else {"s": _line(script, first, u)[0], "r": _line(script, second, v)[0]}
        )
        script.theorem(
            {"step": "orthant", "Abs": "pair_magnitudes", "erf": "pair_erf"}[ops[0]], p=p, q=q, c=c, **slopes
        )
        equations.solve_for(script, term)
    elif shapes.by_degree(poly, v) is None and shapes.by_degree(poly, u) is not None:
        script.theorem("pair_swapped", f=Function((u.name, v.name), shapes.opened(term, u, v)), p=p, q=q, c=c)
        script.replace(term, Bind("Normal2", (u.name, v.name), shapes.opened(term, v, u), (q, p, c)))
    else:
        _condition(script, term, u, v, replacing=True)


def _condition(script: Script, term: Bind, u: Var, v: Var, replacing: bool) -> None:
    """Average over v for each u, then over u."""
    p, q, c = term.args
    ratio = script.scalar(call("div", c, p)).expr if script.decide(call(">", p, num(0))) else num(0)
    values = {"r": ratio, "u": u, "q": q, "c": c}
    law = tuple(substitute(parse(text, values), values) for text in ("r*u", "q - r*c"))
    script.bound(script.scalar(law[1]), ">=")
    inner = Bind("Normal", (v.name,), shapes.opened(term, u, v), law)
    closed = _inner_value(script, inner, u)
    script.have(Bind("All", (u.name,), call("==", inner, closed), (REAL,)))
    function = Function((u.name, v.name), shapes.opened(term, u, v))
    script.theorem("pair_by_conditioning", f=function, g=Function((u.name,), closed), p=p, q=q, c=c, r=ratio)
    if replacing:
        script.replace(term, script.scalar(Bind("Normal", (u.name,), closed, (num(0), p))).expr)
    else:
        script.have(call("==", Bind("Normal", (u.name,), closed, (num(0), p)), term))


def _inner_value(script: Script, inner: Bind, u: Var) -> Expr:
    trial = script.branch(script.goal._replace(context=script.context.declare(u.name, REAL)))
    for _ in range(20):
        poly = trial.scalar(inner)
        pending = [term for term in shapes.terms_of([poly.expr], "Normal") if isinstance(term, Bind)]
        if not pending:
            return poly.expr
        evaluate(trial, pending[0])
    raise Stuck
