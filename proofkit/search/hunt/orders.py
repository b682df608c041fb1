"""The search for a curve along which `lesssim(a, b, ...)` fails.

    lesssim(x, a + b)  given  x <= a + b*sqrt(x)    fails along    a = 0, b = s, x = s**2

Each variable that is not listed stays, or goes to an end of its domain at one of a few rates. A premise may
then set one of them. Curves are screened in balls at three values of s, and the checker has the last word.
"""

from __future__ import annotations

import itertools
import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache
from typing import Any

from flint import arb, ctx, fmpq

from proofkit.language import Claim, parse, to_text
from proofkit.language.domains import Arrays, Domain, Gaussian, Integers, Interval, Numbers, Random, Sequences
from proofkit.language.operators import COMPARISONS
from proofkit.language.tree import (
    INFINITE,
    Bind,
    Expr,
    Var,
    call,
    children,
    conjuncts,
    free_names,
    num,
    op_of,
    substitute,
    walk,
)
from proofkit.search.budget import Budget, Exhausted
from proofkit.search.hunt.exact import fraction, simplest
from proofkit.search.hunt.hunter import Hunter
from proofkit.search.hunt.trial import MICROSECONDS_A_STEP, Outcome, Trial
from proofkit.search.models.grounding import isolated
from proofkit.search.models.guesses import Proving
from proofkit.search.models.writing import tidied
from proofkit.trusted.counterexample import PRECISIONS, refute_order, unfolded
from proofkit.trusted.curves import IDENTITY, read_curve
from proofkit.trusted.errors import CannotTell, Rejected
from proofkit.trusted.evaluation.evaluator import Evaluator
from proofkit.trusted.evaluation.growing import PARAMETER
from proofkit.trusted.evaluation.laws import outcomes
from proofkit.trusted.evaluation.residuals import tree_of
from proofkit.trusted.interpretation.witnesses import EVERY, FORMULA, GAUSSIAN

_START = 8
_LARGE = ("s", "s", "s", "s**2", "s**2", "sqrt(s)", "log(s)", "s**3", "exp(s)")
_SMALL = ("1/s", "1/s", "1/s", "1/s**2", "1/log(s)", "1/sqrt(s)", "exp(-s)")
_TRENDS = (
    "1",
    "1/(t + k)",
    "1/sqrt(t + k)",
    "log(t + k)/(t + k)",
    "1/(t + k)**2",
    "t + k",
    "log(t + k)",
    "sqrt(t + k)",
)
_RATIOS = ("s", "sqrt(s)", "log(s)", "sqrt(log(s))")
_LADDERS = ((2**10, 2**40, 2**160), (2**4, 2**10, 2**16), (8, 32, 128))  # the last for sums and sequences
_STEADY = 0.9  # a ratio whose rise keeps this share of itself from rung to rung is not levelling off
_formula = cache(lambda text: parse(text, "stk"))


def follow(hunter: Hunter, claim: Claim, budget: Budget) -> None:
    """Record in `hunter` a curve that refutes the claim, or one that seems to."""
    if hunter.done or not hunter.point or op_of(unfolded(claim)[0].relation) != "lesssim":
        return
    curves, seen, failures = _Curves(claim, hunter.point.witness, hunter.seed), set(), 0
    with suppress(Exhausted), ctx.workprec(PRECISIONS[1]):
        for turn in range(3000):
            budget.spend(60)
            with suppress(Rejected, TypeError):  # not every form can take a probability that varies
                if (text := str(witness := curves.draw(turn))) in seen:
                    continue
                seen.add(text)
                for ratio in curves.screened(witness, budget):
                    if trial := _confirmed(claim, witness, ratio, budget.share(0.6 / (1 + failures))):
                        hunter.refutation = trial
                        return
                    failures += 1
                    reason = "the ratio of the sides seems to grow without bound with s"
                    hunter.unreached = hunter.unreached or Trial(witness, Outcome.UNKNOWN, reason=reason)
    hunter.reach.curves = max(hunter.reach.curves, curves.evaluated)


def _confirmed(claim: Claim, witness: dict[str, Any], ratio: str, budget: Budget) -> Trial | None:
    advice = Proving(100_000, budget)
    advice.certificate = {"point": witness, "ratio": ratio, "from": _START}
    try:
        refute_order(claim, advice)
    except Rejected:
        return None
    return Trial(
        witness, Outcome.FAILS, proofs=advice.found["proofs"], advice={"ratio": ratio, "from": _START}
    )


