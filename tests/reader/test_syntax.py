"""The grammar alone: no evidence, and no meaning."""

import pytest

from proofkit.formats.latex.tokens import tokenize
from proofkit.reader.syntax.clauses import clauses_of
from proofkit.reader.syntax.parser import Unread, parse
from proofkit.reader.syntax.signs import printed


def clauses(latex):
    return clauses_of(list(tokenize(latex, "")))


def sides(latex):
    chains = (clause for clause in clauses(latex) if not clause.beside)
    return [[printed(side).replace(" ", "") for side in chain.sides] for chain in chains]


def outline(node):
    return node.text if node.kind.isupper() else "<" + " ".join(map(outline, node.parts)) + ">"


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"a &= b \\ &\quad + c && \text{(by 1)} \\ &\overset{(i)}{\le} d.", [["a", "b+c", "d"]]),
        (r"a = b + \\ + c", [["a", "b+c"]]),
        (r"a &= b, \\ -c &= d", [["a", "b"], ["-c", "d"]]),
        (r"& a \\ &= b \\ & - c \le d", [["a", "b-c", "d"]]),
        (r"a &= \left( b \right. \\ & \left. + c \right)", [["a", "(b+c)"]]),
        (r"f(x) = 2x + 1, \quad x \ge 0", [["f(x)", "2x+1"]]),
        (r"P(X > t) \le 1 \implies a = {b \over 2}", [["P(X>t)", "1"], ["a", r"\frac{b}{2}"]]),
        (r"\sum_{t=1}^T & a_t \\ &= b", [[r"\sum_{t=1}^Ta_t", "b"]]),
        (r"a + \cancel{b} = \cancelto{0}{c} + d", [["a+b", "c+d"]]),
        (r"a = (b \\ &= c", [["a", "(b", "c"]]),
    ],
)
def test_rows_become_chains(latex, expected):
    assert sides(latex) == expected


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        ("||x| - |y||", "<| <<| x |> - <| y |>> |>"),
        ("||x||", r"<\| x \|>"),
        ("p(x|y)", r"<p <( <x \mid y> )>>"),
        ("D(p||q)", r"<D <( <p \| q> )>>"),
        ("<x, y>", r"<\langle <x , y> \rangle>"),
        ("a/bc", "<a / b c>"),
        (r"x^* \cdot -y", r"<<x ^ <{ * }>> \cdot - y>"),
        (r"g(\forall x)", r"<g <( \forall x )>>"),
    ],
)
def test_a_side_keeps_its_ambiguity(latex, expected):
    assert outline(parse(clauses(latex)[0].sides[0])) == expected


def test_what_cannot_be_parsed_is_named():
    with pytest.raises(Unread, match=r"\)"):
        parse(clauses("a + b) = c")[0].sides[0])
