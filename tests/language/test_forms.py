"""Sets, laws, families, conditioning and orders: how they are read, typed and printed."""

import pickle

import pytest

from proofkit.language import (
    IllTyped,
    InputError,
    Scope,
    Var,
    elaborated,
    parse,
    parse_claim,
    parse_domain,
    parse_variables,
    to_latex,
    to_text,
)
from proofkit.language.domains import Filtrations
from proofkit.language.errors import Unhandled
from proofkit.language.formulas import unfolded
from proofkit.language.outcomes import at_outcome, names_under_laws
from proofkit.language.tree import Call, free_names, walk
from tests.language.forms import FORMS, VARIABLES

SCOPE = Scope.of(parse_variables(VARIABLES))


def term(text):
    return SCOPE.term(parse(text, VARIABLES))


@pytest.mark.parametrize("text", FORMS)
def test_a_form_reads_back_before_and_after_elaboration(text):
    claim = parse_claim(text, VARIABLES)
    typed = elaborated(claim)
    assert "|" in text or to_text(claim.relation) == text
    assert elaborated(parse_claim(to_text(typed.relation), VARIABLES)) == typed == elaborated(typed)
    assert pickle.loads(pickle.dumps(typed)) == typed
    assert not claim.conditions
    for latex in map(to_latex, (claim.relation, typed.relation)):
        assert latex.count("{") == latex.count("}") and latex.count(r"\left") == latex.count(r"\right")


@pytest.mark.parametrize("text", FORMS)
def test_a_definition_has_the_sort_and_randomness_of_its_form(text):
    relation = elaborated(parse_claim(text, VARIABLES)).relation
    calls = [
        node for node in walk(relation) if isinstance(node, Call) and free_names(node) <= VARIABLES.keys()
    ]
    defined = [(node, simpler) for node in calls if (simpler := unfolded(node)) is not None]
    assert [SCOPE.term(node)[1:] for node, _ in defined] == [
        SCOPE.term(simpler)[1:] for _, simpler in defined
    ]


@pytest.mark.parametrize("name", VARIABLES)
def test_a_domain_reads_back_and_states_its_membership(name):
    domain = SCOPE.domains[name]
    assert to_text(domain) == VARIABLES[name] and to_latex(domain)
    for relation in (*domain.totality(Var(name)), *domain.membership(Var(name))):
        statement = SCOPE.statement(relation)
        assert SCOPE.statement(parse(to_text(statement), VARIABLES)) == statement
    assert domain.random == bool(term(name).random)
    assert isinstance(domain, Filtrations) or not domain.outcomes.random


def test_a_random_map_is_bounded_at_one_outcome_for_all_arguments():
    relations = map(to_text, SCOPE.domains["V"].membership(Var("V")))
    assert "Prob(All(V(j_1) <= 1, (j_1, 'H'))) == 1" in relations


@pytest.mark.parametrize(
    ("name", "outcomes"),
    [
        ("W", "seq(0, n, vector(d))"),
        ("J", "int [1, n]"),
        ("S", "seq(1, n, Z)"),
        ("G", "matrix(n, d)"),
        ("u", "H"),
    ],
)
def test_a_domain_at_one_outcome(name, outcomes):
    assert to_text(SCOPE.domains[name].outcomes) == outcomes


@pytest.mark.parametrize(
    ("text", "random"),
    [
        ("Expect(X, given=F[t])", "F"),
        ("Expect(X, given=(U, s[1:t]))", "Us"),
        ("Expect(Expect(X, given=F[t]))", ""),
        ("Expect(loss(h, S[1]), (h, P))", "S"),
        ("Prob(h == u, (h, b))", "b"),
        ("Sup(Expect(V(h)), (h, 'H'))", ""),
        ("Sup(c, (h, 'H'), where=V(h) > 0)", "V"),
        ("Max(Expect(s[i]), (i, 1, J))", "J"),
        ("entropy(J, given=X)", ""),
    ],
)
def test_what_a_term_is_random_in(text, random):
    assert term(text).random == set(random)


