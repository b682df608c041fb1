"""Random curves through a claim's domains, as witnesses whose numbers are formulas in s."""

from __future__ import annotations

import random
from collections.abc import Collection, Sequence
from functools import cache
from typing import Any

from proofkit.language import Claim, parse, to_text
from proofkit.language.domains import REAL, Arrays, Domain, Gaussian, Interval, Numbers, Random, Sequences
from proofkit.language.operators import COMPARISONS
from proofkit.language.tree import (
    INFINITE,
    INFINITY,
    ZERO,
    Expr,
    Var,
    children,
    conjuncts,
    free_names,
    num,
    op_of,
    substitute,
)
from proofkit.search.inverses import isolated
from proofkit.search.tidying import tidied
from proofkit.trusted.curves import IDENTITY
from proofkit.trusted.evaluation.evaluator import ExactEvaluator
from proofkit.trusted.interpretation.witness_layout import EVERY, FORMULA, GAUSSIAN

# Rates, the commonest first.
_LARGE = ("s", "s", "s", "s**2", "s**2", "sqrt(s)", "log(s)", "s**3", "exp(s)")
_SMALL = ("1/s", "1/s", "1/s", "1/s**2", "1/log(s)", "1/sqrt(s)", "exp(-s)")
_TRENDS = ("1", "1/t", "log(t)/t", "1/sqrt(t)", "t", "1/t**2", "log(t)", "sqrt(t)")
# A number at the distance x from an end, by which of the ends a and b are finite.
_PLACES = {
    (True, True): ("a + x*(b - a)", "a + x*(b - a)", "b - x*(b - a)"),
    (True, False): ("a + x",),
    (False, True): ("b - x",),
    (False, False): ("x", "x", "-x"),
}
_POSITIVE = Interval("()", (ZERO, INFINITY))
formula = cache(lambda text: parse(text, "stabx"))


class Curves:
    """The `fixed` variables stay. Those of which no curve can be drawn keep their values in `base`."""

    def __init__(
        self, claim: Claim, fixed: Collection[str], base: dict[str, Any], rng: random.Random
    ) -> None:
        self.claim, self.fixed, self.base, self.rng = claim, fixed, base, rng
        self.numbers = {name: domain for name, domain in claim.variables if isinstance(domain, Numbers)}
        links = (link for premise in claim.given for link in conjuncts(premise))
        self.bounds = [x for x in links if op_of(x) in COMPARISONS and free_names(x) <= self.numbers.keys()]
        self._terms: dict[str, Expr] = {}
        self._moving, self._variety, self._rare = 0.0, 0, ""

    def draw(self, turn: int) -> dict[str, Any]:
        """Early turns use only the commonest rates."""
        self._moving, self._variety = self.rng.choice((0.3, 0.6, 0.9)), 3 + turn // 8
        self._rare, self._terms = self.rng.choice(("1/2", "1/s", "1/s**2")), {}
        for name, span in self.numbers.items():
            self._terms[name] = self._number(span, self._moving * (name not in self.fixed))
        for bound in self.bounds:
            if op_of(bound) == "==" or self.rng.random() < 0.6:
                self._meet(bound)
        witness = {name: to_text(tidied(term)) for name, term in self._terms.items()}
        for name, domain in self.claim.variables:
            if name not in witness:
                witness[name] = (
                    self._member(domain, self._moving / 2 * (name not in self.fixed)) or self.base[name]
                )
        return {name: witness[name] for name, _ in self.claim.variables}

    def _meet(self, bound: Expr) -> None:
        """Put one variable on the edge of a premise."""
        solved = ((x.name, value) for x, value in isolated(*children(bound)) if isinstance(x, Var))
        if options := [(name, x) for name, x in solved if name not in {*self.fixed, *free_names(x)}]:
            name, value = options[0] if self.rng.random() < 0.6 else self.rng.choice(options)
            self._terms[name] = substitute(value, self._terms)

    def _number(self, domain: Numbers, chance_to_move: float) -> Expr:
        low, high = ends = [substitute(end, self._terms) for end in domain.span.args]
        closed = [end for end, bracket in zip(ends, domain.span.op, strict=True) if bracket in "[]"]
        bounded = low not in INFINITE and high not in INFINITE
        if self.rng.random() < chance_to_move and not (bounded and domain.whole):
            far = domain.whole or (not bounded and self.rng.random() < 0.65)
            rates: Sequence[str] = (_LARGE[:5] if domain.whole else _LARGE) if far else _SMALL
            distance = formula(self.rng.choice(rates[: self._variety]))
            low = ZERO if far and low not in INFINITE and not free_names(low) else low
        elif closed and self.rng.random() < 0.5:
            return self.rng.choice(closed)
        elif bounded and domain.whole:
            return substitute(formula("a + 1"), {"a": low})
        else:
            distance = formula("1/2" if bounded else self.rng.choice(("1", "1", "2")))
        place = formula(self.rng.choice(_PLACES[low not in INFINITE, high not in INFINITE]))
        return substitute(place, {"a": low, "b": high, "x": distance})

    def _count(self, size: Expr) -> int | None:
        """A size as a whole number, or None if it is infinite or grows along the curve."""
        if size in INFINITE or free_names(term := substitute(size, self._terms)):
            return None
        return (at := ExactEvaluator(1000)).whole(at.value(term, {}))

    def _member(self, domain: Domain, moving: float) -> Any:
        if isinstance(domain, Numbers):
            return to_text(tidied(self._number(domain, moving)))
        match domain:
            case Gaussian():
                return GAUSSIAN
            case Arrays("simplex", (size,)):
                return self._shares(size)
            case Arrays():
                return self._array(domain, moving)
            case Sequences() if isinstance(domain.values, Numbers | Arrays):
                return self._sequence(domain, moving)
            case Random("random") if domain.law is None and isinstance(domain.values, Numbers | Arrays):
                values = [self._member(domain.values, moving) for _ in range(2)]
                return {"values": values, "probabilities": [self._rare, f"1 - {self._rare}"]}
        return None

    def _shares(self, size: Expr) -> Any:
        if (count := self._count(size)) is None:
            return {EVERY: f"1/({to_text(tidied(substitute(size, self._terms)))})"}
        share = self.rng.choice(("1/2", "1/s", "1 - 1/s"))
        return [share, f"1 - ({share})", *["0"] * (count - 2)] if count > 1 else ["1"]

    def _array(self, domain: Arrays, moving: float) -> Any:
        height, width = map(self._count, (domain.sort.rows, domain.sort.columns))
        if height is None or width is None:
            return {EVERY if domain.column else IDENTITY: self._member(_POSITIVE, moving)}
        if domain.column:
            return [self._member(REAL, moving) for _ in range(height)]
        diagonal = [self._member(_POSITIVE, moving) for _ in range(height)]
        return [[entry if i == j else "0" for j in range(width)] for i, entry in enumerate(diagonal)]

    def _sequence(self, domain: Sequences, moving: float) -> Any:
        first, last = map(self._count, domain.args[:2])
        if first is not None and last is not None:
            return [self._member(domain.values, moving) for _ in range(first, last + 1)]
        if first is None or not isinstance(domain.values, Interval) or self.rng.random() < 0.3:
            return {FORMULA: self._member(domain.values, moving)}
        time = substitute(formula("t + x"), {"x": num(self.rng.choice((1, 2, 2, 3)) - first)})
        trend = substitute(formula(self.rng.choice(_TRENDS)), {"t": time})
        return {
            FORMULA: to_text(
                tidied(substitute(formula("x/a"), {"x": trend, "a": num(self.rng.choice((1, 2, 4)))}))
            )
        }
