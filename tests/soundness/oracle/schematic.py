"""The further domains over which an axiom or a lemma may range."""

import math
from dataclasses import replace

from gmpy2 import mpq

from tests.soundness.oracle.analysis import is_infinite
from tests.soundness.oracle.domains import Domain, Interval, Maps, Matrices, Sequences
from tests.soundness.oracle.members import Formula, together

# Their kinks, jumps, poles and turns lie at simple numbers, where the oracle looks.
OF_NUMBER = [
    *("1", "x", "-x", "x - 1", "x**2", "x**3 - 3*x", "1/(1 + x**2)", "1/x", "1/x**2", "-1/x"),
    *("exp(x)", "exp(-x)", "exp(-x**2)", "-exp(-x**2)", "x*exp(-x)", "2**(-x)", "-2**(-x)", "3**(-x)"),
    *("sin(x)", "cos(x)", "atan(x)", "log(x)", "sqrt(x)", "Abs(x)", "step(x)", "relu(x - 1)", "x - step(x)"),
    *("sign(x**2 - 1)", "floor(2*Max(-1, Min(x, 3/2)))", "floor(Max(-3, Min(x, 3)))"),
]
OF_PAIR = [
    *("x*y", "x**2 + y**2", "y**4 - x", "x**2*y**2 + y"),
    *("(x - y)**2", "x*y**3 - 1", "Abs(x)*y**2", "x*step(y)", "x/y", "sqrt(y)"),
]
OF_SIZES = [
    *("0", "1", "1/x[1]", "1/x[2]", "x[2]/x[1]", "x[1]/(x[1] + x[2])", "x[2]/(x[1] + x[2])"),
    *("x[1]", "-1/x[1]", "1 + (-1)**x[1]", "1 - (-1)**x[1]", "x[2]", "1/x[3]", "1/(x[1] - 1)"),
]
OF_ARRAY = ["x", "2*x", "x**2", "fronorm(x)", "x.T @ x - 1"]
TO_ARRAY = ["x*one", "x**2*one + other", "exp(-x**2)*other", "one/x"]


class Values(Domain):
    """`value`. One shape serves all the members that are drawn, as a random variable needs."""

    shape = None

    def has(self, x):
        return Matrices(*self.shape).has(x) if self.shape else super().has(x)

    def sample(self, draw, point):
        self.shape = self.shape or draw.choice([(1, 1), (1, 1), (1, 1), (2, 1), (2, 2)])
        return Matrices(*self.shape).sample(draw, point)


class _Anything(Domain):
    def has(self, x):
        return True


class Ends(Interval):
    def __init__(self, *infinities):
        super().__init__(-math.inf, math.inf, "()")
        self.infinities = infinities

    def has(self, x):
        return x in self.infinities if is_infinite(x) else super().has(x)

    def sample(self, draw, point):
        return draw.choice([*self.infinities, mpq(0), super().sample(draw, point)])


class Partial(Domain):
    """Formulas where the arguments are numbers or arrays, and otherwise tables with a gap now and then."""

    def __init__(self, *parts):
        *self.arguments, self.result = parts

    def _formulas(self, draw):
        first, to_number = self.arguments[0], isinstance(self.result, Interval | Values)
        if len(self.arguments) > 2 or not all(isinstance(a, Interval | Values) for a in self.arguments):
            return None
        if len(self.arguments) == 2:
            return OF_PAIR if to_number else None
        if isinstance(self.result, Values):
            return draw.choice([OF_NUMBER, OF_ARRAY if isinstance(first, Values) else TO_ARRAY])
        return OF_NUMBER if to_number else TO_ARRAY if isinstance(self.result, Matrices) else None

    def sample(self, draw, point):
        *others, last = self.arguments
        if isinstance(last, Sequences) and is_infinite(last.last):
            text, names = f"factor*({draw.choice(OF_SIZES)})", (*["k"] * len(others), "x")
            return together(
                [self.result.sample(draw, point)], lambda c: Formula(text, names, {"factor": c[0]})
            )
        if formulas := self._formulas(draw):
            shaped = self.result if isinstance(self.result, Matrices) else Matrices(2, draw.randint(1, 2))
            constants = {name: shaped.sample(draw, {}) for name in ("one", "other")}
            return Formula(draw.choice(formulas), ("x", "y")[: len(self.arguments)], constants)
        arguments = (_Anything() if isinstance(part, Values) else part for part in self.arguments)
        table = Maps(*arguments, self.result).sample(draw, point)
        if draw.random() < 0.15 and hasattr(table, "values"):
            return replace(table, values=dict(list(table.values.items())[1:]))
        return table
