"""The weights as formulas: each in turn is fixed by an equation that the numerical solutions allow.

A tight rate has one solution, at which minors of the matrix vanish, often doubly. So the candidates are the
factors of those minors and of their derivatives. Where there is slack, they pick a simple point.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations_with_replacement

from flint import fmpq

from proofkit.search.prove.algebra import rings
from proofkit.search.prove.algebra.rates.forms import MAX_WEIGHTS, GramForms
from proofkit.search.prove.algebra.rates.numeric import Sample, rational
from proofkit.search.prove.algebra.rings import Fast
from proofkit.search.prove.script import Script, Stuck

_MAX_TERMS = 2_500
_SINGULAR = 1e-4  # a pivot this small, against the terms that make it up, is taken to be zero


class Solver:
    """`weights` are polynomials in the parameters and the unknown weights. The first is their denominator."""

    def __init__(
        self,
        script: Script,
        forms: GramForms,
        support: list[int],
        samples: Sequence[Sample],
        found: list[list[float]],
    ) -> None:
        self.script, self.forms, self.support, self.samples = script, forms, support, samples
        self.facts, self.first = [forms.facts[k - 1] for k in support], len(forms.ring.atoms)
        self.weights = [forms.ring.one, *forms.ring.variables[self.first :][: len(support)]]
        unused = [fmpq(0)] * (MAX_WEIGHTS - len(support))
        self.points = [
            [*s.place, *map(rational, row), *unused] for s, row in zip(samples, found, strict=True)
        ]
        self.vectors = samples[0].independent_vectors(support)

    def solved(self) -> list[Fast]:
        while any(self._unknowns(weight) for weight in self.weights):
            self.script.spend(len(self.forms.vectors) ** 2 * sum(8 + len(weight) for weight in self.weights))
            values, gram = self.forms.residue(self.facts, self.weights)
            equations = sorted(filter(None, values), key=len) or self._candidates(gram)
            if not any(map(self._obeyed, self._affine_first(self._factors(equations)))):
                raise Stuck
        return self.weights

    def _unknowns(self, poly: Fast) -> list[int]:
        return [k for k in rings.used(poly) if k >= self.first]

    def _factors(self, equations: Iterator[Fast] | list[Fast]) -> Iterator[Fast]:
        seen: list[Fast] = []
        for equation in filter(self._unknowns, equations):
            for factor, _ in rings.factors(self.script, self._primitive(equation))[1]:
                if factor not in seen:
                    seen.append(factor)
                    yield factor

    def _affine_first(self, equations: Iterator[Fast]) -> Iterator[Fast]:
        """Any other equation raises the degree of all that follows."""
        later = []
        for equation in equations:
            self.script.spend(10 + len(equation))
            if max(sum(powers[self.first :]) for powers in equation.monoms()) == 1:
                yield equation
            else:
                later.append(equation)
        yield from sorted(later, key=len)

    def _primitive(self, poly: Fast) -> Fast:
        """Without the factors that lack one of its unknowns, which are quicker to divide out than to find."""
        self.script.spend(20 + 2 * len(poly))
        return poly / reduce(lambda a, b: a.gcd(b), rings.coefficients(poly, self._unknowns(poly)[0]))

    def _candidates(self, gram: list[list[Fast]]) -> Iterator[Fast]:
        """The weights; then minors from fraction-free elimination and their derivatives, shortest first."""
        yield from self.weights[1:]
        pairs = combinations_with_replacement(self.vectors, 2)
        entries = {pair: gram[i][j] for i, j in pairs for pair in ((i, j), (j, i))}
        left, previous, minors = list(self.vectors), self.forms.ring.one, []
        while left:
            minors += [entries[pair] for pair in combinations_with_replacement(left, 2)]
            minors += [entries[i, i].derivative(k) for i in left for k in self._unknowns(entries[i, i])]
            regular = [i for i in left if not self._vanishes(entries[i, i])]
            if not regular:
                break
            p = min(regular, key=lambda i: (len(self._unknowns(entries[i, i])), len(entries[i, i])))
            left.remove(p)
            for i, j in combinations_with_replacement(left, 2):
                self.script.spend(
                    10
                    + (len(entries[p, p]) * len(entries[i, j]) + len(entries[p, i]) * len(entries[p, j])) / 60
                )
                minor = (entries[p, p] * entries[i, j] - entries[p, i] * entries[p, j]) / previous
                entries[i, j] = entries[j, i] = minor
            previous = entries[p, p]
            if any(len(entries[i, i]) > _MAX_TERMS for i in left):
                break
        yield from sorted(minors, key=len)
        for factor in self._factors(sorted(minors, key=len)):
            yield from (factor.derivative(k) for k in self._unknowns(factor) if factor.degrees()[k] > 1)

    def _vanishes(self, poly: Fast) -> bool:
        """Whether moving the weights a little could change its sign."""
        self.script.spend((1 + len(self._unknowns(poly))) * (10 + len(poly)))
        point = self.points[0]
        reach = sum(abs(poly.derivative(k)(*point) * point[k]) for k in self._unknowns(poly))
        return abs(float(poly(*point))) <= _SINGULAR * float(reach)

    def _obeyed(self, equation: Fast) -> bool:
        """Solve for a weight in which the equation is linear, if that leaves a solution at every sample."""
        lines = {
            k: rings.coefficients(equation, k) for k in self._unknowns(equation) if equation.degrees()[k] == 1
        }
        for k, (rest, slope) in sorted(lines.items(), key=lambda item: len(item[1][1])):
            moved = []
            for sample, point in zip(self.samples, self.points, strict=True):
                self.script.spend(30 + len(equation) + sum(8 + len(weight) for weight in self.weights))
                if self._vanishes(slope) or not slope(*point):
                    break
                moved.append([*point[:k], rational(float(-rest(*point) / slope(*point))), *point[k + 1 :]])
                scale, *weights = (float(weight(*moved[-1])) for weight in self.weights)
                if not (scale and sample.fits(self.support, [weight / scale for weight in weights])):
                    break
            else:
                self._put(k, -rest, slope)
                self.points = moved
                return True
        return False

    def _put(self, k: int, above: Fast, below: Fast) -> None:
        self.script.spend(sum(40 + len(weight) * len(above) / 4 for weight in self.weights))
        parts = [rings.at_fraction(weight, k, above, below) for weight in self.weights]
        most = max(degree for _, degree in parts)
        weights = [self.forms.reduced(poly * below ** (most - degree)) for poly, degree in parts]
        common = reduce(lambda a, b: a.gcd(b), weights)
        self.weights = [weight / common for weight in weights]
