"""Candidates for antiderivatives. The checker differentiates them."""

from __future__ import annotations

from fractions import Fraction
from itertools import product
from typing import NamedTuple

from flint import fmpq

from proofkit.language import derivative
from proofkit.language.tree import Expr, Num, Var, call, free_names, joined, minus, num
from proofkit.search.prove import shapes
from proofkit.search.prove.calculus import computer_algebra
from proofkit.search.prove.script import Script, Stuck
from proofkit.trusted.algebra.polynomial import ONE, ZERO, Atom, Monomial, Poly
from proofkit.trusted.algebra.signs import NONZERO, POSITIVE

_MAX_DEGREE = 30
_WAVES = ("sin", "cos")


class Growth(NamedTuple):
    """The term `fixed * x**power * exp(exponent)`."""

    fixed: Poly
    power: Poly
    exponent: Poly

    @property
    def degree(self) -> int | None:
        """The power, if it is a small natural number."""
        power = self.power.constant
        return int(power.p) if power is not None and power.q == 1 and 0 <= power <= _MAX_DEGREE else None


def growth(script: Script, monomial: Monomial, x: Var) -> Growth | None:
    moving, fixed = shapes.separated(monomial, shapes.moving_with(x.name))
    power = exponent = ZERO
    for atom, k in moving:
        if atom.expr == x:
            power += Poly.number(k)
        elif atom.op == "exp":
            exponent += script.scalar(shapes.argument(atom)) * Poly.number(k)
        else:
            return None
    # The normal form of x**p is exp(p*log(x)).
    if line := shapes.linear_in_term(exponent, call("log", x)):
        power, exponent = power + line[0], line[1]
    return None if x.name in free_names(power.expr) else Growth(shapes.unit(fixed), power, exponent)


def antiderivative(script: Script, poly: Poly, x: Var) -> Expr:
    """`script` has x among its variables."""
    parts: list[Expr] = [num(0)]
    hard: dict[Monomial, fmpq] = {}
    for monomial, weight in poly.terms.items():
        if (found := _of_monomial(script, monomial, x)) is None:
            hard[monomial] = weight
        else:
            parts.append(call("mul", Poly.number(weight).expr, found))
    if hard:
        rest = Poly(hard).expr
        exponents = (
            shapes.by_degree(script.scalar(term.args[0]), x) for term in shapes.terms_of([rest], "exp")
        )
        # SymPy takes long to fail on what is left of a Gaussian integrand.
        if any(degrees and max(degrees) > 1 for degrees in exponents):
            raise Stuck
        parts.append(computer_algebra.candidate(script, rest, x, summing=False))
    return joined("add", parts)


def _of_monomial(script: Script, monomial: Monomial, x: Var) -> Expr | None:
    moves = shapes.moving_with(x.name)
    if any(atom.op == "erf" and moves(atom) for atom, _ in monomial):
        return _with_error_function(script, monomial, x)
    if (power := _power_of_line(script, monomial, x)) is not None:
        return power
    waves, rest = shapes.separated(monomial, lambda atom: atom.op in _WAVES and moves(atom))
    logs, rest = shapes.separated(rest, lambda atom: atom.op == "log" and moves(atom))
    term = growth(script, rest, x)
    if term and term.power == -ONE and not (waves or term.exponent.terms) and _is_power_of_logarithm(logs, x):
        text = "c*log(Abs(log(x)))" if logs[0][1] == -1 else "c*log(x)**r/r"
        return shapes.formula(text, c=term.fixed.expr, x=x, r=num(logs[0][1] + 1))
    if term is None or not all(isinstance(k, int) and 0 < k <= _MAX_DEGREE for _, k in (*waves, *logs)):
        return None
    found: Expr | None
    if any(atom.expr != call("log", x) for atom, _ in logs):
        alone = not (waves or term.exponent.terms) and [k for _, k in logs] == [1]
        found = _power_times_shifted_logarithm(script, term.degree, logs[0][0], x) if alone else None
    elif not (waves or term.exponent.terms):
        found = _power_times_logarithms(script, term.power, int(logs[0][1]) if logs else 0, x)
    elif logs or term.degree is None:
        return None
    elif waves:
        found = _with_waves(script, term.degree, term.exponent, waves, x)
    else:
        found = _power_times_exponential(script, term.degree, term.exponent, x)
    return found and call("mul", term.fixed.expr, found)


def _is_power_of_logarithm(logs: Monomial, x: Var) -> bool:
    return [atom.expr for atom, _ in logs] == [call("log", x)]


def _power_of_line(script: Script, monomial: Monomial, x: Var) -> Expr | None:
    """For (a x + b)^p, where the normal form has left the sum whole."""
    moving, fixed = shapes.separated(monomial, shapes.moving_with(x.name))
    if [atom.op for atom, _ in moving] != ["add"]:
        return None
    ((base, power),) = moving
    line = shapes.linear_in(script.scalar(base.expr), x)
    if line is None or not script.context.signs(line[0]) <= NONZERO:
        return None
    values = {"c": shapes.unit(fixed).expr, "a": line[0].expr, "u": base.expr, "r": num(power + 1)}
    return shapes.formula("c*log(Abs(u))/a" if power == -1 else "c*u**r/(r*a)", **values)


def _with_error_function(script: Script, monomial: Monomial, x: Var) -> Expr | None:
    """By parts, if the primitive of the other factors has no error function of its own."""
    errors, rest = shapes.separated(
        monomial, lambda atom: atom.op == "erf" and x.name in free_names(atom.expr)
    )
    first = _of_monomial(script, rest, x) if [k for _, k in errors] == [1] else None
    if first is None:
        return None
    error, first = errors[0][0].expr, script.scalar(first).expr
    if any(x.name in free_names(term) for term in shapes.terms_of([first], "erf")):
        return None
    left = script.scalar(call("mul", first, derivative(error, x.name)))
    return minus(call("mul", first, error), antiderivative(script, left, x))


