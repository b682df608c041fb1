"""Standard facts about the scalar functions in a goal, for the algebraic search to combine."""

from __future__ import annotations

from itertools import permutations

from proofkit.language import parse_relation, to_text
from proofkit.language.tree import INFINITY, Bind, Expr, Var, call, num
from proofkit.search.prove import combination, shapes
from proofkit.search.prove.script import Script, Stuck
from proofkit.trusted.algebra.polynomial import ONE, Poly
from proofkit.trusted.algebra.signs import NONNEGATIVE, POSITIVE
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
        if term.op in ("sin", "cos") and not script.context.signs(script.scalar(term)) <= POSITIVE:
            angle = term.args[0] if term.op == "sin" else minus(call("div", call("pi"), num(2)), term.args[0])
            for side in (angle, call("neg", angle)):
                script.attempt(
                    lambda s, u=side: s.use("theorem", combination.linear, name="sine_positive", at={"u": u})
                )  # type: ignore[misc]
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
    if ratio is None and len(gap.terms) == 2 and any(atom.op == "exp" for atom in gap.atoms):
        for atom in gap.atoms:
            if script.context.signs(shapes.of_atom(atom)) == NONNEGATIVE:
                script.close("cases", on=call(">", atom.expr, num(0)))
                return
    if ratio is None or script.strict or not script.first_time("logarithms"):
        raise Stuck
    sides = [[m for m, c in gap.terms.items() if (c > 0) == positive] for positive in (True, False)]
    mixed = any(len({tuple(p for p in m if p[0].op == "exp") for m in side}) > 1 for side in sides)
    if mixed or any(
        atom.op == "log" for atom in (gap - ratio).atoms if ratio.terms.keys() <= gap.terms.keys()
    ):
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


def by_magnitudes_as_variables(script: Script) -> None:
    """If some variables only matter through their magnitudes, prove the goal for non-negative ones."""
    polys = _polys(script)
    kinks = [
        term
        for term in shapes.terms_of((poly.expr for poly in polys), "Abs")
        if isinstance(term.args[0], Var)
    ]
    names: dict[Expr, Expr] = {}
    for kink in kinks:
        flipped = {kink.args[0]: call("neg", kink.args[0])}
        if all(script.context.scalar_if_defined(shapes.replaced(p.expr, flipped)) == p for p in polys):
            names[kink.args[0]] = script.fresh("w", *names.values())
    if not names or not script.first_time("magnitudes"):
        raise Stuck
    facts = [
        p
        for p in polys[1:]
        if names.keys() & set(shapes.unknowns(p)) and script.context.signs(p) <= NONNEGATIVE
    ]
    premises = [
        call("not", call(">" if script.context.signs(p) == POSITIVE else ">=", p.expr, num(0))) for p in facts
    ]
    goal = call(">" if script.strict else ">=", polys[0].expr, num(0))
    lemma = shapes.replaced(call("or", *premises, goal) if premises else goal, names)
    for name in reversed(names.values()):
        lemma = Bind("All", (to_text(name),), lemma, (call("[)", num(0), INFINITY),))
    script.tried |= {("split", call(">=", variable, num(0))) for variable in names}
    script.have(lemma)
    script.use("instance", fact=canonical(lemma), at=[call("Abs", variable) for variable in names])
    script.close("evident")


def by_squaring(script: Script) -> None:
    """Compare the squares of the two sides, where that removes roots."""
    gap = script.gap
    rooted = {
        m
        for m in gap.terms
        if any(
            atom.op in ("norm", "fronorm") or k % 1
            for atom, k in m
            if atom.op != "exp" and shapes.unknowns(shapes.of_atom(atom))
        )
    }
    if not rooted or script.strict or script.times("squaring") > 1:
        raise Stuck
    script.tried |= {("squaring", gap)}
    if len(rooted) == 1 and len(gap.terms) > 1:
        lone = Poly({m: gap.terms[m] for m in rooted})
        larger = lone if lone.lead > 0 else gap - lone
    else:
        larger = Poly({m: c for m, c in gap.terms.items() if c > 0})
    smaller = larger - gap
    squares = larger * larger - smaller * smaller
    if len(
        {
            m
            for m in squares.terms
            if any(
                k % 1 or atom.op in ("norm", "fronorm")
                for atom, k in m
                if shapes.unknowns(shapes.of_atom(atom))
            )
        }
    ) >= len(rooted):
        raise Stuck
    script.bound(larger, ">=")
    script.bound(squares, ">=")
    script.close("positive", terms=[[-gap, -gap], [num(2), larger, -gap], [squares]])


def by_rounding(script: Script) -> None:
    """A whole number above -1 is not negative."""
    gap = script.gap
    if script.strict or not script.context.is_integer(gap) or not script.first_time("rounding"):
        raise Stuck
    script.use("theorem", combination.linear, name="whole_numbers", at={"m": num(-1), "n": gap})
    script.close("evident")
