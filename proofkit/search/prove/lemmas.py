"""Standard facts about the scalar functions in a goal, for the algebraic search to combine."""

from __future__ import annotations

from itertools import permutations

from proofkit.language import parse_relation
from proofkit.language.tree import Expr, call, num
from proofkit.search.prove import shapes
from proofkit.search.prove.script import Script, Stuck
from proofkit.trusted.algebra.polynomial import ONE, Poly
from proofkit.trusted.algebra.signs import POSITIVE
from proofkit.trusted.algebra.terms import canonical, minus

_RANGES = {
    "floor": "floor",
    "sin": "sine",
    "cos": "sine",
    "erf": "erf",
    "asin": "arcsine",
    "atan": "arctangent",
}
_TANGENT = canonical(parse_relation("All(exp(u) >= 1 + u, (u, 'real'))"))
MAX_TANGENTS = 14


def _polys(script: Script) -> list[Poly]:
    return [script.gap, *shapes.related(script.context, script.gap)]


def add_ranges(script: Script) -> bool:
    found = False
    for term in shapes.terms_of((poly.expr for poly in _polys(script)), *_RANGES)[:12]:
        found |= script.offer(_RANGES[term.op], u=term.args[0])
    for fact in shapes.known(script.context):
        scaled = fact.scaled(1 / abs(fact.lead))
        moving = scaled - Poly.number(scaled.offset)
        if script.context.signs(fact) == POSITIVE and script.context.is_integer(moving):
            below = Poly.number(-scaled.offset).offset.floor()
            if not script.evident(call(">=", moving.expr, num(int(below) + 1))):
                found |= script.offer("whole_numbers", m=num(int(below)), n=moving.expr)
    return found


def add_magnitudes(script: Script) -> None:
    """|u| is at least u and -u. With these, many goals need no case split."""
    for term in shapes.terms_of((poly.expr for poly in _polys(script)), "Abs")[:12]:
        for side in (term.args[0], call("neg", term.args[0])):
            script.have(
                call(">=", term, side), lambda s, u=term.args[0]: s.close("cases", on=call(">=", u, num(0)))
            )  # type: ignore[misc]


def _logarithm_of_ratio(script: Script, poly: Poly) -> Poly | None:
    """log(P/N), where the polynomial is P - N, or Σ c log f, whose exponential is a product of the f."""
    above, below = (Poly({m: c * side for m, c in poly.terms.items() if c * side > 0}) for side in (1, -1))
    if any(atom.op == "exp" for atom in poly.atoms):
        return (
            script.context.scalar_if_defined(call("log", call("div", above.expr, below.expr)))
            if below.terms
            else None
        )
    logs = Poly({m: c for m, c in poly.terms.items() if len(m) == 1 and m[0][0].op == "log" and m[0][1] == 1})
    return logs if logs.terms else None


def add_tangents(script: Script) -> bool:
    """exp(u) >= 1 + u, at differences of the exponents and logarithms that occur."""
    polys = _polys(script)
    if not any(
        atom.op in ("exp", "log") and shapes.is_transcendental(atom) for poly in polys for atom in poly.atoms
    ):
        return False
    exponents: dict[Poly, None] = {Poly({}): None}
    for monomial in (monomial for poly in polys for monomial in poly.terms):
        exponential = shapes.unit(tuple(power for power in monomial if power[0].op == "exp"))
        exponents[script.scalar(call("log", exponential.expr)) if exponential != ONE else Poly({})] = None
        exponents |= dict.fromkeys(shapes.of_atom(atom) for atom, _ in monomial if atom.op == "log")
    ratios = [ratio for poly in polys if (ratio := _logarithm_of_ratio(script, poly))]
    places = [
        *(side for ratio in ratios for side in (ratio, -ratio)),
        *(a - b for a, b in permutations(exponents, 2)),
    ]
    if not script.first_time("tangents") or not script.attempt(lambda s: s.have(_TANGENT), 0.5):
        return False
    for place in list(dict.fromkeys(places))[:MAX_TANGENTS]:
        script.attempt(lambda s, p=place: s.use("instance", fact=_TANGENT, at=[p]), 0.1, thorough=False)  # type: ignore[misc]
    return True


def by_logarithms(script: Script) -> None:
    """Compare the logarithms of two positive sides, or the exponentials of a sum of logarithms and a constant."""
    gap = script.gap
    ratio = _logarithm_of_ratio(script, gap)
    if ratio is None or script.strict or not script.first_time("logarithms"):
        raise Stuck
    if any(atom.op == "exp" for atom in gap.atoms):
        script.bound(ratio, ">=")
        script.have(_TANGENT)
        script.use("instance", fact=_TANGENT, at=[ratio])
        below = Poly({m: -c for m, c in gap.terms.items() if c < 0})
        tangent: Expr = minus(call("exp", ratio.expr), call("add", num(1), ratio.expr))
        script.close("positive", terms=[[-gap], [below, tangent], [below, ratio]])
    else:
        inverse = script.scalar(call("exp", (-gap).expr))
        script.bound(ONE - inverse, ">=")
        script.have(_TANGENT)
        script.use("instance", fact=_TANGENT, at=[-gap])
        script.close("positive", terms=[[-gap], [inverse - ONE + gap], [ONE - inverse]])
