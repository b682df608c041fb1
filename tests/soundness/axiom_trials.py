"""Try a general statement at sample values, functions and laws.

It needs only the statement's `variables`, `given`, `then` and `exists`, and knows no statement by name.
Chance alone seldom meets an equation, so a premise that gives a variable in terms of others defines it.
"""

import math
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import product

import numpy as np
from gmpy2 import mpq

from tests.soundness.oracle import Judge, Undefined, Unknown, arrays, domains, scalars, syntax
from tests.soundness.oracle.analysis import is_infinite
from tests.soundness.oracle.judge import DEPTH
from tests.soundness.oracle.truths import require
from tests.soundness.statements import definitions, expanded

# Their kinks, jumps, poles and turns lie at simple numbers, where the oracle looks.
OF_NUMBER = [
    *("1", "x", "-x", "x - 1", "x**2", "x**3 - 3*x", "1/(1 + x**2)", "1/x", "1/x**2", "-1/x"),
    *("exp(x)", "exp(-x)", "exp(-x**2)", "-exp(-x**2)", "x*exp(-x)", "2**(-x)", "-2**(-x)", "3**(-x)"),
    *(
        "sin(x)",
        "cos(x)",
        "atan(x)",
        "log(x)",
        "sqrt(x)",
        "Abs(x)",
        "step(x)",
        "relu(x - 1)",
        "x - step(x)",
        "sign(x**2 - 1)",
        "floor(2*Max(-1, Min(x, 3/2)))",
        "floor(Max(-3, Min(x, 3)))",
    ),
]
OF_PAIR = [
    "x*y",
    "x**2 + y**2",
    "y**4 - x",
    "x**2*y**2 + y",
    "(x - y)**2",
    "x*y**3 - 1",
    "Abs(x)*y**2",
    "x*step(y)",
]
OF_ARRAY = ["x", "2*x", "x**2", "fronorm(x)", "x.T @ x - 1"]
TO_ARRAY = ["x*pair", "x**2*pair + other", "exp(-x**2)*other", "x*pair @ other.T"]
VECTORS = {"pair": arrays.matrix([[mpq(1)], [mpq(-2)]]), "other": arrays.matrix([[mpq(3)], [mpq(1)]])}
TRIAL_STEPS = 60_000
ENOUGH = 5


@dataclass
class Formula:
    text: str
    names: tuple
    judge: Judge = field(repr=False)
    point: dict = field(repr=False)

    def __call__(self, *args):
        return self.judge.term(self.text, {**self.point, **dict(zip(self.names, args, strict=True))})


@dataclass
class Pieced:
    """One function where its arguments lie in `ranges`, and another elsewhere."""

    inside: Formula
    ranges: list = field(repr=False)
    outside: object

    def __call__(self, *args):
        within = all(arg in domain for arg, domain in zip(args, self.ranges, strict=True))
        return (self.inside if within else self.outside)(*args)


class Values(domains.Domain):
    """`value`. One shape serves all the members that are drawn, as a random variable needs."""

    shape = None

    def sample(self, draw, point):
        self.shape = self.shape or draw.choice([(1, 1), (1, 1), (1, 1), (2, 1), (2, 2)])
        return domains.Matrices(*self.shape).sample(draw, point)


class Ends(domains.Interval):
    def __init__(self, *infinities):
        super().__init__(-math.inf, math.inf, "()")
        self.infinities = infinities

    def __contains__(self, x):
        return x in self.infinities if is_infinite(x) else super().__contains__(x)

    def sample(self, draw, point):
        return draw.choice([*self.infinities, mpq(0), super().sample(draw, point)])


class Partial(domains.Domain):
    def __init__(self, judge, *parts):
        *self.arguments, self.result = parts
        self.judge = judge

    def sample(self, draw, point):
        pools = [OF_NUMBER if len(self.arguments) == 1 else OF_PAIR]
        if isinstance(self.result, Values):
            pools.append(OF_ARRAY if isinstance(self.arguments[0], Values) else TO_ARRAY)
        return Formula(
            draw.choice(draw.choice(pools)), ("x", "y")[: len(self.arguments)], self.judge, VECTORS
        )


def _kinds(judge):
    return {
        **domains.KINDS,
        "value": ("", Values),
        "end": ("nn", Ends),
        "partial": ("DDD", lambda *parts: Partial(judge, *parts)),
    }


