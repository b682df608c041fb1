"""An operator is one record, and each back end handles it or refuses it."""

import contextlib
from fractions import Fraction

import numpy as np
import pytest
import sympy
from flint import arb

from proofkit import Evaluator, Formula
from proofkit.language import (
    NoDerivative,
    Scope,
    Var,
    derivative,
    elaborated,
    parse,
    parse_claim,
    to_latex,
    to_text,
)
from proofkit.language.errors import InputError, Unhandled
from proofkit.language.operators import OPERATORS, Operator, is_relation
from proofkit.language.operators.signatures import SCALAR
from proofkit.language.parser import parse_axiom
from proofkit.language.sorts import Array
from proofkit.language.tree import ONE, op_of, walk
from proofkit.numerics.floats.arrays import rows
from proofkit.numerics.floats.evaluator import FloatEvaluator
from proofkit.numerics.measured.arithmetics import NoValue
from proofkit.search.hunt.margins import margin
from proofkit.search.settle import settle
from proofkit.search.sympy_form import to_sympy
from proofkit.trusted.enclosure import Balls
from proofkit.trusted.errors import CannotTell, Rejected
from proofkit.trusted.evaluation.evaluator import evaluate
from proofkit.trusted.evaluation.matrices import entries
from proofkit.trusted.proof import first_goal
from tests.language.forms import FORMS, VARIABLES
from tests.operators import UNARY
from tests.soundness.claims import written


@pytest.fixture
def softplus(monkeypatch):
    record = Operator("softplus", SCALAR, latex=r"\zeta", definition="log(1 + exp(u))")
    monkeypatch.setitem(OPERATORS, record.name, record)


def settled(line):
    return list(settle(written(line).parsed(), 2))[-1]


def test_a_new_operator_is_parsed_typed_and_printed(softplus):
    claim = parse_claim("softplus(v) == v", {"n": "int [1, oo)", "v": "vector(n)"})
    term = claim.relation.args[0]
    assert Scope.of(claim.variables).term(term).sort == Array(Var("n"), ONE)
    assert (to_text(term), to_latex(term)) == ("softplus(v)", r"\zeta\left(v\right)")


def test_a_new_operator_is_evaluated_in_every_arithmetic(softplus):
    term, formula = parse("softplus(0)"), Evaluator(Formula("softplus(x)", {"x": "real"}))
    assert evaluate(term).overlaps(arb(2).log()) and Balls({}).of(term).overlaps(arb(2).log())
    assert FloatEvaluator().value(term, {}) == pytest.approx(np.log(2))
    assert to_sympy(term, {}) == formula.symbolic(0) == sympy.log(2)
    assert formula([0, 1]) == pytest.approx(np.log1p(np.exp([0, 1])))
    assert evaluate(parse("Diff(softplus(x), (x, 0))")) == 0.5 * arb(1)


def test_a_new_operator_is_refuted_and_used_in_proofs(softplus):
    assert settled("softplus(x) <= x + 1 | x: real").verdict == "refuted"
    assert settled("norm(softplus(v)) <= norm(v) | v: vector(2)").verdict == "refuted"
    assert settled("softplus(x) - softplus(-x) == x | x: real").verdict == "certified"
    assert settled("Diff(softplus(x), x) < 1 | x: real").verdict == "certified"


def test_a_new_operator_is_undefined_where_its_definition_is(monkeypatch):
    monkeypatch.setitem(OPERATORS, "logit", Operator("logit", SCALAR, definition="log(u/(1 - u))"))
    assert settled("logit(x) == -logit(1 - x) | x: (0, 1)").verdict == "certified"
    assert "undefined" in settled("logit(x) == -logit(1 - x) | x: (0, 1]").evidence


A = "(2*eye(2))"
# A use of each operator, with its value or its truth.
USES = {
    **{name: (f"{name}(1/2)", None) for name in UNARY},
    **{"pi": ("pi", np.pi), "E": ("E", np.e), "oo": ("Integral(exp(-t), (t, 0, oo))", 1)},
    **{"add": ("1 + 2", 3), "neg": ("-2", -2), "mul": ("2*3", 6), "div": ("1/2", 0.5), "pow": ("2**3", 8)},
    **{"Max": ("Max(1, 2, 0)", 2), "Min": ("Min(1, 2, 0)", 0), "binomial": ("binomial(4, 2)", 6)},
    **{
        "matmul": (f"trace({A} @ {A})", 8),
        "matpow": (f"trace({A}**3)", 16),
        "transpose": (f"trace({A}.T)", 4),
    },
    **{
        "inv": (f"trace(inv({A}))", 1),
        "hadamard": (f"trace(hadamard({A}, {A}))", 8),
        "eye": ("det(eye(3))", 1),
    },
    **{"trace": (f"trace({A})", 4), "det": (f"det({A})", 4), "fronorm": (f"fronorm({A})**2", 8)},
    **{name: (f"{name}({A})", 2) for name in ("opnorm", "smax", "smin", "lmin", "lmax")},
    **{"dot": ("dot(2, 3)", 6), "norm": ("norm(-2)", 2), "index": (f"{A}[1, 1]", 2)},
    **{"Expect": ("Expect(2)", 2), "Var": ("Var(2)", 0), "Prob": ("Prob(1 < 2)", 1)},
    **{"Sum": ("Sum(k, (k, 1, 3))", 6), "Product": ("Product(k, (k, 1, 4))", 24)},
    **{"Integral": ("Integral(t, (t, 0, 2))", 2), "Limit": ("Limit(sin(t)/t, (t, 0))", 1)},
    **{"Diff": ("Diff(t**2, (t, 3))", 6), "Normal": ("Expect(z**2, (z, Normal(0, 2)))", 2)},
    "Normal2": ("Expect(u*v, ((u, v), Normal2(2, 2, 1)))", 1),
    **{op: (f"1 {op} 2", op in ("!=", "<", "<=")) for op in ("==", "!=", "<", "<=", ">", ">=")},
    **{"and": ("1 < 2 and 2 < 1", False), "or": ("1 < 2 or 2 < 1", True), "not": ("not 1 < 2", False)},
    **{"All": ("All(k > 0, (k, 'int [1, 3]'))", True), "independent": ("independent(1, 2)", True)},
}
NEED_VARIABLES = {"apply": "f(0) == 0", "grad": "grad(f, 0) == 0", "surely": "X > 0"}


