"""Means over Gaussian vectors that a formula brings down to one dimension or none. These reach the tails."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations
from typing import Any

from proofkit.language.parser import parse
from proofkit.language.tree import (
    INFINITY,
    ONE,
    ZERO,
    Bind,
    Call,
    Expr,
    Var,
    call,
    free_names,
    num,
    substitute,
)
from proofkit.trusted.interpretation.dependence import degree, linear_forms, replaced
from proofkit.trusted.interpretation.traversal import Structures
from proofkit.trusted.interpretation.values import Normal, Values

MAX_QUADRATIC = 12  # the most coordinates in which a quadratic is read off its values
_Z = Var("#")  # neither a text nor a vector at an outcome has this name
_formula = cache(lambda text: parse(text, "zncbM"))


class Vectors:
    """Gaussian vectors, as functions of the coordinates of their sources."""

    def __init__(self, at: Structures, normals: Mapping[str, Normal], values: Values) -> None:
        self.at, self.normals, self.values = at, normals, values
        self.starts: dict[str, int] = {}
        self.size = 0
        for law in normals.values():
            if law.source not in self.starts:
                self.starts[law.source], self.size = self.size, self.size + law.size

    def placed(self, coordinates: Sequence[Any]) -> Values:
        found = dict(self.values)
        for name, law in self.normals.items():
            own = coordinates[self.starts[law.source] :][: law.size]
            own = [x if law.sign > 0 else self.at.apply("neg", x) for x in own]
            found[name] = law.form(self.at, iter(own)) if law.form else self.at.matrix([[x] for x in own])
        return found

    def by_formula(self, body: Expr) -> Any:
        """The mean, or None if the body is of no known kind."""
        at, rules = self.at, [self._one_coordinate, self._by_length, self._by_direction, self._exponential]
        if free_names(body).isdisjoint(self.normals):
            return at.value(body, self.values)
        rules = rules[2:] if any(law.form for law in self.normals.values()) else rules
        return next((found for rule in rules if (found := rule(body)) is not None), None)

    def _one_coordinate(self, body: Expr) -> Any:
        if self.size > 1:
            return None
        signed = {name: _Z if law.sign > 0 else call("neg", _Z) for name, law in self.normals.items()}
        return self.at.value(Bind("Normal", (_Z.name,), substitute(body, signed), (ZERO, ONE)), self.values)

    def _by_length(self, body: Expr) -> Any:
        """The length of a Gaussian vector has the chi law."""
        names = free_names(body) & self.normals.keys()
        if len({self.normals[name].source for name in names}) > 1:
            return None
        for x in map(Var, names):
            for square in (call("dot", x, x), call("matmul", call("transpose", x), x)):
                body = replaced(body, square, call("pow", _Z, num(2)))
            for op in ("norm", "fronorm"):
                body = replaced(body, call(op, x), _Z)
        if free_names(body) & names:
            return None
        size = num(self.normals[min(names)].size)
        density = _formula("z**(n - 1)*exp(-z**2/2)*2**(1 - n/2)/gamma(n/2)")
        weighted = call("mul", body, substitute(density, {"z": _Z, "n": size}))
        return self.at.value(Bind("Integral", (_Z.name,), weighted, (ZERO, INFINITY)), self.values)

    def _probe(self, term: Expr) -> Callable[..., Any]:
        """The term where the listed coordinates are `height` and the others 0."""

        def value(*places: int, height: int = 1) -> Any:
            point = [self.at.number(Fraction(height * (k in places))) for k in range(self.size)]
            return self.at.value(term, self.placed(point))

        return value

    def _by_direction(self, body: Expr) -> Any:
        """An affine form of Gaussians is Gaussian."""
        first = linear_forms(body, self.normals, self.values)[0]
        if free_names(rest := replaced(body, first, _Z)) & self.normals.keys():
            return None
        at, form = self.at, self._probe(first)
        if not at.is_number(mean := form()):
            return None
        slopes = [at.apply("add", form(k), at.apply("neg", mean)) for k in range(self.size)]
        law = {"#mean": mean, "#variance": at.apply("add", *(at.apply("mul", s, s) for s in slopes))}
        return at.value(Bind("Normal", (_Z.name,), rest, tuple(map(Var, law))), self.values | law)

    def _exponential(self, body: Expr) -> Any:
        """The mean of exp(c + b.x + x.Ax) is finite just if M = I - 2A is positive definite."""
        if not (isinstance(body, Call) and body.op == "exp") or self.size > MAX_QUADRATIC:
            return None
        at, q = self.at, self._probe(body.args[0])
        if degree(body.args[0], self.normals, self.values) > 2 or not at.is_number(c := q()):
            return None

        def combined(*terms: tuple[int | Fraction, Any]) -> Any:
            return at.apply("add", *(at.apply("mul", at.number(Fraction(k)), x) for k, x in terms))

        places, one, half = range(self.size), at.number(Fraction(1)), Fraction(1, 2)
        up, down = [q(k) for k in places], [q(k, height=-1) for k in places]
        entries = {(k, k): combined((1, one), (2, c), (-1, up[k]), (-1, down[k])) for k in places}
        for i, j in combinations(places, 2):
            entries[i, j] = entries[j, i] = combined((1, up[i]), (1, up[j]), (-1, c), (-1, q(i, j)))
        matrix = at.matrix([[entries[i, j] for j in places] for i in places])
        least = at.positive(at.apply("lmin", matrix), "an expectation is infinite")
        b = at.matrix([[combined((half, up[k]), (-half, down[k]))] for k in places])
        mean = _formula("0*n + exp(c + dot(b, inv(M) @ b)/2)/sqrt(det(M))")
        return at.value(mean, {"n": least, "c": c, "b": b, "M": matrix})
