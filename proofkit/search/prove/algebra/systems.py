"""A goal and its facts as polynomials without denominators."""

from __future__ import annotations

from typing import NamedTuple

from flint import fmpq

from proofkit.language.tree import Expr, Var, call, num
from proofkit.search.prove import shapes
from proofkit.search.prove.algebra import rings
from proofkit.search.prove.algebra.rings import Fast, Ring
from proofkit.search.prove.script import Script, Stuck
from proofkit.trusted.algebra import signs
from proofkit.trusted.algebra.polynomial import ONE, Poly
from proofkit.trusted.algebra.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NULL, POSITIVE, Signs

_MAX_ATOMS = 9
_MAX_FACTS = 40
MAX_TERMS = 1_500


class Fact(NamedTuple):
    """A polynomial that is zero, not negative, or positive. The checker sees that in its factors."""

    poly: Fast
    signs: Signs
    factors: tuple[Expr, ...]


def cleared(script: Script, poly: Poly) -> tuple[Poly, Poly]:
    """A numerator, and the positive monomial by which it must be multiplied to give the polynomial."""
    if all(k > 0 for monomial in poly.terms for _, k in monomial):
        return poly, ONE
    (content, numerator), below = poly.cleared, ONE
    for atom, k in content:
        found = script.context.signs(shapes.of_atom(atom)) - NULL
        if k < 0 and found != POSITIVE and k % 2:
            k, numerator = (k, -numerator) if found == NEGATIVE else (k - 1, numerator * shapes.of_atom(atom))
            below = -below if found == NEGATIVE else below
        if k < 0:
            below *= shapes.unit(((atom, k),))
        else:
            numerator *= shapes.unit(((atom, k),))
    return numerator, below


class System:
    """`gap` is `numerator * scale`. The ring has a spare variable for each atom, and one more."""

    def __init__(self, script: Script, root: int = 1) -> None:
        context, own = script.context, set(shapes.unknowns(script.gap))
        # Facts about other terms, such as the values of a function, hardly bear on a goal about numbers.
        related = [
            f for f in script.related if all(isinstance(x, Var) or x in own for x in shapes.unknowns(f))
        ]
        if len(related) > _MAX_FACTS or len(shapes.unknowns(script.gap, *related)) > _MAX_ATOMS:
            raise Stuck
        numerator, self.scale = cleared(script, script.gap)
        known = []
        for fact in related:
            if (found := context.signs(fact)) <= NONPOSITIVE and found != NULL:
                fact, found = -fact, signs.times(found, NEGATIVE)
            if found <= NONNEGATIVE:
                known.append((fact, found, *cleared(script, fact)))
        polys = [numerator, *(top for _, _, top, _ in known)]
        atoms = {atom for poly in polys for atom in poly.atoms}
        if len(atoms) > _MAX_ATOMS or len(numerator.terms) > MAX_TERMS:
            raise Stuck
        script.spend(300 + 6 * sum(len(poly.terms) for poly in polys))
        self.ring = ring = Ring(polys, spare=len(atoms) + 1, root=root)
        self.numerator = ring.of(numerator)
        self.facts = [
            Fact(side * variable, found, (signed.expr,))
            for variable, value in zip(ring.variables, ring.values, strict=False)
            for side, signed in ((1, value), (-1, -value))
            if (found := context.signs(signed)) <= NONNEGATIVE
        ]
        for fact, found, top, scale in known:
            factors = (fact.expr,) if scale == ONE else (fact.expr, call("pow", scale.expr, num(-1)))
            self.facts.append(self._simplified(script, Fact(ring.of(top), found, factors)))
        declared: dict[Expr, int] = {Var(name): position for position, name in enumerate(context.domains)}
        self.order = sorted(range(len(atoms)), key=lambda k: declared.get(ring.atoms[k].expr, len(declared)))

    def _simplified(self, script: Script, fact: Fact) -> Fact:
        """In roots of the atoms, a fact may have a positive factor, as b - a has sqrt(b) + sqrt(a)."""
        if len(fact.poly) != 2 or is_termwise(fact.poly) or max(self.ring.roots.values()) == 1:
            return fact
        script.spend(200)
        core = next((factor for factor, _ in fact.poly.factor()[1] if not is_termwise(factor)), None)
        if core is None:  # its terms are all negative
            return fact
        core = core if is_termwise(fact.poly / core) else -core
        rest, written = self.ring.expr(fact.poly / core), self.ring.expr(core)
        if (
            len(core) > 2
            or core.total_degree() == fact.poly.total_degree()
            or not script.evident(call(">", rest, num(0)))
        ):
            return fact
        if fact.signs == NULL:
            return Fact(core, NULL, (*fact.factors, call("div", num(1), rest)))
        script.have(
            call(">" if fact.signs == POSITIVE else ">=", written, num(0)),
            lambda inner: inner.close("positive", terms=[[-inner.gap, rest], list(fact.factors)]),
        )
        return Fact(core, fact.signs, (written,))


def is_algebraically_free(poly: Poly) -> bool:
    """Whether its atoms are unknowns and denominators, so that no relation between them is lost."""
    powers = (power for monomial in poly.terms for power in monomial)
    return all(
        shapes.unknowns(shapes.of_atom(a)) == [a.expr] or (a.reduces and k % 1 == 0) for a, k in powers
    )


def diagonal_root(poly: Fast) -> fmpq | None:
    """A positive rational at which a polynomial vanishes if all its variables take it."""
    x = poly.context().gens()
    factors = poly.compose(*[x[0]] * len(x)).factor()[1]
    lines = (rings.coefficients(factor, 0) for factor, _ in factors if factor.total_degree() == 1)
    roots = (-(rest / slope).leading_coefficient() for rest, slope in lines)
    return next((root for root in roots if root > 0), None)


def centre(script: Script) -> fmpq:
    """Where a symmetric goal is likely to be tight: the common value that just meets a constraint, or 1."""
    unknowns = set(shapes.unknowns(script.gap))
    facts = [fact for fact in script.related if set(shapes.unknowns(fact)) == unknowns]
    for fact in sorted(facts, key=lambda fact: script.context.signs(fact) != NULL):
        ring = Ring([top := cleared(script, fact)[0]])
        if set(ring.roots.values()) == {1} and (root := diagonal_root(ring.of(top))):
            return root
    return fmpq(1)


def is_termwise(poly: Fast) -> bool:
    """Whether no coefficient is negative."""
    return min(poly.coeffs(), default=0) >= 0


def is_homogeneous(poly: Fast) -> bool:
    return len(rings.by_total_degree(poly)) <= 1
