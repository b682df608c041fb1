"""Polynomials over atoms, with rational exponents.

Whoever builds a monomial keeps two promises, on which all the algebra here rests: an atom with a
negative exponent is not zero, and an atom with a fractional exponent is not negative.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import cached_property, lru_cache

from flint import fmpq, fmpq_mpoly_ctx

from proofkit.language.tree import Bind, Call, Expr, Num, Var, call, joined, num
from proofkit.trusted.errors import TooCostly

MAX_PRODUCTS = 400_000
MAX_POWER = 2_000
MAX_BITS = 1_000_000


@lru_cache(maxsize=50_000)
def _key(expr: Expr) -> str:
    """Its `repr`, made from those of its parts, which most atoms share."""
    if isinstance(expr, Num | Var):
        return repr(expr)
    args = f"({', '.join(map(_key, expr.args))}{',' * (len(expr.args) == 1)})"
    body = f"names={expr.names!r}, body={_key(expr.body)}, " if isinstance(expr, Bind) else ""
    return f"{type(expr).__name__}(op={expr.op!r}, {body}args={args})"


class Atom(str):
    """A number that the algebra does not look into. `reduces = (k, p)` says that its k-th power is p."""

    expr: Expr
    op: str
    reduces: tuple[int, Poly] | None

    def __new__(cls, expr: Expr, reduces: tuple[int, Poly] | None = None) -> Atom:
        atom = super().__new__(cls, _key(expr))
        atom.expr, atom.op, atom.reduces = expr, getattr(expr, "op", ""), reduces
        return atom

    @cached_property
    def poly(self) -> Poly:
        return Poly.product([(self, 1)])


Exponent = int | Fraction
Monomial = tuple[tuple[Atom, Exponent], ...]


def fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


class Poly:
    terms_built = 0  # by all polynomials so far: how a search measures its work without a clock

    def __init__(self, terms: Mapping[Monomial, fmpq]) -> None:
        self.terms = dict(terms) if all(terms.values()) else {m: c for m, c in terms.items() if c}
        Poly.terms_built += len(terms) + 1

    @staticmethod
    def number(value: Exponent | fmpq) -> Poly:
        return Poly({(): value if isinstance(value, fmpq) else fmpq(value.numerator, value.denominator)})

    @staticmethod
    def product(powers: Iterable[tuple[Atom, Exponent]]) -> Poly:
        """The product of powers of distinct atoms, each reduced as far as it goes."""
        kept, reduced = [], []
        for atom, exponent in sorted(powers):
            if atom.reduces is not None:
                degree, value = atom.reduces
                if exponent >= degree or (exponent < 0 and value.constant):
                    reduced.append(value ** int(exponent // degree))
                    exponent %= degree
            if exponent:
                whole = exponent.denominator == 1
                kept.append((atom, 1 if atom.op == "step" else int(exponent) if whole else exponent))
        return math.prod(reduced, start=Poly({tuple(kept): fmpq(1)}))

    @staticmethod
    def sum(parts: Iterable[Poly]) -> Poly:
        terms: dict[Monomial, fmpq] = {}
        for part in parts:
            for monomial, weight in part.terms.items():
                terms[monomial] = terms[monomial] + weight if monomial in terms else weight
        return Poly(terms)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and self.terms == other.terms

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((frozenset(self.terms), int(sum(weight.p for weight in self.terms.values()))))

    def __add__(self, other: Poly) -> Poly:
        return Poly.sum((self, other))

    def __neg__(self) -> Poly:
        return self.scaled(fmpq(-1))

    def __sub__(self, other: Poly) -> Poly:
        return self + -other

    def scaled(self, factor: fmpq) -> Poly:
        return Poly({monomial: weight * factor for monomial, weight in self.terms.items()})

    def __mul__(self, other: Poly) -> Poly:
        if len(self.terms) * len(other.terms) > MAX_PRODUCTS:
            raise TooCostly("a product has too many terms to expand")
        Poly.terms_built += len(self.terms) * len(other.terms) // 2
        terms: dict[Monomial, fmpq] = {}
        for left, a in self.terms.items():
            for right, b in other.terms.items():
                for monomial, c in _multiply(left, right):
                    weight = a * b if c is None else a * b * c
                    terms[monomial] = terms[monomial] + weight if monomial in terms else weight
        return Poly(terms)

    def __pow__(self, count: int) -> Poly:
        """A negative power is only for a non-zero constant."""
        bits = max((weight.height_bits() for weight in self.terms.values()), default=1) - 1
        if bits * abs(count) > MAX_BITS or (count > MAX_POWER and self.constant is None):
            raise TooCostly("a power is too large to expand")
        if self.constant is not None:
            return Poly.number(self.constant**count)
        if count < 2:
            return {0: ONE, 1: self}[count]
        half = self ** (count // 2)
        return half * half * self if count % 2 else half * half

    @cached_property
    def constant(self) -> fmpq | None:
        return self.offset if len(self.terms) == (() in self.terms) else None

    @property
    def offset(self) -> fmpq:
        return self.terms.get((), fmpq(0))

    @property
    def lead(self) -> fmpq:
        return self.terms[max(self.terms)]

    @cached_property
    def atoms(self) -> list[Atom]:
        return sorted({atom for monomial in self.terms for atom, _ in monomial})

    @cached_property
    def is_plain(self) -> bool:
        """Whether no atom reduces. How one does may rest on facts, and equality does not compare that."""
        return not any(atom.reduces for monomial in self.terms for atom, _ in monomial)

    @cached_property
    def _replaced(self) -> dict[tuple[Monomial, Poly], Poly]:
        return {}

    def replacing(self, monomial: Monomial, value: Poly) -> Poly:
        """The polynomial with this value in place of one of its monomials."""
        known = self._replaced if value.is_plain else {}
        if (monomial, value) not in known:
            rest = Poly({other: weight for other, weight in self.terms.items() if other != monomial})
            known[monomial, value] = rest + value.scaled(self.terms[monomial])
        return known[monomial, value]

    @cached_property
    def split(self) -> tuple[Poly, fmpq, fmpq]:
        """The core, offset and scale of a polynomial that is no constant: `scale * (core + offset)`."""
        lead = self.lead
        core = Poly({monomial: weight / lead for monomial, weight in self.terms.items() if monomial})
        return core, self.offset / lead, lead

    @property
    def as_atom(self) -> Atom | None:
        match len(self.terms) == 1 and list(self.terms.items()):
            case [(((atom, 1),), weight)] if weight == 1:
                return atom
        return None

    @cached_property
    def expr(self) -> Expr:
        terms = [_term_expr(monomial, self.terms[monomial]) for monomial in sorted(self.terms)]
        return joined("add", terms) if terms else num(0)

    @cached_property
    def cleared(self) -> tuple[Monomial, Poly]:
        """A monomial, and the rest of this polynomial, which has no negative exponent."""
        content: dict[Atom, Exponent] = {}
        rest = self
        while True:
            rows = [dict(monomial) for monomial in rest.terms]
            least = {atom: low for atom in rest.atoms if (low := min(row.get(atom, 0) for row in rows))}
            if not least:
                return tuple(item for item in sorted(content.items()) if item[1]), rest
            for atom, low in least.items():
                content[atom] = content.get(atom, 0) + low
            rest = Poly.sum(
                Poly.product((a, row.get(a, 0) - least.get(a, 0)) for a in {*row, *least}).scaled(weight)
                for row, weight in zip(rows, rest.terms.values(), strict=True)
            )

    @property
    def is_zero(self) -> bool:
        return not self.cleared[1].terms

    @cached_property
    def factors(self) -> tuple[fmpq, list[tuple[Poly, Exponent]]]:
        """A constant and powers of polynomials, whose product this is. The two promises carry over."""
        content, rest = self.cleared
        powers: dict[Poly, Exponent] = {}
        found = [(atom.poly, exponent) for atom, exponent in content]
        if rest.constant is not None:
            scale = rest.constant
        else:
            scale, parts = _factor(rest)
            for part, exponent in parts:
                scale *= part.lead**exponent
                found.append((part.scaled(1 / part.lead), exponent))
        for part, power in found:
            powers[part] = powers.get(part, 0) + power
        return scale, [item for item in powers.items() if item[1]]


ZERO, ONE = Poly({}), Poly.number(1)


def raised(base: Poly, exponent: Exponent) -> Poly:
    """A power of one factor, which the caller knows to keep the two promises."""
    if exponent.denominator == 1 and exponent >= 0:
        return base ** int(exponent)
    return Poly.product([(base.as_atom or Atom(base.expr, (1, base)), exponent)])


def tidy(poly: Poly) -> Poly:
    """The same value over one denominator, with common factors cancelled."""
    if not any(exponent < 0 and atom.reduces for monomial in poly.terms for atom, exponent in monomial):
        return poly
    scale, factors = poly.factors
    return math.prod((raised(factor, exponent) for factor, exponent in factors), start=Poly.number(scale))


def _multiply(left: Monomial, right: Monomial) -> Iterable[tuple[Monomial, fmpq | None]]:
    if not left or not right:
        return ((left or right, None),)
    powers = dict(left)
    plain = True
    for atom, exponent in right:
        if atom in powers:
            exponent += powers[atom]
            plain = (
                plain and type(exponent) is int and exponent != 0 and not atom.reduces and atom.op != "step"
            )
        powers[atom] = exponent
    return ((tuple(sorted(powers.items())), None),) if plain else Poly.product(powers.items()).terms.items()


def _term_expr(monomial: Monomial, weight: fmpq) -> Expr:
    factors: list[Expr] = [] if weight == 1 and monomial else [Num(fraction(weight))]
    for atom, exponent in monomial:
        if exponent != 1 and isinstance(atom.expr, Call) and atom.op == "exp":
            factors.append(call("exp", call("mul", num(exponent), atom.expr.args[0])))
        else:
            factors.append(atom.expr if exponent == 1 else call("pow", atom.expr, num(exponent)))
    return joined("mul", factors)


def _factor(poly: Poly) -> tuple[fmpq, list[tuple[Poly, int]]]:
    """Factor with FLINT, in the roots of the atoms that make every exponent whole."""
    rows = [dict(monomial) for monomial in poly.terms]
    roots = {atom: math.lcm(*(row.get(atom, 0).denominator for row in rows)) for atom in poly.atoms}
    if len(rows) > 300 or len(roots) > 40:
        return fmpq(1), [(poly, 1)]
    vectors = [tuple(int(row.get(atom, 0) * root) for atom, root in roots.items()) for row in rows]
    if not 1 < max(map(sum, vectors)) <= 60:
        return fmpq(1), [(poly, 1)]
    ring = fmpq_mpoly_ctx.get(("x", len(roots)))
    scale, parts = ring.from_dict(dict(zip(vectors, poly.terms.values(), strict=True))).factor()

    def restored(vector: tuple[int, ...]) -> Poly:
        return Poly.product(
            (atom, Fraction(int(k), roots[atom])) for atom, k in zip(roots, vector, strict=True)
        )

    return scale, [(Poly.sum(restored(v).scaled(c) for v, c in part.terms()), int(k)) for part, k in parts]
