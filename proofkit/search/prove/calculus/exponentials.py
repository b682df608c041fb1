"""Inequalities that follow from exp(u) >= 1 + u."""

from __future__ import annotations

from fractions import Fraction
from itertools import combinations, islice, permutations

from flint import fmpq

from proofkit.language.tree import Expr, call, minus, num
from proofkit.search.prove import sampling, shapes
from proofkit.search.prove.algebra import combination, lemmas
from proofkit.search.prove.script import Script, Stuck
from proofkit.trusted.algebra.polynomial import ONE, ZERO, Atom, Poly, tidy
from proofkit.trusted.algebra.signs import NONNEGATIVE

_MAX_TANGENTS = 14
_MAX_MERGED = 6


def by_tangents(script: Script) -> None:
    """Use the tangent at differences of the exponents and logarithms that occur, and combine."""
    polys = [script.gap, *script.related]
    atoms = [atom for poly in polys for atom in poly.atoms if atom.op in ("exp", "log")]
    if not any(map(shapes.is_transcendental, atoms)) or not script.first_time("tangents"):
        raise Stuck
    exponents = [ZERO]
    for monomial in (monomial for poly in polys for monomial in poly.terms):
        exponents.append(script.scalar(call("log", shapes.unit(shapes.exponential_part(monomial)).expr)))
        if any(k % 1 for _, k in monomial):
            exponents += filter(
                None, [script.context.scalar_if_defined(call("log", shapes.unit(monomial).expr))]
            )
        exponents += [shapes.of_atom(atom) for atom, _ in monomial if atom.op == "log"]
    ratios = filter(None, (_logarithm_of_ratio(script, poly) for poly in polys))
    places = [side for ratio in ratios for side in (ratio, -ratio)]
    places += [a - b for a, b in islice(permutations(dict.fromkeys(exponents), 2), 2 * _MAX_TANGENTS)]
    for place in list(dict.fromkeys(places))[:_MAX_TANGENTS]:
        script.attempt(_tangent, place, share=0.1, thorough=False)
    if not script.attempt(combination.linear):
        combination.nonlinear(script)


def by_rational_bounds(script: Script) -> None:
    """Bound each c*log(u), where c > 0, by c*(1 - 1/u). Logarithms that share a weight are taken as one."""
    gap = script.gap
    groups = shapes.grouped(gap, shapes.is_transcendental)
    rest, logarithms = groups.pop((), ZERO), dict[Poly, Poly]()
    if any([(atom.op, k) for atom, k in part] != [("log", 1)] for part in groups):
        raise Stuck
    points = sampling.samples(script, gap)
    for part, weight in groups.items():
        if len(sides := sampling.signs_at(script, weight, points)) != 1:
            raise Stuck
        side = fmpq(*sides)
        size = weight.scaled(side)
        logarithms[size] = logarithms.get(size, ZERO) + shapes.unit(part).scaled(side)
    inverses = {weight: script.scalar(call("exp", (-log).expr)) for weight, log in logarithms.items()}
    relaxed = tidy(rest + Poly.sum(weight * (ONE - inverse) for weight, inverse in inverses.items()))
    if not points or -1 in sampling.signs_at(script, relaxed, points):
        raise Stuck
    script.bound(relaxed, ">" if script.strict else ">=")
    for weight, log in logarithms.items():
        script.bound(weight, ">=")
        _tangent(script, -log)
    gains = [[weight, shapes.formula("exp(-u) - (1 - u)", u=log.expr)] for weight, log in logarithms.items()]
    script.close("positive", terms=[[-gap], [relaxed], *gains])


def by_exponentiating(script: Script) -> None:
    """For a logarithm of something with an exponential in it, which the other side may then cancel."""
    logs = [term for term in script.terms("log") if shapes.terms_of(term.args, "exp")]
    line = shapes.linear_in_term(script.gap, logs[0]) if len(logs) == 1 else None
    if line is None or line[0].constant is None or shapes.terms_of([line[1].expr], "log"):
        raise Stuck
    sides = call("exp", shapes.root(*line)), logs[0].args[0]
    u, v = sides if line[0].constant > 0 else sides[::-1]
    script.theorem("log_strictly_monotone" if script.strict else "log_monotone", u=u, v=v)
    lemmas.at_once(script)