class _Curves:
    def __init__(self, claim: Claim, base: dict[str, Any], seed: int) -> None:
        self.claim, constants = unfolded(claim)
        self.base, self.rng, self.evaluated = base, random.Random(seed), 0
        self.fixed = constants | free_names(*children(self.claim.relation)[2:])
        self.numbers = {name for name, domain in self.claim.variables if isinstance(domain, Numbers)}
        links = (link for premise in self.claim.given for link in conjuncts(premise))
        self.bounds = [
            link for link in links if op_of(link) in COMPARISONS and free_names(link) <= self.numbers
        ]

    def draw(self, turn: int) -> dict[str, Any]:
        """Few variables move at first."""
        self.moving, self.variety = self.rng.choice((0.3, 0.6, 0.9)), 3 + turn // 8
        rare = self.rng.choice(("1/2", "1/s", "1/s**2"))
        self.chances = [rare, f"1 - {rare}"]
        self.terms: dict[str, Expr] = {}
        witness = dict(self.base)
        for name, domain in self.claim.variables:
            if name in self.numbers:
                self.terms[name] = self._number(
                    domain, name not in self.fixed and self.rng.random() < self.moving
                )
        for bound in self.bounds:
            options = [(x.name, value) for x, value in isolated(*children(bound)) if isinstance(x, Var)]
            options = [
                (name, value) for name, value in options if name not in {*self.fixed, *free_names(value)}
            ]
            if options and (op_of(bound) == "==" or self.rng.random() < 0.6):
                name, value = options[0] if self.rng.random() < 0.6 else self.rng.choice(options)
                self.terms[name] = substitute(value, self.terms)
        for name, domain in self.claim.variables:
            if name in self.numbers:
                witness[name] = to_text(tidied(self.terms[name]))
            elif name not in self.fixed or free_names(domain):
                witness[name] = self._member(domain, name not in self.fixed) or witness[name]
        return witness

    def _pick(self, texts: Sequence[str]) -> Expr:
        return _formula(self.rng.choice(texts[: self.variety]))

    def _number(self, domain: Any, moves: bool) -> Expr:
        low, high = (
            end if end in INFINITE else tidied(substitute(end, self.terms)) for end in domain.span.args
        )
        closed = [end for end, bracket in zip((low, high), domain.span.op, strict=True) if bracket in "[]"]
        if moves and high in INFINITE and (domain.whole or self.rng.random() < 0.65):
            large = self._pick(_LARGE[:5] if domain.whole else _LARGE)
            return (
                call("add", low, large)
                if low not in INFINITE and PARAMETER.name in free_names(low)
                else large
            )
        if domain.whole:
            inside = (
                call("add", low, num(1))
                if low not in INFINITE
                else num(1)
                if high in INFINITE
                else call("add", high, num(-1))
            )
            return self.rng.choice([*closed, *closed, inside])
        if low in INFINITE or high in INFINITE:
            step = (
                self._pick((*_SMALL[:3], *_LARGE[:2], *_SMALL[3:]))
                if moves
                else num(self.rng.choice((1, 1, 2)))
            )
            if not moves and self.rng.random() < 0.4:
                return self.rng.choice(
                    closed
                    or [
                        num(0)
                        if low in INFINITE and high in INFINITE
                        else call("add", low, step)
                        if high in INFINITE
                        else call("add", high, call("neg", step))
                    ]
                )
            if low in INFINITE:
                return (
                    self.rng.choice((step, call("neg", step)))
                    if high in INFINITE
                    else call("add", high, call("neg", step))
                )
            return call("add", low, step)
        if not moves and closed and self.rng.random() < 0.5:
            return self.rng.choice(closed)
        step = call(
            "mul", self._pick(_SMALL) if moves else num(Fraction(1, 2)), call("add", high, call("neg", low))
        )
        return call("add", low, step) if self.rng.random() < 0.6 else call("add", high, call("neg", step))

    def _count(self, size: Expr) -> int | None:
        """None if it grows."""
        if free_names(term := substitute(size, self.terms)):
            return None
        return (at := Evaluator(1000)).whole(at.value(term, {}))

    def _member(self, domain: Domain, free: bool) -> Any:
        """None where the value of the base point must do."""

        def number(span: Domain) -> str:
            return to_text(tidied(self._number(span, free and self.rng.random() < self.moving / 2)))

        match domain:
            case Interval() | Integers():
                return number(domain)
            case Gaussian():
                return GAUSSIAN
            case Arrays():
                return self._array(domain, number)
            case Sequences() if isinstance(domain.values, Numbers | Arrays):
                first, last = (None if end in INFINITE else self._count(end) for end in domain.args[:2])
                if first is not None and last is not None:
                    return [self._member(domain.values, free) for _ in range(first, last + 1)]
                if isinstance(domain.values, Interval) and first is not None and self.rng.random() < 0.7:
                    trend = substitute(
                        _formula(self.rng.choice(_TRENDS)), {"k": num(self.rng.choice((1, 2, 2, 3)) - first)}
                    )
                    return {FORMULA: to_text(tidied(call("div", trend, num(self.rng.choice((1, 2, 4))))))}
                return {FORMULA: self._member(domain.values, free)}
            case Random("random") if domain.law is None and isinstance(domain.values, Numbers | Arrays):
                return {
                    "values": [self._member(domain.values, free) for _ in range(2)],
                    "probabilities": self.chances,
                }
        return None

    def _array(self, domain: Arrays, number: Any) -> Any:
        height, width = (self._count(size) for size in (domain.sort.rows, domain.sort.columns))
        entry = (
            Interval("()", (num(0), call("oo")))
            if domain.op in ("psd", "pd") or height is None
            else Interval("()", INFINITE[::-1])
        )
        if domain.op == "simplex":
            size = to_text(tidied(substitute(domain.args[0], self.terms)))
            return (
                {EVERY: f"1/({size})"}
                if height is None
                else ["1"]
                if height == 1
                else ["1 - 1/s", "1/s", *["0"] * (height - 2)][:: self.rng.choice((1, -1))]
            )
        if height is None or width is None:
            return {EVERY if domain.column else IDENTITY: number(entry)}
        if domain.column:
            return [number(entry) for _ in range(height)]
        return [[str(int(i == j)) for j in range(width)] for i in range(height)]

    def screened(self, witness: dict[str, Any], budget: Budget) -> Iterator[str]:
        """Lower bounds that the ratio seems to have, if it seems to grow while the premises hold."""
        at, values = read_curve(self.claim, witness, self.fixed, _START)
        balls = Evaluator(20_000)
        try:
            sides = children(self.claim.relation)[:2]
            _, drawn = next(outcomes(at, values, *sides))
            above, below = (tree_of(at.value(side, drawn)) for side in sides)
            needs = [*at.owed, *(at.relation(premise, values) for premise in self.claim.given)]
            long = any(
                isinstance(node, Bind) and PARAMETER.name in free_names(*node.args)
                for x in (above, below, *needs)
                for node in walk(x)
            )
            steep = any(op_of(node) == "exp" for x in (above, below, *needs) for node in walk(x))
            ladder = _LADDERS[2 if long else int(steep)]
            ratios = [_ratio(balls, above, below, needs, s) for s in ladder]
        finally:
            budget.remaining -= 400 + 2 * MICROSECONDS_A_STEP * (at.steps + balls.steps)
        self.evaluated += 1
        first, second, third = ratios
        if not (first > 0 and third - second > _STEADY * (second - first) > first / 100):
            return
        shapes = [
            (
                text,
                [
                    r / balls.value(_formula(text), {"s": fmpq(s)})
                    for r, s in zip(ratios, ladder, strict=True)
                ],
            )
            for text in _RATIOS
        ]
        for text, shares in itertools.islice(((text, x) for text, x in shapes if x[2] > 0.8 * x[1]), 2):
            least = min(fraction(share.min(arb(4))) for share in shares)
            factor = simplest(least / 3, least / 2) if least < 2 else Fraction(1)
            yield to_text(
                tidied(
                    call("div", call("mul", num(factor.numerator), _formula(text)), num(factor.denominator))
                )
            )


def _ratio(at: Evaluator, above: Expr, below: Expr, needs: Sequence[Expr], s: int) -> arb:
    values = {PARAMETER.name: fmpq(s)}
    for need in needs:
        with suppress(CannotTell):
            if not at.holds(need, values):
                raise Rejected("the curve misses a premise")
    if not (denominator := arb(at.value(below, values))) > 0:
        raise Rejected("the right side is not positive")
    return arb(at.value(above, values)) / denominator
