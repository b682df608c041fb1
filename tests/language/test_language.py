import pickle
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from proofkit.language import (
    InputError,
    derivative,
    parse,
    parse_claim,
    parse_definitions,
    parse_domain,
    parse_relation,
    to_latex,
    to_text,
)
from proofkit.language.tree import Bind, Num, Var, call, free_names, substitute
from proofkit.trusted.evaluation.evaluator import evaluate
from tests.operators import UNARY

quick = settings(derandomize=True, max_examples=300, deadline=None, database=None)
NAMES = ("x", "E", "lambda", "σ", "gamma")
leaves = st.one_of(
    st.sampled_from([*map(Var, NAMES), call("pi"), call("E")]),
    st.builds(
        lambda whole, places: Num(Fraction(whole, 10**places)), st.integers(0, 10**6), st.integers(0, 12)
    ),
)


def larger(parts):
    return st.one_of(
        st.builds(call, st.sampled_from([*UNARY, "neg", "transpose"]), parts),
        st.builds(
            call, st.sampled_from(["add", "mul", "div", "pow", "matmul", "Max", "index"]), parts, parts
        ),
        st.builds(
            lambda op, body, a, b: Bind(op, ("x",), body, (a, b)),
            st.sampled_from(["Sum", "Normal"]),
            parts,
            parts,
            parts,
        ),
        st.builds(lambda body, point: Bind("Diff", ("x",), body, (point,)), parts, parts),
    )


@quick
@given(st.recursive(leaves, larger, max_leaves=12))
def test_printed_text_reads_back_as_the_same_tree(expr):
    assert parse(to_text(expr, NAMES), NAMES) == expr
    assert pickle.loads(pickle.dumps(expr)) == expr
    latex = to_latex(expr)
    assert latex.count("{") == latex.count("}") and latex.count(r"\left") == latex.count(r"\right")


WORDS = [
    "x",
    "1",
    "0.5",
    "1e",
    "(",
    ")",
    "[",
    "]",
    ",",
    "+",
    "-",
    "*",
    "**",
    "/",
    "<",
    "==",
    "and",
    "not",
    ".",
]
WORDS += [
    "T",
    "...",
    "oo",
    "Sum",
    "All",
    "Expect",
    "Normal",
    "Diff",
    "'real'",
    "'",
    "exp",
    "Max",
    "builtin",
    "²",
    *("|", "!", "=", ":", "given", "where", "Sup", "Prob", "Family", "seq", "map", "random", "R", "^"),
    " ",
]


@quick
@given(st.one_of(st.lists(st.sampled_from(WORDS), max_size=14).map("".join), st.text(max_size=20)))
def test_any_text_is_read_or_refused_clearly(text):
    for read in (parse, parse_relation, parse_domain):
        try:
            expr = read(text, ["x"])
        except InputError as error:
            assert str(error)
        else:
            assert read(to_text(expr), ["x"]) == expr


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("-x^2 ≤ 2·π", "-x**2 <= 2*pi"),
        ("x² − 1 ≠ 0", "x**2 - 1 != 0"),
        ("\ufeffabs(x)\u00a0>=\n007", "Abs(x) >= 7"),
        ("2^3^x > .5", "2**(3**x) > 0.5"),
        ("All(u < x, (u, “[0, 1]”))", "All(u < x, (u, '[0, 1]'))"),
    ],
)
def test_text_as_people_type_it(typed, clean):
    assert parse(typed, ["x"]) == parse(clean, ["x"])