def test_a_conditional_mean_has_no_value_at_an_outcome_unless_it_is_given_one():
    expr = term("X + Expect(c*X, given=F[t]) + Expect(z*X, (z, Rademacher))").expr
    assert names_under_laws(expr) == {"c", "X", "F", "t"}
    with pytest.raises(Unhandled):
        at_outcome(expr, {"X": "x"})
    assert free_names(at_outcome(expr, {"X": "x"}, lambda mean: Var("m"))) == {"x", "m"}


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Expect(X, given=F[J]) > 0", "the index of a σ-algebra is random"),
        ("known(X, s[1:J])", "an end of a family is random"),
        ("Sup(z, (z, '[0, X]')) > 0", "the domain of z is random"),
        ("Sup(Y, (Y, 'random([0, 1])')) > 0", "all random variables"),
        ("loss(S[1], u) > 0", "a member of Z and a member of H"),
        ("u + 1 > 0", "`u` is a member of H"),
        ("u == 0", "`u` is a member of H"),
        ("F[t] > 0", "σ-algebra"),
        ("KL(P, D) > 0", "sorts do not fit"),
        ("entropy(X, given=F[t]) > 0", "finitely many values"),
        ("entropy(W[0]) > 0", "two readings"),
        ("norm(proj(H, x)) > 0", "not declared as convex_set"),
        ("defined(Family(ones(i), (i, 1, n)))", "the shape changes with i"),
        ("Sum(Sup(norm(v), (v, 'C')), (d, 1, 2)) > 0", "a binder hides"),
        ("lesssim(c, 1, t)", "list n too"),
        ("lesssim(c, 1, X)", "not random"),
        ("not lesssim(c, 1)", "cannot stand here"),
        ("Prob(lesssim(X, 1)) > 0", "no event"),
    ],
)
def test_what_has_no_meaning_is_ill_typed(text, reason):
    with pytest.raises(IllTyped, match=reason):
        elaborated(parse_claim(text, VARIABLES))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("||A|| > 0", r"`opnorm\(A\)` or `fronorm\(A\)`"),
        ("|x| == 0", r"`norm\(x\)`, or `Abs\(x\)`"),
        ("a[1, 1] > 0", r"write `\[i\]\[j\]`"),
        ("loss(u) > 0", "takes 2 arguments"),
        ("independent(X)", "one family"),
        ("Expect(c, (h, H)) > 0", "a law is needed"),
        ("Sup(c, (h, 'P')) > 0", "a set is needed"),
        ("Max(i, (i, 1, oo)) > 0", "finite ends"),
        ("Integral(z, (z, 0, 1), where=z > 0) > 0", "write Integral"),
        ("Cov(X, U, given=F[t]) > 0", "takes no `given=`"),
        ("known(X, s[:t])", "both ends"),
        ("All(c > 0, (h, 'function(C, smooth(1))'))", "`smooth` has two readings"),
        ("All(c > 0, (h, 'function(vector(d), increasing)'))", "only a function of a number"),
        ("All(c > 0, (h, 'random(filtration)'))", "no plain values"),
        ("All(c > 0, (h, 'N'))", "start at 0 or at 1"),
    ],
)
def test_a_misuse_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        parse_claim(text, VARIABLES)


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("ln(c) = log2(n!)", "log(c) == log(factorial(n), 2)"),
        ("2c^2 <= 3(c + 1) + 2|c|", "2*c**2 <= 3*(c + 1) + 2*Abs(c)"),
        ("||c| - |n|| <= ‖x‖²", "Abs(Abs(c) - Abs(n)) <= norm(x)**2"),
        ("||x||_1 + ||x||_∞ >= ||A||_F*||x||_2", "norm(x, 1) + norm(x, oo) >= fronorm(A)*norm(x)"),
        ("e^c >= 2^n!", "E**c >= 2**factorial(n)"),
        ("All(v == v, (v, 'R^d'), (i, 'ℤ'))", "All(defined(v), (v, 'vector(d)'), (i, 'int'))"),
    ],
)
def test_text_as_people_type_it(typed, clean):
    assert elaborated(parse_claim(typed, VARIABLES)) == elaborated(parse_claim(clean, VARIABLES))


def test_a_letter_is_a_shorthand_only_where_it_is_not_declared():
    assert to_text(parse("P(X > e) + E[X]", ["X"])) == "Prob(X > E) + Expect(X)"
    assert to_text(parse("P(e)", ["P", "e"])) == "P(e)"
    declared = parse_variables({"X": "random(Z)", "x": "[0, e]", "Z": "set", "e": "real", "R": "R"})
    assert [(name, to_text(domain)) for name, domain in declared if name in "XxR"] == [
        ("X", "random(Z)"),
        ("x", "[0, e]"),
        ("R", "real"),
    ]
    assert parse_domain("R^(2×3)") == parse_domain("matrix(2, 3)")