def _ball(array):
    return arrays.matrix([[scalars.estimate(float(x), 1e-11) for x in row] for row in array])


def _eigenvectors(a):
    """Of the matrix if it is symmetric, and of its Gram matrix."""
    for square in [a.T @ a, *[a] * np.array_equal(a, a.T)]:
        yield from (_ball(vector[:, None]) for vector in np.linalg.eigh(square)[1].T)


def _root(a):
    if np.array_equal(a, a.T):
        values, vectors = np.linalg.eigh(a)
        yield _ball(vectors @ np.diag(np.sqrt(np.abs(values))) @ vectors.T)


# For each kind of domain under `exists`, members that a matrix of the point suggests.
WITNESSES = {"vector": _eigenvectors, "psd": _root}


def _witnesses(text, point, judge):
    domain, suggest = judge.domain(text, point), WITNESSES.get(domains.split(text)[0], lambda _: ())
    sampled = [] if domain.is_empty else domain.listed() or domain.probes(judge.draw, point, 4)
    matrices = [arrays.floats(x) for x in point.values() if arrays.is_array(x) or scalars.is_number(x)]
    suggested = (x for a in matrices for x in suggest(a))
    return [*(x for x in suggested if sampled and arrays.shape(x) == arrays.shape(sampled[0])), *sampled]


def _solved(premise, point, free, judge):
    """The point, changed to meet the premise's equations. `free` has the domains of what may change."""
    for name, bound, text in definitions(premise):
        if name not in free:
            continue
        if bound:
            # The step of a derivative in it must be far below that of a limit around it.
            formula = Formula(text, tuple(bound), judge, {**point, DEPTH: 1})
            value = Pieced(formula, [judge.domain(span, point) for span in bound.values()], point[name])
        elif (value := judge.term(text, point)) not in free[name]:
            continue
        point = {**point, name: value}
        for settled in (name, *syntax.free_names(syntax.read(text))):
            free.pop(settled, None)
    return point


def _admissible(variables, given, judge):
    """A point that seems to meet the premises."""
    point, free = {}, {}
    tries = judge.draw.choice([1, 4])  # 0 and 1 show some slips, and hide the others
    for name, text in variables.items():
        free[name] = judge.domain(text, point, _kinds(judge))
        require(not free[name].is_empty)
        drawn = [free[name].sample(judge.draw, point) for _ in range(tries)]
        point[name] = next((x for x in drawn if not scalars.is_exact(x) or x * x != x), drawn[0])
        for parameter in syntax.names_in_domain(text):
            free.pop(parameter, None)
    for premise in given:
        point = _solved(premise, point, free, judge)
    require(all(judge.claim(premise, point).seems_to_hold for premise in given))
    return point


def _conclusion(then, exists, point, judge):
    found = None
    for values in product(*(_witnesses(text, point, judge) for text in exists.values())):
        truth = judge.claim(then, {**point, **dict(zip(exists, values, strict=True))})
        if (found := truth if found is None else found | truth).seems_to_hold:
            break
    return found


@dataclass
class Findings:
    confirmed: int = 0  # points that met the premises and the conclusion, and no empty range
    counterexample: dict | None = None


def examine(statement, abbreviations, draw, steps=25_000):
    """Stops after that many steps, or up to 40 times as many if it has too few confirmed points."""
    *given, then = (expanded(text, abbreviations) for text in (*statement.given, statement.then))
    found, spent = Findings(), 0
    while spent < steps * (40 if found.confirmed < ENOUGH else 1):
        judge = Judge(draw, breadth=12, steps=TRIAL_STEPS)
        with suppress(Undefined, Unknown):
            point = _admissible(statement.variables, given, judge)
            truth = _conclusion(then, statement.exists, point, judge)
            found.confirmed += truth.seems_to_hold and not judge.was_vacuous
            if truth.fails:
                # A premise about a whole range may only have seemed to hold, so look again more closely.
                judge.breadth, judge.steps = 150, judge.steps + 10 * TRIAL_STEPS
                if all(judge.claim(premise, point).seems_to_hold for premise in given):
                    return Findings(found.confirmed, point)
        spent += max(TRIAL_STEPS - judge.steps, 0) + 80  # drawing a point is work too
    return found