def test_decimals_are_exact_and_declared_names_hide_built_ins():
    assert parse("0.1") == Num(Fraction(1, 10))
    assert parse("beta**2 + N + E", ["beta", "N", "E"]).args[2] == Var("E")
    assert free_names(parse_claim("µ > 0", {"μ": "real"}).relation) == {"μ"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x x > 1", "column 3: an operator is missing"),
        ("1/2x > 1", r"two readings; write `\(a/2\)\*x` or `a/\(2\*x\)`"),
        ("x^2x > 1", "two readings"),
        ("x!! > 1", "two readings"),
        (r"\frac{x}{2} > 1", "LaTeX"),
        ("|x > 1", "no partner"),
        ("E[x | x] > 1", "given=G"),
        ("x > ", "column 4: syntax error"),
        ("sup(x) > 0", "did you mean `Sup`"),
        ("argmin(x) > 0", "has no minimiser or maximiser; declare the point"),
        ("y > 0", "`y` is not declared"),
        ("x(x + 1) > 0", "not declared as a function"),
        ("f(x) > 0", r"`map\(real, real\)`"),
        ("x > 0 => x**3 > 0", "column 7: .* as `given`"),
        ("if x > 0 then x**3 > 0", "column 1: .* as `given`"),
        ("x**3 > 0 for x > 0", "column 10: .* under `for`"),
        ("x**2 >= x for x > 1", "column 11: .* under `for`"),
        ("x + 1", "a relation is needed"),
        ("(x < 1) + 1 > 0", "a value is needed"),
        ("x < oo", "end of a range"),
        ("x <= O(1/x)", "lesssim"),
        ("x <= C*x", "lesssim"),
        ("... <= x", "no comparison comes before"),
        ("__import__('math').pi == 3", "cannot call code"),
        ("Sum(k, k) > 0", r"write Sum\(e"),
        ("9**9**9**9 > x", "too large"),
        ("1e99999 > x", "too large"),
        pytest.param("(" * 10_000 + "x" + ")" * 10_000, "nested too deeply", id="brackets"),
        pytest.param("x" + "**x" * 10_000 + " > 0", "nested too deeply", id="powers"),
        pytest.param("x" + " + x" * 10_000 + " > 0", "too many terms", id="terms"),
    ],
)
def test_bad_claims_say_why(text, message):
    with pytest.raises(InputError, match=message):
        parse_claim(text, {"x": "real"})


@pytest.mark.parametrize(
    "text",
    [
        "real",
        "int",
        "[0, pi/2)",
        "int [1, oo)",
        "matrix(n, n + 1)",
        "seq(0, oo, [0, Max(n, 1)))",
        "iid(n, (0, 1])",
    ],
)
def test_domains_print_as_written(text):
    assert to_text(parse_domain(text, ["n"])) == text


@pytest.mark.parametrize(
    "text", ["reel", "[0, 1", "(oo, 0)", "vector(oo)", "psd(2, 2)", "function(real, wavy)"]
)
def test_bad_domains_are_refused(text):
    with pytest.raises(InputError, match="in the domain"):
        parse_domain(text)


def test_definitions_expand_in_brackets_without_capture():
    definitions = parse_definitions({"r": "x + 1", "f(u)": "Sum(u*k, (k, 1, 3))"})
    assert evaluate(parse("2*r + f(k)", ["x", "k"], definitions), {"x": Fraction(1), "k": Fraction(10)}) == 64


def test_circular_and_exploding_definitions_are_refused():
    with pytest.raises(InputError, match="a → b → a"):
        parse("a", [], parse_definitions({"a": "b", "b": "a"}))
    doubling = {f"a{k}": f"a{k + 1} + a{k + 1}" for k in range(40)} | {"a40": "1"}
    with pytest.raises(InputError, match="too large"):
        parse("a0", [], parse_definitions(doubling))


def test_a_chain_continues_from_the_last_right_side():
    before = parse_relation("0 <= x <= 2*x", ["x"])
    assert to_text(parse_relation("... < 3", ["x"], previous=before)) == "2*x < 3"


def test_substitution_renames_a_bound_variable_that_would_capture():
    result = substitute(parse("Sum(x*k, (k, 1, k))", ["x", "k"]), {"x": Var("k")})
    assert to_text(result) == "Sum(k*k_1, (k_1, 1, k))"


SMOOTH = [f"{name}(x**2/3)" for name in UNARY if name not in ("gamma", "factorial")]


@pytest.mark.parametrize(
    "text", [*SMOOTH, "x**x", "x/(1 + x)", "Max(x, x**2, 0)", "Min(x, x**2)", "Diff(x**3, x)"]
)
def test_formal_derivatives_match_difference_quotients(text):
    expr, x, h = parse(text, ["x"]), Fraction(7, 10), Fraction(1, 10**5)
    quotient = float(evaluate(expr, {"x": x + h}) - evaluate(expr, {"x": x - h})) / float(2 * h)
    # The central quotient is off by h**2/6 times a third derivative, which is below 10 for each of these.
    assert float(evaluate(derivative(expr, "x"), {"x": x})) == pytest.approx(quotient, abs=float(10 * h**2))
