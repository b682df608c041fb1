"""Sampling sees true statements hold and their misstatements fail, and counts no idle example."""

import math

import pytest

from proofkit.audit.sampling.trials import at_named, at_stock
from proofkit.audit.sightings import SightingKind
from proofkit.language import parse
from proofkit.language.claim import parse_claim

NORMALS = {"X": "seq(1, oo, random(Normal(0, 1)))"}
MEAN = "Sum(X[k], (k, 1, n[1]))/n[1]"
MAP, WHOLE = {"g": "map(real, real)"}, "int [0, oo)"
KINK = {"g": "Map(Abs(u), (u, 'real'))"}


def seen(text, variables=None, given=(), example=None, seed=0):
    claim = parse_claim(text, variables, given)
    named = {name: parse(term, dict(claim.variables)) for name, term in (example or {}).items()}
    return at_named(claim, named, 10, seed)


def almost_everywhere(relation):
    return f"Exists(null(E) and All(E(y) != 0 or {relation}, (y, 'real')), (E, 'map(real, real)'))"


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("true", "false", "variables", "example"),
    [
        (f"Vanishes({MEAN}, (n, 1))", f"Vanishes(sqrt(n[1])*{MEAN}, (n, 1))", NORMALS, {}),
        (f"Tight(sqrt(n[1])*{MEAN}, (n, 1))", f"Tight(n[1]*{MEAN}, (n, 1))", NORMALS, {}),
        ("Vanishes(X[1]*n[2]/n[1], (n, 2))", "Vanishes(X[1]*n[1]/n[2], (n, 2))", NORMALS, {}),
        ("Vanishes(n[1]*Indicator(X[1] > n[1]), (n, 1))", "Vanishes(1 + 1/n[1], (n, 1))", NORMALS, {}),
        ("independent(X[1] + X[2], X[1] - X[2])", "independent(X[1], X[1]*sign(X[2]))", NORMALS, {}),
        ("Expect(X[1]**2) == 1", "Expect(X[1]**2) == 3/2", NORMALS, {}),
        (
            "independent(sign(X[1]), sign(X[1]*X[2]))",
            "independent(sign(X[1]), sign(X[2]), sign(X[1]*X[2]))",
            NORMALS,
            {},
        ),
        (
            almost_everywhere("defined(Diff(g(u), (u, y)))"),
            "All(defined(Diff(g(u), (u, y))), (y, 'real'))",
            MAP,
            KINK,
        ),
        (almost_everywhere("g(y) > 0"), almost_everywhere("g(y) == y"), MAP, KINK),
        ("continuous(g)", "continuous(Map(step(g(u)), (u, 'real')))", MAP, KINK),
        ("null(Map(Indicator(g(u) == 0), (u, 'real')))", "null(g)", MAP, KINK),
        (
            "All(Abs(Integral(h(t), (t, 0, 1))) <= 1, (h, 'map(real, [-1, 1])'))",
            "All(Integral(h(t), (t, -1, 1)) == 2*h(0), (h, 'map(real, [-1, 1])'))",
            {},
            {},
        ),
        (
            "Expect(step(u)*step(v), ((u, v), Normal2(1, 1, 1/2))) == 1/3",
            "Expect(u*v, ((u, v), Normal2(1, 1, 1/2))) == 1/3",
            {},
            {},
        ),
    ],
)
def test_a_statement_holds_and_its_misstatement_fails(true, false, variables, example, seed):
    assert seen(true, variables, example=example, seed=seed).status is SightingKind.HOLDS
    assert seen(false, variables, example=example, seed=seed).status is SightingKind.FAILS


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Exists(c**2 == 3, (c, 'real'))", "no value of c"),
        ("All(1 == 2, (y, '(1, 1)'))", "says nothing"),
        ("Limit(1/y, (y, oo)) == 1", "`Limit` cannot be sampled"),
        ("Sum(1/k**2, (k, 1, oo)) == pi**2/6", "too slowly"),
        ("exp(1000)/exp(999) == exp(1)", "could not be computed"),
    ],
)
def test_what_sampling_cannot_tell_neither_holds_nor_fails(text, reason):
    sighting = seen(text)
    assert sighting.status is SightingKind.UNCLEAR and reason in sighting.detail


@pytest.mark.parametrize(
    ("variables", "given", "reason"),
    [
        (MAP, ["All(g(y) <= 1, (y, 'real'))"], "g(y) <= 1"),
        ({"g": "function(real, lipschitz(1/2))"}, [], "g in function"),
        ({"g": "function(real, concave)"}, [], "g in function"),
    ],
)
def test_an_example_that_misses_a_premise_shows_nothing(variables, given, reason):
    sighting = seen("g(1) == 5", variables, given, KINK)
    assert sighting.status is SightingKind.MISSES and reason in sighting.detail


def test_a_recursion_among_the_premises_gives_its_variable():
    given = ["a[0] == 1", f"All(a[t + 1] == a[t] + a[t] + 1, (t, '{WHOLE}'))"]
    variables = {"a": "seq(0, oo, real)"}
    assert seen("a[40] == 2**41 - 1", variables, given).status is SightingKind.HOLDS
    assert seen("a[40] == 2**40", variables, given).status is SightingKind.FAILS


def test_a_second_equation_for_one_variable_is_a_premise_to_meet():
    assert seen("x == 1", {"x": "real"}, ["x == 1", "x == 2"]).status is SightingKind.MISSES


@pytest.mark.parametrize(
    ("value", "status"), [(math.cos(2), SightingKind.HOLDS), (math.cos(2.1), SightingKind.FAILS)]
)
def test_a_differential_equation_among_the_premises_is_integrated(value, status):
    given = [
        "All(x(0)[k] == 2 - k, (k, 'int [1, 2]'))",
        "All(Diff(x(h)[k], (h, t)) == (2*k - 3)*x(t)[3 - k], (t, '[0, oo)'), (k, 'int [1, 2]'))",
    ]
    assert seen(f"x(2)[1] == {value}", {"x": "map(real, vector(2))"}, given).status is status


def test_the_stock_holds_a_family_that_is_not_independent():
    def statuses(given):
        return {s.status for s in at_stock(parse_claim(f"Vanishes({MEAN}, (n, 1))", NORMALS, given), 5, 0)}

    assert statuses(["independent(X)"]) == {SightingKind.HOLDS, SightingKind.MISSES}
    assert statuses([]) == {SightingKind.HOLDS, SightingKind.FAILS}
