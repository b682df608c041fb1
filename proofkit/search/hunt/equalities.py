"""Exact values of the plain numbers that meet a claim's equations, where moving one gene finds none.

For `sqrt(x*y)*(x - y) == x + y`, start from squares such as (4, 1) and scale both: (10/3, 5/6) meets it.
"""

from __future__ import annotations

import itertools
import random
from collections.abc import Callable, Iterator
from fractions import Fraction

from flint import arb, ctx

from proofkit.language import Claim
from proofkit.language.domains import Interval
from proofkit.language.tree import ONE, Call, Expr, Var, call, conjuncts, free_names, num, walk
from proofkit.search.budget import Budget
from proofkit.search.closed_forms import closed_forms
from proofkit.search.hunt.pins import gap
from proofkit.trusted.enclosure import Balls

Values = dict[str, Expr]
_ROOTS = [Fraction(text) for text in ["1", "2", "1/2", "3", "1/3", "2/3", "3/2"]]
_STARTS = [*(root**2 for root in _ROOTS), *_ROOTS[1:3], Fraction(-1), Fraction(0)]
_GRID = [2.0**k for k in range(-7, 8)]
_STEPS = 20
_VANISHING = 1e-25
_PRECISION = 128


class Equations:
    """The premises that speak only of real variables, which at least one equation must tie together."""

    def __init__(self, claim: Claim, budget: Budget) -> None:
        reals = {name: domain for name, domain in claim.variables if isinstance(domain, Interval)}
        links = [link for given in claim.given for link in conjuncts(given)]
        links += [bound for name, domain in reals.items() for bound in domain.bounds(Var(name))]
        plain = [link for link in links if isinstance(link, Call) and free_names(link) <= reals.keys()]
        self.gaps = [gap(link) for link in plain if link.op == "==" and free_names(link)]
        self.names = [name for name in reals if name in free_names(*self.gaps)]
        self.orders = [p for p in plain if p.op in ("<", "<=", ">", ">=") and free_names(p) <= {*self.names}]
        self.budget = budget

    def solutions(self, rng: random.Random) -> Iterator[Values]:
        """Likely solutions, without end. Each value is a rational times a closed form."""
        for turn in itertools.count() if self.gaps else ():
            self.budget.spend(30)
            starts = _STARTS[: 1 + turn]
            values: Values | None = {name: num(rng.choice(starts)) for name in self.names}
            settled: set[str] = set()
            with ctx.workprec(_PRECISION):
                for expr in self.gaps:
                    free = [name for name in self.names if name in free_names(expr) - settled]
                    if values and free:
                        values = self._scaled(expr, values, free if turn % 2 == 0 else [rng.choice(free)])
                    settled |= free_names(expr)
                met = values is not None and self._meets(values)
            if values and met:
                yield values

    def _value(self, expr: Expr, balls: dict[Expr, arb]) -> arb:
        self.budget.spend(4 * sum(1 for _ in walk(expr)))
        return Balls(dict(balls)).of(expr)

    def _meets(self, values: Values) -> bool:
        balls = _balls(values)
        signed = ((self._value(gap(p), balls) * (1 if ">" in p.op else -1), "=" in p.op) for p in self.orders)
        return all(ball > 0 or (weak and ball.contains(0)) for ball, weak in signed) and all(
            abs(self._value(expr, balls)) < _VANISHING for expr in self.gaps
        )

    def _scaled(self, expr: Expr, values: Values, moving: list[str]) -> Values | None:
        """The values, with some multiplied by one factor so that the expression vanishes."""
        if len(moving) == 1:
            values = values | {moving[0]: ONE if Balls({}).of(values[moving[0]]) >= 0 else num(-1)}
        balls = _balls(values)
        root = _root(lambda k: self._value(expr, balls | {Var(x): k * balls[Var(x)] for x in moving}))
        for factor in closed_forms(float(root)) if root is not None else ():
            scaled = values | {
                x: factor if values[x] == ONE else call("mul", values[x], factor) for x in moving
            }
            if abs(self._value(expr, _balls(scaled))) < _VANISHING:
                return scaled
        return None


def _balls(values: Values) -> dict[Expr, arb]:
    return {Var(name): Balls({}).of(value) for name, value in values.items()}


def _root(function: Callable[[arb], arb]) -> arb | None:
    """A positive zero, by the secant rule from a change of sign."""
    samples = ((arb(x), function(arb(x)).mid()) for x in _GRID)
    for (a, at_a), (b, at_b) in itertools.pairwise(samples):
        if at_a * at_b <= 0:
            for _ in range(_STEPS):
                if abs(b - a) < 1e-13 or at_b == 0:
                    return b
                a, at_a, b = b, at_b, (b - at_b * (b - a) / (at_b - at_a)).mid()
                at_b = function(b).mid()
            break
    return None
