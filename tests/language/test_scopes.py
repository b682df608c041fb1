"""A term is elaborated once for many scopes, which must not show."""

import pytest

from proofkit.language import parse, parse_domain
from proofkit.language.elaboration import Scope
from proofkit.language.errors import IllTyped
from proofkit.language.tree import INFINITY, substitute


def declared(scope, name, text):
    return scope.declare(name, parse_domain(text, scope.variables))


def test_a_name_has_the_sort_that_its_own_scope_gives_it():
    outer = declared(Scope(), "x", "real")
    term = parse("x + y", "xy")
    fixed, random = (declared(outer, "y", text).term(term) for text in ("real", "random(real)"))
    assert (fixed.random, random.random) == (set(), {"y"})


def test_a_term_hands_back_its_conditions_every_time():
    sizes = declared(declared(Scope(), "m", "int [1, oo)"), "n", "int [1, oo)")
    scope = declared(declared(sizes, "u", "vector(m)"), "v", "vector(n)")
    first, second = [], []
    scope.term(parse("u + v", "uv"), first)
    declared(scope, "w", "real").term(parse("u + v", "uv"), second)
    assert first == second != []


def test_a_hidden_name_is_not_read_as_in_the_outer_scope():
    outer = declared(declared(Scope(), "n", "int [1, oo)"), "p", "law(vector(n))")
    term = parse("Expect(norm(z), (z, p))", "p")
    outer.term(term)
    with pytest.raises(IllTyped, match="hides"):
        declared(outer, "n", "int [1, oo)").term(term)


def test_an_infinite_end_is_open_however_the_interval_was_made():
    closed = parse_domain("[0, b]", "b")
    assert substitute(closed, {"b": INFINITY}) == parse_domain("[0, oo)")
