"""Every axiom and lemma survives at samples that meet its premises, and a slip would not."""

import random
from dataclasses import replace

import pytest

from proofkit.trusted.axioms import AXIOMS
from tests.soundness.axiom_trials import examine
from tests.soundness.catalogue import statements

STATEMENTS = statements()


@pytest.mark.parametrize("name", AXIOMS)
def test_an_axiom_holds_where_its_premises_are_met(name):
    found = examine(STATEMENTS[name], random.Random(name), 2500, enough=2, patience=10**6)
    assert found.counterexample is None
    assert found.confirmed >= 2, "no sample reaches this axiom; add some in oracle/schematic.py"


def test_the_lemmas_hold_where_their_premises_are_met():
    """They have proofs, and so get less work."""
    lemmas = [name for name in STATEMENTS if name not in AXIOMS]
    found = {name: examine(STATEMENTS[name], random.Random(name), 200, 1, 3000) for name in lemmas}
    assert {name: trial.counterexample for name, trial in found.items() if trial.counterexample} == {}
    assert sum(trial.confirmed > 0 for trial in found.values()) > 0.75 * len(lemmas), "too few were reached"


def slipped(statement, old, new):
    """With this text changed everywhere. A premise that becomes empty is dropped."""
    return replace(
        statement,
        variables={name: domain.replace(old, new) for name, domain in statement.variables.items()},
        given=tuple(filter(None, (premise.replace(old, new) for premise in statement.given))),
        then=statement.then.replace(old, new),
    )


SLIPS = [
    ("whole_numbers", "int", "real"),
    ("sine_positive", "(0, pi)", "[0, pi)"),
    ("rising_strictly", "x) > 0", "x) >= 0"),
    ("mean_value", "*(b - a)", "*b"),
    ("falling", "f(-x), (x, -b)", "f(x), (x, a)"),
    ("squeeze", "Abs(f(x))", "f(x)"),
    ("lhopital_zero", "FromAbove(f(x), (x, a)) == 0", ""),
    ("limit_at_point", "FromAbove(f(c - x), (x, 0)) == L", ""),
    ("antiderivative", "M - L", "L - M"),
    ("integral_reversed", "== -Integral", "== Integral"),
    ("sum_last", "a <= b", ""),
    ("sum_shifted", "k - s", "k + s"),
    ("series_telescopes", "L - g(a)", "L - g(a + 1)"),
    ("geometric_series", "(-1, 1)", "(-1, 1]"),
    ("stein", "== q*", "== sqrt(q)*"),
    ("normal_erf", "1 + 2*s", "1 + s"),
    ("pair_by_conditioning", "q - r*c", "q"),
    ("orthant", "(2*pi)", "pi"),
    ("expectation_of_product", "Expect(U**2)*", "Expect(U)**2*"),
    ("independent_dot", "independent(U, V)", ""),
    ("variance_of_copies", "n*Var", "n**2*Var"),
    ("gaussian_quadratic", "trace(A @ A) +", "trace(A @ A.T) +"),
    ("least_stretch", "m >= n", ""),
    ("weyl", "opnorm", "smin"),
    ("extreme_eigenvector", "Abs(dot(v, A @ v))", "dot(v, A @ v)"),
    ("square_root", "psd(n)", "symmetric(n)"),
    ("cancellation", "det(A) != 0", ""),
    ("smooth_convex", "2*L", "L"),
    ("smooth_convex", "convex, ", ""),
    ("lipschitz", "<= G**2", "<= G"),
    ("supremum_bounds", "g(u) > 0", "g(u) >= 0"),
    ("infimum_is_sharp", "g(u) > 0", ""),
    ("projection", "<= 0", "== 0"),
    ("conditional_tower", "known(G, K)", "known(K, G)"),
    ("freezing", "independent(U, G)", ""),
    ("freezing", "known(Z, G)", ""),
    ("independent_grouping", "(G, K), M", "G, M"),
    ("mean_by_law", "random(Q)", "random(H)"),
    ("radon_nikodym", "<= Expect", "== Expect"),
    ("over_ball", "== r*", "== r**2*"),
    ("over_simplex", "Max(x[k]", "Min(x[k]"),
    ("variance_of_sum", "== 0", ">= 0"),
    ("orthogonal_terms", "== 0", ">= 0"),
    ("azuma_with_one_bound", "All(Expect(f(k), given=F[k - 1]) == 0, (k, 'int [1, n]'))", ""),
    ("limsup_subadditive", "+ Limsup(h(m), (m, r, n))", ""),
    ("limsup_of_fixed", "r + 1", "r"),
    ("limsup_outermost", "p[r + 1] < b", "p[r + 1] > b"),
    ("directional_derivative", "x + t*y), y)", "x), y)"),
    ("derivative", "eps*Abs(x - c)", "eps"),
    ("same_derivative", "All(f(x) == g(x), (x, 'real'))", "f(c) == g(c)"),
    ("lebesgue_between", "<= f(x) <= h(x)", "<= f(x)"),
    ("lebesgue_dominated", "fronorm(f(x)) <=", "f(x) <="),
    ("lebesgue_fundamental", "g(b) - g(a)", "g(b)"),
    ("normal_misses_null_set", "(0, oo)", "[0, oo)"),
    ("known_if_equal", "U == V", "U <= V"),
    ("gaussian_images", "u(k)*v(k)", "u(k)*v(k)/2"),
    ("extensionality", "int [a, b]", "int [a + 1, b]"),
    ("shannon", "+ entropy((W,))", "+ entropy((U,))"),
]


@pytest.mark.parametrize(("name", "old", "new"), SLIPS)
def test_a_planted_slip_is_caught(name, old, new):
    statement, draw = slipped(STATEMENTS[name], old, new), random.Random(name)
    assert vars(statement) != vars(STATEMENTS[name])
    assert examine(statement, draw, 250_000).counterexample
