"""An example stands for a point only if the premises then surely have a model."""

import json

import pytest

from proofkit import Document, Statement, recheck, verify
from proofkit.model.document import Node
from proofkit.trusted.examples import Examples
from proofkit.trusted.premises import Argument

NEGATIVE = "Exists(x < 0, (x, 'real'))"
STEPS, REALS = {"k": "int [0, oo)"}, {"t": "real"}
SEQUENCE = {"a": "seq(0, oo, real)"}


def document(*cited, example=NEGATIVE, kind="fact", goal="x < 1", **variables):
    """Each that is cited is a kind of node and its claims. The last node uses them all."""
    nodes = [Node("example", kind, claims=[example])]
    nodes += [Node(f"cited{k}", own, claims=claims) for k, (own, *claims) in enumerate(cited)]
    last = Node("last", "step", uses=[node.id for node in nodes], claims=[goal])
    return Document("", [*nodes, last], {"x": "real"} | variables)


def defining(*claims, **variables):
    return document(("definition", *claims), **variables)


def is_covered(stated):
    argument = Argument(stated)
    obligation = argument.obligation("last", argument.links["last"].claims[0])
    return Examples(argument).covering(obligation) is not None


COVERED = {
    "a hypothesis": document(("hypothesis", "x < 0")),
    "a hypothesis of the claim": document(goal=Statement("x < 1", given=["x < 0"])),
    "an equation": defining("y == 2*x", y="real"),
    "a formula": defining(Statement("f(t) == -t", REALS), f="function(real)"),
    "a recursion": defining("a[0] == x", Statement("a[k + 1] == 2*a[k]", STEPS), **SEQUENCE),
    "a hypothesis on whatever is defined": document(
        ("definition", "y == 1"),
        ("hypothesis", "x < y**2"),
        example="Exists(All(x < y**2, (y, 'real')), (x, 'real'))",
        y="real",
    ),
    "a closed axiom": document(("axiom", Statement("t**2 >= 0", REALS))),
}
# No model meets the premises of any of these, unless the example is false.
CONTRADICTORY = {
    "another hypothesis": document(("hypothesis", "x < 0"), ("hypothesis", "x > 0")),
    "another hypothesis of the claim": document(
        ("hypothesis", "x < 0"), goal=Statement("1 < 0", given=["x > 0"])
    ),
    "an axiom on a variable": document(("hypothesis", "x < 0"), ("axiom", "x > 1")),
    "an example that is only assumed": document(
        ("hypothesis", "x < x"), example="Exists(x < x, (x, 'real'))", kind="axiom"
    ),
    "an example under a hypothesis": document(
        ("hypothesis", "x < x"), example=Statement("Exists(x < x, (x, 'real'))", given=["1 < 0"])
    ),
    "an example with an empty variable": document(
        ("hypothesis", "x < x"), example=Statement("Exists(x < x, (x, 'real'))", {"t": "[1, 0]"})
    ),
    "an example for all of nothing": document(
        ("hypothesis", "x < x"), example="Exists(All(x < x, (t, '[1, 0]')), (x, 'real'))"
    ),
    "an example in another domain": document(("hypothesis", "x < 0"), x="[0, 1]"),
    "a local variable that hides one": document(goal=Statement("1 < 0", {"x": "[0, 1]"}, ["x < 0"])),
    "an empty shared domain": document(("hypothesis", "x < 0"), y="[0, x]"),
    "an empty local domain": document(("hypothesis", "x < 0"), goal=Statement("y < y", {"y": "[0, x]"})),
    "a definition of what was chosen": document(("hypothesis", "x < 0"), ("definition", "x == 1")),
    "two definitions": defining("y == 1", "y == 2", y="real"),
    "a definition by itself": defining("y == y + 1", y="real"),
    "a circle of definitions": defining("y == z + 1", "z == y", y="real", z="real"),
    "an inequality": defining("y < y", y="real"),
    "a value outside the domain": defining("y == 2", y="[0, 1]"),
    "a later definition outside its domain": document(
        ("definition", "y == 1"), ("definition", "z == 1", "w == 2"), y="real", z="real", w="[0, 1]"
    ),
    "a value that is not whole": defining("y == 1/2", y="int"),
    "a value that is undefined": defining("y == 1/0", y="real"),
    "a value that empties a domain": defining("y == -1", y="real", z="[0, y]"),
    "a value for each of several": defining(Statement("y == t", REALS), y="real"),
    "an argument that repeats": defining(Statement("f(t**2) == t", REALS), f="map(real, real)"),
    "an index out of range": defining(Statement("a[k] == 1", {"k": "int"}), **SEQUENCE),
    "a function outside its class": defining(Statement("f(t) == -t", REALS), f="function(real, increasing)"),
    "a member outside its class": defining(
        Statement("f[k](t) == -t**2", STEPS | REALS), f="seq(0, oo, function(real, convex))"
    ),
    "entries outside the simplex": defining(Statement("p[k] == 1", {"k": "int [1, 2]"}), p="simplex(2)"),
    "entries that are not symmetric": defining(
        Statement("A[i, j] == i", {"i": "int [1, 2]", "j": "int [1, 2]"}), A="symmetric(2)"
    ),
    "a recursion through its first value": defining(
        "a[1] == 0", Statement("a[k + 1] == 1", STEPS), **SEQUENCE
    ),
    "a recursion that looks ahead": defining(
        "a[0] == 0", Statement("a[k + 1] == a[k + 1] + 1", STEPS), **SEQUENCE
    ),
    "a recursion whose index is hidden": defining(
        "a[0] == 0", Statement("a[k + 1] == 1 + Sum(a[k], (k, k + 1, k + 1))", STEPS), **SEQUENCE
    ),
    "a recursion that leaves its domain": defining(
        "a[0] == 0", Statement("a[k + 1] == a[k] + 1", STEPS), a="seq(0, oo, [0, 1])"
    ),
}


@pytest.mark.parametrize("stated", COVERED.values(), ids=COVERED)
def test_an_example_covers(stated):
    assert is_covered(stated)


@pytest.mark.parametrize("stated", CONTRADICTORY.values(), ids=CONTRADICTORY)
def test_no_example_covers(stated):
    assert not is_covered(stated)


def test_a_false_example_certifies_nothing():
    stated = document(("hypothesis", "x < x"), example="Exists(x < x, (x, 'real'))")
    assert is_covered(stated)
    assert verify(stated, timeout=0.5, jobs=1)["last"].verdict == "undecided"


def _doubt_the_example(nodes):
    nodes[0]["verdict"] = nodes[0]["claims"][0]["verdict"] = "tested"
    nodes[0]["claims"][0] = {key: nodes[0]["claims"][0][key] for key in ("claim", "verdict")}


def _name_another_example(nodes):
    nodes[-1]["claims"][0]["evidence"]["example"] = "cited0"


@pytest.mark.parametrize(
    ("forge", "reason"), [(_doubt_the_example, "is not certified"), (_name_another_example, "is no example")]
)
def test_a_certificate_needs_its_example(forge, reason, tmp_path):
    verify(COVERED["a hypothesis"], out=tmp_path, jobs=1)
    path = tmp_path / "certificate.json"
    certificate = json.loads(path.read_text(encoding="utf-8"))
    assert certificate["nodes"][-1]["claims"][0]["evidence"]["example"] == "example"
    assert recheck(path).accepted
    forge(certificate["nodes"])
    path.write_text(json.dumps(certificate), encoding="utf-8")
    [fault] = recheck(path).rejected
    assert reason in fault
