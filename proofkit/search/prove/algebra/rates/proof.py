"""From weights to a proof: write what is left as squares, and show the sign of every coefficient."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

from flint import fmpq

from proofkit.language.tree import Expr, call, joined, num
from proofkit.search.prove.algebra import orthant, rings
from proofkit.search.prove.algebra.rates.forms import MAX_WEIGHTS, GramForm, GramForms
from proofkit.search.prove.algebra.rings import Fast
from proofkit.search.prove.script import Script, Stuck
from proofkit.trusted.algebra.polynomial import Poly

_FIRST_SAMPLES = 3
_MAX_ROUNDS = 3


class WeightedProduct(NamedTuple):
    coefficient: Fast
    factors: tuple[Expr, ...]
    is_equation: bool = False


def by_weights(script: Script) -> None:
    if script.strict:
        raise Stuck
    forms = GramForms(script)
    from proofkit.search.prove.algebra.rates import numeric, weights  # which load NumPy

    places = numeric.places(script, forms)
    points = [[*place, *[fmpq(0)] * MAX_WEIGHTS] for place in places]
    samples = [numeric.Sample(script, forms, place) for place in places[:_FIRST_SAMPLES]]
    for _ in range(_MAX_ROUNDS):
        support, found = numeric.needed_facts(samples, len(forms.facts))
        solver = weights.Solver(script, forms, support, samples, found)
        terms = _terms(script, forms, solver.facts, solver.solved(), points[0])
        script.spend(len(points) * sum(8 + len(term.coefficient) for term in terms))
        signed = [term.coefficient for term in terms if not term.is_equation]
        failures = (
            place for place, point in zip(places, points, strict=True) if any(c(*point) < 0 for c in signed)
        )
        if (failure := next(failures, None)) is None:
            _conclude(script, forms, terms, points[0])
            return
        if any(sample.place == failure for sample in samples):
            break
        samples.append(numeric.Sample(script, forms, failure))
    raise Stuck


def _terms(
    script: Script, forms: GramForms, facts: list[GramForm], weights: list[Fast], point: list[fmpq]
) -> list[WeightedProduct]:
    """Products that add up to zero. The first is the denied gap."""
    if weights[0](*point) < 0:
        weights = [-weight for weight in weights]
    values, gram = forms.residue(facts, weights)
    if any(values):
        raise Stuck
    squares = list(_squares(script, forms, gram))
    common = reduce(lambda a, b: a * b / a.gcd(b), (below for _, below, _ in squares), forms.ring.one)
    common = common if common(*point) > 0 else -common
    gap, scale = forms.gap.factors
    return [
        WeightedProduct(common * weights[0], (call("neg", gap), scale)),
        *(
            WeightedProduct(common * w, f.factors, f.is_equation)
            for w, f in zip(weights[1:], facts, strict=True)
            if w
        ),
        *(WeightedProduct(above * (common / below), (call("dot", v, v),)) for above, below, v in squares),
    ]


def _squares(script: Script, forms: GramForms, gram: list[list[Fast]]) -> Iterator[tuple[Fast, Fast, Expr]]:
    """By elimination: vectors whose squares add up to the matrix, each with a numerator and a denominator."""
    below, size = forms.ring.one, range(len(gram))
    while pivots := [k for k in size if gram[k][k]]:
        script.spend(sum(15 + 3 * len(entry) for row in gram for entry in row))
        # A pivot that divides its row brings no denominator, which could vanish at an end of a range.
        contents = {k: reduce(lambda a, b: a.gcd(b), gram[k]) for k in pivots}
        p = min(pivots, key=lambda k: len(gram[k][k] / contents[k]))
        row, pivot = [entry / contents[p] for entry in gram[p]], gram[p][p] / contents[p]
        shared = contents[p].gcd(pivot * below)
        parts: list[Expr] = [
            call("mul", forms.ring.expr(c), v) for c, v in zip(row, forms.vectors, strict=True) if c
        ]
        yield contents[p] / shared, pivot * below / shared, joined("add", parts)
        gram = [
            [forms.reduced(pivot * gram[i][j] - contents[p] * row[i] * row[j]) for j in size] for i in size
        ]
        shared = reduce(lambda a, b: a.gcd(b), (entry for row in gram for entry in row), pivot * below)
        gram, below = [[entry / shared for entry in row] for row in gram], pivot * below / shared
    if any(entry for row in gram for entry in row):
        raise Stuck


def _conclude(script: Script, forms: GramForms, terms: list[WeightedProduct], point: list[fmpq]) -> None:
    written = []
    for term in terms:
        scale, factors = rings.factors(script, term.coefficient)
        powers = []
        for factor, k in sorted(factors, key=lambda item: len(item[0])):
            side = 1 if factor(*point) > 0 else -1
            scale, base = scale * side**k, script.scalar(forms.ring.expr(side * factor)).expr
            if term is terms[0] and not script.attempt(_have, call(">", base, num(0)), share=0.4):
                # Where the denied gap has no weight, one parameter is fixed, and the search starts again.
                script.use("cases", on=call("==", base, num(0)))
            if k % 2 and not term.is_equation:
                _have(script, call(">=", base, num(0)))
            powers.append(call("pow", base, num(k)))
        written.append([Poly.number(scale).expr, *powers, *term.factors])
    script.spend(sum(40 * len(term.coefficient) for term in terms))
    script.close("positive", terms=written)


def _have(script: Script, relation: Expr) -> None:
    if not (
        script.evident(relation) or script.attempt(Script.have, relation, orthant.by_substitution, share=0.5)
    ):
        script.have(relation, Script.finish_lightly)