def by_sides_of_one(script: Script) -> None:
    if not add_sides_of_one(script):
        raise Stuck
    combination.nonlinear(script)


def add_sides_of_one(script: Script) -> bool:
    """Often all that matters of an exponential is whether it is below or above 1."""
    count = len(script.context.facts)
    for exponent in (shapes.argument(atom) for atom in script.gap.atoms if atom.op == "exp"):
        for u, v in ((exponent, num(0)), (num(0), exponent)):
            if script.evident(call("<=", u, v)):
                script.theorem("exp_monotone", u=u, v=v)
    return len(script.context.facts) > count


def merge(script: Script) -> bool:
    """Read two products of exponentials as one, if their exponents agree over a common denominator."""
    parts = shapes.grouped(script.gap, lambda atom: atom.op == "exp")
    if len(parts) > _MAX_MERGED or not shapes.terms_of((shapes.unit(part).expr for part in parts), "exp"):
        return False
    for one, other in combinations(parts, 2):
        (ratio,) = Poly.product((*one, *((atom, -k) for atom, k in other))).terms
        exponents = {atom: script.scalar(shapes.argument(atom)) for atom, _ in ratio}
        total = Poly.sum(exponents[atom] * Poly.number(k) for atom, k in ratio)
        if total.terms and total.is_zero:
            atom, k = max(ratio, key=lambda power: shapes.size(power[0].expr))
            value = (exponents[atom] - total * Poly.number(1 / Fraction(k))).expr
            if script.first_time(("merged", atom)) and script.attempt(_read_as, atom, value):
                return True
    return False


def _read_as(script: Script, atom: Atom, exponent: Expr) -> None:
    script.theorem("exp_congruent", u=shapes.argument(atom), v=exponent)
    script.replace(atom.expr, call("exp", exponent))


def _tangent(script: Script, place: Expr | Poly) -> None:
    script.theorem("exp_above_tangent", u=place)


def _logarithm_of_ratio(script: Script, poly: Poly) -> Poly | None:
    """log(P/N), where the polynomial is P - N; or its part Σ c log f, whose exponential is a product."""
    if shapes.has_atom(poly, "exp"):
        above, below = shapes.sides(poly)
        return script.context.scalar_if_defined(call("log", call("div", above.expr, below.expr)))
    logs = Poly({m: c for m, c in poly.terms.items() if [(atom.op, k) for atom, k in m] == [("log", 1)]})
    return logs if logs.terms else None


def by_logarithms(script: Script) -> None:
    """Compare the logarithms of two positive sides, or the exponential of a sum of logarithms with 1."""
    gap = script.gap
    ratio, exponential = _logarithm_of_ratio(script, gap), shapes.has_atom(gap, "exp")
    if ratio is None and exponential and len(gap.terms) == 2:
        # A side that may vanish has no logarithm.
        for atom in gap.atoms:
            if script.context.signs(shapes.of_atom(atom)) == NONNEGATIVE:
                script.close("cases", on=call(">", atom.expr, num(0)))
                return
    if ratio is None or script.strict or not script.first_time("logarithms"):
        raise Stuck
    if exponential:
        _by_logarithm_of_sides(script, ratio)
    elif shapes.has_atom(gap - ratio, "log"):
        raise Stuck
    else:
        inverse = script.scalar(call("exp", (-gap).expr))
        script.bound(ONE - inverse, ">=")
        _tangent(script, -gap)
        script.close("positive", terms=[[-gap], [inverse - ONE + gap], [ONE - inverse]])


def _by_logarithm_of_sides(script: Script, ratio: Poly) -> None:
    gap = script.gap
    above, below = shapes.sides(gap)
    if any(len(set(map(shapes.exponential_part, side.terms))) > 1 for side in (above, below)):
        raise Stuck
    script.bound(ratio, ">=")
    _tangent(script, ratio)
    tangent = minus(call("exp", ratio.expr), call("add", num(1), ratio.expr))
    script.close("positive", terms=[[-gap], [below, tangent], [below, ratio]])