def test_every_operator_has_a_use():
    typed = (parse_claim(text, VARIABLES) for text in FORMS)
    relations = [part for claim in typed for part in (claim.relation, elaborated(claim).relation)]
    used = {op_of(node) for relation in relations for node in walk(relation)}
    assert {*USES, *NEED_VARIABLES, *used, "At", "FromAbove"} >= set(OPERATORS)


def number(value):
    return float(arb(entries(value)[0])) if not isinstance(value, bool) else value


BACK_ENDS = {
    "exact": (lambda term: number(evaluate(term)), CannotTell),
    "balls": (lambda term: float(Balls({}).value(term, {})), Unhandled),
    "floats": (
        lambda term: (
            bool(margin(FloatEvaluator(), term, {}) >= 0)
            if is_relation(term)
            else rows(FloatEvaluator().value(term, {})).item()
        ),
        Unhandled,
    ),
    "SymPy": (lambda term: float(to_sympy(term, {})), Unhandled),
    "formulas": (lambda term: float(Evaluator(Formula(to_text(term)))()), NoValue),
    "normal form": (
        lambda term: number(evaluate(first_goal(parse_claim("1 > 0")).context.scalar(term).expr)),
        Rejected,
    ),
}


@pytest.mark.parametrize("back_end", BACK_ENDS)
@pytest.mark.parametrize("op", USES)
def test_a_back_end_gives_the_right_value_or_refuses(op, back_end):
    (text, expected), (value, refusal) = USES[op], BACK_ENDS[back_end]
    term = Scope().term(parse(text)).expr
    assert op in map(op_of, walk(term)) and parse(to_text(term)) == parse(text) and to_latex(term)
    expected = float(to_sympy(term, {})) if expected is None else expected
    with contextlib.suppress(() if back_end == "exact" else refusal), np.errstate(all="ignore"):
        assert value(term) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("back_end", BACK_ENDS)
def test_a_primitive_that_no_back_end_knows_is_refused(back_end, monkeypatch):
    monkeypatch.setitem(OPERATORS, "mystery", Operator("mystery", SCALAR))
    value, refusal = BACK_ENDS[back_end]
    for term in (parse("mystery(1)"), parse_axiom("FromAbove(x, (x, 0)) == 0", (), {}).args[0]):
        with pytest.raises((refusal, InputError) if term.op == "FromAbove" else refusal):
            value(term)
    with pytest.raises(NoDerivative):
        derivative(parse("mystery(x)", "x"), "x")


@pytest.mark.parametrize("op", NEED_VARIABLES)
def test_the_forms_that_need_a_variable_are_evaluated(op):
    line = f"{NEED_VARIABLES[op]} | f: function(real, convex); X: random(real)"
    assert op in map(op_of, walk(elaborated(written(line).parsed()).relation))
    assert settled(line).verdict == "refuted"


@pytest.mark.parametrize("op", [name for name in UNARY if OPERATORS[name].definition])
def test_a_definition_agrees_with_the_back_ends_own_function(op):
    for x in (Fraction(1, 3), Fraction(-1, 2) if op != "sqrt" else Fraction(2)):
        direct, defined = (
            evaluate(parse(text, "u"), {"u": x}) for text in (f"{op}(u)", OPERATORS[op].definition)
        )
        assert arb(direct).overlaps(arb(defined))


@pytest.mark.parametrize("op", UNARY)
def test_the_stated_properties_hold_on_a_grid(op):
    record, values = OPERATORS[op], {}
    for x in (Fraction(k, 8) for k in range(-24, 25)):
        with contextlib.suppress(Rejected):
            values[x] = float(arb(evaluate(parse(f"{op}(u)", "u"), {"u": x})))
    if record.trend:
        key = abs if "MAGNITUDE" in record.trend.name else None
        ordered = [round(values[x], 12) for x in sorted(values, key=key)]
        assert ordered == sorted(ordered, reverse=record.trend.name in ("FALLING", "AGAINST_MAGNITUDE"))
    if record.signs:
        least = {"POSITIVE": 1, "NOT_NEGATIVE": 0}.get(record.signs.name)
        assert all(
            np.sign(y) == np.sign(x) if least is None else np.sign(y) >= least for x, y in values.items()
        )
    assert not record.whole or all(y == round(y) for y in values.values())
    assert record.growth.name != "BOUNDED" or max(map(abs, values.values())) < 3.2
    for need in record.needs:
        assert {
            x for x in (Fraction(k, 8) for k in range(-24, 25)) if evaluate(parse(need, "u"), {"u": x})
        } == set(values)