def _nonzero(script: Script, poly: Poly) -> bool:
    if poly.terms and not script.context.signs(poly) <= NONZERO:
        return script.decide(call("!=", poly.expr, num(0)))
    return bool(poly.terms)


def _power_times_logarithms(script: Script, power: Poly, count: int, x: Var) -> Expr:
    """For x^p log(x)^n, by parts."""
    if not _nonzero(script, power + ONE):
        return shapes.formula("log(Abs(x))**n/n", x=x, n=num(count + 1))
    raised = (power + ONE).expr
    found = shapes.formula("x**r/r", x=x, r=raised)
    for n in range(1, count + 1):
        found = shapes.formula("(x**r*log(x)**n - n*before)/r", x=x, r=raised, n=num(n), before=found)
    return found


def _power_times_shifted_logarithm(script: Script, degree: int | None, log: Atom, x: Var) -> Expr | None:
    """For x^k log(a x + b), by parts from the antiderivative of x^k that vanishes with a x + b."""
    line = shapes.linear_in(script.scalar(shapes.argument(log)), x)
    if degree is None or line is None or line[0].constant is None:
        return None
    values = {"x": x, "r": shapes.root(*line), "n": num(degree + 1)}
    rest = [shapes.formula("-r**(n - j)*x**j/(j*n)", **values, j=num(j)) for j in range(1, degree + 2)]
    return call("add", shapes.formula("(x**n - r**n)/n*u", **values, u=log.expr), *rest)


def _power_times_exponential(script: Script, degree: int, exponent: Poly, x: Var) -> Expr | None:
    """For x^k exp(a x² + b x), by parts."""
    coefficients = shapes.by_degree(exponent, x)
    if coefficients is None or max(coefficients, default=0) > 2:
        return None
    a, b = coefficients.get(2, ZERO), coefficients.get(1, ZERO)
    if not a.terms:
        if not _nonzero(script, b):
            raise Stuck
        first, step = "e/b", "(x**k*e - k*last)/b"
    else:
        # Terms of the exponent such as t*x**2 and -x**2/2 only have a sign together.
        if script.context.signs(a) == POSITIVE or not script.decide(call("<", a.expr, num(0))):
            raise Stuck
        first = "sqrt(-pi/a)/2*exp(-b**2/(4*a))*erf(sqrt(-a)*(x + b/(2*a)))"
        step = "(x**(k - 1)*e - (k - 1)*earlier - b*last)/(2*a)"
    values = {"a": a.expr, "b": b.expr, "x": x, "e": call("exp", exponent.expr)}
    earlier: Expr = num(0)
    last = shapes.formula(first, **values)
    for k in range(1, degree + 1):
        earlier, last = (
            last,
            script.scalar(shapes.formula(step, **values, k=num(k), earlier=earlier, last=last)).expr,
        )
    return last


def _with_waves(script: Script, degree: int, exponent: Poly, waves: Monomial, x: Var) -> Expr | None:
    """For x^k exp(b x) times sines and cosines: by parts, one pure frequency at a time."""
    rate = shapes.by_degree(exponent, x)
    if rate is None or max(rate, default=0) > 1:
        return None
    parts: list[Expr] = [num(0)]
    for angle, (cosine, sine) in _spectrum(script, waves).items():
        frequency = shapes.by_degree(angle, x)
        if frequency is None or max(frequency, default=0) > 1:
            return None
        b, w = rate.get(1, ZERO), frequency.get(1, ZERO)
        values = {"b": b.expr, "w": w.expr, "x": x, "e": call("exp", exponent.expr), "t": angle.expr}
        if not (script.context.signs(b) <= NONZERO or _nonzero(script, w) or _nonzero(script, b)):
            parts.append(
                shapes.formula("x**k/k*(c*cos(t) + s*sin(t))", **values, k=num(degree + 1), c=cosine, s=sine)
            )
            continue
        for k in range(degree, -1, -1):
            cosine, sine = (
                script.scalar(shapes.formula(text, **values, c=cosine, s=sine)).expr
                for text in ("(b*c - w*s)/(b**2 + w**2)", "(b*s + w*c)/(b**2 + w**2)")
            )
            parts.append(shapes.formula("x**k*e*(c*cos(t) + s*sin(t))", **values, k=num(k), c=cosine, s=sine))
            cosine, sine = call("mul", num(-k), cosine), call("mul", num(-k), sine)
    return joined("add", parts)


def _spectrum(script: Script, waves: Monomial) -> dict[Poly, tuple[Expr, Expr]]:
    """A product of sines and cosines as a sum: the weights of the cosine and the sine of each angle."""
    weights: dict[Poly, tuple[Fraction, Fraction]] = {ZERO: (Fraction(1), Fraction(0))}
    for atom in (atom for atom, k in waves for _ in range(int(k))):
        turn, before, weights = script.scalar(shapes.argument(atom)), weights, {}
        script.spend(40 * len(before))
        for (angle, (c, s)), side in product(before.items(), (1, -1)):
            added = (c, s) if atom.op == "cos" else (-side * s, side * c)
            moved = angle + turn.scaled(fmpq(side))
            old = weights.get(moved, (0, 0))
            weights[moved] = (old[0] + added[0] / 2, old[1] + added[1] / 2)
    return {angle: (Num(c), Num(s)) for angle, (c, s) in weights.items() if c or s}
